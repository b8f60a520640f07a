// streaming.cu in OpenCL.

kernel void saxpy(global const float *x, global const float *y, global float *out, int n) {
    int i = get_global_id(0);
    if (i < n)
        out[i] = SAXPY_FACTOR * x[i] + y[i];
}

kernel void saxpy_grid_stride(global const float *x, global const float *y, global float *out, int n) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        out[i] = SAXPY_FACTOR * x[i] + y[i];
}

kernel void saxpy_float4(global const float4 *x, global const float4 *y, global float4 *out, int n) {
    int i = get_global_id(0);
    if (i >= n / 4)
        return;
    out[i] = SAXPY_FACTOR * x[i] + y[i];
}

kernel void grayscale(global const uchar *rgb, global uchar *gray, int n) {
    int i = get_global_id(0);
    if (i < n)
        gray[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

kernel void triad_f64(global const double *restrict b, global const double *restrict c,
                      global double *restrict a, int n) {
    size_t i = get_global_id(0);
    if (i < n)
        a[i] = b[i] + TRIAD_FACTOR * c[i];
}

typedef struct {
    float x, y, z, vx, vy, vz, mass;
} Particle;

kernel void particles(global Particle *all, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    Particle p = all[i];
    float damping = 1 - DRAG * FRAME / p.mass;
    p.vx *= damping;
    p.vy *= damping;
    p.vz = p.vz * damping - GRAVITY * FRAME;
    if (p.z < FLOOR)
        p.vz = fabs(p.vz);
    p.x += FRAME * p.vx;
    p.y += FRAME * p.vy;
    p.z += FRAME * p.vz;
    all[i] = p;
}
