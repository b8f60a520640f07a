/* Changing an exec: one node at a time, or all from a graph of the same shape. */
#include "device/graph_internal.h"

#include <string.h>

static Node *find_nested(const Graph *graph, const Node *original) {
    Node *found = graph_find_clone(graph, original);
    for (uint32_t i = 0, count = 0; !found && i < graph->nodes.count; i++) {
        Graph *const *inner = task_graphs(&graph->nodes.items[i]->task, &count);
        for (uint32_t j = 0; !found && j < count; j++)
            found = find_nested(inner[j], original);
    }
    return found;
}

Node *exec_find_node(const Exec *exec, const Node *original) {
    return find_nested(exec->graph, original);
}

Status exec_enable_node(Node *copy, bool is_enabled) {
    if (copy->task.kind > NODE_FILL && copy->task.kind != NODE_ROUTINE)
        return STATUS_INVALID_VALUE;
    copy->is_disabled = !is_enabled;
    return STATUS_OK;
}

/* ---- What may change ---- */

static bool is_linear(Extent extent) {
    return extent.height == 1 && extent.depth == 1;
}

static bool may_resize(Extent old, Extent new) {
    return (is_linear(old) && is_linear(new)) || !memcmp(&old, &new, sizeof old);
}

static const Device *home_of(Place place) {
    Allocation found;
    return memory_find(place.address, &found) && found.kind == MEMORY_DEVICE ? found.context->device : NULL;
}

/* The old memory may be gone by now, which on a GPU does not matter. */
static bool may_move(Place old, Place new) {
    Allocation found;
    return (memory_is_ours(old.address) && !memory_find(old.address, &found)) || home_of(old) == home_of(new);
}

/* Addresses, values and the test of a wait may change. */
static bool may_rewrite(Values old, Values new) {
    for (uint32_t i = 0; i < old.count && i < new.count; i++)
        if (old.steps[i].size != new.steps[i].size ||
            (old.steps[i].action == VALUE_WRITE) != (new.steps[i].action == VALUE_WRITE))
            return false;
    return old.count == new.count;
}

static bool may_replace(const Task *task, const Task *replacement) {
    const Operation *old = &task->operation, *new = &replacement->operation;
    switch (task->kind) {
    case NODE_KERNEL: return old->launch.kernel->context == new->launch.kernel->context;
    case NODE_COPY:
        return may_resize(old->copy.extent, new->copy.extent) &&
               may_move(old->copy.target, new->copy.target) && may_move(old->copy.source, new->copy.source);
    case NODE_FILL: return may_resize(old->fill.extent, new->fill.extent);
    case NODE_VALUES: return may_rewrite(old->values, new->values);
    default: return true;
    }
}

/* ---- Pairing the nodes of two graphs ---- */

typedef struct {
    Node *old, *new;
} Pair;

typedef struct {
    Arena arena;
    LIST(Pair) pairs;
    UpdateReport report;
} Pairing;

/* For one pair of graphs: each node's partner, by its index. */
typedef struct {
    Node **of_old, **of_new;
} Partners;

static bool differs(Pairing *pairing, UpdateResult result, Node *node, Node *from) {
    pairing->report = (UpdateReport){result, node, from};
    return false;
}

static bool pair_nodes(Pairing *pairing, Partners partners, Node *old, Node *new) {
    if (!partners.of_old[old->index] && !partners.of_new[new->index]) {
        partners.of_old[old->index] = new;
        partners.of_new[new->index] = old;
        LIST_PUSH(&pairing->arena, pairing->pairs, (Pair){old, new});
    }
    return partners.of_old[old->index] == new;
}

static Node *next_sink(const Graph *graph, uint32_t *index) {
    while (*index < graph->nodes.count) {
        Node *node = graph->nodes.items[(*index)++];
        if (!node->after.count)
            return node;
    }
    return NULL;
}

static bool pair_sinks(Pairing *pairing, Partners partners, const Graph *old, const Graph *new) {
    for (uint32_t old_index = 0, new_index = 0;;) {
        Node *old_sink = next_sink(old, &old_index), *new_sink = next_sink(new, &new_index);
        if (!old_sink || !new_sink)
            return old_sink == new_sink || differs(pairing, UPDATE_TOPOLOGY_CHANGED, new_sink, NULL);
        pair_nodes(pairing, partners, old_sink, new_sink);
    }
}

