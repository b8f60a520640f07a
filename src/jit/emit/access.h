/* One warp's access to memory while it is emitted. Private to this folder. */
#ifndef DRYWARP_JIT_ACCESS_H
#define DRYWARP_JIT_ACCESS_H

#include "jit/emit/emitter.h"

typedef struct {
    const IrValue *value;
    IrSpace space;
    Region region;
    LLVMTypeRef element;
    unsigned count, element_size, size, alignment;
    bool is_volatile, bypasses_caches;
    LLVMValueRef data[MAX_ELEMENTS]; /* a vector per element: what is stored, or what was loaded */
    LLVMValueRef
        scalars[MAX_ELEMENTS * IR_MAX_GROUPS]; /* instead: each element's pieces, if they have a shape */

    const IrValue *root, *index, *walk; /* the last may be NULL */
    IrIndexing indexing;
    bool is_exact;                        /* the index does not wrap between lanes */
    unsigned group;                       /* of the address; 1 if it has no shape */
    int64_t offsets[WARP_SIZE];           /* in bytes, from the first lane of each group */
    LLVMValueRef pointers[IR_MAX_GROUPS]; /* of those lanes */
} Access;

/* ---- Addresses (addresses.c) ---- */

/* Fills in the fields from `root` to `offsets`, and the alignment. */
void find_offsets(const Emitter *emitter, Access *access);
/* The storage of a lane whose address has a shape. `index` replaces the lane's own widened index if it is not
 * NULL. A bad address gives a pointer that faults. */
LLVMValueRef lane_pointer(Emitter *emitter, const Access *access, unsigned lane, LLVMValueRef index);
/* Sets `pointers`, from an active lane of each group unless all are. Says whether it could. */
bool find_pointers(Emitter *emitter, Access *access, bool all_active);

/* The generic address of each group's first lane. Says whether it could. */
bool find_bases(const Emitter *emitter, const Access *access, LLVMValueRef *bases);
/* Whether the sum is misaligned; NULL if it cannot be. Either term may be NULL. */
LLVMValueRef is_misaligned(const Emitter *emitter, const Access *access, LLVMValueRef root,
                           LLVMValueRef index);

/* The storage of lane l is at base + indices[l] * scale, with signed indices. */
typedef struct {
    LLVMValueRef base, indices;
    unsigned scale;
} Scattered;
Scattered scatter_addresses(Emitter *emitter, const Access *access);

LLVMValueRef generic_addresses(const Emitter *emitter, const Access *access);
/* For careful code: whether some active lane needs more than a translation by a constant. */
LLVMValueRef is_unusual(const Emitter *emitter, const Access *access);

/* ---- Addresses that lie close together (dense.c) ---- */

/* How many lanes each vector move serves, or 0 if the offsets are too far apart for that. */
unsigned dense_chunk(const Emitter *emitter, const Access *access);
/* Whether move_dense can leave out the inactive lanes. */
bool can_mask(const Emitter *emitter, const Access *access, unsigned lanes);
/* Whether some group has no active lane, or spans more than one page. The pointers must be set. */
LLVMValueRef leaves_active_pages(const Emitter *emitter, const Access *access);
void move_dense(const Emitter *emitter, Access *access, unsigned lanes, bool masked);
/* The same elements, lying one lane after the other in each group; the first group's in `buffer`. */
Access packed_in(const Access *access, LLVMValueRef buffer, unsigned group);

/* As move_dense, for all lanes. In global memory it also prefetches, or bypasses the caches (caches.c). */
void move_full_warp(Emitter *emitter, Access *access, unsigned lanes);

/* In the scalar form, asks for what lies ahead of a pointer that walks through global memory. */
void prefetch_for_thread(Emitter *emitter, const Access *access, LLVMValueRef pointer);

/* ---- Any addresses (scattered.c) ---- */

void move_scattered(Emitter *emitter, Access *access);
/* The same, after a test whether the lanes are contiguous after all, as clamped or wrapped indices mostly
 * are. */
void move_unknown(Emitter *emitter, Access *access);
/* The operation that an atomic applies, or 0 if it is no single one. */
IrOp combining_op(const IrValue *atomic);
/* Says whether it could: only for simple operations on shared memory. */
bool emit_shared_atomic(Emitter *emitter, Access *access);

#endif
