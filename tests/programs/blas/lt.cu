// cuBLASLt's descriptors, products and transforms.
// test: flags -lcublasLt -lcublas
#include "gemm.h"

#include <cublasLt.h>

constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T, H = CUBLAS_OP_C;
constexpr size_t WORKSPACE_BYTES = 4 << 20;

static cublasLtHandle_t handle;
static void *workspace;
static cudaStream_t stream;

struct Layout {
    cublasLtMatrixLayoutOpaque_t storage;
    int64_t stride;

    Layout(Type type, int rows, int columns, int order, int gap, int batch) {
        int ld = (order ? columns : rows) + gap;
        stride = (int64_t)(abs(ld) + 1) * (order ? rows : columns) / 16 * 16 + 16;
        cublasLtMatrixLayoutInit(&storage, type.code, rows, columns, ld);
        set(CUBLASLT_MATRIX_LAYOUT_ORDER, order);
        set(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, batch);
        set(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, stride);
    }
    template <class Value> void set(cublasLtMatrixLayoutAttribute_t attribute, Value value) {
        cublasLtMatrixLayoutSetAttribute(&storage, attribute, &value, sizeof value);
    }
    operator cublasLtMatrixLayout_t() {
        return &storage;
    }
};

enum { SCALE_A = 1, SCALE_B = 2, SCALE_C = 4, SCALE_D = 8, LARGEST_D = 16, SCALE_AUX = 32, LARGEST_AUX = 64 };

struct Call {
    Type a = F32, b = F32, c = F32, d = F32, factor = F32;
    const Type *bias = nullptr, *aux = nullptr; // if they are set
    int compute = CUBLAS_COMPUTE_32F, epilogue = CUBLASLT_EPILOGUE_DEFAULT, pointer_mode = 0;
    cublasOperation_t op_a = N, op_b = N, op_c = N;
    int m = 32, n = 16, k = 16, extra_k = 0, extra_d = 0, batch = 1, batch_a = 0;
    int order_a = 0, order_b = 0, order_c = 0, order_d = 0, gap_a = 0, gap_c = 0, gap_d = 0, offset_a = 0;
    int64_t aux_ld = 0, bias_stride = 0, alpha_stride = 0;
    int scales = 0, mode_a = 0, mode_b = 0, fill = 2;
    double alpha = 2, beta = -1, unit = 1;
    bool in_place = false, lacks_c = false, lacks_bias = false, lacks_aux = false, pointer_arrays = false;
    bool shows_values = false, captured = false, is_decoding = false;
};

template <class Value> static void set(cublasLtMatmulDesc_t operation, int attribute, Value value) {
    if (auto status = cublasLtMatmulDescSetAttribute(operation, (cublasLtMatmulDescAttributes_t)attribute,
                                                     &value, sizeof value))
        printf(" [attribute %d %s]", attribute, status_name(status));
}

static void print_values(Array &array) {
    array.download();
    for (int i = 0; i < 8; i++)
        printf(" %.3f", fabs(array(i)) < 0.0005 ? 0 : array(i));
}

