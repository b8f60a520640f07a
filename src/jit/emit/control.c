/* The blocks of the kernel in the order of the schedule, and the lanes that flow between them. */
#include "jit/emit/emitter.h"

#include <assert.h>

enum { LONGEST_BLOCK = 100 };

/* ---- Values ---- */

static LLVMValueRef load_entry(const Emitter *emitter, LLVMTypeRef type, LLVMValueRef table,
                               uint64_t offset) {
    return load(emitter, REGION_CONSTANT, type, advance_by(emitter, table, (int64_t)offset));
}

static LLVMValueRef emit_special(const Emitter *emitter, const IrValue *value) {
    uint64_t offset = value->immediate * sizeof(uint32_t);
    switch (value->modifier) {
    case IR_WARP_INDEX:
        return emitter->is_scalar ? with_constant(emitter, LLVMUDiv, emitter->thread, WARP_SIZE)
                                  : emitter->warp;
    case IR_BLOCK_INDEX: return load_entry(emitter, emitter->word, BLOCK_FIELD(emitter, index), offset);
    case IR_GRID_SIZE: return load_entry(emitter, emitter->word, BLOCK_FIELD(emitter, grid_size), offset);
    case IR_DYNAMIC_SHARED_SIZE: return BLOCK_CONSTANT(emitter, word, dynamic_shared_size);
    case IR_STACK_LIMIT: return BLOCK_CONSTANT(emitter, word, local_limit);
    case IR_LAUNCH_WORD:
        return load_entry(emitter, emitter->word, BLOCK_CONSTANT(emitter, pointer, words), offset);
    default: break;
    }
    assert(value->modifier == IR_LANE);
    if (emitter->is_scalar)
        return with_constant(emitter, LLVMURem, emitter->thread, WARP_SIZE);
    uint64_t lanes[WARP_SIZE];
    for (unsigned lane = 0; lane < emitter->lanes; lane++)
        lanes[lane] = lane;
    return constant_vector(emitter->word, lanes, emitter->lanes);
}

/* An operation without operands whose value is not known. */
static LLVMValueRef emit_leaf(const Emitter *emitter, const IrValue *value) {
    switch (value->op) {
    case IR_SPECIAL: return emit_special(emitter, value);
    case IR_SYMBOL:
        return load_entry(emitter, emitter->wide, BLOCK_CONSTANT(emitter, pointer, symbols),
                          value->immediate * 8);
    case IR_KERNEL_ARGUMENT:
        return load_entry(emitter, element_type(emitter, value->type),
                          BLOCK_CONSTANT(emitter, pointer, parameters), value->immediate);
    case IR_CLOCK: return call_function(emitter, "jit_clock", emitter->wide, 0, NULL);
    default: assert(value->op == IR_ACTIVE_MASK); return emitter->mask;
    }
}

void emit_value(Emitter *emitter, const IrValue *value) {
    switch (value->op) {
    case IR_PHI:
    case IR_RESULT:
    case IR_ADDRESS:
    case IR_CONSTANT:
    case IR_SLEEP: return; /* a sleep may last no time at all; its loop yields */
    case IR_FENCE: emit_fence(emitter, value->order, value->scope); return;
    case IR_SERVICE: emit_service(emitter, value); return;
    case IR_COLLECTIVE: emit_collective(emitter, value); return;
    case IR_LEADER: {
        LLVMValueRef leader =
            extract_active(emitter, vector_of(emitter, value->operands[0]), 0, emitter->lanes);
        define_pieces(emitter, value, &leader);
        return;
    }
    case IR_YIELD: emit_yield(emitter, value); return;
    default: break;
    }
    if (ir_has(value, IR_LANEWISE))
        emit_lanewise(emitter, value);
    else if (ir_has(value, IR_TOUCHES))
        emit_access(emitter, value);
    else if (ir_has(value, IR_FOR_TOOL))
        emit_probe(emitter, value);
    else if (ir_has(value, IR_WARP))
        emit_warp_operation(emitter, value);
    else if (ir_has(value, IR_BARRIER_LIKE))
        emit_barrier(emitter, value);
    else if (piece_count(emitter, value))
        define_pieces(emitter, value, (LLVMValueRef[]){emit_leaf(emitter, value)});
}

/* ---- Edges ---- */

