// Hopper's instructions that CUDA C++ has no words for, each in a small function.
#pragma once

#include "problem-bf16.cuh"

#include <cstdint>
#include <cuda.h>

#if defined(__CUDA_ARCH__) && !defined(__CUDA_ARCH_FEAT_SM90_ALL)
#error "wgmma needs an H100's own target. Take the flags from the top of the step."
#endif

// ROWS rows of 128 bytes in shared memory. They are swizzled: the eight 16-byte pieces of each row change
// places, so that a column of pieces is spread over all banks. The copy engine and wgmma both know the
// pattern, which repeats after 1,024 bytes.
constexpr int BOX_COLUMNS = 64;

template <int ROWS> struct alignas(1024) Box {
    bf16 elements[ROWS][BOX_COLUMNS];

    __device__ bf16 *at(int row, int column) {
        return &elements[row][column ^ row % 8 * 8];
    }
};

__device__ inline unsigned shared_address(const void *pointer) {
    return unsigned(__cvta_generic_to_shared(pointer));
}

// The copy engine sees what a thread wrote to shared memory, barriers included, only after this fence.
__device__ inline void show_writes_to_copy_engine() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// ---- Barriers in shared memory ----

// A phase ends when enough threads have arrived and all expected bytes have landed. Then the next one begins.
struct Barrier {
    uint64_t state;

    __device__ void initialize(int arrivals) {
        asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals)
                     : "memory");
        show_writes_to_copy_engine();
    }
    __device__ void arrive() {
        asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
    }
    __device__ void arrive_and_expect(int bytes) {
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(this)),
                     "r"(bytes)
                     : "memory");
    }
    // At this barrier's twin in a block of the cluster.
    __device__ void arrive_in_block(int rank) {
        asm volatile("{.reg .b32 twin; mapa.shared::cluster.u32 twin, %0, %1;"
                     "mbarrier.arrive.shared::cluster.b64 _, [twin];}" ::"r"(shared_address(this)),
                     "r"(rank)
                     : "memory");
    }
    // Waits for the end of a phase, counted from 0. The hardware only tells odd from even, so this must be
    // the current phase or the one before it.
    __device__ void wait(unsigned phase) {
        asm volatile("{.reg .pred ended; again: mbarrier.try_wait.parity.shared.b64 ended, [%0], %1;"
                     "@!ended bra again;}" ::"r"(shared_address(this)),
                     "r"(phase % 2)
                     : "memory");
    }
};

// ---- The copy engine ----

// A kernel's parameter, which the copy engine reads where it is.
#define TENSOR_MAP const __grid_constant__ CUtensorMap

// Tells the copy engine the shape of a matrix, and of the boxes to cut from it. What lies outside the matrix
// is loaded as zero and is not stored, so awkward sizes need no code.
inline CUtensorMap map_of(Matrix matrix, unsigned box_rows) {
    // The encoder belongs to the driver. Asking the runtime for it saves linking with -lcuda.
    static void *encoder;
    if (!encoder)
        CHECK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encoder, 12000, cudaEnableDefault));
    cuuint64_t sides[] = {cuuint64_t(matrix.columns), cuuint64_t(matrix.rows)};
    cuuint64_t row_bytes = Matrix::padded(matrix.columns) * sizeof(bf16);
    cuuint32_t box_sides[] = {BOX_COLUMNS, box_rows}, steps[] = {1, 1};
    CUtensorMap map;
    CUresult status = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encoder)(
        &map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, matrix.elements, sides, &row_bytes, box_sides, steps,
        CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
        CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    check_status(cudaError_t(status), "cuTensorMapEncodeTiled");
    return map;
}

// Starts to load the box with that corner. The barrier counts its bytes as they land.
__device__ inline void start_load(void *box, const CUtensorMap &map, int row, int column, Barrier &barrier) {
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(box)),
                 "l"(&map), "r"(column), "r"(row), "r"(shared_address(&barrier))
                 : "memory");
}

// The same, into the twins of the box and the barrier in each of the cluster's blocks.
__device__ inline void start_multicast(void *box, const CUtensorMap &map, int row, int column,
                                       Barrier &barrier, int blocks) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
        "[%0], [%1, {%2, %3}], [%4], %5;" ::"r"(shared_address(box)),
        "l"(&map), "r"(column), "r"(row), "r"(shared_address(&barrier)), "h"(uint16_t((1 << blocks) - 1))
        : "memory");
}

__device__ inline void start_store(const void *box, const CUtensorMap &map, int row, int column) {
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%1, {%2, %3}], [%0];"
                 "cp.async.bulk.commit_group;" ::"r"(shared_address(box)),
                 "l"(&map), "r"(column), "r"(row)
                 : "memory");
}

// Waits until this thread's stores have read their boxes, but for the PENDING latest.
template <int PENDING> __device__ void wait_for_stores() {
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(PENDING) : "memory");
}

// ---- Warpgroups ----

constexpr int WARPGROUP = 128;

