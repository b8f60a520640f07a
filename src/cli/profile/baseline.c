/* Holds a profile to an earlier one. Both are read as documents, and only exact counts are compared. */
#include "cli/page.h"
#include "cli/profile/profile.h"

#include <math.h>
#include <string.h>

/* Members of a kernel, and of each of its kinds of access. */
static const char *const kernel_counts[] = {"launches", "instructions", "divergent_branches", "barriers"};
static const char *const access_counts[] = {"requests", "sectors", "bank_conflicts", "replays",
                                            "contended_lanes"};

/* Adds a member to the sum of that name. One that is missing is not compared. */
static bool add_count(json_t *sums, const char *name, const json_t *member) {
    if (!member)
        return true;
    double count = json_number_value(member);
    json_object_set_new(sums, name, json_real(json_real_value(json_object_get(sums, name)) + count));
    return json_is_number(member) && count >= 0 && count == floor(count) && count < 0x1p64;
}

static json_t *subject_of(json_t *subjects, const char *name) {
    if (!json_object_get(subjects, name))
        json_object_set_new(subjects, name, json_object());
    return json_object_get(subjects, name);
}

/* NULL, or the member that is no count. */
static const char *add_kernel_counts(Arena *arena, json_t *sums, const json_t *kernel) {
    for (size_t index = 0; index < COUNT_OF(kernel_counts); index++)
        if (!add_count(sums, kernel_counts[index], json_object_get(kernel, kernel_counts[index])))
            return kernel_counts[index];
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++) {
        const json_t *access = json_object_get(kernel, access_names[kind].key);
        if (access && !json_is_object(access))
            return access_names[kind].key;
        for (size_t index = 0; index < COUNT_OF(access_counts); index++) {
            const char *name = arena_format(arena, "%s.%s", access_names[kind].key, access_counts[index]);
            if (!add_count(sums, name, json_object_get(access, access_counts[index])))
                return name;
        }
    }
    return NULL;
}

/* A kind that a list of transfers leaves out has moved nothing. */
static bool add_transfer_counts(Arena *arena, json_t *sums, const json_t *transfers) {
    bool is_valid = json_is_array(transfers);
    for (TransferKind kind = 0; kind <= TRANSFER_TO_HOST; kind++) {
        const char *name = arena_format(arena, "%s.bytes", transfer_names[kind].key);
        json_object_set_new(sums, name, json_real(0));
        for (size_t index = 0; index < json_array_size(transfers); index++) {
            const json_t *transfer = json_array_get(transfers, index);
            const char *key = json_string_value(json_object_get(transfer, "kind"));
            if (key && strcmp(key, transfer_names[kind].key) == 0)
                is_valid &= add_count(sums, name, json_object_get(transfer, "bytes"));
        }
    }
    return is_valid;
}

#define TRANSFERS "transfers"
#define CALLS "library_calls"
#define FUNCTION "function "

/* All sizes of one function add up. */
static bool add_call_counts(Arena *arena, json_t *subjects, const json_t *calls) {
    bool is_valid = json_is_array(calls);
    for (size_t index = 0; is_valid && index < json_array_size(calls); index++) {
        const json_t *call = json_array_get(calls, index);
        const char *name = json_string_value(json_object_get(call, "function"));
        json_t *sums = name ? subject_of(subjects, arena_format(arena, FUNCTION "%s", name)) : NULL;
        is_valid = sums && add_count(sums, "calls", json_object_get(call, "calls")) &&
                   add_count(sums, "operations", json_object_get(call, "operations"));
    }
    return is_valid;
}

static bool has_functions(json_t *subjects) {
    void *member = json_object_iter(subjects);
    while (member && !starts_with(json_object_iter_key(member), FUNCTION))
        member = json_object_iter_next(subjects, member);
    return member;
}

/* Fills `subjects` with {"kernel NAME": {"global_load.sectors": 1024, ...}, "transfers": {...}}. Overloads
 * of one name add up, so a changed parameter does not hide a kernel. Gives NULL, or what is wrong. */
