/* Turns a generator's words into values of a distribution. SLEEF supplies the functions, in vectors of the 16
 * bytes that every machine has. */
#include "api/rand/rand.h"

#include <math.h>
#include <sleef.h>
#include <string.h>

typedef float Floats __attribute__((vector_size(16)));
typedef double Doubles __attribute__((vector_size(16)));

/* With room to round the count up to two vectors. */
typedef union {
    uint32_t words[BATCH];
    float floats[BATCH];
    double doubles[BATCH];
    Floats float_vectors[BATCH / 4];
    Doubles double_vectors[BATCH / 2];
} Batch;

static uint64_t long_at(const uint32_t *words, size_t index) {
    return words[2 * index] | (uint64_t)words[2 * index + 1] << 32;
}

static double twister_uniform(uint32_t word) {
    return (word + 0.5) * 0x1p-32;
}

#define EACH_VALUE for (size_t i = 0; i < count; i++)

VECTORISED static void make_uniform_floats(Source source, const uint32_t *words, size_t count,
                                           float *values) {
    if (source == SOURCE_MRG)
        EACH_VALUE values[i] = (float)mrg_uniform(words[i]);
    else if (source == SOURCE_TWISTER)
        EACH_VALUE values[i] = (float)twister_uniform(words[i]);
    else if (source == SOURCE_LONGS)
        EACH_VALUE values[i] = float_of_word(words[2 * i + 1]);
    else
        EACH_VALUE values[i] = float_of_word(words[i]);
}

VECTORISED static void make_uniform_doubles(Source source, const uint32_t *words, size_t count,
                                            double *values) {
    switch (source) {
    case SOURCE_PAIRS: EACH_VALUE values[i] = double_of_two_words(words[2 * i], words[2 * i + 1]); break;
    case SOURCE_MRG: EACH_VALUE values[i] = mrg_uniform(words[i]); break;
    case SOURCE_WORDS: EACH_VALUE values[i] = double_of_word(words[i]); break;
    case SOURCE_TWISTER: EACH_VALUE values[i] = twister_uniform(words[i]); break;
    case SOURCE_LONGS: EACH_VALUE values[i] = double_of_53_bits(long_at(words, i) >> 11); break;
    }
}

VECTORISED static void make_mrg_bits(const uint32_t *words, size_t count, uint32_t *values) {
    EACH_VALUE values[i] = mrg_bits(words[i]);
}

/* ---- Normal values in pairs, from uniform ones, by the transform of Box and Muller ---- */

static void pair_floats(Floats *vectors, size_t count) {
    for (; count > 0; count -= smaller(count, 8), vectors += 2) {
        Floats sizes = __builtin_shufflevector(vectors[0], vectors[1], 0, 2, 4, 6);
        Floats turns = __builtin_shufflevector(vectors[0], vectors[1], 1, 3, 5, 7);
        Floats radii = Sleef_sqrtf4(-2 * Sleef_logf4_u10(sizes));
        __auto_type circle = Sleef_sincospif4_u35(2 * turns);
        Floats sines = radii * circle.x, cosines = radii * circle.y;
        vectors[0] = __builtin_shufflevector(sines, cosines, 0, 4, 1, 5);
        vectors[1] = __builtin_shufflevector(sines, cosines, 2, 6, 3, 7);
    }
}

static void pair_doubles(Doubles *vectors, size_t count) {
    for (; count > 0; count -= smaller(count, 4), vectors += 2) {
        Doubles radii = Sleef_sqrtd2(-2 * Sleef_logd2_u10((Doubles){vectors[0][0], vectors[1][0]}));
        __auto_type circle = Sleef_sincospid2_u35(2 * (Doubles){vectors[0][1], vectors[1][1]});
        for (int i = 0; i < 2; i++)
            vectors[i] = radii[i] * (Doubles){circle.x[i], circle.y[i]};
    }
}

/* ---- Normal values one by one, through the inverse of the distribution function ---- */

/* For shares up to a half: formula 26.2.23 of Abramowitz and Stegun, which has three digits, and then steps
 * of Halley's method, each of which triples them. */
