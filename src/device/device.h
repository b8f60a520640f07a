/* The GPU, as both CUDA APIs see it: devices, contexts, memory, code, streams and events.
 *
 *   Device   one card. All devices share one address space and one pool of worker threads.
 *   Context  a program's state on a device: allocations, limits, a default stream and a sticky failure.
 *   Library  PTX, which belongs to no context. Its variables and Kernels appear in each context that uses it.
 *   Stream   a queue of Operations, which run in the background.
 *
 * Any thread may call any function, but nothing may be destroyed while another thread makes a call on it.
 * Nothing here exits, or checks for null pointers: that is for the APIs. */
#ifndef DRYWARP_DEVICE_H
#define DRYWARP_DEVICE_H

#include "device/demangle.h"
#include "device/model.h"
#include "device/routine.h"
#include "ptx/ptx.h"

/* The values are the error codes on which the runtime and the driver agree. */
typedef enum {
    STATUS_OK = 0,
    STATUS_INVALID_VALUE = 1,
    STATUS_OUT_OF_MEMORY = 2,
    STATUS_NOT_INITIALIZED = 3,
    STATUS_SHUT_DOWN = 4,
    STATUS_DEVICE_UNAVAILABLE = 46,
    STATUS_TOO_MANY_LAUNCHES = 69, /* only kernels see it */
    STATUS_NO_DEVICE = 100,
    STATUS_INVALID_DEVICE = 101,
    STATUS_INVALID_CONTEXT = 201,
    STATUS_MAP_FAILED = 205,
    STATUS_NO_IMAGE = 209, /* this and the next come with an Error that says more */
    STATUS_INVALID_PTX = 218,
    STATUS_UNSUPPORTED_LIMIT = 215,
    STATUS_PEER_UNSUPPORTED = 217,
    STATUS_INVALID_HANDLE = 400,
    STATUS_ILLEGAL_STATE = 401,
    STATUS_NOT_FOUND = 500,
    STATUS_NOT_READY = 600,
    STATUS_ILLEGAL_ADDRESS = 700,
    STATUS_OUT_OF_RESOURCES = 701,
    STATUS_LAUNCH_TIMEOUT = 702,
    STATUS_PEER_ALREADY_ENABLED = 704,
    STATUS_PEER_NOT_ENABLED = 705,
    STATUS_ASSERT = 710,
    STATUS_ALREADY_REGISTERED = 712,
    STATUS_NOT_REGISTERED = 713,
    STATUS_ILLEGAL_INSTRUCTION = 715,
    STATUS_MISALIGNED_ADDRESS = 716,
    STATUS_INVALID_ADDRESS_SPACE = 717,
    STATUS_INVALID_PC = 718,
    STATUS_LAUNCH_FAILED = 719,
    STATUS_COOPERATIVE_TOO_LARGE = 720,
    STATUS_NOT_PERMITTED = 800,
    STATUS_NOT_SUPPORTED = 801,
    STATUS_CAPTURE_UNSUPPORTED = 900,
    STATUS_CAPTURE_INVALIDATED = 901,
    STATUS_CAPTURE_MERGE = 902,
    STATUS_CAPTURE_UNMATCHED = 903,
    STATUS_CAPTURE_UNJOINED = 904,
    STATUS_CAPTURE_ISOLATION = 905,
    STATUS_CAPTURE_IMPLICIT = 906,
    STATUS_CAPTURED_EVENT = 907,
    STATUS_CAPTURE_WRONG_THREAD = 908,
    STATUS_UPDATE_FAILED = 910,
    STATUS_INVALID_CLUSTER_SIZE = 912,
    STATUS_UNKNOWN = 999,
} Status;

typedef struct Context Context;
typedef struct Library Library;
typedef struct Stream Stream;
typedef struct Event Event;
typedef struct Pool Pool;
typedef struct GraphMemory GraphMemory;
typedef struct Choice Choice;

/* ---- Devices (device.c) ---- */

/* The APIs may read these fields, and set `flags`. */
typedef struct {
    int ordinal;
    int card; /* its place in the machine, which all processes agree on */
    DeviceModel model;
    uint8_t uuid[16];
    _Atomic unsigned
        flags; /* of the primary context; they choose among ways to wait, and change nothing here */
    _Atomic uint64_t memory_used;
    _Atomic(Context *) primary;
    unsigned retain_count;           /* the driver API's holds on it */
    _Atomic bool is_held_by_runtime; /* which never lets go */
    /* Of a context that was destroyed after it: as on the H100, only a new process can use the device again.
     */
    _Atomic Status fault;
} Device;

