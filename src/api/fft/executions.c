/* The calls that execute a plan. The plan alone decides the types; a call's name gives only the direction. */
#include "api/fft/fft.h"

Outcome check_direction(const Problem *problem, int direction) {
    if (direction != CUFFT_FORWARD && direction != CUFFT_INVERSE)
        return FAILED(INVALID_VALUE, "the direction is neither CUFFT_FORWARD nor CUFFT_INVERSE");
    if (problem->kind == (direction == CUFFT_FORWARD ? KIND_TO_REAL : KIND_FROM_REAL))
        return FAILED(INVALID_VALUE, "the plan is for the other direction");
    return SUCCEEDED;
}

static Outcome check_execution(const Plan *plan, const void *input, const void *output, int direction) {
    if (!plan || !plan->transform)
        return UNMADE_PLAN;
    const Problem *problem = &plan->transform->problem;
    Outcome outcome = check_direction(problem, direction);
    if (outcome.status)
        return outcome;
    if (plan->gpu_count)
        return FAILED(EXEC_FAILED, "a plan for several GPUs needs cufftXtExecDescriptor");
    if (((uintptr_t)input | (uintptr_t)output) % element_size(&(View){.precision = problem->precision}))
        return FAILED(INVALID_VALUE, "idata and odata must be aligned as complex numbers are");
    if (!plan->allocates_work_area && !plan->work_area && work_area_size(problem))
        return FAILED(NO_WORKSPACE, "the plan needs a work area from cufftSetWorkArea");
    /* Other null pointers fail as a kernel does. */
    return output || problem->kind != KIND_COMPLEX ? SUCCEEDED : FAILED(EXEC_FAILED, "odata is null");
}

static cufftResult execute(const char *function, cufftHandle handle, void *input, void *output,
                           int direction) {
    const Plan *plan = plan_find(handle);
    Outcome outcome = check_execution(plan, input, output, direction);
    if (outcome.status)
        return conclude(function, outcome);
    cudaError_t error = execution_submit(
        function, plan->stream,
        (Execution){plan->transform, input, output, plan->work_area, direction == CUFFT_INVERSE});
    return conclude(function, error ? FAILED(EXEC_FAILED, cudaGetErrorString(error)) : SUCCEEDED);
}

cufftResult cufftExecC2C(cufftHandle handle, cufftComplex *idata, cufftComplex *odata, int direction) {
    return execute(__func__, handle, idata, odata, direction);
}

cufftResult cufftExecZ2Z(cufftHandle handle, cufftDoubleComplex *idata, cufftDoubleComplex *odata,
                         int direction) {
    return execute(__func__, handle, idata, odata, direction);
}

cufftResult cufftExecR2C(cufftHandle handle, cufftReal *idata, cufftComplex *odata) {
    return execute(__func__, handle, idata, odata, CUFFT_FORWARD);
}

cufftResult cufftExecD2Z(cufftHandle handle, cufftDoubleReal *idata, cufftDoubleComplex *odata) {
    return execute(__func__, handle, idata, odata, CUFFT_FORWARD);
}

cufftResult cufftExecC2R(cufftHandle handle, cufftComplex *idata, cufftReal *odata) {
    return execute(__func__, handle, idata, odata, CUFFT_INVERSE);
}

cufftResult cufftExecZ2D(cufftHandle handle, cufftDoubleComplex *idata, cufftDoubleReal *odata) {
    return execute(__func__, handle, idata, odata, CUFFT_INVERSE);
}

cufftResult cufftXtExec(cufftHandle handle, void *idata, void *odata, int direction) {
    return execute(__func__, handle, idata, odata, direction);
}
