/* Floating-point operations, on scalars or vectors alike. The thread's own mode is always to nearest, with
 * subnormals; other roundings go through C. */
#include "jit/emit/emitter.h"

#include <math.h>
#include <string.h>

static LLVMValueRef float_like(const Emitter *emitter, LLVMValueRef model, double number) {
    LLVMValueRef scalar = length_of(model) ? LLVMConstReal(LLVMGetElementType(LLVMTypeOf(model)), number)
                                           : LLVMConstReal(LLVMTypeOf(model), number);
    return length_of(model) ? splat(emitter, scalar, length_of(model)) : scalar;
}

static LLVMValueRef relate(const Emitter *emitter, LLVMRealPredicate relation, LLVMValueRef left,
                           LLVMValueRef right) {
    return LLVMBuildFCmp(emitter->builder, relation, left, right, "");
}

static uint64_t sign_bit(LLVMValueRef value) {
    return UINT64_C(1) << (element_bits(value) - 1);
}

static uint64_t infinity_bits(LLVMValueRef value) {
    return element_bits(value) == 32 ? UINT64_C(0xFF) << 23 : UINT64_C(0x7FF) << 52;
}

/* `left < right ? left : right` is one instruction, and is wrong only if right is a NaN or the losing zero.
 */
static LLVMValueRef extreme(const Emitter *emitter, const IrValue *value, LLVMValueRef *operands) {
    bool is_minimum = value->op == IR_FMIN, swapped = value->operands[0]->op == IR_CONSTANT;
    const IrValue *bound = value->operands[!swapped];
    LLVMValueRef left = operands[swapped], right = operands[!swapped];
    LLVMValueRef result =
        choose(emitter, relate(emitter, is_minimum ? LLVMRealOLT : LLVMRealOGT, left, right), left, right);
    if (bound->op == IR_CONSTANT && (bound->immediate & ~sign_bit(left)) <= infinity_bits(left) &&
        bound->immediate != (is_minimum ? 0 : sign_bit(left)))
        return result;
    LLVMValueRef of_equals =
        binary(emitter, is_minimum ? LLVMOr : LLVMAnd, as_integer(emitter, left), as_integer(emitter, right));
    result = choose(emitter, relate(emitter, LLVMRealONE, left, right), result, of_equals);
    result = choose(emitter, relate(emitter, LLVMRealORD, left, left), result, right);
    return choose(emitter, relate(emitter, LLVMRealORD, right, right), result, left);
}

static LLVMValueRef flush(const Emitter *emitter, LLVMValueRef number) {
    LLVMValueRef bits = as_integer(emitter, number);
    LLVMValueRef is_tiny =
        compare_constant(emitter, LLVMIntEQ, with_constant(emitter, LLVMAnd, bits, infinity_bits(bits)), 0);
    if (emitter->target->has_mask_registers)
        return choose(emitter, is_tiny, with_constant(emitter, LLVMAnd, bits, sign_bit(bits)), bits);
    LLVMValueRef cleared = with_constant(
        emitter, LLVMAnd, resize(emitter, is_tiny, integer_type(emitter, element_bits(bits)), true),
        ~sign_bit(bits));
    return binary(emitter, LLVMAnd, bits, with_constant(emitter, LLVMXor, cleared, UINT64_MAX));
}

static LLVMValueRef multiply_add(const Emitter *emitter, LLVMValueRef left, LLVMValueRef right,
                                 LLVMValueRef addend) {
    return intrinsic(emitter, "llvm.fma", 3, (LLVMValueRef[]){left, right, addend});
}

/* A root and a quotient take four times as long, and the CPUs' own estimates differ. Halving the bits gives
 * 3.5%, the series of the root about 1 then 0.01%, and a step of Newton's the rest. */
