/* The names and numbers of a profile, as text. */
#include "cli/profile/profile.h"

const Name access_names[] = {
    [ACCESS_GLOBAL_LOAD] = {"global_load", "global loads"},
    [ACCESS_GLOBAL_STORE] = {"global_store", "global stores"},
    [ACCESS_GLOBAL_ATOMIC] = {"global_atomic", "global atomics"},
    [ACCESS_SHARED_LOAD] = {"shared_load", "shared loads"},
    [ACCESS_SHARED_STORE] = {"shared_store", "shared stores"},
    [ACCESS_SHARED_ATOMIC] = {"shared_atomic", "shared atomics"},
    [ACCESS_LOCAL_LOAD] = {"local_load", "local loads"},
    [ACCESS_LOCAL_STORE] = {"local_store", "local stores"},
    [ACCESS_CONSTANT_LOAD] = {"constant_load", "constant loads"},
};

const Name part_names[] = {
    [PART_ISSUE] = {"issue", "issuing instructions"},     [PART_F32] = {"f32", "single-precision arithmetic"},
    [PART_F64] = {"f64", "double-precision arithmetic"},  [PART_MATRIX] = {"matrix", "the tensor cores"},
    [PART_SPECIAL] = {"special", "special functions"},    [PART_L1] = {"l1", "L1 and shared memory"},
    [PART_CONSTANT] = {"constant", "the constant cache"}, [PART_L2] = {"l2", "the L2 cache"},
    [PART_ATOMICS] = {"atomics", "contended atomics"},    [PART_DRAM] = {"dram", "DRAM"},
    [PART_BLOCKS] = {"blocks", "starting blocks"},        [PART_LATENCY] = {"latency", "latency"},
};

const Name resource_names[] = {
    [RESOURCE_THREADS] = {"threads", "threads"},
    [RESOURCE_BLOCKS] = {"blocks", "block slots"},
    [RESOURCE_REGISTERS] = {"registers", "registers"},
    [RESOURCE_SHARED] = {"shared_memory", "shared memory"},
};

const Name transfer_names[] = {
    [TRANSFER_TO_DEVICE] = {"host_to_device", "host to device"},
    [TRANSFER_TO_HOST] = {"device_to_host", "device to host"},
    [TRANSFER_ON_DEVICE] = {"device_to_device", "device to device"},
    [TRANSFER_ON_HOST] = {"host_to_host", "host to host"},
    [TRANSFER_FILL] = {"fill", "fill"},
};

const Name register_source_names[] = {
    [REGISTERS_ESTIMATED] = {"estimate", "an estimate"},
    [REGISTERS_FROM_METADATA] = {"metadata", "from the program"},
    [REGISTERS_FROM_PTXAS] = {"ptxas", "from ptxas"},
};

const Name unit_names[] = {
    [UNIT_F32] = {"f32", "f32 arithmetic"},
    [UNIT_F64] = {"f64", "f64 arithmetic"},
    [UNIT_TENSOR_32] = {"tensor_32", "the tensor cores in tf32"},
    [UNIT_TENSOR_16] = {"tensor_16", "the tensor cores in 16 bits"},
    [UNIT_TENSOR_8] = {"tensor_8", "the tensor cores in 8 bits"},
};

const char *count_text(Arena *arena, uint64_t count) {
    if (count < 1000)
        return arena_format(arena, "%u", (unsigned)count);
    return arena_format(arena, "%s,%03u", count_text(arena, count / 1000), (unsigned)(count % 1000));
}

/* With three digits. The units rise by thousands, and end in NULL. */
static const char *scaled_text(Arena *arena, double value, const char *const *units) {
    for (; value >= 999.5 && units[1]; units++)
        value /= 1000;
    return arena_format(arena, value < 999.5 ? "%.3g %s" : "%.0f %s", value, *units);
}

const char *bytes_text(Arena *arena, uint64_t bytes) {
    return scaled_text(arena, (double)bytes, (const char *[]){"B", "kB", "MB", "GB", "TB", NULL});
}

const char *time_text(Arena *arena, double nanoseconds) {
    return scaled_text(arena, nanoseconds, (const char *[]){"ns", "us", "ms", "s", NULL});
}

const char *counted(Arena *arena, uint64_t count, const char *one, const char *many) {
    return arena_format(arena, "%s %s%s", count_text(arena, count), count != 1 && many ? many : one,
                        count != 1 && !many ? "s" : "");
}

