/* Writes a module as text. Values and variables are numbered in order of appearance, so the text does not
 * depend on how the module came to be. A module that the verifier rejects can still be printed. */
#include "ir/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LARGEST_DECIMAL = 99999 };

typedef struct {
    FILE *stream;
    Arena arena;
    const IrFunction *function;
    uint32_t *value_numbers, *variable_numbers; /* 1 + the number, or 0 for none yet */
    uint32_t variable_count;
} Printer;

static void print_string(FILE *stream, const char *text) {
    fputc('"', stream);
    for (const unsigned char *next = (const unsigned char *)(text ? text : ""); *next; next++) {
        if (*next < ' ' || *next == '"' || *next == '\\')
            fprintf(stream, "\\%02x", *next);
        else
            fputc(*next, stream);
    }
    fputc('"', stream);
}

static const IrValue *find_result(const IrValue *tuple, uint64_t index) {
    for (const IrValue *result = tuple->next; result && result->op == IR_RESULT; result = result->next)
        if (result->immediate == index)
            return result;
    return NULL;
}

static bool is_tuple(const IrValue *value) {
    return ir_ops[value->op].typing == IR_TYPING_TUPLE;
}

static void number_results(Printer *printer, const IrValue *tuple, uint32_t *count) {
    for (uint32_t index = 0; index < tuple->result_count; index++) {
        const IrValue *result = find_result(tuple, index);
        *count += result != NULL;
        for (; result && result->op == IR_RESULT; result = result->next)
            if (result->immediate == index)
                printer->value_numbers[result->id] = *count;
    }
}

static void number_values(Printer *printer) {
    uint32_t count = 0;
    IR_EACH_VALUE_IN (value, printer->function) {
        if (is_tuple(value))
            number_results(printer, value, &count);
        else if (value->type != IR_VOID && value->op != IR_CONSTANT && value->op != IR_RESULT)
            printer->value_numbers[value->id] = ++count;
    }
}

static void print_name(const Printer *printer, const IrValue *value) {
    uint32_t number = value->block->function == printer->function ? printer->value_numbers[value->id] : 0;
    if (number)
        fprintf(printer->stream, "%%%u", number - 1);
    else
        fputs("%?", printer->stream);
}

static void print_operand(const Printer *printer, const IrValue *user, uint32_t index) {
    const IrValue *operand = user->operands[index];
    if (operand->op != IR_CONSTANT) {
        print_name(printer, operand);
        return;
    }
    int64_t number = operand->type <= IR_B8 ? (int64_t)operand->immediate
                                            : sign_extend(operand->immediate, ir_type_bits(operand->type));
    if (number >= -LARGEST_DECIMAL && number <= LARGEST_DECIMAL)
        fprintf(printer->stream, "%" PRId64, number);
    else
        fprintf(printer->stream, "0x%" PRIx64, operand->immediate);
    if (operand->type != ir_implied_type(user))
        fprintf(printer->stream, ":%s", ir_type_names[operand->type]);
}

static void print_definitions(const Printer *printer, const IrValue *value) {
    uint32_t count = is_tuple(value) ? value->result_count : value->type != IR_VOID;
    for (uint32_t index = 0; index < count; index++) {
        const IrValue *defined = is_tuple(value) ? find_result(value, index) : value;
        if (defined)
            print_name(printer, defined);
        else
            fputc('_', printer->stream);
        IrType type = defined ? defined->type : value->type;
        if (type != IR_VOID)
            fprintf(printer->stream, ":%s", ir_type_names[type]);
        fputs(index + 1 < count ? ", " : " = ", printer->stream);
    }
}

static void print_operation(FILE *stream, const IrValue *value) {
    fputs(ir_ops[value->op].text, stream);
    IrSuffixes suffixes = ir_suffixes(value->op);
    for (unsigned index = 0; index < suffixes.count; index++) {
        const IrSuffix *suffix = suffixes.items[index];
        unsigned choice = ir_suffix_of(value, suffix);
        if (choice || !suffix->is_optional)
            fprintf(stream, ".%s", choice < suffix->name_count ? suffix->names[choice] : "?");
    }
}

static void print_variable(Printer *printer, uint64_t variable) {
    if (variable >= printer->function->variables.count) {
        fputs(" $?", printer->stream);
        return;
    }
    if (!printer->variable_numbers[variable])
        printer->variable_numbers[variable] = ++printer->variable_count;
    fprintf(printer->stream, " $%u", printer->variable_numbers[variable] - 1);
}

/* Says whether the operation has anything before its operands. */
static bool print_immediate(Printer *printer, const IrValue *value) {
    if (value->op == IR_GET || value->op == IR_SET) {
        print_variable(printer, value->immediate);
    } else if (value->op == IR_ADDRESS) {
        IrIndexing indexing = {.bits = value->immediate};
        fprintf(printer->stream, " [%s scale %d displacement %d", indexing.is_signed ? "signed" : "unsigned",
                indexing.scale, indexing.displacement);
        if (indexing.alignment)
            fprintf(printer->stream, " alignment %d", indexing.alignment);
        fputc(']', printer->stream);
    } else if (ir_has(value, IR_IMMEDIATE)) {
        fprintf(printer->stream, " #%" PRIu64, value->immediate);
    } else if (ir_has(value, IR_NAMED)) {
        fputc(' ', printer->stream);
        print_string(printer->stream, value->name);
    }
    return ir_has(value, IR_IMMEDIATE | IR_NAMED);
}

