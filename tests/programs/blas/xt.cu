// cuBLASXt's settings, and its functions on host and device matrices. Small integers keep all results exact.
// test: flags -lcublas
#include "testing.cuh"

#include <cublasXt.h>

#define SHOW(call) printf("%s: %d\n", #call, (int)(call))
#define RESULT(call) (fill(c, 3), SHOW(call), show(c))

constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T, H = CUBLAS_OP_C;
constexpr cublasSideMode_t LEFT = CUBLAS_SIDE_LEFT, RIGHT = CUBLAS_SIDE_RIGHT;
constexpr cublasFillMode_t LOWER = CUBLAS_FILL_MODE_LOWER, UPPER = CUBLAS_FILL_MODE_UPPER;
constexpr cublasDiagType_t UNIT = CUBLAS_DIAG_UNIT;
constexpr int COUNT = 400;

static cublasXtHandle_t handle;

template <class Real> static void fill(Real *values, int seed) {
    for (int i = 0; i < COUNT; i++)
        values[i] = (i * i / 3 + i * seed) % 5 - 2;
}

template <class Real> static void show(const Real *values) {
    double sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += values[i] * (i + 1.0);
    printf("  gives %.1f\n", sum);
}

static void settings() {
    int devices[] = {0, 99}, number = 0;
    cublasXtPinnedMemMode_t mode = CUBLASXT_PINNING_ENABLED;
    SHOW(cublasXtCreate(&handle));
    SHOW(cublasXtGetBlockDim(handle, &number));
    SHOW(number);
    SHOW(cublasXtGetPinningMemMode(handle, &mode));
    SHOW(mode);
    SHOW(cublasXtDeviceSelect(handle, 0, devices));
    SHOW(cublasXtDeviceSelect(handle, 1, devices + 1));
    SHOW(cublasXtDestroy(handle));
    SHOW(cublasXtCreate(&handle));
    SHOW(cublasXtDeviceSelect(handle, 1, devices));
    SHOW(cublasXtDeviceSelect(handle, 1, devices));
    int boards = 0;
    SHOW(cublasXtGetNumBoards(1, devices, &boards));
    SHOW(boards);
    SHOW(cublasXtMaxBoards(&boards));
    SHOW(cublasXtSetBlockDim(handle, 0));
    SHOW(cublasXtSetBlockDim(handle, 4));
    SHOW(cublasXtGetBlockDim(handle, &number));
    SHOW(number);
    SHOW(cublasXtSetPinningMemMode(handle, (cublasXtPinnedMemMode_t)2));
    SHOW(cublasXtSetPinningMemMode(handle, CUBLASXT_PINNING_DISABLED));
}

static void reals() {
    float a[COUNT], b[COUNT], c[COUNT], two = 2, minus = -1, zero = 0;
    fill(a, 1), fill(b, 2);
    RESULT(cublasXtSgemm(handle, N, N, 5, 7, 9, &two, a, 6, b, 10, &minus, c, 8));
    RESULT(cublasXtSgemm(handle, T, T, 5, 7, 9, &two, a, 9, b, 7, &zero, c, 5));
    RESULT(cublasXtSgemm(handle, N, N, 0, 7, 9, &two, a, 6, b, 10, &minus, c, 8));
    RESULT(cublasXtSsymm(handle, RIGHT, LOWER, 5, 7, &two, a, 7, b, 6, &minus, c, 8));
    RESULT(cublasXtSsyrk(handle, UPPER, T, 5, 7, &two, a, 7, &minus, c, 8));
    RESULT(cublasXtSsyr2k(handle, LOWER, N, 5, 7, &two, a, 5, b, 6, &minus, c, 8));
    RESULT(cublasXtSsyrkx(handle, LOWER, T, 5, 7, &two, a, 7, a, 7, &minus, c, 8));
    RESULT(cublasXtStrsm(handle, LEFT, LOWER, N, UNIT, 5, 7, &two, a, 6, c, 8));
    RESULT(cublasXtStrmm(handle, RIGHT, UPPER, T, UNIT, 5, 7, &two, a, 7, b, 6, c, 8));
    Buffer<float> on_device(COUNT), product(COUNT);
    on_device.upload(a), product.upload(b);
    SHOW(cublasXtSgemm(handle, N, T, 5, 7, 9, &two, on_device, 6, b, 10, &minus, product, 8));
    CHECK(cudaMemcpy(c, product, sizeof c, cudaMemcpyDeviceToHost));
    show(c);
}

static void complexes() {
    alignas(16) double a[COUNT], b[COUNT], c[COUNT], two = 2, minus = -1;
    fill(a, 1), fill(b, 2);
    auto *A = (cuDoubleComplex *)a, *B = (cuDoubleComplex *)b, *C = (cuDoubleComplex *)c;
    cuDoubleComplex alpha = {1, 2}, beta = {0, -1};
    RESULT(cublasXtZgemm(handle, H, N, 5, 7, 9, &alpha, A, 9, B, 10, &beta, C, 8));
    RESULT(cublasXtZhemm(handle, LEFT, UPPER, 5, 7, &alpha, A, 6, B, 6, &beta, C, 8));
    RESULT(cublasXtZherk(handle, LOWER, H, 5, 7, &two, A, 7, &minus, C, 8));
    RESULT(cublasXtZher2k(handle, UPPER, N, 5, 7, &alpha, A, 5, B, 6, &minus, C, 8));
    alpha.y = 0;
    RESULT(cublasXtZherkx(handle, UPPER, N, 5, 7, &alpha, A, 5, A, 5, &minus, C, 8));
    SHOW(cublasXtZgemm(handle, N, N, 5, 7, 9, &alpha, A, 4, B, 10, &beta, C, 8));
}

int main() {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    settings();
    reals();
    complexes();
    SHOW(cublasXtDestroy(handle));
    SHOW(cublasXtDestroy(nullptr));
}
