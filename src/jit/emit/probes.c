/* Probes, watches and guards, which call a tool's functions, and counts. */
#include "jit/emit/access.h"

/* A watched access. With a pattern, it has one base for each group; else a vector of addresses. */
typedef struct {
    Access access;
    bool has_pattern;
    JitPattern pattern;
    LLVMValueRef bases[IR_MAX_GROUPS];
} Watched;

static uint32_t site_of(const IrValue *probe) {
    return (IrProbing){.bits = probe->immediate}.site;
}

static void emit_conditional_call(Emitter *emitter, const IrValue *probe) {
    LLVMValueRef active = emitter->mask;
    LLVMBasicBlockRef rest = NULL;
    if (!ir_is_constant(probe->operands[0], 1)) {
        rest = new_block(emitter);
        emitter->mask = binary(emitter, LLVMAnd, bits_of(emitter, probe->operands[0]), active);
        leave_if(emitter, compare_constant(emitter, LLVMIntEQ, emitter->mask, 0), rest, LIKELY);
    }
    for (uint32_t index = 1; index < probe->operand_count; index++)
        write_row(emitter, index - 1, integers_of(emitter, probe->operands[index]));
    call_service(emitter, probe->name, word_constant(emitter, site_of(probe)));
    emitter->mask = active;
    if (rest) {
        jump(emitter, rest);
        continue_in(emitter, rest);
    }
}

/* ---- Watches ---- */

static JitPattern describe_pattern(const Access *access) {
    JitPattern pattern = {.group = access->group, .stride = (int32_t)access->offsets[1]};
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        int32_t offset = pattern.offsets[lane] = (int32_t)access->offsets[lane];
        pattern.bits |= (uint32_t)offset;
        pattern.lowest = offset < pattern.lowest ? offset : pattern.lowest;
        pattern.highest = offset > pattern.highest ? offset : pattern.highest;
        if (offset != access->offsets[1] * (lane % access->group))
            pattern.stride = JIT_IRREGULAR;
    }
    return pattern;
}

static Watched describe_watched(const Emitter *emitter, const IrValue *value) {
    /* A tool sees a thread's own addresses in local memory, which are not interleaved. */
    IrSpace space = value->space == IR_LOCAL ? IR_SHARED : value->space;
    Watched watched = {{.value = value, .space = space, .size = (IrProbing){.bits = value->immediate}.size}};
    if (space == IR_GENERIC)
        return watched;
    find_offsets(emitter, &watched.access);
    watched.has_pattern = find_bases(emitter, &watched.access, watched.bases);
    if (watched.has_pattern)
        watched.pattern = describe_pattern(&watched.access);
    return watched;
}

static LLVMValueRef pattern_constant(Emitter *emitter, const JitPattern *pattern) {
    LLVMValueRef constant = map_get(&emitter->patterns, pattern, sizeof *pattern);
    if (constant)
        return constant;
    LLVMValueRef bytes =
        LLVMConstStringInContext(emitter->context, (const char *)pattern, sizeof *pattern, true);
    constant = LLVMAddGlobal(emitter->output, LLVMTypeOf(bytes), "pattern");
    LLVMSetInitializer(constant, bytes);
    LLVMSetGlobalConstant(constant, true);
    LLVMSetLinkage(constant, LLVMPrivateLinkage);
    LLVMSetAlignment(constant, _Alignof(JitPattern));
    map_put(emitter->arena, &emitter->patterns, pattern, sizeof *pattern, constant);
    return constant;
}

static void set_field(Emitter *emitter, size_t offset, LLVMValueRef value) {
    if (!emitter->watch)
        emitter->watch = new_buffer(emitter, sizeof(JitWatch));
    store(emitter, REGION_SCRATCH, value, advance_by(emitter, emitter->watch, (int64_t)offset));
}

