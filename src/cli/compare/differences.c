/* Finds and shows the lines in which two runs differ. */
#include "cli/compare/compare.h"
#include "cli/page.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SHOWN = 20, MAX_WIDTH = 160, WIDTH_BEFORE = 60, MAX_EXTRA_LINES = 100 };

typedef struct {
    Bytes text; /* with its newline */
    uint32_t number;
} Line;

typedef LIST(Line) Lines;

typedef struct {
    const Rules *rules;
    Page page;
    Words messages; /* drywarp's own */
    uint32_t compared, ignored, tolerated, differences;
    bool differs_in_order_only;
} Comparison;

/* ---- One pair of lines ---- */

/* The length of the decimal number at this place, with the blanks that pad it, or 0. Digits within a word, as
 * in sm_90 or 0x1f, are text. A line is followed by a newline or a NUL, which ends any number. */
static size_t number_at(Bytes line, size_t place, long double *value) {
    const char *start = line.data + place, *digits = start + strspn(start, " ");
    unsigned char before = place && digits == start ? start[-1] : ' ';
    digits += *digits == '-' || *digits == '+';
    if (isalnum(before) || before == '_' ||
        (before == '.' && place > 1 && isdigit((unsigned char)start[-2])) ||
        !isdigit((unsigned char)digits[*digits == '.']) || strncasecmp(digits, "0x", strlen("0x")) == 0)
        return 0;
    char *end = NULL;
    *value = strtold(start, &end);
    return isfinite(*value) ? end - start : 0;
}

static bool is_close(const Rules *rules, long double left, long double right) {
    return fabsl(left - right) <= rules->absolute ||
           fabsl(left - right) <= rules->relative * fmaxl(fabsl(left), fabsl(right));
}

static bool is_equal(Bytes left, Bytes right) {
    return left.size == right.size && memcmp(left.data, right.data, left.size) == 0;
}

/* `places` gets where each line first differs. */
static bool lines_agree(const Rules *rules, Bytes left, Bytes right, size_t places[2]) {
    bool reads_numbers = rules->relative || rules->absolute;
    if (is_equal(left, right))
        return true;
    for (places[0] = places[1] = 0; places[0] < left.size && places[1] < right.size;) {
        long double values[2];
        size_t lengths[] = {reads_numbers ? number_at(left, places[0], &values[0]) : 0,
                            reads_numbers ? number_at(right, places[1], &values[1]) : 0};
        bool are_numbers = lengths[0] && lengths[1];
        if (are_numbers ? !is_close(rules, values[0], values[1])
                        : left.data[places[0]] != right.data[places[1]])
            return false;
        for (int side = 0; side < 2; side++)
            places[side] += are_numbers ? lengths[side] : 1;
    }
    return places[0] == left.size && places[1] == right.size;
}

/* ---- Showing ---- */

static size_t start_of_character(Bytes text, size_t place) {
    while (place > 0 && place < text.size && (text.data[place] & 0xC0) == 0x80)
        place--;
    return place;
}

/* Of a long line, the part around the place. */
static void show_line(Page *page, int side, Bytes line, size_t place) {
    bool has_newline = line.data[line.size - 1] == '\n';
    line.size -= has_newline;
    size_t start =
        line.size > MAX_WIDTH && place > WIDTH_BEFORE ? start_of_character(line, place - WIDTH_BEFORE) : 0;
    size_t end = start_of_character(line, smaller(line.size, start + MAX_WIDTH));
    page_add(page, side ? RED : GREEN, "  %-9s", side ? "drywarp:" : "GPU:");
    page_add(page, CYAN, "%s", start ? "..." : "");
    for (size_t length = 0; start < end; start += length + 1) {
        length = strnlen(line.data + start, end - start);
        page_add(page, NULL, "%.*s%s", (int)length, line.data + start, start + length < end ? "\\x00" : "");
    }
    page_add(page, CYAN, "%s\n", end < line.size ? "..." : has_newline ? "" : " (no newline)");
}

