/* Parsing, printing and running passes, for tests. */
#include "support.h"

#include "ir/passes/calls.h"
#include "ir/passes/passes.h"

#include <stdlib.h>
#include <string.h>

static bool remove_calls(IrFunction *kernel) {
    return ir_remove_calls(kernel->module);
}

static bool share_calls(IrFunction *kernel) {
    return ir_remove_calls_within(kernel->module, 0);
}

static bool run_pipeline(IrFunction *kernel) {
    Error error = {0};
    if (!ir_run_pipeline(kernel->module, NULL, &error))
        fail_msg("%s", error.message);
    return true;
}

static const struct {
    const char *name;
    bool (*run)(IrFunction *kernel);
} passes[] = {
    {"remove_calls", remove_calls},
    {"share_calls", share_calls},
    {"make_reducible", ir_make_reducible},
    {"build_ssa", ir_build_ssa},
    {"simplify", ir_simplify},
    {"simplify_control", ir_simplify_control},
    {"remove_dead_code", ir_remove_dead_code},
    {"infer_spaces", ir_infer_spaces},
    {"promote_slots", ir_promote_slots},
    {"place_slots", ir_place_slots},
    {"specialize", ir_specialize},
    {"fuse", ir_fuse},
    {"lower", ir_lower},
    {"lower_flushes", ir_lower_flushes},
    {"lower_rounding", ir_lower_rounding},
    {"close_loops", ir_close_loops},
    {"yield_in_polls", ir_yield_in_polls},
    {"yield_in_grid_strides", ir_yield_in_grid_strides},
    {"split_inductions", ir_split_inductions},
    {"split_addresses", ir_split_addresses},
    {"fold_ranges", ir_fold_ranges},
    {"unroll_tiles", ir_unroll_tiles},
    {"regroup_lanes", ir_regroup_lanes},
    {"merge_neighbours", ir_merge_neighbours},
    {"order_for_registers", ir_order_for_registers},
    {"run_pipeline", run_pipeline},
};

static void require_valid(const IrModule *module, const char *stage) {
    Error error = {0};
    if (ir_verify(module, &error))
        return;
    ir_print(stderr, module);
    fail_msg("after %s: %s", stage, error.message);
}

IrModule *parse_module(const char *text) {
    Error error = {0};
    IrModule *module = ir_parse(text, &error);
    if (!module)
        fail_msg("%s", error.message);
    require_valid(module, "parsing");
    return module;
}

char *print_module(Arena *arena, const IrModule *module) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    assert_non_null(stream);
    ir_print(stream, module);
    fclose(stream);
    char *copy = arena_string(arena, text, size);
    free(text);
    return copy;
}

bool run_pass(IrModule *module, const char *name) {
    for (size_t index = 0; index < COUNT_OF(passes); index++) {
        if (!strcmp(passes[index].name, name)) {
            bool changed = passes[index].run(module->functions.items[0]);
            require_valid(module, name);
            return changed;
        }
    }
    fail_msg("there is no pass '%s'", name);
    return false;
}
