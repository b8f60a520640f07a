/* How each value differs between the lanes of a warp: see IrShape. */
#include "ir/ranges.h"

#include <string.h>

/* A shape while it is worked out. */
typedef struct {
    unsigned group, known;
    uint64_t lanes[WARP_SIZE];
} Draft;

static const uint64_t zero_lanes[WARP_SIZE];

static unsigned least(unsigned left, unsigned right) {
    return left < right ? left : right;
}

static unsigned trailing_zeros(uint64_t bits) {
    return bits ? (unsigned)__builtin_ctzll(bits) : 64;
}

const IrShape *ir_shape(const IrSimt *simt, const IrValue *value) {
    static const IrShape anything = {1, 0, 64, 1, zero_lanes, INT64_MIN, INT64_MAX};
    return value->id < simt->shape_count ? &simt->shapes[value->id] : &anything;
}

/* The largest group, up to `limit`, in which the lanes agree in the given bits. */
static unsigned equal_group(const uint64_t *lanes, uint64_t bits, unsigned limit) {
    unsigned group = limit;
    for (unsigned lane = 1; lane < WARP_SIZE && group >= IR_SMALLEST_GROUP && lanes != zero_lanes; lane++)
        if ((lanes[lane] ^ lanes[lane - 1]) & bits)
            group = least(group, lane & -lane);
    return group >= IR_SMALLEST_GROUP ? group : 1;
}

/* The largest group in which the lanes differ only below bit `split`, which must not exceed `known`. */
static unsigned upper_group(const IrShape *shape, unsigned split) {
    return equal_group(shape->lanes, ~low_bits(split), shape->group);
}

unsigned ir_known_zeros(const IrShape *shape) {
    uint64_t bits = 0;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        bits |= shape->lanes[lane];
    return least(shape->known, trailing_zeros(bits));
}

static bool is_one_constant(const IrShape *shape) {
    return ir_is_known(shape) && ir_is_uniform(shape);
}

static Draft draft_of(const IrShape *shape) {
    Draft draft = {shape->group, shape->known};
    memcpy(draft.lanes, shape->lanes, sizeof draft.lanes);
    return draft;
}

static Draft constant_draft(uint64_t bits) {
    Draft draft = {WARP_SIZE, 64};
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        draft.lanes[lane] = bits;
    return draft;
}

/* Makes the draft also describe `other`. */
static void widen(Draft *draft, const IrShape *other) {
    uint64_t differences[WARP_SIZE], bits = low_bits(other->width);
    draft->known = least(draft->known, other->known);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        differences[lane] = (draft->lanes[lane] - other->lanes[lane]) & bits;
        draft->known = least(draft->known, trailing_zeros(differences[lane]));
    }
    draft->group = equal_group(differences, bits, least(draft->group, other->group));
}

/* ---- Rules ---- */

/* Any function of the operands is equal wherever they are. */
static Draft any_function(const IrSimt *simt, const IrValue *value) {
    Draft draft = {WARP_SIZE};
    for (uint32_t index = 0; index < value->operand_count; index++)
        draft.group = least(draft.group, ir_shape(simt, value->operands[index])->flat);
    return draft;
}

static bool fold_lanes(const IrSimt *simt, const IrValue *value, uint64_t bits, uint64_t *results) {
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        uint64_t operands[3] = {0};
        for (uint32_t index = 0; index < value->operand_count; index++)
            operands[index] = ir_shape(simt, value->operands[index])->lanes[lane] & bits;
        if (!ir_fold(value, operands, &results[lane]))
            return false;
    }
    return true;
}

static Draft sum(const IrShape *left, const IrShape *right, uint64_t sign) {
    Draft draft = {least(left->group, right->group), least(left->known, right->known)};
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        draft.lanes[lane] = left->lanes[lane] + sign * right->lanes[lane];
    return draft;
}

