/* cuBLAS's first interface. It has no handles, options are letters, and factors and results are values. */
#ifndef CUBLAS_H_ /* programs test for this name */
#define CUBLAS_H_

#ifdef CUBLAS_V2_H_
#error "<cublas.h> and <cublas_v2.h> give the same names to different functions: include only one"
#endif

#include <cublas_api.h>
#include <cuda_runtime.h>

#define cublasStatus cublasStatus_t

/* DRYWARP_BY_KIND(PREFIX_, DRYWARP_KIND_name) is PREFIX_LETTER, PREFIX_FACTOR, PREFIX_RESULT or PREFIX_SAME.
 */
#define DRYWARP_KIND_trans , LETTER
#define DRYWARP_KIND_transa , LETTER
#define DRYWARP_KIND_transb , LETTER
#define DRYWARP_KIND_uplo , LETTER
#define DRYWARP_KIND_diag , LETTER
#define DRYWARP_KIND_side , LETTER
#define DRYWARP_KIND_alpha , FACTOR
#define DRYWARP_KIND_beta , FACTOR
#define DRYWARP_KIND_c , FACTOR
#define DRYWARP_KIND_s , FACTOR
#define DRYWARP_KIND_result , RESULT
#define DRYWARP_BY_KIND(prefix, ...) DRYWARP_JOIN_THIRD(prefix, __VA_ARGS__, SAME, )
#define DRYWARP_JOIN_THIRD(prefix, second, third, ...) prefix##third

#define DRYWARP_OLD_SAME(Type, name) , Type name
#define DRYWARP_OLD_LETTER(Type, name) , char name
#define DRYWARP_OLD_FACTOR(Type, name) , __typeof__(*(Type)0) name
#define DRYWARP_OLD_RESULT(Type, name)
#define DRYWARP_OLD(Type, name) DRYWARP_BY_KIND(DRYWARP_OLD_, DRYWARP_KIND_##name)(Type, _##name##_)
#define DRYWARP_AFTER_FIRST(first, ...) __VA_ARGS__
#define DRYWARP_WITHOUT_COMMA(...) DRYWARP_AFTER_FIRST(__VA_ARGS__)
#define DRYWARP_OLD_PARAMETERS(shape, T, R) DRYWARP_WITHOUT_COMMA(shape(DRYWARP_OLD, int, T, R))

#ifdef __cplusplus
extern "C" {
#endif

cublasStatus_t cublasInit(void);
cublasStatus_t cublasShutdown(void);
cublasStatus_t cublasGetError(void);
cublasStatus_t cublasGetVersion(int *version);
cublasStatus_t cublasAlloc(int count, int size, void **pointer);
cublasStatus_t cublasFree(void *pointer);
cublasStatus_t cublasSetKernelStream(cudaStream_t stream);

void cublasSrotg(float *a, float *b, float *c, float *s);
void cublasDrotg(double *a, double *b, double *c, double *s);
void cublasCrotg(cuComplex *a, cuComplex b, float *c, cuComplex *s);
void cublasZrotg(cuDoubleComplex *a, cuDoubleComplex b, double *c, cuDoubleComplex *s);

#define DRYWARP_VALUE(name, shape, Result, T, R) Result cublas##name(DRYWARP_OLD_PARAMETERS(shape, T, R));
#define DRYWARP_ACTION(name, version, shape, operation, T, R) DRYWARP_VALUE(name, shape, void, T, R)
#include <drywarp/api/cublas_legacy.def>
DRYWARP_ALL_TYPES(DRYWARP_ACTION, trmm, , DRYWARP_TRSM) /* in place */
#undef DRYWARP_VALUE
#undef DRYWARP_ACTION

#ifdef __cplusplus
}
#endif

#endif
