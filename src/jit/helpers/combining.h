/* What an atomic operation makes of a word. It is inlined, so that a loop for one operation has no switch. */
#ifndef DRYWARP_JIT_COMBINING_H
#define DRYWARP_JIT_COMBINING_H

#include "ir/ir.h"

static inline float flushed(float number, bool flush) {
    return flush && __builtin_fabsf(number) < __FLT_MIN__ ? __builtin_copysignf(0, number) : number;
}

static inline uint64_t add_float_bits(uint64_t old, uint64_t operand, uint32_t size, bool flush) {
    union {
        uint64_t bits;
        uint32_t word;
        float single;
        double number;
    } sum = {old}, term = {operand};
    if (size == sizeof(double))
        sum.number += term.number;
    else
        sum.single = flushed(flushed(sum.single, flush) + flushed(term.single, flush), flush);
    return size == sizeof(double) ? sum.bits : sum.word;
}

/* For the operations up to IR_COMBINE_FADD, but not the exchanges. Both words are zero-extended. */
static inline __attribute__((always_inline)) uint64_t combine_words(IrCombine combine, uint32_t size,
                                                                    bool flush, uint64_t old,
                                                                    uint64_t operand) {
    bool is_signed_lower = sign_extend(old, 8 * size) < sign_extend(operand, 8 * size);
    switch (combine) {
    case IR_COMBINE_ADD: return old + operand;
    case IR_COMBINE_SMIN: return is_signed_lower ? old : operand;
    case IR_COMBINE_SMAX: return is_signed_lower ? operand : old;
    case IR_COMBINE_UMIN: return smaller(old, operand);
    case IR_COMBINE_UMAX: return larger(old, operand);
    case IR_COMBINE_AND: return old & operand;
    case IR_COMBINE_OR: return old | operand;
    case IR_COMBINE_XOR: return old ^ operand;
    case IR_COMBINE_INCREMENT: return old >= operand ? 0 : old + 1;
    case IR_COMBINE_DECREMENT: return old == 0 || old > operand ? operand : old - 1;
    default: return add_float_bits(old, operand, size, flush);
    }
}

#endif
