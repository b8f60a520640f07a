/* A kernel's compiled variants, and the choice of their tier.
 *
 * The quick tier takes about half the time to compile, and twice the time to run. A launch gets it only where
 * its size shows that the loss is slight. The first larger launch waits for the optimised tier, and a kernel
 * that has run long enough in small ones gets it in the background. */
#include "device/block.h"
#include "device/compilers.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* In JitBulk's instructions, from which on the optimised tier takes about a fifth of a second: */
    HUGE_KERNEL = 6000,
    /* The most warps of a launch in the quick tier. Running them takes a hundredth of what was saved. */
    QUICK_WARPS = 128,
    QUICK_WARPS_OF_HUGE = 512,
    /* In the quick tier, for each instruction, before a kernel is hot; optimising takes twenty times as long.
     */
    HOT_NANOSECONDS = 2000,
};

struct KernelCode {
    IrModule *module;
    pthread_mutex_t lock; /* held while a variant or a form is added */
    KernelVariant *_Atomic variants;
    _Atomic unsigned task_count;
};

KernelCode *kernel_code_create(IrModule *module) {
    KernelCode *code = heap_allocate(sizeof *code);
    code->module = module;
    code->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    return code;
}

bool kernel_code_is_busy(const KernelCode *code) {
    return code->task_count;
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

/* ---- Forms ---- */

static JitOptions general_options(const KernelVariant *variant) {
    JitOptions options = variant->options;
    options.form = JIT_FORM_GENERAL;
    return options;
}

static const JitKernel *prepare(const KernelCode *code, JitOptions options, Error *error) {
    const JitKernel *kernel = jit_prepare(code->module, options, resolve_service, error);
    if (kernel && kernel->tier)
        perf_map_add(kernel, code->module->functions.items[0]->name, options);
    return kernel;
}

static bool compile(const KernelCode *code, const JitKernel *kernel, JitOptions options, JitTier tier,
                    Error *error) {
    if (kernel->tier >= tier)
        return true;
    if (!jit_compile(kernel, code->module, tier, resolve_service, error))
        return false;
    perf_map_add(kernel, code->module->functions.items[0]->name, options);
    return true;
}

const JitKernel *variant_general(KernelVariant *variant) {
    if (variant->general)
        return variant->general;
    Error error = {0};
    pthread_mutex_lock(&variant->code->lock);
    JitOptions options = general_options(variant);
    const JitKernel *kernel = variant->general ? NULL : prepare(variant->code, options, &error);
    if (kernel && compile(variant->code, kernel, options, variant->wanted, &error))
        variant->general = kernel;
    pthread_mutex_unlock(&variant->code->lock);
    if (error.kind != ERROR_NONE)
        report("%s", error.message);
    return variant->general;
}

/* ---- Tiers ---- */

static bool raise_tier(_Atomic JitTier *variable, JitTier tier) {
    for (JitTier old = *variable; old < tier;)
        if (atomic_compare_exchange_weak(variable, &old, tier))
            return true;
    return false;
}

static void bring_to_wanted_tier(void *argument) {
    KernelVariant *variant = argument;
    KernelCode *code = variant->code;
    JitTier tier = variant->wanted;
    Error error = {0};
    bool is_compiled = compile(code, variant->first, variant->options, tier, &error);
    /* A form that is added after this has the tier from the start. */
    pthread_mutex_lock(&code->lock);
    const JitKernel *general = variant->general;
    pthread_mutex_unlock(&code->lock);
    if (is_compiled && general && general != variant->first)
        is_compiled = compile(code, general, general_options(variant), tier, &error);
    if (!is_compiled && !atomic_exchange(&variant->has_failed, true))
        report("%s", error.message);
    raise_tier(&variant->tier, tier);
    code->task_count--;
}

static void request_tier(KernelVariant *variant, JitTier tier, CompileUrgency urgency) {
    if (!raise_tier(&variant->wanted, tier))
        return;
    variant->code->task_count++;
    compilers_run(bring_to_wanted_tier, variant, urgency);
}

/* A block keeps its tier until it returns to the scheduler. */
static JitTier choose_tier(const Grid *grid) {
    if (jit_fixed_tier())
        return jit_fixed_tier();
    JitBulk bulk = grid->variant->first->bulk;
    uint64_t limit = bulk.may_run_long                  ? 0
                     : bulk.instructions >= HUGE_KERNEL ? QUICK_WARPS_OF_HUGE
                                                        : QUICK_WARPS;
    uint64_t blocks = (uint64_t)grid->grid_size[0] * grid->grid_size[1] * grid->grid_size[2];
    return blocks <= limit / grid_warps_per_block(grid) ? JIT_TIER_QUICK : JIT_TIER_OPTIMIZED;
}

void variant_add_quick_time(KernelVariant *variant, uint64_t nanoseconds) {
    uint64_t hot = (uint64_t)variant->first->bulk.instructions * HOT_NANOSECONDS;
    if (variant->wanted == JIT_TIER_QUICK && !jit_fixed_tier() && (variant->quick_time += nanoseconds) >= hot)
        request_tier(variant, JIT_TIER_OPTIMIZED, COMPILE_IN_BACKGROUND);
}

/* ---- Variants ---- */

static KernelVariant *find_variant(KernelCode *code, const JitOptions *options) {
    KernelVariant *variant = code->variants;
    while (variant && memcmp(&variant->options, options, sizeof *options))
        variant = variant->next;
    return variant;
}

/* With the parameters of a launch, the variant gets a contest before others can find it. */
static KernelVariant *add_variant(KernelCode *code, const JitOptions *options, const void *parameters,
                                  Error *error) {
    pthread_mutex_lock(&code->lock);
    KernelVariant *variant = find_variant(code, options);
    const JitKernel *kernel = variant ? NULL : prepare(code, *options, error);
    if (kernel) {
        variant = heap_allocate(sizeof *variant);
        *variant = (KernelVariant){code, *options, kernel};
        variant->general = kernel->layout.is_general ? kernel : NULL;
        variant->wanted = variant->tier = kernel->tier;
        if (parameters)
            contest_begin(variant, parameters);
        variant->next = code->variants;
        code->variants = variant;
    }
    pthread_mutex_unlock(&code->lock);
    return variant;
}

KernelVariant *variant_sibling(KernelVariant *variant, JitOptions options, bool waits) {
    if (!memcmp(&variant->options, &options, sizeof options))
        return variant;
    Error error = {0};
    KernelVariant *sibling = add_variant(variant->code, &options, NULL, &error);
    JitTier tier = jit_fixed_tier() ? jit_fixed_tier() : JIT_TIER_OPTIMIZED;
    if (sibling && !waits)
        request_tier(sibling, tier, COMPILE_IN_BACKGROUND);
    else if (sibling && compile(sibling->code, sibling->first, options, tier, &error))
        sibling->wanted = sibling->tier = tier;
    if (error.kind == ERROR_NONE)
        return sibling;
    report("%s", error.message);
    return NULL;
}

/* A virtual machine is told the size of a cache that it shares with many others. */
static uint64_t streaming_threshold(void) {
    enum { LARGEST_SHARE = 48 << 20 };
    static _Atomic uint64_t threshold;
    if (!threshold) {
        long size = sysconf(_SC_LEVEL3_CACHE_SIZE);
        threshold = smaller(size > 0 ? (uint64_t)size / 3 * 2 : LARGEST_SHARE, LARGEST_SHARE);
    }
    return threshold;
}

static bool chooses_width(void) {
    static _Atomic enum { UNKNOWN, CHOOSES, IS_FIXED } state;
    if (state == UNKNOWN)
        state = setting_text(SETTING_LANES) ? IS_FIXED : CHOOSES;
    return state == CHOOSES;
}

bool grid_prepare(Grid *grid, Error *error) {
    const uint32_t *size = grid->block_size;
    JitOptions options = {
        .block_size = {size[0], size[1], size[2]},
        .careful = grid->careful || grid->grid_size[0] > ir_narrow_grid_limit(size[0]),
        .chooses_width = chooses_width(),
        /* Only there does the scheduler choose the order of the warps. */
        .form = schedule_is_random ? JIT_FORM_GENERAL : JIT_FORM_FIRST,
    };
    grid->variant = find_variant(grid->code, &options);
    if (!grid->variant && !(grid->variant = add_variant(grid->code, &options, grid->parameters, error)))
        return false;
    const JitLayout *layout = &grid->variant->first->layout;
    contest_note_launch(grid->variant, grid->parameters);
    double threads =
        (double)grid->grid_size[0] * grid->grid_size[1] * grid->grid_size[2] * size[0] * size[1] * size[2];
    double steps = (double)argument_value(layout->stride_bound, grid->parameters);
    grid->streams =
        fmax(threads * layout->thread_bytes, steps * layout->stride_bytes) >= (double)streaming_threshold();
    grid->may_yield = layout->polls;
    grid->block_cost = layout->cost * grid_warps_per_block(grid);
    /* A hot kernel's next launch waits too: it may be the one that a benchmark times. */
    grid->tier = larger(choose_tier(grid), grid->variant->wanted);
    request_tier(grid->variant, grid->tier, COMPILE_FOR_LAUNCH);
    return true;
}

bool grid_awaits_code(const Grid *grid) {
    return grid->variant->tier < grid->tier;
}
