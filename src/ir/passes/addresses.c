/* Takes addresses apart into a root, one 32-bit index and a displacement.
 *
 * PTX widens an index and adds it to a pointer. As values, those sums rarely have a shape, since the index
 * may wrap between two lanes. At the access they do: the lanes of one access cannot lie 2^32 elements apart.
 * And where the index has no shape at all, the parts are what a gather instruction takes. Needs
 * ir_close_loops. */
#include "ir/passes/passes.h"
#include "ir/simt.h"

enum { MAX_TERMS = 8, MAX_EXPANSIONS = 96, MAX_WINDOW_DISPLACEMENT = 1 << 18 };

#define MAX_STEP (INT64_C(1) << 36)

/* ---- Pointers that advance in a loop ---- */

/* If `value` is `phi` plus steps that are equal in all lanes, builds the same sum on `offset`. */
static IrValue *rebase(const IrSimt *simt, IrValue *value, const IrValue *phi, IrValue *offset,
                       unsigned *budget) {
    if (value == phi)
        return offset;
    for (int side = 1; side >= 0 && value->op == IR_ADD && *budget; side--) {
        --*budget;
        IrValue *rest = ir_is_uniform(ir_shape(simt, value->operands[side]))
                            ? rebase(simt, value->operands[!side], phi, offset, budget)
                            : NULL;
        IrBuilder builder = ir_before(value);
        if (rest)
            return ir_binary(&builder, IR_ADD, rest, value->operands[side]);
    }
    return NULL;
}

/* phi(start, phi + step) becomes start + phi(0, offset + step), whose phi is a scalar, and needs no range
 * check. */
static bool split_induction(const IrSimt *simt, IrValue *phi, uint32_t back_edge) {
    if (phi->type != IR_B64 || ir_is_constant(phi->operands[!back_edge], 0))
        return false;
    IrBlock *header = phi->block;
    IrBuilder builder = ir_before(header->predecessors.items[!back_edge]->last);
    IrValue *zero = ir_constant(&builder, IR_B64, 0);
    builder = ir_before(phi);
    IrValue *offset = ir_build(&builder, IR_PHI, IR_B64, 2, (IrValue *[]){zero, zero});
    IrValue *next = rebase(simt, phi->operands[back_edge], phi, offset, &(unsigned){MAX_EXPANSIONS});
    if (!next) {
        ir_remove(offset);
        ir_remove(zero);
        return false;
    }
    offset->operands[back_edge] = next;
    builder = ir_before(ir_after_phis(header));
    ir_replace(phi, ir_binary(&builder, IR_ADD, phi->operands[!back_edge], offset));
    return true;
}

bool ir_split_inductions(IrFunction *function) {
    IrSimt *simt = ir_simt_analyze(function);
    bool changed = false;
    IR_EACH_BLOCK (latch, function) {
        if (!ir_is_latch(simt, latch))
            continue;
        IrBlock *header = latch->successors[0];
        IR_EACH_PHI (phi, header)
            changed |= split_induction(simt, phi, ir_predecessor_index(header, latch));
    }
    ir_apply_replacements(function);
    ir_simt_destroy(simt);
    return changed;
}

/* ---- Accesses ---- */

typedef struct {
    IrValue *value;
    uint64_t scale;
} Term;

typedef struct {
    Term terms[MAX_TERMS + MAX_EXPANSIONS + 1];
    uint32_t count, expansions;
    uint64_t constant;
} Sum;

static bool is_widened_index(const IrValue *value) {
    return (value->op == IR_ZEXT || value->op == IR_SEXT) && value->operands[0]->type == IR_B32;
}

static void collect_terms(Sum *sum, IrValue *value, uint64_t scale) {
    for (Term *term = sum->terms; term < sum->terms + sum->count; term++) {
        if (term->value == value) {
            term->scale += scale;
            return;
        }
    }
    bool expands = sum->count < MAX_TERMS &&
                   (value->op == IR_ADD || value->op == IR_SUB || value->op == IR_MUL) &&
                   sum->expansions++ < MAX_EXPANSIONS;
    if (value->op == IR_CONSTANT) {
        sum->constant += value->immediate * scale;
    } else if (expands && (value->op == IR_ADD || value->op == IR_SUB)) {
        collect_terms(sum, value->operands[0], scale);
        collect_terms(sum, value->operands[1], value->op == IR_ADD ? scale : 0 - scale);
    } else if (expands && value->op == IR_MUL && value->operands[1]->op == IR_CONSTANT) {
        collect_terms(sum, value->operands[0], scale * value->operands[1]->immediate);
    } else {
        /* Kept in the order of their definitions, so that the sum of the loop-invariant ones can be hoisted.
         */
        uint32_t index = sum->count++;
        for (; index && sum->terms[index - 1].value->id > value->id; index--)
            sum->terms[index] = sum->terms[index - 1];
        sum->terms[index] = (Term){value, scale};
    }
}

