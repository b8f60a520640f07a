/* The profile as people read it, on stderr. A tilde marks each estimate. */
#include "cli/page.h"
#include "cli/profile/profile.h"
#include "tools/tools.h"

#include <stdlib.h>

enum { MAX_ADVICE = 3, MAX_KERNELS = 8, MAX_LINES = 5, MAX_NAME = 160, MAX_CODE = 80 };
enum { MAX_SHOWN_CALLS = 12, MAX_SHOWN_RANGES = 24, MAX_RANGE_NAME = 80 };

/* Of a kernel's time, for a line to be shown. */
static const double least_share = 0.02;

#define ROW "  %-15s "

static const char *short_name(Page *page, const KernelProfile *kernel) {
    return plain_excerpt(&page->arena, kernel->name, MAX_NAME);
}

static void add_advice(Page *page, const Advice *advice, uint32_t number) {
    page_add(page, NULL, "drywarp: ");
    page_add(page, YELLOW, "advice %u: ", number);
    page_add(page, BOLD, "%s\n", advice->title);
    page_add(page, NULL, "  in kernel %s\n", short_name(page, advice->kernel));
    if (advice->line) {
        page_add(page, NULL, "    at %s\n", line_name(&page->arena, advice->line));
        page_add_excerpt(page, advice->line->number, advice->line->text);
    }
    page_add(page, NULL, "  %s; ~%.0f%% of the kernel's time%s\n", advice->size, 100 * advice->share,
             advice->is_on_full_card ? " on a full card" : "");
    page_add(page, GREEN, "  cure: ");
    page_add(page, NULL, "%s\n", advice->cure);
    page_add(page, NULL, "\n");
}

/* These end a section. */
static void add_notes(Page *page, Words notes) {
    for (uint32_t index = 0; index < notes.count; index++) {
        page_add(page, GREEN, "  note: ");
        page_add(page, NULL, "%s\n", notes.items[index]);
    }
    page_add(page, NULL, "\n");
}

/* ---- A kernel ---- */

static const char *describe_access(Arena *arena, const Totals *totals, AccessKind kind) {
    const uint64_t *figures = totals->accesses[kind].figures;
    uint64_t units = figures[FIGURE_UNITS], ideal = figures[FIGURE_IDEAL];
    const char *cost = access_is_shared(kind) ? counted(arena, units - ideal, "bank conflict", NULL)
                       : kind == ACCESS_CONSTANT_LOAD
                           ? counted(arena, units - ideal, "replay", NULL)
                           : arena_format(arena, "%s (ideal: %s)", counted(arena, units, "sector", NULL),
                                          count_text(arena, ideal));
    if (figures[FIGURE_REPEATS])
        cost = arena_format(arena, "%s, %s", cost,
                            counted(arena, figures[FIGURE_REPEATS], "contended lane", NULL));
    return arena_format(arena, "%s, %s", counted(arena, figures[FIGURE_REQUESTS], "request", NULL), cost);
}

static void add_counts_of(Page *page, const Totals *totals) {
    static const char *const types[] = {
        [MEASURE_INTEGER] = "integer", "f16", "f32", "f64", "special", "matrix"};
    Arena *arena = &page->arena;
    const uint64_t *measures = totals->measures;
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++)
        if (access_figure(totals, kind, FIGURE_REQUESTS))
            page_add(page, NULL, ROW "%s\n", access_names[kind].text, describe_access(arena, totals, kind));
    if (measures[MEASURE_INSTRUCTIONS])
        page_add(page, NULL, ROW "%s by warps, with %.1f active lanes on average\n", "instructions",
                 count_text(arena, measures[MEASURE_INSTRUCTIONS]),
                 (double)totals->lane_instructions / (double)measures[MEASURE_INSTRUCTIONS]);
    if (measures[MEASURE_BRANCHES])
        page_add(page, NULL, ROW "%s, of which %s split a warp\n", "branches",
                 count_text(arena, measures[MEASURE_BRANCHES]), count_text(arena, totals->splits));
    if (measures[MEASURE_BARRIERS])
        page_add(page, NULL, ROW "%s by warps\n", "barriers", count_text(arena, measures[MEASURE_BARRIERS]));
    Words operations = {0};
    for (Measure measure = MEASURE_INTEGER; measure <= MEASURE_MATRIX; measure++)
        if (measures[measure])
            words_add(arena, &operations,
                      arena_format(arena, "%s %s", count_text(arena, measures[measure]), types[measure]));
    if (operations.count)
        page_add(page, NULL, ROW "%s\n", "operations", join_words(arena, operations, ", ").data);
}

