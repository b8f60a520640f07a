/* LU and QR for batches of matrices, on the LAPACK within OpenBLAS. A piece is one member. */
#include "api/blas/operation.h"

#include <stdlib.h>

static void describe_square(BlasCall *call, BlasRole a_role, BlasRole pivots_role, double cubes) {
    const BlasArguments *given = &call->given;
    call->arrays[ARRAY_A] = blas_general(a_role, given->n, given->n);
    call->arrays[ARRAY_PIVOTS] = blas_general(given->pivots ? pivots_role : ROLE_NONE, given->n, 1);
    call->arrays[ARRAY_INFO] = blas_general(given->info ? ROLE_WRITTEN : ROLE_NONE, 1, 1);
    call->products = cubes * given->n * given->n * given->n;
}

/* From 1; 0 if there is none. */
static int first_zero_on_diagonal(const BlasCall *call) {
    for (int64_t index = 0; index < call->given.n; index++)
        if (blas_load(call->type, blas_element(call, ARRAY_A, index, index), 0) == 0)
            return index + 1;
    return 0;
}

static void give_info(const BlasCall *call) {
    if (call->given.info)
        *(int *)call->given.info = first_zero_on_diagonal(call);
}

/* ---- getrf ---- */

static void describe_getrf(BlasCall *call) {
    describe_square(call, ROLE_UPDATED, ROLE_WRITTEN, 1.0 / 3);
}

/* LAPACK always pivots. */
static void eliminate_in_order(const BlasCall *call) {
    for (int64_t index = 0, rest = call->given.n - 1; rest; index++, rest--) {
        Number pivot = blas_load(call->type, blas_element(call, ARRAY_A, index, index), 0);
        char *column = blas_element(call, ARRAY_A, index + 1, index);
        if (pivot != 0)
            OPENBLAS_CALL(call->helpers[0], INT(rest), NUMBER(call, 1 / pivot), column, INT(1));
        OPENBLAS_CALL(call->helpers[1], INT(rest), INT(rest), NUMBER(call, -1), column, INT(1),
                      blas_element(call, ARRAY_A, index, index + 1), INT(call->given.lda),
                      blas_element(call, ARRAY_A, index + 1, index + 1), INT(call->given.lda));
    }
}

static void factorize(const BlasCall *call, void *getrf) {
    const BlasArguments *given = &call->given;
    OPENBLAS_CALL(getrf, INT(given->n), INT(given->n), given->A, INT(given->lda), given->pivots, INT(0));
}

static void run_getrf(BlasPiece *piece) {
    if (piece->call.given.pivots)
        factorize(&piece->call, piece->call.routine);
    else
        eliminate_in_order(&piece->call);
    give_info(&piece->call);
}

const BlasOperation blas_getrfBatched = {0,         "?getrf",    {"?scal", "?gerU"}, describe_getrf,
                                         run_getrf, TAKES_ARRAYS};

/* ---- Solutions and inverses ---- */

/* LAPACK would swap with rows outside the matrix. */
static void solve(BlasPiece *piece, BlasSlot slot) {
    const BlasCall *call = &piece->call;
    const BlasArguments *given = &call->given;
    int *pivots = heap_allocate(given->n * sizeof *pivots);
    for (int index = 0; index < given->n; index++) {
        pivots[index] = given->pivots ? ((const int *)given->pivots)[index] : index + 1;
        if (pivots[index] < 1 || pivots[index] > given->n)
            piece->fault = "a pivot is not the number of a row";
    }
    if (!piece->fault)
        OPENBLAS_CALL(call->routine, blas_option(call, PARAMETER(trans)), INT(given->n),
                      INT(call->arrays[slot].columns), given->A, INT(given->lda), pivots,
                      blas_address(call, slot), INT(call->words[blas_slots[slot].step]), INT(0));
    free(pivots);
}

static void describe_getrs(BlasCall *call) {
    describe_square(call, ROLE_READ, ROLE_READ, 0);
    call->arrays[ARRAY_B] = blas_general(ROLE_UPDATED, call->given.n, call->given.k);
    call->products = (double)call->given.n * call->given.n * call->given.k;
}

static cublasStatus_t check_getrs(const BlasCall *call) {
    if (call->given.batch <= 0 && call->given.k)
        return blas_fail(call->function->name, CUBLAS_STATUS_EXECUTION_FAILED,
                         "the batch count is not positive");
    return CUBLAS_STATUS_SUCCESS;
}

static void run_getrs(BlasPiece *piece) {
    solve(piece, ARRAY_B);
}

