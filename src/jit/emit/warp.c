/* Operations across the lanes of a warp, once their participants have met. */
#include "jit/emit/emitter.h"

/* Lanes that take no part supply zero. */
static void emit_shuffle(Emitter *emitter, const IrValue *value, LLVMValueRef values,
                         LLVMValueRef participants) {
    const IrValue *source = value->operands[2];
    const IrShape *shape = shape_of(emitter, source);
    if (!has_all_lanes(emitter))
        values = choose(emitter, expand_mask(emitter, participants), values, constant_like(values, 0));
    if (ir_is_known(shape)) {
        uint64_t lanes[WARP_SIZE];
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            lanes[lane] = shape->lanes[lane] % WARP_SIZE;
        define_vector(emitter, value, permute(emitter, values, lanes, WARP_SIZE));
        return;
    }
    if (ir_is_varying(shape_of(emitter, value)) && can_look_up(emitter)) {
        define_vector(emitter, value, look_up(emitter, values, integers_of(emitter, source)));
        return;
    }
    LLVMValueRef buffer = scratch_buffer(emitter, 0), pieces[IR_MAX_GROUPS];
    store(emitter, REGION_SCRATCH, values, buffer);
    for (unsigned piece = 0; piece < piece_count(emitter, value); piece++) {
        LLVMValueRef lane = as_integer(emitter, piece_like(emitter, source, value, piece));
        lane = with_constant(emitter, LLVMAnd, lane, WARP_SIZE - 1);
        LLVMValueRef address = LLVMBuildGEP2(emitter->builder, emitter->word, buffer, &lane, 1, "");
        pieces[piece] = length_of(lane) ? masked_load(emitter, address,
                                                      LLVMConstAllOnes(warp_type(emitter, IR_B1)), values)
                                        : load(emitter, REGION_SCRATCH, emitter->word, address);
    }
    define_pieces(emitter, value, pieces);
}

static void emit_ballot(Emitter *emitter, const IrValue *value, LLVMValueRef votes,
                        LLVMValueRef participants) {
    LLVMValueRef bits = emitter->is_general ? LLVMBuildBitCast(emitter->builder, votes, emitter->word, "")
                                            : bits_of(emitter, value->operands[1]);
    bits = binary(emitter, LLVMAnd, bits, participants);
    LLVMValueRef pieces[IR_MAX_GROUPS];
    for (unsigned piece = 0; piece < piece_count(emitter, value); piece++) {
        LLVMValueRef members = as_integer(emitter, piece_like(emitter, value->operands[0], value, piece));
        pieces[piece] =
            binary(emitter, LLVMAnd, members, length_of(members) ? splat(emitter, bits, WARP_SIZE) : bits);
    }
    define_pieces(emitter, value, pieces);
}

static void reduce_whole_warp(Emitter *emitter, const IrValue *value, LLVMValueRef values,
                              LLVMValueRef participants) {
    static const struct {
        const char *intrinsic;
        uint32_t identity;
    } reductions[] = {
        [IR_COMBINE_ADD] = {"llvm.vector.reduce.add", 0},
        [IR_COMBINE_SMIN] = {"llvm.vector.reduce.smin", INT32_MAX},
        [IR_COMBINE_SMAX] = {"llvm.vector.reduce.smax", (uint32_t)INT32_MIN},
        [IR_COMBINE_UMIN] = {"llvm.vector.reduce.umin", UINT32_MAX},
        [IR_COMBINE_UMAX] = {"llvm.vector.reduce.umax", 0},
        [IR_COMBINE_AND] = {"llvm.vector.reduce.and", UINT32_MAX},
        [IR_COMBINE_OR] = {"llvm.vector.reduce.or", 0},
        [IR_COMBINE_XOR] = {"llvm.vector.reduce.xor", 0},
    };
    LLVMValueRef members = as_integer(emitter, lane_of(emitter, value->operands[0], 0));
    values = choose(emitter, expand_mask(emitter, binary(emitter, LLVMAnd, members, participants)), values,
                    constant_like(values, reductions[value->modifier].identity));
    LLVMValueRef total = intrinsic(emitter, reductions[value->modifier].intrinsic, 1, &values);
    define_pieces(emitter, value, &total);
}

static void call_lanes_helper(Emitter *emitter, const IrValue *value, LLVMValueRef values,
                              LLVMValueRef participants) {
    write_row(emitter, 0,
              binary(emitter, LLVMAnd, integers_of(emitter, value->operands[0]),
                     splat(emitter, participants, WARP_SIZE)));
    write_row(emitter, 1, values);
    bool is_match = value->op == IR_MATCH;
    call_function(emitter, is_match ? "jit_match_lanes" : "jit_reduce_lanes", NULL, is_match ? 1 : 2,
                  (LLVMValueRef[]){rows_address(emitter), word_constant(emitter, value->modifier)});
    define_vector(emitter, value, read_row(emitter, 0, IR_B32));
}

void emit_warp_operation(Emitter *emitter, const IrValue *value) {
    LLVMValueRef values = NULL;
    LLVMValueRef participants = meet_members(emitter, value, &values);
    if (value->op == IR_SHUFFLE)
        emit_shuffle(emitter, value, values, participants);
    else if (value->op == IR_BALLOT)
        emit_ballot(emitter, value, values, participants);
    else if (value->op == IR_REDUCE && ir_is_uniform(shape_of(emitter, value)))
        reduce_whole_warp(emitter, value, values, participants);
    else if (value->op != IR_WARP_SYNC)
        call_lanes_helper(emitter, value, values, participants);
}
