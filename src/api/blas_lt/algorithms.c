/* Choosing and tuning algorithms. We have one, which answers to the number of any of NVIDIA's and keeps the
 * settings that it is given. None of them changes what a product means. */
#include "api/blas_lt/lt.h"

enum { ALGORITHM_IDS = 100 };

typedef struct {
    int32_t id;
    uint32_t tile, splits, reduction_scheme, swizzling, custom_option, stages;
    uint16_t inner_shape, cluster_shape;
} Algorithm;

static void make_algorithm(cublasLtMatmulAlgo_t *algorithm, int id) {
    union {
        cublasLtMatmulAlgo_t opaque;
        Algorithm fields;
    } made = {0};
    made.fields = (Algorithm){id, .splits = 1};
    *algorithm = made.opaque;
}

/* ---- Choosing ---- */

static Verdict rate(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                    const cublasLtMatrixLayout_t layouts[4], bool has_arguments,
                    cublasLtMatmulHeuristicResult_t *result) {
    REQUIRE(lt_check_handle(handle));
    if (!has_arguments || !result)
        return invalid("an argument is NULL, or no result is requested");
    Verdict verdict = lt_describe_product(operation, layouts, &(Product){0});
    result->state = verdict.status;
    result->workspaceSize = 0;
    result->wavesCount = 1;
    return verdict;
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int capacity,
                                              cublasLtMatmulHeuristicResult_t *results, int *count) {
    Verdict verdict = rate(handle, operation, (cublasLtMatrixLayout_t[]){a, b, c, d},
                           preference && capacity > 0 && count, results);
    if (count)
        *count = !verdict.status;
    if (verdict.status)
        return lt_end(__func__, verdict);
    make_algorithm(&results->algo, 0);
    /* Some programs look at the states, and not at the count. */
    for (int i = 1; i < capacity; i++)
        results[i] = (cublasLtMatmulHeuristicResult_t){.state = CUBLAS_STATUS_NOT_INITIALIZED};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                       cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                       cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                       const cublasLtMatmulAlgo_t *algorithm,
                                       cublasLtMatmulHeuristicResult_t *result) {
    return lt_end(__func__,
                  rate(handle, operation, (cublasLtMatrixLayout_t[]){a, b, c, d}, algorithm, result));
}

