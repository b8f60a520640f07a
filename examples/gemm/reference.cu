// The yardstick: cuBLAS in plain f32. It uses TF32 only if a program asks for that.
// Build with: -lcublas
#include "problem.cuh"

#include "../cublas.cuh"

// cuBLAS stores columns where we store rows, so it sees each matrix transposed, and computes c' = b' a'.
void launch(Matrix a, Matrix b, Matrix c) {
    const float one = 1, zero = 0;
    CHECK(cublasSgemm(cublas(), CUBLAS_OP_N, CUBLAS_OP_N, c.columns, c.rows, a.columns, &one, b.data,
                      b.stride, a.data, a.stride, &zero, c.data, c.stride));
}
