/* The calls that fill an array, and their routine. */
#include "api/rand/rand.h"

static void list(const void *data, Operands *operands) {
    const Request *request = data;
    size_t size;
    if (__builtin_mul_overflow(request->count, request->distribution.size, &size))
        size = SIZE_MAX;
    operands_add(operands, operand_of_bytes("outputPtr", OPERAND_WRITTEN, request->output, size));
}

static uint64_t next_step(Request *request) {
    request->done += request->in_step;
    request->in_step = 0;
    return request->done < request->count ? request->family->plan(request) : ROUTINE_ENDS;
}

static int64_t plan(void *data, uint32_t step) {
    Request *request = data;
    if ((uintptr_t)request->output % request->distribution.size) {
        report("cuRAND's output %p is not aligned to the %u bytes of a value", request->output,
               request->distribution.size);
        return ROUTINE_FAILS;
    }
    if (step == 0)
        request->storage = library_storage(request->output);
    return next_step(request);
}

static void run_part(void *data, uint32_t step, uint64_t part) {
    (void)step;
    const Request *request = data;
    request->family->run_part(request, part);
}

static void hold(void *data) {
    ((Request *)data)->state->references++;
}

static void release(void *data) {
    state_release(((Request *)data)->state);
}

static const RoutineType generation = {list, plan, run_part, hold, release};

static void run_on_host(Request request) {
    request.storage = request.output;
    for (uint64_t parts; (parts = next_step(&request));)
        for (uint64_t part = 0; part < parts; part++)
            request.family->run_part(&request, part);
}

static curandStatus_t check_request(const char *function, const Options *options, size_t count,
                                    const Distribution *distribution) {
    if (distribution->shape == SHAPE_BITS &&
        (distribution->size == 8) != (options->type == CURAND_RNG_QUASI_SOBOL64))
        return FAIL(function, TYPE_ERROR, "this generator gives integers of another width");
    if (count % options->dimensions)
        return FAIL(function, LENGTH_NOT_MULTIPLE, "the count is no multiple of the dimensions");
    bool needs_pairs =
        options->type == CURAND_RNG_PSEUDO_XORWOW || options->type == CURAND_RNG_PSEUDO_MRG32K3A;
    if (distribution->shape >= SHAPE_NORMAL && needs_pairs && count % 2)
        return FAIL(function, LENGTH_NOT_MULTIPLE, "normal values come in pairs, and the count is odd");
    return CURAND_STATUS_SUCCESS;
}

static curandStatus_t generate(const char *function, Generator *generator, void *output, size_t count,
                               Distribution distribution) {
    REQUIRE_GENERATOR(function, generator);
    if (count == 0)
        return CURAND_STATUS_SUCCESS;
    curandStatus_t status = check_request(function, &generator->options, count, &distribution);
    if (status || (status = generator_start(function, generator)))
        return status;
    Request request = {generator->family,
                       generator->options,
                       generator->state,
                       generator->position,
                       distribution,
                       output,
                       count};
    if (generator->is_on_host) {
        run_on_host(request);
    } else {
        Routine routine = {&generation, function, &request, sizeof request, .sizes = {count}};
        cudaError_t error = library_submit(generator->stream, routine);
        if (error)
            return FAIL(function, LAUNCH_FAILURE, cudaGetErrorString(error));
    }
    generator->family->advance(&request, &generator->position, &generator->options.offset);
    return CURAND_STATUS_SUCCESS;
}

#define GENERATE(shape, ...)                                                                                 \
    generate(__func__, generator, output, count, (Distribution){shape, sizeof *output, __VA_ARGS__})

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned *output, size_t count) {
    return GENERATE(SHAPE_BITS, 0);
}

curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long *output, size_t count) {
    return GENERATE(SHAPE_BITS, 0);
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float *output, size_t count) {
    return GENERATE(SHAPE_UNIFORM, 0);
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double *output, size_t count) {
    return GENERATE(SHAPE_UNIFORM, 0);
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float *output, size_t count, float mean,
                                    float deviation) {
    return GENERATE(SHAPE_NORMAL, mean, deviation);
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double *output, size_t count,
                                          double mean, double deviation) {
    return GENERATE(SHAPE_NORMAL, mean, deviation);
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float *output, size_t count, float mean,
                                       float deviation) {
    return GENERATE(SHAPE_LOG_NORMAL, mean, deviation);
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double *output, size_t count,
                                             double mean, double deviation) {
    return GENERATE(SHAPE_LOG_NORMAL, mean, deviation);
}
