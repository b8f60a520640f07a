/* Names compiled kernels for `perf`, which looks for them in a file of a fixed name and format. */
#include "device/block.h"
#include "device/demangle.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void perf_map_add(const JitKernel *kernel, const char *name, JitOptions options) {
    if (!setting_number(SETTING_PERF, 0))
        return;
    Arena arena = {0};
    char *readable = demangle(name);
    const char *path = arena_format(&arena, "/tmp/perf-%d.map", getpid());
    const char *line = arena_format(&arena, "%" PRIxPTR " %zx %s [%s]\n", (uintptr_t)kernel->entry,
                                    kernel->code_size, readable, jit_describe(&arena, options, kernel->tier));
    /* The process may hold another compiler that writes there too, so each line is appended in one piece. */
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0 || write(file, line, strlen(line)) < 0)
        report("cannot write %s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    free(readable);
    arena_release(&arena);
}
