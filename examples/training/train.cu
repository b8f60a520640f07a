// Trains a network with one hidden layer on all devices at once. Each works on its share of the samples, and
// NCCL adds up their gradients. So the losses are those of a single device, but for rounding.
//
//   drywarp cc train.cu -lcublas -lnccl -o train && drywarp run --gpus 2 ./train
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cublas_v2.h>
#include <nccl.h>
#include <vector>

constexpr int INPUTS = 8, HIDDEN = 32, SAMPLES = 512, STEPS = 600, BLOCK = 128;
constexpr float RATE = 0.3f;
// One array holds the hidden layer's weights, and then the output's. In the gradient the loss follows them.
constexpr int OUTPUT_LAYER = HIDDEN * INPUTS, WEIGHTS = OUTPUT_LAYER + HIDDEN, LOSS = WEIGHTS;

// All three libraries give 0 for success.
#define CHECK(call) check((call), #call)
static void check(int status, const char *call) {
    if (!status)
        return;
    fprintf(stderr, "%s failed with status %d\n", call, status);
    exit(1);
}

__global__ void activate(int count, float *hidden) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        hidden[i] = tanhf(hidden[i]);
}

// Goes back through the output layer and the activation.
__global__ void propagate(int count, float *hidden, const float *output_weights, const float *errors) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        hidden[i] = errors[i / HIDDEN] * output_weights[i % HIDDEN] * (1 - hidden[i] * hidden[i]);
}

__global__ void subtract(int count, float *from, const float *values, float factor) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        from[i] -= factor * values[i];
}

// One device's copy of the network. A matrix has a column for each sample.
struct Replica {
    int samples;
    cudaStream_t stream;
    cublasHandle_t blas;
    float *weights, *gradient, *inputs, *targets, *hidden, *errors;

    template <class... Parameters, class... Arguments>
    void launch(void (*kernel)(int, Parameters...), int count, Arguments... arguments) {
        kernel<<<(count + BLOCK - 1) / BLOCK, BLOCK, 0, stream>>>(count, arguments...);
    }

    // c = factor * a * b, where a is m by k. The matrix b is k by n, or its transpose.
    void multiply(int m, int n, int k, float factor, const float *a, const float *b, cublasOperation_t op,
                  float *c) {
        const float zero = 0;
        CHECK(cublasSgemm(blas, CUBLAS_OP_N, op, m, n, k, &factor, a, m, b, op == CUBLAS_OP_N ? k : n, &zero,
                          c, m));
    }

    void find_gradient() {
        const float share = 1.0f / SAMPLES;
        multiply(HIDDEN, samples, INPUTS, 1, weights, inputs, CUBLAS_OP_N, hidden);
        launch(activate, HIDDEN * samples, hidden);
        multiply(1, samples, HIDDEN, 1, weights + OUTPUT_LAYER, hidden, CUBLAS_OP_N, errors);
        launch(subtract, samples, errors, targets, 1.0f);
        multiply(1, 1, samples, share, errors, errors, CUBLAS_OP_T, gradient + LOSS);
        multiply(HIDDEN, 1, samples, share, hidden, errors, CUBLAS_OP_T, gradient + OUTPUT_LAYER);
        launch(propagate, HIDDEN * samples, hidden, weights + OUTPUT_LAYER, errors);
        multiply(HIDDEN, INPUTS, samples, share, hidden, inputs, CUBLAS_OP_T, gradient);
    }
};

static float *allocate(int count, const float *values = nullptr) {
    float *memory = nullptr;
    CHECK(cudaMalloc(&memory, count * sizeof(float)));
    if (values)
        CHECK(cudaMemcpy(memory, values, count * sizeof(float), cudaMemcpyHostToDevice));
    return memory;
}

static std::vector<float> random_numbers(int count, float limit) {
    std::vector<float> numbers(count);
    for (float &number : numbers)
        number = limit * (2 * (float)drand48() - 1);
    return numbers;
}

int main() {
    std::vector<float> weights = random_numbers(WEIGHTS, 0.5f), inputs = random_numbers(SAMPLES * INPUTS, 1),
                       targets;
    for (const float *x = inputs.data(); targets.size() < SAMPLES; x += INPUTS)
        targets.push_back(sinf(2 * x[0] + x[1]) - x[2] / 2);

    int devices = 0;
    CHECK(cudaGetDeviceCount(&devices));
    std::vector<ncclComm_t> comms(devices);
    CHECK(ncclCommInitAll(comms.data(), devices, nullptr));
    std::vector<Replica> replicas(devices);
    for (int device = 0; device < devices; device++) {
        Replica &replica = replicas[device];
        int first = SAMPLES * device / devices;
        replica.samples = SAMPLES * (device + 1) / devices - first;
        CHECK(cudaSetDevice(device));
        CHECK(cudaStreamCreate(&replica.stream));
        CHECK(cublasCreate(&replica.blas));
        CHECK(cublasSetStream(replica.blas, replica.stream));
        replica.weights = allocate(WEIGHTS, weights.data());
        replica.gradient = allocate(WEIGHTS + 1);
        replica.inputs = allocate(replica.samples * INPUTS, &inputs[first * INPUTS]);
        replica.targets = allocate(replica.samples, &targets[first]);
        replica.hidden = allocate(replica.samples * HIDDEN);
        replica.errors = allocate(replica.samples);
    }
    auto on_each_device = [&](auto body) {
        for (int device = 0; device < devices; device++) {
            CHECK(cudaSetDevice(device));
            body(replicas[device], comms[device]);
        }
    };

    for (int step = 0; step <= STEPS; step++) {
        on_each_device([](Replica &replica, ncclComm_t) { replica.find_gradient(); });
        CHECK(ncclGroupStart());
        on_each_device([](Replica &replica, ncclComm_t comm) {
            CHECK(ncclAllReduce(replica.gradient, replica.gradient, WEIGHTS + 1, ncclFloat, ncclSum, comm,
                                replica.stream));
        });
        CHECK(ncclGroupEnd());
        on_each_device([](Replica &replica, ncclComm_t) {
            replica.launch(subtract, WEIGHTS, replica.weights, replica.gradient, RATE);
        });
        if (step % 60 == 0) {
            float loss = 0;
            CHECK(cudaMemcpy(&loss, replicas.back().gradient + LOSS, sizeof loss, cudaMemcpyDeviceToHost));
            printf("step %3d: loss %.6f\n", step, loss);
        }
    }

    on_each_device([](Replica &replica, ncclComm_t comm) {
        CHECK(ncclCommDestroy(comm));
        CHECK(cublasDestroy(replica.blas));
        CHECK(cudaStreamDestroy(replica.stream));
        for (float *memory : {replica.weights, replica.gradient, replica.inputs, replica.targets,
                              replica.hidden, replica.errors})
            CHECK(cudaFree(memory));
    });
}
