/* The whole way from a module to a callable kernel: memory, then the disk cache, then the compiler. */
#include "base/cache.h"
#include "base/float_state.h"
#include "jit/backend.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

enum { MAX_NAME_LENGTH = 160 };

/* A compiled kernel, as the cache holds it: a Head, the waits, the slots, and the object file. */
typedef struct {
    void *data;
    size_t size;
} Image;

typedef struct {
    JitLayout layout;
    JitBulk bulk;
} Head;

/* What a JitKernel is the first member of. */
typedef struct {
    JitKernel kernel;
    JitOptions options;
    uint64_t key[2];
    pthread_mutex_t lock; /* held while it is prepared or compiled */
    Image tables;         /* an image without an object file; empty until it is prepared */
    LLVMModuleRef draft;  /* from then until its first compilation */
} Entry;

typedef struct {
    Arena arena;
    const IrModule *module;
    JitResolver *resolver;
    const Target *target;
    bool optimize;
    Entry *entry;
    Error *error;
} Job;

#define DRAFT_NAME "kernel"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for the linker and these: */
static Arena entries_arena;
static Map entries; /* by key */

/* ---- Dumps ---- */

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

const char *jit_describe(Arena *arena, JitOptions options, JitTier tier) {
    static const char *const forms[] = {
        [JIT_FORM_FIRST] = "", [JIT_FORM_GENERAL] = ".general", [JIT_FORM_SCALAR] = ".scalar"};
    const uint32_t *size = options.block_size;
    static const char *const widths[] = {"", ".16", ".8"};
    const char *sizes = "";
    for (unsigned number = 0; number < IR_MAX_ARGUMENTS; number++)
        if (options.arguments[number].size)
            sizes = arena_format(arena, "%s%s%u", sizes,
                                 *sizes ? "," : ".sizes=", options.arguments[number].value);
    return arena_format(arena, "%ux%ux%u%s%s%s%s%s", size[0], size[1], size[2],
                        options.careful ? ".careful" : "", sizes, widths[options.narrowing],
                        forms[options.form], tier == JIT_TIER_QUICK ? ".quick" : "");
}

static FILE *open_stage(Job *job, JitTier tier, const char *stage) {
    const char *description = jit_describe(&job->arena, job->entry->options, tier);
    return jit_open_dump(job->module->functions.items[0]->name,
                         arena_format(&job->arena, "%s.%s", description, stage));
}

static void close_stage(FILE *stream) {
    if (stream)
        fclose(stream);
}

/* ---- Entries and images ---- */

static XXH128_hash_t make_key(Job *job, JitOptions options) {
    struct {
        uint64_t module[2];
        JitOptions options;
    } inputs = {.options = options};
    ir_hash(job->module, inputs.module);
    unsigned major = 0, minor = 0, patch = 0;
    LLVMGetVersion(&major, &minor, &patch);
    const char *compiler = arena_format(&job->arena, "%s %u.%u.%u %s %s %d", base_build_id(), major, minor,
                                        patch, job->target->cpu, job->target->features, job->optimize);
    return XXH3_128bits_withSeed(&inputs, sizeof inputs, XXH3_64bits(compiler, strlen(compiler)));
}

static Entry *find_entry(XXH128_hash_t key, JitOptions options) {
    pthread_mutex_lock(&lock);
    Entry *entry = map_get(&entries, &key, sizeof key);
    if (!entry) {
        entry = ARENA_NEW(&entries_arena, Entry, 1);
        *entry =
            (Entry){.options = options, .key = {key.low64, key.high64}, .lock = PTHREAD_MUTEX_INITIALIZER};
        map_put(&entries_arena, &entries, &key, sizeof key, entry);
    }
    pthread_mutex_unlock(&lock);
    return entry;
}

/* Each tier has a file of its own, so that no process replaces good code with worse. */
static const uint64_t *cache_key(Job *job, JitTier tier) {
    const uint64_t key[] = {job->entry->key[0], job->entry->key[1] + tier};
    return arena_copy(&job->arena, key, sizeof key);
}

