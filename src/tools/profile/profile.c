/* Sets the profiler's hooks, and makes its files. */
#include "tools/profile/profile.h"
#include "tools/profile/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

/* The program may change its environment later. */
static char *folder, *kernel_patterns;

static char *copy_of_variable(const char *name) {
    const char *text = getenv(name);
    return text && *text ? strdup(text) : NULL;
}

void profile_install(void) {
    folder = copy_of_variable(PROFILE_VARIABLE);
    if (!folder) {
        report("the profiler works only under 'drywarp profile'");
        return;
    }
    kernel_patterns = copy_of_variable(KERNELS_VARIABLE);
    hooks.instrument = profile_instrument;
    hooks.annotated = note_annotation;
    hooks.operand_used = note_operand;
    watch_install();
    timeline_install();
}

bool is_profiled(const char *symbol, const char *name) {
    return !kernel_patterns || kernel_matches(kernel_patterns, name) ||
           kernel_matches(kernel_patterns, symbol);
}

/* The file's blocks are allocated at once, or a full disk would be a signal later. */
void *map_record(const char *prefix, const void *start, size_t length, size_t size) {
    static atomic_bool has_complained;
    int program_errno = errno;
    Arena arena = {0};
    char *path =
        arena_format(&arena, "%s/%s%llu-XXXXXX", folder, prefix, (unsigned long long)clock_nanoseconds());
    int descriptor = mkostemp(path, O_CLOEXEC);
    void *memory = MAP_FAILED;
    if (descriptor >= 0 && !(errno = posix_fallocate(descriptor, 0, (off_t)size)))
        memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (memory == MAP_FAILED) {
        if (!atomic_exchange(&has_complained, true))
            report("the profile will be incomplete: cannot write to '%s': %s", folder, strerror(errno));
        memory = heap_allocate(size);
    }
    if (descriptor >= 0)
        close(descriptor);
    arena_release(&arena);
    errno = program_errno;
    return memcpy(memory, start, length);
}

const char *save_ptx(Arena *arena, PtxText text) {
    int program_errno = errno;
    size_t length = strnlen(text.text, text.length);
    const char *path =
        arena_format(arena, "%s/%llx.ptx", folder, (unsigned long long)XXH3_64bits(text.text, length));
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool is_saved =
        descriptor < 0 ? errno == EEXIST : write(descriptor, text.text, length) == (ssize_t)length;
    if (descriptor >= 0)
        close(descriptor);
    errno = program_errno;
    return is_saved ? path : "";
}
