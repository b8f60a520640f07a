/* From a kernel's IR to machine code, through the disk cache. This is the only folder that sees LLVM.
 *
 * Compiled code lives as long as the process, and equal kernels share it. Any thread may compile. */
#ifndef DRYWARP_JIT_H
#define DRYWARP_JIT_H

#include "jit/abi.h"

typedef enum {
    JIT_FORM_FIRST,   /* the fast form or, for a kernel that cannot have one, the general form */
    JIT_FORM_GENERAL, /* a warp may be split */
    JIT_FORM_SCALAR,  /* one thread at a time; only where the first form's layout offers it */
} JitForm;

/* What the code is specialised for. It has no padding: its bytes are part of the cache's key. */
typedef struct {
    uint32_t block_size[3];
    /* Does not assume that allocations are below 2^31 bytes, that all memory lies in JitMemory, or that the
     * grid is narrow (ir_narrow_grid_limit). */
    uint16_t careful;
    uint16_t form; /* a JitForm */
} JitOptions;

/* The fast and the general form of a kernel have the same frames and waits. */
typedef struct {
    uint32_t frame_size;
    uint32_t local_size;
    uint32_t wait_count, slot_count;
    uint32_t cost; /* a rough count of one warp's operations */
    bool is_general;
    bool has_stack;
    bool polls;
    bool flushes;       /* it must run with subnormals flushed */
    bool offers_scalar; /* its threads are independent, and gather, diverge or are few, so that vectors may
                           lose */
} JitLayout;

typedef struct {
    JitEntry *entry;
    size_t code_size;
    JitLayout layout;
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

/* NULL on an error. */
const JitKernel *jit_compile(const IrModule *module, JitOptions options, JitResolver *resolver, Error *error);

/* Such as "256x1x1.general". */
const char *jit_describe(Arena *arena, JitOptions options);

/* Opens the file in the folder DRYWARP_DUMP for one stage of a kernel; NULL if no dump was asked for. */
FILE *jit_open_dump(const char *kernel, const char *suffix);

#endif
