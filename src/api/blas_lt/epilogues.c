/* A product's epilogue and scales, by the rules that NVIDIA's library has on an H100. */
#include "api/blas_lt/lt.h"

#define EPILOGUE(name, activation, bias) {CUBLASLT_EPILOGUE_##name, ACTIVATION_##activation, BIAS_##bias}
static const struct {
    cublasLtEpilogue_t code;
    Activation activation;
    BiasUse bias_use;
} epilogues[] = {
    EPILOGUE(DEFAULT, NONE, NONE),        EPILOGUE(BIAS, NONE, ADDED),
    EPILOGUE(RELU, RELU, NONE),           EPILOGUE(RELU_BIAS, RELU, ADDED),
    EPILOGUE(RELU_AUX, RELU, NONE),       EPILOGUE(RELU_AUX_BIAS, RELU, ADDED),
    EPILOGUE(GELU, GELU, NONE),           EPILOGUE(GELU_BIAS, GELU, ADDED),
    EPILOGUE(GELU_AUX, GELU, NONE),       EPILOGUE(GELU_AUX_BIAS, GELU, ADDED),
    EPILOGUE(DRELU, RELU_GRADIENT, NONE), EPILOGUE(DRELU_BGRAD, RELU_GRADIENT, SUMS_D),
    EPILOGUE(DGELU, GELU_GRADIENT, NONE), EPILOGUE(DGELU_BGRAD, GELU_GRADIENT, SUMS_D),
    EPILOGUE(BGRADA, NONE, SUMS_A),       EPILOGUE(BGRADB, NONE, SUMS_B),
};

static Verdict find_epilogue(cublasLtEpilogue_t code, Epilogue *epilogue) {
    for (size_t i = 0; i < COUNT_OF(epilogues); i++)
        if (epilogues[i].code == (code ? code : CUBLASLT_EPILOGUE_DEFAULT)) {
            *epilogue = (Epilogue){epilogues[i].activation, epilogues[i].bias_use};
            return (Verdict){0};
        }
    return lt_decline("an epilogue that cublasLtEpilogue_t does not name");
}

static Verdict check_epilogue(const LtMatmul *matmul, const Product *product) {
    Activation activation = product->epilogue.activation;
    BiasUse use = product->epilogue.bias_use;
    bool has_auxiliary = matmul->epilogue & EPILOGUE_AUXILIARY;
    if (!activation && !use)
        return (Verdict){0};
    if (is_complex(product->d.type) || product->d.type == CUDA_R_32I || product->d.is_table)
        return unsupported("complex numbers, 32-bit integers and arrays of pointers have no epilogues");
    if (product->d.is_transposed && (use || has_auxiliary))
        return unsupported("a bias or an auxiliary matrix needs D in CUBLASLT_ORDER_COL");
    if ((use == BIAS_SUMS_A && (product->a.is_transposed || matmul->operation_a)) ||
        (use == BIAS_SUMS_B && !(product->b.is_transposed && matmul->operation_b)))
        return unsupported(
            "BGRADA needs an A that is not transposed, and BGRADB a B that is, in CUBLASLT_ORDER_COL");
    bool mixes_types = is_8_bit_float(product->a.type) && product->d.type == CUDA_R_32F && use &&
                       has_auxiliary && activation != ACTIVATION_RELU;
    if (mixes_types || (use >= BIAS_SUMS_A && element_size(product->a.type) == 1) ||
        (activation > ACTIVATION_GELU && is_8_bit_float(product->d.type)))
        return unsupported("these 8-bit types do not have this epilogue");
    return (Verdict){0};
}

static Verdict describe_bias(const LtMatmul *matmul, Product *product) {
    bool has_8_bit_floats = is_8_bit_float(product->a.type);
    cudaDataType type = product->c.type == CUDA_R_8I                        ? CUDA_R_32F
                        : has_8_bit_floats && product->c.type == CUDA_R_32F ? CUDA_R_16BF
                                                                            : product->c.type;
    if (matmul->bias_type != TYPE_UNSET && matmul->bias_type != type)
        return (has_8_bit_floats ? unsupported : invalid)("BIAS_DATA_TYPE does not go with the other types");
    product->epilogue.bias = (Matrices){matmul->bias, type, .stride = matmul->bias_stride};
    return (Verdict){0};
}

