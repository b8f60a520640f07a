// A copy goes to both blocks of a cluster, but only the one that sends it waits.
// test: finds race error
// test: flags -gencode=arch=compute_90a,code=compute_90a -lcuda
#include "../hopper.cuh"

template <bool mended> __global__ void __cluster_dims__(2, 1, 1) kernel(int *out, MAP) {
    __shared__ Tile tile;
    __shared__ uint64_t full;
    start_barrier(&full, 1);
    if (threadIdx.x == 0)
        EXPECT(&full, sizeof tile);
    SYNC_CLUSTER();
    if (thread_in_grid() == 0)
        MULTICAST_BOX(&tile, map, &full); // found here
    SYNC_CLUSTER();
    if (mended || blockIdx.x == 0)
        AWAIT(&full, 0);
    out[thread_in_grid()] = tile.words[threadIdx.x]; // found here
    AWAIT(&full, 0);
    SYNC_CLUSTER();
}

template <bool mended> bool run() {
    DeviceArray<int> out(64, 0), in(TILE_WORDS, 7);
    kernel<mended><<<2, 32>>>(out, map_of(in, 1));
    return out.holds(7);
}
