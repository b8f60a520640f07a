/* Counts the accesses of a running block. Most requests repeat one that was priced before, moved by whole
 * lines, so each thread remembers prices. */
#include "tools/profile/internal.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MEMO_BITS = 10, STREAK_PATIENCE = 8, SIZE_COUNT = 6, BLOCK_WARPS = 32, RECENT_BITS = 4 };

#define LINE_COUNT (UINT64_MAX / LINE_SIZE + 1)

/* A request, and what it costs. Its addresses and lines count from an origin near one of its lanes, and may
 * wrap. */
typedef struct {
    const JitPattern *pattern; /* with one, the bases stand for the addresses */
    uint64_t variety;          /* the mask, and what matters of the site */
    Bases bases;
    Price price;
    Footprint footprint;
    Request request;
} Memo;

/* What a thread needs while it runs blocks. */
typedef struct {
    Memo memos[1 << MEMO_BITS];
    NearCache *cache;
} Workshop;

/* The lines that a warp has asked for. A request that starts in the same line as a recent one is taken to
 * repeat it. */
typedef struct {
    uint32_t all, fresh;
    uint16_t recent[1 << RECENT_BITS];
} WarpClock;

/* A JitBlock's note. */
typedef struct {
    Workshop *workshop; /* NULL once the block has given way, since another thread may go on with it */
    const SiteRecord *sites;
    Tally *tally;
    Visitor visitor;
    uint64_t launch_number, index;
    uint32_t block_width;
    WarpClock clocks[BLOCK_WARPS];
} BlockState;

static pthread_key_t workshop_key;
static JitPattern
    contiguous_patterns[SIZE_COUNT]; /* for each power of two; only groups and offsets are set */

static void destroy_workshop(void *data) {
    Workshop *workshop = data;
    free(workshop->cache);
    free(workshop);
}

static __attribute__((noinline)) void enter_workshop(BlockState *block) {
    block->workshop = pthread_getspecific(workshop_key);
    if (!block->workshop) {
        block->workshop = heap_allocate(sizeof(Workshop));
        block->workshop->cache = near_cache_create();
        pthread_setspecific(workshop_key, block->workshop);
    }
    block->visitor.cache = block->workshop->cache;
    near_cache_start_block(block->visitor.cache);
}

/* ---- Prices ---- */

static uint64_t variety_of(const SiteRecord *site, uint32_t mask) {
    return (uint64_t)mask << 24 | (uint64_t)site->is_combined << 16 | (uint64_t)site->kind << 8 | site->size;
}

/* A request that walks along a line takes neighbouring memos, so that it never displaces itself. */
static Memo *memo_at(const BlockState *block, uint64_t hash, uint64_t start) {
    uint64_t index = (hash_word(hash ^ hash >> 29) >> (64 - MEMO_BITS)) + start / BANK_SIZE +
                     start % BANK_SIZE * BANK_COUNT;
    return &block->workshop->memos[index % (1 << MEMO_BITS)];
}

/* A request costs the same if it moves by whole lines, or in banks by whole elements and words. */
static uint32_t step_of(const SiteRecord *site) {
    return access_is_global(site->kind) ? LINE_SIZE : larger(site->size, BANK_SIZE);
}

static void fill_memo(Memo *memo, const SiteRecord *site, const JitPattern *pattern, uint32_t mask) {
    memo->pattern = pattern;
    memo->variety = variety_of(site, mask);
    memo->request.mask = mask;
    memo->price = price_request(site->kind, site->size, &memo->request, &memo->footprint);
    if (site->kind == ACCESS_SHARED_ATOMIC && !site->is_combined)
        memo->price.figures[FIGURE_CYCLES] = memo->price.figures[FIGURE_UNITS];
}

