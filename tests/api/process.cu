// How the libraries behave inside a process. The argument names the case.
#include <assert.h>
#include <cuda_runtime.h>
#include <dlfcn.h>
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

__global__ void store(int *target) {
    *target = 1;
}
__global__ void spin(volatile int *flag) {
    while (!*flag) {
    }
}
__global__ void say() {
    printf("kernel\n");
}
__global__ void insist() {
    assert(threadIdx.y == 0);
}
__global__ void divide(float *quotient, float divisor) {
    *quotient = 1 / divisor + __sinf(divisor - 3);
}
__global__ void add_third(int *sums, float divisor) {
    if (threadIdx.x == 0)
        sums[blockIdx.x] += __float_as_int(1 / divisor) & 0xFF;
}
__global__ void use_local(int *result, int index) {
    volatile int array[32];
    for (int i = 0; i < 32; i++)
        array[i] = i;
    *result = array[index];
}

__global__ void pick_digits(int *numbers, int count) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        int digits[] = {i % 10, i / 10 % 10, i / 100 % 10, i / 1000, 7, 8, 9};
        numbers[i] = digits[numbers[i]];
    }
}

static void print(cudaError_t error) {
    puts(cudaGetErrorName(error));
}

static int *allocate(size_t size = 4) {
    int *memory = nullptr;
    cudaMalloc(&memory, size);
    cudaMemset(memory, 0, size);
    return memory;
}

static void dereference() {
    *(volatile int *)allocate() = 1;
}

static void own_handler() {
    signal(SIGSEGV, [](int) { _exit(7); });
    store<<<1, 1>>>(allocate() + (1 << 30));
    print(cudaDeviceSynchronize());
    fflush(stdout);
    raise(SIGSEGV);
}

// As test frameworks do: installs a handler late, which reports, restores the one before and raises again.
static void late_handler() {
    static struct sigaction before, action;
    int *memory = allocate();
    action.sa_handler = [](int number) {
        puts("handler");
        fflush(stdout);
        sigaction(number, &before, nullptr);
        raise(number);
    };
    sigaction(SIGSEGV, &action, &before);
    store<<<1, 1>>>(memory + (1 << 30));
    print(cudaDeviceSynchronize());
    raise(SIGSEGV);
}

static void freed() {
    int *memory = allocate(4 << 20);
    store<<<1, 1>>>(memory); // loads the program's variables, which would otherwise take the freed place
    cudaFree(memory);
    store<<<1, 1>>>(memory);
    print(cudaDeviceSynchronize());
}

static void wild_local() {
    use_local<<<1, 1>>>(allocate(), 1 << 28);
    print(cudaDeviceSynchronize());
}

static void stale_handles() {
    cudaStream_t stream, other;
    cudaEvent_t event;
    cudaStreamCreate(&stream);
    cudaStreamDestroy(stream);
    cudaStreamCreate(&other);
    print(cudaStreamQuery(stream));
    cudaEventCreate(&event);
    cudaDeviceReset();
    print(cudaEventRecord(event));
}

static void endless() {
    spin<<<2, 1>>>(allocate());
    usleep(10000);
}

static void print_order() {
    say<<<1, 1>>>();
    puts("host");
    cudaDeviceSynchronize();
}

static void failed_assert() {
    insist<<<1, dim3(1, 2)>>>();
    print(cudaDeviceSynchronize());
}

static void forked() {
    int *memory = allocate();
    if (fork() == 0) {
        print(cudaFree(memory));
        exit(0);
    }
    wait(nullptr);
    print(cudaFree(memory));
}

static void rounding() {
    fesetround(FE_DOWNWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_ALL_EXCEPT);
    unsigned *bits;
    cudaMallocHost(&bits, sizeof *bits);
    divide<<<1, 1>>>((float *)bits, 3);
    cudaDeviceSynchronize();
    printf("%x %d\n", *bits, fegetround() == FE_DOWNWARD && !fetestexcept(FE_ALL_EXCEPT));
}

// A thread that waits again and again comes to run blocks itself.
static void wait_often() {
    const int blocks = 2000, launches = 300;
    int *sums = allocate(blocks * sizeof *sums), wrong = 0;
    for (int launch = 0; launch < launches; launch++) {
        add_third<<<blocks, 32>>>(sums, 3);
        cudaDeviceSynchronize();
    }
    static int copy[blocks];
    cudaMemcpy(copy, sums, sizeof copy, cudaMemcpyDeviceToHost);
    for (int sum : copy)
        wrong += sum != launches * 0xAB;
    printf("%d wrong\n", wrong);
    add_third<<<blocks, 32>>>(sums + (1 << 30), 3);
    print(cudaDeviceSynchronize());
}

static void waits_with_traps() {
    fesetround(FE_DOWNWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_ALL_EXCEPT);
    wait_often();
    printf("%d\n", fegetround() == FE_DOWNWARD && !fetestexcept(FE_ALL_EXCEPT));
}

static void waits_without_signals() {
    sigset_t faults;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigprocmask(SIG_BLOCK, &faults, nullptr);
    wait_often();
}

// A grid-stride loop with a local array, whose warps take turns as vectors, but not as scalars.
static void local_arrays() {
    const int count = 10000;
    int *numbers, wrong = 0;
    cudaMallocManaged(&numbers, count * sizeof *numbers);
    for (int i = 0; i < count; i++)
        numbers[i] = i % 2;
    pick_digits<<<2, 1024>>>(numbers, count);
    print(cudaDeviceSynchronize());
    for (int i = 0; i < count; i++)
        wrong += numbers[i] != (i % 2 ? i / 10 : i) % 10;
    printf("%d wrong\n", wrong);
}

// The plug-in is closed while its kernel waits, and then opened afresh.
static void plug_in() {
    volatile int *shared;
    cudaMallocHost((void **)&shared, 2 * sizeof *shared);
    for (int round = 0; round < 2; round++) {
        shared[0] = 0;
        void *library = dlopen("./plug_in.so", RTLD_NOW);
        ((void (*)(volatile int *))dlsym(library, "start"))(shared);
        dlclose(library);
        shared[0] = 1;
        print(cudaDeviceSynchronize());
        printf("%d\n", shared[1]);
    }
}

int main(int, char **arguments) {
#define CASE(name) {#name, name}
    const struct {
        const char *name;
        void (*run)();
    } cases[] = {CASE(dereference),  CASE(own_handler),      CASE(late_handler),
                 CASE(freed),        CASE(wild_local),       CASE(stale_handles),
                 CASE(endless),      CASE(print_order),      CASE(failed_assert),
                 CASE(forked),       CASE(rounding),         CASE(plug_in),
                 CASE(local_arrays), CASE(waits_with_traps), CASE(waits_without_signals)};
    alarm(60);
    for (auto &each : cases)
        if (!strcmp(arguments[1], each.name))
            return each.run(), 0;
    return 2;
}
