/* Handles and their modes, versions, and the logger. */
#include "api/blas/blas.h"

#include <stdlib.h>

static const uint64_t SEAL = 0x73616c6275637764;

cublasStatus_t blas_check_handle(const char *function, cublasHandle_t handle) {
    if (handle && handle->seal == SEAL)
        return CUBLAS_STATUS_SUCCESS;
    return blas_fail(function, CUBLAS_STATUS_NOT_INITIALIZED,
                     "the handle was never created, or has been destroyed");
}

cublasStatus_t blas_check_value(const char *function, bool is_valid) {
    return is_valid ? CUBLAS_STATUS_SUCCESS
                    : blas_fail(function, CUBLAS_STATUS_INVALID_VALUE, "an argument is NULL or out of range");
}

static cublasStatus_t check(const char *function, cublasHandle_t handle, bool is_valid) {
    cublasStatus_t status = blas_check_handle(function, handle);
    return status ? status : blas_check_value(function, is_valid);
}

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle) {
    if (!handle)
        return blas_check_value(__func__, false);
    cudaError_t error = cudaFree(NULL);
    if (error)
        return blas_fail(__func__, CUBLAS_STATUS_NOT_INITIALIZED, cudaGetErrorString(error));
    *handle = heap_allocate(sizeof **handle);
    (*handle)->seal = SEAL;
    return CUBLAS_STATUS_SUCCESS;
}

/* NVIDIA's frees device memory here, and so waits for the device. Programs rely on that. */
cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
    cublasStatus_t status = blas_check_handle(__func__, handle);
    if (status)
        return status;
    cudaDeviceSynchronize();
    *(volatile uint64_t *)&handle->seal = 0;
    free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

/* ---- Modes ---- */

static int multiprocessor_count(void) {
    int device = 0, count = 0;
    if (!cudaGetDevice(&device))
        cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device);
    return count;
}

BLAS_MODE(cublasHandle_t, cublasSetStream_v2, cublasGetStream_v2, cudaStream_t, stream, stream, true)
BLAS_MODE(cublasHandle_t, cublasSetPointerMode_v2, cublasGetPointerMode_v2, cublasPointerMode_t, mode,
          pointer_mode, mode <= CUBLAS_POINTER_MODE_DEVICE)
BLAS_MODE(cublasHandle_t, cublasSetAtomicsMode, cublasGetAtomicsMode, cublasAtomicsMode_t, mode, atomics_mode,
          mode <= CUBLAS_ATOMICS_ALLOWED)
BLAS_MODE(cublasHandle_t, cublasSetMathMode, cublasGetMathMode, cublasMath_t, mode, math_mode,
          mode < 2 * CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)
BLAS_MODE(cublasHandle_t, cublasSetSmCountTarget, cublasGetSmCountTarget, int, count, multiprocessor_target,
          count >= 0 && count <= multiprocessor_count())
BLAS_MODE(cublasHandle_t, cublasSetEmulationStrategy, cublasGetEmulationStrategy, cublasEmulationStrategy_t,
          strategy, emulation_strategy, strategy <= CUBLAS_EMULATION_STRATEGY_EAGER)

/* Nothing here needs a workspace. */
cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void *workspace, size_t size) {
    (void)workspace, (void)size;
    return blas_check_handle(__func__, handle);
}

/* ---- Versions ---- */

static int version_number(void) {
    return library_major == 12 ? 120903 : CUBLAS_VERSION;
}

cublasStatus_t cublasGetVersion_v2(cublasHandle_t handle, int *version) {
    (void)handle;
    if (version)
        *version = version_number();
    return blas_check_value(__func__, version);
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value) {
    static const int units[] = {[MAJOR_VERSION] = 10000, [MINOR_VERSION] = 100, [PATCH_LEVEL] = 1};
    cublasStatus_t status = blas_check_value(__func__, value && type < COUNT_OF(units));
    if (!status)
        *value = version_number() / units[type] % 100;
    return status;
}

size_t cublasGetCudartVersion(void) {
    return library_major == 12 ? 12090 : 13000;
}

/* ---- The logger, which never has anything to say ---- */

static _Atomic cublasLogCallback log_callback;

cublasStatus_t cublasLoggerConfigure(int is_on, int to_stdout, int to_stderr, const char *file) {
    if (is_on && (to_stdout || to_stderr || file || log_callback))
        report_unsupported("cuBLAS's log");
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetLoggerCallback(cublasLogCallback callback) {
    if (callback)
        report_unsupported("cuBLAS's log");
    log_callback = callback;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetLoggerCallback(cublasLogCallback *callback) {
    if (callback)
        *callback = log_callback;
    return blas_check_value(__func__, callback);
}
