/* Graphs: operations that are kept with their dependencies, and run many times.
 *
 *   Graph    nodes and edges. A node's Task says what it does.
 *   Exec     a private copy of a graph, which can be launched.
 *   Capture  turns what is submitted to some streams into nodes.
 *
 * As in CUDA, a graph or an exec belongs to one thread at a time. Any thread may call the rest. */
#ifndef DRYWARP_DEVICE_GRAPH_H
#define DRYWARP_DEVICE_GRAPH_H

#include "device/device.h"

#include <stdio.h>

typedef struct Graph Graph;
typedef struct Node Node;
typedef struct Exec Exec;
typedef struct Condition Condition;
typedef struct UserObject UserObject;

/* What an API calls an object that may end without its asking. `revoke` tells it of that end. */
typedef struct {
    void *handle;
    void (*revoke)(const void *handle);
} Alias;

/* ---- Graphs (graph.c, graph_dot.c) ---- */

/* With the values of both APIs. */
typedef enum {
    NODE_KERNEL,
    NODE_COPY,
    NODE_FILL,
    NODE_HOST,
    NODE_CHILD,
    NODE_EMPTY,
    NODE_WAIT,
    NODE_RECORD,
    NODE_ALLOCATE = 10,
    NODE_FREE,
    NODE_VALUES,
    NODE_CONDITIONAL,
    NODE_ROUTINE, /* ours: programs are told that it is a kernel */
    NODE_KIND_END
} NodeKind;

typedef enum { CONDITIONAL_IF, CONDITIONAL_WHILE, CONDITIONAL_SWITCH } ConditionalKind;

/* An `if` runs its first body unless the condition is 0, else any second. A switch runs the one of that
 * number. */
typedef struct {
    ConditionalKind kind;
    Condition *condition;
    uint32_t body_count;
    Graph **bodies; /* NULL in the task for a new node, which gets empty ones */
} Conditional;

/* A node keeps its own copy of all that this points to. */
typedef struct {
    NodeKind kind;
    Operation operation; /* of the kinds that a stream can do too */
    Graph *child;
    Conditional conditional;
    struct {
        Context *context;
        uint64_t size;
        uint64_t address; /* adding a node that allocates fills this in */
        uint32_t guests;  /* as in an Allocation */
    } memory;
    const void *note; /* the API's, kept for it */
    size_t note_size;
} Task;

/* Edges that allow an early start are kept as such, and run as ordinary ones. */
typedef struct {
    uint8_t from_port, to_port, type;
} EdgeData;

/* As seen from one end. */
typedef struct {
    Node *node;
    EdgeData data;
    uint64_t id; /* rises with each edge that is made */
} Edge;
typedef LIST(Edge) Edges;

/* The APIs may read these fields, and set `alias`. */
struct Node {
    Alias alias;
    Graph *graph;
    Task task;
    Edges before, after;
    void **arguments; /* of a kernel: where each parameter is */
    bool is_disabled; /* only in an exec */

    /* Private: */
    uint64_t id;     /* rises with each node that is made */
    uint64_t origin; /* the id of the node that it is a clone of */
    uint32_t index;  /* in its graph */
    uint64_t visit;  /* the last search that reached it */
};

typedef LIST(Node *) Nodes;

/* Likewise. */
struct Graph {
    Alias alias;
    Nodes nodes; /* oldest first */
    bool is_child, is_captured;

    /* Private: */
    Arena arena;
    uint64_t id;
    Nodes memory_nodes;
    Nodes order; /* in an exec: each node follows those that it depends on */
    LIST(struct Share) shares;
    LIST(Condition *) conditions;
    const Graph *outer; /* of a conditional node's body: the graph of that node */
};

Graph *graph_create(void);
/* Does nothing to one that belongs to a node or a capture. */
void graph_destroy(Graph *graph);
Status graph_clone(const Graph *graph, Graph **clone);
/* NULL if the node was not cloned into that graph. */
Node *graph_find_clone(const Graph *clone, const Node *original);
/* Checks a task as submitting it in the context would, and compiles its kernel. Only that uses the Error. */
Status task_check(const Task *task, Context *context, Error *error);
/* The task has been checked. */
Status graph_add_node(Graph *graph, const Task *task, const Edge *before, size_t count, Node **added);
Status graph_remove_node(Node *node);
Status graph_add_edge(Node *from, Node *to, EdgeData data);
Status graph_remove_edge(Node *from, Node *to, EdgeData data);
/* The task has been checked, and is of the node's kind. */
Status node_set_task(Node *node, const Task *task);
/* Gives a task that has no note a zeroed one. */
void *node_make_note(Node *node, size_t size);
void graph_print_dot(const Graph *graph, bool is_verbose, FILE *file);

/* ---- Conditions (graph_conditions.c): words of device memory, which kernels set ---- */

/* Each launch first sets it to the initial value, unless that is null. */
Status condition_create(Graph *graph, Context *context, const uint32_t *initial, uint64_t *address);
/* One that no node has yet, of the graph or of those that it is a body in; or NULL. */
Condition *graph_find_condition(const Graph *graph, uint64_t address);

