// Writes the identity matrix of n x n floats. It is its own transpose, so its bytes are the same in row-major
// and in column-major order, and a kernel may fill it either way.
#pragma once

#include "../ladder.cuh"

void launch(float *matrix, int n);

struct Problem {
    static constexpr int DIMENSIONS = 1;
    static constexpr Size AWKWARD[] = {{1}, {33}, {131}};
    static constexpr Size MEDIUM = {4096}, LARGE = {8192};

    int n;
    Buffer<float> matrix;

    explicit Problem(Size size) : n(size.x), matrix(elements_of(n, n)) {}

    void run() {
        launch(matrix.device, n);
    }
    bool is_right() {
        matrix.download();
        for (int row = 0; row < n; row++)
            for (int column = 0; column < n; column++)
                if (!is_close(matrix.host[row * n + column], row == column, 0, row * n + column))
                    return false;
        return true;
    }
    double bytes() const {
        return 4.0 * n * n;
    }
    double operations() const {
        return 0;
    }
};

int main(int count, char **arguments) {
    return climb<Problem>(count, arguments);
}
