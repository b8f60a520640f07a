/* Reorders long stretches of arithmetic so that they need fewer registers.
 *
 * A GPU has 255 registers for a thread, so its compiler takes all sums of a register tile through one step
 * before the next. Here each step would spill them all. So a stretch's results are taken in batches, and each
 * batch is finished before the next begins. A model of the registers judges the orders. */
#include "ir/passes/passes.h"
#include "ir/simt.h"

enum { SHORTEST_STRETCH = 48, MAX_CAPACITY = 64, REQUIRED_PERCENT = 75 };

typedef LIST(IrValue *) Values;

typedef struct {
    Arena arena;
    IrSimt *simt;
    IrSpans spans;
    uint32_t capacity;   /* of the registers, in words of a warp */
    uint32_t first, end; /* the places of the stretch */
    uint32_t *marks;     /* by id: the last round that has placed it */
    uint32_t round;
    Values order, stack;
} Orderer;

static bool is_movable(const IrValue *value) {
    const IrValue *access = value->op == IR_ADDRESS  ? value->next
                            : value->op == IR_RESULT ? value->operands[0]
                                                     : value;
    return ir_has(value, IR_LANEWISE) || (access->op == IR_LOAD && access->order == IR_WEAK);
}

static bool is_in_stretch(const Orderer *orderer, const IrValue *value) {
    return orderer->spans.places[value->id] - orderer->first < orderer->end - orderer->first;
}

static bool is_vector(const Orderer *orderer, const IrValue *value) {
    return value->type > IR_B1 && value->op != IR_LOAD && value->op != IR_ADDRESS &&
           ir_is_varying(ir_shape(orderer->simt, value));
}

static IrValue *value_at(const Orderer *orderer, uint32_t place) {
    return (IrValue *)orderer->spans.values[place];
}

/* ---- The model: the least recently used value makes room ---- */

typedef struct {
    const IrValue *values[MAX_CAPACITY + 1];
    uint32_t count;
} Registers;

/* Says whether the value had to be brought in. */
static bool touch(Registers *registers, uint32_t capacity, const IrValue *value) {
    uint32_t index = 0;
    while (index < registers->count && registers->values[index] != value)
        index++;
    bool is_absent = index == registers->count;
    registers->count += is_absent && index < capacity;
    for (; index; index--)
        registers->values[index] = registers->values[index - 1];
    registers->values[0] = value;
    return is_absent;
}

static void release(Registers *registers) {
    registers->count--;
    for (uint32_t index = 0; index < registers->count; index++)
        registers->values[index] = registers->values[index + 1];
}

/* A value's first reload costs a store as well, which counts double. */
static uint64_t count_spills(Orderer *orderer, IrValue *const *values, uint32_t count) {
    Arena arena = {0};
    uint32_t *uses = ARENA_NEW(&arena, uint32_t, count);
    bool *is_stored = ARENA_NEW(&arena, bool, count);
    for (uint32_t number = 0; number < count; number++)
        for (uint32_t index = 0; index < values[number]->operand_count; index++)
            if (is_in_stretch(orderer, values[number]->operands[index]))
                uses[orderer->spans.places[values[number]->operands[index]->id] - orderer->first]++;
    Registers registers = {0};
    uint64_t cost = 0;
    for (uint32_t number = 0; number < count; number++) {
        for (uint32_t index = 0; index < values[number]->operand_count; index++) {
            const IrValue *operand = values[number]->operands[index];
            if (!is_vector(orderer, operand) || !is_in_stretch(orderer, operand))
                continue;
            uint32_t place = orderer->spans.places[operand->id] - orderer->first;
            if (touch(&registers, orderer->capacity, operand)) {
                cost += is_stored[place] ? 1 : 3;
                is_stored[place] = true;
            }
            if (!--uses[place])
                release(&registers);
        }
        if (is_vector(orderer, values[number]) &&
            uses[orderer->spans.places[values[number]->id] - orderer->first])
            touch(&registers, orderer->capacity, values[number]);
    }
    arena_release(&arena);
    return cost;
}

/* ---- Orders ---- */

static bool is_placed(const Orderer *orderer, const IrValue *value) {
    return !is_in_stretch(orderer, value) || orderer->marks[value->id] == orderer->round;
}

static void append(Orderer *orderer, IrValue *value) {
    orderer->marks[value->id] = orderer->round;
    LIST_PUSH(&orderer->arena, orderer->order, value);
}

