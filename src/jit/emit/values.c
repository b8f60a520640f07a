/* How values are held, and the conversions between their forms. A form is rebuilt at each use: that keeps
 * little alive, and LLVM merges what is worth merging. */
#include "jit/emit/emitter.h"

#include <assert.h>

static bool is_mask(const Emitter *emitter, const IrValue *value) {
    return value->type == IR_B1 && ir_is_varying(shape_of(emitter, value));
}

bool has_all_lanes(const Emitter *emitter) {
    return !emitter->is_general && !emitter->is_scalar && plan_of(emitter, emitter->current)->has_all_lanes;
}

unsigned piece_count(const Emitter *emitter, const IrValue *value) {
    const IrShape *shape = shape_of(emitter, value);
    return ir_is_known(shape)     ? 0
           : ir_is_varying(shape) ? 1
                                  : emitter->lanes / clip_group(emitter, shape->group);
}

LLVMTypeRef piece_type(const Emitter *emitter, const IrValue *value) {
    if (is_mask(emitter, value))
        return emitter->word;
    return ir_is_varying(shape_of(emitter, value)) ? warp_type(emitter, value->type)
                                                   : element_type(emitter, value->type);
}

LLVMValueRef slot_address(const Emitter *emitter, const IrValue *value, unsigned piece) {
    assert(emitter->values[value->id].slot);
    unsigned size = (ir_type_bits(value->type) + 7) / 8;
    return advance_by(emitter, emitter->frame, emitter->values[value->id].slot + piece * size);
}

static LLVMValueRef piece_of(const Emitter *emitter, const IrValue *value, unsigned piece) {
    const Held *held = &emitter->values[value->id];
    if (held->is_reloaded && held->segment != emitter->segment)
        return load(emitter, REGION_FRAME, piece_type(emitter, value), slot_address(emitter, value, piece));
    assert(held->pieces[piece]);
    return held->pieces[piece];
}

LLVMValueRef lane_of(const Emitter *emitter, const IrValue *value, unsigned lane) {
    const IrShape *shape = shape_of(emitter, value);
    assert(!ir_is_varying(shape));
    if (ir_is_known(shape))
        return LLVMConstInt(element_type(emitter, value->type), shape->lanes[lane], false);
    LLVMValueRef first = piece_of(emitter, value, lane / shape->group);
    int64_t offset = ir_lane_offset(shape, lane, shape->group);
    return offset ? with_constant(emitter, LLVMAdd, as_integer(emitter, first), (uint64_t)offset) : first;
}

LLVMValueRef test_lanes(const Emitter *emitter, LLVMValueRef mask, const uint64_t *lanes, unsigned count) {
    LLVMValueRef wanted = constant_vector(emitter->word, lanes, count);
    return compare_constant(emitter, LLVMIntNE, binary(emitter, LLVMAnd, splat(emitter, mask, count), wanted),
                            0);
}

/* A blend looks at the sign of each word, unless there are mask registers. A plain cast would suit those
 * best, but LLVM 19 can loop for ever while it moves logic with constants back and forth across one. */
LLVMValueRef expand_mask(const Emitter *emitter, LLVMValueRef mask) {
    uint64_t lanes[WARP_SIZE], counts[WARP_SIZE];
    for (unsigned lane = 0; lane < emitter->lanes; lane++) {
        lanes[lane] = group_lanes(lane, 1);
        counts[lane] = WARP_SIZE - 1 - lane;
    }
    if (emitter->target->has_mask_registers)
        return test_lanes(emitter, mask, lanes, emitter->lanes);
    LLVMValueRef signs = binary(emitter, LLVMShl, splat(emitter, mask, emitter->lanes),
                                constant_vector(emitter->word, counts, emitter->lanes));
    return compare_constant(emitter, LLVMIntSLT, signs, 0);
}

LLVMValueRef mask_from(const Emitter *emitter, LLVMValueRef predicate) {
    LLVMValueRef bits =
        LLVMBuildBitCast(emitter->builder, predicate, integer_type(emitter, emitter->lanes), "");
    return resize(emitter, bits, emitter->word, false);
}

LLVMValueRef any_active(const Emitter *emitter, LLVMValueRef predicate) {
    return compare_constant(emitter, LLVMIntNE,
                            binary(emitter, LLVMAnd, mask_from(emitter, predicate), emitter->mask), 0);
}

