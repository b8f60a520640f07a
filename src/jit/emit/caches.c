/* Helps the CPU's caches with global memory.
 *
 * A block touches many short runs, which the CPU's own prefetchers do not follow, and they stop at each page.
 * But the address shows where the same access will be in a later block, or on a later trip. And a line that
 * is stored whole need not be read first, if the grid is so large that it would not stay in the caches
 * anyway. */
#include "jit/emit/access.h"

enum { SEARCH_DEPTH = 10, BYTES_AHEAD = 2048, TRIPS_AHEAD = 4, SHORT_LOOP = 8, MAX_LINES = 8 };

/* ---- How an address moves ---- */

/* From one trip of the loop to the next, or without one from one block to the next. */
typedef struct {
    const Emitter *emitter;
    const IrLoop *loop;
    unsigned budget;
} Motion;

static LLVMValueRef wide_invariant(const Emitter *emitter, const IrValue *value) {
    bool is_at_hand = emitter->liveness.invariant[value->id] && ir_is_uniform(shape_of(emitter, value));
    return is_at_hand ? resize(emitter, lane_of(emitter, value, 0), emitter->wide, true) : NULL;
}

static LLVMValueRef step_of(const Emitter *emitter, const IrValue *phi, const IrValue *next) {
    LLVMValueRef step = wide_constant(emitter, 0);
    while (next != phi && next->op == IR_ADD) {
        bool side = emitter->liveness.invariant[next->operands[1]->id];
        LLVMValueRef term = wide_invariant(emitter, next->operands[side]);
        if (!term)
            return NULL;
        step = LLVMIsNull(step) ? term : binary(emitter, LLVMAdd, step, term);
        next = next->operands[!side];
    }
    return next == phi ? step : NULL;
}

/* The change as a b64, which may be a guess. NULL if there is none, or if it is not known. */
static LLVMValueRef change_of(Motion *motion, const IrValue *value) {
    const Emitter *emitter = motion->emitter;
    if (!motion->budget)
        return NULL;
    motion->budget--;
    const IrLoop *loop = emitter->simt->loops[value->block->id];
    if (motion->loop && !ir_loop_contains(motion->loop, loop))
        return NULL;
    switch (value->op) {
    case IR_SPECIAL:
        return value->modifier == IR_BLOCK_INDEX && !value->immediate ? wide_constant(emitter, 1) : NULL;
    case IR_PHI: {
        if (!loop || loop->header != value->block)
            return NULL;
        uint32_t back_edge = ir_predecessor_index(value->block, ir_latch(emitter->simt, loop));
        return loop == motion->loop ? step_of(emitter, value, value->operands[back_edge])
                                    : change_of(motion, value->operands[!back_edge]);
    }
    case IR_SEXT:
    case IR_ZEXT:
    case IR_TRUNC: return change_of(motion, value->operands[0]);
    case IR_ADD:
    case IR_OR: {
        LLVMValueRef left = change_of(motion, value->operands[0]),
                     right = change_of(motion, value->operands[1]);
        return left && right ? binary(emitter, LLVMAdd, left, right) : left ? left : right;
    }
    case IR_MUL:
        for (unsigned side = 0; side < 2; side++) {
            LLVMValueRef factor = wide_invariant(emitter, value->operands[!side]);
            LLVMValueRef change = factor ? change_of(motion, value->operands[side]) : NULL;
            if (change)
                return binary(emitter, LLVMMul, change, factor);
        }
        return NULL;
    default: return NULL;
    }
}

static LLVMValueRef change_of_address(const Emitter *emitter, const Access *access, const IrLoop *loop) {
    const IrValue *parts[] = {access->root, access->index, access->walk};
    LLVMValueRef sum = NULL;
    for (size_t part = 0; part < COUNT_OF(parts) && parts[part]; part++) {
        LLVMValueRef change = change_of(&(Motion){emitter, loop, 4 * SEARCH_DEPTH}, parts[part]);
        if (change && parts[part] == access->index)
            change = with_constant(emitter, LLVMMul, change, (uint64_t)(int64_t)access->indexing.scale);
        sum = sum && change ? binary(emitter, LLVMAdd, sum, change) : sum ? sum : change;
    }
    return sum;
}

static bool switches_warps(const Emitter *emitter, const IrLoop *loop) {
    for (uint32_t number = 0; number < emitter->liveness.waits.count; number++) {
        const IrValue *wait = emitter->liveness.waits.items[number].value;
        if (!ir_has(wait, IR_WARP) && ir_loop_contains(loop, emitter->simt->loops[wait->block->id]))
            return true;
    }
    return false;
}

