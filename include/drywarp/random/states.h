/* The states of cuRAND's device API, and how they give bits. Part of <curand_kernel.h>.
 * They have NVIDIA's layouts and member names, since programs store them and look into them. */
#ifndef DRYWARP_RANDOM_STATES_H
#define DRYWARP_RANDOM_STATES_H

#include <curand.h>
#include <drywarp/random/arithmetic.h>

/* Normal values come in pairs. The second waits here, and its flag says which function made it. */
#define DRYWARP_SPARE_VALUES                                                                                 \
    int boxmuller_flag, boxmuller_flag_double;                                                               \
    float boxmuller_extra;                                                                                   \
    double boxmuller_extra_double

typedef struct curandStateXORWOW {
    unsigned d, v[5];
    DRYWARP_SPARE_VALUES;
} curandStateXORWOW_t, curandState_t, curandState;

typedef struct curandStateMRG32k3a {
    unsigned s1[3], s2[3];
    DRYWARP_SPARE_VALUES;
} curandStateMRG32k3a_t;

typedef struct curandStatePhilox4_32_10 {
    uint4 ctr, output; /* the counter, and its four words */
    uint2 key;
    unsigned STATE; /* how many of those are used */
    DRYWARP_SPARE_VALUES;
} curandStatePhilox4_32_10_t;

#undef DRYWARP_SPARE_VALUES

/* The point of index i has the coordinate x. */
typedef struct curandStateSobol32 {
    unsigned i, x, c, direction_vectors[32];
} curandStateSobol32_t;

typedef struct curandStateSobol64 {
    unsigned long long i, x, c, direction_vectors[64];
} curandStateSobol64_t;

namespace __drywarp {

template <class State> DRYWARP_RANDOM void drop_spare_values(State *state) {
    state->boxmuller_flag = state->boxmuller_flag_double = 0;
    state->boxmuller_extra = 0;
    state->boxmuller_extra_double = 0;
}

/* Adds to the two halves of the counter, and makes its words. */
DRYWARP_RANDOM void philox_advance(curandStatePhilox4_32_10 *state, uint64_t blocks, uint64_t subsequences) {
    uint4 old = state->ctr;
    uint64_t low = (old.x | (uint64_t)old.y << 32) + blocks;
    uint64_t high = (old.z | (uint64_t)old.w << 32) + subsequences + (low < blocks);
    uint32_t words[4] = {(uint32_t)low, (uint32_t)(low >> 32), (uint32_t)high, (uint32_t)(high >> 32)};
    state->ctr = uint4{words[0], words[1], words[2], words[3]};
    philox_scramble(words, state->key.x, state->key.y);
    state->output = uint4{words[0], words[1], words[2], words[3]};
}

/* A point is the sum of the directions that the Gray code of its index selects. */
template <class State> DRYWARP_RANDOM void sobol_skip(State *state, uint64_t points) {
    state->i += points;
    state->x = 0;
    int bit = 0;
    for (auto code = state->i ^ state->i >> 1; code; code >>= 1, bit++)
        state->x ^= state->direction_vectors[bit] & -(code & 1);
}

template <class State, class Word>
DRYWARP_RANDOM void sobol_start(State *state, const Word *directions, Word offset) {
    for (unsigned bit = 0; bit < 8 * sizeof(Word); bit++)
        state->direction_vectors[bit] = directions[bit];
    state->i = state->c = 0;
    sobol_skip(state, offset);
}

template <class State> DRYWARP_RANDOM auto sobol_next(State *state) -> decltype(state->x) {
    auto point = state->x;
    state->x ^= state->direction_vectors[__builtin_ctzll(++state->i | 1ull << (8 * sizeof point - 1))];
    return point;
}

} // namespace __drywarp

/* ---- XORWOW ---- */

DRYWARP_RANDOM void skipahead(unsigned long long count, curandStateXORWOW *state) {
    __drywarp::xorwow_skip(state->v, &state->d, count);
}

DRYWARP_RANDOM void skipahead_sequence(unsigned long long count, curandStateXORWOW *state) {
    __drywarp::xorwow_skip_subsequences(state->v, count);
}

DRYWARP_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence,
                                unsigned long long offset, curandStateXORWOW *state) {
    __drywarp::xorwow_seed(state->v, &state->d, seed);
    skipahead(offset, state);
    skipahead_sequence(subsequence, state);
    __drywarp::drop_spare_values(state);
}

