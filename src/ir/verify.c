/* Checks the rules of ir.h and ops.def. Each check gives the problem that it found, or NULL, and may rely on
 * the checks before it. Unreachable blocks are legal, and dominance does not apply in them. */
#include "ir/graph.h"
#include "ir/text.h"

/* Sets of types. */
enum {
    BIT = 1 << IR_B1,
    HALF = 1 << IR_B16,
    WORD = 1 << IR_B32,
    LONG = 1 << IR_B64,
    NUMBER = WORD | LONG,
    INTEGER = 1 << IR_B8 | HALF | NUMBER,
    ANY = BIT | INTEGER,
};

/* What an operation demands beyond its typing; 0 leaves a type open. */
typedef struct {
    unsigned result, operands[3];
} Signature;

static const Signature signatures[IR_OP_COUNT] = {
    [IR_SPECIAL] = {WORD},
    [IR_SYMBOL] = {LONG},
    [IR_KERNEL_ARGUMENT] = {INTEGER},
    [IR_SLOT] = {WORD},
    [IR_CLOCK] = {LONG},
    [IR_AND] = {0, {ANY}},
    [IR_OR] = {0, {ANY}},
    [IR_XOR] = {0, {ANY}},
    [IR_EQ] = {0, {ANY}},
    [IR_NE] = {0, {ANY}},
    [IR_ZEXT] = {0, {ANY}},
    [IR_SEXT] = {0, {ANY}},
    [IR_SELECT] = {0, {BIT}},
    [IR_FRSQRT] = {WORD},
    [IR_FCONVERT] = {HALF | NUMBER, {HALF | NUMBER}},
    [IR_STOF] = {NUMBER, {NUMBER}},
    [IR_UTOF] = {NUMBER, {NUMBER}},
    [IR_FTOS] = {NUMBER},
    [IR_FTOU] = {NUMBER},
    [IR_TO_GENERIC] = {LONG, {WORD}},
    [IR_ADDRESS] = {NUMBER, {LONG, WORD, LONG}},
    [IR_ALLOCA] = {WORD},
    [IR_STACK_SAVE] = {WORD},
    [IR_STACK_RESTORE] = {0, {WORD}},
    [IR_WARP_SYNC] = {0, {WORD}},
    [IR_SHUFFLE] = {WORD, {WORD, WORD, WORD}},
    [IR_BALLOT] = {WORD, {WORD, BIT}},
    [IR_MATCH] = {WORD, {WORD, NUMBER}},
    [IR_REDUCE] = {WORD},
    [IR_ACTIVE_MASK] = {WORD},
    [IR_BARRIER] = {0, {WORD, WORD}},
    [IR_BARRIER_ARRIVE] = {0, {WORD, WORD}},
    [IR_BARRIER_COUNT] = {WORD, {WORD, WORD, BIT}},
    [IR_SLEEP] = {0, {WORD}},
    [IR_PROBE] = {0, {BIT}},
    [IR_WATCH] = {0, {NUMBER, WORD, WORD}},
    [IR_GUARD] = {0, {NUMBER, WORD, WORD}},
    [IR_COUNT] = {0, {BIT}},
    [IR_BRANCH] = {0, {BIT}},
};

typedef struct {
    Arena arena;
    const IrModule *module;
    const IrValue **returns; /* one of each function, to stand for its results */
    /* Of the function in hand: */
    const IrFunction *function;
    const IrValue **values; /* by id */
    uint32_t *positions;    /* by id; they rise within a block */
    uint8_t *listed_edges;  /* by block: a bit for each successor that has it as a predecessor */
    IrDominators dominators;
} Verifier;

static bool is_power_of_two(uint64_t number) {
    return number && !(number & (number - 1));
}

static bool is_tuple(const IrValue *value) {
    return ir_ops[value->op].typing == IR_TYPING_TUPLE;
}

/* ---- Blocks ---- */

