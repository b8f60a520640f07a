/* Folds constants, applies identities and merges equal values, in one walk of the dominator tree.
 *
 * The normal form has constants on the right, `add` for `sub` and `mul` for `shl` of a constant, and all
 * operations without operands in the entry block. */
#include "ir/graph.h"
#include "ir/passes/passes.h"

/* How far a `trunc` is pushed into the arithmetic that feeds it. */
enum { NARROWING_DEPTH = 12 };

typedef struct {
    Arena arena;
    IrFunction *function;
    IrDominators tree;
    Map numbering;
    IrBuilder builder;
    unsigned depth;
    bool changed;
} Simplifier;

static IrValue *visit(Simplifier *simplifier, IrValue *value);

static IrValue *constant(Simplifier *simplifier, IrType type, uint64_t bits) {
    return visit(simplifier, ir_constant(&simplifier->builder, type, bits));
}

static IrValue *binary(Simplifier *simplifier, IrOp op, IrValue *left, IrValue *right) {
    return visit(simplifier, ir_binary(&simplifier->builder, op, left, right));
}

static IrValue *with_constant(Simplifier *simplifier, IrOp op, IrValue *left, uint64_t right) {
    return binary(simplifier, op, left, constant(simplifier, left->type, right));
}

static IrValue *resize(Simplifier *simplifier, IrValue *value, IrType type, bool is_signed) {
    return value->type == type ? value
                               : visit(simplifier, ir_resize(&simplifier->builder, value, type, is_signed));
}

static bool has_constant_right(const IrValue *value, IrOp op) {
    return value->op == op && value->operands[1]->op == IR_CONSTANT;
}

static bool is_extension(const IrValue *value) {
    return value->op == IR_ZEXT || value->op == IR_SEXT;
}

static IrValue *fold_constants(Simplifier *simplifier, const IrValue *value) {
    uint64_t operands[3] = {0}, result = 0;
    for (uint32_t index = 0; index < value->operand_count; index++) {
        if (value->operands[index]->op != IR_CONSTANT)
            return NULL;
        operands[index] = value->operands[index]->immediate;
    }
    return ir_fold(value, operands, &result) ? constant(simplifier, value->type, result) : NULL;
}

static IrValue *negate_comparison(Simplifier *simplifier, IrValue *comparison) {
    static const IrOp opposites[IR_OP_COUNT] = {
        [IR_EQ] = IR_NE,   [IR_NE] = IR_EQ,   [IR_ULT] = IR_ULE,
        [IR_ULE] = IR_ULT, [IR_SLT] = IR_SLE, [IR_SLE] = IR_SLT,
    };
    if (!opposites[comparison->op])
        return NULL;
    return binary(simplifier, opposites[comparison->op], comparison->operands[1], comparison->operands[0]);
}

/* Comparing a number that was made from a predicate gives the predicate back. */
static IrValue *recover_predicate(Simplifier *simplifier, const IrValue *value, uint64_t right) {
    IrValue *left = value->operands[0];
    uint64_t if_true = 1, if_false = 0;
    if (left->op == IR_SELECT && left->operands[1]->op == IR_CONSTANT &&
        left->operands[2]->op == IR_CONSTANT) {
        if_true = left->operands[1]->immediate;
        if_false = left->operands[2]->immediate;
    } else if (left->op != IR_ZEXT || left->operands[0]->type != IR_B1) {
        return NULL;
    }
    ir_fold(value, (uint64_t[]){if_true, right}, &if_true);
    ir_fold(value, (uint64_t[]){if_false, right}, &if_false);
    if (if_true == if_false)
        return constant(simplifier, IR_B1, if_true);
    return with_constant(simplifier, IR_XOR, left->operands[0], if_false);
}

/* The upper part of `low | high << count`, as `mov.b64` packs and unpacks it. */
static IrValue *unpack_upper_part(const IrValue *packed, uint64_t count) {
    for (int side = 0; side < 2 && packed->op == IR_OR; side++) {
        const IrValue *low = packed->operands[side], *high = packed->operands[!side];
        if (low->op != IR_ZEXT || ir_type_bits(low->operands[0]->type) > count || high->op != IR_MUL ||
            !ir_is_constant(high->operands[1], UINT64_C(1) << count) || high->operands[0]->op != IR_ZEXT)
            continue;
        if (ir_type_bits(high->operands[0]->operands[0]->type) + count <= ir_type_bits(packed->type))
            return high->operands[0];
    }
    return NULL;
}

static IrValue *simplify_shift(Simplifier *simplifier, const IrValue *value, uint64_t count) {
    IrValue *left = value->operands[0];
    if (count == 0)
        return left;
    if (count >= ir_type_bits(value->type))
        return value->op == IR_ASHR ? NULL : constant(simplifier, value->type, 0);
    if (value->op == IR_SHL)
        return with_constant(simplifier, IR_MUL, left, UINT64_C(1) << count);
    return value->op == IR_LSHR ? unpack_upper_part(left, count) : NULL;
}

