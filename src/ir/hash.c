/* A module's hash, for the code cache. Every list goes in after its length, so that two modules that differ
 * never give the same stream of words. */
#include "ir/ir.h"

#include <string.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

typedef struct {
    XXH3_state_t state;
    uint32_t count;
    uint32_t words[1024]; /* updating the state with each word alone would be several times slower */
} Hasher;

static void flush(Hasher *hasher) {
    XXH3_128bits_update(&hasher->state, hasher->words, hasher->count * sizeof *hasher->words);
    hasher->count = 0;
}

static void add(Hasher *hasher, uint32_t word) {
    if (hasher->count == COUNT_OF(hasher->words))
        flush(hasher);
    hasher->words[hasher->count++] = word;
}

static void add_text(Hasher *hasher, const char *text) {
    size_t length = text ? strlen(text) : 0;
    add(hasher, (uint32_t)length);
    flush(hasher);
    XXH3_128bits_update(&hasher->state, text, length);
}

static void add_value(Hasher *hasher, const IrValue *value, const uint32_t *numbers) {
    add(hasher, value->op | value->type << 16);
    add(hasher, value->modifier | value->space << 8 | value->order << 16 | (uint32_t)value->scope << 24);
    add(hasher, value->result_count);
    add(hasher, value->operand_count);
    for (uint32_t index = 0; index < value->operand_count; index++)
        add(hasher, numbers[value->operands[index]->id]);
    if (ir_has(value, IR_IMMEDIATE)) {
        add(hasher, (uint32_t)value->immediate);
        add(hasher, (uint32_t)(value->immediate >> 32));
    }
    if (ir_has(value, IR_NAMED))
        add_text(hasher, value->name);
}

static void add_blocks(Hasher *hasher, IrBlock *const *blocks, uint32_t count) {
    add(hasher, count);
    for (uint32_t index = 0; index < count; index++)
        add(hasher, blocks[index]->id);
}

/* The types of variables need no hashing: each `get` and `set` shows them. */
static void add_function(Hasher *hasher, Arena *arena, const IrFunction *function) {
    uint32_t *numbers = ARENA_NEW(arena, uint32_t, function->value_count);
    uint32_t count = 0;
    IR_EACH_VALUE_IN (value, function)
        numbers[value->id] = count++;
    add_text(hasher, function->name);
    add(hasher, function->slots.count);
    for (uint32_t index = 0; index < function->slots.count; index++) {
        const IrSlot *slot = &function->slots.items[index];
        add(hasher, slot->size);
        add(hasher, slot->alignment);
        add(hasher, slot->overlay);
        add(hasher, slot->is_stack);
    }
    add(hasher, function->blocks.count);
    IR_EACH_BLOCK (block, function) {
        add_blocks(hasher, block->predecessors.items, block->predecessors.count);
        add_blocks(hasher, block->successors, block->successor_count);
        IR_EACH_VALUE (value, block)
            add_value(hasher, value, numbers);
    }
}

void ir_hash(const IrModule *module, uint64_t hash[2]) {
    Arena arena = {0};
    Hasher hasher = {0};
    XXH3_128bits_reset(&hasher.state);
    add(&hasher, module->parameter_size);
    add(&hasher, module->shared_end);
    add(&hasher, module->local_size);
    add(&hasher, module->has_stack | module->has_narrow_grid << 1 | module->may_flush << 2 |
                     module->lanes << 3 | module->narrowing << 5);
    for (size_t axis = 0; axis < COUNT_OF(module->block_size); axis++)
        add(&hasher, module->block_size[axis]);
    for (uint32_t index = 0; index < module->functions.count; index++)
        add_function(&hasher, &arena, module->functions.items[index]);
    flush(&hasher);
    XXH128_hash_t digest = XXH3_128bits_digest(&hasher.state);
    hash[0] = digest.low64;
    hash[1] = digest.high64;
    arena_release(&arena);
}