static bool owns_block(const IrFunction *function, const IrBlock *block) {
    return block && ir_block_at(function, block->id) == block;
}

static const char *check_sequence(Verifier *verifier, const IrBlock *block) {
    const IrValue *previous = NULL;
    for (const IrValue *value = block->first; value; previous = value, value = value->next) {
        if (value->block != block || value->previous != previous)
            return "its list of values is broken";
        if (value->id >= verifier->function->value_count || verifier->values[value->id])
            return "a value's id is out of range or taken";
        if (value->op >= IR_OP_COUNT || value->type >= IR_TYPE_COUNT)
            return "an operation or a type is unknown";
        if (previous && ir_has(previous, IR_TERMINATOR))
            return "it goes on after its terminator";
        verifier->values[value->id] = value;
        verifier->positions[value->id] = previous ? verifier->positions[previous->id] + 1 : 0;
    }
    if (block->last != previous)
        return "its list of values is broken";
    return previous && ir_has(previous, IR_TERMINATOR) ? NULL : "it has no terminator";
}

static const char *check_edges(Verifier *verifier, const IrBlock *block) {
    if (block->successor_count != (block->last->op == IR_BRANCH ? 2U : block->last->op == IR_JUMP))
        return "its successors do not fit its terminator";
    if (block->successor_count == 2 && block->successors[0] == block->successors[1])
        return "its two successors are the same";
    for (uint32_t index = 0; index < block->successor_count; index++)
        if (!owns_block(verifier->function, block->successors[index]))
            return "a successor is not in the function";
    if (block->id == 0 && block->predecessors.count)
        return "the entry has a predecessor";
    for (uint32_t index = 0; index < block->predecessors.count; index++) {
        const IrBlock *predecessor = block->predecessors.items[index];
        if (!owns_block(verifier->function, predecessor))
            return "a predecessor is not in the function";
        unsigned edge = predecessor->successors[0] != block;
        if (edge >= predecessor->successor_count || predecessor->successors[edge] != block)
            return "a predecessor does not lead to it";
        if (verifier->listed_edges[predecessor->id] >> edge & 1)
            return "it lists a predecessor twice";
        verifier->listed_edges[predecessor->id] |= 1U << edge;
    }
    return NULL;
}

static const char *check_listed(Verifier *verifier, const IrBlock *block) {
    bool listed = verifier->listed_edges[block->id] == low_bits(block->successor_count);
    return listed ? NULL : "a successor does not list it as a predecessor";
}

/* ---- Values ---- */

static const char *check_modifiers(Verifier *verifier, const IrValue *value) {
    IrSuffixes suffixes = ir_suffixes(value->op);
    for (unsigned index = 0; index < suffixes.count; index++)
        if (ir_suffix_of(value, suffixes.items[index]) >= suffixes.items[index]->name_count)
            return "a modifier is out of range";
    if (value->op == IR_REDUCE && value->modifier > IR_COMBINE_XOR)
        return "it cannot combine in this way";
    if (value->op == IR_TO_GENERIC && !ir_space_is_window(value->space))
        return "its space has no window";
    if (ir_has(value, IR_NAMED) && !value->name)
        return "it has no name";
    return value->location.source <= verifier->module->sources.count ? NULL : "its source is unknown";
}

static bool has_right_operand_count(const IrValue *value) {
    switch (value->op) {
    case IR_PHI: return value->operand_count == value->block->predecessors.count;
    case IR_MATH: return value->operand_count == ir_math_functions[value->modifier].operand_count;
    case IR_STORE: return value->operand_count >= 2;
    case IR_PROBE:
    case IR_WATCH: return value->operand_count >= 1;
    case IR_ADDRESS: return value->operand_count == 2 || value->operand_count == 3;
    case IR_GUARD: return value->operand_count == 1 || value->operand_count == 3;
    case IR_ATOMIC:
        return value->operand_count ==
               1 + value->result_count * (value->modifier == IR_COMBINE_COMPARE_EXCHANGE ? 2 : 1);
    default:
        return ir_ops[value->op].operand_count == IR_ANY ||
               (int)value->operand_count == ir_ops[value->op].operand_count;
    }
}

