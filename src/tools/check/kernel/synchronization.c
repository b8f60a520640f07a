/* What orders the threads of running kernels: barriers, and flags with their fences.
 *
 * Barriers need only a serial for the block and one for each warp. Clocks appear where a flag is written
 * after a fence or with a release. Their agents are blocks, warps and threads, and a block's entry covers all
 * its threads. Wherever this is inexact it takes more for ordered than is, so it can miss a race but not
 * invent one. */
#include "tools/check/kernel/kernel.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { FLAG_BITS = 18, BLOCK_FLAG_BITS = 8, WARP_AGENTS = 1024, BLOCK_AGENT = 2047, AGENT_BITS = 11 };

/* All that has been released to the addresses with one hash. */
typedef struct {
    atomic_flag is_locked;
    uint32_t era;
    _Atomic Serial latest;
    Clock *clock;
} Flag;

static Flag flags[1 << FLAG_BITS];

static uint64_t agent_of(Serial identity, uint32_t member) {
    return (uint64_t)identity << AGENT_BITS | member;
}

static uint32_t hash_address(uint64_t address, unsigned bits) {
    return hash_word(address / WORD_SIZE) >> (64 - bits);
}

static void lock_flag(Flag *flag) {
    while (atomic_flag_test_and_set_explicit(&flag->is_locked, memory_order_acquire))
        sched_yield();
}

static void unlock_flag(Flag *flag) {
    atomic_flag_clear_explicit(&flag->is_locked, memory_order_release);
}

/* ---- Time ---- */

/* Once serials have run out they stay 0, and so leave no record. */
static void begin_chunk(BlockState *block, Serial first) {
    if (first >= block->drawn_end || !block->drawn_end) {
        block->run_start = first = history_draw();
        block->drawn_end = first ? first + (Serial)CHUNKS_PER_DRAW * CHUNK_SERIALS : 0;
    }
    block->serial = first;
    block->identity = block->identity ? block->identity : first;
    history_assign(first, block->task, block->index, block->identity);
}

static void advance(BlockState *block) {
    if (++block->serial % CHUNK_SERIALS == 0 || !block->drawn_end)
        begin_chunk(block, block->serial);
}

Serial synchronization_advance(BlockState *block) {
    advance(block);
    return block->serial;
}

static void clear_clocks(Clock **clocks, size_t count) {
    for (size_t index = 0; index < count; index++)
        clock_assign(&clocks[index], NULL);
}

static void clear_warp(WarpState *warp) {
    EACH_BIT (lane, warp->knowing) {
        ThreadOrder *thread = &warp->threads[lane];
        clock_assign(&thread->known, NULL);
        clock_assign(&thread->seen, NULL);
        for (Reach reach = 0; reach < REACH_COUNT; reach++)
            clock_assign(&thread->fences[reach].known, NULL);
        *thread = (ThreadOrder){0};
    }
    warp->knowing = warp->fenced = 0;
    clock_assign(&warp->known, NULL);
    clear_clocks(warp->released, REACH_COUNT);
}

static void clear_block(BlockState *block) {
    for (uint32_t warp = 0; warp < BLOCK_WARPS; warp++)
        clear_warp(&block->warps[warp]);
    clock_assign(&block->known, NULL);
    clear_clocks(block->released, REACH_COUNT);
    clock_assign(&block->cluster_gathered, NULL);
    clock_assign(&block->cluster_opened, NULL);
    clear_clocks(block->gathered, BARRIER_NUMBERS);
    clear_clocks(block->opened, BARRIER_NUMBERS);
    clear_clocks(block->flags, block->has_flags ? 1 << BLOCK_FLAG_BITS : 0);
    block->has_clocks = block->has_fences = block->has_flags = false;
}