static Bases bases_of(const JitWatch *watch, uint64_t origin) {
    uint32_t group = watch->pattern->group;
    const uint64_t *addresses = watch->addresses;
    bool has_four = 2 * group < WARP_SIZE;
    return (Bases){{addresses[0] - origin, group < WARP_SIZE ? addresses[1] - origin : 0,
                    has_four ? addresses[2] - origin : 0, has_four ? addresses[3] - origin : 0}};
}

static bool are_equal(const Bases *left, const Bases *right) {
    return left->of[0] == right->of[0] && left->of[1] == right->of[1] && left->of[2] == right->of[2] &&
           left->of[3] == right->of[3];
}

static const Memo *price_pattern(const BlockState *block, const SiteRecord *site, const JitWatch *watch,
                                 uint64_t origin) {
    uint64_t variety = variety_of(site, watch->mask);
    Bases bases = bases_of(watch, origin);
    uint64_t distance = watch->pattern->group < WARP_SIZE ? bases.of[1] - bases.of[0] : 0;
    Memo *memo = memo_at(block, (uintptr_t)watch->pattern + variety * 31 + distance * 1031, bases.of[0]);
    if (memo->pattern != watch->pattern || memo->variety != variety || !are_equal(&memo->bases, &bases)) {
        memo->bases = bases;
        for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
            memo->request.addresses[lane] = jit_watched_address(watch, lane) - origin;
        fill_memo(memo, site, watch->pattern, watch->mask);
    }
    return memo;
}

static const Memo *price_lanes(const BlockState *block, const SiteRecord *site, const JitWatch *watch,
                               uint32_t mask, uint64_t origin) {
    uint64_t addresses[WARP_SIZE], variety = variety_of(site, mask), sum = 0, difference = 0;
    for (uint64_t lane = 0; lane < WARP_SIZE; lane++) {
        addresses[lane] = (watch->addresses[lane] - origin) & -((uint64_t)mask >> lane & 1);
        sum += addresses[lane] << lane;
    }
    Memo *memo = memo_at(block, sum + variety * 31, 0);
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
        difference |= addresses[lane] ^ memo->request.addresses[lane];
        memo->request.addresses[lane] = addresses[lane];
    }
    if (difference || memo->variety != variety || memo->pattern)
        fill_memo(memo, site, NULL, mask);
    return memo;
}

/* ---- Counting ---- */

static __attribute__((noinline)) void take_example(const BlockState *block, uint32_t site, const Memo *memo,
                                                   uint64_t origin, uint32_t score) {
    Example *example = &block->tally->examples[site];
    *example = (Example){score, block->block_width, block->index, {memo->request.mask}};
    uint64_t lowest = UINT64_MAX;
    EACH_BIT (lane, memo->request.mask)
        lowest = smaller(lowest, memo->request.addresses[lane] + origin);
    lowest &= access_is_global(block->sites[site].kind) ? ~(uint64_t)(LINE_SIZE - 1) : ~(uint64_t)UINT32_MAX;
    EACH_BIT (lane, memo->request.mask)
        example->request.addresses[lane] = memo->request.addresses[lane] + origin - lowest;
}

/* One pass of a warp over a whole line is one update there. */
static void add_heat(Tally *tally, const SiteRecord *site, const Footprint *footprint, uint64_t first_line) {
    if (!tally->heat)
        tally->heat = heap_allocate(HEAT_SLOTS * sizeof *tally->heat);
    for (uint32_t index = 0; index < footprint->count; index++) {
        uint32_t updates = footprint->pieces[index].units;
        if (footprint->count == 1)
            updates /= __builtin_popcount(sectors_of(footprint->pieces[index].words));
        tally->heat[(first_line + footprint->pieces[index].line) % LINE_COUNT % HEAT_SLOTS] +=
            site->is_combined ? 1 : updates;
    }
}

