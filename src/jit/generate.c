/* Runs LLVM's optimiser and code generator. */
#include "jit/backend.h"

#include <assert.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>

/* Our own passes have simplified the arithmetic. What is left is to tidy up after the emitter, and to move
 * address checks and masks out of loops. */
static const char optimizing_passes[] = "function(mem2reg,sccp,early-cse,adce,simplifycfg,loop-mssa(licm),"
                                        "early-cse<memssa>)";
static const char plain_passes[] = "function(mem2reg,adce)";

static bool fail(Error *error, const char *step, char *message) {
    error_set(error, ERROR_SYSTEM, "internal error: LLVM could not %s: %s", step, message);
    LLVMDisposeMessage(message);
    return false;
}

/* ---- Target machines. One serves a single thread at a time, and is kept since it builds large tables ----
 */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Arena arena;
static LIST(LLVMTargetMachineRef) spare_machines[JIT_TIER_OPTIMIZED + 1];

/* LLVM's fast instruction selector gives up at each of our wide vectors, and starting again every time takes
 * twice as long as going without it. Sinking carries arithmetic past the cuts in a long block, away from its
 * loads, which are then spilled. Flattening the order of accesses takes many seconds where a warp saves or
 * restores hundreds of values at once. Only these options restrain the three. */
static void set_options(void) {
    static const char *const words[] = {"drywarp", "-fast-isel=false", "-disable-machine-sink",
                                        "-combiner-tokenfactor-inline-limit=32"};
    LLVMParseCommandLineOptions(COUNT_OF(words), words, NULL);
}

static LLVMTargetMachineRef create_machine(const Target *target, JitTier tier, Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_options);
    char *triple = LLVMGetDefaultTargetTriple(), *message = NULL;
    LLVMTargetRef architecture = NULL;
    LLVMTargetMachineRef machine = NULL;
    if (LLVMGetTargetFromTriple(triple, &architecture, &message))
        fail(error, "find the target", message);
    else
        machine =
            LLVMCreateTargetMachine(architecture, triple, target->cpu, target->features,
                                    tier == JIT_TIER_QUICK ? LLVMCodeGenLevelNone : LLVMCodeGenLevelLess,
                                    LLVMRelocPIC, LLVMCodeModelSmall);
    /* Arm's lowest level would take yet another selector. */
    if (machine)
        LLVMSetTargetMachineGlobalISel(machine, false);
    LLVMDisposeMessage(triple);
    return machine;
}

static LLVMTargetMachineRef take_machine(const Target *target, JitTier tier, Error *error) {
    pthread_mutex_lock(&lock);
    LLVMTargetMachineRef machine =
        spare_machines[tier].count ? spare_machines[tier].items[--spare_machines[tier].count] : NULL;
    pthread_mutex_unlock(&lock);
    return machine ? machine : create_machine(target, tier, error);
}

static void give_back_machine(LLVMTargetMachineRef machine, JitTier tier) {
    pthread_mutex_lock(&lock);
    LIST_PUSH(&arena, spare_machines[tier], machine);
    pthread_mutex_unlock(&lock);
}

/* ---- One module ---- */

static void aim_at(LLVMModuleRef module, LLVMTargetMachineRef machine) {
    char *triple = LLVMGetTargetMachineTriple(machine);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    LLVMSetTarget(module, triple);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);
    LLVMDisposeMessage(triple);
}

static bool verify(LLVMModuleRef module, Error *error) {
    char *message = NULL;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        return fail(error, "accept our code", message);
    LLVMDisposeMessage(message);
    return true;
}

static void run_passes(LLVMModuleRef module, LLVMTargetMachineRef machine, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef failure = LLVMRunPasses(module, passes, machine, options);
    assert(!failure);
    LLVMDisposePassBuilderOptions(options);
}

static LLVMMemoryBufferRef emit_file(LLVMModuleRef module, LLVMTargetMachineRef machine,
                                     LLVMCodeGenFileType type, Error *error) {
    char *message = NULL;
    LLVMMemoryBufferRef buffer = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, type, &message, &buffer))
        fail(error, "generate code", message);
    return buffer;
}

static void dump_assembly(FILE *stream, LLVMModuleRef module, LLVMTargetMachineRef machine, Error *error) {
    LLVMModuleRef copy = LLVMCloneModule(module);
    LLVMMemoryBufferRef text = emit_file(copy, machine, LLVMAssemblyFile, error);
    if (text) {
        fwrite(LLVMGetBufferStart(text), 1, LLVMGetBufferSize(text), stream);
        LLVMDisposeMemoryBuffer(text);
    }
    LLVMDisposeModule(copy);
}

LLVMMemoryBufferRef generate_object(LLVMModuleRef module, const Target *target, JitTier tier, bool optimize,
                                    FILE *llvm_dump, FILE *assembly_dump, Error *error) {
    LLVMTargetMachineRef machine = take_machine(target, tier, error);
    if (!machine)
        return NULL;
    aim_at(module, machine);
    bool is_valid = verify(module, error);
    if (is_valid)
        run_passes(module, machine, optimize ? optimizing_passes : plain_passes);
    if (llvm_dump) {
        char *text = LLVMPrintModuleToString(module);
        fputs(text, llvm_dump);
        fflush(llvm_dump);
        LLVMDisposeMessage(text);
    }
    if (is_valid && assembly_dump)
        dump_assembly(assembly_dump, module, machine, error);
    LLVMMemoryBufferRef object = is_valid ? emit_file(module, machine, LLVMObjectFile, error) : NULL;
    give_back_machine(machine, tier);
    return object;
}