static const char *symbol_name(Job *job, JitTier tier) {
    const uint64_t *key = cache_key(job, tier);
    return arena_format(&job->arena, "kernel_%016" PRIx64 "%016" PRIx64, key[0], key[1]);
}

static size_t tables_size(const Head *head) {
    return sizeof *head + head->layout.wait_count * sizeof(JitWait) +
           head->layout.slot_count * sizeof(JitSlot);
}

static const Head *pack_tables(Arena *arena, const Description *description, JitBulk bulk) {
    Head head = {description->layout, bulk};
    void *tables = arena_allocate(arena, tables_size(&head));
    char *next = mempcpy(tables, &head, sizeof head);
    if (description->waits.count)
        next = mempcpy(next, description->waits.items, description->waits.count * sizeof(JitWait));
    if (description->slots.count)
        memcpy(next, description->slots.items, description->slots.count * sizeof(JitSlot));
    return tables;
}

static void adopt_tables(Entry *entry, const Head *head) {
    if (entry->tables.data)
        return;
    pthread_mutex_lock(&lock);
    entry->tables = (Image){arena_copy(&entries_arena, head, tables_size(head)), tables_size(head)};
    pthread_mutex_unlock(&lock);
    entry->kernel.layout = head->layout;
    entry->kernel.bulk = head->bulk;
    entry->kernel.waits = (const void *)((const Head *)entry->tables.data + 1);
    entry->kernel.slots = (const void *)(entry->kernel.waits + head->layout.wait_count);
}

static Image pack_image(Arena *arena, Image tables, LLVMMemoryBufferRef object) {
    Image image = {.size = tables.size + LLVMGetBufferSize(object)};
    image.data = arena_allocate(arena, image.size);
    memcpy(mempcpy(image.data, tables.data, tables.size), LLVMGetBufferStart(object),
           LLVMGetBufferSize(object));
    return image;
}

/* Code of a lower tier stays, since some thread may be running it. */
static bool load_image(Job *job, Image image, JitTier tier) {
    size_t tables = tables_size(image.data);
    pthread_mutex_lock(&lock);
    Function function = load_object((char *)image.data + tables, image.size - tables, symbol_name(job, tier),
                                    job->resolver, job->error);
    pthread_mutex_unlock(&lock);
    if (!function.entry)
        return false;
    adopt_tables(job->entry, image.data);
    JitKernel *kernel = &job->entry->kernel;
    kernel->code_size = function.size;
    kernel->entry = function.entry;
    kernel->tier = tier;
    return true;
}

static bool load_from_cache(Job *job, JitTier tier) {
    Image image = {0};
    return (!jit_fixed_tier() || jit_fixed_tier() == tier) && !setting_text(SETTING_DUMP) &&
           cache_load(&job->arena, cache_key(job, tier), &image.data, &image.size) &&
           load_image(job, image, tier);
}

/* ---- Compiling ---- */

static IrModule *run_passes(Job *job) {
    FILE *log = open_stage(job, JIT_TIER_NONE, "passes.ir");
    IrModule *module =
        prepare_module(job->module, job->target, job->entry->options, job->optimize, log, job->error);
    close_stage(log);
    FILE *dump = module ? open_stage(job, JIT_TIER_NONE, "ir") : NULL;
    if (dump)
        ir_print(dump, module);
    close_stage(dump);
    return module;
}

static uint32_t count_instructions(LLVMValueRef function) {
    uint32_t count = 0;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef value = LLVMGetFirstInstruction(block); value;
             value = LLVMGetNextInstruction(value))
            count++;
    return count;
}

