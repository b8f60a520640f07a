/* What compiled code and the device agree on: the state of a block and its warps, and calls back into C. */
#ifndef DRYWARP_JIT_ABI_H
#define DRYWARP_JIT_ABI_H

#include "ir/ir.h"

/* Compiled code clamps a pointer into the device's address range, translates it, and only then adds an index
 * of less than JIT_REACH bytes either way. Page protection catches the rest. So the storage must have twice
 * this many inaccessible bytes on both sides. */
#define JIT_REACH (UINT64_C(1) << 37)

enum { JIT_CACHE_LINE = 64 };

/* Device addresses [start, start + size) are stored at [storage, storage + size). */
typedef struct {
    uint64_t start, size;
    char *storage;
} JitMemory;

/* One warp's call of a C function. Row n holds operand n, zero-extended, for each lane in `mask`. The
 * function overwrites row n with result n. */
typedef struct {
    uint32_t mask;
    uint32_t warp; /* within the block */
    uint64_t (*rows)[WARP_SIZE];
} JitCall;

typedef struct JitBlock JitBlock;
typedef void JitService(JitBlock *block, JitCall *call);

/* An access that compiled code leaves to C. Row 0 holds generic addresses, the next rows the other operands.
 */
typedef union {
    struct {
        uint8_t op; /* IR_LOAD, IR_STORE or IR_ATOMIC; or IR_ADD for a sum of integers that may wait for the
                       grid's end */
        uint8_t element_size, count : 7;
        uint8_t orders_nothing : 1; /* a relaxed atomic, in a kernel without fences */
        union {
            uint8_t combine;   /* of an atomic */
            uint8_t is_strong; /* of a load or a store */
        };
    };
    uint32_t bits;
} JitAccess;

/* The service of this name is a JitAccessor. */
#define JIT_ACCESSOR_NAME "access"
typedef void JitAccessor(JitBlock *block, JitCall *call, uint32_t access);

/* ---- Probes ---- */

typedef void JitProbe(JitBlock *block, JitCall *call, uint32_t site);

/* Addresses whose distances are known before the kernel runs. */
typedef struct {
    uint32_t group;             /* so many lanes share a base: 8, 16 or 32 */
    int32_t stride;             /* between neighbours in each group, or JIT_IRREGULAR */
    int32_t lowest, highest;    /* of the offsets */
    uint32_t bits;              /* all that any of them has */
    int32_t offsets[WARP_SIZE]; /* from the base of the lane's group */
} JitPattern;

enum { JIT_IRREGULAR = INT32_MIN, JIT_MAX_ELEMENTS = 8 };
typedef uint32_t JitWords[WARP_SIZE];

/* One warp's access, as a watch or a guard shows it. The addresses are generic. */
typedef struct {
    uint32_t site, mask, warp;
    const JitPattern *pattern;                  /* or NULL */
    _Alignas(64) uint64_t addresses[WARP_SIZE]; /* one for each group of the pattern, or else for each lane */
    JitWords words[JIT_MAX_ELEMENTS];           /* the watch's other operands */
} JitWatch;

/* Row n holds operand n, and gets result n. */
typedef void JitCollective(JitBlock *block, JitWords *rows, uint64_t immediate, uint32_t warp);

/* Gives the results, which are read before any other probe is called. It may change the watch. */
typedef const JitWords *JitWatcher(JitBlock *block, JitWatch *watch);

static inline uint64_t jit_watched_address(const JitWatch *watch, uint32_t lane) {
    const JitPattern *pattern = watch->pattern;
    if (!pattern)
        return watch->addresses[lane];
    return watch->addresses[lane >> __builtin_ctz(pattern->group)] + (uint64_t)pattern->offsets[lane];
}

/* A guard lets pass an access whose generic address is one of the `count` from `start` on. */
typedef struct {
    uint64_t start, count;
} JitRange;

/* What a `count` adds up: the warps that have come by, their active lanes, and how often those disagreed. */
typedef struct {
    uint64_t visits, lanes, splits;
} JitCount;

/* ---- Warps ---- */

/* A loop that may be polling returns to the scheduler after this many trips. */
enum { JIT_POLL_TRIPS = 32 };

/* Where a warp goes on: its wait number n is JIT_FIRST_WAIT + n. */
enum { JIT_START, JIT_FINISHED, JIT_FIRST_WAIT };

/* The head of a frame: a warp, or after a split a part of one. The slots of its live values follow. */
typedef struct {
    uint32_t point;
    uint32_t phase; /* the fast form runs it once the block has passed this many barriers */
    uint32_t mask;  /* the lanes at `point`; the other live ones are pending elsewhere */
    uint32_t live;
    uint32_t idle; /* at a poll: pending lanes whose next step is a barrier of the whole block */

    /* For the general form only: */
    uint32_t index;                    /* of the warp within its block */
    uint32_t others;                   /* the warp's live lanes in other parts */
    uint32_t participants;             /* set by the scheduler when a warp operation may go ahead */
    uint32_t barrier, barrier_threads; /* what it waits at; no threads means all */
    _Alignas(64) uint32_t members[WARP_SIZE];
    uint64_t exchange[WARP_SIZE]; /* each lane's operand of a warp operation */
} JitWarp;

typedef enum {
    JIT_WAIT_BARRIER,
    JIT_WAIT_ARRIVAL,
    JIT_WAIT_WARP,
    JIT_WAIT_POLL,
    JIT_WAIT_LOCALITY
} JitWaitKind;

typedef struct {
    uint32_t kind;
    uint32_t first_slot, slot_count; /* what is live there */
} JitWait;

/* One element for each `group` lanes. Elements of no size are the bits of a 32-bit mask. */
typedef struct {
    uint32_t offset;
    uint16_t element_size, group;
} JitSlot;

/* ---- Blocks ---- */

/* Shared memory must be readable and writable this far beyond both ends, and inaccessible from there up to
 * JIT_WINDOW_REACH. A warp's local memory takes WARP_SIZE * local_limit bytes. */
enum { JIT_SHARED_SLACK = 1024 };
#define JIT_WINDOW_REACH ((UINT64_C(1) << 31) + (UINT64_C(1) << 21))

/* Compiled code sends a misaligned access to within JIT_REACH of this address, where no process has memory.
 */
#define JIT_MISALIGNED UINT64_C(0xFFFFC00000000000)

struct JitBlock {
    const void *parameters;
    const uint64_t *symbols;
    const uint32_t *words;
    uint32_t index[3], grid_size[3];
    uint32_t dynamic_shared_size, local_limit;
    JitMemory memory;
    uint64_t stream_mask; /* a store may bypass the caches if its storage has none of these bits */
    char *shared, *local, *frames;
    uint64_t local_stride; /* between warps */

    /* The fast form's loop over the warps, all zero at the start. */
    uint32_t next_warp, phase, finished;
    uint32_t yielded; /* a warp of this pass has not reached the barrier yet */

    JitWarp *part;  /* what the general form is to run */
    uint32_t trips; /* of polling loops, by all warps together */
    uint32_t fault; /* an IrFault */

    /* The tool's: */
    JitRange *ranges; /* by site */
    JitCount *counts; /* likewise */
    void *note;
};

/* The fast form runs all warps of a block. It returns early when `next_warp` polls, or reaches a wait without
 * lanes that it needs. The general form runs one part up to its next wait. */
typedef enum { JIT_DONE, JIT_SUSPENDED, JIT_FAULTED } JitOutcome;
typedef JitOutcome JitEntry(JitBlock *block);

#endif
