/* The real GPU's side of a comparison. Nothing of drywarp may take part in it, even in a shell that `drywarp
 * env` has set up, or for a program that `drywarp build` has linked. */
#include "cli/builds/builds.h"
#include "cli/compare/compare.h"
#include "device/model.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DRIVER "libcuda.so.1"

enum { ANSWER_PATH, ANSWER_COUNT, ANSWER_NAME, ANSWER_CAPABILITY, ANSWER_DRIVER, ANSWER_LINES };

/* A process of its own, because the loader reads its variables only once. It prints the lines above. */
bool describe_gpu_command(Context *context, char **arguments) {
    (void)arguments;
    void *driver = dlopen(DRIVER, RTLD_LAZY);
    if (!driver)
        return error_set(context->error, ERROR_SYSTEM, "NVIDIA's driver, " DRIVER ", is not installed");
    int (*start)(unsigned) = dlsym(driver, "cuInit");
    int (*get_count)(int *) = dlsym(driver, "cuDeviceGetCount");
    int (*get_version)(int *) = dlsym(driver, "cuDriverGetVersion");
    int (*get_name)(char *, int, int) = dlsym(driver, "cuDeviceGetName");
    int (*get_attribute)(int *, int, int) = dlsym(driver, "cuDeviceGetAttribute");
    Dl_info library;
    if (!start || !get_count || !get_version || !get_name || !get_attribute || !dladdr(start, &library))
        return error_set(context->error, ERROR_SYSTEM, DRIVER " lacks the functions of a driver");
    int count = 0, version = 0, major = 0, minor = 0, failure = start(0);
    char name[256] = "";
    if (failure || get_count(&count) || !count || get_version(&version) || get_name(name, sizeof name, 0) ||
        get_attribute(&major, ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0) ||
        get_attribute(&minor, ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0))
        return error_set(context->error, ERROR_SYSTEM, "the driver finds none; cuInit gave %d", failure);
    printf("%s\n%d\n%s\n%d.%d\n%d.%d\n", library.dli_fname, count, name, major, minor, version / 1000,
           version % 1000 / 10);
    return true;
}

/* Any installation's: a folder with our scripts or libraries, or one of those libraries. */
static bool is_ours(Arena *arena, const char *path) {
    const char *name = basename(path);
    int length = (int)(strlen(path) - (strstr(name, ".so") ? strlen(name) : 0));
    return is_our_script(arena_format(arena, "%s/nvidia-smi", path)) ||
           access(arena_format(arena, "%.*s/libdrywarp.so", length, path), F_OK) == 0;
}

static Words items_without_ours(Arena *arena, const char *list) {
    char *rest = list && *list ? arena_format(arena, "%s", list) : NULL;
    Words kept = {0};
    for (const char *item; (item = strsep(&rest, ":"));)
        if (!is_ours(arena, item))
            words_add(arena, &kept, item);
    return kept;
}

#define PATH_LISTS "LD_LIBRARY_PATH|LD_PRELOAD|PATH|COMPILER_PATH"

/* The libraries' folders come after the user's own, but still before a program's run path. */
static char **environment_without_ours(Arena *arena, Words libraries) {
    Words variables = {0}, names = split_quoted(arena, PATH_LISTS, "|");
    for (uint32_t index = 0; index < names.count; index++) {
        const char *name = names.items[index];
        Words kept = items_without_ours(arena, getenv(name));
        if (strcmp(name, "LD_LIBRARY_PATH") == 0)
            words_add_all(arena, &kept, libraries);
        if (kept.count)
            words_add(arena, &variables,
                      arena_format(arena, "%s=%s", name, join_words(arena, kept, ":").data));
    }
    for (char **variable = environ; *variable; variable++)
        if (!is_one_of(arena_string(arena, *variable, strcspn(*variable, "=")), PATH_LISTS))
            words_add(arena, &variables, *variable);
    words_add(arena, &variables, NULL);
    return (char **)variables.items;
}

static bool refuse_for_lack_of_gpu(Context *context, const char *cause) {
    cause += starts_with(cause, "drywarp: ") ? strlen("drywarp: ") : 0;
    return error_set(
        context->error, ERROR_SYSTEM,
        "there is no GPU to compare with (%.*s), and no recording; make one on a machine with a GPU "
        "with --record FILE, and give it here with --against FILE",
        (int)strcspn(cause, "\n"), cause);
}

