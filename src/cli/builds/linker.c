/* The script ld: links the shared runtime where a build asks for the static one, and records where our
 * libraries are. Every build system ends here, whatever it does with LDFLAGS. A link without CUDA's libraries
 * goes through untouched. */
#include "cli/builds/builds.h"
#include "cli/compiler/compiler.h"

#include <stdlib.h>
#include <string.h>

#define STATIC_ENDING "_static.a"

/* A compiler that was given a response file hands the linker one, which names no others. */
static Words expand_response_files(Arena *arena, Words words) {
    Words expanded = {0};
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        Bytes text;
        if (*word == '@' && read_whole_file(&(Context){arena, &(Error){0}}, word + 1, &text))
            words_add_all(arena, &expanded, split_quoted(arena, text.data, " \t\r\n"));
        else
            words_add(arena, &expanded, word);
    }
    return expanded;
}

/* The name of the file that a word links, such as libcuda.so for -lcuda. */
static const char *file_of(Arena *arena, const char *word) {
    if (starts_with(word, "-l:"))
        return word + strlen("-l:");
    if (!starts_with(word, "-l"))
        return basename(word);
    return arena_format(arena, "lib%s.%s", word + strlen("-l"), ends_with(word, "_static") ? "a" : "so");
}

/* The shared library lies beside the static one, and has the version that the objects were compiled for. */
static void add_shared_library(Arena *arena, Words *words, const char *replaced, const char *stem) {
    if (*replaced != '-')
        words_add(arena, words,
                  arena_format(arena, "-L%.*s.", (int)(basename(replaced) - replaced), replaced));
    /* Not as needed, because a static library's place among the others may have mattered less. */
    WORDS_ADD(arena, words, "--push-state", "-Bdynamic", "--no-as-needed",
              arena_format(arena, "-l%s", stem + strlen("lib")), "--pop-state");
}

/* Says whether the link involves CUDA. */
static bool rewrite(Arena *arena, Words words, Words *rewritten) {
    bool has_cuda = false;
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (is_one_of(word, "-o|-soname|-h") && i + 1 < words.count) {
            WORDS_ADD(arena, rewritten, word, words.items[i + 1]);
            i++;
            continue;
        }
        if (strcmp(word, "-l") == 0 && i + 1 < words.count)
            word = arena_format(arena, "-l%s", words.items[++i]);
        const char *file = file_of(arena, word);
        bool is_static = ends_with(file, STATIC_ENDING);
        const char *stem =
            arena_string(arena, file, is_static ? strlen(file) - strlen(STATIC_ENDING) : strcspn(file, "."));
        bool is_supplied =
            starts_with(stem, "lib") && is_one_of(stem + strlen("lib"), "cudart|cuda|" LIBRARIES_ON_TOP);
        has_cuda |= is_supplied;
        if (is_static && is_supplied)
            add_shared_library(arena, rewritten, word, stem);
        else
            words_add(arena, rewritten, word);
    }
    return has_cuda;
}

static bool calls_openmp_of_clang(const char *word) {
    static const char prefix[] = "__kmpc_";
    Arena scratch = {0};
    Bytes file;
    bool calls = (ends_with(word, ".o") || ends_with(word, ".a")) &&
                 read_whole_file(&(Context){&scratch, &(Error){0}}, word, &file) &&
                 memmem(file.data, file.size, prefix, strlen(prefix));
    arena_release(&scratch);
    return calls;
}

/* For a link by GCC of objects that `drywarp cc` compiled with -fopenmp. */
static void replace_openmp(Arena *arena, Words words) {
    const char *library = NULL;
    for (uint32_t i = 0; i < words.count; i++) {
        if (!is_one_of(file_of(arena, words.items[i]), "libgomp.so|libgomp.so.1|libgomp.a"))
            continue;
        for (uint32_t k = 0; !library && k < words.count; k++)
            library = calls_openmp_of_clang(words.items[k]) ? openmp_of_clang(arena) : NULL;
        words.items[i] = library ? library : words.items[i];
    }
}

bool wrap_linker_command(Context *context, char **arguments) {
    Arena *arena = context->arena;
    /* GCC lists its own folders here, and a cross compiler's linker is in one of them. */
    const char *linker = find_real_tool(arena, getenv("COMPILER_PATH"), "ld");
    linker = linker ? linker : find_real_tool(arena, getenv("PATH"), "ld");
    if (!linker)
        return error_set(context->error, ERROR_SYSTEM, "cannot find the linker ld; install binutils");

    Words command = {0}, given = words_from(arguments), rewritten = {0};
    words_add(arena, &command, linker);
    if (rewrite(arena, expand_response_files(arena, given), &rewritten)) {
        /* Ours come first when the program runs. When it is linked they come last, after a toolkit's. */
        const char *libraries = context->installation.libraries;
        replace_openmp(arena, rewritten);
        WORDS_ADD(arena, &command, "-rpath", libraries);
        words_add_all(arena, &command, rewritten);
        WORDS_ADD(arena, &command, "-L", libraries);
    } else {
        words_add_all(arena, &command, given);
    }
    return become(context, command);
}
