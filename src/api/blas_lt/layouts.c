/* Layouts as matrices, and cublasLtMatrixTransform, which converts between them. */
#include "api/blas_lt/lt.h"

static Verdict check_layout(const LtLayout *layout, bool may_repeat) {
    static const char *const tiled_orders[] = {[CUBLASLT_ORDER_COL32] = "CUBLASLT_ORDER_COL32",
                                               [CUBLASLT_ORDER_COL4_4R2_8C] = "CUBLASLT_ORDER_COL4_4R2_8C",
                                               [CUBLASLT_ORDER_COL32_2R_4R4] = "CUBLASLT_ORDER_COL32_2R_4R4"};
    if (!layout)
        return invalid("a layout is NULL");
    if (layout->order >= COUNT_OF(tiled_orders) || layout->batch_mode > CUBLASLT_BATCH_MODE_POINTER_ARRAY)
        return invalid("a layout has an unknown order or batch mode");
    if (tiled_orders[layout->order])
        return lt_decline(tiled_orders[layout->order]);
    if (layout->plane_offset)
        return lt_decline("CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET");
    if (layout->rows < 0 || layout->columns < 0 || layout->batch < 0)
        return invalid("a layout has a negative size");
    if (layout->leading < (layout->order == CUBLASLT_ORDER_ROW ? layout->columns : layout->rows) &&
        !(may_repeat && !layout->leading))
        return invalid("a layout's leading dimension is less than the length of its lines");
    return (Verdict){0};
}

Verdict lt_read_layout(cublasLtMatrixLayout_t opaque, cublasOperation_t operation, bool may_repeat,
                       LtOperand *operand) {
    const LtLayout *layout = (const LtLayout *)opaque;
    REQUIRE(check_layout(layout, may_repeat));
    if (operation > CUBLAS_OP_C)
        return invalid("TRANSA or TRANSB is no operation");
    bool is_turned = operation != CUBLAS_OP_N;
    *operand = (LtOperand){{NULL, layout->type, layout->leading, layout->stride,
                            .is_table = layout->batch_mode == CUBLASLT_BATCH_MODE_POINTER_ARRAY,
                            .is_transposed = is_turned != (layout->order == CUBLASLT_ORDER_ROW),
                            .is_conjugated = operation == CUBLAS_OP_C && is_complex(layout->type)},
                           is_turned ? layout->columns : layout->rows,
                           is_turned ? layout->rows : layout->columns,
                           layout->batch};
    return (Verdict){0};
}

/* ---- Transforms ---- */

static bool is_half(cudaDataType type) {
    return type == CUDA_R_16F || type == CUDA_R_16BF;
}

static bool can_transform(cudaDataType scale, cudaDataType from, cudaDataType to) {
    if (from != to)
        return scale == CUDA_R_32F && ((from == scale && is_half(to)) || (is_half(from) && to == scale));
    if (from == CUDA_R_8I || from == CUDA_R_32I)
        return scale == CUDA_R_32F || scale == CUDA_R_32I;
    if (is_half(from))
        return scale == CUDA_R_32F || scale == from;
    return scale == from &&
           (from == CUDA_R_32F || from == CUDA_R_64F || from == CUDA_C_32F || from == CUDA_C_64F);
}

/* A term without a matrix has a factor of 0. */
static Verdict read_term(const LtTransform *transform, const LtOperand *result, cublasOperation_t operation,
                         const void *address, cublasLtMatrixLayout_t layout, const void *given_factor,
                         Matrices *matrices, Factor *factor) {
    *matrices = (Matrices){.type = result->matrices.type};
    *factor = (Factor){FACTOR_ON_HOST, {.type = transform->scale_type}};
    if (!address && !layout)
        return (Verdict){0};
    LtOperand term;
    REQUIRE(lt_read_layout(layout, operation, false, &term));
    if (term.rows != result->rows || term.columns != result->columns || !given_factor)
        return invalid("the matrices differ in size, or a factor is NULL");
    if (!can_transform(transform->scale_type, term.matrices.type, result->matrices.type))
        return unsupported("cuBLASLt has no transform of these types");
    *matrices = term.matrices;
    matrices->address = address;
    *factor = factor_at(given_factor, transform->scale_type, transform->pointer_mode);
    return (Verdict){0};
}

static Verdict describe_sum(const LtTransform *transform, const void *alpha, const void *A,
                            cublasLtMatrixLayout_t a_layout, const void *beta, const void *B,
                            cublasLtMatrixLayout_t b_layout, void *C, cublasLtMatrixLayout_t c_layout,
                            WeightedSum *sum) {
    if (!transform || !C || (!a_layout && !b_layout))
        return invalid("the descriptor, C, or both A and B are NULL");
    if (A && A == B)
        return invalid("A and B are one matrix");
    if (transform->pointer_mode > CUBLASLT_POINTER_MODE_DEVICE)
        return lt_decline("a vector of factors in cublasLtMatrixTransform");
    LtOperand c;
    REQUIRE(lt_read_layout(c_layout, CUBLAS_OP_N, false, &c));
    *sum = (WeightedSum){c.rows, c.columns, c.batch, .c = c.matrices};
    sum->c.address = C;
    REQUIRE(read_term(transform, &c, transform->operation_a, A, a_layout, alpha, &sum->a, &sum->alpha));
    return read_term(transform, &c, transform->operation_b, B, b_layout, beta, &sum->b, &sum->beta);
}

cublasStatus_t cublasLtMatrixTransform(cublasLtHandle_t handle, cublasLtMatrixTransformDesc_t operation,
                                       const void *alpha, const void *A, cublasLtMatrixLayout_t a_layout,
                                       const void *beta, const void *B, cublasLtMatrixLayout_t b_layout,
                                       void *C, cublasLtMatrixLayout_t c_layout, cudaStream_t stream) {
    WeightedSum sum;
    Verdict verdict = lt_check_handle(handle);
    if (!verdict.status)
        verdict = describe_sum((const LtTransform *)operation, alpha, A, a_layout, beta, B, b_layout, C,
                               c_layout, &sum);
    return lt_end(__func__, verdict.status ? verdict : weighted_sum_submit(__func__, stream, &sum));
}
