// Handles, transfers, streams and graphs; and calls at the edges: aliases, zero increments, singular
// matrices.
// test: flags -lcublas
#include "testing.cuh"

#include <cublas_v2.h>
#include <math.h>

#define SHOW(call) printf("%s: %d\n", #call, (int)(call))

static cublasHandle_t handle;
static const float ZERO = 0, ONE = 1, TWO = 2;

// Exactly that many floats on the device, which count from 1.
static float *counting(int count) {
    float values[64], *device;
    for (int i = 0; i < count; i++)
        values[i] = i + 1;
    CHECK(cudaMalloc(&device, count * sizeof(float)));
    CHECK(cudaMemcpy(device, values, count * sizeof(float), cudaMemcpyHostToDevice));
    return device;
}

template <class T> static void print(const T *pointer, int count) {
    T values[64];
    CHECK(cudaMemcpy(values, pointer, count * sizeof(T), cudaMemcpyDefault));
    for (int i = 0; i < count; i++)
        printf(" %.5g", isnan((double)values[i]) ? NAN : values[i] + 0.0);
    printf("\n");
}

template <class Mode>
static void show_mode(const char *name, cublasStatus_t (*set)(cublasHandle_t, Mode),
                      cublasStatus_t (*get)(cublasHandle_t, Mode *)) {
    Mode first, mode;
    get(handle, &first);
    printf("%s starts as %d; without a handle %d %d; takes", name, first, set(nullptr, first),
           get(nullptr, &mode));
    for (int value = -1; value < 140; value++)
        if (!set(handle, (Mode)value) && !get(handle, &mode) && (value < 34 || value > 130))
            printf(mode == value ? " %d" : " %d=%d", value, mode);
    printf("; %d\n", set(handle, (Mode)-5));
    set(handle, first);
}

static void modes() {
    show_mode("pointer mode", cublasSetPointerMode, cublasGetPointerMode);
    show_mode("atomics mode", cublasSetAtomicsMode, cublasGetAtomicsMode);
    show_mode("math mode", cublasSetMathMode, cublasGetMathMode);
    show_mode("target", cublasSetSmCountTarget, cublasGetSmCountTarget);
    show_mode<cublasEmulationStrategy_t>("emulation", cublasSetEmulationStrategy, cublasGetEmulationStrategy);
    for (int status = 0; status < 18; status++)
        printf("%s: %s\n", cublasGetStatusName((cublasStatus_t)status),
               cublasGetStatusString((cublasStatus_t)status));
    int version = 0, major = 0;
    SHOW(cublasGetVersion(nullptr, &version));
    SHOW(cublasGetProperty(MAJOR_VERSION, &major));
    SHOW(major == version / 10000 && major == (int)cublasGetCudartVersion() / 1000);
    SHOW(cublasGetProperty((libraryPropertyType)3, &major));
    SHOW(cublasCreate(nullptr));
    SHOW(cublasGetStream(handle, nullptr));
    SHOW(cublasGetVersion(handle, nullptr));
    SHOW(cublasDestroy(nullptr));
    SHOW(cublasSetStream(nullptr, nullptr));
    char *workspace = (char *)counting(64);
    SHOW(cublasSetWorkspace(handle, workspace + 4, 128));
    SHOW(cublasSetWorkspace(handle, workspace, 256));
    SHOW(cublasSetWorkspace(handle, nullptr, 0));
    SHOW(cublasSetStream(handle, nullptr));
    SHOW(cublasLoggerConfigure(0, 0, 0, nullptr));
}

static void transfers() {
    float host[12] = {-1, -2, -3, -4, -5, -6, -7, -8, -9, -10, -11, -12}, *device = counting(12);
    SHOW(cublasSetVector(3, 4, host, 2, device, 3));
    SHOW(cublasSetMatrix_64(2, 2, 4, host + 6, 3, device + 7, 2));
    print(device, 12);
    SHOW(cublasGetVector_64(2, 8, device, 1, host, 2));
    SHOW(cublasGetMatrix(1, 3, 4, device, 4, host + 7, 2));
    print(host, 12);
    SHOW(cublasSetVectorAsync(2, 4, host + 8, 1, device, 1, nullptr));
    SHOW(cublasSetMatrixAsync(2, 1, 4, host + 10, 2, device + 2, 2, nullptr));
    SHOW(cublasGetVectorAsync(2, 4, device, 2, host, 1, nullptr));
    SHOW(cublasGetMatrixAsync(2, 2, 4, device, 2, host + 2, 3, nullptr));
    CHECK(cudaDeviceSynchronize());
    print(host, 12);
    for (int bad = 0; bad < 5; bad++)
        for (int value = -1; value < 2; value++)
            for (int is_empty = 0; is_empty < 2; is_empty++) {
                int a[] = {2, is_empty ? 0 : 2, 4, 2, 2};
                a[bad] = value + (bad == 1 && value == 1);
                int set_vector = cublasSetVector(a[1], a[2], host, a[3], device, a[4]);
                int get_vector = cublasGetVectorAsync(a[1], a[2], device, a[3], host, a[4], nullptr);
                cudaGetLastError();
                int set_matrix = cublasSetMatrixAsync(a[0], a[1], a[2], host, a[3], device, a[4], nullptr);
                int get_matrix = cublasGetMatrix(a[0], a[1], a[2], device, a[3], host, a[4]);
                cudaGetLastError();
                // In NVIDIA's library, the first good call after a failed copy may give that failure again.
                if (bad != 1 || value != 1)
                    printf("transfer %d %d %d %d %d: %d %d %d %d\n", a[0], a[1], a[2], a[3], a[4], set_vector,
                           get_vector, set_matrix, get_matrix);
            }
    SHOW(cublasSetVector(2, 4, host, 1, nullptr, 1));
    SHOW(cublasGetMatrix(2, 2, 4, nullptr, 2, host, 2));
    cudaGetLastError();
}

