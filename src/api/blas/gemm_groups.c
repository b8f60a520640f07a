/* Groups of general products. Each group is a batch, and a routine, of its own. */
#include "api/blas/gemm.h"

/* The arguments, under their names in cublas_shapes.h. The sizes are arrays of integers. */
typedef struct {
    size_t integer_size;
    const cublasOperation_t *transa, *transb;
    const void *m, *n, *k, *lda, *ldb, *ldc, *group_sizes;
    const void *alpha, *A, *B, *beta, *C;
    int64_t group_count;
    cudaDataType a_type, b_type, c_type;
    cublasComputeType_t compute_type;
} Groups;

static int64_t integer_at(const Groups *groups, const void *array, int64_t index) {
    return groups->integer_size == sizeof(int) ? ((const int *)array)[index]
                                               : ((const int64_t *)array)[index];
}

static void take_sizes(Gemm *call, const Groups *groups, int64_t index) {
    call->transa = groups->transa[index];
    call->transb = groups->transb[index];
    call->m = integer_at(groups, groups->m, index);
    call->n = integer_at(groups, groups->n, index);
    call->k = integer_at(groups, groups->k, index);
    call->lda = integer_at(groups, groups->lda, index);
    call->ldb = integer_at(groups, groups->ldb, index);
    call->ldc = integer_at(groups, groups->ldc, index);
    call->batch = integer_at(groups, groups->group_sizes, index);
}

static bool has_arrays(const Groups *groups) {
    return groups->transa && groups->transb && groups->m && groups->n && groups->k && groups->lda &&
           groups->ldb && groups->ldc && groups->group_sizes && groups->alpha && groups->beta && groups->A &&
           groups->B && groups->C;
}

static const void *advanced(const void *address, size_t bytes) {
    return (const char *)address + bytes;
}

/* No group runs unless all are right. */
static cublasStatus_t submit_groups(const GemmEntry *entry, cublasHandle_t handle, const Groups *groups,
                                    Gemm call, const ProductTypes *types) {
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    for (int64_t index = 0; !status && index < groups->group_count; index++) {
        take_sizes(&call, groups, index);
        status = gemm_check_sizes(entry, &call);
    }
    size_t table_offset = 0;
    for (int64_t index = 0; !status && index < groups->group_count; index++) {
        take_sizes(&call, groups, index);
        call.alpha = advanced(groups->alpha, index * element_size(types->factor));
        call.beta = advanced(groups->beta, index * element_size(types->factor));
        call.A = advanced(groups->A, table_offset);
        call.B = advanced(groups->B, table_offset);
        call.C = advanced(groups->C, table_offset);
        table_offset += call.batch * sizeof(void *);
        status = gemm_submit(entry, handle, &call, types);
    }
    return status;
}

static cublasStatus_t multiply_groups(GemmEntry entry, cublasHandle_t handle, Groups groups) {
    cublasStatus_t status = blas_check_handle(entry.function, handle);
    if (status)
        return status;
    Gemm call = {.a_type = groups.a_type, groups.b_type, groups.c_type, groups.compute_type};
    gemm_complete(&entry, handle, &call);
    const ProductTypes *types =
        product_types(FROM_GROUPS, call.compute_type, call.a_type, call.b_type, call.c_type);
    if (!types)
        return blas_fail(entry.function, CUBLAS_STATUS_NOT_SUPPORTED, "cuBLAS has no groups of these types");
    if (handle->pointer_mode != CUBLAS_POINTER_MODE_HOST)
        return blas_fail(entry.function, CUBLAS_STATUS_NOT_SUPPORTED,
                         "groups need their factors on the host");
    if (groups.group_count < 0)
        return gemm_illegal(&entry, entry.form->batch - 1, "the number of groups is negative");
    if (groups.group_count && !has_arrays(&groups))
        return blas_fail(entry.function, CUBLAS_STATUS_INVALID_VALUE, "an array is NULL");
    return submit_groups(&entry, handle, &groups, call, types);
}

static const GemmForm gemmGroupedBatched = {8, 10, 13, 15, .has_tables = true},
                      gemmGroupedBatchedEx = {9, 12, 16, 18, .has_tables = true, .names_types = true};

#define GROUPS_EXPORT(name, stem, shape, form, I, T)                                                         \
    cublasStatus_t name(cublasHandle_t handle shape(GEMM_PARAMETER, I, T, T)) {                              \
        return multiply_groups((GemmEntry){#name, stem, &form, TYPE_CODE(T)}, handle,                        \
                               (Groups){sizeof(I), shape(GEMM_FIELD, I, T, T)});                             \
    }
#define DRYWARP_BLAS(name, version, shape, form, T, R)                                                       \
    GROUPS_EXPORT(cublas##name, #name, shape, form, int, T)                                                  \
    GROUPS_EXPORT(cublas##name##_64, #name, shape, form, int64_t, T)
#include <drywarp/api/cublas_groups.def>
