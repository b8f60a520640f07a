/* Generators and their options, and the questions that need no generator. */
#include "api/rand/rand.h"

#include <stdlib.h>

curandStatus_t call_fails(const char *function, curandStatus_t status, const char *name, const char *cause) {
    library_call_failed(function, status, name, cause);
    return status;
}

#define DECLINE(function, status, feature)                                                                   \
    (report_unsupported(feature), FAIL(function, status, "drywarp does not support " feature))

curandStatus_t curandGetVersion(int *version) {
    *version = CURAND_VERSION;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGetProperty(libraryPropertyType property, int *value) {
    static const int values[] = {[MAJOR_VERSION] = CURAND_VER_MAJOR,
                                 [MINOR_VERSION] = CURAND_VER_MINOR,
                                 [PATCH_LEVEL] = CURAND_VER_PATCH};
    if ((unsigned)property >= COUNT_OF(values))
        return FAIL(__func__, OUT_OF_RANGE, "there is no such property");
    *value = values[property];
    return CURAND_STATUS_SUCCESS;
}

/* ---- Life ---- */

void state_release(State *state) {
    if (--state->references == 0)
        free(state);
}

static curandStatus_t create(const char *function, Generator **created, curandRngType_t type,
                             bool is_on_host) {
    REQUIRE_GENERATOR(function, created);
    if (type == CURAND_RNG_PSEUDO_DEFAULT || type == CURAND_RNG_QUASI_DEFAULT)
        type++; /* XORWOW, or Sobol32 */
    const Family *family = &interleaved_family;
    switch (type) {
    case CURAND_RNG_PSEUDO_XORWOW:
    case CURAND_RNG_PSEUDO_MRG32K3A:
    case CURAND_RNG_PSEUDO_PHILOX4_32_10: break;
    case CURAND_RNG_PSEUDO_MT19937: family = &twister_family; break;
    case CURAND_RNG_QUASI_SOBOL32:
    case CURAND_RNG_QUASI_SOBOL64: family = &sobol_family; break;
    case CURAND_RNG_TEST: return DECLINE(function, TYPE_ERROR, "CURAND_RNG_TEST");
    case CURAND_RNG_PSEUDO_MTGP32: return DECLINE(function, TYPE_ERROR, "CURAND_RNG_PSEUDO_MTGP32");
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL32:
        return DECLINE(function, TYPE_ERROR, "CURAND_RNG_QUASI_SCRAMBLED_SOBOL32");
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL64:
        return DECLINE(function, TYPE_ERROR, "CURAND_RNG_QUASI_SCRAMBLED_SOBOL64");
    default: return FAIL(function, TYPE_ERROR, "there is no such type of generator");
    }
    if (!is_on_host && cudaFree(NULL))
        return FAIL(function, INITIALIZATION_FAILED, "the device cannot be used");

    State *state = heap_allocate(sizeof(State) + (family->state_size ? family->state_size(type) : 0));
    state->references = 1;
    curandOrdering_t ordering =
        family == &sobol_family ? CURAND_ORDERING_QUASI_DEFAULT : CURAND_ORDERING_PSEUDO_DEFAULT;
    *created = heap_allocate(sizeof(Generator));
    **created = (Generator){family, {type, ordering, .dimensions = 1}, is_on_host, .state = state};
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandCreateGenerator(curandGenerator_t *created, curandRngType_t type) {
    return create(__func__, created, type, false);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t *created, curandRngType_t type) {
    return create(__func__, created, type, true);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
    REQUIRE_GENERATOR(__func__, generator);
    /* NVIDIA's library frees device memory here, which waits. */
    if (!generator->is_on_host && generator->was_started && generator->family->state_size)
        cudaDeviceSynchronize();
    state_release(generator->state);
    free(generator);
    return CURAND_STATUS_SUCCESS;
}

/* NVIDIA's library waits when it seeds, so that cannot be captured, and no request is using the state. */
curandStatus_t generator_start(const char *function, Generator *generator) {
    if (generator->is_started)
        return CURAND_STATUS_SUCCESS;
    cudaError_t error =
        generator->is_on_host || !generator->family->state_size ? cudaSuccess : cudaDeviceSynchronize();
    if (error == cudaErrorStreamCaptureUnsupported) {
        const char *cause = "seeding cannot be captured: call curandGenerateSeeds before the capture begins";
        bool allocates = !generator->was_started && generator->family == &interleaved_family;
        return allocates ? FAIL(function, ALLOCATION_FAILED, cause) : FAIL(function, LAUNCH_FAILURE, cause);
    }
    if (error)
        return FAIL(function, LAUNCH_FAILURE, cudaGetErrorString(error));
    generator->family->start(&generator->options, generator->state->bytes, &generator->position);
    generator->is_started = generator->was_started = true;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
    REQUIRE_GENERATOR(__func__, generator);
    generator->is_started = false;
    return generator_start(__func__, generator);
}

/* ---- Options ---- */

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
    REQUIRE_GENERATOR(__func__, generator);
    generator->stream = stream;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator, unsigned long long seed) {
    REQUIRE_GENERATOR(__func__, generator);
    if (generator->family == &sobol_family)
        return FAIL(__func__, TYPE_ERROR, "a quasi-random generator has no seed");
    generator->is_started &= seed == generator->options.seed;
    generator->options.seed = seed;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
    REQUIRE_GENERATOR(__func__, generator);
    if (generator->family == &twister_family)
        return FAIL(__func__, TYPE_ERROR, "MT19937 has no offset");
    generator->options.offset = offset;
    generator->position = 0;
    generator->is_started = false;
    return CURAND_STATUS_SUCCESS;
}

static bool has_ordering(const Generator *generator, curandOrdering_t ordering) {
    if (generator->family == &sobol_family)
        return ordering == CURAND_ORDERING_QUASI_DEFAULT;
    switch (ordering) {
    case CURAND_ORDERING_PSEUDO_DEFAULT:
    case CURAND_ORDERING_PSEUDO_LEGACY: return true;
    case CURAND_ORDERING_PSEUDO_BEST:
        return generator->family == &interleaved_family || !generator->is_on_host;
    case CURAND_ORDERING_PSEUDO_SEEDED: return generator->options.type == CURAND_RNG_PSEUDO_XORWOW;
    case CURAND_ORDERING_PSEUDO_DYNAMIC:
        return generator->family == &interleaved_family && !generator->is_on_host;
    default: return false;
    }
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t ordering) {
    REQUIRE_GENERATOR(__func__, generator);
    if (!has_ordering(generator, ordering))
        return FAIL(__func__, OUT_OF_RANGE, "this generator has no such ordering");
    generator->is_started &= ordering == generator->options.ordering;
    generator->options.ordering = ordering;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator, unsigned dimensions) {
    REQUIRE_GENERATOR(__func__, generator);
    if (generator->family != &sobol_family)
        return FAIL(__func__, TYPE_ERROR, "a pseudo-random generator has no dimensions");
    if (dimensions < 1 || dimensions > SOBOL_DIMENSION_LIMIT)
        return FAIL(__func__, OUT_OF_RANGE, "the dimensions must number from 1 to 20000");
    if (dimensions > sobol_dimension_count)
        return DECLINE(__func__, OUT_OF_RANGE, "a Sobol sequence of more than 3667 dimensions");
    generator->options.dimensions = dimensions;
    return CURAND_STATUS_SUCCESS;
}

/* ---- Directions for the device API ---- */

/* Each plain set is followed by its scrambled one. */
static curandStatus_t check_set(const char *function, curandDirectionVectorSet_t set,
                                curandDirectionVectorSet_t plain) {
    if (set == plain + 1)
        return DECLINE(function, OUT_OF_RANGE, "a scrambled set of direction vectors");
    return set == plain ? CURAND_STATUS_SUCCESS
                        : FAIL(function, OUT_OF_RANGE, "there is no such set of this width");
}

curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t **vectors,
                                           curandDirectionVectorSet_t set) {
    curandStatus_t status = check_set(__func__, set, CURAND_DIRECTION_VECTORS_32_JOEKUO6);
    if (!status)
        *vectors = sobol_directions(4);
    return status;
}

curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t **vectors,
                                           curandDirectionVectorSet_t set) {
    curandStatus_t status = check_set(__func__, set, CURAND_DIRECTION_VECTORS_64_JOEKUO6);
    if (!status)
        *vectors = sobol_directions(8);
    return status;
}
