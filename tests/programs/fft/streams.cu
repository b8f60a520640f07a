// cuFFT's typed calls among kernels: streams, graphs, work areas, several GPUs, and spectra that no real
// signal has.
// test: flags -lcufft
#include "testing.cuh"

#include <cufftXt.h>
#include <math.h>

#define FFT(call) ((call) ? (void)(printf("line %d failed\n", __LINE__), exit(1)) : (void)0)

template <class T> __global__ void fill(T *data, int count) {
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        data[i] = (int)(mix(i) % 9) - 4;
}

template <class T> __global__ void divide(T *data, int count, T divisor) {
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        data[i] /= divisor;
}

template <class T> static void show(const char *name, Buffer<T> &buffer, int count = 8) {
    CHECK(cudaDeviceSynchronize());
    const T *values = buffer.download();
    printf("%s:", name);
    for (int i = 0; i < count; i++)
        printf(" %.2f", round(values[i] * 100.0 + 0.01) / 100 + 0.0);
    printf("\n");
}

static cufftComplex *complex(float *numbers) {
    return (cufftComplex *)numbers;
}

static void round_trips(cudaStream_t stream) {
    Buffer<double> signal(4 * 6 * 10), spectrum(4 * 6 * 12);
    cufftHandle there, back, both;
    FFT(cufftPlan3d(&there, 4, 6, 10, CUFFT_D2Z));
    FFT(cufftPlan3d(&back, 4, 6, 10, CUFFT_Z2D));
    FFT(cufftPlan2d(&both, 12, 12, CUFFT_Z2Z));
    FFT(cufftSetStream(there, stream));
    FFT(cufftSetStream(back, stream));
    FFT(cufftSetStream(both, stream));
    CHECK(cudaDeviceSynchronize());
    cufftDoubleComplex *bins = (cufftDoubleComplex *)(double *)spectrum;
    fill<double><<<1, 64, 0, stream>>>(signal, 240);
    FFT(cufftExecD2Z(there, signal, bins));
    show("3D spectrum", spectrum);
    FFT(cufftExecZ2Z(both, bins, bins, CUFFT_FORWARD));
    divide<double><<<1, 64, 0, stream>>>(spectrum, 288, 144 * 240);
    FFT(cufftExecZ2Z(both, bins, bins, CUFFT_INVERSE));
    FFT(cufftExecZ2D(back, bins, signal));
    FFT(cufftDestroy(there));
    FFT(cufftDestroy(back));
    FFT(cufftDestroy(both));
    show("and back", signal);
}

static void graph(cudaStream_t stream) {
    const int n = 1 << 16;
    Buffer<float> data(2 * n);
    cufftHandle plan;
    size_t size;
    void *area;
    FFT(cufftCreate(&plan));
    FFT(cufftSetAutoAllocation(plan, 0));
    FFT(cufftSetStream(plan, stream));
    FFT(cufftMakePlan1d(plan, n, CUFFT_C2C, 1, &size));
    CHECK(cudaMalloc(&area, size));
    FFT(cufftSetWorkArea(plan, area));
    fill<float><<<1, 256>>>(data, 2 * n);
    CHECK(cudaDeviceSynchronize());

    cudaGraph_t captured;
    cudaGraphExec_t exec;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    FFT(cufftExecC2C(plan, complex(data), complex(data), CUFFT_FORWARD));
    divide<float><<<1, 256, 0, stream>>>(data, 2 * n, 256);
    CHECK(cudaStreamEndCapture(stream, &captured));
    CHECK(cudaGraphInstantiate(&exec, captured, 0));
    CHECK(cudaGraphDestroy(captured));
    show("captured", data);
    for (int launch = 0; launch < 2; launch++) {
        CHECK(cudaGraphLaunch(exec, stream));
        show("launched", data);
    }
    CHECK(cudaGraphExecDestroy(exec));

    FFT(cufftDestroy(plan));
    CHECK(cudaFree(area));
}

// Planning uses the legacy stream.
static void plan_during_capture(unsigned flags) {
    cudaStream_t stream;
    cudaGraph_t captured;
    cufftHandle plan;
    CHECK(cudaStreamCreateWithFlags(&stream, flags));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    printf("planning while a stream with flags %u is captured: %d\n", flags,
           cufftPlan1d(&plan, 64, CUFFT_C2C, 1));
    if (!cudaStreamEndCapture(stream, &captured))
        CHECK(cudaGraphDestroy(captured));
    cudaGetLastError();
    cufftDestroy(plan);
    CHECK(cudaStreamDestroy(stream));
}