void synchronization_start_block(BlockState *block) {
    if (block->has_clocks)
        clear_block(block);
    if (block->has_observed)
        memset(block->observed, 0, sizeof block->observed);
    block->has_observed = false;
    block->identity = block->followed_block = block->followed_until = 0;
    begin_chunk(block, (block->serial | (CHUNK_SERIALS - 1)) + 1);
    block->run_start = block->barrier_serial = block->proxy_serial = block->serial;
    block->reader_count = 0;
    for (uint32_t warp = 0; warp < block->warp_count; warp++)
        block->warps[warp].synced = block->warps[warp].complete_groups = 0;
}

void synchronization_release_block(BlockState *block) {
    clear_block(block);
    free((void *)block->flags);
    for (uint32_t warp = 0; warp < BLOCK_WARPS; warp++) {
        free(block->warps[warp].threads);
        free(block->warps[warp].pairs);
    }
}

/* ---- What a thread has behind it ---- */

static ThreadOrder *thread_order(BlockState *block, uint32_t thread) {
    WarpState *warp = &block->warps[thread / WARP_SIZE];
    block->has_clocks = true;
    if (!warp->threads)
        warp->threads = heap_allocate(WARP_SIZE * sizeof *warp->threads);
    warp->knowing |= 1U << thread % WARP_SIZE;
    return &warp->threads[thread % WARP_SIZE];
}

/* Of all before the current serial. */
static void note_past(BlockState *block, uint32_t thread, Past *past) {
    const WarpState *warp = &block->warps[thread / WARP_SIZE];
    *past = (Past){block->serial, warp->synced, block->barrier_serial, past->known};
    clock_assign(&past->known, thread_order(block, thread)->known);
    clock_join(&past->known, warp->known);
    clock_join(&past->known, block->known);
}

static void add_past(const BlockState *block, uint32_t thread, const Past *past, Clock **clock) {
    if (!past->own)
        return;
    uint32_t lane = thread % WARP_SIZE;
    const WarpState *warp = &block->warps[thread / WARP_SIZE];
    clock_join(clock, past->known);
    if (past->block > block->identity)
        clock_advance(clock, agent_of(block->identity, BLOCK_AGENT), past->block);
    if (past->warp > past->block)
        clock_advance(clock, agent_of(block->identity, WARP_AGENTS + thread / WARP_SIZE), past->warp);
    if (past->own > past->warp)
        clock_advance(clock, agent_of(block->identity, thread), past->own);
    for (uint32_t other = 0; warp->pairs && other < WARP_SIZE; other++)
        if (warp->pairs[lane][other] > (Serial)larger(past->block, past->warp))
            clock_advance(clock, agent_of(block->identity, thread - lane + other),
                          smaller(warp->pairs[lane][other], past->own));
}

/* Adds all that these lanes have done and know. A whole warp takes one entry. */
static void add_present(BlockState *block, uint32_t index, uint32_t lanes, Clock **clock) {
    const WarpState *warp = &block->warps[index];
    advance(block);
    Past past = {0};
    EACH_BIT (lane, lanes == warp->lanes ? warp->knowing | 1 : lanes) {
        note_past(block, index * WARP_SIZE + lane, &past);
        past.warp = lanes == warp->lanes ? past.own : past.warp;
        add_past(block, index * WARP_SIZE + lane, &past, clock);
    }
    clock_assign(&past.known, NULL);
}

static bool clock_covers(const Clock *clock, Record record, Owner owner) {
    uint64_t serial = record_serial(record);
    uint32_t thread = record_thread(record);
    Moment moment = owner.launch->actor.moment;
    return clock && (clock_time(clock, agent_of(owner.identity, BLOCK_AGENT)) > serial ||
                     clock_time(clock, agent_of(owner.identity, WARP_AGENTS + thread / WARP_SIZE)) > serial ||
                     clock_time(clock, agent_of(owner.identity, thread)) > serial ||
                     clock_time(clock, moment.agent) >= moment.time);
}

static bool follows_in_block(const BlockState *block, uint32_t thread, Record record) {
    const WarpState *warp = &block->warps[thread / WARP_SIZE];
    uint32_t other = record_thread(record);
    Serial serial = record_serial(record);
    if (other == thread || serial < block->barrier_serial)
        return true;
    return other / WARP_SIZE == thread / WARP_SIZE &&
           (serial < warp->synced ||
            (warp->pairs && serial < warp->pairs[thread % WARP_SIZE][other % WARP_SIZE]));
}

