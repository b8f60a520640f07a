/* The weighted sum of two batches of matrices, each in a type and an order of its own. */
#include "api/products/internal.h"

#include <math.h>
#include <string.h>

/* So many columns use each cache line of a transposed matrix in full. */
enum { PART_COLUMNS = 64 };

static void list_sum(const void *data, Operands *operands) {
    const WeightedSum *sum = data;
    if (!list_factor(operands, "alpha", &sum->alpha, 1, 1))
        list_matrices(operands, "A", OPERAND_READ, &sum->a, sum->rows, sum->columns, sum->batch);
    if (!list_factor(operands, "beta", &sum->beta, 1, 1))
        list_matrices(operands, "B", OPERAND_READ, &sum->b, sum->rows, sum->columns, sum->batch);
    list_matrices(operands, "C", OPERAND_WRITTEN, &sum->c, sum->rows, sum->columns, sum->batch);
}

static int64_t plan_sum(void *data, uint32_t step) {
    const WeightedSum *sum = data;
    return step ? ROUTINE_ENDS : divide_up(sum->columns, PART_COLUMNS) * sum->batch;
}

/* As a cast does on a GPU: a float saturates at 32 bits, and then loses what does not fit. */
static void cast_to_integers(const WeightedSum *sum, double *values, int64_t count) {
    for (int64_t i = 0; sum->alpha.place.type == CUDA_R_32F && i < count; i++)
        values[i] = isnan(values[i]) ? 0 : fmin(fmax((float)values[i], INT32_MIN), INT32_MAX);
    wrap_integers(values, count, 8 * element_size(sum->c.type));
}

static void run_sum_part(void *data, uint32_t step, uint64_t part) {
    (void)step;
    const WeightedSum *sum = data;
    int64_t across = divide_up(sum->columns, PART_COLUMNS), first = part % across * PART_COLUMNS;
    int64_t end = smaller(first + PART_COLUMNS, sum->columns);
    for (int64_t row = 0; row < sum->rows; row += LONGEST_RUN)
        for (int64_t column = first; column < end; column++) {
            Span span = {part / across, row, column, smaller(LONGEST_RUN, sum->rows - row)};
            Run values;
            memset(values, 0, 2 * span.count * sizeof(double));
            if (factor_value(&sum->alpha) != 0)
                add_weighted(values, &sum->alpha, &sum->a, span);
            if (factor_value(&sum->beta) != 0)
                add_weighted(values, &sum->beta, &sum->b, span);
            if (sum->c.type == CUDA_R_8I || sum->c.type == CUDA_R_32I)
                cast_to_integers(sum, values, span.count);
            store_span(&sum->c, values, span);
        }
}

Verdict weighted_sum_submit(const char *function, cudaStream_t stream, const WeightedSum *sum) {
    static const RoutineType type = {list_sum, plan_sum, run_sum_part};
    uint64_t elements = (uint64_t)sum->rows * sum->columns * sum->batch;
    if (!elements)
        return (Verdict){0};
    if (!is_aligned(&sum->a) || !is_aligned(&sum->b) || !is_aligned(&sum->c))
        return unsupported("the address of a matrix is not aligned to the size of its elements");
    bool is_double = sum->alpha.place.type == CUDA_R_64F || sum->alpha.place.type == CUDA_C_64F;
    return submit_routine(stream,
                          (Routine){&type, function, sum, sizeof *sum,
                                    .sizes = {sum->rows, sum->columns, sum->batch > 1 ? sum->batch : 0},
                                    .operations = elements * (is_complex(sum->c.type) ? 14 : 3),
                                    is_double ? UNIT_F64 : UNIT_F32});
}
