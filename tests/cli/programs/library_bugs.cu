// Mistakes in calls of libraries. Each argument names a part. A test finds a line by its mark.
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <initializer_list>
#include <nccl.h>
#include <stdio.h>
#include <string.h>

constexpr int N = 16;
constexpr size_t BYTES = sizeof(float) * N * N;
constexpr cublasOperation_t AS_IS = CUBLAS_OP_N;
const float ONE = 1, ZERO = 0;
cublasHandle_t handle;
cudaStream_t side;
float *a, *b, *c, *unwritten, *managed;

__global__ void fill(float *values) {
    values[threadIdx.x] = 1; // mark: fill
}

void multiply(const float *left, int leading, const float &beta, float *result) {
    cublasSgemm(handle, AS_IS, AS_IS, N, N, N, &ONE, left, leading, b, N, &beta, result, N); // mark: gemm
}

void fill_aside(bool waits) {
    fill<<<1, N * N, 0, side>>>(a);
    if (waits)
        cudaStreamSynchronize(side);
    multiply(a, N, ZERO, c);
}

void replay() {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cublasSetStream(handle, side);
    cudaStreamBeginCapture(side, cudaStreamCaptureModeGlobal);
    multiply(a, N, ZERO, c);
    cudaStreamEndCapture(side, &graph);
    cudaGraphInstantiate(&exec, graph, 0);
    cudaGraphLaunch(exec, side); // mark: replay
    fill<<<1, N * N>>>(c);
}

// The upper and the lower half of one matrix, whose columns alternate in memory.
void scale_halves(int rows) {
    for (int half = 0; half < 2; half++) {
        float *start = c + half * N / 2;
        cublasSetStream(handle, half ? side : nullptr);
        int m = half ? N / 2 : rows;
        cublasSgemm(handle, AS_IS, AS_IS, m, N, N, &ONE, a, N, b, N, &ZERO, start, N); // mark: halves
    }
}

void batch_with_host_pointer() {
    float on_host[N * N] = {}, *pointers[] = {a, on_host, b, b, c, unwritten}, **table;
    cudaMalloc(&table, sizeof pointers);
    cudaMemcpy(table, pointers, sizeof pointers, cudaMemcpyHostToDevice);
    float **bs = table + 2, **cs = table + 4;
    cublasSgemmBatched(handle, AS_IS, AS_IS, N, N, N, &ONE, table, N, bs, N, &ZERO, cs, N, 2); // mark: batch
    cudaFree(table);
}

void transform_too_much() {
    cufftHandle plan;
    cufftPlan1d(&plan, N * N, CUFFT_R2C, 1);
    cufftExecR2C(plan, a, reinterpret_cast<cufftComplex *>(c)); // mark: transform
    cufftDestroy(plan);
}

void generate_too_much() {
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
    curandGenerateUniformDouble(generator, reinterpret_cast<double *>(c), size_t{N} * N); // mark: generate
    curandDestroyGenerator(generator);
}

void reduce_bytes_as_elements() {
    ncclComm_t communicator;
    ncclCommInitAll(&communicator, 1, nullptr);
    ncclAllReduce(a, a, BYTES, ncclFloat, ncclSum, communicator, nullptr); // mark: reduce
    cudaDeviceSynchronize();
    ncclCommDestroy(communicator);
}

void read_early() {
    multiply(a, N, ZERO, managed);
    printf("%d\n", managed[0] > 1); // mark: early
}

const struct {
    const char *name;
    void (*run)();
} parts[] = {
    {"clean", [] { multiply(a, N, ZERO, unwritten), multiply(unwritten, N, ONE, c); }},
    {"leading", [] { multiply(a, N + 1, ZERO, c); }},
    {"short", [] { multiply(a, N - 1, ZERO, c); }},
    {"wild", [] { multiply(a + (size_t{1} << 30), N, ZERO, c); }},
    {"freed", [] { cudaFree(a), multiply(a, N, ZERO, c), a = nullptr; }},
    {"beta", [] { multiply(a, N, ONE, unwritten); }},
    {"padding", [] { cudaMemset(unwritten, 0, BYTES / 2), multiply(unwritten, N, ZERO, c); }},
    {"stream", [] { fill_aside(false); }},
    {"waited", [] { fill_aside(true); }},
    {"halves", [] { scale_halves(N / 2); }},
    {"overlap", [] { scale_halves(N / 2 + 1); }},
    {"replay", replay},
    {"early", read_early},
    {"batch", batch_with_host_pointer},
    {"transform", transform_too_much},
    {"generate", generate_too_much},
    {"reduce", reduce_bytes_as_elements},
};

int main(int count, char **arguments) {
    for (float **matrix : {&a, &b, &c, &unwritten})
        cudaMalloc(matrix, BYTES);
    for (float *matrix : {a, b, c})
        cudaMemset(matrix, 0, BYTES);
    cudaMallocManaged(&managed, BYTES);
    cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
    cublasCreate(&handle);
    for (int i = 1; i < count; i++)
        for (const auto &part : parts) {
            cudaDeviceSynchronize();
            if (strcmp(part.name, arguments[i]) == 0)
                part.run();
        }
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
    cublasDestroy(handle);
    for (float *matrix : {a, b, c, unwritten, managed})
        cudaFree(matrix);
}
