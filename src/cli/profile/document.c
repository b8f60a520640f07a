/* The profile as JSON. Users keep it as a baseline, so members may be added but never change their meaning.
 */
#include "cli/profile/profile.h"

#include <math.h>

static json_t *count_value(uint64_t count) {
    return json_integer((json_int_t)count);
}

/* To four decimals. */
static json_t *real_value(double number) {
    return json_real(round(number * 1e4) / 1e4);
}

static json_t *access_value(const Totals *totals, AccessKind kind) {
    const uint64_t *figures = totals->accesses[kind].figures;
    uint64_t units = figures[FIGURE_UNITS], ideal = figures[FIGURE_IDEAL];
    json_t *access = json_pack("{so}", "requests", count_value(figures[FIGURE_REQUESTS]));
    if (access_is_shared(kind)) {
        json_object_set_new(access, "bank_conflicts", count_value(units - ideal));
        json_object_set_new(access, "wavefronts", count_value(units));
    } else if (kind == ACCESS_CONSTANT_LOAD) {
        json_object_set_new(access, "replays", count_value(units - ideal));
    } else {
        json_object_set_new(access, "sectors", count_value(units));
        json_object_set_new(access, "ideal_sectors", count_value(ideal));
    }
    if (kind == ACCESS_GLOBAL_ATOMIC || kind == ACCESS_SHARED_ATOMIC)
        json_object_set_new(access, "contended_lanes", count_value(figures[FIGURE_REPEATS]));
    return access;
}

static void add_instructions(json_t *object, const Totals *totals) {
    const uint64_t *measures = totals->measures;
    json_object_update_new(
        object,
        json_pack(
            "{so so so so so}", "instructions", count_value(measures[MEASURE_INSTRUCTIONS]), "active_lanes",
            real_value((double)totals->lane_instructions / (double)larger(measures[MEASURE_INSTRUCTIONS], 1)),
            "branches", count_value(measures[MEASURE_BRANCHES]), "divergent_branches",
            count_value(totals->splits), "barriers", count_value(measures[MEASURE_BARRIERS])));
}

static json_t *line_value(Arena *arena, const KernelProfile *kernel, const Line *line) {
    json_t *object = json_pack("{so? si so}", "file", text_value(line->file), "line", line->number,
                               "estimated_share", real_value(line->share));
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++) {
        if (!access_figure(&line->totals, kind, FIGURE_REQUESTS))
            continue;
        json_t *access = access_value(&line->totals, kind);
        json_object_set_new(access, "pattern", text_value(describe_pattern(arena, kernel, line, kind)));
        json_object_set_new(object, access_names[kind].key, access);
    }
    add_instructions(object, &line->totals);
    return object;
}

static json_t *occupancy_value(const Profile *profile, const KernelProfile *kernel, const Shape *shape) {
    Occupancy occupancy = kernel_occupancy_with(profile, kernel, shape);
    const uint32_t *block = shape->block_size, *grid = shape->grid_size;
    return json_pack("{so si si si ss si si ss si s[iii] s[iii] so}", "percent",
                     real_value(100.0 * occupancy.warps / occupancy.max_warps), "blocks",
                     occupancy.residency.blocks, "warps", occupancy.warps, "max_warps", occupancy.max_warps,
                     "limited_by", resource_names[occupancy.residency.limiter].key, "threads",
                     occupancy.needs.threads, "registers", occupancy.needs.registers, "register_source",
                     register_source_names[kernel->register_source].key, "shared_bytes",
                     occupancy.needs.shared_size, "block", block[0], block[1], block[2], "largest_grid",
                     grid[0], grid[1], grid[2], "launches", count_value(shape->launches));
}

static json_t *estimates_value(const Profile *profile, const KernelProfile *kernel) {
    const uint64_t *traffic = kernel->view.record->traffic.figures;
    Roofline roofline = roofline_of(profile, kernel);
    json_t *parts = json_object();
    for (Part part = 0; part < PART_COUNT; part++)
        json_object_set_new(parts, part_names[part].key, count_value(llround(kernel->effort.parts[part])));
    return json_pack("{so so so so so so so ss ss so ss so}", "l1_bytes", count_value(l1_bytes(kernel)),
                     "l2_bytes", count_value(l2_bytes(kernel)), "dram_read_bytes",
                     count_value(traffic[TRAFFIC_DRAM_READ]), "dram_written_bytes",
                     count_value(traffic[TRAFFIC_DRAM_WRITTEN]), "dirty_bytes",
                     count_value(traffic[TRAFFIC_DIRTY]), "intensity", real_value(roofline.intensity),
                     "ridge", real_value(roofline.peak / profile->speeds.dram_bandwidth), "bound",
                     roofline.is_compute_bound ? "compute" : "memory", "roof", part_names[roofline.roof].key,
                     "nanoseconds", count_value(kernel->view.record->nanoseconds), "busiest",
                     part_names[busiest_part(&kernel->effort)].key, "busy_nanoseconds", parts);
}