bool thread_follows(BlockState *block, uint32_t thread, Record record, Owner owner, bool counts_seen) {
    Serial serial = record_serial(record);
    if (owner.identity == block->identity ? follows_in_block(block, thread, record)
                                          : owner.launch->number != block->launch_number &&
                                                actor_precedes(&owner.launch->actor, block->task))
        return true;
    if (owner.identity != block->followed_block || serial >= block->followed_until) {
        block->followed_block = owner.identity;
        block->followed_until = (Serial)clock_time(block->known, agent_of(owner.identity, BLOCK_AGENT));
    }
    const WarpState *warp = &block->warps[thread / WARP_SIZE];
    if (serial < block->followed_until || clock_covers(warp->known, record, owner) ||
        clock_covers(block->known, record, owner))
        return true;
    const ThreadOrder *order =
        warp->knowing >> thread % WARP_SIZE & 1 ? &warp->threads[thread % WARP_SIZE] : NULL;
    return order && (clock_covers(order->known, record, owner) ||
                     (counts_seen && clock_covers(order->seen, record, owner)));
}

/* ---- Barriers ----
 *
 * The older style has one thread fence and another set the flag, or one read the flag for all, with a barrier
 * between. So a barrier hands on fences, and acquires what was seen. */

static void pool_fences(const BlockState *block, uint32_t index, uint32_t lanes, Reach reach,
                        Clock **released) {
    const WarpState *warp = &block->warps[index];
    Serial earliest = lanes == warp->lanes ? SERIAL_IN_FLIGHT : 0;
    EACH_BIT (lane, earliest ? lanes : 0)
        earliest = (Serial)smaller(earliest, warp->threads[lane].fences[reach].own);
    EACH_BIT (lane, lanes) {
        Past past = warp->threads[lane].fences[reach];
        past.warp = (Serial)larger(past.warp, earliest);
        add_past(block, index * WARP_SIZE + lane, &past, released);
    }
}

static void pool_lanes(BlockState *block, uint32_t index, uint32_t lanes, Clock **known, Clock **released) {
    WarpState *warp = &block->warps[index];
    EACH_BIT (lane, lanes & warp->knowing) {
        clock_join(known, warp->threads[lane].known);
        clock_join(known, warp->threads[lane].seen);
    }
    for (Reach reach = 0; lanes & warp->fenced && reach < REACH_COUNT; reach++)
        pool_fences(block, index, lanes & warp->fenced, reach, &released[reach]);
    warp->fenced &= ~lanes;
}

void synchronize_block(BlockState *block) {
    for (uint32_t index = 0; block->has_clocks && index < block->warp_count; index++) {
        WarpState *warp = &block->warps[index];
        pool_lanes(block, index, UINT32_MAX, &block->known, block->released);
        clock_join(&block->known, warp->known);
        for (Reach reach = 0; reach < REACH_COUNT; reach++)
            clock_join(&block->released[reach], warp->released[reach]);
        clear_warp(warp);
    }
    readers_pass_barrier(block);
    advance(block);
    block->barrier_serial = block->serial;
}

void synchronize_lanes(BlockState *block, uint32_t index, uint32_t lanes, uint32_t members) {
    WarpState *warp = &block->warps[index];
    members &= warp->lanes;
    if (block->has_clocks)
        pool_lanes(block, index, members, &warp->known, warp->released);
    advance(block);
    if (members == warp->lanes) {
        warp->synced = block->serial;
        return;
    }
    if (!warp->pairs)
        warp->pairs = heap_allocate(WARP_SIZE * sizeof *warp->pairs);
    Serial row[WARP_SIZE] = {0};
    EACH_BIT (member, members)
        for (uint32_t other = 0; other < WARP_SIZE; other++)
            row[other] = row[other] > warp->pairs[member][other] ? row[other] : warp->pairs[member][other];
    EACH_BIT (member, members)
        row[member] = block->serial;
    EACH_BIT (lane, lanes)
        memcpy(warp->pairs[lane], row, sizeof row);
}

