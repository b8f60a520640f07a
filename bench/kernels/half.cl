// half.cu in OpenCL, where halves can only be loaded and stored without an extension.

kernel void residual_half2(global const half *in, global const half *gains, global const half *residual,
                           global half *out, int n, int width) {
    int i = get_global_id(0);
    if (i < n / 2)
        vstore_half2(vload_half2(i, in) * vload_half2(i % (width / 2), gains) + vload_half2(i, residual), i,
                     out);
}

kernel void gelu_half(global const half *in, global half *out, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    float x = vload_half(i, in);
    vstore_half(0.5f * x * (1 + tanh(GELU_SCALE * (x + GELU_CUBIC * x * x * x))), i, out);
}
