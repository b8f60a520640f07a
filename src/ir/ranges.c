/* Signed ranges of values: enough to prove that arithmetic on thread and block indices does not wrap. */
#include "ir/ranges.h"

#include <sys/param.h>

enum { MAX_GRID_HEIGHT = 65535 };

static const IrRange unbounded = {INT64_MIN, (__int128_t)INT64_MAX + 1};

static IrRange range_of(const IrSimt *simt, const IrValue *value) {
    const IrShape *shape = ir_shape(simt, value);
    return (IrRange){shape->minimum, shape->maximum};
}

static IrRange hull(IrRange left, IrRange right) {
    return (IrRange){MIN(left.minimum, right.minimum), MAX(left.maximum, right.maximum)};
}

static IrRange scaled(IrRange range, __int128_t factor) {
    return hull((IrRange){range.minimum * factor, range.minimum * factor},
                (IrRange){range.maximum * factor, range.maximum * factor});
}

static IrRange special_range(const IrModule *module, const IrValue *value) {
    int64_t blocks = value->immediate ? MAX_GRID_HEIGHT : INT32_MAX;
    if (!value->immediate && module->has_narrow_grid)
        blocks = ir_narrow_grid_limit(module->block_size[0]);
    switch (value->modifier) {
    case IR_LANE: return (IrRange){0, ir_lane_count(module) - 1};
    case IR_WARP_INDEX: return (IrRange){0, ir_warp_count(module) - 1};
    case IR_BLOCK_INDEX: return (IrRange){0, blocks - 1};
    case IR_GRID_SIZE: return (IrRange){1, blocks};
    default: return unbounded;
    }
}

/* A comparison's range is that of a b1: -1 is true. */
static IrRange comparison_range(IrOp op, IrRange left, IrRange right) {
    if ((op == IR_ULT || op == IR_ULE) && (left.minimum < 0 || right.minimum < 0))
        return unbounded;
    int or_equal = op == IR_ULE || op == IR_SLE;
    if (left.maximum < right.minimum + or_equal)
        return (IrRange){-1, -1};
    return left.minimum >= right.maximum + or_equal ? (IrRange){0, 0} : unbounded;
}

static IrRange shift_range(IrOp op, unsigned width, IrRange left, IrRange right) {
    if (right.minimum != right.maximum || right.minimum < 0 || right.minimum >= width)
        return unbounded;
    if (op == IR_LSHR && left.minimum < 0)
        left = (IrRange){0, low_bits(width)};
    return (IrRange){left.minimum >> right.minimum, left.maximum >> right.minimum};
}

static IrRange binary_range(IrOp op, unsigned width, IrRange left, IrRange right) {
    bool natural = left.minimum >= 0 && right.minimum >= 0;
    switch (op) {
    case IR_ADD: return (IrRange){left.minimum + right.minimum, left.maximum + right.maximum};
    case IR_SUB: return (IrRange){left.minimum - right.maximum, left.maximum - right.minimum};
    case IR_MUL: return hull(scaled(left, right.minimum), scaled(left, right.maximum));
    case IR_SMIN: return (IrRange){MIN(left.minimum, right.minimum), MIN(left.maximum, right.maximum)};
    case IR_SMAX: return (IrRange){MAX(left.minimum, right.minimum), MAX(left.maximum, right.maximum)};
    case IR_AND:
    case IR_UMIN:
        return (IrRange){0, MIN(left.minimum < 0 ? unbounded.maximum : left.maximum,
                                right.minimum < 0 ? unbounded.maximum : right.maximum)};
    case IR_OR:
    case IR_XOR: return natural ? (IrRange){0, left.maximum + right.maximum} : unbounded;
    case IR_UDIV:
    case IR_SDIV: return natural ? (IrRange){0, left.maximum / MAX(right.minimum, 1)} : unbounded;
    case IR_UREM: return right.minimum > 0 ? (IrRange){0, right.maximum - 1} : unbounded;
    case IR_SREM: return natural ? (IrRange){0, right.maximum} : unbounded;
    case IR_LSHR:
    case IR_ASHR: return shift_range(op, width, left, right);
    case IR_ULT:
    case IR_ULE:
    case IR_SLT:
    case IR_SLE: return comparison_range(op, left, right);
    default: return unbounded;
    }
}

