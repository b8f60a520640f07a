/* Chooses the form in which a lanewise operation runs: not at all, once per group, on masks, or on vectors.
 */
#include "jit/emit/emitter.h"

static LLVMValueRef operate(Emitter *emitter, const IrValue *value, LLVMValueRef *operands) {
    if (value->op == IR_SELECT)
        return choose(emitter, operands[0], operands[1], operands[2]);
    for (uint32_t index = 0; index < value->operand_count; index++)
        operands[index] = ir_has(value, IR_FLOAT) ? as_float(emitter, operands[index])
                                                  : as_integer(emitter, operands[index]);
    if (ir_has(value, IR_FLOAT) || value->op == IR_STOF || value->op == IR_UTOF)
        return emit_float(emitter, value, operands);
    IrTyping typing = ir_ops[value->op].typing;
    if (typing != IR_TYPING_WIDEN && typing != IR_TYPING_NARROW)
        return emit_integer(emitter, value->op, operands);
    LLVMValueRef resized =
        resize(emitter, operands[0], element_type(emitter, value->type), value->op == IR_SEXT);
    return value->op == IR_TO_GENERIC ? with_constant(emitter, LLVMOr, resized, ir_window_base(value->space))
                                      : resized;
}

static bool counts_up(const IrShape *shape, unsigned group) {
    bool counts = group > 1;
    for (unsigned lane = 0; lane < WARP_SIZE && counts; lane++)
        counts = ir_lane_offset(shape, lane, group) == lane % group;
    return counts;
}

/* The mask of `first + lane` compared with `bound`, for the lanes of one group. */
static LLVMValueRef compare_group(const Emitter *emitter, IrOp op, LLVMValueRef first, LLVMValueRef bound,
                                  unsigned group) {
    LLVMValueRef distance = binary(emitter, LLVMSub, bound, first);
    LLVMValueRef one = wide_constant(emitter, 1), none = wide_constant(emitter, 0);
    bool or_equal = op == IR_ULE || op == IR_SLE;
    LLVMValueRef count =
        emit_integer(emitter, IR_UMIN, (LLVMValueRef[]){distance, constant_like(distance, group - or_equal)});
    LLVMValueRef bit = binary(emitter, LLVMShl, with_constant(emitter, LLVMShl, one, or_equal),
                              resize(emitter, count, emitter->wide, false));
    if (op == IR_EQ)
        return with_constant(emitter, LLVMAnd, bit, low_bits(group));
    return choose(emitter, emit_integer(emitter, op, (LLVMValueRef[]){first, bound}),
                  binary(emitter, LLVMSub, bit, one), none);
}

/* A comparison of consecutive numbers with a common bound, such as `i < n`, gives its mask without vectors.
 * NULL if it is not one. */
static LLVMValueRef compare_consecutive(const Emitter *emitter, const IrValue *value) {
    static const IrOp reversals[IR_OP_COUNT] = {
        [IR_EQ] = IR_EQ,   [IR_NE] = IR_EQ,   [IR_ULT] = IR_ULE,
        [IR_ULE] = IR_ULT, [IR_SLT] = IR_SLE, [IR_SLE] = IR_SLT,
    };
    for (int side = 0; side < 2 && reversals[value->op] && value->operands[0]->type >= IR_B32; side++) {
        const IrShape *shape = shape_of(emitter, value->operands[side]);
        unsigned flat = shape_of(emitter, value->operands[!side])->flat;
        unsigned group = clip_group(emitter, smaller(flat, shape->group));
        bool is_equality = reversals[value->op] == IR_EQ;
        if (!counts_up(shape, group) ||
            !(is_equality || ir_widens_exactly(shape, value->op == IR_SLT || value->op == IR_SLE)))
            continue;
        IrOp op = side || is_equality ? reversals[value->op] : value->op;
        LLVMValueRef bits =
            word_constant(emitter, (is_equality ? value->op == IR_NE : side) ? all_lanes(emitter) : 0);
        for (unsigned lane = 0; lane < emitter->lanes; lane += group) {
            LLVMValueRef some =
                compare_group(emitter, op, as_integer(emitter, lane_of(emitter, value->operands[side], lane)),
                              as_integer(emitter, lane_of(emitter, value->operands[!side], lane)), group);
            some = with_constant(emitter, LLVMShl, resize(emitter, some, emitter->word, false), lane);
            bits = binary(emitter, LLVMXor, bits, some);
        }
        return bits;
    }
    return NULL;
}

/* Logic on predicates; NULL if they are better combined as vectors first. */
static LLVMValueRef combine_masks(const Emitter *emitter, const IrValue *value) {
    if (value->operands[0]->type != IR_B1)
        return NULL;
    unsigned vectors = 0;
    LLVMValueRef bits[3] = {0};
    for (uint32_t index = 0; index < value->operand_count; index++) {
        vectors += prefers_vector(emitter, value->operands[index]);
        bits[index] = bits_of(emitter, value->operands[index]);
    }
    if (vectors > 1 || (value->op != IR_AND && value->op != IR_OR && value->op != IR_XOR))
        return NULL;
    return emit_integer(emitter, value->op, bits);
}

static void emit_varying(Emitter *emitter, const IrValue *value) {
    LLVMValueRef operands[3] = {0};
    for (uint32_t index = 0; index < value->operand_count; index++)
        operands[index] = vector_of(emitter, value->operands[index]);
    if (value->op == IR_SELECT && ir_is_uniform(shape_of(emitter, value->operands[0])))
        operands[0] = lane_of(emitter, value->operands[0], 0);
    if (ir_divides(value) && value->type <= IR_B32 && ir_is_uniform(shape_of(emitter, value->operands[1])) &&
        !ir_is_known(shape_of(emitter, value->operands[1])))
        operands[1] = lane_of(emitter, value->operands[1], 0);
    LLVMValueRef vector = operate(emitter, value, operands), bits = NULL;
    if (value->type == IR_B1)
        bits = value->operands[0]->type == IR_B1 ? combine_masks(emitter, value)
                                                 : compare_consecutive(emitter, value);
    if (!bits) {
        define_vector(emitter, value, vector);
        return;
    }
    define_pieces(emitter, value, &bits);
    emitter->values[value->id].predicate = vector;
    emitter->values[value->id].has_cheap_bits = true;
}

void emit_lanewise(Emitter *emitter, const IrValue *value) {
    const IrShape *shape = shape_of(emitter, value);
    if (ir_is_varying(shape)) {
        emit_varying(emitter, value);
        return;
    }
    LLVMValueRef pieces[IR_MAX_GROUPS];
    for (unsigned piece = 0; piece < piece_count(emitter, value); piece++) {
        LLVMValueRef operands[3] = {0};
        for (uint32_t index = 0; index < value->operand_count; index++)
            operands[index] = lane_of(emitter, value->operands[index], piece * shape->group);
        pieces[piece] = operate(emitter, value, operands);
    }
    define_pieces(emitter, value, pieces);
}