static json_t *kernel_value(Arena *arena, const Profile *profile, const KernelProfile *kernel) {
    const KernelRecord *record = kernel->view.record;
    const uint64_t *measures = kernel->totals.measures;
    json_t *object = json_pack("{so so so}", "name", text_value(kernel->name), "signature",
                               text_value(kernel->signature), "launches", count_value(record->launches));
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++)
        json_object_set_new(object, access_names[kind].key, access_value(&kernel->totals, kind));
    add_instructions(object, &kernel->totals);
    json_t *others = json_array(), *lines = json_array(), *notes = json_array();
    for (const Shape *shape = record->shapes; shape < record->shapes + MAX_SHAPES && shape->launches; shape++)
        if (shape != kernel->shape)
            json_array_append_new(others, occupancy_value(profile, kernel, shape));
    for (uint32_t index = 0; index < kernel->visited.count; index++)
        json_array_append_new(lines, line_value(arena, kernel, kernel->visited.items[index]));
    Words texts = kernel_notes(arena, kernel);
    for (uint32_t index = 0; index < texts.count; index++)
        json_array_append_new(notes, text_value(texts.items[index]));
    json_object_update_new(
        object,
        json_pack("{s{so so so so so so} so so so so so so}", "operations", "integer",
                  count_value(measures[MEASURE_INTEGER]), "f16", count_value(measures[MEASURE_F16]), "f32",
                  count_value(measures[MEASURE_F32]), "f64", count_value(measures[MEASURE_F64]), "special",
                  count_value(measures[MEASURE_SPECIAL]), "matrix", count_value(measures[MEASURE_MATRIX]),
                  "bulk_bytes", count_value(kernel->view.record->traffic.figures[TRAFFIC_BULK_BYTES]),
                  "occupancy", occupancy_value(profile, kernel, kernel->shape), "other_occupancies", others,
                  "estimates", estimates_value(profile, kernel), "notes", notes, "lines", lines));
    return object;
}

static json_t *advice_value(const Advice *advice) {
    const Line *line = advice->line;
    return json_pack("{ss so so* so* so so so so sb}", "kind", advice->kind, "kernel",
                     text_value(advice->kernel->name), "file", text_value(line ? line->file : NULL), "line",
                     positive_value(line ? line->number : 0), "message", text_value(advice->title), "size",
                     text_value(advice->size), "cure", text_value(advice->cure), "estimated_share",
                     real_value(advice->share), "on_full_card", advice->is_on_full_card);
}

static json_t *calls_value(const Profile *profile) {
    json_t *calls = json_array();
    for (uint32_t index = 0; index < profile->calls.count; index++) {
        const CallRecord *call = profile->calls.items[index];
        const uint64_t *figures = call->figures;
        json_t *sizes = call->key.is_rest ? json_null() : json_array();
        for (size_t size = 0; size < COUNT_OF(call->key.sizes) && call->key.sizes[size]; size++)
            json_array_append_new(sizes, count_value(call->key.sizes[size]));
        json_array_append_new(
            calls, json_pack("{so so so so ss so so so ss}", "function", text_value(call->key.name), "sizes",
                             sizes, "calls", count_value(figures[CALL_COUNT]), "operations",
                             count_value(figures[CALL_OPERATIONS]), "unit", unit_names[call->key.unit].key,
                             "read_bytes", count_value(figures[CALL_READ_BYTES]), "written_bytes",
                             count_value(figures[CALL_WRITTEN_BYTES]), "roofline_nanoseconds",
                             count_value(figures[CALL_NANOSECONDS]), "bound",
                             is_compute_bound(call) ? "compute" : "memory"));
    }
    return calls;
}

static json_t *ranges_value(const Range *parent) {
    static const char *const kinds[RANGE_KIND_COUNT] = {"push", "start", "mark"};
    static const char *const members[RANGE_FIGURE_COUNT] = {
        [RANGE_VISITS] = "count",
        [RANGE_LAUNCHES] = "launches",
        [RANGE_TRANSFERS] = "transfers",
        [RANGE_BYTES] = "transferred_bytes",
        [RANGE_CALLS] = "library_calls",
        [RANGE_NANOSECONDS] = "estimated_nanoseconds",
        [RANGE_CALL_NANOSECONDS] = "roofline_nanoseconds",
    };
    json_t *ranges = json_array();
    for (uint32_t index = 0; index < parent->children.count; index++) {
        const Range *range = parent->children.items[index];
        json_t *object =
            json_pack("{so so? ss}", "name", text_value(range->name), "domain",
                      text_value(*range->domain ? range->domain : NULL), "kind", kinds[range->kind]);
        for (RangeFigure figure = 0; figure < RANGE_FIGURE_COUNT; figure++)
            json_object_set_new(object, members[figure], count_value(range->figures[figure]));
        json_object_set_new(object, "ranges", ranges_value(range));
        json_array_append_new(ranges, object);
    }
    return ranges;
}

json_t *profile_document(const Profile *profile) {
    json_t *kernels = json_array(), *advice = json_array(), *transfers = json_array();
    Arena arena = {0};
    for (uint32_t index = 0; index < profile->kernels.count; index++)
        json_array_append_new(kernels, kernel_value(&arena, profile, profile->kernels.items[index]));
    arena_release(&arena);
    for (uint32_t index = 0; index < profile->advice.count; index++)
        json_array_append_new(advice, advice_value(&profile->advice.items[index]));
    for (TransferKind kind = 0; kind < TRANSFER_KIND_COUNT; kind++) {
        for (int is_pageable = 0; is_pageable < 2; is_pageable++) {
            Transfers sum = profile->transfers[kind][is_pageable];
            if (sum.count)
                json_array_append_new(transfers,
                                      json_pack("{ss sb so so so}", "kind", transfer_names[kind].key,
                                                "pageable", is_pageable, "calls", count_value(sum.count),
                                                "bytes", count_value(sum.bytes), "estimated_nanoseconds",
                                                count_value(sum.nanoseconds)));
        }
    }
    return json_pack("{si ss so so so so so so so}", "version", PROFILE_FORMAT_VERSION, "device",
                     profile->model.key, "advice", advice, "kernels", kernels, "transfers", transfers,
                     "library_calls", calls_value(profile), "ranges", ranges_value(&profile->root),
                     "omitted_ranges", count_value(profile->omitted_ranges), "unmatched_range_ends",
                     count_value(profile->stray_ends));
}

void write_profile_json(Profile *profile, FILE *file) {
    write_document(profile_document(profile), file);
}
