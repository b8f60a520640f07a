/* Plans for several GPUs. Arrays are spread over them as NVIDIA's library spreads them, since programs run
 * kernels on the pieces. An execution gathers the pieces on the first GPU, and returns when all is done. */
#include "api/fft/fft.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_SPLIT_SIZE = 32, LEAST_LINE = 64 };

#define NO_SPREAD_PLAN FAILED(INVALID_PLAN, "it is no plan that was made for several GPUs")

static const Plan *find_spread_plan(cufftHandle handle) {
    const Plan *plan = plan_find(handle);
    return plan && plan->transform && plan->gpu_count ? plan : NULL;
}

static Outcome decline(const char *feature) {
    report_unsupported(feature);
    return FAILED(NOT_SUPPORTED, "drywarp does not support it");
}

static Outcome outcome_of(cudaError_t error) {
    if (error == cudaErrorMemoryAllocation)
        return FAILED(ALLOC_FAILED, cudaGetErrorString(error));
    return error ? FAILED(EXEC_FAILED, cudaGetErrorString(error)) : SUCCEEDED;
}

/* ---- Plans ---- */

cufftResult cufftXtSetGPUs(cufftHandle handle, int count, int *devices) {
    Plan *plan = plan_find(handle);
    if (!plan || plan->transform)
        return CONCLUDE(FAILED(INVALID_PLAN, "the plan does not exist, or has been made already"));
    if (count < 2 || count > GPU_LIMIT || !devices)
        return CONCLUDE(FAILED(INVALID_VALUE, "it takes a list of 2 to 16 GPUs"));
    int device_count = 0;
    cudaGetDeviceCount(&device_count);
    for (int index = 0; index < count; index++)
        if (devices[index] < 0 || devices[index] >= device_count)
            return CONCLUDE(FAILED(INVALID_DEVICE, "there is no such GPU; --gpus gives more"));
    memcpy(plan->gpus, devices, count * sizeof *devices);
    plan->gpu_count = count;
    return CUFFT_SUCCESS;
}

static bool is_one_line(const Problem *problem) {
    return problem->rank == 1 && problem->count[0] == 1;
}

/* A line's spectrum is dealt out in strings, each of which takes a substring from each of `factor2` rows. */
static cufftXt1dFactors factors_of(int64_t size, int gpu_count) {
    /* What an H100 chooses, by the logarithm of the size. */
    static const int rows_shifts[] = {[6] = 2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 6, 7, 8, 9, 9, 9, 8, 9};
    int shift = __builtin_ctzll(size), rows_shift = rows_shifts[smaller(shift, COUNT_OF(rows_shifts) - 1)];
    int gpus_shift = __builtin_ctz(gpu_count);
    int strings_shift = rows_shift >= gpus_shift + 2 ? gpus_shift + 2 : gpus_shift;
    cufftXt1dFactors factors = {size,
                                1LL << strings_shift,
                                size >> strings_shift,
                                size >> strings_shift >> rows_shift,
                                size >> rows_shift,
                                1LL << rows_shift};
    factors.stringMask = factors.stringLength - 1;
    factors.substringMask = factors.substringLength - 1;
    factors.factor1Mask = factors.factor1 - 1;
    factors.factor2Mask = factors.factor2 - 1;
    factors.stringShift = shift - strings_shift;
    factors.substringShift = shift - strings_shift - rows_shift;
    factors.factor1Shift = shift - rows_shift;
    factors.factor2Shift = rows_shift;
    return factors;
}

Outcome spread_check(const Problem *problem, int gpu_count) {
    const int64_t *sizes = problem->count + AXIS_COUNT - problem->rank;
    if (problem->input.stride)
        return decline("cuFFT's advanced layout on several GPUs");
    if (problem->count[0] > 1)
        return SUCCEEDED;
    bool can_split = problem->rank > 1 ? sizes[0] >= LEAST_SPLIT_SIZE && sizes[1] >= LEAST_SPLIT_SIZE
                                       : problem->kind == KIND_COMPLEX && sizes[0] >= LEAST_LINE &&
                                             sizes[0] > gpu_count * gpu_count &&
                                             !(sizes[0] & (sizes[0] - 1)) && !(gpu_count & (gpu_count - 1));
    return can_split ? SUCCEEDED
                     : FAILED(INVALID_SIZE, "a transform of this size cannot be split among these GPUs");
}

