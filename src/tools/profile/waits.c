/* Guesses how often a warp waits for its loads, and for its own arithmetic.
 *
 * ptxas issues loads as early as it can within straight code, so they wait together unless one needs
 * another's result, or follows a store or a barrier that does. It turns a branch around a few instructions
 * into guards, and so a run of blocks with such detours is straight code too. */
#include "tools/profile/internal.h"

enum { LOADS_IN_FLIGHT = 12, LONGEST_DETOUR = 12 };

/* The loads of a run so far. A value's depth is the number of waits before it is known. */
typedef struct {
    uint32_t *depths; /* of the function's values, and then its variables */
    uint32_t deepest, floor, loads;
    WaitKind kind;
} Run;

static bool is_short(const IrBlock *block) {
    uint32_t count = 0;
    for (const IrValue *value = block->first; value; value = value->next) {
        if (ir_has(value, IR_BARRIER_LIKE))
            return false;
        count += value->next && value->next->location.instruction != value->location.instruction;
    }
    return count <= LONGEST_DETOUR;
}

/* The short block that a branch skips or takes, before both ways meet again; or NULL. */
static const IrBlock *detour_of(const IrBlock *block) {
    for (unsigned side = 0; block->successor_count == 2 && side < 2; side++) {
        const IrBlock *detour = block->successors[side], *join = block->successors[!side];
        if (detour->predecessors.count == 1 && detour->successor_count == 1 &&
            detour->successors[0] == join && join->predecessors.count == 2 && is_short(detour))
            return detour;
    }
    return NULL;
}

static const IrBlock *next_in_run(const IrBlock *block) {
    if (block->predecessors.count == 1 && detour_of(block->predecessors.items[0]) == block)
        return block->successors[0];
    return detour_of(block);
}

static bool starts_run(const IrBlock *block) {
    for (uint32_t index = 0; index < block->predecessors.count; index++)
        if (next_in_run(block->predecessors.items[index]) == block)
            return false;
    return true;
}

static uint32_t *depth_of(const Run *run, const IrFunction *function, const IrValue *value) {
    return &run->depths[value->op == IR_SET ? function->value_count + value->immediate : value->id];
}

static bool is_in_space(const IrValue *value, bool is_shared) {
    if (!ir_has(value, IR_TOUCHES))
        return false;
    return is_shared ? value->space == IR_SHARED : value->space == IR_GLOBAL || value->space == IR_GENERIC;
}

static uint32_t waits_of(const Run *run) {
    return (uint32_t)larger(run->deepest, (run->loads + LOADS_IN_FLIGHT - 1) / LOADS_IN_FLIGHT);
}

/* Gives the waits that the block adds. */
static uint32_t extend_run(Run *run, const IrBlock *block) {
    const IrFunction *function = block->function;
    uint32_t before = waits_of(run);
    for (const IrValue *value = block->first; value; value = value->next) {
        uint32_t depth = value->op == IR_GET ? run->depths[function->value_count + value->immediate] : 0;
        for (uint32_t index = 0; index < value->operand_count; index++)
            depth = larger(depth, run->depths[value->operands[index]->id]);
        if (is_in_space(value, run->kind == WAIT_SHARED)) {
            IrMnemonic mnemonic = mnemonic_of(function->module, value);
            bool waits =
                value->op == IR_LOAD || (value->op == IR_ATOMIC && mnemonic_has(mnemonic, "cas|exch"));
            depth = waits ? larger(depth, mnemonic_has(mnemonic, "nc") ? 0 : run->floor) + 1 : depth;
            run->floor = value->op == IR_LOAD ? run->floor : larger(run->floor, depth);
            run->loads += waits;
        }
        run->deepest = larger(run->deepest, depth);
        /* Nothing moves across a barrier, and a guard that needs a load holds up what it guards. */
        if (ir_has(value, IR_BARRIER_LIKE))
            run->floor = run->deepest;
        else if (value->op == IR_BRANCH)
            run->floor = larger(run->floor, depth);
        *depth_of(run, function, value) = depth;
    }
    return waits_of(run) - before;
}

static uint32_t slots_of(const IrModule *module, const IrValue *value) {
    uint32_t measures[MEASURE_COUNT] = {0};
    if (value->op == IR_MATH)
        measure_math(value->type, measures);
    else if (value->location.instruction)
        measure_instruction(mnemonic_of(module, value), measures);
    return measures[MEASURE_SLOTS];
}

/* Here a depth counts the machine instructions that lead to a value, each of which needs the one before. */
static uint32_t extend_chain(Run *run, const IrBlock *block) {
    const IrFunction *function = block->function;
    uint32_t before = run->deepest, instruction = 0, slots = 0;
    for (const IrValue *value = block->first; value; value = value->next) {
        if (value->location.instruction != instruction || value->op == IR_MATH)
            slots = slots_of(function->module, value);
        instruction = value->location.instruction;
        uint32_t depth =
            slots + (value->op == IR_GET ? run->depths[function->value_count + value->immediate] : 0);
        for (uint32_t index = 0; index < value->operand_count; index++) {
            const IrValue *operand = value->operands[index];
            bool is_own = operand->location.instruction == instruction && value->op != IR_MATH;
            depth = larger(depth, run->depths[operand->id] + (is_own ? 0 : slots));
        }
        run->deepest = larger(run->deepest, depth);
        *depth_of(run, function, value) = depth;
    }
    return run->deepest - before;
}

static void follow_run(Run run, const IrBlock *first, Waits *waits) {
    for (const IrBlock *block = first; block; block = next_in_run(block))
        waits[block->id].counts[run.kind] =
            (run.kind == WAIT_RESULT ? extend_chain : extend_run)(&run, block);
    for (const IrBlock *block = first; block; block = next_in_run(block))
        for (const IrValue *value = block->first; value; value = value->next)
            *depth_of(&run, block->function, value) = 0;
}

const Waits *find_waits(Arena *arena, const IrFunction *function) {
    Waits *waits = ARENA_NEW(arena, Waits, function->blocks.count);
    uint32_t *depths = ARENA_NEW(arena, uint32_t, function->value_count + function->variables.count);
    IR_EACH_BLOCK (block, function)
        for (WaitKind kind = 0; kind < WAIT_KIND_COUNT && starts_run(block); kind++)
            follow_run((Run){depths, .kind = kind}, block, waits);
    return waits;
}