static unsigned touch_flags_of(const SiteRecord *site) {
    static const unsigned flags[ACCESS_KIND_COUNT] = {
        [ACCESS_GLOBAL_LOAD] = TOUCH_CACHED_READ,
        [ACCESS_GLOBAL_STORE] = TOUCH_WRITE,
        [ACCESS_GLOBAL_ATOMIC] = TOUCH_READ | TOUCH_WRITE,
    };
    return site->kind == ACCESS_GLOBAL_LOAD && site->skips_l1 ? TOUCH_READ : flags[site->kind];
}

/* Lines count from the start of the device's memory, which lies elsewhere in each run. */
static uint64_t line_at(const JitBlock *jit, uint64_t address) {
    return (address - jit->memory.start) / LINE_SIZE;
}

static inline void advance_clock(BlockState *block, uint32_t warp, uint64_t line, uint32_t count) {
    WarpClock *clock = &block->clocks[warp];
    uint64_t hash = hash_line(line % LINE_COUNT);
    uint16_t *recent = &clock->recent[hash >> (64 - RECENT_BITS)], tag = (uint16_t)(hash >> 32) | 1;
    block->visitor.clock = clock->all += count;
    block->visitor.near_clock = clock->fresh += *recent == tag ? 0 : count;
    *recent = tag;
}

static inline void visit_caches(BlockState *block, const JitWatch *watch, const SiteRecord *site,
                                uint64_t first_line, const Piece *pieces, uint32_t count) {
    advance_clock(block, watch->warp, first_line + pieces->line, count);
    for (const Piece *piece = pieces; piece < pieces + count; piece++) {
        uint64_t line = (first_line + piece->line) % LINE_COUNT;
        if (is_sampled(&block->tally->touches, line))
            touch_line(&block->visitor, line, piece->words, touch_flags_of(site));
    }
}

void end_streak(Streak *streak, SiteCounts *counts) {
    for (Figure figure = 0; streak->length && figure < FIGURE_COUNT; figure++)
        counts->figures[figure] += streak->length * streak->price.figures[figure];
    streak->length = 0;
}

static void begin_streak(Streak *streak, const SiteRecord *site, const Memo *memo) {
    uint32_t count = access_is_global(site->kind) ? memo->footprint.count : 0;
    bool is_simple = count <= STREAK_PIECES && site->kind != ACCESS_GLOBAL_ATOMIC;
    streak->pattern = is_simple ? memo->pattern : NULL;
    streak->mask = memo->request.mask;
    streak->step = (uint8_t)step_of(site);
    streak->piece_count = (uint8_t)count;
    streak->bases = memo->bases;
    streak->price = memo->price;
    memcpy(streak->pieces, memo->footprint.pieces, sizeof streak->pieces);
}

static VECTORIZED void count_request(JitBlock *jit, const JitWatch *watch, uint32_t number, uint32_t mask) {
    BlockState *block = jit->note;
    if (!block->workshop)
        enter_workshop(block);
    Tally *tally = block->tally;
    const SiteRecord *site = &block->sites[number];
    uint64_t origin = watch->addresses[watch->pattern ? 0 : __builtin_ctz(mask)] & -(uint64_t)step_of(site);
    const Memo *memo = watch->pattern ? price_pattern(block, site, watch, origin)
                                      : price_lanes(block, site, watch, mask, origin);
    const uint32_t *price = memo->price.figures;
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
        tally->counts.sites[number].figures[figure] += price[figure];
    Streak *streak = &tally->streaks[number];
    if (watch->pattern && (streak->length || streak->misses++ % STREAK_PATIENCE == 0)) {
        end_streak(streak, &tally->counts.sites[number]);
        begin_streak(streak, site, memo);
    }
    uint32_t score = price[FIGURE_UNITS] << EXAMPLE_SHIFT | price[FIGURE_LANES];
    if (score > tally->examples[number].score)
        take_example(block, number, memo, origin, score);
    if (access_is_global(site->kind))
        visit_caches(block, watch, site, line_at(jit, origin), memo->footprint.pieces, memo->footprint.count);
    if (site->kind == ACCESS_GLOBAL_ATOMIC)
        add_heat(tally, site, &memo->footprint, line_at(jit, origin));
}