/* One of the lines may be NULL. */
static void add_difference(Comparison *comparison, int stream, const Line *lines[2], const size_t places[2]) {
    Page *page = &comparison->page;
    if (comparison->differences++ >= MAX_SHOWN)
        return;
    page_add(page, BOLD, "%s, line %u", stream_names[stream], lines[!lines[0]]->number);
    if (!lines[0] || !lines[1])
        page_add(page, NULL, ", only on %s", lines[0] ? "the GPU" : "drywarp");
    else if (lines[0]->number != lines[1]->number)
        page_add(page, NULL, " (%u on drywarp)", lines[1]->number);
    page_add(page, NULL, "\n");
    for (int side = 0; side < 2; side++)
        if (lines[side])
            show_line(page, side, lines[side]->text, places[side]);
}

/* ---- One stream ---- */

static Lines kept_lines(Comparison *comparison, Bytes text, bool may_hold_messages) {
    Arena *arena = &comparison->page.arena;
    const regex_t *ignored = comparison->rules->ignored;
    Lines lines = {0};
    for (uint32_t number = 1; text.size; number++) {
        Bytes line = take_line(&text);
        size_t length = line.size - (line.data[line.size - 1] == '\n');
        if (may_hold_messages && starts_with(line.data, "drywarp: "))
            words_add(arena, &comparison->messages, arena_string(arena, line.data, length));
        else if (ignored &&
                 regexec(ignored, line.data, 0, &(regmatch_t){0, (regoff_t)length}, REG_STARTEND) == 0)
            comparison->ignored++;
        else
            LIST_PUSH(arena, lines, (Line){line, number});
    }
    return lines;
}

static int compare_text(const void *first, const void *second) {
    Bytes left = ((const Line *)first)->text, right = ((const Line *)second)->text;
    int order = memcmp(left.data, right.data, smaller(left.size, right.size));
    return order ? order : (left.size > right.size) - (left.size < right.size);
}

static void sort_lines(Lines sides[2]) {
    for (int side = 0; side < 2; side++)
        if (sides[side].count)
            qsort(sides[side].items, sides[side].count, sizeof(Line), compare_text);
}

/* Whether the side with more lines left comes to the other's next line within that surplus. Where both have
 * as many, lines pair up in order, which keeps a table of like values aligned. */
static bool starts_with_extra_line(const Rules *rules, Lines longer, Lines shorter) {
    uint32_t reach = smaller(longer.count - shorter.count, MAX_EXTRA_LINES);
    for (uint32_t ahead = 1; shorter.count && ahead <= reach; ahead++)
        if (lines_agree(rules, longer.items[ahead].text, shorter.items->text, (size_t[2]){0}))
            return true;
    return !shorter.count;
}

static void compare_lines(Comparison *comparison, int stream, Lines sides[2]) {
    for (Lines rest[] = {sides[0], sides[1]}; rest[0].count || rest[1].count; comparison->compared++) {
        const Line *lines[] = {rest[0].items, rest[1].items};
        int longer = rest[1].count > rest[0].count;
        size_t places[2] = {0};
        if (rest[!longer].count && lines_agree(comparison->rules, lines[0]->text, lines[1]->text, places)) {
            comparison->tolerated += !is_equal(lines[0]->text, lines[1]->text);
        } else {
            if (starts_with_extra_line(comparison->rules, rest[longer], rest[!longer]))
                lines[!longer] = NULL;
            add_difference(comparison, stream, lines, places);
        }
        for (int side = 0; side < 2; side++)
            if (lines[side])
                rest[side] = (Lines){rest[side].items + 1, rest[side].count - 1};
    }
}

