/* Short forms of LLVM's builder calls. */
#include "jit/emit/emitter.h"

#include <assert.h>
#include <llvm/Config/llvm-config.h>
#include <string.h>

enum { MAX_LENGTH = WARP_SIZE * MAX_ELEMENTS, MAX_OPERANDS = 5, STRONG_ODDS = 200, UNROLLED_LANES = 4 };

/* ---- Types and constants ---- */

LLVMTypeRef integer_type(const Emitter *emitter, unsigned bits) {
    return LLVMIntTypeInContext(emitter->context, bits);
}

LLVMTypeRef element_type(const Emitter *emitter, IrType type) {
    return integer_type(emitter, ir_type_bits(type));
}

LLVMTypeRef warp_type(const Emitter *emitter, IrType type) {
    return LLVMVectorType(element_type(emitter, type), emitter->lanes);
}

static bool is_vector(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

static LLVMTypeRef scalar_type(LLVMValueRef value) {
    return is_vector(value) ? LLVMGetElementType(LLVMTypeOf(value)) : LLVMTypeOf(value);
}

unsigned length_of(LLVMValueRef vector) {
    return is_vector(vector) ? LLVMGetVectorSize(LLVMTypeOf(vector)) : 0;
}

LLVMTypeRef type_like(LLVMValueRef model, LLVMTypeRef element) {
    return is_vector(model) ? LLVMVectorType(element, length_of(model)) : element;
}

unsigned element_bits(LLVMValueRef value) {
    switch (LLVMGetTypeKind(scalar_type(value))) {
    case LLVMHalfTypeKind: return 16;
    case LLVMFloatTypeKind: return 32;
    case LLVMDoubleTypeKind: return 64;
    default: return LLVMGetIntTypeWidth(scalar_type(value));
    }
}

LLVMValueRef as_integer(const Emitter *emitter, LLVMValueRef value) {
    return LLVMBuildBitCast(emitter->builder, value,
                            type_like(value, integer_type(emitter, element_bits(value))), "");
}

LLVMValueRef as_float(const Emitter *emitter, LLVMValueRef value) {
    unsigned bits = element_bits(value);
    LLVMTypeRef element = bits == 16   ? LLVMHalfTypeInContext(emitter->context)
                          : bits == 32 ? LLVMFloatTypeInContext(emitter->context)
                                       : LLVMDoubleTypeInContext(emitter->context);
    return LLVMBuildBitCast(emitter->builder, value, type_like(value, element), "");
}

static LLVMValueRef integer_constant(LLVMTypeRef type, uint64_t bits) {
    return LLVMConstInt(type, bits & low_bits(LLVMGetIntTypeWidth(type)), false);
}

LLVMValueRef word_constant(const Emitter *emitter, uint64_t bits) {
    return integer_constant(emitter->word, bits);
}

LLVMValueRef wide_constant(const Emitter *emitter, uint64_t bits) {
    return integer_constant(emitter->wide, bits);
}

LLVMValueRef constant_like(LLVMValueRef model, uint64_t bits) {
    LLVMTypeRef type = LLVMIntTypeInContext(LLVMGetTypeContext(LLVMTypeOf(model)), element_bits(model));
    LLVMValueRef elements[MAX_LENGTH] = {integer_constant(type, bits)};
    for (unsigned index = 1; index < length_of(model); index++)
        elements[index] = elements[0];
    return is_vector(model) ? LLVMConstVector(elements, length_of(model)) : elements[0];
}

LLVMValueRef constant_vector(LLVMTypeRef element, const uint64_t *numbers, unsigned count) {
    LLVMValueRef elements[MAX_LENGTH];
    assert(count <= MAX_LENGTH);
    for (unsigned index = 0; index < count; index++)
        elements[index] = integer_constant(element, numbers[index]);
    return LLVMConstVector(elements, count);
}

/* ---- Arithmetic and calls ---- */

LLVMValueRef binary(const Emitter *emitter, LLVMOpcode opcode, LLVMValueRef left, LLVMValueRef right) {
    return LLVMBuildBinOp(emitter->builder, opcode, left, right, "");
}

LLVMValueRef with_constant(const Emitter *emitter, LLVMOpcode opcode, LLVMValueRef left, uint64_t right) {
    bool is_identity = opcode == LLVMMul ? right == 1 : right == 0 && opcode != LLVMAnd;
    return is_identity ? left : binary(emitter, opcode, left, constant_like(left, right));
}

LLVMValueRef compare(const Emitter *emitter, LLVMIntPredicate relation, LLVMValueRef left,
                     LLVMValueRef right) {
    return LLVMBuildICmp(emitter->builder, relation, left, right, "");
}

LLVMValueRef compare_constant(const Emitter *emitter, LLVMIntPredicate relation, LLVMValueRef left,
                              uint64_t right) {
    return compare(emitter, relation, left, constant_like(left, right));
}

LLVMValueRef choose(const Emitter *emitter, LLVMValueRef condition, LLVMValueRef if_true,
                    LLVMValueRef if_false) {
    if_false = LLVMBuildBitCast(emitter->builder, if_false, LLVMTypeOf(if_true), "");
    return LLVMBuildSelect(emitter->builder, condition, if_true, if_false, "");
}

LLVMValueRef resize(const Emitter *emitter, LLVMValueRef value, LLVMTypeRef element, bool is_signed) {
    return LLVMBuildIntCast2(emitter->builder, as_integer(emitter, value), type_like(value, element),
                             is_signed, "");
}

static LLVMValueRef overloaded_intrinsic(const Emitter *emitter, const char *name, unsigned type_count,
                                         LLVMTypeRef *types, unsigned count, LLVMValueRef *operands) {
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(emitter->output, id, types, type_count);
    return LLVMBuildCall2(emitter->builder, LLVMGlobalGetValueType(function), function, operands, count, "");
}

LLVMValueRef intrinsic(const Emitter *emitter, const char *name, unsigned count, LLVMValueRef *operands) {
    return overloaded_intrinsic(emitter, name, 1, (LLVMTypeRef[]){LLVMTypeOf(operands[0])}, count, operands);
}

LLVMValueRef call_function(const Emitter *emitter, const char *name, LLVMTypeRef result, unsigned count,
                           LLVMValueRef *operands) {
    LLVMTypeRef types[MAX_OPERANDS];
    for (unsigned index = 0; index < count; index++)
        types[index] = LLVMTypeOf(operands[index]);
    LLVMTypeRef type =
        LLVMFunctionType(result ? result : LLVMVoidTypeInContext(emitter->context), types, count, false);
    LLVMValueRef function = LLVMGetNamedFunction(emitter->output, name);
    return LLVMBuildCall2(emitter->builder, type,
                          function ? function : LLVMAddFunction(emitter->output, name, type), operands, count,
                          "");
}

LLVMValueRef first_lane(const Emitter *emitter, LLVMValueRef mask) {
    return intrinsic(emitter, "llvm.cttz", 2, (LLVMValueRef[]){mask, LLVMConstAllOnes(emitter->bit)});
}

/* ---- Vectors ---- */

LLVMValueRef splat(const Emitter *emitter, LLVMValueRef scalar, unsigned length) {
    LLVMValueRef nothing = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), length));
    LLVMValueRef one =
        LLVMBuildInsertElement(emitter->builder, nothing, scalar, wide_constant(emitter, 0), "");
    return LLVMBuildShuffleVector(emitter->builder, one, nothing,
                                  LLVMConstNull(LLVMVectorType(emitter->word, length)), "");
}