__global__ void add_one(float *values) {
    values[threadIdx.x] += 1;
}

// A graph keeps the factors that were on the host, and reads anew those on the device.
static void streams_and_graphs() {
    cudaStream_t stream, seen;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    SHOW(cublasSetStream(handle, stream));
    SHOW(!cublasGetStream(handle, &seen) && seen == stream);
    float *x = counting(4), *y = counting(4), *sum = counting(1), factor = 2, result = 0;
    CHECK(cudaDeviceSynchronize());
    add_one<<<1, 4, 0, stream>>>(x);
    SHOW(cublasSdot(handle, 4, x, 1, y, 1, &result));
    print(&result, 1);

    cudaGraph_t graph;
    cudaGraphExec_t exec;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    add_one<<<1, 4, 0, stream>>>(x);
    SHOW(cublasSscal(handle, 4, &factor, x, 1));
    factor = 100;
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    SHOW(cublasSasum(handle, 4, x, 1, sum));
    SHOW(cublasSaxpy(handle, 4, sum, x, 1, y, 1));
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&exec, graph, 0));
    for (int launch = 0; launch < 2; launch++) {
        CHECK(cudaGraphLaunch(exec, stream));
        CHECK(cudaStreamSynchronize(stream));
        print(y, 4);
    }

    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    SHOW(cublasSdot(handle, 4, x, 1, y, 1, &result));
    SHOW(cudaStreamEndCapture(stream, &graph));
    cudaGetLastError();
    cublasSetStream(handle, nullptr);

    float *managed;
    CHECK(cudaMallocManaged(&managed, sizeof(float)));
    SHOW(cublasSasum(handle, 4, counting(4), 1, managed));
    print(managed, 1);
}

static void missing_arguments() {
    float *x = counting(4);
    SHOW(cublasSaxpy(nullptr, 4, &ONE, x, 1, x, 1));
    SHOW(cublasSgemv(nullptr, CUBLAS_OP_N, 2, 2, &ONE, x, 2, x, 1, &ONE, x, 1));
    SHOW(cublasSnrm2(handle, 4, x, 1, nullptr));
    SHOW(cublasIsamax(handle, 0, x, 1, nullptr));
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    SHOW(cublasSger(handle, 2, 2, nullptr, x, 1, x, 1, x, 2));
    SHOW(cublasSger(handle, 2, 0, nullptr, x, 1, x, 1, x, 2));
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
}

static void increments_of_zero() {
    float *x = counting(4), *y = counting(4), result = -1;
    int index = -1;
    cublasSaxpy(handle, 4, &TWO, x + 1, 0, y, 1), print(y, 4);
    cublasSdot(handle, 4, x + 1, 0, y, 1, &result), print(&result, 1);
    cublasSdot(handle, 4, x + 1, 0, y, 0, &result), print(&result, 1);
    cublasScopy(handle, 4, x + 2, 0, y, 1), print(y, 4);
    cublasSscal(handle, 4, &TWO, x, 0), print(x, 4);
    cublasSnrm2(handle, 4, x, 0, &result), print(&result, 1);
    cublasSasum(handle, 4, x, 0, &result), print(&result, 1);
    cublasIsamax(handle, 4, x, 0, &index), print(&index, 1);
    cublasSdgmm(handle, CUBLAS_SIDE_LEFT, 2, 2, x, 2, x + 3, 0, y, 2), print(y, 4);
}

static void extremes() {
    float values[] = {3e30f, -4e30f, 3e-30f, 4e-30f, 2, NAN, -7, 7, INFINITY, 1}, *x = counting(10), result;
    CHECK(cudaMemcpy(x, values, sizeof values, cudaMemcpyHostToDevice));
    for (int first = 0; first < 10; first++) {
        int count = first >= 4 && first < 7 ? 8 - first : first == 9 ? 1 : 2, indexes[2];
        cublasSnrm2(handle, count, x + first, 1, &result);
        cublasIsamax(handle, count, x + first, 1, indexes);
        cublasIsamin(handle, count, x + first, 1, indexes + 1);
        printf("from %d: largest %d, least %d, norm", first, indexes[0], indexes[1]);
        print(&result, 1);
    }
}

