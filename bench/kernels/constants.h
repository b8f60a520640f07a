/* What the CUDA, OpenCL and C forms of a kernel all know at compile time. Problem sizes are arguments. */
#ifndef BENCH_CONSTANTS_H
#define BENCH_CONSTANTS_H

#define BLOCK 256 /* threads in a one-dimensional block */
#define TILE 16   /* side of a square block */

#define SAXPY_FACTOR 2.5f
#define TRIAD_FACTOR 0.4

#define FRAME 0.01f /* seconds that the particles move */
#define GRAVITY 9.81f
#define DRAG 0.1f
#define FLOOR 0.1f

#define GELU_SCALE 0.7978846f
#define GELU_CUBIC 0.044715f

/* A block of the register-tiled SGEMM computes a square panel of the product, and a thread a patch of it. */
#define PATCH 4
#define PANEL (TILE * PATCH)
#define PANEL_DEPTH 16
#define WIDE_PATCH 8
#define WIDE_PANEL (TILE * WIDE_PATCH)
#define WIDE_DEPTH 8

#define GEMV_ROWS 8 /* rows of one block, a warp for each */

#define TRANSPOSE_TILE 32
#define TRANSPOSE_ROWS 8

#define BINS 256
#define FILTER_RADIUS 3
#define FILTER_SIDE (2 * FILTER_RADIUS + 1)
#define SORT_RUN (2 * BLOCK) /* keys that one block sorts */
#define HASH_SEED 42u

#define SOFTENING 0.01f
#define INTEREST 0.02f
#define VOLATILITY 0.3f
#define TIME_STEP 0.002

#define NORM_ROWS 4 /* rows that one block normalises, a warp for each */
#define NORM_EPSILON 1e-5f

#define HEAD 64 /* elements of a query, key or value */
#define HEAD_SCALE 0.125f
#define KEY_TILE 32

#endif
