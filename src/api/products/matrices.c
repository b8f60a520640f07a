/* Matrices and factors in device memory: where their elements are, and which bytes they cover. */
#include "api/products/internal.h"

#include <stdlib.h>
#include <string.h>

Matrices transposed(Matrices matrices) {
    matrices.is_transposed = !matrices.is_transposed;
    return matrices;
}

static uint64_t member_address(const Matrices *matrices, int64_t member) {
    if (matrices->is_table)
        return ((const uint64_t *)library_storage(matrices->address))[member];
    return (uintptr_t)matrices->address + member * matrices->stride * element_size(matrices->type);
}

char *element_at(const Matrices *matrices, int64_t member, int64_t row, int64_t column) {
    int64_t index =
        matrices->is_transposed ? row * matrices->leading + column : column * matrices->leading + row;
    return library_storage((void *)(member_address(matrices, member) + index * element_size(matrices->type)));
}

static inline void copy_each(char *to, size_t to_step, const char *from, size_t from_step, size_t size,
                             int64_t count) {
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_step, from + i * from_step, size);
}

/* The common sizes get loops without calls. */
static void copy_strided(void *to, size_t to_step, const void *from, size_t from_step, size_t size,
                         int64_t count) {
    if (size == 2)
        copy_each(to, to_step, from, from_step, 2, count);
    else if (size == 4)
        copy_each(to, to_step, from, from_step, 4, count);
    else
        copy_each(to, to_step, from, from_step, size, count);
}

void load_span(double *to, const Matrices *from, Span span) {
    Run gathered;
    const void *first = element_at(from, span.member, span.row, span.column);
    size_t size = element_size(from->type);
    if (from->is_transposed) {
        copy_strided(gathered, size, first, from->leading * size, size, span.count);
        first = gathered;
    }
    widen_to_doubles(to, first, from->type, span.count);
    if (from->is_conjugated && is_complex(from->type))
        for (int64_t i = 0; i < span.count; i++)
            to[2 * i + 1] = -to[2 * i + 1];
}

void store_span(const Matrices *to, const double *from, Span span) {
    Run narrow;
    void *first = element_at(to, span.member, span.row, span.column);
    size_t size = element_size(to->type);
    narrow_doubles(to->is_transposed ? narrow : first, from, to->type, span.count);
    if (to->is_transposed)
        copy_strided(first, to->leading * size, narrow, size, size, span.count);
}

/* Sizes too large to count stay too large. */
static size_t bytes_in(uint64_t count, size_t size) {
    return count > SIZE_MAX / size ? SIZE_MAX : count * size;
}

void list_matrices(Operands *operands, const char *name, OperandUse use, const Matrices *matrices,
                   int64_t rows, int64_t columns, int64_t batch) {
    size_t size = element_size(matrices->type);
    Operand operand = {name,
                       use,
                       .width = bytes_in(matrices->is_transposed ? columns : rows, size),
                       .height = matrices->is_transposed ? rows : columns,
                       .depth = 1,
                       .row_pitch = bytes_in(matrices->leading, size)};
    if (!matrices->is_table) {
        operand.address = member_address(matrices, matrices->stride < 0 ? batch - 1 : 0);
        operand.depth = batch;
        operand.slice_pitch = bytes_in(llabs(matrices->stride), size);
        operands_add(operands, operand);
    } else if (operands_add(operands, operand_of_bytes(name, OPERAND_READ, matrices->address,
                                                       bytes_in(batch, sizeof(void *))))) {
        for (int64_t member = 0; member < batch; member++) {
            operand.address = member_address(matrices, member);
            operands_add(operands, operand);
        }
    }
}

bool is_aligned(const Matrices *matrices) {
    return (uintptr_t)matrices->address %
               (matrices->is_table ? sizeof(void *) : element_size(matrices->type)) ==
           0;
}

bool has_misaligned_member(const char *function, const char *name, const Matrices *matrices, int64_t batch) {
    size_t size = element_size(matrices->type);
    for (int64_t member = 0; matrices->is_table && member < batch; member++)
        if (member_address(matrices, member) % size) {
            report("%s: %s[%lld] is not aligned to the %zu bytes of an element", function, name,
                   (long long)member, size);
            return true;
        }
    return false;
}

/* ---- Factors ---- */

Factor factor_at(const void *address, cudaDataType type, bool is_on_device) {
    Factor factor = {is_on_device ? FACTOR_ON_DEVICE : FACTOR_ON_HOST, {address, type}};
    if (!is_on_device)
        memcpy(factor.bytes, address, element_size(type));
    return factor;
}

double complex factor_value(const Factor *factor) {
    double parts[2] = {1, 0};
    if (factor->kind == FACTOR_ON_HOST)
        widen_to_doubles(parts, factor->bytes, factor->place.type, 1);
    else if (factor->kind == FACTOR_ON_DEVICE)
        load_span(parts, &factor->place, (Span){.count = 1});
    return __builtin_complex(parts[0], parts[1]);
}

bool list_factor(Operands *operands, const char *name, const Factor *factor, int64_t length, int64_t batch) {
    const Matrices *place = &factor->place;
    if (factor->kind == FACTOR_VECTOR)
        list_matrices(operands, name, OPERAND_READ, place, length, 1, batch);
    if (factor->kind == FACTOR_ON_DEVICE &&
        !operands_add(operands,
                      operand_of_bytes(name, OPERAND_READ, place->address, element_size(place->type))))
        return false;
    return factor_value(factor) == 0;
}

VECTORIZED static void multiply_run(double *values, bool are_complex, const Factor *factor, Span span) {
    Run vector;
    double complex value = factor_value(factor);
    if (factor->kind == FACTOR_VECTOR)
        load_span(vector, &factor->place, (Span){span.member, span.row, 0, span.count});
    else if (value == 1)
        return;
    if (factor->place.type == CUDA_R_32I)
        for (int64_t i = 0; i < span.count; i++)
            values[i] = (int32_t)((uint32_t)(int32_t)creal(value) * (int32_t)values[i]);
    else if (are_complex)
        for (int64_t i = 0; i < span.count; i++)
            ((double complex *)values)[i] *=
                factor->kind == FACTOR_VECTOR ? ((double complex *)vector)[i] : value;
    else
        for (int64_t i = 0; i < span.count; i++)
            values[i] *= factor->kind == FACTOR_VECTOR ? vector[i] : creal(value);
}

void apply_factor(double *values, bool are_complex, const Factor *factor, Span span) {
    if (factor->kind != FACTOR_ABSENT)
        multiply_run(values, are_complex, factor, span);
}

VECTORIZED void wrap_integers(double *values, int64_t count, unsigned width) {
    for (int64_t i = 0; i < count; i++)
        values[i] = sign_extend((int64_t)values[i], width);
}

VECTORIZED void add_run(double *values, const double *terms, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        values[i] += terms[i];
}

void add_weighted(double *values, const Factor *factor, const Matrices *matrices, Span span) {
    Run terms;
    bool are_complex = is_complex(matrices->type);
    load_span(terms, matrices, span);
    apply_factor(terms, are_complex, factor, span);
    add_run(values, terms, span.count << are_complex);
}
