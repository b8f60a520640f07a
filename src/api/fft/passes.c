/* Gathers lines as doubles, transforms them, and scatters them. Lines that lie side by side in memory move as
 * a bundle, so that a pass over an outer axis uses all of each cache line that it touches. */
#include "api/fft/passes.h"

#include <stdlib.h>
#include <string.h>

enum { BUNDLE_LINES = 16, BUNDLE_POINTS = 1 << 16, PART_POINTS = 1 << 14 };

/* ---- Numbers ---- */

#define INLINE static inline __attribute__((always_inline))

INLINE double load_number(Precision precision, const char *element, int index) {
    if (precision == PRECISION_SINGLE)
        return ((const float *)element)[index];
    if (precision == PRECISION_DOUBLE)
        return ((const double *)element)[index];
    if (precision == PRECISION_HALF)
        return ((const _Float16 *)element)[index];
    float value;
    memcpy(&value, &(uint32_t){(uint32_t)((const uint16_t *)element)[index] << 16}, sizeof value);
    return value;
}

static uint16_t round_to_bfloat(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

INLINE void store_number(Precision precision, char *element, int index, double value) {
    value += 0.0; /* conjugation leaves negative zeros where a GPU has none */
    if (precision == PRECISION_SINGLE)
        ((float *)element)[index] = value;
    else if (precision == PRECISION_DOUBLE)
        ((double *)element)[index] = value;
    else if (precision == PRECISION_HALF)
        ((_Float16 *)element)[index] = value;
    else
        ((uint16_t *)element)[index] = round_to_bfloat(value);
}

/* ---- Bundles ---- */

/* How a pass walks: the lines of a bundle are neighbours along the first of the other axes. */
typedef struct {
    int axes[AXIS_COUNT - 1];
    int64_t room; /* complex numbers from one gathered line to the next */
    int64_t bundle_lines, bundles_in_row;
    uint64_t bundle_count, bundles_in_part;
} Walk;

static uint64_t divide_up(uint64_t value, uint64_t divisor) {
    return (value + divisor - 1) / divisor;
}

static uint64_t nearness(const Pass *pass, int axis) {
    return pass->from.count[axis] == 1 ? UINT64_MAX
                                       : smaller(llabs(pass->from.pitch[axis]), llabs(pass->to.pitch[axis]));
}

static Walk walk_of(const Pass *pass) {
    /* An odd number keeps the lines of a bundle out of each other's cache sets. */
    Walk walk = {.room = larger(pass->from.count[pass->axis], pass->to.count[pass->axis]) | 1};
    for (int axis = 0, count = 0; axis < AXIS_COUNT; axis++) {
        if (axis == pass->axis)
            continue;
        int place = count++;
        for (; place > 0 && nearness(pass, axis) < nearness(pass, walk.axes[place - 1]); place--)
            walk.axes[place] = walk.axes[place - 1];
        walk.axes[place] = axis;
    }
    const int64_t *count = pass->from.count;
    walk.bundle_lines =
        smaller(smaller(BUNDLE_LINES, count[walk.axes[0]]), divide_up(BUNDLE_POINTS, walk.room));
    walk.bundles_in_row = divide_up(count[walk.axes[0]], walk.bundle_lines);
    walk.bundle_count = walk.bundles_in_row * count[walk.axes[1]] * count[walk.axes[2]];
    walk.bundles_in_part = divide_up(PART_POINTS, walk.bundle_lines * walk.room);
    return walk;
}

/* A rectangle of elements, and the doubles that stand for them. */
typedef struct {
    int64_t count, pitch, step;
} Side;

INLINE void move_rectangle(Precision precision, bool is_real, bool stores, char *base, double *numbers,
                           Side outer, Side inner) {
    for (int64_t row = 0; row < outer.count; row++)
        for (int64_t column = 0; column < inner.count; column++) {
            char *element = base + row * outer.pitch + column * inner.pitch;
            double *number = numbers + row * outer.step + column * inner.step;
            for (int index = 0; index < (is_real ? 1 : 2); index++)
                if (stores)
                    store_number(precision, element, index, number[index]);
                else
                    number[index] = load_number(precision, element, index);
        }
}

/* The branches give the common types a loop of their own. */
INLINE void move_bundle(const View *view, int axis, const Walk *walk, const int64_t *position, int64_t lines,
                        bool stores, Complex *gathered) {
    char *base = view->base;
    for (int each = 0; each < AXIS_COUNT; each++)
        base += position[each] * view->pitch[each];
    Side along = {view->count[axis], view->pitch[axis], view->is_real ? 1 : 2};
    Side across = {lines, view->pitch[walk->axes[0]], 2 * walk->room};
    bool interleaves = lines > 1 && llabs(across.pitch) < llabs(along.pitch);
    Side outer = interleaves ? along : across, inner = interleaves ? across : along;
    double *numbers = &gathered->real;
    if (view->precision == PRECISION_SINGLE && view->is_real)
        move_rectangle(PRECISION_SINGLE, true, stores, base, numbers, outer, inner);
    else if (view->precision == PRECISION_SINGLE)
        move_rectangle(PRECISION_SINGLE, false, stores, base, numbers, outer, inner);
    else if (view->precision == PRECISION_DOUBLE && !view->is_real)
        move_rectangle(PRECISION_DOUBLE, false, stores, base, numbers, outer, inner);
    else
        move_rectangle(view->precision, view->is_real, stores, base, numbers, outer, inner);
}

/* Multiplies element k of a folded line's column by the root to the power of k times the column's number. */
static void turn_column(const Pass *pass, int64_t column, Complex *values) {
    int64_t length = pass->to.count[pass->axis], fine_step = column % length, coarse_step = column / length;
    for (int64_t index = 0, fine = 0, coarse = 0; index < length; index++) {
        Complex root = complex_product(pass->roots[fine], pass->roots[length + coarse]);
        root.imaginary = pass->is_inverse ? -root.imaginary : root.imaginary;
        values[index] = complex_product(values[index], root);
        bool carries = fine + fine_step >= length;
        fine += fine_step - carries * length;
        coarse += coarse_step + carries;
    }
}

static void run_bundle(const Pass *pass, const Walk *walk, const Bench *bench, uint64_t bundle,
                       Complex *gathered) {
    const int64_t *count = pass->from.count;
    int64_t position[AXIS_COUNT] = {0};
    position[walk->axes[0]] = bundle % walk->bundles_in_row * walk->bundle_lines;
    position[walk->axes[1]] = bundle / walk->bundles_in_row % count[walk->axes[1]];
    position[walk->axes[2]] = bundle / walk->bundles_in_row / count[walk->axes[1]];
    int64_t lines = smaller(walk->bundle_lines, count[walk->axes[0]] - position[walk->axes[0]]);
    /* Each result goes where the line before it was. */
    Complex *sources = gathered + walk->room, *results = pass->line ? gathered : sources;
    move_bundle(&pass->from, pass->axis, walk, position, lines, false, sources);
    for (int64_t line = 0; pass->line && line < lines; line++) {
        bench_transform(bench, pass->is_inverse, sources + line * walk->room, results + line * walk->room);
        if (pass->roots)
            turn_column(pass, position[LAST_AXIS] + (walk->axes[0] == LAST_AXIS ? line : 0),
                        results + line * walk->room);
    }
    move_bundle(&pass->to, pass->axis, walk, position, lines, true, results);
}

uint64_t pass_part_count(const Pass *pass) {
    Walk walk = walk_of(pass);
    return divide_up(walk.bundle_count, walk.bundles_in_part);
}

bool pass_run_part(const Pass *pass, uint64_t part) {
    Walk walk = walk_of(pass);
    Bench bench = {0};
    Complex *gathered = malloc((walk.bundle_lines + 1) * walk.room * sizeof(Complex));
    bool has_memory = gathered && (!pass->line || bench_open(&bench, pass->line));
    uint64_t first = part * walk.bundles_in_part,
             end = smaller(first + walk.bundles_in_part, walk.bundle_count);
    for (uint64_t bundle = first; has_memory && bundle < end; bundle++)
        run_bundle(pass, &walk, &bench, bundle, gathered);
    bench_close(&bench);
    free(gathered);
    return has_memory;
}
