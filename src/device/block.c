/* Starting blocks, and ending them on a fault. Compiled code owns no resources, so a fault just jumps out. */
#include "device/block.h"
#include "device/asynchronous.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The signal handler reads this, and must not allocate. */
static _Thread_local Block *running __attribute__((tls_model("initial-exec")));

Block *block_create(Error *error) {
    Block *block = heap_allocate(sizeof *block);
    if (block_reserve_memory(block, error))
        return block;
    free(block);
    return NULL;
}

void block_destroy(Block *block) {
    if (!block)
        return;
    cluster_release(block);
    parts_clear(block);
    HOOK(block_destroyed, &block->jit);
    asynchronous_destroy(block);
    block_release_memory(block);
    free(block->sums);
    free(block);
}

static bool bind_variant(Block *block, KernelVariant *variant) {
    block->variant = variant;
    return block_fit_memory(block);
}

static bool bind_grid(Block *block, const Grid *grid, uint64_t first) {
    JitBlock *jit = &block->jit;
    parts_clear(block);
    if (block->is_asynchronous)
        asynchronous_drop(block);
    block->grid = grid;
    block->warp_count = grid_warps_per_block(grid);
    jit->parameters = grid->parameters;
    jit->symbols = grid->symbols;
    jit->words = grid->words;
    jit->dynamic_shared_size = grid->dynamic_shared_size;
    jit->memory = grid->memory;
    jit->stream_mask = grid->streams ? JIT_CACHE_LINE - 1 : UINT64_MAX;
    jit->fault = IR_FAULT_NONE;
    if (grid->variant->has_failed)
        return false;
    if (schedule_is_random) {
        block->dice = dice_derive(grid->dice, first);
        jit->trips = dice_throw(&block->dice, JIT_POLL_TRIPS);
    }
    for (int axis = 0; axis < 3; axis++) {
        jit->grid_size[axis] = grid->grid_size[axis];
        jit->index[axis] = (uint32_t)(first % grid->grid_size[axis]);
        first /= grid->grid_size[axis];
    }
    if (!bind_variant(block, grid->variant))
        return false;
    /* Further blocks of this run find what the one before has left, as on a GPU. */
    block_soil_memory(block);
    return true;
}

static BlockStatus run_warps(Block *block) {
    block->is_idle = true;
    block->was_preempted = false;
    BlockStatus status = warps_run(block);
    if (block->is_asynchronous)
        status = asynchronous_continue(block, status);
    if (hooks.block_stopped && status != BLOCK_FAULTED &&
        !hooks.block_stopped(&block->jit, status, block->is_idle))
        block_raise(&block->jit, IR_FAULT_DEADLOCK);
    return status;
}

static void advance_index(JitBlock *jit) {
    for (int axis = 0; axis < 3 && ++jit->index[axis] == jit->grid_size[axis]; axis++)
        jit->index[axis] = 0;
}

/* A block that never returns early may take only nanoseconds, and needs nothing of the warp scheduler. */
static BlockStatus run_straight(Block *block, const JitKernel *form, uint64_t count) {
    JitBlock *jit = &block->jit;
    JitEntry *entry = form->entry;
    BlockStatus status = BLOCK_FINISHED;
    block->kernel = form;
    for (; count && status == BLOCK_FINISHED; count--) {
        status = entry(jit) == JIT_DONE ? BLOCK_FINISHED : BLOCK_FAULTED;
        if (block->is_asynchronous)
            status = asynchronous_continue(block, status);
        if (status == BLOCK_FINISHED)
            advance_index(jit);
    }
    return status;
}

BlockStatus block_run_variant(Block *block, KernelVariant *variant, uint64_t count) {
    if (variant != block->variant && !bind_variant(block, variant))
        return BLOCK_FAULTED;
    const JitKernel *form = variant->first;
    const JitLayout *layout = &form->layout;
    if ((layout->is_closed || (!layout->wait_count && !layout->is_general)) && !layout->flushes &&
        form->tier == JIT_TIER_OPTIMIZED && !hooks.block_started && !hooks.block_stopped)
        return run_straight(block, form, count);
    for (; count; count--) {
        HOOK(block_started, &block->jit);
        warps_start(block, form);
        BlockStatus status = run_warps(block);
        if (status != BLOCK_FINISHED)
            return status;
        advance_index(&block->jit);
    }
    return BLOCK_FINISHED;
}

static BlockStatus continue_block(Block *block, uint64_t unused) {
    (void)unused;
    return run_warps(block);
}

static BlockStatus settle(Block *block, uint64_t unused) {
    (void)unused;
    sums_flush(block);
    /* Stores that bypass the caches are ordered by nothing less. */
    if (block->jit.stream_mask != UINT64_MAX)
        atomic_thread_fence(memory_order_seq_cst);
    return BLOCK_FINISHED;
}

static BlockStatus run_guarded(Block *block, BlockStatus (*step)(Block *, uint64_t count), uint64_t count) {
    BlockStatus status;
    running = block;
    if (_setjmp(block->escape)) {
        status = BLOCK_FAULTED;
        sums_drop(block);
    } else {
        status = step(block, count);
    }
    running = NULL;
    if (status == BLOCK_FAULTED)
        HOOK(block_stopped, &block->jit, status, false);
    return status;
}

bool block_prepare(Block *block, const Grid *grid, uint64_t position) {
    if (!bind_grid(block, grid, position))
        return false;
    /* Starting faults only if the general form does not compile, and a kernel that starts in it has it. */
    HOOK(block_started, &block->jit);
    warps_start(block, grid->variant->first);
    return true;
}

BlockStatus block_continue(Block *block) {
    BlockStatus status = run_guarded(block, continue_block, 0);
    return status == BLOCK_FINISHED ? block_settle(block) : status;
}

BlockStatus block_run(Block *block, const Grid *grid, uint64_t first, uint64_t count) {
    if (grid->cluster_blocks > 1)
        return cluster_run(block, grid, first);
    return bind_grid(block, grid, first) ? run_guarded(block, block_run_fastest, count) : BLOCK_FAULTED;
}

BlockStatus block_settle(Block *block) {
    return run_guarded(block, settle, 0);
}

BlockStatus block_resume(Block *block) {
    return block->grid->cluster_blocks > 1 ? cluster_resume(block) : block_continue(block);
}

bool block_was_preempted(const Block *block) {
    return block->was_preempted;
}

IrFault block_fault(const Block *block) {
    return block->jit.fault;
}

/* The fault may lie in another block of the cluster, but it is the running one that ends. */
void block_raise(JitBlock *block, IrFault fault) {
    Block *ending = running ? running : (Block *)block;
    jit_set_flushing(false);
    ending->jit.fault = fault;
    _longjmp(ending->escape, 1);
}

void block_catch_signal(const void *address) {
    if (!running)
        return;
    bool is_misaligned = (uintptr_t)address - (JIT_MISALIGNED - JIT_REACH) < 2 * JIT_REACH;
    block_raise(&running->jit, is_misaligned ? IR_FAULT_MISALIGNED_ADDRESS : IR_FAULT_ILLEGAL_ADDRESS);
}

const Grid *block_grid(const JitBlock *block) {
    return ((const Block *)block)->grid;
}

void block_position(const JitBlock *block, uint32_t index[3]) {
    memcpy(index, block->index, sizeof block->index);
}
