/* Finds and starts the real tools behind our scripts. */
#include "cli/builds/builds.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ASKED_VARIABLE "DRYWARP_ASKED_NVCC"

bool is_our_script(const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) && (strstr(resolved, WRAPPERS) || strstr(resolved, STAND_IN_TOOLKIT));
}

static bool is_real_tool(const char *path) {
    return is_executable_file(path) && !is_our_script(path);
}

const char *find_real_tool(Arena *arena, const char *folders, const char *name) {
    char *rest = arena_format(arena, "%s", folders ? folders : "");
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *path = arena_format(arena, "%s/%s", folder, name);
        if (*folder && is_real_tool(path))
            return path;
    }
    return NULL;
}

/* In the order in which CMake looks. */
static const char *search_for_nvcc(Arena *arena) {
    const char *compiler = getenv("CUDACXX");
    if (compiler && ends_with(compiler, "/nvcc") && is_real_tool(compiler))
        return compiler;
    const char *nvcc = find_real_tool(arena, getenv("PATH"), "nvcc");
    const char *roots[] = {getenv("CUDA_PATH"), getenv("CUDA_HOME"), "/usr/local/cuda"};
    for (size_t i = 0; !nvcc && i < COUNT_OF(roots); i++)
        nvcc = find_real_tool(arena, roots[i], "bin/nvcc");
    return nvcc;
}

bool find_nvcc(Context *context, const char **nvcc) {
    const char *chosen = getenv(NVCC_VARIABLE);
    if (!chosen || !*chosen) {
        *nvcc = search_for_nvcc(context->arena);
        return true;
    }
    *nvcc = strcmp(chosen, "none") == 0 ? NULL : chosen;
    return !*nvcc || is_real_tool(chosen) ||
           error_set(context->error, ERROR_INVALID,
                     "--nvcc and " NVCC_VARIABLE " take 'none' or the path of NVIDIA's nvcc, not '%s'",
                     chosen);
}

/* The nvcc in PATH may be a script far from its toolkit, so we ask it. With no input it only talks. */
const char *ask_for_toolkit(Arena *arena, const char *nvcc) {
    static const char label[] = "#$ TOP=";
    const char *root = NULL;
    setenv(ASKED_VARIABLE, nvcc, true);
    /* NOLINTNEXTLINE(cert-env33-c): the command is a constant, and the shell does not split the path. */
    FILE *answer = popen("\"$" ASKED_VARIABLE "\" -v no-input 2>&1 </dev/null", "re");
    for (char line[PATH_MAX], path[PATH_MAX]; answer && fgets(line, sizeof line, answer);) {
        line[strcspn(line, "\n")] = 0;
        if (starts_with(line, label) && realpath(line + strlen(label), path))
            root = arena_format(arena, "%s", path);
    }
    unsetenv(ASKED_VARIABLE);
    if (answer)
        pclose(answer);
    return root;
}

bool become(Context *context, Words command) {
    words_add(context->arena, &command, NULL);
    execvp(command.items[0], (char **)command.items);
    return system_failure(context, "run", command.items[0]);
}
