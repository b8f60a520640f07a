/* The generators' arithmetic, in C, for <curand_kernel.h> and for the host library.
 *
 * Two of the generators are linear recurrences. To skip n steps, take x^n modulo the characteristic
 * polynomial: its coefficients say which sum of the next few states equals the state n steps ahead. A table
 * of jumps has such a polynomial for each value of each hexadecimal digit of n. The build computes the
 * tables. */
#ifndef DRYWARP_RANDOM_ARITHMETIC_H
#define DRYWARP_RANDOM_ARITHMETIC_H

#include <drywarp/qualifiers.h>
#include <stdint.h>

#if defined(__CUDA__) && !defined(__CUDA_ARCH__)
#define DRYWARP_JUMPS(name) 0 /* the host's side of a CUDA file runs none of this */
#else
#include <drywarp/random/jumps.h>
#define DRYWARP_JUMPS(name) DRYWARP_JUMPS_##name
#endif

#define DRYWARP_RANDOM static inline DRYWARP_UNSEEN __device__

#ifdef __cplusplus
namespace __drywarp {
#endif

/* ---- XORWOW (Marsaglia, "Xorshift RNGs", 2003): five words of xorshift, plus a counter ---- */

enum { XORWOW_INCREMENT = 362437 };
typedef uint32_t XorwowJumps[16][16][5];

DRYWARP_RANDOM void xorwow_seed(uint32_t words[5], uint32_t *counter, uint64_t seed) {
    uint32_t low = ((uint32_t)seed ^ 0xaad26b49u) * 1099087573u;
    uint32_t high = ((uint32_t)(seed >> 32) ^ 0xf7dcefddu) * 2591861531u;
    words[0] = 123456789 + low;
    words[1] = 362436069 ^ low;
    words[2] = 521288629 + high;
    words[3] = 88675123 ^ high;
    words[4] = 5783321 + low;
    *counter = 6615241 + low + high;
}

DRYWARP_RANDOM uint32_t xorwow_shift(uint32_t words[5]) {
    uint32_t oldest = words[0] ^ words[0] >> 2, newest = words[4];
    for (int i = 0; i < 4; i++)
        words[i] = words[i + 1];
    return words[4] = newest ^ newest << 4 ^ oldest ^ oldest << 1;
}

DRYWARP_RANDOM uint32_t xorwow_next(uint32_t words[5], uint32_t *counter) {
    *counter += XORWOW_INCREMENT;
    return xorwow_shift(words) + *counter;
}

/* No branch depends on a coefficient, so the lanes of a warp stay together. */
DRYWARP_RANDOM void xorwow_jump(uint32_t words[5], const XorwowJumps jumps, uint64_t distance) {
    for (int digit = 0; distance; digit++, distance >>= 4) {
        uint32_t sum[5] = {0, 0, 0, 0, 0};
#pragma GCC unroll 1
        for (int part = 0; part < 5; part++) {
            uint32_t coefficients = jumps[digit][distance & 15][part];
#pragma GCC unroll 4
            for (int bit = 0; bit < 32; bit++, coefficients >>= 1) {
                for (int i = 0; i < 5; i++)
                    sum[i] ^= words[i] & -(coefficients & 1);
                xorwow_shift(words);
            }
        }
        for (int i = 0; i < 5; i++)
            words[i] = sum[i];
    }
}

DRYWARP_RANDOM void xorwow_skip(uint32_t words[5], uint32_t *counter, uint64_t steps) {
    static const XorwowJumps jumps = {DRYWARP_JUMPS(XORWOW_STEPS)};
    xorwow_jump(words, jumps, steps);
    *counter += (uint32_t)steps * XORWOW_INCREMENT;
}

/* A subsequence has 2^67 steps, after which the counter is where it was. */
DRYWARP_RANDOM void xorwow_skip_subsequences(uint32_t words[5], uint64_t count) {
    static const XorwowJumps jumps = {DRYWARP_JUMPS(XORWOW_SUBSEQUENCES)};
    xorwow_jump(words, jumps, count);
}

/* ---- MRG32k3a (L'Ecuyer, Operations Research 47, 1999): two recurrences of three terms, oldest first ----
 */

#define DRYWARP_MRG_FIRST_MODULUS 4294967087u
#define DRYWARP_MRG_SECOND_MODULUS 4294944443u
typedef uint32_t MrgJumps[16][16][2][3];

/* A much smaller number with the same remainder, since the moduli lie just below 2^32. */
DRYWARP_RANDOM uint64_t mrg_fold(uint64_t value, uint32_t modulus) {
    return (value >> 32) * (uint32_t)-modulus + (uint32_t)value;
}

DRYWARP_RANDOM uint32_t mrg_reduce(uint64_t value, uint32_t modulus) {
    value = mrg_fold(mrg_fold(value, modulus), modulus);
    return (uint32_t)(value >= modulus ? value - modulus : value);
}

DRYWARP_RANDOM void mrg_seed(uint32_t first[3], uint32_t second[3], uint64_t seed) {
    uint64_t low = seed ? (uint32_t)seed ^ 0x55555555u : 1, high = seed ? (seed >> 32) ^ 0xaaaaaaaau : 1;
    for (int i = 0; i < 3; i++) {
        first[i] = mrg_reduce(12345 * (i == 1 ? high : low), DRYWARP_MRG_FIRST_MODULUS);
        second[i] = mrg_reduce(12345 * (i == 1 ? low : high), DRYWARP_MRG_SECOND_MODULUS);
    }
}

/* From 1 up to the first modulus. */
DRYWARP_RANDOM uint32_t mrg_next(uint32_t first[3], uint32_t second[3]) {
    const uint32_t one = DRYWARP_MRG_FIRST_MODULUS, two = DRYWARP_MRG_SECOND_MODULUS;
    uint32_t x = mrg_reduce((uint64_t)1403580 * first[1] + (uint64_t)810728 * (one - first[0]), one);
    uint32_t y = mrg_reduce((uint64_t)527612 * second[2] + (uint64_t)1370589 * (two - second[0]), two);
    first[0] = first[1], first[1] = first[2], first[2] = x;
    second[0] = second[1], second[1] = second[2], second[2] = y;
    return x > y ? x - y : x - y + one;
}

DRYWARP_RANDOM void mrg_jump(uint32_t first[3], uint32_t second[3], const MrgJumps jumps, uint64_t distance) {
    for (int digit = 0; distance; digit++, distance >>= 4) {
        uint64_t sums[2][3] = {{0, 0, 0}, {0, 0, 0}};
#pragma GCC unroll 3
        for (int power = 0; power < 3; power++) {
            uint64_t x = jumps[digit][distance & 15][0][power], y = jumps[digit][distance & 15][1][power];
            for (int i = 0; i < 3; i++) {
                sums[0][i] += mrg_fold(x * first[i], DRYWARP_MRG_FIRST_MODULUS);
                sums[1][i] += mrg_fold(y * second[i], DRYWARP_MRG_SECOND_MODULUS);
            }
            mrg_next(first, second);
        }
        for (int i = 0; i < 3; i++) {
            first[i] = mrg_reduce(sums[0][i], DRYWARP_MRG_FIRST_MODULUS);
            second[i] = mrg_reduce(sums[1][i], DRYWARP_MRG_SECOND_MODULUS);
        }
    }
}

DRYWARP_RANDOM void mrg_skip(uint32_t first[3], uint32_t second[3], uint64_t steps) {
    static const MrgJumps jumps = {DRYWARP_JUMPS(MRG_STEPS)};
    mrg_jump(first, second, jumps, steps);
}

/* Of 2^76 steps each. */
DRYWARP_RANDOM void mrg_skip_subsequences(uint32_t first[3], uint32_t second[3], uint64_t count) {
    static const MrgJumps jumps = {DRYWARP_JUMPS(MRG_SUBSEQUENCES)};
    mrg_jump(first, second, jumps, count);
}

/* Of 2^127 steps each. */
DRYWARP_RANDOM void mrg_skip_sequences(uint32_t first[3], uint32_t second[3], uint64_t count) {
    static const MrgJumps jumps = {DRYWARP_JUMPS(MRG_SEQUENCES)};
    mrg_jump(first, second, jumps, count);
}

/* Stretches a result of mrg_next over all 32 bits. */
DRYWARP_RANDOM uint32_t mrg_bits(uint32_t result) {
    return (uint32_t)(result * 1.000000048662);
}

DRYWARP_RANDOM double mrg_uniform(uint32_t result) {
    return result * 2.3283065498378288e-10;
}

/* ---- Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3", 2011)
 * ---- */

/* Turns a counter into four random words. */
DRYWARP_RANDOM void philox_scramble(uint32_t words[4], uint32_t key_low, uint32_t key_high) {
#pragma GCC unroll 10
    for (uint32_t turn = 0; turn < 10; turn++) {
        uint64_t first = (uint64_t)0xd2511f53u * words[0], second = (uint64_t)0xcd9e8d57u * words[2];
        words[0] = (uint32_t)(second >> 32) ^ words[1] ^ (key_low + turn * 0x9e3779b9u);
        words[1] = (uint32_t)second;
        words[2] = (uint32_t)(first >> 32) ^ words[3] ^ (key_high + turn * 0xbb67ae85u);
        words[3] = (uint32_t)first;
    }
}

/* ---- From bits to numbers above 0 and up to 1. The products are exact, so fusing them changes nothing. ----
 */

DRYWARP_RANDOM float float_of_word(uint32_t word) {
    return (float)word * (1.0f / (1ull << 32)) + 1.0f / (1ull << 33);
}

DRYWARP_RANDOM double double_of_word(uint32_t word) {
    return word * (1.0 / (1ull << 32)) + 1.0 / (1ull << 32);
}

DRYWARP_RANDOM double double_of_53_bits(uint64_t bits) {
    return (double)(int64_t)bits * (1.0 / (1ull << 53)) + 1.0 / (1ull << 54);
}

DRYWARP_RANDOM double double_of_two_words(uint32_t first, uint32_t second) {
    return double_of_53_bits(first ^ (uint64_t)second << 21);
}

/* The tails of the normal distribution are taken from the nearer end of the range, where numbers are dense.
 * This gives the distance of a value of so many bits from that end. */
DRYWARP_RANDOM uint64_t distance_from_end(uint64_t value, int bits) {
    return value > 1ull << (bits - 1) ? (1ull << bits) - 1 - value : value;
}

#ifdef __cplusplus
}
#endif

#endif
