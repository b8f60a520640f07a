/* Runs our own passes on a kernel, as its options say. */
#include "ir/passes/passes.h"
#include "ir/simt.h"
#include "jit/backend.h"

#include <string.h>

static bool may_narrow(const IrModule *module) {
    IrSimt *simt = ir_simt_analyze(module->functions.items[0]);
    bool may = ir_may_narrow(simt);
    ir_simt_destroy(simt);
    return may;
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
    if (!options.narrowing || may_narrow(module))
        return module;
    /* Narrower warps diverge less, but the analysis need not find that out. */
    ir_module_destroy(module);
    options.narrowing = 0;
    return prepare_module(source, target, options, optimize, log, error);
}
