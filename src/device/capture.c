/* Stream capture. Each stream in a capture has a frontier: the nodes that its next one will depend on. A
 * record copies the frontier into the event, and a wait adds that copy to another stream's, which thereby
 * joins. */
#include "device/graph_internal.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct Capture {
    uint64_t id;
    CaptureMode mode;
    pthread_t thread;
    Stream *origin;
    Graph *graph; /* NULL when the capture is over */
    bool owns_graph, is_invalid;
    _Atomic uint32_t references; /* from frontiers, which events keep beyond the end */
    LIST_HEAD(, Frontier) members;
    LIST_ENTRY(Capture) link;
} Capture;

struct Frontier {
    Capture *capture;
    Arena arena;
    Edges edges;
    void *scratch;
    Stream *stream; /* NULL in an event */
    LIST_ENTRY(Frontier) link;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, Capture) captures;
static _Atomic uint32_t capture_count; /* while it is 0, nothing needs the lock */
static _Thread_local CaptureMode thread_mode;

static Status unlock_with(Status status) {
    pthread_mutex_unlock(&lock);
    return status;
}

static Status invalidate(Capture *capture, Status status) {
    capture->is_invalid = true;
    return status;
}

/* ---- Frontiers ---- */

static Frontier *frontier_create(Capture *capture) {
    Frontier *frontier = heap_allocate(sizeof *frontier);
    frontier->capture = capture;
    capture->references++;
    return frontier;
}

void frontier_destroy(Frontier *frontier) {
    if (!frontier)
        return;
    if (--frontier->capture->references == 0)
        free(frontier->capture);
    arena_release(&frontier->arena);
    free(frontier->scratch);
    free(frontier);
}

static bool frontier_has(const Frontier *frontier, const Node *node) {
    for (uint32_t i = 0; i < frontier->edges.count; i++)
        if (frontier->edges.items[i].node == node)
            return true;
    return false;
}

static void frontier_add(Frontier *frontier, const Edge *edges, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!frontier_has(frontier, edges[i].node))
            LIST_PUSH(&frontier->arena, frontier->edges, edges[i]);
}

static void join(Stream *stream, Capture *capture) {
    Frontier *frontier = frontier_create(capture);
    frontier->stream = stream;
    stream->frontier = frontier;
    LIST_INSERT_HEAD(&capture->members, frontier, link);
}

static void leave(Frontier *frontier) {
    frontier->stream->frontier = NULL;
    LIST_REMOVE(frontier, link);
    frontier_destroy(frontier);
}

/* ---- What a capture forbids ---- */

static bool is_legacy(const Stream *stream) {
    return stream == stream->info.context->legacy_stream;
}

static bool involves(const Capture *capture, const Context *context, bool only_blocking) {
    for (const Frontier *member = LIST_FIRST(&capture->members); member; member = LIST_NEXT(member, link))
        if (member->stream->info.context == context && (!only_blocking || member->stream->info.is_blocking))
            return true;
    return false;
}

/* The legacy stream would have to follow the blocking streams of a capture. */
static Status check_implicit_order(const Stream *stream, bool invalidates) {
    Status status = STATUS_OK;
    for (Capture *capture = LIST_FIRST(&captures); capture; capture = LIST_NEXT(capture, link))
        if (is_legacy(stream) && involves(capture, stream->info.context, true)) {
            status = STATUS_CAPTURE_IMPLICIT;
            capture->is_invalid |= invalidates;
        }
    return status;
}

Status capture_permit_stream_call(Stream *stream) {
    if (!capture_count)
        return STATUS_OK;
    pthread_mutex_lock(&lock);
    const Frontier *frontier = stream->frontier;
    return unlock_with(frontier ? invalidate(frontier->capture, STATUS_CAPTURE_UNSUPPORTED)
                                : check_implicit_order(stream, true));
}

Status capture_permit_context_wait(const Context *context) {
    if (!capture_count)
        return STATUS_OK;
    Status status = STATUS_OK;
    pthread_mutex_lock(&lock);
    for (Capture *capture = LIST_FIRST(&captures); capture; capture = LIST_NEXT(capture, link))
        if (involves(capture, context, false))
            status = invalidate(capture, STATUS_CAPTURE_UNSUPPORTED);
    return unlock_with(status);
}

static bool forbids_unsafe_calls(const Capture *capture) {
    if (pthread_equal(capture->thread, pthread_self()))
        return capture->mode != CAPTURE_RELAXED;
    return capture->mode == CAPTURE_GLOBAL && thread_mode == CAPTURE_GLOBAL;
}

Status capture_permit_unsafe_call(void) {
    if (!capture_count || thread_mode == CAPTURE_RELAXED)
        return STATUS_OK;
    Status status = STATUS_OK;
    pthread_mutex_lock(&lock);
    for (Capture *capture = LIST_FIRST(&captures); capture; capture = LIST_NEXT(capture, link))
        if (forbids_unsafe_calls(capture))
            status = invalidate(capture, STATUS_CAPTURE_UNSUPPORTED);
    return unlock_with(status);
}

