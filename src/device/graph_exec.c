/* Execs and their launches. A launch submits every node to one of the exec's own streams, its lanes: a node
 * continues the lane of one that it depends on if it can, and waits for the others. So independent branches
 * make progress together, as streams do. */
#include "device/graph_internal.h"

#include <stdlib.h>

/* As many as a GPU has queues. Branches beyond these share them. */
enum { LANE_COUNT = 32 };
/* However large the graph, so many of its launches may be pending before the caller waits. */
enum { LEAST_PENDING_LAUNCHES = 16 };

/* A graph with memory nodes or conditions can have only one exec, since two would share their addresses. */
static LIST_HEAD(, Exec) execs;
static pthread_mutex_t execs_lock = PTHREAD_MUTEX_INITIALIZER;

/* ---- Making an exec ---- */

/* Each node follows those that it depends on. The nodes of a cycle are left out. */
static Nodes sort(Arena *arena, const Graph *graph) {
    Nodes order = {0};
    uint32_t *reached = ARENA_NEW(arena, uint32_t, graph->nodes.count);
    for (uint32_t i = 0; i < graph->nodes.count; i++)
        if (!graph->nodes.items[i]->before.count)
            LIST_PUSH(arena, order, graph->nodes.items[i]);
    for (uint32_t i = 0; i < order.count; i++) {
        Edges after = order.items[i]->after;
        for (uint32_t j = 0; j < after.count; j++) {
            Node *next = after.items[j].node;
            if (++reached[next->index] == next->before.count)
                LIST_PUSH(arena, order, next);
        }
    }
    return order;
}

static bool has_cycle(const Graph *graph) {
    Arena arena = {0};
    uint32_t sorted_count = sort(&arena, graph).count;
    arena_release(&arena);
    return sorted_count < graph->nodes.count;
}

/* The device runs a body without the host's help. */
static Flaw flaw_in_body(const Task *task) {
    const Copy *copy = &task->operation.copy;
    Allocation found;
    switch (task->kind) {
    case NODE_COPY:
        return memory_find(copy->source.address, &found) && memory_find(copy->target.address, &found)
                   ? FLAW_NONE
                   : FLAW_PAGEABLE_IN_BODY;
    case NODE_KERNEL:
    case NODE_ROUTINE:
    case NODE_FILL:
    case NODE_CHILD:
    case NODE_EMPTY:
    case NODE_CONDITIONAL: return FLAW_NONE;
    default: return FLAW_KIND_IN_BODY;
    }
}

static Flaw find_flaw(const Graph *graph, bool is_in_body, Node **culprit) {
    Flaw flaw = has_cycle(graph) ? FLAW_CYCLE : FLAW_NONE;
    for (uint32_t i = 0; !flaw && i < graph->conditions.count; i++)
        if (!graph->conditions.items[i]->node_id)
            flaw = FLAW_UNUSED_CONDITION;
    for (uint32_t i = 0, count = 0; !flaw && i < graph->nodes.count; i++) {
        Node *node = graph->nodes.items[i];
        if (is_in_body && (flaw = flaw_in_body(&node->task)))
            *culprit = node;
        Graph *const *inner = task_graphs(&node->task, &count);
        for (uint32_t j = 0; !flaw && j < count; j++)
            flaw = find_flaw(inner[j], is_in_body || node->task.kind == NODE_CONDITIONAL, culprit);
    }
    return flaw;
}

Flaw graph_find_flaw(const Graph *graph, Node **culprit) {
    return find_flaw(graph, false, culprit);
}

/* A capture leaves fills unchecked. */
static Status prepare(Graph *graph, Context *context, bool is_in_child) {
    graph->order = sort(&graph->arena, graph);
    Status status = is_in_child && graph->memory_nodes.count ? STATUS_NOT_SUPPORTED : STATUS_OK;
    for (uint32_t i = 0, count = 0; !status && i < graph->nodes.count; i++) {
        const Task *task = &graph->nodes.items[i]->task;
        if (task->kind == NODE_CONDITIONAL && is_in_child)
            return STATUS_NOT_SUPPORTED;
        if (task->kind == NODE_FILL)
            status = task_check(task, context, NULL);
        Graph *const *inner = task_graphs(task, &count);
        for (uint32_t j = 0; !status && j < count; j++)
            status = prepare(inner[j], context, task->kind == NODE_CHILD);
    }
    return status;
}

