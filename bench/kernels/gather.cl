// gather.cu in OpenCL.

kernel void random_gather(global const float *table, global const int *indices, global float *out, int n) {
    int i = get_global_id(0);
    if (i < n)
        out[i] = table[indices[i]];
}

kernel void sparse_product(global const int *starts, global const int *columns, global const float *values,
                           global const float *x, global float *y, int rows) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    float sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; i++)
        sum += values[i] * x[columns[i]];
    y[row] = sum;
}

kernel void bfs_step(global const int *starts, global const int *neighbours, global const int *levels,
                     global uchar *reached, int vertices, int level) {
    int vertex = get_global_id(0);
    if (vertex >= vertices || levels[vertex] != level)
        return;
    for (int edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
        int neighbour = neighbours[edge];
        if (levels[neighbour] < 0)
            reached[neighbour] = 1;
    }
}