static bool make_draft(Job *job) {
    IrModule *module = run_passes(job);
    if (!module)
        return false;
    Entry *entry = job->entry;
    entry->draft = LLVMModuleCreateWithNameInContext(DRAFT_NAME, LLVMContextCreate());
    Description description =
        emit_kernel(&job->arena, entry->draft, DRAFT_NAME, module, job->target, entry->options);
    JitBulk bulk = {count_instructions(LLVMGetNamedFunction(entry->draft, DRAFT_NAME)),
                    loops_may_run_long(&job->arena, module->functions.items[0])};
    adopt_tables(entry, pack_tables(&job->arena, &description, bulk));
    ir_module_destroy(module);
    return true;
}

static void drop_draft(Entry *entry) {
    if (entry->draft)
        LLVMContextDispose(LLVMGetModuleContext(entry->draft));
    entry->draft = NULL;
}

static bool compile_draft(Job *job, JitTier tier) {
    Entry *entry = job->entry;
    const char *symbol = symbol_name(job, tier);
    LLVMSetValueName2(LLVMGetNamedFunction(entry->draft, DRAFT_NAME), symbol, strlen(symbol));
    FILE *llvm_dump = open_stage(job, tier, "ll"), *assembly_dump = open_stage(job, tier, "s");
    LLVMMemoryBufferRef object =
        generate_object(entry->draft, job->target, tier, job->optimize, llvm_dump, assembly_dump, job->error);
    close_stage(llvm_dump);
    close_stage(assembly_dump);
    if (!object)
        return false;
    Image image = pack_image(&job->arena, entry->tables, object);
    LLVMDisposeMemoryBuffer(object);
    cache_store(cache_key(job, tier), image.data, image.size);
    return load_image(job, image, tier);
}

static JitTier fixed_tier;

/* A dump is for reading the code that matters. */
static void read_fixed_tier(void) {
    const char *text = setting_text(SETTING_TIER);
    if (text && !strcmp(text, "quick"))
        fixed_tier = JIT_TIER_QUICK;
    else if ((text && !strcmp(text, "optimized")) || setting_text(SETTING_DUMP))
        fixed_tier = JIT_TIER_OPTIMIZED;
    else if (text && strcmp(text, "auto") != 0)
        report("DRYWARP_TIER must be auto, quick or optimized, not '%s'; using the default", text);
}

JitTier jit_fixed_tier(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_fixed_tier);
    return fixed_tier;
}

static Job create_job(const IrModule *module, JitResolver *resolver, Error *error) {
    return (Job){.module = module,
                 .resolver = resolver,
                 .target = target_get(error),
                 .optimize = setting_number(SETTING_OPTIMIZE, 1) != 0,
                 .error = error};
}

const JitKernel *jit_prepare(const IrModule *module, JitOptions options, JitResolver *resolver,
                             Error *error) {
    Job job = create_job(module, resolver, error);
    if (!job.target)
        return NULL;
    fenv_t theirs = float_state_reset();
    Entry *entry = job.entry = find_entry(make_key(&job, options), options);
    pthread_mutex_lock(&entry->lock);
    bool is_prepared = entry->tables.data || load_from_cache(&job, JIT_TIER_OPTIMIZED) ||
                       load_from_cache(&job, JIT_TIER_QUICK) ||
                       (error->kind == ERROR_NONE && make_draft(&job));
    pthread_mutex_unlock(&entry->lock);
    arena_release(&job.arena);
    fesetenv(&theirs);
    return is_prepared ? &entry->kernel : NULL;
}

bool jit_compile(const JitKernel *kernel, const IrModule *module, JitTier tier, JitResolver *resolver,
                 Error *error) {
    Job job = create_job(module, resolver, error);
    fenv_t theirs = float_state_reset();
    Entry *entry = job.entry = (Entry *)kernel;
    pthread_mutex_lock(&entry->lock);
    bool has_tier =
        kernel->tier >= tier || load_from_cache(&job, tier) ||
        (error->kind == ERROR_NONE && (entry->draft || make_draft(&job)) && compile_draft(&job, tier));
    drop_draft(entry);
    pthread_mutex_unlock(&entry->lock);
    arena_release(&job.arena);
    fesetenv(&theirs);
    return has_tier;
}