static void add_estimates(Page *page, const Profile *profile, const KernelProfile *kernel) {
    Arena *arena = &page->arena;
    Occupancy occupancy = kernel_occupancy_with(profile, kernel, kernel->shape);
    if (kernel->view.record->traffic.figures[TRAFFIC_BULK_BYTES])
        page_add(page, NULL, ROW "%s bytes\n", "bulk copies",
                 count_text(&page->arena, kernel->view.record->traffic.figures[TRAFFIC_BULK_BYTES]));
    page_add(page, NULL, ROW "%s%.4g%%, limited by %s; %s (%s), %s of shared memory\n", "occupancy",
             kernel->register_source == REGISTERS_ESTIMATED ? "~" : "",
             100.0 * occupancy.warps / occupancy.max_warps, resource_names[occupancy.residency.limiter].text,
             counted(arena, occupancy.needs.registers, "register", NULL),
             register_source_names[kernel->register_source].text,
             counted(arena, occupancy.needs.shared_size, "byte", NULL));
    Roofline roofline = roofline_of(profile, kernel);
    page_add(page, NULL, ROW "%s through L1, ~%s through L2, ~%s to and from DRAM\n", "traffic",
             bytes_text(arena, l1_bytes(kernel)), bytes_text(arena, l2_bytes(kernel)),
             bytes_text(arena, roofline.bytes));
    page_add(page, NULL, ROW "bound by %s (%s); ~%.3g float operations per DRAM byte, ridge at %.3g\n",
             "roofline", roofline.is_compute_bound ? "compute" : "memory", part_names[roofline.roof].text,
             roofline.intensity, roofline.peak / profile->speeds.dram_bandwidth);
    uint64_t nanoseconds = kernel->view.record->nanoseconds;
    bool is_brief = nanoseconds < 2 * kernel->view.record->launches * LAUNCH_NANOSECONDS;
    page_add(page, NULL, ROW "~%s, most of it for %s\n", "time", time_text(arena, (double)nanoseconds),
             is_brief ? "the launch itself" : part_names[busiest_part(&kernel->effort)].text);
}

static bool is_among_hottest(const KernelProfile *kernel, const Line *line) {
    uint32_t hotter = 0;
    for (uint32_t index = 0; line->share >= least_share && index < kernel->visited.count; index++) {
        const Line *other = kernel->visited.items[index];
        hotter += other->share > line->share || (other->share == line->share && other < line);
    }
    return line->share >= least_share && hotter < MAX_LINES;
}

static void add_line(Page *page, const KernelProfile *kernel, const Line *line) {
    Arena *arena = &page->arena;
    page_add(page, CYAN, "  %5s %s | ", arena_format(arena, "~%.0f%%", 100 * line->share),
             line_name(arena, line));
    page_add(page, BOLD, "%s\n", plain_excerpt(arena, line->text, MAX_CODE));
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++)
        if (access_figure(&line->totals, kind, FIGURE_REQUESTS))
            page_add(page, NULL, "          %s: %s; %s\n", access_names[kind].text,
                     describe_access(arena, &line->totals, kind),
                     describe_pattern(arena, kernel, line, kind));
    if (line->totals.splits)
        page_add(page, NULL, "          branches: %s of %s split a warp\n",
                 count_text(arena, line->totals.splits),
                 count_text(arena, line->totals.measures[MEASURE_BRANCHES]));
}

