/* OpenBLAS reads its thread count and its kernels from the environment as it loads. So it gets a namespace of
 * the loader to itself, whose C library has an environment that we write. */
#include "api/openblas/openblas.h"

#include <assert.h>
#include <dlfcn.h>
#include <fenv.h>
#include <gnu/lib-names.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

/* Each caller takes one or two of the 128 buffers that Debian's build has. */
enum { MOST_CALLERS = 64 };

static void *library;
static sem_t free_places;

/* OpenBLAS takes its oldest kernels for a CPU that is newer than itself. */
static const char *best_kernels(void) {
    const char *chosen = getenv("OPENBLAS_CORETYPE");
    if (chosen)
        return chosen;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        return "SkylakeX";
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return "Haswell";
#endif
    return NULL;
}

static void *load_privately(void) {
    static char kernels[64], *environment[3] = {"OPENBLAS_NUM_THREADS=1"};
    const char *best = best_kernels();
    if (best) {
        snprintf(kernels, sizeof kernels, "OPENBLAS_CORETYPE=%s", best);
        environment[1] = kernels;
    }
    Lmid_t namespace;
    void *c_library = dlmopen(LM_ID_NEWLM, LIBC_SO, RTLD_NOW);
    if (!c_library || dlinfo(c_library, RTLD_DI_LMID, &namespace))
        return NULL;
    *(char ***)dlsym(c_library, "environ") = environment;
    return dlmopen(namespace, "libopenblas.so.0", RTLD_NOW);
}

/* Its destructor would unmap the buffers of workers that still run as the program exits. It acts only once,
 * so we spend it now, and then choose the kernels again. */
static void disarm_destructor(void) {
    void (*quit)(void) = dlsym(library, "gotoblas_quit");
    void (*choose_kernels)(void) = dlsym(library, "gotoblas_dynamic_init");
    if (quit && choose_kernels) {
        quit();
        choose_kernels();
    }
}

static void load(void) {
    fenv_t theirs;
    fegetenv(&theirs);
    sem_init(&free_places, 0, MOST_CALLERS);
    if ((library = load_privately()))
        disarm_destructor();
    else
        report("cuBLAS needs OpenBLAS: %s. Install the package libopenblas0-pthread.", dlerror());
    fesetenv(&theirs);
}

bool openblas_open(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return library;
}

void *openblas_function(const char *name) {
    void *function = dlsym(library, name);
    assert(function);
    return function;
}

/* A function ignores the arguments beyond its own. */
void openblas_call(void *function, const void *const arguments[OPENBLAS_MOST_ARGUMENTS]) {
    typedef const void *P;
    const P *a = arguments;
    while (sem_wait(&free_places))
        continue;
    ((void (*)(P, P, P, P, P, P, P, P, P, P, P, P, P, P))function)(
        a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13]);
    sem_post(&free_places);
}
