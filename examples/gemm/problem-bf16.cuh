// C = A times the transpose of B, as in a layer of a neural network. A is m by k, B is n by k, and C is m by
// n. All three hold bf16, and the sums are made in f32.
#pragma once

#include "../ladder.cuh"

#include <cuda_bf16.h>

using bf16 = __nv_bfloat16;

// Row-major. The copy engine needs every row to start at a multiple of 16 bytes, so rows are padded. The
// padding of A and B holds junk, and that of C may be overwritten.
struct Matrix {
    bf16 *elements;
    int rows, columns;

    __host__ __device__ static size_t padded(int columns) {
        return divide_up(columns, 8) * size_t(8);
    }
    __host__ __device__ bf16 *at(int row, int column) const {
        return elements + row * padded(columns) + column;
    }
};

void launch(Matrix a, Matrix b, Matrix c);

struct Problem {
    static constexpr int DIMENSIONS = 3;
    // The last two go round a pipeline's stages, and have more tiles than an H100 has multiprocessors.
    static constexpr Size AWKWARD[] = {{1, 1, 1}, {131, 259, 67}, {33, 70, 333}, {17000, 3, 5}};
    static constexpr Size MEDIUM = {4096, 2048, 512}, LARGE = {4096, 4096, 4096};

    int m, n, k;
    size_t padded_n, padded_k;
    Buffer<bf16> a, b, c;

    explicit Problem(Size size)
        : m(size.x), n(size.y), k(size.z), padded_n(Matrix::padded(n)), padded_k(Matrix::padded(k)),
          a(m * padded_k, 1), b(n * padded_k, 2), c(m * padded_n) {}

    void run() {
        launch({a.device, m, k}, {b.device, n, k}, {c.device, m, n});
    }
    bool is_right() {
        c.download();
        return holds_for_sample(size_t(m) * n, [&](size_t index) {
            size_t row = index / n, column = index % n;
            double sum = 0;
            for (int i = 0; i < k; i++)
                sum += float(a.host[row * padded_k + i]) * float(b.host[column * padded_k + i]);
            // A bf16 keeps 8 bits of the sum, and each of the k additions has rounded a little.
            return is_close(float(c.host[row * padded_n + column]), sum, std::abs(sum) / 256 + 1e-6 * k,
                            index);
        });
    }
    double bytes() const {
        return 2 * (double(m) * k + double(n) * k + double(m) * n);
    }
    double operations() const {
        return 2.0 * m * n * k;
    }
};

int main(int count, char **arguments) {
    return climb<Problem>(count, arguments);
}
