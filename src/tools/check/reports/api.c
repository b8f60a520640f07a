/* Calls of the runtime and the driver that fail. */
#include "tools/check/reports/api.h"
#include "tools/check/reports/records.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REMEMBERED_HANDLES = 4096 };

_Static_assert((int)VARIETY_OUT_OF_MEMORY == STATUS_OUT_OF_MEMORY, "the command knows this code");

static Hooks others;
static _Atomic bool has_failed_call;

/* What the calling thread's present call has run into. */
static _Thread_local struct {
    bool is_explained;          /* by another check */
    char *cause;                /* why a launch was refused; on the heap */
    const char *cure;           /* for that */
    const HostStack *destroyer; /* of a handle that it was given */
} call;

/* ---- What is no failure ---- */

/* Programs and libraries make these calls to learn something, and the error is the answer. */
static const struct {
    const char *prefix; /* of the function's name */
    Status error;
} answers[] = {
    {"", STATUS_NOT_READY},
    {"", STATUS_SHUT_DOWN}, /* in the destructors of static objects */
    {"", STATUS_PEER_ALREADY_ENABLED},
    {"", STATUS_UPDATE_FAILED},
    {"cudaGetDeviceCount", STATUS_NO_DEVICE},
    {"cuInit", STATUS_NO_DEVICE},
    {"cuCtxGet", STATUS_NOT_INITIALIZED},
    {"cuCtxGet", STATUS_INVALID_CONTEXT},
    {"cuPointerGetAttribute", STATUS_INVALID_VALUE},
    {"cuModuleGet", STATUS_NOT_FOUND},
    {"cuLibraryGet", STATUS_NOT_FOUND},
    {"cuFuncGetParamInfo", STATUS_INVALID_VALUE},
    {"cuKernelGetParamInfo", STATUS_INVALID_VALUE},
    {"cudaFuncGetParamInfo", STATUS_INVALID_VALUE},
};

static bool is_answer(const char *function, Status error) {
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        if (answers[i].error == error && strncmp(function, answers[i].prefix, strlen(answers[i].prefix)) == 0)
            return true;
    return false;
}

/* Whether the call only repeats what has been reported. */
static bool is_echo(Status error) {
    switch (error) {
    case STATUS_ILLEGAL_ADDRESS:
    case STATUS_LAUNCH_TIMEOUT:
    case STATUS_ASSERT:
    case STATUS_ILLEGAL_INSTRUCTION:
    case STATUS_MISALIGNED_ADDRESS:
    case STATUS_INVALID_ADDRESS_SPACE:
    case STATUS_INVALID_PC:
    case STATUS_LAUNCH_FAILED:
    case STATUS_DEVICE_UNAVAILABLE: return kernel_has_faulted();
    case STATUS_CAPTURE_INVALIDATED: return has_failed_call;
    default: return (unsigned)error >= LIBRARY_ERRORS && kernel_has_faulted();
    }
}

/* ---- Refused copies and frees ---- */

static void transfer_refused(const Operation *operation) {
    uint32_t before = findings_counted_here();
    if (others.transfer_refused)
        others.transfer_refused(operation);
    call.is_explained |= findings_counted_here() != before;
}

static void free_refused(uint64_t address) {
    uint32_t before = findings_counted_here();
    if (others.free_refused)
        others.free_refused(address);
    call.is_explained |= findings_counted_here() != before;
}

/* ---- Refused launches ---- */

static PRINTF_LIKE(2) bool blame(const char *cure, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    free(call.cause);
    if (vasprintf(&call.cause, format, arguments) < 0)
        call.cause = NULL;
    va_end(arguments);
    call.cure = cure;
    return true;
}

static bool blame_size(const char *kernel, const char *what, const uint32_t size[3], const int limits[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if (!size[axis])
            return blame(
                "round up when you divide, as in (n + threads - 1) / threads, and launch nothing for no data",
                "%s was to have a %s of size 0 in %c", kernel, what, "xyz"[axis]);
        if (size[axis] > (uint32_t)limits[axis])
            return blame("use small blocks, and many of them along x; the order is <<<blocks, threads>>>",
                         "%s was to have a %s of size %u in %c, and the limit is %d", kernel, what,
                         size[axis], "xyz"[axis], limits[axis]);
    }
    return false;
}

static void blame_resources(const char *name, const Launch *launch) {
    const Kernel *kernel = launch->kernel;
    uint32_t threads = launch->block_size[0] * launch->block_size[1] * launch->block_size[2];
    if (threads > kernel->max_threads)
        blame("use smaller blocks, and more of them; __launch_bounds__ and registers can lower the limit",
              "%s was to have %u threads in a block, and its limit is %u", name, threads,
              kernel->max_threads);
    else if (launch->dynamic_shared_size > kernel->max_dynamic_shared_size)
        blame("ask for more with cudaFuncSetAttribute and cudaFuncAttributeMaxDynamicSharedMemorySize, or "
              "use less",
              "%s was to have %u bytes of dynamic shared memory, and its limit is %u", name,
              launch->dynamic_shared_size, (uint32_t)kernel->max_dynamic_shared_size);
}

