/* Makes the block's shape a constant, and the thread's index arithmetic on its warp and lane. */
#include "ir/passes/passes.h"

static IrValue *thread_number(IrBuilder *builder, const IrModule *module) {
    IrValue *first =
        ir_binary_constant(builder, IR_MUL, ir_special(builder, IR_WARP_INDEX, 0), ir_lane_count(module));
    return ir_binary(builder, IR_ADD, first, ir_special(builder, IR_LANE, 0));
}

static IrValue *thread_index(IrBuilder *builder, const IrModule *module, uint64_t axis) {
    const uint32_t *size = module->block_size;
    if (size[axis] == 1)
        return ir_constant(builder, IR_B32, 0);
    uint64_t below = 1, above = 1;
    for (uint64_t other = 0; other < 3; other++) {
        below *= other < axis ? size[other] : 1;
        above *= other > axis ? size[other] : 1;
    }
    IrValue *index = ir_binary_constant(builder, IR_UDIV, thread_number(builder, module), below);
    return above == 1 ? index : ir_binary_constant(builder, IR_UREM, index, size[axis]);
}

/* NULL if it stays as it is. The program's own lane and warp are those of a warp of 32. */
static IrValue *specialize(IrValue *special, const IrModule *module) {
    IrBuilder builder = ir_before(special);
    switch (special->modifier) {
    case IR_BLOCK_SIZE: return ir_constant(&builder, IR_B32, module->block_size[special->immediate]);
    case IR_THREAD_INDEX: return thread_index(&builder, module, special->immediate);
    case IR_LANE:
    case IR_WARP_INDEX:
        if (!module->narrowing)
            return NULL;
        return ir_binary_constant(&builder, special->modifier == IR_LANE ? IR_UREM : IR_UDIV,
                                  thread_number(&builder, module), WARP_SIZE);
    default: return NULL;
    }
}

bool ir_specialize(IrFunction *function) {
    bool changed = false;
    IR_EACH_VALUE_IN (value, function) {
        IrValue *replacement = value->op == IR_SPECIAL ? specialize(value, function->module) : NULL;
        if (replacement)
            ir_replace(value, replacement);
        changed |= replacement != NULL;
    }
    ir_apply_replacements(function);
    return changed;
}
