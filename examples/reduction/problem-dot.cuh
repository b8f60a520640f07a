// The dot product of two vectors of n floats.
#pragma once

#include "terms.cuh"

// The sum is 0 at the start. The scratch space holds n floats, for a step that wants it.
void launch(const float *x, const float *y, float *scratch, float *sum, int n);

struct Problem {
    static constexpr int DIMENSIONS = 1;
    static constexpr Size AWKWARD[] = {{1}, {33}, {1023}, {20003}};
    static constexpr Size MEDIUM = {1 << 24}, LARGE = {1 << 26};

    int n;
    Terms x, y;
    Buffer<float> scratch, sum;

    explicit Problem(Size size) : n(size.x), x(n, 1), y(n, 2), scratch(n), sum(1) {}

    void run() {
        CHECK(cudaMemsetAsync(sum.device, 0, sum.bytes()));
        launch(x.device, y.device, scratch.device, sum.device, n);
    }
    bool is_right() {
        sum.download();
        double wanted = 0;
        for (int i = 0; i < n; i++)
            wanted += x.host[i] * y.host[i];
        return is_close(sum.host[0], wanted, 0, 0);
    }
    double bytes() const {
        return 8.0 * n;
    }
    double operations() const {
        return 2.0 * n;
    }
};

int main(int count, char **arguments) {
    return climb<Problem>(count, arguments);
}
