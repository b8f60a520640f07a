/* Reads the text form, a line at a time. Names may be used before their definitions, so operands and edges
 * are filled in at the end of each function. Whether the code makes sense is for ir_verify to say. */
#include "ir/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct {
    const char *name; /* NULL for a constant, and for a result that nobody takes */
    IrType type;
    uint64_t bits;
    const char *from; /* the block of a phi's operand */
} Term;
typedef LIST(Term) Terms;

/* An instruction whose names are still to be looked up. */
typedef struct {
    IrValue *value;
    unsigned line;
    Terms operands;
    LIST(const char *) targets;
} Instruction;

typedef struct {
    Map values, blocks, variables;
    LIST(Instruction) instructions;
} Scope;

typedef struct {
    const char *next;
    unsigned line;
    Error *error;
    Arena arena;
    IrModule *module;
    IrFunction *function;
    IrBlock *block;
    Scope scope;
} Parser;

static bool fail(Parser *parser, const char *problem, const char *subject) {
    return error_set(parser->error, ERROR_INVALID, "line %u: %s '%.*s'", parser->line, problem,
                     (int)strcspn(subject, "\r\n"), subject);
}

static bool expected(Parser *parser, const char *what) {
    return fail(parser, arena_format(&parser->arena, "expected %s at", what), parser->next);
}

/* ---- Tokens ---- */

static char peek(Parser *parser) {
    parser->next += strspn(parser->next, " \t\r");
    if (*parser->next == ';')
        parser->next += strcspn(parser->next, "\n");
    return *parser->next;
}

static bool at_line_end(Parser *parser) {
    return peek(parser) == '\n' || !*parser->next;
}

static bool accept(Parser *parser, char character) {
    bool found = peek(parser) == character;
    parser->next += found;
    return found;
}

static size_t word_length(Parser *parser) {
    peek(parser);
    return strspn(parser->next, WORD_CHARACTERS);
}

static bool accept_word(Parser *parser, const char *word) {
    if (peek(parser) != *word || word_length(parser) != strlen(word) ||
        strncmp(parser->next, word, strlen(word)))
        return false;
    parser->next += strlen(word);
    return true;
}

static bool parse_name(Parser *parser, const char **name) {
    size_t length = word_length(parser);
    *name = arena_string(&parser->arena, parser->next, length);
    parser->next += length;
    return length || expected(parser, "a name");
}

static bool at_number(Parser *parser) {
    return peek(parser) == '-' || (*parser->next >= '0' && *parser->next <= '9');
}

static bool parse_number(Parser *parser, uint64_t *number) {
    if (!at_number(parser))
        return expected(parser, "a number");
    char *end = NULL;
    errno = 0;
    *number = strtoull(parser->next, &end, 0);
    if (errno || end == parser->next)
        return expected(parser, "a number of at most 64 bits");
    parser->next = end;
    return true;
}

static bool parse_count(Parser *parser, uint32_t *count) {
    uint64_t number = 0;
    const char *start = parser->next;
    if (!parse_number(parser, &number))
        return false;
    *count = (uint32_t)number;
    return number <= UINT32_MAX || fail(parser, "more than 32 bits in", start + strspn(start, " "));
}

/* string = '"' (character | '\' hex hex)* '"' */
static bool parse_string(Parser *parser, const char **string) {
    if (!accept(parser, '"'))
        return expected(parser, "a string");
    char *end = arena_allocate(&parser->module->arena, strcspn(parser->next, "\"\n") + 1);
    *string = end;
    while (*parser->next != '"') {
        const char *next = parser->next;
        if (*next == '\n' || !*next)
            return expected(parser, "the end of the string");
        bool is_escape = *next == '\\';
        if (is_escape && strspn(next + 1, "0123456789abcdef") < 2)
            return expected(parser, "two hexadecimal digits");
        *end++ = is_escape ? (char)strtoul((char[]){next[1], next[2], 0}, NULL, 16) : *next;
        parser->next += is_escape ? 3 : 1;
    }
    parser->next++;
    return true;
}

/* ---- Instructions ---- */

static void *look_up(const Map *map, const char *name) {
    return map_get(map, name, strlen(name));
}

static bool define(Parser *parser, Map *map, const char *name, void *meaning) {
    if (look_up(map, name))
        return fail(parser, "second definition of", name);
    map_put(&parser->arena, map, name, strlen(name), meaning);
    return true;
}

/* [':' type] */
static bool parse_type(Parser *parser, IrType *type) {
    if (!accept(parser, ':'))
        return true;
    for (*type = IR_B1; *type < IR_TYPE_COUNT; ++*type)
        if (accept_word(parser, ir_type_names[*type]))
            return true;
    return expected(parser, "a type");
}

