/* A pass transforms every line of an array along one axis. Its parts may run side by side. */
#ifndef DRYWARP_API_FFT_PASSES_H
#define DRYWARP_API_FFT_PASSES_H

#include "api/fft/lines.h"

typedef enum {
    PRECISION_SINGLE,
    PRECISION_DOUBLE,
    PRECISION_HALF,
    PRECISION_BFLOAT,
    PRECISION_COUNT
} Precision;

/* The batch, and three dimensions. A problem of fewer has the last ones. */
enum { AXIS_COUNT = 4, LAST_AXIS = AXIS_COUNT - 1 };

typedef struct {
    char *base;
    Precision precision;
    bool is_real;
    int64_t count[AXIS_COUNT];
    int64_t pitch[AXIS_COUNT]; /* in bytes */
} View;

static inline int64_t element_size(const View *view) {
    int64_t size = view->precision == PRECISION_DOUBLE ? 8 : view->precision == PRECISION_SINGLE ? 4 : 2;
    return view->is_real ? size : 2 * size;
}

static inline uint64_t element_count(const View *view) {
    return view->count[0] * view->count[1] * view->count[2] * view->count[3];
}

typedef struct {
    View from, to; /* a line that is written must not overlap another that is read */
    int axis;
    const Line *line; /* without one, the pass copies */
    bool is_inverse;
    /* The first pass over a long line that is folded into the last two axes also turns its results. These
     * are the roots of the whole length: each up to the length of a column, and then every such step. */
    const Complex *roots;
} Pass;

uint64_t pass_part_count(const Pass *pass);
/* Fails if memory is lacking. */
bool pass_run_part(const Pass *pass, uint64_t part);

#endif