static void aliases() {
    const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
    float *a = counting(6), *b = counting(6);
    SHOW(cublasSgeam(handle, N, T, 2, 2, &TWO, a, 2, &ONE, b, 2, a, 2)), print(a, 4);
    SHOW(cublasSgeam(handle, T, N, 2, 2, &TWO, a, 2, &ONE, b, 2, b, 2)), print(b, 4);
    SHOW(cublasSgeam(handle, T, N, 2, 2, &TWO, a, 2, &ONE, b, 2, a, 2));
    SHOW(cublasSgeam(handle, N, N, 2, 2, &TWO, a, 2, &ONE, b, 2, a, 3));
    SHOW(cublasSgeam(handle, N, T, 2, 2, &TWO, a, 2, &ONE, b, 2, b, 2));
    SHOW(cublasSgeam(handle, T, N, 2, 2, &ONE, a, 2, &ZERO, nullptr, 2, b, 2)), print(b, 4);
    SHOW(cublasSgeam(handle, T, T, 2, 2, &ONE, a, 2, &ZERO, b, 2, b, 2)), print(b, 4);
    SHOW(cublasSgeam(handle, T, N, 2, 2, &ONE, a, 2, &ZERO, b, 1, b, 2)), print(b, 4);
    SHOW(cublasSdgmm(handle, CUBLAS_SIDE_RIGHT, 2, 2, a, 2, b, 1, a, 2)), print(a, 4);
    SHOW(cublasStrmm(handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, N, CUBLAS_DIAG_NON_UNIT, 2, 3, &ONE, a,
                     2, b, 2, b, 2)),
        print(b, 6);
    SHOW(cublasSaxpy(handle, 4, &TWO, a, 1, a, 1)), print(a, 4);
}

static void singular_matrices() {
    float values[] = {1, 2, 2, 4, 0, 1, 1, 0}, *a = counting(8), *c = counting(8);
    float *pointers[] = {a, a + 4, c, c + 4}, **arrays = (float **)counting(8);
    int *pivots = (int *)counting(4), *info = (int *)counting(2);
    CHECK(cudaMemcpy(arrays, pointers, sizeof pointers, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(a, values, sizeof values, cudaMemcpyHostToDevice));
    SHOW(cublasSmatinvBatched(handle, 2, arrays, 2, arrays + 2, 2, info, 2)), print(info, 2), print(c + 4, 4);
    SHOW(cublasSmatinvBatched(handle, 33, arrays, 33, arrays + 2, 33, info, 2));
    SHOW(cublasSgetrfBatched(handle, 2, arrays, 2, pivots, info, 2)), print(info, 2), print(pivots, 4),
        print(a, 8);
    SHOW(cublasSgetriBatched(handle, 2, arrays, 2, pivots, arrays + 2, 2, info, 2)), print(info, 2),
        print(c + 4, 4);
    CHECK(cudaMemcpy(a, values, sizeof values, cudaMemcpyHostToDevice));
    SHOW(cublasSgetrfBatched(handle, 2, arrays, 2, nullptr, info, 2)), print(info, 2), print(a, 4);
}

// The other triangle is never written, and the allocation ends with the last element that counts.
static void exact_operands() {
    float *a, *y, *x = counting(3), column[] = {1, 2, 3};
    CHECK(cudaMalloc(&a, 11 * sizeof(float)));
    CHECK(cudaMalloc(&y, 5 * sizeof(float)));
    for (int j = 0; j < 3; j++)
        CHECK(cudaMemcpy(a + 5 * j, column, (3 - j) * sizeof(float), cudaMemcpyHostToDevice));
    SHOW(cublasSsymv(handle, CUBLAS_FILL_MODE_LOWER, 3, &ONE, a, 4, x, 1, &ZERO, y, -2));
    SHOW(cublasSsbmv(handle, CUBLAS_FILL_MODE_LOWER, 3, 2, &ONE, a, 5, y, 2, &ZERO, x, 1));
    SHOW(cublasStrsv(handle, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_UNIT, 3, a, 4, x, 1));
    print(x, 3);
}

// The manual forbids this in host pointer mode, and the other reductions crash on it.
static void result_on_the_device() {
    float *x = counting(3), *result = counting(1);
    SHOW(cublasSdot(handle, 3, x, 1, x, 1, result)), print(result, 1);
}

int main() {
    SHOW(cublasCreate(&handle));
    modes();
    transfers();
    missing_arguments();
    increments_of_zero();
    extremes();
    aliases();
    singular_matrices();
    exact_operands();
    streams_and_graphs();
    result_on_the_device();
    SHOW(cublasDestroy(handle));
}