bool prefers_vector(const Emitter *emitter, const IrValue *predicate) {
    const Held *held = &emitter->values[predicate->id];
    return held->predicate && held->segment == emitter->segment && !held->has_cheap_bits;
}

LLVMValueRef bits_of(const Emitter *emitter, const IrValue *predicate) {
    const IrShape *shape = shape_of(emitter, predicate);
    if (ir_is_varying(shape))
        return piece_of(emitter, predicate, 0);
    uint32_t known = 0;
    for (unsigned lane = 0; lane < emitter->lanes && ir_is_known(shape); lane++)
        known |= (uint32_t)shape->lanes[lane] << lane;
    LLVMValueRef bits = word_constant(emitter, known);
    for (unsigned piece = 0; piece < piece_count(emitter, predicate); piece++) {
        LLVMValueRef all = resize(emitter, piece_of(emitter, predicate, piece), emitter->word, true);
        bits = binary(emitter, LLVMOr, bits,
                      with_constant(emitter, LLVMAnd, all,
                                    group_lanes(piece * shape->group, clip_group(emitter, shape->group))));
    }
    return bits;
}

LLVMValueRef vector_of(const Emitter *emitter, const IrValue *value) {
    const IrShape *shape = shape_of(emitter, value);
    const Held *held = &emitter->values[value->id];
    LLVMTypeRef element = element_type(emitter, value->type);
    if (ir_is_known(shape))
        return constant_vector(element, shape->lanes, emitter->lanes);
    if (held->predicate && held->segment == emitter->segment)
        return held->predicate;
    if (value->type == IR_B1)
        return expand_mask(emitter, bits_of(emitter, value));
    if (ir_is_varying(shape))
        return piece_of(emitter, value, 0);
    LLVMValueRef groups[IR_MAX_GROUPS];
    for (unsigned piece = 0; piece < piece_count(emitter, value); piece++)
        groups[piece] = splat(emitter, piece_of(emitter, value, piece), clip_group(emitter, shape->group));
    LLVMValueRef bases = concatenate(emitter, groups, piece_count(emitter, value));
    if (shape->flat == shape->group)
        return bases;
    uint64_t offsets[WARP_SIZE];
    for (unsigned lane = 0; lane < emitter->lanes; lane++)
        offsets[lane] = (uint64_t)ir_lane_offset(shape, lane, shape->group);
    return binary(emitter, LLVMAdd, as_integer(emitter, bases),
                  constant_vector(element, offsets, emitter->lanes));
}

LLVMValueRef integers_of(const Emitter *emitter, const IrValue *value) {
    return as_integer(emitter, vector_of(emitter, value));
}

LLVMValueRef piece_like(const Emitter *emitter, const IrValue *value, const IrValue *model, unsigned piece) {
    const IrShape *shape = shape_of(emitter, model);
    if (is_mask(emitter, model))
        return bits_of(emitter, value);
    return ir_is_varying(shape) ? vector_of(emitter, value) : lane_of(emitter, value, piece * shape->group);
}

void define_pieces(Emitter *emitter, const IrValue *value, const LLVMValueRef *pieces) {
    Held *held = &emitter->values[value->id];
    held->segment = emitter->segment;
    for (unsigned piece = 0; piece < piece_count(emitter, value); piece++) {
        held->pieces[piece] = pieces[piece];
        if (held->is_stored && !held->inherits)
            store(emitter, REGION_FRAME, pieces[piece], slot_address(emitter, value, piece));
    }
}

void define_vector(Emitter *emitter, const IrValue *value, LLVMValueRef vector) {
    const IrShape *shape = shape_of(emitter, value);
    LLVMValueRef pieces[IR_MAX_GROUPS] = {vector};
    if (is_mask(emitter, value)) {
        emitter->values[value->id].predicate = vector;
        pieces[0] = mask_from(emitter, vector);
    }
    for (unsigned piece = 0; !ir_is_varying(shape) && piece < piece_count(emitter, value); piece++)
        pieces[piece] = extract(emitter, vector, piece * shape->group);
    define_pieces(emitter, value, pieces);
}

LLVMValueRef extract_active(const Emitter *emitter, LLVMValueRef vector, unsigned first, unsigned group) {
    LLVMValueRef active = with_constant(emitter, LLVMAnd, emitter->mask, group_lanes(first, group));
    LLVMValueRef lane =
        first_lane(emitter, with_constant(emitter, LLVMOr, active, group_lanes(first + group - 1, 1)));
    return LLVMBuildExtractElement(emitter->builder, vector, lane, "");
}
