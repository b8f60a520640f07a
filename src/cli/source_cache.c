/* Compiles a CUDA source for `drywarp run`, unless the cache holds the result.
 *
 * That takes two entries. What is known before compiling leads to the list of files that the compiler read
 * last time, and together with their contents it leads to the executable. */
#include "base/cache.h"
#include "cli/compiler/compiler.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

typedef struct {
    uint64_t words[2];
} Key;

static void mix(Key *key, const void *data, size_t size) {
    XXH128_hash_t both[] = {{key->words[0], key->words[1]}, XXH3_128bits(data, size)};
    XXH128_hash_t hash = XXH3_128bits(both, sizeof both);
    *key = (Key){{hash.low64, hash.high64}};
}

static void mix_text(Key *key, const char *text) {
    mix(key, text ? text : "", text ? strlen(text) : 0);
}

static Key key_of_invocation(Context *context, const char *source, bool with_lines) {
    static const char *const variables[] = {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH",
                                            "CCC_OVERRIDE_OPTIONS", "DRYWARP_DEVICE"};
    Key key = {0};
    mix_text(&key, base_build_id());
    mix_text(&key, context->installation.libraries);
    mix_text(&key, source);
    mix(&key, &with_lines, sizeof with_lines);
    char folder[4096];
    mix_text(&key, *source == '/' ? NULL : getcwd(folder, sizeof folder));
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        mix_text(&key, getenv(variables[i]));
    Words cccl_flags = {0};
    find_cccl(&(Context){context->arena, &(Error){0}}, &cccl_flags);
    mix_text(&key, join_words(context->arena, cccl_flags, " ").data);
    const char *compiler = find_executable(context->arena, CLANG);
    struct stat status;
    if (compiler && stat(compiler, &status) == 0)
        mix(&key, (int64_t[]){status.st_size, status.st_mtime}, 2 * sizeof(int64_t));
    return key;
}

static bool is_later(struct timespec a, struct timespec b) {
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* `files` holds paths, each ending in NUL. False if one cannot be read, or has changed after `since`. */
static bool mix_contents(Key *key, Bytes files, const struct timespec *since) {
    bool is_known = true;
    for (const char *path = files.data; is_known && path < files.data + files.size;
         path += strlen(path) + 1) {
        Arena scratch = {0};
        Bytes contents = {0};
        struct stat status;
        is_known = read_whole_file(&(Context){&scratch, &(Error){0}}, path, &contents) &&
                   stat(path, &status) == 0 && !(since && is_later(status.st_ctim, *since));
        if (is_known) {
            mix_text(key, path);
            mix(key, contents.data, contents.size);
        }
        arena_release(&scratch);
    }
    return is_known;
}

#define GOAL "drywarp-program"

/* The files in the make rules that clang wrote, each once. */
static Bytes read_prerequisites(Arena *arena, Bytes rules) {
    Bytes files = {arena_allocate(arena, rules.size + 1)};
    Map seen = {0};
    for (const char *text = rules.data; *text; text += *text != 0) {
        char *path = files.data + files.size, *out = path;
        for (; *text && !strchr(" \n", *text) && !starts_with(text, "\\\n"); text++) {
            text += starts_with(text, "\\ ") || starts_with(text, "\\#") || starts_with(text, "$$");
            *out++ = *text;
        }
        *out++ = 0;
        if (*path && strcmp(path, GOAL ":") != 0 && !map_get(&seen, path, out - path)) {
            map_put(arena, &seen, path, out - path, path);
            files.size = out - files.data;
        }
    }
    return files;
}

static bool compile(Context *context, const char *workspace, const char *source, bool with_lines,
                    Bytes *executable, Bytes *files) {
    Arena *arena = context->arena;
    const char *output = arena_format(arena, "%s/program", workspace);
    const char *rules_path = arena_format(arena, "%s/rules.d", workspace);
    Request request = {.choices[CHOICE_OUTPUT] = output};
    request.choices[CHOICE_LINE_INFO] = with_lines ? "true" : NULL;
    words_add(arena, &request.inputs, *source == '-' ? arena_format(arena, "./%s", source) : source);
    words_add(arena, &request.lists[FOR_HOST], "-O2");
    /* The card's own target; on Hopper, the one that has wgmma. */
    request.choices[CHOICE_ARCHITECTURE] = "native";
    words_add(arena, &request.lists[FOR_TARGET], "arch=compute_90a");
    WORDS_ADD(arena, &request.lists[FOR_DEPENDENCIES], "-MD", "-MF", rules_path, "-MT", GOAL);
    words_add(arena, &request.lists[FOR_LINKER], "-Wl,--push-state,--as-needed");
    char *libraries = arena_format(arena, "cuda|" LIBRARIES_ON_TOP);
    for (const char *name; (name = strsep(&libraries, "|"));)
        WORDS_ADD(arena, &request.lists[FOR_LINKER], "-l", name);
    words_add(arena, &request.lists[FOR_LINKER], "-Wl,--pop-state");

    Bytes rules;
    if (!build(context, &request, workspace) || !read_whole_file(context, output, executable) ||
        !read_whole_file(context, rules_path, &rules))
        return false;
    *files = read_prerequisites(arena, rules);
    return true;
}

static bool load(Arena *arena, Key key, Bytes *bytes) {
    void *data = NULL;
    bool is_found = cache_load(arena, key.words, &data, &bytes->size);
    bytes->data = data;
    return is_found;
}

bool load_compiled_source(Context *context, const char *source, bool with_lines, Bytes *executable) {
    Key invocation = key_of_invocation(context, source, with_lines), whole = invocation;
    Bytes files;
    if (load(context->arena, invocation, &files) && mix_contents(&whole, files, NULL) &&
        load(context->arena, whole, executable))
        return true;

    struct timespec start;
    clock_gettime(CLOCK_REALTIME, &start);
    const char *workspace = workspace_create(context);
    if (!workspace)
        return false;
    bool succeeded = compile(context, workspace, source, with_lines, executable, &files);
    workspace_remove(workspace);

    /* A file that was edited meanwhile may not hold what was compiled. */
    whole = invocation;
    if (succeeded && files.size && mix_contents(&whole, files, &start)) {
        cache_store(whole.words, executable->data, executable->size);
        cache_store(invocation.words, files.data, files.size);
    }
    return succeeded;
}
