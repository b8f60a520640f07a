/* Describes a kernel's lines, blocks and accesses, and inserts a count for each block and a watch for each
 * access. Blocks are counted as the front end has made them, so the counts are those of the PTX. */
#include "ir/passes/passes.h"
#include "ptx/asynchronous.h"
#include "tools/profile/internal.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

typedef struct {
    Arena arena;
    IrModule *module;
    Places places;
    CodeRecord code;
    LIST(LineRecord) lines;
    LIST(Stretch) stretches;
    LIST(SiteRecord) sites;
    LIST(char) text;
    Map line_numbers, stretch_numbers, text_offsets; /* one more than each */
    Bitset measured;                                 /* instructions */
} Describer;

static TextOffset add_text(Describer *describer, const char *text) {
    size_t size = strlen(text) + 1;
    uintptr_t known = (uintptr_t)map_get(&describer->text_offsets, text, size);
    if (known)
        return known - 1;
    uintptr_t offset = describer->text.count;
    for (size_t index = 0; index < size; index++)
        LIST_PUSH(&describer->arena, describer->text, text[index]);
    map_put(&describer->arena, &describer->text_offsets, text, size, (void *)(offset + 1));
    return offset;
}

static const SourceLine *source_of(Describer *describer, IrLocation location) {
    const SourceLine *source = own_source_line(places_describe(&describer->places, location).source);
    return source && source->line ? source : NULL;
}

static uint32_t line_of(Describer *describer, IrLocation location) {
    const SourceLine *source = source_of(describer, location);
    LineRecord line = {.line = source ? source->line : location.ptx_line};
    if (source)
        line.file = add_text(describer, source->file);
    else
        line.ptx_text = add_text(describer, places_describe(&describer->places, location).ptx_text);
    uintptr_t number = (uintptr_t)map_get(&describer->line_numbers, &line, sizeof line);
    if (!number) {
        LIST_PUSH(&describer->arena, describer->lines, line);
        number = describer->lines.count;
        map_put(&describer->arena, &describer->line_numbers, &line, sizeof line, (void *)number);
    }
    return number - 1;
}

/* ---- Blocks ---- */

/* What the compiler has given no line belongs to the line before it, or at the start to the first. */
static void fill_in_lines(Describer *describer, IrFunction *function) {
    uint32_t latest = 0;
    IR_EACH_VALUE_IN (value, function)
        if (!latest && value->location.source && source_of(describer, value->location))
            latest = value->location.source;
    IR_EACH_VALUE_IN (value, function) {
        uint32_t source = value->location.source;
        if (source && describer->module->sources.items[source - 1].line)
            latest = source;
        else if (!ir_has(value, IR_TOUCHES))
            value->location.source = latest;
    }
}

static uint32_t *measures_at(Describer *describer, IrLocation location) {
    Stretch stretch = {describer->code.block_count, line_of(describer, location)};
    uintptr_t number = (uintptr_t)map_get(&describer->stretch_numbers, &stretch, offsetof(Stretch, measures));
    if (!number) {
        LIST_PUSH(&describer->arena, describer->stretches, stretch);
        number = describer->stretches.count;
        map_put(&describer->arena, &describer->stretch_numbers, &stretch, offsetof(Stretch, measures),
                (void *)number);
    }
    return describer->stretches.items[number - 1].measures;
}

/* A count there would keep lanes from retiring early, and ptxas leaves no such block either. */
static bool only_leads_on(const IrBlock *block) {
    return block->first == block->last;
}

/* A guarded instruction starts in the block that tests its guard, since the whole warp issues it. */
static void instrument_block(Describer *describer, IrBlock *block, Waits waits) {
    uint32_t *measures = NULL;
    IrLocation latest = block->last->location;
    IR_EACH_VALUE (value, block) {
        uint32_t instruction = value->location.instruction;
        bool is_new = instruction && !bitset_has(describer->measured, instruction);
        if (!is_new && value->op != IR_MATH && value->op != IR_COLLECTIVE && !ir_has(value, IR_TOUCHES))
            continue;
        if (!describer->module->sources.count || source_of(describer, value->location))
            latest = value->location;
        measures = measures_at(describer, latest);
        if (is_new)
            measure_instruction(mnemonic_of(describer->module, value), measures);
        if (value->op == IR_MATH)
            measure_math(value->type, measures);
        if (value->op == IR_COLLECTIVE)
            measure_collective(value, measures);
        bitset_add(describer->measured, instruction);
    }
    if (!measures)
        return;
    for (WaitKind kind = 0; kind < WAIT_KIND_COUNT; kind++)
        measures[MEASURE_GLOBAL_WAITS + kind] += waits.counts[kind];
    bool branches =
        block->last->op == IR_BRANCH && mnemonic_has(mnemonic_of(describer->module, block->last), "bra|brx");
    if (branches)
        measures_at(describer, block->last->location)[MEASURE_BRANCHES]++;
    IrBuilder builder = ir_before(block->last);
    IrValue *condition = branches ? block->last->operands[0] : ir_constant(&builder, IR_B1, 1);
    ir_build(&builder, IR_COUNT, IR_VOID, 1, &condition)->immediate =
        (IrProbing){{describer->code.block_count++}}.bits;
}

