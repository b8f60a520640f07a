/* The order of the passes. */
#include "ir/passes/passes.h"

/* Each round of promotion undoes one level of pointers to locals that are themselves kept in locals. */
enum { MAX_CLEANING_ROUNDS = 6, MAX_PROMOTION_ROUNDS = 12, MAX_FOLDING_ROUNDS = 2 };

typedef struct {
    IrModule *module;
    FILE *log;
    Error *error;
} Pipeline;

static void log_step(const Pipeline *pipeline, const char *name) {
    if (!pipeline->log)
        return;
    fprintf(pipeline->log, "; after %s\n", name);
    ir_print(pipeline->log, pipeline->module);
    Error fault = {0};
    if (!ir_verify(pipeline->module, &fault))
        error_set(pipeline->error, ERROR_INVALID, "internal error after %s: %s", name, fault.message);
}

static bool run_pass(const Pipeline *pipeline, bool (*pass)(IrFunction *), const char *name) {
    if (pipeline->error->kind != ERROR_NONE || !pass(pipeline->module->functions.items[0]))
        return false;
    log_step(pipeline, name);
    return true;
}

#define RUN(pass) run_pass(pipeline, ir_##pass, #pass)

static void clean(const Pipeline *pipeline) {
    bool changed = true;
    for (unsigned round = 0; changed && round < MAX_CLEANING_ROUNDS; round++) {
        changed = RUN(simplify);
        RUN(remove_dead_code);
        changed |= RUN(simplify_control);
    }
}

static void enter_ssa(const Pipeline *pipeline) {
    ir_remove_calls(pipeline->module);
    log_step(pipeline, "remove_calls");
    RUN(make_reducible);
    RUN(build_ssa);
    RUN(remove_dead_code);
    RUN(fuse);
}

static void find_spaces(const Pipeline *pipeline, bool promotes) {
    clean(pipeline);
    for (unsigned round = 0; round < MAX_PROMOTION_ROUNDS; round++) {
        if (RUN(infer_spaces))
            clean(pipeline);
        if (!promotes || !RUN(promote_slots))
            break;
        RUN(build_ssa);
        clean(pipeline);
    }
}

static void prepare_thread(const Pipeline *pipeline) {
    enter_ssa(pipeline);
    RUN(specialize);
    find_spaces(pipeline, true);
    if (RUN(fix_arguments))
        find_spaces(pipeline, true);
    RUN(join_collectives);
    bool changed = RUN(place_slots);
    changed |= RUN(lower);
    changed |= RUN(lower_flushes);
    changed |= RUN(lower_rounding);
    if (changed)
        RUN(simplify);
    RUN(remove_dead_code);
}

static void tidy_loops(const Pipeline *pipeline) {
    RUN(simplify);
    RUN(remove_dead_code);
    RUN(close_loops);
}

static void prepare_warp(const Pipeline *pipeline) {
    const IrModule *module = pipeline->module;
    bool has_shapes = module->lanes == IR_LANES_SHAPED;
    RUN(close_loops);
    for (unsigned round = 0;
         round < MAX_FOLDING_ROUNDS && module->lanes != IR_LANES_VARYING && RUN(fold_ranges); round++) {
        clean(pipeline);
        RUN(close_loops);
    }
    if (has_shapes && RUN(unroll_tiles)) {
        clean(pipeline);
        RUN(close_loops);
    }
    if (has_shapes)
        RUN(yield_in_grid_strides);
    RUN(yield_in_polls);
    if (module->lanes != IR_LANES_VARYING && RUN(split_inductions))
        tidy_loops(pipeline);
    if (has_shapes && RUN(regroup_lanes))
        tidy_loops(pipeline);
    RUN(split_addresses);
    tidy_loops(pipeline);
    if (has_shapes && module->has_narrow_grid)
        RUN(merge_neighbours);
    if (has_shapes)
        RUN(order_for_registers);
}

void ir_enter_ssa(IrModule *module) {
    enter_ssa(&(Pipeline){module, NULL, &(Error){0}});
}

void ir_find_spaces(IrModule *module, bool promotes) {
    find_spaces(&(Pipeline){module, NULL, &(Error){0}}, promotes);
}

bool ir_run_pipeline(IrModule *module, FILE *log, Error *error) {
    const Pipeline pipeline = {module, log, error};

    log_step(&pipeline, "translation");
    prepare_thread(&pipeline);
    prepare_warp(&pipeline);
    return error->kind == ERROR_NONE;
}
