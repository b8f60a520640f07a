/* Finds the values that are live at each wait. Liveness follows the edges of the schedule, not those of one
 * thread: what pending lanes will need must survive too. */
#include "ir/simt.h"

typedef struct {
    IrSimt *simt;
    IrLiveness result;
    IrValueList values; /* those that may need keeping */
    uint32_t *numbers;  /* by id: 1 + the index in `values`, or 0 */
    Bitset *live_in;    /* by position */
} Analysis;

static bool is_wait(const IrValue *value) {
    return ir_has(value, IR_BARRIER_LIKE | IR_WARP) || value->op == IR_YIELD;
}

bool ir_has_partial_barriers(const IrFunction *function) {
    uint64_t threads = align_up(ir_thread_count(function->module), WARP_SIZE);
    IR_EACH_VALUE_IN (value, function)
        if (ir_has(value, IR_BARRIER_LIKE) &&
            (value->op != IR_BARRIER ||
             !(ir_is_constant(value->operands[1], 0) || ir_is_constant(value->operands[1], threads))))
            return true;
    return false;
}

bool ir_is_closed(const IrSimt *simt) {
    IR_EACH_VALUE_IN (value, simt->function) {
        bool may_leave = value->op == IR_YIELD
                             ? value->modifier == IR_YIELD_POLL
                             : is_wait(value) && simt->blocks[value->block->id].pending.count;
        if (may_leave || value->op == IR_SERVICE || value->op == IR_COLLECTIVE ||
            (ir_has(value, IR_FOR_TOOL) && value->op != IR_GUARD))
            return false;
    }
    return !ir_has_partial_barriers(simt->function);
}

static bool is_invariant(const Analysis *analysis, const IrValue *value) {
    if (ir_is_source(value))
        return value->op != IR_SPECIAL || value->modifier > IR_WARP_INDEX;
    bool invariant = ir_has(value, IR_LANEWISE) && !ir_is_varying(ir_shape(analysis->simt, value));
    for (uint32_t index = 0; invariant && index < value->operand_count; index++)
        invariant = analysis->result.invariant[value->operands[index]->id];
    return invariant;
}

/* Only a value that is used in another block, or after a wait in its own, gets a number. */
static void number_values(Analysis *analysis) {
    IrSimt *simt = analysis->simt;
    uint32_t *segments = ARENA_NEW(&simt->arena, uint32_t, simt->shape_count);
    uint32_t segment = 0;
    for (uint32_t position = 0; position < simt->order.count; position++) {
        segment++;
        IR_EACH_VALUE (value, simt->order.items[position]) {
            segment += is_wait(value);
            segments[value->id] = segment;
            bool has_value = value->type != IR_VOID && ir_ops[value->op].typing != IR_TYPING_TUPLE;
            analysis->result.invariant[value->id] =
                has_value && (ir_is_known(ir_shape(simt, value)) || is_invariant(analysis, value));
        }
    }
    IR_EACH_VALUE_IN (user, simt->function) {
        for (uint32_t index = 0; index < user->operand_count; index++) {
            const IrValue *value = user->operands[index];
            const IrValue *place = user->op == IR_PHI ? user->block->predecessors.items[index]->last : user;
            if (segments[value->id] == segments[place->id] || analysis->result.invariant[value->id] ||
                analysis->numbers[value->id])
                continue;
            LIST_PUSH(&simt->arena, analysis->values, value);
            analysis->numbers[value->id] = analysis->values.count;
        }
    }
}

static void use(const Analysis *analysis, Bitset live, const IrValue *value) {
    if (analysis->numbers[value->id])
        bitset_add(live, analysis->numbers[value->id] - 1);
}

static void unite_next(const Analysis *analysis, Bitset live, const IrBlock *next) {
    if (next)
        bitset_unite(live, analysis->live_in[analysis->simt->blocks[next->id].position]);
}

static void find_live_out(const Analysis *analysis, const IrBlock *block, Bitset live) {
    const IrSimt *simt = analysis->simt;
    for (uint32_t word = 0; word < live.word_count; word++)
        live.words[word] = 0;
    unite_next(analysis, live, ir_next_block(simt, block, NULL, NULL));
    for (uint32_t index = 0; index < block->successor_count; index++) {
        IrBlock *successor = block->successors[index];
        unite_next(analysis, live, ir_next_block(simt, block, successor, NULL));
        IR_EACH_PHI (phi, successor)
            use(analysis, live, phi->operands[ir_predecessor_index(successor, block)]);
    }
}

static void record_wait(Analysis *analysis, const IrValue *value, Bitset live) {
    IrWait wait = {value};
    BITSET_EACH (number, live)
        LIST_PUSH(&analysis->simt->arena, wait.live, analysis->values.items[number]);
    LIST_PUSH(&analysis->simt->arena, analysis->result.waits, wait);
}

static bool walk_blocks(Analysis *analysis, Bitset live, bool record) {
    bool changed = false;
    for (uint32_t position = analysis->simt->order.count; position-- > 0;) {
        const IrBlock *block = analysis->simt->order.items[position];
        find_live_out(analysis, block, live);
        for (const IrValue *value = block->last; value; value = value->previous) {
            if (analysis->numbers[value->id])
                bitset_remove(live, analysis->numbers[value->id] - 1);
            for (uint32_t index = 0; value->op != IR_PHI && index < value->operand_count; index++)
                use(analysis, live, value->operands[index]);
            if (record && is_wait(value))
                record_wait(analysis, value, live);
        }
        changed |= bitset_unite(analysis->live_in[position], live);
    }
    return changed;
}

IrLiveness ir_find_waits(IrSimt *simt) {
    Analysis analysis = {.simt = simt, .numbers = ARENA_NEW(&simt->arena, uint32_t, simt->shape_count)};
    analysis.result.invariant = ARENA_NEW(&simt->arena, bool, simt->shape_count);
    number_values(&analysis);
    bool waits = false;
    IR_EACH_VALUE_IN (value, simt->function)
        waits |= is_wait(value);
    if (!waits)
        return analysis.result;
    analysis.live_in = ARENA_NEW(&simt->arena, Bitset, simt->order.count);
    for (uint32_t position = 0; position < simt->order.count; position++)
        analysis.live_in[position] = bitset_make(&simt->arena, analysis.values.count);
    Bitset live = bitset_make(&simt->arena, analysis.values.count);
    while (walk_blocks(&analysis, live, false))
        continue;
    walk_blocks(&analysis, live, true);
    IrWait *found = analysis.result.waits.items;
    for (uint32_t low = 0, high = analysis.result.waits.count - 1; low < high; low++, high--) {
        IrWait swapped = found[low];
        found[low] = found[high];
        found[high] = swapped;
    }
    return analysis.result;
}
