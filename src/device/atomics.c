/* A warp's atomic operations, once each lane's storage is known. The common ones have loops of their own,
 * which spare what locked instructions they can. */
#include "device/block.h"
#include "jit/helpers/combining.h"
#include "jit/helpers/helpers.h"

#define INLINED static inline __attribute__((always_inline))

typedef unsigned __int128 Wide;
typedef uint32_t Words __attribute__((vector_size(sizeof(Wide)), may_alias));
typedef float Floats __attribute__((vector_size(sizeof(Wide))));

INLINED uint64_t load(const void *storage, uint32_t size) {
    return size == 4 ? __atomic_load_n((const uint32_t *)storage, __ATOMIC_ACQUIRE)
                     : __atomic_load_n((const uint64_t *)storage, __ATOMIC_ACQUIRE);
}

INLINED bool replace(void *storage, uint32_t size, uint64_t old, uint64_t desired) {
    return size == 4 ? __sync_bool_compare_and_swap((uint32_t *)storage, (uint32_t)old, (uint32_t)desired)
                     : __sync_bool_compare_and_swap((uint64_t *)storage, old, desired);
}

INLINED Floats flush_all(Floats numbers) {
    enum { EXPONENT = 0x7F800000 };
    Words bits = (Words)numbers;
    return (Floats)(bits & ~((Words)((bits & EXPONENT) == 0) >> 1));
}

/* A locked instruction waits for its cache line alone, so all lines are asked for first. Asking for the right
 * to write saves a second trip to the core that has the line. */
static void ask_for_lines(uint32_t lanes, void *const *storages, bool writes) {
    EACH_BIT (lane, lanes) {
#ifdef __x86_64__
        if (writes)
            __asm__("prefetchw (%0)" : : "r"(storages[lane]));
        else
#endif
            __builtin_prefetch(storages[lane], 0);
    }
}

/* Neighbouring lanes with one address take one atomic step, but combine one after the other: rounding depends
 * on it. A step that would change nothing is only a load, if it orders nothing either. */
INLINED void combine_runs(JitCall *call, uint32_t lanes, void *const *storages, IrCombine combine,
                          uint32_t size, bool flushes, bool orders) {
    uint64_t *restrict results = call->rows[0];
    const uint64_t *restrict operands = call->rows[1];
    while (lanes) {
        void *storage = storages[__builtin_ctz(lanes)];
        uint32_t left = 0;
        uint64_t old = 0, value = 0;
        do {
            value = old = load(storage, size);
            left = lanes;
            do {
                uint32_t lane = __builtin_ctz(left);
                results[lane] = value;
                value = combine_words(combine, size, flushes, value, operands[lane] & low_bits(8 * size));
                left &= left - 1;
            } while (left && storages[__builtin_ctz(left)] == storage);
        } while ((value != old || orders) && !replace(storage, size, old, value));
        lanes = left;
    }
}

/* Unlike a swap, this cannot fail where all cores count in one word. */
INLINED void add_integers(JitCall *call, uint32_t lanes, void *const *storages, uint32_t size) {
    while (lanes) {
        void *storage = storages[__builtin_ctz(lanes)];
        uint32_t before = lanes;
        uint64_t total = 0;
        for (uint32_t lane = 0; lanes && storages[lane = __builtin_ctz(lanes)] == storage;
             lanes &= lanes - 1) {
            call->rows[0][lane] = total;
            total += call->rows[1][lane];
        }
        uint64_t old = size == 4 ? __atomic_fetch_add((uint32_t *)storage, (uint32_t)total, __ATOMIC_SEQ_CST)
                                 : __atomic_fetch_add((uint64_t *)storage, total, __ATOMIC_SEQ_CST);
        EACH_BIT (lane, before ^ lanes)
            call->rows[0][lane] += old;
    }
}