/* The widened term that differs most between lanes; of equals, the latest. */
static const Term *choose_index(const IrSimt *simt, const Sum *sum) {
    const Term *best = NULL;
    unsigned best_rank = 0;
    for (const Term *term = sum->terms; term < sum->terms + sum->count; term++) {
        int64_t scale = (int64_t)term->scale;
        if (!is_widened_index(term->value) || scale < INT16_MIN || scale > INT16_MAX)
            continue;
        const IrShape *shape = ir_shape(simt, term->value);
        unsigned rank = ir_is_varying(shape) ? 2 : !ir_is_uniform(shape);
        if (rank >= best_rank) {
            best = term;
            best_rank = rank;
        }
    }
    return best;
}

static bool others_stay(const IrSimt *simt, const IrLoop *loop, const Sum *sum, const Term *index,
                        const Term *walk) {
    for (const Term *term = sum->terms; term < sum->terms + sum->count; term++)
        if (term != index && term != walk && ir_loop_contains(loop, simt->loops[term->value->block->id]))
            return false;
    return true;
}

/* A counter that starts at 0, and takes this access through memory in steps of less than MAX_STEP. The first
 * that leaves the device's memory faults, so only the start needs a check, if the loop leaves it as it is. */
static const Term *choose_walk(const IrSimt *simt, const Sum *sum, const Term *index, const IrValue *access) {
    const IrLoop *loop = simt->loops[access->block->id];
    if (!loop || (access->op != IR_LOAD && access->op != IR_STORE) ||
        !simt->function->module->has_narrow_grid ||
        !ir_dominates(&simt->tree, access->block, ir_latch(simt, loop)))
        return NULL;
    uint32_t entry = loop->header->predecessors.items[0] == ir_latch(simt, loop);
    for (const Term *term = sum->terms; term < sum->terms + sum->count; term++) {
        const IrValue *phi = term->value;
        int64_t step = 0;
        if (phi->op == IR_PHI && phi->block == loop->header && ir_is_constant(phi->operands[entry], 0) &&
            ir_is_uniform(ir_shape(simt, phi)) && ir_find_step(simt, phi, &step) && term->scale &&
            term->scale <= INT16_MAX && step <= MAX_STEP / (int64_t)term->scale &&
            (term->scale << smaller(ir_known_zeros(ir_shape(simt, phi)), 32)) % ir_access_size(access) == 0 &&
            others_stay(simt, loop, sum, index, term))
            return term;
    }
    return NULL;
}

static IrValue *build_sum(IrBuilder *builder, const Sum *sum, const Term *index, const Term *walk,
                          uint64_t constant) {
    IrValue *total = ir_constant(builder, IR_B64, constant);
    for (const Term *term = sum->terms; term < sum->terms + sum->count; term++)
        if (term != index && term != walk)
            total = ir_binary(builder, IR_ADD, total,
                              ir_binary_constant(builder, IR_MUL, term->value, term->scale));
    return total;
}

static void split_global_address(const IrSimt *simt, IrValue *access) {
    Sum sum = {0};
    collect_terms(&sum, access->operands[0], 1);
    const Term *term = choose_index(simt, &sum), *walk = choose_walk(simt, &sum, term, access);
    IrIndexing indexing = {0};
    if (sign_extend(sum.constant, 32) == (int64_t)sum.constant)
        indexing.displacement = (int32_t)sum.constant;
    IrBuilder builder = ir_before(access);
    IrValue *root =
        build_sum(&builder, &sum, term, walk, sum.constant - (uint64_t)(int64_t)indexing.displacement);
    IrValue *index = term ? term->value->operands[0] : ir_constant(&builder, IR_B32, 0);
    indexing.scale = term ? (int16_t)term->scale : 0;
    indexing.is_signed = !term || term->value->op == IR_SEXT;
    IrValue *walked = walk ? ir_binary_constant(&builder, IR_MUL, walk->value, walk->scale) : NULL;
    access->operands[0] =
        ir_build(&builder, IR_ADDRESS, IR_B64, walk ? 3 : 2, (IrValue *[]){root, index, walked});
    access->operands[0]->immediate = indexing.bits;
}

/* A valid address in a window is small and positive, so it survives being split and widened with its sign. */
static void split_window_address(IrValue *access) {
    IrValue *index = access->operands[0];
    IrIndexing indexing = {.scale = 1, .is_signed = true};
    if (index->op == IR_ADD && index->operands[1]->op == IR_CONSTANT) {
        int64_t displacement = sign_extend(index->operands[1]->immediate, 32);
        if (displacement > -MAX_WINDOW_DISPLACEMENT && displacement < MAX_WINDOW_DISPLACEMENT) {
            indexing.displacement = (int32_t)displacement;
            index = index->operands[0];
        }
    }
    IrBuilder builder = ir_before(access);
    IrValue *root = ir_constant(&builder, IR_B64, 0);
    access->operands[0] = ir_build(&builder, IR_ADDRESS, IR_B32, 2, (IrValue *[]){root, index});
    access->operands[0]->immediate = indexing.bits;
}

bool ir_split_addresses(IrFunction *function) {
    IrSimt *simt = ir_simt_analyze(function);
    bool changed = false;
    IR_EACH_VALUE_IN (value, function) {
        if (!ir_takes_address(value) || value->space == IR_GENERIC)
            continue;
        if (ir_space_is_window(value->space))
            split_window_address(value);
        else
            split_global_address(simt, value);
        changed = true;
    }
    ir_simt_destroy(simt);
    return changed;
}
