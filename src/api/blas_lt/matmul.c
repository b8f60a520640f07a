/* cublasLtMatmul: from descriptors to a Product, by the rules that NVIDIA's library has on an H100. */
#include "api/blas_lt/lt.h"

Verdict lt_check_types(cublasComputeType_t compute_type, cudaDataType scale_type,
                       const cudaDataType types[4]) {
    const ProductTypes *row = product_types(FROM_LT, compute_type, types[0], types[1], types[3]);
    if (!row)
        return unsupported("cuBLASLt has no product of these types");
    bool has_8_bit_floats = is_8_bit_float(row->d);
    if (types[2] != row->c && !(has_8_bit_floats && types[2] == CUDA_R_16BF))
        return (has_8_bit_floats ? unsupported : invalid)("the type of C does not go with that of D");
    return scale_type == row->factor ? (Verdict){0}
                                     : invalid("the scale type does not go with the other types");
}

static Verdict check_sizes(const LtOperand *a, const LtOperand *b, const LtOperand *c, const LtOperand *d) {
    if (a->columns != b->rows)
        return invalid("the columns of op(A) and the rows of op(B) differ in number");
    if (a->rows != d->rows || b->columns != d->columns || c->rows != d->rows || c->columns != d->columns)
        return invalid("C or D does not have the size of the product");
    if (a->batch != d->batch || b->batch != d->batch || c->batch != d->batch)
        return invalid("the layouts differ in their batch counts");
    if (c->matrices.is_transposed != d->matrices.is_transposed)
        return invalid("C and D differ in their order");
    return (Verdict){0};
}

static Verdict check_modes(const LtMatmul *matmul, const Product *product) {
    if (matmul->operation_c != CUBLAS_OP_N || matmul->fill_mode != CUBLAS_FILL_MODE_FULL)
        return unsupported("TRANSC and FILL_MODE must keep their defaults");
    if (matmul->emulation)
        return lt_decline("CUBLASLT_MATMUL_DESC_EMULATION_DESCRIPTOR");
    /* NVIDIA's kernels conjugate only as they transpose. */
    if ((product->a.is_conjugated && product->a.is_transposed == product->d.is_transposed) ||
        (product->b.is_conjugated && product->b.is_transposed == product->d.is_transposed))
        return unsupported("a conjugated matrix must have the order of D");
    bool takes_vector = matmul->pointer_mode == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST &&
                        product->d.type == CUDA_R_8I;
    if (matmul->pointer_mode > CUBLASLT_POINTER_MODE_DEVICE && !takes_vector)
        return unsupported("these types have no such pointer mode");
    if (takes_vector && product->d.is_transposed)
        return lt_decline("a vector of factors with D in CUBLASLT_ORDER_ROW");
    return (Verdict){0};
}

Verdict lt_describe_product(cublasLtMatmulDesc_t operation, const cublasLtMatrixLayout_t layouts[4],
                            Product *product) {
    const LtMatmul *matmul = (const LtMatmul *)operation;
    if (!matmul)
        return invalid("the descriptor is NULL");
    LtOperand a, b, c, d;
    REQUIRE(lt_read_layout(layouts[0], matmul->operation_a, false, &a));
    REQUIRE(lt_read_layout(layouts[1], matmul->operation_b, false, &b));
    REQUIRE(lt_read_layout(layouts[2] ? layouts[2] : layouts[3], CUBLAS_OP_N, true, &c));
    REQUIRE(lt_read_layout(layouts[3], CUBLAS_OP_N, false, &d));
    REQUIRE(check_sizes(&a, &b, &c, &d));
    *product = (Product){d.rows,     d.columns,  a.columns,
                         d.batch,    a.matrices, b.matrices,
                         c.matrices, d.matrices, .compute_type = matmul->compute_type};
    REQUIRE(
        lt_check_types(matmul->compute_type, matmul->scale_type,
                       (cudaDataType[]){product->a.type, product->b.type, product->c.type, product->d.type}));
    REQUIRE(check_modes(matmul, product));
    REQUIRE(lt_describe_epilogue(matmul, product));
    return product_check_layout(product);
}

static Verdict take_factors(const LtMatmul *matmul, const void *alpha, const void *beta, Product *product) {
    if (!alpha || !beta)
        return invalid("alpha or beta is NULL");
    product->alpha = factor_at(alpha, matmul->scale_type, matmul->pointer_mode != CUBLASLT_POINTER_MODE_HOST);
    product->beta = factor_at(beta, matmul->scale_type, matmul->pointer_mode == CUBLASLT_POINTER_MODE_DEVICE);
    if (matmul->pointer_mode > CUBLASLT_POINTER_MODE_DEVICE) {
        product->alpha.kind = FACTOR_VECTOR;
        product->alpha.place.stride = matmul->alpha_stride;
    }
    return (Verdict){0};
}

/* The heuristic does not need these pointers yet. */
static Verdict check_pointers(const LtMatmul *matmul, const Product *product) {
    const Matrices *c = &product->c, *d = &product->d;
    if (c->address == d->address &&
        (c->type != d->type || c->leading != d->leading || (product->batch > 1 && c->stride != d->stride)))
        return invalid("C and D are one matrix, but their layouts differ");
    if (product->epilogue.bias_use && !matmul->bias)
        return invalid("the epilogue needs BIAS_POINTER");
    if (matmul->epilogue & EPILOGUE_AUXILIARY && !matmul->auxiliary)
        return unsupported("the epilogue needs EPILOGUE_AUX_POINTER");
    return (Verdict){0};
}

static Verdict multiply(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                        const cublasLtMatrixLayout_t layouts[4], const void *const addresses[4],
                        const void *alpha, const void *beta, cudaStream_t stream) {
    Product product;
    REQUIRE(lt_check_handle(handle));
    REQUIRE(lt_describe_product(operation, layouts, &product));
    product.a.address = addresses[0];
    product.b.address = addresses[1];
    product.c.address = addresses[2];
    product.d.address = addresses[3];
    REQUIRE(take_factors((const LtMatmul *)operation, alpha, beta, &product));
    REQUIRE(check_pointers((const LtMatmul *)operation, &product));
    if (!product.m || !product.n || !product.batch)
        return (Verdict){CUBLAS_STATUS_EXECUTION_FAILED, "D is empty"};
    return product_submit("cublasLtMatmul", stream, &product);
}

/* All algorithms are the same, and need no workspace. */
cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void *alpha,
                              const void *A, cublasLtMatrixLayout_t a_layout, const void *B,
                              cublasLtMatrixLayout_t b_layout, const void *beta, const void *C,
                              cublasLtMatrixLayout_t c_layout, void *D, cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t *algorithm, void *workspace, size_t workspace_size,
                              cudaStream_t stream) {
    (void)algorithm, (void)workspace, (void)workspace_size;
    return lt_end(__func__, multiply(handle, operation,
                                     (cublasLtMatrixLayout_t[]){a_layout, b_layout, c_layout, d_layout},
                                     (const void *[]){A, B, C, D}, alpha, beta, stream));
}
