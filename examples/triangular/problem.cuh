// c = a b in f32, for a lower-triangular a: all that lies above its diagonal is zero, and is stored.
// A size is m n, for an a of m x m and a b of m x n.
#pragma once

#include "../gemm/matrix.cuh"

void launch(Matrix a, Matrix b, Matrix c);

struct Problem : Product {
    static constexpr int DIMENSIONS = 2;
    static constexpr Size AWKWARD[] = {{1, 1}, {130, 131}, {259, 7}};
    static constexpr Size MEDIUM = {1024, 8192}, LARGE = {4096, 4096};

    double m, n;

    explicit Problem(Size size) : Product(size.x, size.y, size.x), m(size.x), n(size.y) {
        a.cut_rows([](int row) { return row + 1; });
    }

    void run() {
        launch(a.device, b.device, c.device);
    }
    double bytes() const {
        return 4 * (m * (m + 1) / 2 + 2 * m * n);
    }
    // Products with the empty half do not count.
    double operations() const {
        return m * (m + 1) * n;
    }
};

int main(int count, char **arguments) {
    return climb<Problem>(count, arguments);
}
