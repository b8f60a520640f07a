// What the steps of all ladders share: buffers, checking and timing.
//
//   ./step              checks itself at small, awkward sizes
//   ./step 1000 300     checks itself at that size, with one launch to profile
//   ./step --medium     likewise, at a size that fills a GPU and that a CPU can still profile
//   ./step --large      likewise, at a size for a GPU
//   ./step --time       checks and times itself at the large size, or at those that follow
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>
#include <unistd.h>
#include <vector>

#define CHECK(call) check_status(call, #call)

inline void check_status(cudaError_t status, const char *call) {
    if (status != cudaSuccess) {
        printf("FAILED: %s gave %s\n", call, cudaGetErrorName(status));
        exit(1);
    }
}

__host__ __device__ constexpr int divide_up(int count, int share) {
    return (count + share - 1) / share;
}

// The kernels index with an int, which is quicker than a size_t.
inline size_t elements_of(int rows, int columns) {
    size_t count = size_t(rows) * columns;
    if (count > 1 << 30) {
        printf("FAILED: a matrix of %d x %d has more than 2^30 elements\n", rows, columns);
        exit(1);
    }
    return count;
}

// Only the high bits are any good.
inline unsigned next_random(unsigned *seed) {
    return *seed = *seed * 1664525 + 1013904223;
}

// The same elements on the host and on the device.
template <class T> struct Buffer {
    std::vector<T> host;
    T *device = nullptr;

    // For results. Every byte starts as 0xff, which as a float is a NaN.
    explicit Buffer(size_t count) : host(count) {
        CHECK(cudaMalloc(&device, bytes()));
        CHECK(cudaMemset(device, 0xff, bytes()));
    }
    // For inputs: numbers from -1 to 1, which the seed decides.
    Buffer(size_t count, unsigned seed) : Buffer(count) {
        for (T &value : host)
            value = T(float(next_random(&seed) >> 8) / (1 << 23) - 1);
        upload();
    }
    Buffer(const Buffer &) = delete;
    ~Buffer() {
        cudaFree(device);
    }

    size_t bytes() const {
        return host.size() * sizeof(T);
    }
    void upload() {
        CHECK(cudaMemcpy(device, host.data(), bytes(), cudaMemcpyHostToDevice));
    }
    void download() {
        CHECK(cudaMemcpy(host.data(), device, bytes(), cudaMemcpyDeviceToHost));
    }
};

// Says what is wrong, if anything is. A NaN is never close.
inline bool is_close(double seen, double wanted, double tolerance, size_t index) {
    if (std::abs(seen - wanted) <= tolerance)
        return true;
    printf("element %zu is %g, and should be %g\n", index, seen, wanted);
    return false;
}

// Checks all elements of a small result, and some thousands of a large one, whose reference would take
// minutes.
template <class Test> bool holds_for_sample(size_t count, Test test) {
    size_t step = count <= 1 << 17 ? 1 : count / 4099 | 1;
    for (size_t index = 0; index < count; index += step)
        if (!test(index))
            return false;
    return test(count - 1);
}

// The median of five batches of about 5 ms, after one that warms the card up. Without rests between them,
// tensor cores take a card to its power limit, and a time depends on what ran before.
template <class Work> float milliseconds_of(Work work) {
    cudaEvent_t start, end;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));
    auto time_batch = [&](int count) {
        usleep(20000);
        CHECK(cudaEventRecord(start));
        for (int turn = 0; turn < count; turn++)
            work();
        CHECK(cudaEventRecord(end));
        CHECK(cudaEventSynchronize(end));
        float elapsed = 0;
        CHECK(cudaEventElapsedTime(&elapsed, start, end));
        return elapsed / float(count);
    };
    int count = int(5 / std::max(time_batch(1), 0.01f)) + 1;
    float times[6];
    for (float &time : times)
        time = time_batch(count);
    std::sort(times + 1, times + 6);
    CHECK(cudaEventDestroy(start));
    CHECK(cudaEventDestroy(end));
    return times[3];
}

// As many numbers as the problem has dimensions. The rest are 0.
struct Size {
    int x, y, z;
};

// A ladder's Problem has:
//   DIMENSIONS, AWKWARD[], MEDIUM, LARGE   its sizes
//   Problem(Size)                          makes its buffers
//   void run()                             calls the step's `launch`
//   bool is_right()                        compares the result with a plain C loop's
//   double bytes(), operations()           the least that any solution must move and compute
template <class Problem> bool solve(Size size, bool is_timed) {
    Problem problem(size);
    problem.run();
    CHECK(cudaGetLastError());
    bool is_right = problem.is_right();
    const int sides[] = {size.x, size.y, size.z};
    for (int axis = 0; axis < Problem::DIMENSIONS; axis++)
        printf(axis ? " x %d" : "size %d", sides[axis]);
    printf(": %s\n", is_right ? "right" : "wrong");
    if (is_right && is_timed) {
        double time = milliseconds_of([&] { problem.run(); });
        printf("time: %.4f ms, %.0f GB/s, %.2f TFLOP/s\n", time, problem.bytes() / time / 1e6,
               problem.operations() / time / 1e9);
    }
    return is_right;
}

// One number stands for all dimensions.
inline bool read_size(int count, char **words, int dimensions, Size *size) {
    int sides[3] = {};
    for (int axis = 0; axis < dimensions && (count == 1 || count == dimensions); axis++) {
        char *end = nullptr;
        long side = strtol(words[axis % count], &end, 10);
        sides[axis] = *end || side < 1 || side > 1 << 30 ? 0 : int(side);
    }
    *size = {sides[0], sides[1], sides[2]};
    return std::count(sides, sides + dimensions, 0) == 0;
}

template <class Problem> int climb(int count, char **arguments) {
    std::vector<Size> sizes;
    bool is_timed = false;
    int first = 1;
    for (; first < count; first++) {
        if (strcmp(arguments[first], "--time") == 0)
            is_timed = true;
        else if (strcmp(arguments[first], "--medium") == 0)
            sizes.push_back(Problem::MEDIUM);
        else if (strcmp(arguments[first], "--large") == 0)
            sizes.push_back(Problem::LARGE);
        else
            break;
    }
    if (count > first &&
        !read_size(count - first, arguments + first, Problem::DIMENSIONS, &sizes.emplace_back())) {
        fprintf(
            stderr,
            "Usage: %s [--time] [--medium] [--large] [SIZE]\n"
            "A SIZE is one whole number from 1 to 2^30, or one for each dimension. This problem has %d.\n",
            arguments[0], Problem::DIMENSIONS);
        return 2;
    }
    if (sizes.empty() && is_timed)
        sizes.push_back(Problem::LARGE);
    if (sizes.empty())
        sizes.assign(std::begin(Problem::AWKWARD), std::end(Problem::AWKWARD));
    bool is_right = true;
    for (Size size : sizes)
        is_right &= solve<Problem>(size, is_timed);
    puts(is_right ? "PASSED" : "FAILED");
    return !is_right;
}
