// Cases of cuBLAS that no GPU can record. test_cublas.py runs them.
#include <cublas_v2.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static const float ZERO = 0, ONE = 1;
static const cublasFillMode_t LOWER = CUBLAS_FILL_MODE_LOWER;

static cublasHandle_t new_handle() {
    cublasHandle_t handle;
    cublasCreate(&handle);
    return handle;
}

template <class T> static T *filled(int count, T value) {
    T *values;
    cudaMallocManaged(&values, count * sizeof(T));
    for (int index = 0; index < count; index++)
        values[index] = value;
    return values;
}

// Gives the number of wrong sums.
static void *multiply(void *number) {
    const int n = 160;
    cublasHandle_t handle = new_handle();
    cublasSetStream(handle, cudaStreamPerThread);
    float value = (size_t)number, *a = filled(n * n, value), *c = filled(n * n, ZERO), sum;
    size_t wrong = 0;
    for (int round = 0; round < 10; round++) {
        cublasSsymm(handle, CUBLAS_SIDE_LEFT, LOWER, n, n, &ONE, a, n, a, n, &ZERO, c, n);
        cublasSasum(handle, n, c, n + 1, &sum);
        wrong += sum != n * n * value * value;
    }
    return (void *)wrong;
}

static void threads() {
    int (*own_threads)() = (int (*)())dlsym(dlopen("libopenblas.so.0", RTLD_NOW), "openblas_get_num_threads");
    int before = own_threads();
    pthread_t callers[8];
    size_t wrong = 0;
    for (size_t index = 0; index < 8; index++)
        pthread_create(&callers[index], nullptr, multiply, (void *)(index + 1));
    for (pthread_t caller : callers) {
        void *count;
        pthread_join(caller, &count);
        wrong += (size_t)count;
    }
    printf("%zu wrong, %d threads more in the program's OpenBLAS\n", wrong, own_threads() - before);
}

static void leave_early() {
    const int n = 1024;
    cublasHandle_t handle = new_handle();
    float *a = filled(n * n, ONE), *c = filled(n * n, ZERO);
    cudaEvent_t begun;
    cudaEventCreate(&begun);
    for (int round = 0; round < 20; round++) {
        cublasSsyrk(handle, LOWER, CUBLAS_OP_N, n, n, &ONE, a, n, &ZERO, c, n);
        if (!round)
            cudaEventRecord(begun);
    }
    cudaEventSynchronize(begun);
}

static void refusals() {
    cublasHandle_t handle = new_handle();
    float *a = filled(4, ONE), **arrays = filled(1, a);
    int status;
    puts(cublasGetStatusName(cublasSaxpy_64(handle, 2, &ONE, a, 1LL << 32, a, 1)));
    cublasSgetrsBatched(handle, CUBLAS_OP_N, 2, 1, arrays, 2, filled(2, 3), arrays, 2, &status, 1);
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
}

// A has only its lower triangle, and C nothing.
static void mistakes() {
    cublasHandle_t handle = new_handle();
    float *a, *c, *b = filled(4, ONE);
    cudaMalloc(&a, 4 * sizeof(float));
    cudaMalloc(&c, 4 * sizeof(float));
    cudaMemset(a, 0, 2 * sizeof(float));
    cudaMemset(a + 3, 0, sizeof(float));
    cublasSsymm(handle, CUBLAS_SIDE_LEFT, LOWER, 2, 2, &ONE, a, 2, b, 2, &ZERO, c, 2);
    cublasSsymv(handle, CUBLAS_FILL_MODE_UPPER, 2, &ONE, a, 2, b, 1, &ZERO, c, 1);
    cublasSger(handle, 2, 2, &ONE, b, 1, b, 1, c, 3);
    cublasDestroy(handle);
}

int main(int, char **arguments) {
    const struct {
        const char *name;
        void (*run)();
    } cases[] = {
        {"threads", threads}, {"leave_early", leave_early}, {"refusals", refusals}, {"mistakes", mistakes}};
    for (const auto &each : cases)
        if (!strcmp(each.name, arguments[1]))
            each.run();
}
