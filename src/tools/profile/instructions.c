/* What each PTX instruction counts as, and a guess at what it costs as machine code. */
#include "tools/profile/internal.h"

#include <string.h>

enum { OPERATIONS_OF_MATH = 16 };

static bool is_among(const char *word, size_t length, const char *words) {
    for (size_t size = 0; *words; words += size + (words[size] == '|')) {
        size = strcspn(words, "|");
        if (size == length && memcmp(words, word, length) == 0)
            return true;
    }
    return false;
}

static size_t word_length(IrMnemonic mnemonic, size_t start) {
    const char *dot = memchr(mnemonic.text + start, '.', mnemonic.length - start);
    return dot ? (size_t)(dot - mnemonic.text) - start : mnemonic.length - start;
}

bool mnemonic_has(IrMnemonic mnemonic, const char *words) {
    for (size_t start = 0, length = 0; start < mnemonic.length; start += length + 1) {
        length = word_length(mnemonic, start);
        if (is_among(mnemonic.text + start, length, words))
            return true;
    }
    return false;
}

#define HALVES "f16|bf16"
#define PAIRS "f16x2|bf16x2"
#define FLOATS "f32|f64|" HALVES "|" PAIRS
#define OPERATION(type, count, slots)                                                                        \
    {[MEASURE_##type] = (count), [MEASURE_SLOTS] = 1, [MEASURE_##slots##_SLOTS] = 1}
#define SEQUENCE(all, special, ...)                                                                          \
    {[MEASURE_SLOTS] = (all), [MEASURE_SPECIAL_SLOTS] = (special), __VA_ARGS__}

/* The first row applies whose opcodes and modifiers both match. Moves, parameters and the widening of an
 * index mostly vanish into other instructions. */
static const struct {
    const char *opcodes, *modifiers;
    uint8_t measures[MEASURE_COUNT];
} rows[] = {
    {"mov|cvta|ret|exit", NULL, {0}},
    {"ld|st", "param|param::entry|param::func|const", {0}},
    {"mul", "wide", {[MEASURE_INTEGER] = 1}},
    {"shl", "b64", {[MEASURE_INTEGER] = 1}},
    {"fma|mad", "f32", OPERATION(F32, 2, F32)},
    {"fma|mad", "f64", OPERATION(F64, 2, F64)},
    {"fma", HALVES, OPERATION(F16, 2, F32)},
    {"fma", PAIRS, OPERATION(F16, 4, F32)},
    {"add|sub|mul", "f32", OPERATION(F32, 1, F32)},
    {"add|sub|mul", "f64", OPERATION(F64, 1, F64)},
    {"add|sub|mul", HALVES, OPERATION(F16, 1, F32)},
    {"add|sub|mul", PAIRS, OPERATION(F16, 2, F32)},
    {"div|rcp|sqrt|rsqrt", "f64", SEQUENCE(16, 1, [MEASURE_SPECIAL] = 1, [MEASURE_F64_SLOTS] = 10)},
    {"div|rcp|sqrt|rsqrt|sin|cos|ex2|lg2|tanh", "approx|full", SEQUENCE(2, 1, [MEASURE_SPECIAL] = 1)},
    {"div|rcp|sqrt", "f32", SEQUENCE(14, 1, [MEASURE_SPECIAL] = 1)},
    {"div|rem", "s64|u64",
     SEQUENCE(2 * DIVISION_SLOTS, DIVISION_SPECIAL_SLOTS, [MEASURE_INTEGER] = 1, [MEASURE_DIVISIONS] = 1)},
    {"div|rem", NULL,
     SEQUENCE(DIVISION_SLOTS, DIVISION_SPECIAL_SLOTS, [MEASURE_INTEGER] = 1, [MEASURE_DIVISIONS] = 1)},
    {"popc|clz|bfind|brev", NULL, SEQUENCE(1, 1, [MEASURE_INTEGER] = 1)},
    {"cvt", "f64|rzi|rni|rmi|rpi", SEQUENCE(1, 1)},
    {"cvt|min|max|setp|set|selp", FLOATS, {[MEASURE_SLOTS] = 1}},
    {"cvt|abs|neg", FLOATS "|s64|u64", {0}},
    {"add|sub|mul|mad|addc|subc|madc|mul24|mad24|sad|dp2a|dp4a|min|max|abs|neg|and|or|xor|not|lop3|shl|shr|"
     "shf|"
     "bfe|bfi|prmt|setp|set|selp",
     NULL,
     {[MEASURE_INTEGER] = 1, [MEASURE_SLOTS] = 1}},
    {"bar", "warp", {[MEASURE_SLOTS] = 1}},
    {"bar|barrier", "sync|red|arrive", {[MEASURE_BARRIERS] = 1, [MEASURE_SLOTS] = 1}},
    {"shfl|match|redux", NULL, {[MEASURE_SHUFFLES] = 1, [MEASURE_SLOTS] = 1}},
    {"tex|tld4|suld|sust|sured", NULL, {[MEASURE_TEXTURES] = 1, [MEASURE_SLOTS] = 1}},
    {NULL, NULL, {[MEASURE_SLOTS] = 1}},
};

void measure_instruction(IrMnemonic mnemonic, uint32_t measures[MEASURE_COUNT]) {
    size_t row = 0, length = word_length(mnemonic, 0);
    while (rows[row].opcodes && !(is_among(mnemonic.text, length, rows[row].opcodes) &&
                                  (!rows[row].modifiers || mnemonic_has(mnemonic, rows[row].modifiers))))
        row++;
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        measures[measure] += rows[row].measures[measure];
    measures[MEASURE_INSTRUCTIONS]++;
}

void measure_math(IrType type, uint32_t measures[MEASURE_COUNT]) {
    measures[MEASURE_SPECIAL]++;
    measures[MEASURE_SPECIAL_SLOTS]++;
    measures[MEASURE_SLOTS] += type == IR_B64 ? 2 * OPERATIONS_OF_MATH : OPERATIONS_OF_MATH;
    measures[type == IR_B64 ? MEASURE_F64_SLOTS : MEASURE_F32_SLOTS] += OPERATIONS_OF_MATH;
}

/* A narrower type is faster in proportion, and a sparse A twice as fast. */
void measure_collective(const IrValue *call, uint32_t measures[MEASURE_COUNT]) {
    enum { BITS_OF_F64_SPEED = 256 };
    if (!strcmp(call->name, COLLECTIVE_MOVE))
        return;
    MatrixProduct product = {.bits = call->immediate};
    uint64_t operations = product_operations(product) / WARP_SIZE;
    uint64_t bits = product.a_type == TYPE_F64 ? BITS_OF_F64_SPEED : type_bits(product.a_type);
    measures[MEASURE_MATRIX] += operations;
    measures[MEASURE_MATRIX_SLOTS] += operations * bits / 16 >> product.is_sparse;
}
