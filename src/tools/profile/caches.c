/* Notes the lines that leave L1, and plays them through an L2 cache that evicts the least recently used. */
#include "tools/profile/caches.h"

#include <stdlib.h>

enum {
    MAX_TOUCHES = 4096,
    FIRST_CAPACITY = 32,
    MAX_LEVEL = 31,
    /* A warp's clock also counts the lines that it shares with other warps. */
    WINDOW_PERCENTAGE = 150,
    STEPS_PER_FILLING = 4,
    /* A line shares its slot of L1 only with lines that leave the sample at the same level, so that what
     * happens to it does not depend on the level. These many leading zeros or more have a small table each.
     */
    FIRST_SMALL_LEVEL = 4,
    SMALL_BITS = 8,
    NEAR_SLOTS = (2 << (FIRST_SMALL_LEVEL + SMALL_BITS)) + ((MAX_LEVEL + 1) << SMALL_BITS),
};

CachePlan plan_caches(const Speeds *speeds, Residency residency, uint64_t blocks, uint32_t warps_per_block) {
    uint64_t multiprocessors = (uint64_t)speeds->multiprocessors, l2_lines = speeds->l2_size / LINE_SIZE;
    uint64_t resident =
        smaller(larger(residency.blocks, 1), (blocks + multiprocessors - 1) / multiprocessors);
    uint64_t shared_size =
        residency.shared_capacity / larger(residency.allowed[RESOURCE_SHARED], 1) * resident;
    uint64_t l1_lines = (speeds->l1_size - shared_size) / LINE_SIZE;
    uint64_t warps = smaller(blocks, resident * multiprocessors) * warps_per_block;
    return (CachePlan){resident * multiprocessors,
                       l1_lines * WINDOW_PERCENTAGE / 100 / (resident * warps_per_block),
                       larger(l2_lines / warps / STEPS_PER_FILLING, 1), multiprocessors, l2_lines};
}

/* ---- Touches ---- */

static bool is_taken(const Touch *touch) {
    return touch->read_words | touch->written_words;
}

static void put_touch(Touches *touches, const Touch *touch) {
    uint64_t hash = hash_word(hash_line(touch->line) + touch->time);
    hash = hash_word(hash ^ hash >> 32);
    Touch *slot = NULL;
    for (uint32_t index = hash >> 40;; index++) {
        slot = &touches->slots[index & (touches->capacity - 1)];
        if (!is_taken(slot) || (slot->line == touch->line && slot->time == touch->time))
            break;
    }
    touches->count += !is_taken(slot);
    *slot = (Touch){touch->line,
                    touch->time,
                    slot->read_words | touch->read_words,
                    slot->written_words | touch->written_words,
                    slot->read_lines + touch->read_lines,
                    slot->read_sectors + touch->read_sectors};
}

static void rebuild(Touches *touches, uint32_t level, uint32_t capacity) {
    Touches old = *touches;
    *touches = (Touches){level, 0, capacity, heap_allocate(capacity * sizeof(Touch))};
    for (const Touch *touch = old.slots; touch < old.slots + old.capacity; touch++)
        if (is_taken(touch) && is_sampled(touches, touch->line))
            put_touch(touches, touch);
    free(old.slots);
}

static void add_touch(Touches *touches, const Touch *touch) {
    if (touches->count >= touches->capacity / 2 && touches->capacity < 2 * MAX_TOUCHES)
        rebuild(touches, touches->level, larger(4 * touches->capacity, FIRST_CAPACITY));
    if (touches->count <= MAX_TOUCHES)
        put_touch(touches, touch);
    while (touches->count > MAX_TOUCHES && touches->level < MAX_LEVEL)
        rebuild(touches, touches->level + 1, touches->capacity);
}

void merge_touches(Touches *sum, Touches *more) {
    if (more->level > sum->level || !sum->slots) {
        Touches other = *sum;
        *sum = *more;
        *more = other;
    }
    for (uint32_t index = 0; index < more->capacity; index++)
        if (is_taken(&more->slots[index]) && is_sampled(sum, more->slots[index].line))
            add_touch(sum, &more->slots[index]);
    free(more->slots);
    *more = (Touches){0};
}

