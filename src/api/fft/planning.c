/* The many calls that describe a problem, in order to plan it or to learn the size of its work area. */
#include "api/fft/fft.h"
#include "base/float_state.h"

enum { MEMORY_SIZE_BITS = 42 };

typedef enum { MAKE, GET_SIZE, ESTIMATE } Purpose;

static Outcome make_plan(Plan *plan, const Problem *problem) {
    View input = problem_view(problem, false, NULL, false);
    if (view_pack(&input) >> MEMORY_SIZE_BITS)
        return FAILED(INTERNAL_ERROR, "no GPU can hold such arrays");
    /* NVIDIA's planning uses the legacy stream. It cannot while a blocking stream is captured. */
    cudaError_t error = cudaStreamIsCapturing(cudaStreamLegacy, &(enum cudaStreamCaptureStatus){0});
    if (error)
        return FAILED(INTERNAL_ERROR, cudaGetErrorString(error));
    plan->transform = transform_create(problem);
    return plan->transform ? SUCCEEDED : FAILED(ALLOC_FAILED, "the host lacks the memory for its tables");
}

static Outcome serve(Purpose purpose, cufftHandle handle, Arguments arguments, size_t *size) {
    Plan *plan = plan_find(handle);
    if (purpose != ESTIMATE && !plan)
        return NO_PLAN;
    if (purpose == MAKE && plan->transform)
        return FAILED(INVALID_PLAN, "the plan has been made already");
    if (!size)
        return NO_PLACE;
    Problem problem;
    fenv_t theirs = float_state_reset();
    Outcome outcome = problem_read(&problem, &arguments);
    if (!outcome.status && plan && plan->gpu_count)
        outcome = spread_check(&problem, plan->gpu_count);
    if (!outcome.status && purpose == MAKE)
        outcome = make_plan(plan, &problem);
    fesetenv(&theirs);
    if (!outcome.status)
        tell_work_sizes(plan, &problem, size);
    return outcome;
}

static Outcome create_and_make(cufftHandle *handle, Arguments arguments) {
    if (!handle)
        return NO_PLACE;
    *handle = plan_create();
    Outcome outcome = serve(MAKE, *handle, arguments, &(size_t){0});
    if (outcome.status) {
        plan_destroy(*handle);
        *handle = 0;
    }
    return outcome;
}

/* ---- Types ---- */

static Arguments with_type(cufftType type, Arguments arguments) {
    arguments.precision = type >= CUFFT_Z2Z ? PRECISION_DOUBLE : PRECISION_SINGLE;
    if (type == CUFFT_R2C || type == CUFFT_D2Z)
        arguments.kind = KIND_FROM_REAL;
    else if (type == CUFFT_C2R || type == CUFFT_Z2D)
        arguments.kind = KIND_TO_REAL;
    else if (type != CUFFT_C2C && type != CUFFT_Z2Z)
        arguments.types = FAILED(INVALID_TYPE, "there is no such type of transform");
    return arguments;
}

static Arguments with_types(cudaDataType input, cudaDataType output, cudaDataType execution,
                            Arguments arguments) {
    static const struct {
        cudaDataType real, complex;
    } types[PRECISION_COUNT] = {[PRECISION_SINGLE] = {CUDA_R_32F, CUDA_C_32F},
                                [PRECISION_DOUBLE] = {CUDA_R_64F, CUDA_C_64F},
                                [PRECISION_HALF] = {CUDA_R_16F, CUDA_C_16F},
                                [PRECISION_BFLOAT] = {CUDA_R_16BF, CUDA_C_16BF}};
    for (Precision precision = 0; precision < PRECISION_COUNT; precision++) {
        cudaDataType real = types[precision].real, complex = types[precision].complex;
        Kind kind = input == real ? KIND_FROM_REAL : output == real ? KIND_TO_REAL : KIND_COMPLEX;
        if ((execution == complex || execution == real) && (kind == KIND_FROM_REAL || input == complex) &&
            (kind == KIND_TO_REAL || output == complex)) {
            arguments.kind = kind;
            arguments.precision = precision;
            return arguments;
        }
    }
    arguments.types = FAILED(INVALID_TYPE, "no transform has these three types");
    return arguments;
}

/* ---- The calls. These macros turn the parameters of each family into Arguments. ---- */

static const long long *widen(const int *sizes, int rank, long long wide[LAST_AXIS]) {
    for (int index = 0; sizes && rank <= LAST_AXIS && index < rank; index++)
        wide[index] = sizes[index];
    return sizes ? wide : NULL;
}

