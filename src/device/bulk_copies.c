/* Bulk and tensor copies, which single threads start, and which end at an mbarrier or with their group. One
 * that goes to another block waits in that block's list. */
#include "device/asynchronous.h"
#include "jit/helpers/helpers.h"

#include <string.h>

enum { MAX_BULK_COPIES = 4096, MAX_ROW_SIZE = 256 * 8 };

/* Which copies are to land. */
typedef struct {
    bool takes_all;
    uint32_t barrier;
    /* For NO_MBARRIER, the wait: */
    uint32_t warp, lanes;
    uint64_t may_stay;
} Demand;

/* ---- Landing ---- */

static void write_bytes(char *target, const char *source, uint32_t size, BulkReduction reduction) {
    if (!reduction.exists) {
        memmove(target, source, size);
        return;
    }
    uint32_t unit = larger(type_bits(reduction.type) / 8, sizeof(uint32_t));
    for (uint32_t done = 0; done < size; done += unit) {
        uint64_t values[4] = {0};
        memcpy(values, source + done, unit);
        jit_atomic_lane(target + done, combine_for_type(reduction.combine, reduction.type), unit,
                        reduction.flushes, values);
    }
}

static void round_to_tf32(char *bytes, uint32_t size) {
    for (uint32_t done = 0, word = 0; done < size; done += sizeof word) {
        memcpy(&word, bytes + done, sizeof word);
        word = (word & INT32_MAX) > 0x7F800000 ? 0x7FFFE000 : (word + 0xFFF + (word >> 13 & 1)) & ~0x1FFFU;
        memcpy(bytes + done, &word, sizeof word);
    }
}

/* Gives the bytes of a row of a load. Where they are not those in memory, they are put together in `buffer`.
 */
static const char *read_row(Block *block, const BulkCopy *copy, TensorRow row, uint32_t size, char *buffer) {
    const char *source = row.size ? block_locate(&block->jit, row.address, row.size, false) : buffer;
    bool rounds = tensor_type(&copy->map) == TYPE_TF32;
    if (row.size == size && !rounds)
        return source;
    uint16_t filling = copy->map.fills_with_nan ? 0x7FF7 : 0;
    for (uint32_t done = 0; done < size; done += sizeof filling)
        memcpy(buffer + done, &filling, sizeof filling);
    memmove(buffer + row.skipped, source, row.size);
    if (rounds)
        round_to_tf32(buffer + row.skipped, row.size);
    return buffer;
}

static void load_row(Block *block, const BulkCopy *copy, TensorRow row, uint32_t size, char *shared,
                     uint32_t start) {
    char buffer[MAX_ROW_SIZE];
    const char *loaded = read_row(block, copy, row, size, buffer);
    for (uint32_t done = 0, width = BULK_UNIT << copy->map.swizzle; done < size; done += BULK_UNIT)
        memcpy(shared + swizzle(start + done, width, 0), loaded + done, BULK_UNIT);
}

static void store_row(Block *block, const BulkCopy *copy, TensorRow row, const char *shared, uint32_t start) {
    char buffer[MAX_ROW_SIZE];
    for (uint32_t done = 0, width = BULK_UNIT << copy->map.swizzle; done < row.size; done += BULK_UNIT)
        memcpy(buffer + done, shared + swizzle(start + done, width, 0), BULK_UNIT);
    if (row.size)
        write_bytes(block_locate(&block->jit, row.address, row.size, true), buffer, row.size,
                    copy->reduction);
}

/* Gives the bytes of shared memory that the box spans. Its rows lie far apart, so each is asked for some rows
 * ahead. */
static uint32_t move_box(Block *block, const BulkCopy *copy) {
    enum { AHEAD = 16, CACHE_LINE = 64 };
    const TensorMap *map = &copy->map;
    const JitMemory *memory = &block->jit.memory;
    bool stores = copy->barrier == NO_MBARRIER;
    uint32_t count = tensor_row_count(map), size = tensor_row_size(map), pitch = tensor_row_pitch(map);
    uint32_t start = stores ? copy->source : copy->target;
    char *shared = block_locate_shared(block, start, (size_t)count * pitch) - start;
    TensorRow rows[AHEAD];
    for (uint32_t index = 0; index < count + AHEAD; index++) {
        TensorRow *row = &rows[index % AHEAD];
        if (index >= AHEAD && stores)
            store_row(block, copy, *row, shared, start + (index - AHEAD) * pitch);
        else if (index >= AHEAD)
            load_row(block, copy, *row, size, shared, start + (index - AHEAD) * pitch);
        *row = index < count ? tensor_row(copy, index) : (TensorRow){0};
        for (uint32_t done = 0; done < row->size; done += CACHE_LINE)
            __builtin_prefetch(memory->storage + (row->address - memory->start) + done);
    }
    return count * pitch;
}

