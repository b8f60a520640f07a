/* Gives a loop back the shapes that its counters lost in a divergent prologue.
 *
 * nvcc unrolls `for (i = lane; i < n; i += 32)` by running up to three trips first. Their number may differ
 * between lanes, so the main loop starts from a varying `i`, and would gather. Yet nearly always all lanes
 * took the same number. So the loop is run once for each group of lanes that agree, with scalar counters:
 *
 *     do {
 *         distance = leader(i - lane);
 *         agrees = i - lane == distance;
 *         if (agrees)
 *             for (i = lane + distance; ...)
 *     } while (!agrees);
 *
 * Needs ir_close_loops, before and after. */
#include "ir/passes/passes.h"
#include "ir/simt.h"

enum { MAX_DEPTH = 10, SEARCH_BUDGET = 256, MAX_PROLOGUE_TRIPS = 8 };

typedef struct {
    const IrLoop *loop;
    IrValue *value; /* what stands for it in that loop, or itself */
} Rebuilt;

typedef struct {
    IrSimt *simt;
    uint32_t block_count; /* that the analysis has seen */
    const IrLoop *loop;
    Rebuilt *rebuilt; /* by id */
    IrBuilder choice; /* at the head of the new loop */
    IrValue *agrees;
    unsigned budget; /* of the search in hand */
} Regrouper;

static bool is_varying(const Regrouper *regrouper, const IrValue *value) {
    return ir_is_varying(ir_shape(regrouper->simt, value));
}

static bool is_inside(const Regrouper *regrouper, const IrBlock *block) {
    return block->id < regrouper->block_count &&
           ir_loop_contains(regrouper->loop, regrouper->simt->loops[block->id]);
}

/* ---- Values that differ from a base by what is probably the same in all lanes ---- */

static bool follows_from_indices(Regrouper *regrouper, const IrValue *value) {
    if (!is_varying(regrouper, value))
        return true;
    if (!regrouper->budget)
        return false;
    regrouper->budget--;
    bool follows = ir_has(value, IR_LANEWISE);
    for (uint32_t index = 0; follows && index < value->operand_count; index++)
        follows = follows_from_indices(regrouper, value->operands[index]);
    return follows;
}

/* A loop that counts to or from a small remainder. */
static bool is_prologue(const IrSimt *simt, const IrValue *condition) {
    bool is_small = condition->op == IR_EQ || condition->op == IR_NE;
    for (uint32_t side = 0; is_small && side < 2; side++) {
        const IrValue *value = condition->operands[side];
        value = value->op == IR_ADD ? value->operands[0] : value;
        if (value->op == IR_PHI && value->operand_count == 2 && simt->loops[value->block->id])
            value = value->operands[value->block->predecessors.items[0] ==
                                    ir_latch(simt, simt->loops[value->block->id])];
        const IrShape *shape = ir_shape(simt, value);
        is_small = shape->minimum >= -MAX_PROLOGUE_TRIPS && shape->maximum <= MAX_PROLOGUE_TRIPS;
    }
    return is_small;
}

/* Whether the lanes that meet at this phi have gone few different ways, and not because of their data. */
static bool joins_few_ways(Regrouper *regrouper, const IrValue *phi) {
    const IrSimt *simt = regrouper->simt;
    const IrBlock *fork = simt->tree.parent[phi->block->id];
    if (!simt->blocks[phi->block->id].joins)
        return true;
    if (fork->successor_count != 2)
        return false;
    const IrValue *condition = fork->last->operands[0];
    return simt->loops[fork->id] == simt->loops[phi->block->id] ? follows_from_indices(regrouper, condition)
                                                                : is_prologue(simt, condition);
}

/* NULL stands for zero. A value is its own base if there is no better one. */
static IrValue *find_base(Regrouper *regrouper, IrValue *value);