static Doubles lower_quantiles(Doubles shares, int steps) {
    Doubles t = Sleef_sqrtd2(-2 * Sleef_logd2_u35(shares));
    Doubles x =
        (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) - t;
    for (int step = 0; step < steps; step++) {
        Doubles excess = Sleef_erfcd2_u15(x * -M_SQRT1_2) / 2 - shares;
        Doubles newton = excess * sqrt(2 * M_PI) * Sleef_expd2_u10(x * x / 2);
        x -= newton / (1 + x * newton / 2);
    }
    return x;
}

static void invert(Source source, const uint32_t *words, size_t count, unsigned size, Batch *values) {
    int width = source == SOURCE_LONGS ? 64 : 32, bits = width == 64 && size == 8 ? 53 : 32;
    for (size_t first = 0; first < count; first += 2) {
        Doubles shares, signs;
        for (size_t i = 0; i < 2; i++) {
            size_t index = smaller(first + i, count - 1);
            uint64_t value = (width == 64 ? long_at(words, index) : words[index]) >> (width - bits);
            uint64_t distance = distance_from_end(value, bits);
            shares[i] = size == 4 ? float_of_word(distance) : (distance + 0.5) / (1ull << bits);
            signs[i] = shares[i] == 0.5 ? -0.0 : distance == value ? 1 : -1;
        }
        Doubles normal = signs * lower_quantiles(shares, size / 4);
        if (size == 8)
            values->double_vectors[first / 2] = normal;
        else
            values->floats[first] = normal[0], values->floats[first + 1] = normal[1];
    }
}

/* ---- All together ---- */

static void scale(const Distribution *distribution, size_t count, Batch *values) {
    bool is_logarithmic = distribution->shape == SHAPE_LOG_NORMAL;
    for (size_t i = 0; i * sizeof(Floats) < count * distribution->size; i++) {
        if (distribution->size == 4) {
            Floats scaled =
                (float)distribution->mean + (float)distribution->deviation * values->float_vectors[i];
            values->float_vectors[i] = is_logarithmic ? (Floats)Sleef_expf4_u10(scaled) : scaled;
        } else {
            Doubles scaled = distribution->mean + distribution->deviation * values->double_vectors[i];
            values->double_vectors[i] = is_logarithmic ? (Doubles)Sleef_expd2_u10(scaled) : scaled;
        }
    }
}

static void make_uniform(Source source, const uint32_t *words, size_t count, unsigned size, Batch *values) {
    if (size == 4)
        make_uniform_floats(source, words, count, values->floats);
    else
        make_uniform_doubles(source, words, count, values->doubles);
}

static void make_normal(Source source, const uint32_t *words, size_t count, unsigned size, Batch *values) {
    bool has_pairs = source == SOURCE_PAIRS || source == SOURCE_MRG;
    count = align_up(count, has_pairs ? 2 : 1);
    /* The last vectors are filled up with something harmless. */
    for (size_t i = count; i < align_up(count, 8); i++)
        size == 4 ? (values->floats[i] = 1) : (values->doubles[i] = 1);
    if (!has_pairs) {
        invert(source, words, count, size, values);
        return;
    }
    make_uniform(source, words, count, size, values);
    if (size == 4)
        pair_floats(values->float_vectors, count);
    else
        pair_doubles(values->double_vectors, count);
}

void values_write(const Distribution *distribution, Source source, const uint32_t *words, size_t first,
                  size_t count, void *output) {
    unsigned size = distribution->size;
    size_t end = first + count;
    Batch values;
    const void *made = &values;
    if (distribution->shape == SHAPE_UNIFORM) {
        make_uniform(source, words, end, size, &values);
    } else if (distribution->shape != SHAPE_BITS) {
        make_normal(source, words, end, size, &values);
        scale(distribution, end, &values);
    } else if (source == SOURCE_MRG) {
        make_mrg_bits(words, end, values.words);
    } else {
        made = words;
    }
    memcpy(output, (const char *)made + first * size, count * size);
}