LLVMValueRef extract(const Emitter *emitter, LLVMValueRef vector, unsigned index) {
    return LLVMBuildExtractElement(emitter->builder, vector, wide_constant(emitter, index), "");
}

LLVMValueRef permute(const Emitter *emitter, LLVMValueRef vector, const uint64_t *indices, unsigned count) {
    bool is_identity = count == length_of(vector);
    for (unsigned index = 0; index < count; index++)
        is_identity &= indices[index] == index;
    if (is_identity)
        return vector;
    return LLVMBuildShuffleVector(emitter->builder, vector, LLVMGetPoison(LLVMTypeOf(vector)),
                                  constant_vector(emitter->word, indices, count), "");
}

LLVMValueRef slice(const Emitter *emitter, LLVMValueRef vector, unsigned first, unsigned count) {
    uint64_t indices[MAX_LENGTH];
    for (unsigned index = 0; index < count; index++)
        indices[index] = first + index;
    return permute(emitter, vector, indices, count);
}

LLVMValueRef concatenate(const Emitter *emitter, const LLVMValueRef *vectors, unsigned count) {
    if (count == 1)
        return vectors[0];
    unsigned half = 1U << (31 - __builtin_clz(count - 1));
    LLVMValueRef low = concatenate(emitter, vectors, half),
                 high = concatenate(emitter, vectors + half, count - half);
    uint64_t indices[MAX_LENGTH];
    for (unsigned index = 0; index < length_of(low); index++)
        indices[index] = index % length_of(high);
    high = permute(emitter, high, indices, length_of(low));
    for (unsigned index = 0; index < 2 * length_of(low); index++)
        indices[index] = index;
    return LLVMBuildShuffleVector(emitter->builder, low, high,
                                  constant_vector(emitter->word, indices, 2 * length_of(low)), "");
}