void arrive_at_named_barrier(BlockState *block, uint32_t warp, uint32_t lanes, uint32_t number) {
    add_present(block, warp, lanes, &block->gathered[number]);
    pool_lanes(block, warp, lanes, &block->gathered[number], block->released);
}

void note_barrier_opened(JitBlock *jit, uint32_t number) {
    BlockState *block = jit->note;
    clock_join(&block->opened[number], block->gathered[number]);
}

void leave_named_barrier(BlockState *block, uint32_t warp, uint32_t number) {
    clock_join(&block->warps[warp].known, block->opened[number]);
}

static BlockState *first_of_cluster(JitBlock *jit) {
    BlockState *first = block_of_rank(jit, 0)->note;
    first->has_clocks = true;
    return first;
}

void note_cluster_arrival(JitBlock *jit, uint32_t warp, uint32_t lanes) {
    add_present(jit->note, warp, lanes, &first_of_cluster(jit)->cluster_gathered);
}

void note_cluster_opened(JitBlock *jit) {
    clock_assign(&first_of_cluster(jit)->cluster_opened, first_of_cluster(jit)->cluster_gathered);
}

void note_cluster_awaited(JitBlock *jit, uint32_t warp, uint32_t lanes, uint32_t absent_threads) {
    BlockState *block = jit->note;
    deadlock_note_wait(block, warp, lanes, absent_threads, "threads to reach the cluster's barrier");
    if (absent_threads || !tracking.races)
        return;
    block->has_clocks = true;
    clock_join(&block->warps[warp].known, first_of_cluster(jit)->cluster_opened);
}

/* ---- Fences and flags ---- */

/* A cluster counts as everyone. */
static Reach reach_of(const Site *site) {
    return site->scope < IR_SCOPE_CLUSTER ? REACH_BLOCK : REACH_ALL;
}

void probe_fence(JitBlock *jit, JitCall *call, uint32_t number) {
    BlockState *block = jit->note;
    Reach widest = reach_of(&block->sites[number]);
    advance(block);
    block->has_fences = true;
    EACH_BIT (lane, call->mask) {
        uint32_t thread = call->warp * WARP_SIZE + lane;
        ThreadOrder *order = thread_order(block, thread);
        if (widest == REACH_ALL) {
            clock_join(&order->known, order->seen);
            clock_assign(&order->seen, NULL);
        }
        for (Reach reach = 0; reach <= widest; reach++)
            note_past(block, thread, &order->fences[reach]);
    }
    block->warps[call->warp].fenced |= call->mask;
}

static Clock **block_flag(BlockState *block, uint64_t address) {
    if (!block->flags)
        block->flags = (Clock **)heap_allocate(sizeof(Clock *) << BLOCK_FLAG_BITS);
    block->has_clocks = true;
    block->has_flags = true;
    return &block->flags[hash_address(address, BLOCK_FLAG_BITS)];
}

/* The caller owns the clock. */
static Clock *released_by(BlockState *block, const Site *site, uint32_t thread, Reach reach) {
    Clock *clock = NULL;
    clock_assign(&clock, block->released[reach]);
    clock_join(&clock, block->warps[thread / WARP_SIZE].released[reach]);
    if (site->order >= IR_RELEASE && reach <= reach_of(site))
        add_present(block, thread / WARP_SIZE, 1U << thread % WARP_SIZE, &clock);
    else
        add_past(block, thread, &thread_order(block, thread)->fences[reach], &clock);
    return clock;
}

static bool is_in_window(uint64_t address) {
    return address >> 32 == ir_window_base(IR_SHARED) >> 32;
}

