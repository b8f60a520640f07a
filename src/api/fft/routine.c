/* An execution as a routine: its operands, and the passes that are its steps. */
#include "api/fft/fft.h"

#include <stdlib.h>

typedef struct {
    Execution execution;
    Pass passes[AXIS_COUNT];
    uint32_t pass_count;
    void *host_memory;
    _Atomic bool lacks_memory;
} Run;

static View view_of(const Execution *execution, bool is_output) {
    return problem_view(&execution->transform->problem, is_output,
                        is_output ? execution->output : execution->input,
                        execution->input == execution->output);
}

/* ---- Operands ---- */

typedef struct {
    size_t count, pitch;
} Axis;

/* The axes that have more than one element, by rising pitch. The rest of the array gets single elements. */
static void sort_axes(const View *view, Axis axes[AXIS_COUNT]) {
    int count = 0;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        axes[axis] = (Axis){1, 0};
        if (view->count[axis] == 1)
            continue;
        int place = count++;
        for (; place > 0 && axes[place - 1].pitch > (size_t)view->pitch[axis]; place--)
            axes[place] = axes[place - 1];
        axes[place] = (Axis){view->count[axis], view->pitch[axis]};
    }
}

/* An operand has two axes besides its bytes. Axes that continue each other are one, and those that are left
 * over make several operands. */
static void list_view(Operands *operands, const char *name, OperandUse use, View view) {
    Axis sorted[AXIS_COUNT], joined[AXIS_COUNT + 1] = {{element_size(&view), 1}, {1}, {1}, {1}, {1}},
                                                 *last = joined;
    sort_axes(&view, sorted);
    for (const Axis *axis = sorted; axis < sorted + AXIS_COUNT && axis->count > 1; axis++)
        if (axis->pitch <= last->count * last->pitch && axis->pitch % last->pitch == 0)
            last->count += (axis->count - 1) * (axis->pitch / last->pitch);
        else
            *++last = *axis;
    for (size_t outer = 0; outer < joined[4].count; outer++)
        for (size_t inner = 0; inner < joined[3].count; inner++)
            operands_add(operands,
                         (Operand){name, use,
                                   (uintptr_t)view.base + outer * joined[4].pitch + inner * joined[3].pitch,
                                   joined[0].count, joined[1].count, joined[2].count, joined[1].pitch,
                                   joined[2].pitch});
}

static void list_operands(const void *data, Operands *operands) {
    const Execution *execution = data;
    const Transform *transform = execution->transform;
    bool overwrites_input =
        transform->problem.kind == KIND_TO_REAL && (transform->lines[1] || transform->lines[2]);
    list_view(operands, "idata", overwrites_input ? OPERAND_UPDATED : OPERAND_READ,
              view_of(execution, false));
    list_view(operands, "odata", OPERAND_WRITTEN, view_of(execution, true));
    if (execution->work_area && transform->rows)
        operands_add(operands, operand_of_bytes("workArea", OPERAND_WRITTEN, execution->work_area,
                                                work_area_size(&transform->problem)));
}

/* ---- Passes ---- */

static Pass *add_pass(Run *run, View from, View to, int axis) {
    const Execution *execution = &run->execution;
    Pass *pass = &run->passes[run->pass_count++];
    *pass = (Pass){from, to, axis, execution->transform->lines[axis], execution->is_inverse};
    return pass;
}

/* An array of the same shape, in the given memory or else the host's. */
static View temporary_like(Run *run, View view, void *memory) {
    size_t size = view_pack(&view);
    view.base = memory ? memory : (run->host_memory = malloc(size));
    run->lacks_memory = !view.base;
    return view;
}

