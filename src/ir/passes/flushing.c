/* Flushing subnormals. Done explicitly, it costs several operations for each one of the program. So a kernel
 * that flushes everywhere, as under --use_fast_math, leaves it to the CPU's own mode. */
#include "ir/passes/passes.h"

#include <math.h>

/* ---- Explicitly ---- */

/* The operands, as a mask, whose doubling doubles the result; 0 if plain flushing is exact. A sum that is
 * subnormal was not rounded, and one with a sizeable addend is never subnormal. */
static unsigned scaling_operands(const IrValue *result) {
    if (result->op == IR_FMA) {
        const IrValue *addend = result->operands[2];
        return addend->op == IR_CONSTANT && fabsf(ir_constant_as_float(addend)) >= 0x1p-64F ? 0 : 6;
    }
    return result->op == IR_FMUL ? 2 : result->op == IR_FDIV || result->op == IR_FCONVERT;
}

/* Twice the result has all its bits where it matters, so it tells whether the result is too small. */
static void lower_underflow(IrValue *flush) {
    IrValue *result = ir_resolve(flush->operands[0]), *operands[3] = {0};
    unsigned scaled = scaling_operands(result);
    if (!scaled) {
        flush->op = IR_FFLUSH;
        return;
    }
    IrBuilder builder = ir_before(flush);
    for (uint32_t index = 0; index < result->operand_count; index++) {
        IrValue *operand = result->operands[index];
        operands[index] = scaled >> index & 1 ? ir_binary(&builder, IR_FADD, operand, operand) : operand;
    }
    IrValue *twice =
        ir_with(ir_build(&builder, result->op, IR_B32, result->operand_count, operands), result->modifier);
    IrValue *is_tiny =
        ir_binary_constant(&builder, IR_EQ, ir_binary_constant(&builder, IR_AND, twice, 0x7F000000), 0);
    IrValue *zero = ir_binary_constant(&builder, IR_AND, result, UINT32_C(1) << 31);
    ir_replace(flush, ir_ternary(&builder, IR_SELECT, is_tiny, zero, result));
}

/* ---- By the CPU ---- */

/* An integer times a normal number, as in the reduction of a large angle that every `sinf` holds. */
static bool scales_integer(const IrValue *product) {
    unsigned side = product->operands[1]->op == IR_CONSTANT;
    const IrValue *factor = product->operands[side], *integer = product->operands[!side];
    return factor->op == IR_CONSTANT && factor->immediate << 1 >> 53 &&
           (integer->op == IR_STOF || integer->op == IR_UTOF);
}

/* The mode would also reach the error terms of directed roundings, atomics and the device's services. */
static bool needs_subnormals(const IrValue *value) {
    if (value->op == IR_ATOMIC)
        return value->modifier >= IR_COMBINE_FADD &&
               (value->modifier != IR_COMBINE_FADD || value->type != IR_B32 || value->space != IR_GLOBAL);
    if (value->op == IR_FMUL && value->type == IR_B64 && !scales_integer(value))
        return true;
    return value->op == IR_SERVICE || value->op == IR_COLLECTIVE ||
           (ir_is_directed(value) && !ir_is_bounded_fma(value));
}

/* An operation that flushes its operands and its result in that mode. LLVM would drop one with a neutral
 * operand. */
static bool flushes_by_itself(const IrValue *value) {
    static const bool arithmetic[IR_OP_COUNT] = {
        [IR_FADD] = true, [IR_FSUB] = true,  [IR_FMUL] = true,     [IR_FDIV] = true,
        [IR_FMA] = true,  [IR_FSQRT] = true, [IR_FCOMPARE] = true,
    };
    if (!arithmetic[value->op])
        return false;
    unsigned constants = 0;
    for (uint32_t index = 0; index < value->operand_count; index++) {
        const IrValue *operand = value->operands[index];
        if (operand->op != IR_CONSTANT)
            continue;
        float size = fabsf(ir_constant_as_float(operand));
        bool is_term = value->op == IR_FADD || value->op == IR_FSUB;
        if (++constants == value->operand_count ||
            (value->op != IR_FCOMPARE && value->op != IR_FMA && size == (is_term ? 0 : 1)))
            return false;
    }
    return true;
}

static void leave_to_mode(IrValue *value) {
    if ((value->op == IR_FFLUSH || value->op == IR_FUNDERFLOW) && flushes_by_itself(value->operands[0]))
        ir_replace(value, value->operands[0]);
    for (uint32_t index = 0; index < value->operand_count && flushes_by_itself(value); index++)
        if (value->operands[index]->op == IR_FFLUSH)
            value->operands[index] = value->operands[index]->operands[0];
}

bool ir_lower_flushes(IrFunction *function) {
    IrModule *module = function->module;
    bool flushes = false;
    IR_EACH_VALUE_IN (value, function) {
        flushes |= value->op == IR_FFLUSH || value->op == IR_FUNDERFLOW;
        module->may_flush &= !needs_subnormals(value);
    }
    module->may_flush &= flushes;
    IR_EACH_VALUE_IN (value, function) {
        if (module->may_flush)
            leave_to_mode(value);
        if (value->op == IR_FUNDERFLOW && !value->replacement)
            lower_underflow(value);
    }
    ir_apply_replacements(function);
    return flushes;
}
