// Cases for the optimiser that random functions do not reach. The host works out what each must give.
#include "../programs/testing.cuh"

#include <cuda.h>
#include <initializer_list>
#include <math.h>
#include <time.h>

#define EXPECT(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

template <class To, class From> __host__ __device__ To bits_as(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// ---- Reciprocal roots ----

__global__ void take_roots(float *roots, unsigned first, unsigned step) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    asm("rsqrt.approx.f32 %0, %1;" : "=f"(roots[index]) : "f"(bits_as<float>(first + index * step)));
}

// Gives a hash of the roots that are numbers.
static unsigned check_roots(unsigned first, unsigned step, unsigned count) {
    Buffer<float> buffer(count);
    take_roots<<<count / 256, 256>>>(buffer, first, step);
    const float *roots = buffer.download();
    unsigned hash = 0;
    for (unsigned index = 0; index < count; index++) {
        double exact = 1 / sqrt((double)bits_as<float>(first + index * step)), root = roots[index];
        if (isnan(exact)) {
            EXPECT(isnan(root));
            continue;
        }
        bool is_round = bits_as<uint64_t>(exact) << 12 == 0; // 0, infinity or a power of 2
        EXPECT(is_round ? bits_as<uint64_t>(root) == bits_as<uint64_t>(exact)
                        : fabs(root - exact) <= exact * 0x1p-23);
        hash = hash * 31 + bits_as<unsigned>(roots[index]);
    }
    return hash;
}

static void test_roots() {
    unsigned from_one_to_four = check_roots(bits_as<unsigned>(1.0f), 1, 1 << 24);
    printf("roots: %08x %08x %08x\n", from_one_to_four, check_roots(0, 1 << 16, 1 << 16),
           check_roots(0xffff, 1 << 16, 1 << 16));
}

// ---- Division by what all lanes share ----

template <class T> __global__ void divide(T *results, const T *numbers, unsigned count) {
    T divisor = numbers[blockIdx.x], *own = results + 2 * (blockIdx.x * count + threadIdx.x);
    own[0] = numbers[threadIdx.x] / divisor;
    own[1] = numbers[threadIdx.x] % divisor;
}

template <class T> static void test_division() {
    constexpr unsigned COUNT = 256;
    const unsigned edges[] = {1, 3, 7, 49, 641, 65535, 65537, 6700417, 0x55555555, 0x7ffffffe, 0x80000001};
    T numbers[COUNT];
    for (unsigned index = 0; index < COUNT; index++) {
        unsigned size = index < 66 ? edges[index / 6] + index % 3 - 1 : mix(index) >> index % 32;
        numbers[index] = size ? (index % 6 < 3 ? size : 0 - size) : 5;
    }
    Buffer<T> inputs(COUNT), buffer(2 * COUNT * COUNT);
    inputs.upload(numbers);
    divide<T><<<COUNT, COUNT>>>(buffer, inputs, COUNT);
    const T *results = buffer.download();
    for (unsigned index = 0; index < COUNT * COUNT; index++) {
        int64_t number = numbers[index % COUNT], divisor = numbers[index / COUNT];
        EXPECT(results[2 * index] == (T)(number / divisor) &&
               results[2 * index + 1] == (T)(number % divisor));
    }
}

// ---- Atomic sums ----

// One warp adds before its barrier, and the other reads after its own, which comes earlier in the code.
__global__ void add_and_read(unsigned *words, unsigned reader) {
    if (threadIdx.x / 32 == reader) {
        asm volatile("barrier.sync 0; // to read" ::: "memory");
        words[1] = words[0];
    } else {
        atomicAdd(words, 1);
        asm volatile("barrier.sync 0; // having added" ::: "memory");
    }
}

// The next trip reads what this one has added.
__global__ void double_own(unsigned *words, unsigned trips) {
#pragma unroll 1
    for (unsigned trip = 0; trip < trips; trip++)
        atomicAdd(&words[threadIdx.x], words[threadIdx.x] + 1);
}

__global__ void count_hashes(unsigned *narrow, unsigned long long *wide, unsigned bins) {
    unsigned hash = mix(thread_in_grid());
    atomicAdd(&narrow[hash % bins], hash);
    atomicAdd(&wide[hash / 7 % bins], (unsigned long long)hash << 8);
}

