// What cuFFT answers to wrong arguments, and to calls in the wrong order.
// test: flags -lcufft
#include "testing.cuh"

#include <cufftXt.h>

#define SHOW(...) printf("%s: %d\n", #__VA_ARGS__, (int)(__VA_ARGS__))

static cufftHandle plan;
static size_t size;
static char *memory;

template <class T = cufftComplex> static T *at(size_t offset) {
    return (T *)(memory + offset);
}

static cufftHandle fresh() {
    cufftDestroy(plan);
    cufftCreate(&plan);
    return plan;
}

static cufftHandle made(cufftType type) {
    cufftMakePlan1d(fresh(), 16, type, 1, &size);
    return plan;
}

// The statuses of Plan, MakePlan, Estimate and GetSize, as two decimal digits each behind a 1.
static int digits(int planned, int made, int estimated, int sized) {
    return 100000000 + planned * 1000000 + made * 10000 + estimated * 100 + sized;
}

#define FOUR_WAYS(suffix, ...)                                                                               \
    cufftHandle other = 0;                                                                                   \
    int planned = cufftPlan##suffix(&other, __VA_ARGS__);                                                    \
    if (!planned)                                                                                            \
        cufftDestroy(other);                                                                                 \
    int was_made = cufftMakePlan##suffix(fresh(), __VA_ARGS__, &size);                                       \
    return digits(planned, was_made, cufftEstimate##suffix(__VA_ARGS__, &size),                              \
                  cufftGetSize##suffix(fresh(), __VA_ARGS__, &size))

static int one(int n, int type, int batch) {
    FOUR_WAYS(1d, n, (cufftType)type, batch);
}

static int two(int rows, int columns, int type) {
    FOUR_WAYS(2d, rows, columns, (cufftType)type);
}

static int three(int planes, int rows, int columns, int type) {
    FOUR_WAYS(3d, planes, rows, columns, (cufftType)type);
}

struct Sizes {
    int values[4];
    int *pointer() {
        return values[0] == 99 ? nullptr : values;
    }
};
static const Sizes none = {99};

static int many(int rank, Sizes n, Sizes in, int istride, int idist, Sizes out, int ostride, int odist,
                int type = CUFFT_C2C, int batch = 2) {
    FOUR_WAYS(Many, rank, n.pointer(), in.pointer(), istride, idist, out.pointer(), ostride, odist,
              (cufftType)type, batch);
}

static int typed(long long n, cudaDataType in, cudaDataType out, cudaDataType execution,
                 long long stride = 1) {
    int sized =
        cufftXtGetSizeMany(fresh(), 1, &n, &n, stride, 64, in, &n, stride, 64, out, 1, &size, execution);
    return digits(
        0, cufftXtMakePlanMany(fresh(), 1, &n, &n, stride, 64, in, &n, stride, 64, out, 1, &size, execution),
        0, sized);
}

static int wide(long long n, long long batch) {
    int sized = cufftGetSizeMany64(fresh(), 1, &n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, batch, &size);
    return digits(0,
                  cufftMakePlanMany64(fresh(), 1, &n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, batch, &size),
                  0, sized);
}

static void sizes_and_types() {
    SHOW(one(8, CUFFT_C2C, 1));
    SHOW(one(1, CUFFT_R2C, 1));
    SHOW(one(0, CUFFT_C2C, 1));
    SHOW(one(-4, CUFFT_C2C, 1));
    SHOW(one(8, CUFFT_C2C, 0));
    SHOW(one(8, CUFFT_C2C, -1));
    SHOW(one(8, 0, 1));
    SHOW(one(8, 0x2b, 1));
    SHOW(one(0, 0, 1));
    SHOW(one(8, 0, 0));
    SHOW(two(0, 8, CUFFT_R2C));
    SHOW(two(8, -1, CUFFT_Z2D));
    SHOW(two(8, 0, CUFFT_R2C));
    SHOW(two(8, -8, CUFFT_C2C));
    SHOW(three(8, 0, 8, CUFFT_C2C));
    SHOW(three(8, -8, 8, CUFFT_C2C));
    SHOW(three(8192, 8192, 8192, CUFFT_Z2Z));
    SHOW(three(8, 0, 8, CUFFT_R2C));
    SHOW(two(8, 8, 7));
    SHOW(three(8, 8, 0, CUFFT_Z2Z));
    SHOW(three(-8, 8, 8, CUFFT_C2R));
    SHOW(three(8, 8, 8, 7));
    SHOW(wide(8, 2));
    SHOW(wide(0, 2));
    SHOW(wide(8, 0));
    SHOW(wide(-8, 1));
    SHOW(typed(8, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F));
    SHOW(typed(8, CUDA_R_64F, CUDA_C_64F, CUDA_C_64F));
    SHOW(typed(8, CUDA_R_32F, CUDA_C_32F, CUDA_R_32F));
    SHOW(typed(8, CUDA_C_32F, CUDA_R_32F, CUDA_R_32F));
    SHOW(typed(8, CUDA_C_32F, CUDA_C_32F, CUDA_R_32F));
    SHOW(typed(8, CUDA_R_32F, CUDA_R_32F, CUDA_C_32F));
    SHOW(typed(8, CUDA_C_32F, CUDA_C_64F, CUDA_C_64F));
    SHOW(typed(8, CUDA_C_32F, CUDA_C_32F, CUDA_C_64F));
    SHOW(typed(8, CUDA_C_16F, CUDA_C_16F, CUDA_C_32F));
    SHOW(typed(8, CUDA_C_16F, CUDA_C_32F, CUDA_C_32F));
    SHOW(typed(8, CUDA_C_8I, CUDA_C_8I, CUDA_C_8I));
    SHOW(typed(8, CUDA_C_32I, CUDA_C_32F, CUDA_C_32F));
    SHOW(typed(0, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F));
    SHOW(typed(8, CUDA_C_16F, CUDA_C_16F, CUDA_C_16F));
    SHOW(typed(1, CUDA_C_16F, CUDA_C_16F, CUDA_C_16F));
    SHOW(typed(12, CUDA_C_16F, CUDA_C_16F, CUDA_C_16F));
    SHOW(typed(12, CUDA_R_16BF, CUDA_C_16BF, CUDA_C_16BF));
    SHOW(typed(8, CUDA_C_16F, CUDA_C_16F, CUDA_C_16F, 2));
    SHOW(typed(8, CUDA_R_16F, CUDA_C_16F, CUDA_C_16F, 2));
    SHOW(typed(8, CUDA_C_16BF, CUDA_R_16BF, CUDA_C_16BF, 2));
}

static void layouts() {
    SHOW(many(0, {8}, none, 1, 8, none, 1, 8));
    SHOW(many(-1, {8}, none, 1, 8, none, 1, 8));
    SHOW(many(4, {2, 2, 2, 2}, none, 1, 16, none, 1, 16));
    SHOW(many(1, none, none, 1, 8, none, 1, 8));
    SHOW(many(2, {8, 0}, none, 1, 8, none, 1, 8));
    SHOW(many(1, {8}, none, 1, 8, none, 1, 8, 5));
    SHOW(many(1, {8}, none, 1, 8, none, 1, 8, CUFFT_C2C, 0));
    SHOW(many(1, {8}, none, 0, 0, none, 0, 0));
    SHOW(many(1, {8}, none, -1, -1, none, -1, -1));
    SHOW(many(1, {8}, {8}, 0, 8, {8}, 1, 8));
    SHOW(many(1, {8}, {8}, 1, 8, {8}, 0, 8));
    SHOW(many(1, {8}, {8}, -1, 8, {8}, 1, 8));
    SHOW(many(1, {8}, {8}, 1, 8, {8}, -1, 8));
    SHOW(many(1, {8}, {8}, 1, 0, {8}, 1, 8));
    SHOW(many(1, {8}, {8}, 1, 8, {8}, 1, 0));
    SHOW(many(1, {8}, {8}, 1, -8, {8}, 1, 8));
    SHOW(many(1, {8}, {8}, 1, 8, {8}, 1, -8));
    SHOW(many(1, {8}, {8}, 1, 0, {8}, 1, 0, CUFFT_C2C, 1));
    SHOW(many(1, {8}, {8}, 1, -8, {8}, 1, -8, CUFFT_C2C, 1));
    SHOW(many(1, {8}, {8}, 1, 8, none, 1, 8));
    SHOW(many(1, {8}, none, 1, 8, {8}, 1, 8));
    SHOW(many(1, {0}, {8}, 0, 8, {8}, 1, 8));
    SHOW(many(1, {8}, {8}, 0, 8, {8}, 1, 8, 5));
    SHOW(many(0, {8}, none, 1, 8, none, 1, 8, 5));
    SHOW(many(1, {8}, {0}, 1, 8, {0}, 1, 8));
    SHOW(many(1, {8}, {4}, 1, 8, {4}, 1, 8));
    SHOW(many(1, {8}, {-1}, 1, 8, {-1}, 1, 8));
    SHOW(many(2, {4, 8}, {0, 8}, 1, 32, {0, 8}, 1, 32));
    SHOW(many(2, {4, 8}, {4, 7}, 1, 32, {4, 8}, 1, 32));
    SHOW(many(2, {4, 8}, {4, 8}, 1, 32, {4, 7}, 1, 32));
    SHOW(many(2, {4, 8}, {4, 0}, 1, 32, {4, 8}, 1, 32));
    SHOW(many(2, {4, 8}, {4, -8}, 1, 32, {4, 8}, 1, 32));
    SHOW(many(2, {4, 8}, {4, 8}, 1, 32, {4, 4}, 1, 32, CUFFT_R2C));
    SHOW(many(2, {4, 8}, {4, 5}, 1, 32, {4, 7}, 1, 32, CUFFT_C2R));
    SHOW(many(3, {4, 4, 8}, {4, 3, 8}, 1, 128, {4, 4, 8}, 1, 128));
}

// The statuses of the six typed calls, one hexadecimal digit each.
static const char *every_exec(cufftHandle handle) {
    static char text[40];
    typedef cufftDoubleComplex Z;
    snprintf(text, sizeof text, "%x %x %x %x %x %x", cufftExecC2C(handle, at(0), at(1024), CUFFT_FORWARD),
             cufftExecR2C(handle, at<float>(0), at(1024)), cufftExecC2R(handle, at(0), at<float>(1024)),
             cufftExecZ2Z(handle, at<Z>(0), at<Z>(1024), CUFFT_FORWARD),
             cufftExecD2Z(handle, at<double>(0), at<Z>(1024)),
             cufftExecZ2D(handle, at<Z>(0), at<double>(1024)));
    return text;
}

static void executions() {
    const cufftType types[] = {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R, CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D};
    for (cufftType type : types)
        printf("plan %x: %s\n", type, every_exec(made(type)));
    printf("not made: %s\n", every_exec(fresh()));
    SHOW(cufftXtExec(fresh(), at(0), at(0), CUFFT_FORWARD));
    SHOW(cufftExecC2C(made(CUFFT_C2C), at(0), nullptr, CUFFT_FORWARD));
    SHOW(cufftExecC2C(fresh(), nullptr, nullptr, CUFFT_FORWARD));
    SHOW(cufftExecC2C(12345, nullptr, nullptr, CUFFT_FORWARD));
    SHOW(cufftExecC2C(made(CUFFT_C2C), at(0), at(0), 0));
    SHOW(cufftExecC2C(made(CUFFT_C2C), at(0), at(0), 2));
    SHOW(cufftXtExec(made(CUFFT_C2C), at(0), at(0), 0));
    SHOW(cufftXtExec(made(CUFFT_R2C), at(0), at(0), 0));
    SHOW(cufftXtExec(made(CUFFT_R2C), at(0), at(0), CUFFT_INVERSE));
    SHOW(cufftXtExec(made(CUFFT_C2R), at(0), at(0), CUFFT_FORWARD));
    SHOW(cufftExecC2C(made(CUFFT_C2C), at(8), at(1032), CUFFT_FORWARD));
    SHOW(cufftExecC2C(made(CUFFT_C2C), at(4), at(1024), CUFFT_FORWARD));
    SHOW(cufftExecC2C(made(CUFFT_C2C), at(0), at(1028), CUFFT_FORWARD));
    SHOW(cufftExecR2C(made(CUFFT_R2C), at<float>(4), at(1024)));
    SHOW(cufftExecR2C(made(CUFFT_R2C), at<float>(0), at(1028)));
    SHOW(cufftExecC2R(made(CUFFT_C2R), at(0), at<float>(1028)));
    SHOW(cufftXtExec(made(CUFFT_Z2Z), at(8), at(1024), CUFFT_FORWARD));
    SHOW(cufftXtExec(made(CUFFT_D2Z), at(8), at(1024), CUFFT_FORWARD));
    SHOW(cufftXtExec(made(CUFFT_Z2D), at(0), at(1032), CUFFT_INVERSE));
}

static void handles() {
    long long value;
    cufftHandle stale = made(CUFFT_C2C);
    SHOW(cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &size));
    SHOW(cufftExecC2C(plan, at(0), at(0), CUFFT_FORWARD));
    SHOW(cufftGetSize1d(made(CUFFT_C2C), 8, CUFFT_R2C, 1, &size));
    SHOW(cufftExecC2C(plan, at(0), at(0), CUFFT_FORWARD));
    SHOW(cufftGetSize1d(fresh(), 8, CUFFT_C2C, 1, &size));
    SHOW(cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &size));
    SHOW(cufftMakePlan1d(fresh(), 0, CUFFT_C2C, 1, &size));
    SHOW(cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &size));
    stale = plan;
    SHOW(cufftDestroy(stale));
    const cufftHandle wrong[] = {stale, 0, -1, 12345};
    for (cufftHandle handle : wrong) {
        SHOW(cufftDestroy(handle));
        SHOW(cufftExecC2C(handle, at(0), at(0), CUFFT_FORWARD));
        SHOW(cufftSetStream(handle, 0));
    }
    SHOW(cufftMakePlan1d(stale, 8, CUFFT_C2C, 1, &size));
    SHOW(cufftMakePlan1d(stale, 0, CUFFT_C2C, 1, &size));
    SHOW(cufftGetSize1d(stale, 8, CUFFT_C2C, 1, &size));
    SHOW(cufftGetSize(stale, &size));
    SHOW(cufftSetWorkArea(stale, memory));
    SHOW(cufftSetAutoAllocation(stale, 0));
    SHOW(cufftGetPlanPropertyInt64(stale, NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT, &value));
    SHOW(cufftXtSetWorkAreaPolicy(stale, CUFFT_WORKAREA_MINIMAL, &size));
    SHOW(cufftCreate(nullptr));
    SHOW(cufftPlan1d(nullptr, 8, CUFFT_C2C, 1));
    SHOW(cufftMakePlan1d(fresh(), 8, CUFFT_C2C, 1, nullptr));
    SHOW(cufftMakePlan2d(fresh(), 8, 8, CUFFT_C2C, nullptr));
    SHOW(cufftEstimate1d(8, CUFFT_C2C, 1, nullptr));
    SHOW(cufftGetSize1d(fresh(), 8, CUFFT_C2C, 1, nullptr));
    SHOW(cufftGetSize(made(CUFFT_C2C), nullptr));
    SHOW(cufftGetSize(made(CUFFT_C2C), &size));
    SHOW(cufftGetSize(fresh(), &size));
    SHOW(cufftSetStream(fresh(), 0));
}

