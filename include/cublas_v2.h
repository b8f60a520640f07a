/* cuBLAS. A function whose symbol has _v2 is also known without it. */
#ifndef CUBLAS_V2_H_ /* programs test for this name */
#define CUBLAS_V2_H_

#ifdef CUBLAS_H_
#error "<cublas.h> and <cublas_v2.h> give the same names to different functions: include only one"
#endif

#include <cublas_api.h>

#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasGetPointerMode cublasGetPointerMode_v2
#define cublasGetStream cublasGetStream_v2
#define cublasGetVersion cublasGetVersion_v2
#define cublasSetPointerMode cublasSetPointerMode_v2
#define cublasSetStream cublasSetStream_v2
#define cublasSetWorkspace cublasSetWorkspace_v2

#ifdef __cplusplus
extern "C" {
#endif

#define DRYWARP_ALIAS(name, symbol)
#define DRYWARP_ALIAS_v2(name, symbol) extern __typeof__(symbol) name __asm__(#symbol);
#define DRYWARP_BLAS_32(name, version, ...) DRYWARP_ALIAS##version(cublas##name, cublas##name##_v2)
#define DRYWARP_BLAS(name, version, ...)                                                                     \
    DRYWARP_BLAS_32(name, version, ) DRYWARP_ALIAS##version(cublas##name##_64, cublas##name##_v2_64)
#include <drywarp/api/cublas_functions.def>
#include <drywarp/api/cublas_products.def>
#undef DRYWARP_BLAS
#undef DRYWARP_BLAS_32

#ifdef __cplusplus
}
#endif

#endif
