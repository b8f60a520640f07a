/* General products, alone and in batches: their arguments are checked, and become a Product. */
#include "api/blas/gemm.h"

#include <string.h>

/* ---- Types ---- */

/* Programs in C may name the arithmetic with a cudaDataType, as all did before CUDA 11. */
static cublasComputeType_t compute_type_of(unsigned type) {
    switch (type) {
    case CUDA_R_16F: return CUBLAS_COMPUTE_16F;
    case CUDA_R_32F:
    case CUDA_C_32F: return CUBLAS_COMPUTE_32F;
    case CUDA_R_64F:
    case CUDA_C_64F: return CUBLAS_COMPUTE_64F;
    case CUDA_R_32I: return CUBLAS_COMPUTE_32I;
    default: return type;
    }
}

void gemm_complete(const GemmEntry *entry, cublasHandle_t handle, Gemm *call) {
    if (!entry->form->names_types)
        call->a_type = call->b_type = call->c_type = entry->factor_type;
    call->compute_type =
        compute_type_of(entry->factor_type == NO_TYPE ? call->compute_type : (unsigned)entry->factor_type);
    unsigned mode = handle->math_mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    bool is_fast =
        (call->a_type == CUDA_R_32F && mode == CUBLAS_TENSOR_OP_MATH) ||
        ((call->a_type == CUDA_R_32F || call->a_type == CUDA_C_32F) && mode == CUBLAS_TF32_TENSOR_OP_MATH);
    if (is_fast && call->compute_type == CUBLAS_COMPUTE_32F)
        call->compute_type = CUBLAS_COMPUTE_32F_FAST_TF32;
}

/* ---- Arguments ---- */

static bool is_algorithm(cublasGemmAlgo_t algorithm) {
    return (algorithm >= CUBLAS_GEMM_DEFAULT && algorithm <= CUBLAS_GEMM_ALGO23) ||
           (algorithm >= CUBLAS_GEMM_DEFAULT_TENSOR_OP && algorithm <= CUBLAS_GEMM_ALGO15_TENSOR_OP) ||
           algorithm == CUBLAS_GEMM_AUTOTUNE;
}

static bool is_short(int64_t leading, int64_t rows) {
    return leading < 1 || leading < rows;
}

/* NVIDIA's messages give batches their own names, and most others one in the style of Fortran. */
cublasStatus_t gemm_illegal(const GemmEntry *entry, int parameter, const char *cause) {
    static const char *const names[][2] = {
        {"Sgemm", "SGEMM "},      {"Dgemm", "DGEMM "},    {"Cgemm", "CGEMM "},     {"Zgemm", "ZGEMM "},
        {"Hgemm", "HGEMM "},      {"Cgemm3m", "CGEMM "},  {"Zgemm3m", "ZGEMM3M "}, {"SgemmEx", "SGEMM_EX "},
        {"CgemmEx", "CGEMM_EX "}, {"Cgemm3mEx", "CGEMM "}};
    const char *routine = entry->factor_type == NO_TYPE ? "GEMM_EX " : entry->stem;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(entry->stem, names[i][0]) == 0)
            routine = names[i][1];
    return blas_illegal(entry->function, routine, parameter, cause);
}

cublasStatus_t gemm_check_sizes(const GemmEntry *entry, const Gemm *call) {
    const GemmForm *form = entry->form;
    const struct {
        bool is_wrong;
        int parameter;
        const char *cause;
    } rules[] = {
        {call->transa > CUBLAS_OP_C, 1, "transa is no operation"},
        {call->transb > CUBLAS_OP_C, 2, "transb is no operation"},
        {call->m < 0, 3, "m is negative"},
        {call->n < 0, 4, "n is negative"},
        {call->k < 0, 5, "k is negative"},
        {is_short(call->lda, call->transa ? call->k : call->m), form->lda,
         "lda is less than the rows of A, or than 1"},
        {is_short(call->ldb, call->transb ? call->n : call->k), form->ldb,
         "ldb is less than the rows of B, or than 1"},
        {is_short(call->ldc, call->m), form->ldc, "ldc is less than m, or than 1"},
        {call->batch < 0, form->batch, "the size of the batch is negative"},
        {!is_algorithm(call->algorithm), form->algorithm, "algo is no algorithm"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].is_wrong)
            return gemm_illegal(entry, rules[i].parameter, rules[i].cause);
    return CUBLAS_STATUS_SUCCESS;
}