bool can_look_up(const Emitter *emitter) {
    return emitter->target->permute && emitter->lanes * 4 >= emitter->target->vector_size;
}

static LLVMValueRef look_up_register(const Emitter *emitter, LLVMValueRef table, LLVMValueRef indices) {
    unsigned half = length_of(table) / 2;
    if (length_of(table) == length_of(indices))
        return call_function(emitter, emitter->target->permute, LLVMTypeOf(table), 2,
                             (LLVMValueRef[]){table, indices});
    LLVMValueRef low = look_up_register(emitter, slice(emitter, table, 0, half), indices);
    LLVMValueRef high = look_up_register(emitter, slice(emitter, table, half, half), indices);
    return choose(emitter,
                  compare_constant(emitter, LLVMIntEQ, with_constant(emitter, LLVMAnd, indices, half), 0),
                  low, high);
}

LLVMValueRef look_up(const Emitter *emitter, LLVMValueRef table, LLVMValueRef indices) {
    unsigned length = emitter->target->vector_size / 4, count = emitter->lanes / length;
    LLVMValueRef parts[WARP_SIZE] = {0};
    for (unsigned part = 0; part < count; part++)
        parts[part] = look_up_register(emitter, table, slice(emitter, indices, part * length, length));
    return concatenate(emitter, parts, count);
}

/* ---- Memory ---- */

LLVMValueRef advance(const Emitter *emitter, LLVMValueRef pointer, LLVMValueRef bytes) {
    return LLVMIsNull(bytes) && !is_vector(bytes)
               ? pointer
               : LLVMBuildGEP2(emitter->builder, emitter->byte, pointer, &bytes, 1, "");
}

LLVMValueRef advance_by(const Emitter *emitter, LLVMValueRef pointer, int64_t bytes) {
    return advance(emitter, pointer, wide_constant(emitter, (uint64_t)bytes));
}

void mark_region(const Emitter *emitter, LLVMValueRef access, Region region) {
    const char *kind = region == REGION_CONSTANT ? "invariant.load" : "tbaa";
    if (region != REGION_SCRATCH)
        LLVMSetMetadata(access, LLVMGetMDKindIDInContext(emitter->context, kind, (unsigned)strlen(kind)),
                        emitter->regions[region]);
}

LLVMValueRef load(const Emitter *emitter, Region region, LLVMTypeRef type, LLVMValueRef pointer) {
    LLVMValueRef access = LLVMBuildLoad2(emitter->builder, type, pointer, "");
    LLVMSetAlignment(access, 1);
    mark_region(emitter, access, region);
    return access;
}

