/* Independent thread scheduling within one block.
 *
 * The fast form runs a whole block by itself, and comes back only when a warp polls or lacks lanes that it
 * has to wait for. If lanes of one warp then depend on each other, the block moves to the general form for
 * good. There a part runs up to its next wait, and this file decides who goes on. */
#include "device/block.h"

#include <string.h>

/* A loop that keeps changing its values may be waiting all the same, if it counts or backs off. */
enum { PATIENCE = 64 };
/* Under a random schedule, a block gives way to others after one round in so many. */
enum { ROUNDS_PER_PREEMPTION = 4 };

static JitWarp *first_frame(const Block *block, uint32_t warp) {
    return (JitWarp *)(block->jit.frames + (size_t)warp * block->kernel->layout.frame_size);
}

static JitOutcome call_code(Block *block) {
    JitEntry *entry = block->kernel->entry; /* in a call, GCC would not load it atomically */
    if (!block->kernel->layout.flushes)
        return entry(&block->jit);
    jit_set_flushing(true);
    JitOutcome outcome = entry(&block->jit);
    jit_set_flushing(false);
    return outcome;
}

static JitOutcome run_code(Block *block) {
    if (block->kernel->tier != JIT_TIER_QUICK)
        return call_code(block);
    uint64_t start = clock_nanoseconds();
    JitOutcome outcome = call_code(block);
    variant_add_quick_time(block->variant, clock_nanoseconds() - start);
    return outcome;
}

static bool is_stuck(Block *block, Part *part) {
    if (block->has_failed_wait) {
        block->has_failed_wait = false;
        return true;
    }
    uint64_t previous = part->fingerprint;
    part->fingerprint = part_fingerprint(block, part);
    block->is_idle &= part->fingerprint == previous;
    if (part->frame->point != block->spin_point && part->fingerprint != previous && ++part->polls < PATIENCE)
        return false;
    part->polls = 0;
    block->spin_point = part->frame->point;
    return true;
}

/* ---- Barriers ---- */

static void open_barrier(Block *block, uint32_t number) {
    HOOK(barrier_opened, &block->jit, number);
    Barrier *barrier = &block->barriers[number];
    EACH_BIT (index, barrier->warps) {
        Warp *warp = &block->warps[index];
        uint32_t released = 0;
        EACH_BIT (which, warp->used) {
            Part *part = &warp->parts[which];
            if (part->state == PART_AT_BARRIER && part->frame->barrier % NAMED_BARRIERS == number) {
                part->state = PART_READY;
                released |= UINT32_C(1) << which;
            }
        }
        parts_merge(block, warp, released);
    }
    barrier->warps = barrier->arrivals = 0;
}

/* A warp arrives with the last of its live lanes, and then counts as 32 threads. */
static void settle_barrier(Block *block, uint32_t number, uint32_t warp) {
    Barrier *barrier = &block->barriers[number];
    if (barrier->lanes[warp] && !(block->warps[warp].live & ~barrier->lanes[warp])) {
        barrier->lanes[warp] = 0;
        barrier->warps |= UINT32_C(1) << warp;
        barrier->arrivals++;
    }
    if (barrier->arrivals && (barrier->threads ? barrier->arrivals * WARP_SIZE >= barrier->threads
                                               : !(block->live_warps & ~barrier->warps)))
        open_barrier(block, number);
}

static void arrive(Block *block, const JitWarp *frame) {
    uint32_t number = frame->barrier % NAMED_BARRIERS;
    block->barriers[number].lanes[frame->index] |= frame->mask;
    block->barriers[number].threads = frame->barrier_threads;
    settle_barrier(block, number, frame->index);
}

/* ---- Warp operations ---- */

typedef struct {
    uint32_t parts, lanes;
    const JitWarp *frames[WARP_SIZE]; /* by lane */
} Meeting;

static Meeting find_waiting(const Warp *warp) {
    Meeting meeting = {0};
    EACH_BIT (which, warp->used) {
        const Part *part = &warp->parts[which];
        if (part->state != PART_AT_WARP_OPERATION)
            continue;
        meeting.parts |= UINT32_C(1) << which;
        meeting.lanes |= part->frame->live;
        EACH_BIT (lane, part->frame->live)
            meeting.frames[lane] = part->frame;
    }
    return meeting;
}