cufftResult cufftXtQueryPlan(cufftHandle handle, void *answer, cufftXtQueryType query) {
    const Plan *plan = find_spread_plan(handle);
    if (!plan || !is_one_line(&plan->transform->problem))
        return CONCLUDE(FAILED(INVALID_PLAN, "it is no plan for one line on several GPUs"));
    if (!answer || query != CUFFT_QUERY_1D_FACTORS)
        return CONCLUDE(FAILED(INVALID_VALUE, "there is no such query, or no place for the answer"));
    *(cufftXt1dFactors *)answer = factors_of(plan->transform->problem.count[LAST_AXIS], plan->gpu_count);
    return CUFFT_SUCCESS;
}

/* Such a plan asks for work areas of 0 bytes. */
cufftResult cufftXtSetWorkArea(cufftHandle handle, void **areas) {
    return CONCLUDE(!plan_find(handle) ? NO_PLAN
                    : !areas           ? FAILED(INVALID_VALUE, "the list is null")
                                       : SUCCEEDED);
}

/* ---- Pieces ---- */

/* What a GPU holds of the whole array, without gaps: `count` rectangles that lie side by side. In bytes. */
typedef struct {
    size_t offset, width, height, pitch, count;
} Piece;

static View whole_view(const Plan *plan, int format) {
    return problem_view(&plan->transform->problem, format == CUFFT_XT_FORMAT_OUTPUT, NULL,
                        format >= CUFFT_XT_FORMAT_INPLACE);
}

static size_t whole_size(const Plan *plan, int format) {
    View view = whole_view(plan, format);
    return view.count[0] * view.pitch[0];
}

/* A batch is split by transforms. One transform is split along its first axis, or if shuffled its second. */
static Piece piece_of(const Plan *plan, int format, int gpu) {
    const Problem *problem = &plan->transform->problem;
    bool is_shuffled = format == CUFFT_XT_FORMAT_INPLACE_SHUFFLED && problem->count[0] == 1;
    View view = problem->count[0] > 1 ? whole_view(plan, format)
                                      : problem_view(problem, problem->kind == KIND_FROM_REAL, NULL, true);
    if (is_shuffled && problem->rank == 1) {
        cufftXt1dFactors factors = factors_of(view.count[LAST_AXIS], plan->gpu_count);
        size_t size = element_size(&view), width = factors.substringLength * size,
               count = factors.stringCount / plan->gpu_count;
        return (Piece){gpu * count * width, width, factors.factor2, factors.factor1 * size, count};
    }
    int axis = problem->count[0] > 1 ? 0 : AXIS_COUNT - problem->rank + is_shuffled;
    size_t share = view.count[axis] / plan->gpu_count, rest = view.count[axis] % plan->gpu_count,
           pitch = view.pitch[axis];
    return (Piece){(gpu * share + smaller(gpu, rest)) * pitch, (share + ((size_t)gpu < rest)) * pitch,
                   is_shuffled ? view.count[axis - 1] : 1, view.count[axis] * pitch, 1};
}

static size_t piece_size(Piece piece) {
    return piece.width * piece.height * piece.count;
}

static cudaError_t move_pieces(const Plan *plan, const cudaLibXtDesc *array, char *whole, bool gathers) {
    cudaError_t error = cudaSuccess;
    for (int gpu = 0; gpu < plan->gpu_count; gpu++) {
        Piece piece = piece_of(plan, array->subFormat, gpu);
        for (size_t index = 0; !error && piece.width && index < piece.count; index++) {
            char *here = whole + piece.offset + index * piece.width;
            char *there = (char *)array->descriptor->data[gpu] + index * piece.width * piece.height;
            size_t pitch = piece.height > 1 ? piece.pitch : piece.width;
            error =
                cudaMemcpy2D(gathers ? here : there, gathers ? pitch : piece.width, gathers ? there : here,
                             gathers ? piece.width : pitch, piece.width, piece.height, cudaMemcpyDefault);
        }
    }
    return error;
}

/* ---- Arrays ---- */

