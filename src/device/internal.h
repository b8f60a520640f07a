/* What the files of src/device share, apart from the scheduler.
 *
 * Locks nest in this order: devices, libraries, a context's own, the scheduler, memory. */
#ifndef DRYWARP_DEVICE_INTERNAL_H
#define DRYWARP_DEVICE_INTERNAL_H

#include "device/device.h"
#include "device/execution.h"
#include "device/extents.h"
#include "device/hooks.h"
#include "device/nested.h"
#include "ptx/ptx.h"

#include <pthread.h>

/* ---- Devices and contexts ---- */

/* The cards that a value of CUDA_VISIBLE_DEVICES, or NULL, leaves to the process. */
Status cards_choose(const char *list, int card_count, int cards[MAX_DEVICES], int *count);

/* Reserves the address space and starts the workers, at the first call. */
Status devices_start(void);

/* Kernels allocate from it. */
typedef struct {
    uint64_t address; /* 0 until a kernel that needs it is launched */
    Extents units;
} Heap;

typedef struct TextureTable TextureTable;

struct Context {
    Device *device;
    uint64_t id; /* never used again */
    _Atomic Status failure;
    _Atomic uint64_t limits[LIMIT_COUNT];
    _Atomic CachePreference cache_preference;
    _Atomic uint64_t launch_count;
    _Atomic bool has_printed; /* a kernel that calls printf was launched */
    Stream *legacy_stream;
    pthread_mutex_t heap_lock;
    _Atomic(TextureTable *) textures; /* NULL until it has one */
    Heap heaps[HEAP_KIND_COUNT];
    uint64_t pending_launches; /* that kernels have made; under the scheduler's lock */
    Arena text_arena;
    Map texts; /* see nested_text */
};

/* Does nothing if it has failed already. */
void context_fail(Context *context, Status failure);
/* Ends a wait for the context's work: shows what kernels have printed, and gives the failure. */
Status context_end_wait(Context *context);

static inline int context_attribute(const Context *context, Attribute attribute) {
    return context->device->model.attributes[attribute];
}

/* ---- Memory ---- */

bool space_start(void);
bool memory_start(void);
/* For Allocation's `id`. */
uint64_t memory_new_id(void);
/* As the device's kernels see it. */
JitMemory memory_layout(const Device *device);
/* See Grid's `careful` and `resolve`. */
bool memory_needs_care(void);
void *memory_resolve(void *owner, uint64_t address, size_t size);
/* Whether that device's kernels could touch all these bytes without a fault. */
bool memory_reaches(const Device *device, uint64_t address, uint64_t size, Access access);
/* Zeroes an allocation that was just made. */
void memory_clear(const Allocation *allocation);
/* Describes anew the allocation at that address, unless its kind or context differ or the size does not suit.
 */
bool memory_reuse(const Allocation *allocation);
void memory_release_context(const Context *context);
/* Follows a change in what a device may reach. */
void memory_update_view(const Device *device);
/* The notes of the page that holds a managed address, and of those after it. They start as zeros. */
uint32_t *memory_page_notes(uint64_t address);
enum { NOTED_PAGE_SIZE = 4096 };

bool peer_is_enabled(const Device *device, const Device *peer);
void peers_release_context(const Context *context);
void loans_release_context(const Context *context);

bool virtual_is_huge(void);
bool virtual_find(uint64_t address, Allocation *allocation);
/* Whether all these bytes are mapped, and some device has that access to them. */
bool virtual_allows(uint64_t address, uint64_t size, Access access);

enum { POOL_RESERVE_STEP = 32 << 20 }; /* the H100 grows a pool by this much */
/* Trims each pool to its threshold, as every wait does. */
void pools_release_excess(void);
void pools_release_context(const Context *context);

bool registered_exists(void);
Status registered_set_synchronous(uint64_t address, bool is_synchronous);
bool registered_find(uint64_t address, Allocation *allocation);
/* Whether a kernel can reach these bytes: a GPU maps whole pages. */
bool registered_reaches(uint64_t address, size_t size);
void registered_release_context(const Context *context);

void signals_install(void);
/* Steps in front of a handler that the program has installed since, which would take a kernel's fault for a
 * crash. */
void signals_reclaim(void);

/* ---- Kernels ---- */

/* What a Kernel is the first member of. */
typedef struct {
    Kernel kernel;
    Library *library;
    const PtxKernel *declaration;
    KernelCode *code;
    const uint64_t *symbols;
    bool uses_heap, uses_printf, uses_runtime;
} LoadedKernel;

static inline const LoadedKernel *kernel_loaded(const Kernel *kernel) {
    return (const LoadedKernel *)kernel;
}

/* As library_kernel, for the address that the library's PTX takes of a kernel. */
Status library_kernel_at(Library *library, Context *context, uint64_t address, Kernel **kernel, Error *error);
/* How many of the kernel's threads the registers of a multiprocessor hold. */
uint32_t kernel_register_limit(const Kernel *kernel);

/* A unit to link with these, or NULL if they need none. */
const PtxText *grid_functions_for(const PtxImages *images);
void libraries_release_context(const Context *context);
/* Frees the destroyed libraries that no work can be using. */
void libraries_collect(void);

/* ---- Services ---- */

/* The context of the launch that a block belongs to. */
Context *launch_context(const JitBlock *block);

/* Text that grows. A zeroed one is empty. */
typedef struct {
    char *bytes;
    size_t length, capacity;
} Text;
/* Makes room for so many more bytes and a NUL, and returns where they go. */
char *text_reserve(Text *text, size_t length);
void text_append(Text *text, const char *bytes, size_t length);

#define NESTED_SERVICE_NAME "__drywarp_runtime"
JitService nested_service;
bool nested_has_function(const char *name);
/* Turns calls of those functions into calls of that service. */
bool nested_bind_calls(IrModule *module, Error *error);

Status heap_prepare(Context *context, HeapKind kind);
/* From a prepared heap; 0 if it has no room. */
uint64_t heap_take(Context *context, HeapKind kind, uint64_t size);
IrFault heap_give_back(Context *context, HeapKind kind, uint64_t address);
JitService heap_malloc, heap_free, service_vprintf, service_assert;
JitService texture_fetch, texture_size, surface_access;
void textures_release_context(Context *context);

/* Holds what kernels print, up to `limit` bytes, until the next output_flush or a quiet moment. */
void output_write(const Text *text, uint64_t limit);
void output_flush(void);
/* Time spent compiling between these is no quiet moment, so a cold cache does not reorder the output. */
void output_hold(void);
void output_release(void);

/* ---- Threads ---- */

/* The CPUs that affinity and control groups let the process use. */
unsigned threads_available(void);
/* Starts a detached thread that takes none of the program's signals, and has a clean floating-point state. */
bool thread_start(const char *name, void (*body)(void));
bool thread_is_ours(void);
void condition_wait_for(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t nanoseconds);
/* Spins for a short while until the counter reaches the value, and says whether it did. */
bool spin_until(const _Atomic uint64_t *counter, uint64_t value, uint64_t nanoseconds);

#endif
