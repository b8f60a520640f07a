/* Checks a call's arguments, in the order of its parameters, and gives the statuses that an H100 gives. */
#include "api/blas/operation.h"

#include <ctype.h>
#include <stdio.h>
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
        return given->c_type == CUDA_C_32F && (given->a_type == CUDA_C_32F || given->a_type == CUDA_C_8I);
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

/* ---- Options, sizes and steps ---- */

static bool is_empty(const BlasCall *call) {
    const BlasArguments *given = &call->given;
    return given->n <= 0 || given->batch <= 0 || (blas_takes(call, PARAMETER(m)) && given->m <= 0) ||
           (has_trait(call, NEEDS_INCREMENT) && given->incx <= 0);
}

static const char *objection_to_leading(const BlasCall *call, BlasSlot slot) {
    static const char *const causes[] = {"lda is too small", "ldb is too small", "ldc is too small"};
    const BlasArray *array = &call->arrays[slot];
    int64_t leading = call->words[blas_slots[slot].step];
    bool is_enough = array->storage == STORED_BAND
                         ? leading > array->above && leading - array->above > array->below
                         : leading >= array->rows && (leading > 0 || has_trait(call, QUIET));
    return is_enough ? NULL : causes[slot];
}

static const char *objection(const BlasCall *call, size_t parameter) {
    int64_t value = call->words[parameter];
    if (has_trait(call, LENIENT) && (parameter != PARAMETER(lda) || is_empty(call)))
        return NULL;
    switch (parameter) {
    case PARAMETER(trans):
    case PARAMETER(transb): return value > CUBLAS_OP_C ? "an operation is not N, T or C" : NULL;
    case PARAMETER(uplo): return value > CUBLAS_FILL_MODE_UPPER ? "uplo is neither lower nor upper" : NULL;
    case PARAMETER(diag): return value > CUBLAS_DIAG_UNIT ? "diag is neither unit nor non-unit" : NULL;
    case PARAMETER(side): return value > CUBLAS_SIDE_RIGHT ? "side is neither left nor right" : NULL;
    case PARAMETER(m):
    case PARAMETER(n):
    case PARAMETER(k):
    case PARAMETER(kl):
    case PARAMETER(ku):
    case PARAMETER(batch): return value < 0 ? "a size is negative" : NULL;
    case PARAMETER(lda): return objection_to_leading(call, ARRAY_A);
    case PARAMETER(ldb): return objection_to_leading(call, ARRAY_B);
    case PARAMETER(ldc): return objection_to_leading(call, ARRAY_C);
    case PARAMETER(incx):
    case PARAMETER(incy): return !value && call->function->operation->level == 2 ? "an increment is 0" : NULL;
    default: return NULL;
    }
}

static cublasStatus_t refuse_parameter(const BlasCall *call, int number, const char *cause) {
    if (has_trait(call, QUIET))
        return blas_fail(call->function->name, CUBLAS_STATUS_INVALID_VALUE, cause);
    char routine[32];
    const char *name = call->function->name + strlen("cublas");
    int length = strcspn(name, "_");
    snprintf(routine, sizeof routine, "%-*.*s", name[length - 1] == '2' ? 7 : 6, length, name);
    for (char *letter = routine; *letter; letter++)
        *letter = toupper(*letter);
    return blas_illegal(call->function->name, routine, number, cause);
}

static cublasStatus_t check_parameters(const BlasCall *call) {
    const BlasOperation *operation = call->function->operation;
    const uint8_t *parameters = call->function->parameters;
    for (int index = 0; operation->level != 1 && parameters[index]; index++) {
        const char *cause = objection(call, parameters[index]);
        if (cause)
            return refuse_parameter(call, index + 1, cause);
    }
    return operation->check && !is_empty(call) ? operation->check(call) : CUBLAS_STATUS_SUCCESS;
}

static bool lacks_scalar(const BlasCall *call) {
    for (size_t word = PARAMETER(alpha); word <= PARAMETER(host_info); word++)
        if (!call->words[word] && blas_takes(call, word))
            return true;
    return false;
}

/* ---- The whole call ---- */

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
    if ((status = check_parameters(call)))
        return status;
    if (call->given.host_info)
        *(int *)call->given.host_info = 0;
    if (is_empty(call) && !operation->combine)
        return CUBLAS_STATUS_SUCCESS;
    if (is_empty(call))
        call->given.batch = 0;
    if (lacks_scalar(call))
        return blas_fail(name, CUBLAS_STATUS_INVALID_VALUE, "a factor or the place for the result is NULL");
    return (status = find_routines(call)) ? status : blas_run(handle, call);
}
