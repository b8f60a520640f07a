/* The profile as one page: the files in page/, and the profile as JSON with what only the pictures need. The
 * script puts the user's text into the page only as text. */
#include "cli/profile/profile.h"

#include <stdlib.h>
#include <string.h>

enum { CONTEXT_LINES = 3, MAX_CODE = 400, MAX_REGISTERS = 255 };

/* The scripts make one. */
__asm__(".pushsection .rodata\n"
        "page_head: .incbin \"" PAGE_FOLDER "head.html\"\n.byte 0\n"
        "page_style: .incbin \"" PAGE_FOLDER "style.css\"\n.byte 0\n"
        "page_script: .incbin \"" PAGE_FOLDER "elements.js\"\n"
        ".incbin \"" PAGE_FOLDER "lanes.js\"\n"
        ".incbin \"" PAGE_FOLDER "charts.js\"\n"
        ".incbin \"" PAGE_FOLDER "main.js\"\n.byte 0\n"
        ".popsection");
extern const char page_head[] __attribute__((visibility("hidden"))),
    page_style[] __attribute__((visibility("hidden"))), page_script[] __attribute__((visibility("hidden")));

static json_t *code_value(Arena *arena, const char *text) {
    char *copy = arena_string(arena, text, strnlen(text, MAX_CODE));
    for (char *tab = copy; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return text_value(copy);
}

static json_t *example_value(const KernelProfile *kernel, uint32_t site, AccessKind kind) {
    const Request *request = &kernel->view.examples[site].request;
    uint32_t size = kernel->view.sites[site].size;
    json_t *addresses = json_array();
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
        json_array_append_new(addresses, request->mask >> lane & 1
                                             ? json_integer((json_int_t)request->addresses[lane])
                                             : json_null());
    return json_pack("{si si si so}", "size", size, "units",
                     kernel->view.examples[site].score >> EXAMPLE_SHIFT, "together",
                     lanes_served_together(kind, size, request), "addresses", addresses);
}

/* Each line that ran gets its text, the lines around it that did not, and a request of each kind. */
static void add_source(Profile *profile, const KernelProfile *kernel, json_t *lines) {
    Arena *arena = profile->context->arena;
    uint32_t shown = 0; /* the last line of this file */
    for (uint32_t index = 0; index < kernel->visited.count; index++) {
        const Line *line = kernel->visited.items[index];
        const Line *next = index + 1 < kernel->visited.count ? kernel->visited.items[index + 1] : NULL;
        bool continues = next && next->file && line->file && strcmp(next->file, line->file) == 0;
        Words source = line->path ? source_lines(profile, line->path) : (Words){0};
        json_t *object = json_array_get(lines, index), *around[] = {json_array(), json_array()};
        uint32_t first = larger(shown + CONTEXT_LINES + 1, line->number) - CONTEXT_LINES;
        shown = smaller(line->number + CONTEXT_LINES, continues ? next->number - 1 : UINT32_MAX);
        for (uint32_t number = first; number <= smaller(shown, source.count); number++)
            if (number != line->number)
                json_array_append_new(around[number > line->number],
                                      code_value(arena, source.items[number - 1]));
        shown = continues ? shown : 0;
        json_object_update_new(object, json_pack("{so so so}", "text", code_value(arena, line->text),
                                                 "before", around[0], "after", around[1]));
        for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++)
            if (access_figure(&line->totals, kind, FIGURE_REQUESTS))
                json_object_set_new(json_object_get(object, access_names[kind].key), "example",
                                    example_value(kernel, line->dearest[kind], kind));
    }
}

/* The resident warps as one need varies, at the points where they change. */
static json_t *curve_value(const DeviceModel *model, BlockNeeds *needs, uint32_t *varied, uint32_t first,
                           uint32_t last, uint32_t step) {
    json_t *points = json_array();
    uint32_t own = *varied, previous = UINT32_MAX;
    for (*varied = first; *varied <= last; *varied += step) {
        uint32_t warps = occupancy_of(model, *needs).warps;
        if (warps != previous || *varied + step > last)
            json_array_append_new(points, json_pack("[ii]", *varied, warps));
        previous = warps;
    }
    *varied = own;
    return points;
}

static json_t *curves_value(const Profile *profile, const KernelProfile *kernel) {
    const DeviceModel *model = &profile->model;
    BlockNeeds needs = kernel_occupancy_with(profile, kernel, kernel->shape).needs;
    json_t *threads =
        curve_value(model, &needs, &needs.threads, 1, model->attributes[ATTRIBUTE_MAX_THREADS_PER_BLOCK], 1);
    json_t *registers = curve_value(model, &needs, &needs.registers, 1, MAX_REGISTERS, 1);
    json_t *shared =
        curve_value(model, &needs, &needs.shared_size, 0,
                    model->attributes[ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN], model->shared_granule);
    return json_pack("{so so so}", "threads", threads, "registers", registers, "shared_bytes", shared);
}

