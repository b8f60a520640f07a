/* drywarp profile: its options, the program's run, and the exit status. */
#include "cli/profile/profile.h"
#include "tools/tools.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPTION_JSON, OPTION_HTML, OPTION_TRACE, OPTION_BASELINE, OPTION_TOLERANCE, OPTION_KERNELS };

static const SettingInfo options[] = {
    [OPTION_JSON] = {"DRYWARP_PROFILE_JSON", "json", "FILE", "write the profile to FILE as JSON"},
    [OPTION_HTML] = {"DRYWARP_HTML", "html", "FILE", "write the profile to FILE as one page with pictures"},
    [OPTION_TRACE] = {"DRYWARP_TRACE", "trace", "FILE", "write the estimated timeline to FILE, for Perfetto"},
    [OPTION_BASELINE] = {"DRYWARP_BASELINE", "baseline", "FILE",
                         "fail if a count has grown since --json wrote FILE"},
    [OPTION_TOLERANCE] = {"DRYWARP_TOLERANCE", "tolerance", "PERCENT",
                          "let counts grow by this much over the baseline (default: 0)"},
    [OPTION_KERNELS] = {KERNELS_VARIABLE, "kernel", "LIST",
                        "profile only the kernels with these names, in which * stands for any text"},
};

static const Usage usage = {
    "profile",
    "Usage: drywarp profile [OPTIONS] [--] PROGRAM [ARGUMENTS]\n"
    "       drywarp profile [OPTIONS] [--] FILE.cu [ARGUMENTS]\n\n"
    "Runs a program as 'drywarp run' does, and reports on stderr why its kernels will be slow on a GPU.\n"
    "The exit status is the program's if that fails, and else 1 if a count has outgrown the baseline.",
    options, COUNT_OF(options)};

static void (*const writers[])(Profile *profile, FILE *file) = {
    [OPTION_JSON] = write_profile_json,
    [OPTION_HTML] = write_profile_html,
    [OPTION_TRACE] = write_profile_trace,
};

static const char *value_of(size_t option) {
    return option_value(&options[option]);
}

static bool read_tolerance(Context *context, double *tolerance) {
    const char *text = value_of(OPTION_TOLERANCE);
    if (!text)
        return true;
    char *end = NULL;
    *tolerance = strtod(text, &end);
    if (end == text || end != text + strspn(text, "0123456789.") || (*end && strcmp(end, "%") != 0))
        return error_set(context->error, ERROR_INVALID,
                         "--tolerance takes a percentage such as 5 or 0.5, not '%s'", text);
    return value_of(OPTION_BASELINE) ||
           error_set(context->error, ERROR_INVALID, "--tolerance needs --baseline");
}

static bool is_same_file(const char *left, const char *right) {
    struct stat first, second;
    return left && right && stat(left, &first) == 0 && stat(right, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* Before the run, which may be long. What the files hold stays until it has ended. */
static bool try_outputs(Context *context, const Guest *guest) {
    for (size_t option = 0; option < COUNT_OF(writers); option++) {
        const char *path = value_of(option);
        if (!path || is_special_file(path))
            continue;
        bool is_taken = is_same_file(path, guest->is_in_memory ? *guest->arguments : guest->path);
        FILE *file = is_taken ? NULL : open_result(context, path, true);
        for (size_t other = option + 1; other <= OPTION_BASELINE; other++)
            is_taken |=
                is_same_file(path, value_of(other)) && !(option == OPTION_JSON && other == OPTION_BASELINE);
        if (is_taken)
            error_set(context->error, ERROR_INVALID,
                      "--%s would overwrite '%s', which this command also names", options[option].option,
                      path_from_here(path));
        if (!file || !close_result(context, path, file) || is_taken)
            return false;
    }
    return true;
}

/* A run that fails does not replace the baseline that it was held to. */
static bool save_outputs(Profile *profile, bool has_passed) {
    bool succeeded = true;
    for (size_t option = 0; option < COUNT_OF(writers); option++) {
        const char *path = value_of(option);
        if (!path || (!has_passed && is_same_file(path, value_of(OPTION_BASELINE))))
            continue;
        FILE *file = open_result(profile->context, path, false);
        if (file)
            writers[option](profile, file);
        succeeded &= file && close_result(profile->context, path, file);
    }
    return succeeded;
}

/* A program's own copy of NVTX opens this file at its first call. */
static bool listen_to_nvtx(Context *context) {
    const char *folder = plain_name(context, context->installation.libraries);
    if (folder)
        setenv("NVTX_INJECTION64_PATH", arena_format(context->arena, "%s/libnvToolsExt.so.1", folder), true);
    return folder;
}

static bool run_profiled(Profile *profile, const Guest *guest, int *status) {
    Context *context = profile->context;
    const char *workspace = workspace_create(context);
    if (!workspace)
        return false;
    bool succeeded = choose_tool(context, "profile", PROFILE_VARIABLE, workspace) &&
                     listen_to_nvtx(context) && guest_supervise(context, guest, NULL, NULL, status) &&
                     collect_profile(profile, workspace);
    if (succeeded)
        ask_for_registers(profile, workspace);
    workspace_remove(workspace);
    return succeeded;
}

bool profile_command(Context *context, char **arguments) {
    arguments = take_options(context, &usage, arguments);
    if (!arguments)
        return !context->error->kind;
    Profile profile = {context, *arguments};
    Guest guest;
    double tolerance = 0;
    int status = 0;
    const char *baseline_path = value_of(OPTION_BASELINE);
    json_t *baseline = NULL;
    if (!model_from_settings(&profile.model, &(int){0}, context->error) ||
        !read_tolerance(context, &tolerance) ||
        (baseline_path && !(baseline = read_baseline(context, path_from_here(baseline_path)))) ||
        !guest_prepare(context, &usage, arguments, true, &guest) || !try_outputs(context, &guest) ||
        !run_profiled(&profile, &guest, &status))
        return false;
    find_advice(&profile);
    show_profile(&profile);
    if (status)
        report("the program failed, so the profile holds only what it had done by then");
    bool has_passed = !status && (!baseline || meets_baseline(&profile, baseline,
                                                              path_from_here(baseline_path), tolerance));
    json_decref(baseline);
    if (!save_outputs(&profile, has_passed))
        return false;
    exit_if_failed(status);
    return has_passed;
}
