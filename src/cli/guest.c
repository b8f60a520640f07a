/* The user's program: finding or compiling it, and then becoming it or watching over it. */
#include "cli/cli.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_NANOSECONDS = 100 * 1000 * 1000, SIGNAL_STATUS_BASE = 128 };

/* The program runs from memory, so it needs no folder that allows it, and the cache may drop it meanwhile. */
static bool load_source(Context *context, const char *source, bool with_lines, Guest *guest) {
    Bytes executable;
    if (access(source, R_OK) != 0)
        return system_failure(context, "read", source);
    if (!load_compiled_source(context, source, with_lines, &executable))
        return false;
    int descriptor = memfd_create(GUEST_IN_MEMORY, MFD_CLOEXEC);
    if (descriptor < 0 || !write_all(descriptor, executable))
        return system_failure(context, "load", source);
    guest->path = arena_format(context->arena, "/proc/self/fd/%d", descriptor);
    return true;
}

bool names_guest(Context *context, const Usage *usage, char **arguments) {
    return *arguments || error_set(context->error, ERROR_INVALID,
                                   "name a program or a .cu file; see 'drywarp %s --help'", usage->command);
}

bool guest_prepare(Context *context, const Usage *usage, char **arguments, bool with_lines, Guest *guest) {
    const char *name = *arguments;
    if (!names_guest(context, usage, arguments))
        return false;
    *guest = (Guest){arguments, .is_in_memory = is_cuda_source(name)};
    if (guest->is_in_memory) {
        if (!load_source(context, name, with_lines, guest))
            return false;
    } else if (!(guest->path = find_executable(context->arena, name))) {
        return system_failure(context, "run", name);
    }
    ElfFacts facts = read_elf_facts(context->arena, guest->path);
    return prepare_loader(context, name, &facts);
}

bool guest_execute(Context *context, const Guest *guest) {
    for (int number = 0; guest->streams && number <= STDERR_FILENO; number++)
        dup2(guest->streams[number], number);
    execve(guest->path, guest->arguments, guest->environment ? guest->environment : environ);
    return system_failure(context, "run", *guest->arguments);
}

/* The program does not outlive a command that is killed, just as if it had replaced it. */
static _Noreturn void become_child(Context *context, const Guest *guest, const sigset_t *mask) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    guest_execute(context, guest);
    report("%s", context->error->message);
    _exit(EXIT_FAILURE);
}

bool guest_supervise(Context *context, const Guest *guest, void (*poll)(void *data, pid_t child), void *data,
                     int *status) {
    static const int awaited_signals[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT,
                                          SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    sigset_t awaited, previous;
    sigemptyset(&awaited);
    for (size_t i = 0; i < COUNT_OF(awaited_signals); i++)
        sigaddset(&awaited, awaited_signals[i]);
    sigprocmask(SIG_BLOCK, &awaited, &previous);
    pid_t child = fork();
    if (child == 0)
        become_child(context, guest, &previous);
    bool succeeded = child > 0 || system_failure(context, "start", *guest->arguments);
    while (succeeded && waitpid(child, status, WNOHANG) == 0) {
        siginfo_t cause;
        int number = sigtimedwait(&awaited, &cause, &(struct timespec){.tv_nsec = POLL_NANOSECONDS});
        /* What the terminal sends has reached the child as well. */
        if (number > 0 && number != SIGCHLD && cause.si_code != SI_KERNEL)
            kill(child, number);
        if (poll)
            poll(data, child);
    }
    sigprocmask(SIG_SETMASK, &previous, NULL);
    return succeeded;
}

void exit_if_failed(int status) {
    if (WIFSIGNALED(status)) {
        /* A core file of ours would replace the program's. */
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
        exit(SIGNAL_STATUS_BASE + WTERMSIG(status));
    }
    if (WEXITSTATUS(status))
        exit(WEXITSTATUS(status));
}