static void land(Block *block, const BulkCopy *copy) {
    uint32_t span = copy->map.rank ? move_box(block, copy) : copy->size;
    if (!copy->map.rank) {
        const char *source = block_locate(&block->jit, copy->source, copy->size, false);
        write_bytes(block_locate(&block->jit, copy->target, copy->size, true), source, copy->size,
                    copy->reduction);
    }
    if (copy->barrier == NO_MBARRIER)
        return;
    HOOK(copy_landed, &block->jit, copy->warp * WARP_SIZE + copy->lane, copy->target, span);
    HOOK(copies_arrived, &block->jit, copy->warp, UINT32_C(1) << copy->lane, copy->barrier);
    /* The bytes arrive bit by bit, so a phase that expects too few ends in the middle. */
    MbarrierState state = mbarrier_state(&block->jit, copy->barrier);
    uint32_t early = !state.pending && state.bytes > 0 ? smaller(state.bytes, copy->size) : copy->size;
    if (early < copy->size || state.parity != copy->parity)
        HOOK(copy_overran, &block->jit, copy);
    mbarrier_complete(block, copy->barrier, 0, early);
    if (early < copy->size)
        mbarrier_complete(block, copy->barrier, 0, copy->size - early);
}

static bool is_due(const Asynchronous *state, const BulkCopy *copy, const Demand *demand) {
    if (demand->takes_all || copy->barrier != demand->barrier)
        return demand->takes_all;
    return copy->barrier != NO_MBARRIER ||
           (copy->warp == demand->warp && demand->lanes >> copy->lane & 1 &&
            state->bulk_commits[copy->warp][copy->lane] - copy->group > demand->may_stay);
}

static void land_due(Block *block, const Demand *demand) {
    Asynchronous *state = block->asynchronous;
    uint32_t kept = 0;
    for (uint32_t index = 0; index < state->bulk.count; index++) {
        const BulkCopy *copy = &state->bulk.items[index];
        if (is_due(state, copy, demand))
            land(block, copy);
        else if (kept++ != index)
            state->bulk.items[kept - 1] = *copy;
    }
    state->bulk.count = kept;
}

void bulk_copies_settle(Block *block, uint32_t barrier) {
    land_due(block, &(Demand){.barrier = barrier});
}

void bulk_copies_land_all(Block *block) {
    land_due(block, &(Demand){.takes_all = true});
}

/* ---- Starting ---- */

static bool is_shared(uint64_t address) {
    return address >> 32 == ir_window_base(IR_SHARED) >> 32;
}

/* The H100 faults on a misaligned address, but not on a size that is no multiple of the unit. */
static IrFault judge(const BulkCopy *copy, uint32_t rank) {
    if (!rank)
        return (copy->target | copy->source) % BULK_UNIT ? IR_FAULT_MISALIGNED_ADDRESS : IR_FAULT_NONE;
    bool stores = copy->barrier == NO_MBARRIER, is_legal = copy->map.rank == rank;
    if ((stores ? copy->source : copy->target) % TENSOR_ALIGNMENT)
        return IR_FAULT_MISALIGNED_ADDRESS;
    for (uint32_t axis = 0; stores && axis < rank; axis++)
        is_legal &= copy->corner[axis] >= 0;
    return is_legal && copy->corner[0] * (int64_t)type_bits(tensor_type(&copy->map)) / 8 % BULK_UNIT == 0
               ? IR_FAULT_NONE
               : IR_FAULT_ILLEGAL_INSTRUCTION;
}

static void enter(Block *issuer, Block *owner, BulkCopy copy) {
    Asynchronous *state = asynchronous_state(owner);
    if (state->bulk.count >= MAX_BULK_COPIES)
        bulk_copies_land_all(owner);
    if (owner != issuer && !copy.map.rank && is_shared(copy.source))
        copy.source |= (issuer->rank + 1) << CLUSTER_RANK_POSITION;
    if (copy.barrier != NO_MBARRIER)
        copy.parity = mbarrier_state(&owner->jit, copy.barrier).parity;
    HOOK(copy_issued, &issuer->jit, &owner->jit, &copy);
    LIST_PUSH(&state->arena, state->bulk, copy);
    asynchronous_note_advance(owner);
}

