/* Notes what the program asks of its streams, in its own order. The command works out when a GPU would do it.
 */
#include "base/float_state.h"
#include "tools/profile/internal.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TimelineRecord *timeline;

TimelineRecord *timeline_lock(void) {
    pthread_mutex_lock(&lock);
    if (!timeline)
        timeline = map_record(TIMELINE_FILE_PREFIX, "", 0, sizeof *timeline);
    return timeline;
}

void timeline_unlock(void) {
    pthread_mutex_unlock(&lock);
}

/* With the lock. NULL if there is no room. A wait that repeats the moment before it says nothing new. */
static Moment *add_moment(const Context *context, Moment moment) {
    const Device *device = context_device(context);
    if (!*timeline->device)
        snprintf(timeline->device, sizeof timeline->device, "%s", device->model.key);
    moment.device = (uint8_t)device->ordinal;
    Moment *next = &timeline->moments[timeline->moment_count];
    bool is_work = moment.kind <= MOMENT_TRANSFER;
    if (!is_work && timeline->moment_count && memcmp(next - 1, &moment, sizeof moment) == 0)
        return NULL;
    if (timeline->moment_count == MAX_MOMENTS) {
        timeline->omitted_count += is_work;
        return NULL;
    }
    *next = moment;
    timeline->moment_count++;
    return next;
}

static Moment *note_moment(const Context *context, Moment moment) {
    timeline_lock();
    Moment *added = add_moment(context, moment);
    timeline_unlock();
    return added;
}

/* ---- Transfers ---- */

typedef enum { SIDE_DEVICE, SIDE_PINNED, SIDE_PAGEABLE } Side;

static Side side_of(Place place) {
    Allocation allocation;
    if (!memory_find(place.address, &allocation))
        return SIDE_PAGEABLE;
    return allocation.kind == MEMORY_DEVICE || allocation.kind == MEMORY_MANAGED ? SIDE_DEVICE : SIDE_PINNED;
}

static void note_transfer(const Context *context, const Operation *operation, Moment moment,
                          const Scope *scope) {
    Extent extent = operation->kind == OPERATION_COPY ? operation->copy.extent : operation->fill.extent;
    moment.kind = MOMENT_TRANSFER;
    moment.transfer = TRANSFER_FILL;
    moment.subject = extent.width * extent.height * extent.depth;
    if (operation->kind == OPERATION_COPY) {
        Side target = side_of(operation->copy.target), source = side_of(operation->copy.source);
        moment.is_pageable = target == SIDE_PAGEABLE || source == SIDE_PAGEABLE;
        moment.transfer = target == SIDE_DEVICE
                              ? (source == SIDE_DEVICE ? TRANSFER_ON_DEVICE : TRANSFER_TO_DEVICE)
                              : (source == SIDE_DEVICE ? TRANSFER_TO_HOST : TRANSFER_ON_HOST);
    }
    Speeds speeds = speeds_of(&context_device(context)->model);
    moment.nanoseconds =
        (uint64_t)transfer_nanoseconds(&speeds, moment.transfer, moment.is_pageable, moment.subject);
    timeline_lock();
    add_moment(context, moment);
    Transfers *sum = &timeline->transfers[moment.transfer][moment.is_pageable];
    *sum = (Transfers){sum->count + 1, sum->bytes + moment.subject, sum->nanoseconds + moment.nanoseconds};
    scope_charge(
        &timeline->ranges, scope,
        (uint64_t[RANGE_FIGURE_COUNT]){
            [RANGE_TRANSFERS] = 1, [RANGE_BYTES] = moment.subject, [RANGE_NANOSECONDS] = moment.nanoseconds});
    timeline_unlock();
}

/* ---- Hooks ---- */

static StreamManner manner_of(const Stream *stream) {
    const StreamInfo *info = stream_info(stream);
    return stream == stream_legacy(info->context) ? STREAM_LEGACY
           : info->is_blocking                    ? STREAM_BLOCKING
                                                  : STREAM_FREE;
}

/* For work whose figures are known only when it ends. */
static ProfiledLaunch *create_note(Context *context, const Operation *operation, Moment moment, Scope scope) {
    ProfiledLaunch *note = heap_allocate(sizeof *note);
    *note = (ProfiledLaunch){.context = context,
                             .stream = moment.stream,
                             .scope = scope,
                             .is_launch = operation->kind == OPERATION_LAUNCH};
    if (note->is_launch && operation->launch.kernel->note) {
        note->moment = note_moment(context, moment);
        launch_begin(note, &operation->launch);
    } else if (operation->kind == OPERATION_ROUTINE) {
        note->speeds = speeds_of(&context_device(context)->model);
        note->call =
            (ProfiledCall){find_call(timeline_lock(), &operation->routine), operation->routine.operations};
        if (note->call.record) {
            moment.kind = MOMENT_CALL;
            moment.subject = note->call.record - timeline->calls;
            /* One that waits for others must be able to run beside them. */
            moment.share = operation->routine.type->waits ? 0 : WHOLE_SHARE;
            note->moment = add_moment(context, moment);
        }
        timeline_unlock();
    }
    return note;
}