/* ---- Execs (graph_exec.c, graph_update.c) ---- */

/* With the values of both APIs. */
enum { EXEC_FREES_ON_LAUNCH = 1 };

typedef enum {
    UPDATE_DONE,
    UPDATE_FAILED,
    UPDATE_TOPOLOGY_CHANGED,
    UPDATE_KIND_CHANGED,
    UPDATE_PARAMETERS_CHANGED = 5,
    UPDATE_NOT_SUPPORTED,
} UpdateResult;

typedef struct {
    UpdateResult result;
    Node *node, *from; /* where the new graph differs, if that can be said */
} UpdateReport;

typedef enum {
    FLAW_NONE,
    FLAW_CYCLE = 2,
    FLAW_KIND_IN_BODY,
    FLAW_PAGEABLE_IN_BODY,
    FLAW_UNUSED_CONDITION,
} Flaw;

/* Why the graph cannot have an exec. Sets the culprit if a node is one. */
Flaw graph_find_flaw(const Graph *graph, Node **culprit);
/* Gives STATUS_INVALID_VALUE for a graph with a flaw. */
Status exec_create(Graph *graph, Context *context, unsigned flags, Exec **created);
/* Its launches still run. */
void exec_destroy(Exec *exec);
unsigned exec_flags(const Exec *exec);
Status exec_upload(Exec *exec, Stream *stream);
/* A launch follows the exec's earlier ones, whatever their streams. */
Status exec_launch(Exec *exec, Stream *stream);

/* The exec's copy of a node of the graph that it was made from, or NULL. Changes spare earlier launches. */
Node *exec_find_node(const Exec *exec, const Node *original);
Status exec_set_task(Exec *exec, Node *copy, const Task *task);
Status exec_enable_node(Node *copy, bool is_enabled);
/* Takes over the tasks of a graph of the same shape, or changes nothing. */
UpdateReport exec_update(Exec *exec, const Graph *graph);

/* ---- The memory of graphs (graph_memory.c) ---- */

/* In the order of both APIs. */
typedef enum {
    GRAPH_MEMORY_USED,
    GRAPH_MEMORY_USED_PEAK,
    GRAPH_MEMORY_RESERVED,
    GRAPH_MEMORY_RESERVED_PEAK,
    GRAPH_MEMORY_ATTRIBUTE_COUNT
} GraphMemoryAttribute;

uint64_t graph_memory_attribute(const Device *device, GraphMemoryAttribute attribute);
Status graph_memory_set_attribute(const Device *device, GraphMemoryAttribute attribute, uint64_t value);
void graph_memory_trim(const Device *device);

/* ---- User objects (user_object.c): counted references to something of the program's ---- */

/* The destructor runs as a HostCall does. */
UserObject *user_object_create(Context *context, void (*destroy)(void *), void *data, uint32_t references);
Alias *user_object_alias(UserObject *object);
void user_object_retain(UserObject *object, uint64_t count);
void user_object_release(UserObject *object, uint64_t count);
/* The graph takes over so many of the caller's references. Its clones and execs get their own. */
void graph_adopt_object(Graph *graph, UserObject *object, uint64_t count);
Status graph_release_object(Graph *graph, UserObject *object, uint64_t count);

/* ---- Capture (capture.c) ---- */

/* In the order of both APIs. */
typedef enum { CAPTURE_GLOBAL, CAPTURE_THREAD_LOCAL, CAPTURE_RELAXED, CAPTURE_MODE_COUNT } CaptureMode;
typedef enum { CAPTURE_NONE, CAPTURE_ACTIVE, CAPTURE_INVALID } CaptureState;

typedef struct {
    CaptureState state;
    uint64_t id;
    Graph *graph;
    Edges tail;     /* what the stream's next node will depend on; good until the next call on the stream */
    void **scratch; /* heap memory of the API's, which is freed when the stream leaves the capture */
} CaptureInfo;

/* A null graph asks for a new one. */
Status capture_begin(Stream *stream, CaptureMode mode, Graph *graph, const Edge *tail, size_t count);
Status capture_end(Stream *stream, Graph **graph);
Status capture_info(Stream *stream, CaptureInfo *info);
Status capture_change_tail(Stream *stream, const Edge *tail, size_t count, bool replaces);
/* Sets the calling thread's mode, and returns the one before. */
CaptureMode capture_exchange_mode(CaptureMode mode);
/* Adds a node in place of work, and gives STATUS_ILLEGAL_STATE if the stream is not capturing. */
Status capture_task(Stream *stream, const Task *task, Node **added);

/* Calls that a capture cannot replay first ask one of these. Each breaks the captures that forbid the call.
 */
/* The call may wait for the device, which the capture modes govern. */
Status capture_permit_unsafe_call(void);
/* It waits for all work of the context. */
Status capture_permit_context_wait(const Context *context);
/* It acts on the stream at once. */
Status capture_permit_stream_call(Stream *stream);

#endif
