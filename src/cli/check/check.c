/* drywarp check: its options, the program's run, and the exit status. */
#include "cli/check/check.h"
#include "cli/results.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    OPTION_CHECKS,
    OPTION_KERNELS,
    OPTION_JSON,
    OPTION_SARIF,
    OPTION_SUPPRESSIONS,
    OPTION_NEW_SUPPRESSIONS
};

static const SettingInfo options[] = {
    [OPTION_CHECKS] = {CHECKS_VARIABLE, "checks", "LIST",
                       "make only these checks, or with a minus before each all but these (default: all)"},
    [OPTION_KERNELS] = {KERNELS_VARIABLE, "kernel", "LIST",
                        "report only on the kernels with these names, in which * stands for any text"},
    [OPTION_JSON] = {"DRYWARP_CHECK_JSON", "json", "FILE", "write the findings to FILE as JSON"},
    [OPTION_SARIF] = {"DRYWARP_SARIF", "sarif", "FILE", "write the findings to FILE as SARIF 2.1.0"},
    [OPTION_SUPPRESSIONS] = {"DRYWARP_SUPPRESSIONS", "suppressions", "FILE",
                             "leave out the findings that FILE lists"},
    [OPTION_NEW_SUPPRESSIONS] = {"DRYWARP_WRITE_SUPPRESSIONS", "write-suppressions", "FILE",
                                 "write a FILE for --suppressions that lists this run's findings"},
};

static const Usage usage = {
    "check",
    "Usage: drywarp check [OPTIONS] [--] PROGRAM [ARGUMENTS]\n"
    "       drywarp check [OPTIONS] [--] FILE.cu [ARGUMENTS]\n\n"
    "Runs a program as 'drywarp run' does, and reports its bugs on stderr. The checks are\n"
    "out-of-bounds, use-after-free, misaligned, uninitialized, race, barrier, warp-mask, deadlock,\n"
    "api and leak. The exit status is the program's if that fails, and else 1 if an error was found.",
    options, COUNT_OF(options)};

static const struct {
    int option;
    void (*write)(const Collection *collection, FILE *file);
    bool is_kept_current; /* so that it tells something even if the command is killed */
} outputs[] = {
    {OPTION_JSON, write_json, true},
    {OPTION_SARIF, write_sarif, true},
    {OPTION_NEW_SUPPRESSIONS, write_suppressions, false},
};

static bool save_output(const Collection *collection, size_t index) {
    const char *path = option_value(&options[outputs[index].option]);
    if (!path || (is_special_file(path) && !collection->has_ended))
        return true;
    bool is_due = collection->has_ended || outputs[index].is_kept_current;
    FILE *file = open_result(collection->context, path, !is_due);
    if (file && is_due)
        outputs[index].write(collection, file);
    return file && close_result(collection->context, path, file);
}

static bool save_outputs(const Collection *collection) {
    bool succeeded = true;
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        succeeded &= save_output(collection, i);
    return succeeded;
}

static void follow_program(void *data, pid_t child) {
    (void)child;
    Collection *collection = data;
    uint32_t known = collection->reports.count;
    collect(collection);
    show_reports(collection);
    if (collection->reports.count > known)
        save_outputs(collection);
}

static bool has_errors(const Collection *collection) {
    for (uint32_t i = 0; i < collection->reports.count; i++)
        if (!collection->reports.items[i]->is_warning)
            return true;
    /* What could not be recorded may have been an error. */
    return collection->overflowed_kinds & ~(1U << FINDING_LEAK);
}

static bool run_checked(Collection *collection, const Guest *guest, const char *workspace) {
    Context *context = collection->context;
    const char *records = arena_format(context->arena, "%s/" RECORDS_FILE, workspace);
    collection->records = open(records, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    if (collection->records < 0)
        return system_failure(context, "write", records);
    if (!choose_tool(context, "check", RECORDS_VARIABLE, workspace) || !save_outputs(collection) ||
        !guest_supervise(context, guest, follow_program, collection, &collection->status))
        return false;
    collection->has_ended = true;
    collect(collection);
    show_reports(collection);
    show_summary(collection);
    return save_outputs(collection);
}

bool check_command(Context *context, char **arguments) {
    arguments = take_options(context, &usage, arguments);
    if (!arguments)
        return !context->error->kind;
    Guest guest;
    Collection collection = {context, .symbols = {context->arena, &guest}};
    const char *suppressions = option_value(&options[OPTION_SUPPRESSIONS]);
    if (!read_chosen_kinds(&(uint32_t){0}, context->error) ||
        (suppressions && !read_suppressions(context, suppressions, &collection.suppressions)) ||
        !guest_prepare(context, &usage, arguments, true, &guest))
        return false;
    const char *workspace = workspace_create(context);
    if (!workspace)
        return false;
    bool succeeded = run_checked(&collection, &guest, workspace);
    workspace_remove(workspace);
    if (succeeded)
        exit_if_failed(collection.status);
    return succeeded && !has_errors(&collection);
}