static LLVMValueRef reciprocal_root(const Emitter *emitter, LLVMValueRef x) {
    enum { HALVED_BIAS = 0x5F376430, SMALLEST_NORMAL = 1 << 23 };
    LLVMValueRef bits = as_integer(emitter, x), one = float_like(emitter, x, 1);
    LLVMValueRef y = as_float(emitter, binary(emitter, LLVMSub, constant_like(bits, HALVED_BIAS),
                                              with_constant(emitter, LLVMLShr, bits, 1)));
    LLVMValueRef near_one = binary(emitter, LLVMFMul, binary(emitter, LLVMFMul, x, y), y);
    LLVMValueRef series =
        multiply_add(emitter, near_one, float_like(emitter, x, 0.375), float_like(emitter, x, -1.25));
    y = binary(emitter, LLVMFMul, y, multiply_add(emitter, near_one, series, float_like(emitter, x, 1.875)));
    LLVMValueRef rest =
        multiply_add(emitter, LLVMBuildFNeg(emitter->builder, binary(emitter, LLVMFMul, x, y), ""), y, one);
    y = multiply_add(emitter, binary(emitter, LLVMFMul, y, float_like(emitter, x, 0.5)), rest, y);

    LLVMValueRef is_odd =
        compare_constant(emitter, LLVMIntUGE, with_constant(emitter, LLVMSub, bits, SMALLEST_NORMAL),
                         infinity_bits(bits) - SMALLEST_NORMAL);
    Join join = {1};
    LLVMBasicBlockRef odd = new_block(emitter);
    leave_if(emitter, length_of(x) ? any_active(emitter, is_odd) : is_odd, odd, UNLIKELY);
    arrive(emitter, &join, &y);
    continue_in(emitter, odd);
    y = choose(emitter, is_odd, binary(emitter, LLVMFDiv, one, intrinsic(emitter, "llvm.sqrt", 1, &x)), y);
    arrive(emitter, &join, &y);
    finish_join(emitter, &join, &y);
    return y;
}

static LLVMValueRef saturate(const Emitter *emitter, LLVMValueRef number) {
    LLVMValueRef zero = float_like(emitter, number, 0), one = float_like(emitter, number, 1);
    number = choose(emitter, relate(emitter, LLVMRealOGT, number, zero), number, zero);
    return choose(emitter, relate(emitter, LLVMRealOLT, number, one), number, one);
}

/* LLVM's own saturating conversions become one instruction per lane. */
static LLVMValueRef to_integer(const Emitter *emitter, const IrValue *value, LLVMValueRef number) {
    bool is_signed = value->op == IR_FTOS;
    unsigned bits = ir_type_bits(value->type) - is_signed;
    LLVMValueRef lowest = float_like(emitter, number, is_signed ? -ldexp(1, (int)bits) : 0);
    LLVMValueRef bounded = choose(emitter, relate(emitter, LLVMRealOGT, number, lowest), number, lowest);
    LLVMValueRef result = LLVMBuildCast(emitter->builder, is_signed ? LLVMFPToSI : LLVMFPToUI, bounded,
                                        type_like(number, element_type(emitter, value->type)), "");
    LLVMValueRef is_too_large =
        relate(emitter, LLVMRealOGE, number, float_like(emitter, number, ldexp(1, (int)bits)));
    result = choose(emitter, is_too_large, constant_like(result, low_bits(bits)), result);
    return is_signed ? choose(emitter, relate(emitter, LLVMRealORD, number, number), result,
                              constant_like(result, 0))
                     : result;
}

static LLVMValueRef round_directed(Emitter *emitter, const IrValue *value, const LLVMValueRef *operands) {
    bool is_scalar = !length_of(operands[0]);
    for (uint32_t index = 0; index < value->operand_count; index++)
        write_row(emitter, index,
                  is_scalar ? splat(emitter, operands[index], emitter->lanes) : operands[index]);
    LLVMValueRef arguments[] = {
        word_constant(emitter, value->op),
        word_constant(emitter, value->modifier),
        word_constant(emitter, ir_type_bits(value->type)),
        word_constant(emitter, element_bits(operands[0])),
        rows_address(emitter),
    };
    call_function(emitter, "jit_round_directed", NULL, COUNT_OF(arguments), arguments);
    LLVMValueRef results = read_row(emitter, 0, value->type);
    return is_scalar ? extract(emitter, results, 0) : results;
}