static int compare_blocks(const void *left, const void *right) {
    uint32_t left_id = (**(IrBlock * *const *)left)->id, right_id = (**(IrBlock * *const *)right)->id;
    return (left_id > right_id) - (left_id < right_id);
}

/* In the order of the blocks: that of the predecessors is an accident of history. */
static void print_phi_operands(Printer *printer, const IrValue *phi) {
    IrBlock **predecessors = phi->block->predecessors.items;
    IrBlock ***sorted = ARENA_NEW(&printer->arena, IrBlock **, phi->operand_count);
    for (uint32_t index = 0; index < phi->operand_count; index++)
        sorted[index] = &predecessors[index];
    qsort(sorted, phi->operand_count, sizeof *sorted, compare_blocks);
    for (uint32_t index = 0; index < phi->operand_count; index++) {
        fputs(index ? ", " : " ", printer->stream);
        print_operand(printer, phi, (uint32_t)(sorted[index] - predecessors));
        fprintf(printer->stream, " from block%u", (*sorted[index])->id);
    }
}

static void print_arguments(Printer *printer, const IrValue *value) {
    if (value->op == IR_PHI && value->operand_count == value->block->predecessors.count) {
        print_phi_operands(printer, value);
        return;
    }
    const char *separator = print_immediate(printer, value) ? ", " : " ";
    for (uint32_t index = 0; index < value->operand_count; index++, separator = ", ") {
        fputs(separator, printer->stream);
        print_operand(printer, value, index);
    }
    if (ir_has(value, IR_TERMINATOR))
        for (uint32_t index = 0; index < value->block->successor_count; index++, separator = ", ")
            fprintf(printer->stream, "%sblock%u", separator, value->block->successors[index]->id);
}

static void print_value(Printer *printer, const IrValue *value) {
    FILE *stream = printer->stream;
    fputs("    ", stream);
    print_definitions(printer, value);
    print_operation(stream, value);
    print_arguments(printer, value);
    if (value->location.ptx_line || value->location.source)
        fprintf(stream, " @%u", value->location.ptx_line);
    if (value->location.source)
        fprintf(stream, ":%u", value->location.source);
    const IrModule *module = printer->function->module;
    if (value->op == IR_CALL && value->immediate < module->functions.count) {
        fputs(" ; ", stream);
        print_string(stream, module->functions.items[value->immediate]->name);
    }
    fputc('\n', stream);
}

static void print_slot(FILE *stream, IrSlot slot) {
    fprintf(stream, "    local size %u alignment %u", slot.size, slot.alignment);
    if (slot.overlay)
        fprintf(stream, " overlay %u", slot.overlay);
    fputs(slot.is_stack ? " stack" : "", stream);
}

static void print_function(FILE *stream, const IrFunction *function) {
    Printer printer = {.stream = stream, .function = function};
    printer.value_numbers = ARENA_NEW(&printer.arena, uint32_t, function->value_count);
    printer.variable_numbers = ARENA_NEW(&printer.arena, uint32_t, function->variables.count);
    number_values(&printer);
    fputs("\nfunction ", stream);
    print_string(stream, function->name);
    fprintf(stream, " ; #%u\n", function->index);
    for (uint32_t index = 0; index < function->slots.count; index++) {
        print_slot(stream, function->slots.items[index]);
        fprintf(stream, " ; #%u\n", index);
    }
    IR_EACH_BLOCK (block, function) {
        fprintf(stream, "block%u:\n", block->id);
        IR_EACH_VALUE (value, block)
            if (value->op != IR_CONSTANT && value->op != IR_RESULT)
                print_value(&printer, value);
    }
    arena_release(&printer.arena);
}

static void print_module_line(FILE *stream, const IrModule *module) {
    fprintf(stream, "module parameter_size %u shared_end %u local_size %u%s", module->parameter_size,
            module->shared_end, module->local_size, module->has_stack ? " stack" : "");
    if (module->block_size[0])
        fprintf(stream, " block_width %u block_height %u block_depth %u", module->block_size[0],
                module->block_size[1], module->block_size[2]);
    if (module->register_bytes)
        fprintf(stream, " register_bytes %" PRIu32, module->register_bytes);
    static const char *const widths[] = {"", " half_warps", " quarter_warps"};
    static const char *const lane_names[] = {"", " varying_lanes", " single_lanes"};
    fprintf(stream, "%s%s%s%s\n", module->has_narrow_grid ? " narrow_grid" : "",
            module->may_flush ? " may_flush" : "", lane_names[module->lanes], widths[module->narrowing]);
}

void ir_print(FILE *stream, const IrModule *module) {
    print_module_line(stream, module);
    for (uint32_t index = 0; index < module->sources.count; index++) {
        const IrSource *source = &module->sources.items[index];
        fputs("source ", stream);
        print_string(stream, source->file);
        fprintf(stream, " line %u column %u", source->line, source->column);
        if (source->inlined_at)
            fprintf(stream, " inlined_at %u", source->inlined_at);
        fprintf(stream, " ; %u\n", index + 1);
    }
    for (uint32_t index = 0; index < module->functions.count; index++)
        print_function(stream, module->functions.items[index]);
}
