/* Frames, and the places where a warp is suspended and resumed.
 *
 * A value that is live across a wait has one slot in the frame, and is stored where it is defined. The fast
 * form comes back only to barriers and yields; at a warp operation it can only leave, for the general form.
 */
#include "jit/emit/emitter.h"

#include <assert.h>

/* ---- The frame ---- */

static JitWaitKind wait_kind(const IrValue *value) {
    if (value->op == IR_YIELD)
        return value->modifier == IR_YIELD_POLL ? JIT_WAIT_POLL : JIT_WAIT_LOCALITY;
    return ir_has(value, IR_WARP)    ? JIT_WAIT_WARP
           : value->op == IR_BARRIER ? JIT_WAIT_BARRIER
                                     : JIT_WAIT_ARRIVAL;
}

static JitSlot describe_slot(const Emitter *emitter, const IrValue *value) {
    const IrShape *shape = shape_of(emitter, value);
    bool is_mask = value->type == IR_B1 && ir_is_varying(shape);
    return (JitSlot){emitter->values[value->id].slot, is_mask ? 0 : (ir_type_bits(value->type) + 7) / 8,
                     shape->group};
}

static uint32_t take_space(Emitter *emitter, uint32_t size) {
    uint32_t *end = &emitter->frame_size;
    *end = (uint32_t)align_up(*end, size < JIT_CACHE_LINE ? size : JIT_CACHE_LINE) + size;
    return *end - size;
}

static void give_slot(Emitter *emitter, const IrValue *value, bool vectors) {
    JitSlot slot = describe_slot(emitter, value);
    if (slot.offset || !piece_count(emitter, value) || (slot.group == 1 && slot.element_size) != vectors)
        return;
    Held *held = &emitter->values[value->id];
    held->slot = take_space(emitter, slot.element_size ? slot.element_size * emitter->lanes /
                                                             clip_group(emitter, slot.group)
                                                       : 4);
    if (held->partner)
        emitter->values[held->partner->id].slot = held->slot;
}

/* A loop's phi and its next value share a slot if the one is dead where the other is made. Then nothing is
 * copied from one trip to the next. */
static void find_partners(Emitter *emitter) {
    IrSimt *simt = emitter->simt;
    IrSpans spans = ir_find_spans(simt);
    IR_EACH_BLOCK (header, simt->function) {
        const IrLoop *loop = simt->loops[header->id];
        if (!loop || loop->header != header || plan_of(emitter, header)->joins)
            continue;
        uint32_t back_edge = ir_predecessor_index(header, ir_latch(simt, loop));
        IR_EACH_PHI (phi, header) {
            const IrValue *next = phi->operands[back_edge];
            bool is_made_in_place =
                next->op != IR_PHI || (next->block != header && !plan_of(emitter, next->block)->joins);
            if (ir_is_varying(shape_of(emitter, phi)) && ir_is_varying(shape_of(emitter, next)) &&
                is_made_in_place && simt->loops[next->block->id] == loop &&
                spans.last_uses[phi->id] <= spans.places[next->id] && !emitter->values[next->id].partner) {
                emitter->values[phi->id].partner = next;
                emitter->values[phi->id].inherits = true;
                emitter->values[next->id].partner = phi;
            }
        }
    }
}

/* A phi's own slot also holds what its pending lanes have brought. */
static void give_slots(Emitter *emitter, const IrWait *wait, bool vectors) {
    for (uint32_t index = 0; index < wait->live.count; index++)
        give_slot(emitter, wait->live.items[index], vectors);
    const IrBlockList *pending = &plan_of(emitter, wait->value->block)->pending;
    for (uint32_t index = 0; index < pending->count; index++) {
        BlockCode *code = &emitter->blocks[pending->items[index]->id];
        code->slot = code->slot ? code->slot : take_space(emitter, 4);
        IR_EACH_PHI (phi, pending->items[index])
            give_slot(emitter, phi, vectors);
    }
}

static void describe_wait(Emitter *emitter, const IrWait *wait) {
    Description *description = &emitter->description;
    JitWait described = {wait_kind(wait->value), description->slots.count, wait->live.count};
    bool resumes = emitter->is_general || described.kind != JIT_WAIT_WARP;
    bool may_leave = plan_of(emitter, wait->value->block)->pending.count > 0;
    for (uint32_t index = 0; index < wait->live.count; index++) {
        Held *held = &emitter->values[wait->live.items[index]->id];
        held->is_stored |= resumes || may_leave;
        held->is_reloaded |= resumes;
        if (held->inherits)
            emitter->values[held->partner->id].is_stored |= held->is_stored;
        LIST_PUSH(emitter->arena, description->slots, describe_slot(emitter, wait->live.items[index]));
    }
    LIST_PUSH(emitter->arena, description->waits, described);
    emitter->resumes |= resumes;
    emitter->yields |= wait->value->op == IR_YIELD;
    description->layout.polls |= described.kind == JIT_WAIT_POLL;
}

