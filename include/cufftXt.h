/* cuFFT's extensions: plans for any type of number, for several GPUs, and with callbacks. */
#ifndef _CUFFTXT_H_ /* programs test for this name */
#define _CUFFTXT_H_

#include <cuda_runtime.h>
#include <cufft.h>

typedef enum cufftXtWorkAreaPolicy_t {
    CUFFT_WORKAREA_MINIMAL,
    CUFFT_WORKAREA_USER,
    CUFFT_WORKAREA_PERFORMANCE
} cufftXtWorkAreaPolicy;

#define DRYWARP_FFT_TYPED                                                                                    \
    int rank, long long *n, long long *inembed, long long istride, long long idist, cudaDataType itype,      \
        long long *onembed, long long ostride, long long odist, cudaDataType otype, long long batch,         \
        size_t *size, cudaDataType execution_type

/* ---- Arrays that are spread over several GPUs ---- */

#define MAX_CUDA_DESCRIPTOR_GPUS 64

typedef struct cudaXtDesc_t {
    int version, nGPUs, GPUs[MAX_CUDA_DESCRIPTOR_GPUS];
    void *data[MAX_CUDA_DESCRIPTOR_GPUS];
    size_t size[MAX_CUDA_DESCRIPTOR_GPUS];
    void *cudaXtState;
} cudaXtDesc;

typedef enum libFormat_t { LIB_FORMAT_CUFFT, LIB_FORMAT_UNDEFINED } libFormat;

typedef struct cudaLibXtDesc_t {
    int version;
    cudaXtDesc *descriptor;
    libFormat library;
    int subFormat;
    void *libDescriptor;
} cudaLibXtDesc;

typedef enum cufftXtSubFormat_t {
    CUFFT_XT_FORMAT_INPUT,
    CUFFT_XT_FORMAT_OUTPUT,
    CUFFT_XT_FORMAT_INPLACE,
    CUFFT_XT_FORMAT_INPLACE_SHUFFLED,
    CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED,
    CUFFT_XT_FORMAT_DISTRIBUTED_INPUT,
    CUFFT_XT_FORMAT_DISTRIBUTED_OUTPUT,
    CUFFT_FORMAT_UNDEFINED,
} cufftXtSubFormat;

typedef enum cufftXtCopyType_t {
    CUFFT_COPY_HOST_TO_DEVICE,
    CUFFT_COPY_DEVICE_TO_HOST,
    CUFFT_COPY_DEVICE_TO_DEVICE,
    CUFFT_COPY_UNDEFINED,
} cufftXtCopyType;

typedef enum cufftXtQueryType_t { CUFFT_QUERY_1D_FACTORS, CUFFT_QUERY_UNDEFINED } cufftXtQueryType;

typedef struct cufftXt1dFactors_t {
    long long size, stringCount, stringLength, substringLength, factor1, factor2;
    long long stringMask, substringMask, factor1Mask, factor2Mask;
    int stringShift, substringShift, factor1Shift, factor2Shift;
} cufftXt1dFactors;

/* ---- Device functions that load and store the elements ---- */

typedef enum cufftXtCallbackType_t {
    CUFFT_CB_LD_COMPLEX,
    CUFFT_CB_LD_COMPLEX_DOUBLE,
    CUFFT_CB_LD_REAL,
    CUFFT_CB_LD_REAL_DOUBLE,
    CUFFT_CB_ST_COMPLEX,
    CUFFT_CB_ST_COMPLEX_DOUBLE,
    CUFFT_CB_ST_REAL,
    CUFFT_CB_ST_REAL_DOUBLE,
    CUFFT_CB_UNDEFINED,
} cufftXtCallbackType;

#define DRYWARP_FFT_CALLBACKS(letter, Element)                                                               \
    typedef Element (*cufftCallbackLoad##letter)(void *, size_t, void *, void *);                            \
    typedef void (*cufftCallbackStore##letter)(void *, size_t, Element, void *, void *);                     \
    typedef Element (*cufftJITCallbackLoad##letter)(void *, unsigned long long, void *, void *);             \
    typedef void (*cufftJITCallbackStore##letter)(void *, unsigned long long, Element, void *, void *)
DRYWARP_FFT_CALLBACKS(R, cufftReal);
DRYWARP_FFT_CALLBACKS(C, cufftComplex);
DRYWARP_FFT_CALLBACKS(D, cufftDoubleReal);
DRYWARP_FFT_CALLBACKS(Z, cufftDoubleComplex);

#ifdef __cplusplus
extern "C" {
#endif

cufftResult cufftXtMakePlanMany(cufftHandle handle, DRYWARP_FFT_TYPED);
cufftResult cufftXtGetSizeMany(cufftHandle handle, DRYWARP_FFT_TYPED);
cufftResult cufftXtSetWorkAreaPolicy(cufftHandle handle, cufftXtWorkAreaPolicy policy, size_t *size);
cufftResult cufftXtExec(cufftHandle handle, void *idata, void *odata, int direction);

cufftResult cufftXtSetGPUs(cufftHandle handle, int count, int *devices);
cufftResult cufftXtSetWorkArea(cufftHandle handle, void **areas);
cufftResult cufftXtQueryPlan(cufftHandle handle, void *answer, cufftXtQueryType query);
cufftResult cufftXtMalloc(cufftHandle handle, cudaLibXtDesc **array, cufftXtSubFormat format);
cufftResult cufftXtFree(cudaLibXtDesc *array);
cufftResult cufftXtMemcpy(cufftHandle handle, void *to, void *from, cufftXtCopyType type);
cufftResult cufftXtExecDescriptor(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out, int direction);
cufftResult cufftXtExecDescriptorC2C(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out,
                                     int direction);
cufftResult cufftXtExecDescriptorZ2Z(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out,
                                     int direction);
cufftResult cufftXtExecDescriptorR2C(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out);
cufftResult cufftXtExecDescriptorD2Z(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out);
cufftResult cufftXtExecDescriptorC2R(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out);
cufftResult cufftXtExecDescriptorZ2D(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out);

/* These give CUFFT_NOT_SUPPORTED. */
cufftResult cufftXtSetCallback(cufftHandle handle, void **functions, cufftXtCallbackType type, void **data);
cufftResult cufftXtSetJITCallback(cufftHandle handle, const char *name, const void *image, size_t size,
                                  cufftXtCallbackType type, void **data);
cufftResult cufftXtSetCallbackSharedSize(cufftHandle handle, cufftXtCallbackType type, size_t size);
cufftResult cufftXtClearCallback(cufftHandle handle, cufftXtCallbackType type);

#ifdef __cplusplus
}
#endif

#endif
