/* A resident block, as block.c, block_memory.c, block_access.c and the warp scheduler share it. */
#ifndef DRYWARP_DEVICE_BLOCK_H
#define DRYWARP_DEVICE_BLOCK_H

#include "device/hooks.h"
#include "jit/jit.h"

#include <setjmp.h>

enum { MAX_WARPS = 32, NAMED_BARRIERS = 16 };

enum { MAX_RIVALS = 3 };

/* A variant, and others that may be faster: see contest.c. */
typedef struct {
    _Atomic uint64_t elapsed,
        due; /* nanoseconds in the kernel: so far, and at the next step; never due if 0 */
    KernelVariant *_Atomic champion;
    _Atomic uint32_t values[IR_MAX_ARGUMENTS]; /* of its sizes, in the first launch */
    _Atomic uint32_t changed;                  /* those that have had another one since, as bits */
    _Atomic bool is_judged;                    /* by some thread, which then owns what follows */
    uint32_t rivals_changed;                   /* as it was when they were chosen */
    KernelVariant *rivals[MAX_RIVALS];
    unsigned next;
    uint64_t spent; /* of `elapsed`, on compiling them */
    uint64_t times[2], blocks[2], turns;
} Contest;

struct KernelVariant {
    KernelCode *code;
    JitOptions options;
    const JitKernel *first;           /* the form that blocks start in */
    const JitKernel *_Atomic general; /* compiled when it is needed */
    _Atomic JitTier tier, wanted;     /* that all its forms have, and that they are to get */
    _Atomic bool has_failed;          /* to compile, which has been reported */
    _Atomic uint64_t quick_time;      /* the nanoseconds that it has run in the quick tier */
    Contest contest;
    KernelVariant *next;
};

/* NULL if it could not be compiled, which has been reported. */
const JitKernel *variant_general(KernelVariant *variant);
/* Another variant of the same kernel, which is compiled in the background unless the caller waits for it.
 * NULL on an error, which has been reported. */
KernelVariant *variant_sibling(KernelVariant *variant, JitOptions options, bool waits);
const IrModule *variant_module(const KernelVariant *variant);
/* Accounts for time in the quick tier. Enough of it has the variant optimised in the background. */
void variant_add_quick_time(KernelVariant *variant, uint64_t nanoseconds);

/* Does nothing unless DRYWARP_PERF is set. */
void perf_map_add(const JitKernel *kernel, const char *name, JitOptions options);

typedef enum { PART_READY, PART_STUCK, PART_AT_BARRIER, PART_AT_WARP_OPERATION } PartState;

/* Some lanes of a warp that run together. A warp is one part until its lanes have to wait for each other. */
typedef struct {
    JitWarp *frame;
    PartState state;
    uint32_t polls;       /* since it was last taken to be stuck */
    uint64_t fingerprint; /* of its values at the last one */
} Part;

typedef struct {
    Part parts[WARP_SIZE];
    uint32_t used; /* which of them exist */
    uint32_t live; /* lanes */
} Warp;

typedef struct {
    uint32_t lanes[MAX_WARPS]; /* that have arrived, of warps that are not complete yet */
    uint32_t warps, arrivals;  /* the complete ones, as a set and as a count */
    uint32_t threads;
} Barrier;

typedef struct {
    char *data;
    size_t capacity;
} Buffer;

typedef struct Asynchronous Asynchronous;

typedef struct {
    Block *members[MAX_CLUSTER_BLOCKS]; /* by rank; they are made when a launch first needs them */
    uint32_t running;
    bool has_advanced;
} Cluster;

struct Block {
    JitBlock jit; /* first, so that compiled code's pointer is ours too */
    const Grid *grid;
    KernelVariant *variant;  /* the grid's, or a rival of that */
    const JitKernel *kernel; /* the form that is running */
    uint32_t warp_count;
    jmp_buf escape;

    uint32_t shared_slot;
    size_t shared_size, shared_accessible;
    Buffer frames, local;

    Cluster *cluster; /* once it has run in one */
    uint32_t rank;

    struct Sums *sums;          /* made when a kernel first needs it */
    Asynchronous *asynchronous; /* made when a kernel first needs it */
    bool is_asynchronous;       /* this block has used it */
    bool has_failed_wait;       /* the running warp has just found an mbarrier's phase open */

