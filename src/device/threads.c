/* Our threads: how many the host allows, how they start, and how they spin. */
#include "device/internal.h"

#include <fenv.h>
#include <limits.h>
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    STACK_SIZE = 64 << 20, /* LLVM may run on it; only the touched part takes memory */
    MAX_CPUS = 8192,
};

/* Reads up to two numbers; a missing one, or a word such as "max", gives 0. */
static void read_numbers(const char *folder, const char *name, long long numbers[2]) {
    char path[2 * PATH_MAX], line[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file && !fgets(line, sizeof line, file))
        line[0] = '\0';
    if (file)
        fclose(file);
    char *rest = line;
    numbers[0] = strtoll(rest, &rest, 10);
    numbers[1] = strtoll(rest, &rest, 10);
}

/* The CPUs' worth of time that one control group grants, under version 2 or 1. */
static unsigned group_quota(const char *folder) {
    long long quota[2], period[2];
    read_numbers(folder, "cpu.max", quota);
    period[0] = quota[1];
    if (quota[0] <= 0) {
        read_numbers(folder, "cpu.cfs_quota_us", quota);
        if (quota[0] > 0)
            read_numbers(folder, "cpu.cfs_period_us", period);
    }
    return quota[0] > 0 && period[0] > 0 ? smaller((quota[0] + period[0] - 1) / period[0], UINT_MAX)
                                         : UINT_MAX;
}

/* The least quota of the groups that the process is in, and of their parents. */
static unsigned control_group_quota(void) {
    unsigned least = UINT_MAX;
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return least;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *rest = line; /* number:controllers:path */
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        if (!group || (*controllers && !strstr(controllers, "cpu")))
            continue;
        char folder[PATH_MAX + 32];
        snprintf(folder, sizeof folder, "/sys/fs/cgroup/%s%s/", controllers, group);
        while (strlen(folder) > strlen("/sys/fs/cgroup")) {
            *strrchr(folder, '/') = '\0';
            least = smaller(least, group_quota(folder));
        }
    }
    fclose(file);
    return least;
}

unsigned threads_available(void) {
    cpu_set_t sets[MAX_CPUS / CPU_SETSIZE];
    unsigned count = sched_getaffinity(0, sizeof sets, sets) ? 1 : CPU_COUNT_S(sizeof sets, sets);
    return smaller(count, control_group_quota());
}

static _Thread_local bool is_ours;

bool thread_is_ours(void) {
    return is_ours;
}

static void *thread_main(void *body) {
    is_ours = true;
    /* A thread inherits its creator's rounding and denormal modes, and follows the program's locale. */
    fesetenv(FE_DFL_ENV);
    uselocale(newlocale(LC_ALL_MASK, "C", NULL));
    ((void (*)(void))body)();
    return NULL;
}

bool thread_start(const char *name, void (*body)(void)) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_t thread;
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int failure = pthread_create(&thread, &attributes, thread_main, (void *)body);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (failure) {
        report("cannot start a thread: %s", strerror(failure));
        return false;
    }
    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return true;
}

void condition_wait_for(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t nanoseconds) {
    uint64_t end = clock_nanoseconds() + nanoseconds;
    struct timespec deadline = {(time_t)(end / 1000000000), (long)(end % 1000000000)};
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &deadline);
}

bool spin_until(const _Atomic uint64_t *counter, uint64_t value, uint64_t nanoseconds) {
    uint64_t deadline = clock_nanoseconds() + nanoseconds;
    while (*counter < value) {
        if (clock_nanoseconds() > deadline)
            return false;
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
    return true;
}
