// Named ranges for the tests of `drywarp profile`. The argument chooses a part.
#include <nvtx3/nvToolsExtCudaRt.h>
#include <nvtx3/nvtx3.hpp>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

__global__ void touch(float *data) {
    data[threadIdx.x] += 1;
}

struct Solver {
    static constexpr const char *name = "solver";
};

static float *data, host[32];

static void launch(cudaStream_t stream = nullptr) {
    touch<<<1, 32, 0, stream>>>(data);
}

static void step() {
    NVTX3_FUNC_RANGE();
    launch();
    nvtx3::scoped_range_in<Solver> inner{"inner", nvtx3::rgb{1, 2, 3}};
    launch();
    nvtx3::mark(L"reached \u00e9\u20ac\U0001F600");
}

static void nested() {
    printf("%d ", nvtxRangePushA("all"));
    printf("%d ", nvtxRangePushW(L"upload"));
    cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
    printf("%d ", nvtxRangePop());
    nvtxRangeId_t started = nvtxRangeStartA("started");
    for (int i = 0; i < 3; i++)
        step();
    printf("%d ", nvtxRangePop());
    launch();
    nvtxRangeEnd(started);
    nvtxRangeEnd(started);
    printf("%d\n", nvtxRangePop());

    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaStreamCreate(&stream);
    nvtxNameCudaStreamA(stream, "<b>side</b>");
    {
        nvtx3::scoped_range capture{"capture"};
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        launch(stream);
        cudaStreamEndCapture(stream, &graph);
        cudaGraphInstantiate(&runnable, graph, 0);
    }
    // The two domains' ranges cross.
    nvtxRangePushA("replay");
    nvtx3::scoped_range_in<Solver> crossing{"crossing"};
    cudaGraphLaunch(runnable, stream);
    nvtxRangePop();
    launch(stream);
}

static void odd_names() {
    const std::string endless(100000, 'x');
    for (const char *name :
         {"</script><img src=x>", "\033[31m\n\xff%s", endless.c_str(), (const char *)nullptr}) {
        nvtxRangePushA(name);
        launch();
        nvtxRangePop();
    }
    nvtxMarkEx(nullptr);
}

static void *work(void *) {
    nvtxRangePushA("worker");
    launch();
    for (int i = 0; i < 20000; i++)
        nvtx3::scoped_range{"brief"};
    return nullptr;
}

static void crowd() {
    nvtxRangePushA("main");
    pthread_t threads[50];
    for (pthread_t &thread : threads)
        pthread_create(&thread, nullptr, work, nullptr);
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
    for (int i = 0; i < 10000; i++) {
        nvtx3::scoped_range numbered{std::to_string(i).c_str()};
        nvtxMarkA("inside");
    }
    for (int i = 0; i < 1000; i++)
        nvtxRangePushA("deep");
    for (int i = 0; i < 1000; i++)
        nvtxRangePop();
    launch();
}

// The parent has had a range, but has not used CUDA yet.
static void fork_first() {
    nvtxRangePushA("before");
    pid_t child = fork();
    waitpid(child, nullptr, 0);
    nvtxRangePop();
    nvtxRangePushA("both");
}

int main(int, char **arguments) {
    if (!strcmp(arguments[1], "fork"))
        fork_first();
    cudaMalloc(&data, sizeof host);
    if (!strcmp(arguments[1], "nested"))
        nested();
    else if (!strcmp(arguments[1], "names"))
        odd_names();
    else if (!strcmp(arguments[1], "crowd"))
        crowd();
    else
        launch();
    return cudaDeviceSynchronize();
}
