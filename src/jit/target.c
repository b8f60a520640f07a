/* Chooses the CPU to generate code for. */
#include "jit/backend.h"

#include <llvm-c/TargetMachine.h>
#include <pthread.h>
#include <string.h>

/* Each level is known by one feature, and needs all before it. LLVM expands gathers into a branch per lane
 * unless it is told that they are fast; the instruction beats that on every CPU that has it. */
static const struct {
    const char *feature;
    Target target;
} levels[] = {
#if defined(__x86_64__)
    {"+sse2,", {"x86-64", "", "sse2", 16, 16}},
    {"+sse4.2,", {"x86-64-v2", "", "sse4", 16, 16}},
    {"+avx2,", {"x86-64-v3", "+fast-gather", "avx2", 32, 16, true, false, "llvm.x86.avx2.permd"}},
    {"+avx512bw,",
     {"x86-64-v4", "+fast-gather", "avx512f", 64, 32, true, true, "llvm.x86.avx512.permvar.si.512"}},
#elif defined(__aarch64__)
    {"", {"generic", "", "advsimd", 16, 32}},
#else
#error "drywarp runs on x86-64 and AArch64"
#endif
};

static Arena arena;
static Target chosen;
static Error failure;

static void choose_target(void) {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    char *cpu = LLVMGetHostCPUName(), *features = LLVMGetHostCPUFeatures();
    const char *host_features = arena_format(&arena, "%s,", features), *wanted = setting_text(SETTING_CPU);
    const char *usable = "";
    for (size_t index = 0; index < COUNT_OF(levels) && strstr(host_features, levels[index].feature);
         index++) {
        usable = arena_format(&arena, "%s %s", usable, levels[index].target.cpu);
        if (!wanted || !strcmp(wanted, levels[index].target.cpu))
            chosen = levels[index].target;
    }
    if (!chosen.cpu) {
        error_set(&failure, ERROR_INVALID, "DRYWARP_CPU is '%s', but this machine can run only:%s", wanted,
                  usable);
    } else if (!wanted) {
        chosen.cpu = arena_format(&arena, "%s", cpu);
        chosen.features =
            arena_format(&arena, "%s%s%s", features, *chosen.features ? "," : "", chosen.features);
    }
    LLVMDisposeMessage(cpu);
    LLVMDisposeMessage(features);
}

const Target *target_get(Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_target);
    if (chosen.cpu)
        return &chosen;
    error_set(error, failure.kind, "%s", failure.message);
    return NULL;
}

void jit_set_flushing(bool flushes) {
#if defined(__x86_64__)
    enum { FLUSH_RESULTS = 0x8000, FLUSH_OPERANDS = 0x40, BOTH = FLUSH_RESULTS | FLUSH_OPERANDS };
    __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~(unsigned)BOTH) | (flushes ? BOTH : 0));
#else
    (void)flushes;
#endif
}
