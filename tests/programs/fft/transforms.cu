// cuFFT's transforms against the definition of the DFT, and the bytes that they leave alone.
// test: flags -lcufft
#include "testing.cuh"

#include <cufftXt.h>
#include <math.h>

enum Kind { C2C, INVERSE, R2C, C2R };
enum Precision { SINGLE, DOUBLE, HALF, BFLOAT };
enum Place { APART, IN_PLACE };

// Without a stride, the plan gets a null pointer for the embedding, and nonsense for the rest.
struct Layout {
    long long stride, distance, embed[3];
};

struct Case {
    Kind kind;
    Precision precision;
    Place place;
    long long n[3], batch;
    Layout in, out;
};

static const Case cases[] = {
    {C2C, SINGLE, APART, {1}, 3},
    {R2C, SINGLE, APART, {1}, 3},
    {C2R, DOUBLE, IN_PLACE, {1}, 3},
    {R2C, DOUBLE, IN_PLACE, {2}, 3},
    {C2R, SINGLE, APART, {2}, 3},
    {C2C, SINGLE, APART, {64}, 1},
    {INVERSE, SINGLE, IN_PLACE, {60}, 700},
    {C2C, DOUBLE, IN_PLACE, {1001}, 90},
    {INVERSE, DOUBLE, APART, {1009}, 2},
    {C2C, SINGLE, APART, {100003}, 1},
    {INVERSE, SINGLE, IN_PLACE, {1 << 18}, 1},
    {C2C, DOUBLE, APART, {105000}, 2},
    {R2C, SINGLE, APART, {64}, 5},
    {R2C, SINGLE, IN_PLACE, {30}, 2000},
    {R2C, DOUBLE, IN_PLACE, {45}, 5},
    {R2C, DOUBLE, APART, {2 * 211}, 2},
    {R2C, SINGLE, IN_PLACE, {1 << 18}, 1},
    {C2R, SINGLE, APART, {64}, 5},
    {C2R, SINGLE, IN_PLACE, {30}, 2000},
    {C2R, DOUBLE, APART, {45}, 5},
    {C2R, SINGLE, IN_PLACE, {211}, 3},
    {C2R, DOUBLE, APART, {1 << 18}, 1},
    {C2C, SINGLE, APART, {12, 20}, 1},
    {INVERSE, DOUBLE, IN_PLACE, {131, 300}, 2},
    {R2C, SINGLE, APART, {256, 250}, 1},
    {R2C, DOUBLE, IN_PLACE, {9, 15}, 3},
    {R2C, SINGLE, APART, {6, 1}, 2},
    {R2C, SINGLE, IN_PLACE, {1, 6}, 2},
    {C2R, SINGLE, APART, {6, 1}, 2},
    {C2R, SINGLE, APART, {32, 16}, 2},
    {C2R, DOUBLE, IN_PLACE, {200, 301}, 1},
    {C2C, DOUBLE, APART, {5, 6, 7}, 2},
    {INVERSE, SINGLE, IN_PLACE, {32, 48, 40}, 1},
    {C2C, SINGLE, APART, {4, 1, 5}, 2},
    {R2C, SINGLE, IN_PLACE, {7, 8, 10}, 2},
    {R2C, DOUBLE, APART, {3, 67, 5}, 1},
    {C2R, SINGLE, APART, {6, 5, 9}, 2},
    {C2R, DOUBLE, IN_PLACE, {16, 16, 16}, 3},
    // Gaps, columns, windows that overlap, and layouts that differ in place.
    {C2C, SINGLE, APART, {16}, 3, {2, 40, {16}}, {3, 50, {16}}},
    {C2C, SINGLE, IN_PLACE, {100}, 500, {500, 1, {100}}, {500, 1, {100}}},
    {INVERSE, DOUBLE, APART, {24}, 10, {10, 1, {24}}, {1, 24, {24}}},
    {R2C, SINGLE, APART, {32}, 9, {1, 8, {32}}, {1, 17, {17}}},
    {R2C, SINGLE, APART, {32}, 4, {1, 33, {32}}, {1, 20, {17}}},
    {R2C, DOUBLE, APART, {10}, 7, {7, 1, {10}}, {7, 1, {6}}},
    {R2C, SINGLE, IN_PLACE, {16}, 4, {1, 24, {16}}, {1, 12, {9}}},
    {C2R, SINGLE, APART, {18}, 3, {2, 30, {10}}, {3, 61, {18}}},
    {C2C, SINGLE, IN_PLACE, {16}, 1, {1, 16, {16}}, {2, 32, {16}}},
    {C2C, SINGLE, APART, {6, 8}, 2, {2, 200, {7, 11}}, {3, 300, {6, 9}}},
    {R2C, SINGLE, APART, {6, 8}, 3, {3, 1, {6, 8}}, {3, 1, {6, 5}}},
    {R2C, DOUBLE, IN_PLACE, {6, 8}, 2, {1, 100, {6, 14}}, {1, 50, {6, 7}}},
    {C2R, SINGLE, APART, {6, 8}, 2, {1, 50, {6, 7}}, {1, 70, {6, 11}}},
    {INVERSE, DOUBLE, APART, {3, 4, 5}, 2, {2, 400, {3, 6, 7}}, {2, 333, {4, 5, 6}}},
    {C2R, DOUBLE, APART, {3, 4, 6}, 2, {2, 400, {3, 6, 7}}, {2, 334, {4, 5, 6}}},
    {C2C, SINGLE, APART, {40000}, 2, {2, 1, {40000}}, {3, 120001, {40000}}},
    {C2R, SINGLE, APART, {4, 8}, 3, {3, 1, {4, 5}}, {1, 32, {4, 8}}},
    {C2C, HALF, APART, {64}, 3},
    {R2C, HALF, IN_PLACE, {8, 16}, 2},
    {C2R, HALF, APART, {32}, 2},
    {INVERSE, BFLOAT, IN_PLACE, {4, 4, 8}, 1},
    {R2C, BFLOAT, APART, {128}, 2},
};

