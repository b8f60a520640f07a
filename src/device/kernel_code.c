/* A kernel's compiled variants. */
#include "device/block.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct KernelCode {
    IrModule *module;
    pthread_mutex_t lock; /* held while compiling */
    KernelVariant *_Atomic variants;
};

KernelCode *kernel_code_create(IrModule *module) {
    KernelCode *code = heap_allocate(sizeof *code);
    code->module = module;
    code->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    return code;
}

void kernel_code_destroy(KernelCode *code) {
    if (!code)
        return;
    for (KernelVariant *variant = code->variants, *next; variant; variant = next) {
        next = variant->next;
        free(variant);
    }
    pthread_mutex_destroy(&code->lock);
    ir_module_destroy(code->module);
    free(code);
}

const IrModule *variant_module(const KernelVariant *variant) {
    return variant->code->module;
}

static void *resolve_service(const char *name) {
    void *probe = hooks.find_probe ? hooks.find_probe(name) : NULL;
    if (probe)
        return probe;
    if (collective_find(name))
        return (void *)collective_find(name);
    return strcmp(name, JIT_ACCESSOR_NAME) ? (void *)service_find(name) : (void *)block_access;
}

static const JitKernel *compile(const KernelCode *code, JitOptions options, Error *error) {
    const JitKernel *kernel = jit_compile(code->module, options, resolve_service, error);
    if (kernel)
        perf_map_add(kernel, code->module->functions.items[0]->name, options);
    return kernel;
}

static KernelVariant *find_variant(KernelCode *code, const JitOptions *options) {
    KernelVariant *variant = code->variants;
    while (variant && memcmp(&variant->options, options, sizeof *options))
        variant = variant->next;
    return variant;
}

static KernelVariant *add_variant(KernelCode *code, const JitOptions *options, Error *error) {
    pthread_mutex_lock(&code->lock);
    KernelVariant *variant = find_variant(code, options);
    const JitKernel *kernel = variant ? NULL : compile(code, *options, error);
    if (kernel) {
        variant = heap_allocate(sizeof *variant);
        *variant = (KernelVariant){code, *options, kernel, .next = code->variants};
        variant->forms[kernel->layout.is_general ? JIT_FORM_GENERAL : JIT_FORM_FIRST] = kernel;
        if (kernel->layout.offers_scalar)
            contest_begin(variant);
        code->variants = variant;
    }
    pthread_mutex_unlock(&code->lock);
    return variant;
}

bool grid_prepare(Grid *grid, Error *error) {
    const uint32_t *size = grid->block_size;
    JitOptions options = {
        .block_size = {size[0], size[1], size[2]},
        .careful = grid->careful || grid->grid_size[0] > ir_narrow_grid_limit(size[0]),
        /* Only there does the scheduler choose the order of the warps. */
        .form = schedule_is_random ? JIT_FORM_GENERAL : JIT_FORM_FIRST,
    };
    grid->variant = find_variant(grid->code, &options);
    if (!grid->variant && !(grid->variant = add_variant(grid->code, &options, error)))
        return false;
    const JitLayout *layout = &grid->variant->first->layout;
    grid->may_yield = layout->polls;
    grid->block_cost = layout->cost * grid_warps_per_block(grid);
    return true;
}

const JitKernel *variant_form(KernelVariant *variant, JitForm form) {
    if (variant->forms[form])
        return variant->forms[form];
    JitOptions options = variant->options;
    options.form = (uint16_t)form;
    Error error = {0};
    pthread_mutex_lock(&variant->code->lock);
    if (!variant->forms[form])
        variant->forms[form] = compile(variant->code, options, &error);
    pthread_mutex_unlock(&variant->code->lock);
    if (error.kind != ERROR_NONE)
        report("%s", error.message);
    return variant->forms[form];
}
