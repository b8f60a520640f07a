/* Making, copying and rewiring modules, functions and blocks. */
#include "ir/ir.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

IrModule *ir_module_create(void) {
    IrModule *module = heap_allocate(sizeof *module);
    module->shared_end = IR_SHARED_START;
    return module;
}

void ir_module_destroy(IrModule *module) {
    if (module)
        arena_release(&module->arena);
    free(module);
}

static const char *copy_name(IrModule *module, const char *name) {
    return name ? arena_string(&module->arena, name, strlen(name)) : NULL;
}

static IrFunction *add_empty_function(IrModule *module, const char *name) {
    IrFunction *function = ARENA_NEW(&module->arena, IrFunction, 1);
    *function =
        (IrFunction){.module = module, .name = copy_name(module, name), .index = module->functions.count};
    LIST_PUSH(&module->arena, module->functions, function);
    return function;
}

IrFunction *ir_add_function(IrModule *module, const char *name) {
    IrFunction *function = add_empty_function(module, name);
    ir_add_block(function);
    return function;
}

IrBlock *ir_add_block(IrFunction *function) {
    IrBlock *block = ARENA_NEW(&function->module->arena, IrBlock, 1);
    *block = (IrBlock){.id = function->blocks.count, .function = function};
    LIST_PUSH(&function->module->arena, function->blocks, block);
    return block;
}

uint32_t ir_add_variable(IrFunction *function, IrType type) {
    LIST_PUSH(&function->module->arena, function->variables, type);
    return function->variables.count - 1;
}

uint32_t ir_add_slot(IrFunction *function, uint32_t size, uint32_t alignment) {
    LIST_PUSH(&function->module->arena, function->slots, (IrSlot){size, alignment});
    return function->slots.count - 1;
}

IrValue *ir_copy_value(IrBuilder *builder, const IrValue *value) {
    builder->location = value->location;
    IrValue *copy = ir_build(builder, value->op, value->type, value->operand_count, value->operands);
    copy->modifier = value->modifier;
    copy->space = value->space;
    copy->order = value->order;
    copy->scope = value->scope;
    copy->result_count = value->result_count;
    copy->immediate = value->immediate;
    copy->name = copy_name(builder->block->function->module, value->name);
    return copy;
}

IrBlock *ir_copy_blocks(IrFunction *function, const IrFunction *source) {
    assert(function != source);
    Arena scratch = {0};
    IrValue **copies = ARENA_NEW(&scratch, IrValue *, source->value_count);
    uint32_t first = function->blocks.count;
    IR_EACH_BLOCK (block, source) {
        IrBlock *copy = ir_add_block(function);
        IR_EACH_VALUE (value, block)
            copies[value->id] = ir_copy_value(&(IrBuilder){copy}, value);
    }
    IrBlock **blocks = function->blocks.items + first;
    IR_EACH_BLOCK (block, source) {
        IrBlock *copy = blocks[block->id];
        for (uint32_t index = 0; index < block->successor_count; index++)
            copy->successors[copy->successor_count++] = blocks[block->successors[index]->id];
        for (uint32_t index = 0; index < block->predecessors.count; index++)
            LIST_PUSH(&function->module->arena, copy->predecessors,
                      blocks[block->predecessors.items[index]->id]);
        IR_EACH_VALUE (value, copy)
            for (uint32_t index = 0; index < value->operand_count; index++)
                value->operands[index] = copies[value->operands[index]->id];
    }
    arena_release(&scratch);
    return blocks[0];
}

IrModule *ir_module_clone(const IrModule *module) {
    IrModule *clone = ir_module_create();
    clone->parameter_size = module->parameter_size;
    clone->shared_end = module->shared_end;
    clone->local_size = module->local_size;
    memcpy(clone->block_size, module->block_size, sizeof clone->block_size);
    memcpy(clone->arguments, module->arguments, sizeof clone->arguments);
    clone->register_bytes = module->register_bytes;
    clone->has_narrow_grid = module->has_narrow_grid;
    clone->may_flush = module->may_flush;
    clone->lanes = module->lanes;
    clone->narrowing = module->narrowing;
    clone->has_stack = module->has_stack;
    for (uint32_t index = 0; index < module->sources.count; index++) {
        IrSource source = module->sources.items[index];
        source.file = copy_name(clone, source.file);
        LIST_PUSH(&clone->arena, clone->sources, source);
    }
    for (uint32_t number = 0; number < module->functions.count; number++) {
        const IrFunction *function = module->functions.items[number];
        IrFunction *copy = add_empty_function(clone, function->name);
        for (uint32_t index = 0; index < function->variables.count; index++)
            ir_add_variable(copy, function->variables.items[index]);
        for (uint32_t index = 0; index < function->slots.count; index++)
            LIST_PUSH(&clone->arena, copy->slots, function->slots.items[index]);
        ir_copy_blocks(copy, function);
    }
    return clone;
}

