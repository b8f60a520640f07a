/* A scalar evaluator for the IR, written for plainness. */
#include "evaluate.h"

#include "support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GLOBAL_ADDRESS UINT64_C(0x7000000000)

enum { LOCAL_SIZE = 1 << 16, STEP_LIMIT = 10000000, THREAD = 37, TUPLE_LIMIT = 8 };

typedef __int128 Wide;

typedef struct {
    const IrModule *module;
    Outcome outcome;
    bool has_stopped;
    uint64_t steps;
    uint32_t stack_top;
    uint8_t parameters[MEMORY_SIZE], local[LOCAL_SIZE];
} Thread;

typedef struct {
    uint64_t *values, *variables, *slots;
    const uint64_t *arguments;
    uint64_t tuple[TUPLE_LIMIT]; /* the results of the last one */
} Frame;

/* ---- Arithmetic ---- */

static uint64_t count_bits(IrOp op, uint64_t number, unsigned width) {
    uint64_t ones = 0, leading_zeros = width, reversed = 0;
    for (unsigned bit = 0; bit < width; bit++) {
        if (number >> bit & 1) {
            ones++;
            leading_zeros = width - 1 - bit;
            reversed |= UINT64_C(1) << leading_zeros;
        }
    }
    return op == IR_POPCOUNT ? ones : op == IR_LEADING_ZEROS ? leading_zeros : reversed;
}

static uint64_t compute_integer(IrOp op, const uint64_t *operands, unsigned width) {
    uint64_t a = operands[0], b = operands[1];
    Wide signed_a = sign_extend(a, width), signed_b = sign_extend(b, width);
    unsigned __int128 joined = (unsigned __int128)a << width | b;
    unsigned count = b < width ? (unsigned)b : width;
    switch (op) {
    case IR_ADD: return a + b;
    case IR_SUB: return a - b;
    case IR_MUL: return a * b;
    case IR_UMULHI: return (uint64_t)((unsigned __int128)a * b >> width);
    case IR_SMULHI: return (uint64_t)(signed_a * signed_b >> width);
    case IR_UDIV: return b ? a / b : a;
    case IR_SDIV: return b ? (uint64_t)(signed_a / signed_b) : a;
    case IR_UREM: return b ? a % b : 0;
    case IR_SREM: return b ? (uint64_t)(signed_a % signed_b) : 0;
    case IR_AND: return a & b;
    case IR_OR: return a | b;
    case IR_XOR: return a ^ b;
    case IR_SHL: return (uint64_t)((unsigned __int128)a << count);
    case IR_LSHR: return (uint64_t)((Wide)a >> count);
    case IR_ASHR: return (uint64_t)(signed_a >> count);
    case IR_FUNNEL_LEFT: return (uint64_t)(joined << operands[2] % width >> width);
    case IR_FUNNEL_RIGHT: return (uint64_t)(joined >> operands[2] % width);
    case IR_UMIN: return a < b ? a : b;
    case IR_UMAX: return a > b ? a : b;
    case IR_SMIN: return signed_a < signed_b ? a : b;
    case IR_SMAX: return signed_a > signed_b ? a : b;
    case IR_ABS: return signed_a < 0 ? -a : a;
    case IR_POPCOUNT:
    case IR_LEADING_ZEROS:
    case IR_REVERSE_BITS: return count_bits(op, a, width);
    case IR_EQ: return a == b;
    case IR_NE: return a != b;
    case IR_ULT: return a < b;
    case IR_ULE: return a <= b;
    case IR_SLT: return signed_a < signed_b;
    case IR_SLE: return signed_a <= signed_b;
    case IR_ZEXT:
    case IR_TRUNC: return a;
    case IR_SEXT: return (uint64_t)signed_a;
    case IR_SELECT: return a ? b : operands[2];
    default: fail_msg("cannot evaluate %s", ir_ops[op].text); return 0;
    }
}

typedef union {
    uint32_t bits;
    float number;
} Single;

/* Of b32, to nearest. */
static uint64_t compute_float(const IrValue *value, const uint64_t *operands) {
    float a = (Single){(uint32_t)operands[0]}.number, b = (Single){(uint32_t)operands[1]}.number;
    IrRelation relation = a < b ? IR_LESS : a > b ? IR_GREATER : a == b ? IR_EQUAL : IR_UNORDERED;
    switch (value->op) {
    case IR_FADD: return (Single){.number = a + b}.bits;
    case IR_FSUB: return (Single){.number = a - b}.bits;
    case IR_FMUL: return (Single){.number = a * b}.bits;
    case IR_FDIV: return (Single){.number = a / b}.bits;
    case IR_FNEG: return (Single){.number = -a}.bits;
    case IR_FABS: return (Single){.number = fabsf(a)}.bits;
    case IR_FCOMPARE: return (value->modifier & relation) != 0;
    default: fail_msg("cannot evaluate %s", ir_ops[value->op].text); return 0;
    }
}

