/* Orders the blocks, and finds where lanes may be pending. This is partial linearisation, as Moll and Hack
 * describe it (PLDI 2018), except that a block without lanes is always skipped. */
#include "ir/simt.h"

#include <stdlib.h>

static IrBlockPlan *plan_of(const IrSimt *simt, const IrBlock *block) {
    return &simt->blocks[block->id];
}

/* ---- The order ---- */

static bool *find_blocks_before_waits(IrSimt *simt) {
    bool *reaches = ARENA_NEW(&simt->arena, bool, simt->function->blocks.count);
    IR_EACH_VALUE_IN (value, simt->function)
        reaches[value->block->id] |= ir_has(value, IR_BARRIER_LIKE | IR_WARP);
    for (uint32_t position = simt->tree.reachable_count; position-- > 0;) {
        const IrBlock *block = simt->tree.order[position];
        for (uint32_t index = 0; index < block->successor_count; index++)
            reaches[block->id] |= reaches[block->successors[index]->id] || ir_is_latch(simt, block);
    }
    return reaches;
}

typedef enum { CHILD_DEAD_END, CHILD_INSIDE, CHILD_AFTER_LOOP, CHILD_KINDS } ChildKind;

/* The dominator tree, in which what follows a loop hangs from its header. Lanes on their way to the exit go
 * first, so that they are gone when the others reach a barrier. */
static IrBlockList *find_children(IrSimt *simt) {
    IrBlockList *children =
        ARENA_NEW(&simt->arena, IrBlockList, (size_t)simt->function->blocks.count * CHILD_KINDS);
    const bool *reaches_wait = find_blocks_before_waits(simt);
    for (uint32_t position = 1; position < simt->tree.reachable_count; position++) {
        IrBlock *block = simt->tree.order[position];
        const IrBlock *parent = simt->tree.parent[block->id];
        ChildKind kind =
            block->predecessors.count == 1 && !reaches_wait[block->id] ? CHILD_DEAD_END : CHILD_INSIDE;
        for (const IrLoop *loop = simt->loops[parent->id]; !ir_loop_contains(loop, simt->loops[block->id]);
             loop = loop->parent) {
            parent = loop->header;
            kind = CHILD_AFTER_LOOP;
        }
        if (!ir_only_exits(block))
            LIST_PUSH(&simt->arena, children[parent->id * CHILD_KINDS + kind], block);
    }
    return children;
}

void ir_order_blocks(IrSimt *simt) {
    const IrBlockList *children = find_children(simt);
    IrBlockList stack = {0};
    LIST_PUSH(&simt->arena, stack, simt->function->blocks.items[0]);
    while (stack.count) {
        IrBlock *block = stack.items[--stack.count];
        plan_of(simt, block)->position = simt->order.count;
        LIST_PUSH(&simt->arena, simt->order, block);
        for (unsigned kind = CHILD_KINDS; kind-- > 0;) {
            const IrBlockList *some = &children[block->id * CHILD_KINDS + kind];
            for (uint32_t index = some->count; index-- > 0;)
                LIST_PUSH(&simt->arena, stack, some->items[index]);
        }
    }
}

IrSpans ir_find_spans(IrSimt *simt) {
    IrSpans spans = {.values = ARENA_NEW(&simt->arena, const IrValue *, simt->shape_count),
                     .places = ARENA_NEW(&simt->arena, uint32_t, simt->shape_count)};
    for (uint32_t position = 0; position < simt->order.count; position++) {
        IR_EACH_VALUE (value, simt->order.items[position]) {
            spans.places[value->id] = spans.count;
            spans.values[spans.count++] = value;
        }
    }
    spans.last_uses = arena_copy(&simt->arena, spans.places, simt->shape_count * sizeof *spans.places);
    for (uint32_t place = 0; place < spans.count; place++) {
        const IrValue *user = spans.values[place];
        for (uint32_t index = 0; index < user->operand_count; index++) {
            const IrValue *at = user->op == IR_PHI ? user->block->predecessors.items[index]->last : user;
            uint32_t *last = &spans.last_uses[user->operands[index]->id];
            *last = (uint32_t)larger(*last, spans.places[at->id]);
        }
    }
    return spans;
}

/* ---- Pending lanes ---- */