static bool is_available(const Verifier *verifier, const IrValue *user, uint32_t index) {
    const IrValue *operand = user->operands[index];
    const IrBlock *block = user->op == IR_PHI ? user->block->predecessors.items[index] : user->block;
    if (operand->block == block)
        return user->op == IR_PHI || verifier->positions[operand->id] < verifier->positions[user->id];
    const IrDominators *tree = &verifier->dominators;
    return tree->position[block->id] == IR_UNREACHABLE ||
           (tree->position[operand->block->id] != IR_UNREACHABLE &&
            ir_dominates(tree, operand->block, block));
}

static const char *check_operands(Verifier *verifier, const IrValue *value) {
    if (!has_right_operand_count(value))
        return "it has the wrong number of operands";
    for (uint32_t index = 0; index < value->operand_count; index++) {
        const IrValue *operand = value->operands[index];
        if (!operand || operand->id >= verifier->function->value_count ||
            verifier->values[operand->id] != operand)
            return "an operand is not in the function";
        if (value->op == IR_RESULT ? !is_tuple(operand) : is_tuple(operand) || operand->type == IR_VOID)
            return "an operand gives no value of the right kind";
        if (operand->op == IR_ADDRESS && (index || !ir_takes_address(value) || value->previous != operand))
            return "only an access can use an address, straight after it";
        if (!is_available(verifier, value, index))
            return "an operand does not dominate it";
    }
    return NULL;
}

static bool operands_have_type(const IrValue *value, uint32_t first, IrType type) {
    for (uint32_t index = first; index < value->operand_count; index++)
        if (value->operands[index]->type != type)
            return false;
    return true;
}

static bool follows_typing(const IrValue *value) {
    switch (ir_ops[value->op].typing) {
    case IR_TYPING_NOTHING: return value->type == IR_VOID;
    case IR_TYPING_FREE: return value->type != IR_VOID;
    case IR_TYPING_SAME: return value->type != IR_VOID && operands_have_type(value, 0, value->type);
    case IR_TYPING_COMPARE:
        return value->type == IR_B1 && operands_have_type(value, 1, value->operands[0]->type);
    case IR_TYPING_CHOICE: return operands_have_type(value, 1, value->type);
    case IR_TYPING_WIDEN: return value->type > value->operands[0]->type;
    case IR_TYPING_NARROW: return value->type != IR_VOID && value->type < value->operands[0]->type;
    case IR_TYPING_TUPLE: return (value->type != IR_VOID) == ir_has(value, IR_TOUCHES);
    }
    return false;
}

static bool is_among(IrType type, unsigned types) {
    return !types || types >> type & 1;
}

static const char *check_types(Verifier *verifier, const IrValue *value) {
    (void)verifier;
    Signature signature = signatures[value->op];
    if (!signature.operands[0] && ir_has(value, IR_LANEWISE))
        signature.operands[0] = ir_has(value, IR_FLOAT) ? NUMBER : INTEGER;
    bool fits = follows_typing(value) && is_among(value->type, signature.result);
    for (uint32_t index = 0; index < value->operand_count && index < COUNT_OF(signature.operands); index++)
        fits &= is_among(value->operands[index]->type, signature.operands[index]);
    if (value->op == IR_FCONVERT)
        fits &= (value->type == IR_B32) != (value->operands[0]->type == IR_B32);
    return fits ? NULL : "its types do not fit";
}

