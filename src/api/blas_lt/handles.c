/* Handles, versions, and how calls end. */
#include "api/blas_lt/lt.h"

cublasStatus_t lt_end(const char *function, Verdict verdict) {
    return verdict.status ? blas_fail(function, verdict.status, verdict.cause) : CUBLAS_STATUS_SUCCESS;
}

Verdict lt_decline(const char *feature) {
    report_unsupported(feature);
    return unsupported("drywarp does not support it");
}

/* A handle has no state, and one of cuBLAS's serves as well. */
Verdict lt_check_handle(cublasLtHandle_t handle) {
    return handle ? (Verdict){0} : (Verdict){CUBLAS_STATUS_NOT_INITIALIZED, "the handle is NULL"};
}

static cublasStatus_t check_value(const char *function, bool is_valid) {
    return lt_end(function, is_valid ? (Verdict){0} : invalid("an argument is NULL or out of range"));
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle) {
    static char place;
    cudaError_t error = cudaFree(NULL);
    if (error)
        return blas_fail(__func__, CUBLAS_STATUS_NOT_INITIALIZED, cudaGetErrorString(error));
    if (handle)
        *handle = (cublasLtHandle_t)&place;
    return check_value(__func__, handle);
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
    return lt_end(__func__, lt_check_handle(handle));
}

size_t cublasLtGetVersion(void) {
    int version = 0;
    cublasGetVersion_v2(NULL, &version);
    return version;
}

size_t cublasLtGetCudartVersion(void) {
    return cublasGetCudartVersion();
}

cublasStatus_t cublasLtGetProperty(libraryPropertyType type, int *value) {
    return cublasGetProperty(type, value);
}

const char *cublasLtGetStatusName(cublasStatus_t status) {
    return cublasGetStatusName(status);
}

const char *cublasLtGetStatusString(cublasStatus_t status) {
    return cublasGetStatusString(status);
}

/* There is nothing to cache, and no log. */
static _Atomic size_t cache_capacity = 8192;

cublasStatus_t cublasLtHeuristicsCacheGetCapacity(size_t *capacity) {
    if (capacity)
        *capacity = cache_capacity;
    return check_value(__func__, capacity);
}

cublasStatus_t cublasLtHeuristicsCacheSetCapacity(size_t capacity) {
    cache_capacity = capacity;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtLoggerForceDisable(void) {
    return CUBLAS_STATUS_SUCCESS;
}

#define MISSING(name) DECLINE_WITH(CUBLAS_STATUS_NOT_SUPPORTED, name)
#include "api/blas_lt/missing.def"