    bool is_idle;         /* in this turn, no polling part has changed its values */
    uint32_t stuck_warps; /* in the fast form, since the block last yielded */
    uint32_t spin_point;  /* where a part was last found to be stuck */
    uint32_t live_warps;
    Dice dice;
    bool was_preempted;
    Warp warps[MAX_WARPS];
    Barrier barriers[NAMED_BARRIERS];
};

/* Runs blocks from the current index on. */
BlockStatus block_run_variant(Block *block, KernelVariant *variant, uint64_t count);

/* For a block of a cluster: starts it without running it, and runs it for one turn. */
bool block_prepare(Block *block, const Grid *grid, uint64_t position);
BlockStatus block_continue(Block *block);

/* ---- cluster.c ---- */

BlockStatus cluster_run(Block *first, const Grid *grid, uint64_t number);
BlockStatus cluster_resume(Block *first);
/* Faults if there is none of that rank. */
Block *cluster_member(Block *block, uint32_t rank);

/* The block that a shared address names. The address becomes that block's own. */
static inline Block *cluster_resolve(Block *block, uint32_t *address) {
    uint32_t rank = (*address >> CLUSTER_RANK_POSITION) - 1;
    if (rank >= MAX_CLUSTER_BLOCKS || block->grid->cluster_blocks == 1)
        return block;
    *address &= low_bits(CLUSTER_RANK_POSITION);
    return cluster_member(block, rank);
}

/* ---- contest.c ---- */

/* 0 for an argument without a size. */
uint64_t argument_value(IrArgument size, const void *parameters);
/* Both take the parameters of a launch: the first, and each. */
void contest_begin(KernelVariant *variant, const void *parameters);
void contest_note_launch(KernelVariant *variant, const void *parameters);
/* Runs blocks in the variant that has proved fastest. */
BlockStatus block_run_fastest(Block *block, uint64_t count);

/* ---- atomics.c ---- */

/* Does an IR_ATOMIC for these lanes, in their order. `flushes` makes an f32 addition flush subnormals. */
void atomics_combine(JitCall *call, uint32_t lanes, void *const *storages, JitAccess access, bool flushes);

/* ---- sums.c: atomic additions of integers that nothing can see before the grid has ended ---- */

/* The size is 4 or 8, and the storage is aligned to it. */
void sums_add(Block *block, uint32_t lanes, void *const *storages, uint32_t size, const uint64_t *terms);
/* Adds them to memory, which may fault. */
void sums_flush(Block *block);
void sums_drop(Block *block);

/* ---- block_memory.c ---- */

bool block_reserve_memory(Block *block, Error *error);
/* Sizes the shared memory, frames and local memory for the block's grid. Reports a failure. */
bool block_fit_memory(Block *block);
/* Overwrites the shared memory with a value that no program could mistake for cleared. */
void block_soil_memory(Block *block);
void block_release_memory(Block *block);

/* ---- block_access.c ---- */

JitAccessor block_access;
/* The storage of a generic address that is not local. A bad one faults the block, now or when it is touched.
 */
char *block_locate(JitBlock *block, uint64_t address, size_t size, bool writes);

static inline char *block_locate_shared(Block *block, uint32_t address, size_t size) {
    block = cluster_resolve(block, &address);
    if (address + size > block->shared_size + JIT_SHARED_SLACK)
        block_raise(&block->jit, IR_FAULT_ILLEGAL_ADDRESS);
    return block->jit.shared + address;
}

/* ---- warp_scheduler.c ---- */

/* Resets the warps for a new block of the grid, which starts in the given form. */
void warps_start(Block *block, const JitKernel *form);
/* Runs them until all have finished, or none can go on without the rest of the device. */
BlockStatus warps_run(Block *block);

/* Those that had not exited when the warp last waited. */
uint32_t warps_live_lanes(const Block *block, uint32_t warp);

/* ---- warp_parts.c ---- */

const JitWait *part_wait(const Block *block, const Part *part);
/* Moves some lanes to a new part that is in the same state. */
Part *part_split(Block *block, Part *part, uint32_t lanes);
void part_remove(Block *block, Warp *warp, Part *part);
/* Joins those of the given parts that stand at one point with equal scalars. */
void parts_merge(Block *block, Warp *warp, uint32_t parts);
/* Frees the frames that splits have made. */
void parts_clear(Block *block);
/* A hash of where a frame stands and of what is live there. */
uint64_t part_fingerprint(const Block *block, const Part *part);

#endif
