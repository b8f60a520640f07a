/* From cuBLAS's arguments to those of BLAS. */
#include "api/blas/operation.h"

void *blas_find(const char *pattern, cudaDataType type) {
    if (!pattern)
        return NULL;
    bool is_complex = blas_is_complex(type), is_double = blas_real_type(type) == CUDA_R_64F;
    char name[16] = {0}, *end = name;
    for (; *pattern; pattern++) {
        bool is_capital = *pattern >= 'A' && *pattern <= 'Z';
        if (*pattern == '?')
            *end++ = (is_complex ? "cz" : "sd")[is_double];
        else if (*pattern != '~' && !is_capital)
            *end++ = *pattern;
        else if (is_complex)
            *end++ = is_capital ? *pattern - 'A' + 'a' : "sd"[is_double];
    }
    *end = '_';
    return openblas_function(name);
}

const char *blas_option(const BlasCall *call, size_t parameter) {
    static const char *const letters[] = {
        [PARAMETER(trans)] = "NTCR", [PARAMETER(transb)] = "NTCR", [PARAMETER(uplo)] = "LU",
        [PARAMETER(diag)] = "NU",    [PARAMETER(side)] = "LR",
    };
    const char *letter = letters[parameter] + call->words[parameter];
    return blas_is_complex(call->type) ? letter : *letter == 'C' ? "T" : letter;
}

void blas_forward(BlasPiece *piece) {
    const BlasCall *call = &piece->call;
    const void *arguments[OPENBLAS_MOST_ARGUMENTS] = {0};
    int sizes[OPENBLAS_MOST_ARGUMENTS], count = 0;
    for (const uint8_t *each = call->function->parameters; *each; each++) {
        if (*each <= PARAMETER(side)) {
            arguments[count++] = blas_option(call, *each);
        } else if (*each <= PARAMETER(incy) && *each != PARAMETER(batch)) {
            sizes[count] = call->words[*each];
            arguments[count] = &sizes[count];
            count++;
        } else if (*each >= PARAMETER(A)) {
            arguments[count++] = (const void *)call->words[*each];
        }
    }
    openblas_call(call->routine, arguments);
}
