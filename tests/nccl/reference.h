/* What NCCL's reductions must give, in plain C. An element is its bits, in the low end of a word. */
#pragma once

#include <math.h>
#include <nccl.h>
#include <stdint.h>

static const struct {
    int bits, fraction_bits; /* an integer has no fraction */
    uint64_t largest;        /* of a float, as bits */
} formats[ncclNumTypes] = {{8},
                           {8},
                           {32},
                           {32},
                           {64},
                           {64},
                           {16, 10, 0x7bff},
                           {32, 23, 0x7f7fffff},
                           {64, 52, 0x7fefffffffffffff},
                           {16, 7, 0x7f7f},
                           {8, 3, 0x7e},
                           {8, 2, 0x7b}};

static uint64_t sign_of(int type) {
    return 1ull << (formats[type].bits - 1);
}

static int bias_of(int type) {
    return (1 << (formats[type].bits - formats[type].fraction_bits - 2)) - 1;
}

static double value_of(int type, uint64_t bits) {
    int places = formats[type].fraction_bits, exponent = (int)((bits & (sign_of(type) - 1)) >> places);
    uint64_t digits = bits % (1ull << places) + (exponent ? 1ull << places : 0);
    return ldexp((double)digits, exponent + !exponent - bias_of(type) - places) *
           (bits & sign_of(type) ? -1 : 1);
}

/* The nearest element, found by bisection. Only those of 8 bits overflow in these tests, and they saturate.
 */
static uint64_t nearest(int type, double value) {
    uint64_t below = 0, above = formats[type].largest;
    while (above - below > 1) {
        uint64_t middle = below + (above - below) / 2;
        *(value_of(type, middle) <= fabs(value) ? &below : &above) = middle;
    }
    double down = fabs(value) - value_of(type, below), up = value_of(type, above) - fabs(value);
    return (down < up || (down == up && below % 2 == 0) ? below : above) |
           (signbit(value) ? sign_of(type) : 0);
}

/* Any integer, or a float from 1/32 to 8 with either sign. */
static uint64_t element(int type, uint64_t seed) {
    for (int round = 0; round < 2; round++)
        seed = (seed ^ seed >> 29 ^ 0x1234567) * 0x9e3779b97f4a7c15;
    uint64_t bits = seed >> (64 - formats[type].bits);
    int places = formats[type].fraction_bits;
    return places ? (bits & sign_of(type)) | (bias_of(type) - 5 + (bits >> places) % 8) << places |
                        bits % (1ull << places)
                  : bits;
}

static __int128 integer_of(int type, uint64_t bits) {
    return (__int128)bits - (type % 2 == 0 && bits & sign_of(type) ? (__int128)2 * sign_of(type) : 0);
}

static uint64_t apply(int type, int op, uint64_t left, uint64_t right) {
    if (formats[type].fraction_bits) {
        double a = value_of(type, left), b = value_of(type, right);
        return nearest(type, op == ncclProd  ? a * b
                             : op == ncclMax ? fmax(a, b)
                             : op == ncclMin ? fmin(a, b)
                                             : a + b);
    }
    if (op == ncclMax || op == ncclMin)
        return (integer_of(type, left) > integer_of(type, right)) == (op == ncclMax) ? left : right;
    return (op == ncclProd ? left * right : left + right) & (2 * sign_of(type) - 1);
}

static uint64_t input_of(int type, int rank, size_t index) {
    return element(type, index * 64 + rank);
}

static uint64_t factor_of(int type, int rank) {
    return element(type, ~(uint64_t)rank);
}

/* The op ncclNumOps multiplies by each rank's factor, and adds. */
static uint64_t reduction_of(int type, int op, int rank_count, size_t index) {
    uint64_t total = 0;
    for (int rank = 0; rank < rank_count; rank++) {
        uint64_t value = input_of(type, rank, index);
        if (op == ncclNumOps)
            value = apply(type, ncclProd, value, factor_of(type, rank));
        if (op == ncclAvg && formats[type].fraction_bits)
            value = apply(type, ncclProd, value, nearest(type, 1.0 / rank_count));
        total = rank ? apply(type, op, total, value) : value;
    }
    if (op == ncclAvg && !formats[type].fraction_bits)
        return (uint64_t)(integer_of(type, total) / rank_count) & (2 * sign_of(type) - 1);
    return total;
}
