/* Which work follows which, by the rules of streams and events and by what the host has waited for. That is
 * settled when work is submitted, so it does not depend on how our workers happen to run it. */
#include "tools/check/host/host.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

enum { REMEMBERED_POINTS = 64 };

/* What a stream followed just before a work entered it. */
typedef struct {
    uint64_t count;
    Clock *clock;
} Point;

typedef struct {
    Moment latest;
    Clock *clock;
    Point points[REMEMBERED_POINTS]; /* a ring, for the edges of graphs */
    uint64_t point_count;
} StreamOrder;

typedef struct {
    Clock *all, *blocking, *legacy;
} ContextOrder;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Arena arena;
static Map streams, contexts, events;
static Clock *host_clock;
static uint64_t host_time, agent_count;

void checker_lock(void) {
    pthread_mutex_lock(&lock);
}

void checker_unlock(void) {
    pthread_mutex_unlock(&lock);
}

/* An entry outlasts what it describes, and serves the next at that address. */
static void *entry_of(Map *map, const void *address, size_t size) {
    void *entry = map_get(map, (const void *)&address, sizeof address);
    if (!entry)
        map_put(&arena, map, (const void *)&address, sizeof address, entry = arena_allocate(&arena, size));
    return entry;
}

static StreamOrder *stream_order(const Stream *stream) {
    StreamOrder *order = entry_of(&streams, stream, sizeof *order);
    if (!order->latest.agent)
        order->latest.agent = HOST_AGENT + ++agent_count;
    return order;
}

static ContextOrder *context_order(const Context *context) {
    return entry_of(&contexts, context, sizeof(ContextOrder));
}

static Clock **event_clock(const Event *event) {
    return (Clock **)entry_of(&events, event, sizeof(Clock *));
}

static bool is_legacy(const Stream *stream) {
    return stream == stream_legacy(stream_info(stream)->context);
}

bool actor_precedes(const Actor *actor, const Task *task) {
    const Actor *own = &task->actor;
    if (actor->moment.agent == own->moment.agent && actor->moment.time == own->moment.time)
        return !actor->loose_parent || actor->loose_parent != own->loose_parent;
    return clock_time(task->before, actor->moment.agent) >= actor->moment.time;
}

Text actor_text(const Actor *actor) {
    static const char *const names[] = {
        [ROLE_OTHER] = "work", [ROLE_KERNEL] = "a kernel", [ROLE_COPY] = "a copy", [ROLE_FILL] = "a memset"};
    if (actor->role == ROLE_HOST)
        return text_format("the host");
    Text name =
        actor->role == ROLE_ROUTINE ? routine_text(actor->function) : text_format("%s", names[actor->role]);
    return actor->stream ? text_format("%s in stream %" PRIu64, name.text, actor->stream)
                         : text_format("%s in the default stream", name.text);
}

/* ---- The host ---- */

static void host_learns(Clock *clock) {
    const Clock *before = host_clock;
    clock_join(&host_clock, clock);
    if (host_clock != before)
        pages_disarm();
}

bool host_has_seen(Moment moment) {
    return clock_time(host_clock, moment.agent) >= moment.time;
}

Task order_host_access(void) {
    Task task = {{ROLE_HOST, {HOST_AGENT, ++host_time}, .stack = host_stack_here()}};
    clock_advance(&host_clock, HOST_AGENT, host_time);
    clock_assign(&task.before, host_clock);
    return task;
}

void order_meet_host(Task *task) {
    task->meets_host = true;
    clock_advance(&host_clock, task->actor.moment.agent, task->actor.moment.time);
    clock_join(&host_clock, task->before);
    pages_disarm();
}

static void note_completed(Completed completed) {
    checker_lock();
    if (completed.event)
        host_learns(*event_clock(completed.event));
    else if (!completed.stream)
        host_learns(context_order(completed.context)->all);
    else if (is_legacy(completed.stream))
        host_learns(context_order(completed.context)->blocking);
    else
        host_learns(stream_order(completed.stream)->clock);
    checker_unlock();
}

/* ---- Streams ---- */

Clock *order_of_next_work(const Stream *stream) {
    const StreamInfo *info = stream_info(stream);
    const ContextOrder *context = context_order(info->context);
    Clock *clock = NULL;
    clock_assign(&clock, stream_order(stream)->clock);
    clock_join(&clock, host_clock);
    if (info->is_blocking)
        clock_join(&clock, is_legacy(stream) ? context->blocking : context->legacy);
    return clock;
}

static void extend_stream(const Stream *stream, Clock *clock) {
    StreamOrder *order = stream_order(stream);
    ContextOrder *context = context_order(stream_info(stream)->context);
    clock_join(&order->clock, clock);
    clock_advance(&order->clock, order->latest.agent, ++order->latest.time);
    clock_join(&context->all, order->clock);
    if (stream_info(stream)->is_blocking)
        clock_join(&context->blocking, order->clock);
    if (is_legacy(stream))
        clock_assign(&context->legacy, order->clock);
}

Moment order_mark(const Stream *stream) {
    extend_stream(stream, NULL);
    return stream_order(stream)->latest;
}

/* A point that has left the ring is taken for a later one, which can only hide a race. */
static Clock *clock_at_count(const StreamOrder *order, uint64_t count) {
    Clock *clock = order->clock;
    for (uint64_t age = 1; age <= smaller(order->point_count, REMEMBERED_POINTS); age++) {
        const Point *point = &order->points[(order->point_count - age) % REMEMBERED_POINTS];
        if (point->count <= count)
            break;
        clock = point->clock;
    }
    return clock;
}

