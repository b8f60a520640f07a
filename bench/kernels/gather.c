/* The workloads of gather.cu, and their C loops. */
#include "workload.h"

enum { TABLE = 1 << 20, LOOKUPS = 4000000, ROWS = 200000, MEAN_ROW = 16, ENTRIES = ROWS * MEAN_ROW };
/* One vertex in LEVELS is on the frontier. */
enum { VERTICES = 500000, EDGES = VERTICES * MEAN_ROW, LEVELS = 8, LEVEL = 3 };

static void random_gather_loops(void *const buffers[], const int sizes[]) {
    const float *table = buffers[0];
    const int *indices = buffers[1];
    float *out = buffers[2];
    int n = sizes[0];
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        out[i] = table[indices[i]];
}

const Workload workload_random_gather = {
    .opencl_file = "gather.cl",
    .buffers = {{INPUT, F32, TABLE, -1, 1}, {INPUT, I32, LOOKUPS, 0, TABLE}, {OUTPUT, F32, LOOKUPS}},
    .sizes = {LOOKUPS},
    .threads = {LOOKUPS, 1},
    .block = {BLOCK, 1},
    .loops = random_gather_loops,
};

/* Turns the random numbers into the starts of rows that hold 1 to 2 * MEAN_ROW - 1 entries. */
static void spread_rows(void *const buffers[], const int sizes[]) {
    int *starts = buffers[0];
    int rows = sizes[0];
    for (int row = 0; row < rows; row++)
        starts[row] += row * MEAN_ROW;
    starts[rows] = rows * MEAN_ROW;
}

static void sparse_product_loops(void *const buffers[], const int sizes[]) {
    const int *starts = buffers[0], *columns = buffers[1];
    const float *values = buffers[2], *x = buffers[3];
    float *y = buffers[4];
    int rows = sizes[0];
#pragma omp parallel for
    for (int row = 0; row < rows; row++) {
        float sum = 0;
        for (int i = starts[row]; i < starts[row + 1]; i++)
            sum += values[i] * x[columns[i]];
        y[row] = sum;
    }
}

const Workload workload_sparse_product = {
    .opencl_file = "gather.cl",
    .buffers = {{INPUT, I32, ROWS + 1, 0, MEAN_ROW},
                {INPUT, I32, ENTRIES, 0, ROWS},
                {INPUT, F32, ENTRIES, -1, 1},
                {INPUT, F32, ROWS, -1, 1},
                {OUTPUT, F32, ROWS}},
    .sizes = {ROWS},
    .threads = {ROWS, 1},
    .block = {BLOCK, 1},
    .loops = sparse_product_loops,
    .operations = 2.0 * ENTRIES,
    .prepare = spread_rows,
    .tolerance = 1e-5,
};

/* Makes the edges, and turns random levels into a search's middle: half the vertices are still unvisited. */
static void start_search(void *const buffers[], const int sizes[]) {
    int *levels = buffers[2];
    spread_rows(buffers, sizes);
    for (int vertex = 0; vertex < sizes[0]; vertex++)
        levels[vertex] = levels[vertex] > LEVEL ? -1 : levels[vertex];
}

static void bfs_step_loops(void *const buffers[], const int sizes[]) {
    const int *starts = buffers[0], *neighbours = buffers[1], *levels = buffers[2];
    unsigned char *reached = buffers[3];
    int vertices = sizes[0], level = sizes[1];
#pragma omp parallel for
    for (int vertex = 0; vertex < vertices; vertex++) {
        if (levels[vertex] != level)
            continue;
        for (int edge = starts[vertex]; edge < starts[vertex + 1]; edge++)
            if (levels[neighbours[edge]] < 0)
                reached[neighbours[edge]] = 1;
    }
}

const Workload workload_bfs_step = {
    .opencl_file = "gather.cl",
    .buffers = {{INPUT, I32, VERTICES + 1, 0, MEAN_ROW},
                {INPUT, I32, EDGES, 0, VERTICES},
                {INPUT, I32, VERTICES, 0, LEVELS},
                {UPDATED, U8, VERTICES}},
    .sizes = {VERTICES, LEVEL},
    .threads = {VERTICES, 1},
    .block = {512, 1},
    .loops = bfs_step_loops,
    .prepare = start_search,
    .bytes = 9.0 * VERTICES + 4.0 * EDGES / LEVELS, /* only the frontier's edges are read */
};
