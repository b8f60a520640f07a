/* The tables that a problem needs. */
#include "api/fft/fft.h"

#include <math.h>
#include <stdlib.h>

/* A longer line leaves the CPU's cache, and a GPU's shared memory too. */
enum { SHORT_LINE_LIMIT = 1 << 14, LEAST_ROWS = 16 };

/* As on a GPU, it takes a long line to need one. It holds a copy of the spectrum. */
size_t work_area_size(const Problem *problem) {
    const int64_t *count = problem->count;
    if (larger(larger(count[1], count[2]), count[3]) <= SHORT_LINE_LIMIT)
        return 0;
    View spectrum = problem_view(problem, problem->kind == KIND_FROM_REAL, NULL, false);
    return view_pack(&spectrum);
}

/* Folding gives workers many short lines in place of a long one. */
static int64_t rows_to_fold_into(const Problem *problem) {
    int64_t length = problem->count[LAST_AXIS], rows = 0;
    if (problem->kind != KIND_COMPLEX || problem->count[1] * problem->count[2] > 1 ||
        length <= SHORT_LINE_LIMIT)
        return 0;
    for (int64_t divisor = LEAST_ROWS; divisor * divisor <= length; divisor++)
        rows = length % divisor ? rows : divisor;
    return rows;
}

static bool prepare_folded(Transform *transform) {
    int64_t length = transform->problem.count[LAST_AXIS], rows = transform->rows, columns = length / rows;
    transform->lines[LAST_AXIS - 1] = line_create(rows, false);
    transform->lines[LAST_AXIS] = line_create(columns, false);
    transform->roots = calloc(rows + columns, sizeof(Complex));
    for (int64_t index = 0; transform->roots && index < rows + columns; index++)
        transform->roots[index] = root_of_unity(index < rows ? index : (index - rows) * rows, length);
    return transform->lines[LAST_AXIS - 1] && transform->lines[LAST_AXIS] && transform->roots;
}

static bool prepare_axes(Transform *transform) {
    const Problem *problem = &transform->problem;
    for (int axis = 1; axis < AXIS_COUNT; axis++) {
        if (axis < LAST_AXIS && problem->count[axis] == 1)
            continue;
        transform->lines[axis] =
            line_create(problem->count[axis], axis == LAST_AXIS && problem->kind != KIND_COMPLEX);
        if (!transform->lines[axis])
            return false;
    }
    return true;
}

/* The customary count: 5 N log2(N) for a complex transform, and half of that for a real one. */
static uint64_t operation_count(const Problem *problem) {
    double points = problem->count[1] * problem->count[2] * problem->count[3];
    return (problem->kind == KIND_COMPLEX ? 5 : 2.5) * problem->count[0] * points * log2(points);
}

Transform *transform_create(const Problem *problem) {
    Transform *transform = heap_allocate(sizeof *transform);
    *transform = (Transform){1, *problem, .rows = rows_to_fold_into(problem)};
    bool has_memory = transform->rows ? prepare_folded(transform) : prepare_axes(transform);
    transform->operations = operation_count(problem);
    if (has_memory)
        return transform;
    transform_release(transform);
    return NULL;
}

void transform_release(Transform *transform) {
    if (!transform || --transform->references)
        return;
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        line_destroy(transform->lines[axis]);
    free(transform->roots);
    free(transform);
}
