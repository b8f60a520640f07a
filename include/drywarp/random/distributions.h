/* The distributions of cuRAND's device API. Part of <curand_kernel.h>. */
#ifndef DRYWARP_RANDOM_DISTRIBUTIONS_H
#define DRYWARP_RANDOM_DISTRIBUTIONS_H

#include <assert.h>
#include <drywarp/random/states.h>
#include <math.h>

/* ---- Uniform: above 0, and up to 1 ---- */

template <class State> DRYWARP_RANDOM float curand_uniform(State *state) {
    auto bits = curand(state);
    return __drywarp::float_of_word((unsigned)(bits >> (8 * sizeof bits - 32)));
}

template <class State> DRYWARP_RANDOM double curand_uniform_double(State *state) {
    return __drywarp::double_of_word(curand(state));
}

DRYWARP_RANDOM double curand_uniform_double(curandStateXORWOW *state) {
    unsigned first = curand(state);
    return __drywarp::double_of_two_words(first, curand(state));
}

DRYWARP_RANDOM double curand_uniform_double(curandStateSobol64 *state) {
    return __drywarp::double_of_53_bits(curand(state) >> 11);
}

DRYWARP_RANDOM double curand_uniform_double(curandStateMRG32k3a *state) {
    return __drywarp::mrg_uniform(__drywarp::mrg_next(state->s1, state->s2));
}

DRYWARP_RANDOM float curand_uniform(curandStateMRG32k3a *state) {
    return (float)curand_uniform_double(state);
}

DRYWARP_RANDOM float4 curand_uniform4(curandStatePhilox4_32_10 *state) {
    using __drywarp::float_of_word;
    uint4 words = curand4(state);
    return float4{float_of_word(words.x), float_of_word(words.y), float_of_word(words.z),
                  float_of_word(words.w)};
}

DRYWARP_RANDOM double2 curand_uniform2_double(curandStatePhilox4_32_10 *state) {
    using __drywarp::double_of_two_words;
    uint4 words = curand4(state);
    return double2{double_of_two_words(words.x, words.y), double_of_two_words(words.z, words.w)};
}

DRYWARP_RANDOM double4 curand_uniform4_double(curandStatePhilox4_32_10 *state) {
    double2 first = curand_uniform2_double(state), second = curand_uniform2_double(state);
    return double4{first.x, first.y, second.x, second.y};
}

/* ---- Normal pairs, by the transform of Box and Muller ---- */

namespace __drywarp {

DRYWARP_RANDOM float2 normal_pair(float size, float turns) {
    float radius = sqrtf(-2 * logf(size)), angle = turns * (float)(2 * M_PI);
#ifdef __CUDA__
    return float2{radius * __sinf(angle), radius * __cosf(angle)};
#else
    return float2{radius * sinf(angle), radius * cosf(angle)};
#endif
}

DRYWARP_RANDOM double2 normal_pair(double size, double turns) {
    double radius = sqrt(-2 * log(size)), sine, cosine;
#ifdef __CUDA__
    sincospi(2 * turns, &sine, &cosine);
#else
    sincos(2 * M_PI * turns, &sine, &cosine);
#endif
    return double2{radius * sine, radius * cosine};
}

DRYWARP_RANDOM float log_normal(float normal, float mean, float deviation) {
    return expf(mean + deviation * normal);
}

DRYWARP_RANDOM double log_normal(double normal, double mean, double deviation) {
    return exp(mean + deviation * normal);
}

} // namespace __drywarp

template <class State> DRYWARP_RANDOM float2 curand_normal2(State *state) {
    float size = curand_uniform(state);
    return __drywarp::normal_pair(size, curand_uniform(state));
}

template <class State> DRYWARP_RANDOM double2 curand_normal2_double(State *state) {
    double size = curand_uniform_double(state);
    return __drywarp::normal_pair(size, curand_uniform_double(state));
}

DRYWARP_RANDOM double2 curand_normal2_double(curandStatePhilox4_32_10 *state) {
    double2 uniform = curand_uniform2_double(state);
    return __drywarp::normal_pair(uniform.x, uniform.y);
}

DRYWARP_RANDOM float4 curand_normal4(curandStatePhilox4_32_10 *state) {
    float4 uniform = curand_uniform4(state);
    float2 first = __drywarp::normal_pair(uniform.x, uniform.y);
    float2 second = __drywarp::normal_pair(uniform.z, uniform.w);
    return float4{first.x, first.y, second.x, second.y};
}

DRYWARP_RANDOM double4 curand_normal4_double(curandStatePhilox4_32_10 *state) {
    double2 first = curand_normal2_double(state), second = curand_normal2_double(state);
    return double4{first.x, first.y, second.x, second.y};
}

template <class State> DRYWARP_RANDOM float2 curand_log_normal2(State *state, float mean, float deviation) {
    using __drywarp::log_normal;
    float2 pair = curand_normal2(state);
    return float2{log_normal(pair.x, mean, deviation), log_normal(pair.y, mean, deviation)};
}

template <class State>
DRYWARP_RANDOM double2 curand_log_normal2_double(State *state, double mean, double deviation) {
    using __drywarp::log_normal;
    double2 pair = curand_normal2_double(state);
    return double2{log_normal(pair.x, mean, deviation), log_normal(pair.y, mean, deviation)};
}

