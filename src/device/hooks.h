/* What a tool hears from the device. A process has at most one tool, which fills in `hooks` before any other
 * call of the device; any hook may stay NULL.
 *
 * A note is the tool's own pointer, which the device keeps for it. Hooks are called by many threads, and
 * with the device's locks held: they may read what the APIs may, but must not submit or wait. `allocated` and
 * `freed` must not look up memory either. */
#ifndef DRYWARP_DEVICE_HOOKS_H
#define DRYWARP_DEVICE_HOOKS_H

#include "device/device.h"
#include "device/execution.h"
#include "device/tensor_maps.h"
#include "ptx/matrices.h"

/* Work that has just entered a stream. */
typedef struct {
    Stream *stream; /* NULL if a kernel or a conditional node has started it */
    void *parent;   /* then the note of that work, which ends after it */
    const Operation *operation;
    SubmitMode mode;
    bool is_awaited; /* the call returns only when the work is complete */
    uint64_t count;  /* of the stream's works, once this one is complete */
    bool is_loose;   /* a kernel has started it in no stream, to "fire and forget" */
} Submitted;

/* What the host has seen to be complete: the event's latest record, else what the stream holds, else all work
 * of the context. */
typedef struct {
    const Context *context;
    const Stream *stream;
    const Event *event;
} Completed;

enum { LIBRARY_ERRORS = 1 << 16 }; /* is added to the errors of libraries such as cuBLAS */

/* A call of one of the APIs that is about to return. The strings last for ever. */
typedef struct {
    const char *function;
    unsigned error;                      /* in that API's numbers, which hold all of Status */
    const char *error_name, *error_text; /* NULL after a success */
} EndedCall;

typedef enum {
    ANNOTATION_PUSH,  /* this and a pop give the range's depth in its domain; a pop gives -1 if there is none
                       */
    ANNOTATION_START, /* gives a number for the range, which is not 0 */
    ANNOTATION_MARK,
    ANNOTATION_POP,
    ANNOTATION_END,    /* of the range with the number `subject` */
    ANNOTATION_STREAM, /* names the stream with the id `subject` */
} AnnotationKind;

/* What the program says of itself through NVTX. The texts are any bytes, and last only for the call. */
typedef struct {
    AnnotationKind kind;
    const char *domain, *name;
    uint64_t subject;
} Annotation;

enum { MAX_ANNOTATION = 200 };            /* the bytes of a text that count */
#define OTHER_ANNOTATIONS "(other names)" /* stands for those that there is no room for */

/* An operand that one warp's wgmma reads from shared memory. */
typedef struct {
    uint32_t warp, group;
    bool is_a;
    uint32_t steps, row_count;
    const uint32_t *rows; /* their addresses; each has 16 bytes */
} SharedMatrix;