static void note_follows(Stream *stream, Stream *other, uint64_t count) {
    checker_lock();
    Clock *clock = count == UINT64_MAX ? order_of_next_work(other) : NULL;
    clock_join(&clock, clock_at_count(stream_order(other), count));
    extend_stream(stream, clock);
    clock_assign(&clock, NULL);
    checker_unlock();
}

static void forget_stream(const Stream *stream) {
    checker_lock();
    StreamOrder *order = stream_order(stream);
    for (size_t index = 0; index < REMEMBERED_POINTS; index++)
        clock_assign(&order->points[index].clock, NULL);
    clock_assign(&order->clock, NULL);
    *order = (StreamOrder){0};
    checker_unlock();
}

static void forget_event(const Event *event) {
    checker_lock();
    clock_assign(event_clock(event), NULL);
    checker_unlock();
}

/* ---- Tasks ---- */

/* A GPU may return from an asynchronous copy of pageable memory once it has set the bytes aside. */
static bool is_seen_by_host(const Submitted *submitted) {
    const Operation *operation = submitted->operation;
    if (!submitted->is_awaited || submitted->mode == SUBMIT_SYNCHRONOUS || operation->kind != OPERATION_COPY)
        return submitted->is_awaited;
    const Object *target = object_at(operation->copy.target.address);
    return !target || target->allocation.kind != MEMORY_DEVICE;
}

static void enter_stream(Task *task, const Submitted *submitted) {
    const Operation *operation = submitted->operation;
    StreamOrder *order = stream_order(submitted->stream);
    Point *point = &order->points[order->point_count++ % REMEMBERED_POINTS];
    point->count = submitted->count;
    clock_assign(&point->clock, order->clock);

    task->before = order_of_next_work(submitted->stream);
    if (operation->kind == OPERATION_WAIT)
        clock_join(&task->before, *event_clock(operation->event));
    extend_stream(submitted->stream, task->before);
    task->actor.moment = order->latest;
    task->actor.stream = is_legacy(submitted->stream) ? 0 : stream_info(submitted->stream)->id;
    if (operation->kind == OPERATION_RECORD)
        clock_assign(event_clock(operation->event), order->clock);
    if (is_seen_by_host(submitted))
        host_learns(order->clock);
}

static void enter_family(Task *task, const Task *parent, bool is_loose) {
    Role role = task->actor.role;
    task->actor = parent->actor;
    task->actor.role = role;
    task->actor.loose_parent = is_loose ? parent->number : 0;
    clock_assign(&task->before, parent->before);
}

static void *note_submitted(const Submitted *submitted) {
    static const Role roles[OPERATION_KIND_COUNT] = {[OPERATION_LAUNCH] = ROLE_KERNEL,
                                                     [OPERATION_COPY] = ROLE_COPY,
                                                     [OPERATION_FILL] = ROLE_FILL,
                                                     [OPERATION_ROUTINE] = ROLE_ROUTINE};
    Task *task = heap_allocate(sizeof *task);
    task->operation = *submitted->operation;
    Role role = task->actor.role = roles[task->operation.kind];
    if (role != ROLE_OTHER && submitted->stream)
        task->actor.stack = host_stack_here();
    progress_note_task(true);
    checker_lock();
    if (submitted->stream)
        enter_stream(task, submitted);
    else
        enter_family(task, submitted->parent, submitted->is_loose);
    if (role == ROLE_KERNEL) {
        task->kernel = task->operation.launch.kernel->note;
        pages_arm_for_launch(task);
    } else if (role == ROLE_ROUTINE) {
        task->actor.function = task->operation.routine.name;
        routine_submit(task);
    } else if (role != ROLE_OTHER) {
        transfer_submit(task);
    }
    checker_unlock();
    return task;
}

static void note_started(void *note) {
    Task *task = note;
    task->has_started = true;
    task->is_counted_busy = task->actor.role != ROLE_KERNEL && task->operation.kind != OPERATION_CHOICE;
    if (task->is_counted_busy)
        progress_note_busy(true);
    checker_lock();
    if (task->actor.role != ROLE_OTHER)
        history_enter(task);
    else if (task->operation.kind != OPERATION_CHOICE)
        order_meet_host(task);
    if (task->actor.role == ROLE_COPY || task->actor.role == ROLE_FILL)
        transfer_start(task);
    checker_unlock();
}

/* An event of another process, or a wait for a value, can order anything. */
static void note_ended(void *note) {
    Task *task = note;
    checker_lock();
    if (task->has_started &&
        (task->operation.kind == OPERATION_WAIT || task->operation.kind == OPERATION_VALUES))
        history_forget();
    if (task->meets_host)
        spans_forget(true);
    history_leave(task);
    objects_let_go(task);
    checker_unlock();
    if (task->is_counted_busy)
        progress_note_busy(false);
    progress_note_task(false);
    clock_assign(&task->before, NULL);
    arena_release(&task->arena);
    free(task);
}

void order_install(void) {
    hooks.submitted = note_submitted;
    hooks.started = note_started;
    hooks.ended = note_ended;
    hooks.follows = note_follows;
    hooks.completed = note_completed;
    hooks.stream_destroyed = forget_stream;
    hooks.event_destroyed = forget_event;
    pthread_atfork(checker_lock, checker_unlock, checker_unlock);
}
