// out[column][row] = in[row][column]. Both are row-major: the elements of a row are neighbours in memory. So
// `out` is also the matrix `in` in column-major order.
#pragma once

#include "../ladder.cuh"

void launch(const float *in, float *out, int rows, int columns);

struct Problem {
    static constexpr int DIMENSIONS = 2;
    static constexpr Size AWKWARD[] = {{1, 1}, {1, 70}, {33, 31}, {131, 197}};
    static constexpr Size MEDIUM = {4096, 4096}, LARGE = {8192, 8192};

    int rows, columns;
    Buffer<float> in, out;

    explicit Problem(Size size)
        : rows(size.x), columns(size.y), in(elements_of(rows, columns), 1), out(in.host.size()) {}

    void run() {
        launch(in.device, out.device, rows, columns);
    }
    bool is_right() {
        out.download();
        return holds_for_sample(out.host.size(), [&](size_t index) {
            return is_close(out.host[index], in.host[index % rows * columns + index / rows], 0, index);
        });
    }
    double bytes() const {
        return 8.0 * rows * columns;
    }
    double operations() const {
        return 0;
    }
};

int main(int count, char **arguments) {
    return climb<Problem>(count, arguments);
}
