/* The structure of graphs: nodes, the tasks that they own, edges and clones. */
#include "device/graph_internal.h"

#include <stdlib.h>
#include <string.h>

static _Atomic uint64_t last_id; /* of graphs, nodes, edges and searches */

void alias_revoke(const Alias *alias) {
    if (alias->handle)
        alias->revoke(alias->handle);
}

/* ---- Tasks ---- */

bool task_is_operation(const Task *task) {
    return task->kind <= NODE_HOST || task->kind == NODE_WAIT || task->kind == NODE_RECORD ||
           task->kind == NODE_VALUES || task->kind == NODE_ROUTINE;
}

Graph *const *task_graphs(const Task *task, uint32_t *count) {
    *count = task->kind == NODE_CHILD ? 1 : task->conditional.body_count;
    return task->kind == NODE_CHILD ? &task->child : task->conditional.bodies;
}

bool graph_is_unique(const Graph *graph) {
    return graph->memory_nodes.count || graph->conditions.count || graph->outer;
}

static bool uses_memory(const Task *task) {
    return task->kind == NODE_ALLOCATE || task->kind == NODE_FREE;
}

Status task_check(const Task *task, Context *context, Error *error) {
    if (task->kind == NODE_CHILD && graph_is_unique(task->child))
        return STATUS_NOT_SUPPORTED;
    if (task->kind == NODE_KERNEL)
        context = task->operation.launch.kernel->context;
    return task->kind <= NODE_FILL || task->kind == NODE_VALUES
               ? operation_check(&task->operation, context, error)
               : STATUS_OK;
}

static void *duplicate(const void *data, size_t size) {
    return size ? memcpy(heap_allocate(size), data, size) : NULL;
}

static void own_parameters(Node *node) {
    Launch *launch = &node->task.operation.launch;
    char *parameters = duplicate(launch->parameters, launch->kernel->parameter_size);
    launch->parameters = parameters;
    node->arguments = heap_allocate((launch->kernel->parameter_count + 1) * sizeof *node->arguments);
    for (uint32_t i = 0; i < launch->kernel->parameter_count; i++) {
        size_t offset = 0, size = 0;
        kernel_parameter(launch->kernel, i, &offset, &size);
        node->arguments[i] = parameters + offset;
    }
}

static Graph *own_graph(const Graph *source) {
    Graph *graph = source ? graph_copy(source) : graph_create();
    graph->is_child = true;
    return graph;
}

static void own_bodies(Node *node) {
    Conditional *conditional = &node->task.conditional;
    Graph **bodies = heap_allocate(conditional->body_count * sizeof *bodies);
    for (uint32_t i = 0; i < conditional->body_count; i++) {
        bodies[i] = own_graph(conditional->bodies ? conditional->bodies[i] : NULL);
        bodies[i]->outer = node->graph;
    }
    if (!conditional->bodies)
        conditional->condition->node_id = node->id;
    conditional->condition->references++;
    conditional->bodies = bodies;
}

static void release_condition(const Node *node) {
    Condition *condition = node->task.conditional.condition;
    /* Copies of the node may end on another thread, and have other numbers. */
    if (!node->origin && condition->node_id == node->id)
        condition->node_id = 0;
    condition_release(condition);
    free((void *)node->task.conditional.bodies);
}

/* Turns all that the node's task points to into copies or references of its own. */
static void own_task(Node *node) {
    Task *task = &node->task;
    HostCall *call = &task->operation.host_call;
    Values *values = &task->operation.values;
    task->note = duplicate(task->note, task->note_size);
    switch (task->kind) {
    case NODE_KERNEL: own_parameters(node); break;
    case NODE_HOST: call->data = duplicate(call->data, call->data_size); break;
    case NODE_VALUES: values->steps = duplicate(values->steps, values->count * sizeof *values->steps); break;
    case NODE_ROUTINE: routine_own(&task->operation.routine); break;
    case NODE_CHILD: task->child = own_graph(task->child); break;
    case NODE_CONDITIONAL: own_bodies(node); break;
    case NODE_WAIT:
    case NODE_RECORD: event_retain(task->operation.event); break;
    case NODE_ALLOCATE:
    case NODE_FREE: graph_memory_retain(task->memory.address); break;
    default: break;
    }
}

