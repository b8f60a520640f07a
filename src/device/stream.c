/* Streams: submitting operations, the order between the legacy stream and the others, and host calls. */
#include "device/graph_internal.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

static const WorkType *const work_types[OPERATION_KIND_COUNT] = {
    [OPERATION_LAUNCH] = &launch_work, [OPERATION_COPY] = &copy_work,
    [OPERATION_FILL] = &fill_work,     [OPERATION_HOST_CALL] = &host_call_work,
    [OPERATION_RECORD] = &record_work, [OPERATION_WAIT] = &wait_work,
    [OPERATION_VALUES] = &values_work, [OPERATION_ROUTINE] = &routine_work,
    [OPERATION_CHOICE] = &choice_work,
};

static int clamp_priority(const Context *context, int priority) {
    int greatest = context->device->model.greatest_priority;
    return priority < greatest ? greatest : priority < 0 ? priority : 0;
}

Stream *stream_create(Context *context, bool is_blocking, int priority) {
    static _Atomic uint64_t last_id;
    Stream *stream = heap_allocate(sizeof *stream);
    stream->info = (StreamInfo){context, ++last_id, clamp_priority(context, priority), is_blocking};
    stream->context_id = context->id;
    stream->references = 1;
    stream->dice = dice_create(DICE_OF_STREAM, stream->info.id);
    STAILQ_INIT(&stream->queue);
    return stream;
}

void stream_destroy(Stream *stream) {
    capture_forget_stream(stream);
    HOOK(stream_destroyed, stream);
    scheduler_lock();
    stream_release(stream);
    scheduler_unlock();
}

const StreamInfo *stream_info(const Stream *stream) {
    return &stream->info;
}

void stream_set_priority(Stream *stream, int priority) {
    scheduler_lock();
    stream->info.priority = clamp_priority(stream->info.context, priority);
    scheduler_unlock();
}

void **stream_scratch(Stream *stream) {
    return &stream->scratch;
}

/* ---- Default streams ---- */

Stream *stream_legacy(Context *context) {
    return context->legacy_stream;
}

static pthread_key_t thread_streams; /* a list with one stream for each context that the thread has used */

static void destroy_thread_streams(void *first) {
    for (Stream *stream = first, *next = NULL; stream; stream = next) {
        next = stream->next_of_thread;
        stream_destroy(stream);
    }
}

static void create_thread_key(void) {
    pthread_key_create(&thread_streams, destroy_thread_streams);
}

Stream *stream_per_thread(Context *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_thread_key);
    Stream *first = pthread_getspecific(thread_streams);
    for (Stream *stream = first; stream; stream = stream->next_of_thread)
        if (stream->context_id == context->id)
            return stream;
    Stream *stream = stream_create(context, true, 0);
    stream->next_of_thread = first;
    pthread_setspecific(thread_streams, stream);
    return stream;
}

static void enqueue_wait(Stream *stream, Stream *other, uint64_t count) {
    static const WorkType nothing = {0};
    Work *work = work_create(&nothing, stream->info.context, sizeof *work, 0);
    work->after = marker_create(other, count);
    scheduler_enqueue(stream, work);
}

void stream_follow(Stream *stream, Stream *other, uint64_t count) {
    if (other)
        HOOK(follows, stream, other, count);
    scheduler_lock();
    if (!marker_is_reached((Marker){other, count}))
        enqueue_wait(stream, other, count);
    scheduler_unlock();
}

/* Makes `stream` wait for all that `other` holds now, unless `known` says that it does. */
static void follow(Stream *stream, Stream *other, uint64_t *known) {
    if (*known == other->submitted || other->completed == other->submitted)
        return;
    *known = other->submitted;
    enqueue_wait(stream, other, other->submitted);
}

/* What enters the legacy stream follows all blocking streams, and what enters those follows it. */
static void follow_implicitly(Stream *stream) {
    Stream *legacy = stream->info.context->legacy_stream;
    if (stream != legacy) {
        if (stream->info.is_blocking)
            follow(stream, legacy, &stream->follows_legacy);
        return;
    }
    for (Stream *other = NULL; (other = scheduler_next_busy(other));)
        if (other != legacy && other->info.context == stream->info.context && other->info.is_blocking)
            follow(legacy, other, &other->followed_by_legacy);
}

Marker stream_mark(Stream *stream) {
    scheduler_lock();
    follow_implicitly(stream);
    Marker marker = marker_create(stream, stream->submitted);
    scheduler_unlock();
    return marker;
}

