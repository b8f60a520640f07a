/* The whole way from a module to a callable kernel: memory, then the disk cache, then the compiler. */
#include "base/cache.h"
#include "base/float_state.h"
#include "ir/passes/passes.h"
#include "jit/backend.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

enum { MAX_NAME_LENGTH = 160 };

/* A compiled kernel, as the cache holds it: a JitLayout, the waits, the slots, and the object file. */
typedef struct {
    void *data;
    size_t size;
} Image;

typedef struct {
    Arena arena;
    const IrModule *module;
    JitOptions options;
    const Target *target;
    bool optimize;
    uint64_t key[2];
    const char *symbol;
    Error *error;
} Job;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Arena loaded_arena;
static Map loaded; /* from keys to kernels */

FILE *jit_open_dump(const char *kernel, const char *suffix) {
    const char *folder = setting_text(SETTING_DUMP);
    if (!folder)
        return NULL;
    Arena arena = {0};
    size_t length = strlen(kernel);
    if (length > MAX_NAME_LENGTH)
        kernel =
            arena_format(&arena, "%.*s-%016" PRIx64, MAX_NAME_LENGTH, kernel, XXH3_64bits(kernel, length));
    const char *path = arena_format(&arena, "%s/%s.%s", folder, kernel, suffix);
    mkdir(folder, 0777);
    FILE *stream = fopen(path, "we");
    if (!stream)
        report("cannot write %s: %s", path, strerror(errno));
    arena_release(&arena);
    return stream;
}

const char *jit_describe(Arena *arena, JitOptions options) {
    static const char *const forms[] = {
        [JIT_FORM_FIRST] = "", [JIT_FORM_GENERAL] = ".general", [JIT_FORM_SCALAR] = ".scalar"};
    const uint32_t *size = options.block_size;
    return arena_format(arena, "%ux%ux%u%s%s", size[0], size[1], size[2], options.careful ? ".careful" : "",
                        forms[options.form]);
}

static FILE *open_stage(Job *job, const char *stage) {
    return jit_open_dump(job->module->functions.items[0]->name,
                         arena_format(&job->arena, "%s.%s", jit_describe(&job->arena, job->options), stage));
}

static void close_stage(FILE *stream) {
    if (stream)
        fclose(stream);
}

static void make_key(Job *job) {
    struct {
        uint64_t module[2];
        JitOptions options;
    } inputs = {.options = job->options};
    ir_hash(job->module, inputs.module);
    unsigned major = 0, minor = 0, patch = 0;
    LLVMGetVersion(&major, &minor, &patch);
    const char *compiler = arena_format(&job->arena, "%s %u.%u.%u %s %s %d", base_build_id(), major, minor,
                                        patch, job->target->cpu, job->target->features, job->optimize);
    XXH128_hash_t hash =
        XXH3_128bits_withSeed(&inputs, sizeof inputs, XXH3_64bits(compiler, strlen(compiler)));
    job->key[0] = hash.low64;
    job->key[1] = hash.high64;
    job->symbol = arena_format(&job->arena, "kernel_%016" PRIx64 "%016" PRIx64, job->key[0], job->key[1]);
}

static size_t tables_size(const JitLayout *layout) {
    return sizeof *layout + layout->wait_count * sizeof(JitWait) + layout->slot_count * sizeof(JitSlot);
}

static Image pack_image(Arena *arena, const Description *description, LLVMMemoryBufferRef object) {
    Image image = {.size = tables_size(&description->layout) + LLVMGetBufferSize(object)};
    image.data = arena_allocate(arena, image.size);
    char *next = mempcpy(image.data, &description->layout, sizeof description->layout);
    if (description->waits.count)
        next = mempcpy(next, description->waits.items, description->waits.count * sizeof(JitWait));
    if (description->slots.count)
        next = mempcpy(next, description->slots.items, description->slots.count * sizeof(JitSlot));
    memcpy(next, LLVMGetBufferStart(object), LLVMGetBufferSize(object));
    return image;
}

static IrModule *run_passes(Job *job) {
    IrModule *module = ir_module_clone(job->module);
    memcpy(module->block_size, job->options.block_size, sizeof module->block_size);
    module->has_narrow_grid = !job->options.careful;
    module->lanes = !job->optimize                         ? IR_LANES_VARYING
                    : job->options.form == JIT_FORM_SCALAR ? IR_LANES_SINGLE
                                                           : IR_LANES_SHAPED;
    module->may_flush &= job->optimize && JIT_HAS_FLUSH_MODE;
    FILE *log = open_stage(job, "passes.ir");
    bool succeeded = ir_run_pipeline(module, log, job->error);
    close_stage(log);
    FILE *dump = open_stage(job, "ir");
    if (dump)
        ir_print(dump, module);
    close_stage(dump);
    if (succeeded)
        return module;
    ir_module_destroy(module);
    return NULL;
}

static Image build_image(Job *job) {
    IrModule *module = run_passes(job);
    if (!module)
        return (Image){0};
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef output = LLVMModuleCreateWithNameInContext("kernel", context);

    Description description =
        emit_kernel(&job->arena, output, job->symbol, module, job->target, job->options);
    ir_module_destroy(module);

    FILE *llvm_dump = open_stage(job, "ll"), *assembly_dump = open_stage(job, "s");
    LLVMMemoryBufferRef object =
        generate_object(output, job->target, job->optimize, llvm_dump, assembly_dump, job->error);
    close_stage(llvm_dump);
    close_stage(assembly_dump);
    LLVMContextDispose(context);
    if (!object)
        return (Image){0};
    Image image = pack_image(&job->arena, &description, object);
    LLVMDisposeMemoryBuffer(object);
    return image;
}

/* With no image, only looks for the kernel: another thread may have loaded it in the meantime, too. */
static const JitKernel *find_or_load(const Job *job, Image image, JitResolver *resolver) {
    pthread_mutex_lock(&lock);
    JitKernel *kernel = map_get(&loaded, job->key, sizeof job->key);
    size_t tables = !kernel && image.data ? tables_size(image.data) : 0;
    Function function = tables ? load_object((char *)image.data + tables, image.size - tables, job->symbol,
                                             resolver, job->error)
                               : (Function){0};
    if (function.entry) {
        const JitLayout *layout = arena_copy(&loaded_arena, image.data, tables);
        const JitWait *waits = (const void *)(layout + 1);
        kernel = ARENA_NEW(&loaded_arena, JitKernel, 1);
        *kernel = (JitKernel){function.entry, function.size, *layout, waits,
                              (const void *)(waits + layout->wait_count)};
        map_put(&loaded_arena, &loaded, job->key, sizeof job->key, kernel);
    }
    pthread_mutex_unlock(&lock);
    return kernel;
}

const JitKernel *jit_compile(const IrModule *module, JitOptions options, JitResolver *resolver,
                             Error *error) {
    Job job = {.module = module, .options = options, .target = target_get(error), .error = error};
    if (!job.target)
        return NULL;
    fenv_t theirs = float_state_reset();
    job.optimize = setting_number(SETTING_OPTIMIZE, 1) != 0;
    make_key(&job);
    Image image = {0};
    const JitKernel *kernel = find_or_load(&job, image, resolver);
    if (!kernel &&
        (setting_text(SETTING_DUMP) || !cache_load(&job.arena, job.key, &image.data, &image.size))) {
        image = build_image(&job);
        if (image.data)
            cache_store(job.key, image.data, image.size);
    }
    if (image.data)
        kernel = find_or_load(&job, image, resolver);
    arena_release(&job.arena);
    fesetenv(&theirs);
    return kernel;
}
