/* One instruction: reads its operands as its row describes them, and applies what many rows have in common
 * (the guard, pairs, narrow floats, flushing and saturation) around the row's handler. */
#include "ptx/isa/isa.h"

#include <string.h>

static unsigned form_flags(const Instruction *self) {
    return self->mnemonic->form->flags;
}

/* ---- Operands ---- */

static void check_operand(const Instruction *self, const Operand *operand, const OperandSpec *spec) {
    const Body *body = self->body;
    bool is_element = operand->kind == OPERAND_BINDING && spec->role == ROLE_ADDRESS;
    if (operand->is_address != (spec->role == ROLE_ADDRESS) && !is_element)
        operand_reject(body, operand, operand->is_address ? "without brackets" : "an address in brackets");
    if (spec->role == ROLE_CONSTANT && operand->kind != OPERAND_CONSTANT)
        operand_reject(body, operand, "a constant");
    if (operand->coordinates && !(form_flags(self) & FORM_TEXTURE))
        operand_reject(body, operand, "an address without coordinates");
    if (operand->second && !spec->has_predicate)
        operand_reject(body, operand, "without '|'");
    if ((operand->selector.length || operand->is_negated) && !(form_flags(self) & FORM_VIDEO))
        operand_reject(body, operand, "without a sign or a selector");
}

/* operands = [operand ("," operand)*] ";" */
static void parse_operands(Instruction *self, OperandParser *parser) {
    Lexer *lexer = &self->body->lexer;
    const Mnemonic *mnemonic = self->mnemonic;
    parser->takes_lists = mnemonic->form->handler == isa_call;
    if (!lexer_at(lexer, ";")) {
        do {
            if (self->operand_count == mnemonic->operand_count)
                lexer_invalid(lexer, self->token, "this instruction has too many operands");
            self->operands[self->operand_count++] = operand_parse(parser);
        } while (lexer_accept(lexer, ","));
    }
    lexer_expect(lexer, ";");
}

/* Optional operands are filled from the left. */
static void align_operands(Instruction *self) {
    const Mnemonic *mnemonic = self->mnemonic;
    uint32_t given = self->operand_count;
    for (uint32_t index = mnemonic->operand_count; index--;) {
        const OperandSpec *spec = &mnemonic->operands[index];
        if (spec->is_optional && given <= index) {
            self->operands[index] = (Operand){OPERAND_ABSENT, self->token};
        } else if (given) {
            self->operands[index] = self->operands[--given];
            check_operand(self, &self->operands[index], spec);
        } else {
            lexer_invalid(&self->body->lexer, self->token, "this instruction has too few operands");
        }
    }
}

static void read_sources(Instruction *self) {
    uint32_t count = 0;
    for (uint32_t index = 0; index < self->mnemonic->operand_count; index++) {
        const OperandSpec *spec = &self->mnemonic->operands[index];
        const Operand *operand = &self->operands[index];
        if ((spec->role != ROLE_SOURCE && spec->role != ROLE_CONSTANT) || spec->is_vector)
            continue;
        if (operand->kind != OPERAND_ABSENT)
            self->sources[count] =
                operand_read(self->body, operand, spec->type, form_flags(self) & FORM_WIDER);
        self->source_types[count++] = spec->type;
    }
}

static void write_destinations(Instruction *self, IrValue *result) {
    const Operand *operand = &self->operands[0];
    Type type = self->mnemonic->operands[0].type;
    if (result)
        operand_write(self->body, operand, type, form_flags(self) & FORM_WIDER, result, self->guard);
    if (self->predicate && operand->second)
        operand_write(self->body, operand->second, TYPE_PRED, false, self->predicate, self->guard);
}

/* ---- Floats ---- */

/* `.ftz` is about f32 wherever an instruction has that type, and otherwise about its f16. */
static bool is_flushed(const Instruction *self, Type type) {
    bool has_single = self->type == TYPE_F32 || self->source_type == TYPE_F32;
    return isa_has(self, MOD_FTZ) && !(form_flags(self) & FORM_OWN_FLUSH) &&
           type == (has_single ? TYPE_F32 : TYPE_F16);
}

