// The yardstick: cuBLAS's triangular product.
// Build with: -lcublas
#include "problem.cuh"

#include "../cublas.cuh"

// cuBLAS stores columns where we store rows, so it sees each matrix transposed. It computes c' = b' a', in
// which the triangle is an upper one and stands on the right.
void launch(Matrix a, Matrix b, Matrix c) {
    const float one = 1;
    CHECK(cublasStrmm(cublas(), CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT,
                      c.columns, c.rows, &one, a.data, a.stride, b.data, b.stride, c.data, c.stride));
}
