/* The estimated timeline in the JSON trace format that Perfetto and Chrome open. Its times are microseconds.
 */
#include "cli/profile/profile.h"

#include <string.h>

static json_t *naming(const char *what, int process, int thread, const char *name) {
    return json_pack("{ss ss si si s{so}}", "ph", "M", "name", what, "pid", process, "tid", thread, "args",
                     "name", text_value(name));
}

static json_t *event_value(const char *name, const char *category, uint64_t start, uint64_t length,
                           json_t *details) {
    return json_pack("{ss so ss sf sf so}", "ph", "X", "name", text_value(name), "cat", category, "ts",
                     (double)start / 1000, "dur", (double)length / 1000, "args", details);
}

static json_t *span_event(Arena *arena, const Span *span) {
    const Moment *moment = span->moment;
    json_t *details = span->kernel ? json_pack("{so}", "signature", text_value(span->kernel->signature))
                      : span->call ? json_pack("{ss}", "duration", "a roofline bound")
                                   : json_pack("{sI sb}", "bytes", (json_int_t)moment->subject, "pageable",
                                               moment->is_pageable);
    return event_value(span_name(arena, span),
                       span->kernel ? "kernel"
                       : span->call ? "library"
                                    : "transfer",
                       span->start, moment->nanoseconds, details);
}

static json_t *range_event(Arena *arena, const RangeSpan *span) {
    bool is_mark = span->range->kind == RANGE_MARK;
    json_t *event = event_value(range_name(arena, span->range), is_mark ? "mark" : "range", span->start,
                                span->end - span->start, json_object());
    if (is_mark) {
        json_object_set_new(event, "ph", json_string("i"));
        json_object_del(event, "dur");
    }
    return event;
}

typedef struct {
    const Profile *profile;
    json_t *events;
    Map threads;
} Trace;

/* A process's ranges are shown like one more of its devices. */
enum { RANGE_GROUP = MAX_DEVICES, GROUP_COUNT };

/* Perfetto takes 0 for the idle thread, and wants a thread's number to be unique among all processes. */
static void add_event(Trace *trace, uint32_t of_process, uint32_t group, const char *row, json_t *event) {
    Arena *arena = trace->profile->context->arena;
    int process = (int)(of_process * GROUP_COUNT + group + 1);
    uintptr_t thread = (uintptr_t)map_get(&trace->threads, row, strlen(row));
    if (!thread) {
        thread = trace->profile->process_count * GROUP_COUNT + trace->threads.count + 1;
        map_put(arena, &trace->threads, row, strlen(row), (void *)thread);
        const char *name = group == RANGE_GROUP ? "NVTX" : arena_format(arena, "GPU %u", group);
        json_array_append_new(trace->events, naming("process_name", process, 0,
                                                    arena_format(arena, "%s, estimated for the %s", name,
                                                                 trace->profile->model.key)));
        json_array_append_new(trace->events, naming("thread_name", process, (int)thread, row));
    }
    json_object_update_new(event, json_pack("{si si}", "pid", process, "tid", (int)thread));
    json_array_append_new(trace->events, event);
}

void write_profile_trace(Profile *profile, FILE *file) {
    Arena *arena = profile->context->arena;
    Trace trace = {profile, json_array()};
    for (uint32_t index = 0; index < profile->spans.count; index++) {
        const Span *span = &profile->spans.items[index];
        add_event(&trace, span->process, span->device, stream_name(arena, profile, span),
                  span_event(arena, span));
    }
    for (uint32_t index = 0; index < profile->range_spans.count; index++) {
        const RangeSpan *span = &profile->range_spans.items[index];
        add_event(&trace, span->process, RANGE_GROUP, range_row_name(arena, profile, span),
                  range_event(arena, span));
    }
    write_document(json_pack("{so ss s{sI}}", "traceEvents", trace.events, "displayTimeUnit", "ns",
                             "otherData", "omitted_events", (json_int_t)profile->omitted_spans),
                   file);
}
