// The back end that runs a kernel through the CUDA runtime. It is an ordinary CUDA program of one file.
#include "backend.h"
#include "require.cuh"

#include <math.h>
#include <string.h>

#include "../kernels/gather.cu"
#include "../kernels/half.cu"
#include "../kernels/image.cu"
#include "../kernels/integer.cu"
#include "../kernels/matrix.cu"
#include "../kernels/neural.cu"
#include "../kernels/reduction.cu"
#include "../kernels/simulation.cu"
#include "../kernels/sorting.cu"
#include "../kernels/streaming.cu"

static const struct {
    const char *name;
    const void *function;
} kernels[] = {
#define WORKLOAD(name, kernel) {#kernel, (const void *)kernel},
#include "../kernels/list.def"
#undef WORKLOAD
};

static const Workload *current;
static const void *function;
static void *buffers[MAX_BUFFERS];
static void *parameters[MAX_BUFFERS + MAX_SIZES];

static void open_kernel(const char *name, const Workload *workload) {
    current = workload;
    for (const auto &kernel : kernels)
        if (!strcmp(kernel.name, name))
            function = kernel.function;

    void **parameter = parameters;
    for (int i = 0; i < buffer_count(workload); i++) {
        if (workload->buffers[i].role == CONSTANT)
            continue;
        require(cudaMalloc(&buffers[i], buffer_size(&workload->buffers[i])), "allocating a buffer");
        *parameter++ = &buffers[i];
    }
    for (int i = 0; i < size_count(workload); i++)
        *parameter++ = const_cast<int *>(&workload->sizes[i]);
}

static void write_buffer(int buffer, const void *data, size_t size) {
    if (current->buffers[buffer].role == CONSTANT)
        require(cudaMemcpyToSymbol(constant_buffer, data, size), "writing constants");
    else
        require(cudaMemcpy(buffers[buffer], data, size, cudaMemcpyHostToDevice), "writing");
    // A copy to the device may return early, and its rest would count as the kernel's time.
    require(cudaDeviceSynchronize(), "writing");
}

static void read_buffer(int buffer, void *data, size_t size) {
    require(cudaMemcpy(data, buffers[buffer], size, cudaMemcpyDeviceToHost), "reading");
}

static void run_kernel() {
    dim3 grid(grid_size(current, 0), grid_size(current, 1)), block(current->block[0], current->block[1]);
    require(cudaLaunchKernel(function, grid, block, parameters, 0, nullptr), "launching");
    require(cudaDeviceSynchronize(), "running the kernel");
}

int main(int argument_count, char **arguments) {
    const Backend backend = {open_kernel, write_buffer, read_buffer, run_kernel};
    return run_worker(&backend, argument_count, arguments);
}
