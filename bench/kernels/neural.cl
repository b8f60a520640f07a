// neural.cu in OpenCL, whose built-in reductions stand for those made of shuffles.

kernel void softmax(global const float *in, global float *out, int rows, int width) {
    if (get_group_id(0) >= rows)
        return;
    in += get_group_id(0) * width;
    out += get_group_id(0) * width;
    float largest = -INFINITY;
    for (int i = get_local_id(0); i < width; i += get_local_size(0))
        largest = fmax(largest, in[i]);
    largest = work_group_reduce_max(largest);
    float sum = 0;
    for (int i = get_local_id(0); i < width; i += get_local_size(0))
        sum += out[i] = exp(in[i] - largest);
    float scale = 1 / work_group_reduce_add(sum);
    for (int i = get_local_id(0); i < width; i += get_local_size(0))
        out[i] *= scale;
}

// A sub-group for each row. The runtime chooses their size, so there may be more or fewer than rows.
kernel void layer_norm(global const float *all_in, global const float *gains, global const float *biases,
                       global float *all_out, int rows, int width) {
    int lane = get_sub_group_local_id(), lanes = get_sub_group_size();
    int first = get_group_id(0) * NORM_ROWS, end = min(first + NORM_ROWS, rows);
    for (int row = first + get_sub_group_id(); row < end; row += get_num_sub_groups()) {
        global const float *in = all_in + row * width;
        global float *out = all_out + row * width;
        float sum = 0, squares = 0;
        for (int i = lane; i < width; i += lanes)
            sum += in[i];
        float mean = sub_group_reduce_add(sum) / width;
        for (int i = lane; i < width; i += lanes)
            squares += (in[i] - mean) * (in[i] - mean);
        float scale = rsqrt(sub_group_reduce_add(squares) / width + NORM_EPSILON);
        for (int i = lane; i < width; i += lanes)
            out[i] = (in[i] - mean) * scale * gains[i] + biases[i];
    }
}

// Intel's native_exp is far less precise than __expf, so this calls exp.
kernel void attention(global const float *restrict queries, global const float *restrict keys,
                      global const float *restrict values, global float *restrict out, int length) {
    local float key_tile[KEY_TILE * HEAD], value_tile[KEY_TILE * HEAD];
    int head = get_group_id(1) * length * HEAD, own = head + get_global_id(0) * HEAD;
    float query[HEAD], sums[HEAD], largest = -INFINITY, total = 0;
#pragma unroll
    for (int d = 0; d < HEAD; d++) {
        query[d] = queries[own + d] * HEAD_SCALE;
        sums[d] = 0;
    }
    for (int start = 0; start < length; start += KEY_TILE) {
        for (int i = get_local_id(0); i < KEY_TILE * HEAD; i += get_local_size(0)) {
            key_tile[i] = keys[head + start * HEAD + i];
            value_tile[i] = values[head + start * HEAD + i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < KEY_TILE; j++) {
            float score = 0;
#pragma unroll
            for (int d = 0; d < HEAD; d++)
                score += query[d] * key_tile[j * HEAD + d];
            float next = fmax(largest, score), shrink = exp(largest - next), weight = exp(score - next);
            largest = next;
            total = total * shrink + weight;
#pragma unroll
            for (int d = 0; d < HEAD; d++)
                sums[d] = sums[d] * shrink + weight * value_tile[j * HEAD + d];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int d = 0; d < HEAD; d++)
        out[own + d] = sums[d] / total;
}