static void *note_work(const Submitted *submitted) {
    const Operation *operation = submitted->operation;
    const ProfiledLaunch *parent = submitted->parent;
    const StreamInfo *stream = submitted->stream ? stream_info(submitted->stream) : NULL;
    Context *context = stream ? stream->context : parent ? parent->context : NULL;
    if (!context && operation->kind == OPERATION_LAUNCH)
        context = operation->launch.kernel->context;
    if (!context)
        return NULL;
    pthread_mutex_lock(&lock);
    Scope scope = scope_create(parent ? &parent->scope : NULL);
    pthread_mutex_unlock(&lock);
    Moment moment = {.is_awaited = submitted->is_awaited,
                     .manner = stream ? manner_of(submitted->stream) : STREAM_FREE,
                     .stream = stream   ? stream->id
                               : parent ? parent->stream
                                        : 0,
                     .thread = scope.thread};
    ProfiledLaunch *note = NULL;
    fenv_t theirs = float_state_reset();
    if (operation->kind == OPERATION_COPY || operation->kind == OPERATION_FILL) {
        note_transfer(context, operation, moment, &scope);
    } else if (operation->kind == OPERATION_RECORD || operation->kind == OPERATION_WAIT) {
        moment.kind = operation->kind == OPERATION_RECORD ? MOMENT_RECORD : MOMENT_AWAIT_EVENT;
        moment.subject = (uintptr_t)operation->event;
        note_moment(context, moment);
    } else if (operation->kind == OPERATION_LAUNCH || operation->kind == OPERATION_ROUTINE ||
               operation->kind == OPERATION_CHOICE) {
        note = create_note(context, operation, moment, scope);
    }
    fesetenv(&theirs);
    if (!note)
        free(scope.ranges);
    return note;
}

static void note_start(void *note) {
    ((ProfiledLaunch *)note)->has_started = true;
}

static void note_end(void *note) {
    ProfiledLaunch *work = note;
    uint64_t figures[RANGE_FIGURE_COUNT] = {[RANGE_LAUNCHES] = work->is_launch && work->has_started,
                                            [RANGE_CALLS] = work->call.record && work->has_started,
                                            [RANGE_NANOSECONDS] = launch_end(work)};
    pthread_mutex_lock(&lock);
    if (figures[RANGE_CALLS])
        figures[RANGE_NANOSECONDS] = figures[RANGE_CALL_NANOSECONDS] =
            record_call(&work->call, &work->speeds);
    if (work->scope.count)
        scope_charge(&timeline->ranges, &work->scope, figures);
    if (work->moment)
        work->moment->nanoseconds = figures[RANGE_NANOSECONDS];
    pthread_mutex_unlock(&lock);
    free(work->scope.ranges);
    free(work);
}

static void note_following(Stream *stream, Stream *other, uint64_t count) {
    const StreamInfo *info = stream_info(stream), *followed = stream_info(other);
    /* A moment of its own makes the other catch up with the streams that it follows implicitly. */
    if (count == UINT64_MAX && manner_of(other) != STREAM_FREE)
        note_moment(followed->context, (Moment){MOMENT_AWAIT_STREAM, .manner = manner_of(other),
                                                .stream = followed->id, .subject = followed->id});
    note_moment(info->context, (Moment){MOMENT_AWAIT_STREAM, .manner = manner_of(stream), .stream = info->id,
                                        .subject = followed->id});
}

static void note_completion(Completed completed) {
    Moment moment = {MOMENT_AWAIT_DEVICE, .stream = HOST_STREAM};
    if (completed.event || completed.stream) {
        moment.kind = completed.event ? MOMENT_AWAIT_EVENT : MOMENT_AWAIT_STREAM;
        moment.subject = completed.event ? (uintptr_t)completed.event : stream_info(completed.stream)->id;
    }
    note_moment(completed.context, moment);
}

static void prepare_fork(void) {
    pthread_mutex_lock(&lock);
}

/* The parent may have had ranges without using a device, which leaves the child free to. */
static void start_afresh(void) {
    timeline = NULL;
    ranges_forget();
    timeline_unlock();
}

void timeline_install(void) {
    pthread_atfork(prepare_fork, timeline_unlock, start_afresh);
    hooks.started = note_start;
    hooks.ended = note_end;
    hooks.submitted = note_work;
    hooks.follows = note_following;
    hooks.completed = note_completion;
}
