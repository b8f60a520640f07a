/* Coloured text and excerpts of sources. */
#include "cli/page.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_EXCERPT = 200 };

static int descriptor_of(const Page *page) {
    return page->is_on_stdout ? STDOUT_FILENO : STDERR_FILENO;
}

static bool has_colour(const Page *page) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(descriptor_of(page)) && !(refusal && *refusal) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

void page_add(Page *page, const char *colour, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    bool ends_line = ends_with(format, "\n");
    text[length - ends_line] = 0;
    const char *piece = printable_text(&page->arena, text);
    free(text);
    if (colour && has_colour(page))
        piece = arena_format(&page->arena, "\033[%sm%s\033[0m", colour, piece);
    WORDS_ADD(&page->arena, &page->pieces, piece, ends_line ? "\n" : "");
}

void page_print(Page *page) {
    write_all(descriptor_of(page), join_words(&page->arena, page->pieces, ""));
    arena_release(&page->arena);
}

Words read_source_lines(Arena *arena, const char *path) {
    struct stat status;
    Bytes source;
    Words lines = {0};
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !read_whole_file(&(Context){arena, &(Error){0}}, path, &source))
        return lines;
    for (char *rest = without_byte_order_mark(source).data; rest && *rest;) {
        char *line = strsep(&rest, "\n");
        line[strcspn(line, "\r")] = 0;
        words_add(arena, &lines, line);
    }
    return lines;
}

const char *plain_excerpt(Arena *arena, const char *line, size_t limit) {
    line += strspn(line, " \t");
    size_t length = strnlen(line, limit);
    while ((line[length] & 0xC0) == 0x80 && length > 0) /* within a character */
        length--;
    char *text = arena_format(arena, "%.*s%s", (int)length, line, line[length] ? " ..." : "");
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return text;
}

void page_add_excerpt(Page *page, uint32_t number, const char *line) {
    const char *text = plain_excerpt(&page->arena, line, MAX_EXCERPT);
    if (!*text)
        return;
    page_add(page, CYAN, "    %5u | ", number);
    page_add(page, BOLD, "%s\n", text);
}
