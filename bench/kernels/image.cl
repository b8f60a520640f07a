// image.cu in OpenCL.

kernel void stencil(global const float *in, global float *out, int width, int height) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    int i = y * width + x;
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1)
        out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
    else
        out[i] = in[i];
}

kernel void convolution(global const float *in, global float *out, constant float *weights, int width,
                        int height) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    float sum = 0;
    for (int j = 0; j < FILTER_SIDE; j++) {
        int row = clamp(y + j - FILTER_RADIUS, 0, height - 1);
        for (int i = 0; i < FILTER_SIDE; i++) {
            int column = clamp(x + i - FILTER_RADIUS, 0, width - 1);
            sum += weights[j * FILTER_SIDE + i] * in[row * width + column];
        }
    }
    out[y * width + x] = sum;
}

kernel void stencil_3d(global const float *restrict in, global float *restrict out, int side) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= side || y >= side)
        return;
    bool inside = x > 0 && x < side - 1 && y > 0 && y < side - 1;
    int plane = side * side, i = y * side + x;
    float below = in[i], centre = in[i + plane];
    out[i] = below;
    for (int z = 1; z < side - 1; z++) {
        i += plane;
        float above = in[i + plane], value = centre;
        if (inside)
            value =
                0.4f * centre + 0.1f * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side] + below + above);
        out[i] = value;
        below = centre;
        centre = above;
    }
    out[i + plane] = centre;
}