static void describe_inverse(BlasCall *call) {
    describe_square(call, ROLE_READ, ROLE_READ, 1);
    call->arrays[ARRAY_C] = blas_general(ROLE_WRITTEN, call->given.n, call->given.n);
}

static void run_getri(BlasPiece *piece) {
    const BlasCall *call = &piece->call;
    give_info(call);
    blas_scale_array(call, ARRAY_C, 0);
    for (int64_t index = 0; index < call->given.n; index++)
        blas_store(call->type, blas_element(call, ARRAY_C, index, index), 0, 1);
    solve(piece, ARRAY_C);
}

static cublasStatus_t check_matinv(const BlasCall *call) {
    return call->given.n > 32 ? blas_fail(call->function->name, CUBLAS_STATUS_INVALID_VALUE, "n is above 32")
                              : CUBLAS_STATUS_SUCCESS;
}

static void run_matinv(BlasPiece *piece) {
    BlasCall *call = &piece->call;
    BlasElement factors[32 * 32];
    int pivots[32];
    call->arrays[ARRAY_B] = call->arrays[ARRAY_A];
    call->given.B = (char *)factors;
    call->given.ldb = call->given.n;
    blas_copy_array(call, ARRAY_A, ARRAY_B);
    call->given.A = call->given.B;
    call->given.lda = call->given.ldb;
    call->given.pivots = (char *)pivots;
    factorize(call, call->helpers[0]);
    run_getri(piece);
}

const BlasOperation blas_getrsBatched = {
    0, "?getrs", {0}, describe_getrs, run_getrs, TAKES_ARRAYS, .check = check_getrs};
const BlasOperation blas_getriBatched = {0, "?getrs", {0}, describe_inverse, run_getri, TAKES_ARRAYS};
const BlasOperation blas_matinvBatched = {0,          "?getrs",     {"?getrf"},           describe_inverse,
                                          run_matinv, TAKES_ARRAYS, .check = check_matinv};

/* ---- QR, and least squares ---- */

static void describe_geqrf(BlasCall *call) {
    const BlasArguments *given = &call->given;
    int64_t least = given->m < given->n ? given->m : given->n;
    call->arrays[ARRAY_A] = blas_general(ROLE_UPDATED, given->m, given->n);
    call->arrays[ARRAY_X] = blas_general(ROLE_WRITTEN, least, 1);
    call->products = (double)given->m * given->n * least;
}

static void reflect(const BlasCall *call, void *geqr2, void *tau) {
    const BlasArguments *given = &call->given;
    void *work = heap_allocate(given->n * sizeof(BlasElement));
    OPENBLAS_CALL(geqr2, INT(given->m), INT(given->n), given->A, INT(given->lda), tau, work, INT(0));
    free(work);
}

static void run_geqrf(BlasPiece *piece) {
    reflect(&piece->call, piece->call.routine, piece->call.given.x);
}

static void describe_gels(BlasCall *call) {
    const BlasArguments *given = &call->given;
    describe_square(call, ROLE_UPDATED, ROLE_NONE, 0);
    call->arrays[ARRAY_A] = blas_general(ROLE_UPDATED, given->m, given->n);
    call->arrays[ARRAY_C] = blas_general(ROLE_UPDATED, given->m, given->k);
    call->products = (double)given->m * given->n * (given->n + 2.0 * given->k);
}

static cublasStatus_t check_gels(const BlasCall *call) {
    if (call->given.trans != CUBLAS_OP_N || call->given.m < call->given.n)
        return blas_fail(call->function->name, CUBLAS_STATUS_NOT_SUPPORTED,
                         "A is transposed, or has more columns than rows");
    return CUBLAS_STATUS_SUCCESS;
}

static void run_gels(BlasPiece *piece) {
    const BlasArguments *given = &piece->call.given;
    size_t room = 2 * given->n + given->k;
    void *work = heap_allocate(room * sizeof(BlasElement));
    if (!given->k) /* LAPACK would leave A alone */
        reflect(&piece->call, piece->call.helpers[0], work);
    else
        OPENBLAS_CALL(piece->call.routine, "N", INT(given->m), INT(given->n), INT(given->k), given->A,
                      INT(given->lda), given->C, INT(given->ldc), work, INT(room), INT(0));
    free(work);
    give_info(&piece->call);
}

const BlasOperation blas_geqrfBatched = {0, "?geqr2", {0}, describe_geqrf, run_geqrf, TAKES_ARRAYS};
const BlasOperation blas_gelsBatched = {0,        "?gels",      {"?geqr2"},         describe_gels,
                                        run_gels, TAKES_ARRAYS, .check = check_gels};