/* definitions = ('%' name ':' type | '_' [':' type]), ... '=' */
static bool parse_definitions(Parser *parser, Terms *definitions) {
    do {
        Term term = {0};
        if (!accept(parser, '_') && !(accept(parser, '%') && parse_name(parser, &term.name)))
            return expected(parser, "a value's name");
        if (!parse_type(parser, &term.type))
            return false;
        if (term.name && term.type == IR_VOID)
            return expected(parser, "a type");
        LIST_PUSH(&parser->arena, *definitions, term);
    } while (accept(parser, ','));
    return accept(parser, '=') || expected(parser, "'='");
}

static bool parse_suffix(Parser *parser, IrValue *value) {
    IrSuffixes suffixes = ir_suffixes(value->op);
    for (unsigned index = 0; index < suffixes.count; index++) {
        const IrSuffix *suffix = suffixes.items[index];
        for (unsigned choice = 0; choice < suffix->name_count; choice++) {
            if (suffix->names[choice] && accept_word(parser, suffix->names[choice])) {
                ((uint8_t *)value)[suffix->offset] = (uint8_t)choice;
                return true;
            }
        }
    }
    return expected(parser, "a modifier of this operation");
}

/* A variable takes its type from the first `get` or `set`, once that is known. */
static bool parse_variable(Parser *parser, IrValue *value) {
    const char *name = NULL;
    if (!parse_name(parser, &name))
        return false;
    const IrValue *first_use = look_up(&parser->scope.variables, name);
    value->immediate = first_use ? first_use->immediate : ir_add_variable(parser->function, IR_VOID);
    return first_use || define(parser, &parser->scope.variables, name, value);
}

/* operand = ('%' name | number [':' type]) ['from' name] */
static bool parse_operand(Parser *parser, Instruction *instruction) {
    Term term = {.type = ir_implied_type(instruction->value)};
    bool parsed = accept(parser, '%') ? parse_name(parser, &term.name)
                                      : parse_number(parser, &term.bits) && parse_type(parser, &term.type);
    if (!parsed)
        return false;
    if (instruction->value->op == IR_PHI && !(accept_word(parser, "from") && parse_name(parser, &term.from)))
        return expected(parser, "'from'");
    LIST_PUSH(&parser->arena, instruction->operands, term);
    return true;
}

/* indexing = '[' ('signed' | 'unsigned') 'scale' number 'displacement' number ['alignment' number] ']' */
static bool parse_indexing(Parser *parser, IrValue *address) {
    uint64_t scale = 0, displacement = 0, alignment = 0;
    bool is_signed = accept_word(parser, "signed");
    bool parsed = (is_signed || accept_word(parser, "unsigned")) && accept_word(parser, "scale") &&
                  parse_number(parser, &scale) && accept_word(parser, "displacement") &&
                  parse_number(parser, &displacement) &&
                  (!accept_word(parser, "alignment") || parse_number(parser, &alignment)) &&
                  accept(parser, ']');
    IrIndexing indexing = {{(int32_t)displacement, (int16_t)scale, is_signed, (uint8_t)alignment}};
    address->immediate = indexing.bits;
    return (parsed && indexing.scale == (int64_t)scale && indexing.displacement == (int64_t)displacement) ||
           expected(parser, "a 16-bit scale and a 32-bit displacement");
}

/* argument = '#' number | '$' name | indexing | string | operand | name */
static bool parse_argument(Parser *parser, Instruction *instruction) {
    IrValue *value = instruction->value;
    if (value->op == IR_GET || value->op == IR_SET) {
        if (accept(parser, '$'))
            return parse_variable(parser, value);
    } else if (value->op == IR_ADDRESS) {
        if (accept(parser, '['))
            return parse_indexing(parser, value);
    } else if (ir_has(value, IR_IMMEDIATE) && accept(parser, '#')) {
        return parse_number(parser, &value->immediate);
    }
    if (ir_has(value, IR_NAMED) && peek(parser) == '"')
        return parse_string(parser, &value->name);
    if (peek(parser) == '%' || at_number(parser))
        return parse_operand(parser, instruction);
    const char *target = NULL;
    if (!ir_has(value, IR_TERMINATOR) || !parse_name(parser, &target))
        return expected(parser, "an operand");
    LIST_PUSH(&parser->arena, instruction->targets, target);
    return true;
}

