/* cuBLAS's types and functions. Programs include <cublas_v2.h>. */
#ifndef CUBLAS_API_H_ /* programs test for this name */
#define CUBLAS_API_H_

#include <cuComplex.h>
#include <driver_types.h>
#include <drywarp/api/cublas_shapes.h>
#include <library_types.h>
#include <stdint.h>

#ifdef __cplusplus
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#else
typedef struct __half __half;
typedef struct __nv_bfloat16 __nv_bfloat16;
#endif

#define CUBLAS_VER_MAJOR 13
#define CUBLAS_VER_MINOR 1
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VER_BUILD 3
#define CUBLAS_VERSION 130100
#define CUBLASAPI
#define CUBLASWINAPI

typedef enum {
    CUBLAS_STATUS_SUCCESS = 0,
    CUBLAS_STATUS_NOT_INITIALIZED = 1,
    CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7,
    CUBLAS_STATUS_ARCH_MISMATCH = 8,
    CUBLAS_STATUS_MAPPING_ERROR = 11,
    CUBLAS_STATUS_EXECUTION_FAILED = 13,
    CUBLAS_STATUS_INTERNAL_ERROR = 14,
    CUBLAS_STATUS_NOT_SUPPORTED = 15,
    CUBLAS_STATUS_LICENSE_ERROR = 16,
} cublasStatus_t;

typedef enum { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_FULL } cublasFillMode_t;
typedef enum { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT } cublasDiagType_t;
typedef enum { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT } cublasSideMode_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef enum { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED } cublasAtomicsMode_t;

typedef enum {
    CUBLAS_OP_N,
    CUBLAS_OP_T,
    CUBLAS_OP_C,
    CUBLAS_OP_CONJG,
    CUBLAS_OP_HERMITAN = CUBLAS_OP_C,
} cublasOperation_t;

/* All algorithms are the same here. */
/* clang-format off */
typedef enum {
    CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_DFALT = -1,
    CUBLAS_GEMM_ALGO0, CUBLAS_GEMM_ALGO1, CUBLAS_GEMM_ALGO2, CUBLAS_GEMM_ALGO3,
    CUBLAS_GEMM_ALGO4, CUBLAS_GEMM_ALGO5, CUBLAS_GEMM_ALGO6, CUBLAS_GEMM_ALGO7,
    CUBLAS_GEMM_ALGO8, CUBLAS_GEMM_ALGO9, CUBLAS_GEMM_ALGO10, CUBLAS_GEMM_ALGO11,
    CUBLAS_GEMM_ALGO12, CUBLAS_GEMM_ALGO13, CUBLAS_GEMM_ALGO14, CUBLAS_GEMM_ALGO15,
    CUBLAS_GEMM_ALGO16, CUBLAS_GEMM_ALGO17, CUBLAS_GEMM_ALGO18, CUBLAS_GEMM_ALGO19,
    CUBLAS_GEMM_ALGO20, CUBLAS_GEMM_ALGO21, CUBLAS_GEMM_ALGO22, CUBLAS_GEMM_ALGO23,
    CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99, CUBLAS_GEMM_DFALT_TENSOR_OP = 99,
    CUBLAS_GEMM_ALGO0_TENSOR_OP, CUBLAS_GEMM_ALGO1_TENSOR_OP, CUBLAS_GEMM_ALGO2_TENSOR_OP,
    CUBLAS_GEMM_ALGO3_TENSOR_OP, CUBLAS_GEMM_ALGO4_TENSOR_OP, CUBLAS_GEMM_ALGO5_TENSOR_OP,
    CUBLAS_GEMM_ALGO6_TENSOR_OP, CUBLAS_GEMM_ALGO7_TENSOR_OP, CUBLAS_GEMM_ALGO8_TENSOR_OP,
    CUBLAS_GEMM_ALGO9_TENSOR_OP, CUBLAS_GEMM_ALGO10_TENSOR_OP, CUBLAS_GEMM_ALGO11_TENSOR_OP,
    CUBLAS_GEMM_ALGO12_TENSOR_OP, CUBLAS_GEMM_ALGO13_TENSOR_OP, CUBLAS_GEMM_ALGO14_TENSOR_OP,
    CUBLAS_GEMM_ALGO15_TENSOR_OP,
    CUBLAS_GEMM_AUTOTUNE = 999
} cublasGemmAlgo_t;
/* clang-format on */

/* The last may be added to any other. */
typedef enum {
    CUBLAS_DEFAULT_MATH = 0,
    CUBLAS_TENSOR_OP_MATH = 1,
    CUBLAS_PEDANTIC_MATH = 2,
    CUBLAS_TF32_TENSOR_OP_MATH = 3,
    CUBLAS_FP32_EMULATED_BF16X9_MATH = 4,
    CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH = 8,
    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16,
} cublasMath_t;

typedef enum {
    CUBLAS_COMPUTE_16F = 64,
    CUBLAS_COMPUTE_16F_PEDANTIC = 65,
    CUBLAS_COMPUTE_32F = 68,
    CUBLAS_COMPUTE_32F_PEDANTIC = 69,
    CUBLAS_COMPUTE_64F = 70,
    CUBLAS_COMPUTE_64F_PEDANTIC = 71,
    CUBLAS_COMPUTE_32I = 72,
    CUBLAS_COMPUTE_32I_PEDANTIC = 73,
    CUBLAS_COMPUTE_32F_FAST_16F = 74,
    CUBLAS_COMPUTE_32F_FAST_16BF = 75,
    CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
    CUBLAS_COMPUTE_32F_EMULATED_16BFX9 = 78,
    CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT = 79,
} cublasComputeType_t;