static Matrices matrices(const GemmEntry *entry, const void *address, cudaDataType type, int64_t leading,
                         int64_t stride, cublasOperation_t operation) {
    return (Matrices){address,
                      type,
                      leading,
                      stride,
                      entry->form->has_tables,
                      operation != CUBLAS_OP_N,
                      operation == CUBLAS_OP_C};
}

cublasStatus_t gemm_submit(const GemmEntry *entry, cublasHandle_t handle, const Gemm *call,
                           const ProductTypes *types) {
    if (!call->m || !call->n)
        return CUBLAS_STATUS_SUCCESS;
    if (!call->alpha || !call->beta)
        return blas_fail(entry->function, CUBLAS_STATUS_INVALID_VALUE, "alpha or beta is NULL");
    bool is_on_device = handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE;
    Matrices c = matrices(entry, call->C, call->c_type, call->ldc, call->stride_c, CUBLAS_OP_N);
    Product product = {call->m,
                       call->n,
                       call->k,
                       call->batch,
                       .a = matrices(entry, call->A, call->a_type, call->lda, call->stride_a, call->transa),
                       .b = matrices(entry, call->B, call->b_type, call->ldb, call->stride_b, call->transb),
                       .c = c,
                       .d = c,
                       .alpha = factor_at(call->alpha, types->factor, is_on_device),
                       .beta = factor_at(call->beta, types->factor, is_on_device),
                       .compute_type = call->compute_type};
    Verdict verdict = product_submit(entry->function, handle->stream, &product);
    return verdict.status ? blas_fail(entry->function, verdict.status, verdict.cause) : CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t multiply(GemmEntry entry, cublasHandle_t handle, Gemm call) {
    cublasStatus_t status = blas_check_handle(entry.function, handle);
    if (status)
        return status;
    bool is_batch = entry.form->batch;
    if (!is_batch)
        call.batch = 1;
    if (entry.factor_type == NO_TYPE && call.batch < 0)
        return blas_fail(entry.function, CUBLAS_STATUS_EXECUTION_FAILED, "the size of the batch is negative");
    gemm_complete(&entry, handle, &call);
    if ((status = gemm_check_sizes(&entry, &call)) || (is_batch && (!call.m || !call.n || !call.batch)))
        return status;
    if (is_8_bit_float(call.a_type))
        return blas_fail(entry.function, CUBLAS_STATUS_INVALID_VALUE,
                         "only cuBLASLt multiplies 8-bit floats");
    const ProductTypes *types =
        product_types(FROM_GEMM, call.compute_type, call.a_type, call.b_type, call.c_type);
    if (!types || (entry.factor_type != NO_TYPE && entry.factor_type != types->factor))
        return blas_fail(entry.function, CUBLAS_STATUS_NOT_SUPPORTED, "cuBLAS has no product of these types");
    return gemm_submit(&entry, handle, &call, types);
}

/* ---- The exports ---- */

static const GemmForm gemm = {8, 10, 13}, gemm3m = {8, 10, 13},
                      gemmBatched = {8, 10, 13, 14, .has_tables = true}, gemmStridedBatched = {8, 10, 13, 14},
                      mixed_gemm = {8, 10, 13, .names_types = true},
                      gemmEx = {9, 12, 16, 0, 18, .names_types = true},
                      gemmBatchedEx = {9, 12, 16, 17, 19, .has_tables = true, .names_types = true},
                      gemmStridedBatchedEx = {9, 13, 18, 20, 22, .names_types = true};

#define GEMM_EXPORT(name, stem, shape, form, I, T, R)                                                        \
    cublasStatus_t name(cublasHandle_t handle shape(GEMM_PARAMETER, I, T, R)) {                              \
        return multiply((GemmEntry){#name, stem, &form, TYPE_CODE(T)}, handle,                               \
                        (Gemm){shape(GEMM_FIELD, I, T, R)});                                                 \
    }
#define DRYWARP_BLAS(name, version, shape, form, T, R)                                                       \
    GEMM_EXPORT(cublas##name##version, #name, shape, form, int, T, R)                                        \
    GEMM_EXPORT(cublas##name##version##_64, #name, shape, form, int64_t, T, R)
#include <drywarp/api/cublas_products.def>
