// cuBLAS's general matrix products.
// test: flags -lcublas
#include "gemm.h"

constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T, H = CUBLAS_OP_C;

static cublasHandle_t handle;

enum Form { SINGLE, STRIDED, POINTERS, GROUPED };

struct Call {
    Type in = F32, out = F32, factor = F32;
    int compute = CUBLAS_COMPUTE_32F, algorithm = CUBLAS_GEMM_DEFAULT;
    Form form = SINGLE;
    cublasOperation_t op_a = N, op_b = N;
    int m = 16, n = 12, k = 8, batch = 1;
    int gap_a = 0, gap_b = 0, gap_c = 0; // what a leading dimension has beyond the rows
    int offset_a = 0, offset_c = 0;
    double alpha = 2, beta = -1;
    bool factors_on_device = false, shares_a = false, nans_in_c = false;
};

static size_t room(int ld, int columns) {
    return (size_t)(abs(ld) + 4) * (abs(columns) + 4) / 16 * 16 + 16;
}

static cublasStatus_t multiply(const Call &call, unsigned *hash) {
    int m = call.m, n = call.n, k = call.k, count = call.batch > 0 ? call.batch : 1;
    int lda = (call.op_a ? k : m) + call.gap_a, ldb = (call.op_b ? n : k) + call.gap_b, ldc = m + call.gap_c;
    size_t stride_a = room(lda, call.op_a ? m : k), stride_b = room(ldb, call.op_b ? k : n),
           stride_c = room(ldc, n);
    Array a(call.in, stride_a * count, 1), b(call.in, stride_b * count, 2), c(call.out, stride_c * count, 3);
    Factor host_alpha(call.factor, call.alpha, call.alpha / 2), host_beta(call.factor, call.beta, call.beta);
    Array factors(call.factor, 2, 0);
    factors.fill([&](size_t i) { return (int)i < call.factor.parts ? call.alpha : call.beta; });
    const void *alpha = call.factors_on_device ? factors.at(0) : host_alpha.bytes;
    const void *beta = call.factors_on_device ? factors.at(1) : host_beta.bytes;
    if (call.nans_in_c)
        c.fill_with_nans();
    if (call.shares_a)
        stride_a = 0;
    Pointers as(a, count, stride_a), bs(b, count, stride_b), cs(c, count, stride_c);
    cudaDataType in = call.in.code, out = call.out.code;
    auto compute = (cublasComputeType_t)call.compute;
    auto algorithm = (cublasGemmAlgo_t)call.algorithm;
    cublasSetPointerMode(handle, (cublasPointerMode_t)call.factors_on_device);
    cublasStatus_t status =
        call.form == SINGLE
            ? cublasGemmEx(handle, call.op_a, call.op_b, m, n, k, alpha, a.at(call.offset_a), in, lda, b, in,
                           ldb, beta, c.at(call.offset_c), out, ldc, compute, algorithm)
        : call.form == STRIDED
            ? cublasGemmStridedBatchedEx(handle, call.op_a, call.op_b, m, n, k, alpha, a, in, lda, stride_a,
                                         b, in, ldb, stride_b, beta, c, out, ldc, stride_c, call.batch,
                                         compute, algorithm)
        : call.form == POINTERS
            ? cublasGemmBatchedEx(handle, call.op_a, call.op_b, m, n, k, alpha, as, in, lda, bs, in, ldb,
                                  beta, cs, out, ldc, call.batch, compute, algorithm)
            : cublasGemmGroupedBatchedEx(handle, &call.op_a, &call.op_b, &m, &n, &k, alpha, as, in, &lda, bs,
                                         in, &ldb, beta, cs, out, &ldc, 1, &call.batch, compute);
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
    *hash = c.hash();
    return status;
}

static void print_outcome(const Call &call) {
    unsigned hash;
    cublasStatus_t status = multiply(call, &hash);
    if (status)
        printf(" [%s]", status_name(status));
    else
        printf(" %08x", hash);
}

