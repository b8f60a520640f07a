/* Conversions between CUDA's types of numbers, and floats and doubles. The compiler vectorises every loop. */
#include "api/products/internal.h"

#include <math.h>
#include <string.h>

typedef struct {
    uint8_t size;
    bool is_complex;
    cudaDataType part; /* the type of a real part */
} Format;

static Format format_of(cudaDataType type) {
    static const Format formats[] = {
        [CUDA_R_64F] = {8, false, CUDA_R_64F},         [CUDA_C_64F] = {16, true, CUDA_R_64F},
        [CUDA_R_32F] = {4, false, CUDA_R_32F},         [CUDA_C_32F] = {8, true, CUDA_R_32F},
        [CUDA_R_16F] = {2, false, CUDA_R_16F},         [CUDA_C_16F] = {4, true, CUDA_R_16F},
        [CUDA_R_16BF] = {2, false, CUDA_R_16BF},       [CUDA_C_16BF] = {4, true, CUDA_R_16BF},
        [CUDA_R_8I] = {1, false, CUDA_R_8I},           [CUDA_C_8I] = {2, true, CUDA_R_8I},
        [CUDA_R_8U] = {1, false, CUDA_R_8U},           [CUDA_R_32I] = {4, false, CUDA_R_32I},
        [CUDA_R_8F_E4M3] = {1, false, CUDA_R_8F_E4M3}, [CUDA_R_8F_E5M2] = {1, false, CUDA_R_8F_E5M2},
    };
    return type < COUNT_OF(formats) ? formats[type] : (Format){0};
}

size_t element_size(cudaDataType type) {
    return format_of(type).size;
}

bool is_complex(cudaDataType type) {
    return format_of(type).is_complex;
}

/* ---- One number ---- */

enum { FRACTION_BITS = 23, BIAS = 127, MAGNITUDE_MASK = 0x7fffffff, INFINITY_BITS = 0x7f800000 };

typedef union {
    float value;
    uint32_t bits;
} Word;

static inline float float_of(uint32_t bits) {
    return (Word){.bits = bits}.value;
}

static inline uint32_t bits_of(float value) {
    return (Word){.value = value}.bits;
}

static inline float power_of_two(int exponent) {
    return float_of((uint32_t)(exponent + BIAS) << FRACTION_BITS);
}

/* A float with fewer bits of exponent than 8. */
typedef struct {
    int sign_position, fraction_bits, bias;
    uint32_t first_special; /* magnitudes from here on are an infinity or NaNs */
    uint32_t overflow;      /* what a number becomes that is too large */
} Small;

static const Small half = {15, 10, 15, 0x7c00, 0x7c00}, e5m2 = {7, 2, 15, 0x7c, 0x7b},
                   e4m3 = {7, 3, 7, 0x7f, 0x7e};

static inline float widen_small(uint32_t bits, Small format) {
    uint32_t magnitude = bits & ((1U << format.sign_position) - 1);
    uint32_t shifted = magnitude << (FRACTION_BITS - format.fraction_bits);
    uint32_t normal = shifted + ((uint32_t)(BIAS - format.bias) << FRACTION_BITS);
    float subnormal = (float)(int32_t)magnitude * power_of_two(1 - format.bias - format.fraction_bits);
    uint32_t finite = magnitude >> format.fraction_bits ? normal : bits_of(subnormal);
    uint32_t wide = magnitude < format.first_special ? finite : shifted | INFINITY_BITS;
    return float_of(wide | bits >> format.sign_position << 31);
}