/* A scalar goes through the vector function too, so that its result is the same. */
static LLVMValueRef call_sleef(const Emitter *emitter, const IrValue *value, const LLVMValueRef *operands) {
    const IrMathInfo *function = &ir_math_functions[value->modifier];
    unsigned length = emitter->target->vector_size * 8 / ir_type_bits(value->type);
    bool is_scalar = !length_of(operands[0]);
    const char *name =
        arena_format(emitter->arena, "Sleef_%s%c%u_%s%s", function->name, value->type == IR_B32 ? 'f' : 'd',
                     length, function->accuracy, emitter->target->sleef);
    unsigned parts = is_scalar ? 1 : (emitter->lanes + length - 1) / length;
    LLVMValueRef results[WARP_SIZE] = {0};
    for (unsigned part = 0; part < parts; part++) {
        LLVMValueRef arguments[2] = {0};
        uint64_t lanes[WARP_SIZE];
        for (unsigned index = 0; index < length; index++)
            lanes[index] = (part * length + index) % emitter->lanes;
        for (uint32_t index = 0; index < value->operand_count; index++)
            arguments[index] = is_scalar ? splat(emitter, operands[index], length)
                                         : permute(emitter, operands[index], lanes, length);
        results[part] =
            call_function(emitter, name, LLVMTypeOf(arguments[0]), value->operand_count, arguments);
    }
    return is_scalar ? extract(emitter, results[0], 0)
                     : slice(emitter, concatenate(emitter, results, parts), 0, emitter->lanes);
}

static LLVMValueRef convert(const Emitter *emitter, const IrValue *value, LLVMValueRef operand) {
    LLVMValueRef zero = LLVMConstNull(type_like(operand, element_type(emitter, value->type)));
    LLVMTypeRef type = LLVMTypeOf(as_float(emitter, zero));
    if (value->op == IR_FCONVERT)
        return LLVMBuildFPCast(emitter->builder, operand, type, "");
    bool is_signed = value->op == IR_STOF || shape_of(emitter, value->operands[0])->minimum >= 0;
    return LLVMBuildCast(emitter->builder, is_signed ? LLVMSIToFP : LLVMUIToFP, operand, type, "");
}

LLVMValueRef emit_float(Emitter *emitter, const IrValue *value, LLVMValueRef *operands) {
    static const char *const roundings[] = {
        [IR_NEAREST] = "llvm.roundeven",
        [IR_TOWARD_ZERO] = "llvm.trunc",
        [IR_DOWN] = "llvm.floor",
        [IR_UP] = "llvm.ceil",
    };
    bool is_exact =
        (value->op == IR_FCONVERT || !ir_has(value, IR_FLOAT)) && value->type > value->operands[0]->type;
    if (value->op == IR_FROUND)
        return intrinsic(emitter, roundings[value->modifier], 1, operands);
    if (ir_ops[value->op].modifier == IR_MODIFIER_ROUNDING && value->modifier != IR_NEAREST && !is_exact)
        return round_directed(emitter, value, operands);
    switch (value->op) {
    case IR_FADD: return binary(emitter, LLVMFAdd, operands[0], operands[1]);
    case IR_FSUB: return binary(emitter, LLVMFSub, operands[0], operands[1]);
    case IR_FMUL: return binary(emitter, LLVMFMul, operands[0], operands[1]);
    case IR_FDIV: return binary(emitter, LLVMFDiv, operands[0], operands[1]);
    case IR_FMA: return intrinsic(emitter, "llvm.fma", 3, operands);
    case IR_FSQRT: return intrinsic(emitter, "llvm.sqrt", 1, operands);
    case IR_FRSQRT: return reciprocal_root(emitter, operands[0]);
    case IR_FNEG: return LLVMBuildFNeg(emitter->builder, operands[0], "");
    case IR_FABS: return intrinsic(emitter, "llvm.fabs", 1, operands);
    case IR_FMIN:
    case IR_FMAX: return extreme(emitter, value, operands);
    case IR_FFLUSH: return flush(emitter, operands[0]);
    case IR_FSATURATE: return saturate(emitter, operands[0]);
    /* IrRelation has the bits of LLVM's predicates. */
    case IR_FCOMPARE: return relate(emitter, (LLVMRealPredicate)value->modifier, operands[0], operands[1]);
    case IR_FTOS:
    case IR_FTOU: return to_integer(emitter, value, operands[0]);
    case IR_MATH: return call_sleef(emitter, value, operands);
    default: return convert(emitter, value, operands[0]);
    }
}