static void add_kernel(Page *page, const Profile *profile, const KernelProfile *kernel) {
    Arena *arena = &page->arena;
    const Shape *shape = kernel->shape;
    uint64_t launches = kernel->view.record->launches;
    page_add(page, BOLD, "kernel %s", short_name(page, kernel));
    page_add(page, NULL, ": %s, %s%s block%s of %s thread%s\n",
             counted(arena, launches, "launch", "launches"),
             shape->launches < launches ? "mostly up to "
             : launches > 1             ? "up to "
                                        : "",
             extent_text(arena, shape->grid_size), plural(shape_blocks(shape)),
             extent_text(arena, shape->block_size), plural(shape_threads(shape)));
    add_counts_of(page, &kernel->totals);
    add_estimates(page, profile, kernel);
    for (uint32_t index = 0; index < kernel->visited.count; index++)
        if (is_among_hottest(kernel, kernel->visited.items[index]))
            add_line(page, kernel, kernel->visited.items[index]);
    add_notes(page, kernel_notes(arena, kernel));
}

/* ---- The whole ---- */

static void add_transfers(Page *page, const Profile *profile) {
    Arena *arena = &page->arena;
    bool has_any = false;
    for (TransferKind kind = 0; kind < TRANSFER_KIND_COUNT; kind++) {
        for (int is_pageable = 0; is_pageable < 2; is_pageable++) {
            Transfers sum = profile->transfers[kind][is_pageable];
            if (!sum.count)
                continue;
            if (!has_any)
                page_add(page, BOLD, "transfers\n");
            has_any = true;
            page_add(page, NULL, "  %-16s %s in %s, ~%s%s\n", transfer_names[kind].text,
                     bytes_text(arena, sum.bytes), counted(arena, sum.count, "call", NULL),
                     time_text(arena, (double)sum.nanoseconds),
                     is_pageable                ? ", pageable: cudaMallocHost's memory is faster"
                     : kind <= TRANSFER_TO_HOST ? ", pinned"
                                                : "");
        }
    }
    if (has_any)
        page_add(page, NULL, "\n");
}

static void add_calls(Page *page, const Profile *profile) {
    Arena *arena = &page->arena;
    if (!profile->calls.count)
        return;
    page_add(page, BOLD, "library calls");
    page_add(page, NULL, ": each time is a roofline bound for the %s, and a real call takes longer\n",
             profile->model.key);
    for (uint32_t index = 0; index < profile->calls.count && index < MAX_SHOWN_CALLS; index++) {
        const CallRecord *call = profile->calls.items[index];
        const uint64_t *figures = call->figures;
        page_add(page, NULL, "  %s: %s, %s, %s read, %s written; at least %s for %s\n",
                 call_name(arena, call), counted(arena, figures[CALL_COUNT], "call", NULL),
                 counted(arena, figures[CALL_OPERATIONS], "operation", NULL),
                 bytes_text(arena, figures[CALL_READ_BYTES]), bytes_text(arena, figures[CALL_WRITTEN_BYTES]),
                 time_text(arena, (double)figures[CALL_NANOSECONDS]),
                 is_compute_bound(call) ? unit_names[call->key.unit].text : "DRAM");
    }
    page_add(page, NULL, "\n");
}