static LLVMValueRef call_watcher(Emitter *emitter, const Watched *watched) {
    const IrValue *value = watched->access.value;
    LLVMValueRef mask = emitter->mask, warp = emitter->warp;
    /* A tool sees a part of a warp in its place among the 32 lanes, which all get its addresses. */
    bool is_narrow = emitter->lanes < WARP_SIZE, has_pattern = watched->has_pattern && !is_narrow;
    if (emitter->is_scalar || is_narrow) {
        LLVMValueRef thread =
            is_narrow ? with_constant(emitter, LLVMMul, warp, emitter->lanes) : emitter->thread;
        mask = binary(emitter, LLVMShl, mask, with_constant(emitter, LLVMURem, thread, WARP_SIZE));
        warp = with_constant(emitter, LLVMUDiv, thread, WARP_SIZE);
    }
    set_field(emitter, offsetof(JitWatch, site), word_constant(emitter, site_of(value)));
    set_field(emitter, offsetof(JitWatch, mask), mask);
    set_field(emitter, offsetof(JitWatch, warp), warp);
    set_field(emitter, offsetof(JitWatch, pattern),
              has_pattern ? pattern_constant(emitter, &watched->pattern) : LLVMConstNull(emitter->pointer));
    for (unsigned first = 0; !has_pattern && first < WARP_SIZE; first += emitter->lanes)
        set_field(emitter, offsetof(JitWatch, addresses) + first * sizeof(uint64_t),
                  generic_addresses(emitter, &watched->access));
    for (unsigned group = 0; has_pattern && group < emitter->lanes / watched->pattern.group; group++)
        set_field(emitter, offsetof(JitWatch, addresses) + group * sizeof(uint64_t), watched->bases[group]);
    return call_function(emitter, arena_format(emitter->arena, SERVICE_PREFIX "%s", value->name),
                         emitter->pointer, 2, (LLVMValueRef[]){emitter->block, emitter->watch});
}

static void emit_watch(Emitter *emitter, const IrValue *watch) {
    Watched watched = describe_watched(emitter, watch);
    for (uint32_t index = 1; index < watch->operand_count; index++)
        set_field(emitter, offsetof(JitWatch, words) + (index - 1) * sizeof(JitWords),
                  integers_of(emitter, watch->operands[index]));
    LLVMValueRef results = call_watcher(emitter, &watched);
    for (const IrValue *result = watch->next; result->op == IR_RESULT; result = result->next)
        define_vector(emitter, result,
                      load(emitter, REGION_SCRATCH, warp_type(emitter, IR_B32),
                           advance_by(emitter, results, (int64_t)(result->immediate * sizeof(JitWords)))));
}

/* ---- Guards ---- */

/* As a JitRange. */
typedef struct {
    LLVMValueRef start, count;
} Range;

static Range guarded_range(const Emitter *emitter, const Access *access) {
    const IrValue *guard = access->value;
    if (guard->operand_count == 1) {
        LLVMValueRef range = advance_by(emitter, BLOCK_CONSTANT(emitter, pointer, ranges),
                                        (int64_t)(site_of(guard) * sizeof(JitRange)));
        return (Range){load(emitter, REGION_FRAME, emitter->wide, range),
                       load(emitter, REGION_FRAME, emitter->wide,
                            advance_by(emitter, range, offsetof(JitRange, count)))};
    }
    LLVMValueRef start = resize(emitter, lane_of(emitter, guard->operands[1], 0), emitter->wide, false);
    LLVMValueRef size = resize(emitter, lane_of(emitter, guard->operands[2], 0), emitter->wide, false);
    return (Range){with_constant(emitter, LLVMAdd, start, ir_window_base(guard->space)),
                   intrinsic(emitter, "llvm.usub.sat", 2,
                             (LLVMValueRef[]){size, wide_constant(emitter, access->size - 1)})};
}

/* Whether the ranges of the operands prove that the guard never fires. */
static bool is_always_inside(const Emitter *emitter, const Access *access) {
    const IrValue *guard = access->value;
    if (guard->operand_count == 1)
        return false;
    const IrShape *index = shape_of(emitter, access->index), *start = shape_of(emitter, guard->operands[1]);
    int64_t displacement = access->indexing.displacement;
    return index->minimum + displacement >= start->maximum &&
           index->maximum + displacement + access->size <=
               start->minimum + shape_of(emitter, guard->operands[2])->minimum &&
           low_bits(ir_known_zeros(index)) >= access->size - 1 && displacement % access->size == 0;
}

static LLVMValueRef either(const Emitter *emitter, LLVMValueRef condition, LLVMValueRef other) {
    return other ? binary(emitter, LLVMOr, condition, other) : condition;
}

