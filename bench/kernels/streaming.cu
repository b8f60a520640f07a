// Kernels that touch each element once, and so are limited by memory.
#include "constants.h"

extern "C" __global__ void saxpy(const float *x, const float *y, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = SAXPY_FACTOR * x[i] + y[i];
}

extern "C" __global__ void saxpy_grid_stride(const float *x, const float *y, float *out, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        out[i] = SAXPY_FACTOR * x[i] + y[i];
}

extern "C" __global__ void saxpy_float4(const float4 *x, const float4 *y, float4 *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n / 4)
        return;
    float4 a = x[i], b = y[i];
    out[i] = make_float4(SAXPY_FACTOR * a.x + b.x, SAXPY_FACTOR * a.y + b.y, SAXPY_FACTOR * a.z + b.z,
                         SAXPY_FACTOR * a.w + b.w);
}

extern "C" __global__ void grayscale(const unsigned char *rgb, unsigned char *gray, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        gray[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

extern "C" __global__ void triad_f64(const double *__restrict__ b, const double *__restrict__ c,
                                     double *__restrict__ a, int n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        a[i] = b[i] + TRIAD_FACTOR * c[i];
}

struct Particle {
    float3 position, velocity;
    float mass;
};

// An array of structures: particles fall against drag, and bounce off the floor.
extern "C" __global__ void particles(Particle *all, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    Particle p = all[i];
    float damping = 1 - DRAG * FRAME / p.mass;
    p.velocity.x *= damping;
    p.velocity.y *= damping;
    p.velocity.z = p.velocity.z * damping - GRAVITY * FRAME;
    if (p.position.z < FLOOR)
        p.velocity.z = fabsf(p.velocity.z);
    p.position.x += FRAME * p.velocity.x;
    p.position.y += FRAME * p.velocity.y;
    p.position.z += FRAME * p.velocity.z;
    all[i] = p;
}