static const struct {
    const char *name;
    size_t size;
    cudaDataType real, complex;
    double tolerance; // of the error, over the root of the number of points
    int decimals;
} precisions[] = {
    {"single", 4, CUDA_R_32F, CUDA_C_32F, 3e-6, 2},
    {"double", 8, CUDA_R_64F, CUDA_C_64F, 2e-14, 8},
    {"half", 2, CUDA_R_16F, CUDA_C_16F, 1e-2, -1},
    {"bfloat", 2, CUDA_R_16BF, CUDA_C_16BF, 8e-2, -1},
};

struct Complex {
    double x, y;
};

// The bytes of an array on the host. A half is a float of which the exponent is 112 less, cut short.
struct Array {
    Precision precision;
    bool is_real;
    long long n[3], pitch[3], distance;
    unsigned char *bytes;

    size_t size() const {
        return precisions[precision].size * (is_real ? 1 : 2);
    }
    long long count() const {
        return n[0] * n[1] * n[2];
    }
    size_t offset(long long batch, long long i) const {
        return size() * (batch * distance + i / n[2] / n[1] * pitch[0] + i / n[2] % n[1] * pitch[1] +
                         i % n[2] * pitch[2]);
    }
    double get(size_t offset) const {
        if (precision < HALF)
            return precision == DOUBLE ? *(double *)(bytes + offset) : *(float *)(bytes + offset);
        unsigned half = *(unsigned short *)(bytes + offset);
        unsigned bits = precision == BFLOAT ? half << 16 : (half & 0x8000) << 16 | (half & 0x7fff) << 13;
        float value;
        memcpy(&value, &bits, 4);
        return precision == BFLOAT ? value : ldexp(value, 112);
    }
    void put(size_t offset, double value) {
        float single = precision == HALF ? ldexp(value, -112) : value;
        unsigned bits;
        memcpy(&bits, &single, 4);
        if (precision >= HALF)
            bits = precision == BFLOAT ? bits >> 16 : (bits >> 16 & 0x8000) | (bits >> 13 & 0x7fff);
        memcpy(bytes + offset, precision == DOUBLE ? (void *)&value : &bits, precisions[precision].size);
    }
};

