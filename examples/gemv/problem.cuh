// y = A x, for a row-major matrix of floats.
#pragma once

#include "../ladder.cuh"

void launch(const float *a, const float *x, float *y, int rows, int columns);

struct Problem {
    static constexpr int DIMENSIONS = 2;
    static constexpr Size AWKWARD[] = {{1, 1}, {70, 4}, {33, 131}, {19, 1156}};
    static constexpr Size MEDIUM = {8192, 4096}, LARGE = {16384, 8192};

    int rows, columns;
    Buffer<float> a, x, y;

    explicit Problem(Size size)
        : rows(size.x), columns(size.y), a(elements_of(rows, columns), 1), x(columns, 2), y(rows) {}

    void run() {
        launch(a.device, x.device, y.device, rows, columns);
    }
    bool is_right() {
        y.download();
        for (int row = 0; row < rows; row++) {
            double wanted = 0;
            for (int column = 0; column < columns; column++)
                wanted += double(a.host[row * columns + column]) * x.host[column];
            if (!is_close(y.host[row], wanted, 2e-7 * columns, row))
                return false;
        }
        return true;
    }
    double bytes() const {
        return 4.0 * rows * columns + 4.0 * rows + 4.0 * columns;
    }
    double operations() const {
        return 2.0 * rows * columns;
    }
};

int main(int count, char **arguments) {
    return climb<Problem>(count, arguments);
}
