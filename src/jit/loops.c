/* Guesses whether a block may run for long without returning to the scheduler. Only its tier depends on that.
 */
#include "ir/graph.h"
#include "jit/backend.h"

enum { LARGEST_BOUND = 1024, MAX_NESTING = 2, SEARCH_DEPTH = 24 };

typedef struct {
    IrDominators tree;
    IrLoop **loops;
    const IrBlock **visited; /* by value: the exit for which it was last looked at */
} Search;

/* Whether it follows from small constants and the thread's place in its block, through counters. */
static bool is_small(const Search *search, const IrBlock *exit, const IrValue *value, unsigned depth) {
    if (value->op == IR_CONSTANT)
        return (uint32_t)(value->immediate + LARGEST_BOUND) <= 2 * LARGEST_BOUND;
    if (value->op == IR_SPECIAL)
        return value->modifier <= IR_BLOCK_SIZE;
    if (search->visited[value->id] == exit)
        return true;
    search->visited[value->id] = exit;
    /* Any other phi within the loop may keep a counter from advancing. */
    const IrLoop *loop = search->loops[exit->id];
    bool is_counter = value->op == IR_PHI && (value->block == loop->header ||
                                              !ir_loop_contains(loop, search->loops[value->block->id]));
    bool follows = depth && (is_counter || ir_has(value, IR_LANEWISE));
    for (uint32_t index = 0; follows && index < value->operand_count; index++)
        follows = is_small(search, exit, value->operands[index], depth - 1);
    return follows;
}

static bool ends_soon(const Search *search, const IrBlock *latch) {
    const IrLoop *loop = search->loops[latch->id];
    for (const IrBlock *block = latch; block && ir_loop_contains(loop, search->loops[block->id]);
         block = search->tree.parent[block->id]) {
        bool leaves = false;
        for (uint32_t index = 0; block->successor_count == 2 && index < 2; index++)
            leaves |= !ir_loop_contains(loop, search->loops[block->successors[index]->id]);
        if (leaves && is_small(search, block, block->last->operands[0], SEARCH_DEPTH))
            return loop->depth <= MAX_NESTING;
    }
    return false;
}

static bool polls(const IrBlock *latch) {
    IR_EACH_VALUE (value, latch)
        if (value->op == IR_YIELD && value->modifier == IR_YIELD_POLL)
            return true;
    return false;
}

bool loops_may_run_long(Arena *arena, const IrFunction *kernel) {
    Search search = {ir_dominators(arena, kernel)};
    search.loops = ir_loops(arena, kernel, &search.tree);
    search.visited = ARENA_NEW(arena, const IrBlock *, kernel->value_count);
    IR_EACH_BLOCK (block, kernel) {
        const IrLoop *loop = search.loops[block->id];
        bool is_latch = loop && block->successor_count == 1 && block->successors[0] == loop->header;
        if (is_latch && !polls(block) && !ends_soon(&search, block))
            return true;
    }
    return false;
}
