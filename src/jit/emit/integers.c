/* Integer operations, on scalars or vectors alike. LLVM leaves undefined what the IR defines: long shifts,
 * and divisions that overflow. */
#include "jit/emit/emitter.h"

static const struct {
    LLVMOpcode opcode;
    LLVMIntPredicate relation;
    const char *intrinsic;
} rows[IR_OP_COUNT] = {
    [IR_ADD] = {LLVMAdd},
    [IR_SUB] = {LLVMSub},
    [IR_MUL] = {LLVMMul},
    [IR_AND] = {LLVMAnd},
    [IR_OR] = {LLVMOr},
    [IR_XOR] = {LLVMXor},
    [IR_EQ] = {.relation = LLVMIntEQ},
    [IR_NE] = {.relation = LLVMIntNE},
    [IR_ULT] = {.relation = LLVMIntULT},
    [IR_ULE] = {.relation = LLVMIntULE},
    [IR_SLT] = {.relation = LLVMIntSLT},
    [IR_SLE] = {.relation = LLVMIntSLE},
    [IR_UMIN] = {.intrinsic = "llvm.umin"},
    [IR_UMAX] = {.intrinsic = "llvm.umax"},
    [IR_SMIN] = {.intrinsic = "llvm.smin"},
    [IR_SMAX] = {.intrinsic = "llvm.smax"},
    [IR_POPCOUNT] = {.intrinsic = "llvm.ctpop"},
    [IR_REVERSE_BITS] = {.intrinsic = "llvm.bitreverse"},
    [IR_FUNNEL_LEFT] = {.intrinsic = "llvm.fshl"},
    [IR_FUNNEL_RIGHT] = {.intrinsic = "llvm.fshr"},
};

static LLVMValueRef shift(const Emitter *emitter, IrOp op, LLVMValueRef value, LLVMValueRef count) {
    unsigned width = element_bits(value);
    LLVMValueRef fits = compare_constant(emitter, LLVMIntULT, count, width);
    if (op == IR_ASHR)
        return binary(emitter, LLVMAShr, value,
                      choose(emitter, fits, count, constant_like(count, width - 1)));
    return choose(emitter, fits, binary(emitter, op == IR_SHL ? LLVMShl : LLVMLShr, value, count),
                  constant_like(value, 0));
}

static LLVMValueRef multiply_high(const Emitter *emitter, LLVMValueRef left, LLVMValueRef right,
                                  bool is_signed) {
    unsigned width = element_bits(left);
    LLVMTypeRef twice = integer_type(emitter, 2 * width);
    LLVMValueRef product = binary(emitter, LLVMMul, resize(emitter, left, twice, is_signed),
                                  resize(emitter, right, twice, is_signed));
    return resize(emitter, with_constant(emitter, LLVMLShr, product, width), integer_type(emitter, width),
                  false);
}

/* Vector units divide only floats. A double's quotient of two words is too close to cross a whole number. */
static LLVMValueRef divide_as_doubles(const Emitter *emitter, LLVMValueRef left, LLVMValueRef right,
                                      bool is_signed) {
    LLVMTypeRef doubles = type_like(left, LLVMDoubleTypeInContext(emitter->context));
    LLVMOpcode to_double = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef quotient =
        binary(emitter, LLVMFDiv, LLVMBuildCast(emitter->builder, to_double, left, doubles, ""),
               LLVMBuildCast(emitter->builder, to_double, right, doubles, ""));
    return LLVMBuildCast(emitter->builder, is_signed ? LLVMFPToSI : LLVMFPToUI, quotient, LLVMTypeOf(left),
                         "");
}

/* The reciprocal is made a little too large: enough to lift an exact quotient above its rounding errors, and
 * too little to lift any other to the next whole number. */