/* location = ['@' number [':' number]] */
static bool parse_location(Parser *parser, IrLocation *location) {
    return !accept(parser, '@') || (parse_count(parser, &location->ptx_line) &&
                                    (!accept(parser, ':') || parse_count(parser, &location->source)));
}

static bool define_results(Parser *parser, IrValue *value, Terms definitions) {
    bool is_tuple = ir_ops[value->op].typing == IR_TYPING_TUPLE;
    if (!is_tuple && definitions.count > 1)
        return fail(parser, "too many results for", ir_ops[value->op].text);
    value->result_count = is_tuple ? definitions.count : 0;
    IrBuilder builder = {.block = value->block, .location = value->location};
    for (uint32_t index = 0; index < definitions.count; index++) {
        Term term = definitions.items[index];
        if (term.name && !define(parser, &parser->scope.values, term.name,
                                 is_tuple ? ir_result(&builder, value, index, term.type) : value))
            return false;
    }
    return true;
}

/* instruction = [definitions] operation ('.' suffix)* [argument, ...] location */
static bool parse_instruction(Parser *parser) {
    Terms definitions = {0};
    if ((peek(parser) == '%' || peek(parser) == '_') && !parse_definitions(parser, &definitions))
        return false;
    IrOp op = 0;
    while (op < IR_OP_COUNT && (op == IR_RESULT || !accept_word(parser, ir_ops[op].text)))
        op++;
    if (op == IR_OP_COUNT)
        return expected(parser, "an operation");
    IrValue *value = ir_leaf(&(IrBuilder){parser->block}, op, IR_VOID, 0);
    if (definitions.count && (ir_ops[op].typing != IR_TYPING_TUPLE || ir_has(value, IR_TOUCHES)))
        value->type = definitions.items[0].type;
    while (accept(parser, '.'))
        if (!parse_suffix(parser, value))
            return false;
    if ((op == IR_GET || op == IR_SET) && peek(parser) != '$')
        return expected(parser, "a variable");
    Instruction instruction = {value, parser->line};
    for (bool more = !at_line_end(parser) && peek(parser) != '@'; more; more = accept(parser, ','))
        if (!parse_argument(parser, &instruction))
            return false;
    LIST_PUSH(&parser->arena, parser->scope.instructions, instruction);
    return parse_location(parser, &value->location) && define_results(parser, value, definitions);
}

/* ---- Looking names up ---- */

static bool link_targets(Parser *parser, const Instruction *instruction) {
    IrBlock *block = instruction->value->block;
    for (uint32_t index = 0; index < instruction->targets.count; index++) {
        const char *name = instruction->targets.items[index];
        IrBlock *target = look_up(&parser->scope.blocks, name);
        if (!target)
            return fail(parser, "unknown block", name);
        if (block->successor_count == COUNT_OF(block->successors))
            return fail(parser, "too many successors at", name);
        ir_add_edge(block, target);
    }
    return true;
}

/* Finds the operand that belongs to a predecessor, and where its constant would go. */
static bool find_phi_operand(Parser *parser, const IrValue *phi, const char *from, uint32_t *index,
                             IrBuilder *builder) {
    IrBlock *source = look_up(&parser->scope.blocks, from);
    for (*index = 0; *index < phi->block->predecessors.count && *index < phi->operand_count; ++*index) {
        if (phi->block->predecessors.items[*index] == source && !phi->operands[*index]) {
            *builder = ir_before(source->last);
            return true;
        }
    }
    return fail(parser, "a phi needs one operand for each predecessor; see", from);
}

static bool link_operands(Parser *parser, const Instruction *instruction) {
    IrValue *value = instruction->value;
    value->operand_count = instruction->operands.count;
    value->operands = ARENA_NEW(&parser->module->arena, IrValue *, value->operand_count);
    for (uint32_t position = 0; position < value->operand_count; position++) {
        Term term = instruction->operands.items[position];
        uint32_t index = position;
        /* Nothing may come between an access and its `address`. */
        IrBuilder builder =
            ir_before(value->previous && value->previous->op == IR_ADDRESS ? value->previous : value);
        if (term.from && !find_phi_operand(parser, value, term.from, &index, &builder))
            return false;
        value->operands[index] = term.name ? look_up(&parser->scope.values, term.name)
                                           : ir_constant(&builder, term.type, term.bits);
        if (!value->operands[index])
            return fail(parser, "unknown value", term.name);
    }
    if (value->op == IR_GET || (value->op == IR_SET && value->operand_count)) {
        IrType *type = &parser->function->variables.items[value->immediate];
        if (*type == IR_VOID)
            *type = value->op == IR_GET ? value->type : value->operands[0]->type;
    }
    return true;
}