/* A lane of another part counts if it waits with the same mask, wherever in the code that is. */
static bool has_met(const Warp *warp, const Meeting *meeting, uint32_t lane) {
    uint32_t members = meeting->frames[lane]->members[lane];
    if (members & warp->live & ~meeting->lanes)
        return false;
    EACH_BIT (other, members & warp->live & ~meeting->frames[lane]->live)
        if (meeting->frames[other]->members[other] != members)
            return false;
    return true;
}

static void settle_warp_operations(Block *block, Warp *warp) {
    Meeting meeting = find_waiting(warp);
    uint64_t exchange[WARP_SIZE] = {0};
    uint32_t participants = 0, released = 0;
    EACH_BIT (lane, meeting.lanes) {
        participants |= (uint32_t)has_met(warp, &meeting, lane) << lane;
        exchange[lane] = meeting.frames[lane]->exchange[lane];
    }
    EACH_BIT (which, meeting.parts) {
        Part *part = &warp->parts[which];
        if (!(part->frame->live & participants))
            continue;
        if (part->frame->live & ~participants)
            part_split(block, part, part->frame->live & ~participants);
        memcpy(part->frame->exchange, exchange, sizeof exchange);
        part->frame->participants = participants;
        part->state = PART_READY;
        released |= UINT32_C(1) << which;
    }
    parts_merge(block, warp, released);
}

/* ---- The general form ---- */

/* Nobody waits for lanes that have exited. */
static void settle_exits(Block *block, uint32_t index) {
    if (!block->warps[index].live)
        block->live_warps &= ~(UINT32_C(1) << index);
    settle_warp_operations(block, &block->warps[index]);
    for (uint32_t number = 0; number < NAMED_BARRIERS; number++)
        settle_barrier(block, number, index);
}

/* Lanes that are pending elsewhere go on as a part of their own; NULL if there are none. */
static Part *split_off_pending(Block *block, Part *part) {
    uint32_t pending = part->frame->live & ~part->frame->mask;
    return pending ? part_split(block, part, pending) : NULL;
}

static void wait_for_others(Block *block, Part *part) {
    split_off_pending(block, part);
    if (part_wait(block, part)->kind == JIT_WAIT_WARP) {
        part->state = PART_AT_WARP_OPERATION;
        settle_warp_operations(block, &block->warps[part->frame->index]);
    } else {
        part->state = PART_AT_BARRIER;
        arrive(block, part->frame);
    }
}

/* Says whether the part still exists. */
static bool step(Block *block, Part *part) {
    JitWarp *frame = part->frame;
    uint32_t index = frame->index;
    Warp *warp = &block->warps[index];
    uint32_t before = warp->live;
    frame->others = before & ~frame->live;
    block->jit.part = frame;
    JitOutcome outcome = run_code(block);
    if (outcome == JIT_FAULTED)
        block_raise(&block->jit, block->jit.fault);
    warp->live = frame->others | (outcome == JIT_DONE ? 0 : frame->live);
    if (outcome == JIT_DONE)
        part_remove(block, warp, part);
    if (warp->live != before)
        settle_exits(block, index);
    return outcome != JIT_DONE;
}

static void run_part(Block *block, Part *part) {
    part->state = PART_READY;
    while (step(block, part)) {
        JitWaitKind kind = part_wait(block, part)->kind;
        if (kind == JIT_WAIT_ARRIVAL) {
            arrive(block, part->frame);
        } else if (kind != JIT_WAIT_POLL) {
            wait_for_others(block, part);
            return;
        } else if (is_stuck(block, part)) {
            /* Lanes that have left the loop probably hold the lock that the others want, so they go at once.
             */
            Part *rest = split_off_pending(block, part);
            if (!rest) {
                part->state = PART_STUCK;
                return;
            }
            run_part(block, rest);
        }
    }
}

/* Removes the next warp or part to run from a set. */
static uint32_t take_next(Block *block, uint32_t *set) {
    if (schedule_is_random)
        return dice_draw(&block->dice, set);
    uint32_t lowest = __builtin_ctz(*set);
    *set &= *set - 1;
    return lowest;
}

/* Runs each part that can go on. Gives the states that parts are in afterwards, as a set. */
static unsigned run_round(Block *block) {
    for (uint32_t warps = block->live_warps; warps;) {
        Warp *warp = &block->warps[take_next(block, &warps)];
        for (uint32_t parts = warp->used; parts;) {
            uint32_t which = take_next(block, &parts);
            if (warp->used >> which & 1 && warp->parts[which].state <= PART_STUCK)
                run_part(block, &warp->parts[which]);
        }
    }
    unsigned states = 0;
    EACH_BIT (index, block->live_warps)
        EACH_BIT (which, block->warps[index].used)
            states |= 1U << block->warps[index].parts[which].state;
    return states;
}