static void add_folded_passes(Run *run, View input, View output) {
    const Execution *execution = &run->execution;
    int64_t rows = execution->transform->rows, columns = input.count[LAST_AXIS] / rows;
    input.count[LAST_AXIS - 1] = output.count[LAST_AXIS - 1] = rows;
    input.count[LAST_AXIS] = output.count[LAST_AXIS] = columns;
    input.pitch[LAST_AXIS - 1] = columns * input.pitch[LAST_AXIS];
    output.pitch[LAST_AXIS - 1] = output.pitch[LAST_AXIS];
    output.pitch[LAST_AXIS] *= rows;
    View between =
        temporary_like(run, input, execution->work_area ? library_storage(execution->work_area) : NULL);
    add_pass(run, input, between, LAST_AXIS - 1)->roots = execution->transform->roots;
    add_pass(run, between, output, LAST_AXIS);
}

/* Whether writing a line along the last axis may change another that has yet to be read. */
static bool lines_collide(const View *input, const View *output) {
    if (input->base + view_span(input) <= output->base || output->base + view_span(output) <= input->base)
        return false;
    bool are_alike = input->is_real == output->is_real && input->pitch[LAST_AXIS] == output->pitch[LAST_AXIS];
    int64_t reach = larger(input->count[LAST_AXIS] * input->pitch[LAST_AXIS],
                           output->count[LAST_AXIS] * output->pitch[LAST_AXIS]);
    for (int axis = 0; axis < LAST_AXIS; axis++)
        if (input->count[axis] > 1 &&
            (input->pitch[axis] != output->pitch[axis] || (!are_alike && input->pitch[axis] < reach)))
            return true;
    return input->base != output->base;
}

static void add_outer_passes(Run *run, View spectrum) {
    for (int axis = LAST_AXIS - 1; axis > 0; axis--)
        if (run->execution.transform->lines[axis])
            add_pass(run, spectrum, spectrum, axis);
}

/* The outer axes are done in place on the complex side. So a transform to real numbers overwrites its input,
 * as it does on a GPU. */
static void add_passes(Run *run) {
    View input = view_of(&run->execution, false), output = view_of(&run->execution, true);
    input.base = library_storage(input.base);
    output.base = library_storage(output.base);
    if (run->execution.transform->rows) {
        add_folded_passes(run, input, output);
        return;
    }
    if (output.is_real)
        add_outer_passes(run, input);
    if (lines_collide(&input, &output)) {
        View copy = temporary_like(run, input, NULL);
        add_pass(run, input, copy, LAST_AXIS)->line = NULL;
        input = copy;
    }
    add_pass(run, input, output, LAST_AXIS);
    if (!output.is_real)
        add_outer_passes(run, output);
}

/* ---- The routine ---- */

static int64_t plan_step(void *data, uint32_t step) {
    Run *run = data;
    if (step == 0)
        add_passes(run);
    if (run->lacks_memory) {
        report("the host lacks the memory for a transform of cuFFT");
        return ROUTINE_FAILS;
    }
    return step < run->pass_count ? pass_part_count(&run->passes[step]) : ROUTINE_ENDS;
}

static void run_part(void *data, uint32_t step, uint64_t part) {
    Run *run = data;
    if (!pass_run_part(&run->passes[step], part))
        run->lacks_memory = true;
}

static void hold(void *data) {
    ((Run *)data)->execution.transform->references++;
}

static void release(void *data) {
    Run *run = data;
    transform_release(run->execution.transform);
    free(run->host_memory);
}

cudaError_t execution_submit(const char *function, cudaStream_t stream, Execution execution) {
    static const RoutineType type = {list_operands, plan_step, run_part, hold, release};
    const Problem *problem = &execution.transform->problem;
    Run run = {execution};
    Routine routine = {&type,
                       function,
                       &run,
                       sizeof run,
                       .operations = execution.transform->operations,
                       .unit = problem->precision == PRECISION_DOUBLE ? UNIT_F64 : UNIT_F32};
    for (int index = 0; index < problem->rank; index++)
        routine.sizes[index] = problem->count[AXIS_COUNT - problem->rank + index];
    routine.sizes[problem->rank] = problem->count[0] > 1 ? problem->count[0] : 0;
    return library_submit(stream, routine);
}
