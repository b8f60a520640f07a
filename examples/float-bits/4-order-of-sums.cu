// Every addition rounds, so (a + b) + c is not a + (b + c). A sum changes with the number of threads that
// share it, and none of the answers is a bug. With atomicAdd the order, and so the sum, can change from run
// to run.
#include "bits.cuh"

constexpr int COUNT = 1 << 18;

// Each thread adds up its share, and then a tree adds up the shares.
__global__ void add_up(const float *terms, float *total) {
    __shared__ float shares[1024];
    float share = 0;
    for (unsigned i = threadIdx.x; i < COUNT; i += blockDim.x)
        share += terms[i];
    shares[threadIdx.x] = share;
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            shares[threadIdx.x] += shares[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        *total = shares[0];
}

// The same additions in the same order give the same bits on any processor.
float add_up_on_host(const std::vector<float> &terms, int threads) {
    std::vector<float> shares(threads);
    for (int i = 0; i < COUNT; i++)
        shares[i % threads] += terms[i];
    for (int half = threads / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            shares[i] += shares[i + half];
    return shares[0];
}

float show(const char *order, Buffer<float> &terms, int threads, double exact) {
    Buffer<float> total(1);
    terms.upload();
    add_up<<<1, threads>>>(terms.device, total.device);
    total.download();
    printf("%-15s %7d %11.7f %9.1e\n", order, threads, total.host[0], total.host[0] - exact);
    EXPECT(total.host[0] == add_up_on_host(terms.host, threads));
    return total.host[0];
}

int main() {
    Buffer<float> terms(COUNT);
    double exact = 0;
    for (int i = 0; i < COUNT; i++) {
        terms.host[i] = 1 / float(i + 1);
        exact += terms.host[i];
    }
    printf("1 + 1/2 + 1/3 + ... + 1/%d is %.7f in double\n", COUNT, exact);
    printf("%-15s %7s %11s %9s\n", "order", "threads", "sum", "error");
    float alone = show("largest first", terms, 1, exact);
    for (int threads : {4, 32, 1024})
        EXPECT(fabs(show("largest first", terms, threads, exact) - exact) < fabs(alone - exact));
    // A small term loses fewer of its bits to a sum that is still small.
    std::reverse(terms.host.begin(), terms.host.end());
    EXPECT(fabs(show("smallest first", terms, 1, exact) - exact) < fabs(alone - exact));
    puts("PASSED");
}