/* ---- Counters ---- */

typedef struct {
    IrRange start, step;
} Counter;

static IrRange add_ranges(IrRange left, IrRange right) {
    return binary_range(IR_ADD, 0, left, right);
}

static bool is_outside(const IrSimt *simt, const IrLoop *loop, const IrValue *value) {
    return !ir_loop_contains(loop, simt->loops[value->block->id]);
}

/* The header's phi from which the value differs by terms that the loop does not change, or NULL. */
static const IrValue *find_counter(const IrSimt *simt, const IrLoop *loop, const IrValue *value,
                                   IrRange *terms) {
    *terms = (IrRange){0, 0};
    while (value->op == IR_ADD && !is_outside(simt, loop, value)) {
        unsigned side = is_outside(simt, loop, value->operands[1]);
        if (!is_outside(simt, loop, value->operands[side]))
            return NULL;
        *terms = add_ranges(*terms, range_of(simt, value->operands[side]));
        value = value->operands[!side];
    }
    return value->op == IR_PHI && value->block == loop->header ? value : NULL;
}

static bool describe_counter(const IrSimt *simt, const IrLoop *loop, const IrValue *value, Counter *counter) {
    IrRange offset;
    const IrValue *phi = find_counter(simt, loop, value, &offset);
    uint32_t back_edge = ir_predecessor_index(loop->header, ir_latch(simt, loop));
    if (!phi || find_counter(simt, loop, phi->operands[back_edge], &counter->step) != phi)
        return false;
    counter->start = add_ranges(range_of(simt, phi->operands[!back_edge]), offset);
    return true;
}

bool ir_find_step(const IrSimt *simt, const IrValue *phi, int64_t *largest) {
    const IrLoop *loop = simt->loops[phi->block->id];
    Counter counter;
    if (phi->op != IR_PHI || !loop || !describe_counter(simt, loop, phi, &counter))
        return false;
    *largest = (int64_t)MIN(MAX(counter.step.maximum, -counter.step.minimum), INT64_MAX);
    return true;
}

static IrRange negated(IrRange range) {
    return scaled(range, -1);
}

/* How often a counter can pass a test against a bound that it approaches from below; -1 if it may wrap. */
static __int128_t count_passes(IrOp test, Counter counter, IrRange bound, __int128_t limit) {
    IrRange distance = add_ranges(bound, negated(counter.start));
    if (counter.step.minimum < 1 || counter.start.maximum >= limit || counter.start.minimum <= -limit ||
        bound.maximum + counter.step.maximum >= limit)
        return -1;
    if (test != IR_NE)
        return MAX(distance.maximum - (test == IR_SLT) + counter.step.minimum, 0) / counter.step.minimum;
    bool hits = counter.step.maximum == 1 ||
                (counter.step.minimum == counter.step.maximum && distance.minimum == distance.maximum &&
                 distance.minimum % counter.step.minimum == 0);
    return hits && distance.minimum >= 0 ? distance.maximum / counter.step.minimum : -1;
}

