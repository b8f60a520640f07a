/* Collects a thread's atomic additions by address. A locked instruction takes twenty times as long as a plain
 * one, and far longer where all cores count in the same few words. */
#include "device/block.h"

enum { SUM_COUNT = 32768, GROUP_SIZE = 32, GROUP_COUNT = SUM_COUNT / GROUP_SIZE, WIDE = 1 };

typedef struct {
    uintptr_t place; /* the storage, plus WIDE for 8 bytes; 0 if it is free */
    uint64_t total;
} Sum;

/* Neighbouring words have neighbouring slots, and are flushed together. So a cache line passes between the
 * cores once, and not once for each word. */
struct Sums {
    Sum sums[SUM_COUNT];
    uint32_t used_slots[GROUP_COUNT];
    uint16_t used_groups[GROUP_COUNT];
    uint32_t used_count;
};

static void add_to_memory(Sum sum) {
    if (sum.place & WIDE)
        __atomic_fetch_add((uint64_t *)(sum.place - WIDE), sum.total, __ATOMIC_RELAXED);
    else
        __atomic_fetch_add((uint32_t *)sum.place, (uint32_t)sum.total, __ATOMIC_RELAXED);
}

static void take_slot(struct Sums *table, uint32_t slot, uintptr_t place) {
    Sum *sum = &table->sums[slot];
    uint32_t group = slot / GROUP_SIZE;
    if (sum->place)
        add_to_memory(*sum);
    if (!table->used_slots[group])
        table->used_groups[table->used_count++] = (uint16_t)group;
    table->used_slots[group] |= 1U << slot % GROUP_SIZE;
    *sum = (Sum){place};
    __builtin_prefetch((void *)place);
}

/* All slots are asked for before any is used, since the table does not fit the first cache. */
void sums_add(Block *block, uint32_t lanes, void *const *storages, uint32_t size, const uint64_t *terms) {
    struct Sums *table = block->sums ? block->sums : (block->sums = heap_allocate(sizeof *block->sums));
    uint32_t slots[WARP_SIZE], width = size == sizeof(uint64_t) ? WIDE : 0;
    EACH_BIT (lane, lanes) {
        uintptr_t word = (uintptr_t)storages[lane] / sizeof(uint32_t);
        slots[lane] = (word + word / SUM_COUNT) % SUM_COUNT;
        __builtin_prefetch(&table->sums[slots[lane]], 1);
    }
    EACH_BIT (lane, lanes) {
        Sum *sum = &table->sums[slots[lane]];
        uintptr_t place = (uintptr_t)storages[lane] + width;
        if (__builtin_expect(sum->place != place, 0))
            take_slot(table, slots[lane], place);
        sum->total += terms[lane];
    }
}

/* An addition may fault. What is left is then still listed, to be dropped. */
static void empty(struct Sums *table, bool flushes) {
    while (table && table->used_count) {
        uint32_t group = table->used_groups[table->used_count - 1];
        EACH_BIT (slot, table->used_slots[group]) {
            Sum *sum = &table->sums[group * GROUP_SIZE + slot];
            if (flushes)
                add_to_memory(*sum);
            sum->place = 0;
        }
        table->used_slots[group] = 0;
        table->used_count--;
    }
}

void sums_flush(Block *block) {
    empty(block->sums, true);
}

void sums_drop(Block *block) {
    empty(block->sums, false);
}
