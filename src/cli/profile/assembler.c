/* Asks NVIDIA's ptxas how many registers it gives the kernels whose programs do not say. */
#include "cli/profile/profile.h"
#include "ptx/ptx.h"

#include <string.h>

/* Functions that the PTX does not define, such as those of `drywarp cc`'s maths, make it fail. */
static Map assemble(Profile *profile, const char *ptx_path, const char *workspace) {
    Arena *arena = profile->context->arena;
    Context quiet = {arena, &(Error){0}};
    Words command = {0}, symbols = {0};
    for (uint32_t index = 0; index < profile->kernels.count; index++) {
        const KernelView *view = &profile->kernels.items[index]->view;
        if (strcmp(view->text + view->record->code.ptx_path, ptx_path) == 0)
            words_add(arena, &symbols, view->text + view->record->code.symbol);
    }
    const char *cubin_path = arena_format(arena, "%s/registers.cubin", workspace);
    /* The card's own target, which exists from Hopper on, also takes the PTX of all earlier ones. */
    unsigned capability = model_capability(&profile->model);
    WORDS_ADD(arena, &command, "ptxas",
              arena_format(arena, "--gpu-name=sm_%u%s", capability, capability >= 90 ? "a" : ""), "--entry",
              join_words(arena, symbols, ",").data, "--output-file", cubin_path, ptx_path);
    Process process;
    Bytes cubin;
    Map counts = {0};
    if (process_start(&quiet, command, "/dev/null", &process) && process_wait(&quiet, process) &&
        read_whole_file(&quiet, cubin_path, &cubin))
        ptx_read_register_counts(arena, (PtxText){cubin.data, cubin.size}, &counts);
    return counts;
}

void ask_for_registers(Profile *profile, const char *workspace) {
    Arena *arena = profile->context->arena;
    Map answers = {0};
    for (uint32_t index = 0; index < profile->kernels.count; index++) {
        KernelProfile *kernel = profile->kernels.items[index];
        const CodeRecord *code = &kernel->view.record->code;
        const char *path = kernel->view.text + code->ptx_path, *symbol = kernel->view.text + code->symbol;
        if (code->knows_registers || !*path)
            continue;
        Map *counts = map_get(&answers, path, strlen(path));
        if (!counts) {
            counts = ARENA_NEW(arena, Map, 1);
            *counts = assemble(profile, path, workspace);
            map_put(arena, &answers, path, strlen(path), counts);
        }
        uintptr_t registers = (uintptr_t)map_get(counts, symbol, strlen(symbol));
        if (registers) {
            kernel->registers = registers;
            kernel->register_source = REGISTERS_FROM_PTXAS;
        }
    }
}