typedef struct {
    /* ---- The program's calls: on its thread, and without locks ---- */

    void (*call_ended)(const EndedCall *call);
    /* These come first, and may tell why it fails. */
    void (*launch_refused)(const Launch *launch);
    void (*handle_is_stale)(const void *handle);
    void (*handle_destroyed)(const void *handle);
    /* This may come before any other call of CUDA. */
    int64_t (*annotated)(const Annotation *annotation);

    /* ---- Code ---- */

    /* Inserts probes into a kernel that has just been translated. Gives the Kernel's note. */
    void *(*instrument)(IrModule *module, const PtxKernel *declaration);
    /* The JitProbe or JitWatcher of that name, or NULL. */
    void *(*find_probe)(const char *name);

    /* ---- Memory ---- */

    /* Allocations get a gap behind them and, if the host can touch them, pages of their own. Freed addresses
     * are used again as late as possible. */
    bool guards_memory;
    /* With a stream, the memory is only for work that follows what that holds. A variable, which has a name,
     * and a pool's memory are first announced without either. */
    void (*allocated)(const Allocation *allocation, Stream *stream, const char *name);
    /* With a stream, work that it holds may still use the memory. That is announced again when it is gone. */
    void (*freed)(uint64_t address, Stream *stream);
    /* Other processes may touch it from now on. */
    void (*exported)(uint64_t address);
    /* A context is about to free all that it still has. */
    void (*context_ends)(const Context *context);
    /* The program has tried to free this, or has asked for this copy or fill, and gets an error. */
    void (*free_refused)(uint64_t address);
    void (*transfer_refused)(const Operation *operation);
    /* The host has touched a page of ours that it may not. Says whether it may now. In a signal handler. */
    bool (*host_faulted)(uint64_t address, bool writes);

    /* ---- Work ---- */

    /* Gives the work's note. Work of one stream is announced in order, and before it can start. */
    void *(*submitted)(const Submitted *submitted);
    /* For work with a note. It ends without having started if it has nothing to do, or is dropped. */
    void (*started)(void *note);
    void (*ended)(void *note);
    /* A routine that has started names an operand, which the device may be unable to reach. */
    void (*operand_used)(void *note, const Operand *operand, bool is_reached);
    /* From now on `stream` follows so many works of `other`, or all that a new work there would follow if the
     * count is UINT64_MAX. Neither events nor the rules of the legacy stream are announced so. */
    void (*follows)(Stream *stream, Stream *other, uint64_t count);
    void (*completed)(Completed completed);
    /* A thread of the program begins or ends a wait for work. */
    void (*host_waits)(bool begins);
    void (*stream_destroyed)(const Stream *stream);
    void (*event_destroyed)(const Event *event);
    /* The program's own exit handlers have run, and the workers have not stopped yet. */
    void (*exiting)(void);

    /* ---- Blocks: called by the thread that runs the block. Its note lasts from block to block. ---- */

    void (*block_started)(JitBlock *block);
    /* It has finished, faulted, or given way; in that case `is_idle` says whether its values have stopped
     * changing, and the hook returns false to end it as deadlocked. */
    bool (*block_stopped)(JitBlock *block, BlockStatus status, bool is_idle);
    bool explains_deadlocks;
    void (*block_destroyed)(JitBlock *block);
    /* In the general form only. */
    void (*barrier_opened)(JitBlock *block, uint32_t number);
    /* A service has written to a thread's generic address. */
    void (*service_wrote)(JitBlock *block, uint32_t thread, uint64_t address, size_t size);
    /* A thread's asynchronous copy has reached its generic target. */
    void (*copy_landed)(JitBlock *block, uint32_t thread, uint64_t target, uint32_t size);
    /* The landed copies of these lanes count toward an mbarrier. */
    void (*copies_arrived)(JitBlock *block, uint32_t warp, uint32_t lanes, uint32_t barrier);
    /* A bulk copy to or from the memory of `owner` starts, or faults. The rank is the instruction's. */
    void (*copy_issued)(JitBlock *issuer, JitBlock *owner, const BulkCopy *copy);
    void (*copy_refused)(JitBlock *block, const BulkCopy *copy, uint32_t rank);
    /* The phase that it belongs to ends before it has landed. */
    void (*copy_overran)(JitBlock *owner, const BulkCopy *copy);
    /* The thread's bulk copies of the groups before that one are complete. */
    void (*copies_awaited)(JitBlock *block, uint32_t thread, uint32_t group);
    void (*proxy_fenced)(JitBlock *block);
    void (*matrix_read)(JitBlock *block, const SharedMatrix *matrix);
    /* The wgmmas of the groups before that one are complete, unless some warps have yet to commit them. */
    void (*matrices_awaited)(JitBlock *block, uint32_t warp, uint32_t group, uint32_t late_warps);
    /* Of the cluster's barrier. A wait is over if no thread is absent. */
    void (*cluster_arrived)(JitBlock *block, uint32_t warp, uint32_t lanes);
    void (*cluster_opened)(JitBlock *block);
    void (*cluster_awaited)(JitBlock *block, uint32_t warp, uint32_t lanes, uint32_t absent_threads);
} Hooks;

extern Hooks hooks;

/* Calls a hook if the tool has it, and drops any result. */
#define HOOK(name, ...) (hooks.name ? (void)hooks.name(__VA_ARGS__) : (void)0)

/* ---- For tools ---- */

const Kernel *launch_kernel(const JitBlock *block);
/* The note of the launch that a block belongs to. */
void *launch_note(const JitBlock *block);
/* NULL if its cluster has no such block. */
JitBlock *block_of_rank(JitBlock *jit, uint32_t rank);

typedef struct {
    uint32_t parity, pending;
    int32_t bytes; /* expected, less those that have come */
} MbarrierState;
MbarrierState mbarrier_state(JitBlock *block, uint32_t address);

/* Whether the calling thread is running a HostCall. */
bool scheduler_in_host_call(void);

#endif
