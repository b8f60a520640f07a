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

static float flush(float number, bool flushes) {
    return flushes && __builtin_fabsf(number) < __FLT_MIN__ ? __builtin_copysignf(0, number) : number;
}

/* Lanes that add to one word do so in one atomic step, but one after the other: rounding depends on it. */
static void add_floats(uint32_t *word, JitCall *call, uint32_t lanes, bool flushes) {
    union {
        uint32_t bits;
        float number;
    } sum, term;
    uint32_t old = __atomic_load_n(word, __ATOMIC_RELAXED);
    do {
        sum.bits = old;
        EACH_BIT (lane, lanes) {
            call->rows[0][lane] = sum.bits;
            term.bits = (uint32_t)call->rows[1][lane];
            sum.number = flush(flush(sum.number, flushes) + flush(term.number, flushes), flushes);
        }
    } while (!__atomic_compare_exchange_n(word, &old, sum.bits, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
}

static void add_integers(void *storage, JitCall *call, uint32_t lanes, uint32_t size) {
    uint64_t total = 0;
    EACH_BIT (lane, lanes) {
        call->rows[0][lane] = total;
        total += call->rows[1][lane];
    }
    uint64_t old = size == 4 ? __atomic_fetch_add((uint32_t *)storage, (uint32_t)total, __ATOMIC_SEQ_CST)
                             : __atomic_fetch_add((uint64_t *)storage, total, __ATOMIC_SEQ_CST);
    EACH_BIT (lane, lanes)
        call->rows[0][lane] += old;
}

static void combine_each(void *storage, JitCall *call, uint32_t lanes, JitAccess access, bool flushes) {
    uint32_t operand_count = access.count * (access.combine == IR_COMBINE_COMPARE_EXCHANGE ? 2 : 1);
    EACH_BIT (lane, lanes) {
        uint64_t values[4] = {0};
        for (uint32_t index = 0; index < operand_count; index++)
            values[index] = call->rows[1 + index][lane];
        jit_atomic_lane(storage, access.combine, access.count * access.element_size, flushes, values);
        for (uint32_t element = 0; element < access.count; element++)
            call->rows[element][lane] = values[element];
    }
}

/* The manual forbids this, but the H100 does it. */
static void combine_local(JitBlock *jit, JitCall *call, uint32_t lanes, JitAccess access) {
    uint32_t size = access.count * access.element_size;
    EACH_BIT (lane, lanes) {
        _Alignas(MAX_ACCESS_SIZE) char bytes[MAX_ACCESS_SIZE];
        uint64_t address = call->rows[0][lane];
        copy_local(jit, call->warp * WARP_SIZE + lane, address, bytes, size, false);
        combine_each(bytes, call, 1U << lane, access, false);
        copy_local(jit, call->warp * WARP_SIZE + lane, address, bytes, size, true);
    }
}

static void combine_lanes(JitBlock *jit, JitCall *call, JitAccess access) {
    uint32_t size = access.count * access.element_size;
    /* An atomic waits for its cache line alone, so all lines are asked for first. */
    EACH_BIT (lane, call->mask)
        __builtin_prefetch(jit->memory.storage + (call->rows[0][lane] - jit->memory.start), 1);
    for (uint32_t left = call->mask; left;) {
        uint64_t address = call->rows[0][__builtin_ctz(left)];
        uint32_t before = left;
        while (left && call->rows[0][__builtin_ctz(left)] == address)
            left &= left - 1;
        if (is_in_window(address, IR_LOCAL)) {
            combine_local(jit, call, before ^ left, access);
            continue;
        }
        void *storage = locate(jit, address, size, true);
        bool flushes = !is_in_window(address, IR_SHARED);
        if (access.combine == IR_COMBINE_ADD && size >= 4)
            add_integers(storage, call, before ^ left, size);
        else if (access.combine == IR_COMBINE_FADD && size == 4)
            add_floats(storage, call, before ^ left, flushes);
        else
            combine_each(storage, call, before ^ left, access, flushes);
    }
}

void block_access(JitBlock *block, JitCall *call, uint32_t description) {
    JitAccess access = {.bits = description};
    uint64_t addresses = 0;
    EACH_BIT (lane, call->mask)
        addresses |= call->rows[0][lane];
    if (addresses & (access.count * access.element_size - 1U))
        block_raise(block, IR_FAULT_MISALIGNED_ADDRESS);
    if (access.op == IR_ATOMIC)
        combine_lanes(block, call, access);
    else if (access.op == IR_ADD)
        EACH_BIT (lane, call->mask)
            sums_add((Block *)block, locate(block, call->rows[0][lane], access.element_size, true),
                     access.element_size, call->rows[1][lane]);
    else
        EACH_BIT (lane, call->mask)
            move_lane(block, call, access, lane);
}
