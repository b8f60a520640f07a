/* From a kernel's IR to machine code, through the disk cache. This is the only folder that sees LLVM.
 *
 * Compiled code lives as long as the process, and equal kernels share it. Any thread may compile. */
#ifndef DRYWARP_JIT_H
#define DRYWARP_JIT_H

#include "jit/abi.h"

typedef enum {
    JIT_FORM_FIRST,   /* the fast form or, for a kernel that cannot have one, the general form */
    JIT_FORM_GENERAL, /* a warp may be split */
    JIT_FORM_SCALAR,  /* one thread at a time; only where the first form's layout allows it */
} JitForm;

/* What the code is specialised for. It has no padding: its bytes are part of the cache's key. */
typedef struct {
    uint32_t block_size[3];
    /* Does not assume that allocations are below 2^31 bytes, that all memory lies in JitMemory, or that the
     * grid is narrow (ir_narrow_grid_limit). */
    bool careful;
    bool chooses_width; /* without a narrowing of ours, a register tile or a small block gets its own */
    uint8_t form;       /* a JitForm */
    uint8_t narrowing;  /* warps of 32 >> narrowing lanes; only where the first form's layout allows it */
    IrArgument arguments[IR_MAX_ARGUMENTS];
} JitOptions;

/* Which other options the kernel can have, and which of them may make it faster. */
typedef struct {
    bool allows_scalar, allows_narrow;
    bool suggests_scalar;        /* it gathers, diverges or has few threads, so that vectors may lose */
    uint8_t suggested_narrowing; /* at which its values come closest to fitting the registers */
    IrArgument sizes[IR_MAX_ARGUMENTS]; /* without values; none if its accesses have shapes anyway */
} JitOffers;

/* The fast and the general form of a kernel have the same frames and waits. */
typedef struct {
    uint32_t frame_size;
    uint32_t local_size;
    uint32_t wait_count, slot_count;
    uint32_t cost;           /* a rough count of one warp's operations */
    uint32_t thread_bytes;   /* of global memory that each thread moves at least, if it gets that far */
    uint32_t stride_bytes;   /* likewise, for each step of a grid-stride loop */
    IrArgument stride_bound; /* up to which that loop counts; without its value */
    bool is_general;
    bool is_closed; /* it always runs a block to the end, and sets up its frames itself */
    bool has_stack;
    bool polls;
    bool flushes; /* it must run with subnormals flushed */
    JitOffers offers;
} JitLayout;

/* How hard LLVM has worked. The tiers start from the same LLVM IR, so they have the same frames and waits,
 * and a block may change from one to the other whenever it returns. */
typedef enum { JIT_TIER_NONE, JIT_TIER_QUICK, JIT_TIER_OPTIMIZED } JitTier;

/* What the choice of a tier goes by. */
typedef struct {
    uint32_t instructions; /* of LLVM's, which the time to compile follows */
    bool may_run_long;     /* without returning to the scheduler, in a loop */
} JitBulk;

typedef struct {
    JitEntry *_Atomic entry; /* of the best tier so far */
    _Atomic JitTier tier;
    _Atomic size_t code_size;
    JitLayout layout;
    JitBulk bulk;
    const JitWait *waits;
    const JitSlot *slots;
} JitKernel;

/* The function behind a service's name, or NULL. */
typedef void *JitResolver(const char *name);

/* x86-64 flushes the very results that an H100 does. Arm's mode looks at them before rounding.
 *
 * A lane's strong access is indivisible. On x86-64 a vector move keeps it so; Arm promises that only for an
 * aligned scalar of up to 8 bytes. */
#if defined(__x86_64__)
enum { JIT_HAS_FLUSH_MODE = true, JIT_VECTORS_MOVE_WHOLE = true };
#else
enum { JIT_HAS_FLUSH_MODE = false, JIT_VECTORS_MOVE_WHOLE = false };
#endif

/* Turns the calling thread's flushing of subnormal operands and results on or off. */
void jit_set_flushing(bool flushes);

/* The tier that the settings prescribe, or JIT_TIER_NONE if they leave the choice. */
JitTier jit_fixed_tier(void);

/* Finds the kernel in memory or in the cache, in the best tier that they have. Or else it does the short part
 * of compiling, which tells all about the kernel but gives it no code yet. NULL on an error. */
const JitKernel *jit_prepare(const IrModule *module, JitOptions options, JitResolver *resolver, Error *error);
/* The long part: brings a kernel that was prepared from this module to at least that tier. */
bool jit_compile(const JitKernel *kernel, const IrModule *module, JitTier tier, JitResolver *resolver,
                 Error *error);

/* Such as "256x1x1.general.quick". */
const char *jit_describe(Arena *arena, JitOptions options, JitTier tier);

/* Opens the file in the folder DRYWARP_DUMP for one stage of a kernel; NULL if no dump was asked for. */
FILE *jit_open_dump(const char *kernel, const char *suffix);

#endif