/* Many accesses are contiguous although the compiler could not prove it. They get a pattern too. */
static VECTORIZED void find_contiguous(JitWatch *watch, uint32_t size) {
    uint32_t shift = __builtin_ctz(size), first = __builtin_ctz(watch->mask);
    uint64_t base = watch->addresses[first] - (first << shift), difference = 0;
    for (uint64_t lane = 0; lane < WARP_SIZE; lane++)
        difference |=
            (watch->addresses[lane] - base - (lane << shift)) & -((uint64_t)watch->mask >> lane & 1);
    if (difference)
        return;
    watch->addresses[0] = base;
    watch->pattern = &contiguous_patterns[shift];
}

static uint64_t origin_in(const Streak *streak, const JitWatch *watch) {
    return watch->addresses[0] & -(uint64_t)streak->step;
}

static inline bool continues_streak(Streak *streak, const JitWatch *watch) {
    if (streak->pattern != watch->pattern || streak->mask != watch->mask)
        return false;
    Bases bases = bases_of(watch, origin_in(streak, watch));
    bool continues = are_equal(&streak->bases, &bases);
    streak->length += continues;
    return continues;
}

static __attribute__((noinline)) const JitWords *watch_any_access(JitBlock *jit, JitWatch *watch) {
    BlockState *block = jit->note;
    const SiteRecord *site = &block->sites[watch->site];
    Streak *streak = &block->tally->streaks[watch->site];
    if (!watch->pattern)
        find_contiguous(watch, site->size);
    if (!block->workshop || !watch->pattern || !continues_streak(streak, watch))
        count_request(jit, watch, watch->site, watch->mask);
    else if (streak->piece_count)
        visit_caches(block, watch, site, line_at(jit, origin_in(streak, watch)), streak->pieces,
                     streak->piece_count);
    return NULL;
}

/* For the spaces that pass no cache. It is small enough to save no registers. */
static const JitWords *watch_near_access(JitBlock *jit, JitWatch *watch) {
    const BlockState *block = jit->note;
    return watch->pattern && continues_streak(&block->tally->streaks[watch->site], watch)
               ? NULL
               : watch_any_access(jit, watch);
}

/* Each space that any lane points into gets a request. Parameters are no traffic. */
static const JitWords *watch_generic_access(JitBlock *jit, JitWatch *watch) {
    uint32_t masks[GENERIC_SITES] = {0};
    EACH_BIT (lane, watch->mask) {
        uint64_t window = watch->addresses[lane] & ~(uint64_t)UINT32_MAX;
        unsigned site = window == ir_window_base(IR_SHARED)  ? GENERIC_SHARED
                        : window == ir_window_base(IR_LOCAL) ? GENERIC_LOCAL
                                                             : GENERIC_GLOBAL;
        masks[site] |= (uint32_t)(window != ir_window_base(IR_PARAMETER)) << lane;
    }
    for (unsigned site = 0; site < GENERIC_SITES; site++)
        if (masks[site])
            count_request(jit, watch, watch->site + site, masks[site]);
    return NULL;
}

static void visit_range(JitBlock *jit, uint32_t warp, uint64_t address, uint64_t size, unsigned flags) {
    BlockState *block = jit->note;
    if (address >> 32 == ir_window_base(IR_SHARED) >> 32)
        return;
    if (flags == TOUCH_WRITE)
        block->tally->traffic.figures[TRAFFIC_BULK_WRITTEN] += (size + SECTOR_SIZE - 1) / SECTOR_SIZE;
    for (uint64_t start = address - jit->memory.start, length = 0; size; start += length, size -= length) {
        length = smaller(size, LINE_SIZE - start % LINE_SIZE);
        block->visitor.clock = ++block->clocks[warp].all;
        if (is_sampled(&block->tally->touches, start / LINE_SIZE))
            touch_line(&block->visitor, start / LINE_SIZE,
                       (uint32_t)low_bits((length + BANK_SIZE - 1) / BANK_SIZE)
                           << start % LINE_SIZE / BANK_SIZE,
                       flags);
    }
}