static bool is_long_step(LLVMValueRef change) {
    return !LLVMIsAConstantInt(change) ||
           (uint64_t)LLVMConstIntGetSExtValue(change) + BYTES_AHEAD > 2 * BYTES_AHEAD;
}

/* In bytes; NULL if there is no use in prefetching. */
static LLVMValueRef distance_ahead(const Emitter *emitter, const Access *access) {
    const IrLoop *loop = emitter->simt->loops[emitter->current->id];
    if (loop && ir_most_trips(emitter->simt, loop) <= SHORT_LOOP)
        loop = loop->parent;
    LLVMValueRef change = change_of_address(emitter, access, loop);
    if (!change || LLVMIsNull(change))
        return NULL;
    if (loop && switches_warps(emitter, loop))
        return change;
    /* A loop over rows or planes is often short, and its lines compete for the same few places in the caches.
     * The next block walks beside this one. */
    if (loop && is_long_step(change)) {
        LLVMValueRef beside = change_of_address(emitter, access, NULL);
        return beside && !LLVMIsNull(beside) ? beside : NULL;
    }
    if (!LLVMIsAConstantInt(change))
        return change;
    uint64_t bytes = (uint64_t)LLVMConstIntGetSExtValue(change);
    bool is_tile = !loop && emitter->module->block_size[1] > 1; /* whose rows are all on their way at once */
    return with_constant(emitter, LLVMMul, change,
                         is_tile ? 2 : larger(BYTES_AHEAD / bytes, loop ? TRIPS_AHEAD : 1));
}

/* ---- Prefetching ---- */

/* Neighbours in a row, as a stencil reads them, share their lines. */
static bool is_first_for_its_lines(Emitter *emitter, const Access *access) {
    const IrValue *index = access->index;
    int64_t offset = access->indexing.displacement;
    if (index->op == IR_ADD && index->operands[1]->op == IR_CONSTANT) {
        offset += sign_extend(index->operands[1]->immediate, 32) * access->indexing.scale;
        index = index->operands[0];
    }
    const uint64_t key[] = {emitter->current->id, access->root->id, index->id,
                            (uint64_t)(offset + JIT_CACHE_LINE / 2) / JIT_CACHE_LINE};
    if (map_get(&emitter->seen_memory, key, sizeof key))
        return false;
    map_put(emitter->arena, &emitter->seen_memory, key, sizeof key, emitter);
    return true;
}

static void request_line(const Emitter *emitter, const Access *access, LLVMValueRef pointer) {
    enum { KEEP_CLOSE = 3, DATA = 1 };
    LLVMValueRef operands[] = {pointer, word_constant(emitter, access->value->op == IR_STORE),
                               word_constant(emitter, KEEP_CLOSE), word_constant(emitter, DATA)};
    intrinsic(emitter, "llvm.prefetch", COUNT_OF(operands), operands);
}

/* Short loops keep the CPU from running ahead by itself, since it mispredicts their ends. */
void prefetch_for_thread(Emitter *emitter, const Access *access, LLVMValueRef pointer) {
    if (emitter->is_scalar && access->walk && access->region == REGION_GLOBAL &&
        is_first_for_its_lines(emitter, access))
        request_line(emitter, access, advance_by(emitter, pointer, BYTES_AHEAD / 2));
}

static void prefetch(Emitter *emitter, const Access *access) {
    LLVMValueRef distance = is_first_for_its_lines(emitter, access) ? distance_ahead(emitter, access) : NULL;
    int64_t line = 0;
    for (unsigned lane = 0, count = 0; distance && lane < emitter->lanes && count < MAX_LINES; lane++) {
        if (lane % access->group && access->offsets[lane] / JIT_CACHE_LINE == line)
            continue;
        line = access->offsets[lane] / JIT_CACHE_LINE;
        LLVMValueRef ahead = advance(emitter, access->pointers[lane / access->group], distance);
        request_line(emitter, access, advance_by(emitter, ahead, line * JIT_CACHE_LINE));
        count++;
    }
}

/* ---- Bypassing ---- */

/* The argument or variable that an address starts from, or NULL. */
static const IrValue *origin_of(const IrValue *root, unsigned depth) {
    if (root->op == IR_KERNEL_ARGUMENT || root->op == IR_SYMBOL)
        return root;
    const IrValue *origin = NULL;
    for (uint32_t index = 0;
         !origin && depth && (root->op == IR_ADD || root->op == IR_ADDRESS) && index < root->operand_count;
         index++)
        origin = root->operands[index]->type == IR_B64 ? origin_of(root->operands[index], depth - 1) : NULL;
    return origin;
}

