// Each argument names a way to launch kernels. The exit status says whether their results were right.
#include <cstdio>
#include <string>
#include <unistd.h>
#include <utility>

__global__ void add(int *sum) {
    atomicAdd(sum, 1);
}

__global__ void iterate(int *sum, int trips) {
    for (int trip = 0; trip < trips; trip++)
        atomicAdd(sum, 1);
}

__global__ void share(int *sum) {
#pragma unroll 1
    for (int item = threadIdx.x; item < 1000; item += blockDim.x)
        atomicAdd(sum, 1);
}

// Each lane's value has to survive the change of tier.
__global__ void await(int *sum, volatile int *flag) {
    int own = flag[1] + threadIdx.x * threadIdx.x;
    while (!flag[0]) {
    }
    atomicAdd(sum, own);
}

template <int step> __global__ void follow(int *sum) {
    *sum = *sum == step ? step + 1 : -1;
}

template <int... steps> static int queue(int *sum, std::integer_sequence<int, steps...>) {
    (follow<steps><<<1, 1>>>(sum), ...);
    return sizeof...(steps);
}

static int count_compiled() {
    FILE *map = fopen(("/tmp/perf-" + std::to_string(getpid()) + ".map").c_str(), "r");
    int lines = 0;
    for (int letter; map && (letter = getc(map)) != EOF;)
        lines += letter == '\n';
    if (map)
        fclose(map);
    return lines;
}

// Gives the sum that the kernels must reach.
static int launch(const std::string &way, int *sum) {
    if (way == "queue" || way == "exit")
        return queue(sum, std::make_integer_sequence<int, 24>());
    if (way == "loop") {
        iterate<<<1, 32>>>(sum, 10);
        return 320;
    }
    if (way == "bounded") {
        share<<<1, 32>>>(sum);
        return 1000;
    }
    if (way == "poll") {
        volatile int *flag = sum + 1;
        await<<<1, 32>>>(sum, flag);
        while (count_compiled() < 2)
            usleep(1000);
        usleep(1000);
        *flag = 1;
        return 31 * 32 * 63 / 6;
    }
    int blocks = way == "large" ? 1000 : 1, launches = way == "often" ? 50000 : 1;
    for (int i = 0; i < launches; i++)
        add<<<blocks, 32>>>(sum);
    return launches * blocks * 32;
}

int main(int count, char **ways) {
    int *sum = nullptr;
    cudaMallocHost(&sum, 3 * sizeof *sum);
    for (int i = 1; i < count; i++) {
        sum[0] = sum[1] = sum[2] = 0;
        int expected = launch(ways[i], sum);
        if (ways[i] == std::string("exit"))
            return 0;
        if (cudaDeviceSynchronize() != cudaSuccess || *sum != expected)
            return 1;
    }
}
