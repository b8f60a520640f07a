/* The shapes of vectors and matrices, and where their elements lie. */
#include "api/blas/operation.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

const BlasSlotInfo blas_slots[ARRAY_COUNT] = {
    [ARRAY_A] = {"A", PARAMETER(A), PARAMETER(lda), PARAMETER(stride_a), PARAMETER(a_type)},
    [ARRAY_B] = {"B", PARAMETER(B), PARAMETER(ldb), 0, PARAMETER(b_type)},
    [ARRAY_C] = {"C", PARAMETER(C), PARAMETER(ldc), 0, PARAMETER(c_type)},
    [ARRAY_AP] = {"AP", PARAMETER(AP)},
    [ARRAY_X] = {"x", PARAMETER(x), PARAMETER(incx), PARAMETER(stride_x), PARAMETER(x_type)},
    [ARRAY_Y] = {"y", PARAMETER(y), PARAMETER(incy), PARAMETER(stride_y), PARAMETER(y_type)},
    [ARRAY_PIVOTS] = {"pivots", PARAMETER(pivots)},
    [ARRAY_INFO] = {"info", PARAMETER(info)},
};

/* ---- Shapes ---- */

BlasArray blas_vector(BlasRole role, int64_t length) {
    return (BlasArray){role, STORED_VECTOR, 1, length, 1, length};
}

BlasArray blas_general(BlasRole role, int64_t rows, int64_t columns) {
    return (BlasArray){role, STORED_FULL, rows, columns, rows, columns};
}

BlasArray blas_before(int64_t trans, BlasRole role, int64_t rows, int64_t columns) {
    return trans == CUBLAS_OP_N ? blas_general(role, rows, columns) : blas_general(role, columns, rows);
}

BlasArray blas_triangle(const BlasCall *call, BlasRole role, int64_t order) {
    BlasArray array = blas_general(role, order, order);
    *(call->given.uplo == CUBLAS_FILL_MODE_LOWER ? &array.above : &array.below) = 0;
    array.skips_diagonal = call->given.diag == CUBLAS_DIAG_UNIT;
    array.has_real_diagonal = call->function->operation->traits & HERMITIAN;
    return array;
}

/* ---- Places ---- */

static int64_t step_of(const BlasCall *call, BlasSlot slot) {
    return call->words[blas_slots[slot].step];
}

/* A vector with a negative increment starts at its far end. */
static int64_t offset_of(const BlasCall *call, BlasSlot slot, int64_t row, int64_t column) {
    const BlasArray *array = &call->arrays[slot];
    int64_t step = step_of(call, slot);
    switch (array->storage) {
    case STORED_VECTOR: return step < 0 ? (column + 1 - array->columns) * step : column * step;
    case STORED_FULL: return row + column * step;
    case STORED_BAND: return array->above + row - column + column * step;
    default: return row + column * (array->above ? column + 1 : 2 * array->rows - column - 1) / 2;
    }
}

BlasColumn blas_column(const BlasCall *call, BlasSlot slot, int64_t column) {
    const BlasArray *array = &call->arrays[slot];
    int64_t first = column > array->above ? column - array->above : 0;
    int64_t end = smaller(array->rows, column + array->below + 1);
    if (array->skips_diagonal && array->above)
        end--;
    else if (array->skips_diagonal)
        first++;
    return (BlasColumn){first, end > first ? end - first : 0, offset_of(call, slot, first, column)};
}

void blas_list_array(Operands *operands, const BlasCall *call, BlasSlot slot, OperandUse use,
                     uint64_t address) {
    const BlasArray *array = &call->arrays[slot];
    size_t size = blas_size(array->type);
    Operand operand = blas_matrix(blas_slots[slot].name, use, (void *)address, size, array->rows,
                                  array->columns, llabs(step_of(call, slot)));
    if (array->storage <= STORED_FULL && array->above && array->below) {
        operands_add(operands, operand);
        return;
    }
    for (int64_t index = 0; index < array->columns; index++) {
        BlasColumn column = blas_column(call, slot, index);
        operands_add(operands, operand_of_bytes(operand.name, use, (void *)(address + column.offset * size),
                                                column.count * size));
    }
}

char *blas_address(const BlasCall *call, BlasSlot slot) {
    return (char *)call->words[blas_slots[slot].address];
}

char *blas_element(const BlasCall *call, BlasSlot slot, int64_t row, int64_t column) {
    return blas_address(call, slot) + offset_of(call, slot, row, column) * blas_size(call->arrays[slot].type);
}

void blas_keep_rows(BlasCall *call, BlasSlot slot, int64_t first, int64_t count) {
    call->words[blas_slots[slot].address] = (int64_t)blas_element(call, slot, first, 0);
    call->arrays[slot].rows = count;
}

void blas_keep_columns(BlasCall *call, BlasSlot slot, int64_t first, int64_t count) {
    int64_t lowest = step_of(call, slot) < 0 ? first + count - 1 : first;
    call->words[blas_slots[slot].address] = (int64_t)blas_element(call, slot, 0, lowest);
    call->arrays[slot].columns = count;
}

/* ---- Whole arrays ---- */

void blas_scale_array(const BlasCall *call, BlasSlot slot, Number factor) {
    const BlasArray *array = &call->arrays[slot];
    char *start = blas_address(call, slot);
    for (int64_t index = 0; index < array->columns; index++) {
        BlasColumn column = blas_column(call, slot, index);
        if (factor == 0) {
            memset(start + column.offset * blas_size(array->type), 0, column.count * blas_size(array->type));
            continue;
        }
        for (int64_t row = 0; row < column.count; row++) {
            Number value = blas_load(array->type, start, column.offset + row);
            if (array->has_real_diagonal && column.row + row == index)
                value = creal(value);
            blas_store(array->type, start, column.offset + row,
                       cimag(factor) ? value * factor : value * creal(factor));
        }
    }
}

void blas_copy_array(const BlasCall *call, BlasSlot from, BlasSlot to) {
    size_t size = blas_size(call->arrays[to].type);
    for (int64_t index = 0; index < call->arrays[to].columns; index++) {
        BlasColumn column = blas_column(call, to, index);
        memmove(blas_element(call, to, column.row, index), blas_element(call, from, column.row, index),
                column.count * size);
    }
}
