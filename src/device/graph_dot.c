/* A graph in the DOT language of Graphviz. A child graph or a body is a cluster of its own, which its node
 * names. */
#include "device/graph_internal.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const kind_names[NODE_KIND_END] = {
    [NODE_KERNEL] = "KERNEL",   [NODE_COPY] = "MEMCPY",         [NODE_FILL] = "MEMSET",
    [NODE_HOST] = "HOST",       [NODE_CHILD] = "GRAPH",         [NODE_EMPTY] = "EMPTY",
    [NODE_WAIT] = "EVENT_WAIT", [NODE_RECORD] = "EVENT_RECORD", [NODE_ALLOCATE] = "MEM_ALLOC",
    [NODE_FREE] = "MEM_FREE",   [NODE_VALUES] = "BATCH_MEM_OP", [NODE_CONDITIONAL] = "CONDITIONAL",
    [NODE_ROUTINE] = "KERNEL",
};

static void print_kernel_name(const Kernel *kernel, FILE *file) {
    char *name = demangle(kernel->name);
    fputs("\\n", file);
    for (const char *next = name; *next; next++)
        fprintf(file, *next == '"' || *next == '\\' ? "\\%c" : "%c", *next);
    free(name);
}

static void print_extent(Extent extent, uint64_t target, FILE *file) {
    fprintf(file, "\\n%zu x %zu x %zu bytes to %#" PRIx64, extent.width, extent.height, extent.depth, target);
}

static void print_parameters(const Task *task, FILE *file) {
    const Operation *operation = &task->operation;
    const uint32_t *grid = operation->launch.grid_size, *block = operation->launch.block_size;
    switch (task->kind) {
    case NODE_KERNEL:
        fprintf(file, "\\n<<<(%u, %u, %u), (%u, %u, %u), %u>>>", grid[0], grid[1], grid[2], block[0],
                block[1], block[2], operation->launch.dynamic_shared_size);
        break;
    case NODE_COPY:
        print_extent(operation->copy.extent, operation->copy.target.address, file);
        fprintf(file, " from %#" PRIx64, operation->copy.source.address);
        break;
    case NODE_FILL:
        print_extent(operation->fill.extent, operation->fill.target.address, file);
        fprintf(file, " with %#x", operation->fill.value);
        break;
    case NODE_ALLOCATE:
        fprintf(file, "\\n%" PRIu64 " bytes at %#" PRIx64, task->memory.size, task->memory.address);
        break;
    case NODE_FREE: fprintf(file, "\\n%#" PRIx64, task->memory.address); break;
    default: break;
    }
}

static void print_node(const Node *node, bool is_verbose, FILE *file) {
    const Task *task = &node->task;
    fprintf(file, "    node_%" PRIu64 " [label=\"%u %s", node->id, node->index, kind_names[task->kind]);
    if (task->kind == NODE_KERNEL)
        print_kernel_name(task->operation.launch.kernel, file);
    if (task->kind == NODE_ROUTINE)
        fprintf(file, "\\n%s", task->operation.routine.name);
    uint32_t count = 0;
    Graph *const *inner = task_graphs(task, &count);
    for (uint32_t i = 0; i < count; i++)
        fprintf(file, "\\ngraph_%" PRIu64, inner[i]->id);
    if (is_verbose)
        print_parameters(task, file);
    fputs("\"];\n", file);
    for (uint32_t i = 0; i < node->before.count; i++)
        fprintf(file, "    node_%" PRIu64 " -> node_%" PRIu64 ";\n", node->before.items[i].node->id,
                node->id);
}

static void print_cluster(const Graph *graph, bool is_verbose, FILE *file) {
    fprintf(file, "  subgraph cluster_%" PRIu64 " {\n    label=\"graph_%" PRIu64 "\";\n", graph->id,
            graph->id);
    for (uint32_t i = 0; i < graph->nodes.count; i++)
        print_node(graph->nodes.items[i], is_verbose, file);
    fputs("  }\n", file);
    for (uint32_t i = 0, count = 0; i < graph->nodes.count; i++) {
        Graph *const *inner = task_graphs(&graph->nodes.items[i]->task, &count);
        for (uint32_t j = 0; j < count; j++)
            print_cluster(inner[j], is_verbose, file);
    }
}

void graph_print_dot(const Graph *graph, bool is_verbose, FILE *file) {
    fputs("digraph {\n  node [shape=box];\n", file);
    print_cluster(graph, is_verbose, file);
    fputs("}\n", file);
}
