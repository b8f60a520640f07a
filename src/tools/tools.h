/* The tools: clients of the device's hooks, each in a folder of its own. `drywarp check` and `drywarp
 * profile` choose one through the variable DRYWARP_TOOL. Any thread may call any of this. */
#ifndef DRYWARP_TOOLS_H
#define DRYWARP_TOOLS_H

#include "ptx/ptx.h"

#define TOOL_VARIABLE "DRYWARP_TOOL"
#define KERNELS_VARIABLE "DRYWARP_KERNELS"
#define WITNESS_VARIABLE "DRYWARP_WITNESS"

/* For loops over a warp's words: the compiler makes a version for each width of vector. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), flatten))
#else
#define VECTORIZED
#endif

/* Sets the hooks of the chosen tool, if there is one, at the first call. */
void tools_install(void);

/* ---- Kernels' names (names.c) ---- */

/* "reduce" for "void space::reduce<float>(float*)", or with `is_qualified` "space::reduce<float>". */
const char *function_name(Arena *arena, const char *demangled, bool is_qualified);
/* Whether one of the patterns, which commas separate, matches the kernel's whole name or a short form. */
bool kernel_matches(const char *patterns, const char *name);

/* ---- Places in the user's code (places.c) ---- */

typedef struct SourceLine {
    const char *file;
    uint32_t line, column;
    const struct SourceLine *caller; /* where it was inlined, or NULL */
} SourceLine;

/* Where an instruction came from. */
typedef struct {
    const char *kernel;       /* demangled */
    const SourceLine *source; /* the innermost; NULL without line information */
    uint32_t ptx_line;
    const char *ptx_text; /* that line, trimmed; empty if it is not known */
} CodePlace;

/* Describes the instructions of one kernel. What it gives lies in its arena, and outlives the module. */
typedef struct {
    Arena *arena;
    const IrModule *module;
    const PtxKernel *declaration;
    const char *kernel;
    Map sources, files;
    uint32_t *line_starts, line_count;
} Places;

Places places_begin(Arena *arena, const IrModule *module, const PtxKernel *declaration);
CodePlace places_describe(Places *places, IrLocation location);
void places_end(Places *places);
/* Compilers give line 0 to what they move out of a loop or a branch. A load then gets the line of its first
 * use, and a store that of its value. */
void restore_lines(IrFunction *function);

bool is_library_header(const char *path);
/* The innermost line that is the user's own, and not in a header of CUDA's, ours or the system's. If there is
 * none, the outermost. NULL gives NULL. */
const SourceLine *own_source_line(const SourceLine *source);

#endif
