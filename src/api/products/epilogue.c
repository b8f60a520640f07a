/* From sums of products to D: the factors, C, the bias, the activation and the scales. */
#include "api/products/internal.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum { MASK_BITS = 8, GRADIENT_ROWS = 256 };

static bool has_mask(const Epilogue *epilogue) {
    return epilogue->activation == ACTIVATION_RELU || epilogue->activation == ACTIVATION_RELU_GRADIENT;
}

/* ---- Activations ---- */

/* GELU is x times this gate, in the approximation by tanh that the manual gives. */
static const double gate_slope = 1.5957691216057308 /* the root of 8 / pi */, gate_cubic = 0.044715;

/* The exponentials have a loop to themselves, so that the others are vectorised. */
static void compute_gates(double *gates, const double *x, int64_t count, bool is_double) {
    for (int64_t i = 0; i < count; i++)
        gates[i] = -gate_slope * x[i] * (1 + gate_cubic * x[i] * x[i]);
    for (int64_t i = 0; i < count; i++)
        gates[i] = is_double ? exp(gates[i]) : expf((float)gates[i]);
    for (int64_t i = 0; i < count; i++)
        gates[i] = 1 / (1 + gates[i]);
}

static double gelu_derivative(double x, double gate) {
    return gate + x * gate * (1 - gate) * gate_slope * (1 + 3 * gate_cubic * x * x);
}

VECTORIZED static void note_largest(_Atomic uint32_t *largest, const double *values, int64_t count) {
    float magnitude = 0;
    for (int64_t i = 0; i < count; i++)
        magnitude = (float)fabs(values[i]) > magnitude ? (float)fabs(values[i]) : magnitude;
    uint32_t bits, known = *largest;
    memcpy(&bits, &magnitude, sizeof bits);
    while (known < bits && !atomic_compare_exchange_weak(largest, &known, bits))
        continue;
}

/* A tile starts at a whole byte of the mask. */
static uint8_t *mask_of(const Epilogue *epilogue, Span span) {
    return (uint8_t *)element_at(&epilogue->auxiliary, span.member, span.row / MASK_BITS, span.column);
}

static void store_auxiliary(ProductRun *run, const double *values, Span span) {
    const Epilogue *epilogue = &run->product.epilogue;
    if (has_mask(epilogue)) {
        uint8_t *mask = memset(mask_of(epilogue, span), 0, divide_up(span.count, MASK_BITS));
        for (int64_t i = 0; i < span.count; i++)
            mask[i / MASK_BITS] |= (values[i] >= 0) << i % MASK_BITS;
        return;
    }
    Run scaled;
    if (epilogue->largest_auxiliary)
        note_largest(&run->largest_auxiliary, values, span.count);
    memcpy(scaled, values, span.count * sizeof *values);
    apply_factor(scaled, false, &epilogue->scale_auxiliary, span);
    store_span(&epilogue->auxiliary, scaled, span);
}

VECTORIZED static void activate(const ProductRun *run, double *values, Span span) {
    const Epilogue *epilogue = &run->product.epilogue;
    bool is_double = run->work_type == CUDA_R_64F;
    Run inputs, gates;
    if (epilogue->activation == ACTIVATION_RELU) {
        for (int64_t i = 0; i < span.count; i++)
            values[i] = values[i] < 0 ? 0 : values[i];
    } else if (epilogue->activation == ACTIVATION_GELU) {
        compute_gates(gates, values, span.count, is_double);
        for (int64_t i = 0; i < span.count; i++)
            values[i] *= gates[i];
    } else if (epilogue->activation == ACTIVATION_RELU_GRADIENT) {
        const uint8_t *mask = mask_of(epilogue, span);
        for (int64_t i = 0; i < span.count; i++)
            values[i] = mask[i / MASK_BITS] >> i % MASK_BITS & 1 ? values[i] : 0;
    } else if (epilogue->activation == ACTIVATION_GELU_GRADIENT) {
        load_span(inputs, &epilogue->auxiliary, span);
        compute_gates(gates, inputs, span.count, is_double);
        for (int64_t i = 0; i < span.count; i++)
            values[i] *= gelu_derivative(inputs[i], gates[i]);
    }
}

/* ---- A span of D ---- */

static void apply_input_scales(const Epilogue *epilogue, double *sums, Span span) {
    apply_factor(sums, false, &epilogue->scale_a, span);
    /* A vector for B has an element for each column. */
    const Factor *scale_b = &epilogue->scale_b;
    if (scale_b->kind == FACTOR_VECTOR) {
        Factor element = factor_at((const float *)scale_b->place.address + span.column, CUDA_R_32F, true);
        apply_factor(sums, false, &element, span);
    } else {
        apply_factor(sums, false, scale_b, span);
    }
}

