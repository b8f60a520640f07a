// cuRAND's device API. nvcc builds this with NVIDIA's header, and drywarp cc with ours.
// The kernels are long, and take twice as long to compile from NVIDIA's header. So the variant that
// CTest would run is skipped; `lineinfo` and others run them, and host_api.cu has a short one.
// test: flags -lcurand
// test: env DRYWARP_TIER=quick
// test: skip nvcc
#include "testing.cuh"

#include <curand_kernel.h>

constexpr int THREADS = 64, WORDS = 32, VALUES = 16;
typedef curandStatePhilox4_32_10_t Philox;

// What a thread has drawn: words that must be exact, and values that may be rounded otherwise.
struct Drawn {
    unsigned words[WORDS];
    float floats[VALUES];
    double doubles[VALUES];
};

struct Writer {
    unsigned *words;
    float *floats;
    double *doubles;

    __device__ explicit Writer(Drawn *drawn)
        : words(drawn[threadIdx.x].words), floats(drawn[threadIdx.x].floats),
          doubles(drawn[threadIdx.x].doubles) {}

    template <class T> __device__ void exact(T value) {
        memcpy(words, &value, sizeof value);
        words += sizeof value / 4;
    }
    // The shift keeps values away from 0, where an error in the last bits of a sine would be many ulps.
    __device__ void close(float value) {
        *floats++ = value + 12;
    }
    __device__ void close(double value) {
        *doubles++ = value + 12;
    }
    template <class Pair> __device__ void close2(Pair pair) {
        close(pair.x);
        close(pair.y);
    }
    template <class Four> __device__ void close4(Four four) {
        close2(four);
        close(four.z);
        close(four.w);
    }
};

// Small numbers for the first threads, and numbers of all lengths for the others.
__device__ unsigned long long argument(unsigned which) {
    unsigned key = 8 * threadIdx.x + which;
    if (threadIdx.x < 8)
        return threadIdx.x >> which % 3;
    return ((unsigned long long)mix(key) << 32 | mix(~key)) >> (threadIdx.x + 20 * which) % 64;
}

template <class State> __device__ void draw_singles(Writer &out, State *state) {
    out.exact(curand(state));
    out.exact(curand_uniform(state));
    out.exact(curand_uniform_double(state));
#pragma unroll 1
    for (int i = 0; i < 3; i++) {
        out.close(curand_normal(state));
        out.close(curand_normal_double(state));
    }
#pragma unroll 1
    for (int i = 0; i < 2; i++) {
        out.close(curand_log_normal(state, 0.5f - i, 0.25f));
        out.close(curand_log_normal_double(state, 0.5 - i, 0.25));
    }
    skipahead(argument(3), state);
    out.exact(curand(state));
}

template <class State> __device__ void draw_more(Writer &, State *) {}

__device__ void draw_more(Writer &out, curandStateMRG32k3a *state) {
    skipahead_subsequence(argument(5) >> 14, state);
}

__device__ void draw_more(Writer &out, Philox *state) {
    out.exact(curand4(state));
    out.exact(curand_uniform4(state));
    out.exact(curand_uniform2_double(state));
    out.close4(curand_normal4(state));
    out.close4(curand_normal4_double(state));
    out.close(curand_log_normal4(state, 0.5f, 0.25f).w);
    out.close(curand_log_normal4_double(state, 0.5, 0.25).z);
    out.exact(curand_uniform4_double(state).z);
}

// NVIDIA's MRG32k3a has 2^51 subsequences.
template <class State> __global__ void pseudo_random(Drawn *drawn, int subsequence_shift) {
    Writer out(drawn);
    State state;
    curand_init(argument(0), argument(1) >> subsequence_shift, argument(2), &state);
    draw_singles(out, &state);
    out.close2(curand_normal2(&state));
    out.close2(curand_normal2_double(&state));
    out.close2(curand_log_normal2(&state, 0.5f, 0.25f));
    out.close2(curand_log_normal2_double(&state, 0.5, 0.25));
    draw_more(out, &state);
    skipahead_sequence(argument(4), &state);
    out.exact(curand_poisson(&state, threadIdx.x % 2 ? threadIdx.x + 0.5 : 4001.0 + 1000 * threadIdx.x));
    out.exact(curand(&state));
    out.exact(sizeof state);
}

template <class State, class Directions> __global__ void quasi_random(Drawn *drawn, Directions *directions) {
    Writer out(drawn);
    State state;
    curand_init(directions[threadIdx.x], argument(0), &state);
    draw_singles(out, &state);
    out.exact(sizeof state);
}

template <class Word> static void print_values(const Word *values) {
    printf("~4");
    for (int i = 0; i < VALUES && values[i]; i++)
        printf(" %0*llx", 2 * (int)sizeof(Word), (unsigned long long)values[i]);
    printf("\n");
}

static void report(const char *name, Buffer<Drawn> &buffer) {
    const Drawn *drawn = buffer.download();
    printf("%s:", name);
    for (int word = 0; word < WORDS; word++) {
        unsigned hash = 0;
        for (int thread = 0; thread < THREADS; thread++)
            hash = hash * 0x9e3779b1u + drawn[thread].words[word];
        if (hash)
            printf(" %x", hash);
    }
    printf("\n");
    for (int thread = 0; thread < THREADS; thread += 21) {
        print_values((const unsigned *)drawn[thread].floats);
        print_values((const unsigned long long *)drawn[thread].doubles);
    }
    CHECK(cudaMemset(buffer, 0, THREADS * sizeof(Drawn)));
}

template <class State, class Directions>
static void run_quasi_random(const char *name, Buffer<Drawn> &drawn, const Directions *table) {
    Buffer<Directions> directions(THREADS);
    directions.upload(table);
    quasi_random<State, Directions><<<1, THREADS>>>(drawn, directions);
    report(name, drawn);
}

int main() {
    Buffer<Drawn> drawn(THREADS);
    pseudo_random<curandState><<<1, THREADS>>>(drawn, 0);
    report("XORWOW", drawn);
    pseudo_random<curandStateMRG32k3a><<<1, THREADS>>>(drawn, 14);
    report("MRG32k3a", drawn);
    pseudo_random<Philox><<<1, THREADS>>>(drawn, 0);
    report("Philox", drawn);

    curandDirectionVectors32_t *narrow;
    curandDirectionVectors64_t *wide;
    if (curandGetDirectionVectors32(&narrow, CURAND_DIRECTION_VECTORS_32_JOEKUO6) ||
        curandGetDirectionVectors64(&wide, CURAND_DIRECTION_VECTORS_64_JOEKUO6))
        return 1;
    run_quasi_random<curandStateSobol32>("Sobol32", drawn, narrow);
    run_quasi_random<curandStateSobol64>("Sobol64", drawn, wide);
}
