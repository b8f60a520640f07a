/* The exports of cublas_functions.def. */
#include "api/blas/operation.h"

/* clang-format off */
#define TYPE_OF(T) _Generic((T *)0, double *: CUDA_R_64F, cuComplex *: CUDA_C_32F, cuDoubleComplex *: CUDA_C_64F, \
                            __half *: CUDA_R_16F, __nv_bfloat16 *: CUDA_R_16BF, default: CUDA_R_32F)
/* clang-format on */

#define DECLARED(Type, name) , Type name
#define NUMBERED(Type, name) PARAMETER(name),
#define PACKED(Type, name) .name = (__typeof__((BlasArguments){0}.name))name,

#define DEFINE(name, shape, operation, Index, T, R)                                                          \
    cublasStatus_t name(cublasHandle_t handle shape(DECLARED, Index, T, R)) {                                \
        static const BlasFunction function = {#name,      &operation,    TYPE_OF(T),                         \
                                              TYPE_OF(R), sizeof(Index), {shape(NUMBERED, Index, T, R)}};    \
        return start(handle, &function, &(BlasArguments){shape(PACKED, Index, T, R)});                       \
    }

__attribute__((noinline)) static cublasStatus_t start(cublasHandle_t handle, const BlasFunction *function,
                                                      const BlasArguments *arguments) {
    return blas_start(handle, &(BlasCall){function, .given = *arguments});
}

#define DRYWARP_BLAS_32(name, version, shape, operation, T, R)                                               \
    DEFINE(cublas##name##version, shape, blas_##operation, int, T, R)
#define DRYWARP_BLAS(name, version, shape, operation, T, R)                                                  \
    DRYWARP_BLAS_32(name, version, shape, operation, T, R)                                                   \
    DEFINE(cublas##name##version##_64, shape, blas_##operation, int64_t, T, R)
#include <drywarp/api/cublas_functions.def>