/* Places it after what it still needs. A load takes its results along. */
static void place_value(Orderer *orderer, IrValue *value) {
    Values *stack = &orderer->stack;
    LIST_PUSH(&orderer->arena, *stack, value);
    while (stack->count) {
        IrValue *top = stack->items[stack->count - 1];
        uint32_t index = 0;
        while (index < top->operand_count && is_placed(orderer, top->operands[index]))
            index++;
        if (index < top->operand_count) {
            LIST_PUSH(&orderer->arena, *stack, top->operands[index]);
            continue;
        }
        stack->count--;
        if (is_placed(orderer, top))
            continue;
        append(orderer, top);
        for (IrValue *result = top->next; top->op == IR_LOAD && result->op == IR_RESULT;
             result = result->next)
            append(orderer, result);
    }
}

/* The vector arithmetic of a batch keeps its order, in which independent chains alternate. Loads and scalars
 * wait for their first use. */
static void place_batch(Orderer *orderer, IrValue *const *results, uint32_t count) {
    Arena arena = {0};
    Bitset wanted = bitset_make(&arena, orderer->end - orderer->first);
    Values work = {0};
    for (uint32_t index = 0; index < count; index++)
        LIST_PUSH(&arena, work, results[index]);
    while (work.count) {
        const IrValue *value = work.items[--work.count];
        uint32_t place = orderer->spans.places[value->id] - orderer->first;
        if (is_placed(orderer, value) || bitset_has(wanted, place))
            continue;
        bitset_add(wanted, place);
        for (uint32_t index = 0; index < value->operand_count; index++)
            LIST_PUSH(&arena, work, value->operands[index]);
    }
    BITSET_EACH (place, wanted) {
        IrValue *value = value_at(orderer, orderer->first + place);
        if (is_vector(orderer, value) && value->op != IR_RESULT)
            place_value(orderer, value);
    }
    arena_release(&arena);
}

static Values order_in_batches(Orderer *orderer, Values results, uint32_t size) {
    orderer->round++;
    orderer->order = (Values){0};
    for (uint32_t first = 0; first < results.count; first += size)
        place_batch(orderer, results.items + first, (uint32_t)smaller(size, results.count - first));
    for (uint32_t place = orderer->first; place < orderer->end; place++)
        place_value(orderer, value_at(orderer, place)->op == IR_ADDRESS ? value_at(orderer, place + 1)
                                                                        : value_at(orderer, place));
    return orderer->order;
}

static bool order_stretch(Orderer *orderer) {
    Values best = {0}, results = {0};
    for (uint32_t place = orderer->first; place < orderer->end; place++) {
        IrValue *value = value_at(orderer, place);
        LIST_PUSH(&orderer->arena, best, value);
        if (is_vector(orderer, value) && orderer->spans.last_uses[value->id] >= orderer->end)
            LIST_PUSH(&orderer->arena, results, value);
    }
    uint64_t least = count_spills(orderer, best.items, best.count) * REQUIRED_PERCENT / 100;
    bool changed = false;
    /* With fewer chains than this, each would wait for its own last step. */
    uint32_t smallest = (uint32_t)larger(orderer->capacity / 4, 1);
    for (uint32_t size = orderer->capacity; size >= smallest && least; size /= 2) {
        Values order = order_in_batches(orderer, results, size);
        uint64_t cost = count_spills(orderer, order.items, order.count);
        if (cost < least) {
            best = order;
            least = cost * REQUIRED_PERCENT / 100;
            changed = true;
        }
    }
    for (uint32_t index = 0; changed && index < best.count; index++)
        ir_move_before(best.items[index], value_at(orderer, orderer->end));
    return changed;
}

bool ir_order_for_registers(IrFunction *function) {
    const IrModule *module = function->module;
    Orderer orderer = {
        .simt = ir_simt_analyze(function),
        .capacity = (uint32_t)smaller(module->register_bytes / (4 * ir_lane_count(module)), MAX_CAPACITY)};
    orderer.spans = ir_find_spans(orderer.simt);
    orderer.marks = ARENA_NEW(&orderer.arena, uint32_t, function->value_count);
    bool changed = false;
    for (; orderer.end < orderer.spans.count; orderer.end++) {
        if (is_movable(value_at(&orderer, orderer.end)))
            continue;
        if (orderer.capacity && orderer.end - orderer.first >= SHORTEST_STRETCH)
            changed |= order_stretch(&orderer);
        orderer.first = orderer.end + 1;
    }
    ir_simt_destroy(orderer.simt);
    arena_release(&orderer.arena);
    return changed;
}