static const char *flatten(Arena *arena, const json_t *document, json_t *subjects) {
    const json_t *kernels = json_object_get(document, "kernels"),
                 *transfers = json_object_get(document, TRANSFERS);
    if (!json_is_array(kernels))
        return "it has no list of \"kernels\"";
    for (size_t index = 0; index < json_array_size(kernels); index++) {
        const json_t *kernel = json_array_get(kernels, index);
        const char *name = json_string_value(json_object_get(kernel, "name"));
        if (!name)
            return arena_format(arena, "kernel %zu has no \"name\"", index + 1);
        const char *fault =
            add_kernel_counts(arena, subject_of(subjects, arena_format(arena, "kernel %s", name)), kernel);
        if (fault)
            return arena_format(arena, "\"%s\" of the kernel %s is no count", fault,
                                printable_text(arena, name));
    }
    if (transfers && !add_transfer_counts(arena, subject_of(subjects, TRANSFERS), transfers))
        return "its \"" TRANSFERS "\" are no list of counts";
    const json_t *calls = json_object_get(document, CALLS);
    if (calls && !add_call_counts(arena, subjects, calls))
        return "its \"" CALLS "\" are no list of counts";
    return NULL;
}

json_t *read_baseline(Context *context, const char *path) {
    Arena *arena = context->arena;
    const char *fault = NULL;
    json_t *document = load_document(context, path, 0, &fault);
    if (!document && !fault)
        return NULL;
    json_t *subjects = json_object();
    double version = json_number_value(json_object_get(document, "version"));
    if (document)
        fault = version < 1 ? "it has no \"version\" number; write one with 'drywarp profile --json'"
                : version > PROFILE_FORMAT_VERSION
                    ? arena_format(arena, "its version %g needs a newer drywarp", version)
                    : flatten(arena, document, subjects);
    json_decref(document);
    if (!fault)
        return subjects;
    json_decref(subjects);
    error_set(context->error, ERROR_INVALID, "cannot use '%s' as a baseline: %s", path, fault);
    return NULL;
}

/* ---- Comparing ---- */

typedef struct {
    Page page;
    double tolerance;
    uint32_t compared, grown, fallen;
} Comparison;

static void compare_subject(Comparison *comparison, const char *subject, json_t *before,
                            const json_t *after) {
    Page *page = &comparison->page;
    for (void *member = json_object_iter(before); member; member = json_object_iter_next(before, member)) {
        const char *name = json_object_iter_key(member);
        double old = json_real_value(json_object_iter_value(member)),
               now = json_real_value(json_object_get(after, name));
        comparison->compared++;
        comparison->fallen += now < old;
        if ((now - old) * 100 <= old * comparison->tolerance)
            continue;
        comparison->grown++;
        page_add(page, NULL, "drywarp: ");
        page_add(page, RED, "regression: ");
        page_add(page, NULL, "%s: %s grew from %s to %s%s\n", subject, name,
                 count_text(&page->arena, (uint64_t)old), count_text(&page->arena, (uint64_t)now),
                 old ? arena_format(&page->arena, " (+%.1f%%)", 100 * (now - old) / old) : "");
    }
}

/* Names those of `subjects` that `others` lacks, and counts the kernels and functions that both have. */
static uint32_t add_strangers(Page *page, json_t *subjects, const json_t *others, const char *remark) {
    uint32_t common = 0;
    for (void *member = json_object_iter(subjects); member;
         member = json_object_iter_next(subjects, member)) {
        const char *subject = json_object_iter_key(member);
        if (strcmp(subject, TRANSFERS) == 0)
            continue;
        if (json_object_get(others, subject))
            common++;
        else
            page_add(page, NULL, "drywarp: %s %s\n", subject, remark);
    }
    return common;
}

bool meets_baseline(const Profile *profile, json_t *baseline, const char *path, double tolerance) {
    Comparison comparison = {.tolerance = tolerance};
    Page *page = &comparison.page;
    json_t *document = profile_document(profile), *subjects = json_object();
    if (!has_functions(baseline))
        json_object_del(document, CALLS);
    flatten(&page->arena, document, subjects);
    add_strangers(page, subjects, baseline, "is not in the baseline, so it was not compared");
    bool overlaps = add_strangers(page, baseline, subjects, "of the baseline did not run");
    for (void *member = json_object_iter(baseline); member;
         member = json_object_iter_next(baseline, member)) {
        const char *subject = json_object_iter_key(member);
        if (json_object_get(subjects, subject))
            compare_subject(&comparison, subject, json_object_iter_value(member),
                            json_object_get(subjects, subject));
    }
    if (overlaps)
        page_add(page, NULL, "drywarp: of %s in '%s', %u grew by more than %g%% and %u fell\n",
                 counted(&page->arena, comparison.compared, "count", NULL), path, comparison.grown, tolerance,
                 comparison.fallen);
    else
        page_add(page, NULL, "drywarp: this run and '%s' have no kernel in common\n", path);
    page_print(page);
    json_decref(subjects);
    json_decref(document);
    return overlaps && !comparison.grown;
}