static void add_range(Page *page, const Range *range) {
    Arena *arena = &page->arena;
    const uint64_t *figures = range->figures;
    page_add(page, CYAN, "%*s%s", 2 * (int)range->level, "",
             plain_excerpt(arena, range_name(arena, range), MAX_RANGE_NAME));
    page_add(page, NULL, ": %s",
             counted(arena, figures[RANGE_VISITS], range->kind == RANGE_MARK ? "mark" : "time", NULL));
    if (figures[RANGE_NANOSECONDS])
        page_add(page, NULL, ", ~%s", time_text(arena, (double)figures[RANGE_NANOSECONDS]));
    if (figures[RANGE_LAUNCHES])
        page_add(page, NULL, "; %s", counted(arena, figures[RANGE_LAUNCHES], "launch", "launches"));
    if (figures[RANGE_TRANSFERS])
        page_add(page, NULL, "; %s in %s", bytes_text(arena, figures[RANGE_BYTES]),
                 counted(arena, figures[RANGE_TRANSFERS], "transfer", NULL));
    if (figures[RANGE_CALLS])
        page_add(page, NULL, "; %s, at the roofline bound of %s",
                 counted(arena, figures[RANGE_CALLS], "library call", NULL),
                 time_text(arena, (double)figures[RANGE_CALL_NANOSECONDS]));
    page_add(page, NULL, "\n");
}

static int compare_times(const void *left, const void *right) {
    uint64_t time = *(const uint64_t *)left, other = *(const uint64_t *)right;
    return (time < other) - (time > other);
}

/* The costliest, in the program's order. No range costs more than its parent, unless that has ended first. */
static void add_range_tree(Page *page, const Profile *profile) {
    uint32_t count = profile->ranges.count, shown = smaller(count, MAX_SHOWN_RANGES), ties = 0;
    Words notes = range_notes(&page->arena, profile);
    if (!count && !notes.count)
        return;
    uint64_t *times = ARENA_NEW(&page->arena, uint64_t, count + 1);
    for (uint32_t index = 0; index < count; index++)
        times[index] = profile->ranges.items[index]->figures[RANGE_NANOSECONDS];
    qsort(times, count, sizeof *times, compare_times);
    for (uint32_t index = 0; index < shown; index++)
        ties += times[index] == times[shown - 1];
    page_add(page, BOLD, "ranges\n");
    for (uint32_t index = 0; index < count; index++) {
        uint64_t time = profile->ranges.items[index]->figures[RANGE_NANOSECONDS];
        bool is_tie = time == times[shown - 1] && ties;
        ties -= is_tie;
        if (is_tie || time > times[shown - 1])
            add_range(page, profile->ranges.items[index]);
    }
    add_notes(page, notes);
}

static void add_summary(Page *page, const Profile *profile) {
    Arena *arena = &page->arena;
    const char *patterns = getenv(KERNELS_VARIABLE);
    uint32_t advice = profile->advice.count;
    if (!profile->kernels.count && patterns && *patterns)
        page_add(page, NULL, "drywarp: no kernel that ran matches '%s'\n", patterns);
    else if (!profile->kernels.count)
        page_add(page, NULL, "drywarp: the program launched no kernel%s\n",
                 profile->calls.count ? " of its own" : "");
    else
        page_add(page, NULL,
                 "drywarp: %s, %s. Counts are exact for the PTX; ~ marks an estimate for the %s.\n",
                 counted(arena, profile->kernels.count, "kernel", NULL),
                 advice ? counted(arena, advice, "finding", NULL) : "no findings", profile->model.key);
    if (profile->kernels.count > MAX_KERNELS || advice > MAX_ADVICE ||
        profile->calls.count > MAX_SHOWN_CALLS || profile->ranges.count > MAX_SHOWN_RANGES)
        page_add(page, NULL, "drywarp: only the costliest are shown; --html and --json have all\n");
}

void show_profile(const Profile *profile) {
    Page page = {0};
    for (uint32_t index = 0; index < profile->advice.count && index < MAX_ADVICE; index++)
        add_advice(&page, &profile->advice.items[index], index + 1);
    for (uint32_t index = 0; index < profile->kernels.count && index < MAX_KERNELS; index++)
        add_kernel(&page, profile, profile->kernels.items[index]);
    add_calls(&page, profile);
    add_transfers(&page, profile);
    add_range_tree(&page, profile);
    add_summary(&page, profile);
    page_print(&page);
}
