// reduction.cu in OpenCL, where built-in sums and scans stand for the shuffles.

kernel void reduce_tree(global const float *in, global float *block_sums, int n) {
    local float partial[BLOCK];
    int t = get_local_id(0), i = get_global_id(0);
    partial[t] = i < n ? in[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = get_local_size(0) / 2; distance > 0; distance /= 2) {
        if (t < distance)
            partial[t] += partial[t + distance];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (t == 0)
        block_sums[get_group_id(0)] = partial[0];
}

kernel void reduce_shuffle(global const int *in, global int *total, int n) {
    int sum = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        sum += in[i];
    sum = sub_group_reduce_add(sum);
    if (get_sub_group_local_id() == 0)
        atomic_add(total, sum);
}

kernel void scan(global const int *in, global int *out, int n) {
    local int sums[BLOCK];
    int t = get_local_id(0), i = get_global_id(0);
    sums[t] = i < n ? in[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = 1; distance < BLOCK; distance *= 2) {
        int earlier = t >= distance ? sums[t - distance] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[t] += earlier;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < n)
        out[i] = sums[t];
}

kernel void histogram(global const uchar *in, global int *counts, int n) {
    local int block_counts[BINS];
    for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        block_counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_add(&block_counts[in[i]], 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        atomic_add(&counts[bin], block_counts[bin]);
}

kernel void scan_shuffle(global const int *in, global int *out, int n) {
    int i = get_global_id(0);
    int sum = work_group_scan_inclusive_add(i < n ? in[i] : 0);
    if (i < n)
        out[i] = sum;
}

kernel void histogram_global(global const float *in, global int *counts, int n, int bins) {
    int i = get_global_id(0);
    if (i < n)
        atomic_add(&counts[min((int)(in[i] * bins), bins - 1)], 1);
}