static Status claim_source(Exec *exec, const Graph *source) {
    pthread_mutex_lock(&execs_lock);
    const Exec *rival = exec->is_unique ? LIST_FIRST(&execs) : NULL;
    while (rival && rival->claimed_id != source->id)
        rival = LIST_NEXT(rival, link);
    if (!rival) {
        exec->claimed_id = source->id;
        LIST_INSERT_HEAD(&execs, exec, link);
    }
    pthread_mutex_unlock(&execs_lock);
    return rival ? STATUS_NOT_SUPPORTED : STATUS_OK;
}

static Stream *add_lane(Exec *exec, Context *context) {
    LIST_PUSH(&exec->arena, exec->lanes, stream_create(context, false, 0));
    return exec->lanes.items[exec->lanes.count - 1];
}

Status exec_create(Graph *graph, Context *context, unsigned flags, Exec **created) {
    Status status = capture_permit_unsafe_call();
    if (status)
        return status;
    if (graph->outer)
        return STATUS_NOT_SUPPORTED;
    Node *culprit = NULL;
    if (graph_find_flaw(graph, &culprit))
        return STATUS_INVALID_VALUE;
    Exec *exec = heap_allocate(sizeof *exec);
    *exec = (Exec){.graph = graph_copy(graph),
                   .flags = flags,
                   .is_unique = graph_is_unique(graph),
                   .launch_lock = PTHREAD_MUTEX_INITIALIZER};
    add_lane(exec, context);
    status = prepare(exec->graph, context, false);
    if (!status)
        status = claim_source(exec, graph);
    if (status)
        exec_destroy(exec);
    else
        *created = exec;
    return status;
}

static void destroy_graph(const void *data, Status failure) {
    (void)failure;
    graph_destroy(*(Graph *const *)data);
}

void exec_retire_graph(Exec *exec, Graph *graph) {
    stream_defer(exec->lanes.items[0], (HostCall){destroy_graph, (const void *)&graph, sizeof(Graph *)});
}

void exec_destroy(Exec *exec) {
    if (exec->claimed_id) {
        pthread_mutex_lock(&execs_lock);
        LIST_REMOVE(exec, link);
        pthread_mutex_unlock(&execs_lock);
    }
    exec_retire_graph(exec, exec->graph);
    for (uint32_t i = 0; i < exec->lanes.count; i++)
        stream_destroy(exec->lanes.items[i]);
    pthread_mutex_destroy(&exec->launch_lock);
    arena_release(&exec->arena);
    free(exec);
}

unsigned exec_flags(const Exec *exec) {
    return exec->flags;
}

/* ---- Launching ---- */

/* A Marker that holds no reference, since the exec keeps its lanes. */
typedef struct {
    Stream *lane;
    uint64_t count;
} Point;

typedef struct {
    Exec *exec;
    uint32_t last_lane;  /* that a branch was given */
    uint64_t node_count; /* that it has submitted */
    Status status;       /* after an error, the other nodes are left out */
    Error error;
} Run;

static Point end_of(Stream *lane) {
    return (Point){lane, lane->submitted};
}

static void await(Stream *lane, Point point) {
    if (lane != point.lane)
        stream_follow(lane, point.lane, point.count);
}

/* NULL if any will do. */
static Context *context_of(const Task *task) {
    if (task->kind == NODE_KERNEL)
        return task->operation.launch.kernel->context;
    if (task->kind == NODE_ROUTINE)
        return task->operation.routine.context;
    Allocation word;
    if (task->kind == NODE_CONDITIONAL)
        return memory_find(task->conditional.condition->address, &word) ? word.context : NULL;
    return task->kind == NODE_RECORD ? event_context(task->operation.event) : NULL;
}

static bool suits(const Stream *lane, const Context *context) {
    return !context || lane->info.context == context;
}

