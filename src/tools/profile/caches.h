/* The model of the L1 and L2 caches.
 *
 * Blocks run on many threads and in any order, yet the answer must be the same each time. So a running block
 * only notes which lines it misses, and when a GPU would have got there. The L2 cache is played through once
 * the launch has ended. Only a sample of the lines is followed: those whose hash starts with `level` zeros.
 * The level rises until the notes fit, and ends up the same however the blocks were dealt out. */
#ifndef DRYWARP_TOOLS_PROFILE_CACHES_H
#define DRYWARP_TOOLS_PROFILE_CACHES_H

#include "tools/profile/timing.h"

/* How a launch lies on the card. */
typedef struct {
    uint64_t wave_blocks; /* so many are resident together */
    uint32_t l1_window;   /* a line stays in L1 while each warp asks for so many more */
    uint32_t step;        /* a warp's lines in one step of the L2 cache's time */
    uint32_t multiprocessors;
    uint64_t l2_lines;
} CachePlan;

CachePlan plan_caches(const Speeds *speeds, Residency residency, uint64_t blocks, uint32_t warps_per_block);

/* What all blocks did to one line in one step. */
typedef struct {
    uint64_t line, time;
    uint32_t read_words, written_words; /* neither has any in a free slot */
    uint64_t read_lines, read_sectors;
} Touch;

/* Empty when zeroed. */
typedef struct {
    uint32_t level, count, capacity;
    Touch *slots;
} Touches;

/* A multiprocessor's L1 cache, as one block sees it. */
typedef struct NearCache NearCache;
NearCache *near_cache_create(void);
/* Forgets all lines. */
void near_cache_start_block(NearCache *cache);

/* Where a warp stands: its clock counts the lines that it has asked for, and the one for L1 leaves out
 * those that it asks for again. */
typedef struct {
    const CachePlan *plan;
    NearCache *cache;
    Touches *touches;
    uint64_t wave;
    uint32_t clock, near_clock;
} Visitor;

static inline uint64_t hash_line(uint64_t line) {
    return hash_word(line + 1);
}

static inline bool is_sampled(const Touches *touches, uint64_t line) {
    return hash_line(line) <= UINT64_MAX >> touches->level;
}

typedef enum { TOUCH_CACHED_READ = 1, TOUCH_READ = 2, TOUCH_WRITE = 4 } TouchFlags;

/* For a line of the sample. */
void touch_line(const Visitor *visitor, uint64_t line, uint32_t words, unsigned flags);
/* Empties `more`. */
void merge_touches(Touches *sum, Touches *more);
/* Starts with an empty L2 cache, adds what happens to the traffic, and empties the touches. */
void play_touches(const CachePlan *plan, Touches *touches, Traffic *traffic);

#endif
