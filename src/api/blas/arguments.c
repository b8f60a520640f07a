/* From an export's arguments to a job: their types, and the order of the checks. */
#include "api/blas/operation.h"

#include <string.h>

bool blas_takes(const BlasCall *call, size_t parameter) {
    return parameter && strchr((const char *)call->function->parameters, parameter);
}

static bool has_trait(const BlasCall *call, unsigned traits) {
    return call->function->operation->traits & traits;
}

/* ---- Types ---- */

cudaDataType blas_scalar_type(const BlasCall *call, BlasTrait real_if) {
    cudaDataType type = blas_takes(call, PARAMETER(scalar_type)) ? call->given.scalar_type : call->type;
    return has_trait(call, real_if) ? blas_real_type(type) : type;
}

/* Fills in the types that the function's name implies. */
static void settle_types(BlasCall *call) {
    const BlasFunction *function = call->function;
    bool is_mixed = function->type == CUDA_R_16F || function->type == CUDA_R_16BF;
    for (size_t word = PARAMETER(a_type); word <= PARAMETER(y_type); word++)
        if (!blas_takes(call, word))
            call->words[word] = blas_takes(call, PARAMETER(x_type)) ? call->given.x_type : function->type;
    if (is_mixed)
        call->given.y_type = function->second_type;
    call->type = blas_arithmetic_type(call->given.x_type);
}

static bool has_supported_types(const BlasCall *call) {
    const BlasArguments *given = &call->given;
    if (blas_takes(call, PARAMETER(c_type)))
        return given->c_type == CUDA_C_32F && given->a_type == CUDA_C_32F;
    if (!blas_takes(call, PARAMETER(x_type)))
        return true;
    cudaDataType type = given->x_type;
    if ((type != call->type && type != CUDA_R_16F && type != CUDA_R_16BF) || given->y_type != type ||
        given->a_type != type || given->b_type != type)
        return false;
    if (!blas_takes(call, PARAMETER(scalar_type)))
        return true;
    if (blas_is_complex(type) && (blas_takes(call, PARAMETER(param)) || blas_takes(call, PARAMETER(a))))
        return false;
    cudaDataType scalar = has_trait(call, WIDE_SCALARS) ? call->type : type, execution = call->type;
    if (has_trait(call, REAL_RESULT) ||
        (blas_takes(call, PARAMETER(c)) && !blas_is_complex(given->scalar_type)))
        scalar = blas_real_type(scalar);
    if (has_trait(call, REAL_RESULT) && !has_trait(call, WIDE_SCALARS))
        execution = blas_real_type(execution);
    return given->scalar_type == scalar && given->execution_type == execution;
}

/* ---- The whole call ---- */

static bool lacks_scalar(const BlasCall *call) {
    for (size_t word = PARAMETER(alpha); word <= PARAMETER(host_info); word++)
        if (!call->words[word] && blas_takes(call, word))
            return true;
    return false;
}

static cublasStatus_t find_routines(BlasCall *call) {
    const BlasOperation *operation = call->function->operation;
    cublasStatus_t status = blas_open(call->function->name);
    if (status)
        return status;
    call->routine = blas_find(operation->routine, call->type);
    for (size_t index = 0; index < COUNT_OF(call->helpers); index++)
        call->helpers[index] = blas_find(operation->helpers[index], call->type);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t blas_start(cublasHandle_t handle, BlasCall *call) {
    const char *name = call->function->name;
    const BlasOperation *operation = call->function->operation;
    cublasStatus_t status = blas_check_handle(name, handle);
    if (status)
        return status;
    settle_types(call);
    if (!has_supported_types(call))
        return blas_fail(name, CUBLAS_STATUS_NOT_SUPPORTED, "it does not take this combination of types");
    if (operation->start)
        return (status = find_routines(call)) ? status : operation->start(handle, call);
    if (!blas_takes(call, PARAMETER(batch)))
        call->given.batch = 1;
    operation->describe(call);
    for (BlasSlot slot = 0; slot < ARRAY_COUNT; slot++)
        call->arrays[slot].type = slot >= ARRAY_PIVOTS    ? CUDA_R_32I
                                  : blas_slots[slot].type ? call->words[blas_slots[slot].type]
                                                          : call->type;
    if ((status = blas_check_values(call)))
        return status;
    if (blas_is_empty(call))
        call->given.batch = 0;
    else if (operation->check && (status = operation->check(call)))
        return status;
    if (call->given.batch <= 0 && !operation->combine)
        return CUBLAS_STATUS_SUCCESS;
    if (lacks_scalar(call))
        return blas_fail(name, CUBLAS_STATUS_INVALID_VALUE, "a factor or the place for the result is NULL");
    return (status = find_routines(call)) ? status : blas_run(handle, call);
}
