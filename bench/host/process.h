/* What the benchmark's programs share. Each measures one kernel, and prints lines of "name value".
 *
 *   PROGRAM                   lists the kernels
 *   PROGRAM KERNEL SECONDS    takes one turn of that length
 *   PROGRAM KERNEL            takes one for each number of seconds on standard input, so that run.py can
 *                             have the back ends alternate
 *
 * A program prints one line when it is ready, one after each turn, and any number at its end. */
#ifndef BENCH_PROCESS_H
#define BENCH_PROCESS_H

#include "backend.h"

typedef struct {
    const char *name, *function;
    const Workload *workload;
} Kernel;

/* Exits after listing the kernels, or if the arguments are wrong. */
const Kernel *choose_kernel(int argument_count, char **arguments);

/* Reports as best_ms the shortest time, in seconds, that `time_once` returns within each turn. */
void take_turns(int argument_count, char **arguments, double (*time_once)(void *), void *context);

double now(void);
void report(const char *name, double value);

#endif
