/* Tensor maps, and the rows that a bulk copy consists of. Any thread may call any of this. */
#ifndef DRYWARP_DEVICE_TENSOR_MAPS_H
#define DRYWARP_DEVICE_TENSOR_MAPS_H

#include "ptx/asynchronous.h"
#include "ptx/types.h"

enum { BULK_UNIT = 16, TENSOR_ALIGNMENT = 128, TENSOR_TYPE_COUNT = 13 };

/* What we keep in a CUtensorMap. */
typedef struct {
    uint64_t address;
    uint64_t unused; /* CUTLASS clears a bit of the hardware's here */
    uint64_t strides[MAX_TENSOR_RANK - 1];
    uint32_t lasts[MAX_TENSOR_RANK]; /* the sizes, less one */
    uint32_t signature;
    uint16_t box[MAX_TENSOR_RANK];
    uint8_t steps[MAX_TENSOR_RANK];
    uint8_t rank, type, swizzle; /* the last two as the API numbers them */
    bool fills_with_nan;
} TensorMap;

#define TENSOR_MAP_SIGNATURE 0x70616D74U

/* The type of its elements. */
Type tensor_type(const TensorMap *map);
bool tensor_map_is_valid(const TensorMap *map);

/* A copy of contiguous bytes, or of a box. */
typedef struct {
    uint64_t target, source; /* generic addresses; the global end of a box is in its map */
    uint32_t size;           /* as an mbarrier counts it */
    uint32_t barrier;        /* in the block that it goes to, or NO_MBARRIER */
    uint32_t warp, lane, group;
    uint32_t parity; /* that the barrier had */
    bool is_echo;    /* of a multicast, for a block after the first */
    BulkReduction reduction;
    TensorMap map; /* of rank 0 for contiguous bytes */
    int32_t corner[MAX_TENSOR_RANK];
} BulkCopy;

/* A row of a box. Its `size` bytes from `skipped` on lie in the tensor, at `address`. */
typedef struct {
    uint64_t address;
    uint32_t skipped, size;
} TensorRow;

static inline uint32_t tensor_row_size(const TensorMap *map) {
    return map->box[0] * type_bits(tensor_type(map)) / 8;
}

/* In shared memory. Swizzled rows take their whole width, however short they are. */
static inline uint32_t tensor_row_pitch(const TensorMap *map) {
    return map->swizzle ? (uint32_t)BULK_UNIT << map->swizzle : tensor_row_size(map);
}

uint64_t tensor_row_count(const TensorMap *map);
TensorRow tensor_row(const BulkCopy *copy, uint32_t index);

/* Where the 16 bytes at a shared address go when rows of `width` bytes are swizzled. */
static inline uint32_t swizzle(uint32_t address, uint32_t width, uint32_t phase) {
    return address ^ (((address >> 3) - (phase << 4)) & (width - BULK_UNIT));
}

#endif