LLVMValueRef store(const Emitter *emitter, Region region, LLVMValueRef value, LLVMValueRef pointer) {
    LLVMValueRef access = LLVMBuildStore(emitter->builder, value, pointer);
    LLVMSetAlignment(access, 1);
    mark_region(emitter, access, region);
    return access;
}

/* The operands lack the alignment, which LLVM took before the mask until version 22. It is 1 either way. */
static LLVMValueRef masked_access(const Emitter *emitter, const char *name, LLVMValueRef values,
                                  LLVMValueRef place, LLVMValueRef operands[3], unsigned mask_position) {
    LLVMValueRef all[4];
    unsigned count = 0;
    for (unsigned position = 0; position < 3; position++) {
        if (LLVM_VERSION_MAJOR < 22 && position == mask_position)
            all[count++] = word_constant(emitter, 1);
        all[count++] = operands[position];
    }
    return overloaded_intrinsic(emitter, name, 2, (LLVMTypeRef[]){LLVMTypeOf(values), LLVMTypeOf(place)},
                                count, all);
}

LLVMValueRef masked_load(const Emitter *emitter, LLVMValueRef place, LLVMValueRef mask, LLVMValueRef others) {
    return masked_access(emitter, length_of(place) ? "llvm.masked.gather" : "llvm.masked.load", others, place,
                         (LLVMValueRef[]){place, mask, others}, 1);
}

LLVMValueRef masked_store(const Emitter *emitter, LLVMValueRef values, LLVMValueRef place,
                          LLVMValueRef mask) {
    return masked_access(emitter, length_of(place) ? "llvm.masked.scatter" : "llvm.masked.store", values,
                         place, (LLVMValueRef[]){values, place, mask}, 2);
}

LLVMValueRef new_variable(const Emitter *emitter, LLVMTypeRef type) {
    return LLVMBuildAlloca(emitter->variable_builder, type, "");
}

LLVMValueRef get_variable(const Emitter *emitter, LLVMValueRef variable) {
    return LLVMBuildLoad2(emitter->builder, LLVMGetAllocatedType(variable), variable, "");
}

void set_variable(const Emitter *emitter, LLVMValueRef variable, LLVMValueRef value) {
    LLVMBuildStore(emitter->builder,
                   LLVMBuildBitCast(emitter->builder, value, LLVMGetAllocatedType(variable), ""), variable);
}

/* ---- Control ---- */

LLVMBasicBlockRef new_block(const Emitter *emitter) {
    return LLVMAppendBasicBlockInContext(emitter->context, emitter->function, "");
}

void continue_in(const Emitter *emitter, LLVMBasicBlockRef block) {
    LLVMPositionBuilderAtEnd(emitter->builder, block);
}

void jump(const Emitter *emitter, LLVMBasicBlockRef target) {
    LLVMBuildBr(emitter->builder, target);
}

void branch(const Emitter *emitter, LLVMValueRef condition, LLVMBasicBlockRef if_true,
            LLVMBasicBlockRef if_false, Odds odds) {
    LLVMValueRef instruction = LLVMBuildCondBr(emitter->builder, condition, if_true, if_false);
    if (odds == EVEN_ODDS)
        return;
    static const char kind[] = "prof", name[] = "branch_weights";
    LLVMValueRef weights[] = {
        LLVMMDStringInContext(emitter->context, name, sizeof name - 1),
        word_constant(emitter, odds == LIKELY ? STRONG_ODDS : 1),
        word_constant(emitter, odds == LIKELY ? 1 : STRONG_ODDS),
    };
    LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(emitter->context, kind, sizeof kind - 1),
                    LLVMMDNodeInContext(emitter->context, weights, COUNT_OF(weights)));
}

void leave_if(const Emitter *emitter, LLVMValueRef condition, LLVMBasicBlockRef target, Odds odds) {
    LLVMBasicBlockRef rest = new_block(emitter);
    branch(emitter, condition, target, rest, odds);
    continue_in(emitter, rest);
}

