/* Batches of matrix products in any of CUDA's types, as routines: what cuBLAS's GEMMs and cuBLASLt share.
 *
 * OpenBLAS multiplies; we convert, divide the work and apply the epilogue. The caller has checked its
 * arguments. Any thread may call any of this. */
#ifndef DRYWARP_API_PRODUCTS_H
#define DRYWARP_API_PRODUCTS_H

#include "api/library/library.h"

#include <cublas_api.h>

/* One matrix on the device for each member of a batch. A vector is a single column. */
typedef struct {
    const void *address; /* NULL if there are none */
    cudaDataType type;
    int64_t leading, stride; /* in elements: from one line to the next, and from one member to the next */
    bool is_table;           /* the address is that of a pointer for each member */
    bool is_transposed;      /* its lines are rows, and not columns */
    bool is_conjugated;
} Matrices;

/* Alpha, beta or a scale. One that is all zeros is absent. */
typedef struct {
    enum { FACTOR_ABSENT, FACTOR_ON_HOST, FACTOR_ON_DEVICE, FACTOR_VECTOR } kind;
    Matrices place; /* on the host only its type counts */
    _Alignas(8) unsigned char bytes[16];
} Factor;

/* Copies it if it is on the host. */
Factor factor_at(const void *address, cudaDataType type, bool is_on_device);

typedef enum {
    ACTIVATION_NONE,
    ACTIVATION_RELU,
    ACTIVATION_GELU,
    ACTIVATION_RELU_GRADIENT,
    ACTIVATION_GELU_GRADIENT,
} Activation;

typedef enum { BIAS_NONE, BIAS_ADDED, BIAS_SUMS_D, BIAS_SUMS_A, BIAS_SUMS_B } BiasUse;

/* All zeros do nothing. */
typedef struct {
    Activation activation;
    BiasUse bias_use;
    Matrices bias;
    /* An activation stores its input here, and a gradient reads it. For ReLU these are bytes of 8 rows. */
    Matrices auxiliary;
    Factor scale_a, scale_b, scale_c, scale_d, scale_auxiliary;
    float *largest_d, *largest_auxiliary; /* get the largest magnitude, before scaling */
} Epilogue;

/* Floats that each scale 128 elements along k, in so many rows of A or columns of B. */
typedef struct {
    const float *address; /* NULL if there are none */
    enum { SCALED_LINE = 1, SCALED_BLOCK = 128 } lines;
} BlockScales;

/* D = alpha A B + beta C. A is m by k and B is k by n, however they lie in memory. */
typedef struct {
    int64_t m, n, k, batch;
    Matrices a, b, c, d;
    Factor alpha, beta;
    cublasComputeType_t compute_type;
    BlockScales scales_a, scales_b;
    Epilogue epilogue;
} Product;

/* How a call ends. The cause of a failure lasts for ever. */
typedef struct {
    cublasStatus_t status;
    const char *cause;
} Verdict;

static inline Verdict invalid(const char *cause) {
    return (Verdict){CUBLAS_STATUS_INVALID_VALUE, cause};
}

/* For what NVIDIA's library does not support either. */
static inline Verdict unsupported(const char *cause) {
    return (Verdict){CUBLAS_STATUS_NOT_SUPPORTED, cause};
}

/* Checks the addresses, and queues it under the function's name. */
Verdict product_submit(const char *function, cudaStream_t stream, const Product *product);

/* ---- Which products an H100 takes, and how it computes them (rules.c) ---- */

enum { FROM_GROUPS = 1, FROM_GEMM = 2, FROM_LT = 4 };

typedef struct {
    cublasComputeType_t compute; /* the plain one, which stands for its pedantic and fast forms too */
    cudaDataType factor, a, b, c, d;
    unsigned callers;
} ProductTypes;

/* NULL if that caller has no such product. */
const ProductTypes *product_types(unsigned caller, cublasComputeType_t compute, cudaDataType a,
                                  cudaDataType b, cudaDataType d);
/* Types of 8 bits are multiplied only in some orders and alignments. */
Verdict product_check_layout(const Product *given);
bool is_8_bit_float(cudaDataType type);

/* ---- C = alpha A + beta B, in other types and orders (sum.c) ---- */

typedef struct {
    int64_t rows, columns, batch;
    Matrices a, b, c;
    Factor alpha, beta;
} WeightedSum;

Verdict weighted_sum_submit(const char *function, cudaStream_t stream, const WeightedSum *sum);

/* ---- Types of numbers (numbers.c) ---- */

/* 0 for a type that we cannot convert. */
size_t element_size(cudaDataType type);
bool is_complex(cudaDataType type);

#endif
