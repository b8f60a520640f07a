/* Copies of vectors and matrices between the host and the device. A vector is a matrix with one row. */
#include "api/blas/blas.h"

typedef struct {
    bool is_vector;
    int64_t rows, columns, element_size;
    const void *from;
    int64_t from_step;
    void *to;
    int64_t to_step;
} Transfer;

/* Without a stream, it waits. */
static cublasStatus_t transfer(const char *function, Transfer what, const cudaStream_t *stream) {
    if (what.is_vector && what.columns < 0)
        return blas_fail(function, CUBLAS_STATUS_MAPPING_ERROR, "n is negative");
    if (what.rows < 0 || what.columns < 0 || what.element_size <= 0 || what.from_step <= 0 ||
        what.to_step <= 0)
        return blas_fail(function, CUBLAS_STATUS_INVALID_VALUE,
                         "a size is negative, or a step is not positive");
    if (!what.rows || !what.columns)
        return CUBLAS_STATUS_SUCCESS;
    size_t size = what.element_size, width = what.rows * size, height = what.columns;
    size_t to_pitch = what.to_step * size, from_pitch = what.from_step * size;
    if (to_pitch == width && from_pitch == width) {
        to_pitch = from_pitch = width *= height;
        height = 1;
    }
    cudaError_t error =
        stream ? cudaMemcpy2DAsync(what.to, to_pitch, what.from, from_pitch, width, height, cudaMemcpyDefault,
                                   *stream)
               : cudaMemcpy2D(what.to, to_pitch, what.from, from_pitch, width, height, cudaMemcpyDefault);
    return error ? blas_fail(function, CUBLAS_STATUS_MAPPING_ERROR, cudaGetErrorString(error))
                 : CUBLAS_STATUS_SUCCESS;
}

#define ENDS(Index) Index size, const void *from, Index from_step, void *to, Index to_step
#define TRANSFER(is_vector, rows, stream)                                                                    \
    {                                                                                                        \
        return transfer(__func__, (Transfer){is_vector, rows, columns, size, from, from_step, to, to_step},  \
                        stream);                                                                             \
    }
#define TRANSFERS(way, bits, Index)                                                                          \
    cublasStatus_t way##Vector##bits(Index columns, ENDS(Index)) TRANSFER(true, 1, NULL)                     \
        cublasStatus_t way##VectorAsync##bits(Index columns, ENDS(Index), cudaStream_t stream)               \
            TRANSFER(true, 1, &stream)                                                                       \
                cublasStatus_t way##Matrix##bits(Index rows, Index columns, ENDS(Index))                     \
                    TRANSFER(false, rows, NULL) cublasStatus_t way##MatrixAsync##bits(                       \
                        Index rows, Index columns, ENDS(Index), cudaStream_t stream)                         \
                        TRANSFER(false, rows, &stream)

TRANSFERS(cublasSet, , int)
TRANSFERS(cublasGet, , int)
TRANSFERS(cublasSet, _64, int64_t)
TRANSFERS(cublasGet, _64, int64_t)