static void test_sums() {
    for (unsigned reader = 0; reader < 2; reader++) {
        Buffer<unsigned> words(2);
        add_and_read<<<1, 64>>>(words, reader);
        EXPECT(words.download()[1] == 32);
    }
    Buffer<unsigned> doubled(32);
    double_own<<<1, 32>>>(doubled, 10);
    EXPECT(doubled.download()[31] == 1023);

    constexpr unsigned BINS = 20011, BLOCKS = 999, THREADS = 100;
    static unsigned narrow_sums[BINS];
    static unsigned long long wide_sums[BINS];
    Buffer<unsigned> narrow(BINS);
    Buffer<unsigned long long> wide(BINS);
    count_hashes<<<BLOCKS, THREADS>>>(narrow, wide, BINS);
    for (unsigned thread = 0; thread < BLOCKS * THREADS; thread++) {
        narrow_sums[mix(thread) % BINS] += mix(thread);
        wide_sums[mix(thread) / 7 % BINS] += (unsigned long long)mix(thread) << 8;
    }
    EXPECT(!memcmp(narrow.download(), narrow_sums, sizeof narrow_sums));
    EXPECT(!memcmp(wide.download(), wide_sums, sizeof wide_sums));
}

// ---- Atomics that may change nothing, and rows of floats ----

struct Extremes {
    int low, high;
    unsigned all, any;
    unsigned long long widest;
};

// Each bit is new to exactly one thread.
__global__ void find_extremes(Extremes *bins, unsigned count, unsigned *firsts) {
    unsigned hash = mix(thread_in_grid()), bit = 1U << hash % 32;
    Extremes &bin = bins[hash / 32 % count];
    if (hash % 5 == 0)
        return;
    atomicMin(&bin.low, int(hash));
    atomicMax(&bin.high, int(hash));
    atomicAnd(&bin.all, ~bit);
    atomicMax(&bin.widest, (unsigned long long)hash << 32 | bit);
    if (!(atomicOr(&bin.any, bit) & bit))
        atomicAdd(firsts, 1);
}

// A subnormal term is flushed. What a thread sees is the number of additions before its own.
__global__ void add_rows(float *row, unsigned *seen) {
    atomicAdd(&row[threadIdx.x], 1e-39f);
    atomicAdd(&seen[threadIdx.x], unsigned(atomicAdd(&row[threadIdx.x], threadIdx.x % 3 ? 1 : 1e-39f)));
}

static void test_extremes() {
    constexpr unsigned BLOCKS = 500, THREADS = 100;
    for (unsigned count : {1, 997}) {
        static Extremes expected[997];
        unsigned bits = 0;
        for (Extremes &bin : expected)
            bin = {0, 0, ~0U, 0, 0};
        Buffer<Extremes> bins(count);
        Buffer<unsigned> firsts(1);
        CHECK(cudaMemcpy(bins, expected, count * sizeof(Extremes), cudaMemcpyHostToDevice));
        find_extremes<<<BLOCKS, THREADS>>>(bins, count, firsts);
        for (unsigned thread = 0; thread < BLOCKS * THREADS; thread++) {
            unsigned hash = mix(thread), bit = 1U << hash % 32;
            Extremes &bin = expected[hash / 32 % count];
            if (hash % 5 == 0)
                continue;
            bits += !(bin.any & bit);
            bin = {min(bin.low, int(hash)), max(bin.high, int(hash)), bin.all & ~bit, bin.any | bit,
                   max(bin.widest, (unsigned long long)hash << 32 | bit)};
        }
        EXPECT(!memcmp(bins.download(), expected, count * sizeof(Extremes)) && *firsts.download() == bits);
    }
    for (unsigned start : {0, 1}) {
        Buffer<float> row(THREADS + 1);
        Buffer<unsigned> seen(THREADS);
        add_rows<<<BLOCKS, THREADS>>>((float *)row + start, seen);
        const float *sums = row.download() + start;
        const unsigned *counts = seen.download();
        for (unsigned i = 0; i < THREADS; i++)
            EXPECT(sums[i] == (i % 3 ? BLOCKS : 0) && counts[i] == (i % 3 ? BLOCKS * (BLOCKS - 1) / 2 : 0));
    }
}

// ---- Sizes that were the same for long ----

constexpr unsigned CELLS = 1 << 16;

__host__ __device__ inline unsigned fold_cell(unsigned cell, unsigned width, unsigned long long rounds) {
    for (unsigned round = 0; round < rounds; round++)
        cell = cell / width * 77 + cell % width * 1000003 + round;
    return cell;
}

// It is several times as fast with a width that is known.
__global__ void fold_cells(unsigned *cells, unsigned width, unsigned long long rounds) {
    unsigned cell = blockIdx.x * blockDim.x + threadIdx.x;
    cells[cell] = fold_cell(cell, width, rounds);
}

