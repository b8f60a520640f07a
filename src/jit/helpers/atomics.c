/* Atomic operations. Every operation is a function of the old value, put in place by a
 * compare-and-swap of the hardware's, so that it is atomic against the instructions that compiled code uses
 * too. */
#include "jit/helpers/combining.h"
#include "jit/helpers/helpers.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* Up to 16 bytes of memory, which is little-endian. */
typedef unsigned __int128 Bits;

#ifdef __x86_64__
typedef long long Vector __attribute__((vector_size(16), may_alias));
#endif

/* ---- Memory ---- */

/* Returns what the memory held. The newer __atomic form would call a library that may take a lock for 16
 * bytes. */
JIT_WITH_WIDE_SWAP static Bits compare_and_swap(void *memory, uint32_t size, Bits expected, Bits desired) {
    switch (size) {
    case 2: return __sync_val_compare_and_swap((uint16_t *)memory, (uint16_t)expected, (uint16_t)desired);
    case 4: return __sync_val_compare_and_swap((uint32_t *)memory, (uint32_t)expected, (uint32_t)desired);
    case 8: return __sync_val_compare_and_swap((uint64_t *)memory, (uint64_t)expected, (uint64_t)desired);
    default: assert(size == 16); return __sync_val_compare_and_swap((Bits *)memory, expected, desired);
    }
}

static Bits load_wide(const void *memory) {
#ifdef __x86_64__
    /* Intel and AMD promise that CPUs with AVX do this in one piece, and polling then disturbs no other core.
     */
    if (__builtin_cpu_supports("avx")) {
        Vector vector;
        __asm__ volatile("movdqa %1, %0" : "=x"(vector) : "m"(*(const Vector *)memory) : "memory");
        return (Bits)vector;
    }
#endif
    return compare_and_swap((void *)memory, sizeof(Bits), 0, 0);
}

static Bits load(const void *memory, uint32_t size) {
    switch (size) {
    case 2: return __atomic_load_n((const uint16_t *)memory, __ATOMIC_ACQUIRE);
    case 4: return __atomic_load_n((const uint32_t *)memory, __ATOMIC_ACQUIRE);
    case 8: return __atomic_load_n((const uint64_t *)memory, __ATOMIC_ACQUIRE);
    default: assert(size == 16); return load_wide(memory);
    }
}

/* ---- Floats of 16 bits ---- */

enum { SHORT_SIGN = 0x8000, SHORT_NAN = 0x7FFF };

typedef struct {
    int fraction_bits;
    int lowest_exponent; /* of the smallest subnormal */
    unsigned infinity;
} Format;

static const Format half = {10, -24, 0x7C00}, bfloat = {7, -133, 0x7F80};

static double widen(Format format, unsigned bits) {
    unsigned magnitude = bits & ~SHORT_SIGN;
    if (magnitude > format.infinity)
        return NAN;
    unsigned exponent = magnitude >> format.fraction_bits;
    unsigned binades = exponent ? exponent - 1 : 0; /* above that of the subnormals */
    double number = magnitude == format.infinity ? INFINITY
                                                 : ldexp(magnitude - (binades << format.fraction_bits),
                                                         format.lowest_exponent + (int)binades);
    return bits & SHORT_SIGN ? -number : number;
}

/* A significand that rounds up to the next binade carries into the exponent. */
static unsigned narrow(Format format, double number) {
    unsigned sign = signbit(number) ? SHORT_SIGN : 0;
    if (!isfinite(number))
        return isnan(number) ? SHORT_NAN : sign | format.infinity;
    int binades = number != 0 ? ilogb(number) - format.fraction_bits - format.lowest_exponent : 0;
    binades = binades > 0 ? binades : 0;
    unsigned significand = (unsigned)rint(ldexp(fabs(number), -format.lowest_exponent - binades));
    unsigned magnitude = ((unsigned)binades << format.fraction_bits) + significand;
    return sign | (magnitude < format.infinity ? magnitude : format.infinity);
}

/* A double has more than twice the digits of either format, so rounding a sum twice does no harm. */
static unsigned combine_short_floats(IrCombine combine, unsigned old, unsigned operand) {
    Format format = combine >= IR_COMBINE_BFLOAT_ADD ? bfloat : half;
    double left = widen(format, old), right = widen(format, operand);
    if (combine == IR_COMBINE_HALF_ADD || combine == IR_COMBINE_BFLOAT_ADD)
        return narrow(format, left + right);
    if (isnan(left))
        return isnan(right) ? SHORT_NAN : operand;
    if (isnan(right))
        return old;
    bool old_is_lower = left < right || (left == right && old & SHORT_SIGN);
    return old_is_lower == (combine == IR_COMBINE_HALF_MIN || combine == IR_COMBINE_BFLOAT_MIN) ? old
                                                                                                : operand;
}

/* ---- Operations ---- */

static uint64_t combine_values(IrCombine combine, uint32_t size, bool flush, uint64_t old, uint64_t operand) {
    if (combine <= IR_COMBINE_FADD)
        return combine_words(combine, size, flush, old, operand);
    uint64_t packed = 0;
    for (unsigned shift = 0; shift < 8 * size; shift += 16)
        packed |=
            (uint64_t)combine_short_floats(combine, (uint16_t)(old >> shift), (uint16_t)(operand >> shift))
            << shift;
    return packed;
}

static Bits operand_at(const uint64_t *values, unsigned index, uint32_t size) {
    return size == sizeof(Bits) ? (Bits)values[2 * index + 1] << 64 | values[2 * index]
                                : values[index] & low_bits(8 * size);
}

static Bits update(void *memory, IrCombine combine, uint32_t size, bool flush, Bits operand) {
    assert(size < sizeof(Bits) || combine == IR_COMBINE_EXCHANGE);
    for (Bits old = load(memory, size);;) {
        Bits desired = combine == IR_COMBINE_EXCHANGE
                           ? operand
                           : combine_values(combine, size, flush, (uint64_t)old, (uint64_t)operand);
        Bits found = compare_and_swap(memory, size, old, desired);
        if (found == old)
            return old;
        old = found;
    }
}

void jit_atomic_lane(void *memory, uint32_t combine, uint32_t size, bool flush, uint64_t values[4]) {
    Bits operand = operand_at(values, 0, size);
    Bits old = combine == IR_COMBINE_COMPARE_EXCHANGE
                   ? compare_and_swap(memory, size, operand, operand_at(values, 1, size))
                   : update(memory, combine, size, flush, operand);
    values[0] = (uint64_t)old;
    if (size == sizeof(Bits))
        values[1] = (uint64_t)(old >> 64);
}