static void multiply(const Call &call) {
    int m = call.m, n = call.n, k = call.k, batch = call.batch;
    Layout la(call.a, call.op_a ? k : m, call.op_a ? m : k, call.order_a, call.gap_a,
              call.batch_a ? call.batch_a : batch);
    Layout lb(call.b, call.op_b ? n : k + call.extra_k, call.op_b ? k : n, call.order_b, 0, batch);
    Layout lc(call.c, m, n, call.order_c, call.gap_c, batch),
        ld(call.d, m, n + call.extra_d, call.order_d, call.gap_d, batch);
    int count = batch > 0 ? batch : 1;
    bool has_mask = call.epilogue & (CUBLASLT_EPILOGUE_RELU | 8), has_gelu = call.epilogue & (32 | 64);
    int64_t aux_ld = call.aux_ld ? call.aux_ld : (m + 127) / 128 * 128, aux_stride = aux_ld * n;
    Array a(call.a, la.stride * count, 1, call.unit), b(call.b, lb.stride * count, 2),
        c(call.c, lc.stride * count, 3);
    Array d(call.d, ld.stride * count, 4), scales(F32, 8 * (m + n + 8), 0), largest(F32, 8, 8);
    // These have room for the widest type that the library may take them for.
    Array bias(call.bias              ? *call.bias
               : call.d.bytes > 1     ? call.d
               : call.d.exponent_bits ? call.c
                                      : F32,
               4 * (m + n + 64) * count, 5);
    Array aux(has_mask ? I8 : call.aux ? *call.aux : call.d, 4 * (aux_stride + m + 8) * count, 6);
    Array alphas(call.factor, (m + 64) * count, 7), betas(call.factor, m + 64, 9);
    scales.fill([](size_t i) {
        return i > 20 || i % 4 ? 1 << mix(i) % 3 : i == 4 ? 16 : i == 8 ? 4 : 2.0 / (i / 12 * 12 + 4);
    });
    if (call.is_decoding) { // every finite number of 8 bits, times the identity
        a.fill_bits([&](size_t i) { return i % 128 < (call.a.fraction_bits == 3 ? 127 : 124) ? i : 0; });
        b.fill([=](size_t i) { return i % (k + 1) == 0; });
        c.fill([](size_t) { return 0; });
    }
    Pointers as(a, count, la.stride), bs(b, count, lb.stride), cs(c, count, lc.stride),
        ds(d, count, ld.stride);
    Factor alpha(call.factor, call.alpha, 1), beta(call.factor, call.beta);

    cublasLtMatmulDesc_t operation;
    if (auto status =
            cublasLtMatmulDescCreate(&operation, (cublasComputeType_t)call.compute, call.factor.code))
        return (void)printf(" [descriptor %s]\n", status_name(status));
    set(operation, CUBLASLT_MATMUL_DESC_TRANSA, call.op_a);
    set(operation, CUBLASLT_MATMUL_DESC_TRANSB, call.op_b);
    set(operation, CUBLASLT_MATMUL_DESC_TRANSC, call.op_c);
    set(operation, CUBLASLT_MATMUL_DESC_FILL_MODE, call.fill);
    set(operation, CUBLASLT_MATMUL_DESC_POINTER_MODE, call.pointer_mode);
    set(operation, CUBLASLT_MATMUL_DESC_EPILOGUE, call.epilogue);
    set(operation, CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE, call.alpha_stride);
    set(operation, CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, call.bias_stride);
    if (call.epilogue & (4 | 16 | 256 | 512) && !call.lacks_bias)
        set(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias.at(0));
    if (call.bias)
        set(operation, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, call.bias->code);
    if (call.epilogue & 128) {
        set(operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, call.lacks_aux ? nullptr : aux.at(0));
        set(operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, aux_ld);
        set(operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, aux_stride);
    }
    if (call.aux)
        set(operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, call.aux->code);
    const int scale_attributes[] = {17, 18, 19, 20, 21, 23, 24};
    for (int i = 0; i < 7; i++)
        if (call.scales >> i & 1)
            set(operation, scale_attributes[i],
                i == 4   ? largest.at(0)
                : i == 6 ? largest.at(4)
                         : scales.at(4 * i));
    set(operation, CUBLASLT_MATMUL_DESC_A_SCALE_MODE, call.mode_a);
    set(operation, CUBLASLT_MATMUL_DESC_B_SCALE_MODE, call.mode_b);
    if (call.pointer_arrays)
        for (Layout *layout : {&la, &lb, &lc, &ld})
            layout->set(CUBLASLT_MATRIX_LAYOUT_BATCH_MODE, 1);

    cublasLtMatmulPreferenceOpaque_t preference;
    cublasLtMatmulPreferenceInit(&preference);
    cublasLtMatmulPreferenceSetAttribute(&preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                         &WORKSPACE_BYTES, 8);
    cublasLtMatmulHeuristicResult_t choice;
    int found = 0;
    cublasStatus_t advice =
        cublasLtMatmulAlgoGetHeuristic(handle, operation, la, lb, lc, ld, &preference, 1, &choice, &found);
    auto place = [&](Array &array, Pointers &pointers, int offset = 0) {
        return call.pointer_arrays ? (void *)(void **)pointers : array.at(offset);
    };
    if (call.captured)
        CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    cublasStatus_t status = cublasLtMatmul(
        handle, operation, call.pointer_mode ? alphas.at(0) : alpha.bytes, place(a, as, call.offset_a), la,
        place(b, bs), lb, call.pointer_mode == 1 || call.pointer_mode == 2 ? betas.at(0) : beta.bytes,
        call.lacks_c    ? nullptr
        : call.in_place ? place(d, ds)
                        : place(c, cs),
        lc, place(d, ds), ld, found && !call.offset_a ? &choice.algo : nullptr, workspace, WORKSPACE_BYTES,
        stream);
    cublasLtMatmulDescDestroy(operation);
    if (call.captured) {
        cudaGraph_t graph;
        cudaGraphExec_t executable;
        CHECK(cudaStreamEndCapture(stream, &graph));
        CHECK(cudaGraphInstantiate(&executable, graph, 0));
        for (int round = 0; round < 2; round++)
            CHECK(cudaGraphLaunch(executable, stream));
        CHECK(cudaStreamSynchronize(stream));
        CHECK(cudaGraphExecDestroy(executable));
        CHECK(cudaGraphDestroy(graph));
    }
    if (advice || status || !found)
        printf(" [%s, %s]", advice || found ? status_name(advice) : "none", status_name(status));
    if (!status) {
        if (call.shows_values)
            print_values(d);
        else if (!has_gelu)
            printf(" %08x", d.hash());
        if (call.epilogue & 128)
            printf(" aux %08x", aux.hash());
        if (call.epilogue & 16 && has_gelu && call.shows_values)
            print_values(bias);
        else if (call.epilogue & (16 | 256 | 512) && !has_gelu)
            printf(" bias %08x", bias.hash());
        if (call.scales & (LARGEST_D | LARGEST_AUX))
            largest.download(), printf(" largest %.1f %.1f", largest(0), largest(4));
    }
    printf("\n");
}