typedef enum {
    CUBLAS_EMULATION_STRATEGY_DEFAULT,
    CUBLAS_EMULATION_STRATEGY_PERFORMANT,
    CUBLAS_EMULATION_STRATEGY_EAGER,
} cublasEmulationStrategy_t;

typedef cudaDataType cublasDataType_t;
typedef struct cublasContext *cublasHandle_t;
typedef void (*cublasLogCallback)(const char *message);

#ifdef __cplusplus
extern "C" {
#endif

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle);
cublasStatus_t cublasDestroy_v2(cublasHandle_t handle);
cublasStatus_t cublasGetVersion_v2(cublasHandle_t handle, int *version);
cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value);
size_t cublasGetCudartVersion(void);
const char *cublasGetStatusName(cublasStatus_t status);
const char *cublasGetStatusString(cublasStatus_t status);
void cublasXerbla(const char *routine, int parameter);

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void *workspace, size_t size);
cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasGetStream_v2(cublasHandle_t handle, cudaStream_t *stream);
cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode);
cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t *mode);
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode);
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t *mode);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *mode);
cublasStatus_t cublasSetSmCountTarget(cublasHandle_t handle, int count);
cublasStatus_t cublasGetSmCountTarget(cublasHandle_t handle, int *count);
cublasStatus_t cublasSetEmulationStrategy(cublasHandle_t handle, cublasEmulationStrategy_t strategy);
cublasStatus_t cublasGetEmulationStrategy(cublasHandle_t handle, cublasEmulationStrategy_t *strategy);

cublasStatus_t cublasLoggerConfigure(int is_on, int to_stdout, int to_stderr, const char *file);
cublasStatus_t cublasSetLoggerCallback(cublasLogCallback callback);
cublasStatus_t cublasGetLoggerCallback(cublasLogCallback *callback);

/* Sizes, the size of an element, the source and its step, the destination and its step. */
#define DRYWARP_TRANSFERS(way, bits, I)                                                                      \
    cublasStatus_t way##Vector##bits(I, I, const void *, I, void *, I);                                      \
    cublasStatus_t way##VectorAsync##bits(I, I, const void *, I, void *, I, cudaStream_t);                   \
    cublasStatus_t way##Matrix##bits(I, I, I, const void *, I, void *, I);                                   \
    cublasStatus_t way##MatrixAsync##bits(I, I, I, const void *, I, void *, I, cudaStream_t);
DRYWARP_TRANSFERS(cublasSet, , int)
DRYWARP_TRANSFERS(cublasGet, , int)
DRYWARP_TRANSFERS(cublasSet, _64, int64_t)
DRYWARP_TRANSFERS(cublasGet, _64, int64_t)

#define DRYWARP_UNNAMED(Type, name) , Type
#define DRYWARP_BLAS_32(name, version, shape, operation, T, R)                                               \
    cublasStatus_t cublas##name##version(cublasHandle_t shape(DRYWARP_UNNAMED, int, T, R));
#define DRYWARP_BLAS(name, version, shape, operation, T, R)                                                  \
    DRYWARP_BLAS_32(name, version, shape, operation, T, R)                                                   \
    cublasStatus_t cublas##name##version##_64(cublasHandle_t shape(DRYWARP_UNNAMED, int64_t, T, R));
#include <drywarp/api/cublas_functions.def>
#include <drywarp/api/cublas_groups.def>
#include <drywarp/api/cublas_products.def>
#undef DRYWARP_BLAS
#undef DRYWARP_BLAS_32

#ifdef __cplusplus
}

/* Older programs name the type of the arithmetic with a cudaDataType. */
static inline cublasStatus_t cublasMigrateComputeType(cublasHandle_t handle, cudaDataType type,
                                                      cublasComputeType_t *compute_type) {
    cublasMath_t mode;
    if (cublasStatus_t status = cublasGetMathMode(handle, &mode))
        return status;
    int plain = type == CUDA_R_32F || type == CUDA_C_32F   ? CUBLAS_COMPUTE_32F
                : type == CUDA_R_64F || type == CUDA_C_64F ? CUBLAS_COMPUTE_64F
                : type == CUDA_R_16F                       ? CUBLAS_COMPUTE_16F
                : type == CUDA_R_32I                       ? CUBLAS_COMPUTE_32I
                                                           : 0;
    if (!plain)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    *compute_type = cublasComputeType_t(plain + (mode % 16 == CUBLAS_PEDANTIC_MATH));
    return CUBLAS_STATUS_SUCCESS;
}

#define DRYWARP_NAMED(Type, name) , Type _##name##_
#define DRYWARP_PASSED(Type, name) , _##name##_
#pragma push_macro("DRYWARP_COMPUTE")
#undef DRYWARP_COMPUTE
#define DRYWARP_COMPUTE(P)
#define DRYWARP_OLDER(name, shape)                                                                           \
    static inline cublasStatus_t name(cublasHandle_t handle shape(DRYWARP_NAMED, int, void, void),           \
                                      cudaDataType type, cublasGemmAlgo_t algorithm) {                       \
        cublasComputeType_t compute_type = CUBLAS_COMPUTE_32F;                                               \
        cublasStatus_t status = cublasMigrateComputeType(handle, type, &compute_type);                       \
        return status ? status                                                                               \
                      : name(handle shape(DRYWARP_PASSED, int, void, void), compute_type, algorithm);        \
    }
DRYWARP_OLDER(cublasGemmEx, DRYWARP_GEMM_EX)
DRYWARP_OLDER(cublasGemmBatchedEx, DRYWARP_GEMM_BATCHED_EX)
DRYWARP_OLDER(cublasGemmStridedBatchedEx, DRYWARP_GEMM_STRIDED_EX)
#pragma pop_macro("DRYWARP_COMPUTE")
#endif

#endif
