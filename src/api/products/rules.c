/* Which products NVIDIA's libraries take on an H100, and in which arithmetic they compute them. */
#include "api/products/internal.h"

/* ---- Types ---- */

#define ROW(compute, factor, a, b, c, d, callers)                                                            \
    {CUBLAS_COMPUTE_##compute, CUDA_##factor, CUDA_##a, CUDA_##b, CUDA_##c, CUDA_##d, callers}
#define PLAIN(compute, factor, in, out, callers) ROW(compute, factor, in, in, out, out, callers)
#define EIGHT_BITS(a, b, c, d) ROW(32F, R_32F, R_8F_##a, R_8F_##b, c, d, FROM_LT)
#define TO_WIDE(a, b)                                                                                        \
    EIGHT_BITS(a, b, R_16F, R_16F), EIGHT_BITS(a, b, R_16BF, R_16BF), EIGHT_BITS(a, b, R_32F, R_32F)

enum { SINGLES = FROM_GEMM | FROM_LT, ALL = SINGLES | FROM_GROUPS };

/* Where D has 8 bits, C may also be of bf16. */
static const ProductTypes rows[] = {
    PLAIN(32F, R_32F, R_32F, R_32F, ALL),
    PLAIN(32F, R_32F, R_16F, R_16F, ALL),
    PLAIN(32F, R_32F, R_16BF, R_16BF, ALL),
    PLAIN(64F, R_64F, R_64F, R_64F, ALL),
    PLAIN(16F, R_16F, R_16F, R_16F, SINGLES),
    PLAIN(32F, R_32F, R_16F, R_32F, SINGLES),
    PLAIN(32F, R_32F, R_16BF, R_32F, SINGLES),
    PLAIN(32F, R_32F, R_8I, R_32F, SINGLES),
    PLAIN(32F, C_32F, C_32F, C_32F, SINGLES),
    PLAIN(32F, C_32F, C_8I, C_32F, SINGLES),
    PLAIN(64F, C_64F, C_64F, C_64F, SINGLES),
    PLAIN(32I, R_32I, R_8I, R_32I, SINGLES),
    PLAIN(32I, R_32F, R_8I, R_8I, FROM_LT),
    TO_WIDE(E4M3, E4M3),
    TO_WIDE(E4M3, E5M2),
    TO_WIDE(E5M2, E4M3),
    EIGHT_BITS(E4M3, E4M3, R_16F, R_8F_E4M3),
    EIGHT_BITS(E4M3, E5M2, R_16F, R_8F_E4M3),
    EIGHT_BITS(E5M2, E4M3, R_16F, R_8F_E4M3),
    EIGHT_BITS(E4M3, E5M2, R_16F, R_8F_E5M2),
    EIGHT_BITS(E5M2, E4M3, R_16F, R_8F_E5M2),
};

bool is_8_bit_float(cudaDataType type) {
    return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2;
}

static bool is_fast(cublasComputeType_t compute) {
    return compute == CUBLAS_COMPUTE_32F_FAST_16F || compute == CUBLAS_COMPUTE_32F_FAST_16BF ||
           compute == CUBLAS_COMPUTE_32F_FAST_TF32;
}

static bool is_pedantic(cublasComputeType_t compute) {
    return compute == CUBLAS_COMPUTE_16F_PEDANTIC || compute == CUBLAS_COMPUTE_32F_PEDANTIC ||
           compute == CUBLAS_COMPUTE_64F_PEDANTIC || compute == CUBLAS_COMPUTE_32I_PEDANTIC;
}

/* Emulation only allows another way to the same precision. */
static cublasComputeType_t plain_form(cublasComputeType_t compute) {
    if (is_fast(compute) || compute == CUBLAS_COMPUTE_32F_EMULATED_16BFX9)
        return CUBLAS_COMPUTE_32F;
    return compute == CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT ? CUBLAS_COMPUTE_64F
                                                             : compute - is_pedantic(compute);
}

static bool takes_form(const ProductTypes *row, unsigned caller, cublasComputeType_t compute) {
    if (compute == row->compute)
        return true;
    if (caller == FROM_GROUPS)
        return row->a == CUDA_R_32F &&
               (compute == CUBLAS_COMPUTE_32F_PEDANTIC || compute == CUBLAS_COMPUTE_32F_FAST_TF32);
    if (is_8_bit_float(row->a))
        return is_fast(compute) && row->a == row->b;
    return plain_form(compute) == row->compute;
}

const ProductTypes *product_types(unsigned caller, cublasComputeType_t compute, cudaDataType a,
                                  cudaDataType b, cudaDataType d) {
    for (const ProductTypes *row = rows; row < rows + COUNT_OF(rows); row++)
        if (row->callers & caller && row->a == a && row->b == b && row->d == d &&
            takes_form(row, caller, compute))
            return row;
    return NULL;
}

/* ---- Arithmetic ---- */

/* Every fast form ends up as tf32 there. Products with a vector do without the tensor cores. */
bool rounds_to_tf32(const Product *product) {
    return (product->a.type == CUDA_R_32F || product->a.type == CUDA_C_32F) &&
           is_fast(product->compute_type) && product->m > 1 && product->n > 1 && product->k > 1;
}

ArithmeticUnit product_unit(const Product *product) {
    cublasComputeType_t plain = plain_form(product->compute_type);
    if (plain == CUBLAS_COMPUTE_64F)
        return UNIT_F64;
    if (is_pedantic(product->compute_type))
        return UNIT_F32;
    if (plain == CUBLAS_COMPUTE_32I || is_8_bit_float(product->a.type))
        return UNIT_TENSOR_8;
    if (product->a.type == CUDA_R_16F || product->a.type == CUDA_R_16BF)
        return UNIT_TENSOR_16;
    return rounds_to_tf32(product) ? UNIT_TENSOR_32 : UNIT_F32;
}

/* ---- Layouts ---- */

Product turned(const Product *product) {
    Product result = *product;
    result.m = product->n;
    result.n = product->m;
    result.a = transposed(product->b);
    result.b = transposed(product->a);
    result.c = transposed(product->c);
    result.d = transposed(product->d);
    result.scales_a = product->scales_b;
    result.scales_b = product->scales_a;
    return result;
}

static bool starts_lines_at(const Matrices *matrices, size_t alignment) {
    return matrices->leading * element_size(matrices->type) % alignment == 0 &&
           (matrices->is_table || (uintptr_t)matrices->address % alignment == 0);
}

static bool has_whole_lines(const Matrices *matrices, int64_t length, size_t alignment) {
    return starts_lines_at(matrices, alignment) && length * element_size(matrices->type) % alignment == 0;
}

static Verdict check_integer_layout(const Product *product) {
    const Matrices *a = &product->a, *b = &product->b, *d = &product->d;
    if (!starts_lines_at(a, 4) || !starts_lines_at(b, 4))
        return unsupported("with 8-bit integers, A, B and their leading dimensions must be multiples of 4");
    if (d->type == CUDA_R_8I && !has_whole_lines(d, product->m, 4))
        return unsupported(
            "a result of 8-bit integers needs a multiple of 4 for its rows and leading dimension");
    if (b->is_transposed &&
        (product->m % 4 || d->leading % 4 || (a->is_transposed && (product->n % 4 || product->k % 4))))
        return unsupported("with 8-bit integers and a transposed B, the sizes must be multiples of 4");
    return (Verdict){0};
}

Verdict product_check_layout(const Product *given) {
    bool has_floats = is_8_bit_float(given->a.type);
    if (!has_floats && plain_form(given->compute_type) != CUBLAS_COMPUTE_32I)
        return (Verdict){0};
    Product product = given->d.is_transposed ? turned(given) : *given;
    if ((has_floats || product.d.type == CUDA_R_8I) && (!product.a.is_transposed || product.b.is_transposed))
        return unsupported("with these 8-bit types, A must be transposed and B must not be");
    if (!has_floats)
        return check_integer_layout(&product);
    if (!has_whole_lines(&product.a, product.k, 16) || !has_whole_lines(&product.b, product.k, 16) ||
        !has_whole_lines(&product.d, product.m, 16) || !starts_lines_at(&product.c, 16))
        return unsupported("with 8-bit floats, every column must start and end at a multiple of 16 bytes");
    return (Verdict){0};
}
