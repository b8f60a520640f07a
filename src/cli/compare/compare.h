/* drywarp compare: one program on a real GPU and on drywarp, and where the two runs differ.
 *
 * compare.c leads, gpu.c makes the GPU's side free of drywarp, capture.c keeps what a run prints,
 * recording.c stores the GPU's side, and differences.c reports. */
#ifndef DRYWARP_CLI_COMPARE_H
#define DRYWARP_CLI_COMPARE_H

#include "cli/cli.h"

#include <regex.h>

enum { STREAM_OUTPUT, STREAM_ERRORS, STREAM_COUNT };
enum { MAX_STREAM_MB = 64 };
extern const char *const stream_names[STREAM_COUNT];

typedef struct {
    Bytes streams[STREAM_COUNT];
    int exit_status, signal; /* the signal that ended it, or 0 */
    bool has_used_drywarp;
} Outcome;

typedef struct {
    const char *name, *capability, *driver; /* the last is the version of CUDA that the driver serves */
    int count;
} Gpu;

typedef struct {
    Words command;
    Gpu gpu;
    Outcome outcome;
} Recording;

/* ---- capture.c ---- */

/* The variables as they are now, ending in NULL. Later changes leave the copy alone. */
char **copy_environment(Arena *arena);
/* Runs the guest with these variables. The first run in a workspace that `shares_input` gets our stdin, and
 * later ones a copy of it. A run that is interrupted is an error. */
bool capture_run(Context *context, const char *workspace, const Guest *guest, char **environment,
                 bool shares_input, Outcome *outcome);
/* Takes the next line, with its newline if it has one, from the front of the text. */
Bytes take_line(Bytes *text);

/* ---- gpu.c ---- */

/* Asks NVIDIA's driver, and gives the variables under which programs find it and nothing of ours. */
bool find_gpu(Context *context, const char *workspace, Gpu *gpu, char ***environment);
/* What runs on the GPU for our guest: the same program, or what nvcc makes of the same source. */
bool prepare_for_gpu(Context *context, const char *workspace, const Gpu *gpu, char **environment,
                     const Guest *ours, Guest *guest);

/* ---- recording.c ---- */

bool read_recording(Context *context, const char *path, Recording *recording);
/* Before the run, which may be long. Only another recording may be replaced. */
bool may_record_to(Context *context, const char *path);
bool write_recording(Context *context, const char *path, const Recording *recording);

/* ---- differences.c ---- */

typedef struct {
    double relative, absolute; /* tolerances */
    const regex_t *ignored;    /* or NULL */
    bool allows_any_order;
} Rules;

/* Writes the report to stdout, and says whether the two agree. */
bool show_differences(const Rules *rules, const Recording *recording, const Outcome *ours, const char *model);

#endif
