/* drywarp compare: its options, and the order of the two runs. */
#include "cli/compare/compare.h"
#include "device/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OPTION_RECORD, OPTION_AGAINST, OPTION_TOLERANCE, OPTION_ABSOLUTE, OPTION_IGNORE, OPTION_ANY_ORDER };

static const SettingInfo options[] = {
    [OPTION_RECORD] = {"DRYWARP_RECORD", "record", "FILE", "also save the GPU's side to FILE"},
    [OPTION_AGAINST] = {"DRYWARP_AGAINST", "against", "FILE",
                        "take the GPU's side from FILE, and need no GPU"},
    [OPTION_TOLERANCE] = {"DRYWARP_COMPARE_TOLERANCE", "tolerance", "SHARE",
                          "let two numbers differ by this share of the larger, such as 1e-5 or 0.1%"},
    [OPTION_ABSOLUTE] = {"DRYWARP_COMPARE_ABSOLUTE", "absolute", "AMOUNT",
                         "let two numbers differ by this amount, for those near zero"},
    [OPTION_IGNORE] = {"DRYWARP_IGNORE", "ignore", "PATTERN",
                       "leave out the lines that match this pattern, as for grep -E; may be repeated"},
    [OPTION_ANY_ORDER] = {"DRYWARP_ANY_ORDER", "any-order", "",
                          "sort the lines first, since warps print in no fixed order"},
};

static const Usage usage = {"compare",
                            "Usage: drywarp compare [OPTIONS] [--] PROGRAM [ARGUMENTS]\n"
                            "       drywarp compare [OPTIONS] [--] FILE.cu [ARGUMENTS]\n\n"
                            "Runs a program on the real GPU and then on drywarp, and shows where their "
                            "output or exit status differs.\n"
                            "The exit status is 0 if they agree, and else 1.",
                            options, COUNT_OF(options)};

static const char *value_of(size_t option) {
    return option_value(&options[option]);
}

static bool read_tolerance(Context *context, size_t option, double *tolerance) {
    const char *text = value_of(option);
    if (!text)
        return true;
    char *end = NULL;
    *tolerance = strtod(text, &end);
    bool is_percentage = option == OPTION_TOLERANCE && strcmp(end, "%") == 0;
    *tolerance /= is_percentage ? 100 : 1;
    return (end != text && (!*end || is_percentage) && isfinite(*tolerance) && *tolerance >= 0) ||
           error_set(context->error, ERROR_INVALID, "--%s takes a number such as 1e-5 or 0.001, not '%s'",
                     options[option].option, text);
}

static bool read_rules(Context *context, Rules *rules) {
    const char *pattern = value_of(OPTION_IGNORE), *any_order = value_of(OPTION_ANY_ORDER);
    rules->allows_any_order = any_order && strcmp(any_order, "0") != 0;
    if (pattern) {
        regex_t *ignored = ARENA_NEW(context->arena, regex_t, 1);
        char cause[100];
        int failure = regcomp(ignored, pattern, REG_EXTENDED | REG_NOSUB);
        regerror(failure, ignored, cause, sizeof cause);
        if (failure)
            return error_set(context->error, ERROR_INVALID, "--ignore cannot use '%s': %s", pattern, cause);
        rules->ignored = ignored;
    }
    return read_tolerance(context, OPTION_TOLERANCE, &rules->relative) &&
           read_tolerance(context, OPTION_ABSOLUTE, &rules->absolute);
}

/* Unless the user chose: the same card, or else the first of its compute capability, and as many. */
static void model_the_same(Arena *arena, const Gpu *gpu) {
    const char *key = NULL;
    for (size_t index = 0; index < model_count(); index++) {
        DeviceModel model = model_at(index);
        unsigned capability = model_capability(&model);
        if (strcmp(model.name, gpu->name) == 0 ||
            (!key &&
             strcmp(arena_format(arena, "%u.%u", capability / 10, capability % 10), gpu->capability) == 0))
            key = model.key;
    }
    if (key && !setting_text(SETTING_DEVICE))
        setenv(setting_infos[SETTING_DEVICE].variable, key, true);
    if (!setting_text(SETTING_GPUS))
        setenv(setting_infos[SETTING_GPUS].variable,
               arena_format(arena, "%d", (int)smaller(gpu->count, MAX_DEVICES)), true);
}

/* The program's own path may differ between machines. */
static void note_other_arguments(Arena *arena, Words recorded, Words given) {
    bool is_same = recorded.count == given.count;
    for (uint32_t index = 1; is_same && index < given.count; index++)
        is_same = strcmp(recorded.items[index], printable_text(arena, given.items[index])) == 0;
    if (!is_same)
        report("the recording was made with other arguments: %s",
               printable_text(arena, join_words(arena, recorded, " ").data));
}

static bool run_on_gpu(Context *context, const char *workspace, char **environment, const Guest *ours,
                       Recording *recording) {
    const char *path = value_of(OPTION_RECORD);
    Guest guest;
    if (!prepare_for_gpu(context, workspace, &recording->gpu, environment, ours, &guest) ||
        !capture_run(context, workspace, &guest, environment, true, &recording->outcome))
        return false;
    if (recording->outcome.has_used_drywarp)
        return error_set(context->error, ERROR_INVALID,
                         "'%s' loaded drywarp's libraries when it should have used the GPU; build it with "
                         "'nvcc -cudart shared', and do not start drywarp within it",
                         *guest.arguments);
    return !path || write_recording(context, path_from_here(path), recording);
}

static bool run_both(Context *context, const char *workspace, char **arguments, Recording *recording,
                     Outcome *ours) {
    const char *against = value_of(OPTION_AGAINST), *record = value_of(OPTION_RECORD);
    char **gpu_environment = NULL;
    if (against && record)
        return error_set(context->error, ERROR_INVALID, "give either --record or --against, not both");
    if (against ? !read_recording(context, path_from_here(against), recording)
                : (record && !may_record_to(context, path_from_here(record))) ||
                      !find_gpu(context, workspace, &recording->gpu, &gpu_environment))
        return false;
    model_the_same(context->arena, &recording->gpu);
    Guest guest;
    if (!guest_prepare(context, &usage, arguments, false, &guest))
        return false;
    if (against)
        note_other_arguments(context->arena, recording->command, words_from(arguments));
    else if (!run_on_gpu(context, workspace, gpu_environment, &guest, recording))
        return false;
    return capture_run(context, workspace, &guest, copy_environment(context->arena), true, ours);
}

bool compare_command(Context *context, char **arguments) {
    arguments = take_options(context, &usage, arguments);
    if (!arguments)
        return !context->error->kind;
    Rules rules = {0};
    Recording recording = {words_from(arguments)};
    Outcome ours;
    const char *workspace = NULL;
    if (!names_guest(context, &usage, arguments) || !read_rules(context, &rules) ||
        !(workspace = workspace_create(context)))
        return false;
    bool has_run = run_both(context, workspace, arguments, &recording, &ours);
    workspace_remove(workspace);
    DeviceModel model;
    return has_run && model_from_settings(&model, &(int){0}, context->error) &&
           show_differences(&rules, &recording, &ours, model.key);
}