/* ---- L1 ---- */

typedef struct {
    uint64_t line, block;
    uint32_t clock, sectors;
} NearLine;

struct NearCache {
    uint64_t block;
    NearLine lines[NEAR_SLOTS];
};

NearCache *near_cache_create(void) {
    return heap_allocate(sizeof(NearCache));
}

void near_cache_start_block(NearCache *cache) {
    cache->block++;
}

static NearLine *near_slot(NearCache *cache, uint64_t line) {
    uint64_t hash = hash_line(line) | UINT64_C(1) << (63 - MAX_LEVEL);
    uint32_t zeros = (uint32_t)__builtin_clzll(hash), large_bits = FIRST_SMALL_LEVEL + SMALL_BITS + 1;
    if (zeros < FIRST_SMALL_LEVEL)
        return &cache->lines[hash >> (64 - large_bits)];
    return &cache->lines[(1U << large_bits) + (zeros << SMALL_BITS) +
                         (hash << zeros << 1 >> (64 - SMALL_BITS))];
}

/* A block's warps run one after the other here, and side by side on a GPU. So their own clocks say whether
 * two accesses are close in time. Gives the words that are missing. */
static uint32_t read_near(const Visitor *visitor, uint64_t line, uint32_t words) {
    NearLine *slot = near_slot(visitor->cache, line);
    bool is_present = slot->line == line && slot->block == visitor->cache->block &&
                      (uint64_t)llabs((int64_t)slot->clock - visitor->near_clock) <= visitor->plan->l1_window;
    uint32_t present = is_present ? slot->sectors : 0;
    *slot = (NearLine){line, visitor->cache->block, visitor->near_clock, present | sectors_of(words)};
    return words & ~(present * UINT8_MAX);
}

void touch_line(const Visitor *visitor, uint64_t line, uint32_t words, unsigned flags) {
    if (flags == TOUCH_CACHED_READ && !(words = read_near(visitor, line, words)))
        return;
    Touch touch = {line, visitor->wave << 32 | visitor->clock / visitor->plan->step,
                   .written_words = flags & TOUCH_WRITE ? words : 0};
    if (flags != TOUCH_WRITE)
        touch.read_words = words;
    if (!(flags & TOUCH_WRITE)) {
        touch.read_lines = 1;
        touch.read_sectors = (uint64_t)__builtin_popcount(sectors_of(words));
    }
    add_touch(visitor->touches, &touch);
}

/* ---- L2 ---- */

/* Those that are cached make a ring, from the least recently used on. */
typedef struct FarLine {
    struct FarLine *newer, *older; /* NULL while it is not cached */
    uint64_t line;
    uint32_t valid_words, dirty_words;
    uint32_t loaded_sectors;      /* ever */
    uint64_t wave, reads_in_wave; /* its latest, and the blocks that have asked for it there */
    bool is_in_every_l1;
} FarLine;

typedef struct {
    const CachePlan *plan;
    FarLine ring;
    uint64_t count, capacity;
    uint64_t figures[TRAFFIC_COUNT];
} FarCache;

static uint64_t sector_bytes(uint32_t words) {
    return (uint64_t)__builtin_popcount(sectors_of(words)) * SECTOR_SIZE;
}

static void unlink_line(FarCache *cache, FarLine *line) {
    line->newer->older = line->older;
    line->older->newer = line->newer;
    line->newer = line->older = NULL;
    cache->count--;
}

/* A sector that is written only in part has to be read first. */
static void evict(FarCache *cache, FarLine *line) {
    cache->figures[TRAFFIC_DRAM_WRITTEN] += sector_bytes(line->dirty_words);
    cache->figures[TRAFFIC_DRAM_READ] +=
        sector_bytes(sectors_of(line->dirty_words) & sectors_of(~line->valid_words));
    line->valid_words = line->dirty_words = 0;
    unlink_line(cache, line);
}