static void check_cells(Buffer<unsigned> &buffer, unsigned width, unsigned rounds) {
    CHECK(cudaDeviceSynchronize());
    const unsigned *cells = buffer.download();
    for (unsigned cell = 0; cell < CELLS; cell += 61)
        EXPECT(cells[cell] == fold_cell(cell, width, rounds));
}

static void test_sizes() {
    Buffer<unsigned> usual(CELLS), other(CELLS);
    unsigned *cells = usual, width = 64;
    unsigned long long rounds = 50;
    void *arguments[] = {&cells, &width, &rounds};
    cudaKernelNodeParams launch = {(void *)fold_cells, dim3(CELLS / 128), dim3(128), 0, arguments};
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t instance;
    cudaStream_t streams[2];
    CHECK(cudaStreamCreate(&streams[0]));
    CHECK(cudaStreamCreate(&streams[1]));
    CHECK(cudaGraphCreate(&graph, 0));
    CHECK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
    CHECK(cudaGraphInstantiateWithFlags(&instance, graph, 0));
    // Time enough for a rival to be compiled and to win.
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 4;) {
        CHECK(cudaGraphLaunch(instance, streams[0]));
        check_cells(usual, width, rounds);
    }
    for (unsigned turn = 0; turn < 8; turn++) {
        rounds = 50 - turn % 2;
        CHECK(cudaGraphExecKernelNodeSetParams(instance, node, &launch));
        CHECK(cudaGraphLaunch(instance, streams[0]));
        fold_cells<<<CELLS / 128, 128, 0, streams[1]>>>(other, width + turn / 2, 50);
        check_cells(usual, width, rounds);
        check_cells(other, width + turn / 2, 50);
    }
}

// ---- Narrow warps ----

// An old program's warp reads what it stored at the end of the last trip, and counts on its lockstep.
__global__ void pass_around(unsigned *words, unsigned trips) {
    __shared__ unsigned ring[32];
    ring[threadIdx.x] = threadIdx.x;
    __syncthreads();
#pragma unroll 1
    for (unsigned trip = 0; trip < trips; trip++) {
        unsigned word = ring[(threadIdx.x + 1) % blockDim.x];
        __syncthreads();
        ring[threadIdx.x] = word;
    }
    __syncthreads();
    words[threadIdx.x] = ring[blockDim.x - 1 - threadIdx.x];
}

static void test_lockstep() {
    if (getenv("DRYWARP_SCHEDULE"))
        return;
    for (unsigned threads : {32, 17, 16, 9, 8}) {
        Buffer<unsigned> buffer(threads);
        pass_around<<<1, threads>>>(buffer, 5);
        const unsigned *words = buffer.download();
        for (unsigned lane = 0; lane < threads; lane++)
            EXPECT(words[lane] == (threads - 1 - lane + 5) % threads);
    }
}

// ---- Grids that store more than the caches hold ----

__global__ void spread(uint4 *quads, unsigned count) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count)
        quads[index] = {index, ~index, 3 * index, 7};
}

__global__ void spread_in_strides(uint4 *quads, unsigned count) {
    for (unsigned index = blockIdx.x * blockDim.x + threadIdx.x; index < count;
         index += gridDim.x * blockDim.x)
        quads[index] = {index, ~index, 3 * index, 7};
}

static void test_large_grids() {
    constexpr unsigned COUNT = (3 << 20) + 77;
    Buffer<uint4> buffer(COUNT + 2);
    for (unsigned turn = 0; turn < 3; turn++) {
        unsigned start = turn == 0;
        CHECK(cudaMemset(buffer, 0, (COUNT + 1) * sizeof(uint4)));
        if (turn < 2)
            spread<<<COUNT / 256 + 1, 256>>>(buffer + start, COUNT);
        else
            spread_in_strides<<<99, 256>>>(buffer, COUNT);
        const uint4 *quads = buffer.download() + start;
        for (unsigned index = 0; index < COUNT; index++) {
            uint4 quad = quads[index];
            EXPECT(quad.x == index && quad.y == ~index && quad.z == 3 * index && quad.w == 7);
        }
        EXPECT(quads[COUNT + 1 - start].w == 0);
    }
}

// ---- Pointers that advance in a loop ----

// Only the sum of the pointer's terms lies in the array.
__global__ void walk_and_return(unsigned *words, const size_t *returns, size_t trips) {
    unsigned sum = 0;
#pragma unroll 1
    for (size_t trip = 0; trip < trips; trip++)
        sum += words[(trip << 32) - returns[trip] + threadIdx.x];
    words[threadIdx.x] = sum;
}

