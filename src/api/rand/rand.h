/* cuRAND's host API. A call becomes a Request, which a family of generators carries out as a routine; for a
 * host generator the calling thread runs the same steps.
 *
 * As on a GPU, a generator has two parts. Its position is kept by the caller's thread, and a request holds a
 * copy. Its state changes only when a request runs, so the launches of a graph go on through the sequence.
 * One thread at a time may use a generator. */
#ifndef DRYWARP_API_RAND_H
#define DRYWARP_API_RAND_H

#include "api/library/library.h"

#include <curand.h>
#include <drywarp/random/arithmetic.h>

/* For functions whose loops gain from wider vectors. */
#ifdef __x86_64__
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

/* ---- From bits to values (values.c) ---- */

typedef enum { SHAPE_BITS, SHAPE_UNIFORM, SHAPE_NORMAL, SHAPE_LOG_NORMAL } Shape;

typedef struct {
    Shape shape;
    unsigned size; /* of a value: 4 or 8 bytes */
    double mean, deviation;
} Distribution;

/* What a generator gives, and how that becomes values. */
typedef enum {
    SOURCE_PAIRS,   /* a double takes two words; normal values come in pairs */
    SOURCE_MRG,     /* a result of mrg_next for each value; normal values come in pairs */
    SOURCE_WORDS,   /* a word for each value */
    SOURCE_TWISTER, /* likewise, but uniform values are rounded in another way */
    SOURCE_LONGS,   /* two words for each value, the low one first */
} Source;

enum { BATCH = 1024 }; /* values, and a multiple of every vector's length */

/* Writes `count` values of the up to BATCH that the words make, starting with the one of index `first`. */
void values_write(const Distribution *distribution, Source source, const uint32_t *words, size_t first,
                  size_t count, void *output);

/* ---- Requests, and the families that run them ---- */

typedef struct {
    curandRngType_t type;
    curandOrdering_t ordering;
    uint64_t seed;
    uint64_t offset; /* it grows with use, so a new seed does not start at the beginning */
    unsigned dimensions;
} Options;

/* It lives as long as its generator, or any request that was made of it. */
typedef struct {
    _Atomic size_t references;
    _Alignas(16) char bytes[];
} State;

typedef struct {
    const struct Family *family;
    Options options;
    State *state;
    uint64_t position; /* in the family's own terms */
    Distribution distribution;
    void *output;
    size_t count;
    /* For the run: */
    char *storage;
    size_t done, in_step;                 /* values before this step, and in it */
    uint32_t phase, first_lane, end_lane; /* for a family whose steps also work on its state */
} Request;

typedef struct Family {
    size_t (*state_size)(curandRngType_t type); /* NULL if it has no state */
    /* Fills in the state for the options, and sets the position. */
    void (*start)(const Options *options, void *state, uint64_t *position);
    /* Moves the position and the offset past the request. */
    void (*advance)(const Request *request, uint64_t *position, uint64_t *offset);
    /* The parts of the next step, or 0 at the end. It sets `in_step`. */
    uint64_t (*plan)(Request *request);
    void (*run_part)(const Request *request, uint64_t part);
} Family;

/* XORWOW, MRG32k3a and Philox (interleaved.c), MT19937 (twister.c), and Sobol (sobol.c). */
extern const Family interleaved_family, twister_family, sobol_family;

enum { PART_VALUES = 1 << 15, STEP_VALUES = 1 << 24 };

enum { SOBOL_DIMENSION_LIMIT = 20000 };
/* How many of those we have directions for. */
extern const unsigned sobol_dimension_count;
/* The directions of all dimensions, as words of 4 or 8 bytes. They last for ever. */
void *sobol_directions(unsigned word_size);

/* ---- Generators (generator.c) ---- */

typedef struct curandGenerator_st {
    const Family *family;
    Options options;
    bool is_on_host;
    bool is_started;  /* the state and the position belong to the options */
    bool was_started; /* ever */
    cudaStream_t stream;
    State *state;
    uint64_t position;
} Generator;

void state_release(State *state);
/* Makes the generator ready to generate, if it is not. */
curandStatus_t generator_start(const char *function, Generator *generator);

curandStatus_t call_fails(const char *function, curandStatus_t status, const char *name, const char *cause);
#define FAIL(function, status, cause)                                                                        \
    call_fails(function, CURAND_STATUS_##status, "CURAND_STATUS_" #status, cause)
#define REQUIRE_GENERATOR(function, generator)                                                               \
    do {                                                                                                     \
        if (!(generator))                                                                                    \
            return FAIL(function, NOT_INITIALIZED, "the generator is null");                                 \
    } while (0)

#endif
