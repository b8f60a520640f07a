/* Libraries: PTX that is read, placed in a context's memory and translated, each step only when it is needed.
 */
#include "device/internal.h"
#include "device/scheduler.h"
#include "jit/jit.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_PARAMETER_SIZE = 32764,
    ASSUMED_REGISTERS = 32, /* with so few, registers never limit occupancy */
};

/* A library in one context. */
typedef struct Module {
    Arena arena;
    Context *context;
    uint64_t *addresses;   /* of the variables */
    uint64_t *allocations; /* that hold them; 0 for managed ones, which belong to the library */
    Map kernels;           /* by name */
    SLIST_ENTRY(Module) link;
} Module;

/* What a program has set for a kernel in all contexts of a device. */
typedef struct {
    const PtxKernel *declaration;
    const Device *device;
    uint32_t max_dynamic_shared_size;
    int carveout;
    CachePreference cache_preference;
    ClusterSettings clusters;
} Settings;

struct Library {
    Arena arena;
    const void *fat_binary;
    PtxProgram *program;
    Map variables;     /* by name, to 1 + the index */
    uint64_t *managed; /* the allocations of managed variables, which all contexts share */
    uint32_t constant_size;
    Map registers;  /* by the name of a kernel, to its count in the cubin */
    Map translated; /* by name, to a LoadedKernel that has no context yet */
    LIST(Settings) settings;
    LIST(KernelCode *) codes;
    SLIST_HEAD(, Module) modules;
    bool is_destroyed;
    TAILQ_ENTRY(Library) link;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, Library) libraries = TAILQ_HEAD_INITIALIZER(libraries);
static _Atomic uint32_t destroyed_count;

Library *library_create(const void *fat_binary) {
    libraries_collect();
    Library *library = heap_allocate(sizeof *library);
    library->fat_binary = fat_binary;
    pthread_mutex_lock(&lock);
    TAILQ_INSERT_TAIL(&libraries, library, link);
    pthread_mutex_unlock(&lock);
    return library;
}

/* ---- Reading ---- */

Status library_explain_missing_ptx(const PtxImages *images, const Device *device, Error *error) {
    unsigned capability = device_capability(device);
    if (images->is_cubin)
        error_set(
            error, ERROR_UNSUPPORTED,
            "the cubin holds no PTX, and drywarp cannot run a GPU's machine code. Load PTX, or build the "
            "cubin with -lineinfo, which keeps the PTX in it.");
    else if (images->lowest_target && images->lowest_target <= capability)
        error_set(error, ERROR_UNSUPPORTED,
                  "its PTX is for the special features of compute_%u, which compute_%u lacks. Choose such a "
                  "card with --device, or rebuild with -arch=sm_%u.",
                  images->lowest_target, capability, capability);
    else if (images->lowest_target)
        error_set(error, ERROR_UNSUPPORTED,
                  "its PTX needs compute_%u, but the device is compute_%u. Rebuild with -arch=sm_%u. For "
                  "drywarp cc, set DRYWARP_DEVICE=%s.",
                  images->lowest_target, capability, capability, device->model.key);
    else
        error_set(error, ERROR_UNSUPPORTED,
                  "it was built without PTX, and drywarp cannot run a GPU's machine code. Rebuild with "
                  "-gencode arch=compute_%u,code=compute_%u (in CMake: CMAKE_CUDA_ARCHITECTURES=%u).",
                  capability, capability, capability);
    return STATUS_NO_IMAGE;
}

static Status link_program(Library *library, const PtxImages *images, const Device *device, Error *error) {
    if (!images->units.count)
        return library_explain_missing_ptx(images, device, error);
    library->program = ptx_program_create(images->units.items, images->units.count, error);
    if (!library->program)
        return STATUS_INVALID_PTX;
    uint32_t count = ptx_variable_count(library->program);
    library->managed = ARENA_NEW(&library->arena, uint64_t, count);
    ptx_read_register_counts(&library->arena, images->cubin, &library->registers);
    for (uint32_t i = 0; i < count; i++) {
        const PtxVariable *variable = ptx_variable(library->program, i);
        map_put(&library->arena, &library->variables, variable->name, strlen(variable->name),
                (void *)(i + (uintptr_t)1));
        if (variable->is_constant)
            library->constant_size =
                align_up(library->constant_size, larger(variable->alignment, 1)) + variable->size;
    }
    return STATUS_OK;
}

