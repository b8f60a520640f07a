// matrix.cu in OpenCL.

kernel void sgemm_naive(global const float *a, global const float *b, global float *c, int n) {
    int column = get_global_id(0);
    int row = get_global_id(1);
    if (row >= n || column >= n)
        return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

kernel void sgemm_tiled(global const float *a, global const float *b, global float *c, int n) {
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_group_id(0) * TILE + x, row = get_group_id(1) * TILE + y;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}

kernel void sgemm_registers(global const float *a, global const float *b, global float *c, int n) {
    local float a_panel[PANEL][PANEL_DEPTH], b_panel[PANEL_DEPTH][PANEL];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * PANEL, top = get_group_id(1) * PANEL;
    float sums[PATCH][PATCH] = {{0}};
    for (int start = 0; start < n; start += PANEL_DEPTH) {
        for (int i = y * TILE + x; i < PANEL * PANEL_DEPTH; i += TILE * TILE) {
            a_panel[i / PANEL_DEPTH][i % PANEL_DEPTH] =
                a[(top + i / PANEL_DEPTH) * n + start + i % PANEL_DEPTH];
            b_panel[i / PANEL][i % PANEL] = b[(start + i / PANEL) * n + left + i % PANEL];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < PANEL_DEPTH; k++) {
#pragma unroll
            for (int i = 0; i < PATCH; i++)
#pragma unroll
                for (int j = 0; j < PATCH; j++)
                    sums[i][j] += a_panel[y * PATCH + i][k] * b_panel[k][x * PATCH + j];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < PATCH; i++)
        for (int j = 0; j < PATCH; j++)
            c[(top + y * PATCH + i) * n + left + x * PATCH + j] = sums[i][j];
}

kernel void transpose(global const float *in, global float *out, int n) {
    local float tile[TRANSPOSE_TILE][TRANSPOSE_TILE + 1];
    int x = get_local_id(0);
    int left = get_group_id(0) * TRANSPOSE_TILE, top = get_group_id(1) * TRANSPOSE_TILE;
    for (int y = get_local_id(1); y < TRANSPOSE_TILE; y += TRANSPOSE_ROWS)
        tile[y][x] = in[(top + y) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int y = get_local_id(1); y < TRANSPOSE_TILE; y += TRANSPOSE_ROWS)
        out[(left + y) * n + top + x] = tile[x][y];
}

kernel void sgemm_8x8(global const float *restrict a, global const float *restrict b,
                      global float *restrict c, int n) {
    local float a_panel[WIDE_DEPTH][WIDE_PANEL], b_panel[WIDE_DEPTH][WIDE_PANEL];
    int t = get_local_id(0), x = t % TILE * WIDE_PATCH, y = t / TILE * WIDE_PATCH;
    int a_row = t / (WIDE_DEPTH / 4), a_column = t % (WIDE_DEPTH / 4) * 4;
    int b_row = t / (WIDE_PANEL / 4), b_column = t % (WIDE_PANEL / 4) * 4;
    a += get_group_id(1) * WIDE_PANEL * n;
    b += get_group_id(0) * WIDE_PANEL;
    c += get_group_id(1) * WIDE_PANEL * n + get_group_id(0) * WIDE_PANEL;
    float sums[WIDE_PATCH][WIDE_PATCH] = {{0}}, a_values[WIDE_PATCH], b_values[WIDE_PATCH];
    for (int start = 0; start < n; start += WIDE_DEPTH) {
        float4 four = vload4(0, &a[a_row * n + start + a_column]);
        a_panel[a_column][a_row] = four.x;
        a_panel[a_column + 1][a_row] = four.y;
        a_panel[a_column + 2][a_row] = four.z;
        a_panel[a_column + 3][a_row] = four.w;
        vstore4(vload4(0, &b[(start + b_row) * n + b_column]), 0, &b_panel[b_row][b_column]);
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int k = 0; k < WIDE_DEPTH; k++) {
#pragma unroll
            for (int i = 0; i < WIDE_PATCH; i++) {
                a_values[i] = a_panel[k][y + i];
                b_values[i] = b_panel[k][x + i];
            }
#pragma unroll
            for (int i = 0; i < WIDE_PATCH; i++)
#pragma unroll
                for (int j = 0; j < WIDE_PATCH; j++)
                    sums[i][j] += a_values[i] * b_values[j];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int i = 0; i < WIDE_PATCH; i++)
#pragma unroll
        for (int j = 0; j < WIDE_PATCH; j += 4)
            vstore4((float4)(sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]), 0,
                    &c[(y + i) * n + x + j]);
}

// A sub-group for each row. The runtime chooses their size, so there may be more or fewer than rows.
kernel void gemv(global const float *restrict a, global const float *restrict x, global float *restrict y,
                 int rows, int width) {
    int lane = get_sub_group_local_id(), lanes = get_sub_group_size();
    int first = get_group_id(0) * GEMV_ROWS, end = min(first + GEMV_ROWS, rows);
    for (int row = first + get_sub_group_id(); row < end; row += get_num_sub_groups()) {
        float sum = 0;
        for (int i = lane; i < width; i += lanes)
            sum += a[(size_t)row * width + i] * x[i];
        sum = sub_group_reduce_add(sum);
        if (lane == 0)
            y[row] = sum;
    }
}