/* ---- Memory ---- */

static void stop(Thread *thread, IrFault fault) {
    thread->outcome.fault = fault;
    thread->has_stopped = true;
}

static uint8_t *locate(Thread *thread, IrSpace space, uint64_t address, uint32_t size) {
    for (IrSpace window = IR_SHARED; space == IR_GENERIC && window <= IR_PARAMETER; window++)
        if (address - ir_window_base(window) <= UINT32_MAX)
            return locate(thread, window, (uint32_t)address, size);
    uint8_t *memory = space == IR_LOCAL       ? thread->local
                      : space == IR_SHARED    ? thread->outcome.shared
                      : space == IR_PARAMETER ? thread->parameters
                                              : thread->outcome.global;
    uint64_t start = space == IR_SHARED ? IR_SHARED_START : ir_space_is_window(space) ? 0 : GLOBAL_ADDRESS;
    if (address - start > (space == IR_LOCAL ? LOCAL_SIZE : MEMORY_SIZE) - size)
        stop(thread, IR_FAULT_ILLEGAL_ADDRESS);
    else if (address % size)
        stop(thread, IR_FAULT_MISALIGNED_ADDRESS);
    return thread->has_stopped ? NULL : memory + (address - start);
}

static void access_memory(Thread *thread, Frame *frame, const IrValue *access, const uint64_t *operands) {
    uint8_t *memory = locate(thread, access->space, operands[0], ir_access_size(access));
    size_t size = ir_type_bits(ir_access_type(access)) / 8;
    for (uint32_t index = 0; memory && index < ir_access_count(access); index++, memory += size) {
        frame->tuple[index] = 0;
        if (access->op == IR_LOAD)
            memcpy(&frame->tuple[index], memory, size);
        else
            memcpy(memory, &operands[1 + index], size);
    }
}

static uint64_t allocate(Thread *thread, uint64_t size, uint64_t alignment) {
    uint64_t address = align_up(thread->stack_top, alignment);
    if (address + size > LOCAL_SIZE)
        stop(thread, IR_FAULT_STACK_OVERFLOW);
    else
        thread->stack_top = (uint32_t)(address + size);
    return address;
}

/* Each has space of its own, whatever its overlay. */
static void allocate_slots(Thread *thread, Frame *frame, const IrFunction *function) {
    for (int stack = 0; stack <= 1; stack++) {
        for (uint32_t index = 0; index < function->slots.count; index++) {
            IrSlot slot = function->slots.items[index];
            if (slot.is_stack == stack)
                frame->slots[index] = allocate(thread, slot.size, slot.alignment);
        }
    }
}

/* ---- Running ---- */

static void run_function(Thread *thread, const IrFunction *function, const uint64_t *arguments,
                         uint64_t *results);

static void call_service(Thread *thread, const IrValue *service, const uint64_t *operands) {
    thread->outcome.service_count++;
    for (uint32_t index = 0; index < service->operand_count; index++) {
        uint64_t state = thread->outcome.service_hash ^ operands[index];
        thread->outcome.service_hash = next_random(&state);
    }
}

static uint64_t read_special(const IrValue *special) {
    static const uint64_t values[] = {[IR_LANE] = THREAD % WARP_SIZE,
                                      [IR_WARP_INDEX] = THREAD / WARP_SIZE,
                                      [IR_THREAD_INDEX] = THREAD,
                                      [IR_STACK_LIMIT] = LOCAL_SIZE};
    return values[special->modifier];
}

static uint64_t read_parameter(const Thread *thread, const IrValue *argument) {
    uint64_t bits = 0;
    memcpy(&bits, thread->parameters + argument->immediate, ir_type_bits(argument->type) / 8);
    return bits;
}

static uint64_t compute_address(IrIndexing indexing, uint64_t root, uint64_t index) {
    int64_t widened = indexing.is_signed ? sign_extend(index, 32) : (int64_t)index;
    return root + (uint64_t)(widened * indexing.scale + indexing.displacement);
}

