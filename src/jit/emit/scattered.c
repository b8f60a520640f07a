/* Accesses at any addresses: gather and scatter instructions, or a loop over the active lanes. */
#include "jit/emit/access.h"

enum { DATA_BUFFER, INDEX_BUFFER };

static LLVMValueRef element_at(const Emitter *emitter, LLVMValueRef base, unsigned size, LLVMValueRef index) {
    return LLVMBuildGEP2(emitter->builder, LLVMArrayType2(emitter->byte, size), base, &index, 1, "");
}

/* What a loop over the lanes needs. */
typedef struct {
    const Access *access;
    const Scattered *places;
    IrOp op;           /* of an atomic */
    LLVMValueRef term; /* likewise, if it is the same in all lanes */
} LaneMove;

static void move_by_lanes(Emitter *emitter, LaneBody *body, LaneMove move) {
    store(emitter, REGION_SCRATCH, move.places->indices, scratch_buffer(emitter, INDEX_BUFFER));
    for_each_lane(emitter, body, &move);
}

static LLVMValueRef place_of_lane(Emitter *emitter, const Scattered *places, LLVMValueRef lane) {
    unsigned bits = element_bits(places->indices);
    LLVMValueRef index = load(emitter, REGION_SCRATCH, integer_type(emitter, bits),
                              element_at(emitter, scratch_buffer(emitter, INDEX_BUFFER), bits / 8, lane));
    return element_at(emitter, places->base, places->scale, index);
}

/* A lane's bytes move in one instruction, which also makes a strong access indivisible. */
static void move_lane(Emitter *emitter, LLVMValueRef lane, const void *context) {
    const LaneMove *move = context;
    const Access *access = move->access;
    bool is_store = access->value->op == IR_STORE;
    LLVMValueRef place = place_of_lane(emitter, move->places, lane);
    LLVMValueRef copy = element_at(emitter, scratch_buffer(emitter, DATA_BUFFER), access->size, lane);
    LLVMTypeRef type = access->size > 8 ? LLVMVectorType(access->element, access->count)
                                        : integer_type(emitter, access->size * 8);
    LLVMValueRef read =
        load(emitter, is_store ? REGION_SCRATCH : access->region, type, is_store ? copy : place);
    LLVMValueRef written =
        store(emitter, is_store ? access->region : REGION_SCRATCH, read, is_store ? place : copy);
    LLVMSetVolatile(is_store ? written : read, access->is_volatile);
}

static void move_each_lane(Emitter *emitter, Access *access, const Scattered *places) {
    bool is_store = access->value->op == IR_STORE;
    Access packed = packed_in(access, scratch_buffer(emitter, DATA_BUFFER), emitter->lanes);
    if (is_store)
        move_dense(emitter, &packed, dense_chunk(emitter, &packed), false);
    move_by_lanes(emitter, move_lane, (LaneMove){access, places});
    if (is_store)
        return;
    move_dense(emitter, &packed, dense_chunk(emitter, &packed), false);
    for (unsigned element = 0; element < access->count; element++)
        access->data[element] = packed.data[element];
}

/* The instruction takes a base and words only if LLVM finds their sum in its own block. It takes as long
 * without active lanes as with them, so the upper half of a warp is skipped if it has none. */