/* A whole warp that adds to an aligned row of floats swaps four at once. Says whether it is such a warp. */
JIT_WITH_WIDE_SWAP static bool add_to_row(JitCall *call, uint32_t lanes, void *const *storages) {
    enum { QUAD = sizeof(Words) / sizeof(float) };
    uintptr_t start = (uintptr_t)*storages, strays = start % sizeof(Words);
    if (lanes != UINT32_MAX || storages[1] != (float *)start + 1)
        return false;
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
        strays |= (uintptr_t)storages[lane] ^ (start + lane * sizeof(float));
    for (uint32_t lane = 0; lane < WARP_SIZE && !strays; lane += QUAD) {
        const uint64_t *operands = &call->rows[1][lane];
        Floats terms = flush_all((Floats)(Words){operands[0], operands[1], operands[2], operands[3]});
        Words old, sums;
        do {
            old = *(volatile Words *)storages[lane];
            sums = (Words)flush_all(flush_all((Floats)old) + terms);
        } while (!__sync_bool_compare_and_swap((Wide *)storages[lane], (Wide)old, (Wide)sums));
        for (uint32_t index = 0; index < QUAD; index++)
            call->rows[0][lane + index] = old[index];
    }
    return !strays;
}

INLINED void compare_and_swap(JitCall *call, uint32_t lanes, void *const *storages, uint32_t size) {
    EACH_BIT (lane, lanes) {
        uint64_t expected = call->rows[1][lane], desired = call->rows[2][lane];
        call->rows[0][lane] =
            size == 4 ? __sync_val_compare_and_swap((uint32_t *)storages[lane], (uint32_t)expected,
                                                    (uint32_t)desired)
                      : __sync_val_compare_and_swap((uint64_t *)storages[lane], expected, desired);
    }
}

static void combine_each(JitCall *call, uint32_t lanes, void *const *storages, JitAccess access,
                         bool flushes) {
    uint32_t operand_count = access.count * (access.combine == IR_COMBINE_COMPARE_EXCHANGE ? 2 : 1);
    EACH_BIT (lane, lanes) {
        uint64_t values[4] = {0};
        for (uint32_t index = 0; index < operand_count; index++)
            values[index] = call->rows[1 + index][lane];
        jit_atomic_lane(storages[lane], access.combine, access.count * access.element_size, flushes, values);
        for (uint32_t element = 0; element < access.count; element++)
            call->rows[element][lane] = values[element];
    }
}

/* Each case becomes a loop for one operation and size. */
INLINED void choose_loop(JitCall *call, uint32_t lanes, void *const *storages, JitAccess access,
                         uint32_t size, bool flushes) {
    bool orders = !access.orders_nothing;
    switch (access.combine) {
    case IR_COMBINE_ADD: add_integers(call, lanes, storages, size); break;
    case IR_COMBINE_SMIN: combine_runs(call, lanes, storages, IR_COMBINE_SMIN, size, false, orders); break;
    case IR_COMBINE_SMAX: combine_runs(call, lanes, storages, IR_COMBINE_SMAX, size, false, orders); break;
    case IR_COMBINE_UMIN: combine_runs(call, lanes, storages, IR_COMBINE_UMIN, size, false, orders); break;
    case IR_COMBINE_UMAX: combine_runs(call, lanes, storages, IR_COMBINE_UMAX, size, false, orders); break;
    case IR_COMBINE_AND: combine_runs(call, lanes, storages, IR_COMBINE_AND, size, false, orders); break;
    case IR_COMBINE_OR: combine_runs(call, lanes, storages, IR_COMBINE_OR, size, false, orders); break;
    case IR_COMBINE_FADD: combine_runs(call, lanes, storages, IR_COMBINE_FADD, size, flushes, orders); break;
    case IR_COMBINE_COMPARE_EXCHANGE: compare_and_swap(call, lanes, storages, size); break;
    default: combine_each(call, lanes, storages, access, flushes);
    }
}

void atomics_combine(JitCall *call, uint32_t lanes, void *const *storages, JitAccess access, bool flushes) {
    if (access.combine == IR_COMBINE_FADD && access.count == 1 && access.element_size == sizeof(float) &&
        flushes && add_to_row(call, lanes, storages))
        return;
    ask_for_lines(lanes, storages, !ir_is_idempotent(access.combine));
    if (access.count == 1 && access.element_size == 4)
        choose_loop(call, lanes, storages, access, 4, flushes);
    else if (access.count == 1 && access.element_size == 8)
        choose_loop(call, lanes, storages, access, 8, flushes);
    else
        combine_each(call, lanes, storages, access, flushes);
}