static Status read_program(Library *library, const Device *device, Error *error) {
    PtxImages images = {0};
    unsigned capability = device_capability(device);
    if (!ptx_read_fat_binary(&library->arena, library->fat_binary, SIZE_MAX, capability, &images, error))
        return STATUS_INVALID_PTX;
    return link_program(library, &images, device, error);
}

/* ---- Variables ---- */

static Status place_variable(Library *library, Module *module, uint32_t index) {
    const PtxVariable *variable = ptx_variable(library->program, index);
    uint64_t alignment = larger(variable->alignment, MEMORY_ALIGNMENT);
    uint64_t *start = variable->is_managed ? &library->managed[index] : &module->allocations[index];
    if (!*start) {
        Allocation allocation = {.size = larger(variable->size, 1) + alignment - MEMORY_ALIGNMENT,
                                 .kind = variable->is_managed ? MEMORY_MANAGED : MEMORY_DEVICE,
                                 .use = USE_VARIABLE,
                                 .context = variable->is_managed ? NULL : module->context};
        Status status = memory_allocate(&allocation);
        if (status)
            return status;
        *start = allocation.address;
        char *bytes = memory_storage(align_up(*start, alignment));
        memory_clear(&allocation);
        if (variable->initial_size)
            memcpy(bytes, variable->initial, variable->initial_size);
        allocation.address = align_up(*start, alignment);
        allocation.size = larger(variable->size, 1);
        HOOK(allocated, &allocation, NULL, variable->name);
    }
    module->addresses[index] = align_up(*start, alignment);
    return STATUS_OK;
}

static void relocate(const PtxVariable *variable, uint64_t address, const uint64_t *addresses) {
    for (uint32_t i = 0; i < variable->relocations.count; i++) {
        const PtxRelocation *relocation = &variable->relocations.items[i];
        uint64_t value = (addresses[relocation->variable] + relocation->addend) >> relocation->shift;
        memcpy(memory_storage(address + relocation->offset), &value, relocation->size);
    }
}

static void free_allocations(const Library *library, const uint64_t *allocations) {
    for (uint32_t i = 0; i < ptx_variable_count(library->program); i++)
        if (allocations[i])
            memory_free(allocations[i]);
}

/* ---- Modules ---- */

static void module_destroy(Library *library, Module *module) {
    SLIST_REMOVE(&library->modules, module, Module, link);
    free_allocations(library, module->allocations);
    arena_release(&module->arena);
    free(module);
}

static Module *module_in(const Library *library, const Context *context) {
    Module *module = SLIST_FIRST(&library->modules);
    while (module && module->context != context)
        module = SLIST_NEXT(module, link);
    return module;
}

static Status load_module(Library *library, Context *context, Module **loaded, Error *error) {
    *loaded = module_in(library, context);
    if (*loaded)
        return STATUS_OK;
    Status status = library->program ? STATUS_OK : read_program(library, context->device, error);
    if (status)
        return status;
    uint32_t count = ptx_variable_count(library->program);
    bool is_first = SLIST_EMPTY(&library->modules);
    Module *module = heap_allocate(sizeof *module);
    module->context = context;
    module->addresses = ARENA_NEW(&module->arena, uint64_t, count);
    module->allocations = ARENA_NEW(&module->arena, uint64_t, count);
    SLIST_INSERT_HEAD(&library->modules, module, link);
    for (uint32_t i = 0; !status && i < count; i++)
        status = place_variable(library, module, i);
    if (status) {
        module_destroy(library, module);
        return status;
    }
    for (uint32_t i = 0; i < count; i++)
        if (is_first || module->allocations[i])
            relocate(ptx_variable(library->program, i), module->addresses[i], module->addresses);
    *loaded = module;
    return STATUS_OK;
}

static Status find_variable(const Library *library, const Module *module, const char *name,
                            Allocation *variable) {
    uintptr_t number = (uintptr_t)map_get(&library->variables, name, strlen(name));
    if (!number)
        return STATUS_NOT_FOUND;
    memory_find(module->addresses[number - 1], variable);
    variable->address = module->addresses[number - 1];
    variable->size = ptx_variable(library->program, number - 1)->size;
    return STATUS_OK;
}

