/* Graphs: their handles, their structure, and what they hold on to. */
#include "api/runtime/graphs.h"

#include <stdlib.h>

/* ---- Handles ---- */

static void *handle_of(Alias *alias, HandleKind kind, void *object) {
    if (!alias->handle)
        *alias = (Alias){handle_create(kind, caller.context, object), handle_revoke};
    return alias->handle;
}

cudaGraph_t graph_handle(Graph *graph) {
    return graph ? handle_of(&graph->alias, HANDLE_GRAPH, graph) : NULL;
}

cudaGraphNode_t node_handle(Node *node) {
    return node ? handle_of(&node->alias, HANDLE_NODE, node) : NULL;
}

Node *find_node_of_kind(cudaGraphNode_t handle, NodeKind kind) {
    Node *node = handle_find(HANDLE_NODE, handle);
    return node && node->task.kind == kind ? node : NULL;
}

/* ---- Graphs and nodes ---- */

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
    return flags ? cudaErrorInvalidValue : ANSWER(graph, graph_handle(graph_create()));
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    Graph *found = handle_find(HANDLE_GRAPH, graph);
    if (!found || found->is_child)
        return cudaErrorInvalidValue;
    if (found->is_captured)
        return cudaErrorIllegalState;
    graph_destroy(found);
    return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
    Graph *found = handle_find(HANDLE_GRAPH, graph), *cloned = NULL;
    Status status = clone && found ? graph_clone(found, &cloned) : STATUS_INVALID_VALUE;
    return status ? error_of(status) : ANSWER(clone, graph_handle(cloned));
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *node, cudaGraphNode_t original, cudaGraph_t clone) {
    const Graph *graph = handle_find(HANDLE_GRAPH, clone);
    const Node *wanted = handle_find(HANDLE_NODE, original);
    Node *found = graph && wanted ? graph_find_clone(graph, wanted) : NULL;
    return found ? ANSWER(node, node_handle(found)) : cudaErrorInvalidValue;
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
    Node *found = handle_find(HANDLE_NODE, node);
    return found ? error_of(graph_remove_node(found)) : cudaErrorInvalidValue;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type) {
    const Node *found = handle_find(HANDLE_NODE, node);
    if (found && found->task.kind == NODE_VALUES && !caller.is_driver) /* the runtime has no name for it */
        return cudaErrorUnknown;
    if (found && found->task.kind == NODE_ROUTINE)
        return ANSWER(type, cudaGraphNodeTypeKernel);
    return found ? ANSWER(type, (enum cudaGraphNodeType)found->task.kind) : cudaErrorInvalidValue;
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned flags) {
    const Graph *found = handle_find(HANDLE_GRAPH, graph);
    if (!found || !path)
        return cudaErrorInvalidValue;
    FILE *file = fopen(path, "we");
    if (!file)
        return cudaErrorOperatingSystem;
    graph_print_dot(found, flags, file);
    bool has_failed = ferror(file);
    return fclose(file) || has_failed ? cudaErrorOperatingSystem : cudaSuccess;
}

/* ---- Changing edges ---- */

static EdgeData data_at(const cudaGraphEdgeData *data, size_t index) {
    return data ? (EdgeData){data[index].from_port, data[index].to_port, data[index].type} : (EdgeData){0};
}

Edge *read_dependencies(Dependencies dependencies) {
    if (dependencies.count > UINT32_MAX || (dependencies.count && !dependencies.nodes))
        return NULL;
    Edge *edges = heap_allocate((dependencies.count + 1) * sizeof *edges);
    for (size_t i = 0; i < dependencies.count; i++) {
        edges[i] = (Edge){handle_find(HANDLE_NODE, dependencies.nodes[i]), data_at(dependencies.data, i)};
        if (!edges[i].node) {
            free(edges);
            return NULL;
        }
    }
    return edges;
}

