/* Calls cuBLAS, and launches no kernel. The argument says how often a graph of one call runs. */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>

static cublasHandle_t handle;
static float *a, *b, *c;

static void multiply(int m, int n, int k, float beta) {
    const float alpha = 1;
    if (cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &alpha, a, 512, b, 512, &beta, c, 512))
        exit(1);
}

int main(int count, char **arguments) {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaMalloc((void **)&a, 3 << 20);
    b = a + (1 << 18);
    c = b + (1 << 18);
    cudaStreamCreate(&stream);
    cublasCreate(&handle);
    cublasSetStream(handle, stream);
    multiply(512, 256, 128, 0);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    multiply(100, 20, 3, 1);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&runnable, graph, 0);
    nvtxRangePushA("<img src=x>");
    for (int launch = 0; launch < atoi(arguments[count - 1]); launch++)
        cudaGraphLaunch(runnable, stream);
    nvtxMarkA("launched");
    nvtxRangePop();
    return cudaDeviceSynchronize();
}