const char *extent_text(Arena *arena, const uint32_t size[3]) {
    return arena_format(arena,
                        size[2] > 1   ? "%ux%ux%u"
                        : size[1] > 1 ? "%ux%u"
                                      : "%u",
                        size[0], size[1], size[2]);
}

const char *line_name(Arena *arena, const Line *line) {
    return line->file ? arena_format(arena, "%s:%u", line->file, line->number)
                      : arena_format(arena, "line %u of its PTX", line->number);
}

const char *call_name(Arena *arena, const CallRecord *call) {
    const char *name = call->key.name;
    for (size_t index = 0; index < COUNT_OF(call->key.sizes) && call->key.sizes[index]; index++)
        name = arena_format(arena, "%s%c%llu", name, index ? 'x' : ' ',
                            (unsigned long long)call->key.sizes[index]);
    return call->key.is_rest ? arena_format(arena, "%s (other sizes)", name) : name;
}

bool is_compute_bound(const CallRecord *call) {
    return call->figures[CALL_COMPUTE_NANOSECONDS] > call->figures[CALL_MEMORY_NANOSECONDS];
}

const char *range_name(Arena *arena, const Range *range) {
    const char *name = *range->name ? range->name : "(no name)";
    return *range->domain ? arena_format(arena, "%s: %s", range->domain, name) : name;
}

static const char *in_process(Arena *arena, const Profile *profile, const char *name, uint32_t process) {
    return profile->process_count > 1 ? arena_format(arena, "%s in process %u", name, process + 1) : name;
}

const char *range_row_name(Arena *arena, const Profile *profile, const RangeSpan *span) {
    return in_process(arena, profile, arena_format(arena, "ranges, row %u", span->row + 1), span->process);
}

Words range_notes(Arena *arena, const Profile *profile) {
    Words notes = {0};
    if (profile->omitted_ranges)
        words_add(arena, &notes,
                  arena_format(arena,
                               "there was no room for %s: too deep, too many names, or too many open at once",
                               counted(arena, profile->omitted_ranges, "range", NULL)));
    if (profile->stray_ends)
        words_add(arena, &notes,
                  arena_format(arena, "%s had no open range to end",
                               counted(arena, profile->stray_ends, "pop or end", "pops or ends")));
    return notes;
}

const char *span_name(Arena *arena, const Span *span) {
    if (span->call)
        return call_name(arena, span->call);
    if (span->kernel)
        return span->kernel->name;
    return arena_format(arena, "%s, %s%s", transfer_names[span->moment->transfer].text,
                        bytes_text(arena, span->moment->subject),
                        span->moment->is_pageable ? ", pageable" : "");
}

Words kernel_notes(Arena *arena, const KernelProfile *kernel) {
    const Totals *totals = &kernel->totals;
    Words notes = {0};
    if (totals->merged_requests)
        words_add(arena, &notes,
                  arena_format(arena,
                               "ptxas will likely merge %s into wider ones, so the hardware will count fewer",
                               counted(arena, totals->merged_requests, "shared load", NULL)));
    if (totals->combined_requests)
        words_add(arena, &notes,
                  arena_format(arena, "ptxas will likely combine the lanes of %s that update one address",
                               counted(arena, totals->combined_requests, "atomic", NULL)));
    if (totals->measures[MEASURE_TEXTURES])
        words_add(arena, &notes,
                  arena_format(arena, "the traffic of %s is not counted",
                               counted(arena, totals->measures[MEASURE_TEXTURES],
                                       "texture or surface instruction", NULL)));
    if (kernel->visited.count && !kernel->visited.items[0]->file)
        words_add(arena, &notes, "compile with -lineinfo to see the kernel's source lines");
    return notes;
}

const char *stream_name(Arena *arena, const Profile *profile, const Span *span) {
    const char *name = span->moment->manner == STREAM_LEGACY
                           ? "default stream"
                           : arena_format(arena, "stream %u", span->stream + 1);
    if (span->stream_name)
        name = arena_format(arena, "%s (%s)", name, printable_text(arena, span->stream_name));
    if (span->device)
        name = arena_format(arena, "%s of GPU %u", name, span->device);
    return in_process(arena, profile, name, span->process);
}