/* Says whether the calling thread may use devices: not if there are none, in the child of a fork, during
 * exit, or in a HostCall. */
Status devices_status(void);
int device_count(void);
/* NULL if there is no such device. */
Device *device_at(int ordinal);
/* 0 if the process has not used that card. Unlike the others here, this does not read the environment. */
uint64_t card_memory_used(int card);
void card_uuid(int card, uint8_t uuid[16]);
int card_bus(int card);
/* 90 for compute capability 9.0. */
unsigned device_capability(const Device *device);
/* The context that the runtime uses. It is made at the first call. */
Status device_primary_context(Device *device, Context **context);
/* Destroys the primary context, if there is one. */
void device_reset(Device *device);

/* ---- Contexts (context.c) ---- */

/* In the order of both APIs. */
typedef enum {
    LIMIT_STACK_SIZE,
    LIMIT_PRINTF_SIZE,
    LIMIT_HEAP_SIZE,
    LIMIT_SYNC_DEPTH,
    LIMIT_PENDING_LAUNCHES,
    LIMIT_L2_FETCH_SIZE,
    LIMIT_PERSISTING_L2_SIZE,
    LIMIT_COUNT
} Limit;

typedef enum { PREFER_NONE, PREFER_SHARED, PREFER_CACHE, PREFER_EQUAL, PREFERENCE_COUNT } CachePreference;

Status context_create(Device *device, Context **created);
/* Waits for its work, and frees its memory and kernels. The caller first destroys the streams and events that
 * it made. */
void context_destroy(Context *context);
Device *context_device(const Context *context);
/* Never used again. */
uint64_t context_id(const Context *context);
/* The first fault of a kernel. From then on the context drops all its work, and this never changes. */
Status context_failure(const Context *context);
/* Waits for all that was submitted before the call. Like every wait, it gives the context's failure. */
Status context_synchronize(Context *context);
Status context_limit(const Context *context, Limit limit, uint64_t *value);
/* Rounds the value as the hardware does. */
Status context_set_limit(Context *context, Limit limit, uint64_t value);
CachePreference context_cache_preference(const Context *context);
void context_set_cache_preference(Context *context, CachePreference preference);

/* ---- Memory (memory.c, registered.c) ---- */

typedef enum {
    MEMORY_DEVICE, /* the host cannot touch it */
    MEMORY_PINNED, /* host and kernels use these at one address */
    MEMORY_MANAGED,
    MEMORY_REGISTERED, /* the program's own memory, which kernels reach more slowly */
} MemoryKind;

typedef enum {
    USE_PROGRAM,  /* the program allocated it, and may free it */
    USE_VARIABLE, /* the program may copy to and from it */
    USE_INTERNAL, /* only kernels may touch it */
    USE_OPENED,   /* another process allocated it */
    USE_MAPPED,   /* the program mapped it, and says who may touch it */
} MemoryUse;

typedef enum { ACCESS_NONE = 0, ACCESS_READ = 1, ACCESS_READ_WRITE = 3 } Access;

typedef struct {
    uint64_t address, size;
    MemoryKind kind;
    MemoryUse use;
    unsigned flags;            /* the API's, kept for it */
    Context *context;          /* frees it when it is destroyed; NULL for managed variables and mappings */
    Pool *pool;                /* that it came from, if any */
    GraphMemory *graph_memory; /* if a node allocates it */
    Device *device;            /* that holds it, where the context does not tell */
    uint32_t guests; /* a bit for each device that reaches it without peer access; it then fills a granule */
    uint64_t id;     /* never used again */
    bool is_synchronous; /* calls that are not named ...Async wait for their copies and fills of it */
} Allocation;

/* Like a GPU, we map memory in granules. */
enum { MEMORY_ALIGNMENT = 512, GRANULE = 2 << 20 };

/* NULL if it belongs to none. */
Device *allocation_device(const Allocation *allocation);

/* Fills in the address, given all else. The size is not 0, and the kind not MEMORY_REGISTERED. */
Status memory_allocate(Allocation *allocation);
/* Frees the allocation that starts there, at once: first wait for the work that may use it. */
Status memory_free(uint64_t address);
/* Lets kernels reach the range that the allocation describes. */
Status memory_register(const Allocation *allocation);
Status memory_unregister(uint64_t address);
/* Finds the allocation or registered range that holds an address. */
bool memory_find(uint64_t address, Allocation *allocation);
/* For the allocation or registered range that holds the address. Managed memory starts as synchronous. */
Status memory_set_synchronous(uint64_t address, bool is_synchronous);
/* Whether the address lies in the range from which we allocate. Safe in a signal handler. */
bool memory_is_ours(uint64_t address);
/* Where we can read and write the byte at a device or host address. */
void *memory_storage(uint64_t address);

