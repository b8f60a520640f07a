/* The passes whose inputs are too long for a file in passes/, or come from a launch. */
#include "evaluate.h"
#include "support.h"

#include "ir/passes/passes.h"

enum { CHAINS = 16, STEPS = 6, REGISTERS = 4 };

/* Takes all chains through one step before the next, and stores them at the end or after each step. */
static IrModule *make_tile(unsigned registers, bool stores_each_step) {
    IrModule *module = ir_module_create();
    module->block_size[0] = 2 * WARP_SIZE;
    module->block_size[1] = module->block_size[2] = 1;
    module->shared_end = IR_SHARED_START + MEMORY_SIZE;
    module->register_bytes = registers * 4 * WARP_SIZE;
    IrBuilder builder = {ir_add_function(module, "tile")->blocks.items[0]};
    IrValue *chains[CHAINS], *places[CHAINS];
    for (unsigned chain = 0; chain < CHAINS; chain++)
        chains[chain] = places[chain] = ir_constant(&builder, IR_B32, IR_SHARED_START + 4 * chain);
    IrValue *lane = ir_special(&builder, IR_LANE, 0);
    IrValue *factor = ir_binary(&builder, IR_MUL, lane, ir_special(&builder, IR_WARP_INDEX, 0));
    for (unsigned step = 0; step < STEPS; step++) {
        for (unsigned chain = 0; chain < CHAINS; chain++)
            chains[chain] = ir_binary(&builder, step % 2 ? IR_MUL : IR_SUB, chains[chain], factor);
        for (unsigned chain = 0; chain < CHAINS && (stores_each_step || step + 1 == STEPS); chain++)
            ir_store(&builder, IR_SHARED, places[chain], 1, &chains[chain]);
    }
    ir_leaf(&builder, IR_EXIT, IR_VOID, 0);
    return module;
}

/* The longest way from a chain's step to its next. */
static unsigned longest_wait(const IrModule *module) {
    unsigned longest = 0;
    IR_EACH_VALUE_IN (value, module->functions.items[0]) {
        if (value->op != IR_MUL || value->operands[0]->op != IR_SUB)
            continue;
        unsigned wait = 0;
        for (const IrValue *earlier = value; earlier != value->operands[0]; earlier = earlier->previous)
            wait++;
        longest = (unsigned)larger(longest, wait);
    }
    return longest;
}

static void test_chains_are_finished_in_batches(void **state) {
    (void)state;
    IrModule *module = make_tile(REGISTERS, false);
    Outcome before = evaluate(module, 1);
    assert_int_equal(before.fault, IR_FAULT_NONE);
    assert_int_equal(longest_wait(module), CHAINS);
    assert_true(run_pass(module, "order_for_registers"));
    assert_in_range(longest_wait(module), 1, REGISTERS);
    Outcome after = evaluate(module, 1);
    assert_memory_equal(after.shared, before.shared, MEMORY_SIZE);
    ir_module_destroy(module);
}

static void test_order_stays_with_enough_registers_or_between_stores(void **state) {
    (void)state;
    IrModule *modules[] = {make_tile(2 * CHAINS, false), make_tile(REGISTERS, true)};
    for (size_t index = 0; index < COUNT_OF(modules); index++) {
        assert_false(run_pass(modules[index], "order_for_registers"));
        ir_module_destroy(modules[index]);
    }
}

#define KERNEL(size)                                                                                         \
    "module parameter_size 16\nfunction \"k\"\nentry:\n"                                                     \
    "%pointer:b64 = kernel_argument #0\n %step:b32 = kernel_argument #12\n" size                             \
    "%offset:b64 = add %pointer, 4\n %is_last:b1 = eq %step, 9\n %word:b32 = select %is_last, %row, 0\n"     \
    "store.global %offset, %word\n exit\n"

static void test_only_sizes_become_constants(void **state) {
    (void)state;
    IrModule *module =
        parse_module(KERNEL("%width:b32 = kernel_argument #8\n %row:b32 = udiv 1000, %width\n"));
    IrModule *expected = parse_module(KERNEL("%row:b32 = udiv 1000, 77\n"));
    ir_find_sizes(module->functions.items[0], module->arguments);
    assert_int_equal(module->arguments[0].offset, 8);
    assert_int_equal(module->arguments[0].size, 4);
    assert_int_equal(module->arguments[1].size, 0);
    module->arguments[0].value = 77;
    assert_true(ir_fix_arguments(module->functions.items[0]));
    Arena arena = {0};
    assert_string_equal(print_module(&arena, module), print_module(&arena, expected));
    arena_release(&arena);
    ir_module_destroy(expected);
    ir_module_destroy(module);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_chains_are_finished_in_batches),
        cmocka_unit_test(test_order_stays_with_enough_registers_or_between_stores),
        cmocka_unit_test(test_only_sizes_become_constants),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