#define WIDENED(sizes) widen(sizes, rank, (long long[LAST_AXIS]){0})
#define BASIC(dimensions, count, ...)                                                                        \
    with_type(type, (Arguments){.rank = dimensions, (long long[]){__VA_ARGS__}, .batch = count})
#define ADVANCED(convert)                                                                                    \
    (Arguments) {                                                                                            \
        .rank = rank, convert(n), convert(inembed), istride, idist, convert(onembed), ostride, odist, batch  \
    }
#define OF_1D BASIC(1, batch, nx)
#define OF_2D BASIC(2, 1, nx, ny)
#define OF_3D BASIC(3, 1, nx, ny, nz)
#define OF_MANY with_type(type, ADVANCED(WIDENED))
#define OF_MANY_64 with_type(type, ADVANCED())
#define OF_TYPED with_types(itype, otype, execution_type, ADVANCED())

cufftResult cufftPlan1d(cufftHandle *handle, DRYWARP_FFT_1D) {
    return CONCLUDE(create_and_make(handle, OF_1D));
}

cufftResult cufftPlan2d(cufftHandle *handle, DRYWARP_FFT_2D) {
    return CONCLUDE(create_and_make(handle, OF_2D));
}

cufftResult cufftPlan3d(cufftHandle *handle, DRYWARP_FFT_3D) {
    return CONCLUDE(create_and_make(handle, OF_3D));
}

cufftResult cufftPlanMany(cufftHandle *handle, DRYWARP_FFT_MANY(int)) {
    return CONCLUDE(create_and_make(handle, OF_MANY));
}

cufftResult cufftMakePlan1d(cufftHandle handle, DRYWARP_FFT_1D, size_t *size) {
    return CONCLUDE(serve(MAKE, handle, OF_1D, size));
}

cufftResult cufftMakePlan2d(cufftHandle handle, DRYWARP_FFT_2D, size_t *size) {
    return CONCLUDE(serve(MAKE, handle, OF_2D, size));
}

cufftResult cufftMakePlan3d(cufftHandle handle, DRYWARP_FFT_3D, size_t *size) {
    return CONCLUDE(serve(MAKE, handle, OF_3D, size));
}

cufftResult cufftMakePlanMany(cufftHandle handle, DRYWARP_FFT_MANY(int), size_t *size) {
    return CONCLUDE(serve(MAKE, handle, OF_MANY, size));
}

cufftResult cufftMakePlanMany64(cufftHandle handle, DRYWARP_FFT_MANY(long long), size_t *size) {
    return CONCLUDE(serve(MAKE, handle, OF_MANY_64, size));
}

cufftResult cufftXtMakePlanMany(cufftHandle handle, DRYWARP_FFT_TYPED) {
    return CONCLUDE(serve(MAKE, handle, OF_TYPED, size));
}

cufftResult cufftGetSize1d(cufftHandle handle, DRYWARP_FFT_1D, size_t *size) {
    return CONCLUDE(serve(GET_SIZE, handle, OF_1D, size));
}

cufftResult cufftGetSize2d(cufftHandle handle, DRYWARP_FFT_2D, size_t *size) {
    return CONCLUDE(serve(GET_SIZE, handle, OF_2D, size));
}

cufftResult cufftGetSize3d(cufftHandle handle, DRYWARP_FFT_3D, size_t *size) {
    return CONCLUDE(serve(GET_SIZE, handle, OF_3D, size));
}

cufftResult cufftGetSizeMany(cufftHandle handle, DRYWARP_FFT_MANY(int), size_t *size) {
    return CONCLUDE(serve(GET_SIZE, handle, OF_MANY, size));
}

cufftResult cufftGetSizeMany64(cufftHandle handle, DRYWARP_FFT_MANY(long long), size_t *size) {
    return CONCLUDE(serve(GET_SIZE, handle, OF_MANY_64, size));
}

cufftResult cufftXtGetSizeMany(cufftHandle handle, DRYWARP_FFT_TYPED) {
    return CONCLUDE(serve(GET_SIZE, handle, OF_TYPED, size));
}

cufftResult cufftEstimate1d(DRYWARP_FFT_1D, size_t *size) {
    return CONCLUDE(serve(ESTIMATE, 0, OF_1D, size));
}

cufftResult cufftEstimate2d(DRYWARP_FFT_2D, size_t *size) {
    return CONCLUDE(serve(ESTIMATE, 0, OF_2D, size));
}

cufftResult cufftEstimate3d(DRYWARP_FFT_3D, size_t *size) {
    return CONCLUDE(serve(ESTIMATE, 0, OF_3D, size));
}

cufftResult cufftEstimateMany(DRYWARP_FFT_MANY(int), size_t *size) {
    return CONCLUDE(serve(ESTIMATE, 0, OF_MANY, size));
}
