/* Runs our own passes on a kernel, as its options say. */
#include "ir/passes/passes.h"
#include "ir/simt.h"
#include "jit/backend.h"

#include <string.h>

/* The narrowing with which the passes should have run. */
static uint8_t settle_narrowing(const IrModule *module, const Target *target, JitOptions options) {
    bool is_open =
        options.chooses_width && options.form == JIT_FORM_FIRST && module->lanes == IR_LANES_SHAPED;
    if (!options.narrowing && !is_open)
        return 0;
    IrSimt *simt = ir_simt_analyze(module->functions.items[0]);
    IrNarrowing wanted = options.narrowing ? (IrNarrowing){options.narrowing, true}
                                           : ir_suggest_narrowing(simt, target->vector_size);
    /* Narrower warps diverge less, but the analysis need not find that out. */
    uint8_t narrowing = wanted.is_sure && ir_may_narrow(simt, wanted.narrowing) ? wanted.narrowing : 0;
    uint8_t fitting = is_open ? ir_fitting_narrowing(module) : 0;
    if (fitting > narrowing && ir_may_narrow(simt, fitting))
        narrowing = fitting;
    ir_simt_destroy(simt);
    return narrowing;
}

IrModule *prepare_module(const IrModule *source, const Target *target, JitOptions options, bool optimize,
                         FILE *log, Error *error) {
    IrModule *module = ir_module_clone(source);
    memcpy(module->block_size, options.block_size, sizeof module->block_size);
    memcpy(module->arguments, options.arguments, sizeof module->arguments);
    module->register_bytes = target->vector_size * target->vector_count;
    module->has_narrow_grid = !options.careful;
    module->lanes = !optimize                         ? IR_LANES_VARYING
                    : options.form == JIT_FORM_SCALAR ? IR_LANES_SINGLE
                                                      : IR_LANES_SHAPED;
    module->narrowing = options.narrowing;
    module->may_flush &= optimize && JIT_HAS_FLUSH_MODE;
    if (!ir_run_pipeline(module, log, error)) {
        ir_module_destroy(module);
        return NULL;
    }
    uint8_t narrowing = settle_narrowing(module, target, options);
    if (narrowing == options.narrowing)
        return module;
    ir_module_destroy(module);
    options.narrowing = narrowing;
    options.chooses_width = false;
    return prepare_module(source, target, options, optimize, log, error);
}
