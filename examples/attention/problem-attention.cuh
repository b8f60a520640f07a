// Attention: out = softmax(queries x keys^T / sqrt(DEPTH)) x values, for each of several heads. All four are
// matrices of bf16 with `length` rows of DEPTH elements. The scores in between have length x length elements.
#pragma once

#include "../ladder.cuh"

#include <cfloat>
#include <cuda_bf16.h>

using bf16 = __nv_bfloat16;

constexpr int DEPTH = 64;
constexpr float SCALE = 0.125f; // 1 / sqrt(DEPTH)

struct Attention {
    const bf16 *queries, *keys, *values;
    bf16 *out;
    int length, heads;

    size_t count_scores() const {
        return size_t(heads) * length * length;
    }
    __device__ Attention head(int index) const {
        size_t first = size_t(index) * length * DEPTH;
        return {queries + first, keys + first, values + first, out + first, length, 1};
    }
};

// Room for all scores, which is only allocated for a step that asks for it.
struct Scratch {
    void *memory = nullptr;

    float *get(size_t bytes) {
        if (!memory)
            CHECK(cudaMalloc(&memory, bytes));
        return static_cast<float *>(memory);
    }
    ~Scratch() {
        cudaFree(memory);
    }
};

void launch(Attention all, Scratch &scratch);

struct Problem {
    static constexpr int DIMENSIONS = 2; // the length and the heads
    static constexpr Size AWKWARD[] = {{1, 1}, {37, 3}, {64, 1}, {261, 1}};
    static constexpr Size MEDIUM = {256, 264}, LARGE = {4096, 32};

    int length, heads;
    Buffer<bf16> queries, keys, values, out;
    Scratch scratch;

    explicit Problem(Size size)
        : length(size.x), heads(size.y), queries(size_t(heads) * length * DEPTH, 1),
          keys(queries.host.size(), 2), values(queries.host.size(), 3), out(queries.host.size()) {
        // With small scores all weights would be alike, and a wrong one would hardly show.
        for (bf16 &element : queries.host)
            element = bf16(8 * float(element));
        queries.upload();
    }

    void run() {
        launch({queries.device, keys.device, values.device, out.device, length, heads}, scratch);
    }
    bool is_row_right(size_t row) const {
        double sum = 0, sums[DEPTH] = {};
        size_t first = row - row % length;
        for (size_t key = first; key < first + length; key++) {
            double score = 0;
            for (int d = 0; d < DEPTH; d++)
                score += float(queries.host[row * DEPTH + d]) * float(keys.host[key * DEPTH + d]);
            double weight = exp(score * SCALE);
            sum += weight;
            for (int d = 0; d < DEPTH; d++)
                sums[d] += weight * float(values.host[key * DEPTH + d]);
        }
        // Rounding a weight to bf16 may cost 2^-8 of a value, and rounding the result 2^-9.
        for (int d = 0; d < DEPTH; d++)
            if (!is_close(float(out.host[row * DEPTH + d]), sums[d] / sum, 0.006, row * DEPTH + d))
                return false;
        return true;
    }
    bool is_right() {
        out.download();
        ptrdiff_t rows = ptrdiff_t(heads) * length;
        for (ptrdiff_t row = rows - 1; row >= 0; row -= rows / 256 | 1)
            if (!is_row_right(row))
                return false;
        return true;
    }
    double bytes() const {
        return 4.0 * double(out.bytes());
    }
    double operations() const {
        return 4.0 * heads * length * length * DEPTH;
    }
};

int main(int count, char **arguments) {
    return climb<Problem>(count, arguments);
}