cublasStatus_t cublasLtMatmulAlgoGetIds(cublasLtHandle_t handle, cublasComputeType_t compute_type,
                                        cudaDataType scale_type, cudaDataType a, cudaDataType b,
                                        cudaDataType c, cudaDataType d, int capacity, int *ids, int *count) {
    if (!handle || capacity <= 0 || !ids || !count)
        return lt_end(__func__, handle ? invalid("an argument is NULL, or no result is requested")
                                       : lt_check_handle(handle));
    *count = !lt_check_types(compute_type, scale_type, (cudaDataType[]){a, b, c, d}).status;
    ids[0] = 0;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulAlgoInit(cublasLtHandle_t handle, cublasComputeType_t compute_type,
                                      cudaDataType scale_type, cudaDataType a, cudaDataType b, cudaDataType c,
                                      cudaDataType d, int id, cublasLtMatmulAlgo_t *algorithm) {
    if (!handle || !algorithm || id < 0 || id >= ALGORITHM_IDS)
        return lt_end(__func__, handle ? invalid("algo is NULL, or no algorithm has this number")
                                       : lt_check_handle(handle));
    make_algorithm(algorithm, id);
    return lt_end(__func__, lt_check_types(compute_type, scale_type, (cudaDataType[]){a, b, c, d}));
}

/* ---- Attributes ---- */

#define SETTING(name, member) [CUBLASLT_ALGO_CONFIG_##name] = LT_FIELD(Algorithm, member)
static const LtField settings[] = {
    SETTING(ID, id),
    SETTING(TILE_ID, tile),
    SETTING(SPLITK_NUM, splits),
    SETTING(REDUCTION_SCHEME, reduction_scheme),
    SETTING(CTA_SWIZZLING, swizzling),
    SETTING(CUSTOM_OPTION, custom_option),
    SETTING(STAGES_ID, stages),
    SETTING(INNER_SHAPE_ID, inner_shape),
    SETTING(CLUSTER_SHAPE_ID, cluster_shape),
};

cublasStatus_t cublasLtMatmulAlgoConfigSetAttribute(cublasLtMatmulAlgo_t *algorithm,
                                                    cublasLtMatmulAlgoConfigAttributes_t attribute,
                                                    const void *value, size_t size) {
    return lt_end(__func__, attribute == CUBLASLT_ALGO_CONFIG_ID
                                ? invalid("an algorithm's number cannot be set")
                                : lt_set(LT_FIELDS(settings), algorithm, attribute, value, size));
}

cublasStatus_t cublasLtMatmulAlgoConfigGetAttribute(const cublasLtMatmulAlgo_t *algorithm,
                                                    cublasLtMatmulAlgoConfigAttributes_t attribute,
                                                    void *value, size_t size, size_t *written) {
    return lt_end(__func__, lt_get(LT_FIELDS(settings), algorithm, attribute, value, size, written));
}

/* There is nothing to tune, so a search through the settings is short. */
#define CAPABILITY(name, size, value) {CUBLASLT_ALGO_CAP_##name, size, value}
static const struct {
    cublasLtMatmulAlgoCapAttributes_t attribute;
    uint32_t size;
    uint64_t value;
} capabilities[] = {
    CAPABILITY(SPLITK_SUPPORT, 4, 0),
    CAPABILITY(REDUCTION_SCHEME_MASK, 4, 0),
    CAPABILITY(CTA_SWIZZLING_SUPPORT, 4, 0),
    CAPABILITY(STRIDED_BATCH_SUPPORT, 4, 1),
    CAPABILITY(OUT_OF_PLACE_RESULT_SUPPORT, 4, 1),
    CAPABILITY(UPLO_SUPPORT, 4, 0),
    CAPABILITY(TILE_IDS, 0, 0),
    CAPABILITY(CUSTOM_OPTION_MAX, 4, 0),
    CAPABILITY(CUSTOM_MEMORY_ORDER, 4, 0),
    CAPABILITY(POINTER_MODE_MASK, 4, CUBLASLT_POINTER_MODE_MASK_HOST | CUBLASLT_POINTER_MODE_MASK_DEVICE),
    CAPABILITY(EPILOGUE_MASK, 4, 2 * CUBLASLT_EPILOGUE_BGRADB - 1),
    CAPABILITY(STAGES_IDS, 0, 0),
    CAPABILITY(LD_NEGATIVE, 4, 0),
    CAPABILITY(NUMERICAL_IMPL_FLAGS, 8, CUBLASLT_NUMERICAL_IMPL_FLAGS_FMA),
    CAPABILITY(MIN_ALIGNMENT_A_BYTES, 4, 16),
    CAPABILITY(MIN_ALIGNMENT_B_BYTES, 4, 16),
    CAPABILITY(MIN_ALIGNMENT_C_BYTES, 4, 16),
    CAPABILITY(MIN_ALIGNMENT_D_BYTES, 4, 16),
    CAPABILITY(POINTER_ARRAY_BATCH_SUPPORT, 4, 1),
    CAPABILITY(FLOATING_POINT_EMULATION_SUPPORT, 4, 0),
};

cublasStatus_t cublasLtMatmulAlgoCapGetAttribute(const cublasLtMatmulAlgo_t *algorithm,
                                                 cublasLtMatmulAlgoCapAttributes_t attribute, void *value,
                                                 size_t size, size_t *written) {
    for (size_t i = 0; algorithm && i < COUNT_OF(capabilities); i++)
        if (capabilities[i].attribute == attribute) /* an empty list fits a buffer of any size */
            return lt_end(__func__, lt_give(&capabilities[i].value, capabilities[i].size, value,
                                            capabilities[i].size ? size : 0, written));
    return lt_end(__func__, invalid("algo is NULL, or there is no such attribute"));
}
