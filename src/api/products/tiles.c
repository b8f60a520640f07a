/* One tile of a product: its inputs are brought to a type of OpenBLAS's, panel by panel, and multiplied. */
#include "api/openblas/openblas.h"
#include "api/products/internal.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* What OpenBLAS needs to know of an input. */
typedef struct {
    const void *first;
    int64_t leading;
    char operation;
} Panel;

/* Each has room for a tile's rows or columns times LONGEST_RUN, at most. */
typedef struct {
    char *a, *b, *sums;
    uint32_t *totals; /* of integers, which leave the floats while those are still exact */
} Scratch;

bool suits_openblas(const ProductRun *run, const Matrices *matrices) {
    return matrices->type == run->work_type && matrices->leading <= INT_MAX;
}

static bool needs_copy(const ProductRun *run, const Matrices *input) {
    return run->rounds_to_tf32 || !suits_openblas(run, input);
}

/* A copy keeps the order of its lines. */
static Panel prepare_panel(const ProductRun *run, const Matrices *input, Tile area, char *copy) {
    Panel panel = {element_at(input, area.member, area.row, area.column), input->leading,
                   "NTRC"[input->is_transposed + 2 * (input->is_conjugated && is_complex(input->type))]};
    if (!needs_copy(run, input))
        return panel;
    int64_t lines = input->is_transposed ? area.rows : area.columns;
    int64_t length = input->is_transposed ? area.columns : area.rows;
    size_t pitch = input->leading * element_size(input->type), bytes = length * element_size(run->work_type);
    for (int64_t line = 0; line < lines; line++) {
        float *to = (float *)(copy + line * bytes);
        widen_to_floats(to, (const char *)panel.first + line * pitch, input->type, length);
        if (run->rounds_to_tf32)
            round_to_tf32(to, bytes / sizeof(float));
    }
    return (Panel){copy, length, panel.operation};
}

/* The manual gives these layouts. */
Matrices block_scale_matrix(BlockScales scales, int64_t lines, int64_t k) {
    if (scales.lines == SCALED_LINE)
        return (Matrices){scales.address, CUDA_R_32F, align_up(lines, 4)};
    return (Matrices){scales.address, CUDA_R_32F, align_up(divide_up(k, SCALED_BLOCK), 4),
                      .is_transposed = true};
}

/* The copy has a line along k for each row of the area, whose columns are a part of k. */
VECTORIZED static void apply_block_scales(float *copy, Tile area, BlockScales scales, int64_t lines,
                                          int64_t k) {
    Matrices matrix = block_scale_matrix(scales, lines, k);
    for (int64_t line = 0; scales.address && line < area.rows; line++)
        for (int64_t first = 0; first < area.columns; first += SCALED_BLOCK) {
            float scale = *(float *)element_at(&matrix, 0, (area.row + line) / scales.lines,
                                               (area.column + first) / SCALED_BLOCK);
            int64_t end = smaller(first + SCALED_BLOCK, area.columns);
            for (int64_t i = first; i < end; i++)
                copy[line * area.columns + i] *= scale;
        }
}

/* How much of k one call of OpenBLAS covers. */
static int64_t panel_depth(const ProductRun *run) {
    bool copies = needs_copy(run, &run->product.a) || needs_copy(run, &run->product.b);
    return smaller(run->product.k, copies ? LONGEST_RUN : INT_MAX);
}

typedef struct {
    double parts[2];
    bool is_zero;
} Scalar;

static Scalar work_scalar(const ProductRun *run, double complex value) {
    Scalar scalar = {.is_zero = value == 0};
    narrow_doubles(scalar.parts, (double[]){creal(value), cimag(value)}, run->work_type, 1);
    return scalar;
}

/* GEMM packs its inputs into a buffer that it takes under a lock. For a vector, or a tiny product, that takes
 * longer than GEMV's whole work. */
static void call_openblas(const ProductRun *run, Tile tile, int64_t depth, const Scalar *alpha, Panel a,
                          Panel b, const Scalar *beta, char *target, int64_t leading) {
    enum { TINY_PRODUCT = 16 * 16 * 16 };
    bool a_is_plain = a.operation == 'N', b_is_plain = b.operation == 'N';
    size_t size = element_size(run->work_type);
    bool is_gemv = !is_complex(run->work_type) &&
                   (tile.rows == 1 || tile.columns == 1 || tile.rows * tile.columns * depth <= TINY_PRODUCT);
    /* GEMV clears its result by scaling it, which need not remove a NaN. */
    for (int64_t column = 0; is_gemv && beta->is_zero && column < tile.columns; column++)
        memset(target + column * leading * size, 0, tile.rows * size);
    if (is_gemv && tile.rows == 1)
        run->gemv(b_is_plain ? "T" : "N", INT(b_is_plain ? depth : tile.columns),
                  INT(b_is_plain ? tile.columns : depth), alpha, b.first, INT(b.leading), a.first,
                  INT(a_is_plain ? a.leading : 1), beta, target, INT(leading));
    else if (is_gemv)
        for (int64_t column = 0; column < tile.columns; column++)
            run->gemv(&a.operation, INT(a_is_plain ? tile.rows : depth), INT(a_is_plain ? depth : tile.rows),
                      alpha, a.first, INT(a.leading),
                      (const char *)b.first + column * (b_is_plain ? b.leading : 1) * size,
                      INT(b_is_plain ? 1 : b.leading), beta, target + column * leading * size, INT(1));
    else
        run->gemm(&a.operation, &b.operation, INT(tile.rows), INT(tile.columns), INT(depth), alpha, a.first,
                  INT(a.leading), b.first, INT(b.leading), beta, target, INT(leading));
}