void arrive(const Emitter *emitter, Join *join, const LLVMValueRef *values) {
    LLVMBasicBlockRef from = LLVMGetInsertBlock(emitter->builder);
    if (!join->way_count++) {
        join->block = new_block(emitter);
        continue_in(emitter, join->block);
        for (unsigned index = 0; index < join->count; index++)
            join->phis[index] = LLVMBuildPhi(emitter->builder, LLVMTypeOf(values[index]), "");
        continue_in(emitter, from);
    }
    for (unsigned index = 0; index < join->count; index++)
        LLVMAddIncoming(join->phis[index], (LLVMValueRef[]){values[index]}, &from, 1);
    jump(emitter, join->block);
}

void finish_join(const Emitter *emitter, const Join *join, LLVMValueRef *values) {
    continue_in(emitter, join->block);
    for (unsigned index = 0; index < join->count; index++)
        values[index] = join->phis[index];
}

/* A loop whose counter starts with `first`, up to the call of end_loop. */
static LLVMValueRef begin_loop(const Emitter *emitter, LLVMValueRef first) {
    LLVMBasicBlockRef from = LLVMGetInsertBlock(emitter->builder), head = new_block(emitter);
    jump(emitter, head);
    continue_in(emitter, head);
    LLVMValueRef counter = LLVMBuildPhi(emitter->builder, LLVMTypeOf(first), "");
    LLVMAddIncoming(counter, &first, &from, 1);
    return counter;
}

static void end_loop(const Emitter *emitter, LLVMValueRef counter, LLVMValueRef next, uint64_t end,
                     LLVMBasicBlockRef after) {
    LLVMBasicBlockRef from = LLVMGetInsertBlock(emitter->builder);
    LLVMAddIncoming(counter, &next, &from, 1);
    branch(emitter, compare_constant(emitter, LLVMIntNE, next, end), LLVMGetInstructionParent(counter), after,
           EVEN_ODDS);
}

/* A full warp needs no search for its lanes. */
void for_each_lane(Emitter *emitter, LaneBody *body, const void *context) {
    LLVMBasicBlockRef some = new_block(emitter), after = new_block(emitter);
    leave_if(emitter, compare_constant(emitter, LLVMIntNE, emitter->mask, all_lanes(emitter)), some,
             EVEN_ODDS);
    LLVMValueRef first = begin_loop(emitter, wide_constant(emitter, 0));
    for (unsigned lane = 0; lane < UNROLLED_LANES; lane++)
        body(emitter, with_constant(emitter, LLVMAdd, first, lane), context);
    end_loop(emitter, first, with_constant(emitter, LLVMAdd, first, UNROLLED_LANES), emitter->lanes, after);

    continue_in(emitter, some);
    LLVMValueRef left = begin_loop(emitter, emitter->mask);
    body(emitter, resize(emitter, first_lane(emitter, left), emitter->wide, false), context);
    end_loop(emitter, left, binary(emitter, LLVMAnd, left, with_constant(emitter, LLVMSub, left, 1)), 0,
             after);
    continue_in(emitter, after);
}

LLVMValueRef pin(const Emitter *emitter, LLVMValueRef pointer) {
    enum { TOUCHES_ONLY_HIDDEN_MEMORY = 3 << 2 };
    static const char constraints[] = "=r,0", memory[] = "memory";
    LLVMTypeRef type = LLVMFunctionType(emitter->pointer, (LLVMTypeRef[]){emitter->pointer}, 1, false);
    LLVMValueRef nothing = LLVMGetInlineAsm(type, "", 0, constraints, sizeof constraints - 1, false, false,
                                            LLVMInlineAsmDialectATT, false);
    LLVMValueRef call = LLVMBuildCall2(emitter->builder, type, nothing, &pointer, 1, "");
    LLVMAddCallSiteAttribute(
        call, LLVMAttributeFunctionIndex,
        LLVMCreateEnumAttribute(emitter->context, LLVMGetEnumAttributeKindForName(memory, sizeof memory - 1),
                                TOUCHES_ONLY_HIDDEN_MEMORY));
    return call;
}
