/* Joins the processes' trees of ranges, and lays each visit over the work that was submitted during it. */
#include "cli/profile/profile.h"

#include <string.h>

enum { MAX_ROWS = 96 };

static Range *add_range(Profile *profile, Range *parent, const RangesRecord *record,
                        const RangeRecord *more) {
    Arena *arena = profile->context->arena;
    const char *domain = record->text + more->domain, *name = record->text + more->name;
    const char *key =
        arena_format(arena, "%p %u %zu %s%s", (void *)parent, more->kind, strlen(domain), domain, name);
    Range *range = map_get(&profile->ranges_by_key, key, strlen(key));
    if (!range) {
        range = ARENA_NEW(arena, Range, 1);
        *range = (Range){domain, name, more->kind, parent->level + 1};
        map_put(arena, &profile->ranges_by_key, key, strlen(key), range);
        LIST_PUSH(arena, parent->children, range);
    }
    for (RangeFigure figure = 0; figure < RANGE_FIGURE_COUNT; figure++)
        range->figures[figure] += more->figures[figure];
    return range;
}

/* The host takes no time, so a visit without work has no length. */
static RangeSpan place_visit(const TimelineRecord *timeline, const MomentTimes *times, const Visit *visit) {
    RangeSpan span = {.start = UINT64_MAX};
    for (uint32_t index = visit->first_moment; index < smaller(visit->end_moment, timeline->moment_count);
         index++) {
        if (!times[index].has_span || (visit->thread && visit->thread != timeline->moments[index].thread))
            continue;
        span.start = smaller(span.start, times[index].start);
        span.end = larger(span.end, times[index].end);
    }
    if (span.start == UINT64_MAX)
        span.start = span.end = times[visit->first_moment].reached;
    return span;
}

/* The row of its depth, or the next that is free. */
static void add_to_row(Profile *profile, uint64_t row_ends[MAX_ROWS], const Range *range, RangeSpan span) {
    span.range = range;
    span.process = profile->process_count;
    span.row = range->level - 1;
    bool has_length = span.end > span.start;
    while (has_length && span.row < MAX_ROWS && row_ends[span.row] > span.start)
        span.row++;
    if (span.row >= MAX_ROWS) {
        profile->omitted_spans++;
        return;
    }
    row_ends[span.row] = has_length ? span.end : row_ends[span.row];
    LIST_PUSH(profile->context->arena, profile->range_spans, span);
}

void add_ranges(Profile *profile, const TimelineRecord *timeline, const MomentTimes *times) {
    const RangesRecord *record = &timeline->ranges;
    Range **ranges = ARENA_NEW(profile->context->arena, Range *, record->count + 1);
    ranges[0] = &profile->root;
    for (uint32_t index = 1; index <= record->count; index++)
        ranges[index] =
            add_range(profile, ranges[record->items[index].parent], record, &record->items[index]);
    uint64_t row_ends[MAX_ROWS] = {0};
    /* Started ranges come last, so that they do not get between a parent and its children. */
    for (int is_started = 0; is_started < 2; is_started++)
        for (const Visit *visit = record->visits; visit < record->visits + record->visit_count; visit++)
            if ((ranges[visit->range]->kind == RANGE_STARTED) == is_started)
                add_to_row(profile, row_ends, ranges[visit->range], place_visit(timeline, times, visit));
    profile->omitted_spans += record->omitted_visits;
    profile->omitted_ranges += record->omitted_count;
    profile->stray_ends += record->stray_ends;
}

void list_ranges(Profile *profile, const Range *parent) {
    for (uint32_t index = 0; index < parent->children.count; index++) {
        LIST_PUSH(profile->context->arena, profile->ranges, parent->children.items[index]);
        list_ranges(profile, parent->children.items[index]);
    }
}