static void instrument_blocks(Describer *describer, IrFunction *function) {
    fill_in_lines(describer, function);
    const Waits *waits = find_waits(&describer->arena, function);
    IR_EACH_BLOCK (block, function)
        if (!only_leads_on(block))
            instrument_block(describer, block, waits[block->id]);
}

/* ---- Accesses ---- */

static AccessKind kind_of(IrOp op, IrSpace space) {
    unsigned variety = op == IR_LOAD ? 0 : op == IR_STORE ? 1 : 2;
    if (space == IR_CONSTANT_SPACE || space == IR_PARAMETER)
        return ACCESS_CONSTANT_LOAD;
    if (space == IR_LOCAL)
        return op == IR_LOAD ? ACCESS_LOCAL_LOAD : ACCESS_LOCAL_STORE;
    return (space == IR_SHARED ? ACCESS_SHARED_LOAD : ACCESS_GLOBAL_LOAD) + variety;
}

static bool is_same_in_block(const IrValue *value, unsigned depth) {
    if (value->op == IR_SPECIAL)
        return value->modifier > IR_THREAD_INDEX;
    bool is_same = ir_is_source(value) || (depth && ir_has(value, IR_LANEWISE));
    for (uint32_t index = 0; is_same && index < value->operand_count; index++)
        is_same = is_same_in_block(value->operands[index], depth - 1);
    return is_same;
}

static SiteRecord describe_site(Describer *describer, const IrValue *access, IrSpace space) {
    enum { SEARCH_DEPTH = 6 };
    IrMnemonic mnemonic = mnemonic_of(describer->module, access);
    SiteRecord site = {line_of(describer, access->location), kind_of(access->op, space),
                       ir_access_size(access),
                       .skips_l1 = mnemonic_has(mnemonic, "cg|cv|volatile|relaxed|acquire")};
    if (access->op != IR_ATOMIC)
        return site;
    site.size *= mnemonic_has(mnemonic, "v2")   ? 2
                 : mnemonic_has(mnemonic, "v4") ? 4
                 : mnemonic_has(mnemonic, "v8") ? 8
                                                : 1;
    site.is_combined = access->modifier == IR_COMBINE_ADD &&
                       (is_same_in_block(access->operands[0], SEARCH_DEPTH) ||
                        (space == IR_SHARED && ir_is_constant(access->operands[1], 1)));
    site.is_looped = space == IR_SHARED && access->modifier >= IR_COMBINE_FADD;
    return site;
}

static void add_watch(Describer *describer, IrValue *before, IrSpace space, IrValue *address,
                      SiteRecord site) {
    IrBuilder builder = ir_before(before);
    ir_probe(&builder, IR_WATCH,
             space == IR_GENERIC  ? GENERIC_WATCHER_NAME
             : space == IR_GLOBAL ? GLOBAL_WATCHER_NAME
                                  : NEAR_WATCHER_NAME,
             (IrProbing){{describer->sites.count, site.size}}, 1, &address)
        ->space = (uint8_t)space;
    LIST_PUSH(&describer->arena, describer->sites, site);
}

/* The calling convention and mbarriers make accesses too, which are none of the program's. */
static bool is_program_access(IrMnemonic mnemonic, IrSpace space) {
    return mnemonic_has(mnemonic, "ld|ldu|st|atom|red|ldmatrix|stmatrix|wmma") &&
           (space == IR_PARAMETER || !mnemonic_has(mnemonic, "param|param::func"));
}

static void instrument_access(Describer *describer, IrValue *access, uint8_t merged) {
    bool is_argument = access->space == IR_PARAMETER && access->operands[0]->op == IR_CONSTANT;
    if (is_argument || !is_program_access(mnemonic_of(describer->module, access), access->space))
        return;
    SiteRecord site = describe_site(describer, access, access->space);
    site.merged = merged;
    add_watch(describer, access, access->space, access->operands[0], site);
    for (IrSpace space = IR_SHARED; access->space == IR_GENERIC && space <= IR_LOCAL; space++)
        LIST_PUSH(&describer->arena, describer->sites, describe_site(describer, access, space));
}