// Shows the outcome after the changes to a default call. Where that fails, also the heuristic's answer.
#define TRY(...)                                                                                             \
    do {                                                                                                     \
        Call c;                                                                                              \
        __VA_ARGS__;                                                                                         \
        printf("%s:", #__VA_ARGS__);                                                                         \
        multiply(c);                                                                                         \
    } while (0)

static Call typed(Type in, Type out, int compute = CUBLAS_COMPUTE_32F, Type factor = F32) {
    Call call;
    call.a = call.b = in, call.c = call.d = out, call.compute = compute, call.factor = factor, call.op_a = T;
    return call;
}

static Call eight_bit(Type a, Type b, Type c, Type d) {
    Call call = typed(a, c);
    call.b = b, call.d = d;
    return call;
}

static void types_and_epilogues() {
    const Call calls[] = {typed(F32, F32),          typed(F16, F16, 64, F16),
                          typed(BF16, BF16),        typed(F64, F64, 70, F64),
                          typed(C32, C32, 68, C32), typed(I8, I32, 72, I32),
                          typed(I8, I8, 72),        typed(I8, F32),
                          typed(E4M3, BF16),        eight_bit(E5M2, E4M3, F16, E4M3),
                          typed(E4M3, F32)};
    for (Call call : calls)
        for (int epilogue : {1, 2, 4, 6, 130, 134, 136, 152, 32, 36, 160, 164, 192, 208, 256, 512}) {
            printf("%s to %s, compute %d, epilogue %d:", call.a.name, call.d.name, call.compute, epilogue);
            call.epilogue = epilogue;
            if (epilogue >= 256 && call.a.bytes > 1)
                call.op_a = N, call.op_b = T;
            multiply(call);
        }
    for (int epilogue : {32, 36, 164, 192, 208})
        TRY(c.epilogue = epilogue, c.shows_values = true, c.unit = 0.0625, c.beta = 0.5);
    TRY(c.epilogue = 134, c.m = 384, c.n = 200, c.k = 100);
    TRY(c.epilogue = 6, c.m = 13, c.k = 7);
    TRY(c.epilogue = 4, c.m = 600, c.n = 530, c.k = 24, c.gap_d = 1);
    TRY(c = typed(BF16, BF16), c.bias = &F32);
    TRY(c.epilogue = 152, c.m = 300, c.n = 200, c.k = 100);
    TRY(c.epilogue = 4, c.batch = 3);
    TRY(c.epilogue = 4, c.batch = 3, c.bias_stride = 48);
    TRY(c.epilogue = 134, c.batch = 3, c.bias_stride = 48);
    TRY(c.epilogue = 164, c.batch = 3);
    TRY(c.epilogue = 152, c.batch = 3, c.bias_stride = 48);
    TRY(c.epilogue = 256, c.batch = 3, c.bias_stride = 48);
    TRY(c.epilogue = 256, c.op_a = T);
    TRY(c.epilogue = 256, c.m = 300, c.n = 200, c.k = 100);
    TRY(c.epilogue = 512);
    TRY(c.epilogue = 512, c.op_b = T, c.m = 300, c.n = 200, c.k = 100);
    TRY(c.epilogue = 6, c.alpha = 0);
    TRY(c.epilogue = 6, c.k = 0, c.op_b = T);
    TRY(c = typed(F16, F16), c.epilogue = 4, c.bias = &F32);
    TRY(c = typed(F16, F16), c.epilogue = 4, c.bias = &F16);
    TRY(c = typed(F16, F32), c.epilogue = 4, c.bias = &F16);
    TRY(c = typed(F16, F16), c.epilogue = 160, c.aux = &F32);
    TRY(c.epilogue = 4, c.bias = &BF16);
    TRY(c.epilogue = 4, c.lacks_bias = true);
    TRY(c.epilogue = 160, c.lacks_aux = true);
    TRY(c.epilogue = 160, c.aux_ld = 24);
    TRY(c.epilogue = 160, c.aux_ld = 36);
    TRY(c.epilogue = 160, c.aux_ld = 33);
    TRY(c.epilogue = 130, c.aux_ld = 64);
    TRY(c.epilogue = 0);
    TRY(c.epilogue = 152, c.captured = true, c.in_place = true);
}

static void layouts() {
    for (int orders : {0, 1, 2, 3, 4, 8, 12, 13, 14, 15}) {
        Call call;
        call.order_a = orders & 1, call.order_b = orders >> 1 & 1, call.order_c = orders >> 2 & 1,
        call.order_d = orders >> 3, call.k = 8;
        printf("orders %x:", orders);
        multiply(call);
    }
    for (int epilogue : {2, 4, 32, 130, 256}) {
        printf("epilogue %d, ", epilogue);
        TRY(c.order_a = c.order_b = c.order_c = c.order_d = 1, c.epilogue = epilogue);
        TRY(c.order_a = c.order_b = 1, c.epilogue = epilogue);
    }
    TRY(c = typed(C32, C32, 68, C32), c.op_a = H, c.op_b = H);
    TRY(c = typed(C32, C32, 68, C32), c.op_a = H, c.order_a = 1);
    TRY(c = typed(C64, C64, 70, C64), c.op_a = H, c.order_c = c.order_d = 1);
    TRY(c = typed(F16, F16), c.m = 13, c.n = 7, c.k = 5, c.order_c = c.order_d = 1);
    TRY(c.gap_a = 4, c.gap_c = 8, c.gap_d = 12, c.batch = 3);
    TRY(c.in_place = true);
    TRY(c.in_place = true, c.gap_d = 4);
    TRY(c.lacks_c = true, c.beta = 0);
    TRY(c.batch = 3, c.pointer_arrays = true);
    TRY(c.batch = 3, c.pointer_arrays = true, c.epilogue = 2);
    TRY(c.batch = 3, c.batch_a = 1);
    TRY(c.batch = 3, c.batch_a = 2);
    TRY(c.n = 0);
    TRY(c.batch = 0);
    TRY(c.extra_k = 1);
    TRY(c.extra_d = 1);
    TRY(c.gap_a = -1);
    TRY(c.gap_c = -1);
    TRY(c.gap_d = -1);
    TRY(c.gap_c = -c.m);
    TRY(c.c = F16);
    TRY(c.lacks_c = true);
    TRY(c.op_c = T, c.n = 32);
    TRY(c.fill = 0, c.n = 32);
    TRY(c.d = F16);
    TRY(c.factor = F64);
    TRY(c.compute = 70);
    TRY(c.compute = 0);
    for (Call base : {typed(I8, I32, 72, I32), typed(I8, I8, 72), typed(E4M3, BF16)}) {
        printf("%s to %s\n", base.a.name, base.d.name);
        TRY(c = base, c.op_a = N);
        TRY(c = base, c.op_b = T);
        TRY(c = base, c.op_a = N, c.order_a = 1);
        TRY(c = base, c.order_c = c.order_d = 1);
        TRY(c = base, c.k = 20);
        TRY(c = base, c.k = 18);
        TRY(c = base, c.k = 20, c.gap_a = 12);
        TRY(c = base, c.m = 8);
        TRY(c = base, c.m = 12);
        TRY(c = base, c.m = 13);
        TRY(c = base, c.m = 13, c.gap_c = c.gap_d = 3);
        TRY(c = base, c.n = 3);
        TRY(c = base, c.offset_a = 4);
        TRY(c = base, c.batch = 2);
    }
}

static void factors_and_scales() {
    for (Call base : {typed(F32, F32), typed(F16, F16), typed(F64, F64, 70, F64), typed(I8, I32, 72, I32),
                      typed(I8, I8, 72), typed(E4M3, BF16)})
        for (int mode = 1; mode < 5; mode++) {
            printf("%s to %s, mode %d, ", base.a.name, base.d.name, mode);
            TRY(c = base, c.pointer_mode = mode);
        }
    TRY(c = typed(F16, F16), c.pointer_mode = 4, c.batch = 2, c.alpha_stride = 48);
    TRY(c = typed(F16, F16), c.pointer_mode = 3, c.batch = 2, c.alpha_stride = 48);
    TRY(c = typed(F16, F16), c.pointer_mode = 4, c.order_c = c.order_d = 1);
    TRY(c = typed(I8, I8, 72), c.alpha = 0.25);
    TRY(c = typed(I8, I8, 72), c.alpha = 16);
    TRY(c = typed(I8, I32, 72, I32), c.alpha = 1, c.beta = 1);
    for (int scales : {1, 3, 4, 8, 16, 31}) {
        printf("scales %d\n", scales);
        TRY(c = typed(E4M3, BF16), c.scales = scales);
        TRY(c = eight_bit(E4M3, E5M2, BF16, E4M3), c.scales = scales);
        TRY(c = typed(F16, F16), c.scales = scales);
    }
    TRY(c = eight_bit(E4M3, E4M3, F16, E4M3), c.alpha = 64);
    TRY(c = eight_bit(E4M3, E5M2, F16, E5M2), c.alpha = 8192);
    TRY(c = eight_bit(E4M3, E4M3, F16, E4M3), c.alpha = 0x1p-11, c.beta = 0);
    TRY(c = eight_bit(E4M3, E4M3, F16, E4M3), c.scales = 27, c.epilogue = 6, c.captured = true);
    TRY(c = eight_bit(E4M3, E4M3, F16, E4M3), c.scales = 123, c.epilogue = 164, c.aux = &E4M3);
    TRY(c = eight_bit(E4M3, E4M3, F16, E4M3), c.scales = 27, c.epilogue = 164, c.aux = &F16);
    TRY(c = typed(E4M3, F32), c.epilogue = 4, c.bias = &BF16);
    TRY(c = typed(E4M3, F32), c.epilogue = 4, c.bias = &F32);
    TRY(c = typed(E4M3, BF16), c.scales = 3, c.mode_a = c.mode_b = 3);
    for (int modes : {0x44, 0x45, 0x54, 0x55}) {
        printf("modes %x, ", modes);
        TRY(c = typed(E4M3, F32), c.scales = 3, c.mode_a = modes / 16, c.mode_b = modes % 16, c.m = 256,
            c.n = 256, c.k = 640);
    }
    TRY(c = typed(E4M3, F32), c.is_decoding = true);
    TRY(c = eight_bit(E5M2, E4M3, F32, F32), c.is_decoding = true);
    TRY(c = typed(E4M3, BF16), c.scales = 3, c.mode_a = c.mode_b = 2);
    TRY(c = typed(E5M2, BF16));
    TRY(c = typed(E4M3, BF16), c.scales = 3, c.mode_a = 3);
    TRY(c = typed(E4M3, BF16), c.scales = 3, c.mode_a = c.mode_b = 3, c.order_c = c.order_d = 1);
    TRY(c = typed(I8, I8, 72), c.pointer_mode = 4, c.batch = 2, c.alpha_stride = 48, c.epilogue = 6);
    TRY(c = eight_bit(E4M3, E4M3, F32, E4M3));
    TRY(c = typed(E4M3, BF16), c.epilogue = 160, c.scales = 96);
}

static void transform(Type in, Type out, Type factor, int op_a, int order_a, int order_c, int batch,
                      bool has_b, int mode = 0, int extra = 0) {
    Layout la(in, op_a ? 9 : 40, op_a ? 40 : 9, order_a, 1, batch), lb(in, 40, 9 + extra, 0, 2, batch),
        lc(out, 40, 9, order_c, 3, batch);
    Array a(in, la.stride * batch, 1), b(in, lb.stride * batch, 2), c(out, lc.stride * batch, 3),
        factors(factor, 2, 7);
    Factor alpha(factor, factor.exponent_bits ? 80.5 : 80, 1), beta(factor, has_b ? -1 : 0);
    cublasLtMatrixTransformDesc_t operation;
    cublasLtMatrixTransformDescCreate(&operation, factor.code);
    cublasLtMatrixTransformDescSetAttribute(operation, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA, &op_a, 4);
    cublasLtMatrixTransformDescSetAttribute(operation, CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE, &mode, 4);
    cublasStatus_t status = cublasLtMatrixTransform(
        handle, operation, mode ? factors.at(0) : alpha.bytes, a, la, mode ? factors.at(1) : beta.bytes,
        has_b ? b.at(0) : nullptr, has_b ? &lb.storage : nullptr, c, lc, stream);
    printf("transform %s to %s by %s, op %d, orders %d %d, batch %d, B %d, mode %d: %s %08x\n", in.name,
           out.name, factor.name, op_a, order_a, order_c, batch, has_b, mode, status_name(status), c.hash());
    cublasLtMatrixTransformDescDestroy(operation);
}

// Every finite number of 16 bits is widened, and floats of every size are narrowed, with many ties.
static void convert(Type from, Type to) {
    constexpr int SIDE = 256;
    Array a(from, SIDE * SIDE, 0), c(to, SIDE * SIDE, 0);
    a.fill_bits([=](unsigned i) {
        unsigned bits = from.bytes == 2 ? i : i << 16 | (mix(i) & (i % 3 ? 0xf000 : 0xffff));
        unsigned exponents = (1 << from.exponent_bits) - 1;
        return (bits >> from.fraction_bits & exponents) == exponents ? 0 : bits;
    });
    Layout la(from, SIDE, SIDE, 0, 0, 1), lc(to, SIDE, SIDE, 0, 0, 1);
    cublasLtMatrixTransformDescOpaque_t operation;
    cublasLtMatrixTransformDescInit(&operation, CUDA_R_32F);
    float one = 1, zero = 0;
    cublasStatus_t status =
        cublasLtMatrixTransform(handle, &operation, &one, a, la, &zero, nullptr, nullptr, c, lc, stream);
    printf("convert %s to %s: %s %08x\n", from.name, to.name, status_name(status), c.hash());
}

static void transforms() {
    for (Type type : {F16, BF16})
        convert(type, F32), convert(F32, type);
    for (Type type : {F16, BF16, F32, I8, I32})
        transform(F32, type, F32, T, 0, 0, 1, true), transform(type, type, F32, N, 1, 0, 1, false);
    for (int orders = 0; orders < 4; orders++)
        transform(F64, F64, F64, T, orders & 1, orders >> 1, 3, true);
    transform(C32, C32, C32, H, 0, 1, 1, true);
    for (Type type : {I8, I32})
        for (Type factor : {F32, I32})
            transform(type, type, factor, N, 0, 1, 1, true);
    transform(F32, F32, F32, N, 0, 0, 1, true, 1);
    transform(F32, F32, F32, N, 0, 0, 1, true, 0, 1);
}

// Shows each attribute's size and default, and what wrong sizes give.
template <class Descriptor, class Attribute>
static void attributes(const char *title, Descriptor *descriptor, int count,
                       cublasStatus_t (*get)(Descriptor *, Attribute, void *, size_t, size_t *),
                       cublasStatus_t (*put)(Descriptor *, Attribute, const void *, size_t),
                       uint64_t skipped = 0) {
    for (int number = 0; number <= count; number++) {
        if (skipped >> number & 1)
            continue;
        auto attribute = (Attribute)number;
        size_t size = 0, written = 0;
        uint64_t value[2] = {}, other[2] = {};
        cublasStatus_t status = get(descriptor, attribute, nullptr, 0, &size);
        printf("%s %d: %d", title, number, status);
        if (!status && size <= 8) {
            printf(", get %d", get(descriptor, attribute, value, size, &written));
            printf(", %zu %zu bytes, %llx, wrong calls", size, written, (unsigned long long)value[0]);
            for (size_t wrong : {size / 2, size * 2}) {
                printf(" %d", get(descriptor, attribute, other, wrong, &written));
                printf(" %d", put(descriptor, attribute, value, wrong));
            }
            printf(" %d", put(descriptor, attribute, nullptr, size));
            other[0] = ~0ULL / 255 * number;
            put(descriptor, attribute, other, size);
        }
        printf("\n");
    }
    // No attribute has overwritten another.
    for (int number = 0; number < count; number++) {
        uint64_t value = 0;
        size_t size;
        if (!(skipped >> number & 1) && !get(descriptor, (Attribute)number, nullptr, 0, &size) &&
            !get(descriptor, (Attribute)number, &value, size, nullptr))
            printf("%llx ", (unsigned long long)value);
    }
    printf("\n");
}

static void descriptors() {
    cublasLtMatrixLayout_t layout;
    cublasLtMatmulDesc_t operation;
    cublasLtMatmulPreference_t preference;
    cublasLtMatrixTransformDescOpaque_t transform;
    SHOW(cublasLtMatrixLayoutCreate(&layout, CUDA_R_32F, 4, 4, 3));
    SHOW(cublasLtMatrixLayoutDestroy(layout));
    SHOW(cublasLtMatrixLayoutCreate(&layout, CUDA_R_32F, 16, 16, 20));
    SHOW(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    SHOW(cublasLtMatmulPreferenceCreate(&preference));
    SHOW(cublasLtMatrixTransformDescInit(&transform, CUDA_R_32F));
    SHOW(cublasLtMatrixTransformDescInit_internal(&transform, 4, CUDA_R_32F));
    attributes("layout", layout, 9, cublasLtMatrixLayoutGetAttribute, cublasLtMatrixLayoutSetAttribute);
    // NVIDIA's library looks at what is stored in 1 and 38, and has a 16 that no manual names.
    attributes("matmul", operation, 39, cublasLtMatmulDescGetAttribute, cublasLtMatmulDescSetAttribute,
               1 << 1 | 1 << 16 | 1ULL << 38);
    attributes("preference", preference, 13, cublasLtMatmulPreferenceGetAttribute,
               cublasLtMatmulPreferenceSetAttribute);
    attributes("transform", &transform, 4, cublasLtMatrixTransformDescGetAttribute,
               cublasLtMatrixTransformDescSetAttribute);
    cublasLtMatrixLayoutInit(layout, CUDA_R_32F, 16, 16, 20);
    cublasLtMatmulDescInit(operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatmulPreferenceInit(preference);

    Array a(F32, 320, 1), d(F32, 320, 2), e(F32, 320, 3);
    float one = 1;
    int id, found;
    cublasLtMatmulAlgo_t algorithm;
    cublasLtMatmulHeuristicResult_t result;
    SHOW(cublasLtMatmulAlgoGetIds(handle, CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F,
                                  CUDA_R_32F, 1, &id, &found));
    SHOW(cublasLtMatmulAlgoInit(handle, CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F,
                                CUDA_R_32F, 9999, &algorithm));
    SHOW(cublasLtMatmulAlgoInit(handle, CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F,
                                CUDA_R_32F, id, &algorithm));
    SHOW(cublasLtMatmulAlgoGetHeuristic(handle, operation, layout, layout, layout, layout, preference, 0,
                                        &result, &found));
    SHOW(cublasLtMatmulAlgoGetHeuristic(handle, operation, layout, layout, layout, layout, preference, 1,
                                        &result, &found));
    algorithm = result.algo;
    int splits = 0;
    size_t size = 0;
    SHOW(
        cublasLtMatmulAlgoConfigGetAttribute(&algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM, &splits, 4, &size));
    SHOW(cublasLtMatmulAlgoConfigSetAttribute(&algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM, &splits, 4));
    SHOW(cublasLtMatmulAlgoConfigSetAttribute(&algorithm, CUBLASLT_ALGO_CONFIG_ID, &id, 4));
    SHOW(cublasLtMatmulAlgoCapGetAttribute(&algorithm, CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS, nullptr, 0,
                                           &size));
    printf("%zu bytes\n", size);
    SHOW(cublasLtMatmulAlgoCheck(handle, operation, layout, layout, layout, layout, &algorithm, &result));
    SHOW(cublasLtMatmul(handle, operation, &one, a, layout, a, layout, &one, a, layout, d, layout, &algorithm,
                        nullptr, 0, 0));
    SHOW(cublasLtMatmul(nullptr, operation, &one, a, layout, a, layout, &one, a, layout, d, layout, nullptr,
                        nullptr, 0, 0));
    float zero = 0;
    SHOW(cublasLtMatmul(handle, operation, &one, a, layout, d, layout, &zero, nullptr, nullptr, e, layout,
                        nullptr, nullptr, 0, 0));
    printf("hash %08x\n", e.hash());
    // A handle of cuBLAS serves too.
    cublasHandle_t blas;
    cublasCreate(&blas);
    SHOW(cublasLtMatmul((cublasLtHandle_t)blas, operation, &one, a, layout, a, layout, &one, d, layout, d,
                        layout, nullptr, nullptr, 0, 0));
    printf("hash %08x\n", d.hash());
    cublasDestroy(blas);
    SHOW(cublasLtMatmulPreferenceDestroy(preference));
    SHOW(cublasLtMatmulDescDestroy(operation));
    SHOW(cublasLtMatrixLayoutDestroy(layout));
    SHOW(cublasLtMatrixLayoutDestroy(nullptr));
}

int main() {
    SHOW(cublasLtCreate(&handle));
    CHECK(cudaMalloc(&workspace, WORKSPACE_BYTES));
    CHECK(cudaStreamCreate(&stream));
    types_and_epilogues();
    layouts();
    factors_and_scales();
    transforms();
    descriptors();
    SHOW(cublasLtDestroy(handle));
    CHECK(cudaStreamDestroy(stream));
    CHECK(cudaFree(workspace));
}
