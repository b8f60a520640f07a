// A float is a sign bit, 8 bits of exponent and 23 of mantissa. Its value is 1.mantissa x 2^(exponent - 127),
// so the gap between neighbouring floats doubles with each power of two. An exponent of 0 marks a subnormal
// number, which has no leading 1.
#include "bits.cuh"

#include <cfloat>

struct Fields {
    unsigned sign, exponent, mantissa;
    float gap; // to the next float away from zero
};

__device__ Fields split(float value) {
    unsigned bits = __float_as_uint(value);
    return {bits >> 31, bits >> 23 & 0xff, bits & 0x7fffff, fabsf(__uint_as_float(bits + 1) - value)};
}

double join(Fields fields) {
    double fraction = fields.mantissa / double(1 << 23);
    double size = fields.exponent ? ldexp(1 + fraction, int(fields.exponent) - 127) : ldexp(fraction, -126);
    return fields.sign ? -size : size;
}

void print_bits(unsigned bits, int count) {
    while (count-- > 0)
        putchar(bits >> count & 1 ? '1' : '0');
    putchar(' ');
}

int main() {
    std::vector<float> values = {1,        2,     1.5f,    -6.25f,      0.1f,     1000,
                                 16777216, 1e38f, FLT_MIN, FLT_MIN / 2, 0x1p-149f};
    std::vector<Fields> all = on_device<Fields, split>(values);
    printf("%16s  s exponent mantissa                gap\n", "value");
    for (size_t i = 0; i < values.size(); i++) {
        float value = values[i];
        printf("%16.9g  ", value);
        print_bits(all[i].sign, 1);
        print_bits(all[i].exponent, 8);
        print_bits(all[i].mantissa, 23);
        printf("%.3g\n", all[i].gap);
        EXPECT(join(all[i]) == value);
        EXPECT(all[i].gap == fabsf(nextafterf(value, value * INFINITY) - value));
    }
    puts("PASSED");
}