static Verdict describe_auxiliary(const LtMatmul *matmul, Product *product) {
    enum { MASK_GRAIN = 128 };
    Epilogue *epilogue = &product->epilogue;
    int64_t leading = matmul->auxiliary_leading, stride = matmul->auxiliary_stride;
    if (leading < product->m)
        return invalid("EPILOGUE_AUX_LD is less than the rows of D");
    if (epilogue->activation == ACTIVATION_RELU || epilogue->activation == ACTIVATION_RELU_GRADIENT) {
        if (leading % MASK_GRAIN || stride % MASK_GRAIN)
            return invalid("the leading dimension and the stride of ReLU's mask must be multiples of 128");
        epilogue->auxiliary = (Matrices){matmul->auxiliary, CUDA_R_8U, leading / 8, stride / 8};
        return (Verdict){0};
    }
    cudaDataType type = matmul->auxiliary_type == TYPE_UNSET ? product->c.type : matmul->auxiliary_type;
    if (type != product->d.type && type != product->c.type)
        return invalid("EPILOGUE_AUX_DATA_TYPE is the type of neither C nor D");
    epilogue->auxiliary = (Matrices){matmul->auxiliary, type, leading, stride};
    return (Verdict){0};
}

/* ---- Scales ---- */

static Factor scalar_scale(const LtMatmul *matmul, int index) {
    return matmul->scales[index] ? factor_at(matmul->scales[index], CUDA_R_32F, true) : (Factor){0};
}

static Verdict describe_input_scale(const LtMatmul *matmul, int index, Factor *factor, BlockScales *blocks) {
    const float *address = matmul->scales[index];
    switch (matmul->scale_modes[index]) {
    case CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F: *factor = scalar_scale(matmul, index); break;
    case CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F:
        *factor = (Factor){address ? FACTOR_VECTOR : FACTOR_ABSENT, {address, CUDA_R_32F}};
        break;
    case CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F: *blocks = (BlockScales){address, SCALED_LINE}; break;
    case CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F: *blocks = (BlockScales){address, SCALED_BLOCK}; break;
    default: return unsupported("an H100 does not have this scale mode");
    }
    return (Verdict){0};
}

static bool is_along_k(cublasLtMatmulMatrixScale_t mode) {
    return mode == CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F ||
           mode == CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F;
}

static Verdict check_input_modes(cublasLtMatmulMatrixScale_t a, cublasLtMatmulMatrixScale_t b,
                                 const Product *product) {
    if ((a != b && !(is_along_k(a) && is_along_k(b))) || is_8_bit_float(product->d.type))
        return invalid("the scale modes of A and B do not go with each other, or with the type of D");
    if (a == CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F && a == b)
        return unsupported("only one of A and B may have scales for blocks");
    return product->batch > 1 ? unsupported("a batch has no vectors or blocks of scales") : (Verdict){0};
}

static Verdict check_scales(const LtMatmul *matmul, const Product *product) {
    const float *const *scales = matmul->scales;
    const cublasLtMatmulMatrixScale_t *modes = matmul->scale_modes;
    bool has_input_modes = modes[SCALE_A] || modes[SCALE_B];
    if (modes[SCALE_C] || modes[SCALE_D] || modes[SCALE_AUXILIARY] || modes[SCALE_D_OUT] ||
        scales[SCALE_D_OUT])
        return unsupported("on an H100, only A and B have scale modes, and D has no scales to store");
    if (!is_8_bit_float(product->a.type) &&
        (scales[SCALE_A] || scales[SCALE_B] || scales[SCALE_C] || has_input_modes))
        return invalid("only products of 8-bit floats have scales");
    if (!is_8_bit_float(product->d.type) && (scales[SCALE_D] || matmul->largest_d))
        return invalid("only a D of 8-bit floats has a scale and an amax");
    if (!is_8_bit_float(product->epilogue.auxiliary.type) &&
        (scales[SCALE_AUXILIARY] || matmul->largest_auxiliary))
        return invalid("only an auxiliary matrix of 8-bit floats has a scale and an amax");
    return has_input_modes ? check_input_modes(modes[SCALE_A], modes[SCALE_B], product) : (Verdict){0};
}

static Verdict describe_scales(const LtMatmul *matmul, Product *product) {
    Epilogue *epilogue = &product->epilogue;
    REQUIRE(check_scales(matmul, product));
    REQUIRE(describe_input_scale(matmul, SCALE_A, &epilogue->scale_a, &product->scales_a));
    REQUIRE(describe_input_scale(matmul, SCALE_B, &epilogue->scale_b, &product->scales_b));
    epilogue->scale_c = scalar_scale(matmul, SCALE_C);
    epilogue->scale_d = scalar_scale(matmul, SCALE_D);
    epilogue->scale_auxiliary = scalar_scale(matmul, SCALE_AUXILIARY);
    epilogue->largest_d = matmul->largest_d;
    epilogue->largest_auxiliary = matmul->largest_auxiliary;
    return (Verdict){0};
}

Verdict lt_describe_epilogue(const LtMatmul *matmul, Product *product) {
    REQUIRE(find_epilogue(matmul->epilogue, &product->epilogue));
    REQUIRE(check_epilogue(matmul, product));
    REQUIRE(describe_bias(matmul, product));
    if (matmul->epilogue & EPILOGUE_AUXILIARY)
        REQUIRE(describe_auxiliary(matmul, product));
    return describe_scales(matmul, product);
}
