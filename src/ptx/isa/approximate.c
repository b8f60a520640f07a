/* The approximate instructions. CUDA's maths library is built on them, so they are inline and free of
 * branches. Each is within the manual's error bound, and exact where a power of two makes that possible.
 *
 * The polynomials are minimax fits, with their lowest coefficient first. */
#include "ptx/isa/isa.h"

#include <float.h>
#include <math.h>

enum { FRACTION_BITS = 23 };

/* Added to a small number, this rounds it to a whole one, which the low bits of the sum then hold. */
#define ROUNDER 0x1.8p23

static IrValue *with_number(IrBuilder *ir, IrOp op, IrValue *value, double number) {
    return ir_binary(ir, op, value, ir_float_constant(ir, value->type, number));
}

static IrValue *override_number(IrBuilder *ir, IrValue *condition, double number, IrValue *value) {
    return build_select(ir, condition, ir_float_constant(ir, value->type, number), value);
}

static IrValue *polynomial(IrBuilder *ir, IrValue *x, const double *coefficients, size_t count) {
    IrValue *sum = ir_float_constant(ir, IR_B32, coefficients[--count]);
    while (count--)
        sum = ir_ternary(ir, IR_FMA, sum, x, ir_float_constant(ir, IR_B32, coefficients[count]));
    return sum;
}

/* ---- Exponentials and logarithms ---- */

/* 2^x for x from -126 on; below that the result is meaningless. NaN gives infinity. */
static IrValue *normal_power(IrBuilder *ir, IrValue *x) {
    static const double power[] = {
        1, 0.693147182, 0.240226477, 0.0555035956, 0.00961849932, 0.00133909704, 0.000153293106};
    x = build_select(ir, build_compare_number(ir, IR_LESS, x, 128), x, ir_float_constant(ir, IR_B32, 128));
    IrValue *whole = with_number(ir, IR_FADD, x, ROUNDER);
    IrValue *fraction = ir_binary(ir, IR_FSUB, x, with_number(ir, IR_FSUB, whole, ROUNDER));
    IrValue *significand = polynomial(ir, fraction, power, COUNT_OF(power));
    return ir_binary(ir, IR_ADD, significand, ir_binary_constant(ir, IR_SHL, whole, FRACTION_BITS));
}

static IrValue *power_of_two(Instruction *self) {
    IrBuilder *ir = self->ir;
    IrValue *x = self->a;
    IrValue *is_tiny = build_compare_number(ir, IR_LESS, x, self->type == TYPE_F16 ? -24 : -126);
    IrValue *result = NULL;
    if (isa_has(self, MOD_FTZ) || self->type == TYPE_F16) {
        result = build_override(ir, is_tiny, 0, normal_power(ir, x));
    } else {
        /* Results that are plainly zero skip the last product: underflow is slow on some CPUs. */
        result = normal_power(ir, build_select(ir, is_tiny, with_number(ir, IR_FADD, x, 64), x));
        result = build_override(ir, build_compare_number(ir, IR_LESS, x, -151), 0, result);
        IrValue *scale = override_number(ir, is_tiny, 0x1p-64, ir_float_constant(ir, IR_B32, 1));
        result = ir_binary(ir, IR_FMUL, result, scale);
    }
    return build_override(ir, build_is_nan(ir, x), INT32_MAX, result);
}