/* ---- Libraries and kernels (library.c, occupancy.c) ---- */

enum { PORTABLE_CLUSTER_BLOCKS = 8, MAX_CLUSTER_BLOCKS = 16 };

typedef struct {
    uint32_t size[3]; /* that its launches must have, or zeros */
    bool allows_large;
    uint8_t policy; /* only kept */
} ClusterSettings;

/* A kernel in one context. The APIs may read these fields. */
typedef struct {
    const char *name;
    Context *context;
    uint32_t parameter_count, parameter_size;
    uint32_t shared_size, constant_size, local_size;
    uint32_t max_threads;
    uint32_t registers;   /* per thread */
    bool knows_registers; /* from a cubin for the device; else they are a guess */
    uint32_t target;      /* of its PTX: 90 for sm_90 */
    bool needs_clusters, has_fixed_clusters;
    void *note; /* the tool's: see hooks.h */
    /* And set these: */
    _Atomic uint32_t max_dynamic_shared_size;
    _Atomic int carveout; /* the percentage of shared memory that it prefers, or -1 */
    _Atomic CachePreference cache_preference;
    ClusterSettings clusters;
    _Atomic(const void *) handle; /* by which the program last named it */
} Kernel;

/* The fat binary is read when the library is first used, and must stay until library_destroy. */
Library *library_create(const void *fat_binary);
/* Links a copy of the units at once. If they are text that no assembler has seen, it also fails for an
 * invalid kernel, or if it supports none. */
Status library_link(const PtxImages *images, const Device *device, Library **library, Error *error);
/* Says why images hold no unit, and gives STATUS_NO_IMAGE. */
Status library_explain_missing_ptx(const PtxImages *images, const Device *device, Error *error);
/* For libraries from library_link. */
uint32_t library_kernel_count(const Library *library);
const char *library_kernel_name(const Library *library, uint32_t index);
/* Does not wait: what running work still needs is freed later. */
void library_destroy(Library *library);
/* These give STATUS_NOT_FOUND for an unknown name. A kernel is translated when it is first asked for. */
Status library_kernel(Library *library, Context *context, const char *name, Kernel **kernel, Error *error);
Status library_variable(Library *library, Context *context, const char *name, Allocation *variable,
                        Error *error);

void kernel_parameter(const Kernel *kernel, uint32_t index, size_t *offset, size_t *size);
/* Gathers one argument per parameter into the kernel's parameter_size bytes. */
void kernel_pack_arguments(const Kernel *kernel, void *const *arguments, void *parameters);
/* Gives its settings to the same kernel in all contexts of its device, and in those to come. */
void kernel_spread_settings(const Kernel *kernel);
Status kernel_set_max_dynamic_shared_size(Kernel *kernel, int size);
BlockNeeds kernel_needs(const Kernel *kernel, uint32_t threads, uint32_t dynamic_shared_size);
/* How many blocks one multiprocessor holds. */
uint32_t kernel_occupancy(const Kernel *kernel, uint32_t threads, uint64_t dynamic_shared_size);
/* The dynamic shared memory that each of so many blocks on one multiprocessor can have. */
Status kernel_available_shared_size(const Kernel *kernel, uint32_t blocks, uint32_t threads, size_t *size);

/* ---- Operations: all that a stream can do, as plain values that can be kept and submitted again ---- */

typedef struct {
    Kernel *kernel;
    uint32_t grid_size[3], block_size[3];
    uint32_t cluster_size[3]; /* zeros leave it to the kernel */
    uint32_t dynamic_shared_size;
    bool is_cooperative;
    const void *parameters; /* the kernel's parameter_size bytes; submitting copies them */
} Launch;

/* The size of its clusters, which is zeros if it has none. */
Status launch_cluster_size(const Launch *launch, uint32_t size[3]);
uint32_t kernel_largest_cluster(const Kernel *kernel);
/* How many of its blocks the card holds. */
uint32_t launch_resident_limit(const Launch *launch);

typedef struct {
    size_t width, height, depth; /* the width counts bytes */
} Extent;

static inline bool extent_is_empty(Extent extent) {
    return !extent.width || !extent.height || !extent.depth;
}

/* One side of a copy. A pitch matters only if the extent has more than one row, or slice. */
typedef struct {
    uint64_t address;
    size_t row_pitch, slice_pitch;
    bool on_device;      /* the caller says so; pageable memory is then an error */
    bool is_from_kernel; /* likewise, and what kernels have allocated is allowed */
} Place;

