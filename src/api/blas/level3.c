/* Level 3, other than general products. A piece is a panel of the output. */
#include "api/blas/operation.h"

#include <complex.h>
#include <stdlib.h>

enum { COMMON = KEEPS_NANS | NEEDS_TARGET };

/* ---- A square A on one side of B ---- */

static void describe_sided(BlasCall *call, BlasRole b_role, BlasRole c_role) {
    const BlasArguments *given = &call->given;
    bool is_left = given->side == CUBLAS_SIDE_LEFT;
    int64_t order = is_left ? given->m : given->n;
    call->arrays[ARRAY_A] = blas_triangle(call, ROLE_FACTOR, order);
    call->arrays[ARRAY_B] = blas_general(b_role, given->m, given->n);
    call->arrays[ARRAY_C] = blas_general(c_role, given->m, given->n);
    call->products = (double)given->m * given->n * order / (blas_takes(call, PARAMETER(diag)) ? 2 : 1);
    call->extent = is_left ? given->n : given->m;
}

static void describe_multiplication(BlasCall *call) {
    describe_sided(call, ROLE_FACTOR, ROLE_TARGET);
}

static void describe_solution(BlasCall *call) {
    describe_sided(call, ROLE_SOLVED, ROLE_NONE);
}

static void keep_panel(BlasPiece *piece) {
    BlasCall *call = &piece->call;
    bool is_left = call->given.side == CUBLAS_SIDE_LEFT;
    for (BlasSlot slot = ARRAY_B; slot <= ARRAY_C && call->arrays[slot].role; slot++)
        (is_left ? blas_keep_columns : blas_keep_rows)(call, slot, piece->first, piece->count);
    *(is_left ? &call->given.n : &call->given.m) = piece->count;
}

static void run_sided(BlasPiece *piece) {
    keep_panel(piece);
    blas_forward(piece);
}

/* BLAS's works in place, and ignores the last two arguments. */
static void run_trmm(BlasPiece *piece) {
    keep_panel(piece);
    BlasArguments *given = &piece->call.given;
    blas_copy_array(&piece->call, ARRAY_B, ARRAY_C);
    given->B = given->C;
    given->ldb = given->ldc;
    blas_forward(piece);
}

const BlasOperation blas_symm = {3, "?symm", {0}, describe_multiplication, run_sided, COMMON};
const BlasOperation blas_hemm = {3, "?hemm", {0}, describe_multiplication, run_sided, COMMON};
const BlasOperation blas_trmm = {
    3, "?trmm", {0}, describe_multiplication, run_trmm, COMMON | NEEDS_FACTORS | OVERWRITES};
const BlasOperation blas_trsm = {3, "?trsm", {0}, describe_solution, run_sided, OVERWRITES};
const BlasOperation blas_trsmBatched = {
    3, "?trsm", {0}, describe_solution, run_sided, OVERWRITES | TAKES_ARRAYS};

/* ---- Updates of a triangle of C: a block on the diagonal, and a general product for the rest of its columns
 * ---- */

static void describe_update(BlasCall *call) {
    const BlasArguments *given = &call->given;
    call->arrays[ARRAY_A] = blas_before(given->trans, ROLE_FACTOR, given->n, given->k);
    if (blas_takes(call, PARAMETER(B)))
        call->arrays[ARRAY_B] = call->arrays[ARRAY_A];
    call->arrays[ARRAY_C] = blas_triangle(call, ROLE_TARGET, given->n);
    call->products = (double)given->n * (given->n + 1) / 2 * given->k;
    call->extent = given->n;
}

static void describe_double_update(BlasCall *call) {
    describe_update(call);
    call->products *= 2;
}

/* Where a row of op(A) or op(B) starts. */
static char *factor_row(const BlasCall *call, BlasSlot slot, int64_t row) {
    return call->given.trans == CUBLAS_OP_N ? blas_element(call, slot, row, 0)
                                            : blas_element(call, slot, 0, row);
}

/* Some rows of the piece's columns, and the place for them. */
typedef struct {
    int64_t first, count;
    void *place;
    int64_t leading;
} Rows;