DRYWARP_RANDOM unsigned curand(curandStateXORWOW *state) {
    return __drywarp::xorwow_next(state->v, &state->d);
}

/* ---- MRG32k3a ---- */

DRYWARP_RANDOM void skipahead(unsigned long long count, curandStateMRG32k3a *state) {
    __drywarp::mrg_skip(state->s1, state->s2, count);
}

DRYWARP_RANDOM void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a *state) {
    __drywarp::mrg_skip_subsequences(state->s1, state->s2, count);
}

DRYWARP_RANDOM void skipahead_sequence(unsigned long long count, curandStateMRG32k3a *state) {
    __drywarp::mrg_skip_sequences(state->s1, state->s2, count);
}

DRYWARP_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence,
                                unsigned long long offset, curandStateMRG32k3a *state) {
    __drywarp::mrg_seed(state->s1, state->s2, seed);
    skipahead(offset, state);
    skipahead_subsequence(subsequence, state);
    __drywarp::drop_spare_values(state);
}

DRYWARP_RANDOM double curand_MRG32k3a(curandStateMRG32k3a *state) {
    return __drywarp::mrg_next(state->s1, state->s2);
}

DRYWARP_RANDOM unsigned curand(curandStateMRG32k3a *state) {
    return __drywarp::mrg_bits(__drywarp::mrg_next(state->s1, state->s2));
}

/* ---- Philox ---- */

DRYWARP_RANDOM void skipahead(unsigned long long count, curandStatePhilox4_32_10 *state) {
    unsigned used = state->STATE + (unsigned)(count % 4);
    state->STATE = used % 4;
    __drywarp::philox_advance(state, count / 4 + used / 4, 0);
}

DRYWARP_RANDOM void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10 *state) {
    __drywarp::philox_advance(state, 0, count);
}

DRYWARP_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence,
                                unsigned long long offset, curandStatePhilox4_32_10 *state) {
    state->ctr = uint4{0, 0, 0, 0};
    state->key = uint2{(unsigned)seed, (unsigned)(seed >> 32)};
    state->STATE = offset % 4;
    __drywarp::philox_advance(state, offset / 4, subsequence);
    __drywarp::drop_spare_values(state);
}

DRYWARP_RANDOM unsigned curand(curandStatePhilox4_32_10 *state) {
    uint4 words = state->output;
    unsigned used = state->STATE;
    state->STATE = (used + 1) % 4;
    if (used == 3)
        __drywarp::philox_advance(state, 1, 0);
    return used == 0 ? words.x : used == 1 ? words.y : used == 2 ? words.z : words.w;
}

DRYWARP_RANDOM uint4 curand4(curandStatePhilox4_32_10 *state) {
    uint4 old = state->output;
    __drywarp::philox_advance(state, 1, 0);
    uint4 next = state->output;
    switch (state->STATE) {
    case 0: return old;
    case 1: return uint4{old.y, old.z, old.w, next.x};
    case 2: return uint4{old.z, old.w, next.x, next.y};
    default: return uint4{old.w, next.x, next.y, next.z};
    }
}

/* ---- Sobol: a state gives one coordinate of successive points ---- */

DRYWARP_RANDOM void curand_init(const curandDirectionVectors32_t directions, unsigned offset,
                                curandStateSobol32 *state) {
    __drywarp::sobol_start(state, directions, offset);
}

DRYWARP_RANDOM void curand_init(const curandDirectionVectors64_t directions, unsigned long long offset,
                                curandStateSobol64 *state) {
    __drywarp::sobol_start(state, directions, offset);
}

DRYWARP_RANDOM void skipahead(unsigned count, curandStateSobol32 *state) {
    __drywarp::sobol_skip(state, count);
}

DRYWARP_RANDOM void skipahead(unsigned long long count, curandStateSobol64 *state) {
    __drywarp::sobol_skip(state, count);
}

DRYWARP_RANDOM unsigned curand(curandStateSobol32 *state) {
    return __drywarp::sobol_next(state);
}

DRYWARP_RANDOM unsigned long long curand(curandStateSobol64 *state) {
    return __drywarp::sobol_next(state);
}

#endif
