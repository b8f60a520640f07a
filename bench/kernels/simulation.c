/* The workloads of simulation.cu, and their C loops. */
#include "workload.h"

#include <math.h>

enum { BODIES = 4096, PICTURE = 1000, OPTIONS = 1000000, MEAN_ESCAPE = 38, PATHS = 65536 };

typedef struct {
    float x, y, z, mass;
} Body;

static void nbody_loops(void *const buffers[], const int sizes[]) {
    const Body *bodies = buffers[0];
    Body *accelerations = buffers[1];
    int n = sizes[0];
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        Body body = bodies[i];
        float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
        for (int j = 0; j < n; j++) {
            float dx = bodies[j].x - body.x, dy = bodies[j].y - body.y, dz = bodies[j].z - body.z;
            float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
            float pull = bodies[j].mass * inverse * inverse * inverse;
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        accelerations[i] = (Body){ax, ay, az, 0};
    }
}

const Workload workload_nbody = {
    .opencl_file = "simulation.cl",
    .buffers = {{INPUT, F32, 4 * BODIES, 0, 1}, {OUTPUT, F32, 4 * BODIES}},
    .sizes = {BODIES},
    .threads = {BODIES, 1},
    .block = {BLOCK, 1},
    .loops = nbody_loops,
    .operations = 20.0 * BODIES * BODIES,
    .tolerance = 1e-4,
};

static int escape_count(float c_real, float c_imaginary, int limit) {
    float real = 0, imaginary = 0;
    int count = 0;
    for (; count < limit && real * real + imaginary * imaginary < 4; count++) {
        float next = real * real - imaginary * imaginary + c_real;
        imaginary = 2 * real * imaginary + c_imaginary;
        real = next;
    }
    return count;
}

static void mandelbrot_loops(void *const buffers[], const int sizes[]) {
    int *counts = buffers[0];
    int side = sizes[0], limit = sizes[1];
#pragma omp parallel for schedule(dynamic)
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            counts[y * side + x] = escape_count(3.0f * x / side - 2.0f, 3.0f * y / side - 1.5f, limit);
}

const Workload workload_mandelbrot = {
    .opencl_file = "simulation.cl",
    .buffers = {{OUTPUT, I32, PICTURE *PICTURE}},
    .sizes = {PICTURE, 200},
    .threads = {PICTURE, PICTURE},
    .block = {TILE, TILE},
    .loops = mandelbrot_loops,
    .operations = 8.0 * MEAN_ESCAPE * PICTURE * PICTURE,
    .outliers = 0.003, /* near the set's edge, a count depends on which products the compiler fuses */
};

static float normal_cdf(float x) {
    return 0.5f + 0.5f * erff(x * 0.70710678f);
}

static void black_scholes_loops(void *const buffers[], const int sizes[]) {
    const float *prices = buffers[0], *strikes = buffers[1], *years = buffers[2];
    float *call_values = buffers[3], *put_values = buffers[4];
    int n = sizes[0];
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float spread = VOLATILITY * sqrtf(years[i]);
        float drift = (INTEREST + 0.5f * VOLATILITY * VOLATILITY) * years[i];
        float d1 = (logf(prices[i] / strikes[i]) + drift) / spread;
        float discounted = strikes[i] * expf(-INTEREST * years[i]);
        call_values[i] = prices[i] * normal_cdf(d1) - discounted * normal_cdf(d1 - spread);
        put_values[i] = call_values[i] - prices[i] + discounted;
    }
}

const Workload workload_black_scholes = {
    .opencl_file = "simulation.cl",
    .buffers = {{INPUT, F32, OPTIONS, 10, 50},
                {INPUT, F32, OPTIONS, 10, 50},
                {INPUT, F32, OPTIONS, 0.25, 5},
                {OUTPUT, F32, OPTIONS},
                {OUTPUT, F32, OPTIONS}},
    .sizes = {OPTIONS},
    .threads = {OPTIONS, 1},
    .block = {BLOCK, 1},
    .loops = black_scholes_loops,
    .operations = (22.0 + 4 * FUNCTION_COST) * OPTIONS,
    .tolerance = 1e-5,
};

static void lorenz_loops(void *const buffers[], const int sizes[]) {
    const double *start = buffers[0];
    double *end = buffers[1];
    int n = sizes[0], steps = sizes[1];
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        double x = start[i], y = start[n + i], z = start[2 * n + i];
        for (int step = 0; step < steps; step++) {
            double dx = 10 * (y - x), dy = x * (28 - z) - y, dz = x * y - 8.0 / 3 * z;
            x += TIME_STEP * dx;
            y += TIME_STEP * dy;
            z += TIME_STEP * dz;
        }
        end[i] = x;
        end[n + i] = y;
        end[2 * n + i] = z;
    }
}

const Workload workload_lorenz_f64 = {
    .opencl_file = "simulation.cl",
    .buffers = {{INPUT, F64, 3 * PATHS, 1, 20}, {OUTPUT, F64, 3 * PATHS}},
    .sizes = {PATHS, 200},
    .threads = {PATHS, 1},
    .block = {BLOCK, 1},
    .loops = lorenz_loops,
    .operations = 14.0 * 200 * PATHS,
    .tolerance = 1e-11,
};