/* ---- Submitting and waiting ---- */

static void wait_for_all(Stream *stream) {
    marker_wait(marker_create(stream, stream->submitted));
}

Status operation_check(const Operation *operation, Context *context, Error *error) {
    Work *work = NULL;
    Status status = work_types[operation->kind]->create(
        &(Submission){context, operation, SUBMIT_FROM_GRAPH, error}, &work);
    if (!status && work->type->retire) {
        scheduler_lock();
        work->type->retire(work);
        scheduler_unlock();
    }
    free(work);
    return status;
}

Status stream_submit(Stream *stream, const Operation *operation, SubmitMode mode, Error *error) {
    Context *context = stream->info.context;
    Work *work = NULL;
    Status status = context->failure;
    if (!status && capture_intercepts(stream, operation, error, &status))
        return status;
    if (!status)
        status = work_types[operation->kind]->create(&(Submission){context, operation, mode, error}, &work);
    if (status)
        return status;
    bool is_awaited = work->is_awaited;
    /* A caller that waits anyway does a small job sooner than a worker could be woken for it. */
    bool is_done_here = is_awaited && work->part_count == 1 && work->type->run_part;

    scheduler_lock();
    if (mode != SUBMIT_FROM_GRAPH && stream->submitted - stream->completed >= MAX_QUEUE_LENGTH)
        marker_wait(marker_create(stream, stream->submitted - MAX_QUEUE_LENGTH / 2));
    follow_implicitly(stream);
    if (hooks.submitted && stream->owner)
        work->note = hooks.submitted(&(Submitted){NULL, stream->owner->note, operation, mode});
    else if (hooks.submitted)
        work->note = hooks.submitted(
            &(Submitted){stream, NULL, operation, mode, is_awaited, stream->submitted + !is_done_here});
    if (!is_done_here)
        scheduler_enqueue(stream, work);
    if (is_awaited)
        wait_for_all(stream);
    if (is_done_here)
        scheduler_unlock_and_run(work);
    else
        scheduler_unlock();
    return is_awaited ? context_end_wait(context) : STATUS_OK;
}

/* Asking about the legacy stream includes the blocking streams, but not the other way round. It orders
 * nothing. */
Status stream_query(Stream *stream) {
    Status status = capture_permit_stream_wait(stream);
    if (status)
        return status;
    Context *context = stream->info.context;
    scheduler_lock();
    scheduler_glance();
    bool is_idle = stream == context->legacy_stream ? scheduler_is_idle(context, BLOCKING_STREAMS)
                                                    : stream->completed == stream->submitted;
    scheduler_unlock();
    if (!is_idle)
        return STATUS_NOT_READY;
    HOOK(completed, (Completed){context, stream});
    return context_end_wait(context);
}

Status stream_synchronize(Stream *stream) {
    Status status = capture_permit_stream_wait(stream);
    if (status)
        return status;
    Context *context = stream->info.context;
    scheduler_lock();
    if (stream == context->legacy_stream)
        scheduler_wait(context, BLOCKING_STREAMS);
    else
        wait_for_all(stream);
    scheduler_unlock();
    HOOK(completed, (Completed){context, stream});
    return context_end_wait(context);
}

/* ---- Host calls ---- */

typedef struct {
    Work work;
    void (*function)(const void *data, Status failure);
    alignas(max_align_t) char data[];
} HostCallWork;

static Status create_host_call(const Submission *submission, Work **work) {
    const HostCall *call = &submission->operation->host_call;
    HostCallWork *created =
        work_create(&host_call_work, submission->context, sizeof *created + call->data_size, 1);
    created->function = call->function;
    memcpy(created->data, call->data, call->data_size);
    *work = &created->work;
    return STATUS_OK;
}

static void run_host_call(Work *work, uint64_t part) {
    (void)part;
    HostCallWork *call = (HostCallWork *)work;
    call->function(call->data, context_end_wait(work->context));
}

const WorkType host_call_work = {.create = create_host_call, .run_part = run_host_call, .calls_host = true};

void stream_defer(Stream *stream, HostCall call) {
    Context *context = stream->info.context;
    Work *work = NULL;
    create_host_call(&(Submission){context, &(Operation){OPERATION_HOST_CALL, .host_call = call}}, &work);
    work->after = stream_mark(stream);
    Stream *aside = stream_create(context, false, 0);
    scheduler_lock();
    scheduler_enqueue(aside, work);
    stream_release(aside);
    scheduler_unlock();
}
