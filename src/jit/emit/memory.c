/* Chooses how to make each access, from the shape of its address and what is known about the mask. */
#include "jit/emit/access.h"

void emit_fence(const Emitter *emitter, IrOrder order, IrScope scope) {
    static const LLVMAtomicOrdering orderings[] = {
        [IR_ACQUIRE] = LLVMAtomicOrderingAcquire,
        [IR_RELEASE] = LLVMAtomicOrderingRelease,
        [IR_ACQUIRE_RELEASE] = LLVMAtomicOrderingAcquireRelease,
        [IR_SEQUENTIAL] = LLVMAtomicOrderingSequentiallyConsistent,
    };
    /* A block or a cluster stays on one thread, where only the compiler could reorder. */
    bool is_single_thread = !orderings[order] || scope <= IR_SCOPE_CLUSTER;
    LLVMBuildFence(emitter->builder,
                   is_single_thread ? LLVMAtomicOrderingSequentiallyConsistent : orderings[order],
                   is_single_thread, "");
}

static Access describe(const Emitter *emitter, const IrValue *value) {
    static const Region regions[] = {
        [IR_GENERIC] = REGION_SCRATCH, [IR_GLOBAL] = REGION_GLOBAL, [IR_CONSTANT_SPACE] = REGION_CONSTANT,
        [IR_SHARED] = REGION_SHARED,   [IR_LOCAL] = REGION_LOCAL,   [IR_PARAMETER] = REGION_CONSTANT,
    };
    Access access = {
        .value = value,
        .space = value->space,
        .region = regions[value->space],
        .element = element_type(emitter, ir_access_type(value)),
        .count = ir_access_count(value),
        .element_size = ir_type_bits(ir_access_type(value)) / 8,
        .size = ir_access_size(value),
        .is_volatile = value->order != IR_WEAK && !ir_space_is_window(value->space),
    };
    for (uint32_t index = 1; index < value->operand_count; index++)
        access.data[index - 1] = integers_of(emitter, value->operands[index]);
    if (value->space != IR_GENERIC)
        find_offsets(emitter, &access);
    return access;
}

static bool is_plain_sum(const IrValue *value) {
    return value->op == IR_ATOMIC && value->space == IR_GLOBAL && value->modifier == IR_COMBINE_ADD &&
           value->order <= IR_RELAXED && value->result_count == 1 && value->type >= IR_B32 &&
           value->next->op != IR_RESULT;
}

static bool may_see_sums(const IrValue *value) {
    return value->op == IR_FENCE || (ir_has(value, IR_TOUCHES) && !is_plain_sum(value) &&
                                     (value->space <= IR_GLOBAL || value->order > IR_RELAXED));
}

/* The first place from which no thread can get to see a sum. A barrier lets other warps go on from any
 * barrier, also from one that comes earlier in the schedule. */
static uint32_t find_unseen_place(const IrSimt *simt, const IrSpans *spans) {
    bool has_barrier = false, sees_after_barrier = false;
    const IrLoop *seeing = NULL;
    uint32_t unseen = 0;
    for (uint32_t place = 0; place < spans->count; place++) {
        const IrValue *value = spans->values[place];
        const IrLoop *loop = simt->loops[value->block->id];
        has_barrier |= value->op == IR_BARRIER;
        sees_after_barrier |= may_see_sums(value) && (has_barrier || loop);
        bool sees = may_see_sums(value) || (value->op == IR_BARRIER && sees_after_barrier);
        for (const IrLoop *outer = loop; sees && outer; outer = outer->parent)
            seeing = outer;
        if (sees || (seeing && ir_loop_contains(seeing, loop)))
            unseen = place + 1;
    }
    return unseen;
}

static void survey_atomics(Emitter *emitter) {
    IrSpans *spans = &emitter->atomics.spans;
    if (spans->count)
        return;
    *spans = ir_find_spans(emitter->simt);
    emitter->atomics.unseen = find_unseen_place(emitter->simt, spans);
    for (uint32_t place = 0; place < spans->count; place++)
        emitter->atomics.has_fences |= spans->values[place]->op == IR_FENCE;
}

/* Whether no thread can tell when this sum is made. */
static bool may_wait(Emitter *emitter, const IrValue *sum) {
    if (!emitter->is_closed || !is_plain_sum(sum))
        return false;
    survey_atomics(emitter);
    return emitter->atomics.spans.places[sum->id] >= emitter->atomics.unseen;
}

static bool orders_nothing(Emitter *emitter, const IrValue *atomic) {
    survey_atomics(emitter);
    return atomic->order <= IR_RELAXED && !emitter->atomics.has_fences;
}