static LLVMValueRef divide_by_scalar(const Emitter *emitter, IrOp op, LLVMValueRef left, LLVMValueRef right) {
    bool is_signed = op == IR_SDIV || op == IR_SREM;
    LLVMTypeRef number = LLVMDoubleTypeInContext(emitter->context);
    LLVMOpcode to_double = is_signed ? LLVMSIToFP : LLVMUIToFP;
    right = choose(emitter, compare_constant(emitter, LLVMIntEQ, right, 0), constant_like(right, 1), right);
    LLVMValueRef reciprocal = binary(emitter, LLVMFDiv, LLVMConstReal(number, 1 + 0x1p-40),
                                     LLVMBuildCast(emitter->builder, to_double, right, number, ""));
    LLVMValueRef product = binary(
        emitter, LLVMFMul, LLVMBuildCast(emitter->builder, to_double, left, type_like(left, number), ""),
        splat(emitter, reciprocal, length_of(left)));
    LLVMValueRef quotient =
        LLVMBuildCast(emitter->builder, is_signed ? LLVMFPToSI : LLVMFPToUI, product, LLVMTypeOf(left), "");
    if (is_signed) /* whose quotient may overflow */
        quotient = choose(emitter, compare_constant(emitter, LLVMIntEQ, right, UINT64_MAX),
                          LLVMBuildNeg(emitter->builder, left, ""), quotient);
    if (op == IR_UDIV || op == IR_SDIV)
        return quotient;
    return binary(emitter, LLVMSub, left,
                  binary(emitter, LLVMMul, quotient, splat(emitter, right, length_of(left))));
}

static LLVMValueRef divide(const Emitter *emitter, IrOp op, LLVMValueRef left, LLVMValueRef right) {
    if (length_of(left) && !length_of(right))
        return divide_by_scalar(emitter, op, left, right);
    bool is_signed = op == IR_SDIV || op == IR_SREM;
    unsigned width = element_bits(left);
    LLVMValueRef is_bad = compare_constant(emitter, LLVMIntEQ, right, 0);
    LLVMValueRef is_minus_one = compare_constant(emitter, LLVMIntEQ, right, UINT64_MAX);
    if (is_signed && !LLVMIsNull(is_minus_one)) {
        LLVMValueRef is_minimum = compare_constant(emitter, LLVMIntEQ, left, UINT64_C(1) << (width - 1));
        is_bad = binary(emitter, LLVMOr, is_bad, binary(emitter, LLVMAnd, is_minimum, is_minus_one));
    }
    right = choose(emitter, is_bad, constant_like(right, 1), right);
    LLVMValueRef quotient = length_of(left) && width <= 32 && !LLVMIsConstant(right)
                                ? divide_as_doubles(emitter, left, right, is_signed)
                                : binary(emitter, is_signed ? LLVMSDiv : LLVMUDiv, left, right);
    if (op == IR_UDIV || op == IR_SDIV)
        return quotient;
    return binary(emitter, LLVMSub, left, binary(emitter, LLVMMul, quotient, right));
}

LLVMValueRef emit_integer(const Emitter *emitter, IrOp op, LLVMValueRef *operands) {
    if (rows[op].opcode)
        return binary(emitter, rows[op].opcode, operands[0], operands[1]);
    if (rows[op].relation)
        return compare(emitter, rows[op].relation, operands[0], operands[1]);
    if (rows[op].intrinsic)
        return intrinsic(emitter, rows[op].intrinsic, (unsigned)ir_ops[op].operand_count, operands);
    LLVMValueRef always_defined[] = {operands[0], LLVMConstNull(emitter->bit)};
    switch (op) {
    case IR_ABS: return intrinsic(emitter, "llvm.abs", 2, always_defined);
    case IR_LEADING_ZEROS: return intrinsic(emitter, "llvm.ctlz", 2, always_defined);
    case IR_UMULHI:
    case IR_SMULHI: return multiply_high(emitter, operands[0], operands[1], op == IR_SMULHI);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return shift(emitter, op, operands[0], operands[1]);
    default: return divide(emitter, op, operands[0], operands[1]);
    }
}
