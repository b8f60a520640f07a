/* Calls into C, the buffers that carry their operands, and faults. */
#include "jit/emit/emitter.h"

enum { SCRATCH_SIZE = 64 * WARP_SIZE, ROW_SIZE = 8 * WARP_SIZE };

LLVMValueRef new_buffer(const Emitter *emitter, size_t size) {
    LLVMValueRef buffer = new_variable(emitter, LLVMArrayType2(emitter->byte, size));
    LLVMSetAlignment(buffer, JIT_CACHE_LINE);
    return buffer;
}

LLVMValueRef scratch_buffer(Emitter *emitter, unsigned number) {
    if (!emitter->scratch[number])
        emitter->scratch[number] = new_buffer(emitter, SCRATCH_SIZE);
    return emitter->scratch[number];
}

/* The JitCall lies behind the rows. */
LLVMValueRef rows_address(Emitter *emitter) {
    if (emitter->rows)
        return emitter->rows;
    emitter->row_count = MAX_ELEMENTS + 1;
    IR_EACH_VALUE_IN (value, emitter->simt->function) {
        uint32_t count =
            value->operand_count > value->result_count ? value->operand_count : value->result_count;
        if ((value->op == IR_SERVICE || value->op == IR_PROBE) && count > emitter->row_count)
            emitter->row_count = count;
    }
    emitter->rows = new_buffer(emitter, emitter->row_count * ROW_SIZE + sizeof(JitCall));
    return emitter->rows;
}

void write_row(Emitter *emitter, unsigned row, LLVMValueRef vector) {
    store(emitter, REGION_SCRATCH, resize(emitter, vector, emitter->wide, false),
          advance_by(emitter, rows_address(emitter), row * ROW_SIZE));
}

LLVMValueRef read_row(Emitter *emitter, unsigned row, IrType type) {
    LLVMValueRef address = advance_by(emitter, rows_address(emitter), row * ROW_SIZE);
    return resize(emitter, load(emitter, REGION_SCRATCH, warp_type(emitter, IR_B64), address),
                  element_type(emitter, type), false);
}

void call_service(Emitter *emitter, const char *name, LLVMValueRef detail) {
    LLVMValueRef rows = rows_address(emitter);
    LLVMValueRef call = advance_by(emitter, rows, emitter->row_count * ROW_SIZE);
    store(emitter, REGION_SCRATCH, emitter->mask, advance_by(emitter, call, offsetof(JitCall, mask)));
    store(emitter, REGION_SCRATCH, emitter->warp, advance_by(emitter, call, offsetof(JitCall, warp)));
    store(emitter, REGION_SCRATCH, rows, advance_by(emitter, call, offsetof(JitCall, rows)));
    call_function(emitter, arena_format(emitter->arena, SERVICE_PREFIX "%s", name), NULL, detail ? 3 : 2,
                  (LLVMValueRef[]){emitter->block, call, detail});
}

void emit_service(Emitter *emitter, const IrValue *service) {
    for (uint32_t index = 0; index < service->operand_count; index++)
        write_row(emitter, index, vector_of(emitter, service->operands[index]));
    call_service(emitter, service->name, NULL);
    for (const IrValue *result = service->next; result->op == IR_RESULT; result = result->next)
        define_vector(emitter, result, read_row(emitter, (unsigned)result->immediate, result->type));
}

static LLVMValueRef word_row(Emitter *emitter, uint64_t row) {
    if (!emitter->words) {
        uint32_t count = 0;
        IR_EACH_VALUE_IN (value, emitter->simt->function)
            if (value->op == IR_COLLECTIVE)
                count = larger(count, larger(value->operand_count, value->result_count));
        emitter->words = new_buffer(emitter, count * sizeof(JitWords));
    }
    return advance_by(emitter, emitter->words, (int64_t)(row * sizeof(JitWords)));
}

/* Sums that go from one product straight into the next stay where they are. */
static bool lies_in_row(const Emitter *emitter, const IrValue *operand, uint32_t row) {
    return operand->op == IR_RESULT && operand->immediate == row &&
           operand->operands[0] == emitter->collective && operand->block == emitter->current &&
           emitter->collective_segment == emitter->segment;
}

void emit_collective(Emitter *emitter, const IrValue *call) {
    if (!has_all_lanes(emitter))
        leave_if(emitter, compare_constant(emitter, LLVMIntNE, emitter->mask, UINT32_MAX),
                 fault_block(emitter, IR_FAULT_ILLEGAL_INSTRUCTION), UNLIKELY);
    for (uint32_t row = 0; row < call->operand_count; row++)
        if (!lies_in_row(emitter, call->operands[row], row))
            store(emitter, REGION_SCRATCH, vector_of(emitter, call->operands[row]), word_row(emitter, row));
    LLVMValueRef operands[] = {emitter->block, word_row(emitter, 0), wide_constant(emitter, call->immediate),
                               emitter->warp};
    call_function(emitter, arena_format(emitter->arena, SERVICE_PREFIX "%s", call->name), NULL,
                  COUNT_OF(operands), operands);
    for (const IrValue *result = call->next; result->op == IR_RESULT; result = result->next)
        define_vector(
            emitter, result,
            load(emitter, REGION_SCRATCH, warp_type(emitter, IR_B32), word_row(emitter, result->immediate)));
    emitter->collective = call;
    emitter->collective_segment = emitter->segment;
}

LLVMBasicBlockRef fault_block(Emitter *emitter, IrFault fault) {
    if (emitter->faults[fault])
        return emitter->faults[fault];
    LLVMBasicBlockRef here = LLVMGetInsertBlock(emitter->builder);
    emitter->faults[fault] = new_block(emitter);
    continue_in(emitter, emitter->faults[fault]);
    store(emitter, REGION_FRAME, word_constant(emitter, fault), BLOCK_FIELD(emitter, fault));
    LLVMBuildRet(emitter->builder, word_constant(emitter, JIT_FAULTED));
    continue_in(emitter, here);
    return emitter->faults[fault];
}
