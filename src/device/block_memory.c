/* The memory of resident blocks. Their shared memories lie far apart in one inaccessible range, which is so
 * wide that no 32-bit address leads out of it. */
#include "device/block.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SLOT_COUNT = 16384,
    SLOT_STRIDE = 0x850000, /* no round number, so that a wild index is unlikely to hit a neighbour */
    CACHE_LINE = 64,
    /* An H100 tolerates accesses a little past a thread's variables. */
    LOCAL_SLACK = 256,
    /* Our frames hold every live value, where a GPU keeps most in registers. */
    STACK_FACTOR = 8,
    SOIL = 0xCD, /* repeated, it is far from zero as an integer and as a float of any size */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *first_slot;
static uint64_t taken[SLOT_COUNT / 64];

static bool take_slot(uint32_t *slot, Error *error) {
    if (!first_slot) {
        size_t size = 2 * JIT_WINDOW_REACH + (size_t)SLOT_COUNT * SLOT_STRIDE;
        char *range = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (range == MAP_FAILED)
            return error_set(error, ERROR_SYSTEM, "cannot reserve addresses for shared memory: %s",
                             strerror(errno));
        first_slot = range + JIT_WINDOW_REACH;
    }
    for (uint32_t word = 0; word < COUNT_OF(taken); word++) {
        if (taken[word] == UINT64_MAX)
            continue;
        *slot = word * 64 + (uint32_t)__builtin_ctzll(~taken[word]);
        bitset_add((Bitset){taken, COUNT_OF(taken)}, *slot);
        return true;
    }
    return error_set(error, ERROR_SYSTEM, "more than %d blocks are resident at once", SLOT_COUNT);
}

bool block_reserve_memory(Block *block, Error *error) {
    pthread_mutex_lock(&lock);
    bool succeeded = take_slot(&block->shared_slot, error);
    if (succeeded)
        block->jit.shared = first_slot + (size_t)block->shared_slot * SLOT_STRIDE + JIT_SHARED_SLACK;
    pthread_mutex_unlock(&lock);
    return succeeded;
}

static bool make_accessible(Block *block, size_t size) {
    char *start = block->jit.shared - JIT_SHARED_SLACK;
    size_t old = block->shared_accessible;
    if (size > old ? mprotect(start + old, size - old, PROT_READ | PROT_WRITE)
                   : size < old && mprotect(start + size, old - size, PROT_NONE))
        return false;
    block->shared_accessible = size;
    return true;
}

static bool fit_buffer(Buffer *buffer, size_t size) {
    if (size <= buffer->capacity)
        return true;
    free(buffer->data);
    buffer->data = aligned_alloc(CACHE_LINE, align_up(size, CACHE_LINE));
    buffer->capacity = buffer->data ? size : 0;
    return buffer->data != NULL;
}

bool block_fit_memory(Block *block) {
    const Grid *grid = block->grid;
    const JitLayout *layout = &block->variant->first->layout;
    uint32_t beyond = layout->has_stack ? STACK_FACTOR * grid->stack_size : 0;
    block->jit.local_limit = (uint32_t)align_up(layout->local_size + beyond + LOCAL_SLACK, 16);
    /* Warps that never wait run one after the other, and can share their local memory. */
    size_t warp_size = (size_t)block->jit.local_limit * WARP_SIZE;
    block->jit.local_stride = layout->wait_count ? warp_size : 0;
    block->shared_size = variant_module(grid->variant)->shared_end + grid->dynamic_shared_size;
    if (!make_accessible(block, align_up(block->shared_size + 2 * JIT_SHARED_SLACK, (size_t)getpagesize())) ||
        !fit_buffer(&block->frames, (size_t)layout->frame_size * block->warp_count) ||
        !fit_buffer(&block->local, warp_size + block->jit.local_stride * (block->warp_count - 1))) {
        report("cannot get the memory for a block: %s", strerror(errno));
        return false;
    }
    block->jit.frames = block->frames.data;
    block->jit.local = block->local.data;
    return true;
}

void block_soil_memory(Block *block) {
    memset(block->jit.shared + IR_SHARED_START, SOIL, block->shared_size - IR_SHARED_START);
}

void block_release_memory(Block *block) {
    madvise(block->jit.shared - JIT_SHARED_SLACK, block->shared_accessible, MADV_DONTNEED);
    make_accessible(block, 0);
    free(block->frames.data);
    free(block->local.data);
    pthread_mutex_lock(&lock);
    bitset_remove((Bitset){taken, COUNT_OF(taken)}, block->shared_slot);
    pthread_mutex_unlock(&lock);
}