static IrValue *logarithm(Instruction *self) {
    static const double quotient[] = {1.44269502,   -0.721347213, 0.480908692,  -0.360714853, 0.28797555,
                                      -0.238715336, 0.21495305,   -0.208626822, 0.129542336};
    enum { ROOT_OF_HALF = 0x3F3504F3, LIFT = 24 };
    IrBuilder *ir = self->ir;
    IrValue *x = self->a;
    IrValue *is_tiny =
        isa_has(self, MOD_FTZ) ? ir_constant(ir, IR_B1, 0) : build_compare_number(ir, IR_LESS, x, FLT_MIN);
    IrValue *normal = build_select(ir, is_tiny, with_number(ir, IR_FMUL, x, 1 << LIFT), x);
    /* Split off the exponent that leaves a significand between the roots of 1/2 and 2. */
    IrValue *exponent =
        ir_binary_constant(ir, IR_ASHR, ir_binary_constant(ir, IR_SUB, normal, ROOT_OF_HALF), FRACTION_BITS);
    IrValue *significand =
        ir_binary(ir, IR_SUB, normal, ir_binary_constant(ir, IR_SHL, exponent, FRACTION_BITS));
    exponent = build_select(ir, is_tiny, ir_binary_constant(ir, IR_SUB, exponent, LIFT), exponent);
    IrValue *excess = with_number(ir, IR_FSUB, significand, 1);
    IrValue *factor = polynomial(ir, excess, quotient, COUNT_OF(quotient));
    IrValue *result = ir_ternary(ir, IR_FMA, excess, factor, ir_convert(ir, IR_STOF, IR_B32, exponent));
    result = override_number(ir, build_compare_number(ir, IR_EQUAL, x, INFINITY), INFINITY, result);
    result = override_number(ir, build_compare_number(ir, IR_EQUAL, x, 0), -INFINITY, result);
    return build_override(ir, build_compare_number(ir, IR_LESS | IR_UNORDERED, x, 0), INT32_MAX, result);
}

static IrValue *hyperbolic_tangent(Instruction *self) {
    static const double near_zero[] = {1, -0.33328265, 0.132067189, -0.0447895899};
    IrBuilder *ir = self->ir;
    IrValue *x = ir_unary(ir, IR_FABS, self->a);
    IrValue *series = polynomial(ir, ir_binary(ir, IR_FMUL, x, x), near_zero, COUNT_OF(near_zero));
    IrValue *divisor =
        with_number(ir, IR_FADD, normal_power(ir, with_number(ir, IR_FMUL, x, 2 * M_LOG2E)), 1);
    IrValue *far =
        with_number(ir, IR_FADD, ir_binary(ir, IR_FDIV, ir_float_constant(ir, IR_B32, -2), divisor), 1);
    IrValue *is_far = build_compare_number(ir, IR_GREATER, x, 0.5);
    return build_copy_sign(ir, build_select(ir, is_far, far, ir_binary(ir, IR_FMUL, x, series)), self->a);
}

/* ---- Sines ---- */

/* Splits |x| / pi into a whole number and a rest of at most 1/2. Returns the rest; `sign` gets the whole
 * number's parity in its top bit. A huge x has lost its phase, and counts as zero. */
static IrValue *reduce_angle(IrBuilder *ir, IrValue *x, IrValue **sign) {
    const double high = (float)M_1_PI;
    x = ir_unary(ir, IR_FABS, x);
    x = build_select(ir, build_compare_number(ir, IR_LESS, x, 0x1p23), x, ir_binary(ir, IR_FSUB, x, x));
    IrValue *factor = ir_float_constant(ir, IR_B32, high);
    IrValue *whole = ir_ternary(ir, IR_FMA, x, factor, ir_float_constant(ir, IR_B32, ROUNDER));
    *sign = ir_binary_constant(ir, IR_SHL, whole, 31);
    IrValue *negated = ir_binary(ir, IR_FSUB, ir_float_constant(ir, IR_B32, ROUNDER), whole);
    IrValue *rest = ir_ternary(ir, IR_FMA, x, factor, negated);
    return ir_ternary(ir, IR_FMA, x, ir_float_constant(ir, IR_B32, M_1_PI - high), rest);
}

/* With or without `.ftz`, the hardware takes a subnormal angle as zero. */
static IrValue *sine(Instruction *self) {
    static const double quotient[] = {3.14159274, -5.16772032, 2.55025911, -0.599367023, 0.0796946436};
    IrBuilder *ir = self->ir;
    IrValue *sign = NULL;
    IrValue *rest = reduce_angle(ir, ir_unary(ir, IR_FFLUSH, self->a), &sign);
    IrValue *factor = polynomial(ir, ir_binary(ir, IR_FMUL, rest, rest), quotient, COUNT_OF(quotient));
    IrValue *magnitude = ir_binary(ir, IR_FMUL, ir_unary(ir, IR_FABS, rest), factor);
    /* Rounding may overshoot, and callers count on a sine of at most 1. */
    magnitude = override_number(ir, build_compare_number(ir, IR_GREATER, magnitude, 1), 1, magnitude);
    return build_copy_sign(ir, magnitude, ir_binary(ir, IR_XOR, sign, ir_binary(ir, IR_XOR, self->a, rest)));
}