typedef struct {
    cudaLibXtDesc array;
    cudaXtDesc pieces;
} SpreadArray;

static cudaError_t free_array(cudaLibXtDesc *array) {
    cudaError_t error = cudaSuccess;
    for (int gpu = 0; !error && gpu < array->descriptor->nGPUs; gpu++)
        error = cudaFree(array->descriptor->data[gpu]);
    free(array);
    return error;
}

static Outcome check_format(const Plan *plan, int format) {
    if (format == CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED)
        return decline("CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED");
    if (format < CUFFT_XT_FORMAT_INPUT || format > CUFFT_XT_FORMAT_INPLACE_SHUFFLED)
        return FAILED(INVALID_VALUE, "there is no such format");
    if (format < CUFFT_XT_FORMAT_INPLACE && plan->transform->problem.count[0] == 1)
        return FAILED(INVALID_TYPE, "only a batch may have the formats INPUT and OUTPUT");
    return SUCCEEDED;
}

cufftResult cufftXtMalloc(cufftHandle handle, cudaLibXtDesc **array, cufftXtSubFormat format) {
    const Plan *plan = find_spread_plan(handle);
    Outcome outcome = !plan ? NO_SPREAD_PLAN : !array ? NO_PLACE : check_format(plan, format);
    if (outcome.status)
        return CONCLUDE(outcome);
    SpreadArray *created = heap_allocate(sizeof *created);
    cudaXtDesc *pieces = &created->pieces;
    created->array = (cudaLibXtDesc){.descriptor = pieces, .subFormat = format};
    pieces->nGPUs = plan->gpu_count;
    int current = 0;
    cudaError_t error = cudaGetDevice(&current);
    for (int gpu = 0; !error && gpu < plan->gpu_count; gpu++) {
        pieces->GPUs[gpu] = plan->gpus[gpu];
        pieces->size[gpu] = piece_size(piece_of(plan, format, gpu));
        for (int other = CUFFT_XT_FORMAT_INPLACE;
             format >= CUFFT_XT_FORMAT_INPLACE && other <= CUFFT_XT_FORMAT_INPLACE_SHUFFLED; other++)
            pieces->size[gpu] = larger(pieces->size[gpu], piece_size(piece_of(plan, other, gpu)));
        error = cudaSetDevice(plan->gpus[gpu]);
        error = error ? error : cudaMalloc(&pieces->data[gpu], pieces->size[gpu]);
    }
    cudaSetDevice(current);
    if (error)
        free_array(&created->array);
    else
        *array = &created->array;
    return CONCLUDE(outcome_of(error));
}

cufftResult cufftXtFree(cudaLibXtDesc *array) {
    return CONCLUDE(array ? outcome_of(free_array(array)) : SUCCEEDED);
}

/* ---- Copies and executions ---- */

/* From an array or the host, perhaps through the transform, to an array or the host. */
typedef struct {
    const char *function;
    const Plan *plan;
    cudaLibXtDesc *from, *to;
    void *host;
    int direction; /* 0 for a copy */
} Passage;

static cudaError_t pass_through_gpu(const Passage *passage) {
    const Plan *plan = passage->plan;
    int format = passage->from->subFormat;
    bool is_apart = passage->direction && format < CUFFT_XT_FORMAT_INPLACE;
    void *input = NULL, *output = NULL;
    cudaError_t error = cudaMalloc(&input, whole_size(plan, format));
    if (!error && is_apart)
        error = cudaMalloc(&output, whole_size(plan, CUFFT_XT_FORMAT_OUTPUT));
    error = error ? error : move_pieces(plan, passage->from, input, true);
    Execution execution = {plan->transform, input, is_apart ? output : input, NULL,
                           passage->direction == CUFFT_INVERSE};
    if (!error && passage->direction)
        error = execution_submit(passage->function, cudaStreamLegacy, execution);
    if (!error && passage->direction && plan->transform->problem.count[0] == 1)
        passage->to->subFormat =
            format == CUFFT_XT_FORMAT_INPLACE ? CUFFT_XT_FORMAT_INPLACE_SHUFFLED : CUFFT_XT_FORMAT_INPLACE;
    error = error ? error : move_pieces(plan, passage->to, execution.output, false);
    cudaFree(input);
    cudaFree(output);
    return error;
}

