// The sum of n floats.
#pragma once

#include "terms.cuh"

// The sum is 0 at the start.
void launch(const float *x, float *sum, int n);

struct Problem {
    static constexpr int DIMENSIONS = 1;
    static constexpr Size AWKWARD[] = {{1}, {33}, {1023}, {20003}};
    static constexpr Size MEDIUM = {1 << 24}, LARGE = {1 << 27};

    int n;
    Terms x;
    Buffer<float> sum;

    explicit Problem(Size size) : n(size.x), x(n, 1), sum(1) {}

    void run() {
        CHECK(cudaMemsetAsync(sum.device, 0, sum.bytes()));
        launch(x.device, sum.device, n);
    }
    bool is_right() {
        sum.download();
        double wanted = 0;
        for (int i = 0; i < n; i++)
            wanted += x.host[i];
        return is_close(sum.host[0], wanted, 0, 0);
    }
    double bytes() const {
        return 4.0 * n;
    }
    double operations() const {
        return n;
    }
};

int main(int count, char **arguments) {
    return climb<Problem>(count, arguments);
}