Status library_variable(Library *library, Context *context, const char *name, Allocation *variable,
                        Error *error) {
    Module *module = NULL;
    pthread_mutex_lock(&lock);
    Status status = load_module(library, context, &module, error);
    if (!status)
        status = find_variable(library, module, name, variable);
    pthread_mutex_unlock(&lock);
    return status;
}

/* ---- Kernels ---- */

static bool has_service(const char *name) {
    return service_find(name) || nested_has_function(name);
}

static bool calls_service(const IrModule *code, JitService *service) {
    for (uint32_t i = 0; i < code->functions.count; i++)
        IR_EACH_VALUE_IN (value, code->functions.items[i])
            if (value->op == IR_SERVICE && service_find(value->name) == service)
                return true;
    return false;
}

static uint32_t frame_size(const IrFunction *function) {
    uint32_t size = 0;
    for (uint32_t i = 0; i < function->slots.count; i++)
        size = align_up(size, larger(function->slots.items[i].alignment, 1)) + function->slots.items[i].size;
    return size;
}

static uint32_t register_count(const Library *library, const PtxKernel *declaration) {
    uintptr_t count = (uintptr_t)map_get(&library->registers, declaration->name, strlen(declaration->name));
    if (count)
        return count;
    return smaller(declaration->max_registers ? declaration->max_registers : UINT32_MAX, ASSUMED_REGISTERS);
}

static uint32_t thread_limit(const PtxKernel *declaration, const Context *context) {
    const uint32_t *required = declaration->required_size;
    uint32_t declared = required[0] ? required[0] * required[1] * required[2] : declaration->max_threads;
    return smaller(declared ? declared : UINT32_MAX,
                   context_attribute(context, ATTRIBUTE_MAX_THREADS_PER_BLOCK));
}

/* The whole file, so that the line numbers in the IR and in messages fit. */
static void dump_text(const PtxKernel *declaration) {
    FILE *stream = jit_open_dump(declaration->name, "ptx");
    if (!stream)
        return;
    fwrite(declaration->source.text, 1, strnlen(declaration->source.text, declaration->source.length),
           stream);
    fclose(stream);
}

static Status translate(Library *library, const char *name, LoadedKernel **translated, Error *error) {
    const PtxKernel *declaration = ptx_find_kernel(library->program, name);
    if (!declaration)
        return STATUS_NOT_FOUND;
    if (declaration->parameter_size > MAX_PARAMETER_SIZE) {
        error_set(error, ERROR_INVALID, "its parameters take %u bytes, and the limit is %d",
                  declaration->parameter_size, MAX_PARAMETER_SIZE);
        return STATUS_INVALID_PTX;
    }
    dump_text(declaration);
    IrModule *code = ptx_translate(library->program, declaration, has_service, hooks.instrument, error);
    if (!code)
        return STATUS_INVALID_PTX;
    if (!nested_bind_calls(code, error)) {
        ir_module_destroy(code);
        return STATUS_INVALID_PTX;
    }
    LoadedKernel *kernel = ARENA_NEW(&library->arena, LoadedKernel, 1);
    kernel->kernel = (Kernel){
        .name = declaration->name,
        .parameter_count = declaration->parameters.count,
        .parameter_size = declaration->parameter_size,
        .shared_size = code->shared_end - IR_SHARED_START,
        .constant_size = library->constant_size,
        .local_size = frame_size(code->functions.items[0]),
        .registers = register_count(library, declaration),
        .knows_registers = map_get(&library->registers, name, strlen(name)),
        .target = declaration->target,
        .needs_clusters = declaration->needs_clusters,
        .has_fixed_clusters = declaration->cluster_size[0],
        .carveout = -1,
    };
    for (int axis = 0; declaration->cluster_size[0] && axis < 3; axis++)
        kernel->kernel.clusters.size[axis] = larger(declaration->cluster_size[axis], 1);
    kernel->library = library;
    kernel->declaration = declaration;
    kernel->uses_heap = calls_service(code, heap_malloc);
    kernel->uses_printf = calls_service(code, service_vprintf);
    kernel->uses_runtime = calls_service(code, nested_service);
    if (hooks.instrument)
        kernel->kernel.note = hooks.instrument(code, declaration);
    kernel->code = kernel_code_create(code);
    LIST_PUSH(&library->arena, library->codes, kernel->code);
    map_put(&library->arena, &library->translated, name, strlen(name), kernel);
    *translated = kernel;
    return STATUS_OK;
}

