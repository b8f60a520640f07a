/* Which options, sizes and steps are illegal, and how NVIDIA's library says so. */
#include "api/blas/operation.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum {
    QUIET = 1,        /* it prints nothing */
    ZERO_LEADING = 2, /* an empty matrix may have a leading dimension of 0 */
    ONLY_LDA = 4,     /* it checks nothing else, and that only unless the matrix is empty */
    BACKWARDS = 8,    /* it checks the last parameter first, and prints negative numbers */
    NEEDS_K = 16,     /* k = 0 is not supported */
    WIDE = 32,        /* a space always follows its title */
};

/* Most functions print their name in capitals, filled up to six letters, and the number of the first
 * parameter that is wrong. These do not. */
typedef struct {
    const char *name;  /* a pattern, as in the shell */
    const char *title; /* ? is the letter of the type */
    unsigned habits;
    uint8_t parameters[9]; /* in the order of their numbers, if that is not the function's */
} Manner;

static const Manner manners[] = {
    {"*gemv*", NULL, QUIET | ZERO_LEADING | ONLY_LDA},
    {"?symv*", NULL, QUIET | ZERO_LEADING},
    {"?hemv*", NULL, QUIET | ZERO_LEADING},
    {"???r2_*", NULL, WIDE},
    {"?tpttr", NULL, WIDE},
    {"?trttp", NULL, WIDE},
    {"[SC]trmm*", "?TRMM"},
    {"Ssyrkx*", "SSYRK "},
    {"CsyrkEx*", "CSYRK "},
    {"CherkEx*", "CHERK "},
    {"Csyrk3mEx*", "CSYRK3M ", NEEDS_K},
    {"Cherk3mEx*", "CHERK ", NEEDS_K},
    {"?trsmBatched*", "?BATCHED TRSM "},
    {"?getrf*", "?BATCHED_GETRF ", ZERO_LEADING | BACKWARDS},
    {"?getri*", "?BATCHED_GETRI ", ZERO_LEADING | BACKWARDS},
    {"?matinv*", "?BATCHED_MATINV ", ZERO_LEADING | BACKWARDS},
    {"?getrs*",
     NULL,
     QUIET,
     {PARAMETER(trans), PARAMETER(n), PARAMETER(k), PARAMETER(A), PARAMETER(lda), PARAMETER(pivots),
      PARAMETER(B), PARAMETER(ldb)}},
    {"?geqrf*", NULL, QUIET},
    {"?gels*",
     NULL,
     QUIET,
     {PARAMETER(m), PARAMETER(k), PARAMETER(n), PARAMETER(A), PARAMETER(lda), PARAMETER(C), PARAMETER(ldc),
      PARAMETER(batch)}},
    {"*"},
};

static const char *short_name(const BlasCall *call) {
    return call->function->name + strlen("cublas");
}

static const Manner *manner_of(const BlasCall *call) {
    const Manner *manner = manners;
    while (fnmatch(manner->name, short_name(call), 0))
        manner++;
    return manner;
}

bool blas_is_empty(const BlasCall *call) {
    const BlasArguments *given = &call->given;
    return given->n <= 0 || (blas_takes(call, PARAMETER(m)) && given->m <= 0) ||
           (call->function->operation->traits & NEEDS_INCREMENT && given->incx <= 0);
}

static const char *objection_to_leading(const BlasCall *call, BlasSlot slot, unsigned habits) {
    static const char *const causes[] = {"lda is too small", "ldb is too small", "ldc is too small"};
    const BlasArray *array = &call->arrays[slot];
    int64_t leading = call->words[blas_slots[slot].step];
    bool is_enough = array->storage == STORED_BAND
                         ? leading > array->above && leading - array->above > array->below
                         : leading >= array->rows && (leading > 0 || habits & ZERO_LEADING);
    return is_enough ? NULL : causes[slot];
}

static const char *objection(const BlasCall *call, size_t parameter, unsigned habits) {
    int64_t value = call->words[parameter];
    if (habits & ONLY_LDA && (parameter != PARAMETER(lda) || blas_is_empty(call)))
        return NULL;
    switch (parameter) {
    case PARAMETER(trans):
    case PARAMETER(transb): return value > CUBLAS_OP_C ? "an operation is not N, T or C" : NULL;
    case PARAMETER(uplo): return value > CUBLAS_FILL_MODE_UPPER ? "uplo is neither lower nor upper" : NULL;
    case PARAMETER(diag): return value > CUBLAS_DIAG_UNIT ? "diag is neither unit nor non-unit" : NULL;
    case PARAMETER(side): return value > CUBLAS_SIDE_RIGHT ? "side is neither left nor right" : NULL;
    case PARAMETER(m):
    case PARAMETER(n):
    case PARAMETER(k):
    case PARAMETER(kl):
    case PARAMETER(ku):
    case PARAMETER(batch): return value < 0 ? "a size is negative" : NULL;
    case PARAMETER(lda): return objection_to_leading(call, ARRAY_A, habits);
    case PARAMETER(ldb): return objection_to_leading(call, ARRAY_B, habits);
    case PARAMETER(ldc): return objection_to_leading(call, ARRAY_C, habits);
    case PARAMETER(incx):
    case PARAMETER(incy): return !value && call->function->operation->level == 2 ? "an increment is 0" : NULL;
    default: return NULL;
    }
}

static cublasStatus_t complain(const BlasCall *call, const Manner *manner, int number, const char *cause) {
    if (call->given.host_info)
        *(int *)call->given.host_info = -number;
    if (manner->habits & QUIET)
        return blas_fail(call->function->name, CUBLAS_STATUS_INVALID_VALUE, cause);
    char title[32];
    const char *name = short_name(call);
    if (manner->title)
        snprintf(title, sizeof title, "%c%s", name[0], manner->title + 1);
    else
        snprintf(title, sizeof title, "%-6.*s%s", (int)strcspn(name, "_"), name,
                 manner->habits & WIDE ? " " : "");
    for (char *letter = title; *letter; letter++)
        *letter = toupper(*letter);
    return blas_illegal(call->function->name, title, manner->habits & BACKWARDS ? -number : number, cause);
}

/* Parameters that name types have no number. */
static cublasStatus_t check_in_manner(const BlasCall *call, const Manner *manner) {
    const uint8_t *parameters = manner->parameters[0] ? manner->parameters : call->function->parameters;
    const char *blamed_cause = NULL;
    int number = 0, blamed = 0;
    for (; *parameters; parameters++) {
        number += *parameters < PARAMETER(a_type) || *parameters > PARAMETER(execution_type);
        const char *cause = objection(call, *parameters, manner->habits);
        if (cause && (!blamed || manner->habits & BACKWARDS))
            blamed = number, blamed_cause = cause;
    }
    if (blamed)
        return complain(call, manner, blamed, blamed_cause);
    if (manner->habits & NEEDS_K && !call->given.k && call->given.n)
        return blas_fail(call->function->name, CUBLAS_STATUS_NOT_SUPPORTED, "k is 0");
    return CUBLAS_STATUS_SUCCESS;
}

/* Most calls are good in any manner, and need not look theirs up. */
cublasStatus_t blas_check_values(const BlasCall *call) {
    if (call->function->operation->level == 1)
        return CUBLAS_STATUS_SUCCESS;
    if (call->given.host_info)
        *(int *)call->given.host_info = 0;
    for (const uint8_t *each = call->function->parameters; *each; each++)
        if (objection(call, *each, 0) || (*each == PARAMETER(k) && !call->given.k))
            return check_in_manner(call, manner_of(call));
    return CUBLAS_STATUS_SUCCESS;
}
