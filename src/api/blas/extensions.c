/* What cuBLAS adds to BLAS for single matrices: geam, dgmm, and packing. */
#include "api/blas/operation.h"

/* ---- geam: C = alpha op(A) + beta op(B) ---- */

static void describe_geam(BlasCall *call) {
    const BlasArguments *given = &call->given;
    call->arrays[ARRAY_A] = blas_before(given->trans, ROLE_FACTOR, given->m, given->n);
    call->arrays[ARRAY_B] = blas_before(given->transb, ROLE_SUMMAND, given->m, given->n);
    call->arrays[ARRAY_C] = blas_general(ROLE_WRITTEN, given->m, given->n);
    call->products = (double)given->m * given->n;
    call->extent = given->n;
}

static cublasStatus_t check_geam(const BlasCall *call) {
    const BlasArguments *given = &call->given;
    if ((given->C == given->A && (given->trans || given->lda != given->ldc)) ||
        (given->C == given->B && (given->transb || given->ldb != given->ldc)))
        return blas_fail(call->function->name, CUBLAS_STATUS_INVALID_VALUE,
                         "C is A or B, but that is transposed or has another leading dimension");
    return CUBLAS_STATUS_SUCCESS;
}

typedef struct {
    BlasSlot slot;
    size_t option;
    Number factor;
} Term;

static void assign_term(const BlasCall *call, Term term) {
    const BlasArray *array = &call->arrays[term.slot];
    const char *address = blas_address(call, term.slot);
    if (term.factor == 0 || (address == call->given.C && term.factor != 1))
        blas_scale_array(call, ARRAY_C, term.factor);
    else if (address != call->given.C)
        OPENBLAS_CALL(call->routine, "C", blas_option(call, term.option), INT(array->rows),
                      INT(array->columns), NUMBER(call, term.factor), address,
                      INT(call->words[blas_slots[term.slot].step]), call->given.C, INT(call->given.ldc));
}

static void add_term(const BlasCall *call, Term term) {
    int64_t trans = call->words[term.option];
    void *axpy = trans == CUBLAS_OP_C ? call->helpers[1] : call->helpers[0];
    for (int64_t column = 0; term.factor != 0 && column < call->arrays[ARRAY_C].columns; column++)
        OPENBLAS_CALL(axpy, INT(call->given.m), NUMBER(call, term.factor),
                      blas_element(call, term.slot, trans ? column : 0, trans ? 0 : column),
                      INT(trans ? call->words[blas_slots[term.slot].step] : 1),
                      blas_element(call, ARRAY_C, 0, column), INT(1));
}

/* A term that is C itself must come first. */
static void run_geam(BlasPiece *piece) {
    BlasCall *call = &piece->call;
    Term terms[] = {{ARRAY_A, PARAMETER(trans), piece->alpha}, {ARRAY_B, PARAMETER(transb), piece->beta}};
    bool is_b_first = piece->alpha == 0 || (piece->beta != 0 && call->given.B == call->given.C);
    if (is_b_first && call->given.A == call->given.C) {
        terms[1].factor += terms[0].factor;
        terms[0].factor = 0;
    }
    for (int i = 0; i < 2; i++)
        (call->words[terms[i].option] ? blas_keep_rows : blas_keep_columns)(call, terms[i].slot, piece->first,
                                                                            piece->count);
    blas_keep_columns(call, ARRAY_C, piece->first, piece->count);
    assign_term(call, terms[is_b_first]);
    add_term(call, terms[!is_b_first]);
}

const BlasOperation blas_geam = {0,        "?omatcopy",        {"?axpy", "?axpyC"}, describe_geam,
                                 run_geam, .check = check_geam};

/* ---- dgmm: C = diag(x) A, or A diag(x) ---- */

static void describe_dgmm(BlasCall *call) {
    const BlasArguments *given = &call->given;
    call->arrays[ARRAY_A] = blas_general(ROLE_READ, given->m, given->n);
    call->arrays[ARRAY_X] = blas_vector(ROLE_READ, given->side == CUBLAS_SIDE_LEFT ? given->m : given->n);
    call->arrays[ARRAY_C] = blas_general(ROLE_WRITTEN, given->m, given->n);
    call->products = (double)given->m * given->n;
    call->extent = given->n;
}

/* BLAS has no product of elements. */
static void run_dgmm(BlasPiece *piece) {
#define MULTIPLY(Type)                                                                                       \
    for (int64_t row = 0; row < rows; row++)                                                                 \
    ((Type *)c)[row] = ((const Type *)a)[row] * ((const Type *)x)[row * step]
    const BlasCall *call = &piece->call;
    bool is_left = call->given.side == CUBLAS_SIDE_LEFT;
    int64_t rows = call->given.m, step = is_left ? call->given.incx : 0;
    for (int64_t column = piece->first; column < piece->first + piece->count; column++) {
        const void *a = blas_element(call, ARRAY_A, 0, column),
                   *x = blas_element(call, ARRAY_X, 0, is_left ? 0 : column);
        void *c = blas_element(call, ARRAY_C, 0, column);
        switch (call->type) {
        case CUDA_R_32F: MULTIPLY(float); break;
        case CUDA_R_64F: MULTIPLY(double); break;
        case CUDA_C_32F: MULTIPLY(float _Complex); break;
        default: MULTIPLY(Number);
        }
    }
}

const BlasOperation blas_dgmm = {0, .describe = describe_dgmm, .run = run_dgmm};

/* ---- Between a triangle and its packed form ---- */

static void describe_packing(BlasCall *call, BlasRole full, BlasRole packed) {
    call->arrays[ARRAY_A] = blas_triangle(call, full, call->given.n);
    call->arrays[ARRAY_AP] = blas_triangle(call, packed, call->given.n);
    call->arrays[ARRAY_AP].storage = STORED_PACKED;
}

static void describe_tpttr(BlasCall *call) {
    describe_packing(call, ROLE_WRITTEN, ROLE_COPIED);
}

static void describe_trttp(BlasCall *call) {
    describe_packing(call, ROLE_COPIED, ROLE_WRITTEN);
}

static void run_tpttr(BlasPiece *piece) {
    blas_copy_array(&piece->call, ARRAY_AP, ARRAY_A);
}

static void run_trttp(BlasPiece *piece) {
    blas_copy_array(&piece->call, ARRAY_A, ARRAY_AP);
}

const BlasOperation blas_tpttr = {0, .describe = describe_tpttr, .run = run_tpttr};
const BlasOperation blas_trttp = {0, .describe = describe_trttp, .run = run_trttp};