Status capture_permit_stream_wait(Stream *stream) {
    Status status = capture_permit_stream_call(stream);
    return status ? status : capture_permit_unsafe_call();
}

Status capture_check_event(Event *event, bool invalidates) {
    if (!*event_frontier(event))
        return STATUS_OK;
    pthread_mutex_lock(&lock);
    const Frontier *frontier = *event_frontier(event);
    if (!frontier)
        return unlock_with(STATUS_OK);
    frontier->capture->is_invalid |= invalidates;
    return unlock_with(frontier->capture->graph ? STATUS_CAPTURED_EVENT : STATUS_INVALID_VALUE);
}

CaptureMode capture_exchange_mode(CaptureMode mode) {
    CaptureMode old = thread_mode;
    thread_mode = mode;
    return old;
}

/* ---- Beginning and ending ---- */

Status capture_begin(Stream *stream, CaptureMode mode, Graph *graph, const Edge *tail, size_t count) {
    static uint64_t last_id;
    if (is_legacy(stream))
        return STATUS_CAPTURE_UNSUPPORTED;
    pthread_mutex_lock(&lock);
    if (stream->frontier || (graph && graph->is_captured))
        return unlock_with(STATUS_ILLEGAL_STATE);
    if (!graph_has_ends(graph, tail, count))
        return unlock_with(STATUS_INVALID_VALUE);
    Capture *capture = heap_allocate(sizeof *capture);
    *capture = (Capture){++last_id, mode, pthread_self(), stream, graph ? graph : graph_create(), !graph};
    capture->graph->is_captured = true;
    LIST_INSERT_HEAD(&captures, capture, link);
    capture_count++;
    join(stream, capture);
    frontier_add(stream->frontier, tail, count);
    return unlock_with(STATUS_OK);
}

/* Whether some stream ends in a node that nothing follows. */
static bool has_loose_end(const Capture *capture) {
    for (const Frontier *member = LIST_FIRST(&capture->members); member; member = LIST_NEXT(member, link))
        for (uint32_t i = 0; i < member->edges.count; i++) {
            const Node *node = member->edges.items[i].node;
            if (!node->after.count && !frontier_has(capture->origin->frontier, node))
                return true;
        }
    return false;
}

static Status judge(const Capture *capture) {
    if (capture->mode != CAPTURE_RELAXED && !pthread_equal(capture->thread, pthread_self()))
        return STATUS_CAPTURE_WRONG_THREAD;
    if (capture->is_invalid)
        return STATUS_CAPTURE_INVALIDATED;
    return has_loose_end(capture) ? STATUS_CAPTURE_UNJOINED : STATUS_OK;
}

/* Unlocks. The graph goes to `result`; without that it is destroyed, unless the program lent it. */
static void finish(Capture *capture, Graph **result) {
    Graph *graph = capture->graph;
    bool owns_graph = capture->owns_graph;
    graph->is_captured = false;
    capture->graph = NULL;
    LIST_REMOVE(capture, link);
    capture_count--;
    for (Frontier *member = LIST_FIRST(&capture->members), *next = NULL; member; member = next) {
        next = LIST_NEXT(member, link);
        leave(member);
    }
    pthread_mutex_unlock(&lock);
    if (result)
        *result = graph;
    else if (owns_graph)
        graph_destroy(graph);
}

Status capture_end(Stream *stream, Graph **graph) {
    pthread_mutex_lock(&lock);
    if (!stream->frontier)
        return unlock_with(STATUS_ILLEGAL_STATE);
    Capture *capture = stream->frontier->capture;
    if (capture->origin != stream)
        return unlock_with(invalidate(capture, STATUS_CAPTURE_UNMATCHED));
    Status status = judge(capture);
    finish(capture, status ? NULL : graph);
    return status;
}

void capture_forget_stream(Stream *stream) {
    if (!capture_holds(stream))
        return;
    pthread_mutex_lock(&lock);
    Frontier *frontier = stream->frontier;
    if (frontier && frontier->capture->origin == stream) {
        finish(frontier->capture, NULL);
        return;
    }
    if (frontier)
        leave(frontier);
    pthread_mutex_unlock(&lock);
}

/* ---- Asking and steering ---- */

bool capture_holds(const Stream *stream) {
    return stream->frontier;
}

Status capture_info(Stream *stream, CaptureInfo *info) {
    *info = (CaptureInfo){CAPTURE_NONE};
    if (!capture_count)
        return STATUS_OK;
    pthread_mutex_lock(&lock);
    Frontier *frontier = stream->frontier;
    if (!frontier)
        return unlock_with(check_implicit_order(stream, false));
    const Capture *capture = frontier->capture;
    *info = (CaptureInfo){capture->is_invalid ? CAPTURE_INVALID : CAPTURE_ACTIVE, capture->id, capture->graph,
                          frontier->edges, &frontier->scratch};
    return unlock_with(STATUS_OK);
}

static Status check_active(const Stream *stream) {
    const Frontier *frontier = stream->frontier;
    if (!frontier)
        return STATUS_ILLEGAL_STATE;
    return frontier->capture->is_invalid ? STATUS_CAPTURE_INVALIDATED : STATUS_OK;
}