static Draft product(const IrShape *left, const IrShape *right) {
    if (!is_one_constant(right))
        return (Draft){least(left->flat, right->flat), ir_known_zeros(left) + ir_known_zeros(right)};
    Draft draft = {left->group, left->known + trailing_zeros(right->lanes[0])};
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        draft.lanes[lane] = left->lanes[lane] * right->lanes[0];
    return draft;
}

static bool fits_below(const IrShape *shape, unsigned bits) {
    return shape->minimum >= 0 && (uint64_t)shape->maximum <= low_bits(bits);
}

/* The known low bits and the others never meet in a bitwise operation. */
static Draft bitwise(const IrSimt *simt, const IrValue *value, const IrShape *left, const IrShape *right) {
    if (value->op != IR_AND &&
        (fits_below(left, ir_known_zeros(right)) || fits_below(right, ir_known_zeros(left))))
        return sum(left, right, 1);
    if (value->op == IR_AND && is_one_constant(right) && fits_below(left, trailing_zeros(~right->lanes[0])))
        return draft_of(left);
    Draft draft = {.known = least(left->known, right->known)};
    draft.group = least(upper_group(left, draft.known), upper_group(right, draft.known));
    uint64_t low = low_bits(draft.known), high = low_bits(left->width) & ~low;
    fold_lanes(simt, value, low, draft.lanes);
    if (!is_one_constant(right))
        return draft;
    uint64_t upper = right->lanes[0] & high;
    if (upper == (value->op == IR_AND ? high : 0)) {
        draft.group = left->group;
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            draft.lanes[lane] |= left->lanes[lane] & high;
    } else if (value->op == IR_AND) {
        draft.known = trailing_zeros(upper);
    }
    return draft;
}

static Draft shift_right(const IrShape *left, uint64_t count) {
    Draft draft = {upper_group(left, left->known), count < left->known ? left->known - (unsigned)count : 0};
    for (unsigned lane = 0; lane < WARP_SIZE && count < left->known; lane++)
        draft.lanes[lane] = (left->lanes[lane] & low_bits(left->known)) >> count;
    return draft;
}

/* The bits below a power of two that divides the divisor pass into the remainder, and not into the quotient.
 */
static Draft divide(const IrShape *left, uint64_t divisor, bool is_remainder) {
    unsigned split = least(left->known, trailing_zeros(divisor));
    Draft draft = {upper_group(left, split), is_remainder ? split : 0};
    for (unsigned lane = 0; lane < WARP_SIZE && is_remainder; lane++)
        draft.lanes[lane] = left->lanes[lane] & low_bits(split);
    return draft;
}

/* Where the upper bits are the same in all lanes, and the low ones compare alike, so does the whole. */
static Draft compare(const IrSimt *simt, const IrValue *value, const IrShape *left, const IrShape *right) {
    unsigned split = least(left->known, right->known);
    uint64_t outcomes[WARP_SIZE];
    fold_lanes(simt, value, low_bits(split), outcomes);
    return (Draft){equal_group(outcomes, 1, least(upper_group(left, split), upper_group(right, split)))};
}

bool ir_widens_exactly(const IrShape *shape, bool is_signed) {
    if (shape->flat == shape->group)
        return true;
    bool is_narrow = (__int128_t)shape->maximum - shape->minimum <= (int64_t)low_bits(shape->width - 1U);
    return (is_narrow && (is_signed || shape->minimum >= 0)) ||
           (!ir_is_known(shape) && upper_group(shape, shape->known) == shape->group);
}

static Draft extend(const IrShape *narrow, bool is_signed) {
    unsigned group =
        ir_widens_exactly(narrow, is_signed) ? narrow->group : upper_group(narrow, narrow->known);
    Draft draft = {group, narrow->known};
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        draft.lanes[lane] = (narrow->lanes[lane - lane % group] & low_bits(narrow->known)) +
                            (uint64_t)ir_lane_offset(narrow, lane, group);
    return draft;
}

