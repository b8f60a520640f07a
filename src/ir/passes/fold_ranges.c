/* Drops the arithmetic and the tests that the ranges of their operands make needless. With the block's shape
 * known, those are most of what a compiler adds to unroll a loop or to divide a signed index. Needs
 * ir_close_loops. */
#include "ir/passes/passes.h"
#include "ir/simt.h"

/* The operand that always wins, or NULL. */
static IrValue *fold_extreme(const IrValue *value, const IrShape *left, const IrShape *right) {
    if ((value->op == IR_UMIN || value->op == IR_UMAX) && (left->minimum < 0 || right->minimum < 0))
        return NULL;
    bool is_maximum = value->op == IR_UMAX || value->op == IR_SMAX;
    return left->maximum <= right->minimum   ? value->operands[is_maximum]
           : right->maximum <= left->minimum ? value->operands[!is_maximum]
                                             : NULL;
}

static IrValue *fold_binary(IrValue *value, const IrShape *left, const IrShape *right) {
    IrBuilder builder = ir_before(value);
    bool natural = left->minimum >= 0 && right->minimum >= 0;
    switch (value->op) {
    case IR_UMIN:
    case IR_UMAX:
    case IR_SMIN:
    case IR_SMAX: return fold_extreme(value, left, right);
    case IR_SDIV:
    case IR_SREM:
        return natural ? ir_binary(&builder, value->op == IR_SDIV ? IR_UDIV : IR_UREM, value->operands[0],
                                   value->operands[1])
                       : NULL;
    case IR_UREM: return natural && left->maximum < right->minimum ? value->operands[0] : NULL;
    default: return NULL;
    }
}

static IrValue *fold(const IrSimt *simt, IrValue *value) {
    if (!ir_has(value, IR_LANEWISE))
        return NULL;
    const IrShape *shape = ir_shape(simt, value);
    IrBuilder builder = ir_before(value);
    if (shape->minimum == shape->maximum)
        return ir_constant(&builder, value->type, (uint64_t)shape->minimum);
    if (value->operand_count != 2)
        return NULL;
    return fold_binary(value, ir_shape(simt, value->operands[0]), ir_shape(simt, value->operands[1]));
}

bool ir_fold_ranges(IrFunction *function) {
    IrSimt *simt = ir_simt_analyze(function);
    bool changed = false;
    for (uint32_t position = 0; position < simt->order.count; position++) {
        IR_EACH_VALUE (value, simt->order.items[position]) {
            IrValue *simpler = fold(simt, value);
            if (simpler)
                ir_replace(value, ir_resolve(simpler));
            changed |= simpler != NULL;
        }
    }
    ir_apply_replacements(function);
    ir_simt_destroy(simt);
    return changed;
}
