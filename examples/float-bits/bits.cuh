// What the programs of this folder share: running a function on the device, and checking what it gave.
#pragma once

#include "../ladder.cuh"

template <auto FUNCTION, class In, class Out> __global__ void apply(const In *in, Out *out, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = FUNCTION(in[i]);
}

// A thread calls the device function for each input. The inputs come from memory, so the compiler cannot work
// the answers out beforehand.
template <class Out, auto FUNCTION, class In> std::vector<Out> on_device(const std::vector<In> &inputs) {
    Buffer<In> in(inputs.size());
    Buffer<Out> out(inputs.size());
    in.host = inputs;
    in.upload();
    int count = int(inputs.size());
    apply<FUNCTION><<<divide_up(count, 128), 128>>>(in.device, out.device, count);
    out.download();
    return out.host;
}

// Unlike ==, this tells the two zeros apart, and takes any NaN for any other.
inline bool is_same(double a, double b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

#define EXPECT(condition) expect(condition, #condition)

inline void expect(bool holds, const char *condition) {
    if (!holds) {
        printf("FAILED: %s\n", condition);
        exit(1);
    }
}

// A format of floats, in plain C.
struct Format {
    const char *name;
    int exponent_bits, mantissa_bits;
    double largest;
    bool has_infinity; // otherwise what is too large becomes the largest

    int least_exponent() const {
        return 2 - (1 << (exponent_bits - 1));
    }
    // The nearest number that the format has. A tie goes to the one with an even mantissa.
    double round(double value) const {
        if (value == 0 || std::isnan(value))
            return value;
        double spacing =
            ldexp(1, std::max(ilogb(fmin(fabs(value), largest)), least_exponent()) - mantissa_bits);
        double rounded = nearbyint(value / spacing) * spacing;
        return fabs(rounded) <= largest ? rounded : copysign(has_infinity ? INFINITY : largest, value);
    }
};

constexpr Format FP16 = {"fp16", 5, 10, 65504, true};