static void test_walks() {
    constexpr unsigned TRIPS = 500;
    size_t host[TRIPS];
    for (size_t trip = 0; trip < TRIPS; trip++)
        host[trip] = trip << 32;
    Buffer<size_t> returns(TRIPS);
    Buffer<unsigned> words(32);
    returns.upload(host);
    words.scramble();
    walk_and_return<<<1, 32>>>(words, returns, TRIPS);
    EXPECT(words.download()[9] == TRIPS * mix(9));
}

// ---- Small tables ----

// Only the sum of the offset and the constant is aligned.
__global__ void look_up(unsigned *words) {
    __shared__ unsigned table[32];
    table[threadIdx.x] = mix(threadIdx.x);
    __syncthreads();
    words[threadIdx.x] = *(unsigned *)((char *)table + 2 + (words[threadIdx.x] & 127));
}

static void test_tables() {
    unsigned offsets[32];
    for (unsigned lane = 0; lane < 32; lane++)
        offsets[lane] = lane * 7 % 31 * 4 + 2;
    Buffer<unsigned> buffer(32);
    buffer.upload(offsets);
    look_up<<<1, 32>>>(buffer);
    const unsigned *words = buffer.download();
    for (unsigned lane = 0; lane < 32; lane++)
        EXPECT(words[lane] == mix(lane * 7 % 31 + 1));
}

// ---- Structures ----

template <class T, int COUNT> __global__ void rotate_fields(T *fields, unsigned structures) {
    if (threadIdx.x >= structures)
        return;
    T *own = fields + threadIdx.x * COUNT, old[COUNT];
    for (int index = 0; index < COUNT; index++)
        old[index] = own[index];
    for (int index = 0; index < COUNT; index++)
        own[index] = old[(index + 1) % COUNT];
}

// They start or end where the mapped memory does.
template <class T, int COUNT> static void check_edges(char *mapped, size_t size) {
    for (unsigned structures : {1, 31, 32, 45}) {
        for (T *fields : {(T *)mapped, (T *)(mapped + size) - structures * COUNT}) {
            T host[45 * COUNT];
            for (unsigned index = 0; index < structures * COUNT; index++)
                host[index] = (T)mix(index);
            CHECK(cudaMemcpy(fields, host, structures * COUNT * sizeof(T), cudaMemcpyHostToDevice));
            rotate_fields<T, COUNT><<<1, 64>>>(fields, structures);
            CHECK(cudaMemcpy(host, fields, structures * COUNT * sizeof(T), cudaMemcpyDeviceToHost));
            for (unsigned index = 0; index < structures * COUNT; index++)
                EXPECT(host[index] == (T)mix(index / COUNT * COUNT + (index + 1) % COUNT));
        }
    }
}

static void test_edges_of_memory() {
    constexpr size_t SIZE = 2 << 20;
    CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE}};
    CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle memory;
    CUdeviceptr range;
    EXPECT(!cuMemAddressReserve(&range, 3 * SIZE, 0, 0, 0) && !cuMemCreate(&memory, SIZE, &properties, 0));
    EXPECT(!cuMemMap(range + SIZE, SIZE, 0, memory, 0) && !cuMemSetAccess(range + SIZE, SIZE, &access, 1));
    char *mapped = (char *)range + SIZE;
    check_edges<uint8_t, 3>(mapped, SIZE);
    check_edges<uint16_t, 7>(mapped, SIZE);
    check_edges<uint32_t, 3>(mapped, SIZE);
    check_edges<uint32_t, 5>(mapped, SIZE);
    check_edges<uint64_t, 3>(mapped, SIZE);
}

// Fields need the alignment of one of them, and no more. The error lasts, so this comes last.
static void test_alignment() {
    Buffer<char> bytes(4096);
    rotate_fields<uint32_t, 4><<<1, 64>>>((uint32_t *)(bytes + 4), 64);
    CHECK(cudaDeviceSynchronize());
    if (getenv("DRYWARP_CHECKS"))
        return;
    rotate_fields<uint32_t, 4><<<1, 64>>>((uint32_t *)(bytes + 2), 64);
    EXPECT(cudaDeviceSynchronize() == cudaErrorMisalignedAddress);
}

int main() {
    test_roots();
    test_division<int>();
    test_division<unsigned>();
    test_sizes();
    test_edges_of_memory();
    test_sums();
    test_extremes();
    test_lockstep();
    test_large_grids();
    test_walks();
    test_tables();
    test_alignment();
}