static Stream *lane_for_branch(Run *run, Context *context) {
    Exec *exec = run->exec;
    for (uint32_t tried = 0; tried < exec->lanes.count; tried++) {
        if (++run->last_lane >= exec->lanes.count && exec->lanes.count < LANE_COUNT)
            break;
        run->last_lane %= exec->lanes.count;
        if (suits(exec->lanes.items[run->last_lane], context))
            return exec->lanes.items[run->last_lane];
    }
    run->last_lane = exec->lanes.count;
    return add_lane(exec, context ? context : exec->lanes.items[0]->info.context);
}

/* Returns a lane that follows all that the node depends on. `ends` has a point for each of those. */
static Stream *enter_lane(Run *run, const Node *node, const Point *ends, Point start) {
    Context *context = context_of(&node->task);
    uint32_t count = larger(node->before.count, 1);
    Stream *lane = NULL;
    for (uint32_t i = 0; !lane && i < count; i++) {
        Point point = node->before.count ? ends[node->before.items[i].node->index] : start;
        if (point.count == point.lane->submitted && suits(point.lane, context))
            lane = point.lane;
    }
    if (!lane)
        lane = lane_for_branch(run, context);
    for (uint32_t i = 0; i < count; i++)
        await(lane, node->before.count ? ends[node->before.items[i].node->index] : start);
    return lane;
}

/* Submits a graph that starts at the end of a lane, and joins its branches in that lane again. */
static void submit_graph(Run *run, const Graph *graph, Stream *home) {
    Point start = end_of(home);
    Point *ends = heap_allocate((graph->nodes.count + 1) * sizeof *ends);
    for (uint32_t i = 0; i < graph->order.count; i++) {
        const Node *node = graph->order.items[i];
        Stream *lane = enter_lane(run, node, ends, start);
        if (node->task.kind == NODE_CHILD)
            submit_graph(run, node->task.child, lane);
        else if (node->task.kind == NODE_CONDITIONAL && !run->status)
            run->status = conditional_submit(&node->task.conditional, lane);
        else if (task_is_operation(&node->task) && !node->is_disabled && !run->status)
            run->status = stream_submit(lane, &node->task.operation, SUBMIT_FROM_GRAPH, &run->error);
        ends[node->index] = end_of(lane);
        run->node_count++;
    }
    for (uint32_t i = 0; i < graph->nodes.count; i++)
        if (!graph->nodes.items[i]->after.count)
            await(home, ends[i]);
    free(ends);
}

Status exec_upload(Exec *exec, Stream *stream) {
    Status status = capture_permit_stream_call(stream);
    if (!status)
        graph_memory_reserve(exec->graph);
    return status;
}

/* Waits for earlier launches only: this one may need what the program does next. It began at `start`. */
static void limit_pending(const Run *run, Point start) {
    uint64_t launches = larger(MAX_QUEUE_LENGTH / (run->node_count + 1), LEAST_PENDING_LAUNCHES);
    uint64_t allowed = launches * larger(start.lane->submitted - start.count, 1);
    if (start.count <= start.lane->completed + allowed)
        return;
    scheduler_lock();
    marker_wait(marker_create(start.lane, start.count - allowed / 2));
    scheduler_unlock();
}

static Status launch(Exec *exec, Stream *stream) {
    Status status = graph_memory_launch(exec->graph, exec->flags & EXEC_FREES_ON_LAUNCH);
    if (status)
        return status;
    Stream *home = exec->lanes.items[0];
    Point before = end_of(home);
    HOOK(follows, home, stream, UINT64_MAX);
    Marker start = stream_mark(stream);
    stream_follow(home, start.stream, start.count);
    scheduler_lock();
    marker_release(&start);
    for (uint32_t i = 0; i < exec->lanes.count; i++)
        exec->lanes.items[i]->info.priority = stream->info.priority;
    scheduler_unlock();
    Run run = {.exec = exec, .status = exec->is_unique ? conditions_reset(exec->graph, home) : STATUS_OK};
    submit_graph(&run, exec->graph, home);
    stream_follow(stream, home, home->submitted);
    limit_pending(&run, before);
    if (run.error.kind)
        report("%s", run.error.message);
    return run.status;
}

Status exec_launch(Exec *exec, Stream *stream) {
    Status status = exec_upload(exec, stream);
    if (status)
        return status;
    pthread_mutex_lock(&exec->launch_lock);
    status = launch(exec, stream);
    pthread_mutex_unlock(&exec->launch_lock);
    return status;
}
