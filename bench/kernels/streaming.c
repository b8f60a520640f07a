/* The workloads of streaming.cu, and their C loops. */
#include "workload.h"

#include <math.h>

enum { ELEMENTS = 8000000, FEW = 50000, PIXELS = 3840 * 2160, DOUBLES = 1 << 22, PARTICLES = 1000000 };

static void saxpy_loops(void *const buffers[], const int sizes[]) {
    const float *x = buffers[0], *y = buffers[1];
    float *out = buffers[2];
    int n = sizes[0];
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        out[i] = SAXPY_FACTOR * x[i] + y[i];
}

#define SAXPY(n)                                                                                             \
    .opencl_file = "streaming.cl",                                                                           \
    .buffers = {{INPUT, F32, n, -1, 1}, {INPUT, F32, n, -1, 1}, {OUTPUT, F32, n}}, .sizes = {n},             \
    .block = {BLOCK, 1}, .loops = saxpy_loops, .operations = 2.0 * (n), .tolerance = 1e-6

const Workload workload_saxpy = {SAXPY(ELEMENTS), .threads = {ELEMENTS, 1}};
/* Eight blocks for each of an H100's multiprocessors. */
const Workload workload_saxpy_grid_stride = {SAXPY(ELEMENTS), .threads = {8 * 132 * BLOCK, 1}};
const Workload workload_saxpy_float4 = {SAXPY(ELEMENTS), .threads = {ELEMENTS / 4, 1}};
const Workload workload_saxpy_small = {SAXPY(FEW), .threads = {FEW, 1}};

static void grayscale_loops(void *const buffers[], const int sizes[]) {
    const unsigned char *rgb = buffers[0];
    unsigned char *gray = buffers[1];
    int n = sizes[0];
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        gray[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

const Workload workload_grayscale = {
    .opencl_file = "streaming.cl",
    .buffers = {{INPUT, U8, 3 * PIXELS, 0, 256}, {OUTPUT, U8, PIXELS}},
    .sizes = {PIXELS},
    .threads = {PIXELS, 1},
    .block = {BLOCK, 1},
    .loops = grayscale_loops,
    .operations = 6.0 * PIXELS,
};

static void triad_loops(void *const buffers[], const int sizes[]) {
    const double *b = buffers[0], *c = buffers[1];
    double *a = buffers[2];
    int n = sizes[0];
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        a[i] = b[i] + TRIAD_FACTOR * c[i];
}

const Workload workload_triad_f64 = {
    .opencl_file = "streaming.cl",
    .buffers = {{INPUT, F64, DOUBLES, -1, 1}, {INPUT, F64, DOUBLES, -1, 1}, {OUTPUT, F64, DOUBLES}},
    .sizes = {DOUBLES},
    .threads = {DOUBLES, 1},
    .block = {1024, 1},
    .loops = triad_loops,
    .operations = 2.0 * DOUBLES,
    .tolerance = 1e-15,
};

typedef struct {
    float x, y, z, vx, vy, vz, mass;
} Particle;

static void particles_loops(void *const buffers[], const int sizes[]) {
    Particle *all = buffers[0];
    int n = sizes[0];
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        Particle *p = &all[i];
        float damping = 1 - DRAG * FRAME / p->mass, vz = p->vz * damping - GRAVITY * FRAME;
        p->vx *= damping;
        p->vy *= damping;
        p->vz = p->z < FLOOR ? fabsf(vz) : vz;
        p->x += FRAME * p->vx;
        p->y += FRAME * p->vy;
        p->z += FRAME * p->vz;
    }
}

const Workload workload_particles = {
    .opencl_file = "streaming.cl",
    .buffers = {{UPDATED, F32, 7 * PARTICLES, 0.05, 1}},
    .sizes = {PARTICLES},
    .threads = {PARTICLES, 1},
    .block = {128, 1},
    .loops = particles_loops,
    .operations = 12.0 * PARTICLES,
    .tolerance = 1e-6,
};
