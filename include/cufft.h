/* cuFFT: Fourier transforms in one to three dimensions. */
#ifndef _CUFFT_H_ /* programs test for this name */
#define _CUFFT_H_

#include <cuComplex.h>
#include <driver_types.h>
#include <library_types.h>
#include <stddef.h>

#define CUFFT_VER_MAJOR 12
#define CUFFT_VER_MINOR 0
#define CUFFT_VER_PATCH 0
#define CUFFT_VER_BUILD 61
#define CUFFT_VERSION 12000
#define CUFFTAPI

/* The sign of the exponent. */
#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1

typedef int cufftHandle;
#define CUFFT_PLAN_NULL (-1)

typedef float cufftReal;
typedef cuComplex cufftComplex;
typedef double cufftDoubleReal;
typedef cuDoubleComplex cufftDoubleComplex;

typedef enum cufftResult_t {
    CUFFT_SUCCESS,
    CUFFT_INVALID_PLAN,
    CUFFT_ALLOC_FAILED,
    CUFFT_INVALID_TYPE,
    CUFFT_INVALID_VALUE,
    CUFFT_INTERNAL_ERROR,
    CUFFT_EXEC_FAILED,
    CUFFT_SETUP_FAILED,
    CUFFT_INVALID_SIZE,
    CUFFT_UNALIGNED_DATA,
    CUFFT_INVALID_DEVICE = 11,
    CUFFT_NO_WORKSPACE = 13,
    CUFFT_NOT_IMPLEMENTED,
    CUFFT_NOT_SUPPORTED = 16,
    CUFFT_MISSING_DEPENDENCY,
    CUFFT_NVRTC_FAILURE,
    CUFFT_NVJITLINK_FAILURE,
    CUFFT_NVSHMEM_FAILURE,
} cufftResult;
#define MAX_CUFFT_ERROR 21

/* R and C are real and complex in single precision, D and Z in double. */
typedef enum cufftType_t {
    CUFFT_C2C = 41,
    CUFFT_R2C = 42,
    CUFFT_C2R = 44,
    CUFFT_Z2Z = 105,
    CUFFT_D2Z = 106,
    CUFFT_Z2D = 108,
} cufftType;

typedef enum cufftProperty_t {
    NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT = 1,
    NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS,
} cufftProperty;

typedef enum cufftCompatibility_t { CUFFT_COMPATIBILITY_FFTW_PADDING = 1 } cufftCompatibility;
#define CUFFT_COMPATIBILITY_DEFAULT CUFFT_COMPATIBILITY_FFTW_PADDING

/* The four ways to describe a problem. Each can be planned, or asked for the size of its work area. */
#define DRYWARP_FFT_1D int nx, cufftType type, int batch
#define DRYWARP_FFT_2D int nx, int ny, cufftType type
#define DRYWARP_FFT_3D int nx, int ny, int nz, cufftType type
#define DRYWARP_FFT_MANY(Count)                                                                              \
    int rank, Count *n, Count *inembed, Count istride, Count idist, Count *onembed, Count ostride,           \
        Count odist, cufftType type, Count batch

#ifdef __cplusplus
extern "C" {
#endif

cufftResult cufftGetVersion(int *version);
cufftResult cufftGetProperty(libraryPropertyType type, int *value);

/* A plan in one step. */
cufftResult cufftPlan1d(cufftHandle *handle, DRYWARP_FFT_1D);
cufftResult cufftPlan2d(cufftHandle *handle, DRYWARP_FFT_2D);
cufftResult cufftPlan3d(cufftHandle *handle, DRYWARP_FFT_3D);
cufftResult cufftPlanMany(cufftHandle *handle, DRYWARP_FFT_MANY(int));
cufftResult cufftDestroy(cufftHandle handle);

/* A plan in two steps, between which it takes settings. */
cufftResult cufftCreate(cufftHandle *handle);
cufftResult cufftMakePlan1d(cufftHandle handle, DRYWARP_FFT_1D, size_t *size);
cufftResult cufftMakePlan2d(cufftHandle handle, DRYWARP_FFT_2D, size_t *size);
cufftResult cufftMakePlan3d(cufftHandle handle, DRYWARP_FFT_3D, size_t *size);
cufftResult cufftMakePlanMany(cufftHandle handle, DRYWARP_FFT_MANY(int), size_t *size);
cufftResult cufftMakePlanMany64(cufftHandle handle, DRYWARP_FFT_MANY(long long), size_t *size);

cufftResult cufftSetStream(cufftHandle handle, cudaStream_t stream);
cufftResult cufftGetPlanPropertyInt64(cufftHandle handle, cufftProperty property, long long *value);
cufftResult cufftSetPlanPropertyInt64(cufftHandle handle, cufftProperty property, long long value);
cufftResult cufftResetPlanProperty(cufftHandle handle, cufftProperty property);

/* Work areas. */
cufftResult cufftSetAutoAllocation(cufftHandle handle, int allocates);
cufftResult cufftSetWorkArea(cufftHandle handle, void *area);
cufftResult cufftGetSize(cufftHandle handle, size_t *size);
cufftResult cufftGetSize1d(cufftHandle handle, DRYWARP_FFT_1D, size_t *size);
cufftResult cufftGetSize2d(cufftHandle handle, DRYWARP_FFT_2D, size_t *size);
cufftResult cufftGetSize3d(cufftHandle handle, DRYWARP_FFT_3D, size_t *size);
cufftResult cufftGetSizeMany(cufftHandle handle, DRYWARP_FFT_MANY(int), size_t *size);
cufftResult cufftGetSizeMany64(cufftHandle handle, DRYWARP_FFT_MANY(long long), size_t *size);
cufftResult cufftEstimate1d(DRYWARP_FFT_1D, size_t *size);
cufftResult cufftEstimate2d(DRYWARP_FFT_2D, size_t *size);
cufftResult cufftEstimate3d(DRYWARP_FFT_3D, size_t *size);
cufftResult cufftEstimateMany(DRYWARP_FFT_MANY(int), size_t *size);

/* No transform scales its result. */
cufftResult cufftExecC2C(cufftHandle handle, cufftComplex *idata, cufftComplex *odata, int direction);
cufftResult cufftExecZ2Z(cufftHandle handle, cufftDoubleComplex *idata, cufftDoubleComplex *odata,
                         int direction);
cufftResult cufftExecR2C(cufftHandle handle, cufftReal *idata, cufftComplex *odata);
cufftResult cufftExecD2Z(cufftHandle handle, cufftDoubleReal *idata, cufftDoubleComplex *odata);
cufftResult cufftExecC2R(cufftHandle handle, cufftComplex *idata, cufftReal *odata);
cufftResult cufftExecZ2D(cufftHandle handle, cufftDoubleComplex *idata, cufftDoubleReal *odata);

#ifdef __cplusplus
}
#endif

#endif
