/* The arguments, turns and output of the benchmark's programs. */
#include "process.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static const Kernel kernels[] = {
#define WORKLOAD(name, kernel) {#name, #kernel, &workload_##name},
#include "../kernels/list.def"
#undef WORKLOAD
};
enum { KERNEL_COUNT = sizeof kernels / sizeof *kernels };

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
    if (posix_memalign(&memory, sysconf(_SC_PAGESIZE), size))
        fail("no memory for %zu bytes", size);
    /* drywarp asks for huge pages, so the C loops and the copy get them too. */
    madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

void report(const char *name, double value) {
    printf("%s %g\n", name, value);
    fflush(stdout);
}

const Kernel *choose_kernel(int argument_count, char **arguments) {
    if (argument_count > 3)
        fail("usage: %s [KERNEL [SECONDS]]", arguments[0]);
    if (argument_count == 1) {
        for (int i = 0; i < KERNEL_COUNT; i++)
            puts(kernels[i].name);
        exit(0);
    }
    const char *name = arguments[1];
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

static void take_turn(const char *seconds, double (*time_once)(void *), void *context) {
    double end = now() + parse_seconds(seconds), best = time_once(context);
    while (now() < end)
        best = fmin(best, time_once(context));
    report("best_ms", best * 1e3);
}

void take_turns(int argument_count, char **arguments, double (*time_once)(void *), void *context) {
    if (argument_count == 3)
        take_turn(arguments[2], time_once, context);
    else
        for (char line[64]; fgets(line, sizeof line, stdin);)
            take_turn(line, time_once, context);
}
