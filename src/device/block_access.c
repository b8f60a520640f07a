/* Accesses by generic address: those that compiled code leaves to C, and those of the services. */
#include "device/block.h"
#include "jit/helpers/helpers.h"

#include <string.h>

enum { LOCAL_WORD = 4, WIDEST_ATOMIC = 16, MAX_ACCESS_SIZE = 32 };

static bool is_in_window(uint64_t address, IrSpace space) {
    return address >> 32 == ir_window_base(space) >> 32;
}

static size_t window_offset(JitBlock *jit, uint64_t address, size_t size, size_t limit) {
    size_t offset = (uint32_t)address;
    if (offset + size > limit)
        block_raise(jit, IR_FAULT_ILLEGAL_ADDRESS);
    return offset;
}

static char *locate_elsewhere(JitBlock *jit, uint64_t address, size_t size, bool writes) {
    Block *block = (Block *)jit;
    if (is_in_window(address, IR_SHARED))
        return block_locate_shared(block, (uint32_t)address, size);
    if (is_in_window(address, IR_PARAMETER) && writes)
        block_raise(jit, IR_FAULT_ADDRESS_SPACE);
    if (is_in_window(address, IR_PARAMETER))
        return (char *)jit->parameters +
               window_offset(jit, address, size, variant_module(block->grid->variant)->parameter_size);
    char *storage = block->grid->resolve(block->grid->owner, address, size);
    if (!storage)
        block_raise(jit, IR_FAULT_ILLEGAL_ADDRESS);
    return storage;
}

/* The storage of anything but local memory. Where the device has allocated nothing, touching it faults. */
static inline char *locate(JitBlock *jit, uint64_t address, size_t size, bool writes) {
    uint64_t offset = address - jit->memory.start;
    return offset < jit->memory.size ? jit->memory.storage + offset
                                     : locate_elsewhere(jit, address, size, writes);
}

char *block_locate(JitBlock *block, uint64_t address, size_t size, bool writes) {
    return locate(block, address, size, writes);
}

static void copy_local(JitBlock *jit, uint32_t thread, uint64_t address, char *data, size_t size,
                       bool writes) {
    char *lane = jit->local + thread / WARP_SIZE * jit->local_stride + thread % WARP_SIZE * LOCAL_WORD;
    for (size_t offset = window_offset(jit, address, size, jit->local_limit), piece; size;
         offset += piece, data += piece, size -= piece) {
        char *place = lane + offset / LOCAL_WORD * LOCAL_WORD * WARP_SIZE + offset % LOCAL_WORD;
        piece = offset % LOCAL_WORD || size < LOCAL_WORD ? 1 : LOCAL_WORD;
        if (piece == 1)
            *(writes ? place : data) = *(writes ? data : place);
        else
            memcpy(writes ? place : data, writes ? data : place, LOCAL_WORD);
    }
}

void block_read(JitBlock *block, uint32_t thread, uint64_t address, void *data, size_t size) {
    if (is_in_window(address, IR_LOCAL))
        copy_local(block, thread, address, data, size, false);
    else
        memcpy(data, locate(block, address, size, false), size);
}

void block_write(JitBlock *block, uint32_t thread, uint64_t address, const void *data, size_t size) {
    HOOK(service_wrote, block, thread, address, size);
    if (is_in_window(address, IR_LOCAL))
        copy_local(block, thread, address, (char *)data, size, true);
    else
        memcpy(locate(block, address, size, true), data, size);
}

/* ---- Loads and stores of a warp ---- */

/* Each size is one instruction, and so indivisible, except for 16 bytes on Arm. */
static inline void copy_whole(void *to, const void *from, uint32_t size) {
    switch (size) {
    case 1: memcpy(to, from, 1); break;
    case 2: memcpy(to, from, 2); break;
    case 4: memcpy(to, from, 4); break;
    case 8: memcpy(to, from, 8); break;
    case 16: memcpy(to, from, 16); break;
    default: memcpy(to, from, size);
    }
}

/* A load swaps zero for zero. */
static void move_atomically(void *storage, char *bytes, bool writes) {
    uint64_t values[4] = {0};
    memcpy(values, bytes, WIDEST_ATOMIC);
    jit_atomic_lane(storage, writes ? IR_COMBINE_EXCHANGE : IR_COMBINE_COMPARE_EXCHANGE, WIDEST_ATOMIC, false,
                    values);
    memcpy(bytes, values, WIDEST_ATOMIC);
}

