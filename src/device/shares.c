/* Blocks that may start in any order, divided into one contiguous share for each worker. */
#include "device/shares.h"

#include <sched.h>
#include <stdatomic.h>

enum {
    SHARE_SIZE = 128,    /* CPUs fetch cache lines in pairs */
    CLAIMED_FRACTION = 4 /* of what a share has left, so that the workers end together */
};

typedef union {
    struct {
        _Atomic uint64_t next;
        uint64_t end;
        uint64_t join_count;
    };
    char padding[SHARE_SIZE];
} Share;

struct Shares {
    uint64_t least, most;
    uint32_t count;
    char padding[SHARE_SIZE];
    Share items[];
};

Shares *shares_create(uint64_t block_count, uint32_t share_count, uint64_t least, uint64_t most) {
    Shares *shares = heap_allocate(sizeof *shares + share_count * sizeof(Share));
    *shares = (Shares){least, most, share_count};
    for (uint64_t index = 0, start = 0; index < share_count; index++) {
        atomic_init(&shares->items[index].next, start);
        start += block_count / share_count + (index < block_count % share_count);
        shares->items[index].end = start;
    }
    return shares;
}

/* The CPUs that we may use need not be neighbours, so two can ask for one share. */
uint32_t shares_join(Shares *shares) {
    uint32_t own = (uint32_t)sched_getcpu() % shares->count, chosen = own;
    for (uint32_t step = 1; step < shares->count && shares->items[chosen].join_count; step++) {
        uint32_t other = (own + step) % shares->count;
        chosen = shares->items[other].join_count < shares->items[chosen].join_count ? other : chosen;
    }
    shares->items[chosen].join_count++;
    return chosen;
}

uint64_t shares_claim(Shares *shares, uint32_t *share, uint64_t *first) {
    for (uint32_t tried = 0; tried < shares->count; tried++, *share = (*share + 1) % shares->count) {
        Share *item = &shares->items[*share];
        uint64_t next = atomic_load_explicit(&item->next, memory_order_relaxed);
        if (next >= item->end)
            continue;
        uint64_t count = larger(smaller((item->end - next) / CLAIMED_FRACTION, shares->most), shares->least);
        *first = atomic_fetch_add_explicit(&item->next, count, memory_order_relaxed);
        if (*first < item->end)
            return smaller(count, item->end - *first);
    }
    return 0;
}
