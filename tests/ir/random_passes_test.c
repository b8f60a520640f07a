/* Random modules must mean the same after each pass as before it. `random_passes_test FIRST COUNT` tries
 * other seeds. */
#include "evaluate.h"
#include "generate.h"
#include "support.h"

#include "ir/graph.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static uint64_t first_seed = 1, seed_count = 250;

typedef struct {
    const char *pass;
    void (*check)(const IrModule *module); /* what the pass promises */
} Step;

static void assert_absent(const IrModule *module, IrOp op) {
    IR_EACH_VALUE_IN (value, module->functions.items[0])
        assert_int_not_equal(value->op, op);
}

static void assert_no_calls(const IrModule *module) {
    static const IrOp ops[] = {IR_CALL, IR_ALLOCA, IR_STACK_SAVE, IR_STACK_RESTORE};
    assert_int_equal(module->functions.count, 1);
    for (size_t index = 0; index < COUNT_OF(ops); index++)
        assert_absent(module, ops[index]);
}

static void assert_reducible(const IrModule *module) {
    Arena arena = {0};
    IrDominators tree = ir_dominators(&arena, module->functions.items[0]);
    for (uint32_t position = 0; position < tree.reachable_count; position++) {
        const IrBlock *block = tree.order[position];
        for (uint32_t index = 0; index < block->successor_count; index++)
            assert_true(tree.position[block->successors[index]->id] > position ||
                        ir_dominates(&tree, block->successors[index], block));
    }
    arena_release(&arena);
}

static void assert_no_variables(const IrModule *module) {
    assert_absent(module, IR_GET);
    assert_absent(module, IR_SET);
}

static void assert_no_slots(const IrModule *module) {
    assert_absent(module, IR_SLOT);
}

static const Step steps[] = {
    {"make_reducible", assert_reducible},
    {"build_ssa", assert_no_variables},
    {"specialize"},
    {"simplify"},
    {"simplify_control", assert_reducible},
    {"remove_dead_code"},
    {"infer_spaces"},
    {"simplify"},
    {"remove_dead_code"},
    {"promote_slots"},
    {"build_ssa", assert_no_variables},
    {"simplify"},
    {"infer_spaces"},
    {"place_slots", assert_no_slots},
    {"lower"},
    {"simplify"},
    {"simplify_control", assert_reducible},
    {"remove_dead_code"},
    {"close_loops", assert_reducible},
    {"fold_ranges"},
    {"split_addresses"},
    {"simplify"},
};

static bool are_equal(const Outcome *left, const Outcome *right) {
    return left->fault == right->fault && left->service_count == right->service_count &&
           left->service_hash == right->service_hash && !memcmp(left->global, right->global, MEMORY_SIZE) &&
           !memcmp(left->shared, right->shared, MEMORY_SIZE);
}

static bool take_step(IrModule *module, Step step, uint64_t seed, const Outcome *expected) {
    IrModule *before = ir_module_clone(module);
    bool changed = run_pass(module, step.pass);
    Outcome outcome = evaluate(module, seed);
    if (!are_equal(&outcome, expected)) {
        ir_print(stderr, before);
        ir_print(stderr, module);
        fail_msg("seed %" PRIu64 ": %s changed the meaning; above are its input and output", seed, step.pass);
    }
    if (step.check)
        step.check(module);
    ir_module_destroy(before);
    return changed;
}

static void run_seeds(const char *first_pass) {
    uint64_t changes[COUNT_OF(steps)] = {0};
    for (uint64_t seed = first_seed; seed < first_seed + seed_count; seed++) {
        IrModule *module = generate_module(seed);
        Outcome expected = evaluate(module, seed);
        assert_int_equal(expected.fault, IR_FAULT_NONE);
        take_step(module, (Step){first_pass, assert_no_calls}, seed, &expected);
        for (size_t index = 0; index < COUNT_OF(steps); index++)
            changes[index] += take_step(module, steps[index], seed, &expected);
        ir_module_destroy(module);
    }
    /* A step that seldom finds work is hardly tested. */
    for (size_t index = 0; index < COUNT_OF(steps); index++)
        if (changes[index] < seed_count / 50)
            fail_msg("step %zu, %s, changed only %" PRIu64 " modules", index, steps[index].pass,
                     changes[index]);
}

static void test_with_calls_inlined(void **state) {
    (void)state;
    run_seeds("remove_calls");
}

static void test_with_calls_shared(void **state) {
    (void)state;
    run_seeds("share_calls");
}

static void test_whole_pipeline(void **state) {
    (void)state;
    for (uint64_t seed = first_seed; seed < first_seed + seed_count; seed++) {
        IrModule *module = generate_module(seed);
        Outcome expected = evaluate(module, seed);
        take_step(module, (Step){"run_pipeline", assert_reducible}, seed, &expected);
        ir_module_destroy(module);
    }
}

static void test_text_keeps_the_meaning(void **state) {
    (void)state;
    for (uint64_t seed = first_seed; seed < first_seed + seed_count; seed++) {
        Arena arena = {0};
        IrModule *module = generate_module(seed);
        if (seed % 2) {
            run_pass(module, "remove_calls");
            run_pass(module, "make_reducible");
            run_pass(module, "build_ssa");
        }
        char *text = print_module(&arena, module);
        IrModule *parsed = parse_module(text);
        assert_string_equal(print_module(&arena, parsed), text);
        Outcome expected = evaluate(module, seed), outcome = evaluate(parsed, seed);
        assert_true(are_equal(&outcome, &expected));
        ir_module_destroy(parsed);
        ir_module_destroy(module);
        arena_release(&arena);
    }
}

int main(int count, char **arguments) {
    if (count == 3) {
        first_seed = strtoull(arguments[1], NULL, 10);
        seed_count = strtoull(arguments[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_with_calls_inlined),
        cmocka_unit_test(test_with_calls_shared),
        cmocka_unit_test(test_whole_pipeline),
        cmocka_unit_test(test_text_keeps_the_meaning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