static bool pair_dependencies(Pairing *pairing, Partners partners, Pair pair) {
    if (pair.old->before.count != pair.new->before.count)
        return differs(pairing, UPDATE_TOPOLOGY_CHANGED, pair.new, NULL);
    for (uint32_t i = 0; i < pair.old->before.count; i++) {
        Node *from = pair.new->before.items[i].node;
        if (!pair_nodes(pairing, partners, pair.old->before.items[i].node, from))
            return differs(pairing, UPDATE_TOPOLOGY_CHANGED, pair.new, from);
    }
    return true;
}

static bool pair_graphs(Pairing *pairing, const Graph *old, const Graph *new);

static bool pair_tasks(Pairing *pairing, Pair pair) {
    const Task *task = &pair.old->task, *replacement = &pair.new->task;
    if (task->kind != replacement->kind)
        return differs(pairing, UPDATE_KIND_CHANGED, pair.new, NULL);
    if (!may_replace(task, replacement))
        return differs(pairing, UPDATE_PARAMETERS_CHANGED, pair.new, NULL);
    uint32_t count = 0, new_count = 0;
    Graph *const *old = task_graphs(task, &count), *const *new = task_graphs(replacement, &new_count);
    if (count != new_count || task->conditional.kind != replacement->conditional.kind)
        return differs(pairing, UPDATE_NOT_SUPPORTED, pair.new, NULL);
    for (uint32_t i = 0; i < count; i++)
        if (!pair_graphs(pairing, old[i], new[i]))
            return false;
    return true;
}

/* As the manual has it: nodes that nothing depends on pair by their age, the others by the order of edges. */
static bool pair_graphs(Pairing *pairing, const Graph *old, const Graph *new) {
    uint32_t count = old->nodes.count, first = pairing->pairs.count;
    if (count != new->nodes.count)
        return differs(pairing, UPDATE_TOPOLOGY_CHANGED, NULL, NULL);
    Partners partners = {ARENA_NEW(&pairing->arena, Node *, count),
                         ARENA_NEW(&pairing->arena, Node *, count)};
    if (!pair_sinks(pairing, partners, old, new))
        return false;
    for (uint32_t i = first; i < pairing->pairs.count; i++)
        if (!pair_dependencies(pairing, partners, pairing->pairs.items[i]))
            return false;
    if (pairing->pairs.count < first + count) /* the others form a cycle */
        return differs(pairing, UPDATE_TOPOLOGY_CHANGED, NULL, NULL);
    for (uint32_t i = first; i < first + count; i++)
        if (!pair_tasks(pairing, pairing->pairs.items[i]))
            return false;
    return true;
}

/* ---- Updating ---- */

/* Gives `graph` the user objects of `source`, and `retired` those that it had. */
static void replace_shares(Graph *graph, const Graph *source, Graph *retired) {
    for (uint32_t i = 0; i < graph->shares.count; i++)
        graph_adopt_object(retired, graph->shares.items[i].object, graph->shares.items[i].count);
    graph->shares.count = 0;
    graph_copy_shares(graph, source);
}

/* The nodes of inner graphs have pairs of their own. */
static void replace_task(Pair pair, Graph *retired) {
    uint32_t count = 0;
    Graph *const *old = task_graphs(&pair.old->task, &count), *const *new =
                                                                  task_graphs(&pair.new->task, &count);
    for (uint32_t i = 0; i < count; i++)
        replace_shares(old[i], new[i], retired);
    if (!count)
        node_swap_tasks(pair.old, graph_append_node(retired, &pair.new->task));
    if (pair.old->task.kind == NODE_CONDITIONAL) {
        Condition **condition = &pair.old->task.conditional.condition;
        LIST_PUSH(&retired->arena, retired->conditions, *condition);
        *condition = pair.new->task.conditional.condition;
        (*condition)->references++;
    }
}

/* Launches under way may still need the old tasks' memory and objects, so a graph keeps those until then. */
static UpdateReport update(Exec *exec, Graph *graph, const Graph *source) {
    Pairing pairing = {0};
    if (pair_graphs(&pairing, graph, source)) {
        Graph *retired = graph_create();
        replace_shares(graph, source, retired);
        for (uint32_t i = 0; i < pairing.pairs.count; i++)
            replace_task(pairing.pairs.items[i], retired);
        exec_retire_graph(exec, retired);
    }
    arena_release(&pairing.arena);
    return pairing.report;
}

UpdateReport exec_update(Exec *exec, const Graph *graph) {
    return update(exec, exec->graph, graph);
}

Status exec_set_task(Exec *exec, Node *copy, const Task *task) {
    if (task->kind == NODE_CHILD)
        return update(exec, copy->task.child, task->child).result ? STATUS_UPDATE_FAILED : STATUS_OK;
    return may_replace(&copy->task, task) ? node_set_task(copy, task) : STATUS_INVALID_VALUE;
}