/* A multicast moves its bytes to each block, but reads them once. */
static void count_bulk_copy(JitBlock *jit, JitBlock *owner, const BulkCopy *copy) {
    (void)owner;
    if (!((const ProfiledLaunch *)launch_note(jit))->kernel)
        return;
    BlockState *block = jit->note;
    if (!block->workshop)
        enter_workshop(block);
    block->tally->traffic.figures[TRAFFIC_BULK_BYTES] += copy->size;
    if (copy->is_echo)
        return;
    bool stores = copy->barrier == NO_MBARRIER;
    unsigned flags = stores ? TOUCH_WRITE : TOUCH_READ;
    if (!copy->map.rank)
        visit_range(jit, copy->warp, stores ? copy->target : copy->source, copy->size, flags);
    for (uint32_t index = 0; copy->map.rank && index < tensor_row_count(&copy->map); index++) {
        TensorRow row = tensor_row(copy, index);
        visit_range(jit, copy->warp, row.address, row.size, flags);
    }
}

/* ---- Blocks ---- */

static void start_block(JitBlock *jit) {
    ProfiledLaunch *launch = launch_note(jit);
    if (!launch->kernel)
        return;
    BlockState *block = jit->note = jit->note ? jit->note : heap_allocate(sizeof *block);
    if (block->launch_number != launch->number) {
        Tally *tally = launch_tally(launch, jit);
        *block = (BlockState){NULL,           launch->kernel->view.sites,
                              tally,          {&launch->plan, .touches = &tally->touches},
                              launch->number, .block_width = launch->shape.block_size[0]};
        jit->counts = tally->counts.blocks;
    }
    enter_workshop(block);
    block->index =
        jit->index[0] + jit->grid_size[0] * (jit->index[1] + (uint64_t)jit->grid_size[1] * jit->index[2]);
    block->visitor.wave = block->index / launch->plan.wave_blocks;
    memset(block->clocks, 0, sizeof block->clocks);
}

static bool stop_block(JitBlock *jit, BlockStatus status, bool is_idle) {
    (void)is_idle;
    BlockState *block = jit->note;
    ProfiledLaunch *launch = launch_note(jit);
    if (launch->kernel && status == BLOCK_FINISHED)
        balance_note_block(launch, block->tally, block->index);
    if (block)
        block->workshop = NULL;
    return true;
}

static void destroy_block(JitBlock *jit) {
    free(jit->note);
}

static void *find_probe(const char *name) {
    static const struct {
        const char *name;
        void *function;
    } probes[] = {
        {GLOBAL_WATCHER_NAME, (void *)watch_any_access},
        {NEAR_WATCHER_NAME, (void *)watch_near_access},
        {GENERIC_WATCHER_NAME, (void *)watch_generic_access},
    };
    size_t index = 0;
    while (index < COUNT_OF(probes) && strcmp(probes[index].name, name) != 0)
        index++;
    return index < COUNT_OF(probes) ? probes[index].function : NULL;
}

void watch_install(void) {
    pthread_key_create(&workshop_key, destroy_workshop);
    for (uint32_t shift = 0; shift < SIZE_COUNT; shift++) {
        contiguous_patterns[shift].group = WARP_SIZE;
        for (int32_t lane = 0; lane < WARP_SIZE; lane++)
            contiguous_patterns[shift].offsets[lane] = lane << shift;
    }
    hooks.find_probe = find_probe;
    hooks.copy_issued = count_bulk_copy;
    hooks.block_started = start_block;
    hooks.block_stopped = stop_block;
    hooks.block_destroyed = destroy_block;
}