void ir_remove(IrValue *value) {
    *(value->previous ? &value->previous->next : &value->block->first) = value->next;
    *(value->next ? &value->next->previous : &value->block->last) = value->previous;
}

void ir_move_before(IrValue *value, IrValue *before) {
    ir_remove(value);
    value->block = before->block;
    value->previous = before->previous;
    value->next = before;
    *(before->previous ? &before->previous->next : &before->block->first) = value;
    before->previous = value;
}

void ir_replace(IrValue *value, IrValue *replacement) {
    assert(value != replacement && value->type == replacement->type);
    value->replacement = replacement;
    ir_remove(value);
}

IrValue *ir_resolve(IrValue *value) {
    IrValue *last = value;
    while (last->replacement)
        last = last->replacement;
    if (value != last)
        value->replacement = last;
    return last;
}

void ir_apply_replacements(IrFunction *function) {
    IR_EACH_VALUE_IN (value, function)
        for (uint32_t index = 0; index < value->operand_count; index++)
            value->operands[index] = ir_resolve(value->operands[index]);
}

uint32_t ir_predecessor_index(const IrBlock *block, const IrBlock *predecessor) {
    uint32_t index = 0;
    while (block->predecessors.items[index] != predecessor)
        index++;
    return index;
}

void ir_append_operand(IrValue *value, IrValue *operand) {
    IrValue **operands =
        ARENA_NEW(&value->block->function->module->arena, IrValue *, value->operand_count + 1);
    for (uint32_t index = 0; index < value->operand_count; index++)
        operands[index] = value->operands[index];
    operands[value->operand_count++] = operand;
    value->operands = operands;
}

void ir_add_edge(IrBlock *from, IrBlock *to) {
    assert(from->successor_count < COUNT_OF(from->successors));
    from->successors[from->successor_count++] = to;
    LIST_PUSH(&to->function->module->arena, to->predecessors, from);
}

static void drop_predecessor(IrBlock *block, const IrBlock *predecessor) {
    uint32_t index = ir_predecessor_index(block, predecessor);
    block->predecessors.items[index] = block->predecessors.items[--block->predecessors.count];
    IR_EACH_PHI (phi, block)
        phi->operands[index] = phi->operands[--phi->operand_count];
}

void ir_remove_edge(IrBlock *from, IrBlock *to) {
    drop_predecessor(to, from);
    if (from->successors[0] == to)
        from->successors[0] = from->successors[1];
    from->successor_count--;
}

void ir_redirect_edge(IrBlock *from, IrBlock *old_target, IrBlock *new_target) {
    drop_predecessor(old_target, from);
    from->successors[from->successors[0] != old_target] = new_target;
    LIST_PUSH(&from->function->module->arena, new_target->predecessors, from);
}

IrBlock *ir_split_edge(IrBlock *from, IrBlock *to) {
    IrBlock *middle = ir_add_block(from->function);
    IrBuilder builder = {.block = middle, .location = from->last->location};
    ir_build(&builder, IR_JUMP, IR_VOID, 0, NULL);
    from->successors[from->successors[0] != to] = middle;
    LIST_PUSH(&from->function->module->arena, middle->predecessors, from);
    middle->successors[middle->successor_count++] = to;
    to->predecessors.items[ir_predecessor_index(to, from)] = middle;
    return middle;
}

IrBlock *ir_split_before(IrValue *value) {
    IrBlock *head = value->block;
    IrBlock *tail = ir_add_block(head->function);
    tail->first = value;
    tail->last = head->last;
    head->last = value->previous;
    *(value->previous ? &value->previous->next : &head->first) = NULL;
    value->previous = NULL;
    IR_EACH_VALUE (moved, tail)
        moved->block = tail;
    for (uint32_t index = 0; index < head->successor_count; index++) {
        IrBlock *successor = head->successors[index];
        tail->successors[tail->successor_count++] = successor;
        successor->predecessors.items[ir_predecessor_index(successor, head)] = tail;
    }
    head->successor_count = 0;
    return tail;
}
