/* The function around the blocks: what is computed once per block, and the loop over its warps.
 *
 * The fast form makes passes over the warps, and runs each up to its next barrier or yield. A pass in which
 * none yielded has brought all of them to the barrier, which then opens. The scalar form makes one pass, in
 * which each thread in turn is lane 0 of warp 0. */
#include "jit/emit/emitter.h"

#include <string.h>

enum { ASSUMED_TRIPS = 64, MAX_COST = 1 << 24 };

static void add_attribute(const Emitter *emitter, const char *name, const char *value) {
    unsigned length = (unsigned)strlen(name);
    LLVMAttributeRef attribute =
        value ? LLVMCreateStringAttribute(emitter->context, name, length, value, (unsigned)strlen(value))
              : LLVMCreateEnumAttribute(emitter->context, LLVMGetEnumAttributeKindForName(name, length), 0);
    LLVMAddAttributeAtIndex(emitter->function, LLVMAttributeFunctionIndex, attribute);
}

/* Type-based alias analysis tells LLVM that the regions are apart. */
static void describe_regions(Emitter *emitter) {
    static const char *const names[] = {"global", "shared", "local", "frame"};
    LLVMContextRef context = emitter->context;
    LLVMValueRef zero = wide_constant(emitter, 0);
    LLVMValueRef root =
        LLVMMDNodeInContext(context, (LLVMValueRef[]){LLVMMDStringInContext(context, "memory", 6)}, 1);
    for (size_t region = 0; region < COUNT_OF(names); region++) {
        LLVMValueRef name = LLVMMDStringInContext(context, names[region], (unsigned)strlen(names[region]));
        LLVMValueRef type = LLVMMDNodeInContext(context, (LLVMValueRef[]){name, root, zero}, 3);
        emitter->regions[region] = LLVMMDNodeInContext(context, (LLVMValueRef[]){type, type, zero}, 3);
    }
    emitter->regions[REGION_CONSTANT] = LLVMMDNodeInContext(context, NULL, 0);
}

static void begin_function(Emitter *emitter, const char *name) {
    emitter->context = LLVMGetModuleContext(emitter->output);
    emitter->builder = LLVMCreateBuilderInContext(emitter->context);
    emitter->variable_builder = LLVMCreateBuilderInContext(emitter->context);
    emitter->bit = integer_type(emitter, 1);
    emitter->byte = integer_type(emitter, 8);
    emitter->word = integer_type(emitter, 32);
    emitter->wide = integer_type(emitter, 64);
    emitter->pointer = LLVMPointerTypeInContext(emitter->context, 0);
    describe_regions(emitter);
    emitter->function =
        LLVMAddFunction(emitter->output, name, LLVMFunctionType(emitter->word, &emitter->pointer, 1, false));
    emitter->block = LLVMGetParam(emitter->function, 0);
    const char *width = arena_format(emitter->arena, "%u", emitter->target->vector_size * 8);
    add_attribute(emitter, "nounwind", NULL);
    if (emitter->module->may_flush)
        add_attribute(emitter, "denormal-fp-math", "preserve-sign,preserve-sign");
    add_attribute(emitter, "prefer-vector-width", width);
    add_attribute(emitter, "min-legal-vector-width", width);
    continue_in(emitter, new_block(emitter));
    LLVMBasicBlockRef prologue = new_block(emitter);
    LLVMPositionBuilderBefore(emitter->variable_builder, LLVMBuildBr(emitter->builder, prologue));
    continue_in(emitter, prologue);
    /* Unless something else needs an aligned stack, LLVM lets spilled vectors straddle cache lines. */
    LLVMSetVolatile(store(emitter, REGION_SCRATCH, word_constant(emitter, 0), new_buffer(emitter, 4)), true);
    emitter->live_variable = new_variable(emitter, emitter->word);
    emitter->mask_variable = new_variable(emitter, emitter->word);
    emitter->finish_warp = new_block(emitter);
    emitter->suspend = new_block(emitter);
}

static void emit_invariants(Emitter *emitter) {
    emitter->shared = BLOCK_CONSTANT(emitter, pointer, shared);
    emitter->lowest_root =
        with_constant(emitter, LLVMSub, BLOCK_CONSTANT(emitter, wide, memory.start), JIT_REACH);
    emitter->root_span =
        with_constant(emitter, LLVMAdd, BLOCK_CONSTANT(emitter, wide, memory.size), 2 * JIT_REACH);
    emitter->lowest_storage =
        advance_by(emitter, BLOCK_CONSTANT(emitter, pointer, memory.storage), -(int64_t)JIT_REACH);
    for (uint32_t position = 0; position < emitter->simt->order.count; position++)
        IR_EACH_VALUE (value, emitter->simt->order.items[position])
            if (emitter->liveness.invariant[value->id])
                emit_value(emitter, value);
}

