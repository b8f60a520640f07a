/* Kernels that stop: at a trap or an assertion, whose line a probe tells, or at a fault that no other check
 * has explained. */
#include "tools/check/reports/api.h"
#include "tools/check/reports/records.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PROBE_NAME "check_fault"

/* An instruction that ends its kernel. */
typedef struct {
    CodePlace place;
    IrFault fault;
} Stop;
typedef LIST(Stop) Stops;

static const struct {
    const char *text, *hint;
} faults[] = {
    [IR_FAULT_NONE] = {"could not be run by drywarp", "see the message before this one"},
    [IR_FAULT_TRAP] = {"ran into a trap", "the program gives up here; find out why the condition held"},
    [IR_FAULT_ASSERT] = {"failed an assertion", "find out why the condition is false in this thread"},
    [IR_FAULT_ILLEGAL_ADDRESS] = {"used an illegal address",
                                  "check this kernel for out-of-bounds and use-after-free"},
    [IR_FAULT_MISALIGNED_ADDRESS] = {"used a misaligned address", "check this kernel for misaligned"},
    [IR_FAULT_ADDRESS_SPACE] = {"used an address in a kind of memory that the instruction cannot use",
                                "atomics need global or shared memory, and parameters are read-only"},
    [IR_FAULT_STACK_OVERFLOW] = {"ran out of stack", "recurse less deeply, or raise cudaLimitStackSize"},
    [IR_FAULT_INVALID_TARGET] =
        {"called or jumped through a bad pointer",
         "take function pointers, and build objects with virtual functions, in device code"},
    [IR_FAULT_ILLEGAL_INSTRUCTION] = {"ran an instruction with operands that it does not allow",
                                      "compare its operands with the rules of the PTX manual"},
    [IR_FAULT_DEADLOCK] = {"waited for ever", "check this kernel for deadlock"},
};

static Hooks others;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Arena arena;
static Map stops_by_note;
static _Atomic bool has_faulted;
static _Thread_local bool has_probed; /* the fault that this thread is about to raise */

bool kernel_has_faulted(void) {
    return has_faulted;
}

/* ---- Probes ---- */

static IrFault fault_of(const IrValue *value) {
    /* A stack overflow is out of bounds, if that check is made. */
    if (value->op == IR_TRAP && value->modifier != IR_FAULT_STACK_OVERFLOW)
        return (IrFault)value->modifier;
    return value->op == IR_SERVICE && strcmp(value->name, "__assertfail") == 0 ? IR_FAULT_ASSERT
                                                                               : IR_FAULT_NONE;
}

static void probe_function(IrFunction *function, Places *places, Stops *stops) {
    IR_EACH_VALUE_IN (value, function) {
        IrFault fault = fault_of(value);
        if (!fault)
            continue;
        IrBuilder builder = {value->block, value, value->location};
        IrValue *always = ir_constant(&builder, IR_B1, 1);
        ir_probe(&builder, IR_PROBE, PROBE_NAME, (IrProbing){{stops->count}}, 1, &always);
        LIST_PUSH(&arena, *stops, (Stop){places_describe(places, value->location), fault});
    }
}

static void *instrument(IrModule *module, const PtxKernel *declaration) {
    void *note = others.instrument ? others.instrument(module, declaration) : NULL;
    pthread_mutex_lock(&lock);
    Stops *stops = ARENA_NEW(&arena, Stops, 1);
    Places places = places_begin(&arena, module, declaration);
    for (uint32_t i = 0; i < module->functions.count; i++)
        probe_function(module->functions.items[i], &places, stops);
    places_end(&places);
    note = note ? note : stops;
    map_put(&arena, &stops_by_note, (const void *)&note, sizeof note, stops);
    pthread_mutex_unlock(&lock);
    return note;
}

/* ---- Reporting ---- */

/* The fault ends the program's use of the device, so it is reported in whichever kernel it happens. */
static void describe(FindingKey key, const JitBlock *block, const CodePlace *place, const char *thread) {
    Arena scratch = {0};
    const char *culprit = function_name(&scratch, place->kernel, false);
    const char *message = arena_format(&scratch, "a thread of %s %s, so all further calls fail", culprit,
                                       faults[key.variety].text);
    const char *label = arena_format(&scratch, "%s of block (%u,%u,%u)", thread, block->index[0],
                                     block->index[1], block->index[2]);
    bool is_chosen = kernel_is_chosen(launch_kernel(block)->name, place->kernel);
    finding_describe(
        key, &(Finding){
                 FINDING_API, false, message, faults[key.variety].hint, {{label, is_chosen ? place : NULL}}});
    arena_release(&scratch);
}

static void probe_fault(JitBlock *block, JitCall *call, uint32_t site) {
    const void *note = launch_kernel(block)->note;
    pthread_mutex_lock(&lock);
    const Stop *stop =
        &((const Stops *)map_get(&stops_by_note, (const void *)&note, sizeof note))->items[site];
    pthread_mutex_unlock(&lock);
    has_probed = true;
    FindingKey key = {FINDING_API, stop->fault, stop};
    if (!finding_count(key, __builtin_popcount(call->mask)))
        return;
    const uint32_t *size = block_grid(block)->block_size;
    uint32_t thread = call->warp * WARP_SIZE + __builtin_ctz(call->mask);
    char text[64];
    snprintf(text, sizeof text, "reached by thread (%u,%u,%u)", thread % size[0], thread / size[0] % size[1],
             thread / size[0] / size[1]);
    describe(key, block, &stop->place, text);
}

static void report_fault(const JitBlock *block) {
    /* No earlier finding explains these. */
    bool is_ours = block->fault == IR_FAULT_STACK_OVERFLOW || block->fault == IR_FAULT_ILLEGAL_INSTRUCTION;
    FindingKey key = {FINDING_API, block->fault, launch_kernel(block)->note};
    findings_await_descriptions();
    if (has_probed || (!is_ours && kernel_error_was_found()) || !finding_count(key, 1))
        return;
    char *name = demangle(launch_kernel(block)->name);
    describe(key, block, &(CodePlace){name, .ptx_text = ""}, "by a thread");
    free(name);
}

static bool block_stopped(JitBlock *block, BlockStatus status, bool is_idle) {
    uint32_t before = findings_counted_here();
    bool goes_on = !others.block_stopped || others.block_stopped(block, status, is_idle);
    if (status == BLOCK_FAULTED) {
        if (findings_counted_here() == before)
            report_fault(block);
        has_faulted = true;
        has_probed = false;
    }
    return goes_on;
}

static void operand_used(void *note, const Operand *operand, bool is_reached) {
    uint32_t before = findings_counted_here();
    if (others.operand_used)
        others.operand_used(note, operand, is_reached);
    if (!is_reached && findings_counted_here() != before)
        has_faulted = true;
}

static void *find_probe(const char *name) {
    if (strcmp(name, PROBE_NAME) == 0)
        return (void *)probe_fault;
    return others.find_probe ? others.find_probe(name) : NULL;
}

void faults_install(Hooks *installed) {
    others = *installed;
    installed->instrument = instrument;
    installed->find_probe = find_probe;
    installed->block_stopped = block_stopped;
    installed->operand_used = operand_used;
}