static Outcome check_array(const Plan *plan, const cudaLibXtDesc *array) {
    if (array && array->descriptor->nGPUs != plan->gpu_count)
        return FAILED(INVALID_VALUE, "the array was allocated for other GPUs");
    return array ? check_format(plan, array->subFormat) : SUCCEEDED;
}

static Outcome carry_out(Passage passage) {
    const Plan *plan = passage.plan;
    if (!plan)
        return NO_SPREAD_PLAN;
    if (!!passage.from + !!passage.to + !!passage.host < 2)
        return FAILED(INVALID_VALUE, "an array is null");
    Outcome outcome = check_array(plan, passage.from);
    outcome = outcome.status ? outcome : check_array(plan, passage.to);
    if (outcome.status)
        return outcome;
    int current = 0;
    cudaError_t error = cudaGetDevice(&current);
    if (!error && plan->stream)
        error = cudaStreamSynchronize(plan->stream);
    for (int gpu = plan->gpu_count; !error && gpu-- > 0;) {
        error = cudaSetDevice(plan->gpus[gpu]);
        error = error ? error : cudaDeviceSynchronize();
    }
    if (!error)
        error = passage.host
                    ? move_pieces(plan, passage.from ? passage.from : passage.to, passage.host, passage.from)
                    : pass_through_gpu(&passage);
    error = error ? error : cudaDeviceSynchronize();
    cudaSetDevice(current);
    return outcome_of(error);
}

cufftResult cufftXtMemcpy(cufftHandle handle, void *to, void *from, cufftXtCopyType type) {
    if (type >= CUFFT_COPY_UNDEFINED)
        return CONCLUDE(FAILED(INVALID_VALUE, "there is no such type of copy"));
    bool uploads = type == CUFFT_COPY_HOST_TO_DEVICE, downloads = type == CUFFT_COPY_DEVICE_TO_HOST;
    return CONCLUDE(
        carry_out((Passage){__func__, find_spread_plan(handle), uploads ? NULL : from, downloads ? NULL : to,
                            uploads     ? from
                            : downloads ? to
                                        : NULL}));
}

static Outcome check_arrays(const Problem *problem, const cudaLibXtDesc *in, const cudaLibXtDesc *out) {
    if (is_one_line(problem) && in->subFormat == CUFFT_XT_FORMAT_INPLACE_SHUFFLED)
        return FAILED(INVALID_TYPE, "a shuffled line must first be put in order by cufftXtMemcpy");
    if (problem->count[0] == 1 && problem->rank > 1 && in != out)
        return FAILED(EXEC_FAILED, "one transform of several dimensions must be in place");
    return SUCCEEDED;
}

static cufftResult execute(const char *function, cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out,
                           int direction) {
    const Plan *plan = find_spread_plan(handle);
    Outcome outcome = plan ? check_direction(&plan->transform->problem, direction) : NO_SPREAD_PLAN;
    if (!outcome.status && in && out)
        outcome = check_arrays(&plan->transform->problem, in, out);
    return conclude(
        function, outcome.status ? outcome : carry_out((Passage){function, plan, in, out, NULL, direction}));
}

cufftResult cufftXtExecDescriptor(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out, int direction) {
    return execute(__func__, handle, in, out, direction);
}

cufftResult cufftXtExecDescriptorC2C(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out,
                                     int direction) {
    return execute(__func__, handle, in, out, direction);
}

cufftResult cufftXtExecDescriptorZ2Z(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out,
                                     int direction) {
    return execute(__func__, handle, in, out, direction);
}

cufftResult cufftXtExecDescriptorR2C(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out) {
    return execute(__func__, handle, in, out, CUFFT_FORWARD);
}

cufftResult cufftXtExecDescriptorD2Z(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out) {
    return execute(__func__, handle, in, out, CUFFT_FORWARD);
}

cufftResult cufftXtExecDescriptorC2R(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out) {
    return execute(__func__, handle, in, out, CUFFT_INVERSE);
}

cufftResult cufftXtExecDescriptorZ2D(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out) {
    return execute(__func__, handle, in, out, CUFFT_INVERSE);
}