static LLVMBasicBlockRef entry_of(const Emitter *emitter, const IrBlock *block) {
    return block ? emitter->blocks[block->id].entry : emitter->finish_warp;
}

LLVMBasicBlockRef skip_target(const Emitter *emitter) {
    return entry_of(emitter, ir_next_block(emitter->simt, emitter->current, NULL, NULL));
}

static void retire(const Emitter *emitter, LLVMValueRef lanes) {
    LLVMValueRef live = get_variable(emitter, emitter->live_variable);
    set_variable(emitter, emitter->live_variable, binary(emitter, LLVMXor, live, lanes));
}

static LLVMValueRef blend(const Emitter *emitter, LLVMValueRef lanes, LLVMValueRef theirs,
                          LLVMValueRef others) {
    if (length_of(theirs))
        return choose(emitter, expand_mask(emitter, lanes), theirs, others);
    LLVMValueRef changes = binary(emitter, LLVMAnd, binary(emitter, LLVMXor, theirs, others), lanes);
    return binary(emitter, LLVMXor, others, changes);
}

static void write_phis(const Emitter *emitter, const IrBlock *target, LLVMValueRef lanes, bool has_others) {
    uint32_t edge = ir_predecessor_index(target, emitter->current);
    IR_EACH_PHI (phi, target) {
        for (unsigned piece = 0; piece < piece_count(emitter, phi); piece++) {
            LLVMValueRef variable = emitter->values[phi->id].incoming[piece];
            LLVMValueRef value = piece_like(emitter, phi->operands[edge], phi, piece);
            set_variable(emitter, variable,
                         has_others ? blend(emitter, lanes, value, get_variable(emitter, variable)) : value);
            const Held *held = &emitter->values[phi->id];
            if (held->is_stored && held->inherits && held->partner != phi->operands[edge])
                store(emitter, REGION_FRAME, value, slot_address(emitter, phi, piece));
        }
    }
}

/* Sends lanes along an edge. On a loop's way out there are mostly none, and blending is skipped then. */
static void send_lanes(const Emitter *emitter, const IrBlock *target, LLVMValueRef lanes) {
    if (ir_only_exits(target)) {
        retire(emitter, lanes);
        return;
    }
    const IrSimt *simt = emitter->simt;
    bool has_others = ir_is_pending(simt, emitter->current, target);
    LLVMValueRef pending = emitter->blocks[target->id].pending;
    if (pending)
        set_variable(emitter, pending,
                     has_others ? binary(emitter, LLVMOr, get_variable(emitter, pending), lanes) : lanes);
    bool is_rare = has_others && lanes != emitter->mask && target->first->op == IR_PHI &&
                   !ir_loop_contains(simt->loops[emitter->current->id], simt->loops[target->id]);
    if (!is_rare) {
        write_phis(emitter, target, lanes, has_others);
        return;
    }
    LLVMBasicBlockRef rest = new_block(emitter);
    leave_if(emitter, compare_constant(emitter, LLVMIntEQ, lanes, 0), rest, LIKELY);
    write_phis(emitter, target, lanes, has_others);
    jump(emitter, rest);
    continue_in(emitter, rest);
}

static void take_edge(const Emitter *emitter, IrBlock *target) {
    send_lanes(emitter, target, emitter->mask);
    jump(emitter, entry_of(emitter, ir_next_block(emitter->simt, emitter->current, target, NULL)));
}

static void emit_branch(const Emitter *emitter, const IrValue *condition) {
    const IrBlock *block = emitter->current;
    if (plan_of(emitter, block)->splits) {
        LLVMValueRef taken = binary(emitter, LLVMAnd, bits_of(emitter, condition), emitter->mask);
        send_lanes(emitter, block->successors[0], taken);
        send_lanes(emitter, block->successors[1], binary(emitter, LLVMXor, taken, emitter->mask));
        jump(emitter, entry_of(emitter, ir_next_block(emitter->simt, block, block->successors[0],
                                                      block->successors[1])));
        return;
    }
    LLVMBasicBlockRef edges[] = {new_block(emitter), new_block(emitter)};
    branch(emitter, lane_of(emitter, condition, 0), edges[0], edges[1], EVEN_ODDS);
    for (size_t side = 0; side < COUNT_OF(edges); side++) {
        continue_in(emitter, edges[side]);
        take_edge(emitter, block->successors[side]);
    }
}

