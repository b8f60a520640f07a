/* The steps of jit_compile that talk to LLVM. Private to src/jit. */
#ifndef DRYWARP_JIT_BACKEND_H
#define DRYWARP_JIT_BACKEND_H

#include "jit/jit.h"

#include <llvm-c/Core.h>

/* Compiled code names a service of the device so. */
#define SERVICE_PREFIX "drywarp.service."

/* The CPU that we generate code for. */
typedef struct {
    const char *cpu, *features;
    const char *sleef;       /* how SLEEF's names end for it */
    unsigned vector_size;    /* of a register, in bytes */
    unsigned vector_count;   /* of such registers */
    bool has_masked_moves;   /* masked loads, stores and gathers of words */
    bool has_mask_registers; /* and masked moves of bytes, and scatters */
    const char *permute;     /* the intrinsic that picks a register's words by their numbers, or NULL */
} Target;

/* NULL if DRYWARP_CPU names one that cannot be used. */
const Target *target_get(Error *error);

/* A copy of the module that has passed ir_run_pipeline; NULL on an
 * error. The log may be NULL. */
IrModule *prepare_module(const IrModule *source, const Target *target, JitOptions options, bool optimize,
                         FILE *log, Error *error);

typedef struct {
    JitLayout layout;
    LIST(JitWait) waits;
    LIST(JitSlot) slots;
} Description;

/* Adds the function `name` to the LLVM module. The kernel must have passed ir_run_pipeline. */
Description emit_kernel(Arena *arena, LLVMModuleRef output, const char *name, const IrModule *module,
                        const Target *target, JitOptions options);

/* For JitBulk, of a kernel that has passed ir_run_pipeline. */
bool loops_may_run_long(Arena *arena, const IrFunction *kernel);

/* Optimises the module and makes an object file, which the caller disposes of; NULL on an error. The streams
 * may be NULL. */
LLVMMemoryBufferRef generate_object(LLVMModuleRef module, const Target *target, JitTier tier, bool optimize,
                                    FILE *llvm_dump, FILE *assembly_dump, Error *error);

typedef struct {
    JitEntry *entry; /* NULL on an error */
    size_t size;
} Function;

/* Links an object file into the process and finds its function. One thread at a time. */
Function load_object(const void *object, size_t size, const char *name, JitResolver *resolver, Error *error);

#endif
