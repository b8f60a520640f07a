/* Collects a thread's atomic additions by address. A locked instruction takes twenty times as long as a plain
 * one, and far longer where all cores count in the same few words. */
#include "device/block.h"

enum { SUM_COUNT = 32768, WIDE = 1 };

typedef struct {
    uintptr_t place; /* the storage, plus WIDE for 8 bytes; 0 if it is free */
    uint64_t total;
} Sum;

struct Sums {
    Sum sums[SUM_COUNT];
    uint16_t used[SUM_COUNT];
    uint32_t used_count;
};

static void add_to_memory(Sum sum) {
    if (sum.place & WIDE)
        __atomic_fetch_add((uint64_t *)(sum.place - WIDE), sum.total, __ATOMIC_RELAXED);
    else
        __atomic_fetch_add((uint32_t *)sum.place, (uint32_t)sum.total, __ATOMIC_RELAXED);
}

void sums_add(Block *block, void *storage, uint32_t size, uint64_t term) {
    struct Sums *table = block->sums ? block->sums : (block->sums = heap_allocate(sizeof *block->sums));
    uintptr_t place = (uintptr_t)storage + (size == sizeof(uint64_t) ? WIDE : 0),
              word = place / sizeof(uint32_t);
    Sum *sum = &table->sums[(word + word / SUM_COUNT) % SUM_COUNT];
    if (sum->place != place) {
        if (sum->place)
            add_to_memory(*sum);
        else
            table->used[table->used_count++] = (uint16_t)(sum - table->sums);
        *sum = (Sum){place};
        __builtin_prefetch(storage);
    }
    sum->total += term;
}

void sums_flush(Block *block) {
    for (uint32_t index = 0; block->sums && index < block->sums->used_count; index++)
        add_to_memory(block->sums->sums[block->sums->used[index]]);
    sums_drop(block);
}

void sums_drop(Block *block) {
    for (struct Sums *table = block->sums; table && table->used_count;)
        table->sums[table->used[--table->used_count]].place = 0;
}