static IrValue *find_phi_base(Regrouper *regrouper, IrValue *phi) {
    const IrLoop *loop = regrouper->simt->loops[phi->block->id];
    if (loop && loop->header == phi->block) {
        bool back_edge = phi->block->predecessors.items[1] == ir_latch(regrouper->simt, loop);
        const IrValue *next = phi->operands[back_edge];
        while (next->op == IR_ADD && next != phi) {
            unsigned side = ir_is_uniform(ir_shape(regrouper->simt, next->operands[1]));
            if (!ir_is_uniform(ir_shape(regrouper->simt, next->operands[side])))
                break;
            next = next->operands[!side];
        }
        return next == phi ? find_base(regrouper, phi->operands[!back_edge]) : phi;
    }
    IrValue *base = find_base(regrouper, phi->operands[0]);
    if (base && base->id >= regrouper->simt->shape_count)
        return phi;
    for (uint32_t index = 1; index < phi->operand_count; index++)
        if (find_base(regrouper, phi->operands[index]) != base)
            return phi;
    const IrSimt *simt = regrouper->simt;
    bool is_available = !base || (ir_dominates(&simt->tree, base->block, phi->block) &&
                                  ir_loop_contains(simt->loops[base->block->id], loop));
    return is_available && joins_few_ways(regrouper, phi) ? base : phi;
}

static IrValue *find_base(Regrouper *regrouper, IrValue *value) {
    if (ir_is_uniform(ir_shape(regrouper->simt, value)))
        return NULL;
    if (!regrouper->budget || value->id >= regrouper->simt->shape_count)
        return value;
    regrouper->budget--;
    if (value->op == IR_PHI)
        return find_phi_base(regrouper, value);
    if (value->op != IR_ADD)
        return value;
    IrValue *left = find_base(regrouper, value->operands[0]),
            *right = find_base(regrouper, value->operands[1]);
    return left && right ? value : left ? left : right;
}

/* ---- The values that enter the loop ---- */

static bool is_regroupable(Regrouper *regrouper, IrValue *value, IrValue **base) {
    regrouper->budget = SEARCH_BUDGET;
    if (value->op != IR_PHI || value->type < IR_B32 || !regrouper->simt->blocks[value->block->id].joins)
        return false;
    *base = find_base(regrouper, value);
    return *base != value;
}

static bool depends_on_regroupable(Regrouper *regrouper, IrValue *value, unsigned depth) {
    IrValue *base = NULL;
    if (value->id >= regrouper->simt->shape_count || !is_varying(regrouper, value) || !depth)
        return false;
    if (value->op == IR_PHI && value->block == regrouper->loop->header)
        value = value->operands[is_inside(regrouper, value->block->predecessors.items[0])];
    if (!is_inside(regrouper, value->block) && is_regroupable(regrouper, value, &base))
        return true;
    for (uint32_t index = 0; index < value->operand_count && ir_has(value, IR_LANEWISE); index++)
        if (depends_on_regroupable(regrouper, value->operands[index], depth - 1))
            return true;
    return false;
}

static IrValue *rebuild(Regrouper *regrouper, IrValue *value, unsigned depth) {
    if (value->id >= regrouper->simt->shape_count || !is_varying(regrouper, value) || !depth)
        return value;
    IrValue **rebuilt = &regrouper->rebuilt[value->id].value, *base = NULL, *operands[3] = {0};
    if (regrouper->rebuilt[value->id].loop == regrouper->loop)
        return *rebuilt;
    regrouper->rebuilt[value->id].loop = regrouper->loop;
    IrBuilder *builder = &regrouper->choice;
    if (is_regroupable(regrouper, value, &base)) {
        IrValue *own = base ? ir_binary(builder, IR_SUB, value, base) : value;
        IrValue *distance = ir_unary(builder, IR_LEADER, own);
        regrouper->agrees =
            ir_binary(builder, IR_AND, regrouper->agrees, ir_binary(builder, IR_EQ, own, distance));
        return *rebuilt = base ? ir_binary(builder, IR_ADD, base, distance) : distance;
    }
    bool changes = false;
    for (uint32_t index = 0;
         index < value->operand_count && ir_has(value, IR_LANEWISE) && !ir_has(value, IR_FLOAT); index++) {
        operands[index] = rebuild(regrouper, value->operands[index], depth - 1);
        changes |= operands[index] != value->operands[index];
    }
    if (!changes)
        return *rebuilt = value;
    *rebuilt =
        ir_with(ir_build(builder, value->op, value->type, value->operand_count, operands), value->modifier);
    (*rebuilt)->space = value->space;
    return *rebuilt;
}

