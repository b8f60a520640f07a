/* cuBLAS, on OpenBLAS. This header has what all of its functions share: the handle, the ways in which a call
 * ends, and factors. A handle belongs to the program, which may use it from any thread. */
#ifndef DRYWARP_API_BLAS_H
#define DRYWARP_API_BLAS_H

#include "api/library/library.h"
#include "api/openblas/openblas.h"

#include <cublas_api.h>

struct cublasContext {
    uint64_t seal; /* tells a live handle from other memory */
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasAtomicsMode_t atomics_mode;
    cublasMath_t math_mode;
    cublasEmulationStrategy_t emulation_strategy;
    int multiprocessor_target;
};

/* ---- How calls end (calls.c). `function` is the export's name; all strings last for ever. ---- */

/* Tells the tools, and gives the status back. */
cublasStatus_t blas_fail(const char *function, cublasStatus_t status, const char *cause);
/* Fails unless the handle is alive. */
cublasStatus_t blas_check_handle(const char *function, cublasHandle_t handle);
cublasStatus_t blas_check_value(const char *function, bool is_valid);
/* Prints BLAS's line about an illegal value, and fails. `routine` is printed as it is, such as "SGEMM ". */
cublasStatus_t blas_illegal(const char *function, const char *routine, int parameter, const char *cause);
/* Says that drywarp lacks the feature, and fails. */
cublasStatus_t blas_decline(const char *function, const char *feature);
/* Opens OpenBLAS, or fails. */
cublasStatus_t blas_open(const char *function);
/* Queues the routine in the handle's stream. */
cublasStatus_t blas_submit(cublasHandle_t handle, Routine routine);

/* Defines the two exports for a handle's setting. The file has a `check(function, handle, is_valid)`. */
#define BLAS_MODE(Handle, setter, getter, Type, name, field, is_valid)                                       \
    cublasStatus_t setter(Handle handle, Type name) {                                                        \
        cublasStatus_t status = check(__func__, handle, is_valid);                                           \
        if (!status)                                                                                         \
            handle->field = name;                                                                            \
        return status;                                                                                       \
    }                                                                                                        \
    cublasStatus_t getter(Handle handle, Type *name) {                                                       \
        cublasStatus_t status = check(__func__, handle, name);                                               \
        if (!status)                                                                                         \
            *name = handle->field;                                                                           \
        return status;                                                                                       \
    }

/* ---- Operands (calls.c) ---- */

/* A factor such as alpha: a copy in host pointer mode, and else its address on the device. */
typedef struct {
    _Alignas(8) unsigned char bytes[40];
    const void *device;
    size_t size;
} BlasScalar;

/* The pointer is not NULL. */
BlasScalar blas_scalar(cublasHandle_t handle, const void *pointer, size_t size);
/* Lists it if it is on the device. Gives its value, or NULL if that may not be read now. */
const void *blas_list_scalar(Operands *operands, const char *name, const BlasScalar *scalar);
/* For a routine that runs. */
const void *blas_scalar_value(const BlasScalar *scalar);

/* A matrix in columns; `leading` counts elements. */
static inline Operand blas_matrix(const char *name, OperandUse use, const void *address, size_t element_size,
                                  size_t rows, size_t columns, size_t leading) {
    return (Operand){name, use, (uintptr_t)address, rows * element_size, columns, 1, leading * element_size};
}

#endif