/* Lanes that are not active count too, so the tool has the last word. */
static LLVMValueRef pattern_leaves(const Emitter *emitter, const Watched *watched, Range range) {
    const Access *access = &watched->access;
    const JitPattern *pattern = &watched->pattern;
    LLVMValueRef start = with_constant(emitter, LLVMSub, range.start, (uint64_t)pattern->lowest);
    LLVMValueRef width = wide_constant(emitter, (uint64_t)(pattern->highest - pattern->lowest));
    LLVMValueRef count = intrinsic(emitter, "llvm.usub.sat", 2, (LLVMValueRef[]){range.count, width});
    LLVMValueRef leaves = NULL;
    for (unsigned first = 0; first < emitter->lanes; first += pattern->group) {
        LLVMValueRef offset = binary(emitter, LLVMSub, watched->bases[first / pattern->group], start);
        leaves = either(emitter, compare(emitter, LLVMIntUGE, offset, count), leaves);
        leaves = either(emitter, leaves,
                        is_misaligned(emitter, access, lane_of(emitter, access->root, first),
                                      lane_of(emitter, access->index, first)));
    }
    return leaves;
}

static LLVMValueRef any_lane_leaves(const Emitter *emitter, const Access *access, Range range) {
    LLVMValueRef addresses = generic_addresses(emitter, access);
    LLVMValueRef low = resize(emitter, addresses, emitter->word, false);
    LLVMValueRef misaligned =
        compare_constant(emitter, LLVMIntNE, with_constant(emitter, LLVMAnd, low, access->size - 1), 0);
    /* Within a window, the lower words decide. */
    if (ir_space_is_window(access->space)) {
        addresses = low;
        range.start = resize(emitter, range.start, emitter->word, false);
        range.count = resize(emitter, range.count, emitter->word, false);
    }
    LLVMValueRef offsets = binary(emitter, LLVMSub, addresses, splat(emitter, range.start, emitter->lanes));
    LLVMValueRef outside = compare(emitter, LLVMIntUGE, offsets, splat(emitter, range.count, emitter->lanes));
    return any_active(emitter, binary(emitter, LLVMOr, outside, misaligned));
}

static void emit_guard(Emitter *emitter, const IrValue *guard) {
    Watched watched = describe_watched(emitter, guard);
    if (is_always_inside(emitter, &watched.access))
        return;
    Range range = guarded_range(emitter, &watched.access);
    LLVMValueRef leaves = watched.has_pattern ? pattern_leaves(emitter, &watched, range)
                                              : any_lane_leaves(emitter, &watched.access, range);
    LLVMBasicBlockRef call = new_block(emitter), rest = new_block(emitter);
    branch(emitter, leaves, call, rest, UNLIKELY);
    continue_in(emitter, call);
    call_watcher(emitter, &watched);
    jump(emitter, rest);
    continue_in(emitter, rest);
}

/* ---- Counts ---- */

static void add_to_count(const Emitter *emitter, const IrValue *count, size_t field, LLVMValueRef amount) {
    LLVMValueRef address = advance_by(emitter, BLOCK_CONSTANT(emitter, pointer, counts),
                                      (int64_t)(site_of(count) * sizeof(JitCount) + field));
    LLVMValueRef sum = binary(emitter, LLVMAdd, load(emitter, REGION_FRAME, emitter->wide, address),
                              resize(emitter, amount, emitter->wide, false));
    store(emitter, REGION_FRAME, sum, address);
}

static void emit_count(Emitter *emitter, const IrValue *count) {
    LLVMValueRef mask = emitter->mask;
    add_to_count(emitter, count, offsetof(JitCount, visits), wide_constant(emitter, 1));
    add_to_count(emitter, count, offsetof(JitCount, lanes), intrinsic(emitter, "llvm.ctpop", 1, &mask));
    if (ir_is_uniform(shape_of(emitter, count->operands[0])))
        return;
    LLVMValueRef taken = binary(emitter, LLVMAnd, bits_of(emitter, count->operands[0]), mask);
    add_to_count(emitter, count, offsetof(JitCount, splits),
                 binary(emitter, LLVMAnd, compare_constant(emitter, LLVMIntNE, taken, 0),
                        compare(emitter, LLVMIntNE, taken, mask)));
}

void emit_probe(Emitter *emitter, const IrValue *value) {
    if (value->op == IR_PROBE)
        emit_conditional_call(emitter, value);
    else if (value->op == IR_COUNT)
        emit_count(emitter, value);
    else if (value->op == IR_WATCH)
        emit_watch(emitter, value);
    else
        emit_guard(emitter, value);
}
