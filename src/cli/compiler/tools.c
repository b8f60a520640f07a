/* Runs clang and the binary tools, and adds to their messages where the cause is a limit of ours. */
#include "cli/compiler/compiler.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define NOT_FOUND "' file not found"

/* A line of messages gets the explanation if it holds the phrase, and one of the names between bars. */
static const struct {
    const char *phrase, *names, *explanation;
} explanations[] = {
    {NOT_FOUND, "'thrust/|'cub/|'cuda/|'nv/",
     "Thrust, CUB and libcu++ come from the CCCL package, which is missing or lacks this header. Install "
     "libthrust-dev and libcu++-dev with apt, or cccl from conda-forge, or name its folder in DRYWARP_CCCL "
     "or with -I."},
    {NOT_FOUND, "'nvtx3/|'nvToolsExt",
     "this header comes from the open NVTX package, nvidia-nvtx for pip. Name its folder with -I."},
    {NOT_FOUND,
     "'curand_|'cufftw|'nccl_|'nvrtc.h|'cudnn|'cusparse|'cusolver|'cupti|'npp|'nvjpeg|'"
     "cudaGL.h|_interop.h",
     "drywarp lacks the part of NVIDIA's toolkit that this header declares. Build without it."},
    {NOT_FOUND, "'omp.h", "OpenMP needs the package libomp-19-dev."},
    {"cannot find", "-lomp|libomp.so", "OpenMP needs the package libomp-19-dev."},
    {"' in __", "reference to __global__ function|'__cudaPushCallConfiguration",
     "launches from device code are not supported by drywarp cc. Build this program with nvcc -cudart "
     "shared."},
};

static bool mentions_any(Arena *arena, const char *line, const char *names) {
    char *rest = arena_format(arena, "%s", names);
    for (const char *name; (name = strsep(&rest, "|"));)
        if (strstr(line, name))
            return true;
    return false;
}

static const char *explain(Arena *arena, char *messages) {
    for (const char *line; (line = strsep(&messages, "\n"));)
        for (size_t i = 0; i < COUNT_OF(explanations); i++)
            if (strstr(line, explanations[i].phrase) && mentions_any(arena, line, explanations[i].names))
                return explanations[i].explanation;
    return NULL;
}

/* In a form that a shell reads back as the same words. */
static void show_command(Words command) {
    fputs("#$", stderr);
    for (uint32_t i = 0; i < command.count; i++) {
        const char *word = command.items[i];
        fputc(' ', stderr);
        for (; *word; word++)
            fprintf(stderr, strchr(" \t\"'\\$`&|;<>()*?[]{}~#!", *word) ? "\\%c" : "%c", *word);
    }
    fputc('\n', stderr);
}

bool start_tool(const Job *job, Words command, const char *name, Tool *tool) {
    if (is_chosen(job->request, CHOICE_VERBOSE))
        show_command(command);
    *tool = (Tool){.log = scratch_file(job, name)};
    for (uint32_t i = 0; i < command.count; i++)
        tool->compiles_cuda |= is_one_of(command.items[i], "--cuda-device-only|--cuda-host-only");
    return process_start(job->context, command, tool->log, &tool->process);
}

bool finish_tool(const Job *job, Tool tool) {
    bool succeeded = process_wait(job->context, tool.process);
    Bytes messages;
    if (!read_whole_file(job->context, tool.log, &messages))
        return false;
    if (!succeeded && tool.compiles_cuda && mend_sources(job, messages))
        return false;
    write_all(STDERR_FILENO, messages);
    const char *explanation = succeeded ? NULL : explain(job->arena, messages.data);
    return explanation ? error_set(job->context->error, ERROR_UNSUPPORTED, "%s", explanation) : succeeded;
}

bool run_tool(const Job *job, Words command) {
    Tool tool;
    return start_tool(job, command, "tool.log", &tool) && finish_tool(job, tool);
}

const char *scratch_file(const Job *job, const char *name) {
    return arena_format(job->arena, "%s/%s", job->workspace, name);
}