static void emit_terminator(Emitter *emitter, const IrValue *terminator) {
    switch (terminator->op) {
    case IR_JUMP: take_edge(emitter, emitter->current->successors[0]); break;
    case IR_BRANCH: emit_branch(emitter, terminator->operands[0]); break;
    case IR_TRAP: jump(emitter, fault_block(emitter, terminator->modifier)); break;
    default:
        assert(terminator->op == IR_EXIT);
        retire(emitter, emitter->mask);
        jump(emitter, skip_target(emitter));
    }
}

/* ---- Blocks ---- */

void begin_segment(Emitter *emitter) {
    emitter->segment++;
    emitter->mask = has_all_lanes(emitter) ? word_constant(emitter, all_lanes(emitter))
                                           : get_variable(emitter, emitter->mask_variable);
}

/* Clearing a variable once it has been read tells LLVM that no loop carries it. */
static LLVMValueRef take_variable(const Emitter *emitter, LLVMValueRef variable) {
    LLVMValueRef value = get_variable(emitter, variable);
    set_variable(emitter, variable, LLVMConstNull(LLVMTypeOf(value)));
    return value;
}

static void enter_block(Emitter *emitter, const IrBlock *block) {
    const BlockCode *code = &emitter->blocks[block->id];
    emitter->current = block;
    continue_in(emitter, code->entry);
    set_variable(emitter, emitter->mask_variable,
                 code->pending ? take_variable(emitter, code->pending)
                               : get_variable(emitter, emitter->live_variable));
    begin_segment(emitter);
    IR_EACH_PHI (phi, block)
        for (unsigned piece = 0; piece < piece_count(emitter, phi); piece++)
            emitter->values[phi->id].pieces[piece] =
                take_variable(emitter, emitter->values[phi->id].incoming[piece]);
    if (plan_of(emitter, block)->may_be_empty && !has_all_lanes(emitter))
        leave_if(emitter, compare_constant(emitter, LLVMIntEQ, emitter->mask, 0), skip_target(emitter),
                 EVEN_ODDS);
    IR_EACH_PHI (phi, block)
        define_pieces(emitter, phi, emitter->values[phi->id].pieces);
}

static LLVMValueRef new_cleared_variable(const Emitter *emitter, LLVMTypeRef type) {
    LLVMValueRef variable = new_variable(emitter, type);
    set_variable(emitter, variable, LLVMConstNull(type));
    return variable;
}

void declare_blocks(Emitter *emitter) {
    for (uint32_t position = 0; position < emitter->simt->order.count; position++) {
        const IrBlock *block = emitter->simt->order.items[position];
        BlockCode *code = &emitter->blocks[block->id];
        code->entry = new_block(emitter);
        if (plan_of(emitter, block)->pending.count)
            code->pending = new_cleared_variable(emitter, emitter->word);
        IR_EACH_PHI (phi, block)
            for (unsigned piece = 0; piece < piece_count(emitter, phi); piece++)
                emitter->values[phi->id].incoming[piece] =
                    new_cleared_variable(emitter, piece_type(emitter, phi));
    }
}

/* LLVM's time grows faster than the length of a basic block, so a long one is cut by a test that never fires.
 */
static void cut_if_long(Emitter *emitter) {
    LLVMBasicBlockRef here = LLVMGetInsertBlock(emitter->builder);
    emitter->straight_length = here == emitter->straight_block ? emitter->straight_length + 1 : 0;
    emitter->straight_block = here;
    if (emitter->straight_length < LONGEST_BLOCK)
        return;
    LLVMValueRef fault = load(emitter, REGION_FRAME, emitter->word, BLOCK_FIELD(emitter, fault));
    LLVMSetVolatile(fault, true);
    leave_if(emitter, compare_constant(emitter, LLVMIntNE, fault, IR_FAULT_NONE),
             fault_block(emitter, IR_FAULT_TRAP), UNLIKELY);
}

void emit_blocks(Emitter *emitter) {
    for (uint32_t position = 0; position < emitter->simt->order.count; position++) {
        const IrBlock *block = emitter->simt->order.items[position];
        enter_block(emitter, block);
        for (const IrValue *value = block->first; value != block->last; value = value->next) {
            if (emitter->liveness.invariant[value->id])
                continue;
            cut_if_long(emitter);
            emit_value(emitter, value);
        }
        emit_terminator(emitter, block->last);
    }
}
