/* Unrolls the loop around a register tile that the registers cannot hold.
 *
 * Each trip of such a loop loads and stores every sum for a step or two of arithmetic. With many trips in one
 * stretch, ir_order_for_registers can keep a batch of sums in registers through all of them. Needs
 * ir_close_loops, before and after. */
#include "ir/passes/passes.h"
#include "ir/simt.h"

enum { MAX_TRIPS = 256, MAX_VALUES = 1000 /* of the unrolled body */ };

/* A loop of one block, and a latch that only jumps back. */
typedef struct {
    IrBlock *block;
    IrValue *first; /* after the phis */
    uint32_t back_edge;
} Body;

/* The number of its values, or 0 unless they are all arithmetic and plain loads. */
static uint32_t measure(Body body) {
    uint32_t count = 0;
    for (const IrValue *value = body.first; value != body.block->last; value = value->next, count++)
        if (!ir_has(value, IR_LANEWISE) && !ir_is_source(value) && value->op != IR_RESULT &&
            !(value->op == IR_LOAD && value->order == IR_WEAK && value->space != IR_GENERIC))
            return 0;
    return count;
}

static bool overflows_registers(const IrSimt *simt, Body body) {
    const IrModule *module = simt->function->module;
    uint32_t bits = 0;
    IR_EACH_PHI (phi, body.block)
        if (ir_is_varying(ir_shape(simt, phi)) && phi->operands[body.back_edge]->op == IR_FMA)
            bits += ir_type_bits(phi->type);
    return module->register_bytes && bits / 8 * ir_lane_count(module) >= module->register_bytes;
}

/* ---- Counting the trips, by running what follows from constants ---- */

typedef struct {
    bool is_known;
    uint64_t bits;
} Fact;

static Fact fact_of(const Fact *facts, const IrValue *value) {
    return value->op == IR_CONSTANT ? (Fact){true, value->immediate} : facts[value->id];
}

static Fact evaluate(const Fact *facts, const IrValue *value) {
    uint64_t operands[4];
    Fact result = {ir_has(value, IR_LANEWISE) && value->operand_count <= COUNT_OF(operands)};
    for (uint32_t index = 0; result.is_known && index < value->operand_count; index++) {
        result.is_known = fact_of(facts, value->operands[index]).is_known;
        operands[index] = fact_of(facts, value->operands[index]).bits;
    }
    result.is_known = result.is_known && ir_fold(value, operands, &result.bits);
    return result;
}

/* 0 if that does not tell. */
static uint32_t count_trips(Arena *arena, Body body) {
    const IrBlock *block = body.block;
    Fact *facts = ARENA_NEW(arena, Fact, block->function->value_count);
    Fact *incoming = ARENA_NEW(arena, Fact, block->function->value_count);
    for (uint32_t trips = 1; trips <= MAX_TRIPS; trips++) {
        IR_EACH_PHI (phi, block)
            incoming[phi->id] = fact_of(facts, phi->operands[trips == 1 ? !body.back_edge : body.back_edge]);
        IR_EACH_VALUE (value, block)
            facts[value->id] = value->op == IR_PHI ? incoming[value->id] : evaluate(facts, value);
        Fact condition = fact_of(facts, block->last->operands[0]);
        if (!condition.is_known)
            return 0;
        if (block->successors[!condition.bits] != block->predecessors.items[body.back_edge])
            return trips;
    }
    return 0;
}

/* ---- Unrolling ---- */

static IrValue *current(IrValue *const *copies, IrValue *value) {
    return copies[value->id] ? copies[value->id] : value;
}

/* The copies go in front, and the body itself makes the last of the trips. If they are all, the counters
 * become constants, and the loop falls away. */
static void unroll(Arena *arena, Body body, uint32_t factor, bool is_whole) {
    IrFunction *function = body.block->function;
    uint32_t old_count = function->value_count;
    IrValue **copies = ARENA_NEW(arena, IrValue *, old_count),
            **next = ARENA_NEW(arena, IrValue *, old_count);
    IR_EACH_PHI (phi, body.block)
        copies[phi->id] = next[phi->id] = is_whole ? phi->operands[!body.back_edge] : phi;
    for (uint32_t trip = 1; trip < factor; trip++) {
        for (const IrValue *value = body.first; value != body.block->last; value = value->next) {
            IrValue *copy = ir_copy_value(&(IrBuilder){body.block, body.first}, value);
            for (uint32_t index = 0; index < copy->operand_count; index++)
                copy->operands[index] = current(copies, copy->operands[index]);
            copies[value->id] = copy;
        }
        IR_EACH_PHI (phi, body.block)
            next[phi->id] = current(copies, phi->operands[body.back_edge]);
        IR_EACH_PHI (phi, body.block)
            copies[phi->id] = next[phi->id];
    }
    IR_EACH_VALUE_IN (value, function)
        for (uint32_t index = 0; value->id < old_count && index < value->operand_count; index++)
            if (next[value->operands[index]->id])
                value->operands[index] = next[value->operands[index]->id];
}

static bool unroll_if_useful(IrSimt *simt, const IrLoop *loop) {
    IrBlock *header = loop->header, *latch = ir_latch(simt, loop);
    if (header->successor_count != 2 || latch->first != latch->last || latch->predecessors.count != 1 ||
        latch->predecessors.items[0] != header)
        return false;
    Body body = {header, ir_after_phis(header), ir_predecessor_index(header, latch)};
    uint32_t size = overflows_registers(simt, body) ? measure(body) : 0;
    uint32_t trips = size ? count_trips(&simt->arena, body) : 0, factor = trips;
    while (factor > 1 && (trips % factor || factor * size > MAX_VALUES))
        factor--;
    if (factor > 1)
        unroll(&simt->arena, body, factor, factor == trips);
    return factor > 1;
}

bool ir_unroll_tiles(IrFunction *function) {
    IrSimt *simt = ir_simt_analyze(function);
    bool changed = false;
    IR_EACH_BLOCK (block, function)
        if (simt->loops[block->id] && simt->loops[block->id]->header == block)
            changed |= unroll_if_useful(simt, simt->loops[block->id]);
    ir_simt_destroy(simt);
    return changed;
}
