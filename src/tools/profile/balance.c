/* Blocks with uneven work. They start in their order, each as soon as there is room, and the launch ends with
 * the last of them. In a large grid that evens out, so only small ones are followed. */
#include "tools/profile/internal.h"

#include <stdlib.h>

enum { MAX_FOLLOWED_BLOCKS = 4096 };

void balance_begin(ProfiledLaunch *launch) {
    uint64_t blocks = shape_blocks(&launch->shape);
    if (blocks > 1 && blocks <= MAX_FOLLOWED_BLOCKS)
        launch->block_slots = heap_allocate(blocks * sizeof *launch->block_slots);
}

void balance_note_block(ProfiledLaunch *launch, Tally *tally, uint64_t index) {
    if (!launch->block_slots)
        return;
    const KernelView *view = &launch->kernel->view;
    uint64_t slots = 0;
    for (uint32_t number = 0; number < view->record->code.stretch_count; number++) {
        const Stretch *stretch = &view->stretches[number];
        slots += tally->counts.blocks[stretch->block].visits * stretch->measures[MEASURE_SLOTS];
    }
    launch->block_slots[index] = slots - tally->noted_slots;
    tally->noted_slots = slots;
}

/* `ends` is a heap, with the place that is free first at its top. */
static uint64_t add_to_earliest(uint64_t *ends, uint64_t count, uint64_t work) {
    uint64_t end = ends[0] + work, hole = 0;
    for (uint64_t child = 1; child < count; hole = child, child = 2 * child + 1) {
        child += child + 1 < count && ends[child + 1] < ends[child];
        if (ends[child] >= end)
            break;
        ends[hole] = ends[child];
    }
    return ends[hole] = end;
}

/* How many times as long the blocks take in so many places as they would if all had the same work. */
static double slowdown(const uint64_t *works, uint64_t count, uint64_t places) {
    places = smaller(places, count);
    uint64_t *ends = heap_allocate(places * sizeof *ends), total = 0, last = 0;
    for (uint64_t index = 0; index < count; index++) {
        total += works[index];
        last = larger(last, add_to_earliest(ends, places, works[index]));
    }
    free(ends);
    uint64_t waves = (count + places - 1) / places;
    return total ? (double)last * (double)count / ((double)total * (double)waves) : 1;
}

Spread balanced_spread(const ProfiledLaunch *launch) {
    Spread spread = launch->spread;
    if (launch->block_slots) {
        uint64_t blocks = shape_blocks(&launch->shape);
        spread.multiprocessors /= slowdown(launch->block_slots, blocks, launch->plan.multiprocessors);
        spread.warps /= slowdown(launch->block_slots, blocks, launch->plan.wave_blocks);
    }
    return spread;
}