static int rank_of(const Case &test) {
    return test.n[2] ? 3 : test.n[1] ? 2 : 1;
}

static Array array_of(const Case &test, const Layout &layout, bool is_real, bool is_halved) {
    Array array = {test.precision, is_real};
    bool is_advanced = layout.stride;
    long long pitch = is_advanced ? layout.stride : 1;
    for (int axis = 2, given = rank_of(test) - 1; axis >= 0; axis--, given--) {
        long long n = given < 0 ? 1 : test.n[given];
        array.n[axis] = axis == 2 && is_halved ? n / 2 + 1 : n;
        array.pitch[axis] = pitch;
        if (is_advanced)
            pitch *= given < 0 ? 1 : layout.embed[given];
        else
            pitch *= axis == 2 && is_real && test.place == IN_PLACE ? n / 2 * 2 + 2 : array.n[axis];
    }
    array.distance = is_advanced ? layout.distance : pitch;
    return array;
}

// Sixty-fourths, which every precision holds.
static double noise(long long seed) {
    return (int)(mix(seed) % 65 - 32) / 64.0;
}

// The input at a point of the whole grid `n`. Other than for C2R it depends on the address, so lines may
// overlap.
static Complex input_at(const Case &test, const Array &in, const long long *n, long long batch, long long i) {
    if (test.kind != C2R) {
        size_t offset = in.offset(batch, i);
        return {noise(offset), in.is_real ? 0 : noise(offset + 1)};
    }
    long long mirror = ((n[0] - i / n[2] / n[1]) % n[0] * n[1] + (n[1] - i / n[2] % n[1]) % n[1]) * n[2] +
                       (n[2] - i % n[2]) % n[2];
    long long seed = batch << 20;
    return {noise(seed + i) + noise(seed + mirror), noise(~seed - i) - noise(~seed - mirror)};
}

// From an index of the array to one of the whole grid.
static long long widen(const Array &array, const long long *n, long long i) {
    return i / array.n[2] * n[2] + i % array.n[2];
}

static Complex plain_dft(const Case &test, const Array &in, const long long *n, long long batch,
                         long long k) {
    long long total = n[0] * n[1] * n[2];
    long long steps[] = {k / n[2] / n[1] * n[1] * n[2], k / n[2] % n[1] * n[0] * n[2],
                         k % n[2] * n[0] * n[1]};
    long double x = 0, y = 0;
    for (long long i = 0; i < total; i++) {
        long long phase =
            (i / n[2] / n[1] * steps[0] + i / n[2] % n[1] * steps[1] + i % n[2] * steps[2]) % total;
        double angle = (test.kind == C2C || test.kind == R2C ? -2 : 2) * M_PI * phase / total;
        double cosine = cos(angle), sine = sin(angle);
        Complex value = input_at(test, in, n, batch, i);
        x += value.x * cosine - value.y * sine;
        y += value.x * sine + value.y * cosine;
    }
    return {(double)x, (double)y};
}

// Small transforms are compared everywhere. Of large ones the last point and a few others are, and the
// energy.
static void compare(const Case &test, const Array &in, const Array &out, const long long *n) {
    long long total = n[0] * n[1] * n[2], count = out.count() * test.batch, samples = 2 + 200000 / total;
    double worst = 0, energy_in = 0, energy_out = 0;
    for (long long sample = 0; sample < count && sample < samples; sample++) {
        long long point = count <= samples ? sample : sample ? mix(sample) % count : count - 1;
        long long batch = point / out.count(), k = point % out.count();
        Complex want = plain_dft(test, in, n, batch, widen(out, n, k));
        size_t offset = out.offset(batch, k);
        double error =
            hypot(out.get(offset) - want.x, out.is_real ? 0 : out.get(offset + out.size() / 2) - want.y);
        worst = error > worst || error != error ? error : worst;
    }
    for (long long batch = 0; batch < test.batch; batch++) {
        for (long long i = 0; i < total; i++) {
            Complex value = input_at(test, in, n, batch, i);
            energy_in += value.x * value.x + value.y * value.y;
        }
        for (long long k = 0; k < out.count(); k++) {
            size_t offset = out.offset(batch, k);
            double x = out.get(offset), y = out.is_real ? 0 : out.get(offset + out.size() / 2);
            energy_out += (x * x + y * y) * (test.kind == R2C && k % out.n[2] * 2 % n[2] ? 2 : 1);
        }
    }
    double tolerance = precisions[test.precision].tolerance;
    bool agrees = worst <= tolerance * sqrt(total) &&
                  fabs(energy_out / total - energy_in) <= (tolerance + 1e-11) * energy_in;
    printf(" %s", agrees ? "agrees" : "DIFFERS");
    if (precisions[test.precision].decimals >= 0 && total > 16)
        printf(", last %.*f", precisions[test.precision].decimals,
               out.get(out.offset(test.batch - 1, out.count() - 1)));
    if (getenv("TEST_VERBOSE"))
        printf(", error %.2g", worst / sqrt(total));
}