static void move_with_instruction(const Emitter *emitter, Access *access, const Scattered *places) {
    bool is_store = access->value->op == IR_STORE;
    unsigned count = has_all_lanes(emitter) || emitter->lanes < WARP_SIZE ? 1 : 2,
             length = emitter->lanes / count;
    LLVMValueRef halves[2];
    for (unsigned first = 0; first < emitter->lanes; first += length) {
        LLVMValueRef *half = &halves[first / length],
                     nothing = LLVMConstNull(LLVMVectorType(access->element, length));
        Join join = {!is_store};
        if (first) {
            LLVMBasicBlockRef some = new_block(emitter);
            leave_if(emitter, compare_constant(emitter, LLVMIntUGT, emitter->mask, low_bits(first)), some,
                     EVEN_ODDS);
            arrive(emitter, &join, &nothing);
            continue_in(emitter, some);
        }
        LLVMValueRef pointers = element_at(emitter, pin(emitter, places->base), places->scale,
                                           slice(emitter, places->indices, first, length));
        LLVMValueRef active = slice(emitter, expand_mask(emitter, emitter->mask), first, length);
        *half = is_store
                    ? masked_store(emitter, slice(emitter, access->data[0], first, length), pointers, active)
                    : masked_load(emitter, pointers, active, nothing);
        if (first) {
            arrive(emitter, &join, half);
            finish_join(emitter, &join, half);
        }
    }
    if (!is_store)
        access->data[0] = concatenate(emitter, halves, count);
}

static void move_anywhere(Emitter *emitter, Access *access, const Scattered *places) {
    const Target *target = emitter->target;
    bool has_instruction =
        access->value->op == IR_STORE ? target->has_mask_registers : target->has_masked_moves;
    if (has_instruction && access->count == 1 && access->size >= 4)
        move_with_instruction(emitter, access, places);
    else
        move_each_lane(emitter, access, places);
}

void move_scattered(Emitter *emitter, Access *access) {
    Scattered places = scatter_addresses(emitter, access);
    move_anywhere(emitter, access, &places);
}

/* The lanes that are neighbours in a row of the block. */
static unsigned row_length(const IrModule *module) {
    uint32_t width = module->block_size[0], length = width & -width;
    return width == ir_thread_count(module) || length < IR_SMALLEST_GROUP || length > WARP_SIZE ? WARP_SIZE
                                                                                                : length;
}

static LLVMValueRef is_contiguous(const Emitter *emitter, LLVMValueRef indices, unsigned group,
                                  unsigned stride) {
    uint64_t firsts[WARP_SIZE], steps[WARP_SIZE];
    for (unsigned lane = 0; lane < emitter->lanes; lane++) {
        firsts[lane] = lane - lane % group;
        steps[lane] = lane % group * stride;
    }
    LLVMValueRef expected =
        binary(emitter, LLVMAdd, permute(emitter, indices, firsts, emitter->lanes),
               constant_vector(LLVMGetElementType(LLVMTypeOf(indices)), steps, emitter->lanes));
    return compare_constant(emitter, LLVMIntEQ,
                            mask_from(emitter, compare(emitter, LLVMIntEQ, indices, expected)),
                            all_lanes(emitter));
}

/* A table in shared memory of up to 32 words is loaded whole. An active lane reads it, so it lies within the
 * slack. */
static bool load_from_table(Emitter *emitter, Access *access) {
    enum { WORD = 4 };
    const IrShape *shape = shape_of(emitter, access->index);
    if (access->value->op != IR_LOAD || access->space != IR_SHARED || access->count > 1 ||
        access->size != WORD || shape->maximum - shape->minimum >= WARP_SIZE * WORD ||
        shape->minimum % WORD || access->indexing.displacement % WORD || !can_look_up(emitter))
        return false;
    unsigned length = emitter->target->vector_size / WORD;
    while (length * WORD <= shape->maximum - shape->minimum)
        length *= 2;
    Scattered places = scatter_addresses(emitter, access);
    LLVMValueRef table = load(emitter, access->region, LLVMVectorType(emitter->word, length),
                              advance_by(emitter, places.base, shape->minimum));
    LLVMValueRef offsets = with_constant(emitter, LLVMSub, places.indices, (uint64_t)shape->minimum);
    access->data[0] = look_up(emitter, table, with_constant(emitter, LLVMLShr, offsets, 2));
    return true;
}