static void issue(Block *block, BulkCopy copy, uint32_t multicast) {
    if (copy.barrier == NO_MBARRIER) {
        enter(block, block, copy);
        return;
    }
    uint32_t offset = copy.target;
    Block *owner = cluster_resolve(block, &offset);
    cluster_resolve(block, &copy.barrier);
    copy.target = ir_window_base(IR_SHARED) + offset;
    if (multicast == NO_MULTICAST)
        enter(block, owner, copy);
    else
        EACH_BIT (rank, multicast) {
            enter(block, cluster_member(block, rank), copy);
            copy.is_echo = true;
        }
}

/* A map that is not valid keeps the rank 0. */
static void read_box(Block *block, const JitCall *call, uint32_t lane, BulkCopy *copy) {
    enum { FLUSHING_F32 = 10, FLUSHING_TF32 = 12 };
    TensorMap map;
    block_read(&block->jit, call->warp * WARP_SIZE + lane,
               copy->barrier == NO_MBARRIER ? copy->target : copy->source, &map, sizeof map);
    for (uint32_t axis = 0; axis < call->rows[BULK_SIZE][lane]; axis++)
        copy->corner[axis] = (int32_t)call->rows[BULK_CORNER + axis][lane];
    if (!tensor_map_is_valid(&map))
        return;
    copy->map = map;
    copy->size = tensor_row_size(&map) * tensor_row_count(&map);
    copy->reduction.type = tensor_type(&map);
    copy->reduction.flushes = map.type == FLUSHING_F32 || map.type == FLUSHING_TF32;
}

/* Libraries let a whole warp issue one store. */
static bool repeats_store(const JitCall *call, uint32_t lane, uint32_t row_count) {
    uint32_t first = __builtin_ctz(call->mask);
    bool is_same = lane != first && call->rows[BULK_BARRIER][lane] == NO_MBARRIER &&
                   !(BulkReduction){.bits = call->rows[BULK_REDUCTION][lane]}.exists;
    for (uint32_t row = 0; is_same && row < row_count; row++)
        is_same = call->rows[row][lane] == call->rows[row][first];
    return is_same;
}

static void start_copies(Block *block, const JitCall *call, bool has_map) {
    const uint32_t *commits = asynchronous_state(block)->bulk_commits[call->warp];
    EACH_BIT (lane, call->mask) {
        uint32_t rank = has_map ? call->rows[BULK_SIZE][lane] : 0;
        if (repeats_store(call, lane, BULK_CORNER + rank))
            continue;
        BulkCopy copy = {.target = call->rows[BULK_TARGET][lane],
                         .source = call->rows[BULK_SOURCE][lane],
                         .size = call->rows[BULK_SIZE][lane] / BULK_UNIT * BULK_UNIT,
                         .barrier = call->rows[BULK_BARRIER][lane],
                         .warp = call->warp,
                         .lane = lane,
                         .group = commits[lane],
                         .reduction.bits = call->rows[BULK_REDUCTION][lane]};
        if (has_map)
            read_box(block, call, lane, &copy);
        IrFault fault = judge(&copy, rank);
        if (fault) {
            HOOK(copy_refused, &block->jit, &copy, rank);
            block_raise(&block->jit, fault);
        }
        if (copy.size)
            issue(block, copy, call->rows[BULK_MULTICAST][lane]);
    }
}

void bulk_copy(JitBlock *block, JitCall *call) {
    start_copies((Block *)block, call, false);
}

void tensor_copy(JitBlock *block, JitCall *call) {
    start_copies((Block *)block, call, true);
}

void bulk_copy_commit(JitBlock *block, JitCall *call) {
    uint32_t *commits = asynchronous_state((Block *)block)->bulk_commits[call->warp];
    EACH_BIT (lane, call->mask)
        commits[lane]++;
}

void bulk_copy_wait(JitBlock *jit, JitCall *call) {
    Block *block = (Block *)jit;
    const uint32_t *commits = asynchronous_state(block)->bulk_commits[call->warp];
    uint32_t may_stay = call->rows[0][__builtin_ctz(call->mask)];
    land_due(
        block,
        &(Demand){.barrier = NO_MBARRIER, .warp = call->warp, .lanes = call->mask, .may_stay = may_stay});
    EACH_BIT (lane, hooks.copies_awaited ? call->mask : 0)
        hooks.copies_awaited(jit, call->warp * WARP_SIZE + lane, commits[lane] - may_stay);
}

void proxy_fence(JitBlock *block, JitCall *call) {
    (void)call;
    HOOK(proxy_fenced, block);
}