static IrValue *simplify_associative(Simplifier *simplifier, const IrValue *value, uint64_t right) {
    IrValue *left = value->operands[0];
    uint64_t all = low_bits(ir_type_bits(value->type));
    if (right == (value->op == IR_MUL ? 1 : value->op == IR_AND ? all : 0))
        return left;
    if (value->op == IR_OR ? right == all : right == 0)
        return value->operands[1];
    if (has_constant_right(left, value->op)) {
        ir_fold(value, (uint64_t[]){left->operands[1]->immediate, right}, &right);
        return with_constant(simplifier, value->op, left->operands[0], right);
    }
    if (value->op == IR_AND && left->op == IR_ZEXT &&
        !(low_bits(ir_type_bits(left->operands[0]->type)) & ~right))
        return left;
    return value->op == IR_XOR && value->type == IR_B1 ? negate_comparison(simplifier, left) : NULL;
}

static IrValue *simplify_constant_right(Simplifier *simplifier, const IrValue *value, uint64_t right) {
    IrValue *left = value->operands[0];
    bool is_power_of_two = __builtin_popcountll(right) == 1;
    switch (value->op) {
    case IR_ADD:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR: return simplify_associative(simplifier, value, right);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return simplify_shift(simplifier, value, right);
    case IR_SUB: return with_constant(simplifier, IR_ADD, left, 0 - right);
    case IR_UDIV:
        return is_power_of_two ? with_constant(simplifier, IR_LSHR, left, (uint64_t)__builtin_ctzll(right))
                               : NULL;
    case IR_UREM: return is_power_of_two ? with_constant(simplifier, IR_AND, left, right - 1) : NULL;
    case IR_EQ:
    case IR_NE: return recover_predicate(simplifier, value, right);
    default: return NULL;
    }
}

static IrValue *simplify_equal_operands(Simplifier *simplifier, const IrValue *value) {
    switch (value->op) {
    case IR_AND:
    case IR_OR: return value->operands[0];
    case IR_SUB:
    case IR_XOR:
    case IR_NE: return constant(simplifier, value->type, 0);
    case IR_EQ: return constant(simplifier, IR_B1, 1);
    default: return NULL;
    }
}

static IrValue *simplify_truncation(Simplifier *simplifier, const IrValue *value) {
    IrValue *wide = value->operands[0];
    if (is_extension(wide) || wide->op == IR_TRUNC || wide->op == IR_TO_GENERIC)
        return resize(simplifier, wide->operands[0], value->type, wide->op == IR_SEXT);
    bool narrows = wide->op == IR_ADD || wide->op == IR_SUB || wide->op == IR_MUL || wide->op == IR_AND ||
                   wide->op == IR_OR;
    if (!narrows || wide->type != IR_B64 || value->type != IR_B32 || simplifier->depth >= NARROWING_DEPTH)
        return NULL;
    simplifier->depth++;
    IrValue *left = resize(simplifier, wide->operands[0], IR_B32, false);
    IrValue *right = resize(simplifier, wide->operands[1], IR_B32, false);
    simplifier->depth--;
    return binary(simplifier, wide->op, left, right);
}

static IrValue *simplify_select(const IrValue *value) {
    IrValue *condition = value->operands[0], *if_true = value->operands[1], *if_false = value->operands[2];
    if (condition->op == IR_CONSTANT)
        return condition->immediate ? if_true : if_false;
    if (value->type == IR_B1 && ir_is_constant(if_true, 1) && ir_is_constant(if_false, 0))
        return condition;
    return if_true == if_false ? if_true : NULL;
}

static IrValue *simplify_flush(Simplifier *simplifier, IrValue *number) {
    if (number->op == IR_CONSTANT) {
        unsigned sign = ir_type_bits(number->type) - 1, fraction = number->type == IR_B32 ? 23 : 52;
        bool is_tiny = (number->immediate & low_bits(sign)) >> fraction == 0;
        return is_tiny ? constant(simplifier, number->type, number->immediate >> sign << sign) : number;
    }
    const IrValue *source = number->op == IR_FNEG || number->op == IR_FABS ? number->operands[0] : number;
    bool is_normal = source->op == IR_FFLUSH || source->op == IR_FUNDERFLOW || source->op == IR_STOF ||
                     source->op == IR_UTOF || source->op == IR_FROUND || source->op == IR_FRSQRT;
    return is_normal ? number : NULL;
}

static IrValue *simplify_phi(IrValue *phi) {
    IrValue *only = NULL;
    for (uint32_t index = 0; index < phi->operand_count; index++) {
        IrValue *operand = phi->operands[index];
        if (operand != phi && only && operand != only)
            return NULL;
        only = operand == phi ? only : operand;
    }
    return only;
}

