/* The options that set DRYWARP_ variables, which every command that starts programs takes. */
#include "cli/cli.h"
#include "device/model.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The command's own options come first. NULL after the last. */
static const SettingInfo *option_at(const Usage *usage, size_t index) {
    if (index < usage->option_count)
        return &usage->options[index];
    index -= usage->option_count;
    return index < SETTING_COUNT && !usage->runs_nothing ? &setting_infos[index] : NULL;
}

static void print_help(Arena *arena, const Usage *usage) {
    printf("%s\n\nOptions, each with the environment variable that it sets:\n", usage->text);
    const SettingInfo *info = NULL;
    for (size_t i = 0; (info = option_at(usage, i)); i++) {
        const char *form = arena_format(arena, "--%s %s", info->option, info->argument);
        printf("  %-20s %s\n      %s\n", form, info->variable, info->help);
    }
    puts("  -h, --help\n      show this help");
}

static const SettingInfo *find_setting(const Usage *usage, const char *option, size_t length) {
    const SettingInfo *info = NULL;
    for (size_t i = 0; (info = option_at(usage, i)); i++)
        if (length == strlen("--") + strlen(info->option) && starts_with(option, "--") &&
            starts_with(option + strlen("--"), info->option))
            break;
    return info;
}

static bool is_whole_number(const char *text) {
    errno = 0;
    strtoull(text, NULL, 10);
    return !errno && !text[strspn(text, "0123456789")];
}

/* What the help calls a value also says which values are legal. */
static bool apply_setting(Context *context, const SettingInfo *info, const char *value) {
    if (!value || !*value)
        return error_set(context->error, ERROR_INVALID, "--%s needs a value: %s", info->option,
                         info->argument);
    if (strchr(info->argument, '|') && !is_one_of(value, info->argument))
        return error_set(context->error, ERROR_INVALID, "--%s takes %s, not '%s'", info->option,
                         info->argument, value);
    if (is_one_of(info->argument, "N|MB") && !is_whole_number(value))
        return error_set(context->error, ERROR_INVALID, "--%s takes a whole number, not '%s'", info->option,
                         value);
    /* The program may change its folder before the setting is read. */
    char folder[4096];
    if (is_one_of(info->argument, "DIR|FILE") && *value != '/' && getcwd(folder, sizeof folder))
        value = arena_format(context->arena, "%s/%s", folder, value);
    setenv(info->variable, value, true);
    return true;
}

/* Takes "--name value" or "--name=value" from the front of the arguments. A LIST or PATTERN that is given
 * again grows; `lists` holds those given so far. */
static bool take_option(Context *context, const Usage *usage, char ***arguments, Map *lists) {
    const char *option = *(*arguments)++;
    size_t length = strcspn(option, "=");
    const SettingInfo *info = find_setting(usage, option, length);
    if (!info)
        return error_set(context->error, ERROR_INVALID, "unknown option '%.*s'; see 'drywarp %s --help'",
                         (int)length, option, usage->command);
    if (!*info->argument && option[length])
        return error_set(context->error, ERROR_INVALID, "--%s takes no value", info->option);
    const char *value = !*info->argument ? "1" : option[length] ? option + length + 1 : *(*arguments)++;
    if (value && *value && is_one_of(info->argument, "LIST|PATTERN")) {
        const char *earlier = map_get(lists, option, length);
        char separator = strcmp(info->argument, "LIST") == 0 ? ',' : '|';
        value = earlier ? arena_format(context->arena, "%s%c%s", earlier, separator, value) : value;
        map_put(context->arena, lists, option, length, (void *)value);
    }
    return apply_setting(context, info, value);
}

char **take_options(Context *context, const Usage *usage, char **arguments) {
    Map lists = {0};
    while (*arguments && **arguments == '-') {
        if (strcmp(*arguments, "--") == 0) {
            arguments++;
            break;
        }
        if (is_one_of(*arguments, "-h|--help")) {
            print_help(context->arena, usage);
            return NULL;
        }
        if (!take_option(context, usage, &arguments, &lists))
            return NULL;
    }
    return model_from_settings(&(DeviceModel){0}, &(int){0}, context->error) ? arguments : NULL;
}

const char *option_value(const SettingInfo *option) {
    const char *value = getenv(option->variable);
    return value && *value ? value : NULL;
}
