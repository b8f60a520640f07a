/* Races of copies, fills, routines and the host. These touch whole ranges, so an object keeps them in a list,
 * and has records for its words only where kernels have been. */
#include "tools/check/host/host.h"

enum { MAX_SPANS = 256 };

static uint64_t sequence, forgotten, forgotten_of_host;

void spans_forget(bool only_of_host) {
    *(only_of_host ? &forgotten_of_host : &forgotten) = sequence;
}

Span span_make(const Actor *actor, Place place, Extent extent, bool writes) {
    uint64_t end = place.address + extent.width + (extent.height - 1) * place.row_pitch +
                   (extent.depth - 1) * place.slice_pitch;
    return (Span){*actor, place, extent, end, .writes = writes};
}

uint64_t span_row(const Span *span, uint64_t row) {
    return span->place.address + row / span->extent.height * span->place.slice_pitch +
           row % span->extent.height * span->place.row_pitch;
}

bool span_is_written(const Span *span, const Object *object, bool is_written) {
    for (uint64_t row = 0; row < span_row_count(span); row++)
        if (!written_is(object, span_row(span, row) - object->allocation.address, span->extent.width,
                        is_written))
            return false;
    return true;
}

void span_set_written(const Span *span, Object *object) {
    if (object->is_exposed)
        return;
    for (uint64_t row = 0; row < span_row_count(span); row++)
        written_set(object, span_row(span, row) - object->allocation.address, span->extent.width, true);
    if (span->extent.width * span_row_count(span) == object->allocation.size)
        object->is_written = true;
}

/* The first address from `start` up to `end` that the span covers, or 0. */
static uint64_t first_covered(const Span *span, uint64_t start, uint64_t end) {
    uint64_t low = 0, high = span_row_count(span);
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        if (span_row(span, middle) + span->extent.width <= start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < span_row_count(span) && span_row(span, low) < end ? larger(span_row(span, low), start) : 0;
}

static uint64_t first_in_common(const Span *left, const Span *right) {
    uint64_t found = 0;
    if (left->end <= right->place.address || right->end <= left->place.address)
        return 0;
    for (uint64_t row = 0; !found && row < span_row_count(left); row++)
        found = first_covered(right, span_row(left, row), span_row(left, row) + left->extent.width);
    return found;
}

void spans_check_overlap(const Object *object, const Span *target, const Span *source) {
    uint64_t address = target->place.address == source->place.address ? 0 : first_in_common(target, source);
    Racer writer = {&target->actor, .writes = true}, reader = {&source->actor};
    if (address)
        race_report(&reader, &writer, RACE_OF_OVERLAP, object, address);
}

static bool is_forgotten(const Span *span) {
    return span->sequence <=
           (span->actor.role == ROLE_HOST ? larger(forgotten, forgotten_of_host) : forgotten);
}

static bool may_race(const Span *span, const Task *task, bool writes) {
    return (span->writes || writes) && !is_forgotten(span) && !actor_precedes(&span->actor, task) &&
           !(span->actor.role == ROLE_HOST && task->meets_host);
}

static Racer racer_of_span(const Span *span) {
    return (Racer){&span->actor, .writes = span->writes};
}

void spans_admit(const Object *object, const Task *task, const Racer *racer, uint64_t address, uint64_t size,
                 uint64_t range[2]) {
    for (const Span *span = object->spans; span < object->spans + object->span_count; span++) {
        if (!may_race(span, task, racer->writes))
            continue;
        if (span->end <= address)
            range[0] = larger(range[0], span->end);
        else
            range[1] = smaller(range[1], span->place.address);
        Racer earlier = racer_of_span(span);
        if (first_covered(span, address, address + size))
            race_report(&earlier, racer, race_cause_between(&span->actor, &task->actor), object, address);
    }
}

/* ---- A new span ---- */

static bool check_record(const Object *object, const Task *task, const Span *span, Record record,
                         uint64_t address) {
    Owner owner = history_owner(record_serial(record));
    if (!owner.launch || actor_precedes(&owner.launch->actor, task))
        return false;
    Racer earlier = racer_of_record(record, owner), later = racer_of_span(span);
    if (earlier.site && earlier.site->is_signal)
        return false;
    race_report(&earlier, &later, race_cause_between(earlier.actor, later.actor), object, address);
    return true;
}

/* Says whether it found a race. One is enough for a span. */
static bool check_row(const Object *object, const Task *task, const Span *span, uint64_t start) {
    uint64_t end = start + span->extent.width;
    Record horizon = record_at(task->horizon);
    Racer racer = racer_of_span(span);
    if (span->writes && marks_may_race(object, task) && marks_check(object, task, &racer, start, end))
        return true;
    for (size_t plane = 0; plane < PLANE_COUNT; plane++) {
        for (uint64_t word = start / WORD_SIZE; word * WORD_SIZE < end; word++) {
            Record record = object->planes[plane][word];
            if (record >= horizon && (span->writes || record & RECORD_WRITES) &&
                record & bytes_of_word(word, start, end) &&
                check_record(object, task, span, record,
                             object->allocation.address + larger(word * WORD_SIZE, start)))
                return true;
        }
    }
    return false;
}

static void check_records(const Object *object, const Task *task, const Span *span) {
    if ((span->writes ? object->latest_access : object->latest_write) < task->horizon)
        return;
    for (uint64_t row = 0; row < span_row_count(span); row++)
        if (check_row(object, task, span, span_row(span, row) - object->allocation.address))
            return;
}

/* Whatever would race with the older one races with the newer one too, or has been compared already. */
static bool is_outdated(const Span *span, const Task *task, const Span *newer) {
    if (is_forgotten(span))
        return true;
    return span_row_count(newer) == 1 && newer->writes >= span->writes &&
           newer->place.address <= span->place.address && span->end <= newer->end &&
           actor_precedes(&span->actor, task);
}

void span_enter(Object *object, const Task *task, Span span) {
    span.sequence = ++sequence;
    check_records(object, task, &span);
    uint32_t kept = 0;
    for (uint32_t index = object->span_count == MAX_SPANS; index < object->span_count; index++) {
        const Span *old = &object->spans[index];
        uint64_t address = may_race(old, task, span.writes) ? first_in_common(&span, old) : 0;
        Racer earlier = racer_of_span(old), later = racer_of_span(&span);
        if (address)
            race_report(&earlier, &later, race_cause_between(&old->actor, &span.actor), object, address);
        if (!is_outdated(old, task, &span))
            object->spans[kept++] = *old;
    }
    object->spans = heap_resize(object->spans, (kept + 1) * sizeof span);
    object->spans[kept] = span;
    object->span_count = kept + 1;
    objects_generation++;
}
