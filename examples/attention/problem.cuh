// The softmax of each row of a matrix: exp(x - largest) / sum, where the sum makes the row add up to 1.
// Taking the row's largest element away changes no result, and keeps exp from overflowing.
#pragma once

#include "../ladder.cuh"

#include <cfloat>

void launch(const float *in, float *out, int rows, int columns);

struct Problem {
    static constexpr int DIMENSIONS = 2;
    static constexpr Size AWKWARD[] = {{1, 1}, {5, 33}, {3, 1500}, {2, 17001}};
    static constexpr Size MEDIUM = {1056, 16384}, LARGE = {8192, 16384};

    int rows, columns;
    Buffer<float> in, out;

    explicit Problem(Size size)
        : rows(size.x), columns(size.y), in(size_t(rows) * columns, 1), out(in.host.size()) {
        // Rows near 200 overflow exp, and rows near -200 underflow it, unless their largest is taken away.
        for (int row = 0; row < rows; row++)
            for (size_t index = size_t(row) * columns; index < size_t(row + 1) * columns; index++)
                in.host[index] = 8 * in.host[index] + (row % 2 ? -200.0f : 200.0f);
        in.upload();
    }

    void run() {
        launch(in.device, out.device, rows, columns);
    }
    bool is_row_right(size_t first) const {
        const float *row = &in.host[first];
        double sum = 0;
        for (int i = 0; i < columns; i++)
            sum += exp(double(row[i]));
        for (int i = 0; i < columns; i++) {
            double wanted = exp(double(row[i])) / sum;
            if (!is_close(out.host[first + i], wanted, 1e-4 * wanted, first + i))
                return false;
        }
        return true;
    }
    bool is_right() {
        out.download();
        for (int row = rows - 1; row >= 0; row -= rows / 256 | 1)
            if (!is_row_right(size_t(row) * columns))
                return false;
        return true;
    }
    double bytes() const {
        return 8.0 * rows * columns;
    }
    double operations() const {
        return 5.0 * rows * columns;
    }
};

int main(int count, char **arguments) {
    return climb<Problem>(count, arguments);
}
