/* Runs a program with its streams in files, and gives both sides the same input. */
#include "cli/compare/compare.h"
#include "tools/tools.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

const char *const stream_names[STREAM_COUNT] = {"stdout", "stderr"};

char **copy_environment(Arena *arena) {
    return arena_copy(arena, environ, (words_from(environ).count + 1) * sizeof *environ);
}

Bytes take_line(Bytes *text) {
    const char *end = memchr(text->data, '\n', text->size);
    Bytes line = {text->data, end ? (size_t)(end + 1 - text->data) : text->size};
    *text = (Bytes){text->data + line.size, text->size - line.size};
    return line;
}

/* Our stdin may never end, so it is copied while the first run reads it. The copy gets each piece first, and
 * so holds all that this run has seen. */
static _Noreturn void relay_input(const char *copy_path, const int ends[2]) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(ends[0]);
    int copy = open(copy_path, O_WRONLY | O_CREAT, 0600);
    char piece[1 << 16];
    for (ssize_t size; (size = read(STDIN_FILENO, piece, sizeof piece)) > 0;)
        if (!write_all(copy, (Bytes){piece, size}) || !write_all(ends[1], (Bytes){piece, size}))
            break;
    _exit(EXIT_SUCCESS);
}

/* Nobody would see the program's prompts, so a terminal gives it nothing. */
static int open_input(const char *copy_path, bool shares_input, pid_t *relay) {
    if (!shares_input || isatty(STDIN_FILENO))
        return open("/dev/null", O_RDONLY | O_CLOEXEC);
    int copy = open(copy_path, O_RDONLY | O_CLOEXEC), ends[2];
    if (copy >= 0 || close(creat(copy_path, 0600)) != 0 || pipe2(ends, O_CLOEXEC) != 0)
        return copy;
    if ((*relay = fork()) == 0)
        relay_input(copy_path, ends);
    close(ends[1]);
    return *relay > 0 ? ends[0] : -1;
}

static bool is_too_long(const int *descriptors) {
    struct stat status;
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        if (fstat(descriptors[STDOUT_FILENO + stream], &status) == 0 && status.st_size > MAX_STREAM_MB << 20)
            return true;
    return false;
}

static void stop_if_too_long(void *descriptors, pid_t child) {
    if (is_too_long(descriptors))
        kill(child, SIGKILL);
}

/* Our tool of this name only makes the file, to show that a process has loaded drywarp. */
static char **with_witness(Arena *arena, char **environment, const char *mark) {
    Words variables = {0};
    WORDS_ADD(arena, &variables, TOOL_VARIABLE "=witness", arena_format(arena, WITNESS_VARIABLE "=%s", mark));
    for (; *environment; environment++)
        if (!starts_with(*environment, TOOL_VARIABLE "=") && !starts_with(*environment, WITNESS_VARIABLE "="))
            words_add(arena, &variables, *environment);
    words_add(arena, &variables, NULL);
    return (char **)variables.items;
}

static bool was_interrupted(int status) {
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGTERM};
    for (size_t index = 0; index < COUNT_OF(signals); index++)
        if (WIFSIGNALED(status) && WTERMSIG(status) == signals[index])
            return true;
    return false;
}

static bool supervise(Context *context, const Guest *guest, int *descriptors, Outcome *outcome) {
    const char *name = *guest->arguments;
    int status = 0;
    for (int number = 0; number <= STDERR_FILENO; number++)
        if (descriptors[number] < 0)
            return system_failure(context, "set up the streams of", name);
    if (!guest_supervise(context, guest, stop_if_too_long, descriptors, &status))
        return false;
    if (is_too_long(descriptors))
        return error_set(context->error, ERROR_UNSUPPORTED,
                         "'%s' printed more than %d MB, the most that is compared", name, MAX_STREAM_MB);
    if (was_interrupted(status))
        return error_set(context->error, ERROR_SYSTEM,
                         "'%s' was stopped from outside (%s), so nothing is compared", name,
                         strsignal(WTERMSIG(status)));
    *outcome =
        (Outcome){.exit_status = WEXITSTATUS(status), .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0};
    return true;
}

bool capture_run(Context *context, const char *workspace, const Guest *guest, char **environment,
                 bool shares_input, Outcome *outcome) {
    Arena *arena = context->arena;
    const char *mark = arena_format(arena, "%s/witness", workspace), *paths[STREAM_COUNT];
    pid_t relay = 0;
    int descriptors[] = {open_input(arena_format(arena, "%s/stdin", workspace), shares_input, &relay), -1,
                         -1};
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        /* A new file, since the last run may have left a process behind. */
        unlink(paths[stream] = arena_format(arena, "%s/%s", workspace, stream_names[stream]));
        descriptors[STDOUT_FILENO + stream] =
            open(paths[stream], O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    }
    Guest captured = *guest;
    captured.streams = descriptors;
    captured.environment = with_witness(arena, environment, mark);
    bool succeeded = supervise(context, &captured, descriptors, outcome);
    if (relay > 0 && kill(relay, SIGKILL) == 0)
        waitpid(relay, NULL, 0);
    for (size_t number = 0; number < COUNT_OF(descriptors); number++)
        close(descriptors[number]);
    outcome->has_used_drywarp = unlink(mark) == 0;
    for (int stream = 0; succeeded && stream < STREAM_COUNT; stream++)
        succeeded = read_whole_file(context, paths[stream], &outcome->streams[stream]);
    return succeeded;
}
