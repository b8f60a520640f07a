/* Level 2: matrices and vectors. Only general matrices are split among workers. */
#include "api/blas/operation.h"

/* A, or AP, in the storage that the function's parameters imply. */
static void describe_triangle(BlasCall *call, BlasRole role) {
    int64_t order = call->given.n;
    BlasArray array = blas_triangle(call, role, order);
    call->products = (double)order * order;
    if (blas_takes(call, PARAMETER(k))) {
        array.storage = STORED_BAND;
        *(array.above ? &array.above : &array.below) = call->given.k;
        call->products = order * (2.0 * call->given.k + 1);
    } else if (blas_takes(call, PARAMETER(AP))) {
        array.storage = STORED_PACKED;
    }
    call->arrays[array.storage == STORED_PACKED ? ARRAY_AP : ARRAY_A] = array;
}

/* ---- y = alpha A x + beta y ---- */

static bool is_transposed(const BlasCall *call) {
    return call->given.trans != CUBLAS_OP_N && call->given.trans != CUBLAS_OP_CONJG;
}

static void describe_rectangle(BlasCall *call) {
    const BlasArguments *given = &call->given;
    BlasArray applied = blas_before(is_transposed(call), ROLE_NONE, given->m, given->n);
    call->arrays[ARRAY_A] = blas_general(ROLE_FACTOR, given->m, given->n);
    call->arrays[ARRAY_X] = blas_vector(ROLE_FACTOR, applied.columns);
    call->arrays[ARRAY_Y] = blas_vector(ROLE_TARGET, applied.rows);
    call->products = (double)given->m * given->n;
    call->extent = applied.rows;
}

/* NVIDIA's gemv takes any operation that it does not know for T. */
static void describe_general_product(BlasCall *call) {
    if (call->given.trans > CUBLAS_OP_CONJG)
        call->given.trans = CUBLAS_OP_T;
    describe_rectangle(call);
}

static void describe_band_product(BlasCall *call) {
    describe_rectangle(call);
    BlasArray *band = &call->arrays[ARRAY_A];
    band->storage = STORED_BAND;
    band->below = call->given.kl;
    band->above = call->given.ku;
    call->products = band->columns * (1.0 + band->below + band->above);
    call->extent = 0;
}

static void describe_symmetric_product(BlasCall *call) {
    describe_triangle(call, ROLE_FACTOR);
    call->arrays[ARRAY_X] = blas_vector(ROLE_FACTOR, call->given.n);
    call->arrays[ARRAY_Y] = blas_vector(ROLE_TARGET, call->given.n);
}

/* Whether OpenBLAS's scaling by 0 clears a NaN depends on its version. */
static void run_product(BlasPiece *piece) {
    if (piece->beta == 0)
        blas_scale_array(&piece->call, ARRAY_Y, 0);
    blas_forward(piece);
}

static void run_general_product(BlasPiece *piece) {
    BlasCall *call = &piece->call;
    bool is_plain = !is_transposed(call);
    (is_plain ? blas_keep_rows : blas_keep_columns)(call, ARRAY_A, piece->first, piece->count);
    blas_keep_columns(call, ARRAY_Y, piece->first, piece->count);
    *(is_plain ? &call->given.m : &call->given.n) = piece->count;
    run_product(piece);
}

static cublasStatus_t check_batch(const BlasCall *call) {
    return call->given.batch < 0 ? blas_fail(call->function->name, CUBLAS_STATUS_EXECUTION_FAILED,
                                             "the batch count is negative")
                                 : CUBLAS_STATUS_SUCCESS;
}

#define GENERAL_PRODUCT(traits)                                                                              \
    {2,                                                                                                      \
     "?gemv",                                                                                                \
     {0},                                                                                                    \
     describe_general_product,                                                                               \
     run_general_product,                                                                                    \
     NEEDS_FACTORS | NEEDS_TARGET | (traits),                                                                \
     .check = check_batch}
#define SYMMETRIC_PRODUCT(name, traits)                                                                      \
    {2, "?" name, {0}, describe_symmetric_product, run_product, KEEPS_NANS | (traits)}
