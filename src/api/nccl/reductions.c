/* The data types and their arithmetic. As on a GPU, every single result is rounded to the type. */
#include "api/nccl/internal.h"

#include <math.h>
#include <string.h>

/* ---- Floats of 8 and 16 bits ---- */

typedef struct {
    int fraction_bits, bias;
    uint32_t sign, largest, infinity; /* as bits; a format without infinity has 0 */
    bool saturates;
} Format;

static const Format half = {10, 15, 0x8000, 0x7bff, 0x7c00}, bfloat = {7, 127, 0x8000, 0x7f7f, 0x7f80},
                    e4m3 = {3, 7, 0x80, 0x7e, 0, true}, e5m2 = {2, 15, 0x80, 0x7b, 0x7c, true};

typedef union {
    uint32_t bits;
    float value;
} Single;

static inline float power_of_two(int exponent) {
    return (Single){(uint32_t)(exponent + 127) << 23}.value;
}

static inline float widen(Format format, uint32_t bits) {
    uint32_t magnitude = bits & (format.sign - 1);
    float value = magnitude <= format.largest ? (Single){magnitude << (23 - format.fraction_bits)}.value *
                                                    power_of_two(127 - format.bias)
                  : magnitude == format.infinity ? INFINITY
                                                 : NAN;
    return bits & format.sign ? -value : value;
}

static inline uint32_t narrow(Format format, float value) {
    if (isnan(value))
        return format.sign - 1;
    int dropped = 23 - format.fraction_bits;
    Single magnitude = {.value = fabsf(value)};
    uint32_t bits = 0;
    if (magnitude.value < power_of_two(1 - format.bias)) {
        /* The sum's last place is the format's least value, so the addition does the rounding. */
        Single offset = {.value = power_of_two(1 - format.bias + dropped)};
        bits = (Single){.value = magnitude.value + offset.value}.bits - offset.bits;
    } else {
        uint32_t rebased = magnitude.bits - ((uint32_t)(127 - format.bias) << 23);
        bits = (rebased + (1U << (dropped - 1)) - 1 + (rebased >> dropped & 1)) >> dropped;
    }
    return smaller(bits, format.saturates ? format.largest : format.infinity) |
           (signbit(value) ? format.sign : 0);
}

/* A GPU has one NaN of 32 bits. */
static inline float canonical(float value) {
    return isnan(value) ? (Single){INT32_MAX}.value : value;
}

/* ---- Loops ---- */

/* A NaN loses to a number. */
#define GREATER(a, b) ((a) > (b) || isnan((double)(b)) ? (a) : (b))
#define LESSER(a, b) ((a) < (b) || isnan((double)(b)) ? (a) : (b))

#define EACH_ELEMENT(Wide, LOAD, STORE, second, result)                                                      \
    for (size_t i = 0; i < count; i++) {                                                                     \
        Wide a = LOAD(out[i]), b = LOAD(second);                                                             \
        out[i] = STORE(result);                                                                              \
    }

/* Defines combine_NAME and scale_NAME. Elements are compared as `Wide`, and added and multiplied as `Ring`.
 */
#define ARITHMETIC(name, Stored, Wide, Ring, LOAD, STORE)                                                    \
    typedef Stored Element_##name;                                                                           \
    static void combine_##name(ncclRedOp_t op, void *total, const void *values, size_t count) {              \
        Element_##name *restrict out = total;                                                                \
        const Element_##name *restrict in = values;                                                          \
        if (op == ncclProd)                                                                                  \
            EACH_ELEMENT(Ring, LOAD, STORE, in[i], (a) * (b))                                                \
        else if (op == ncclMax)                                                                              \
            EACH_ELEMENT(Wide, LOAD, STORE, in[i], GREATER(a, b))                                            \
        else if (op == ncclMin)                                                                              \
            EACH_ELEMENT(Wide, LOAD, STORE, in[i], LESSER(a, b))                                             \
        else                                                                                                 \
            EACH_ELEMENT(Ring, LOAD, STORE, in[i], a + b)                                                    \
    }                                                                                                        \
    static void scale_##name(void *values, const void *factor, size_t count) {                               \
        Element_##name *out = values, scalar;                                                                \
        memcpy(&scalar, factor, sizeof scalar);                                                              \
        EACH_ELEMENT(Ring, LOAD, STORE, scalar, (a) * (b))                                                   \
    }

/* These two add divide_NAME. */
#define INTEGER(name, Stored, Ring)                                                                          \
    ARITHMETIC(name, Stored, Stored, Ring, (Stored), (Stored))                                               \
    static void divide_##name(void *values, int divisor, size_t count) {                                     \
        for (Element_##name *out = values; count--; out++)                                                   \
            *out = (Stored)(*out / divisor);                                                                 \
    }
#define FLOAT(name, Stored, Wide, LOAD, STORE)                                                               \
    ARITHMETIC(name, Stored, Wide, Wide, LOAD, STORE)                                                        \
    static void divide_##name(void *values, int divisor, size_t count) {                                     \
        scale_##name(values, &(Stored){STORE((Wide)1 / (Wide)divisor)}, count);                              \
    }

#define LOAD_HALF(bits) widen(half, bits)
#define STORE_HALF(value) narrow(half, value)
#define LOAD_BFLOAT(bits) widen(bfloat, bits)
#define STORE_BFLOAT(value) narrow(bfloat, value)
#define LOAD_E4M3(bits) widen(e4m3, bits)
#define STORE_E4M3(value) narrow(e4m3, value)
#define LOAD_E5M2(bits) widen(e5m2, bits)
#define STORE_E5M2(value) narrow(e5m2, value)

INTEGER(ncclInt8, int8_t, uint8_t)
INTEGER(ncclUint8, uint8_t, uint8_t)
INTEGER(ncclInt32, int32_t, uint32_t)
INTEGER(ncclUint32, uint32_t, uint32_t)
INTEGER(ncclInt64, int64_t, uint64_t)
INTEGER(ncclUint64, uint64_t, uint64_t)
FLOAT(ncclFloat16, uint16_t, float, LOAD_HALF, STORE_HALF)
FLOAT(ncclFloat32, float, float, (float), canonical)
FLOAT(ncclFloat64, double, double, (double), (double))
FLOAT(ncclBfloat16, uint16_t, float, LOAD_BFLOAT, STORE_BFLOAT)
FLOAT(ncclFloat8e4m3, uint8_t, float, LOAD_E4M3, STORE_E4M3)
FLOAT(ncclFloat8e5m2, uint8_t, float, LOAD_E5M2, STORE_E5M2)

#define TYPE(name)                                                                                           \
    [name] = {#name,        sizeof(Element_##name), combine_##name,                                          \
              scale_##name, divide_##name,          (name) >= ncclFloat16}
const DataType data_types[ncclNumTypes] = {
    TYPE(ncclInt8),    TYPE(ncclUint8),    TYPE(ncclInt32),      TYPE(ncclUint32),
    TYPE(ncclInt64),   TYPE(ncclUint64),   TYPE(ncclFloat16),    TYPE(ncclFloat32),
    TYPE(ncclFloat64), TYPE(ncclBfloat16), TYPE(ncclFloat8e4m3), TYPE(ncclFloat8e5m2),
};