static Settings *find_settings(const LoadedKernel *kernel) {
    const Library *library = kernel->library;
    for (uint32_t i = 0; i < library->settings.count; i++) {
        Settings *settings = &library->settings.items[i];
        if (settings->declaration == kernel->declaration &&
            settings->device == kernel->kernel.context->device)
            return settings;
    }
    return NULL;
}

static void apply_settings(LoadedKernel *kernel) {
    const Settings *settings = find_settings(kernel);
    if (!settings)
        return;
    kernel->kernel.max_dynamic_shared_size = settings->max_dynamic_shared_size;
    kernel->kernel.carveout = settings->carveout;
    kernel->kernel.clusters = settings->clusters;
    kernel->kernel.cache_preference = settings->cache_preference;
}

void kernel_spread_settings(const Kernel *kernel) {
    const LoadedKernel *loaded = kernel_loaded(kernel);
    Library *library = loaded->library;
    Settings settings = {loaded->declaration, kernel->context->device,  kernel->max_dynamic_shared_size,
                         kernel->carveout,    kernel->cache_preference, kernel->clusters};
    pthread_mutex_lock(&lock);
    Settings *known = find_settings(loaded);
    if (known)
        *known = settings;
    else
        LIST_PUSH(&library->arena, library->settings, settings);
    for (Module *module = SLIST_FIRST(&library->modules); module; module = SLIST_NEXT(module, link)) {
        LoadedKernel *other = map_get(&module->kernels, kernel->name, strlen(kernel->name));
        if (other && module->context->device == settings.device)
            apply_settings(other);
    }
    pthread_mutex_unlock(&lock);
}

