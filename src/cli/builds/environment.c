/* drywarp build and drywarp env: one set of variables, either given to a command or printed. */
#include "cli/builds/builds.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const SettingInfo nvcc_option = {
    NVCC_VARIABLE, "nvcc", "PATH",
    "build with this nvcc, or with 'none' for drywarp cc (default: nvcc if it is installed)"};

/* All that set_variables and prepare_loader may set. */
static const char *const variables[] = {
    NVCC_VARIABLE,  "NVCC",         "CUDACXX",       "CUDA_HOME",       "CUDA_PATH",  "PATH",
    "CPATH",        "LIBRARY_PATH", "COMPILER_PATH", "LD_LIBRARY_PATH", "LD_PRELOAD", "NVCC_APPEND_FLAGS",
    "ASAN_OPTIONS",
};

/* With the last two, a build that expects the toolkit in another place still finds its files. */
static void announce_toolkit(Arena *arena, const char *root) {
    setenv("CUDA_HOME", root, true);
    setenv("CUDA_PATH", root, true);
    prepend(arena, "CPATH", arena_format(arena, "%s/include", root));
    prepend(arena, "LIBRARY_PATH", arena_format(arena, "%s/lib64", root));
}

static void name_compiler(Arena *arena, const char *folder) {
    setenv("NVCC", arena_format(arena, "%s/nvcc", folder), true);
    setenv("CUDACXX", arena_format(arena, "%s/nvcc", folder), true);
}

/* Many builds take the folder above the nvcc in PATH for the toolkit. So that nvcc gets the company of links
 * to the real one's folders. */
static bool show_wrapper_in_toolkit(Context *context, const char *wrappers, const char *root) {
    static const char *const parts[] = {"include", "lib", "lib64", "nvvm", "targets"};
    Arena *arena = context->arena;
    const char *view = private_path(context, arena_format(arena, "%s:%s", wrappers, root));
    if (!view || (mkdir(view, 0700) != 0 && errno != EEXIST))
        return view && system_failure(context, "make the folder", view);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (!ensure_link(context, arena_format(arena, "%s/%s", root, parts[i]),
                         arena_format(arena, "%s/%s", view, parts[i])))
            return false;
    /* A real folder, so that bin/.. is the view. */
    const char *programs = arena_format(arena, "%s/bin", view);
    mkdir(programs, 0700);
    prepend(arena, "PATH", programs);
    static const char *const tools[] = {"nvcc", "nvidia-smi"};
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (!ensure_link(context, arena_format(arena, "%s/%s", wrappers, tools[i]),
                         arena_format(arena, "%s/%s", programs, tools[i])))
            return false;
    return true;
}

static bool use_nvcc(Context *context, const char *wrappers, const char *nvcc) {
    char path[PATH_MAX];
    if (!realpath(nvcc, path))
        return system_failure(context, "find", nvcc);
    /* The build may change its folder. */
    setenv(NVCC_VARIABLE, *nvcc == '/' ? nvcc : path, true);
    name_compiler(context->arena, wrappers);
    /* A toolkit that is spread over /usr names no folder, and needs no variables. */
    const char *root = ask_for_toolkit(context->arena, nvcc);
    if (root)
        announce_toolkit(context->arena, root);
    return show_wrapper_in_toolkit(context, wrappers, root ? root : dirname(dirname(path)));
}

static void use_stand_in(Arena *arena, const char *toolkit) {
    const char *programs = arena_format(arena, "%s/bin", toolkit);
    setenv(NVCC_VARIABLE, "none", true);
    name_compiler(arena, programs);
    announce_toolkit(arena, toolkit);
    prepend(arena, "PATH", programs);
}

/* Gives the folder of our linker, or NULL on an error. */
static const char *set_variables(Context *context) {
    Arena *arena = context->arena;
    const char *nvcc = NULL, *root = plain_name(context, context->installation.root);
    if (!root || !find_nvcc(context, &nvcc))
        return NULL;
    const char *wrappers = arena_format(arena, "%s" WRAPPERS, root);
    if (!nvcc)
        use_stand_in(arena, arena_format(arena, "%s" STAND_IN_TOOLKIT, root));
    else if (!use_nvcc(context, wrappers, nvcc))
        return NULL;
    /* GCC and clang look for the linker here first. */
    prepend(arena, "COMPILER_PATH", wrappers);
    return prepare_loader(context, "", &(ElfFacts){0}) ? wrappers : NULL;
}

