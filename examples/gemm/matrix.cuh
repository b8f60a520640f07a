// Matrices of floats, stored row after row.
#pragma once

#include "../ladder.cuh"

// What a kernel gets. A load of four floats must start at a multiple of 16 bytes, so each row is padded to a
// multiple of four floats. An input's padding is zero, and a result's may be overwritten.
struct Matrix {
    float *data;
    int rows, columns, stride;

    __host__ __device__ bool has(int row, int column) const {
        return row < rows && column < columns;
    }
    // An index of 32 bits takes fewer instructions, and no matrix here has more than 2^30 elements.
    __host__ __device__ float &at(int row, int column) const {
        return data[row * stride + column];
    }
    // Zeros beyond the edges add nothing to a product, so a tile may hang over them.
    __device__ float at_or_zero(int row, int column) const {
        return has(row, column) ? at(row, column) : 0;
    }
};

// The same matrix on the host and on the device. The seed, if there is one, makes it an input.
struct MatrixBuffer {
    Buffer<float> buffer;
    Matrix host, device;

    template <class... Seed>
    MatrixBuffer(int rows, int columns, Seed... seed)
        : buffer(elements_of(rows, padded(columns)), seed...),
          host{buffer.host.data(), rows, columns, padded(columns)},
          device{buffer.device, rows, columns, padded(columns)} {}

    static int padded(int columns) {
        return divide_up(columns, 4) * 4;
    }
    // Sets the rest of each row to zero, from the column that `width(row)` gives.
    template <class Width> void cut_rows(Width width) {
        for (int row = 0; row < host.rows; row++)
            std::fill(&host.at(row, 0) + width(row), &host.at(row, 0) + host.stride, 0.0f);
        buffer.upload();
    }
};

// c = a b, for an a of m x k and a b of k x n.
struct Product {
    MatrixBuffer a, b, c;

    Product(int m, int n, int k) : a(m, k, 1), b(k, n, 2), c(m, n) {
        a.cut_rows([=](int) { return k; });
        b.cut_rows([=](int) { return n; });
    }

    bool is_right() {
        c.buffer.download();
        return holds_for_sample(size_t(c.host.rows) * c.host.columns, [&](size_t index) {
            int row = int(index / c.host.columns), column = int(index % c.host.columns);
            double sum = 0, magnitude = 0;
            for (int i = 0; i < a.host.columns; i++) {
                double term = double(a.host.at(row, i)) * b.host.at(i, column);
                sum += term;
                magnitude += std::abs(term);
            }
            // Enough for the rounding of floats, and too little for inputs that were cut to TF32.
            return is_close(c.host.at(row, column), sum, 1e-6 * magnitude, index);
        });
    }
};
