/* cuBLASXt. All devices share the same cores, so there is nothing to gain from tiles. A call copies its
 * matrices to the first device that was selected, calls its twin in cuBLAS, and copies the result back. */
#include "api/blas/blas.h"

#include <cublasXt.h>
#include <stdlib.h>

struct cublasXtContext {
    cublasHandle_t blas;
    bool has_selected;
    int device, block_size;
    cublasXtPinnedMemMode_t pinning;
};

/* ---- Handles ---- */

static cublasStatus_t check(const char *function, cublasXtHandle_t handle, bool is_valid) {
    return blas_check_value(function, handle && is_valid);
}

cublasStatus_t cublasXtCreate(cublasXtHandle_t *handle) {
    struct cublasXtContext made = {.block_size = 1024};
    cublasStatus_t status = blas_check_value(__func__, handle);
    if (status || (status = cublasCreate(&made.blas)))
        return status;
    *handle = heap_allocate(sizeof made);
    **handle = made;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasXtDestroy(cublasXtHandle_t handle) {
    cublasStatus_t status = check(__func__, handle, true);
    if (!status) {
        cublasDestroy(handle->blas);
        free(handle);
    }
    return status;
}

static bool are_devices(int count, const int *devices) {
    int limit = 0;
    if (count <= 0 || !devices || cudaGetDeviceCount(&limit))
        return false;
    for (int i = 0; i < count; i++)
        if (devices[i] < 0 || devices[i] >= limit)
            return false;
    return true;
}

cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t handle, int count, int *devices) {
    cublasStatus_t status = check(__func__, handle, count > 0 && devices);
    if (status)
        return status;
    if (handle->has_selected)
        return blas_fail(__func__, CUBLAS_STATUS_INVALID_VALUE, "a handle selects its devices only once");
    if (!are_devices(count, devices))
        return blas_fail(__func__, CUBLAS_STATUS_INTERNAL_ERROR, "there is no such device");
    handle->has_selected = true;
    handle->device = devices[0];
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasXtGetNumBoards(int count, int *devices, int *boards) {
    bool is_valid = boards && are_devices(count, devices);
    if (is_valid)
        *boards = count;
    return blas_check_value(__func__, is_valid);
}

cublasStatus_t cublasXtMaxBoards(int *boards) {
    return blas_check_value(__func__, boards && !cudaGetDeviceCount(boards));
}

BLAS_MODE(cublasXtHandle_t, cublasXtSetBlockDim, cublasXtGetBlockDim, int, size, block_size, size > 0)
BLAS_MODE(cublasXtHandle_t, cublasXtSetPinningMemMode, cublasXtGetPinningMemMode, cublasXtPinnedMemMode_t,
          mode, pinning, mode <= CUBLASXT_PINNING_ENABLED)

/* ---- Matrices ---- */

/* Every parameter of the functions. Those that one lacks are 0. */
typedef struct {
    int side, uplo, diag, trans, transa, transb;
    int64_t m, n, k, lda, ldb, ldc;
    const void *alpha, *beta, *A, *B, *C;
} Arguments;

typedef struct {
    const void **address; /* among the arguments */
    int64_t rows, columns, leading;
    void *original, *copy;
} Matrix;

static Matrix before(int trans, const void **address, int64_t rows, int64_t columns, int64_t leading) {
    return trans ? (Matrix){address, columns, rows, leading} : (Matrix){address, rows, columns, leading};
}

typedef struct {
    Matrix all[3];
    int output;
} Matrices;

static Matrices of_product(Arguments *given) {
    return (Matrices){{before(given->transa, &given->A, given->m, given->k, given->lda),
                       before(given->transb, &given->B, given->k, given->n, given->ldb),
                       {&given->C, given->m, given->n, given->ldc}},
                      2};
}

static Matrices of_update(Arguments *given) {
    return (Matrices){{before(given->trans, &given->A, given->n, given->k, given->lda),
                       before(given->trans, &given->B, given->n, given->k, given->ldb),
                       {&given->C, given->n, given->n, given->ldc}},
                      2};
}

static Matrices of_sided(Arguments *given) {
    int64_t order = given->side == CUBLAS_SIDE_LEFT ? given->m : given->n;
    return (Matrices){{{&given->A, order, order, given->lda},
                       {&given->B, given->m, given->n, given->ldb},
                       {&given->C, given->m, given->n, given->ldc}},
                      given->ldc ? 2 : 1};
}

static cudaError_t copy_matrix(void *to, const void *from, const Matrix *matrix, size_t size) {
    size_t pitch = matrix->leading * size;
    return cudaMemcpy2D(to, pitch, from, pitch, matrix->rows * size, matrix->columns, cudaMemcpyDefault);
}

/* Puts a copy in the matrix's place. One that is empty, or that the twin will refuse, stays. */
static cudaError_t bring(Matrix *matrix, size_t size) {
    if (!*matrix->address || matrix->rows <= 0 || matrix->columns <= 0)
        return cudaSuccess;
    size_t bytes;
    if (__builtin_mul_overflow(matrix->leading, matrix->columns, &bytes) ||
        __builtin_mul_overflow(bytes, size, &bytes))
        return cudaErrorMemoryAllocation;
    cudaError_t error = cudaMalloc(&matrix->copy, bytes);
    if (error)
        return error;
    matrix->original = (void *)*matrix->address;
    *matrix->address = matrix->copy;
    return copy_matrix(matrix->copy, matrix->original, matrix, size);
}

/* ---- Calls ---- */

typedef struct {
    const char *name;
    size_t element_size;
    Matrices (*matrices_of)(Arguments *given);
    cublasStatus_t (*twin)(cublasHandle_t handle, const Arguments *given);
} Function;

static cublasStatus_t run(const Function *function, cublasXtHandle_t handle, Arguments given) {
    cublasStatus_t status = check(function->name, handle, true);
    if (status)
        return status;
    Matrices matrices = function->matrices_of(&given);
    for (const Matrix *each = matrices.all; each < matrices.all + COUNT_OF(matrices.all); each++)
        if (*each->address && each->leading < each->rows)
            return blas_fail(function->name, CUBLAS_STATUS_INVALID_VALUE, "a leading dimension is too small");
    int current = 0;
    cudaGetDevice(&current);
    cudaError_t error = cudaSetDevice(handle->device);
    for (size_t i = 0; i < COUNT_OF(matrices.all) && !error; i++)
        error = bring(&matrices.all[i], function->element_size);
    const Matrix *output = &matrices.all[matrices.output];
    if (!error && !(status = function->twin(handle->blas, &given)) && output->copy)
        error = copy_matrix(output->original, output->copy, output, function->element_size);
    for (size_t i = 0; i < COUNT_OF(matrices.all); i++)
        cudaFree(matrices.all[i].copy); /* which waits */
    cudaSetDevice(current);
    if (!error)
        return status;
    status = error == cudaErrorMemoryAllocation ? CUBLAS_STATUS_ALLOC_FAILED : CUBLAS_STATUS_MAPPING_ERROR;
    return blas_fail(function->name, status, cudaGetErrorString(error));
}

#define MATRICES_OF_DRYWARP_GEMM of_product
#define MATRICES_OF_DRYWARP_SYMM of_sided
#define MATRICES_OF_DRYWARP_TRMM of_sided
#define MATRICES_OF_DRYWARP_TRSM of_sided
#define MATRICES_OF_DRYWARP_SYRK of_update
#define MATRICES_OF_DRYWARP_HERK of_update
#define MATRICES_OF_DRYWARP_SYR2K of_update
#define MATRICES_OF_DRYWARP_HER2K of_update

#define DECLARED(Type, name) , Type name
#define PACKED(Type, name) .name = name,
#define UNPACKED(Type, name) , (Type)given->name
#define DRYWARP_XT(name, version, shape, operation, T, R)                                                    \
    static cublasStatus_t twin_of_##name(cublasHandle_t handle, const Arguments *given) {                    \
        return cublas##name##version##_64(handle shape(UNPACKED, int64_t, T, R));                            \
    }                                                                                                        \
    cublasStatus_t cublasXt##name(cublasXtHandle_t handle shape(DECLARED, size_t, T, R)) {                   \
        static const Function function = {__func__, sizeof(T), MATRICES_OF_##shape, twin_of_##name};         \
        return run(&function, handle, (Arguments){shape(PACKED, size_t, T, R)});                             \
    }
#include <drywarp/api/cublas_xt.def>