static void launch_refused(const Launch *launch) {
    const int *limits = context_device(launch->kernel->context)->model.attributes;
    Arena arena = {0};
    char *demangled = demangle(launch->kernel->name);
    const char *name = function_name(&arena, demangled, false);
    if (!blame_size(name, "grid", launch->grid_size, limits + ATTRIBUTE_MAX_GRID_DIM_X) &&
        !blame_size(name, "block", launch->block_size, limits + ATTRIBUTE_MAX_BLOCK_DIM_X))
        blame_resources(name, launch);
    free(demangled);
    arena_release(&arena);
}

/* ---- Stale handles ---- */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    const void *handle;
    const HostStack *destroyer;
} destroyed[REMEMBERED_HANDLES];
static uint64_t destroyed_count;

static void handle_destroyed(const void *handle) {
    const HostStack *here = host_stack_here();
    pthread_mutex_lock(&lock);
    size_t index = destroyed_count++ % REMEMBERED_HANDLES;
    destroyed[index].handle = handle;
    destroyed[index].destroyer = here;
    pthread_mutex_unlock(&lock);
}

static void handle_is_stale(const void *handle) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < smaller(destroyed_count, REMEMBERED_HANDLES); i++)
        if (destroyed[i].handle == handle)
            call.destroyer = destroyed[i].destroyer;
    pthread_mutex_unlock(&lock);
}

/* ---- Reporting ---- */

/* The first row that fits. */
static const struct {
    const char *part; /* of the function's name */
    Status error;
    const char *hint;
} hints[] = {
    {"Free", STATUS_INVALID_VALUE,
     "pass the very pointer that the allocation gave, to the free that matches it"},
    {"Memcpy", STATUS_INVALID_VALUE,
     "the target comes first; check that pointers, direction and size fit together"},
    {"Memset", STATUS_INVALID_VALUE, "it takes a device pointer, the value, and then the size"},
    {"ElapsedTime", STATUS_INVALID_HANDLE, "record both events first, and create them with timing enabled"},
    {"", STATUS_INVALID_HANDLE,
     "create the object before its use, and use it on the device that it was made for"},
    {"", STATUS_OUT_OF_MEMORY, "check the size: a negative int becomes an enormous size_t"},
    {"", STATUS_INVALID_DEVICE, "devices are numbered from 0 to one less than cudaGetDeviceCount says"},
    {"", STATUS_NOT_INITIALIZED, "call cuInit first, and do not use CUDA in a child after fork"},
    {"", STATUS_INVALID_CONTEXT, "make a living context current in this thread first"},
    {"", STATUS_COOPERATIVE_TOO_LARGE, "size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor"},
    {"", STATUS_NOT_PERMITTED, "a host function or stream callback may not call CUDA"},
    {"", STATUS_NOT_SUPPORTED, "if drywarp has said that it lacks this, the program may be right"},
    {"", STATUS_CAPTURE_UNSUPPORTED, "a captured stream runs nothing; move the call out of the capture"},
    {"", STATUS_CAPTURE_IMPLICIT, "keep work off the default stream during a capture"},
    {"", STATUS_CAPTURE_UNJOINED, "let the first stream wait for all others before the capture ends"},
};

static const char *choose_hint(const char *function, Status error) {
    if (call.cause)
        return call.cure;
    if (call.destroyer)
        return "destroy it only after its last use";
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (hints[i].error == error && strstr(function, hints[i].part))
            return hints[i].hint;
    return "check the arguments, and test what every call returns";
}

static void report_call(const EndedCall *ended, const char *function) {
    const HostStack *here = host_stack_here();
    FindingKey key = {FINDING_API, ended->error, here, ended->function};
    has_failed_call = true;
    if (!finding_count(key, 1))
        return;
    Arena arena = {0};
    /* <<<...>>> becomes one of these, so the user may never have heard of it. */
    bool is_launch = strcmp(function, "cudaLaunchKernel") == 0;
    const char *cause = call.cause       ? call.cause
                        : call.destroyer ? "it was given a handle that had been destroyed"
                                         : ended->error_text;
    finding_describe(
        key,
        &(Finding){FINDING_API,
                   false,
                   arena_format(&arena, "%s failed with %s: %s", is_launch ? "a launch" : function,
                                ended->error_name, cause),
                   choose_hint(function, (Status)ended->error),
                   {{is_launch ? "launched; only cudaGetLastError tells of a failed <<<...>>>" : "called",
                     .host = here},
                    {call.destroyer ? "destroyed" : NULL, .host = call.destroyer, .is_context = true}}});
    arena_release(&arena);
}

static void call_ended(const EndedCall *ended) {
    Status error = (Status)ended->error;
    if (error && !call.is_explained && !is_echo(error) && !is_answer(ended->function, error)) {
        /* Users write neither the underscores of nvcc's names, nor suffixes such as _v2. */
        const char *start = ended->function + strspn(ended->function, "_");
        Arena arena = {0};
        report_call(ended, arena_string(&arena, start, strcspn(start, "_")));
        arena_release(&arena);
    }
    free(call.cause);
    memset(&call, 0, sizeof call);
}

void api_check_install(Hooks *installed) {
    if (!check_is_chosen(FINDING_API))
        return;
    others = *installed;
    installed->transfer_refused = transfer_refused;
    installed->free_refused = free_refused;
    installed->launch_refused = launch_refused;
    installed->handle_destroyed = handle_destroyed;
    installed->handle_is_stale = handle_is_stale;
    installed->call_ended = call_ended;
    faults_install(installed);
}
