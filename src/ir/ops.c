/* The tables of operations, and what follows from them. */
#include "ir/ir.h"

const IrOpInfo ir_ops[IR_OP_COUNT] = {
#define OP(name, text, operands, typing, modifier, flags)                                                    \
    {text, operands, IR_TYPING_##typing, IR_MODIFIER_##modifier, flags},
#include "ir/ops.def"
#undef OP
};

const IrMathInfo ir_math_functions[IR_MATH_COUNT] = {
#define MATH(name, operands, accuracy) {#name, operands, accuracy},
#include "ir/math.def"
#undef MATH
};

IrType ir_access_type(const IrValue *access) {
    return access->op == IR_STORE ? access->operands[1]->type : access->type;
}

uint32_t ir_access_count(const IrValue *access) {
    return access->op == IR_STORE ? access->operand_count - 1 : access->result_count;
}

uint32_t ir_access_size(const IrValue *access) {
    return ir_access_count(access) * ir_type_bits(ir_access_type(access)) / 8;
}

bool ir_is_source(const IrValue *value) {
    return ir_ops[value->op].operand_count == 0 && !ir_has(value, IR_READS | IR_EFFECT);
}

bool ir_is_directed(const IrValue *value) {
    return ir_ops[value->op].modifier == IR_MODIFIER_ROUNDING && value->op != IR_FROUND &&
           value->modifier != IR_NEAREST && value->modifier != IR_FUSABLE;
}

bool ir_is_costly(const IrValue *value) {
    static const bool costly[IR_OP_COUNT] = {
        [IR_UDIV] = true, [IR_SDIV] = true,  [IR_UREM] = true, [IR_SREM] = true,
        [IR_FDIV] = true, [IR_FSQRT] = true, [IR_MATH] = true, [IR_FRSQRT] = true,
    };
    return costly[value->op] || ir_is_directed(value);
}

IrValue *ir_after_phis(const IrBlock *block) {
    IrValue *value = block->first;
    while (value->op == IR_PHI)
        value = value->next;
    return value;
}