/* How often lanes can stay in the loop at this block's branch, or -1. */
static __int128_t count_stays(const IrSimt *simt, const IrLoop *loop, const IrBlock *block) {
    static const IrOp tests[2][IR_OP_COUNT] = {
        {[IR_EQ] = IR_NE, [IR_SLT] = IR_SLE, [IR_SLE] = IR_SLT, [IR_ULT] = IR_SLE, [IR_ULE] = IR_SLT},
        {[IR_NE] = IR_NE, [IR_SLT] = IR_SLT, [IR_SLE] = IR_SLE, [IR_ULT] = IR_SLT, [IR_ULE] = IR_SLE},
    };
    const IrValue *condition = block->last->operands[0];
    bool stays = ir_loop_contains(loop, simt->loops[block->successors[0]->id]);
    IrOp test = tests[stays][condition->op];
    if (!test || stays == ir_loop_contains(loop, simt->loops[block->successors[1]->id]))
        return -1;
    unsigned side = is_outside(simt, loop, condition->operands[0]);
    Counter counter;
    if (!is_outside(simt, loop, condition->operands[!side]) ||
        !describe_counter(simt, loop, condition->operands[side], &counter))
        return -1;
    IrRange bound = range_of(simt, condition->operands[!side]);
    if ((condition->op == IR_ULT || condition->op == IR_ULE) &&
        (counter.start.minimum < 0 || bound.minimum + MIN(counter.step.minimum, 0) < 0))
        return -1;
    if (test == IR_NE ? counter.step.maximum < 0 : side == stays) {
        counter = (Counter){negated(counter.start), negated(counter.step)};
        bound = negated(bound);
    }
    return count_passes(test, counter, bound,
                        (__int128_t)1 << (ir_type_bits(condition->operands[0]->type) - 1));
}

int64_t ir_most_trips(const IrSimt *simt, const IrLoop *loop) {
    const IrBlock *block = ir_latch(simt, loop);
    for (; block != simt->tree.parent[loop->header->id]; block = simt->tree.parent[block->id]) {
        __int128_t trips = block->successor_count == 2 && simt->loops[block->id] == loop
                               ? count_stays(simt, loop, block)
                               : -1;
        if (trips >= 0 && trips <= INT32_MAX)
            return (int64_t)trips;
    }
    return INT64_MAX;
}

/* Lanes that have left go on counting with the others, so the bound is on the trips, and not on each value.
 */
static IrRange counter_range(const IrSimt *simt, const IrLoop *loop, const IrValue *phi) {
    Counter counter;
    int64_t trips = describe_counter(simt, loop, phi, &counter) ? ir_most_trips(simt, loop) : INT64_MAX;
    return trips == INT64_MAX ? unbounded
                              : add_ranges(counter.start, hull(scaled(counter.step, trips), (IrRange){0, 0}));
}

/* A loop's own phis depend only on values from before the loop, so ranges need no iteration. */
static IrRange phi_range(const IrSimt *simt, const IrValue *phi) {
    const IrLoop *loop = simt->loops[phi->block->id];
    if (loop && loop->header == phi->block)
        return counter_range(simt, loop, phi);
    IrRange range = range_of(simt, phi->operands[0]);
    for (uint32_t index = 1; index < phi->operand_count; index++)
        range = hull(range, range_of(simt, phi->operands[index]));
    return range;
}

static IrRange exact_range(const IrSimt *simt, const IrValue *value) {
    if (value->op == IR_SPECIAL)
        return special_range(simt->function->module, value);
    if (value->op == IR_PHI)
        return phi_range(simt, value);
    if (!ir_has(value, IR_LANEWISE))
        return unbounded;
    unsigned width = ir_type_bits(value->operands[0]->type);
    IrRange first = range_of(simt, value->operands[0]);
    if (value->operand_count == 2)
        return binary_range(value->op, width, first, range_of(simt, value->operands[1]));
    switch (value->op) {
    case IR_SELECT: return hull(range_of(simt, value->operands[1]), range_of(simt, value->operands[2]));
    case IR_ZEXT: return first.minimum < 0 ? (IrRange){0, low_bits(width)} : first;
    case IR_SEXT:
    case IR_TRUNC: return first;
    case IR_POPCOUNT:
    case IR_LEADING_ZEROS: return (IrRange){0, width};
    default: return unbounded;
    }
}

IrRange ir_range(const IrSimt *simt, const IrValue *value) {
    __int128_t half = (__int128_t)1 << (ir_type_bits(value->type) - 1);
    IrRange range = exact_range(simt, value);
    return range.minimum < -half || range.maximum >= half ? (IrRange){-half, half - 1} : range;
}