static bool is_global_access(const IrValue *value) {
    return ir_has(value, IR_TOUCHES) && value->space <= IR_GLOBAL;
}

/* Such stores are not ordered, so nothing may be signalling to other blocks. */
static bool may_bypass(const Emitter *emitter, const Access *access) {
    const IrValue *origin = origin_of(access->root, SEARCH_DEPTH);
    if (access->value->op != IR_STORE || !emitter->is_closed || !origin ||
        access->group * access->size % JIT_CACHE_LINE || access->count & (access->count - 1) ||
        access->count > 4)
        return false;
    for (unsigned lane = 0; lane < emitter->lanes; lane++)
        if (access->offsets[lane] != lane % access->group * access->size)
            return false;
    IR_EACH_VALUE_IN (value, emitter->simt->function)
        if (value->op == IR_FENCE ||
            (is_global_access(value) &&
             (value->order != IR_WEAK ||
              (value->op == IR_LOAD && origin_of(value->operands[0], SEARCH_DEPTH) == origin))))
            return false;
    return true;
}

/* The argument that the current grid-stride loop counts up to, or NULL. */
static const IrValue *stride_bound(const Emitter *emitter) {
    const IrLoop *loop = emitter->simt->loops[emitter->current->id];
    const IrValue *last = loop ? ir_latch(emitter->simt, loop)->last->previous : NULL;
    if (!last || last->op != IR_YIELD || last->modifier != IR_YIELD_LOCALITY)
        return NULL;
    IR_EACH_BLOCK (block, emitter->simt->function) {
        const IrValue *test = block->last->operand_count ? block->last->operands[0] : NULL;
        if (emitter->simt->loops[block->id] != loop || !test || (test->op != IR_SLT && test->op != IR_ULT))
            continue;
        const IrValue *bound = test->operands[1];
        bound = bound->op == IR_SEXT || bound->op == IR_ZEXT ? bound->operands[0] : bound;
        if (bound->op == IR_KERNEL_ARGUMENT)
            return bound;
    }
    return NULL;
}

/* A gather may find its data in the caches, and so may all but one of a stencil's loads. A grid-stride loop
 * may be unrolled, so there each array counts once. */
static void count_bytes(Emitter *emitter, const Access *access) {
    JitLayout *layout = &emitter->description.layout;
    const IrValue *origin = origin_of(access->root, SEARCH_DEPTH),
                  *bound = origin ? stride_bound(emitter) : NULL;
    const uint64_t key[] = {
        !origin || (access->value->op == IR_STORE && !bound) ? access->value->id : origin->id, bound != NULL};
    if (map_get(&emitter->seen_memory, key, sizeof key))
        return;
    map_put(emitter->arena, &emitter->seen_memory, key, sizeof key, emitter);
    layout->thread_bytes += access->size;
    if (bound) {
        layout->stride_bound =
            (IrArgument){(uint16_t)bound->immediate, (uint16_t)(ir_type_bits(bound->type) / 8)};
        layout->stride_bytes += access->size;
    }
}

void move_full_warp(Emitter *emitter, Access *access, unsigned lanes) {
    if (access->region != REGION_GLOBAL || emitter->is_scalar) {
        move_dense(emitter, access, lanes, false);
        return;
    }
    count_bytes(emitter, access);
    LLVMBasicBlockRef rest = may_bypass(emitter, access) ? new_block(emitter) : NULL;
    if (rest) {
        LLVMBasicBlockRef cached = new_block(emitter);
        LLVMValueRef bits = wide_constant(emitter, 0);
        for (unsigned group = 0; group < emitter->lanes / access->group; group++)
            bits = binary(emitter, LLVMOr, bits,
                          LLVMBuildPtrToInt(emitter->builder, access->pointers[group], emitter->wide, ""));
        bits = binary(emitter, LLVMAnd, bits, BLOCK_CONSTANT(emitter, wide, stream_mask));
        leave_if(emitter, compare_constant(emitter, LLVMIntNE, bits, 0), cached, EVEN_ODDS);
        Access bypassing = *access;
        bypassing.bypasses_caches = true;
        move_dense(emitter, &bypassing, lanes, false);
        jump(emitter, rest);
        continue_in(emitter, cached);
    }
    prefetch(emitter, access);
    move_dense(emitter, access, lanes, false);
    if (rest) {
        jump(emitter, rest);
        continue_in(emitter, rest);
    }
}
