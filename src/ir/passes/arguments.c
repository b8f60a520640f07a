/* Makes a kernel's sizes constants. A stride that is known gives an address its shape, a divisor needs no
 * division, and a bound that is a multiple of the warp cannot split it. */
#include "ir/passes/passes.h"

/* A pointer is only added to, and a step's number is mostly compared for equality. */
static bool takes_size(const IrValue *user) {
    static const bool takes[IR_OP_COUNT] = {
        [IR_MUL] = true,  [IR_UDIV] = true, [IR_SDIV] = true, [IR_UREM] = true,
        [IR_SREM] = true, [IR_SHL] = true,  [IR_LSHR] = true, [IR_ASHR] = true,
        [IR_ULT] = true,  [IR_ULE] = true,  [IR_SLT] = true,  [IR_SLE] = true,
        [IR_SMIN] = true, [IR_UMIN] = true, [IR_ZEXT] = true, [IR_SEXT] = true,
    };
    return takes[user->op] || (user->type == IR_B32 && (user->op == IR_ADD || user->op == IR_SUB));
}

static bool describes(IrArgument argument, const IrValue *value) {
    return value->op == IR_KERNEL_ARGUMENT && argument.offset == value->immediate &&
           argument.size * 8U == ir_type_bits(value->type);
}

void ir_find_sizes(const IrFunction *function, IrArgument arguments[IR_MAX_ARGUMENTS]) {
    IR_EACH_VALUE_IN (user, function) {
        for (uint32_t index = 0; index < user->operand_count && takes_size(user); index++) {
            const IrValue *value = user->operands[index];
            if (value->op != IR_KERNEL_ARGUMENT || value->type < IR_B32)
                continue;
            unsigned number = 0;
            while (number < IR_MAX_ARGUMENTS && arguments[number].size &&
                   !describes(arguments[number], value))
                number++;
            if (number < IR_MAX_ARGUMENTS)
                arguments[number] =
                    (IrArgument){(uint16_t)value->immediate, (uint16_t)(ir_type_bits(value->type) / 8)};
        }
    }
}

bool ir_fix_arguments(IrFunction *function) {
    const IrArgument *arguments = function->module->arguments;
    bool changed = false;
    IR_EACH_VALUE_IN (value, function) {
        for (unsigned number = 0; number < IR_MAX_ARGUMENTS; number++) {
            if (!describes(arguments[number], value))
                continue;
            value->op = IR_CONSTANT;
            value->immediate = arguments[number].value;
            changed = true;
        }
    }
    return changed;
}