static void call_accessor(Emitter *emitter, Access *access, unsigned group) {
    const IrValue *value = access->value;
    write_row(emitter, 0, generic_addresses(emitter, access));
    for (uint32_t index = 1; index < value->operand_count; index++)
        write_row(emitter, index, access->data[index - 1]);
    JitAccess description = {{(uint8_t)(may_wait(emitter, value) ? IR_ADD : value->op),
                              (uint8_t)access->element_size, (uint8_t)access->count}};
    if (value->op == IR_ATOMIC) {
        description.combine = value->modifier;
        description.orders_nothing = orders_nothing(emitter, value);
    } else {
        description.is_strong = access->is_volatile;
    }
    call_service(emitter, JIT_ACCESSOR_NAME, word_constant(emitter, description.bits));
    for (unsigned element = 0; element < value->result_count; element++)
        access->data[element] = read_row(emitter, element, value->type);
    for (unsigned index = 0, pieces = emitter->lanes / group;
         index < value->result_count * pieces && group > 1; index++)
        access->scalars[index] =
            extract_active(emitter, access->data[index / pieces], index % pieces * group, group);
}

/* A maximum or a bit that is set mostly changes nothing. So the warp loads the words, and calls only for
 * lanes that would change theirs. If the old values are used, those lanes take all along, to keep the lanes'
 * order. */
static bool combine_if_it_changes(Emitter *emitter, Access *access, unsigned group) {
    const IrValue *value = access->value;
    if (!ir_is_idempotent(value->modifier) || access->space != IR_GLOBAL || group > 1 || emitter->is_scalar ||
        emitter->options.careful || !orders_nothing(emitter, value))
        return false;
    Access look = *access;
    move_scattered(emitter, &look);
    LLVMValueRef old = look.data[0], active = emitter->mask;
    LLVMValueRef new = emit_integer(emitter, combining_op(value), (LLVMValueRef[]){old, access->data[0]});
    LLVMValueRef changing =
        binary(emitter, LLVMAnd, active, mask_from(emitter, compare(emitter, LLVMIntNE, old, new)));
    Join join = {1};
    LLVMBasicBlockRef some = new_block(emitter);
    leave_if(emitter, compare_constant(emitter, LLVMIntNE, changing, 0), some, EVEN_ODDS);
    arrive(emitter, &join, &old);
    continue_in(emitter, some);
    emitter->mask = value->next->op == IR_RESULT ? active : changing;
    call_accessor(emitter, access, group);
    emitter->mask = active;
    arrive(emitter, &join, access->data);
    finish_join(emitter, &join, access->data);
    return true;
}

/* The address of each group is one: so is its result. A group without active lanes reads a harmless place. */
static void load_once_per_group(Emitter *emitter, Access *access, unsigned group) {
    LLVMTypeRef type = access->count > 1 ? LLVMVectorType(access->element, access->count) : access->element;
    LLVMValueRef loaded[IR_MAX_GROUPS];
    for (unsigned first = 0; first < emitter->lanes; first += group) {
        LLVMValueRef pointer = lane_pointer(emitter, access, first, NULL);
        if (group < emitter->lanes && !has_all_lanes(emitter)) {
            LLVMValueRef active = with_constant(emitter, LLVMAnd, emitter->mask, group_lanes(first, group));
            pointer =
                choose(emitter, compare_constant(emitter, LLVMIntNE, active, 0), pointer, emitter->block);
        }
        prefetch_for_thread(emitter, access, pointer);
        loaded[first / group] = load(emitter, access->region, type, pointer);
        LLVMSetVolatile(loaded[first / group], access->is_volatile);
    }
    for (unsigned element = 0; element < access->count; element++)
        for (unsigned piece = 0; piece < emitter->lanes / group; piece++)
            access->scalars[element * (emitter->lanes / group) + piece] =
                access->count > 1 ? extract(emitter, loaded[piece], element) : loaded[piece];
}

/* All lanes store to one place: the first active one wins. */
static void store_once(Emitter *emitter, const Access *access) {
    LLVMValueRef whole = LLVMGetPoison(LLVMVectorType(access->element, access->count));
    for (unsigned element = 0; element < access->count; element++) {
        const IrValue *value = access->value->operands[element + 1];
        LLVMValueRef scalar = ir_is_uniform(shape_of(emitter, value))
                                  ? as_integer(emitter, lane_of(emitter, value, 0))
                                  : LLVMBuildExtractElement(emitter->builder, access->data[element],
                                                            first_lane(emitter, emitter->mask), "");
        whole = access->count > 1 ? LLVMBuildInsertElement(emitter->builder, whole, scalar,
                                                           word_constant(emitter, element), "")
                                  : scalar;
    }
    LLVMSetVolatile(store(emitter, access->region, whole, lane_pointer(emitter, access, 0, NULL)),
                    access->is_volatile);
}

/* Without a mask, a load may still read its idle lanes' bytes where that cannot fault. */
static void load_past_idle_lanes(Emitter *emitter, Access *access, unsigned chunk) {
    Join join = {access->value->result_count};
    LLVMBasicBlockRef unsafe = new_block(emitter);
    leave_if(emitter, leaves_active_pages(emitter, access), unsafe, EVEN_ODDS);
    move_dense(emitter, access, chunk, false);
    arrive(emitter, &join, access->data);
    continue_in(emitter, unsafe);
    move_scattered(emitter, access);
    arrive(emitter, &join, access->data);
    finish_join(emitter, &join, access->data);
}