__device__ inline void sync_cluster() {
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// How wgmma is told of a box: its address, the 1,024 bytes from eight rows to the next, and the swizzle.
__device__ inline uint64_t descriptor_of(const void *box) {
    return shared_address(box) % (1 << 18) / 16 | uint64_t(1024 / 16) << 32 | uint64_t(1) << 62;
}

// The instruction names each of its 128 registers.
#define SUMS_4(i) "+f"(values[i]), "+f"(values[(i) + 1]), "+f"(values[(i) + 2]), "+f"(values[(i) + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4((i) + 4), SUMS_4((i) + 8), SUMS_4((i) + 12)
#define SUMS_64(i) SUMS_16(i), SUMS_16((i) + 16), SUMS_16((i) + 32), SUMS_16((i) + 48)
#define TEN(t)                                                                                               \
    "%" #t "0, %" #t "1, %" #t "2, %" #t "3, %" #t "4, %" #t "5, %" #t "6, %" #t "7, %" #t "8, %" #t "9, "
#define FIVE_TENS(a, b, c, d, e) TEN(a) TEN(b) TEN(c) TEN(d) TEN(e)
#define LAST_EIGHT "%120, %121, %122, %123, %124, %125, %126, %127"
#define NAMES_128 TEN() TEN(1) FIVE_TENS(2, 3, 4, 5, 6) FIVE_TENS(7, 8, 9, 10, 11) LAST_EIGHT

// 64 by 256 sums, spread over the registers of a warpgroup's 128 threads.
struct Sums {
    static constexpr int ROWS = 64, COLUMNS = 256, WARP_ROWS = 16;
    float values[ROWS * COLUMNS / WARPGROUP];

    __device__ Sums() {
#pragma unroll
        for (float &value : values)
            value = 0;
    }

    // Starts to add a times the transpose of b. One instruction takes 16 columns, or 32 bytes, of each.
    __device__ void start_product(const Box<ROWS> &a, const Box<COLUMNS> &b) {
        asm volatile("wgmma.fence.sync.aligned;" : SUMS_64(0), SUMS_64(64)::"memory");
#pragma unroll
        for (int byte = 0; byte < 128; byte += 32)
            asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 {" NAMES_128
                         "}, %128, %129, 1, 1, 1, 0, 0;"
                         : SUMS_64(0), SUMS_64(64)
                         : "l"(descriptor_of(&a) + byte / 16), "l"(descriptor_of(&b) + byte / 16));
        asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    }
    // Waits for the products, but for the PENDING latest.
    template <int PENDING> __device__ void wait() {
        asm volatile("wgmma.wait_group.sync.aligned %128;"
                     : SUMS_64(0), SUMS_64(64)
                     : "n"(PENDING)
                     : "memory");
    }
    // Calls use(row, column, pair) for this thread's sums in some columns, two neighbours at a time. Each
    // warp has its own 16 rows, and four lanes share each eight columns of a row.
    template <class Use>
    __device__ __forceinline__ void for_each_pair(int first_column, int columns, Use use) const {
        int lane = threadIdx.x % 32;
#pragma unroll
        for (int i = 0; i < columns / 2; i += 2) {
            const float *pair = values + first_column / 2 + i;
            use(lane / 4 + i % 4 * 4, i / 4 * 8 + lane % 4 * 2, __floats2bfloat162_rn(pair[0], pair[1]));
        }
    }
    // The corner is that of the block's tile.
    __device__ __forceinline__ void store(Matrix c, int top, int left) const {
        top += threadIdx.x / 32 * WARP_ROWS;
        for_each_pair(0, COLUMNS, [&](int row, int column, __nv_bfloat162 pair) {
            if (top + row < c.rows && left + column < c.columns)
                *reinterpret_cast<__nv_bfloat162 *>(c.at(top + row, left + column)) = pair;
        });
    }
    // The same through the copy engine. The warp fills one of its two boxes while the other is being read.
    __device__ __forceinline__ void store(const CUtensorMap &c, int top, int left,
                                          Box<WARP_ROWS> (&boxes)[2]) const {
        bool is_leader = threadIdx.x % 32 == 0;
#pragma unroll
        for (int first = 0; first < COLUMNS; first += BOX_COLUMNS) {
            Box<WARP_ROWS> &box = boxes[first / BOX_COLUMNS % 2];
            if (is_leader)
                wait_for_stores<1>();
            __syncwarp();
            for_each_pair(first, BOX_COLUMNS, [&](int row, int column, __nv_bfloat162 pair) {
                *reinterpret_cast<__nv_bfloat162 *>(box.at(row, column)) = pair;
            });
            show_writes_to_copy_engine();
            __syncwarp();
            if (is_leader)
                start_store(&box, c, top + threadIdx.x / 32 * WARP_ROWS, left + first);
        }
    }
};

// ---- A block's tile ----

// Two warpgroups, one above the other, share their part of B.
constexpr int GROUPS = 2, TILE_ROWS = GROUPS * Sums::ROWS, TILE_COLUMNS = Sums::COLUMNS, DEPTH = BOX_COLUMNS;

// The factors for one step along k.
struct Stage {
    Box<Sums::ROWS> a[GROUPS];
    Box<TILE_COLUMNS> b;
};

inline dim3 tiles_of(Matrix c) {
    return dim3(divide_up(c.columns, TILE_COLUMNS), divide_up(c.rows, TILE_ROWS));
}

inline int multiprocessors() {
    int count = 0;
    CHECK(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
    return count;
}

// More than 48 KB of shared memory must be asked for.
template <class Shared, class Kernel, class... Arguments>
void launch_with(Kernel kernel, dim3 blocks, int threads, Arguments... arguments) {
    CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared)));
    kernel<<<blocks, threads, sizeof(Shared)>>>(arguments...);
}