static Draft binary_rule(const IrSimt *simt, const IrValue *value, const IrShape *left,
                         const IrShape *right) {
    uint64_t constant = right->lanes[0];
    bool divides = is_one_constant(right) && constant != 0;
    bool natural = left->minimum >= 0 && right->minimum >= 0;
    switch (value->op) {
    case IR_ADD: return sum(left, right, 1);
    case IR_SUB: return sum(left, right, UINT64_MAX);
    case IR_MUL: return is_one_constant(left) ? product(right, left) : product(left, right);
    case IR_SHL: return (Draft){least(left->flat, right->flat), ir_known_zeros(left)};
    case IR_AND:
    case IR_OR:
    case IR_XOR: return bitwise(simt, value, left, right);
    case IR_LSHR:
    case IR_ASHR: return is_one_constant(right) ? shift_right(left, constant) : any_function(simt, value);
    case IR_UDIV:
    case IR_UREM: return divides ? divide(left, constant, value->op == IR_UREM) : any_function(simt, value);
    case IR_SDIV:
    case IR_SREM:
        return divides && natural ? divide(left, constant, value->op == IR_SREM) : any_function(simt, value);
    case IR_UMIN:
    case IR_UMAX:
    case IR_SMIN:
    case IR_SMAX:
        return (Draft){least(left->flat, right->flat), least(ir_known_zeros(left), ir_known_zeros(right))};
    case IR_EQ:
    case IR_NE:
    case IR_ULT:
    case IR_ULE:
    case IR_SLT:
    case IR_SLE: return compare(simt, value, left, right);
    default: return any_function(simt, value);
    }
}

static Draft lanewise_rule(const IrSimt *simt, const IrValue *value) {
    const IrShape *operands[3] = {ir_shape(simt, value->operands[0])};
    bool all_known = true;
    for (uint32_t index = 0; index < value->operand_count; index++) {
        operands[index] = ir_shape(simt, value->operands[index]);
        all_known &= ir_is_known(operands[index]);
    }
    Draft draft = {WARP_SIZE, 64};
    if (all_known && fold_lanes(simt, value, UINT64_MAX, draft.lanes))
        return draft;
    if (value->operand_count == 2)
        return binary_rule(simt, value, operands[0], operands[1]);
    switch (value->op) {
    case IR_SELECT:
        draft = draft_of(operands[1]);
        draft.group = least(draft.group, operands[0]->flat);
        widen(&draft, operands[2]);
        return draft;
    case IR_TRUNC: return draft_of(operands[0]);
    case IR_TO_GENERIC: return all_known ? (Draft){operands[0]->flat} : extend(operands[0], false);
    case IR_ZEXT:
    case IR_SEXT: return extend(operands[0], value->op == IR_SEXT);
    default: return any_function(simt, value);
    }
}

static Draft phi_rule(const IrSimt *simt, const IrValue *phi) {
    Draft draft = {0};
    for (uint32_t index = 0; index < phi->operand_count; index++) {
        const IrShape *operand = ir_shape(simt, phi->operands[index]);
        if (operand->group && draft.group)
            widen(&draft, operand);
        else if (operand->group)
            draft = draft_of(operand);
    }
    if (simt->blocks[phi->block->id].joins)
        draft.group = 1;
    return draft;
}

/* Lanes that load from one address get one value, unless the memory is their own. */
unsigned ir_result_group(const IrSimt *simt, const IrValue *tuple) {
    if (simt->function->module->lanes == IR_LANES_SINGLE ||
        (tuple->op == IR_SERVICE && tuple->modifier == IR_SERVICE_VERDICT))
        return WARP_SIZE;
    bool is_common = tuple->op == IR_LOAD && tuple->space != IR_LOCAL && tuple->space != IR_GENERIC;
    return is_common ? ir_shape(simt, tuple->operands[0])->flat : 1;
}

static Draft source_rule(const IrSimt *simt, const IrValue *value) {
    if (value->op == IR_CONSTANT)
        return constant_draft(value->immediate);
    IrLanes lanes = simt->function->module->lanes;
    if (value->op != IR_SPECIAL || value->modifier != IR_LANE || lanes == IR_LANES_SINGLE)
        return (Draft){WARP_SIZE};
    if (lanes == IR_LANES_VARYING)
        return (Draft){1};
    Draft draft = {WARP_SIZE, 64};
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        draft.lanes[lane] = lane % ir_lane_count(simt->function->module);
    return draft;
}

