// Gradients are often too small for fp16, and become 0. Training therefore multiplies the loss, and with it
// every gradient, by a power of two, and divides again in float. Too large a scale overflows, so a trainer
// halves it until no gradient is infinite.
#include "bits.cuh"

#include <cuda_fp16.h>

struct Scaled {
    float gradient, scale;
};

__device__ float through_fp16(Scaled in) {
    return __half2float(__float2half(in.gradient * in.scale)) / in.scale;
}

struct Damage {
    int vanished, infinite;
};

Damage try_scale(const std::vector<float> &gradients, int power) {
    std::vector<Scaled> scaled(gradients.size());
    for (size_t i = 0; i < gradients.size(); i++)
        scaled[i] = {gradients[i], ldexpf(1, power)};
    std::vector<float> kept = on_device<float, through_fp16>(scaled);
    Damage damage = {};
    for (size_t i = 0; i < gradients.size(); i++) {
        EXPECT(is_same(kept[i], ldexp(FP16.round(ldexp(gradients[i], power)), -power)));
        damage.vanished += kept[i] == 0;
        damage.infinite += std::isinf(kept[i]);
    }
    printf("2^%-3d %8d %8d\n", power, damage.vanished, damage.infinite);
    return damage;
}

int main() {
    std::vector<float> gradients(1000);
    for (int i = 0; i < 1000; i++)
        gradients[i] = ldexpf(float(i + 1000) / 1000, -4 - i % 32);
    puts("1000 gradients from 2^-35 to 2^-3");
    puts("scale vanished infinite");
    EXPECT(try_scale(gradients, 0).vanished > 0);
    EXPECT(try_scale(gradients, 5).vanished > 0);

    int power = 22;
    Damage damage = try_scale(gradients, power);
    while (damage.infinite > 0)
        damage = try_scale(gradients, --power);
    EXPECT(damage.vanished == 0);
    printf("A scale of 2^%d keeps them all\n", power);
    puts("PASSED");
}