// Shows the outcome in each form, after the changes to a default call.
#define TRY(...)                                                                                             \
    do {                                                                                                     \
        Call c;                                                                                              \
        __VA_ARGS__;                                                                                         \
        try_forms(#__VA_ARGS__, c);                                                                          \
    } while (0)

static void try_forms(const char *title, Call call) {
    printf("%s:", title);
    for (Form form : {SINGLE, STRIDED, POINTERS, GROUPED}) {
        call.form = form;
        print_outcome(call);
    }
    printf("\n");
}

static Call typed(Type in, Type out, int compute) {
    Call call;
    bool is_complex = out.parts == 2;
    call.in = in, call.out = out, call.compute = compute;
    if (compute == CUBLAS_COMPUTE_16F || compute == CUBLAS_COMPUTE_16F_PEDANTIC || compute == CUDA_R_16F)
        call.factor = F16;
    else if (compute == CUBLAS_COMPUTE_32I || compute == CUBLAS_COMPUTE_32I_PEDANTIC)
        call.factor = I32;
    else if (compute == CUBLAS_COMPUTE_64F || compute == CUBLAS_COMPUTE_64F_PEDANTIC)
        call.factor = is_complex ? C64 : F64;
    else
        call.factor = is_complex ? C32 : F32;
    return call;
}

// Lists every combination for which cublasGemmEx says anything but "not supported".
static void types() {
    Array a(C64, 16, 1), c(C64, 16, 2);
    for (int compute : {64, 65, 68, 69, 70, 71, 72, 73, 74, 75, 77})
        for (Type in : {F16, BF16, F32, F64, C32, C64, I8, CI8, U8})
            for (Type out : {F16, BF16, F32, F64, C32, C64, I8, I32}) {
                Call call = typed(in, out, compute);
                call.batch = 2;
                char title[40];
                snprintf(title, sizeof title, "compute %d, %s to %s", compute, in.name, out.name);
                Factor one(call.factor, 1);
                if (cublasGemmEx(handle, N, N, 4, 4, 4, one, a, in.code, 4, a, in.code, 4, one, c, out.code,
                                 4, (cublasComputeType_t)compute,
                                 CUBLAS_GEMM_DEFAULT) != CUBLAS_STATUS_NOT_SUPPORTED)
                    try_forms(title, call);
            }
}

static void shapes() {
    const Call calls[] = {typed(F32, F32, CUBLAS_COMPUTE_32F), typed(C64, C64, CUBLAS_COMPUTE_64F),
                          typed(F16, F32, CUBLAS_COMPUTE_32F), typed(CI8, C32, CUBLAS_COMPUTE_32F),
                          typed(I8, I32, CUBLAS_COMPUTE_32I)};
    for (Call call : calls)
        for (cublasOperation_t op_a : {N, T, H}) {
            printf("%s, op %d:", call.in.name, op_a);
            for (cublasOperation_t op_b : {N, T, H}) {
                call.op_a = op_a, call.op_b = op_b, call.m = 20, call.n = 28, call.k = 12;
                call.gap_a = 4, call.gap_b = 8, call.gap_c = 12;
                print_outcome(call);
            }
            printf("\n");
        }
    TRY(c.m = 301, c.n = 259, c.k = 131, c.gap_c = 1);
    TRY(c.m = 1, c.n = 700, c.k = 300, c.op_b = T);
    TRY(c.m = 700, c.n = 1, c.k = 300, c.op_a = T);
    TRY(c.m = 3, c.n = 2, c.k = 70001);
    TRY(c.m = 5, c.n = 3, c.k = 7, c.batch = 1001);
    TRY(c.batch = 3, c.shares_a = true);
    TRY(c.m = 1030, c.n = 40, c.k = 200, c.op_a = T, c.batch = 2);
    TRY(c = typed(C32, C32, 77), c.m = 9, c.n = 5, c.k = 600, c.op_a = H);
    TRY(c = typed(BF16, BF16, 68), c.m = 1100, c.n = 30, c.k = 40, c.op_a = T);
    TRY(c = typed(F16, F32, 68), c.m = 30, c.n = 1100, c.k = 530, c.op_b = T);
    TRY(c = typed(F16, F16, 68), c.m = 7, c.n = 5, c.k = 3, c.gap_a = 2, c.offset_a = 1, c.offset_c = 1);
}

static void factors() {
    TRY(c.factors_on_device = true);
    TRY(c = typed(F16, F16, 64), c.factors_on_device = true);
    TRY(c = typed(C32, C32, 68), c.factors_on_device = true);
    TRY(c.beta = 0, c.nans_in_c = true);
    TRY(c.beta = 0, c.nans_in_c = true, c.factors_on_device = true);
    TRY(c = typed(BF16, BF16, 68), c.beta = 0, c.nans_in_c = true);
    TRY(c.alpha = 0);
    TRY(c.alpha = 0, c.factors_on_device = true);
    TRY(c.alpha = 0, c.beta = 0, c.nans_in_c = true);
    TRY(c.alpha = 0, c.beta = 1);
    TRY(c.k = 0, c.gap_b = 1);
    TRY(c = typed(I8, I32, 72), c.alpha = 1, c.beta = 0);
    TRY(c = typed(I8, I32, 72), c.alpha = 1 << 30, c.beta = 3);
}

static void wrong_arguments() {
    TRY(c.m = -1, c.gap_a = c.gap_c = 2);
    TRY(c.n = -1);
    TRY(c.k = -1, c.gap_b = 2);
    TRY(c.batch = -1);
    TRY(c.batch = 0);
    TRY(c.n = 0);
    TRY(c.m = 0);
    TRY(c.m = 0, c.gap_a = c.gap_c = 1);
    TRY(c.k = 0);
    TRY(c.gap_a = -1);
    TRY(c.gap_b = -1);
    TRY(c.gap_c = -1);
    TRY(c.gap_b = -1, c.op_b = T);
    TRY(c.gap_a = -1, c.batch = 0);
    TRY(c.op_a = (cublasOperation_t)3);
    TRY(c.op_b = (cublasOperation_t)7);
    TRY(c.algorithm = 5);
    TRY(c.algorithm = CUBLAS_GEMM_DEFAULT_TENSOR_OP);
    TRY(c.algorithm = 116);
    TRY(c.algorithm = 999);
    TRY(c.in = E4M3);
    TRY(c.compute = CUBLAS_COMPUTE_32F_EMULATED_16BFX9);
    TRY(c.compute = CUDA_R_32F);
    TRY(c = typed(F16, F16, CUDA_R_16F));
    TRY(c.out = F64, c.gap_a = -1);
    TRY(c.out = F64, c.n = 0);
    TRY(c = typed(I8, F32, 68), c.gap_a = 1, c.m = 13, c.op_b = T);
    for (int ops = 0; ops < 4; ops++) {
        Call base = typed(I8, I32, CUBLAS_COMPUTE_32I);
        base.op_a = ops & 1 ? T : N, base.op_b = ops & 2 ? T : N;
        printf("8-bit integers, ops %d %d\n", base.op_a, base.op_b);
        TRY(c = base, c.gap_a = 2);
        TRY(c = base, c.gap_b = 2);
        TRY(c = base, c.gap_c = 1);
        TRY(c = base, c.offset_a = 2);
        TRY(c = base, c.m = 13, c.gap_a = c.op_a ? 0 : 3, c.gap_c = 3);
        TRY(c = base, c.n = 9, c.gap_b = c.op_b ? 3 : 0);
        TRY(c = base, c.k = 5, c.gap_a = c.op_a ? 3 : 0, c.gap_b = c.op_b ? 0 : 3);
    }
}

// Sums far beyond what a float holds exactly, and beyond 32 bits.
static void long_integer_sums() {
    for (int k : {4100, 140000}) {
        Array a(I8, 8 * k, 0), c(I32, 64, 0);
        a.fill([=](size_t i) { return i / k % 2 ? -128.0 + mix(i) % 2 : 127.0 - mix(i) % 2; });
        int one = 1, zero = 0;
        SHOW(cublasGemmEx(handle, T, N, 8, 8, k, &one, a, CUDA_R_8I, k, a, CUDA_R_8I, k, &zero, c, CUDA_R_32I,
                          8, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT));
        printf("hash %08x", c.hash());
        printf(", first %.0f %.0f\n", c(0), c(1));
    }
}

#define EACH_ENTRY(Real, type, gemm, prefix, suffix)                                                         \
    do {                                                                                                     \
        Array a(type, 256, 1), b(type, 256, 2), c(type, 256, 3);                                             \
        Pointers as(a, 2, 128), bs(b, 2, 128), cs(c, 2, 128);                                                \
        Factor alpha(type, 2, 1), beta(type, -1, 1);                                                         \
        SHOW(gemm##suffix(handle, N, T, 5, 6, 7, alpha, a, 8, b, 9, beta, c, 10));                           \
        SHOW(prefix##Batched##suffix(handle, H, N, 5, 6, 7, alpha, (Real **)as, 8, (Real **)bs, 9, beta,     \
                                     (Real **)cs, 10, 2));                                                   \
        SHOW(prefix##StridedBatched##suffix(handle, N, N, 5, 6, 7, alpha, a, 8, 80, b, 9, 90, beta, c, 10,   \
                                            100, 2));                                                        \
        printf("hash %08x\n", c.hash());                                                                     \
        gemm##suffix(handle, N, T, 5, 6, 7, alpha, a, 8, b, 9, beta, c, 4);                                  \
        prefix##Batched##suffix(handle, N, N, 5, 6, 7, alpha, (Real **)as, 8, (Real **)bs, 6, beta,          \
                                (Real **)cs, 10, 2);                                                         \
        prefix##StridedBatched##suffix(handle, N, N, 5, 6, 7, alpha, a, 8, 80, b, 9, 90, beta, c, 4, 100,    \
                                       2);                                                                   \
    } while (0)

