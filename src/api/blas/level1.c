/* Level 1: vectors. Those of a piece have been cut to its stretch already. */
#include "api/blas/operation.h"

#include <complex.h>
#include <math.h>

static void describe_vectors(BlasCall *call, BlasRole x_role, BlasRole y_role) {
    const BlasArguments *given = &call->given;
    call->arrays[ARRAY_X] = blas_vector(x_role, given->n);
    call->arrays[ARRAY_Y] = blas_vector(blas_takes(call, PARAMETER(y)) ? y_role : ROLE_NONE, given->n);
    call->products = given->n;
    call->extent = given->n;
}

/* ---- Reductions ---- */

static void describe_reduction(BlasCall *call) {
    describe_vectors(call, ROLE_READ, ROLE_READ);
}

/* These give their result as a function does. Those with one vector ignore the other. */
#define RESULT(Type, call)                                                                                   \
    ((Type(*)(int *, void *, int *, void *, int *))(call)->routine)(                                         \
        INT((call)->given.n), (call)->given.x, INT((call)->given.incx), (call)->given.y,                     \
        INT((call)->given.incy))

static void run_sum(BlasPiece *piece) {
    const BlasCall *call = &piece->call;
    switch (call->function->operation->traits & REAL_RESULT ? blas_real_type(call->type) : call->type) {
    case CUDA_R_32F: piece->found.value = RESULT(float, call); break;
    case CUDA_R_64F: piece->found.value = RESULT(double, call); break;
    case CUDA_C_32F: piece->found.value = RESULT(float _Complex, call); break;
    default: piece->found.value = RESULT(Number, call);
    }
}

static void add(BlasPartial *total, BlasPartial next) {
    total->value += next.value;
}

static void add_squares(BlasPartial *total, BlasPartial next) {
    total->value = isunordered(creal(total->value), creal(next.value))
                       ? NAN
                       : hypot(creal(total->value), creal(next.value));
}

/* A NaN is found only if there is nothing else. */
static bool gives_way(const BlasPartial *total, BlasPartial next) {
    return !total->index || (isnan(creal(total->value)) && !isnan(creal(next.value)));
}

static void keep_larger(BlasPartial *total, BlasPartial next) {
    if (gives_way(total, next) || creal(next.value) > creal(total->value))
        *total = next;
}

static void keep_smaller(BlasPartial *total, BlasPartial next) {
    if (gives_way(total, next) || creal(next.value) < creal(total->value))
        *total = next;
}

/* What OpenBLAS makes of ties and NaNs depends on the CPU. Most elements fail the first test, which is cheap.
 */
static void run_search(BlasPiece *piece) {
    const BlasCall *call = &piece->call;
    void (*combine)(BlasPartial *, BlasPartial) = call->function->operation->combine;
    bool is_double = blas_real_type(call->type) == CUDA_R_64F, is_complex = blas_is_complex(call->type);
    const float *singles = (const float *)call->given.x;
    const double *doubles = (const double *)call->given.x;
    double sign = combine == keep_larger ? 1 : -1, best = NAN;
    for (int64_t index = 0, at = 0; index < piece->count; index++, at += call->given.incx << is_complex) {
        double size = is_double ? fabs(doubles[at]) + (is_complex ? fabs(doubles[at + 1]) : 0)
                                : fabsf(singles[at]) + (is_complex ? fabsf(singles[at + 1]) : 0);
        if (sign * size <= best)
            continue;
        combine(&piece->found, (BlasPartial){size, piece->first + index + 1});
        best = sign * creal(piece->found.value);
    }
}

const BlasOperation blas_nrm2 = {
    1, "~?nrm2", {0}, describe_reduction, run_sum, REAL_RESULT | NEEDS_INCREMENT, add_squares};
const BlasOperation blas_asum = {
    1, "~?asum", {0}, describe_reduction, run_sum, WIDE_SCALARS | REAL_RESULT | NEEDS_INCREMENT, add};
const BlasOperation blas_amax = {
    1, NULL, {0}, describe_reduction, run_search, INDEX_RESULT | NEEDS_INCREMENT, keep_larger};
const BlasOperation blas_amin = {
    1, NULL, {0}, describe_reduction, run_search, INDEX_RESULT | NEEDS_INCREMENT, keep_smaller};
const BlasOperation blas_dot = {1, "?dot", {0}, describe_reduction, run_sum, COPIES_RESULT, add};
const BlasOperation blas_dotu = {1, "?dotU", {0}, describe_reduction, run_sum, COPIES_RESULT, add};
const BlasOperation blas_dotc = {1, "?dotC", {0}, describe_reduction, run_sum, COPIES_RESULT, add};

/* ---- Element by element ---- */

static void describe_update(BlasCall *call) {
    describe_vectors(call, ROLE_UPDATED, ROLE_UPDATED);
}

static void describe_axpy(BlasCall *call) {
    describe_vectors(call, ROLE_FACTOR, ROLE_TARGET);
}

static void describe_copy(BlasCall *call) {
    describe_vectors(call, ROLE_COPIED, ROLE_WRITTEN);
}

/* A NaN stays one, where OpenBLAS would store 0. */
static void run_scal(BlasPiece *piece) {
    const BlasCall *call = &piece->call;
    if (piece->alpha != 0) {
        blas_forward(piece);
        return;
    }
    for (int64_t index = 0; index < piece->count; index++) {
        char *element = blas_element(call, ARRAY_X, 0, index);
        blas_store(call->type, element, 0, blas_load(call->type, element, 0) * 0);
    }
}

const BlasOperation blas_scal = {1, "?scal", {0}, describe_update, run_scal, NEEDS_INCREMENT | WIDE_SCALARS};
const BlasOperation blas_real_scal = {
    1, "?~scal", {0}, describe_update, run_scal, NEEDS_INCREMENT | REAL_ALPHA};
const BlasOperation blas_axpy = {1, "?axpy", {0}, describe_axpy, blas_forward, WIDE_SCALARS};
const BlasOperation blas_copy = {1, "?copy", {0}, describe_copy, blas_forward};
const BlasOperation blas_swap = {1, "?swap", {0}, describe_update, blas_forward};
const BlasOperation blas_rot = {1, "?rot", {0}, describe_update, blas_forward, REAL_ALPHA};
const BlasOperation blas_real_rot = {1, "?~rot", {0}, describe_update, blas_forward, REAL_ALPHA | REAL_BETA};
const BlasOperation blas_rotm = {1, "?rotm", {0}, describe_update, blas_forward};
