/* Making descriptors, and their attributes. */
#include "api/blas_lt/lt.h"

#include <stdlib.h>
#include <string.h>

/* Our one algorithm meets every preference, so these are only kept. */
typedef struct {
    uint64_t most_workspace, implementations;
    uint32_t search_mode, reduction_schemes, alignments[4];
    float most_waves;
} Preference;

/* ---- Attributes ---- */

#define LAYOUT(name, member) [CUBLASLT_MATRIX_LAYOUT_##name] = LT_FIELD(LtLayout, member)
static const LtField layout_fields[] = {
    LAYOUT(TYPE, type),
    LAYOUT(ORDER, order),
    LAYOUT(ROWS, rows),
    LAYOUT(COLS, columns),
    LAYOUT(LD, leading),
    LAYOUT(BATCH_COUNT, batch),
    LAYOUT(STRIDED_BATCH_OFFSET, stride),
    LAYOUT(PLANE_OFFSET, plane_offset),
    LAYOUT(BATCH_MODE, batch_mode),
};

#define MATMUL(name, member) [CUBLASLT_MATMUL_DESC_##name] = LT_FIELD(LtMatmul, member)
#define SCALE(name, index)                                                                                   \
    MATMUL(name##_SCALE_POINTER, scales[index]), MATMUL(name##_SCALE_MODE, scale_modes[index])
static const LtField matmul_fields[] = {
    MATMUL(COMPUTE_TYPE, compute_type),
    MATMUL(SCALE_TYPE, scale_type),
    MATMUL(POINTER_MODE, pointer_mode),
    MATMUL(TRANSA, operation_a),
    MATMUL(TRANSB, operation_b),
    MATMUL(TRANSC, operation_c),
    MATMUL(FILL_MODE, fill_mode),
    MATMUL(EPILOGUE, epilogue),
    MATMUL(BIAS_POINTER, bias),
    MATMUL(BIAS_BATCH_STRIDE, bias_stride),
    MATMUL(BIAS_DATA_TYPE, bias_type),
    MATMUL(EPILOGUE_AUX_POINTER, auxiliary),
    MATMUL(EPILOGUE_AUX_LD, auxiliary_leading),
    MATMUL(EPILOGUE_AUX_BATCH_STRIDE, auxiliary_stride),
    MATMUL(EPILOGUE_AUX_DATA_TYPE, auxiliary_type),
    MATMUL(EPILOGUE_AUX_AMAX_POINTER, largest_auxiliary),
    MATMUL(AMAX_D_POINTER, largest_d),
    MATMUL(ALPHA_VECTOR_BATCH_STRIDE, alpha_stride),
    MATMUL(SM_COUNT_TARGET, multiprocessor_target),
    MATMUL(FAST_ACCUM, allows_fast_sums),
    MATMUL(EMULATION_DESCRIPTOR, emulation),
    SCALE(A, SCALE_A),
    SCALE(B, SCALE_B),
    SCALE(C, SCALE_C),
    SCALE(D, SCALE_D),
    SCALE(EPILOGUE_AUX, SCALE_AUXILIARY),
    SCALE(D_OUT, SCALE_D_OUT),
};

#define TRANSFORM(name, member) [CUBLASLT_MATRIX_TRANSFORM_DESC_##name] = LT_FIELD(LtTransform, member)
static const LtField transform_fields[] = {
    TRANSFORM(SCALE_TYPE, scale_type),
    TRANSFORM(POINTER_MODE, pointer_mode),
    TRANSFORM(TRANSA, operation_a),
    TRANSFORM(TRANSB, operation_b),
};

#define PREFERENCE(name, member) [CUBLASLT_MATMUL_PREF_##name] = LT_FIELD(Preference, member)
static const LtField preference_fields[] = {
    PREFERENCE(SEARCH_MODE, search_mode),
    PREFERENCE(MAX_WORKSPACE_BYTES, most_workspace),
    PREFERENCE(REDUCTION_SCHEME_MASK, reduction_schemes),
    PREFERENCE(MIN_ALIGNMENT_A_BYTES, alignments[0]),
    PREFERENCE(MIN_ALIGNMENT_B_BYTES, alignments[1]),
    PREFERENCE(MIN_ALIGNMENT_C_BYTES, alignments[2]),
    PREFERENCE(MIN_ALIGNMENT_D_BYTES, alignments[3]),
    PREFERENCE(MAX_WAVES_COUNT, most_waves),
    PREFERENCE(IMPL_MASK, implementations),
};

static Verdict check_attribute(LtFields fields, const void *descriptor, unsigned attribute) {
    if (!descriptor)
        return invalid("the descriptor is NULL");
    return attribute < fields.count && fields.fields[attribute].size ? (Verdict){0}
                                                                     : invalid("there is no such attribute");
}

static Verdict check_buffer(const void *value, size_t size, size_t wanted_size) {
    return value && size == wanted_size ? (Verdict){0}
                                        : invalid("the buffer is NULL, or its size is not the attribute's");
}

Verdict lt_set(LtFields fields, void *descriptor, unsigned attribute, const void *value, size_t size) {
    REQUIRE(check_attribute(fields, descriptor, attribute));
    REQUIRE(check_buffer(value, size, fields.fields[attribute].size));
    memcpy((char *)descriptor + fields.fields[attribute].offset, value, size);
    return (Verdict){0};
}

Verdict lt_give(const void *known, size_t known_size, void *value, size_t size, size_t *written) {
    if (written)
        *written = known_size;
    if (!size && written)
        return (Verdict){0};
    REQUIRE(check_buffer(value, size, known_size));
    memcpy(value, known, size);
    return (Verdict){0};
}

Verdict lt_get(LtFields fields, const void *descriptor, unsigned attribute, void *value, size_t size,
               size_t *written) {
    REQUIRE(check_attribute(fields, descriptor, attribute));
    LtField field = fields.fields[attribute];
    return lt_give((const char *)descriptor + field.offset, field.size, value, size, written);
}

/* ---- Lives ---- */

static Verdict initialize(void *descriptor, size_t room, const void *initial, size_t size) {
    if (!descriptor)
        return invalid("the descriptor is NULL");
    if (room < size)
        return (Verdict){CUBLAS_STATUS_ALLOC_FAILED, "the descriptor's storage is too small"};
    memcpy(descriptor, initial, size);
    return (Verdict){0};
}

/* The last arguments are the parameters that Create and Init take beside the descriptor. */
#define DESCRIPTOR(name, Attribute, table, initial, ...)                                                     \
    cublasStatus_t name##Init_internal(name##_t descriptor, size_t size, ##__VA_ARGS__) {                    \
        _Static_assert(sizeof initial <= sizeof *descriptor, "it must fit the program's storage");           \
        return lt_end(__func__, initialize(descriptor, size, &initial, sizeof initial));                     \
    }                                                                                                        \
    cublasStatus_t name##Create(name##_t *descriptor, ##__VA_ARGS__) {                                       \
        void *storage = descriptor ? *descriptor = heap_allocate(sizeof **descriptor) : NULL;                \
        return lt_end(__func__, initialize(storage, sizeof **descriptor, &initial, sizeof initial));         \
    }                                                                                                        \
    cublasStatus_t name##Destroy(name##_t descriptor) {                                                      \
        free(descriptor);                                                                                    \
        return CUBLAS_STATUS_SUCCESS;                                                                        \
    }                                                                                                        \
    cublasStatus_t name##SetAttribute(name##_t descriptor, Attribute attribute, const void *value,           \
                                      size_t size) {                                                         \
        return lt_end(__func__, lt_set(LT_FIELDS(table), descriptor, attribute, value, size));               \
    }                                                                                                        \
    cublasStatus_t name##GetAttribute(name##_t descriptor, Attribute attribute, void *value, size_t size,    \
                                      size_t *written) {                                                     \
        return lt_end(__func__, lt_get(LT_FIELDS(table), descriptor, attribute, value, size, written));      \
    }

DESCRIPTOR(cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t, layout_fields,
           ((LtLayout){rows, columns, leading, .type = type, .batch = 1}), cudaDataType type, uint64_t rows,
           uint64_t columns, int64_t leading)

DESCRIPTOR(cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t, matmul_fields,
           ((LtMatmul){compute_type, scale_type, TYPE_UNSET, TYPE_UNSET, .fill_mode = CUBLAS_FILL_MODE_FULL,
                       .epilogue = CUBLASLT_EPILOGUE_DEFAULT}),
           cublasComputeType_t compute_type, cudaDataType scale_type)

DESCRIPTOR(cublasLtMatrixTransformDesc, cublasLtMatrixTransformDescAttributes_t, transform_fields,
           ((LtTransform){scale_type}), cudaDataType scale_type)

DESCRIPTOR(cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t, preference_fields,
           ((Preference){.implementations = UINT64_MAX,
                         .reduction_schemes = CUBLASLT_REDUCTION_SCHEME_MASK,
                         .alignments = {256, 256, 256, 256}}))