VECTORIZED static void add_to_totals(uint32_t *totals, const float *sums, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        totals[i] += (uint32_t)(int32_t)sums[i];
}

/* Leaves the product in D, in the totals if there are any, or else in the sums. */
static void multiply(const ProductRun *run, Tile tile, const Scratch *scratch) {
    const Product *product = &run->product;
    void *target =
        run->is_direct ? element_at(&product->d, tile.member, tile.row, tile.column) : scratch->sums;
    int64_t leading = run->is_direct ? product->d.leading : tile.rows, depth = panel_depth(run);
    Scalar alpha = work_scalar(run, run->is_direct ? factor_value(&product->alpha) : 1);
    Scalar beta = work_scalar(run, run->is_direct ? factor_value(&product->beta) : 0);
    for (int64_t done = 0; done < product->k; done += depth) {
        depth = smaller(depth, product->k - done);
        Panel a = prepare_panel(run, &product->a, (Tile){tile.member, tile.row, done, tile.rows, depth},
                                scratch->a);
        Panel b = prepare_panel(run, &product->b, (Tile){tile.member, done, tile.column, depth, tile.columns},
                                scratch->b);
        apply_block_scales((float *)scratch->a, (Tile){0, tile.row, done, tile.rows, depth},
                           product->scales_a, product->m, product->k);
        apply_block_scales((float *)scratch->b, (Tile){0, tile.column, done, tile.columns, depth},
                           product->scales_b, product->n, product->k);
        if (done && !scratch->totals)
            beta = work_scalar(run, 1);
        call_openblas(run, tile, depth, &alpha, a, b, &beta, target, leading);
        if (scratch->totals)
            add_to_totals(scratch->totals, target, tile.rows * tile.columns);
    }
}

static void finish_tile(ProductRun *run, Tile tile, const Scratch *scratch) {
    cudaDataType type = scratch->totals ? CUDA_R_32I : run->work_type;
    const char *sums = scratch->totals ? (char *)scratch->totals : scratch->sums;
    for (int64_t column = 0; column < tile.columns; column++) {
        Run values;
        if (run->reads_inputs)
            widen_to_doubles(values, sums + column * tile.rows * element_size(type), type, tile.rows);
        else
            memset(values, 0, 2 * tile.rows * sizeof(double));
        finish_span(run, values, (Span){tile.member, tile.row, tile.column + column, tile.rows});
    }
}

static void compute_members(ProductRun *run, const Tile *first, const int64_t *count,
                            const Scratch *scratch) {
    for (Tile tile = *first; tile.member < first->member + *count; tile.member++) {
        if (scratch->totals)
            memset(scratch->totals, 0, tile.rows * tile.columns * sizeof *scratch->totals);
        if (run->reads_inputs)
            multiply(run, tile, scratch);
        if (!run->is_direct)
            finish_tile(run, tile, scratch);
    }
}

static void *allocate_if(bool is_needed, size_t size) {
    enum { CACHE_LINE = 64 };
    size = align_up(size, CACHE_LINE);
    return is_needed ? heap_require(aligned_alloc(CACHE_LINE, size), size) : NULL;
}

void compute_tiles(ProductRun *run, Tile first, int64_t member_count) {
    const Product *product = &run->product;
    size_t size = element_size(run->work_type), area = first.rows * first.columns * size;
    size_t line = panel_depth(run) * size;
    bool has_totals =
        product->compute_type == CUBLAS_COMPUTE_32I || product->compute_type == CUBLAS_COMPUTE_32I_PEDANTIC;
    Scratch scratch = {allocate_if(run->reads_inputs && needs_copy(run, &product->a), first.rows * line),
                       allocate_if(run->reads_inputs && needs_copy(run, &product->b), first.columns * line),
                       allocate_if(!run->is_direct, area), allocate_if(has_totals, area)};
    /* Waiting for a place among OpenBLAS's callers costs more than a small product, so all members share one.
     */
    OPENBLAS_CALL(compute_members, run, &first, &member_count, &scratch);
    free(scratch.a);
    free(scratch.b);
    free(scratch.sums);
    free(scratch.totals);
}
