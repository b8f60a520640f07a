/* Unchanged builds: what `drywarp build` and `drywarp env` put between a build and its tools.
 *
 * environment.c sets the variables that lead a build to the scripts in libexec/drywarp. Each script calls
 * the command back: nvcc.c serves the two that are called nvcc, linker.c ld, and queries.c nvidia-smi. */
#ifndef DRYWARP_CLI_BUILDS_H
#define DRYWARP_CLI_BUILDS_H

#include "cli/cli.h"

/* Below the installed tree: our nvcc and ld that run the real ones, and a toolkit whose nvcc is drywarp cc.
 */
#define WRAPPERS "/libexec/drywarp/wrappers"
#define STAND_IN_TOOLKIT "/libexec/drywarp/toolkit"

#define NVCC_VARIABLE "DRYWARP_NVCC"

/* ---- tools.c ---- */

/* Those of another installation count too. */
bool is_our_script(const char *path);
/* The first executable of that name that is not one of our scripts, in a list of folders with colons. The
 * list may be NULL, and so may the result. */
const char *find_real_tool(Arena *arena, const char *folders, const char *name);
/* NVIDIA's compiler, or NULL if there is none or none is wanted. */
bool find_nvcc(Context *context, const char **nvcc);
/* The root of that compiler's toolkit, or NULL if it names none. */
const char *ask_for_toolkit(Arena *arena, const char *nvcc);
/* Replaces this process. It returns only on an error. */
bool become(Context *context, Words command);

#endif