/* A flag keeps what earlier writers released too: a reader may have seen their value. */
void release_to_flag(BlockState *block, const Site *site, uint32_t thread, uint64_t address) {
    Clock *clock = released_by(block, site, thread, REACH_BLOCK);
    clock_join(block_flag(block, address), clock);
    clock_assign(&clock, NULL);
    if (is_in_window(address) || !(clock = released_by(block, site, thread, REACH_ALL)))
        return;
    clock_join(&clock, block->task->before);
    Flag *flag = &flags[hash_address(address, FLAG_BITS)];
    lock_flag(flag);
    if (flag->era != block->era || flag->latest < block->task->horizon) {
        clock_assign(&flag->clock, NULL);
        flag->latest = 0;
    }
    clock_join(&flag->clock, clock);
    flag->era = block->era;
    flag->latest = (Serial)larger(flag->latest, block->serial);
    unlock_flag(flag);
    clock_assign(&clock, NULL);
}

void release_to_mbarrier(JitBlock *jit, uint32_t warp, uint32_t lanes, uint32_t barrier) {
    BlockState *block = jit->note;
    BlockState *owner = clusters_resolve(block, &barrier);
    add_present(block, warp, lanes, block_flag(owner, ir_window_base(IR_SHARED) + barrier));
}

void probe_mbarrier_arrival(JitBlock *jit, JitCall *call, uint32_t site) {
    (void)site;
    for (uint32_t left = tracking.races ? call->mask : 0, lanes = 0; left; left &= ~lanes) {
        uint32_t barrier = call->rows[0][__builtin_ctz(left)];
        lanes = lanes_with(call, left, barrier);
        release_to_mbarrier(jit, call->warp, lanes, barrier);
    }
}

bool block_has_observed(const BlockState *block, uint64_t address) {
    uint32_t hash = hash_address(address, OBSERVED_BITS);
    return block->observed[hash / 64] >> hash % 64 & 1;
}

/* No cache lies between the threads of a block, so they need no fence to acquire from each other. Nor does a
 * ticket of the older style, as in the reduction that CUDA's manual shows. */
static void acquire(BlockState *block, const Site *site, uint64_t address, Clock **known, Clock **seen) {
    for (uint32_t offset = 0; offset < site->size; offset += WORD_SIZE)
        bitset_add((Bitset){block->observed}, hash_address(address + offset, OBSERVED_BITS));
    block->has_observed = true;
    if (block->has_flags)
        clock_join(known, *block_flag(block, address));
    Flag *flag = &flags[hash_address(address, FLAG_BITS)];
    if (is_in_window(address) || flag->latest < block->task->horizon)
        return;
    bool is_acquire = site->order == IR_ACQUIRE || site->order > IR_RELEASE || site->is_ticket;
    lock_flag(flag);
    if (flag->era == block->era)
        clock_join(is_acquire && reach_of(site) == REACH_ALL ? known : seen, flag->clock);
    unlock_flag(flag);
}

void probe_strong_read(JitBlock *jit, JitCall *call, uint32_t number) {
    BlockState *block = jit->note;
    WarpState *warp = &block->warps[call->warp];
    Clock *known = NULL, *seen = NULL;
    uint64_t address = 0;
    bool is_common = call->mask == warp->lanes;
    EACH_BIT (lane, is_common ? call->mask : 0)
        is_common &= block->flag_addresses[lane] == block->flag_addresses[0];
    EACH_BIT (lane, call->mask) {
        if (address != block->flag_addresses[lane]) {
            clock_assign(&known, NULL);
            clock_assign(&seen, NULL);
            address = block->flag_addresses[lane];
            acquire(block, &block->sites[number], address, &known, &seen);
        }
        if (!known && !seen)
            continue;
        block->has_clocks = true;
        if (is_common && !seen) {
            clock_join(&warp->known, known);
            break;
        }
        ThreadOrder *order = thread_order(block, call->warp * WARP_SIZE + lane);
        clock_join(&order->known, known);
        clock_join(&order->seen, seen);
    }
    clock_assign(&known, NULL);
    clock_assign(&seen, NULL);
}