typedef struct {
    Place target, source;
    Extent extent;
    bool reads_at_once; /* the source may change as soon as the copy is submitted */
} Copy;

typedef struct {
    Place target;
    Extent extent;
    uint32_t value;
    uint32_t value_size; /* 1, 2 or 4 */
} Fill;

/* Runs on a thread of its own, also after the context has failed. Submitting copies the data. */
typedef struct {
    void (*function)(const void *data, Status failure);
    const void *data;
    size_t data_size;
} HostCall;

/* The waits have the values of the driver's flags. */
typedef enum {
    VALUE_AWAIT_AT_LEAST, /* the difference is not negative, so a counter may wrap */
    VALUE_AWAIT_EQUAL,
    VALUE_AWAIT_AND, /* some bit is set in both */
    VALUE_AWAIT_NOR, /* some bit is set in neither */
    VALUE_WRITE,
    VALUE_BARRIER,
} ValueAction;

typedef struct {
    ValueAction action;
    uint32_t size; /* 4 or 8 */
    uint64_t address, value;
} ValueStep;

/* Steps on words of memory, one after the other. Submitting copies them. */
typedef struct {
    const ValueStep *steps;
    uint32_t count;
    Context *context; /* kept for the API */
} Values;

typedef enum {
    OPERATION_LAUNCH,
    OPERATION_COPY,
    OPERATION_FILL,
    OPERATION_HOST_CALL,
    OPERATION_RECORD, /* the event stands for all earlier work of the stream */
    OPERATION_WAIT,   /* for what the event stands for now */
    OPERATION_VALUES,
    OPERATION_ROUTINE,
    OPERATION_CHOICE, /* a conditional node of a graph; only its launch submits this */
    OPERATION_KIND_COUNT
} OperationKind;

typedef struct {
    OperationKind kind;
    union {
        Launch launch;
        Copy copy;
        Fill fill;
        HostCall host_call;
        Event *event;
        Values values;
        Routine routine;
        const Choice *choice;
    };
} Operation;

/* Shows a routine's operands. None is empty, and the rows of each lie apart, in rising order. The visitor
 * says whether the bytes may be read now. */
typedef bool OperandVisitor(const Operand *operand, void *state);
void routine_list(const Routine *routine, OperandVisitor *visit, void *state);
/* From its first byte to its last, or to the end of all addresses. */
uint64_t operand_span(const Operand *operand);
/* How many workers there are for the parts of a routine, once a context exists. */
unsigned scheduler_worker_count(void);

/* Says whether the device takes grids and blocks of this shape, whatever the kernel. */
bool launch_shape_is_valid(const Device *device, const Launch *launch);

/* ---- Streams (stream.c) ---- */

/* The APIs may read these. */
typedef struct {
    Context *context;
    uint64_t id;
    int priority;
    bool is_blocking; /* it and the legacy stream wait for each other */
} StreamInfo;

/* Whether a call is named ...Async. With the kinds of memory, that decides whether it waits for its copy. */
typedef enum { SUBMIT_ASYNCHRONOUS, SUBMIT_SYNCHRONOUS, SUBMIT_FROM_GRAPH /* never waits */ } SubmitMode;

/* The priority is clamped to the device's range. */
Stream *stream_create(Context *context, bool is_blocking, int priority);
/* Its pending work still runs. */
void stream_destroy(Stream *stream);
/* The default streams, which the caller does not destroy. */
Stream *stream_legacy(Context *context);
Stream *stream_per_thread(Context *context);
const StreamInfo *stream_info(const Stream *stream);
/* It is clamped too. */
void stream_set_priority(Stream *stream, int priority);
/* Heap memory of the API's, which is freed with the stream. */
void **stream_scratch(Stream *stream);
/* Checks the operation and queues it. All work enters a stream here. Only a launch, which compiles its
 * kernel, uses the Error. */
Status stream_submit(Stream *stream, const Operation *operation, SubmitMode mode, Error *error);
Status stream_query(Stream *stream);
Status stream_synchronize(Stream *stream);

/* ---- Events (event.c) ---- */

Event *event_create(Context *context, bool is_timed);
void event_destroy(Event *event);
Context *event_context(const Event *event);
bool event_is_timed(const Event *event);
/* An event that was never recorded is complete. */
Status event_query(Event *event);
Status event_synchronize(Event *event);
Status event_elapsed(Event *start, Event *end, float *milliseconds);

#endif
