// Zero has two signs. An exponent of all ones is an infinity, or with any mantissa a NaN: not a number. A GPU
// never traps, so these values are the only trace of an overflow or a division by zero.
#include "bits.cuh"

#include <cfloat>

struct Pair {
    float a, b;
};

struct Results {
    float sum, product, quotient;
    bool is_equal, is_less;
};

__host__ __device__ Results combine(Pair pair) {
    return {pair.a + pair.b, pair.a * pair.b, pair.a / pair.b, pair.a == pair.b, pair.a < pair.b};
}

// Three ways to write ReLU. Two of them hide a NaN from whoever looks for it later.
struct Rectified {
    float by_maximum, if_positive, unless_negative;
};

__host__ __device__ Rectified rectify(float x) {
    return {fmaxf(x, 0), x > 0 ? x : 0, x < 0 ? 0 : x};
}

// The sign of a NaN means nothing, and processors differ in it.
void show(float value) {
    printf("%12.3g", std::isnan(value) ? NAN : value);
}

void show_arithmetic() {
    std::vector<Pair> pairs = {{0, -0.0f},
                               {1, 0},
                               {1, -0.0f},
                               {-1, INFINITY},
                               {FLT_MAX, FLT_MAX},
                               {0, INFINITY},
                               {INFINITY, -INFINITY},
                               {1, NAN},
                               {NAN, NAN}};
    std::vector<Results> all = on_device<Results, combine>(pairs);
    printf("%12s%12s%12s%12s%12s  a == b  a < b\n", "a", "b", "a + b", "a * b", "a / b");
    for (size_t i = 0; i < pairs.size(); i++) {
        Results seen = all[i], wanted = combine(pairs[i]);
        for (float value : {pairs[i].a, pairs[i].b, seen.sum, seen.product, seen.quotient})
            show(value);
        printf("%8s%7s\n", seen.is_equal ? "yes" : "no", seen.is_less ? "yes" : "no");
        EXPECT(is_same(seen.sum, wanted.sum) && is_same(seen.product, wanted.product));
        EXPECT(is_same(seen.quotient, wanted.quotient));
        EXPECT(seen.is_equal == wanted.is_equal && seen.is_less == wanted.is_less);
    }
}

void show_rectifiers() {
    Rectified seen = on_device<Rectified, rectify>(std::vector<float>{NAN})[0], wanted = rectify(NAN);
    printf("\nFor a NaN, fmaxf(x, 0) is %g, x > 0 ? x : 0 is %g, and x < 0 ? 0 : x is %g\n", seen.by_maximum,
           seen.if_positive, fabsf(seen.unless_negative));
    EXPECT(is_same(seen.by_maximum, wanted.by_maximum) && is_same(seen.if_positive, wanted.if_positive));
    EXPECT(is_same(seen.unless_negative, wanted.unless_negative));
}

int main() {
    show_arithmetic();
    show_rectifiers();
    puts("PASSED");
}
