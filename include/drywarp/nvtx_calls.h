/* Defines NVTX's functions so that they need no library: each passes its call on to the function of its name
 * in the file that `drywarp profile` names, and does nothing elsewhere. */
#ifndef DRYWARP_NVTX_CALLS_H
#define DRYWARP_NVTX_CALLS_H

#include "nvtx_types.h"

#ifdef NVTX_DISABLE
#define __drywarp_nvtx_find(known, name) ((void)(known), (void *)0)
#else
#include <dlfcn.h>
#include <stdlib.h>

/* `*known` remembers the answer, and points to itself if there is none. */
static __inline__ void *__drywarp_nvtx_find(void **known, const char *name) {
    void *function = __atomic_load_n(known, __ATOMIC_ACQUIRE);
    if (!function) {
        const char *path = getenv("NVTX_INJECTION64_PATH");
        void *tool = path && *path ? dlopen(path, RTLD_LAZY) : NULL;
        function = tool ? dlsym(tool, name) : NULL;
        __atomic_store_n(known, function ? function : (void *)known, __ATOMIC_RELEASE);
    }
    return function == (void *)known ? NULL : function;
}
#endif

#define __DRYWARP_NVTX_DEFINE(Result, name, parameters, call, otherwise)                                     \
    static __inline__ Result name parameters {                                                               \
        static void *known;                                                                                  \
        Result(*function) parameters = (Result(*) parameters)__drywarp_nvtx_find(&known, #name);             \
        if (function) {                                                                                      \
            call;                                                                                            \
        }                                                                                                    \
        otherwise;                                                                                           \
    }
#define __DRYWARP_NVTX(Result, fallback, name, parameters, arguments)                                        \
    __DRYWARP_NVTX_DEFINE(Result, name, parameters, return function arguments, return fallback)
#define __DRYWARP_NVTX_VOID(name, parameters, arguments)                                                     \
    __DRYWARP_NVTX_DEFINE(void, name, parameters, function arguments, return)

/* A function that names something, for both kinds of text. */
#define __DRYWARP_NVTX_NAMING(stem, Subject)                                                                 \
    __DRYWARP_NVTX_VOID(stem##A, (Subject subject, const char *text), (subject, text))                       \
    __DRYWARP_NVTX_VOID(stem##W, (Subject subject, const wchar_t *text), (subject, text))

#endif
