/* Checks what a program asks to have planned, and says where the elements of its arrays lie. */
#include "api/fft/fft.h"

/* Below so many elements, no offset overflows. */
static const double SIZE_LIMIT = 0x1p56;

static bool is_narrow(Precision precision) {
    return precision == PRECISION_HALF || precision == PRECISION_BFLOAT;
}

static Outcome read_sizes(Problem *problem, const Arguments *arguments) {
    if (arguments->batch <= 0 || arguments->n[0] <= 0)
        return FAILED(INVALID_SIZE, "the batch or the first size is not positive");
    problem->count[0] = arguments->batch;
    double elements = arguments->batch;
    for (int axis = 1; axis < AXIS_COUNT; axis++) {
        int given = axis - (AXIS_COUNT - problem->rank);
        int64_t count = given < 0 ? 1 : arguments->n[given];
        if (count <= 0 && axis == LAST_AXIS && problem->kind != KIND_COMPLEX)
            return FAILED(INTERNAL_ERROR, "the last size is not positive");
        count = count > 0 ? count : 1; /* NVIDIA's library skips such a dimension */
        if (is_narrow(problem->precision) && count & (count - 1))
            return FAILED(NOT_SUPPORTED, "16-bit numbers need sizes that are powers of two");
        problem->count[axis] = count;
        elements *= count;
    }
    return elements < SIZE_LIMIT ? SUCCEEDED : FAILED(INTERNAL_ERROR, "the arrays are too large");
}

/* The first size of the embedding plays no part in any address. */
static Outcome read_layout(const Problem *problem, const long long *embed, Layout *layout) {
    double elements = layout->stride;
    for (int axis = LAST_AXIS, given = problem->rank - 1; axis > 0; axis--, given--) {
        layout->embed[axis] = given > 0 ? embed[given] : problem->count[axis];
        if (layout->embed[axis] < 0)
            return FAILED(INVALID_SIZE, "a size of an embedding is negative");
        elements *= larger(layout->embed[axis], problem->count[axis]);
    }
    elements += (double)layout->distance * (problem->count[0] - 1);
    return elements < SIZE_LIMIT ? SUCCEEDED : FAILED(INTERNAL_ERROR, "the arrays are too large");
}

Outcome problem_read(Problem *problem, const Arguments *arguments) {
    if (arguments->types.status)
        return arguments->types;
    if (arguments->rank < 1 || arguments->rank > LAST_AXIS || !arguments->n)
        return FAILED(INVALID_VALUE, "the rank is not 1, 2 or 3, or the sizes are missing");
    if (!arguments->inembed != !arguments->onembed)
        return FAILED(INVALID_VALUE, "only one of inembed and onembed is given");
    if (arguments->inembed && (arguments->istride <= 0 || arguments->ostride <= 0 || arguments->idist <= 0 ||
                               arguments->odist <= 0))
        return FAILED(INVALID_VALUE, "a stride or a distance is not positive");
    *problem = (Problem){arguments->kind, arguments->precision, arguments->rank};
    Outcome outcome = read_sizes(problem, arguments);
    if (outcome.status || !arguments->inembed)
        return outcome;
    problem->input = (Layout){arguments->istride, arguments->idist};
    problem->output = (Layout){arguments->ostride, arguments->odist};
    outcome = read_layout(problem, arguments->inembed, &problem->input);
    return outcome.status ? outcome : read_layout(problem, arguments->onembed, &problem->output);
}

/* ---- Views ---- */

static void set_pitches(View *view, int64_t stride, const int64_t *embed) {
    int64_t pitch = stride * element_size(view);
    for (int axis = LAST_AXIS; axis > 0; axis--) {
        view->pitch[axis] = pitch;
        pitch *= embed[axis];
    }
    view->pitch[0] = pitch;
}

size_t view_pack(View *view) {
    set_pitches(view, 1, view->count);
    return view->pitch[0] * view->count[0];
}

View problem_view(const Problem *problem, bool is_output, void *base, bool is_in_place) {
    const int64_t *count = problem->count, halved = count[LAST_AXIS] / 2 + 1;
    bool is_real = problem->kind == (is_output ? KIND_TO_REAL : KIND_FROM_REAL);
    View view = {
        base,
        problem->precision,
        is_real,
        {count[0], count[1], count[2], is_real || problem->kind == KIND_COMPLEX ? count[3] : halved}};
    const Layout *layout = is_output ? &problem->output : &problem->input;
    if (layout->stride) {
        set_pitches(&view, layout->stride, layout->embed);
        view.pitch[0] = count[0] > 1 ? layout->distance * element_size(&view) : 0;
    } else if (is_real && is_in_place) {
        set_pitches(&view, 1, (int64_t[]){0, count[1], count[2], 2 * halved});
    } else {
        view_pack(&view);
    }
    return view;
}

size_t view_span(const View *view) {
    size_t span = element_size(view);
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        span += (view->count[axis] - 1) * view->pitch[axis];
    return span;
}
