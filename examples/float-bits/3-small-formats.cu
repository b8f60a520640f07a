// Fewer bits must give up range, precision or both. bf16 keeps a float's exponent and fp16 more of its
// mantissa. fp8 comes in both flavours, and fp4 has only 16 values. The types of fp8 and fp4 stop at their
// largest number instead of overflowing.
#include "bits.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp8.h>

template <class Small> __device__ float there_and_back(float value) {
    return float(Small(value));
}

const std::vector<float> SHOWN = {0.1f, 3.14159265f, 2.5f, 257, 1000, 1e5f, 1e-3f, 1e-8f};

template <class Small> void show(Format format) {
    // The check also takes in the ties of fp8 and fp4, and both ends of all ranges.
    std::vector<float> values = SHOWN;
    for (int exponent = -140; exponent < 128; exponent++)
        for (int sixteenths = 16; sixteenths < 32; sixteenths++)
            values.push_back(ldexpf(float(exponent % 2 ? -sixteenths : sixteenths), exponent - 4));
    std::vector<float> rounded = on_device<float, there_and_back<Small>>(values);
    for (size_t i = 0; i < values.size(); i++)
        EXPECT(is_same(rounded[i], format.round(values[i])));

    printf("%-4s e%dm%-2d %10.5g", format.name, format.exponent_bits, format.mantissa_bits, format.largest);
    for (size_t i = 0; i < SHOWN.size(); i++)
        printf(" %10.5g", rounded[i]);
    puts("");
}

int main() {
    printf("%-10s %10s", "format", "largest");
    for (float value : SHOWN)
        printf(" %10.5g", value);
    puts("");
    show<__half>(FP16);
    show<__nv_bfloat16>({"bf16", 8, 7, 0x1.fep127, true});
    show<__nv_fp8_e5m2>({"fp8", 5, 2, 57344, false});
    show<__nv_fp8_e4m3>({"fp8", 4, 3, 448, false});
    show<__nv_fp4_e2m1>({"fp4", 2, 1, 6, false});
    puts("PASSED");
}