static uint32_t place_in_set(const IrSimt *simt, const IrBlockList *set, const IrBlock *block) {
    uint32_t low = 0, high = set->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (plan_of(simt, set->items[middle])->position < plan_of(simt, block)->position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool ir_is_pending(const IrSimt *simt, const IrBlock *running, const IrBlock *other) {
    const IrBlockList *set = &plan_of(simt, running)->pending;
    uint32_t place = place_in_set(simt, set, other);
    return place < set->count && set->items[place] == other;
}

static bool add_pending(IrSimt *simt, const IrBlock *running, IrBlock *other) {
    if (!other || other == running || ir_only_exits(other) || ir_is_pending(simt, running, other))
        return false;
    IrBlockList *set = &plan_of(simt, running)->pending;
    uint32_t place = place_in_set(simt, set, other);
    LIST_PUSH(&simt->arena, *set, other);
    for (uint32_t index = set->count - 1; index > place; index--)
        set->items[index] = set->items[index - 1];
    set->items[place] = other;
    return true;
}

IrBlock *ir_next_block(const IrSimt *simt, const IrBlock *block, IrBlock *first, IrBlock *second) {
    const IrBlockList *pending = &plan_of(simt, block)->pending;
    IrBlock *next = pending->count ? pending->items[0] : NULL;
    IrBlock *targets[] = {first, second};
    for (size_t index = 0; index < COUNT_OF(targets); index++) {
        IrBlock *target = targets[index];
        if (target && !ir_only_exits(target) &&
            (!next || plan_of(simt, target)->position < plan_of(simt, next)->position))
            next = target;
    }
    return next;
}

/* Hands what is pending on to the next block. Says whether that added to a loop's header. */
static bool follow(IrSimt *simt, const IrBlock *block, IrBlock *first, IrBlock *second) {
    const IrBlock *next = ir_next_block(simt, block, first, second);
    if (!next)
        return false;
    const IrBlockPlan *plan = plan_of(simt, block);
    plan_of(simt, next)->may_be_empty |= second || next != first;
    bool added = add_pending(simt, next, first);
    added |= add_pending(simt, next, second);
    for (uint32_t index = 0; index < plan->pending.count; index++)
        added |= add_pending(simt, next, plan->pending.items[index]);
    return added && plan_of(simt, next)->position <= plan->position;
}

static bool follow_block(IrSimt *simt, const IrBlock *block) {
    const IrBlockPlan *plan = plan_of(simt, block);
    follow(simt, block, NULL, NULL);
    if (plan->splits)
        return follow(simt, block, block->successors[0], block->successors[1]);
    bool again = false;
    for (uint32_t index = 0; index < block->successor_count; index++)
        again |= follow(simt, block, block->successors[index], NULL);
    return again;
}

/* Some lanes may exit here while others go on. */
static bool may_retire_some(const IrSimt *simt, const IrBlock *block) {
    const IrBlockPlan *plan = plan_of(simt, block);
    bool retires = block->last->op == IR_EXIT;
    for (uint32_t index = 0; index < block->successor_count; index++)
        retires |= ir_only_exits(block->successors[index]);
    return retires && (plan->splits || plan->pending.count);
}

static void find_full_blocks(IrSimt *simt) {
    const IrModule *module = simt->function->module;
    uint32_t end = ir_thread_count(module) % ir_lane_count(module) ? 0 : simt->order.count;
    for (uint32_t position = 0; position < end; position++) {
        const IrBlock *block = simt->order.items[position];
        if (!may_retire_some(simt, block))
            continue;
        end = position + 1;
        for (const IrLoop *loop = simt->loops[block->id]; loop; loop = loop->parent)
            end = plan_of(simt, loop->header)->position;
    }
    for (uint32_t position = 0; position < simt->order.count; position++) {
        IrBlockPlan *plan = plan_of(simt, simt->order.items[position]);
        plan->has_all_lanes = position < end && !plan->pending.count;
    }
}

/* A loop is walked until its header learns nothing new, before what follows it is. */
static void propagate_pending(IrSimt *simt) {
    for (uint32_t position = 0; position < simt->order.count; position++) {
        IrBlockPlan *plan = plan_of(simt, simt->order.items[position]);
        plan->pending.count = 0;
        plan->may_be_empty = false;
    }
    for (uint32_t position = 0; position < simt->order.count;) {
        const IrBlock *block = simt->order.items[position];
        position = follow_block(simt, block) ? plan_of(simt, block->successors[0])->position : position + 1;
    }
}

bool ir_find_pending(IrSimt *simt) {
    propagate_pending(simt);
    find_full_blocks(simt);
    bool changed = false;
    for (uint32_t position = 0; position < simt->order.count; position++) {
        const IrBlock *block = simt->order.items[position];
        IrBlockPlan *plan = plan_of(simt, block);
        for (uint32_t index = 0; index < block->predecessors.count && !plan->joins; index++) {
            plan->joins = ir_is_pending(simt, block->predecessors.items[index], block);
            changed |= plan->joins && block->first->op == IR_PHI;
        }
    }
    return changed;
}

/* ---- Shapes and the schedule depend on each other, and both only ever get worse ---- */

static bool update_shapes(IrSimt *simt) {
    bool changed = false;
    for (uint32_t position = 0; position < simt->order.count; position++) {
        const IrBlock *block = simt->order.items[position];
        IR_EACH_VALUE (value, block)
            changed |= ir_update_shape(simt, value);
        if (block->last->op == IR_BRANCH && !ir_is_uniform(ir_shape(simt, block->last->operands[0])))
            plan_of(simt, block)->splits = true;
    }
    return changed;
}

IrSimt *ir_simt_analyze(const IrFunction *function) {
    IrSimt *simt = heap_allocate(sizeof *simt);
    simt->function = function;
    simt->tree = ir_dominators(&simt->arena, function);
    simt->loops = ir_loops(&simt->arena, function, &simt->tree);
    simt->blocks = ARENA_NEW(&simt->arena, IrBlockPlan, function->blocks.count);
    simt->shape_count = function->value_count;
    simt->shapes = ARENA_NEW(&simt->arena, IrShape, simt->shape_count);
    ir_order_blocks(simt);
    for (bool changed = true; changed;) {
        changed = update_shapes(simt);
        changed |= ir_find_pending(simt);
    }
    return simt;
}

void ir_simt_destroy(IrSimt *simt) {
    arena_release(&simt->arena);
    free(simt);
}
