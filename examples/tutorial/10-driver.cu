// Loads a kernel from text and launches it, with the driver API alone.
// Build with: -lcuda
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

static const char ptx[] = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .entry mystery(.param .u64 out, .param .u32 number) {
    .reg .u32 thread, value;
    .reg .u64 address;
    mov.u32 thread, %tid.x;                    // threadIdx.x
    ld.param.u32 value, [number];
    mad.lo.u32 value, thread, thread, value;   // mad d, a, b, c means d = a * b + c
    ld.param.u64 address, [out];
    mad.wide.u32 address, thread, 4, address;
    st.u32 [address], value;
    ret;
})";

static void check(CUresult status) {
    const char *name = "an unknown error";
    if (status != CUDA_SUCCESS) {
        cuGetErrorName(status, &name);
        printf("failed: %s\n", name);
        exit(1);
    }
}

int main() {
    CUdevice device;
    CUcontext context;
    check(cuInit(0));
    check(cuDeviceGet(&device, 0));
    check(cuDevicePrimaryCtxRetain(&context, device));
    check(cuCtxSetCurrent(context));

    CUmodule module;
    CUfunction kernel;
    check(cuModuleLoadData(&module, ptx));
    check(cuModuleGetFunction(&kernel, module, "mystery"));

    unsigned results[4], number = 100;
    CUdeviceptr out;
    check(cuMemAlloc(&out, sizeof results));
    void *arguments[] = {&out, &number};
    // The grid's three sizes, the block's three, bytes of shared memory, and the stream.
    check(cuLaunchKernel(kernel, 1, 1, 1, 4, 1, 1, 0, NULL, arguments, NULL));
    check(cuMemcpyDtoH(results, out, sizeof results));
    printf("%u %u %u %u\n", results[0], results[1], results[2], results[3]);

    check(cuMemFree(out));
    check(cuModuleUnload(module));
    check(cuDevicePrimaryCtxRelease(device));
}