static inline uint32_t shift_to_nearest_even(uint32_t bits, int count) {
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

static inline uint32_t narrow_small(float value, Small format) {
    uint32_t magnitude = bits_of(value) & MAGNITUDE_MASK;
    uint32_t normal = shift_to_nearest_even(magnitude - ((uint32_t)(BIAS - format.bias) << FRACTION_BITS),
                                            FRACTION_BITS - format.fraction_bits);
    /* The last place of this number is that of the subnormals, so adding it rounds to them. */
    float anchor = power_of_two(FRACTION_BITS + 1 - format.bias - format.fraction_bits);
    uint32_t subnormal = bits_of(float_of(magnitude) + anchor) - bits_of(anchor);
    uint32_t narrow = magnitude < bits_of(power_of_two(1 - format.bias)) ? subnormal : normal;
    narrow =
        (narrow < format.overflow ? narrow : format.overflow) | bits_of(value) >> 31 << format.sign_position;
    return magnitude > INFINITY_BITS ? (1U << format.sign_position) - 1 : narrow;
}

static inline uint32_t narrow_bf16(float value) {
    return isnan(value) ? 0x7fff : shift_to_nearest_even(bits_of(value), 16);
}

static inline float round_tf32(float value) {
    return isnan(value) ? value : float_of(shift_to_nearest_even(bits_of(value), 13) << 13);
}

static inline int32_t narrow_integer(double value, double lowest, double highest) {
    return isnan(value) ? 0 : (int32_t)rint(value < lowest ? lowest : value > highest ? highest : value);
}

/* ---- Runs of numbers ---- */

#define CONVERT(To, From, expression)                                                                        \
    for (size_t i = 0; i < count; i++) {                                                                     \
        From x = ((const From *)from)[i];                                                                    \
        ((To *)to)[i] = (To)(expression);                                                                    \
    }                                                                                                        \
    return

VECTORIZED void widen_to_floats(float *to, const void *from, cudaDataType type, size_t count) {
    count <<= is_complex(type);
    switch (format_of(type).part) {
    case CUDA_R_16F: CONVERT(float, uint16_t, widen_small(x, half));
    case CUDA_R_16BF: CONVERT(float, uint16_t, float_of((uint32_t)x << 16));
    case CUDA_R_8F_E4M3: CONVERT(float, uint8_t, widen_small(x, e4m3));
    case CUDA_R_8F_E5M2: CONVERT(float, uint8_t, widen_small(x, e5m2));
    case CUDA_R_8I: CONVERT(float, int8_t, x);
    case CUDA_R_8U: CONVERT(float, uint8_t, x);
    default: memcpy(to, from, count * element_size(format_of(type).part));
    }
}

VECTORIZED void round_to_tf32(float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = round_tf32(values[i]);
}

VECTORIZED void widen_to_doubles(double *to, const void *from, cudaDataType type, size_t count) {
    float floats[2 * LONGEST_RUN];
    count <<= is_complex(type);
    switch (format_of(type).part) {
    case CUDA_R_64F: CONVERT(double, double, x);
    case CUDA_R_32I: CONVERT(double, int32_t, x);
    case CUDA_R_32F: break;
    default: widen_to_floats(floats, from, format_of(type).part, count); from = floats;
    }
    CONVERT(double, float, x);
}

/* A GPU has these numbers as floats, so the narrow types are rounded twice there too. */
VECTORIZED void narrow_doubles(void *to, const double *from, cudaDataType type, size_t count) {
    count <<= is_complex(type);
    switch (format_of(type).part) {
    case CUDA_R_32F: CONVERT(float, double, x);
    case CUDA_R_16F: CONVERT(uint16_t, double, narrow_small((float)x, half));
    case CUDA_R_16BF: CONVERT(uint16_t, double, narrow_bf16((float)x));
    case CUDA_R_8F_E4M3: CONVERT(uint8_t, double, narrow_small((float)x, e4m3));
    case CUDA_R_8F_E5M2: CONVERT(uint8_t, double, narrow_small((float)x, e5m2));
    case CUDA_R_8I: CONVERT(int8_t, double, narrow_integer((float)x, INT8_MIN, INT8_MAX));
    case CUDA_R_8U: CONVERT(uint8_t, double, narrow_integer((float)x, 0, UINT8_MAX));
    case CUDA_R_32I: CONVERT(int32_t, double, narrow_integer(x, INT32_MIN, INT32_MAX));
    default: CONVERT(double, double, x);
    }
}
