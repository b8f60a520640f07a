/* The tools' reports, and the user's source lines in them. */
#ifndef DRYWARP_CLI_PAGE_H
#define DRYWARP_CLI_PAGE_H

#include "cli/cli.h"

#define RED "1;31"
#define YELLOW "1;33"
#define GREEN "1;32"
#define CYAN "36"
#define BOLD "1"

/* Text that goes out in one piece, so that the program's own output cannot cut into it. */
typedef struct {
    Arena arena;
    Words pieces;
    bool is_on_stdout; /* and not on stderr */
} Page;

/* The colour may be NULL. Only a newline that ends the format is one: any other comes from the user's text.
 */
void page_add(Page *page, const char *colour, const char *format, ...) PRINTF_LIKE(3);
void page_add_excerpt(Page *page, uint32_t number, const char *line);
/* Also releases it. */
void page_print(Page *page);

/* Without their endings. None if the file cannot be read. */
Words read_source_lines(Arena *arena, const char *path);
/* Without its indentation, with blanks for tabs, and cut after so many bytes. */
const char *plain_excerpt(Arena *arena, const char *line, size_t limit);

static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

#endif
