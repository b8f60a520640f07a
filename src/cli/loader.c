/* Points the dynamic loader at our libraries.
 *
 * LD_LIBRARY_PATH serves scripts, child processes and dlopen, but loses to a program's DT_RPATH. So those
 * of them that the program itself needs are also preloaded. */
#include "cli/cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* What the loader cuts its lists at, or expands; it has no way to quote them. */
#define LOADER_SYNTAX " :;$"

static const char *needed_library(const ElfFacts *program, const char *prefix) {
    for (uint32_t i = 0; i < program->libraries.count; i++)
        if (starts_with(program->libraries.items[i], prefix))
            return program->libraries.items[i];
    return NULL;
}

/* A program that registers device code without importing the function for it holds a runtime of its own.
 * One that uses the driver may never call that runtime, so our libcuda judges it later. */
bool has_static_runtime(const ElfFacts *program) {
    return program->has_fat_binary && !program->imports.count && !needed_library(program, "libcuda.so") &&
           !needed_library(program, "libcudart.so");
}

const char *private_path(Context *context, const char *key) {
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent == '/' && !strpbrk(parent, LOADER_SYNTAX) ? parent : "/tmp";
    const char *links = arena_format(context->arena, "%s/drywarp-links-%u", parent, geteuid());
    struct stat status;
    if ((mkdir(links, 0700) != 0 && errno != EEXIST) || lstat(links, &status) != 0) {
        system_failure(context, "make the folder", links);
        return NULL;
    }
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH)) {
        error_set(context->error, ERROR_SYSTEM, "others can write to '%s'; remove it, or set TMPDIR", links);
        return NULL;
    }
    unsigned long long hash = XXH3_64bits(key, strlen(key));
    return arena_format(context->arena, "%s/%016llx", links, hash);
}

bool ensure_link(Context *context, const char *target, const char *link) {
    return symlink(target, link) == 0 || errno == EEXIST || system_failure(context, "make the link", link);
}

const char *plain_name(Context *context, const char *folder) {
    if (!strpbrk(folder, LOADER_SYNTAX))
        return folder;
    const char *link = private_path(context, folder);
    return link && ensure_link(context, folder, link) ? link : NULL;
}

void prepend(Arena *arena, const char *variable, const char *item) {
    const char *others = getenv(variable), *start = arena_format(arena, "%s:", item);
    if (!others || !*others)
        setenv(variable, item, true);
    else if (!starts_with(arena_format(arena, "%s:", others), start))
        setenv(variable, arena_format(arena, "%s%s", start, others), true);
}

/* After the user's own preloads, which may wrap the runtime's functions. */
static void add_preload(Arena *arena, const char *library) {
    const char *others = getenv("LD_PRELOAD");
    if (others && strstr(arena_format(arena, ":%s:", others), arena_format(arena, ":%s:", library)))
        return;
    setenv("LD_PRELOAD", others && *others ? arena_format(arena, "%s:%s", others, library) : library, true);
}

/* For programs that compile kernels as they run: a cubin holds its PTX only if it is built with -lineinfo. */
static void keep_ptx_in_cubins(Arena *arena, const char *folder) {
    const char *flags = getenv("NVCC_APPEND_FLAGS");
    if (!flags || !strstr(flags, "-lineinfo"))
        setenv("NVCC_APPEND_FLAGS", arena_format(arena, "%s" LINE_INFO_FLAG, flags ? flags : ""), true);
    add_preload(arena, arena_format(arena, "%s/libdrywarp_compilers.so", folder));
    /* That library replaces none of AddressSanitizer's functions, so it may come first in any child. */
    prepend(arena, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

static void preload_needed(Arena *arena, const char *folder, const ElfFacts *program) {
    /* AddressSanitizer refuses to start unless it is the first library. */
    const char *sanitizer = needed_library(program, "libasan.so");
    for (uint32_t i = 0; i < program->libraries.count; i++) {
        const char *library = arena_format(arena, "%s/%s", folder, program->libraries.items[i]);
        if (access(library, R_OK) != 0)
            continue;
        if (sanitizer)
            prepend(arena, "LD_PRELOAD", sanitizer);
        add_preload(arena, library);
    }
}

bool prepare_loader(Context *context, const char *name, const ElfFacts *program) {
    if (has_static_runtime(program))
        return error_set(
            context->error, ERROR_UNSUPPORTED,
            "'%s' is linked with NVIDIA's static CUDA runtime, which needs a real GPU; relink it "
            "with 'nvcc -cudart shared', or build it under 'drywarp build'",
            name);
    const char *folder = plain_name(context, context->installation.libraries);
    if (!folder)
        return false;
    prepend(context->arena, "LD_LIBRARY_PATH", folder);
    keep_ptx_in_cubins(context->arena, folder);

    const char *runtime = needed_library(program, "libcudart.so");
    if (runtime && access(arena_format(context->arena, "%s/%s", folder, runtime), R_OK) != 0)
        return error_set(context->error, ERROR_UNSUPPORTED,
                         "'%s' needs %s, which is not in '%s'; rebuild it with CUDA 13 or with 'drywarp cc'",
                         name, runtime, context->installation.libraries);
    preload_needed(context->arena, folder, program);
    return true;
}