static void release_task(const Node *node) {
    const Task *task = &node->task;
    free((void *)task->note);
    free((void *)node->arguments);
    uint32_t count = 0;
    Graph *const *graphs = task_graphs(task, &count);
    for (uint32_t i = 0; i < count; i++) {
        graphs[i]->is_child = false;
        graph_destroy(graphs[i]);
    }
    switch (task->kind) {
    case NODE_KERNEL: free((void *)task->operation.launch.parameters); break;
    case NODE_HOST: free((void *)task->operation.host_call.data); break;
    case NODE_VALUES: free((void *)task->operation.values.steps); break;
    case NODE_ROUTINE: routine_release(&task->operation.routine); break;
    case NODE_CONDITIONAL: release_condition(node); break;
    case NODE_WAIT:
    case NODE_RECORD: event_destroy(task->operation.event); break;
    case NODE_ALLOCATE:
    case NODE_FREE: graph_memory_release(task->memory.address); break;
    default: break;
    }
}

void node_swap_tasks(Node *node, Node *other) {
    Node old = *node;
    node->task = other->task;
    node->arguments = other->arguments;
    other->task = old.task;
    other->arguments = old.arguments;
}

/* The new task may point into the old one. */
Status node_set_task(Node *node, const Task *task) {
    if (uses_memory(task))
        return STATUS_NOT_SUPPORTED;
    Node other = {.task = *task};
    own_task(&other);
    node_swap_tasks(node, &other);
    release_task(&other);
    return STATUS_OK;
}

void *node_make_note(Node *node, size_t size) {
    void *note = heap_allocate(size);
    node->task.note = note;
    node->task.note_size = size;
    return note;
}

/* ---- Edges ---- */

static Edge *find_edge(Edges edges, const Node *node) {
    for (uint32_t i = 0; i < edges.count; i++)
        if (edges.items[i].node == node)
            return &edges.items[i];
    return NULL;
}

static void drop_edge(Edges *edges, const Node *node) {
    Edge *edge = find_edge(*edges, node);
    memmove(edge, edge + 1, (edges->items + --edges->count - edge) * sizeof *edge);
}

static void connect(Node *from, Node *to, EdgeData data, uint64_t id) {
    LIST_PUSH(&to->graph->arena, from->after, (Edge){to, data, id});
    LIST_PUSH(&to->graph->arena, to->before, (Edge){from, data, id});
}

/* Only a kernel has ports, and only a kernel can start early. */
static bool suits_ends(EdgeData data, NodeKind from, NodeKind to) {
    enum { LAST_PORT = 2, PROGRAMMATIC = 1 };
    if (data.to_port || data.from_port > LAST_PORT || data.type > PROGRAMMATIC)
        return false;
    return (!data.from_port && !data.type) || (from == NODE_KERNEL && (!data.type || to == NODE_KERNEL));
}

Status graph_add_edge(Node *from, Node *to, EdgeData data) {
    if (from == to || find_edge(to->before, from) || !suits_ends(data, from->task.kind, to->task.kind))
        return STATUS_INVALID_VALUE;
    connect(from, to, data, ++last_id);
    return STATUS_OK;
}

/* Addresses were shared out by what follows what, so a graph with memory nodes can only grow. */
Status graph_remove_edge(Node *from, Node *to, EdgeData data) {
    if (to->graph->memory_nodes.count)
        return STATUS_NOT_SUPPORTED;
    const Edge *edge = find_edge(to->before, from);
    if (!edge || memcmp(&edge->data, &data, sizeof data) != 0)
        return STATUS_INVALID_VALUE;
    drop_edge(&from->after, to);
    drop_edge(&to->before, from);
    return STATUS_OK;
}

bool graph_has_ends(const Graph *graph, const Edge *edges, size_t count) {
    uint64_t visit = ++last_id;
    for (size_t i = 0; i < count; i++) {
        if (edges[i].node->graph != graph || edges[i].node->visit == visit)
            return false;
        edges[i].node->visit = visit;
    }
    return true;
}

static void reach(Arena *arena, Nodes *reached, const Edge *edges, size_t count, uint64_t visit) {
    for (size_t i = 0; i < count; i++)
        if (edges[i].node->visit != visit) {
            edges[i].node->visit = visit;
            LIST_PUSH(arena, *reached, edges[i].node);
        }
}