void plan_frame(Emitter *emitter) {
    JitLayout *layout = &emitter->description.layout;
    const IrWait *waits = emitter->liveness.waits.items;
    emitter->has_partial_barriers = ir_has_partial_barriers(emitter->simt->function);
    emitter->is_general = emitter->has_partial_barriers || emitter->options.form == JIT_FORM_GENERAL ||
                          emitter->module->lanes == IR_LANES_VARYING;
    layout->is_general = emitter->is_general;
    layout->wait_count = emitter->liveness.waits.count;
    emitter->is_closed = !emitter->is_general && ir_is_closed(emitter->simt);
    layout->is_closed = emitter->is_closed;
    emitter->frame_size = emitter->is_closed ? offsetof(JitWarp, idle) : sizeof(JitWarp);
    if (layout->wait_count)
        find_partners(emitter);
    /* Scalars share cache lines, and what the fast form needs lies together. */
    for (unsigned round = 0; round < 4; round++)
        for (uint32_t number = 0; number < layout->wait_count; number++)
            if (round >= 2 || wait_kind(waits[number].value) != JIT_WAIT_WARP)
                give_slots(emitter, &waits[number], round % 2);
    /* An odd number of lines spreads the warps' frames over the cache's sets. */
    emitter->frame_size = (uint32_t)align_up(emitter->frame_size, JIT_CACHE_LINE) | JIT_CACHE_LINE;
    layout->frame_size = emitter->frame_size << emitter->module->narrowing;
    for (uint32_t number = 0; number < layout->wait_count; number++)
        describe_wait(emitter, &waits[number]);
    layout->slot_count = emitter->description.slots.count;
}

/* ---- Suspending and resuming ---- */

static uint32_t take_point(Emitter *emitter, const IrValue *value) {
    assert(emitter->liveness.waits.items[emitter->next_wait].value == value);
    return JIT_FIRST_WAIT + emitter->next_wait++;
}

static const IrBlockList *pending_blocks(const Emitter *emitter) {
    return &plan_of(emitter, emitter->current)->pending;
}

static void save_state(const Emitter *emitter, uint32_t point) {
    LLVMValueRef live =
        has_all_lanes(emitter) ? emitter->mask : get_variable(emitter, emitter->live_variable);
    store(emitter, REGION_FRAME, word_constant(emitter, point), FRAME_FIELD(emitter, point));
    if (!emitter->is_closed || pending_blocks(emitter)->count)
        store(emitter, REGION_FRAME, emitter->mask, FRAME_FIELD(emitter, mask));
    if (!emitter->is_closed || !has_all_lanes(emitter))
        store(emitter, REGION_FRAME, live, FRAME_FIELD(emitter, live));
}

static void save_pending(const Emitter *emitter) {
    for (uint32_t index = 0; index < pending_blocks(emitter)->count; index++) {
        const IrBlock *block = pending_blocks(emitter)->items[index];
        const BlockCode *code = &emitter->blocks[block->id];
        if (code->pending)
            store(emitter, REGION_FRAME, get_variable(emitter, code->pending),
                  advance_by(emitter, emitter->frame, code->slot));
        IR_EACH_PHI (phi, block)
            for (unsigned piece = 0; piece < piece_count(emitter, phi); piece++)
                store(emitter, REGION_FRAME, get_variable(emitter, emitter->values[phi->id].incoming[piece]),
                      slot_address(emitter, phi, piece));
    }
}

/* A split hands each lane to one part, and leaves the frame as it is: so only a part's own lanes count. */
static void restore_pending(const Emitter *emitter, LLVMValueRef own_lanes) {
    for (uint32_t index = 0; index < pending_blocks(emitter)->count; index++) {
        const IrBlock *block = pending_blocks(emitter)->items[index];
        const BlockCode *code = &emitter->blocks[block->id];
        if (code->pending) {
            LLVMValueRef lanes =
                load(emitter, REGION_FRAME, emitter->word, advance_by(emitter, emitter->frame, code->slot));
            set_variable(emitter, code->pending, binary(emitter, LLVMAnd, lanes, own_lanes));
        }
        IR_EACH_PHI (phi, block)
            for (unsigned piece = 0; piece < piece_count(emitter, phi); piece++)
                set_variable(
                    emitter, emitter->values[phi->id].incoming[piece],
                    load(emitter, REGION_FRAME, piece_type(emitter, phi), slot_address(emitter, phi, piece)));
    }
}

