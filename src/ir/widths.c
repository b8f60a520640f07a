/* What decides how many lanes run together. A value of 32 lanes takes two to eight registers, so a kernel
 * with many live values is faster as warps of 16 or 8, which spill less. */
#include "ir/simt.h"

#include <math.h>

enum {
    ASSUMED_TRIPS = 8,
    DEEPEST_LOOP = 6,
    TILE_OVERFLOW = 4,    /* times what the registers hold */
    TILE_PARALLELISM = 8, /* independent operations keep two multipliers busy */
};

/* Where the kernel spends its time: the bytes for each lane of the varying values that are live, and of one
 * of them. */
typedef struct {
    double live, element;
} Pressure;

/* Old programs pass values through shared memory with no barrier, and count on their warp's lockstep. A store
 * may also reach a load round a loop, or past a barrier that is skipped. */
static bool exchanges_between_barriers(const IrSimt *simt) {
    Arena arena = {0};
    bool *follows_store = ARENA_NEW(&arena, bool, simt->function->blocks.count), exchanges = false;
    for (bool changed = true; changed && !exchanges;) {
        bool loads = false, stores = false;
        changed = false;
        for (uint32_t position = 0; position < simt->order.count; position++) {
            const IrBlock *block = simt->order.items[position];
            bool is_reached = follows_store[block->id];
            IR_EACH_VALUE (value, block) {
                bool is_shared = ir_has(value, IR_TOUCHES) && value->space == IR_SHARED;
                bool is_load = is_shared && value->op == IR_LOAD,
                     is_store = is_shared && value->op == IR_STORE;
                loads = value->op != IR_BARRIER && (loads || is_load);
                stores = value->op != IR_BARRIER && (stores || is_store);
                is_reached = value->op != IR_BARRIER && (is_reached || is_store);
                exchanges |= (loads && stores) || (is_reached && is_load);
            }
            for (uint32_t index = 0; is_reached && index < block->successor_count; index++) {
                changed |= !follows_store[block->successors[index]->id];
                follows_store[block->successors[index]->id] = true;
            }
        }
    }
    arena_release(&arena);
    return exchanges;
}

uint8_t ir_fitting_narrowing(const IrModule *module) {
    uint8_t narrowing = 0;
    while (narrowing < IR_MAX_NARROWING && ir_thread_count(module) <= (WARP_SIZE / 2U >> narrowing))
        narrowing++;
    return narrowing;
}

bool ir_may_narrow(const IrSimt *simt, uint8_t narrowing) {
    IR_EACH_VALUE_IN (value, simt->function)
        if (ir_has(value, IR_WARP | IR_POLLS) || value->op == IR_ACTIVE_MASK ||
            (ir_has(value, IR_TOUCHES) &&
             (value->space == IR_GENERIC || (value->op != IR_ATOMIC && value->order != IR_WEAK))))
            return false;
    bool is_one_warp = narrowing <= ir_fitting_narrowing(simt->function->module);
    return ir_is_closed(simt) && (is_one_warp || !exchanges_between_barriers(simt));
}

static unsigned lane_bytes(const IrSimt *simt, const IrValue *value) {
    bool is_vector = value->type != IR_VOID && ir_ops[value->op].typing != IR_TYPING_TUPLE &&
                     value->op != IR_ADDRESS && ir_is_varying(ir_shape(simt, value));
    return is_vector ? ir_type_bits(value->type) / 8 : 0;
}

static unsigned loop_depth(const IrSimt *simt, const IrBlock *block) {
    const IrLoop *loop = simt->loops[block->id];
    return loop ? (unsigned)smaller(loop->depth, DEEPEST_LOOP) : 0;
}

/* A value counts from its definition to its last use in the order of the schedule. Where a loop only reads
 * it, it can be an operand in memory, and does not count. */
static Pressure measure_pressure(IrSimt *simt) {
    IrSpans spans = ir_find_spans(simt);
    /* Bytes, by the depth of the loop that defines them. */
    typedef uint32_t Bytes[DEEPEST_LOOP + 1];
    Bytes live = {0}, *freed = ARENA_NEW(&simt->arena, Bytes, spans.count);
    Pressure sums = {0};
    double total = 0;
    for (uint32_t place = 0; place < spans.count; place++) {
        const IrValue *value = spans.values[place];
        unsigned depth = loop_depth(simt, value->block), bytes = lane_bytes(simt, value);
        live[depth] += bytes;
        freed[spans.last_uses[value->id]][depth] += bytes;
        for (unsigned level = 0; level <= DEEPEST_LOOP; level++)
            live[level] -= freed[place][level];
        double weight = bytes && value->op != IR_PHI ? pow(ASSUMED_TRIPS, depth) : 0;
        sums.live += weight * live[depth];
        sums.element += weight * bytes;
        total += weight;
    }
    return total > 0 ? (Pressure){sums.live / total, sums.element / total} : sums;
}

/* The varying operations for each step of the longest chain in their block. */
static double measure_parallelism(IrSimt *simt) {
    uint32_t *chains = ARENA_NEW(&simt->arena, uint32_t, simt->function->value_count);
    double operations = 0, steps = 1;
    IR_EACH_BLOCK (block, simt->function) {
        double weight = pow(ASSUMED_TRIPS, loop_depth(simt, block));
        uint32_t longest = 0;
        for (const IrValue *value = ir_after_phis(block); value; value = value->next) {
            uint32_t *chain = &chains[value->id];
            for (uint32_t index = 0; index < value->operand_count; index++)
                if (value->operands[index]->block == block)
                    *chain = (uint32_t)larger(*chain, chains[value->operands[index]->id]);
            bool counts = ir_has(value, IR_LANEWISE) && lane_bytes(simt, value);
            *chain += counts;
            operations += counts ? weight : 0;
            longest = (uint32_t)larger(longest, *chain);
        }
        steps += weight * longest;
    }
    return operations / steps;
}

/* Halves the warp while its values overflow the registers, and one of them takes more than one. */
IrNarrowing ir_suggest_narrowing(IrSimt *simt, uint32_t vector_size) {
    const IrModule *module = simt->function->module;
    Pressure pressure = measure_pressure(simt);
    IrNarrowing suggestion = {0};
    for (unsigned lanes = WARP_SIZE;
         suggestion.narrowing < IR_MAX_NARROWING && pressure.live * lanes > module->register_bytes &&
         pressure.element * lanes > 1.5 * vector_size;
         lanes /= 2)
        suggestion.narrowing++;
    suggestion.is_sure = suggestion.narrowing &&
                         pressure.live * WARP_SIZE >= TILE_OVERFLOW * module->register_bytes &&
                         measure_parallelism(simt) >= TILE_PARALLELISM;
    return suggestion;
}