const BlasOperation blas_gemv = GENERAL_PRODUCT(0);
const BlasOperation blas_gemvBatched = GENERAL_PRODUCT(TAKES_ARRAYS);
const BlasOperation blas_gemvStridedBatched = GENERAL_PRODUCT(0);
const BlasOperation blas_gbmv = {2, "?gbmv", {0}, describe_band_product, run_product, KEEPS_NANS};
const BlasOperation blas_symv = SYMMETRIC_PRODUCT("symv", NEVER_SKIPS),
                    blas_hemv = SYMMETRIC_PRODUCT("hemv", NEVER_SKIPS);
const BlasOperation blas_sbmv = SYMMETRIC_PRODUCT("sbmv", 0), blas_hbmv = SYMMETRIC_PRODUCT("hbmv", 0);
const BlasOperation blas_spmv = SYMMETRIC_PRODUCT("spmv", 0), blas_hpmv = SYMMETRIC_PRODUCT("hpmv", 0);

/* ---- x = A x, or the solution of that ---- */

static void describe_triangular(BlasCall *call) {
    describe_triangle(call, ROLE_READ);
    call->arrays[ARRAY_X] = blas_vector(ROLE_UPDATED, call->given.n);
    call->products /= 2;
}

#define TRIANGULAR(name) {2, "?" name, {0}, describe_triangular, blas_forward}
const BlasOperation blas_trmv = TRIANGULAR("trmv"), blas_trsv = TRIANGULAR("trsv");
const BlasOperation blas_tbmv = TRIANGULAR("tbmv"), blas_tbsv = TRIANGULAR("tbsv");
const BlasOperation blas_tpmv = TRIANGULAR("tpmv"), blas_tpsv = TRIANGULAR("tpsv");

/* ---- A += alpha x y' ---- */

static void describe_general_update(BlasCall *call) {
    call->arrays[ARRAY_X] = blas_vector(ROLE_FACTOR, call->given.m);
    call->arrays[ARRAY_Y] = blas_vector(ROLE_FACTOR, call->given.n);
    call->arrays[ARRAY_A] = blas_general(ROLE_TARGET, call->given.m, call->given.n);
    call->products = (double)call->given.m * call->given.n;
    call->extent = call->given.n;
}

static void run_general_update(BlasPiece *piece) {
    blas_keep_columns(&piece->call, ARRAY_A, piece->first, piece->count);
    blas_keep_columns(&piece->call, ARRAY_Y, piece->first, piece->count);
    piece->call.given.n = piece->count;
    blas_forward(piece);
}

static void describe_symmetric_update(BlasCall *call) {
    describe_triangle(call, ROLE_TARGET);
    call->arrays[ARRAY_X] = blas_vector(ROLE_FACTOR, call->given.n);
    if (blas_takes(call, PARAMETER(y)))
        call->arrays[ARRAY_Y] = call->arrays[ARRAY_X];
    else
        call->products /= 2;
}

#define GENERAL_UPDATE(name) {2, "?" name, {0}, describe_general_update, run_general_update}
#define SYMMETRIC_UPDATE(name, traits) {2, "?" name, {0}, describe_symmetric_update, blas_forward, traits}
const BlasOperation blas_ger = GENERAL_UPDATE("ger");
const BlasOperation blas_geru = GENERAL_UPDATE("geru"), blas_gerc = GENERAL_UPDATE("gerc");
const BlasOperation blas_syr = SYMMETRIC_UPDATE("syr", KEEPS_NANS),
                    blas_her = SYMMETRIC_UPDATE("her", REAL_ALPHA);
const BlasOperation blas_spr = SYMMETRIC_UPDATE("spr", KEEPS_NANS),
                    blas_hpr = SYMMETRIC_UPDATE("hpr", REAL_ALPHA);
const BlasOperation blas_syr2 = SYMMETRIC_UPDATE("syr2", KEEPS_NANS | STRAIGHTENS),
                    blas_her2 = SYMMETRIC_UPDATE("her2", 0);
const BlasOperation blas_spr2 = SYMMETRIC_UPDATE("spr2", KEEPS_NANS), blas_hpr2 = SYMMETRIC_UPDATE("hpr2", 0);