template <class Real, class Integer, class Function> static void groups(Type type, Function function) {
    Array a(type, 512, 1), b(type, 512, 2), c(type, 512, 3);
    Pointers as(a, 4, 128), bs(b, 4, 128), cs(c, 4, 128);
    cublasOperation_t op_a[] = {N, N, T}, op_b[] = {T, N, N};
    Integer m[] = {5, 1, 8}, n[] = {6, 1, 3}, k[] = {7, 1, 4}, ld[] = {9, 1, 8}, sizes[] = {1, 0, 3};
    Real alpha[] = {2, 5, -1}, beta[] = {1, 5, 0};
    SHOW(function(handle, op_a, op_b, m, n, k, alpha, (Real **)as, ld, (Real **)bs, ld, beta, (Real **)cs, ld,
                  3, sizes));
    ld[2] = 7;
    SHOW(function(handle, op_a, op_b, m, n, k, alpha, (Real **)as, ld, (Real **)bs, ld, beta, (Real **)cs, ld,
                  3, sizes));
    SHOW(function(handle, op_a, op_b, m, n, k, alpha, (Real **)as, ld, (Real **)bs, ld, beta, (Real **)cs, ld,
                  -1, sizes));
    SHOW(function(handle, op_a, op_b, m, n, k, alpha, (Real **)as, ld, (Real **)bs, ld, beta, (Real **)cs, ld,
                  0, sizes));
    printf("hash %08x\n", c.hash());
}

