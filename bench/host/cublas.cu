// Prints the best time of cublasSgemm, in seconds.
//     cublas SIZE SECONDS
#include "require.cuh"

#include <chrono>
#include <cublas_v2.h>
#include <vector>

void require(cublasStatus_t status, const char *action) {
    require(status ? cudaErrorUnknown : cudaSuccess, action);
}

// The numbers are small and whole, so every order of summing gives the same.
void verify(const std::vector<float> &a, const std::vector<float> &c, int size) {
    for (int index = 0; index < size * size; index += 9973) {
        float sum = 0;
        for (int k = 0; k < size; k++)
            sum += a[k * size + index % size] * a[index / size * size + k];
        require(c[index] == sum ? cudaSuccess : cudaErrorAssert, "comparing the product with a plain loop's");
    }
}

int main(int, char **arguments) {
    using Clock = std::chrono::steady_clock;
    int size = atoi(arguments[1]);
    std::vector<float> numbers(size * size), product(size * size);
    for (unsigned index = 0; index < numbers.size(); index++)
        numbers[index] = int(index * 2654435761U >> 29) - 3;
    size_t bytes = numbers.size() * sizeof(float);
    float *a = nullptr, *b = nullptr, *c = nullptr, one = 1, zero = 0;
    for (float **matrix : {&a, &b, &c}) {
        require(cudaMalloc(matrix, bytes), "allocating");
        require(cudaMemcpy(*matrix, numbers.data(), bytes, cudaMemcpyHostToDevice), "copying");
    }
    cublasHandle_t handle = nullptr;
    require(cublasCreate(&handle), "starting cuBLAS");
    double best = 1e9;
    for (double total = 0; total < atof(arguments[2]);) {
        Clock::time_point start = Clock::now();
        require(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, size, size, size, &one, a, size, b, size, &zero,
                            c, size),
                "calling cublasSgemm");
        require(cudaDeviceSynchronize(), "multiplying");
        double time = std::chrono::duration<double>(Clock::now() - start).count();
        best = time < best ? time : best;
        total += time;
    }
    require(cudaMemcpy(product.data(), c, bytes, cudaMemcpyDeviceToHost), "copying");
    verify(numbers, product, size);
    printf("%g\n", best);
}