static Draft rule(const IrSimt *simt, const IrValue *value) {
    if (ir_has(value, IR_LANEWISE))
        return lanewise_rule(simt, value);
    if (!value->operand_count)
        return source_rule(simt, value);
    switch (value->op) {
    case IR_PHI: return phi_rule(simt, value);
    case IR_RESULT: return (Draft){ir_result_group(simt, value->operands[0])};
    case IR_LEADER: return (Draft){WARP_SIZE, ir_known_zeros(ir_shape(simt, value->operands[0]))};
    case IR_ADDRESS: return any_function(simt, value);
    case IR_SHUFFLE: return (Draft){ir_shape(simt, value->operands[2])->flat};
    case IR_BALLOT:
    case IR_REDUCE: return (Draft){ir_shape(simt, value->operands[0])->flat};
    default: return (Draft){1};
    }
}

/* ---- From a draft to a shape ---- */

static const uint64_t *intern_lanes(IrSimt *simt, const uint64_t *lanes) {
    if (!memcmp(lanes, zero_lanes, sizeof zero_lanes))
        return zero_lanes;
    uint64_t *table = map_get(&simt->lane_tables, lanes, sizeof zero_lanes);
    if (!table) {
        table = arena_copy(&simt->arena, lanes, sizeof zero_lanes);
        map_put(&simt->arena, &simt->lane_tables, lanes, sizeof zero_lanes, table);
    }
    return table;
}

/* Equal shapes get equal fields: each group's first lane keeps only its known bits. */
static IrShape finish(IrSimt *simt, Draft draft, unsigned width, IrRange range) {
    IrShape shape = {.known = (uint8_t)least(draft.known, width), .width = (uint8_t)width};
    bool is_known = ir_is_known(&shape);
    if (width == 1 && !is_known)
        draft.group = equal_group(draft.lanes, 1, draft.group);
    shape.group = (uint8_t)(is_known ? WARP_SIZE : draft.group);
    for (unsigned lane = WARP_SIZE; lane-- > 0;) {
        uint64_t base = draft.lanes[lane - lane % shape.group] & ~low_bits(shape.known);
        draft.lanes[lane] = (draft.lanes[lane] - base) & low_bits(width);
    }
    shape.lanes = intern_lanes(simt, draft.lanes);
    shape.flat = (uint8_t)equal_group(shape.lanes, UINT64_MAX, shape.group);
    shape.minimum = is_known ? INT64_MAX : (int64_t)range.minimum;
    shape.maximum = is_known ? INT64_MIN : (int64_t)range.maximum;
    for (unsigned lane = 0; lane < WARP_SIZE && is_known; lane++) {
        int64_t number = sign_extend(shape.lanes[lane], width);
        shape.minimum = number < shape.minimum ? number : shape.minimum;
        shape.maximum = number > shape.maximum ? number : shape.maximum;
    }
    return shape;
}

bool ir_update_shape(IrSimt *simt, const IrValue *value) {
    if (value->type == IR_VOID || ir_ops[value->op].typing == IR_TYPING_TUPLE)
        return false;
    IrShape *shape = &simt->shapes[value->id];
    IrRange range = ir_range(simt, value);
    Draft draft =
        range.minimum == range.maximum ? constant_draft((uint64_t)range.minimum) : rule(simt, value);
    /* Every cycle passes through a phi: as these only get worse, the iteration ends. */
    if (shape->group && value->op == IR_PHI)
        widen(&draft, shape);
    IrShape old = *shape;
    *shape = finish(simt, draft, ir_type_bits(value->type), range);
    return shape->group != old.group || shape->known != old.known || shape->lanes != old.lanes ||
           shape->minimum != old.minimum || shape->maximum != old.maximum;
}