static void move_some_lanes(Emitter *emitter, Access *access, unsigned chunk) {
    bool is_masked = can_mask(emitter, access, chunk);
    bool may_read_more = access->value->op == IR_LOAD && access->space == IR_GLOBAL && !access->is_volatile;
    if (is_masked && find_pointers(emitter, access, false))
        move_dense(emitter, access, chunk, true);
    else if (!is_masked && may_read_more && find_pointers(emitter, access, false))
        load_past_idle_lanes(emitter, access, chunk);
    else
        move_scattered(emitter, access);
}

/* Masked moves are slow on many CPUs, so a full warp gets plain ones. In a block's own memory the masked form
 * is a plain move already. */
static void move_vectors(Emitter *emitter, Access *access) {
    bool is_own = access->space == IR_SHARED || access->space == IR_LOCAL;
    bool may_tear = access->is_volatile && (access->count > 1 || !JIT_VECTORS_MOVE_WHOLE);
    unsigned chunk = may_tear ? 0 : dense_chunk(emitter, access);
    emitter->is_irregular |= !chunk;
    if (access->group == 1) {
        move_unknown(emitter, access);
    } else if (!chunk || (access->space == IR_LOCAL && !ir_is_uniform(shape_of(emitter, access->index)))) {
        move_scattered(emitter, access);
    } else if (has_all_lanes(emitter)) {
        find_pointers(emitter, access, true);
        move_full_warp(emitter, access, chunk);
    } else if (is_own && can_mask(emitter, access, chunk)) {
        move_some_lanes(emitter, access, chunk);
    } else {
        Join join = {access->value->result_count};
        LLVMBasicBlockRef partial = new_block(emitter);
        leave_if(emitter, compare_constant(emitter, LLVMIntNE, emitter->mask, all_lanes(emitter)), partial,
                 UNLIKELY);
        find_pointers(emitter, access, true);
        move_full_warp(emitter, access, chunk);
        arrive(emitter, &join, access->data);
        continue_in(emitter, partial);
        move_some_lanes(emitter, access, chunk);
        arrive(emitter, &join, access->data);
        finish_join(emitter, &join, access->data);
    }
}

static void move_inline(Emitter *emitter, Access *access, unsigned group) {
    if (group > 1)
        load_once_per_group(emitter, access, group);
    else if ((access->space != IR_LOCAL || emitter->is_scalar) &&
             ir_is_uniform(shape_of(emitter, access->value->operands[0])))
        store_once(emitter, access);
    else
        move_vectors(emitter, access);
}

static void move_carefully(Emitter *emitter, Access *access, unsigned group) {
    unsigned pieces = group > 1 ? emitter->lanes / group : 1;
    LLVMValueRef *results = group > 1 ? access->scalars : access->data;
    Join join = {access->value->result_count * pieces};
    LLVMBasicBlockRef unusual = new_block(emitter);
    leave_if(emitter, is_unusual(emitter, access), unusual, UNLIKELY);
    move_inline(emitter, access, group);
    arrive(emitter, &join, results);
    continue_in(emitter, unusual);
    call_accessor(emitter, access, group);
    arrive(emitter, &join, results);
    finish_join(emitter, &join, results);
}

void emit_access(Emitter *emitter, const IrValue *value) {
    Access access = describe(emitter, value);
    unsigned group = value->op == IR_STORE ? 1 : clip_group(emitter, ir_result_group(emitter->simt, value));
    bool is_ordered = value->order > IR_RELAXED;
    if (access.is_volatile)
        emit_fence(emitter, is_ordered && value->order != IR_ACQUIRE ? IR_RELEASE : IR_RELAXED, value->scope);
    bool needs_atomic_move = access.is_volatile && access.count > 1 && !JIT_VECTORS_MOVE_WHOLE;
    if (value->space == IR_GENERIC || value->op == IR_ATOMIC || needs_atomic_move) {
        if (value->op != IR_ATOMIC ||
            !(emit_shared_atomic(emitter, &access) || combine_if_it_changes(emitter, &access, group)))
            call_accessor(emitter, &access, group);
    } else if (emitter->options.careful && !ir_space_is_window(value->space)) {
        move_carefully(emitter, &access, group);
    } else {
        move_inline(emitter, &access, group);
    }
    if (access.is_volatile)
        emit_fence(emitter, is_ordered && value->order != IR_RELEASE ? IR_ACQUIRE : IR_RELAXED, value->scope);
    for (const IrValue *result = value->next; result->op == IR_RESULT; result = result->next)
        define_pieces(emitter, result,
                      group > 1 ? &access.scalars[result->immediate * (emitter->lanes / group)]
                                : &access.data[result->immediate]);
}