static uint64_t execute(Thread *thread, Frame *frame, const IrValue *value, const uint64_t *operands) {
    switch (value->op) {
    case IR_CONSTANT: return value->immediate;
    case IR_SPECIAL: return read_special(value);
    case IR_SYMBOL: return GLOBAL_ADDRESS;
    case IR_KERNEL_ARGUMENT: return read_parameter(thread, value);
    case IR_ADDRESS:
        return compute_address((IrIndexing){.bits = value->immediate}, operands[0], operands[1]) +
               (value->operand_count > 2 ? operands[2] : 0);
    case IR_SLOT: return frame->slots[value->immediate];
    case IR_ARGUMENT: return frame->arguments[value->immediate];
    case IR_RESULT: return frame->tuple[value->immediate];
    case IR_GET: return frame->variables[value->immediate];
    case IR_SET: return frame->variables[value->immediate] = operands[0];
    case IR_LEADER: return operands[0];
    case IR_PHI: return frame->values[value->id];
    case IR_TO_GENERIC: return ir_window_base(value->space) + operands[0];
    case IR_LOAD:
    case IR_STORE: access_memory(thread, frame, value, operands); return 0;
    case IR_ALLOCA: return allocate(thread, operands[0], value->immediate);
    case IR_STACK_SAVE: return thread->stack_top;
    case IR_STACK_RESTORE: return thread->stack_top = (uint32_t)operands[0];
    case IR_CALL:
        run_function(thread, thread->module->functions.items[value->immediate], operands, frame->tuple);
        return 0;
    case IR_SERVICE: call_service(thread, value, operands); return 0;
    case IR_YIELD:
    case IR_JUMP:
    case IR_BRANCH: return 0;
    case IR_RETURN: memcpy(frame->tuple, operands, sizeof frame->tuple); return 0;
    case IR_EXIT: stop(thread, IR_FAULT_NONE); return 0;
    case IR_TRAP: stop(thread, value->modifier); return 0;
    default:
        return ir_has(value, IR_FLOAT)
                   ? compute_float(value, operands)
                   : compute_integer(value->op, operands, ir_type_bits(value->operands[0]->type));
    }
}

/* Phis take their values all at once. */
static void follow_edge(Frame *frame, const IrBlock *from, const IrBlock *to, uint64_t *incoming) {
    uint32_t index = ir_predecessor_index(to, from);
    IR_EACH_PHI (phi, to)
        incoming[phi->id] = frame->values[phi->operands[index]->id];
    IR_EACH_PHI (phi, to)
        frame->values[phi->id] = incoming[phi->id];
}

/* Returns the next block, if there is one. */
static const IrBlock *run_block(Thread *thread, Frame *frame, const IrBlock *block) {
    IR_EACH_VALUE (value, block) {
        if (++thread->steps > STEP_LIMIT)
            stop(thread, IR_FAULT_DEADLOCK);
        if (thread->has_stopped)
            return NULL;
        uint64_t operands[TUPLE_LIMIT] = {0};
        for (uint32_t index = 0; value->op != IR_PHI && index < value->operand_count; index++)
            operands[index] = frame->values[value->operands[index]->id];
        frame->values[value->id] =
            execute(thread, frame, value, operands) & low_bits(ir_type_bits(value->type));
    }
    if (!block->successor_count)
        return NULL;
    return block->successors[block->last->op == IR_BRANCH && !frame->values[block->last->operands[0]->id]];
}

static void run_function(Thread *thread, const IrFunction *function, const uint64_t *arguments,
                         uint64_t *results) {
    Arena arena = {0};
    Frame frame = {ARENA_NEW(&arena, uint64_t, function->value_count),
                   ARENA_NEW(&arena, uint64_t, function->variables.count),
                   ARENA_NEW(&arena, uint64_t, function->slots.count), arguments};
    uint64_t *incoming = ARENA_NEW(&arena, uint64_t, function->value_count);
    uint32_t stack_top = thread->stack_top;
    allocate_slots(thread, &frame, function);
    for (const IrBlock *block = function->blocks.items[0], *next; (next = run_block(thread, &frame, block));
         block = next)
        follow_edge(&frame, block, next, incoming);
    memcpy(results, frame.tuple, sizeof frame.tuple);
    thread->stack_top = stack_top;
    arena_release(&arena);
}

Outcome evaluate(const IrModule *module, uint64_t seed) {
    Thread *thread = heap_allocate(sizeof *thread);
    thread->module = module;
    thread->stack_top = module->local_size;
    for (size_t index = 0; index < MEMORY_SIZE; index++) {
        thread->outcome.global[index] = (uint8_t)next_random(&seed);
        thread->outcome.shared[index] = (uint8_t)next_random(&seed);
        thread->parameters[index] = (uint8_t)next_random(&seed);
    }
    memcpy(thread->parameters, &(uint64_t){GLOBAL_ADDRESS}, sizeof(uint64_t));
    uint64_t results[TUPLE_LIMIT];
    run_function(thread, module->functions.items[0], NULL, results);
    Outcome outcome = thread->outcome;
    free(thread);
    return outcome;
}
