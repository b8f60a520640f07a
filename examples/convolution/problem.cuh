// Each pixel of the output is a weighted sum of the 7 x 7 pixels around it. Those outside the image are 0.
#pragma once

#include "../ladder.cuh"

constexpr int RADIUS = 3, SIDE = 2 * RADIUS + 1;

// The same weights as `launch` is given in global memory.
__constant__ float constant_weights[SIDE][SIDE];

struct Image {
    float *pixels;
    int width, height;

    __host__ __device__ bool has(int x, int y) const {
        return x >= 0 && x < width && y >= 0 && y < height;
    }
    __host__ __device__ float *at(int x, int y) const {
        return pixels + (ptrdiff_t(y) * width + x);
    }
    __host__ __device__ float get(int x, int y) const {
        return has(x, y) ? *at(x, y) : 0;
    }
    __device__ void set(int x, int y, float value) const {
        if (has(x, y))
            *at(x, y) = value;
    }
};

void launch(Image in, Image out, const float *weights);

struct Problem {
    static constexpr int DIMENSIONS = 2;
    static constexpr Size AWKWARD[] = {{1, 1}, {2, 9}, {131, 67}, {260, 35}};
    static constexpr Size MEDIUM = {2048, 2048}, LARGE = {8192, 8192};

    int width, height;
    Buffer<float> in, out, weights;

    explicit Problem(Size size)
        : width(size.x), height(size.y), in(size_t(width) * height, 1), out(in.host.size()),
          weights(size_t(SIDE) * SIDE, 2) {
        CHECK(cudaMemcpyToSymbol(constant_weights, weights.host.data(), weights.bytes()));
    }

    void run() {
        launch({in.device, width, height}, {out.device, width, height}, weights.device);
    }
    bool is_right() {
        out.download();
        Image image = {in.host.data(), width, height};
        return holds_for_sample(out.host.size(), [&](size_t index) {
            int x = int(index % width), y = int(index / width);
            double sum = 0;
            for (int j = 0; j < SIDE; j++)
                for (int i = 0; i < SIDE; i++)
                    sum += double(weights.host[j * SIDE + i]) * image.get(x + i - RADIUS, y + j - RADIUS);
            return is_close(out.host[index], sum, 2e-5, index);
        });
    }
    double bytes() const {
        return 8.0 * width * height;
    }
    double operations() const {
        return 2.0 * SIDE * SIDE * width * height;
    }
};

int main(int count, char **arguments) {
    return climb<Problem>(count, arguments);
}