/* As on the hardware, an asynchronous copy counts as a load from global memory, and as no store. */
static void instrument_service(Describer *describer, IrValue *service) {
    if (strcmp(service->name, SERVICE_COPY) == 0) {
        add_watch(describer, service, IR_GLOBAL, service->operands[1],
                  (SiteRecord){line_of(describer, service->location), ACCESS_GLOBAL_LOAD,
                               service->operands[2]->immediate,
                               .skips_l1 = mnemonic_has(mnemonic_of(describer->module, service), "cg")});
    }
}

static void instrument_accesses(Describer *describer, IrFunction *function) {
    const uint8_t *merged = find_merged_loads(&describer->arena, function);
    const IrValue *previous = NULL;
    IR_EACH_VALUE_IN (value, function) {
        if (value->op == IR_SERVICE)
            instrument_service(describer, value);
        if (!ir_has(value, IR_TOUCHES))
            continue;
        /* The front end takes an atomic on a vector apart. */
        bool is_element = value->op == IR_ATOMIC && previous &&
                          previous->location.instruction == value->location.instruction &&
                          mnemonic_has(mnemonic_of(describer->module, value), "v2|v4|v8");
        if (!is_element)
            instrument_access(describer, value, merged[value->id]);
        previous = value;
    }
}

/* ---- The record ---- */

#define COPY_LIST(target, list)                                                                              \
    ((list).count ? (void)memcpy(target, (list).items, (list).count * sizeof *(list).items) : (void)0)

static KernelView make_record(Describer *describer) {
    CodeRecord *code = &describer->code;
    code->line_count = describer->lines.count;
    code->stretch_count = describer->stretches.count;
    code->site_count = describer->sites.count;
    code->text_size = describer->text.count;
    KernelRecord *record = heap_allocate(kernel_file_size(code));
    record->code = *code;
    KernelView view = view_kernel(record);
    COPY_LIST(view.lines, describer->lines);
    COPY_LIST(view.stretches, describer->stretches);
    COPY_LIST(view.sites, describer->sites);
    COPY_LIST(view.text, describer->text);
    record->id = XXH3_64bits(view.lines, view.text + code->folder - (char *)view.lines);
    return view;
}

/* A program may load the same code again and again. */
static ProfiledKernel *intern_kernel(KernelView view) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static Arena arena;
    static Map kernels;
    uint64_t id = view.record->id;
    pthread_mutex_lock(&lock);
    ProfiledKernel *kernel = map_get(&kernels, &id, sizeof id);
    if (kernel) {
        free(view.record);
    } else {
        kernel = ARENA_NEW(&arena, ProfiledKernel, 1);
        kernel->view = view;
        map_put(&arena, &kernels, &id, sizeof id, kernel);
    }
    pthread_mutex_unlock(&lock);
    return kernel;
}

static ProfiledKernel *describe_kernel(Describer *describer, const PtxKernel *declaration) {
    IrModule *module = describer->module;
    CodeRecord *code = &describer->code;

    add_text(describer, "");
    code->symbol = add_text(describer, declaration->name);

    describer->measured = bitset_make(&describer->arena, module->mnemonics.count + 1);
    for (uint32_t index = 0; index < module->functions.count; index++)
        instrument_blocks(describer, module->functions.items[index]);
    ir_enter_ssa(module);
    IrFunction *function = module->functions.items[0];
    restore_lines(function);
    ir_find_spaces(module, true);
    code->registers = estimate_registers(function, declaration);
    instrument_accesses(describer, function);
    /* These come last, and are no part of the id. */
    char *folder = getcwd(NULL, 0);
    code->folder = add_text(describer, arena_format(&describer->arena, "%s/", folder ? folder : "."));
    code->ptx_path = add_text(describer, save_ptx(&describer->arena, declaration->source));
    free(folder);
    return intern_kernel(make_record(describer));
}

void *profile_instrument(IrModule *module, const PtxKernel *declaration) {
    Describer describer = {.module = module};
    describer.places = places_begin(&describer.arena, module, declaration);
    ProfiledKernel *note = is_profiled(declaration->name, describer.places.kernel)
                               ? describe_kernel(&describer, declaration)
                               : NULL;
    places_end(&describer.places);
    arena_release(&describer.arena);
    return note;
}
