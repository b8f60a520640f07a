/* Runs one kernel on one back end, and prints what it measures as lines of "name value".
 *
 *   PROGRAM                   lists the kernels
 *   PROGRAM KERNEL SECONDS    repeats the kernel for that long
 *   PROGRAM KERNEL            does so for each number of seconds on standard input, so that run.py can
 *                             have the back ends take turns
 *
 * The result is checked after the first run and after the last. */
#include "data.h"

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

/* Every back end's buffers start on a cache line at least. */
enum { ALIGNMENT = 256 };

typedef struct {
    const char *name, *function;
    const Workload *workload;
} Kernel;

static const Kernel kernels[] = {
#define WORKLOAD(name, kernel) {#name, #kernel, &workload_##name},
#include "../kernels/list.def"
#undef WORKLOAD
};
enum { KERNEL_COUNT = sizeof kernels / sizeof *kernels };

typedef struct {
    const Backend *backend;
    const Workload *workload;
    void *initial[MAX_BUFFERS];
    void *expected[MAX_BUFFERS]; /* for an input, the same pointer as in `initial` */
    void *actual[MAX_BUFFERS];   /* null for an input */
    size_t data_size;            /* of these three and of the back end's buffers */
    size_t device_size;          /* of the latter alone */
} Worker;

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(1);
}

void *allocate(size_t size) {
    void *memory = NULL;
    if (posix_memalign(&memory, ALIGNMENT, size))
        fail("no memory for %zu bytes", size);
    return memory;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static void report(const char *name, double value) {
    printf("%s %g\n", name, value);
    fflush(stdout);
}

static const Kernel *find_kernel(const char *name) {
    for (int i = 0; i < KERNEL_COUNT; i++)
        if (!strcmp(kernels[i].name, name))
            return &kernels[i];
    fail("there is no kernel '%s'; without arguments, this program lists them", name);
}

static double parse_seconds(const char *text) {
    char *end;
    double seconds = strtod(text, &end);
    if (end == text || (*end && *end != '\n') || !isfinite(seconds) || seconds < 0)
        fail("'%s' is not a number of seconds", text);
    return seconds;
}

/* Makes the input, hands it to the back end, and computes the reference. */
static void prepare(Worker *worker) {
    const Workload *workload = worker->workload;
    int count = buffer_count(workload);
    for (int i = 0; i < count; i++) {
        worker->initial[i] = allocate(buffer_size(&workload->buffers[i]));
        fill_buffer(&workload->buffers[i], worker->initial[i], i + 1);
    }
    if (workload->prepare)
        workload->prepare(worker->initial, workload->sizes);

    for (int i = 0; i < count; i++) {
        const Buffer *buffer = &workload->buffers[i];
        size_t size = buffer_size(buffer);
        bool is_result = buffer->role == OUTPUT || buffer->role == UPDATED;
        worker->backend->write(i, worker->initial[i], size);
        worker->expected[i] =
            is_result ? memcpy(allocate(size), worker->initial[i], size) : worker->initial[i];
        worker->actual[i] = is_result ? allocate(size) : NULL;
        worker->data_size += (is_result ? 4 : 2) * size;
        worker->device_size += size;
    }
    workload->loops(worker->expected, workload->sizes);
}

static double time_one_run(const Worker *worker) {
    for (int i = 0; i < buffer_count(worker->workload); i++) {
        const Buffer *buffer = &worker->workload->buffers[i];
        if (buffer->role == UPDATED)
            worker->backend->write(i, worker->initial[i], buffer_size(buffer));
    }
    double start = now();
    worker->backend->run();
    return now() - start;
}

static void report_best_run(const Worker *worker, double seconds) {
    double end = now() + seconds, best = time_one_run(worker);
    while (now() < end)
        best = fmin(best, time_one_run(worker));
    report("best_ms", best * 1e3);
}

static void check(const Worker *worker) {
    for (int i = 0; i < buffer_count(worker->workload); i++) {
        if (!worker->actual[i])
            continue;
        worker->backend->read(i, worker->actual[i], buffer_size(&worker->workload->buffers[i]));
        check_buffer(worker->workload, i, worker->actual[i], worker->expected[i]);
    }
}

int run_worker(const Backend *backend, int argument_count, char **arguments) {
    if (argument_count > 3)
        fail("usage: %s [KERNEL [SECONDS]]", arguments[0]);
    if (argument_count == 1) {
        for (int i = 0; i < KERNEL_COUNT; i++)
            puts(kernels[i].name);
        return 0;
    }

    const Kernel *kernel = find_kernel(arguments[1]);
    Worker worker = {.backend = backend, .workload = kernel->workload};
    backend->open(kernel->function, worker.workload);
    prepare(&worker);
    double first = time_one_run(&worker);
    check(&worker);
    report("first_ms", first * 1e3);

    if (argument_count == 3)
        report_best_run(&worker, parse_seconds(arguments[2]));
    else
        for (char line[64]; fgets(line, sizeof line, stdin);)
            report_best_run(&worker, parse_seconds(line));
    check(&worker);

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    report("peak_mb", usage.ru_maxrss / 1024.0);
    report("data_mb", worker.data_size / (1024.0 * 1024.0));
    report("device_mb", worker.device_size / (1024.0 * 1024.0));
    return 0;
}
