/* The least time that this machine needs for a workload: that of moving its bytes as fast as a copy of the
 * same footprint, or that of its operations at the rate of bare multiply-adds, whichever is longer. */
#include "process.h"

#include <math.h>
#include <omp.h>
#include <string.h>

/* The widest vector of the target. */
typedef float Vector __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));

/* Enough independent sums to hide the latency, and few enough for 16 registers. */
enum { CHAINS = 12, STEPS = 200000, LANES = sizeof(Vector) / sizeof(float) };

typedef struct {
    Vector *from, *to;
    size_t count;
    double bytes, operations; /* of the workload; the latter as if in single precision */
    double memcpy_seconds, loop_seconds, fma_seconds; /* the least so far for that much */
} Limit;

/* The library's copy may bypass the caches, which is faster for some sizes and slower for others. */
static double time_library_copy(const Limit *limit) {
    double start = now();
#pragma omp parallel
    {
        size_t threads = omp_get_num_threads(), thread = omp_get_thread_num();
        size_t first = limit->count * thread / threads, end = limit->count * (thread + 1) / threads;
        memcpy(&limit->to[first], &limit->from[first], (end - first) * sizeof(Vector));
    }
    return now() - start;
}

static double time_loop_copy(const Limit *limit) {
    const volatile Vector *from = limit->from; /* or the compiler would call the library */
    Vector *to = limit->to;
    size_t count = limit->count;
    double start = now();
#pragma omp parallel for
    for (size_t i = 0; i < count; i++)
        to[i] = from[i];
    return now() - start;
}

/* Bytes read and written in a second. A copy runs twice, so that it meets the caches as it leaves them. */
static double copy_rate(const Limit *limit, double (*time_copy)(const Limit *)) {
    double first = time_copy(limit);
    return 2.0 * limit->count * sizeof(Vector) / fmin(first, time_copy(limit));
}

static float multiply_and_add(float factor) {
    Vector sums[CHAINS], total = {0};
    for (int chain = 0; chain < CHAINS; chain++)
        sums[chain] = total + factor * chain;
    for (int step = 0; step < STEPS; step++)
#pragma GCC unroll 12
        for (int chain = 0; chain < CHAINS; chain++)
            sums[chain] = sums[chain] * factor + factor;
    for (int chain = 0; chain < CHAINS; chain++)
        total += sums[chain];
    float result = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        result += total[lane];
    return result;
}

static double fma_rate(void) {
    static volatile float factor = 0.5f;
    float total = 0;
    double start = now();
#pragma omp parallel reduction(+ : total)
    total += multiply_and_add(factor);
    double seconds = now() - start;
    /* Each sum tends to 1. */
    int sums = CHAINS * LANES * omp_get_max_threads();
    if (fabsf(total - sums) > 1)
        fail("the multiply-adds gave %g, and should give %d", total, sums);
    return 2.0 * sums * STEPS / seconds;
}

static double time_once(void *context) {
    Limit *limit = context;
    limit->memcpy_seconds = fmin(limit->memcpy_seconds, limit->bytes / copy_rate(limit, time_library_copy));
    limit->loop_seconds = fmin(limit->loop_seconds, limit->bytes / copy_rate(limit, time_loop_copy));
    limit->fma_seconds = fmin(limit->fma_seconds, limit->operations / fma_rate());
    return fmax(fmin(limit->memcpy_seconds, limit->loop_seconds), limit->fma_seconds);
}

int main(int argument_count, char **arguments) {
    const Workload *workload = choose_kernel(argument_count, arguments)->workload;
    size_t footprint = 0, traffic = 0;
    for (int i = 0; i < buffer_count(workload); i++) {
        const Buffer *buffer = &workload->buffers[i];
        footprint += buffer_size(buffer);
        traffic += buffer_size(buffer) * (buffer->role == UPDATED ? 2 : 1);
    }
    if (workload->bytes > 0)
        footprint = traffic = (size_t)workload->bytes;

    size_t half = footprint / 2;
    Limit limit = {
        .from = memset(allocate(half), 1, half),
        .to = memset(allocate(half), 2, half),
        .count = half / sizeof(Vector),
        .bytes = (double)traffic,
        .operations = workload->operations * (workload->buffers[0].type == F64 ? 2 : 1),
        .memcpy_seconds = INFINITY,
        .loop_seconds = INFINITY,
        .fma_seconds = INFINITY,
    };
    report("bytes", limit.bytes);
    take_turns(argument_count, arguments, time_once, &limit);
    report("operations", limit.operations);
    report("memcpy_ms", limit.memcpy_seconds * 1e3);
    report("loop_ms", limit.loop_seconds * 1e3);
    report("fma_ms", limit.fma_seconds * 1e3);
    return 0;
}
