/* Reads the files that the program's processes have left, and adds up those of equal kernels. */
#include "cli/profile/profile.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

/* A process may have been killed while it made the file. */
static bool is_whole_kernel(Bytes bytes) {
    const KernelRecord *record = (const KernelRecord *)bytes.data;
    return bytes.size >= sizeof *record && bytes.size == kernel_file_size(&record->code) && record->launches;
}

static void add_kernel(Profile *profile, KernelRecord *record) {
    Arena *arena = profile->context->arena;
    KernelView view = view_kernel(record);
    KernelProfile *kernel = map_get(&profile->kernels_by_id, &record->id, sizeof record->id);
    if (!kernel) {
        kernel = ARENA_NEW(arena, KernelProfile, 1);
        kernel->view = view;
        map_put(arena, &profile->kernels_by_id, &record->id, sizeof record->id, kernel);
        LIST_PUSH(arena, profile->kernels, kernel);
        return;
    }
    KernelRecord *sum = kernel->view.record;
    add_counts(&sum->code, kernel->view.counts, view.counts);
    keep_examples(&sum->code, kernel->view.examples, view.examples);
    for (size_t index = 0; index < MAX_SHAPES && record->shapes[index].launches; index++)
        add_shape(sum, &record->shapes[index]);
    for (Part part = 0; part < PART_COUNT; part++)
        sum->part_picoseconds[part] += record->part_picoseconds[part];
    sum->launches += record->launches;
    sum->nanoseconds += record->nanoseconds;
}

static void add_call(Profile *profile, const CallRecord *call) {
    Arena *arena = profile->context->arena;
    CallRecord *sum = map_get(&profile->calls_by_key, &call->key, sizeof call->key);
    if (!sum) {
        sum = ARENA_NEW(arena, CallRecord, 1);
        sum->key = call->key;
        map_put(arena, &profile->calls_by_key, &call->key, sizeof call->key, sum);
        LIST_PUSH(arena, profile->calls, sum);
    }
    for (CallFigure figure = 0; figure < CALL_FIGURE_COUNT; figure++)
        sum->figures[figure] += call->figures[figure];
}

/* A script may have chosen another card than the command. */
static void add_timeline(Profile *profile, const TimelineRecord *timeline) {
    DeviceModel model;
    if (model_find(timeline->device, &model, &(Error){0})) {
        if (profile->has_used_model && strcmp(model.key, profile->model.key) != 0)
            report("the program's processes use different cards; occupancy and advice are for the %s",
                   profile->model.key);
        else
            profile->model = model;
        profile->has_used_model = true;
    }
    for (TransferKind kind = 0; kind < TRANSFER_KIND_COUNT; kind++) {
        for (int is_pageable = 0; is_pageable < 2; is_pageable++) {
            Transfers *sum = &profile->transfers[kind][is_pageable],
                      more = timeline->transfers[kind][is_pageable];
            *sum = (Transfers){sum->count + more.count, sum->bytes + more.bytes,
                               sum->nanoseconds + more.nanoseconds};
        }
    }
    for (uint32_t index = 0; index < timeline->call_count; index++)
        if (timeline->calls[index].figures[CALL_COUNT])
            add_call(profile, &timeline->calls[index]);
    add_ranges(profile, timeline, schedule_moments(profile, timeline));
    profile->omitted_spans += timeline->omitted_count;
    profile->process_count++;
}

/* In the order in which they were made: their names start with the time. */
static bool read_files(Profile *profile, const char *workspace, const char *prefix) {
    Context *context = profile->context;
    struct dirent **entries = NULL;
    int count = scandir(workspace, &entries, NULL, versionsort);
    bool succeeded = count >= 0 || system_failure(context, "read", workspace);
    for (int index = 0; index < count; index++) {
        const char *name = entries[index]->d_name;
        Bytes bytes = {0};
        if (succeeded && starts_with(name, prefix))
            succeeded =
                read_whole_file(context, arena_format(context->arena, "%s/%s", workspace, name), &bytes);
        if (starts_with(name, KERNEL_FILE_PREFIX) && is_whole_kernel(bytes))
            add_kernel(profile, (KernelRecord *)bytes.data);
        if (starts_with(name, TIMELINE_FILE_PREFIX) && bytes.size == sizeof(TimelineRecord))
            add_timeline(profile, (const TimelineRecord *)bytes.data);
        free(entries[index]);
    }
    free((void *)entries);
    return succeeded;
}

static int compare_kernels(const void *left, const void *right) {
    const KernelProfile *first = *(KernelProfile *const *)left, *second = *(KernelProfile *const *)right;
    uint64_t time = first->view.record->nanoseconds, other = second->view.record->nanoseconds;
    return time != other ? (time < other) - (time > other) : strcmp(first->signature, second->signature);
}

static int compare_calls(const void *left, const void *right) {
    const CallRecord *first = *(CallRecord *const *)left, *second = *(CallRecord *const *)right;
    uint64_t time = first->figures[CALL_NANOSECONDS], other = second->figures[CALL_NANOSECONDS];
    return time != other ? (time < other) - (time > other)
                         : memcmp(&first->key, &second->key, sizeof first->key);
}

bool collect_profile(Profile *profile, const char *workspace) {
    if (!read_files(profile, workspace, KERNEL_FILE_PREFIX) ||
        !read_files(profile, workspace, TIMELINE_FILE_PREFIX))
        return false;
    profile->speeds = speeds_of(&profile->model);
    for (uint32_t index = 0; index < profile->kernels.count; index++)
        total_kernel(profile, profile->kernels.items[index]);
    if (profile->kernels.count)
        qsort((void *)profile->kernels.items, profile->kernels.count, sizeof(KernelProfile *),
              compare_kernels);
    if (profile->calls.count)
        qsort((void *)profile->calls.items, profile->calls.count, sizeof(CallRecord *), compare_calls);
    list_ranges(profile, &profile->root);
    return true;
}
