/* rotg and rotmg, which set up rotations. All their arguments are scalars, so in host pointer mode they are
 * no work for the device. */
#include "api/blas/operation.h"

enum { MOST_SCALARS = 5 };

typedef struct {
    const char *name;
    OperandUse use;
    cudaDataType type;
    int count;
    void *address;
} Scalars;

typedef struct {
    void *routine;
    cudaDataType type; /* of the arithmetic */
    Scalars arguments[MOST_SCALARS];
} Setup;

static void compute(const Setup *setup, bool is_on_device) {
    BlasElement wide[MOST_SCALARS][3] = {0};
    void *places[MOST_SCALARS];
    for (int i = 0; i < MOST_SCALARS && setup->arguments[i].count; i++) {
        const Scalars *each = &setup->arguments[i];
        places[i] = is_on_device ? library_storage(each->address) : each->address;
        for (int index = 0; index < each->count; index++)
            blas_store(setup->type, wide[i], index, blas_load(each->type, places[i], index));
    }
    /* A negative d1 clears everything, but OpenBLAS looks first whether d2 or y1 is 0. */
    if (setup->arguments[4].count && (double)blas_load(setup->type, wide[0], 0) < 0)
        wide[1][0] = wide[3][0] = blas_number(setup->type, 1);
    OPENBLAS_CALL(setup->routine, wide[0], wide[1], wide[2], wide[3], wide[4]);
    for (int i = 0; i < MOST_SCALARS; i++) {
        const Scalars *each = &setup->arguments[i];
        for (int index = 0; each->use != OPERAND_READ && index < each->count; index++)
            blas_store(each->type, places[i], index, blas_load(setup->type, wide[i], index));
    }
}

static void list_setup(const void *data, Operands *operands) {
    const Setup *setup = data;
    for (const Scalars *each = setup->arguments; each < setup->arguments + MOST_SCALARS; each++)
        operands_add(operands, operand_of_bytes(each->name, each->use, each->address,
                                                each->count * blas_size(each->type)));
}

static int64_t plan_setup(void *data, uint32_t step) {
    (void)step;
    compute(data, true);
    return ROUTINE_ENDS;
}

static cublasStatus_t start_setup(cublasHandle_t handle, const BlasCall *call, Setup setup) {
    static const RoutineType type = {list_setup, plan_setup};
    const char *name = call->function->name;
    for (int i = 0; i < MOST_SCALARS; i++)
        if (setup.arguments[i].count && !setup.arguments[i].address)
            return blas_fail(name, CUBLAS_STATUS_INVALID_VALUE, "an argument is NULL");
    if (handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE)
        return blas_submit(handle, (Routine){&type, name, &setup, sizeof setup});
    compute(&setup, false);
    return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t start_rotg(cublasHandle_t handle, const BlasCall *call) {
    const BlasArguments *given = &call->given;
    cudaDataType type = given->x_type;
    return start_setup(
        handle, call,
        (Setup){call->routine,
                call->type,
                {{"a", OPERAND_UPDATED, type, 1, given->a},
                 {"b", blas_is_complex(type) ? OPERAND_READ : OPERAND_UPDATED, type, 1, given->b},
                 {"c", OPERAND_WRITTEN, blas_scalar_type(call, REAL_ALPHA), 1, given->c},
                 {"s", OPERAND_WRITTEN, blas_scalar_type(call, REAL_BETA), 1, given->s}}});
}

static cublasStatus_t start_rotmg(cublasHandle_t handle, const BlasCall *call) {
    const BlasArguments *given = &call->given;
    cudaDataType type = given->x_type;
    return start_setup(handle, call,
                       (Setup){call->routine,
                               call->type,
                               {{"d1", OPERAND_UPDATED, type, 1, given->a},
                                {"d2", OPERAND_UPDATED, type, 1, given->b},
                                {"x1", OPERAND_UPDATED, type, 1, given->x},
                                {"y1", OPERAND_READ, type, 1, given->y},
                                {"param", OPERAND_WRITTEN, blas_scalar_type(call, 0), 5, given->param}}});
}

const BlasOperation blas_rotg = {1, "?rotg", .traits = REAL_ALPHA, .start = start_rotg};
const BlasOperation blas_rotmg = {1, "?rotmg", .start = start_rotmg};