bool find_gpu(Context *context, const char *workspace, Gpu *gpu, char ***environment) {
    Arena *arena = context->arena;
    Guest probe = {(char *[]){"drywarp", "describe-gpu", NULL}, "/proc/self/exe"};
    Outcome outcome;
    const char *nvcc = NULL;
    if (!capture_run(context, workspace, &probe, environment_without_ours(arena, (Words){0}), false,
                     &outcome) ||
        !find_nvcc(context, &nvcc))
        return false;
    if (outcome.has_used_drywarp)
        return refuse_for_lack_of_gpu(context, "the " DRIVER " that programs find is drywarp's own");
    char *rest = outcome.streams[STREAM_OUTPUT].data, *answers[ANSWER_LINES];
    for (int line = 0; line < ANSWER_LINES; line++)
        answers[line] = strsep(&rest, "\n");
    if (!rest)
        return refuse_for_lack_of_gpu(context, outcome.signal ? "the driver crashed"
                                                              : outcome.streams[STREAM_ERRORS].data);
    *gpu = (Gpu){answers[ANSWER_NAME], answers[ANSWER_CAPABILITY], answers[ANSWER_DRIVER],
                 (int)strtol(answers[ANSWER_COUNT], NULL, 10)};

    const char *folder = plain_name(context, workspace),
               *toolkit = nvcc ? ask_for_toolkit(arena, nvcc) : NULL;
    char *driver = realpath(answers[ANSWER_PATH], NULL);
    bool is_linked =
        folder && ensure_link(context, driver ? driver : "", arena_format(arena, "%s/" DRIVER, workspace));
    free(driver);
    Words libraries = {0};
    words_add(arena, &libraries, folder);
    if (toolkit)
        WORDS_ADD(arena, &libraries, arena_format(arena, "%s/lib64", toolkit),
                  arena_format(arena, "%s/lib", toolkit));
    *environment = is_linked ? environment_without_ours(arena, libraries) : NULL;
    return is_linked;
}

static bool has_text(Bytes bytes, const char *text) {
    return memmem(bytes.data, bytes.size, text, strlen(text));
}

/* It links the libraries that our own build of the source turned out to need. */
static bool compile_with_nvcc(Context *context, const char *workspace, char **environment, const Guest *ours,
                              bool is_hopper, const char *output) {
    Arena *arena = context->arena;
    const char *source = *ours->arguments, *nvcc = NULL;
    if (!find_nvcc(context, &nvcc) || !nvcc)
        return error_set(context->error, ERROR_SYSTEM,
                         "building '%s' for the GPU needs NVIDIA's nvcc, which is not found", source);
    Words command = {0}, needed = read_elf_facts(arena, ours->path).libraries;
    WORDS_ADD(arena, &command, nvcc, "-O2",
              is_hopper ? "-gencode=arch=compute_90a,code=sm_90a" : "-arch=native", "-x", "cu", "-o", output,
              *source == '-' ? arena_format(arena, "./%s", source) : source);
    for (uint32_t index = 0; index < needed.count; index++) {
        const char *file = needed.items[index], *stem = arena_string(arena, file, strcspn(file, "."));
        if (starts_with(stem, "lib") && is_one_of(stem + strlen("lib"), "cuda|" LIBRARIES_ON_TOP))
            words_add(arena, &command, arena_format(arena, "-l%s", stem + strlen("lib")));
    }
    words_add(arena, &command, NULL);
    Outcome outcome;
    if (!capture_run(context, workspace, &(Guest){(char **)command.items, nvcc}, environment, false,
                     &outcome))
        return false;
    if (!outcome.exit_status && !outcome.signal)
        return true;
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        write_all(STDERR_FILENO, outcome.streams[stream]);
    return error_set(context->error, ERROR_INVALID, "nvcc could not build '%s' for the GPU", source);
}

bool prepare_for_gpu(Context *context, const char *workspace, const Gpu *gpu, char **environment,
                     const Guest *ours, Guest *guest) {
    Arena *arena = context->arena;
    *guest = *ours;
    if (ours->is_in_memory) {
        guest->path = arena_format(arena, "%s/program", workspace);
        return compile_with_nvcc(context, workspace, environment, ours, strcmp(gpu->capability, "9.0") == 0,
                                 guest->path);
    }
    /* Its PTX may call maths functions that only drywarp has. */
    if (has_text(read_elf_section(arena, ours->path, ".nv_fatbin"), "LLVM NVPTX") &&
        has_text(read_elf_section(arena, ours->path, ".dynstr"), "/lib/drywarp"))
        return error_set(
            context->error, ERROR_UNSUPPORTED,
            "'%s' was built by drywarp cc, for drywarp alone; name its .cu file, or build it with "
            "'nvcc -cudart shared'",
            *ours->arguments);
    return true;
}