Status capture_change_tail(Stream *stream, const Edge *tail, size_t count, bool replaces) {
    pthread_mutex_lock(&lock);
    Frontier *frontier = stream->frontier;
    Status status = check_active(stream);
    if (status)
        return unlock_with(status);
    if (!graph_has_ends(frontier->capture->graph, tail, count))
        return unlock_with(STATUS_INVALID_VALUE);
    if (replaces)
        frontier->edges.count = 0;
    frontier_add(frontier, tail, count);
    return unlock_with(STATUS_OK);
}

/* ---- Capturing ---- */

static Status append(Stream *stream, const Task *task, Node **added) {
    Frontier *frontier = stream->frontier;
    Status status =
        graph_add_node(frontier->capture->graph, task, frontier->edges.items, frontier->edges.count, added);
    if (!status) {
        frontier->edges.count = 0;
        frontier_add(frontier, &(Edge){*added}, 1);
    }
    return status;
}

Status capture_task(Stream *stream, const Task *task, Node **added) {
    pthread_mutex_lock(&lock);
    Status status = check_active(stream);
    return unlock_with(status ? status : append(stream, task, added));
}

/* `verdict` is that of the operation's own checks. */
static Status capture_work(Stream *stream, const Task *task, Status verdict) {
    Node *added = NULL;
    if (task->kind == NODE_FILL && extent_is_empty(task->operation.fill.extent))
        return STATUS_OK;
    return verdict ? invalidate(stream->frontier->capture, verdict) : append(stream, task, &added);
}

static void set_record(Event *event, const Frontier *frontier) {
    Frontier *copy = frontier ? frontier_create(frontier->capture) : NULL;
    if (copy)
        frontier_add(copy, frontier->edges.items, frontier->edges.count);
    frontier_destroy(atomic_exchange(event_frontier(event), copy));
}

static Status capture_wait(Stream *stream, Event *event) {
    const Frontier *recorded = *event_frontier(event);
    Capture *own = stream->frontier ? stream->frontier->capture : NULL;
    if (!recorded)
        return own && event_was_recorded(event) ? invalidate(own, STATUS_CAPTURE_ISOLATION) : STATUS_OK;
    Capture *other = recorded->capture;
    if (!other->graph)
        return own ? invalidate(own, STATUS_INVALID_VALUE) : STATUS_INVALID_VALUE;
    if (is_legacy(stream))
        return invalidate(other, STATUS_CAPTURE_IMPLICIT);
    if (own && own != other)
        return invalidate(own, invalidate(other, STATUS_CAPTURE_MERGE));
    if (other->is_invalid)
        return STATUS_CAPTURE_INVALIDATED;
    if (!own)
        join(stream, other);
    frontier_add(stream->frontier, recorded->edges.items, recorded->edges.count);
    return STATUS_OK;
}

static Task task_of(const Operation *operation) {
    _Static_assert(OPERATION_KIND_COUNT == OPERATION_CHOICE + 1,
                   "each operation that programs submit needs a kind of node");
    static const NodeKind kinds[OPERATION_KIND_COUNT] = {
        [OPERATION_LAUNCH] = NODE_KERNEL,  [OPERATION_COPY] = NODE_COPY,      [OPERATION_FILL] = NODE_FILL,
        [OPERATION_HOST_CALL] = NODE_HOST, [OPERATION_RECORD] = NODE_RECORD,  [OPERATION_WAIT] = NODE_WAIT,
        [OPERATION_VALUES] = NODE_VALUES,  [OPERATION_ROUTINE] = NODE_ROUTINE};
    return (Task){kinds[operation->kind], *operation};
}

static bool intercept(Stream *stream, const Task *task, Status verdict, Status *result) {
    Event *event = task->operation.event;
    bool is_captured = capture_holds(stream);
    *result = is_captured ? check_active(stream) : check_implicit_order(stream, true);
    if (*result)
        return true;
    if (task->kind == NODE_RECORD) {
        set_record(event, stream->frontier);
    } else if (task->kind == NODE_WAIT && (is_captured || *event_frontier(event))) {
        *result = capture_wait(stream, event);
        return true;
    } else if (is_captured) {
        *result = capture_work(stream, task, verdict);
    }
    return is_captured;
}

bool capture_intercepts(Stream *stream, const Operation *operation, Error *error, Status *result) {
    bool names_event = operation->kind == OPERATION_RECORD || operation->kind == OPERATION_WAIT;
    if (!capture_count && !(names_event && *event_frontier(operation->event)))
        return false;
    /* Checking a launch compiles it, which is too slow for the lock. The H100 checks a fill only later. */
    Task task = task_of(operation);
    bool is_checked = capture_holds(stream) &&
                      (task.kind == NODE_KERNEL || task.kind == NODE_COPY || task.kind == NODE_VALUES);
    Status verdict = is_checked ? operation_check(operation, stream->info.context, error) : STATUS_OK;
    pthread_mutex_lock(&lock);
    bool is_intercepted = intercept(stream, &task, verdict, result);
    pthread_mutex_unlock(&lock);
    return is_intercepted;
}
