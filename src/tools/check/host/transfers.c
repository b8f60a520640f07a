/* Copies and fills: whether they stay inside live objects, and what they leave written. */
#include "tools/check/host/host.h"

/* One end of a copy, or the target of a fill. */
typedef struct {
    Span span;
    Object *object; /* NULL in pageable memory, and where the access is wrong */
} End;

typedef struct {
    End ends[2]; /* the target first */
    uint32_t count;
} Ends;

static Ends ends_of(const Operation *operation, const Actor *actor) {
    if (operation->kind == OPERATION_FILL)
        return (Ends){{{span_make(actor, operation->fill.target, operation->fill.extent, true)}}, 1};
    const Copy *copy = &operation->copy;
    return (Ends){{{span_make(actor, copy->target, copy->extent, true)},
                   {span_make(actor, copy->source, copy->extent, false)}},
                  2};
}

static void report_span(const Span *span, const Object *object, bool is_dead) {
    uint64_t size = span->end - span->place.address;
    Text what = text_format("a %s of %s",
                            span->actor.role == ROLE_FILL ? "memset"
                            : span->writes                ? "copy's write"
                                                          : "copy's read",
                            text_of_bytes(size).text);
    Attempt attempt = {
        what.text, {"requested", .host = span->actor.stack}, span->actor.stack, span->place.address, size};
    if (is_dead)
        report_dead(&attempt, object);
    else
        report_outside(&attempt, object, "sizes count bytes: compare this one with that of the allocation");
}

/* Other causes, such as a wrong direction, are left to the report of the failed call. */
static void note_refused(const Operation *operation) {
    Ends ends = ends_of(operation, &(Actor){operation->kind == OPERATION_FILL ? ROLE_FILL : ROLE_COPY,
                                            .stack = host_stack_here()});

    checker_lock();
    for (const End *end = ends.ends; end < ends.ends + ends.count; end++) {
        uint64_t address = end->span.place.address;
        const Object *object = memory_is_ours(address) ? object_nearest(address, NULL) : object_at(address);
        if (!object || (object->is_freed && object->allocation.kind == MEMORY_REGISTERED))
            continue;
        bool starts_inside = address - object->allocation.address < object->allocation.size;
        bool is_dead = object->is_freed && starts_inside;
        if (is_dead || !starts_inside || end->span.end - address > object_end(object) - address)
            report_span(&end->span, object, is_dead);
    }
    checker_unlock();
}

/* Unregistered memory is pageable again, and a mapping may lie where an object was. */
static Object *object_of_span(const Span *span) {
    Object *object = extent_is_empty(span->extent) ? NULL : object_at(span->place.address);
    return object && span->end <= object_end(object) && (!object->is_freed || object->death) ? object : NULL;
}

void transfer_submit(Task *task) {
    Ends ends = ends_of(&task->operation, &task->actor);
    for (const End *end = ends.ends; end < ends.ends + ends.count; end++) {
        Object *object = object_of_span(&end->span);
        if (object && !object_lives_for(object, task))
            report_span(&end->span, object, true);
        else if (object)
            pages_arm(object, task, end->span.place.address, end->span.end, end->span.writes);
    }
}

/* ---- Written bytes ---- */

static uint64_t row_offset(const End *end, uint64_t row) {
    return span_row(&end->span, row) - end->object->allocation.address;
}

static void copy_unwritten(const End *target, const End *source, uint64_t row) {
    uint64_t width = target->span.extent.width;
    for (uint64_t done = 0; done < width; done += 64) {
        uint64_t size = smaller(width - done, 64), start = row_offset(target, row) + done;
        uint64_t unwritten = unwritten_bytes(source->object, row_offset(source, row) + done, size);
        written_set(target->object, start, size, unwritten != low_bits(size));
        for (; unwritten && unwritten != low_bits(size); unwritten &= unwritten - 1)
            written_set(target->object, start + __builtin_ctzll(unwritten), 1, false);
    }
}

/* The size of an unwritten tail that one more block would have filled, if each thread so far has written as
 * much as the others; else 0. */
static uint64_t tail_of_short_grid(const End *source) {
    const Object *object = source->object;
    uint64_t size = source->span.extent.width, threads = object->writer_blocks * object->writer_threads;
    if (!threads || span_row_count(&source->span) > 1 || row_offset(source, 0))
        return 0;
    uint64_t share = size / threads, tail = size % threads;
    /* The tail may be longer than a byte for each thread. */
    for (; share && tail < share * object->writer_threads; share--, tail += threads)
        if (tail && written_is(object, size - tail, tail, false) && written_is(object, 0, size - tail, true))
            return tail;
    return 0;
}

/* Padding, and a result that is shorter than its buffer, are copied every day. So we warn only of a copy of
 * nothing else, and of what a grid leaves that was rounded down. */
static void warn_of_holes(const End *source) {
    const Span *span = &source->span;
    uint64_t tail = tail_of_short_grid(source);
    FindingKey key = {FINDING_UNINITIALIZED, 0, span->actor.stack};
    if (kernel_error_was_found() || !(tail || span_is_written(span, source->object, false)) ||
        !finding_count(key, 1))
        return;
    Text message = text_format("a copy to the host reads %s that nothing wrote, %s %s",
                               text_of_bytes(tail ? tail : span->extent.width * span_row_count(span)).text,
                               tail ? "at the end of" : "from", object_text(source->object).text);
    Finding finding = {
        FINDING_UNINITIALIZED, true, message.text,
        tail ? "round the number of blocks up: (n + threads - 1) / threads"
             : "see whether the kernel that should fill it has run, and was given this pointer"};
    finding_add(&finding, (Witness){"copied", .host = span->actor.stack});
    finding_add_object(&finding, source->object);
    finding_describe(key, &finding);
}

static void move_written(const End *target, const End *source) {
    bool has_holes = source->object && !span_is_written(&source->span, source->object, true);
    Object *object = target->object;
    if (has_holes && (!object || object_is_for_host(object)) && !target->span.place.is_from_kernel)
        warn_of_holes(source);
    if (object && (!has_holes || object_is_for_host(object)))
        span_set_written(&target->span, object);
    else if (object && !object->is_exposed)
        for (uint64_t row = 0; row < span_row_count(&target->span); row++)
            copy_unwritten(target, source, row);
}

void transfer_start(Task *task) {
    Ends ends = ends_of(&task->operation, &task->actor);
    for (End *end = ends.ends; end < ends.ends + ends.count; end++) {
        end->object = object_of_span(&end->span);
        if (!end->object)
            continue;
        if (!object_lives_for(end->object, task))
            report_span(&end->span, end->object, true);
        object_hold(end->object, task, NULL);
        if (tracking.races)
            span_enter(end->object, task, end->span);
    }
    if (tracking.races && ends.ends[0].object && ends.ends[0].object == ends.ends[1].object)
        spans_check_overlap(ends.ends[0].object, &ends.ends[0].span, &ends.ends[1].span);
    if (tracking.values)
        move_written(&ends.ends[0], &ends.ends[1]);
}

void transfers_install(void) {
    hooks.transfer_refused = note_refused;
}