static cufftHandle without_work_area(int n) {
    cufftSetAutoAllocation(fresh(), 0);
    cufftMakePlan1d(plan, n, CUFFT_C2C, 1, &size);
    return plan;
}

static void work_areas() {
    SHOW(cufftSetWorkArea(fresh(), memory));
    SHOW(cufftSetWorkArea(made(CUFFT_C2C), nullptr));
    SHOW(cufftSetWorkArea(made(CUFFT_C2C), memory + 1));
    SHOW(cufftSetAutoAllocation(made(CUFFT_C2C), 0));
    SHOW(cufftExecC2C(plan, at(0), at(0), CUFFT_FORWARD));
    SHOW(cufftExecC2C(without_work_area(16), at(0), at(0), CUFFT_FORWARD));
    SHOW(size > 0);
    SHOW(cufftExecC2C(without_work_area(100003), at(0), at(0), CUFFT_FORWARD));
    SHOW(size > 0);
    SHOW(cufftSetWorkArea(plan, nullptr));
    SHOW(cufftSetWorkArea(plan, memory + (1 << 20)));
    SHOW(cufftExecC2C(plan, at(0), at(0), CUFFT_FORWARD));
    SHOW(cudaDeviceSynchronize());
    SHOW(cufftXtSetWorkAreaPolicy(made(CUFFT_C2C), CUFFT_WORKAREA_MINIMAL, &size));
    SHOW(cufftXtSetWorkAreaPolicy(made(CUFFT_C2C), CUFFT_WORKAREA_MINIMAL, nullptr));
    SHOW(cufftXtSetWorkAreaPolicy(made(CUFFT_C2C), CUFFT_WORKAREA_USER, &size));
    SHOW(cufftXtSetWorkAreaPolicy(made(CUFFT_C2C), CUFFT_WORKAREA_PERFORMANCE, &size));
    SHOW(cufftXtSetWorkAreaPolicy(fresh(), CUFFT_WORKAREA_MINIMAL, &size));
}