static cudaError_t change_edges(cudaGraph_t graph, Dependencies from, const cudaGraphNode_t *to,
                                Status (*change)(Node *, Node *, EdgeData)) {
    const Graph *found = handle_find(HANDLE_GRAPH, graph);
    Status status = found && (!from.count || (from.nodes && to)) ? STATUS_OK : STATUS_INVALID_VALUE;
    for (size_t i = 0; !status && i < from.count; i++) {
        Node *first = handle_find(HANDLE_NODE, from.nodes[i]), *second = handle_find(HANDLE_NODE, to[i]);
        bool are_ours = first && second && first->graph == found && second->graph == found;
        status = are_ours ? change(first, second, data_at(from.data, i)) : STATUS_INVALID_VALUE;
    }
    return error_of(status);
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, const cudaGraphEdgeData *data, size_t count) {
    return change_edges(graph, (Dependencies){from, data, count}, to, graph_add_edge);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, const cudaGraphEdgeData *data,
                                        size_t count) {
    return change_edges(graph, (Dependencies){from, data, count}, to, graph_remove_edge);
}

/* ---- Lists. `count` brings the room in an array, and takes back how much was written or there is. ---- */

cudaError_t write_edges(const Edge *edges, size_t count, cudaGraphNode_t *nodes, cudaGraphEdgeData *data) {
    for (size_t i = 0; i < count; i++) {
        EdgeData own = edges[i].data;
        if (data)
            data[i] = (cudaGraphEdgeData){own.from_port, own.to_port, own.type};
        else if (own.from_port || own.type)
            return cudaErrorLossyQuery;
        nodes[i] = node_handle(edges[i].node);
    }
    return cudaSuccess;
}

static cudaError_t answer_list(Edges list, cudaGraphNode_t *nodes, cudaGraphEdgeData *data, size_t *count) {
    if (!count || (nodes ? !*count : data != NULL))
        return cudaErrorInvalidValue;
    for (size_t i = list.count; nodes && i < *count; i++)
        nodes[i] = NULL;
    if (!nodes || *count > list.count)
        *count = list.count;
    return nodes ? write_edges(list.items, *count, nodes, data) : cudaSuccess;
}

static cudaError_t list_nodes(cudaGraph_t graph, bool only_roots, cudaGraphNode_t *nodes, size_t *count) {
    const Graph *found = handle_find(HANDLE_GRAPH, graph);
    if (!found)
        return cudaErrorInvalidValue;
    Arena arena = {0};
    Edges list = {0};
    /* The H100 lists roots from the newest. */
    for (uint32_t i = 0; i < found->nodes.count; i++) {
        Node *node = found->nodes.items[only_roots ? found->nodes.count - 1 - i : i];
        if (!only_roots || !node->before.count)
            LIST_PUSH(&arena, list, (Edge){node});
    }
    cudaError_t error = answer_list(list, nodes, NULL, count);
    arena_release(&arena);
    return error;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    return list_nodes(graph, false, nodes, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    return list_nodes(graph, true, nodes, count);
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                         cudaGraphEdgeData *data, size_t *count) {
    const Node *found = handle_find(HANDLE_NODE, node);
    return found ? answer_list(found->before, nodes, data, count) : cudaErrorInvalidValue;
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                           cudaGraphEdgeData *data, size_t *count) {
    const Node *found = handle_find(HANDLE_NODE, node);
    return found ? answer_list(found->after, nodes, data, count) : cudaErrorInvalidValue;
}

static int compare_ages(const void *left, const void *right) {
    uint64_t first = ((const Edge *)left)->id, second = ((const Edge *)right)->id;
    return (first > second) - (first < second);
}

/* One end of each edge, oldest first. */
static cudaError_t list_ends(const Graph *graph, bool are_sources, cudaGraphNode_t *nodes,
                             cudaGraphEdgeData *data, size_t *count) {
    Arena arena = {0};
    Edges list = {0};
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        Edges edges = are_sources ? graph->nodes.items[i]->before : graph->nodes.items[i]->after;
        for (uint32_t j = 0; j < edges.count; j++)
            LIST_PUSH(&arena, list, edges.items[j]);
    }
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, compare_ages);
    cudaError_t error = answer_list(list, nodes, data, count);
    arena_release(&arena);
    return error;
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              cudaGraphEdgeData *data, size_t *count) {
    const Graph *found = handle_find(HANDLE_GRAPH, graph);
    if (!found || !count || !from != !to)
        return cudaErrorInvalidValue;
    size_t room = from ? *count : 0;
    cudaError_t error = list_ends(found, true, from, data, &room);
    return error ? error : list_ends(found, false, to, data, count);
}