static void blank(unsigned char *bytes, const Array &array, long long batches) {
    for (long long batch = 0; batch < batches; batch++)
        for (long long i = 0; i < array.count(); i++)
            memset(bytes + array.offset(batch, i), 0, array.size());
}

static cufftResult make_plan(cufftHandle plan, Case test) {
    size_t size;
    const auto &types = precisions[test.precision];
    return cufftXtMakePlanMany(
        plan, rank_of(test), test.n, test.in.stride ? test.in.embed : nullptr,
        test.in.stride ? test.in.stride : 5, test.in.stride ? test.in.distance : 3,
        test.kind == R2C ? types.real : types.complex, test.out.stride ? test.out.embed : nullptr,
        test.out.stride ? test.out.stride : 5, test.out.stride ? test.out.distance : 3,
        test.kind == C2R ? types.real : types.complex, test.batch, &size, types.complex);
}

static void run(const Case &test) {
    Array in = array_of(test, test.in, test.kind == R2C, test.kind == C2R);
    Array out = array_of(test, test.out, test.kind == C2R, test.kind == R2C);
    const long long *n = test.kind == C2R ? out.n : in.n;
    size_t half =
        (in.offset(test.batch - 1, in.count() - 1) | out.offset(test.batch - 1, out.count() - 1)) / 16 * 16 +
        1024;
    size_t out_start = test.place == IN_PLACE ? 0 : half, size = out_start + half;
    unsigned char *before = (unsigned char *)memset(malloc(size), 0x3c, size),
                  *after = (unsigned char *)malloc(size);
    in.bytes = before;
    out.bytes = after + out_start;
    for (long long batch = 0; batch < test.batch; batch++)
        for (long long i = 0; i < in.count(); i++) {
            Complex value = input_at(test, in, n, batch, widen(in, n, i));
            in.put(in.offset(batch, i), value.x);
            if (!in.is_real)
                in.put(in.offset(batch, i) + in.size() / 2, value.y);
        }
    Buffer<unsigned char> device(size);
    device.upload(before);
    cufftHandle plan;
    cufftCreate(&plan);
    int status = make_plan(plan, test);
    if (!status)
        status = cufftXtExec(plan, device, device + out_start,
                             test.kind == C2C || test.kind == R2C ? CUFFT_FORWARD : CUFFT_INVERSE);
    memcpy(after, device.download(), size);
    cufftDestroy(plan);

    const char *kinds[] = {"forward", "inverse", "R2C", "C2R"};
    printf("%s %s %lld x [%lld %lld %lld]%s, strides %lld %lld: status %d,", precisions[test.precision].name,
           kinds[test.kind], test.batch, n[0], n[1], n[2], test.place == IN_PLACE ? " in place" : "",
           test.in.stride, test.out.stride, status);
    compare(test, in, out, n);
    unsigned char *copies[] = {before, after};
    for (unsigned char *bytes : copies) {
        blank(bytes + out_start, out, test.batch);
        if (test.kind == C2R) // it may overwrite its input
            blank(bytes, in, test.batch);
    }
    printf(", the rest is %s\n", memcmp(before, after, size) ? "CHANGED" : "untouched");
    free(before);
    free(after);
}

int main() {
    for (const Case &test : cases)
        run(test);
}