/* ---- The two forms ---- */

static LLVMValueRef load_state(const Emitter *emitter, LLVMValueRef field) {
    LLVMValueRef variable = new_variable(emitter, emitter->word);
    set_variable(emitter, variable,
                 emitter->description.layout.polls ? load(emitter, REGION_FRAME, emitter->word, field)
                                                   : word_constant(emitter, 0));
    return variable;
}

static void increment(const Emitter *emitter, LLVMValueRef variable, LLVMValueRef amount) {
    set_variable(emitter, variable, binary(emitter, LLVMAdd, get_variable(emitter, variable), amount));
}

static void end_pass(const Emitter *emitter, LLVMBasicBlockRef run_warp) {
    if (emitter->resumes) {
        LLVMBasicBlockRef done = new_block(emitter);
        LLVMValueRef finished = get_variable(emitter, emitter->finished_variable);
        leave_if(emitter, compare_constant(emitter, LLVMIntEQ, finished, ir_warp_count(emitter->module)),
                 done, EVEN_ODDS);
        increment(emitter, emitter->phase_variable,
                  with_constant(emitter, LLVMXor, get_variable(emitter, emitter->yielded_variable), 1));
        set_variable(emitter, emitter->yielded_variable, word_constant(emitter, 0));
        set_variable(emitter, emitter->warp_variable, word_constant(emitter, 0));
        jump(emitter, run_warp);
        continue_in(emitter, done);
    }
    LLVMBuildRet(emitter->builder, word_constant(emitter, JIT_DONE));
}

static void emit_warp_loop(Emitter *emitter) {
    LLVMValueRef one = word_constant(emitter, 1), frames = BLOCK_CONSTANT(emitter, pointer, frames);
    LLVMValueRef fields[] = {BLOCK_FIELD(emitter, next_warp), BLOCK_FIELD(emitter, phase),
                             BLOCK_FIELD(emitter, finished), BLOCK_FIELD(emitter, yielded)};
    LLVMValueRef *variables[] = {&emitter->warp_variable, &emitter->phase_variable,
                                 &emitter->finished_variable, &emitter->yielded_variable};
    for (size_t index = 0; index < COUNT_OF(fields); index++)
        *variables[index] = load_state(emitter, fields[index]);
    for (uint32_t warp = 0; emitter->is_closed && emitter->resumes && warp < ir_warp_count(emitter->module);
         warp++)
        store(emitter, REGION_FRAME, wide_constant(emitter, JIT_START), /* and the phase */
              advance_by(emitter, frames, warp * emitter->frame_size));
    LLVMBasicBlockRef check = new_block(emitter), run_warp = new_block(emitter);
    emitter->next_warp = new_block(emitter);
    jump(emitter, emitter->description.layout.polls ? check : run_warp);

    continue_in(emitter, emitter->next_warp);
    increment(emitter, emitter->warp_variable, one);
    jump(emitter, check);
    continue_in(emitter, check);
    LLVMValueRef warp = get_variable(emitter, emitter->warp_variable);
    uint32_t count = emitter->is_scalar ? ir_thread_count(emitter->module) : ir_warp_count(emitter->module);
    leave_if(emitter, compare_constant(emitter, LLVMIntULT, warp, count), run_warp, EVEN_ODDS);
    end_pass(emitter, run_warp);

    continue_in(emitter, emitter->suspend);
    for (size_t index = 0; index < COUNT_OF(fields); index++)
        store(emitter, REGION_FRAME, get_variable(emitter, *variables[index]), fields[index]);
    LLVMBuildRet(emitter->builder, word_constant(emitter, JIT_SUSPENDED));

    continue_in(emitter, run_warp);
    emitter->thread = get_variable(emitter, emitter->warp_variable);
    emitter->warp = emitter->is_scalar ? word_constant(emitter, 0) : emitter->thread;
    emitter->frame =
        advance(emitter, frames,
                with_constant(emitter, LLVMMul, resize(emitter, emitter->warp, emitter->wide, false),
                              emitter->frame_size));
    if (emitter->yields)
        leave_if(emitter,
                 compare(emitter, LLVMIntEQ,
                         load(emitter, REGION_FRAME, emitter->word, FRAME_FIELD(emitter, phase)),
                         with_constant(emitter, LLVMAdd, get_variable(emitter, emitter->phase_variable), 1)),
                 emitter->next_warp, UNLIKELY);
}