static IrValue *prepare_float(const Instruction *self, IrValue *value, Type type) {
    if (type_bits(type) < 32)
        value = build_widen(self->ir, value, type);
    return is_flushed(self, type) ? build_flush(self->ir, value, type) : value;
}

/* The hardware flushes what would be too small even with all its bits, which is a little more than the
 * results that are subnormal. Only an operation that rounds can tell the difference. */
static IrValue *flush_result(const Instruction *self, IrValue *value, Type type) {
    bool rounds =
        ir_ops[value->op].modifier == IR_MODIFIER_ROUNDING && !(form_flags(self) & FORM_APPROXIMATE);
    return type == TYPE_F32 && rounds ? ir_unary(self->ir, IR_FUNDERFLOW, value)
                                      : build_flush(self->ir, value, type);
}

static IrValue *finish_float(const Instruction *self, IrValue *value, Type type) {
    IrBuilder *ir = self->ir;
    if (is_flushed(self, type))
        value = flush_result(self, value, type);
    if (isa_has(self, MOD_SAT))
        value = ir_unary(ir, IR_FSATURATE, value);
    if (isa_has(self, MOD_RELU))
        value = build_override(ir, build_compare_number(ir, IR_LESS | IR_EQUAL, value, 0), 0, value);
    if (type == TYPE_F32 || type == TYPE_F64)
        return value;
    return build_narrow(ir, value, type, isa_choice(self, CHOICE_ROUNDING, IR_NEAREST),
                        isa_has(self, MOD_SATFINITE));
}

static IrValue *evaluate_scalar(Instruction *self) {
    if (!(form_flags(self) & FORM_FLOAT))
        return self->handler(self);
    for (uint32_t index = 0; index < MAX_OPERANDS; index++) {
        Type type = ptx_types[self->source_types[index]].element;
        if (self->sources[index] && type_is_float(type))
            self->sources[index] = prepare_float(self, self->sources[index], type);
    }
    IrValue *result = self->handler(self);
    Type type = ptx_types[self->mnemonic->operands[0].type].element;
    return type_is_float(type) ? finish_float(self, result, type) : result;
}

/* Whether a CPU that flushes every subnormal could change what was built from the given value id on. A half
 * is far from f32's subnormals in both directions. */
static bool needs_subnormals(const Instruction *self, uint32_t first) {
    if (isa_has(self, MOD_FTZ) && (self->type == TYPE_F32 || self->source_type == TYPE_F32))
        return false;
    const IrBlock *block = self->ir->block; /* none after a jump */
    for (const IrValue *value = block ? block->last : NULL; value && value->id >= first;
         value = value->previous) {
        bool converts_half =
            value->op == IR_FCONVERT && (value->type == IR_B16 || value->operands[0]->type == IR_B16);
        bool is_judged_later = value->op == IR_FMUL && value->type == IR_B64; /* by ir_lower_flushes */
        if (ir_has(value, IR_FLOAT) && value->op != IR_FNEG && value->op != IR_FABS && !converts_half &&
            !is_judged_later)
            return true;
    }
    return false;
}

/* ---- Pairs ---- */

/* Both halves of an e2m1x2 lie in one byte. */
enum { NIBBLE_BITS = 4 };

static IrValue *half_of(IrBuilder *ir, IrValue *pair, Type type, unsigned half) {
    if (type == TYPE_E2M1X2)
        return ir_binary_constant(ir, IR_LSHR, pair, half * NIBBLE_BITS);
    return build_part(ir, pair, type_in_ir(ptx_types[type].element), half);
}

static IrValue *evaluate_half(const Instruction *whole, unsigned half) {
    Instruction self = *whole;
    /* A conversion that packs two scalars puts the first in the upper half. */
    if (!type_is_pair(self.source_types[0]))
        self.a = whole->sources[1 - half];
    for (uint32_t index = 0; index < MAX_OPERANDS; index++) {
        Type type = self.source_types[index];
        if (self.sources[index] && type_is_pair(type))
            self.sources[index] = half_of(self.ir, self.sources[index], type, half);
    }
    return evaluate_scalar(&self);
}

