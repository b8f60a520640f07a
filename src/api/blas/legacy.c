/* The interface of <cublas.h>, on one handle for the whole process. */
#include "api/blas/blas.h"

#include <ctype.h>
#include <cublas.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cublasHandle_t shared_handle;
static _Atomic cublasStatus_t last_status;

/* It is never destroyed, since another thread may be using it. */
static cublasHandle_t the_handle(void) {
    pthread_mutex_lock(&lock);
    if (!shared_handle)
        cublasCreate_v2(&shared_handle);
    cublasHandle_t handle = shared_handle;
    pthread_mutex_unlock(&lock);
    return handle;
}

cublasStatus_t cublasInit(void) {
    return the_handle() ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

cublasStatus_t cublasShutdown(void) {
    cudaDeviceSynchronize();
    return cublasSetKernelStream(NULL);
}

cublasStatus_t cublasGetError(void) {
    return atomic_exchange(&last_status, CUBLAS_STATUS_SUCCESS);
}

cublasStatus_t cublasGetVersion(int *version) {
    return cublasGetVersion_v2(NULL, version);
}

cublasStatus_t cublasSetKernelStream(cudaStream_t stream) {
    return cublasSetStream_v2(the_handle(), stream);
}

cublasStatus_t cublasAlloc(int count, int size, void **pointer) {
    if (count <= 0 || size <= 0)
        return blas_fail(__func__, CUBLAS_STATUS_INVALID_VALUE, "a size is not positive");
    cudaError_t error = cudaMalloc(pointer, (size_t)count * size);
    return error ? blas_fail(__func__, CUBLAS_STATUS_ALLOC_FAILED, cudaGetErrorString(error))
                 : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasFree(void *pointer) {
    cudaError_t error = cudaFree(pointer);
    return error ? blas_fail(__func__, CUBLAS_STATUS_INTERNAL_ERROR, cudaGetErrorString(error))
                 : CUBLAS_STATUS_SUCCESS;
}

/* ---- The functions that compute ---- */

/* The letter's place in the list, or -1. */
static int option(const char *letters, char letter) {
    const char *found = letter ? strchr(letters, toupper((unsigned char)letter)) : NULL;
    return found ? found - letters : -1;
}

#define cublasOperation_t_LETTERS "NTC"
#define cublasFillMode_t_LETTERS "LU"
#define cublasDiagType_t_LETTERS "NU"
#define cublasSideMode_t_LETTERS "LR"

#define PASS_SAME(Type, name) , name
#define PASS_LETTER(Type, name) , option(Type##_LETTERS, name)
#define PASS_FACTOR(Type, name) , &name
#define PASS_RESULT(Type, name) , &result
#define PASS(Type, name) DRYWARP_BY_KIND(PASS_, DRYWARP_KIND_##name)(Type, _##name##_)

#define KNOWN_SAME(Type, name)
#define KNOWN_LETTER(Type, name) &&option(Type##_LETTERS, name) >= 0
#define KNOWN_FACTOR(Type, name)
#define KNOWN(Type, name) DRYWARP_BY_KIND(KNOWN_, DRYWARP_KIND_##name)(Type, _##name##_)

#define ACTION(name, shape, T, R, ...)                                                                       \
    void name(DRYWARP_OLD_PARAMETERS(shape, T, R)) {                                                         \
        if (true shape(KNOWN, int, T, R))                                                                    \
            last_status = name##_v2(the_handle() shape(PASS, int, T, R) __VA_OPT__(, ) __VA_ARGS__);         \
        else                                                                                                 \
            last_status = blas_fail(__func__, CUBLAS_STATUS_INVALID_VALUE, "a letter names no option");      \
    }
#define DRYWARP_ACTION(name, version, shape, operation, T, R) ACTION(cublas##name, shape, T, R)
#define DRYWARP_VALUE(name, shape, Result, T, R)                                                             \
    Result cublas##name(DRYWARP_OLD_PARAMETERS(shape, T, R)) {                                               \
        Result result = {0};                                                                                 \
        last_status = cublas##name##_v2(the_handle() shape(PASS, int, T, R));                                \
        return result;                                                                                       \
    }
#include <drywarp/api/cublas_legacy.def>

#define IN_PLACE(name, version, shape, operation, T, R) ACTION(cublas##name, shape, T, R, _B_, _ldb_)
DRYWARP_ALL_TYPES(IN_PLACE, trmm, , DRYWARP_TRSM)

#define ROTG(name, T, R, B, address_of)                                                                      \
    void name(T *a, B b, R *c, T *s) {                                                                       \
        last_status = name##_v2(the_handle(), a, address_of b, c, s);                                        \
    }
ROTG(cublasSrotg, float, float, float *, )
ROTG(cublasDrotg, double, double, double *, )
ROTG(cublasCrotg, cuComplex, float, cuComplex, &)
ROTG(cublasZrotg, cuDoubleComplex, double, cuDoubleComplex, &)
