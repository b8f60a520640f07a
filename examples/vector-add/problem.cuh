// c = a + b, for vectors of n floats.
#pragma once

#include "../ladder.cuh"

void launch(const float *a, const float *b, float *c, int n);

struct Problem {
    static constexpr int DIMENSIONS = 1;
    static constexpr Size AWKWARD[] = {{1}, {33}, {1023}, {70001}};
    static constexpr Size MEDIUM = {1 << 24}, LARGE = {1 << 26};

    int n;
    Buffer<float> a, b, c;

    explicit Problem(Size size) : n(size.x), a(n, 1), b(n, 2), c(n) {}

    void run() {
        launch(a.device, b.device, c.device, n);
    }
    bool is_right() {
        c.download();
        for (int i = 0; i < n; i++)
            if (!is_close(c.host[i], a.host[i] + b.host[i], 0, i))
                return false;
        return true;
    }
    double bytes() const {
        return 12.0 * n;
    }
    double operations() const {
        return n;
    }
};

int main(int count, char **arguments) {
    return climb<Problem>(count, arguments);
}
