/* Running the blocks of a grid on the calling thread. Private to src/device. */
#ifndef DRYWARP_DEVICE_EXECUTION_H
#define DRYWARP_DEVICE_EXECUTION_H

#include "device/dice.h"
#include "jit/abi.h"

/* A kernel's machine code, for each block shape that it was launched with. Any thread may use it. */
typedef struct KernelCode KernelCode;
typedef struct KernelVariant KernelVariant;

/* Takes over the module. Compiles nothing yet. */
KernelCode *kernel_code_create(IrModule *module);
/* While it is being compiled, it must not be destroyed. */
bool kernel_code_is_busy(const KernelCode *code);
void kernel_code_destroy(KernelCode *code);

/* What all blocks of one launch share. It must not change while they run. */
typedef struct {
    KernelCode *code;
    uint32_t grid_size[3], block_size[3];
    uint32_t cluster_blocks; /* at least 1; the words have its shape */
    uint32_t dynamic_shared_size;
    uint32_t stack_size;     /* cudaLimitStackSize */
    const void *parameters;  /* the module's parameter_size bytes */
    const uint64_t *symbols; /* the device addresses of the module's variables */
    uint32_t words[IR_WORD_COUNT];
    JitMemory memory;
    /* Set this while host memory is registered, or an allocation of 2^31 bytes or more exists: the faster
     * code assumes that neither does. */
    bool careful;
    /* The storage of device or registered bytes, or NULL; compiled code asks about what it cannot translate.
     */
    void *(*resolve)(void *owner, uint64_t address, size_t size);
    void *owner; /* the launch, for `resolve` and the services */
    Dice dice;

    /* Set by grid_prepare: */
    KernelVariant *variant;
    uint8_t tier;        /* the least JitTier that it runs in */
    bool streams;        /* it moves more than the caches hold */
    bool may_yield;      /* a block may wait for other blocks, other kernels or the host */
    uint32_t block_cost; /* a rough count of the operations of one block; large if it has loops */
} Grid;

static inline uint32_t grid_warps_per_block(const Grid *grid) {
    return (grid->block_size[0] * grid->block_size[1] * grid->block_size[2] + WARP_SIZE - 1) / WARP_SIZE;
}

/* Finds the kernel for this grid in memory or in the cache, or starts to compile it. */
bool grid_prepare(Grid *grid, Error *error);
/* Until this is over, no block may start. If compiling has failed, the first one faults. */
bool grid_awaits_code(const Grid *grid);

/* The memory and state of one resident block. It may move between threads, and serve many grids in turn. */
typedef struct Block Block;

Block *block_create(Error *error);
void block_destroy(Block *block);
/* Destroys the blocks that it has made to run a cluster. */
void cluster_release(Block *first);

typedef enum { BLOCK_FINISHED, BLOCK_YIELDED, BLOCK_FAULTED } BlockStatus;

/* Runs `count` blocks in rising order, x fastest. In a grid with clusters it counts those. The count must be
 * 1 then, if the grid may yield, or if the schedule is random. */
BlockStatus block_run(Block *block, const Grid *grid, uint64_t first, uint64_t count);
/* Makes all that its blocks have written visible. Call it before they count as done. */
BlockStatus block_settle(Block *block);
/* Continues a block that has yielded. It may be dropped instead. */
BlockStatus block_resume(Block *block);
/* Whether it has yielded only because a random schedule said so, and waits for nothing. */
bool block_was_preempted(const Block *block);
/* Why it faulted. IR_FAULT_NONE means that we failed, and have said why. */
IrFault block_fault(const Block *block);

/* For the handler of SIGSEGV and SIGBUS, installed with SA_NODEFER: if this thread is running a block, that
 * faults and the call does not return. */
void block_catch_signal(const void *address);

/* ---- For services ---- */

/* NULL if there is none of that name. Defined in services.c. */
JitService *service_find(const char *name);
JitCollective *collective_find(const char *name);

const Grid *block_grid(const JitBlock *block);
void block_position(const JitBlock *block, uint32_t index[3]);
/* Copy from and to a thread's generic address, of any alignment. A bad address faults the block: neither
 * these nor block_raise return then, so hold no lock or allocation across them. */
void block_read(JitBlock *block, uint32_t thread, uint64_t address, void *data, size_t size);
void block_write(JitBlock *block, uint32_t thread, uint64_t address, const void *data, size_t size);
_Noreturn void block_raise(JitBlock *block, IrFault fault);

#endif