static BlockStatus run_general(Block *block) {
    while (block->live_warps) {
        unsigned states = run_round(block);
        if (states & 1U << PART_STUCK)
            return BLOCK_YIELDED;
        if (states && !(states & 1U << PART_READY))
            block_raise(&block->jit, IR_FAULT_DEADLOCK);
        if (states && schedule_is_random && !dice_throw(&block->dice, ROUNDS_PER_PREEMPTION)) {
            block->was_preempted = true;
            block->is_idle = false;
            return BLOCK_YIELDED;
        }
    }
    return BLOCK_FINISHED;
}

static uint32_t all_lanes(const Block *block, uint32_t warp) {
    const uint32_t *size = block->grid->block_size;
    return (uint32_t)low_bits(size[0] * size[1] * size[2] - warp * WARP_SIZE);
}

uint32_t warps_live_lanes(const Block *block, uint32_t warp) {
    if (block->kernel->layout.is_general)
        return block->live_warps >> warp & 1 ? block->warps[warp].live : 0;
    const JitWarp *frame = first_frame(block, warp);
    return frame->point == JIT_START      ? all_lanes(block, warp)
           : frame->point == JIT_FINISHED ? 0
                                          : frame->live;
}

/* Makes one part of each warp, wherever the fast form left it. */
static void enter_general_form(Block *block) {
    block->kernel = variant_general(block->variant);
    if (!block->kernel)
        block_raise(&block->jit, IR_FAULT_NONE);
    memset(block->barriers, 0, sizeof block->barriers);
    block->live_warps = 0;
    for (uint32_t index = 0; index < block->warp_count; index++) {
        JitWarp *frame = first_frame(block, index);
        if (frame->point == JIT_FINISHED)
            continue;
        if (frame->point == JIT_START)
            frame->mask = frame->live = all_lanes(block, index);
        frame->index = index;
        frame->participants = frame->barrier = frame->barrier_threads = 0;
        block->warps[index].parts[0] = (Part){frame, PART_READY};
        block->warps[index].used = 1;
        block->warps[index].live = frame->live;
        block->live_warps |= UINT32_C(1) << index;
    }
    EACH_BIT (index, block->live_warps)
        if (first_frame(block, index)->phase > block->jit.phase)
            wait_for_others(block, &block->warps[index].parts[0]);
}

/* ---- The fast form ---- */

void warps_start(Block *block, const JitKernel *form) {
    JitBlock *jit = &block->jit;
    block->kernel = form;
    const JitLayout *layout = &block->kernel->layout;
    if (layout->is_closed || (!layout->wait_count && !layout->is_general))
        return;
    jit->next_warp = jit->phase = jit->finished = jit->yielded = 0;
    block->stuck_warps = 0;
    block->spin_point = JIT_START;
    for (uint32_t index = 0; index < block->warp_count; index++) {
        JitWarp *frame = first_frame(block, index);
        frame->point = JIT_START;
        frame->phase = 0;
        if (layout->polls)
            block->warps[index].parts[0] = (Part){frame};
    }
    if (layout->is_general)
        enter_general_form(block);
}

BlockStatus warps_run(Block *block) {
    JitBlock *jit = &block->jit;
    while (!block->kernel->layout.is_general) {
        JitOutcome outcome = run_code(block);
        if (outcome != JIT_SUSPENDED)
            return outcome == JIT_DONE ? BLOCK_FINISHED : BLOCK_FAULTED;
        Part *part = &block->warps[jit->next_warp].parts[0];
        part->frame = first_frame(block, jit->next_warp);
        bool polls = part_wait(block, part)->kind == JIT_WAIT_POLL;
        if (polls && !is_stuck(block, part))
            continue;
        if (!polls || part->frame->live & ~(part->frame->mask | part->frame->idle)) {
            enter_general_form(block);
            break;
        }
        /* When a warp is stuck for the second time, all others have had their turn. */
        uint32_t warp = UINT32_C(1) << jit->next_warp++;
        jit->yielded = true;
        block->stuck_warps = block->stuck_warps & warp ? 0 : block->stuck_warps | warp;
        if (!block->stuck_warps)
            return BLOCK_YIELDED;
    }
    return run_general(block);
}
