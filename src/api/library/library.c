/* A library's way to the core. */
#include "api/library/library.h"
#include "api/fronts/front.h"
#include "api/library/table.h"

#include <dlfcn.h>

static const LibraryTable *core(void) {
    static _Atomic(const LibraryTable *) table;
    const LibraryTable *loaded = table;
    return loaded ? loaded : (table = load_core("library"));
}

cudaError_t library_submit(cudaStream_t stream, Routine routine) {
    return core()->submit(stream, routine);
}

void *library_storage(const void *pointer) {
    return core()->storage((uintptr_t)pointer);
}

unsigned library_worker_count(void) {
    return core()->worker_count();
}

void library_call_failed(const char *function, unsigned status, const char *status_name, const char *cause) {
    core()->call_failed((EndedCall){function, status, status_name, cause});
}

int64_t library_annotate(Annotation annotation) {
    return core()->annotate(annotation);
}

uint64_t library_memory_used(int card) {
    return dlopen("libdrywarp.so", RTLD_LAZY | RTLD_NOLOAD) ? core()->memory_used(card) : 0;
}

void *library_open_dependency(const char *file, const char *package) {
    void *opened = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!opened)
        report("%s. Install the package %s.", dlerror(), package);
    return opened;
}

/* ---- The runtime's functions. The library's version script keeps them private. ---- */

#define IN_V12(...)
#define IN_V13(...) __VA_ARGS__
#define IN_ALL(...) __VA_ARGS__

#define FUNCTION_AS(name, body, versions, twin, needs, ...)                                                  \
    IN_##versions(EXPORT(name, cudaError_t, __VA_ARGS__) {                                                   \
        const RuntimeTable *runtime = core()->runtime;                                                       \
        cudaError_t error = runtime->enter(NEEDS_##needs, 13, false);                                        \
        return error ? error : runtime->name##_##versions(ARGUMENTS(__VA_ARGS__));                           \
    })
#define DIRECT(name, Result, ...)                                                                            \
    EXPORT(name, Result, __VA_ARGS__) {                                                                      \
        return core()->runtime->name(ARGUMENTS(__VA_ARGS__));                                                \
    }
#define MISSING(...)
#include "api/runtime/functions.def"
