// The yardstick of the ladders that memory bounds: cudaMemcpy within the device, which reads and writes each
// byte once. Its bandwidth is about the most that a kernel can reach.
#pragma once

#include "ladder.cuh"

struct Problem {
    static constexpr int DIMENSIONS = 1;
    static constexpr Size AWKWARD[] = {{1}, {1023}};
    static constexpr Size MEDIUM = {1 << 24}, LARGE = {1 << 27};

    Buffer<float> from, to;

    explicit Problem(Size size) : from(size.x, 1), to(size.x) {}

    void run() {
        CHECK(cudaMemcpyAsync(to.device, from.device, to.bytes(), cudaMemcpyDeviceToDevice));
    }
    bool is_right() {
        to.download();
        return to.host == from.host;
    }
    double bytes() const {
        return 2.0 * double(to.bytes());
    }
    double operations() const {
        return 0;
    }
};

int main(int count, char **arguments) {
    return climb<Problem>(count, arguments);
}