static void entries() {
    EACH_ENTRY(float, F32, cublasSgemm_v2, cublasSgemm, );
    EACH_ENTRY(double, F64, cublasDgemm_v2, cublasDgemm, _64);
    EACH_ENTRY(cuComplex, C32, cublasCgemm_v2, cublasCgemm, _64);
    EACH_ENTRY(cuComplex, C32, cublasCgemm3m, cublasCgemm3m, );
    EACH_ENTRY(cuDoubleComplex, C64, cublasZgemm3m, cublasZgemm, );
    EACH_ENTRY(__half, F16, cublasHgemm, cublasHgemm, );
    groups<float, int>(F32, cublasSgemmGroupedBatched);
    groups<double, int64_t>(F64, cublasDgemmGroupedBatched_64);
    for (Type in : {F16, BF16, F32, F64, I8, CI8, C32})
        for (Type out : {F16, BF16, F32, C32}) {
            Array a(in, 64, 1), c(out, 64, 3);
            Factor one(C32, 1);
            printf("%s to %s:", in.name, out.name);
            printf(" %s,", status_name(cublasSgemmEx(handle, N, T, 8, 8, 8, one, a, in.code, 8, a, in.code, 8,
                                                     one, c, out.code, 8)));
            printf(" %s,", status_name(cublasCgemmEx(handle, N, T, 8, 8, 8, one, a, in.code, 8, a, in.code, 8,
                                                     one, c, out.code, 8)));
            printf(" %s,", status_name(cublasCgemm3mEx(handle, N, T, 8, 8, 8, one, a, in.code, 8, a, in.code,
                                                       8, one, c, out.code, 8)));
            printf(" %08x\n", c.hash());
        }
    Array a(F32, 64, 1), c(F32, 64, 3);
    float one = 1, zero = 0;
    SHOW(cublasGemmEx(handle, N, N, 4, 4, 4, &one, a, CUDA_R_16F, 4, a, CUDA_R_32F, 4, &one, c, CUDA_R_32F, 4,
                      CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    SHOW(cublasSgemmEx(handle, N, N, 4, 4, 4, &one, a, CUDA_R_16F, 4, a, CUDA_R_16F, 4, &one, c, CUDA_R_32F,
                       3));
    SHOW(cublasSgemmStridedBatched(handle, N, N, 4, 4, 4, &one, a, 4, 0, a, 4, 0, &one, c, 4, 16, -1));
    SHOW(cublasSgemmStridedBatched(handle, N, N, 4, 4, 4, &one, (float *)a.at(32), 4, -16, a, 4, 0, &one, c,
                                   4, 16, 3));
    SHOW(cublasSgemm(handle, N, N, 4, 4, 4, &one, nullptr, 4, a, 4, &one, c, 4));
    SHOW(cublasSgemm(handle, N, N, 4, 4, 4, &one, a, 4, a, 4, &one, nullptr, 4));
    SHOW(cublasSgemm(handle, N, N, 4, 4, 4, &one, (float *)(a.at(0) + 2), 4, a, 4, &one, c, 4));
    SHOW(cublasSgemm(nullptr, N, N, 4, 4, 4, &one, a, 4, a, 4, &one, c, 4));
    SHOW(cublasSgemm(handle, N, N, 0, 4, 4, &one, nullptr, 4, nullptr, 4, &one, nullptr, 4));
    SHOW(cublasSgemm(handle, N, N, 4, 4, 4, &zero, nullptr, 4, nullptr, 4, &one, c, 4));
    SHOW(cublasSgemm(handle, N, N, 4, 4, 4, nullptr, a, 4, a, 4, &one, c, 4));
    SHOW(cublasSgemm(handle, N, N, 4, 4, 4, &one, a, 4, a, 4, nullptr, c, 4));
    printf("hash %08x\n", c.hash());
}

// A graph keeps the factors that the host had at capture, and reads those of the device at each launch.
static void streams_and_graphs() {
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    cublasSetStream(handle, stream);
    Array a(F32, 1024, 1), b(F32, 1024, 2), c(F32, 1024, 3), d(F32, 1024, 4), factors(F32, 2, 5);
    Pointers as(a, 2, 512), cs(c, 2, 512), ds(d, 2, 512);
    float alpha = 2, beta = 1;
    int size = 16, two = 2;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    SHOW(cublasSgemm(handle, N, N, 32, 32, 32, &alpha, a, 32, b, 32, &beta, c, 32));
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    SHOW(cublasSgemmBatched(handle, N, N, size, size, size, factors, (float **)as, size, (float **)cs, size,
                            (float *)factors.at(1), (float **)ds, size, two));
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    alpha = 100;
    printf("captured: %08x\n", c.hash());
    for (int round = 0; round < 3; round++) {
        factors.fill([=](size_t i) { return i ? round : 1.0 + round; });
        CHECK(cudaGraphLaunch(executable, stream));
        printf("launched: %08x\n", d.hash());
    }
    CHECK(cudaGraphExecDestroy(executable));
    CHECK(cudaGraphDestroy(graph));
    cublasSetStream(handle, nullptr);
    CHECK(cudaStreamDestroy(stream));
}

// Multiplies by the identity, which shows what is left of the inputs.
static void show_rounding(int compute, int mode, int algorithm, int m, int n, int k, Type type = F32) {
    const double values[] = {1 + 0x1p-11,          1 + 0x3p-11,  1 + 0x1p-11 + 0x1p-20,
                             1 + 0x1p-8 + 0x1p-12, 0x1.00001p20, 0x1.55555p-20};
    Array a(type, m * k, 0), b(type, k * n, 0), c(type, m * n, 0);
    Factor one(type, 1), zero(type, 0);
    printf("compute %d, mode %d, algorithm %d, %s %d x %d x %d:", compute, mode, algorithm, type.name, m, n,
           k);
    cublasSetMathMode(handle, (cublasMath_t)mode);
    b.fill([](size_t i) { return i == 0; });
    for (double value : values) {
        a.fill([=](size_t i) { return i ? 0 : value; });
        if (compute)
            cublasGemmEx(handle, N, N, m, n, k, one, a, type.code, m, b, type.code, k, zero, c, type.code, m,
                         (cublasComputeType_t)compute, (cublasGemmAlgo_t)algorithm);
        else if (type.parts == 1)
            cublasSgemm(handle, N, N, m, n, k, one, a, m, b, k, zero, c, m);
        else
            cublasCgemm(handle, N, N, m, n, k, one, a, m, b, k, zero, c, m);
        c.download();
        printf(" %a", c(0));
    }
    printf("\n");
    cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH);
}

static void rounding() {
    for (Type type : {F32, C32})
        for (int compute : {0, 68, 69, 74, 75, 77})
            for (int mode : {0, 1, 3})
                show_rounding(compute, mode, -1, 16, 16, 16, type);
    show_rounding(CUBLAS_COMPUTE_32F, 0, CUBLAS_GEMM_DEFAULT_TENSOR_OP, 16, 16, 16);
    show_rounding(CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_PEDANTIC_MATH, -1, 2, 2, 2);
    for (int narrow = 0; narrow < 3; narrow++)
        show_rounding(CUBLAS_COMPUTE_32F_FAST_TF32, 0, -1, narrow == 0 ? 1 : 256, narrow == 1 ? 1 : 256,
                      narrow == 2 ? 1 : 256);
}

int main() {
    SHOW(cublasCreate(&handle));
    types();
    shapes();
    factors();
    wrong_arguments();
    long_integer_sums();
    streams_and_graphs();
    rounding();
    entries();
    SHOW(cublasDestroy(handle));
}