void finish_span(ProductRun *run, double *sums, Span span) {
    const Product *product = &run->product;
    const Epilogue *epilogue = &product->epilogue;

    apply_input_scales(epilogue, sums, span);
    bool are_complex = is_complex(run->work_type);
    apply_factor(sums, are_complex, &product->alpha, span);
    if (run->reads_c) {
        Run terms;
        load_span(terms, &product->c, span);
        apply_factor(terms, false, &epilogue->scale_c, span);
        apply_factor(terms, are_complex, &product->beta, span);
        add_run(sums, terms, span.count << are_complex);
    }
    if (epilogue->bias_use == BIAS_ADDED)
        add_weighted(sums, &(Factor){0}, &epilogue->bias, (Span){span.member, span.row, 0, span.count});
    if (epilogue->auxiliary.address && epilogue->activation <= ACTIVATION_GELU)
        store_auxiliary(run, sums, span);
    activate(run, sums, span);
    if (epilogue->largest_d)
        note_largest(&run->largest_d, sums, span.count);
    apply_factor(sums, false, &epilogue->scale_d, span);
    if (product->d.type == CUDA_R_32I)
        wrap_integers(sums, span.count, 32);
    store_span(&product->d, sums, span);
}

void store_largest(const ProductRun *run) {
    const Epilogue *epilogue = &run->product.epilogue;
    if (epilogue->largest_d)
        *(uint32_t *)library_storage(epilogue->largest_d) = run->largest_d;
    if (epilogue->largest_auxiliary)
        *(uint32_t *)library_storage(epilogue->largest_auxiliary) = run->largest_auxiliary;
}

/* ---- The gradient of the bias: the sum of each row of a matrix ---- */

static int64_t bias_length(const Product *product) {
    return product->epilogue.bias_use == BIAS_SUMS_B ? product->n : product->m;
}

int64_t count_gradient_parts(const Product *product) {
    return product->epilogue.bias_use > BIAS_ADDED ? divide_up(bias_length(product), GRADIENT_ROWS) : 0;
}

void sum_gradient(const Product *product, int64_t part) {
    BiasUse use = product->epilogue.bias_use;
    Matrices terms = use == BIAS_SUMS_D   ? product->d
                     : use == BIAS_SUMS_A ? product->a
                                          : transposed(product->b);
    int64_t columns = use == BIAS_SUMS_D ? product->n : product->k, row = part * GRADIENT_ROWS;
    int64_t count = smaller(GRADIENT_ROWS, bias_length(product) - row);
    for (int64_t member = 0; member < product->batch; member++) {
        double sums[2 * GRADIENT_ROWS] = {0};
        for (int64_t column = 0; column < columns; column++)
            add_weighted(sums, &(Factor){0}, &terms, (Span){member, row, column, count});
        store_span(&product->epilogue.bias, sums, (Span){member, row, 0, count});
    }
}

/* ---- Operands ---- */

void list_epilogue(const Product *product, Operands *operands) {
    const Epilogue *epilogue = &product->epilogue;
    if (epilogue->bias_use)
        list_matrices(operands, "bias", epilogue->bias_use == BIAS_ADDED ? OPERAND_READ : OPERAND_WRITTEN,
                      &epilogue->bias, bias_length(product), 1, product->batch);
    if (epilogue->auxiliary.address)
        list_matrices(
            operands, "aux", epilogue->activation > ACTIVATION_GELU ? OPERAND_READ : OPERAND_WRITTEN,
            &epilogue->auxiliary, has_mask(epilogue) ? divide_up(product->m, MASK_BITS) : product->m,
            product->n, product->batch);
    list_factor(operands, "the scale of A", &epilogue->scale_a, product->m, 1);
    list_factor(operands, "the scale of B", &epilogue->scale_b, product->n, 1);
    list_factor(operands, "the scale of C", &epilogue->scale_c, 1, 1);
    list_factor(operands, "the scale of D", &epilogue->scale_d, 1, 1);
    list_factor(operands, "the scale of aux", &epilogue->scale_auxiliary, 1, 1);
    if (epilogue->largest_d)
        operands_add(operands,
                     operand_of_bytes("amax of D", OPERAND_WRITTEN, epilogue->largest_d, sizeof(float)));
    if (epilogue->largest_auxiliary)
        operands_add(operands, operand_of_bytes("amax of aux", OPERAND_WRITTEN, epilogue->largest_auxiliary,
                                                sizeof(float)));
}