static void compare_stream(Comparison *comparison, int stream, Bytes gpu, Bytes ours) {
    Lines sides[] = {kept_lines(comparison, gpu, false),
                     kept_lines(comparison, ours, stream == STREAM_ERRORS)};
    uint32_t earlier = comparison->differences;
    if (comparison->rules->allows_any_order)
        sort_lines(sides);
    compare_lines(comparison, stream, sides);
    if (comparison->differences == earlier || sides[0].count != sides[1].count)
        return;
    sort_lines(sides);
    uint32_t equal = 0;
    while (equal < sides[0].count && is_equal(sides[0].items[equal].text, sides[1].items[equal].text))
        equal++;
    comparison->differs_in_order_only |= equal == sides[0].count;
}

/* ---- The whole report ---- */

static const char *ending_of(Arena *arena, const Outcome *outcome) {
    return outcome->signal
               ? arena_format(arena, "signal %d (%s)", outcome->signal, strsignal(outcome->signal))
               : arena_format(arena, "exit status %d", outcome->exit_status);
}

static void add_notes(Comparison *comparison, const Outcome *ours) {
    Page *page = &comparison->page;
    for (uint32_t index = 0; index < smaller(comparison->messages.count, MAX_SHOWN); index++)
        page_add(page, NULL, "note: %s\n", comparison->messages.items[index]);
    if (comparison->differs_in_order_only)
        page_add(page, NULL, "note: the same lines came in another order; --any-order allows that\n");
    if (comparison->rules->ignored && !comparison->ignored)
        page_add(page, NULL, "note: --ignore matched no line; it takes patterns as grep -E does\n");
    if (!ours->has_used_drywarp)
        page_add(page, NULL, "note: the program made no CUDA call on drywarp\n");
}

/* Two runs that fail for one reason agree, but may have compared nothing of interest. */
static void add_last_words(Page *page, Bytes errors) {
    Bytes line = {0};
    while (errors.size)
        line = take_line(&errors);
    if (line.size)
        page_add(page, NULL, "note: both runs failed, and end their stderr with: %s\n",
                 plain_excerpt(&page->arena, arena_string(&page->arena, line.data, strcspn(line.data, "\n")),
                               MAX_WIDTH));
}

bool show_differences(const Rules *rules, const Recording *recording, const Outcome *ours,
                      const char *model) {
    Comparison comparison = {rules, {.is_on_stdout = true}};
    Page *page = &comparison.page;
    const Gpu *gpu = &recording->gpu;
    page_add(page, NULL, "%s with CUDA %s, against drywarp " DRYWARP_VERSION " as %s\n", gpu->name,
             gpu->driver, model);
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        compare_stream(&comparison, stream, recording->outcome.streams[stream], ours->streams[stream]);
    if (comparison.differences > MAX_SHOWN)
        page_add(page, NULL, "and %u more\n", comparison.differences - MAX_SHOWN);
    const char *endings[] = {ending_of(&page->arena, &recording->outcome), ending_of(&page->arena, ours)};
    bool ends_alike = strcmp(endings[0], endings[1]) == 0, agrees = ends_alike && !comparison.differences;
    add_notes(&comparison, ours);
    if (agrees && (ours->exit_status || ours->signal))
        add_last_words(page, recording->outcome.streams[STREAM_ERRORS]);

    page_add(page, agrees ? GREEN : RED, "%s: ", agrees ? "same" : "different");
    if (comparison.differences)
        page_add(page, NULL, "%u of ", comparison.differences);
    page_add(page, NULL, "%u line%s%s", comparison.compared, plural(comparison.compared),
             agrees || comparison.differences ? "" : " alike");
    if (comparison.tolerated)
        page_add(page, NULL, ", %u within the tolerance", comparison.tolerated);
    if (comparison.ignored)
        page_add(page, NULL, ", %u ignored in the two runs", comparison.ignored);
    if (ends_alike)
        page_add(page, NULL, "; %s on both\n", endings[0]);
    else
        page_add(page, NULL, "; %s on the GPU, but %s on drywarp\n", endings[0], endings[1]);
    page_print(page);
    return agrees;
}