static void several_gpus() {
    int gpus[] = {0, 0, 99};
    SHOW(cufftXtSetGPUs(fresh(), 0, gpus));
    SHOW(cufftXtSetGPUs(fresh(), 1, gpus));
    SHOW(cufftXtSetGPUs(fresh(), 3, gpus));
    SHOW(cufftXtSetGPUs(made(CUFFT_C2C), 2, gpus));
}

static int property(int which) {
    long long value = -7;
    int status = cufftGetPlanPropertyInt64(plan, (cufftProperty)which, &value);
    return status ? -100 - status : (int)value;
}

static void properties() {
    int value = 0;
    SHOW(cufftGetVersion(nullptr));
    SHOW(cufftGetVersion(&value));
    SHOW(value / 1000 == CUFFT_VER_MAJOR);
    SHOW(cufftGetProperty(MAJOR_VERSION, &value));
    SHOW(value == CUFFT_VER_MAJOR);
    SHOW(cufftGetProperty(PATCH_LEVEL, nullptr));
    SHOW(cufftGetProperty((libraryPropertyType)3, &value));
    for (int which = 0; which < 4; which++) {
        cufftProperty name = (cufftProperty)which;
        SHOW((fresh(), property(which)));
        SHOW(cufftSetPlanPropertyInt64(plan, name, 5));
        SHOW(property(which));
        SHOW(cufftSetPlanPropertyInt64(plan, name, -1));
        SHOW(property(which));
        SHOW(cufftSetPlanPropertyInt64(plan, name, 0));
        SHOW(property(which));
        SHOW(cufftResetPlanProperty(plan, name));
        SHOW(property(which));
        SHOW(cufftGetPlanPropertyInt64(plan, name, nullptr));
        SHOW(cufftSetPlanPropertyInt64(made(CUFFT_C2C), name, 1));
        SHOW(property(which));
        SHOW(cufftResetPlanProperty(plan, name));
    }
}

int main() {
    CHECK(cudaMalloc((void **)&memory, 16 << 20));
    CHECK(cudaMemset(memory, 0, 16 << 20));
    sizes_and_types();
    layouts();
    executions();
    handles();
    work_areas();
    several_gpus();
    properties();
    cufftDestroy(plan);
    CHECK(cudaFree(memory));
}
