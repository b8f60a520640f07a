/* Works out when a GPU would do what a process has asked for. The host takes no time but for its waits.
 * Copies in one direction take turns, and kernels overlap as far as the card has room for their blocks. */
#include "cli/profile/profile.h"

enum { MAX_RUNNING = 32 };

typedef struct {
    uint64_t end;
    uint32_t number; /* one more than that of its row, once it has had work */
    const char *name;
} StreamState;

typedef struct {
    uint64_t end, legacy_end, blocking_end;
    uint64_t copy_ends[TRANSFER_KIND_COUNT];
    struct {
        uint64_t end;
        uint32_t share;
    } running[MAX_RUNNING];
} DeviceState;

typedef struct {
    Arena *arena;
    const TimelineRecord *timeline;
    Map streams, events; /* StreamStates both */
    DeviceState devices[MAX_DEVICES];
    uint64_t host;
    uint32_t row_count;
} Schedule;

static StreamState *state_of(Schedule *schedule, Map *states, uint64_t id) {
    StreamState *state = map_get(states, &id, sizeof id);
    if (!state)
        map_put(schedule->arena, states, &id, sizeof id, state = ARENA_NEW(schedule->arena, StreamState, 1));
    return state;
}

static uint64_t place_kernel(DeviceState *device, const Moment *moment, uint64_t start) {
    for (;;) {
        uint64_t next_end = UINT64_MAX, share = moment->share;
        size_t vacant = MAX_RUNNING;
        for (size_t index = 0; index < MAX_RUNNING; index++) {
            bool is_running = device->running[index].end > start;
            share += is_running ? device->running[index].share : 0;
            next_end = is_running ? smaller(next_end, device->running[index].end) : next_end;
            vacant = is_running ? vacant : index;
        }
        if (share <= WHOLE_SHARE && vacant < MAX_RUNNING) {
            device->running[vacant].end = start + moment->nanoseconds;
            device->running[vacant].share = moment->share;
            return start;
        }
        start = next_end;
    }
}

static uint64_t place_transfer(DeviceState *device, const Moment *moment, uint64_t start) {
    start = larger(start, device->copy_ends[moment->transfer]);
    device->copy_ends[moment->transfer] = start + moment->nanoseconds;
    return start;
}

static uint64_t awaited_end(Schedule *schedule, const Moment *moment) {
    switch (moment->kind) {
    case MOMENT_AWAIT_EVENT: return state_of(schedule, &schedule->events, moment->subject)->end;
    case MOMENT_AWAIT_STREAM: return state_of(schedule, &schedule->streams, moment->subject)->end;
    case MOMENT_AWAIT_DEVICE: return schedule->devices[moment->device].end;
    default: return 0;
    }
}

static MomentTimes schedule_moment(Profile *profile, Schedule *schedule, const Moment *moment) {
    DeviceState *device = &schedule->devices[moment->device];
    StreamState *stream = state_of(schedule, &schedule->streams, moment->stream);
    const uint64_t implied[] = {
        [STREAM_BLOCKING] = device->legacy_end, [STREAM_LEGACY] = device->blocking_end};
    uint64_t start = larger(larger(schedule->host, stream->end),
                            larger(implied[moment->manner], awaited_end(schedule, moment)));
    const KernelProfile *kernel =
        moment->kind == MOMENT_KERNEL
            ? map_get(&profile->kernels_by_id, &moment->subject, sizeof moment->subject)
            : NULL;
    const CallRecord *call = moment->kind == MOMENT_CALL ? &schedule->timeline->calls[moment->subject] : NULL;
    bool has_span = moment->kind == MOMENT_TRANSFER || ((kernel || call) && moment->nanoseconds);
    if (has_span) {
        start = (kernel || call ? place_kernel : place_transfer)(device, moment, start);
        stream->number = stream->number ? stream->number : ++schedule->row_count;
        LIST_PUSH(schedule->arena, profile->spans,
                  (Span){profile->process_count, moment->device, stream->number - 1, kernel, call,
                         stream->name, moment, start});
    }
    stream->end = start + moment->nanoseconds;
    device->end = larger(device->end, stream->end);
    if (moment->manner != STREAM_FREE)
        device->blocking_end = larger(device->blocking_end, stream->end);
    if (moment->manner == STREAM_LEGACY)
        device->legacy_end = stream->end;
    if (moment->kind == MOMENT_RECORD)
        state_of(schedule, &schedule->events, moment->subject)->end = stream->end;
    if (moment->is_awaited || moment->is_pageable || moment->stream == HOST_STREAM)
        schedule->host = stream->end;
    return (MomentTimes){start, stream->end, .has_span = has_span};
}

const MomentTimes *schedule_moments(Profile *profile, const TimelineRecord *timeline) {
    Schedule schedule = {profile->context->arena, timeline};
    const RangesRecord *ranges = &timeline->ranges;
    for (uint32_t index = 0; index < ranges->stream_count; index++)
        state_of(&schedule, &schedule.streams, ranges->streams[index].id)->name =
            ranges->text + ranges->streams[index].name;
    MomentTimes *times = ARENA_NEW(schedule.arena, MomentTimes, timeline->moment_count + 1);
    for (uint32_t index = 0; index < timeline->moment_count; index++) {
        uint64_t reached = times[index].reached;
        times[index] = schedule_moment(profile, &schedule, &timeline->moments[index]);
        times[index].reached = reached;
        times[index + 1].reached = larger(schedule.host, times[index].has_span ? times[index].end : reached);
    }
    return times;
}