static void emit_part(Emitter *emitter) {
    emitter->frame = BLOCK_CONSTANT(emitter, pointer, part);
    emitter->warp = load(emitter, REGION_FRAME, emitter->word, FRAME_FIELD(emitter, index));
    LLVMBasicBlockRef here = LLVMGetInsertBlock(emitter->builder);
    continue_in(emitter, emitter->suspend);
    LLVMBuildRet(emitter->builder, word_constant(emitter, JIT_SUSPENDED));
    continue_in(emitter, here);
}

static void emit_dispatch(Emitter *emitter) {
    declare_blocks(emitter);
    LLVMBasicBlockRef start = new_block(emitter), nowhere = new_block(emitter);
    LLVMValueRef point = emitter->resumes
                             ? load(emitter, REGION_FRAME, emitter->word, FRAME_FIELD(emitter, point))
                             : word_constant(emitter, JIT_START);
    emitter->dispatch =
        LLVMBuildSwitch(emitter->builder, point, nowhere, emitter->description.layout.wait_count + 2);
    LLVMAddCase(emitter->dispatch, word_constant(emitter, JIT_START), start);
    if (emitter->next_warp)
        LLVMAddCase(emitter->dispatch, word_constant(emitter, JIT_FINISHED), emitter->next_warp);
    continue_in(emitter, nowhere);
    LLVMBuildUnreachable(emitter->builder);

    continue_in(emitter, start);
    uint32_t threads = ir_thread_count(emitter->module);
    LLVMValueRef live = word_constant(emitter, emitter->is_scalar ? 1 : all_lanes(emitter));
    if (threads % emitter->lanes && !emitter->is_scalar)
        live = choose(emitter, compare_constant(emitter, LLVMIntEQ, emitter->warp, threads / emitter->lanes),
                      word_constant(emitter, low_bits(threads % emitter->lanes)), live);
    set_variable(emitter, emitter->live_variable, live);
    jump(emitter, emitter->blocks[0].entry);

    continue_in(emitter, emitter->finish_warp);
    if (emitter->is_general) {
        LLVMBuildRet(emitter->builder, word_constant(emitter, JIT_DONE));
        return;
    }
    if (emitter->is_closed ? emitter->resumes : emitter->description.layout.wait_count > 0)
        store(emitter, REGION_FRAME, word_constant(emitter, JIT_FINISHED), FRAME_FIELD(emitter, point));
    increment(emitter, emitter->finished_variable, word_constant(emitter, 1));
    jump(emitter, emitter->next_warp);
}

static uint32_t estimate_cost(const IrSimt *simt) {
    uint64_t cost = 0;
    IR_EACH_VALUE_IN (value, simt->function)
        cost += simt->loops[value->block->id] || value->op == IR_SERVICE || value->op == IR_WATCH ||
                        value->op == IR_COLLECTIVE
                    ? ASSUMED_TRIPS
                    : !ir_is_source(value);
    return cost < MAX_COST ? (uint32_t)cost : MAX_COST;
}

Description emit_kernel(Arena *arena, LLVMModuleRef output, const char *name, const IrModule *module,
                        const Target *target, JitOptions options) {
    const IrFunction *kernel = module->functions.items[0];
    Emitter emitter = {
        .arena = arena, .module = module, .target = target, .options = options, .output = output};
    emitter.lanes = ir_lane_count(module);
    emitter.is_scalar = module->lanes == IR_LANES_SINGLE;
    emitter.simt = ir_simt_analyze(kernel);
    emitter.liveness = ir_find_waits(emitter.simt);
    emitter.values = ARENA_NEW(&emitter.simt->arena, Held, kernel->value_count);
    emitter.blocks = ARENA_NEW(&emitter.simt->arena, BlockCode, kernel->blocks.count);
    emitter.description.layout = (JitLayout){.local_size = module->local_size,
                                             .has_stack = module->has_stack,
                                             .flushes = module->may_flush,
                                             .cost = estimate_cost(emitter.simt)};
    plan_frame(&emitter);

    begin_function(&emitter, name);
    emit_invariants(&emitter);
    if (emitter.is_general)
        emit_part(&emitter);
    else
        emit_warp_loop(&emitter);
    emit_dispatch(&emitter);
    emit_blocks(&emitter);
    emitter.description.layout.offers = find_offers(&emitter);

    LLVMDisposeBuilder(emitter.builder);
    LLVMDisposeBuilder(emitter.variable_builder);
    ir_simt_destroy(emitter.simt);
    return emitter.description;
}
