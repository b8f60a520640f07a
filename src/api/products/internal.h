/* What the files of this folder share. */
#ifndef DRYWARP_API_PRODUCTS_INTERNAL_H
#define DRYWARP_API_PRODUCTS_INTERNAL_H

#include "api/products/products.h"
#include "tools/tools.h"

#include <complex.h>

/* The most elements that are converted at once. Even a sum of so many products of bytes is exact in a float.
 */
enum { LONGEST_RUN = 512 };

/* Room for a run of elements. A complex one takes two places. */
typedef double Run[2 * LONGEST_RUN];

static inline int64_t divide_up(int64_t value, int64_t divisor) {
    return (value + divisor - 1) / divisor;
}

/* ---- Conversions (numbers.c). Counts are of elements, which lie side by side. ---- */

/* For any type that floats hold exactly. */
void widen_to_floats(float *to, const void *from, cudaDataType type, size_t count);
void round_to_tf32(float *values, size_t count);
/* These take at most LONGEST_RUN. Integers and 8-bit floats saturate. */
void widen_to_doubles(double *to, const void *from, cudaDataType type, size_t count);
void narrow_doubles(void *to, const double *from, cudaDataType type, size_t count);

/* ---- Matrices in device memory (matrices.c) ---- */

/* Rows of one column of one member. There are at most LONGEST_RUN. */
typedef struct {
    int64_t member, row, column, count;
} Span;

Matrices transposed(Matrices matrices);
char *element_at(const Matrices *matrices, int64_t member, int64_t row, int64_t column);
void load_span(double *to, const Matrices *from, Span span);
void store_span(const Matrices *to, const double *from, Span span);
void list_matrices(Operands *operands, const char *name, OperandUse use, const Matrices *matrices,
                   int64_t rows, int64_t columns, int64_t batch);
/* Whether the pointer that the call got suits its type. */
bool is_aligned(const Matrices *matrices);
/* Says so if a pointer in a table does not. */
bool has_misaligned_member(const char *function, const char *name, const Matrices *matrices, int64_t batch);

/* Says whether it is known to be 0. A vector has that length. */
bool list_factor(Operands *operands, const char *name, const Factor *factor, int64_t length, int64_t batch);
/* 1 for one that is absent, or a vector. */
double complex factor_value(const Factor *factor);
/* Multiplies by the value, or by the vector's elements for those rows. A factor of 32-bit integers wraps
 * around. */
void apply_factor(double *values, bool are_complex, const Factor *factor, Span span);
/* Drops the fractions, and all but the low bits. */
void wrap_integers(double *values, int64_t count, unsigned width);
void add_run(double *values, const double *terms, int64_t count);
/* Adds the factor times the matrix's elements. */
void add_weighted(double *values, const Factor *factor, const Matrices *matrices, Span span);

/* ---- A product that runs ---- */

/* The same product with every matrix transposed, as far as it has no epilogue (rules.c). */
Product turned(const Product *product);
bool rounds_to_tf32(const Product *product);
ArithmeticUnit product_unit(const Product *product);
Verdict submit_routine(cudaStream_t stream, Routine routine);

typedef void OpenblasGemm(const char *operation_a, const char *operation_b, const int *m, const int *n,
                          const int *k, const void *alpha, const void *a, const int *lda, const void *b,
                          const int *ldb, const void *beta, void *c, const int *ldc);
typedef void OpenblasGemv(const char *operation, const int *rows, const int *columns, const void *alpha,
                          const void *a, const int *lda, const void *x, const int *x_step, const void *beta,
                          void *y, const int *y_step);

typedef struct {
    Product product;
    const char *function;
    cudaDataType work_type; /* of what OpenBLAS multiplies, with these: */
    OpenblasGemm *gemm;
    OpenblasGemv *gemv;
    bool rounds_to_tf32;
    /* The first step sets the rest. */
    bool reads_inputs, reads_c;
    bool is_direct; /* OpenBLAS writes D itself */
    int64_t tile_rows, tile_columns, members_per_part;
    _Atomic uint32_t largest_d, largest_auxiliary; /* the bits of floats that are not negative */
} ProductRun;

/* A rectangle of D. */
typedef struct {
    int64_t member, row, column, rows, columns;
} Tile;

/* Whether OpenBLAS can take them as they are (tiles.c). */
bool suits_openblas(const ProductRun *run, const Matrices *matrices);
/* The scales as a matrix, with a column for each stretch of k. */
Matrices block_scale_matrix(BlockScales scales, int64_t lines, int64_t k);
/* Computes the same tile of several members. */
void compute_tiles(ProductRun *run, Tile first, int64_t member_count);

/* Makes a span of D from its sums of products (epilogue.c). */
void finish_span(ProductRun *run, double *sums, Span span);
void list_epilogue(const Product *product, Operands *operands);
/* The gradient of the bias is a step of its own. */
int64_t count_gradient_parts(const Product *product);
void sum_gradient(const Product *product, int64_t part);
void store_largest(const ProductRun *run);

#endif
