/* The one description of each kernel that all back ends work from: data, launch shape and C loops.
 *
 * A kernel's parameters are its buffers in order, then its sizes as ints. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "constants.h"

enum { MAX_BUFFERS = 6, MAX_SIZES = 4 };

/* The operations that a function such as expf() counts as: about those of a short polynomial. */
enum { FUNCTION_COST = 16 };

typedef enum { U8, I32, F16, F32, F64 } ElementType;

#ifndef __cplusplus
__extension__ typedef _Float16 Half;
#endif

typedef enum {
    INPUT,
    CONSTANT, /* an input in constant memory; in CUDA it is constant_buffer and no parameter */
    OUTPUT,   /* written in full; starts as NaN or -1, so that a missing store shows */
    UPDATED,  /* read and written; restored before each run, off the clock */
} Role;

typedef struct {
    Role role;
    ElementType type;
    int count;        /* 0 ends the list */
    double low, high; /* it starts with random values in [low, high), or with low if they are equal */
} Buffer;

typedef struct {
    const char *opencl_file;
    Buffer buffers[MAX_BUFFERS];
    int sizes[MAX_SIZES]; /* 0 ends the list */
    int threads[2];       /* in x and y, rounded up to whole blocks at the launch */
    int block[2];

    /* The same job as a C programmer would write it. Its result is the reference for the others. */
    void (*loops)(void *const buffers[], const int sizes[]);
    /* Optional: gives the random input the structure that the kernel needs. */
    void (*prepare)(void *const buffers[], const int sizes[]);

    /* The least work that the job needs, for the machine's limit. A multiply-add is two operations, in double
     * precision if the first buffer is. If `bytes` is 0, each buffer is read or written once, or both. */
    double operations, bytes;

    /* An element may differ by this share of its reference's magnitude plus the buffer's mean magnitude. */
    double tolerance;
    /* The share of elements that may differ by more, where one rounding can change a discrete result. */
    double outliers;
} Workload;

#define WORKLOAD(name, kernel) extern const Workload workload_##name;
#include "list.def"
#undef WORKLOAD

#endif