static IrValue *cosine(Instruction *self) {
    static const double even[] = {1, -4.93479538, 4.05844784, -1.33206832, 0.220024213};
    IrBuilder *ir = self->ir;
    IrValue *sign = NULL;
    IrValue *rest = reduce_angle(ir, self->a, &sign);
    return ir_binary(ir, IR_XOR, polynomial(ir, ir_binary(ir, IR_FMUL, rest, rest), even, COUNT_OF(even)),
                     sign);
}

/* ---- Quotients and roots ---- */

/* The hardware multiplies by a reciprocal, which is zero for a divisor above 2^126. */
static IrValue *quick_quotient(Instruction *self) {
    IrBuilder *ir = self->ir;
    IrValue *is_huge = build_compare_number(ir, IR_GREATER, ir_unary(ir, IR_FABS, self->b), 0x1p126);
    IrValue *infinity = build_copy_sign(ir, ir_float_constant(ir, IR_B32, INFINITY), self->b);
    return ir_binary(ir, IR_FDIV, self->a, build_select(ir, is_huge, infinity, self->b));
}

enum { OF_ROOT = 1 };

static IrValue *reciprocal(Instruction *self) {
    IrValue *divisor = self->argument == OF_ROOT ? ir_unary(self->ir, IR_FSQRT, self->a) : self->a;
    return ir_binary(self->ir, IR_FDIV, ir_float_constant(self->ir, divisor->type, 1), divisor);
}

/* These read and write only the upper word of an f64. */
static IrValue *coarse_reciprocal(Instruction *self) {
    const uint64_t upper = ~low_bits(32);
    IrBuilder *ir = self->ir;
    self->a = ir_unary(ir, IR_FFLUSH, ir_binary_constant(ir, IR_AND, self->a, upper));
    IrValue *result = reciprocal(self);
    IrValue *rounded =
        ir_binary_constant(ir, IR_AND, ir_binary_constant(ir, IR_ADD, result, 1U << 31), upper);
    return build_override(ir, build_is_nan(ir, result), INT64_MAX & upper, ir_unary(ir, IR_FFLUSH, rounded));
}

enum { PLAIN = FORM_APPROXIMATE | FORM_FLOAT, UNFLUSHED = PLAIN | FORM_OWN_FLUSH };

static const Form forms[] = {
    {"ex2.approx{.ftz}.f32", "d, a", power_of_two, UNFLUSHED},
    {"ex2.approx.half", "d, a", power_of_two, UNFLUSHED},
    {"ex2.approx.ftz.bfloat", "d, a", power_of_two, UNFLUSHED},
    {"lg2.approx{.ftz}.f32", "d, a", logarithm, PLAIN},
    {"tanh.approx.f32|half|bfloat", "d, a", hyperbolic_tangent, PLAIN},
    {"sin.approx{.ftz}.f32", "d, a", sine, UNFLUSHED},
    {"cos.approx{.ftz}.f32", "d, a", cosine, UNFLUSHED},
    {"div.approx{.ftz}.f32", "d, a, b", quick_quotient, PLAIN},
    {"div.full{.ftz}.f32", "d, a, b", isa_apply, PLAIN, IR_FDIV},
    {"rcp.approx{.ftz}.f32", "d, a", reciprocal, PLAIN},
    {"rcp.approx.ftz.f64", "d, a", coarse_reciprocal, UNFLUSHED},
    {"sqrt.approx{.ftz}.f32", "d, a", isa_apply, PLAIN, IR_FSQRT},
    {"rsqrt.approx{.ftz}.f32", "d, a", isa_apply, PLAIN, IR_FRSQRT},
    {"rsqrt.approx.f64", "d, a", reciprocal, PLAIN, OF_ROOT},
    {"rsqrt.approx.ftz.f64", "d, a", coarse_reciprocal, UNFLUSHED, OF_ROOT},
};

const Family isa_approximate = {"Approximate arithmetic", forms, COUNT_OF(forms)};