static bool link_each(Parser *parser, bool link(Parser *, const Instruction *)) {
    unsigned line = parser->line;
    for (uint32_t index = 0; index < parser->scope.instructions.count; index++) {
        parser->line = parser->scope.instructions.items[index].line;
        if (!link(parser, &parser->scope.instructions.items[index]))
            return false;
    }
    parser->line = line;
    return true;
}

static bool finish_function(Parser *parser) {
    bool linked = link_each(parser, link_targets) && link_each(parser, link_operands);
    parser->scope = (Scope){0};
    parser->block = NULL;
    return linked;
}

/* ---- Lines ---- */

/* [word number] */
static bool parse_field(Parser *parser, const char *word, uint32_t *field) {
    return !accept_word(parser, word) || parse_count(parser, field);
}

static bool parse_module(Parser *parser) {
    IrModule *module = parser->module;
    bool parsed = parse_field(parser, "parameter_size", &module->parameter_size) &&
                  parse_field(parser, "shared_end", &module->shared_end) &&
                  parse_field(parser, "local_size", &module->local_size);
    module->has_stack = accept_word(parser, "stack");
    parsed = parsed && parse_field(parser, "block_width", &module->block_size[0]) &&
             parse_field(parser, "block_height", &module->block_size[1]) &&
             parse_field(parser, "block_depth", &module->block_size[2]) &&
             parse_field(parser, "register_bytes", &module->register_bytes);
    module->has_narrow_grid = accept_word(parser, "narrow_grid");
    module->may_flush = accept_word(parser, "may_flush");
    module->lanes = accept_word(parser, "varying_lanes")  ? IR_LANES_VARYING
                    : accept_word(parser, "single_lanes") ? IR_LANES_SINGLE
                                                          : IR_LANES_SHAPED;
    module->narrowing = accept_word(parser, "half_warps") ? 1 : accept_word(parser, "quarter_warps") ? 2 : 0;
    return parsed;
}

static bool parse_source(Parser *parser) {
    IrSource source = {0};
    bool parsed = parse_string(parser, &source.file) && parse_field(parser, "line", &source.line) &&
                  parse_field(parser, "column", &source.column) &&
                  parse_field(parser, "inlined_at", &source.inlined_at);
    LIST_PUSH(&parser->module->arena, parser->module->sources, source);
    return parsed;
}

static bool parse_function(Parser *parser) {
    const char *name = NULL;
    if (!finish_function(parser) || !parse_string(parser, &name))
        return false;
    parser->function = ir_add_function(parser->module, name);
    return true;
}

static bool parse_slot(Parser *parser) {
    IrSlot slot = {.alignment = 1};
    bool parsed = parse_field(parser, "size", &slot.size) &&
                  parse_field(parser, "alignment", &slot.alignment) &&
                  parse_field(parser, "overlay", &slot.overlay);
    slot.is_stack = accept_word(parser, "stack");
    LIST_PUSH(&parser->module->arena, parser->function->slots, slot);
    return parsed;
}

static bool parse_label(Parser *parser) {
    const char *name = NULL;
    parser->block = parser->block ? ir_add_block(parser->function) : parser->function->blocks.items[0];
    return parse_name(parser, &name) && accept(parser, ':') &&
           define(parser, &parser->scope.blocks, name, parser->block);
}

static bool parse_line(Parser *parser) {
    if (at_line_end(parser))
        return true;
    size_t length = word_length(parser);
    if (parser->function && *parser->next != '_' && parser->next[length] == ':')
        return parse_label(parser);
    if (accept_word(parser, "function"))
        return parse_function(parser);
    if (parser->block)
        return parse_instruction(parser);
    if (parser->function)
        return accept_word(parser, "local") ? parse_slot(parser) : expected(parser, "a label");
    if (accept_word(parser, "module"))
        return parse_module(parser);
    return accept_word(parser, "source") ? parse_source(parser) : expected(parser, "a function");
}

static bool parse_lines(Parser *parser) {
    do {
        parser->line++;
        if (!parse_line(parser) || !(at_line_end(parser) || expected(parser, "the end of the line")))
            return false;
    } while (accept(parser, '\n'));
    return finish_function(parser);
}

IrModule *ir_parse(const char *text, Error *error) {
    if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
        text += strlen(BYTE_ORDER_MARK);
    Parser parser = {.next = text, .error = error, .module = ir_module_create()};
    bool parsed = parse_lines(&parser);
    arena_release(&parser.arena);
    if (parsed)
        return parser.module;
    ir_module_destroy(parser.module);
    return NULL;
}