DRYWARP_RANDOM float4 curand_log_normal4(curandStatePhilox4_32_10 *state, float mean, float deviation) {
    using __drywarp::log_normal;
    float4 four = curand_normal4(state);
    return float4{log_normal(four.x, mean, deviation), log_normal(four.y, mean, deviation),
                  log_normal(four.z, mean, deviation), log_normal(four.w, mean, deviation)};
}

DRYWARP_RANDOM double4 curand_log_normal4_double(curandStatePhilox4_32_10 *state, double mean,
                                                 double deviation) {
    double2 first = curand_log_normal2_double(state, mean, deviation);
    double2 second = curand_log_normal2_double(state, mean, deviation);
    return double4{first.x, first.y, second.x, second.y};
}

/* ---- Single normal values ---- */

namespace __drywarp {

enum Spare { SPARE_NONE, SPARE_NORMAL, SPARE_LOG_NORMAL };

/* The spare value if it is of this kind. If not, half of a new pair, whose other half replaces it. */
template <class Real, class MakePair>
DRYWARP_RANDOM Real half_of_pair(int &flag, Real &spare, Spare kind, MakePair make_pair) {
    if (flag == kind) {
        flag = SPARE_NONE;
        return spare;
    }
    auto pair = make_pair();
    flag = kind;
    spare = pair.y;
    return pair.x;
}

/* Pairs would spoil a quasi-random sequence, so its points go through the inverse distribution function. */
template <class Real> DRYWARP_RANDOM Real normal_of_bits(uint64_t value, int bits) {
    uint64_t distance = distance_from_end(value, bits);
    Real lower = normcdfinv(((Real)distance + (Real)0.5) / (Real)(1ull << bits));
    return distance == value ? lower : -lower;
}

template <class Real, class State> DRYWARP_RANDOM Real sobol_normal(State *state) {
    const int width = 8 * sizeof state->x, bits = sizeof(Real) == 8 && width == 64 ? 53 : 32;
    return normal_of_bits<Real>(curand(state) >> (width - bits), bits);
}

} // namespace __drywarp

/* The unnamed parameters of the templates tell states with spare values from Sobol's. */
#define DRYWARP_FOR_STATES_WITH(member)                                                                      \
    template <class State, decltype(&State::member) = nullptr> DRYWARP_RANDOM

DRYWARP_FOR_STATES_WITH(boxmuller_flag) float curand_normal(State *state) {
    return __drywarp::half_of_pair(state->boxmuller_flag, state->boxmuller_extra, __drywarp::SPARE_NORMAL,
                                   [=]() DRYWARP_UNSEEN { return curand_normal2(state); });
}

DRYWARP_FOR_STATES_WITH(boxmuller_flag) double curand_normal_double(State *state) {
    return __drywarp::half_of_pair(state->boxmuller_flag_double, state->boxmuller_extra_double,
                                   __drywarp::SPARE_NORMAL,
                                   [=]() DRYWARP_UNSEEN { return curand_normal2_double(state); });
}

DRYWARP_FOR_STATES_WITH(boxmuller_flag) float curand_log_normal(State *state, float mean, float deviation) {
    return __drywarp::half_of_pair(state->boxmuller_flag, state->boxmuller_extra, __drywarp::SPARE_LOG_NORMAL,
                                   [=]()
                                       DRYWARP_UNSEEN { return curand_log_normal2(state, mean, deviation); });
}

DRYWARP_FOR_STATES_WITH(boxmuller_flag)
double curand_log_normal_double(State *state, double mean, double deviation) {
    return __drywarp::half_of_pair(
        state->boxmuller_flag_double, state->boxmuller_extra_double, __drywarp::SPARE_LOG_NORMAL,
        [=]() DRYWARP_UNSEEN { return curand_log_normal2_double(state, mean, deviation); });
}

DRYWARP_FOR_STATES_WITH(direction_vectors) float curand_normal(State *state) {
    return __drywarp::sobol_normal<float>(state);
}

DRYWARP_FOR_STATES_WITH(direction_vectors) double curand_normal_double(State *state) {
    return __drywarp::sobol_normal<double>(state);
}

DRYWARP_FOR_STATES_WITH(direction_vectors)
float curand_log_normal(State *state, float mean, float deviation) {
    return __drywarp::log_normal(curand_normal(state), mean, deviation);
}

DRYWARP_FOR_STATES_WITH(direction_vectors)
double curand_log_normal_double(State *state, double mean, double deviation) {
    return __drywarp::log_normal(curand_normal_double(state), mean, deviation);
}

/* ---- Poisson ---- */

/* Knuth's product of uniform values for a small mean, and the normal approximation for a large one. NVIDIA
 * has not published its method for the means in between. */
DRYWARP_FOR_STATES_WITH(boxmuller_flag) unsigned curand_poisson(State *state, double lambda) {
    if (lambda > 4000)
        return (unsigned)floor(sqrt(lambda) * curand_normal_double(state) + lambda + 0.5);
    if (lambda >= 64)
        __assert_fail("drywarp does not support curand_poisson with a lambda from 64 to 4000", __FILE__,
                      __LINE__, __func__);
    unsigned count = 0;
    for (float product = expf((float)lambda); (product *= curand_uniform(state)) > 1;)
        count++;
    return count;
}

#undef DRYWARP_FOR_STATES_WITH

#endif