uint64_t graph_visit_ancestors(const Edge *edges, size_t count) {
    uint64_t visit = ++last_id;
    Arena arena = {0};
    Nodes reached = {0};
    reach(&arena, &reached, edges, count, visit);
    while (reached.count) {
        Edges before = reached.items[--reached.count]->before;
        reach(&arena, &reached, before.items, before.count, visit);
    }
    arena_release(&arena);
    return visit;
}

/* ---- Nodes ---- */

Node *graph_append_node(Graph *graph, const Task *task) {
    Node *node = ARENA_NEW(&graph->arena, Node, 1);
    *node = (Node){.graph = graph, .task = *task, .id = ++last_id};
    own_task(node);
    node->index = graph->nodes.count;
    LIST_PUSH(&graph->arena, graph->nodes, node);
    if (uses_memory(task))
        LIST_PUSH(&graph->arena, graph->memory_nodes, node);
    return node;
}

Status graph_add_node(Graph *graph, const Task *task, const Edge *before, size_t count, Node **added) {
    if (!graph_has_ends(graph, before, count) || (task->kind == NODE_CHILD && task->child == graph))
        return STATUS_INVALID_VALUE;
    for (size_t i = 0; i < count; i++)
        if (!suits_ends(before[i].data, before[i].node->task.kind, task->kind))
            return STATUS_INVALID_VALUE;
    Task placed = *task;
    Status status = uses_memory(task) ? graph_memory_place(graph, &placed, before, count) : STATUS_OK;
    if (status)
        return status;
    *added = graph_append_node(graph, &placed);
    for (size_t i = 0; i < count; i++)
        connect(before[i].node, *added, before[i].data, ++last_id);
    return STATUS_OK;
}

Status graph_remove_node(Node *node) {
    Graph *graph = node->graph;
    if (graph->memory_nodes.count)
        return STATUS_NOT_SUPPORTED;
    if (graph->is_captured)
        return STATUS_ILLEGAL_STATE;
    for (uint32_t i = 0; i < node->before.count; i++)
        drop_edge(&node->before.items[i].node->after, node);
    for (uint32_t i = 0; i < node->after.count; i++)
        drop_edge(&node->after.items[i].node->before, node);
    graph->nodes.count--;
    for (uint32_t i = node->index; i < graph->nodes.count; i++) {
        graph->nodes.items[i] = graph->nodes.items[i + 1];
        graph->nodes.items[i]->index = i;
    }
    alias_revoke(&node->alias);
    release_task(node);
    return STATUS_OK;
}

/* ---- Graphs ---- */

Graph *graph_create(void) {
    Graph *graph = heap_allocate(sizeof *graph);
    graph->id = ++last_id;
    return graph;
}

void graph_destroy(Graph *graph) {
    if (graph->is_child || graph->is_captured)
        return;
    alias_revoke(&graph->alias);
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        alias_revoke(&graph->nodes.items[i]->alias);
        release_task(graph->nodes.items[i]);
    }
    for (uint32_t i = 0; i < graph->shares.count; i++)
        user_object_release(graph->shares.items[i].object, graph->shares.items[i].count);
    for (uint32_t i = 0; i < graph->conditions.count; i++)
        condition_release(graph->conditions.items[i]);
    arena_release(&graph->arena);
    free(graph);
}

Graph *graph_copy(const Graph *graph) {
    Graph *copy = graph_create();
    for (uint32_t i = 0; i < graph->nodes.count; i++)
        graph_append_node(copy, &graph->nodes.items[i]->task)->origin = graph->nodes.items[i]->id;
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        Edges before = graph->nodes.items[i]->before;
        for (uint32_t j = 0; j < before.count; j++)
            connect(copy->nodes.items[before.items[j].node->index], copy->nodes.items[i],
                    before.items[j].data, before.items[j].id);
    }
    graph_copy_shares(copy, graph);
    return copy;
}

Status graph_clone(const Graph *graph, Graph **clone) {
    if (graph_is_unique(graph))
        return STATUS_NOT_SUPPORTED;
    *clone = graph_copy(graph);
    return STATUS_OK;
}

Node *graph_find_clone(const Graph *clone, const Node *original) {
    /* It has the same index, unless either graph has lost nodes. */
    for (uint32_t i = 0; i < clone->nodes.count; i++) {
        Node *node = clone->nodes.items[(original->index + i) % clone->nodes.count];
        if (node->origin == original->id)
            return node;
    }
    return NULL;
}
