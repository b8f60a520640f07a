/* The GPU's side as a JSON file. docs/compare.md describes the format. */
#include "cli/compare/compare.h"
#include "cli/results.h"

#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORMAT_NAME "drywarp compare"
enum { FORMAT_VERSION = 1 };

/* ---- Writing ---- */

/* A line that is not UTF-8 becomes the list of its bytes, so that nothing is lost. */
static json_t *lines_value(Bytes text) {
    json_t *lines = json_array();
    while (text.size) {
        Bytes line = take_line(&text);
        json_t *value = json_stringn(line.data, line.size);
        if (!value) {
            value = json_array();
            for (size_t index = 0; index < line.size; index++)
                json_array_append_new(value, json_integer((unsigned char)line.data[index]));
        }
        json_array_append_new(lines, value);
    }
    return lines;
}

bool write_recording(Context *context, const char *path, const Recording *recording) {
    const Gpu *gpu = &recording->gpu;
    const Outcome *outcome = &recording->outcome;
    FILE *file = open_result(context, path, false);
    if (!file)
        return false;
    json_t *command = json_array();
    for (uint32_t index = 0; index < recording->command.count; index++)
        json_array_append_new(command, text_value(recording->command.items[index]));
    json_t *document =
        json_pack("{ss si so s{so ss ss si} si}", "format", FORMAT_NAME, "version", FORMAT_VERSION, "command",
                  command, "gpu", "name", text_value(gpu->name), "compute_capability", gpu->capability,
                  "driver", gpu->driver, "count", gpu->count, outcome->signal ? "signal" : "exit_status",
                  outcome->signal ? outcome->signal : outcome->exit_status);
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        json_object_set_new(document, stream_names[stream], lines_value(outcome->streams[stream]));
    write_document(document, file);
    return close_result(context, path, file);
}

/* ---- Reading ---- */

static bool read_lines(Arena *arena, const json_t *lines, Bytes *text) {
    size_t room = 1;
    for (size_t index = 0; index < json_array_size(lines); index++)
        room +=
            json_string_length(json_array_get(lines, index)) + json_array_size(json_array_get(lines, index));
    *text = (Bytes){arena_allocate(arena, room)};
    bool is_valid = json_is_array(lines);
    for (size_t index = 0; is_valid && index < json_array_size(lines); index++) {
        const json_t *line = json_array_get(lines, index);
        is_valid = json_is_string(line) || json_is_array(line);
        if (json_is_string(line))
            memcpy(text->data + text->size, json_string_value(line), json_string_length(line));
        text->size += json_string_length(line);
        for (size_t place = 0; place < json_array_size(line); place++) {
            json_int_t byte = json_integer_value(json_array_get(line, place));
            is_valid &= json_is_integer(json_array_get(line, place)) && byte >= 0 && byte <= UCHAR_MAX;
            text->data[text->size++] = (char)byte;
        }
    }
    return is_valid;
}

/* Gives NULL, or what is wrong. */
static const char *read_document(Arena *arena, json_t *document, Recording *recording) {
    Gpu *gpu = &recording->gpu;
    Outcome *outcome = &recording->outcome;
    const char *format = json_string_value(json_object_get(document, "format"));
    double version = json_number_value(json_object_get(document, "version"));
    if (!format || strcmp(format, FORMAT_NAME) != 0 || version < 1)
        return "it lacks the \"format\" and \"version\" that 'drywarp compare --record' writes";
    if (version > FORMAT_VERSION)
        return arena_format(arena, "its version %g needs a newer drywarp", version);
    json_t *command = NULL;
    json_error_t error;
    *recording = (Recording){.outcome.exit_status = -1};
    if (json_unpack_ex(document, &error, 0, "{so s{ss ss ss si} s?i s?i}", "command", &command, "gpu", "name",
                       &gpu->name, "compute_capability", &gpu->capability, "driver", &gpu->driver, "count",
                       &gpu->count, "exit_status", &outcome->exit_status, "signal", &outcome->signal) != 0)
        return arena_format(arena, "its \"command\", \"gpu\", \"exit_status\" or \"signal\" is damaged: %s",
                            printable_text(arena, error.text));
    if (outcome->signal ? outcome->signal < 0 || outcome->signal >= NSIG || outcome->exit_status != -1
                        : outcome->exit_status < 0 || outcome->exit_status > UCHAR_MAX)
        return "it needs either an \"exit_status\" from 0 to 255 or a \"signal\"";
    if (gpu->count < 1)
        return "its \"count\" of GPUs is less than 1";
    *gpu = (Gpu){printable_text(arena, gpu->name), printable_text(arena, gpu->capability),
                 printable_text(arena, gpu->driver), gpu->count};
    for (size_t index = 0; index < larger(json_array_size(command), 1); index++) {
        const char *word = json_string_value(json_array_get(command, index));
        if (!word)
            return "its \"command\" is no list of words";
        words_add(arena, &recording->command, arena_format(arena, "%s", word));
    }
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        if (!read_lines(arena, json_object_get(document, stream_names[stream]), &outcome->streams[stream]))
            return arena_format(arena, "its \"%s\" is no list of lines", stream_names[stream]);
    return NULL;
}

bool read_recording(Context *context, const char *path, Recording *recording) {
    const char *fault = NULL;
    json_t *document = load_document(context, path, JSON_ALLOW_NUL, &fault);
    if (document)
        fault = read_document(context->arena, document, recording);
    json_decref(document);
    if (fault)
        return error_set(context->error, ERROR_INVALID, "cannot use '%s' as a recording: %s", path, fault);
    return document;
}

bool may_record_to(Context *context, const char *path) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return true;
    if (exists && S_ISREG(status.st_mode) && status.st_size &&
        !read_recording(&(Context){context->arena, &(Error){0}}, path, &(Recording){0}))
        return error_set(context->error, ERROR_INVALID,
                         "--record would overwrite '%s', which is no recording", path);
    FILE *file = open_result(context, path, true);
    if (file && !exists && !is_special_file(path))
        unlink(path);
    return file && close_result(context, path, file);
}