/* Memory delivers two sectors at a time. */
static void fetch(FarCache *cache, FarLine *line, uint32_t words) {
    uint32_t missing = words & ~line->valid_words;
    uint32_t fetched = (missing & 0xFFFFU ? 0xFFFFU : 0) | (missing >> 16 ? 0xFFFF0000U : 0);
    cache->figures[TRAFFIC_DRAM_READ] += sector_bytes(fetched);
    cache->figures[TRAFFIC_DRAM_READ_LINES] += fetched != 0;
    line->valid_words |= fetched;
}

/* Blocks on one multiprocessor share what they load. What all of a wave have loaded stays for the next. */
static void count_reads(FarCache *cache, FarLine *line, const Touch *touch) {
    uint64_t wave = touch->time >> 32, multiprocessors = cache->plan->multiprocessors;
    if (wave != line->wave) {
        line->is_in_every_l1 = wave == line->wave + 1 && line->reads_in_wave > multiprocessors;
        line->wave = wave;
        line->reads_in_wave = 0;
    }
    line->reads_in_wave += touch->read_lines;
    uint32_t sectors = sectors_of(touch->read_words);
    cache->figures[TRAFFIC_LOADED] += sector_bytes(sectors & ~line->loaded_sectors);
    bool is_known = line->is_in_every_l1 && !(sectors & ~line->loaded_sectors);
    line->loaded_sectors |= sectors;
    uint64_t most = is_known ? 0 : multiprocessors * sector_bytes(sectors) / SECTOR_SIZE;
    cache->figures[TRAFFIC_L2_READ_LINES] += smaller(touch->read_lines, most);
    cache->figures[TRAFFIC_L2_READ_SECTORS] += smaller(touch->read_sectors, most);
}

static void play_touch(FarCache *cache, FarLine *line, const Touch *touch) {
    if (line->newer)
        unlink_line(cache, line);
    else if (cache->count == cache->capacity)
        evict(cache, cache->ring.newer);
    line->newer = &cache->ring;
    line->older = cache->ring.older;
    line->older->newer = cache->ring.older = line;
    cache->count++;
    if (touch->read_lines)
        count_reads(cache, line, touch);
    fetch(cache, line, touch->read_words);
    line->valid_words |= touch->written_words;
    line->dirty_words |= touch->written_words;
}

/* Within one step the hash shuffles the lines, as concurrent blocks would. */
static int compare_touches(const void *left, const void *right) {
    const Touch *first = left, *second = right;
    if (first->time != second->time)
        return first->time < second->time ? -1 : 1;
    return hash_line(first->line) < hash_line(second->line) ? -1 : 1;
}

static FarLine *find_far_line(FarLine *lines, uint32_t capacity, uint32_t level, uint64_t line) {
    for (uint64_t index = (hash_line(line) << level >> 32) * capacity >> 32;; index++) {
        FarLine *slot = &lines[index & (capacity - 1)];
        if (slot->line && slot->line != line + 1)
            continue;
        slot->line = line + 1;
        return slot;
    }
}

void play_touches(const CachePlan *plan, Touches *touches, Traffic *traffic) {
    if (!touches->slots)
        return;
    uint32_t count = 0;
    for (uint32_t index = 0; index < touches->capacity; index++)
        if (is_taken(&touches->slots[index]))
            touches->slots[count++] = touches->slots[index];
    qsort(touches->slots, count, sizeof(Touch), compare_touches);
    FarCache cache = {plan, .capacity = larger(plan->l2_lines >> touches->level, 1)};
    cache.ring.newer = cache.ring.older = &cache.ring;
    FarLine *lines = heap_allocate(touches->capacity * sizeof *lines);
    for (const Touch *touch = touches->slots; touch < touches->slots + count; touch++)
        play_touch(&cache, find_far_line(lines, touches->capacity, touches->level, touch->line), touch);
    for (const FarLine *line = cache.ring.newer; line != &cache.ring; line = line->newer)
        cache.figures[TRAFFIC_DIRTY] += sector_bytes(line->dirty_words);
    for (TrafficFigure figure = 0; figure < TRAFFIC_COUNT; figure++)
        traffic->figures[figure] += cache.figures[figure] << touches->level;
    free(lines);
    free(touches->slots);
    *touches = (Touches){0};
}