/* Emits the way in from the dispatcher, and goes on in `rest`, where the code that did not suspend joins it.
 */
static void resume(Emitter *emitter, uint32_t point, LLVMBasicBlockRef rest, bool has_pending) {
    LLVMBasicBlockRef entry = new_block(emitter);
    LLVMAddCase(emitter->dispatch, word_constant(emitter, point), entry);
    continue_in(emitter, entry);
    LLVMValueRef live = has_all_lanes(emitter)
                            ? emitter->mask
                            : load(emitter, REGION_FRAME, emitter->word, FRAME_FIELD(emitter, live));
    LLVMValueRef mask =
        has_pending ? load(emitter, REGION_FRAME, emitter->word, FRAME_FIELD(emitter, mask)) : live;
    set_variable(emitter, emitter->live_variable, live);
    set_variable(emitter, emitter->mask_variable, mask);
    if (has_pending)
        restore_pending(emitter, binary(emitter, LLVMXor, live, mask));
    if (has_pending && emitter->is_general)
        leave_if(emitter, compare_constant(emitter, LLVMIntEQ, mask, 0), skip_target(emitter), UNLIKELY);
    jump(emitter, rest);
    continue_in(emitter, rest);
    begin_segment(emitter);
}

/* If the condition holds, the warp saves what it has not stored yet and returns to the scheduler. */
static void suspend_if(const Emitter *emitter, LLVMValueRef condition, uint32_t point,
                       LLVMBasicBlockRef rest) {
    LLVMBasicBlockRef leave = new_block(emitter);
    branch(emitter, condition, leave, rest, UNLIKELY);
    continue_in(emitter, leave);
    save_state(emitter, point);
    save_pending(emitter);
    jump(emitter, emitter->suspend);
    continue_in(emitter, rest);
}

void emit_barrier(Emitter *emitter, const IrValue *barrier) {
    uint32_t point = take_point(emitter, barrier);
    bool has_pending = pending_blocks(emitter)->count > 0;
    if (emitter->is_general) {
        LLVMValueRef fields[] = {FRAME_FIELD(emitter, barrier), FRAME_FIELD(emitter, barrier_threads)};
        for (size_t index = 0; index < COUNT_OF(fields); index++) {
            LLVMValueRef operand =
                LLVMBuildExtractElement(emitter->builder, integers_of(emitter, barrier->operands[index]),
                                        first_lane(emitter, emitter->mask), "");
            store(emitter, REGION_FRAME, emitter->has_partial_barriers ? operand : word_constant(emitter, 0),
                  fields[index]);
        }
        save_state(emitter, point);
        save_pending(emitter);
        jump(emitter, emitter->suspend);
        resume(emitter, point, new_block(emitter), has_pending);
        return;
    }
    LLVMValueRef phase = with_constant(emitter, LLVMAdd, get_variable(emitter, emitter->phase_variable), 1);
    if (!emitter->is_closed || emitter->yields)
        store(emitter, REGION_FRAME, phase, FRAME_FIELD(emitter, phase));
    if (has_pending)
        suspend_if(emitter,
                   compare(emitter, LLVMIntNE, emitter->mask, get_variable(emitter, emitter->live_variable)),
                   point, new_block(emitter));
    save_state(emitter, point);
    jump(emitter, emitter->next_warp);
    resume(emitter, point, new_block(emitter), false);
}

/* A barrier of the whole block, with nothing before it that another thread could be waiting for. */
static bool leads_to_barrier(const Emitter *emitter, const IrBlock *block) {
    for (;; block = block->successors[0]) {
        IR_EACH_VALUE (value, block)
            if (ir_has(value, IR_EFFECT) && value->op != IR_FENCE && value->op != IR_JUMP &&
                value->op != IR_PROBE && value->op != IR_COUNT)
                return value->op == IR_BARRIER && !emitter->has_partial_barriers;
        if (ir_is_latch(emitter->simt, block))
            return false;
    }
}

/* One lane that polls for its block, as at a grid barrier, is then no reason to leave the fast form. */
static LLVMValueRef idle_lanes(const Emitter *emitter) {
    LLVMValueRef idle = word_constant(emitter, 0), unclaimed = word_constant(emitter, UINT32_MAX);
    bool are_unclaimed_idle = false; /* at most one block has no variable, and takes the other live lanes */
    for (uint32_t index = 0; index < pending_blocks(emitter)->count; index++) {
        const IrBlock *block = pending_blocks(emitter)->items[index];
        LLVMValueRef pending = emitter->blocks[block->id].pending;
        bool is_idle = leads_to_barrier(emitter, block);
        are_unclaimed_idle |= is_idle && !pending;
        if (pending)
            unclaimed = binary(emitter, LLVMXor, unclaimed, get_variable(emitter, pending));
        if (pending && is_idle)
            idle = binary(emitter, LLVMOr, idle, get_variable(emitter, pending));
    }
    return are_unclaimed_idle ? binary(emitter, LLVMOr, idle, unclaimed) : idle;
}