static IrValue *evaluate_pair(Instruction *self) {
    IrValue *halves[2];
    for (unsigned half = 0; half < 2; half++)
        halves[half] = evaluate_half(self, half);
    Type type = self->mnemonic->operands[0].type;
    if (type == TYPE_PRED) {
        self->predicate = halves[1];
        return halves[0];
    }
    if (type == TYPE_E2M1X2)
        return ir_binary(self->ir, IR_OR, halves[0],
                         ir_binary_constant(self->ir, IR_SHL, halves[1], NIBBLE_BITS));
    for (unsigned half = 0; half < 2; half++)
        halves[half] = ir_resize(self->ir, halves[half], type_for_bits(type_bits(type) / 2), false);
    return build_join(self->ir, type_in_ir(type), halves);
}

IrValue *isa_evaluate(Instruction *self) {
    const Type *types = self->mnemonic->types;
    bool is_pair = type_is_pair(types[0]) || type_is_pair(types[1]);
    return is_pair && !(form_flags(self) & FORM_MEMORY) ? evaluate_pair(self) : evaluate_scalar(self);
}

/* ---- The whole ---- */

static void run(Instruction *self) {
    const Mnemonic *mnemonic = self->mnemonic;
    uint32_t first = self->body->function->value_count;
    self->handler = mnemonic->form->handler;
    self->argument = mnemonic->form->argument;
    self->type = ptx_types[mnemonic->types[0]].element;
    self->source_type = ptx_types[mnemonic->types[mnemonic->type_count > 1]].element;
    read_sources(self);
    /* Evaluation replaces the sources with their widened forms, and fusing needs the originals. */
    Instruction evaluated = *self;
    write_destinations(&evaluated, isa_fuse_sum(self, isa_evaluate(&evaluated)));
    isa_note_product(self);
    self->body->function->module->may_flush &= !needs_subnormals(self, first);
}

static void run_in_own_block(Instruction *self) {
    Body *body = self->body;
    IrBlock *taken = ir_add_block(body->function);
    IrBlock *after = ir_add_block(body->function);
    ir_branch(self->ir, self->guard, taken, after);
    body_leave(body);
    body_enter(body, taken);
    self->guard = NULL;
    run(self);
    body_enter(body, after);
}

/* instruction = ["@" ["!"] predicate] mnemonic operands */
void instruction_translate(Body *body) {
    Lexer *lexer = &body->lexer;
    OperandParser parser = {body};
    Instruction self = {body, &body->ir, lexer->token};
    if (lexer_accept(lexer, "@")) {
        Operand guard = operand_parse(&parser);
        self.guard = operand_read(body, &guard, TYPE_PRED, false);
    }
    self.mnemonic = form_match(lexer, body->symbol->unit, body->arena, &body->translation->mnemonics);
    if (body->symbol->unit->maps_f64_to_f32 && self.mnemonic->has[TYPE_F64])
        lexer_unsupported(lexer, self.token, "f64 under 'map_f64_to_f32' is not supported");
    unsigned flags = form_flags(&self);
    if (flags & FORM_BLACKWELL && (body->symbol->unit->target < 100 || !body->symbol->unit->has_suffix))
        lexer_invalid(lexer, self.token, "this instruction needs a target such as sm_120a");
    if (flags & FORM_LEGACY && body->symbol->unit->target >= 70)
        lexer_invalid(lexer, self.token, "from sm_70 on, this instruction needs '.sync'");
    parse_operands(&self, &parser);
    align_operands(&self);
    IrModule *module = body->function->module;
    LIST_PUSH(&module->arena, module->mnemonics, self.mnemonic->spelling);
    body->ir.location.instruction = module->mnemonics.count;
    if (self.guard && flags & FORM_HAS_EFFECT && !(flags & FORM_OWN_GUARD))
        run_in_own_block(&self);
    else
        run(&self);
    body->ir.location.instruction = 0;
}