static void spectrum_of_no_signal(int rows, int columns) {
    int count = rows * (columns / 2 + 1) * 2;
    Buffer<float> spectrum(count), original(count), signal(rows * columns);
    fill<float><<<1, 64>>>(spectrum, count);
    fill<float><<<1, 64>>>(original, count);
    cufftHandle plan;
    FFT(cufftPlan2d(&plan, rows, columns, CUFFT_C2R));
    FFT(cufftExecC2R(plan, complex(spectrum), signal));
    printf("%d x %d, input %s", rows, columns,
           memcmp(spectrum.download(), original.download(), count * 4) ? "overwritten" : "kept");
    show("", signal);
    FFT(cufftDestroy(plan));
}

// An inner size that is not positive is no error.
static void without_size(int rank, int second, int third) {
    Buffer<float> data(64);
    fill<float><<<1, 64>>>(data, 64);
    int n[] = {2, second, third};
    cufftHandle plan;
    FFT(cufftPlanMany(&plan, rank, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
    FFT(cufftExecC2C(plan, complex(data), complex(data), CUFFT_FORWARD));
    printf("rank %d of 2, %d, %d", rank, second, third);
    show("", data, 10);
    FFT(cufftDestroy(plan));
}

// cuFFT takes one GPU in the place of several. The spectrum at k is k, which shows where each element goes.
static void spread(int gpu_count, int rank, int first, int second, int third, int batch) {
    int n[] = {first, second, third}, gpus[4] = {}, points = first * second * third, count = points * batch;
    size_t sizes[4];
    cufftHandle single, plan;
    FFT(cufftPlanMany(&single, rank, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, batch));
    FFT(cufftCreate(&plan));
    FFT(cufftXtSetGPUs(plan, gpu_count, gpus));
    printf("%d x [%d %d %d] on %d GPUs: ", batch, first, second, third, gpu_count);
    int status = cufftMakePlanMany(plan, rank, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, batch, sizes);
    printf("status %d\n", status);
    cufftComplex *host = new cufftComplex[2 * count];
    for (int k = 0; k < count; k++)
        host[k] = {(float)k / points, 0};
    Buffer<float> signal(2 * count);
    signal.upload(host);
    FFT(cufftExecC2C(single, complex(signal), complex(signal), CUFFT_INVERSE));
    cudaLibXtDesc *array, *copy;
    if (!status) {
        FFT(cufftXtMalloc(plan, &array, CUFFT_XT_FORMAT_INPLACE));
        FFT(cufftXtMalloc(plan, &copy, CUFFT_XT_FORMAT_INPLACE));
        FFT(cufftXtMemcpy(plan, array, (void *)signal.download(), CUFFT_COPY_HOST_TO_DEVICE));
        FFT(cufftXtExecDescriptorC2C(plan, array, array, CUFFT_FORWARD));
        const cudaXtDesc &pieces = *array->descriptor;
        for (int gpu = 0; gpu < pieces.nGPUs; gpu++) {
            CHECK(cudaMemcpy(host, pieces.data[gpu], pieces.size[gpu], cudaMemcpyDeviceToHost));
            printf("  format %d, %zu bytes:", array->subFormat, pieces.size[gpu]);
            for (int place = 0; place < 400 && place < count / gpu_count - 32; place += 37)
                printf(" %ld", lround(host[place].x));
            printf("\n");
        }
        if (batch == 1)
            FFT(cufftXtMemcpy(plan, copy, array, CUFFT_COPY_DEVICE_TO_DEVICE));
        FFT(cufftXtMemcpy(plan, host, batch == 1 ? copy : array, CUFFT_COPY_DEVICE_TO_HOST));
        int wrong = 0;
        for (int k = 0; k < count; k++)
            wrong += lround(host[k].x) != k;
        status = cufftXtExecDescriptor(plan, array, array, CUFFT_INVERSE);
        printf("  %d wrong; the inverse has status %d and format %d\n", wrong, status, array->subFormat);
        FFT(cufftXtFree(array));
        FFT(cufftXtFree(copy));
    }
    delete[] host;
    FFT(cufftDestroy(single));
    FFT(cufftDestroy(plan));
}

int main() {
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    round_trips(stream);
    graph(stream);
    CHECK(cudaStreamDestroy(stream));
    spectrum_of_no_signal(1, 8);
    spectrum_of_no_signal(1, 15);
    spectrum_of_no_signal(1, 1000);
    spectrum_of_no_signal(4, 8);
    spectrum_of_no_signal(30, 15);
    plan_during_capture(cudaStreamNonBlocking);
    plan_during_capture(cudaStreamDefault);
    without_size(2, 0, 0);
    without_size(3, 2, 0);
    without_size(3, 0, 2);
    spread(2, 1, 1024, 1, 1, 1);
    spread(4, 1, 4096, 1, 1, 1);
    spread(2, 1, 1000, 1, 1, 1);
    spread(2, 1, 60, 1, 1, 5);
    spread(3, 2, 35, 37, 1, 1);
    spread(2, 2, 8, 8, 1, 1);
    spread(2, 3, 33, 35, 4, 1);
}