static const char *check_access(Verifier *verifier, const IrValue *value) {
    (void)verifier;
    if (!ir_has(value, IR_TOUCHES))
        return NULL;
    if (value->operands[0]->type != (ir_space_is_window(value->space) ? IR_B32 : IR_B64))
        return "its address has the wrong type for its space";
    if (ir_access_type(value) == IR_B1 || !operands_have_type(value, 1, ir_access_type(value)))
        return "its elements must have one type, of whole bytes";
    const IrValue *address = value->operands[0];
    bool is_merged = address->op == IR_ADDRESS && (IrIndexing){.bits = address->immediate}.alignment;
    return is_merged || is_power_of_two(ir_access_count(value))
               ? NULL
               : "the number of its elements is no power of two";
}

static const char *check_result(const Verifier *verifier, const IrValue *result) {
    const IrValue *tuple = result->operands[0], *previous = result->previous;
    if (previous != tuple && !(previous && previous->op == IR_RESULT && previous->operands[0] == tuple))
        return "it does not follow its tuple";
    if (result->immediate >= tuple->result_count)
        return "its tuple has no such result";
    IrType type = ir_has(tuple, IR_TOUCHES) ? tuple->type : result->type;
    if (tuple->op == IR_CALL && verifier->returns[tuple->immediate])
        type = verifier->returns[tuple->immediate]->operands[result->immediate]->type;
    return type == result->type ? NULL : "its type is not the one that its tuple gives";
}

static const char *check_call(const Verifier *verifier, const IrValue *call) {
    if (!call->immediate || call->immediate >= verifier->module->functions.count)
        return "its callee is the kernel, or unknown";
    IR_EACH_VALUE (value, verifier->module->functions.items[call->immediate]->blocks.items[0])
        if (value->op == IR_ARGUMENT && (value->immediate >= call->operand_count ||
                                         call->operands[value->immediate]->type != value->type))
            return "its operands do not fit the callee's arguments";
    const IrValue *sample = verifier->returns[call->immediate];
    return sample && sample->operand_count < call->result_count ? "its callee returns too few results" : NULL;
}

static const char *check_return(const Verifier *verifier, const IrValue *value) {
    if (verifier->function->index == 0)
        return "a kernel cannot return";
    const IrValue *sample = verifier->returns[verifier->function->index];
    bool fits = sample->operand_count == value->operand_count;
    for (uint32_t index = 0; fits && index < value->operand_count; index++)
        fits = sample->operands[index]->type == value->operands[index]->type;
    return fits ? NULL : "it differs from the function's other returns";
}

static const char *check_variable(const IrFunction *function, const IrValue *value) {
    if (value->immediate >= function->variables.count)
        return "its variable is unknown";
    IrType type = value->op == IR_GET ? value->type : value->operands[0]->type;
    return function->variables.items[value->immediate] == type ? NULL : "its variable has another type";
}

static const char *check_slot(const IrFunction *function, const IrValue *value) {
    if (value->immediate >= function->slots.count)
        return "its slot is unknown";
    return is_power_of_two(function->slots.items[value->immediate].alignment)
               ? NULL
               : "its slot's alignment is no power of two";
}

static const char *check_special(const IrValue *value) {
    bool has_axis = value->modifier >= IR_THREAD_INDEX && value->modifier <= IR_GRID_SIZE;
    uint64_t limit = value->modifier == IR_LAUNCH_WORD ? IR_WORD_COUNT : has_axis ? 3 : 1;
    return value->immediate < limit ? NULL : "its immediate is out of range";
}

static const char *check_particulars(Verifier *verifier, const IrValue *value) {
    switch (value->op) {
    case IR_CONSTANT:
        return value->immediate <= low_bits(ir_type_bits(value->type)) ? NULL : "its bits exceed its type";
    case IR_SPECIAL: return check_special(value);
    case IR_SLOT: return check_slot(verifier->function, value);
    case IR_ARGUMENT:
        return verifier->function->index && !value->block->id ? NULL : "it is not in a callee's entry block";
    case IR_RESULT: return check_result(verifier, value);
    case IR_GET:
    case IR_SET: return check_variable(verifier->function, value);
    case IR_PHI:
        return !value->previous || value->previous->op == IR_PHI ? NULL : "it is not at its block's start";
    case IR_ALLOCA: return is_power_of_two(value->immediate) ? NULL : "its alignment is no power of two";
    case IR_CALL: return check_call(verifier, value);
    case IR_RETURN: return check_return(verifier, value);
    default: return NULL;
    }
}