void move_unknown(Emitter *emitter, Access *access) {
    if (ir_is_varying(shape_of(emitter, access->index)) && load_from_table(emitter, access))
        return;
    Scattered places = scatter_addresses(emitter, access);
    if (LLVMIsConstant(places.indices) || access->size % places.scale || access->space == IR_LOCAL ||
        access->is_volatile || emitter->options.careful) {
        move_anywhere(emitter, access, &places);
        return;
    }
    Join join = {access->value->result_count};
    LLVMBasicBlockRef contiguous = new_block(emitter);
    Access rows = packed_in(access, NULL, clip_group(emitter, row_length(emitter->module)));
    LLVMValueRef is_full = compare_constant(emitter, LLVMIntEQ, emitter->mask, all_lanes(emitter));
    leave_if(emitter,
             binary(emitter, LLVMAnd, is_full,
                    is_contiguous(emitter, places.indices, rows.group, access->size / places.scale)),
             contiguous, EVEN_ODDS);
    move_anywhere(emitter, access, &places);
    arrive(emitter, &join, access->data);
    continue_in(emitter, contiguous);
    rows.region = access->region;
    for (unsigned first = 0; first < emitter->lanes; first += rows.group)
        rows.pointers[first / rows.group] =
            element_at(emitter, places.base, places.scale, extract(emitter, places.indices, first));
    move_dense(emitter, &rows, dense_chunk(emitter, &rows), false);
    arrive(emitter, &join, rows.data);
    finish_join(emitter, &join, access->data);
}

static void combine_lane(Emitter *emitter, LLVMValueRef lane, const void *context) {
    const LaneMove *move = context;
    const Access *access = move->access;
    LLVMValueRef place = place_of_lane(emitter, move->places, lane);
    LLVMValueRef own = element_at(emitter, scratch_buffer(emitter, DATA_BUFFER), access->size, lane);
    LLVMValueRef old = load(emitter, REGION_SHARED, access->element, place);
    LLVMValueRef term = move->term ? move->term : load(emitter, REGION_SCRATCH, access->element, own);
    store(emitter, REGION_SHARED,
          move->op == IR_FADD ? binary(emitter, LLVMFAdd, as_float(emitter, old), as_float(emitter, term))
                              : emit_integer(emitter, move->op, (LLVMValueRef[]){old, term}),
          place);
    if (access->value->next->op == IR_RESULT)
        store(emitter, REGION_SCRATCH, old, own);
}

IrOp combining_op(const IrValue *atomic) {
    static const IrOp operations[IR_COMBINE_BFLOAT_MAX + 1] = {
        [IR_COMBINE_ADD] = IR_ADD,   [IR_COMBINE_SMIN] = IR_SMIN, [IR_COMBINE_SMAX] = IR_SMAX,
        [IR_COMBINE_UMIN] = IR_UMIN, [IR_COMBINE_UMAX] = IR_UMAX, [IR_COMBINE_AND] = IR_AND,
        [IR_COMBINE_OR] = IR_OR,     [IR_COMBINE_XOR] = IR_XOR,   [IR_COMBINE_FADD] = IR_FADD,
    };
    return operations[atomic->modifier];
}

/* A block runs on one thread, so atomics on its shared memory need no lock. */
bool emit_shared_atomic(Emitter *emitter, Access *access) {
    IrOp op = combining_op(access->value);
    if (access->space != IR_SHARED || !op)
        return false;
    Scattered places = scatter_addresses(emitter, access);
    const IrValue *operand = access->value->operands[1];
    LaneMove move = {access, &places, op};
    LLVMValueRef buffer = scratch_buffer(emitter, DATA_BUFFER);
    if (ir_is_uniform(shape_of(emitter, operand)))
        move.term = as_integer(emitter, lane_of(emitter, operand, 0));
    else
        store(emitter, REGION_SCRATCH, vector_of(emitter, operand), buffer);
    move_by_lanes(emitter, combine_lane, move);
    if (access->value->next->op == IR_RESULT)
        access->data[0] =
            load(emitter, REGION_SCRATCH, LLVMVectorType(access->element, emitter->lanes), buffer);
    return true;
}