static json_t *names_value(const Name *names, size_t count) {
    json_t *object = json_object();
    for (size_t index = 0; index < count; index++)
        json_object_set_new(object, names[index].key, json_string(names[index].text));
    return object;
}

static int kernel_index(const Profile *profile, const KernelProfile *kernel) {
    int index = (int)profile->kernels.count - 1;
    while (index >= 0 && profile->kernels.items[index] != kernel)
        index--;
    return index;
}

static void add_span(json_t *rows, const char *row, uint64_t start, uint64_t length, json_t *subject,
                     const char *style) {
    if (!json_object_get(rows, row))
        json_object_set_new(rows, row, json_array());
    json_array_append_new(json_object_get(rows, row),
                          json_pack("[IIos*]", (json_int_t)start, (json_int_t)length, subject, style));
}

/* Spans are [start, length, kernel], or [start, length, name, style]. */
static json_t *timeline_value(const Profile *profile) {
    Arena *arena = profile->context->arena;
    json_t *streams = json_object();
    for (uint32_t index = 0; index < profile->range_spans.count; index++) {
        const RangeSpan *span = &profile->range_spans.items[index];
        add_span(streams, range_row_name(arena, profile, span), span->start, span->end - span->start,
                 text_value(range_name(arena, span->range)),
                 span->range->kind == RANGE_MARK ? "mark" : "range");
    }
    for (const Span *span = profile->spans.items; span < profile->spans.items + profile->spans.count;
         span++) {
        json_t *subject = span->kernel ? json_integer(kernel_index(profile, span->kernel))
                                       : text_value(span_name(arena, span));
        const char *style = span->call ? "call" : span->moment->is_pageable ? "pageable" : "transfer";
        add_span(streams, stream_name(arena, profile, span), span->start, span->moment->nanoseconds, subject,
                 span->kernel ? NULL : style);
    }
    return json_pack("{so sI}", "streams", streams, "omitted", (json_int_t)profile->omitted_spans);
}

static json_t *page_document(Profile *profile) {
    const Speeds *speeds = &profile->speeds;
    json_t *document = profile_document(profile);
    for (uint32_t index = 0; index < profile->kernels.count; index++) {
        json_t *kernel = json_array_get(json_object_get(document, "kernels"), index);
        add_source(profile, profile->kernels.items[index], json_object_get(kernel, "lines"));
        json_object_set_new(kernel, "curves", curves_value(profile, profile->kernels.items[index]));
    }
    for (uint32_t index = 0; index < profile->advice.count; index++)
        json_object_set_new(json_array_get(json_object_get(document, "advice"), index), "index",
                            json_integer(kernel_index(profile, profile->advice.items[index].kernel)));
    Words notes = range_notes(profile->context->arena, profile);
    json_object_set_new(document, "range_notes",
                        text_value(join_words(profile->context->arena, notes, "; ").data));
    json_object_update_new(
        document,
        json_pack("{so sf so s{so so so so so so}}", "program", text_value(profile->program), "bandwidth",
                  speeds->dram_bandwidth, "timeline", timeline_value(profile), "names", "accesses",
                  names_value(access_names, ACCESS_KIND_COUNT), "parts", names_value(part_names, PART_COUNT),
                  "resources", names_value(resource_names, RESOURCE_COUNT), "transfers",
                  names_value(transfer_names, TRANSFER_KIND_COUNT), "units",
                  names_value(unit_names, UNIT_COUNT), "registers",
                  names_value(register_source_names, COUNT_OF(register_source_names))));
    return document;
}

/* Without a '<', nothing in the data can end its element or open a comment. */
void write_profile_html(Profile *profile, FILE *file) {
    json_t *document = page_document(profile);
    char *data = json_dumps(document, JSON_COMPACT | JSON_REAL_PRECISION(REAL_DIGITS));
    fprintf(file, "%s<style>\n%s</style>\n<script type=\"application/json\" id=\"data\">", page_head,
            page_style);
    for (const char *next = data; next && *next; next++) {
        if (strchr("<>&", *next))
            fprintf(file, "\\u%04x", *next);
        else
            fputc(*next, file);
    }
    fprintf(file,
            "</script>\n<body>\n<noscript>This page draws itself with "
            "JavaScript.</noscript>\n<script>\n%s</script>\n</html>\n",
            page_script);
    free(data);
    json_decref(document);
}