void emit_yield(Emitter *emitter, const IrValue *yield) {
    uint32_t point = take_point(emitter, yield);
    LLVMBasicBlockRef rest = new_block(emitter);
    if (yield->modifier == IR_YIELD_POLL) {
        LLVMValueRef counter = BLOCK_FIELD(emitter, trips);
        LLVMValueRef trips =
            with_constant(emitter, LLVMAdd, load(emitter, REGION_FRAME, emitter->word, counter), 1);
        store(emitter, REGION_FRAME, trips, counter);
        store(emitter, REGION_FRAME, idle_lanes(emitter), FRAME_FIELD(emitter, idle));
        trips = with_constant(emitter, LLVMURem, trips, JIT_POLL_TRIPS);
        suspend_if(emitter, compare_constant(emitter, LLVMIntEQ, trips, 0), point, rest);
    } else if (emitter->is_general) {
        jump(emitter, rest);
    } else {
        save_state(emitter, point);
        save_pending(emitter);
        set_variable(emitter, emitter->yielded_variable, word_constant(emitter, 1));
        jump(emitter, emitter->next_warp);
    }
    resume(emitter, point, rest, pending_blocks(emitter)->count > 0);
}

static LLVMValueRef warp_operand(const Emitter *emitter, const IrValue *value) {
    return value->operand_count > 1 ? integers_of(emitter, value->operands[1]) : NULL;
}

/* Whether an active lane names a member that is alive, but not here. */
static LLVMValueRef misses_members(const Emitter *emitter, const IrValue *members) {
    LLVMValueRef absent =
        binary(emitter, LLVMXor, get_variable(emitter, emitter->live_variable), emitter->mask);
    if (emitter->is_general)
        absent = binary(emitter, LLVMOr, absent,
                        load(emitter, REGION_FRAME, emitter->word, FRAME_FIELD(emitter, others)));
    if (ir_is_uniform(shape_of(emitter, members)))
        return compare_constant(
            emitter, LLVMIntNE,
            binary(emitter, LLVMAnd, as_integer(emitter, lane_of(emitter, members, 0)), absent), 0);
    LLVMValueRef missed =
        binary(emitter, LLVMAnd, integers_of(emitter, members), splat(emitter, absent, WARP_SIZE));
    return any_active(emitter, compare_constant(emitter, LLVMIntNE, missed, 0));
}

/* The operands go through the frame, where the scheduler adds those of the warp's other parts. */
static LLVMValueRef meet_in_frame(Emitter *emitter, const IrValue *value, uint32_t point,
                                  LLVMValueRef *operand) {
    LLVMBasicBlockRef start = new_block(emitter), met = new_block(emitter), alone = new_block(emitter);
    jump(emitter, start);
    resume(emitter, point, start, pending_blocks(emitter)->count > 0);
    LLVMValueRef field = FRAME_FIELD(emitter, participants), exchange = FRAME_FIELD(emitter, exchange);
    leave_if(emitter,
             compare_constant(emitter, LLVMIntNE, load(emitter, REGION_FRAME, emitter->word, field), 0), met,
             EVEN_ODDS);
    LLVMValueRef own = warp_operand(emitter, value);
    if (own)
        store(emitter, REGION_FRAME, resize(emitter, own, emitter->wide, false), exchange);
    store(emitter, REGION_FRAME, integers_of(emitter, value->operands[0]), FRAME_FIELD(emitter, members));
    suspend_if(emitter, misses_members(emitter, value->operands[0]), point, alone);
    store(emitter, REGION_FRAME, emitter->mask, field);
    jump(emitter, met);
    continue_in(emitter, met);
    LLVMValueRef participants = load(emitter, REGION_FRAME, emitter->word, field);
    store(emitter, REGION_FRAME, word_constant(emitter, 0), field);
    if (own)
        *operand = resize(emitter, load(emitter, REGION_FRAME, warp_type(emitter, IR_B64), exchange),
                          element_type(emitter, value->operands[1]->type), false);
    return participants;
}

LLVMValueRef meet_members(Emitter *emitter, const IrValue *value, LLVMValueRef *operand) {
    uint32_t point = take_point(emitter, value);
    if (emitter->is_general)
        return meet_in_frame(emitter, value, point, operand);
    if (pending_blocks(emitter)->count)
        suspend_if(emitter, misses_members(emitter, value->operands[0]), point, new_block(emitter));
    *operand = warp_operand(emitter, value);
    return emitter->mask;
}
