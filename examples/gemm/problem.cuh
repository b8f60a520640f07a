// c = a b in f32. A size is m n k, for an a of m x k and a b of k x n.
#pragma once

#include "matrix.cuh"

void launch(Matrix a, Matrix b, Matrix c);

struct Problem : Product {
    static constexpr int DIMENSIONS = 3;
    static constexpr Size AWKWARD[] = {{1, 1, 1}, {33, 7, 70}, {131, 261, 19}};
    static constexpr Size MEDIUM = {2048, 2048, 256}, LARGE = {4096, 4096, 4096};

    double m, n, k;

    explicit Problem(Size size) : Product(size.x, size.y, size.z), m(size.x), n(size.y), k(size.z) {}

    void run() {
        launch(a.device, b.device, c.device);
    }
    double bytes() const {
        return 4 * (m * k + k * n + m * n);
    }
    double operations() const {
        return 2 * m * n * k;
    }
};

int main(int count, char **arguments) {
    return climb<Problem>(count, arguments);
}
