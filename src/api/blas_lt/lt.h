/* cuBLASLt. Its descriptors are plain values in the program's memory, which may copy them. A call reads them
 * into a Product (api/products/products.h). Any thread may call any of this. */
#ifndef DRYWARP_API_BLAS_LT_H
#define DRYWARP_API_BLAS_LT_H

#include "api/blas/blas.h"
#include "api/products/products.h"

#include <cublasLt.h>

/* What the opaque structures hold. Attributes are stored unchecked, as NVIDIA's library stores them. */

typedef struct {
    int64_t rows, columns, leading, stride, plane_offset;
    cudaDataType type;
    cublasLtOrder_t order;
    int32_t batch;
    cublasLtBatchMode_t batch_mode;
} LtLayout;

enum { SCALE_A, SCALE_B, SCALE_C, SCALE_D, SCALE_AUXILIARY, SCALE_D_OUT, SCALE_COUNT };
#define TYPE_UNSET ((cudaDataType) - 1)
enum { EPILOGUE_AUXILIARY = CUBLASLT_EPILOGUE_GELU_AUX - CUBLASLT_EPILOGUE_GELU }; /* a bit of the epilogue */

typedef struct {
    cublasComputeType_t compute_type;
    cudaDataType scale_type, bias_type, auxiliary_type;
    cublasLtPointerMode_t pointer_mode;
    cublasOperation_t operation_a, operation_b, operation_c;
    cublasFillMode_t fill_mode;
    cublasLtEpilogue_t epilogue;
    cublasLtMatmulMatrixScale_t scale_modes[SCALE_COUNT];
    const float *scales[SCALE_COUNT];
    void *bias, *auxiliary, *emulation;
    float *largest_d, *largest_auxiliary;
    int64_t bias_stride, auxiliary_leading, auxiliary_stride, alpha_stride;
    /* These only allow a GPU to be slower or less precise. */
    int32_t multiprocessor_target;
    int8_t allows_fast_sums;
} LtMatmul;

typedef struct {
    cudaDataType scale_type;
    cublasLtPointerMode_t pointer_mode;
    cublasOperation_t operation_a, operation_b;
} LtTransform;

/* ---- Attributes (descriptors.c) ---- */

/* A table has one for each attribute's number; the size is 0 in its gaps. */
typedef struct {
    uint16_t offset, size;
} LtField;
#define LT_FIELD(Type, member) {offsetof(Type, member), sizeof(((Type *)0)->member)}

typedef struct {
    const LtField *fields;
    size_t count;
} LtFields;
#define LT_FIELDS(table) ((LtFields){table, COUNT_OF(table)})

Verdict lt_set(LtFields fields, void *descriptor, unsigned attribute, const void *value, size_t size);
Verdict lt_get(LtFields fields, const void *descriptor, unsigned attribute, void *value, size_t size,
               size_t *written);
/* Gives a value of that size, by the rules of GetAttribute. */
Verdict lt_give(const void *known, size_t known_size, void *value, size_t size, size_t *written);

/* ---- How calls end (handles.c) ---- */

/* Tells the tools of a failure, and gives the status. */
cublasStatus_t lt_end(const char *function, Verdict verdict);
Verdict lt_check_handle(cublasLtHandle_t handle);
/* Says that drywarp lacks the feature, which NVIDIA's library has. */
Verdict lt_decline(const char *feature);

/* ---- From descriptors to matrices (layouts.c) and products (matmul.c) ---- */

/* The matrices of a layout under an operation, with the sizes that they then have. */
typedef struct {
    Matrices matrices;
    int64_t rows, columns, batch;
} LtOperand;

/* C may have a leading dimension of 0, which repeats its first line. */
Verdict lt_read_layout(cublasLtMatrixLayout_t opaque, cublasOperation_t operation, bool may_repeat,
                       LtOperand *operand);
Verdict lt_check_types(cublasComputeType_t compute_type, cudaDataType scale_type,
                       const cudaDataType types[4]);
/* All of the product but its factors and the addresses of A, B, C and D. */
Verdict lt_describe_product(cublasLtMatmulDesc_t operation, const cublasLtMatrixLayout_t layouts[4],
                            Product *product);
/* Fills in the epilogue and the scales of a product that has the rest (epilogues.c). */
Verdict lt_describe_epilogue(const LtMatmul *matmul, Product *product);

/* Returns a verdict that is a failure. */
#define REQUIRE(...)                                                                                         \
    do {                                                                                                     \
        Verdict required = __VA_ARGS__;                                                                      \
        if (required.status)                                                                                 \
            return required;                                                                                 \
    } while (0)

#endif