static void move_lane(JitBlock *jit, JitCall *call, JitAccess access, uint32_t lane) {
    uint64_t address = call->rows[0][lane];
    uint32_t size = access.count * access.element_size;
    bool writes = access.op == IR_STORE;
    char bytes[MAX_ACCESS_SIZE + sizeof(uint64_t)] = {0};
    for (uint32_t element = 0; element < access.count && writes; element++)
        memcpy(bytes + element * access.element_size, &call->rows[1 + element][lane], sizeof(uint64_t));
    if (is_in_window(address, IR_LOCAL)) {
        copy_local(jit, call->warp * WARP_SIZE + lane, address, bytes, size, writes);
    } else if (!JIT_VECTORS_MOVE_WHOLE && access.is_strong && size == WIDEST_ATOMIC) {
        move_atomically(locate(jit, address, size, true), bytes, writes);
    } else {
        char *storage = locate(jit, address, size, writes);
        copy_whole(writes ? storage : bytes, writes ? bytes : storage, size);
    }
    for (uint32_t element = 0; element < access.count && !writes; element++) {
        call->rows[element][lane] = 0;
        copy_whole(&call->rows[element][lane], bytes + element * access.element_size, access.element_size);
    }
}

/* ---- Atomics ---- */

/* The manual forbids this, but the H100 does it. */
static void combine_local(JitBlock *jit, JitCall *call, uint32_t lane, JitAccess access) {
    _Alignas(MAX_ACCESS_SIZE) char bytes[MAX_ACCESS_SIZE];
    void *storages[WARP_SIZE] = {0};
    uint32_t size = access.count * access.element_size, thread = call->warp * WARP_SIZE + lane;
    uint64_t address = call->rows[0][lane];
    storages[lane] = bytes;
    copy_local(jit, thread, address, bytes, size, false);
    atomics_combine(call, 1U << lane, storages, access, false);
    copy_local(jit, thread, address, bytes, size, true);
}

/* Gives the active lanes that point outside the device's range, or are misaligned. The loop has no branch. */
static uint32_t translate(const JitBlock *jit, const JitCall *call, uint32_t size, void **storages) {
    const __auto_type memory = jit->memory;
    uint32_t others = 0;
    for (uint32_t lane = WARP_SIZE; lane-- > 0;) {
        uint64_t offset = call->rows[0][lane] - memory.start;
        storages[lane] = (void *)((uintptr_t)memory.storage + offset);
        others = 2 * others + ((offset >= memory.size) | ((offset & (size - 1)) != 0));
    }
    return others & call->mask;
}

static void require_alignment(JitBlock *jit, const JitCall *call, uint32_t lanes, uint32_t size) {
    uint64_t addresses = 0;
    EACH_BIT (lane, lanes)
        addresses |= call->rows[0][lane];
    if (addresses & (size - 1))
        block_raise(jit, IR_FAULT_MISALIGNED_ADDRESS);
}

static void combine_lanes(JitBlock *jit, JitCall *call, JitAccess access) {
    void *storages[WARP_SIZE];
    uint32_t size = access.count * access.element_size, local = 0, shared = 0;
    uint32_t others = translate(jit, call, size, storages);
    require_alignment(jit, call, others, size);
    EACH_BIT (lane, others) {
        uint64_t address = call->rows[0][lane];
        shared |= (uint32_t)is_in_window(address, IR_SHARED) << lane;
        if (is_in_window(address, IR_LOCAL))
            local |= 1U << lane;
        else
            storages[lane] = locate_elsewhere(jit, address, size, true);
    }
    if (access.op == IR_ADD) {
        sums_add((Block *)jit, call->mask, storages, size, call->rows[1]);
        return;
    }
    atomics_combine(call, call->mask & ~local & ~shared, storages, access, true);
    if (shared)
        atomics_combine(call, shared, storages, access, false);
    EACH_BIT (lane, local)
        combine_local(jit, call, lane, access);
}

void block_access(JitBlock *block, JitCall *call, uint32_t description) {
    JitAccess access = {.bits = description};
    if (access.op == IR_ATOMIC || access.op == IR_ADD) {
        combine_lanes(block, call, access);
        return;
    }
    require_alignment(block, call, call->mask, access.count * access.element_size);
    EACH_BIT (lane, call->mask)
        move_lane(block, call, access, lane);
}