static void multiply(const BlasPiece *piece, Rows rows, Number alpha, BlasSlot left, BlasSlot right,
                     Number beta) {
    const BlasCall *call = &piece->call;
    const char *flipped = call->arrays[ARRAY_C].has_real_diagonal ? "C" : "T";
    bool is_plain = call->given.trans == CUBLAS_OP_N;
    if (rows.count)
        OPENBLAS_CALL(call->helpers[0], is_plain ? "N" : flipped, is_plain ? flipped : "N", INT(rows.count),
                      INT(piece->count), INT(call->given.k), NUMBER(call, alpha),
                      factor_row(call, left, rows.first), INT(call->words[blas_slots[left].step]),
                      factor_row(call, right, piece->first), INT(call->words[blas_slots[right].step]),
                      NUMBER(call, beta), rows.place, INT(rows.leading));
}

static Rows rows_off_diagonal(const BlasPiece *piece) {
    const BlasArguments *given = &piece->call.given;
    bool is_lower = given->uplo == CUBLAS_FILL_MODE_LOWER;
    int64_t first = is_lower ? piece->first + piece->count : 0;
    return (Rows){first, is_lower ? given->n - first : piece->first,
                  blas_element(&piece->call, ARRAY_C, first, piece->first), given->ldc};
}

static void update_diagonal_block(BlasPiece *piece) {
    BlasCall *call = &piece->call;
    call->given.A = factor_row(call, ARRAY_A, piece->first);
    if (call->arrays[ARRAY_B].role)
        call->given.B = factor_row(call, ARRAY_B, piece->first);
    call->given.C = blas_element(call, ARRAY_C, piece->first, piece->first);
    call->given.n = piece->count;
    if (call->given.trans != CUBLAS_OP_N)
        call->given.trans = call->arrays[ARRAY_C].has_real_diagonal ? CUBLAS_OP_C : CUBLAS_OP_T;
    blas_forward(piece);
}

static void run_update(BlasPiece *piece) {
    multiply(piece, rows_off_diagonal(piece), piece->alpha, ARRAY_A, ARRAY_A, piece->beta);
    update_diagonal_block(piece);
}

static void run_double_update(BlasPiece *piece) {
    Rows rows = rows_off_diagonal(piece);
    multiply(piece, rows, piece->alpha, ARRAY_A, ARRAY_B, piece->beta);
    multiply(piece, rows, piece->call.arrays[ARRAY_C].has_real_diagonal ? conj(piece->alpha) : piece->alpha,
             ARRAY_B, ARRAY_A, 1);
    update_diagonal_block(piece);
}

/* BLAS has no such update. The block on the diagonal is computed in full, in a copy that stands in for B. */
static void run_mixed_update(BlasPiece *piece) {
    multiply(piece, rows_off_diagonal(piece), piece->alpha, ARRAY_A, ARRAY_B, piece->beta);
    BlasCall block = piece->call;
    int64_t order = piece->count;
    block.given.C = blas_element(&block, ARRAY_C, piece->first, piece->first);
    block.arrays[ARRAY_C].rows = block.arrays[ARRAY_C].columns = order;
    block.arrays[ARRAY_B] = block.arrays[ARRAY_C];
    block.given.B = heap_allocate(order * order * blas_size(block.type));
    block.given.ldb = order;
    if (piece->beta != 0)
        blas_copy_array(&block, ARRAY_C, ARRAY_B);
    multiply(piece, (Rows){piece->first, order, block.given.B, order}, piece->alpha, ARRAY_A, ARRAY_B,
             piece->beta);
    if (block.arrays[ARRAY_C].has_real_diagonal)
        blas_scale_array(&block, ARRAY_B, 1);
    blas_copy_array(&block, ARRAY_B, ARRAY_C);
    free(block.given.B);
}

const BlasOperation blas_syrk = {3, "?syrk", {"?gemm"}, describe_update, run_update, COMMON};
const BlasOperation blas_herk = {
    3, "?herk", {"?gemm"}, describe_update, run_update, COMMON | HERMITIAN | REAL_ALPHA | REAL_BETA};
const BlasOperation blas_syr2k = {
    3, "?syr2k", {"?gemm"}, describe_double_update, run_double_update, COMMON | NEEDS_FACTORS};
const BlasOperation blas_her2k = {3,
                                  "?her2k",
                                  {"?gemm"},
                                  describe_double_update,
                                  run_double_update,
                                  COMMON | NEEDS_FACTORS | HERMITIAN | REAL_BETA};
const BlasOperation blas_syrkx = {3, NULL, {"?gemm"}, describe_update, run_mixed_update, COMMON};
const BlasOperation blas_herkx = {
    3, NULL, {"?gemm"}, describe_update, run_mixed_update, COMMON | HERMITIAN | REAL_BETA};