/* ---- Loops ---- */

static bool needs_other_lanes(const IrValue *value) {
    return ir_has(value, IR_WARP | IR_BARRIER_LIKE | IR_POLLS) || value->op == IR_ACTIVE_MASK ||
           value->op == IR_COLLECTIVE || value->op == IR_SERVICE ||
           (value->op == IR_YIELD && value->modifier == IR_YIELD_POLL) ||
           (ir_has(value, IR_FOR_TOOL) && value->op != IR_GUARD) ||
           (ir_has(value, IR_TOUCHES) && value->op != IR_ATOMIC && value->order != IR_WEAK);
}

/* The block with the loop's only exit, or NULL if the loop does not qualify. */
static IrBlock *examine(Regrouper *regrouper, IrBlock *const *blocks, uint32_t count) {
    IrBlock *exiting = NULL;
    bool gains = false;
    for (uint32_t number = 0; number < count; number++) {
        IrBlock *block = blocks[number];
        for (uint32_t index = 0; index < block->successor_count; index++) {
            if (is_inside(regrouper, block->successors[index]))
                continue;
            if (exiting)
                return NULL;
            exiting = block;
        }
        IR_EACH_VALUE (value, block) {
            if (needs_other_lanes(value))
                return NULL;
            gains = gains || (ir_has(value, IR_TOUCHES) &&
                              depends_on_regroupable(regrouper, value->operands[0], MAX_DEPTH));
        }
    }
    return gains ? exiting : NULL;
}

/* Lanes that disagree go round the loop, to where the others have left it, and from there back to the choice.
 */
static void wrap(Regrouper *regrouper, IrBlock *const *blocks, uint32_t count, IrBlock *exiting) {
    IrBlock *header = regrouper->loop->header,
            *exit = exiting->successors[is_inside(regrouper, exiting->successors[0])];
    IrBlock *choice = ir_split_edge(
        header->predecessors.items[is_inside(regrouper, header->predecessors.items[0])], header);
    regrouper->choice = ir_before(choice->last);
    regrouper->agrees = ir_constant(&regrouper->choice, IR_B1, 1);
    for (uint32_t number = 0; number < count; number++)
        IR_EACH_VALUE (value, blocks[number])
            for (uint32_t index = 0; index < value->operand_count; index++)
                if (!is_inside(regrouper, value->operands[index]->block))
                    value->operands[index] = rebuild(regrouper, value->operands[index], MAX_DEPTH);

    IrBlock *check = ir_split_edge(exiting, exit);
    IR_EACH_PHI (phi, exit) {
        IrValue *operands[] = {phi->operands[0], ir_constant(&regrouper->choice, phi->type, 0)};
        IrBuilder builder = ir_before(check->first);
        phi->operands[0] = ir_build(&builder, IR_PHI, phi->type, 2, operands);
    }
    IrBlock *forks[] = {choice, check}, *others[] = {check, choice};
    for (size_t index = 0; index < COUNT_OF(forks); index++) {
        forks[index]->last->op = IR_BRANCH;
        ir_append_operand(forks[index]->last, regrouper->agrees);
        ir_add_edge(forks[index], others[index]);
    }
}

bool ir_regroup_lanes(IrFunction *function) {
    Regrouper regrouper = {ir_simt_analyze(function), function->blocks.count};
    IrSimt *simt = regrouper.simt;
    regrouper.rebuilt = ARENA_NEW(&simt->arena, Rebuilt, simt->shape_count);
    bool changed = false;
    for (uint32_t position = 0; position < simt->order.count; position++) {
        IrBlock *const *blocks = &simt->order.items[position];
        regrouper.loop = simt->loops[blocks[0]->id];
        if (!regrouper.loop || regrouper.loop->header != blocks[0])
            continue;
        uint32_t count = 1;
        while (position + count < simt->order.count && is_inside(&regrouper, blocks[count]))
            count++;
        IrBlock *exiting = examine(&regrouper, blocks, count);
        if (!exiting)
            continue;
        wrap(&regrouper, blocks, count, exiting);
        position += count - 1;
        changed = true;
    }
    ir_simt_destroy(simt);
    return changed;
}