static IrValue *simplify_result(Simplifier *simplifier, const IrValue *result) {
    const IrValue *load = result->operands[0];
    if (load->op != IR_LOAD || load->space != IR_PARAMETER || load->operands[0]->op != IR_CONSTANT)
        return NULL;
    uint64_t size = ir_type_bits(result->type) / 8;
    uint64_t offset = load->operands[0]->immediate + result->immediate * size;
    if (offset + size > simplifier->function->module->parameter_size)
        return NULL;
    return visit(simplifier, ir_leaf(&simplifier->builder, IR_KERNEL_ARGUMENT, result->type, offset));
}

/* A simpler value that equals this one, or NULL. */
static IrValue *rewrite(Simplifier *simplifier, IrValue *value) {
    IrValue *first = value->operand_count ? value->operands[0] : NULL;
    if (!first || !ir_has(value, IR_LANEWISE))
        return value->op == IR_PHI      ? simplify_phi(value)
               : value->op == IR_RESULT ? simplify_result(simplifier, value)
                                        : NULL;
    IrValue *folded = fold_constants(simplifier, value);
    if (folded)
        return folded;
    if (value->operand_count == 2 && value->operands[1]->op == IR_CONSTANT)
        return simplify_constant_right(simplifier, value, value->operands[1]->immediate);
    if (value->operand_count == 2 && value->operands[1] == first)
        return simplify_equal_operands(simplifier, value);
    if (is_extension(value) && (first->op == IR_ZEXT || first->op == value->op))
        return resize(simplifier, first->operands[0], value->type, first->op == IR_SEXT);
    if (value->op == IR_ZEXT && first->op == IR_TRUNC && value->type == IR_B32 &&
        first->operands[0]->type == IR_B32)
        return with_constant(simplifier, IR_AND, first->operands[0], low_bits(ir_type_bits(first->type)));
    switch (value->op) {
    case IR_TRUNC: return simplify_truncation(simplifier, value);
    case IR_SELECT: return simplify_select(value);
    case IR_FFLUSH: return simplify_flush(simplifier, first);
    default: return NULL;
    }
}

static void swap_values(IrValue **pair) {
    IrValue *first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

static void normalize(IrValue *value) {
    IrValue **operands = value->operands;
    if (ir_has(value, IR_COMMUTES) && operands[1]->op != IR_CONSTANT &&
        (operands[0]->op == IR_CONSTANT || operands[0]->id > operands[1]->id))
        swap_values(operands);
    if ((value->op != IR_SELECT && value->op != IR_BRANCH) || operands[0]->op != IR_XOR ||
        !ir_is_constant(operands[0]->operands[1], 1))
        return;
    operands[0] = operands[0]->operands[0];
    if (value->op == IR_SELECT) {
        swap_values(operands + 1);
    } else {
        IrBlock *taken = value->block->successors[0];
        value->block->successors[0] = value->block->successors[1];
        value->block->successors[1] = taken;
    }
}

/* In preorder, an earlier value that does not dominate this one will dominate no later one either. */
static IrValue *find_equal(Simplifier *simplifier, IrValue *value) {
    uint64_t key[5] = {value->op | value->type << 8 | value->modifier << 16 | (uint64_t)value->space << 24,
                       value->immediate};
    for (uint32_t index = 0; index < value->operand_count; index++)
        key[2 + index] = value->operands[index]->id;
    size_t length = (2 + value->operand_count) * sizeof *key;
    IrValue *equal = map_get(&simplifier->numbering, key, length);
    if (equal && ir_dominates(&simplifier->tree, equal->block, value->block))
        return equal;
    map_put(&simplifier->arena, &simplifier->numbering, key, length, value);
    return NULL;
}

static IrValue *visit(Simplifier *simplifier, IrValue *value) {
    for (uint32_t index = 0; index < value->operand_count; index++)
        value->operands[index] = ir_resolve(value->operands[index]);
    normalize(value);
    bool is_source = ir_is_source(value);
    IrValue *better = rewrite(simplifier, value);
    if (!better && (is_source || ir_has(value, IR_LANEWISE)))
        better = find_equal(simplifier, value);
    if (better) {
        ir_replace(value, better);
        return better;
    }
    IrBlock *entry = simplifier->function->blocks.items[0];
    if (is_source && value != entry->first)
        ir_move_before(value, entry->first);
    return value;
}

bool ir_simplify(IrFunction *function) {
    Simplifier simplifier = {.function = function};
    simplifier.tree = ir_dominators(&simplifier.arena, function);
    IrBlock **preorder = ir_dominator_preorder(&simplifier.arena, &simplifier.tree);
    for (uint32_t index = 0; index < simplifier.tree.reachable_count; index++) {
        IR_EACH_VALUE (value, preorder[index]) {
            simplifier.builder = ir_before(value);
            simplifier.changed |= visit(&simplifier, value) != value;
        }
    }
    ir_apply_replacements(function);
    arena_release(&simplifier.arena);
    return simplifier.changed;
}
