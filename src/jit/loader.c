/* Links object files into the process, with LLVM's ORC. */
#include "jit/backend.h"
#include "jit/helpers/helpers.h"
#include "jit/lanes.h"

#include <dlfcn.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Object.h>
#include <string.h>

static const struct {
    const char *name;
    void *function;
} helpers[] = {
    {"jit_round_directed", (void *)jit_round_directed},
    {"jit_match_lanes", (void *)jit_match_lanes},
    {"jit_reduce_lanes", (void *)jit_reduce_lanes},
    {"jit_clock", (void *)clock_nanoseconds},
};

static LLVMOrcLLJITRef linker;
static JitResolver *current_resolver;

/* Other names are SLEEF's, or those that LLVM calls for instructions that the CPU lacks. */
static void *find_symbol(const char *name) {
    if (!strncmp(name, SERVICE_PREFIX, strlen(SERVICE_PREFIX)))
        return current_resolver(name + strlen(SERVICE_PREFIX));
    for (size_t index = 0; index < COUNT_OF(helpers); index++)
        if (!strcmp(name, helpers[index].name))
            return helpers[index].function;
    return dlsym(RTLD_DEFAULT, name);
}

static LLVMErrorRef define_symbols(LLVMOrcDefinitionGeneratorRef generator, void *context,
                                   LLVMOrcLookupStateRef *state, LLVMOrcLookupKind kind,
                                   LLVMOrcJITDylibRef library, LLVMOrcJITDylibLookupFlags flags,
                                   LLVMOrcCLookupSet names, size_t count) {
    (void)generator, (void)context, (void)state, (void)kind, (void)flags;
    LLVMErrorRef failure = NULL;
    for (size_t index = 0; index < count && !failure; index++) {
        void *address = find_symbol(LLVMOrcSymbolStringPoolEntryStr(names[index].Name));
        if (!address)
            continue;
        LLVMOrcRetainSymbolStringPoolEntry(names[index].Name);
        LLVMOrcCSymbolMapPair symbol = {
            names[index].Name,
            {(uintptr_t)address, {LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable, 0}},
        };
        failure = LLVMOrcJITDylibDefine(library, LLVMOrcAbsoluteSymbols(&symbol, 1));
    }
    return failure;
}

static LLVMErrorRef create_linker(void) {
    LLVMErrorRef failure = LLVMOrcCreateLLJIT(&linker, NULL);
    if (!failure)
        LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(linker),
                                    LLVMOrcCreateCustomCAPIDefinitionGenerator(define_symbols, NULL, NULL));
    return failure;
}

static size_t function_size(LLVMMemoryBufferRef object, const char *name) {
    char *message = NULL;
    LLVMBinaryRef file = LLVMCreateBinary(object, NULL, &message);
    LLVMDisposeMessage(message);
    if (!file)
        return 0;
    size_t size = 0;
    LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(file);
    for (; !LLVMObjectFileIsSymbolIteratorAtEnd(file, symbol); LLVMMoveToNextSymbol(symbol))
        if (!strcmp(LLVMGetSymbolName(symbol), name))
            size = LLVMGetSymbolSize(symbol);
    LLVMDisposeSymbolIterator(symbol);
    LLVMDisposeBinary(file);
    return size;
}

Function load_object(const void *object, size_t size, const char *name, JitResolver *resolver, Error *error) {
    current_resolver = resolver;
    size_t code_size = 0;
    LLVMErrorRef failure = linker ? NULL : create_linker();
    if (!failure) {
        LLVMMemoryBufferRef copy = LLVMCreateMemoryBufferWithMemoryRangeCopy(object, size, name);
        code_size = function_size(copy, name);
        failure = LLVMOrcLLJITAddObjectFile(linker, LLVMOrcLLJITGetMainJITDylib(linker), copy);
    }
    LLVMOrcExecutorAddress address = 0;
    if (!failure)
        failure = LLVMOrcLLJITLookup(linker, &address, name);
    if (!failure)
        return (Function){(JitEntry *)address, code_size};
    char *message = LLVMGetErrorMessage(failure);
    error_set(error, ERROR_SYSTEM, "could not load compiled code: %s", message);
    LLVMDisposeErrorMessage(message);
    return (Function){0};
}