/* ---- drywarp build ---- */

static const Usage build_usage = {
    "build",
    "Usage: drywarp build [OPTIONS] [--] COMMAND [ARGUMENTS]\n\n"
    "Runs an unchanged build, such as make, cmake, ninja or pip install, so that its programs run on "
    "drywarp.\n"
    "NVIDIA's nvcc is made to keep PTX and link the shared runtime. Without it, drywarp cc stands in.",
    &nvcc_option, 1};

bool build_command(Context *context, char **arguments) {
    arguments = take_options(context, &build_usage, arguments);
    if (!arguments)
        return !context->error->kind;
    if (!*arguments)
        return error_set(context->error, ERROR_INVALID, "name a command; see 'drywarp build --help'");
    const char *wrappers = set_variables(context), *flags = getenv("LDFLAGS");
    if (!wrappers)
        return false;
    /* CMake remembers this variable, so a folder that was configured here can be built from anywhere. Other
     * commands do not get it, since it would displace a makefile's default. */
    if (strcmp(path_stem(context->arena, *arguments), "cmake") == 0)
        setenv("LDFLAGS", arena_format(context->arena, "-B%s %s", wrappers, flags ? flags : ""), true);
    return become(context, words_from(arguments));
}

/* ---- drywarp env ---- */

static const Usage env_usage = {
    "env",
    "Usage: drywarp env [OPTIONS] [sh|fish|plain]\n\n"
    "Prints the variables of 'drywarp build', so that a shell's builds and tests use drywarp as they are:\n"
    "eval \"$(drywarp env)\". The format plain has lines of NAME=VALUE, as GITHUB_ENV takes them.",
    &nvcc_option, 1};

typedef struct {
    const char *name;
    const char *before_name, *before_value, *after_value;
    const char *escaped; /* what must leave the quotes, and follow a backslash; NULL if there are no quotes */
} Format;

static const Format formats[] = {
    {"sh", "export ", "='", "'", "'"},
    {"fish", "set -gx ", " '", "';", "'\\"},
    {"plain", "", "=", "", NULL},
};

static void print_variable(const Format *format, const char *name) {
    printf("%s%s%s", format->before_name, name, format->before_value);
    for (const char *value = getenv(name); *value; value++)
        printf(format->escaped && strchr(format->escaped, *value) ? "'\\%c'" : "%c", *value);
    puts(format->after_value);
}

static bool print_variables(Context *context, const Format *format) {
    Words names = {0};
    for (size_t i = 0; i < SETTING_COUNT + COUNT_OF(variables); i++) {
        const char *name = i < SETTING_COUNT ? setting_infos[i].variable : variables[i - SETTING_COUNT];
        const char *value = getenv(name);
        if (value && !format->escaped && strpbrk(value, "\r\n"))
            return error_set(context->error, ERROR_UNSUPPORTED,
                             "%s holds a line break, which the format %s cannot", name, format->name);
        if (value)
            words_add(context->arena, &names, name);
    }
    for (uint32_t i = 0; i < names.count; i++)
        print_variable(format, names.items[i]);
    return fflush(stdout) == 0 || system_failure(context, "write", "stdout");
}

bool env_command(Context *context, char **arguments) {
    arguments = take_options(context, &env_usage, arguments);
    if (!arguments)
        return !context->error->kind;
    const char *name = *arguments ? *arguments++ : "sh";
    for (const Format *format = formats; format < formats + COUNT_OF(formats) && !*arguments; format++)
        if (strcmp(name, format->name) == 0)
            return set_variables(context) && print_variables(context, format);
    return error_set(context->error, ERROR_INVALID,
                     "after its options drywarp env takes one of sh, fish and plain, not '%s'",
                     *arguments ? *arguments : name);
}