/* ---- Before CUDA 12.3, edges had no data ---- */

cudaError_t add_plain_edges(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                            size_t count) {
    return cudaGraphAddDependencies(graph, from, to, NULL, count);
}

cudaError_t remove_plain_edges(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                               size_t count) {
    return cudaGraphRemoveDependencies(graph, from, to, NULL, count);
}

cudaError_t get_plain_edges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t *count) {
    return cudaGraphGetEdges(graph, from, to, NULL, count);
}

cudaError_t get_plain_dependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count) {
    return cudaGraphNodeGetDependencies(node, nodes, NULL, count);
}

cudaError_t get_plain_dependents(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count) {
    return cudaGraphNodeGetDependentNodes(node, nodes, NULL, count);
}

/* ---- User objects ---- */

static bool is_reference_count(unsigned count) {
    return count && count <= INT_MAX;
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, void *data, cudaHostFn_t destroy, unsigned count,
                                 unsigned flags) {
    if (!object || !destroy || !is_reference_count(count) || flags != cudaUserObjectNoDestructorSync)
        return cudaErrorInvalidValue;
    UserObject *created = user_object_create(caller.context, destroy, data, count);
    *object = handle_of(user_object_alias(created), HANDLE_USER_OBJECT, created);
    return cudaSuccess;
}

static UserObject *find_object(cudaUserObject_t object, unsigned count) {
    return is_reference_count(count) ? handle_find(HANDLE_USER_OBJECT, object) : NULL;
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
    UserObject *found = find_object(object, count);
    if (found)
        user_object_retain(found, count);
    return found ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
    UserObject *found = find_object(object, count);
    if (found)
        user_object_release(found, count);
    return found ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags) {
    Graph *owner = handle_find(HANDLE_GRAPH, graph);
    UserObject *found = find_object(object, count);
    if (!owner || !found || flags & ~cudaGraphUserObjectMove)
        return cudaErrorInvalidValue;
    if (!flags)
        user_object_retain(found, count);
    graph_adopt_object(owner, found, count);
    return cudaSuccess;
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
    Graph *owner = handle_find(HANDLE_GRAPH, graph);
    UserObject *found = find_object(object, count);
    return owner && found ? error_of(graph_release_object(owner, found, count)) : cudaErrorInvalidValue;
}

/* ---- The memory of graphs ---- */

static cudaError_t check_attribute(int device, enum cudaGraphMemAttributeType attribute, const void *value) {
    if (!device_at(device))
        return cudaErrorInvalidDevice;
    return value && attribute <= cudaGraphMemAttrReservedMemHigh ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute,
                                           void *value) {
    cudaError_t error = check_attribute(device, attribute, value);
    if (!error)
        *(uint64_t *)value = graph_memory_attribute(device_at(device), (GraphMemoryAttribute)attribute);
    return error;
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute,
                                           void *value) {
    cudaError_t error = check_attribute(device, attribute, value);
    if (error)
        return error;
    return error_of(
        graph_memory_set_attribute(device_at(device), (GraphMemoryAttribute)attribute, *(uint64_t *)value));
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
    if (!device_at(device))
        return cudaErrorInvalidDevice;
    graph_memory_trim(device_at(device));
    return cudaSuccess;
}
