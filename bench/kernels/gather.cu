// Kernels whose addresses come from their data.

extern "C" __global__ void random_gather(const float *table, const int *indices, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = table[indices[i]];
}

// A matrix in compressed sparse rows times a vector, with a thread for each row.
extern "C" __global__ void sparse_product(const int *starts, const int *columns, const float *values,
                                          const float *x, float *y, int rows) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; i++)
        sum += values[i] * x[columns[i]];
    y[row] = sum;
}

// Marks the next frontier of a breadth-first search, with a thread for each vertex. Unvisited vertices have a
// level of -1.
extern "C" __global__ void bfs_step(const int *starts, const int *neighbours, const int *levels,
                                    unsigned char *reached, int vertices, int level) {
    int vertex = blockIdx.x * blockDim.x + threadIdx.x;
    if (vertex >= vertices || levels[vertex] != level)
        return;
    for (int edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
        int neighbour = neighbours[edge];
        if (levels[neighbour] < 0)
            reached[neighbour] = 1;
    }
}
