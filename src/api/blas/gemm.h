/* What the single and the grouped general products share. */
#ifndef DRYWARP_API_BLAS_GEMM_H
#define DRYWARP_API_BLAS_GEMM_H

#include "api/blas/blas.h"
#include "api/products/products.h"

/* The arguments of any of them, under their names in cublas_shapes.h. */
typedef struct {
    cublasOperation_t transa, transb;
    int64_t m, n, k, lda, ldb, ldc, stride_a, stride_b, stride_c, batch;
    const void *alpha, *A, *B, *beta, *C;
    cudaDataType a_type, b_type, c_type;
    cublasComputeType_t compute_type;
    cublasGemmAlgo_t algorithm;
} Gemm;

/* How a family of functions takes its arguments. */
typedef struct {
    /* The numbers by which NVIDIA's messages name parameters; 0 for one that the family lacks. */
    uint8_t lda, ldb, ldc, batch, algorithm;
    bool has_tables, names_types;
} GemmForm;

typedef struct {
    const char *function;
    const char *stem; /* without the prefix and the version, such as "Sgemm" */
    const GemmForm *form;
    cudaDataType factor_type; /* NO_TYPE if the compute type decides */
} GemmEntry;

#define NO_TYPE ((cudaDataType) - 1)
#define TYPE_CODE(T)                                                                                         \
    _Generic((T *)0,                                                                                         \
        __half *: CUDA_R_16F,                                                                                \
        float *: CUDA_R_32F,                                                                                 \
        double *: CUDA_R_64F,                                                                                \
        cuComplex *: CUDA_C_32F,                                                                             \
        cuDoubleComplex *: CUDA_C_64F,                                                                       \
        void *: NO_TYPE)

/* These make the parameters of a shape, and pass them on. */
#define GEMM_PARAMETER(Type, name) , Type name
#define GEMM_FIELD(Type, name) .name = name,

/* Fills in the types that the function's name and the handle's math mode decide. */
void gemm_complete(const GemmEntry *entry, cublasHandle_t handle, Gemm *call);
cublasStatus_t gemm_illegal(const GemmEntry *entry, int parameter, const char *cause);
cublasStatus_t gemm_check_sizes(const GemmEntry *entry, const Gemm *call);
cublasStatus_t gemm_submit(const GemmEntry *entry, cublasHandle_t handle, const Gemm *call,
                           const ProductTypes *types);

#endif
