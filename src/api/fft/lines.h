/* The transform of one contiguous line of doubles, of any length, real or complex.
 *
 * A Line holds tables that never change, and threads may share it. Each of them works through a Bench. */
#ifndef DRYWARP_API_FFT_LINES_H
#define DRYWARP_API_FFT_LINES_H

#include "api/fft/kiss.h"
#include "base/base.h"

static inline Complex complex_product(Complex left, Complex right) {
    return (Complex){left.real * right.real - left.imaginary * right.imaginary,
                     left.real * right.imaginary + left.imaginary * right.real};
}

/* exp(-2 pi i power / order) */
Complex root_of_unity(uint64_t power, uint64_t order);

typedef struct Line Line;

/* NULL if memory is lacking. */
Line *line_create(size_t length, bool is_real);
void line_destroy(Line *line);

typedef struct {
    const Line *line;
    Kiss *own_kiss;
    Complex *spare;
} Bench;

/* Fails if memory is lacking. The bench must be closed either way. */
bool bench_open(Bench *bench, const Line *line);
void bench_close(Bench *bench);
/* A real line is `length` doubles, and its spectrum `length / 2 + 1` complex numbers; the inverse transform
 * goes from those to these. Each array has room for `length` complex numbers, and the first is overwritten.
 */
void bench_transform(const Bench *bench, bool is_inverse, Complex *from, Complex *to);

#endif
