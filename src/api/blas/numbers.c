/* Single numbers of any type. */
#include "api/blas/operation.h"

#include <complex.h>
#include <math.h>

__extension__ typedef _Float16 Half;

bool blas_is_complex(cudaDataType type) {
    return blas_real_type(type) != type;
}

cudaDataType blas_real_type(cudaDataType type) {
    switch (type) {
    case CUDA_C_16F: return CUDA_R_16F;
    case CUDA_C_16BF: return CUDA_R_16BF;
    case CUDA_C_32F: return CUDA_R_32F;
    case CUDA_C_64F: return CUDA_R_64F;
    default: return type;
    }
}

cudaDataType blas_arithmetic_type(cudaDataType type) {
    return blas_real_type(type) == CUDA_R_64F ? type : blas_is_complex(type) ? CUDA_C_32F : CUDA_R_32F;
}

size_t blas_size(cudaDataType type) {
    cudaDataType real = blas_real_type(type);
    size_t size = real == CUDA_R_64F ? 8 : real == CUDA_R_16F || real == CUDA_R_16BF ? 2 : 4;
    return real == type ? size : 2 * size;
}

typedef union {
    float value;
    uint32_t bits;
} Single;

static double load_real(cudaDataType type, const void *array, int64_t index) {
    switch (type) {
    case CUDA_R_64F: return ((const double *)array)[index];
    case CUDA_R_16F: return ((const Half *)array)[index];
    case CUDA_R_16BF: return (Single){.bits = (uint32_t)((const uint16_t *)array)[index] << 16}.value;
    default: return ((const float *)array)[index];
    }
}

static void store_real(cudaDataType type, void *array, int64_t index, double value) {
    uint32_t bits = (Single){value}.bits;
    switch (type) {
    case CUDA_R_64F: ((double *)array)[index] = value; break;
    case CUDA_R_16F: ((Half *)array)[index] = (float)value; break;
    case CUDA_R_16BF:
        ((uint16_t *)array)[index] = isnan(value) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
        break;
    default: ((float *)array)[index] = value;
    }
}

Number blas_load(cudaDataType type, const void *array, int64_t index) {
    cudaDataType real = blas_real_type(type);
    if (real == type)
        return load_real(type, array, index);
    return __builtin_complex(load_real(real, array, 2 * index), load_real(real, array, 2 * index + 1));
}

void blas_store(cudaDataType type, void *array, int64_t index, Number value) {
    cudaDataType real = blas_real_type(type);
    store_real(real, array, real == type ? index : 2 * index, creal(value));
    if (real != type)
        store_real(real, array, 2 * index + 1, cimag(value));
}

BlasElement blas_number(cudaDataType type, Number value) {
    BlasElement element = {0};
    blas_store(type, &element, 0, value);
    return element;
}