/* ---- The whole ---- */

static const char *(*const block_checks[])(Verifier *, const IrBlock *) = {check_sequence, check_edges,
                                                                           check_listed};
static const char *(*const value_checks[])(Verifier *, const IrValue *) = {
    check_modifiers, check_operands, check_types, check_access, check_particulars};

static bool verify_blocks(Verifier *verifier, Error *error) {
    const IrFunction *function = verifier->function;
    for (uint32_t index = 0; index < function->blocks.count; index++)
        if (function->blocks.items[index]->id != index || function->blocks.items[index]->function != function)
            return error_set(error, ERROR_INVALID, "%s, block%u: it has the wrong id or function",
                             function->name, index);
    for (size_t check = 0; check < COUNT_OF(block_checks); check++) {
        IR_EACH_BLOCK (block, function) {
            const char *problem = block_checks[check](verifier, block);
            if (problem)
                return error_set(error, ERROR_INVALID, "%s, block%u: %s", function->name, block->id, problem);
        }
    }
    return true;
}

static bool verify_value(Verifier *verifier, const IrValue *value, Error *error) {
    for (size_t check = 0; check < COUNT_OF(value_checks); check++) {
        const char *problem = value_checks[check](verifier, value);
        if (!problem)
            continue;
        uint32_t line = value->location.ptx_line;
        return error_set(error, ERROR_INVALID, "%s, block%u, %s%s: %s", verifier->function->name,
                         value->block->id, ir_ops[value->op].text,
                         line ? arena_format(&verifier->arena, " @%u", line) : "", problem);
    }
    return true;
}

static bool verify_function(Verifier *verifier, const IrFunction *function, Error *error) {
    verifier->function = function;
    verifier->values = ARENA_NEW(&verifier->arena, const IrValue *, function->value_count);
    verifier->positions = ARENA_NEW(&verifier->arena, uint32_t, function->value_count);
    verifier->listed_edges = ARENA_NEW(&verifier->arena, uint8_t, function->blocks.count);
    if (!verify_blocks(verifier, error))
        return false;
    verifier->dominators = ir_dominators(&verifier->arena, function);
    IR_EACH_VALUE_IN (value, function)
        if (!verify_value(verifier, value, error))
            return false;
    return true;
}

static bool verify_module(Verifier *verifier, Error *error) {
    const IrModule *module = verifier->module;
    if (!module->functions.count)
        return error_set(error, ERROR_INVALID, "the module has no kernel");
    for (uint32_t index = 0; index < module->functions.count; index++) {
        const IrFunction *function = module->functions.items[index];
        if (function->index != index || function->module != module || !function->blocks.count)
            return error_set(error, ERROR_INVALID, "%s: its index, module or entry is wrong", function->name);
        for (uint32_t id = 0; id < function->blocks.count; id++) {
            const IrValue *last = function->blocks.items[id]->last;
            if (last && last->op == IR_RETURN)
                verifier->returns[index] = last;
        }
    }
    for (uint32_t index = 0; index < module->functions.count; index++)
        if (!verify_function(verifier, module->functions.items[index], error))
            return false;
    return true;
}

bool ir_verify(const IrModule *module, Error *error) {
    Verifier verifier = {.module = module};
    verifier.returns = ARENA_NEW(&verifier.arena, const IrValue *, module->functions.count);
    bool valid = verify_module(&verifier, error);
    arena_release(&verifier.arena);
    return valid;
}