static Status load_kernel(Library *library, Module *module, const char *name, Kernel **kernel, Error *error) {
    size_t length = strlen(name);
    *kernel = map_get(&module->kernels, name, length);
    if (*kernel)
        return STATUS_OK;
    LoadedKernel *translated = map_get(&library->translated, name, length);
    Status status = translated ? STATUS_OK : translate(library, name, &translated, error);
    if (status)
        return status;
    uint32_t shared_limit = context_attribute(module->context, ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
    if (translated->kernel.shared_size > shared_limit) {
        error_set(error, ERROR_INVALID,
                  "it declares %u bytes of shared memory, and the limit is %u. Use dynamic shared memory.",
                  translated->kernel.shared_size, shared_limit);
        return STATUS_INVALID_PTX;
    }
    LoadedKernel *loaded = arena_copy(&module->arena, translated, sizeof *loaded);
    loaded->symbols = module->addresses;
    loaded->kernel.context = module->context;
    loaded->kernel.max_threads =
        smaller(thread_limit(loaded->declaration, module->context), kernel_register_limit(&loaded->kernel));
    loaded->kernel.max_dynamic_shared_size = shared_limit - loaded->kernel.shared_size;
    apply_settings(loaded);
    *kernel = &loaded->kernel;
    map_put(&module->arena, &module->kernels, name, length, *kernel);
    return STATUS_OK;
}

Status library_kernel(Library *library, Context *context, const char *name, Kernel **kernel, Error *error) {
    Module *module = NULL;
    uint64_t start = scheduler_begin_compiling();
    pthread_mutex_lock(&lock);
    Status status = load_module(library, context, &module, error);
    if (!status)
        status = load_kernel(library, module, name, kernel, error);
    pthread_mutex_unlock(&lock);
    scheduler_end_compiling(start);
    return status;
}

Status library_kernel_at(Library *library, Context *context, uint64_t address, Kernel **kernel,
                         Error *error) {
    const PtxKernel *declaration = ptx_kernel_at(library->program, address);
    return declaration ? library_kernel(library, context, declaration->name, kernel, error)
                       : STATUS_NOT_FOUND;
}

static Status check_kernels(Library *library, Error *error) {
    uint32_t count = library_kernel_count(library), failures = 0;
    for (uint32_t i = 0; i < count; i++) {
        LoadedKernel *translated = NULL;
        Error found = {0};
        failures += translate(library, library_kernel_name(library, i), &translated, &found) != STATUS_OK;
        if (found.kind == ERROR_INVALID || failures == count) {
            error_set(error, found.kind, "%s", found.message);
            return STATUS_INVALID_PTX;
        }
    }
    return STATUS_OK;
}

/* Needs no lock, since no other thread knows the library yet. */
Status library_link(const PtxImages *images, const Device *device, Library **library, Error *error) {
    libraries_collect(); /* a program that loads and unloads in a loop may never wait for a whole context */
    *library = library_create(NULL);
    Arena *arena = &(*library)->arena;
    PtxImages copy = *images;
    copy.units.items = ARENA_NEW(arena, PtxText, images->units.count + 1);
    for (uint32_t i = 0; i < images->units.count; i++) {
        PtxText unit = images->units.items[i];
        copy.units.items[i] = (PtxText){arena_string(arena, unit.text, unit.length), unit.length};
    }
    const PtxText *grid_functions = grid_functions_for(images);
    if (grid_functions)
        copy.units.items[copy.units.count++] = *grid_functions;
    Status status = link_program(*library, &copy, device, error);
    unsigned unfit = status ? 0 : ptx_unfit_target((*library)->program, device_capability(device));
    if (unfit) {
        error_set(error, ERROR_INVALID, "PTX for sm_%u does not run on the device, which is sm_%u", unfit,
                  device_capability(device));
        status = STATUS_INVALID_PTX;
    }
    if (!status && images->is_text)
        status = check_kernels(*library, error);
    if (status)
        library_destroy(*library);
    return status;
}

uint32_t library_kernel_count(const Library *library) {
    return ptx_kernel_count(library->program);
}

const char *library_kernel_name(const Library *library, uint32_t index) {
    return ptx_kernel(library->program, index)->name;
}

void kernel_parameter(const Kernel *kernel, uint32_t index, size_t *offset, size_t *size) {
    PtxParameter parameter = kernel_loaded(kernel)->declaration->parameters.items[index];
    *offset = parameter.offset;
    *size = parameter.size;
}

void kernel_pack_arguments(const Kernel *kernel, void *const *arguments, void *parameters) {
    const PtxParameter *declared = kernel_loaded(kernel)->declaration->parameters.items;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        memcpy((char *)parameters + declared[i].offset, arguments[i], declared[i].size);
}

/* ---- Unloading ---- */

static bool is_unused(const Library *library) {
    for (uint32_t i = 0; i < library->codes.count; i++)
        if (kernel_code_is_busy(library->codes.items[i]))
            return false;
    bool is_idle = true;
    scheduler_lock();
    for (Module *module = SLIST_FIRST(&library->modules); module && is_idle;
         module = SLIST_NEXT(module, link))
        is_idle = scheduler_is_idle(module->context, ALL_STREAMS);
    scheduler_unlock();
    return is_idle;
}

static void library_free(Library *library) {
    while (!SLIST_EMPTY(&library->modules))
        module_destroy(library, SLIST_FIRST(&library->modules));
    for (uint32_t i = 0; i < library->codes.count; i++)
        kernel_code_destroy(library->codes.items[i]);
    if (library->program) {
        free_allocations(library, library->managed);
        ptx_program_destroy(library->program);
    }
    TAILQ_REMOVE(&libraries, library, link);
    destroyed_count--;
    arena_release(&library->arena);
    free(library);
}

void libraries_collect(void) {
    if (!destroyed_count)
        return;
    pthread_mutex_lock(&lock);
    for (Library *library = TAILQ_FIRST(&libraries), *next = NULL; library; library = next) {
        next = TAILQ_NEXT(library, link);
        if (library->is_destroyed && is_unused(library))
            library_free(library);
    }
    pthread_mutex_unlock(&lock);
}

/* A program destroys its libraries as it exits, perhaps under a kernel that never ends. Freeing them only at
 * the next synchronisation or load spares the exit both the wait and the work. */
void library_destroy(Library *library) {
    pthread_mutex_lock(&lock);
    library->is_destroyed = true;
    destroyed_count++;
    pthread_mutex_unlock(&lock);
}

void libraries_release_context(const Context *context) {
    pthread_mutex_lock(&lock);
    for (Library *library = TAILQ_FIRST(&libraries); library; library = TAILQ_NEXT(library, link)) {
        Module *module = module_in(library, context);
        if (module)
            module_destroy(library, module);
    }
    pthread_mutex_unlock(&lock);
}
