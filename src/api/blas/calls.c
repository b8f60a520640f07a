/* How calls end, and the factors that they take. */
#include "api/blas/blas.h"

#include <stdio.h>
#include <string.h>

/* ---- Statuses ---- */

typedef struct {
    const char *name, *text;
} StatusWords;

static StatusWords status_words(cublasStatus_t status) {
#define STATUS(name, text) [CUBLAS_STATUS_##name] = {"CUBLAS_STATUS_" #name, text}
    static const StatusWords words[] = {
        STATUS(SUCCESS, "success"),
        STATUS(NOT_INITIALIZED, "the library was not initialized"),
        STATUS(ALLOC_FAILED, "the resource allocation failed"),
        STATUS(INVALID_VALUE, "an unsupported value or parameter was passed to the function"),
        STATUS(ARCH_MISMATCH, "the function requires an architectural feature absent from the device"),
        STATUS(MAPPING_ERROR, "an access to GPU memory space failed"),
        STATUS(EXECUTION_FAILED, "the function failed to launch on the GPU"),
        STATUS(INTERNAL_ERROR, "an internal operation failed"),
        STATUS(NOT_SUPPORTED, "the requested functionality is not supported"),
        STATUS(LICENSE_ERROR, "the license check failed"),
    };
    return status < COUNT_OF(words) && words[status].name
               ? words[status]
               : (StatusWords){"unrecognized status", "unrecognized status"};
}

const char *cublasGetStatusName(cublasStatus_t status) {
    return status_words(status).name;
}

const char *cublasGetStatusString(cublasStatus_t status) {
    return status_words(status).text;
}

cublasStatus_t blas_fail(const char *function, cublasStatus_t status, const char *cause) {
    library_call_failed(function, status, cublasGetStatusName(status), cause);
    return status;
}

void cublasXerbla(const char *routine, int parameter) {
    printf(" ** On entry to %s parameter number %d had an illegal value\n", routine, parameter);
}

cublasStatus_t blas_illegal(const char *function, const char *routine, int parameter, const char *cause) {
    cublasXerbla(routine, parameter);
    return blas_fail(function, CUBLAS_STATUS_INVALID_VALUE, cause);
}

cublasStatus_t blas_decline(const char *function, const char *feature) {
    report_unsupported(feature);
    return blas_fail(function, CUBLAS_STATUS_NOT_SUPPORTED, "drywarp does not support it");
}

cublasStatus_t blas_open(const char *function) {
    return openblas_open() ? CUBLAS_STATUS_SUCCESS
                           : blas_fail(function, CUBLAS_STATUS_NOT_INITIALIZED, "OpenBLAS cannot be loaded");
}

cublasStatus_t blas_submit(cublasHandle_t handle, Routine routine) {
    cudaError_t error = library_submit(handle->stream, routine);
    return error ? blas_fail(routine.name, CUBLAS_STATUS_EXECUTION_FAILED, cudaGetErrorString(error))
                 : CUBLAS_STATUS_SUCCESS;
}

/* ---- Factors ---- */

BlasScalar blas_scalar(cublasHandle_t handle, const void *pointer, size_t size) {
    BlasScalar scalar = {.size = size};
    if (handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE)
        scalar.device = pointer;
    else
        memcpy(scalar.bytes, pointer, size);
    return scalar;
}

const void *blas_scalar_value(const BlasScalar *scalar) {
    return scalar->device ? library_storage(scalar->device) : scalar->bytes;
}

const void *blas_list_scalar(Operands *operands, const char *name, const BlasScalar *scalar) {
    if (scalar->device &&
        !operands_add(operands, operand_of_bytes(name, OPERAND_READ, scalar->device, scalar->size)))
        return NULL;
    return blas_scalar_value(scalar);
}
