/* A private copy of OpenBLAS, which starts no threads. The program's own copy, if it has one, is left alone.
 *
 * We call its Fortran interface. Every argument there is a pointer, so one call serves all types. Sizes are
 * ints. Any thread may call any of this. */
#ifndef DRYWARP_API_OPENBLAS_H
#define DRYWARP_API_OPENBLAS_H

#include "base/base.h"

/* Loads it, the first time. If that fails it says why, once. Call this before submitting a routine. */
bool openblas_open(void);
/* A function such as "sgemm_", which must exist. The lookup takes the loader's lock, so do it before
 * submitting. */
void *openblas_function(const char *name);

enum { OPENBLAS_MOST_ARGUMENTS = 14 };
void openblas_call(void *function, const void *const arguments[OPENBLAS_MOST_ARGUMENTS]);
/* As in OPENBLAS_CALL(sscal, INT(n), alpha, x, INT(1)). */
#define OPENBLAS_CALL(function, ...)                                                                         \
    openblas_call(function, (const void *[OPENBLAS_MOST_ARGUMENTS]){__VA_ARGS__})
#define INT(value) (&(int){(int)(value)})

#endif
