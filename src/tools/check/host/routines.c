/* The calls of libraries: whether their operands stay inside live objects and have been written, and what
 * they race with. */
#include "tools/check/host/host.h"

#include <inttypes.h>
#include <string.h>

Text routine_text(const char *function) {
    return text_format("%.*s", (int)strcspn(function, "_"), function);
}

static Span span_of(const Task *task, const Operand *operand) {
    Span span =
        span_make(&task->actor, (Place){operand->address, operand->row_pitch, operand->slice_pitch},
                  (Extent){operand->width, operand->height, operand->depth}, operand->use >= OPERAND_WRITTEN);
    span.end = operand->address + operand_span(operand);
    return span;
}

/* ---- Bounds and lives ---- */

static void report_operand(const Span *span, const Operand *operand, const Object *object, bool is_dead) {
    uint64_t size = span->end - operand->address;
    Text shape =
        span_row_count(span) == 1
            ? text_of_bytes(size)
            : text_format("%" PRIu64 " times %s, %s apart", span_row_count(span),
                          text_of_bytes(operand->width).text, text_of_bytes(operand->row_pitch).text);
    Text what = text_format("%s %s %s (%s)", routine_text(span->actor.function).text,
                            span->writes ? "writes" : "reads", operand->name, shape.text);
    Attempt attempt = {
        what.text, {"called", .host = span->actor.stack}, span->actor.stack, operand->address, size};
    if (is_dead)
        report_dead(&attempt, object);
    else
        report_outside(&attempt, object,
                       "compare its counts, leading dimension and strides with the size of the allocation");
}

/* The object in which it starts, unless that has gone. Reports what is wrong with it. */
static Object *admit(const Task *task, const Span *span, const Operand *operand, bool is_reached) {
    Object *object = object_at(operand->address);
    bool is_gone = object && object->is_freed && !object->death;
    if (!object || (is_gone && object->allocation.kind == MEMORY_REGISTERED)) {
        /* Memory that the program has mapped itself has no object. */
        const Object *near = memory_is_ours(operand->address) ? object_nearest(operand->address, NULL) : NULL;
        if (!is_reached || (near && near->allocation.address / GRANULE == operand->address / GRANULE))
            report_operand(span, operand, near, false);
        return NULL;
    }
    if (!object_lives_for(object, task))
        report_operand(span, operand, object, true);
    else if (span->end > object_end(object))
        report_operand(span, operand, object, false);
    return is_gone ? NULL : object;
}

/* ---- Written bytes ---- */

/* Padding is often computed with and then dropped, so it is an error only if nothing at all was written. */
static void check_written(const Span *span, const Operand *operand, const Object *object) {
    if (object->is_written || span_is_written(span, object, true) || kernel_error_was_found())
        return;
    bool is_partly_written = !span_is_written(span, object, false);
    FindingKey key = {FINDING_UNINITIALIZED, is_partly_written, span->actor.stack, operand->name};
    if (!finding_count(key, 1))
        return;
    Text message =
        text_format("%s reads %s, %s, in %s", routine_text(span->actor.function).text, operand->name,
                    is_partly_written ? "a part of which nothing wrote" : "which nothing wrote",
                    object_text(object).text);
    Finding finding = {
        FINDING_UNINITIALIZED, is_partly_written, message.text,
        is_partly_written ? "compare its counts, leading dimension and strides with what was filled"
        : span->writes    ? "the call adds to what is there: clear it first, or let its factor be 0"
                          : "fill it first, and see whether the call was given the right pointer"};
    finding_add(&finding, (Witness){"called", .host = span->actor.stack});
    finding_add_object(&finding, object);
    finding_describe(key, &finding);
}

static void note_operand(void *note, const Operand *operand, bool is_reached) {
    Task *task = note;
    Span span = span_of(task, operand);
    checker_lock();
    Object *object = admit(task, &span, operand, is_reached);
    if (object)
        object_hold(object, task, NULL);
    if (object && span.end <= object_end(object)) {
        if (tracking.races)
            span_enter(object, task, span);
        if (tracking.values && (operand->use == OPERAND_READ || operand->use == OPERAND_UPDATED))
            check_written(&span, operand, object);
        if (tracking.values && span.writes)
            span_set_written(&span, object);
    } else if (object && tracking.values && span.writes) {
        object->is_written = true; /* one report is enough */
    }
    checker_unlock();
}

/* ---- The host's accesses ---- */

static bool arm_operand(const Operand *operand, void *task) {
    Span span = span_of(task, operand);
    Object *object = object_at(operand->address);
    if (object && span.end <= object_end(object))
        pages_arm(object, task, operand->address, span.end, span.writes);
    return false;
}

void routine_submit(Task *task) {
    routine_list(&task->operation.routine, arm_operand, task);
}

void routines_install(void) {
    hooks.operand_used = note_operand;
}
