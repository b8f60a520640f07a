// Runs one function as a kernel and, thread by thread, on the host, and compares what the two leave in
// memory.
#pragma once

#include "../programs/testing.cuh"

#include <ucontext.h>

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;

constexpr u32 BLOCKS = 3, MAX_THREADS = 256, INPUT_BYTES = 1 << 17, SHARED_BYTES = 1 << 15, SUM_COUNT = 64;

struct Thread {
    u32 x, y, number, lane, block, count; // `number` of `count` in its block
    const u8 *in;
    u8 *out, *shared;
    u32 *sums;
    int n, m;
};
typedef void Body(Thread);

static ucontext_t scheduler, fibers[MAX_THREADS];
static Thread running;
static Body *running_body;
static u32 finished;

__host__ __device__ inline void barrier() {
#ifdef __CUDA_ARCH__
    __syncthreads();
#else
    swapcontext(&fibers[running.number], &scheduler);
#endif
}

// The lanes of a warp may wait at different ones, which only the general form of a kernel can run.
template <int PLACE> __host__ __device__ inline void lone_barrier() {
#ifdef __CUDA_ARCH__
    asm volatile("barrier.sync 0; // %0" ::"n"(PLACE) : "memory");
#else
    barrier();
#endif
}

template <class T> __host__ __device__ inline void add_to(T *sum, T term) {
#ifdef __CUDA_ARCH__
    atomicAdd(sum, term);
#else
    *sum += term;
#endif
}

template <Body body> __global__ void kernel(const u8 *in, u8 *out, u32 *sums, int n, int m) {
    __shared__ u64 shared[SHARED_BYTES / 8];
    u32 lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    body({threadIdx.x, threadIdx.y, threadIdx.x + blockDim.x * threadIdx.y, lane, blockIdx.x,
          blockDim.x * blockDim.y, in, out, (u8 *)shared, sums, n, m});
}

static void run_fiber() {
    running_body(running);
    finished++;
}

// Each round takes every thread to its next barrier.
static void run_on_host(Body *body, Thread thread, u32 width) {
    static char stacks[MAX_THREADS][1 << 15];
    running_body = body;
    for (u32 number = 0; number < thread.count; number++) {
        getcontext(&fibers[number]);
        fibers[number].uc_stack = {stacks[number], 0, sizeof stacks[number]};
        fibers[number].uc_link = &scheduler;
        makecontext(&fibers[number], run_fiber, 0);
    }
    for (finished = 0; finished < thread.count;) {
        for (u32 number = 0; number < thread.count; number++) {
            running = thread;
            running.x = number % width, running.y = number / width;
            running.number = number, running.lane = number % 32;
            swapcontext(&scheduler, &fibers[number]);
        }
    }
}

static bool differs(int seed, const char *name, const u32 *seen, const u32 *expected, u32 words) {
    for (u32 index = 0; index < words; index++) {
        if (seen[index] == expected[index])
            continue;
        printf("seed %d: %s has %08x at byte %u, and the host %08x\n", seed, name, seen[index], 4 * index,
               expected[index]);
        return true;
    }
    return false;
}

// Says whether the two sides differ.
template <Body body> bool compare(int seed, u32 width, u32 height, u32 words, int n, int m) {
    static u64 shared[SHARED_BYTES / 8];
    Buffer<u32> in(INPUT_BYTES / 4), out(words), sums(SUM_COUNT), host_out(words), host_sums(SUM_COUNT);
    in.scramble(), out.scramble(), host_out.scramble();
    Thread thread = {0,
                     0,
                     0,
                     0,
                     0,
                     width * height,
                     (const u8 *)in.download(),
                     (u8 *)host_out.download(),
                     (u8 *)shared,
                     (u32 *)host_sums.download(),
                     n,
                     m};
    for (; thread.block < BLOCKS; thread.block++)
        run_on_host(body, thread, width);
    kernel<body><<<BLOCKS, dim3(width, height)>>>((u8 *)(u32 *)in, (u8 *)(u32 *)out, sums, n, m);
    if (cudaError_t error = cudaDeviceSynchronize()) {
        printf("seed %d: %s\n", seed, cudaGetErrorName(error));
        exit(1);
    }
    return differs(seed, "out", out.download(), (u32 *)thread.out, words) ||
           differs(seed, "sums", sums.download(), thread.sums, SUM_COUNT);
}
