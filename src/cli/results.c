/* The choice of a tool, and the files that its results go to. */
#include "cli/results.h"
#include "tools/tools.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool choose_tool(Context *context, const char *tool, const char *variable, const char *workspace) {
    char *folder = realpath(workspace, NULL);
    if (!folder)
        return system_failure(context, "find", workspace);
    setenv(variable, folder, true);
    setenv(TOOL_VARIABLE, tool, true);
    free(folder);
    return true;
}

bool is_special_file(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

FILE *open_result(Context *context, const char *path, bool appends) {
    FILE *file = fopen(path, appends ? "ae" : "we");
    if (!file)
        system_failure(context, "write", path);
    return file;
}

bool close_result(Context *context, const char *path, FILE *file) {
    bool has_failed = ferror(file);
    return (fclose(file) == 0 && !has_failed) || system_failure(context, "write", path);
}

json_t *text_value(const char *text) {
    Arena arena = {0};
    json_t *value = text ? json_string(printable_text(&arena, text)) : NULL;
    arena_release(&arena);
    return value;
}

json_t *positive_value(uint32_t number) {
    return number ? json_integer(number) : NULL;
}

json_t *load_document(Context *context, const char *path, size_t flags, const char **fault) {
    Arena *arena = context->arena;
    Bytes text;
    if (!read_whole_file(context, path, &text))
        return NULL;
    text = without_byte_order_mark(text);
    json_error_t error;
    json_t *document = json_loadb(text.data, text.size, flags, &error);
    if (!document)
        *fault = memchr(text.data, 0, text.size)
                     ? "it is not text in UTF-8; is it in UTF-16?"
                     : arena_format(arena, "line %d: %s", error.line, printable_text(arena, error.text));
    return document;
}

void write_document(json_t *document, FILE *file) {
    json_dumpf(document, file, JSON_INDENT(2) | JSON_REAL_PRECISION(REAL_DIGITS));
    fputc('\n', file);
    json_decref(document);
}
