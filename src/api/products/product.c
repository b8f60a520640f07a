/* A product as a routine: its operands, and how it is divided among the workers. */
#include "api/openblas/openblas.h"
#include "api/products/internal.h"
#include "base/float_state.h"

enum { STEP_TILES, STEP_GRADIENT };

/* ---- Operands ---- */

static bool is_in_place(const Product *product) {
    const Matrices *c = &product->c, *d = &product->d;
    return c->address == d->address && c->type == d->type && c->leading == d->leading &&
           (c->stride == d->stride || product->batch == 1) && c->is_table == d->is_table &&
           c->is_transposed == d->is_transposed;
}

static void list_block_scales(Operands *operands, const char *name, BlockScales scales, int64_t lines,
                              int64_t k) {
    Matrices matrix = block_scale_matrix(scales, lines, k);
    if (scales.address)
        list_matrices(operands, name, OPERAND_READ, &matrix, divide_up(lines, scales.lines),
                      divide_up(k, SCALED_BLOCK), 1);
}

static void list_product(const void *data, Operands *operands) {
    const Product *product = &((const ProductRun *)data)->product;
    int64_t m = product->m, n = product->n, k = product->k, batch = product->batch;
    bool reads_inputs = !list_factor(operands, "alpha", &product->alpha, m, batch);
    bool reads_c = !list_factor(operands, "beta", &product->beta, m, 1);
    if (k && (reads_inputs || product->epilogue.bias_use == BIAS_SUMS_A))
        list_matrices(operands, "A", OPERAND_READ, &product->a, m, k, batch);
    if (k && (reads_inputs || product->epilogue.bias_use == BIAS_SUMS_B))
        list_matrices(operands, "B", OPERAND_READ, &product->b, k, n, batch);
    if (is_in_place(product)) {
        list_matrices(operands, "C", reads_c ? OPERAND_UPDATED : OPERAND_WRITTEN, &product->d, m, n, batch);
    } else {
        if (reads_c)
            list_matrices(operands, "C", OPERAND_READ, &product->c, m, n, batch);
        list_matrices(operands, "D", OPERAND_WRITTEN, &product->d, m, n, batch);
    }
    list_block_scales(operands, "the scales of A", product->scales_a, m, k);
    list_block_scales(operands, "the scales of B", product->scales_b, n, k);
    list_epilogue(product, operands);
}

static bool has_misaligned_matrix(const ProductRun *run) {
    const Product *product = &run->product;
    return (run->reads_inputs && (has_misaligned_member(run->function, "A", &product->a, product->batch) ||
                                  has_misaligned_member(run->function, "B", &product->b, product->batch))) ||
           (run->reads_c && has_misaligned_member(run->function, "C", &product->c, product->batch)) ||
           has_misaligned_member(run->function, is_in_place(product) ? "C" : "D", &product->d,
                                 product->batch);
}

/* ---- Dividing the work. Costs are in multiply-adds of floats. ---- */

enum {
    ELEMENT_COST = 32,       /* of packing or storing one */
    CALL_COST = 1 << 13,     /* of a call of OpenBLAS */
    SMALLEST_PART = 1 << 21, /* what waking another worker is worth */
    LARGEST_TILE = 1024,     /* packing takes a few percent from here on, and parts would grow long */
    TILE_GRAIN = 16,
};

static double tile_cost(const ProductRun *run, int64_t rows, int64_t columns) {
    double area = (double)rows * columns, depth = run->reads_inputs ? run->product.k : 0;
    double scale = (1 + is_complex(run->work_type)) * element_size(run->work_type) / (double)sizeof(float);
    return scale * (area * depth + ELEMENT_COST * ((rows + columns) * depth + area)) + CALL_COST;
}

static int64_t tile_side(int64_t length, int64_t pieces) {
    return smaller(length, align_up(divide_up(length, pieces), TILE_GRAIN));
}

static int64_t count_tiles(const Product *product, int64_t rows, int64_t columns) {
    return divide_up(product->m, rows) * divide_up(product->n, columns);
}

/* Takes the grid with which the last worker ends soonest. */
static void choose_tiles(ProductRun *run) {
    const Product *product = &run->product;
    int64_t workers = library_worker_count(), limit = run->is_direct ? LARGEST_TILE : LONGEST_RUN;
    int64_t fewest_down = divide_up(product->m, limit), fewest_across = divide_up(product->n, limit);
    int64_t most = 2 * larger(fewest_down * fewest_across, workers);
    double best = 0;
    for (int64_t down = fewest_down; down <= fewest_down + workers; down++)
        for (int64_t across = fewest_across; across <= fewest_across + workers && down * across <= most;
             across++) {
            int64_t rows = tile_side(product->m, down), columns = tile_side(product->n, across);
            int64_t count = count_tiles(product, rows, columns) * product->batch;
            double cost = tile_cost(run, rows, columns), time = cost * divide_up(count, workers);
            if (best && (time >= best || cost < SMALLEST_PART))
                continue;
            best = time;
            run->tile_rows = rows;
            run->tile_columns = columns;
            run->members_per_part = 1 + (int64_t)(SMALLEST_PART / cost);
            if (cost < SMALLEST_PART)
                return;
        }
}

static bool tells_rows_from_columns(const Product *product) {
    const Epilogue *epilogue = &product->epilogue;
    return epilogue->bias_use || epilogue->auxiliary.address || epilogue->scale_a.kind == FACTOR_VECTOR ||
           epilogue->scale_b.kind == FACTOR_VECTOR || product->alpha.kind == FACTOR_VECTOR;
}

static bool is_plain(const Product *product) {
    const Epilogue *epilogue = &product->epilogue;
    return !epilogue->activation && epilogue->bias_use != BIAS_ADDED && !epilogue->largest_d &&
           !epilogue->scale_a.kind && !epilogue->scale_b.kind && !epilogue->scale_c.kind &&
           !epilogue->scale_d.kind && product->alpha.kind != FACTOR_VECTOR;
}

static int64_t plan_tiles(ProductRun *run) {
    Product *product = &run->product;
    run->reads_inputs = product->k && factor_value(&product->alpha) != 0;
    run->reads_c = factor_value(&product->beta) != 0;
    if (has_misaligned_matrix(run))
        return ROUTINE_FAILS;
    /* Columns are quicker to store than rows. */
    if (product->d.is_transposed && !tells_rows_from_columns(product))
        *product = turned(product);
    run->is_direct = run->reads_inputs && is_plain(product) && suits_openblas(run, &product->d) &&
                     !product->d.is_transposed && (!run->reads_c || is_in_place(product));
    choose_tiles(run);
    return count_tiles(product, run->tile_rows, run->tile_columns) *
           divide_up(product->batch, run->members_per_part);
}

static int64_t plan_product(void *data, uint32_t step) {
    ProductRun *run = data;
    if (step == STEP_TILES)
        return plan_tiles(run);
    if (step != STEP_GRADIENT)
        return ROUTINE_ENDS;
    store_largest(run);
    return count_gradient_parts(&run->product);
}

static void run_product_part(void *data, uint32_t step, uint64_t part) {
    ProductRun *run = data;
    const Product *product = &run->product;
    if (step == STEP_GRADIENT) {
        sum_gradient(product, part);
        return;
    }
    int64_t down = divide_up(product->m, run->tile_rows), across = divide_up(product->n, run->tile_columns);
    Tile tile = {part / down / across * run->members_per_part, part % down * run->tile_rows,
                 part / down % across * run->tile_columns};
    tile.rows = smaller(run->tile_rows, product->m - tile.row);
    tile.columns = smaller(run->tile_columns, product->n - tile.column);
    compute_tiles(run, tile, smaller(run->members_per_part, product->batch - tile.member));
}

static const RoutineType product_routine = {list_product, plan_product, run_product_part};

/* ---- Submitting ---- */

static void choose_functions(ProductRun *run) {
    static const char *const names[][2] = {[CUDA_R_32F] = {"sgemm_", "sgemv_"},
                                           [CUDA_R_64F] = {"dgemm_", "dgemv_"},
                                           [CUDA_C_32F] = {"cgemm_", "cgemv_"},
                                           [CUDA_C_64F] = {"zgemm_", "zgemv_"}};
    static _Atomic(void *) functions[COUNT_OF(names)][2];
    cudaDataType input = run->product.a.type;
    cudaDataType type = input == CUDA_R_64F || input == CUDA_C_64F ? input
                        : is_complex(input)                        ? CUDA_C_32F
                                                                   : CUDA_R_32F;
    for (int i = 0; i < 2; i++)
        if (!functions[type][i])
            functions[type][i] = openblas_function(names[type][i]);
    run->work_type = type;
    run->gemm = functions[type][0];
    run->gemv = functions[type][1];
}

/* This runs on the program's thread. */
static bool is_zero_on_host(const Factor *factor) {
    fenv_t theirs = float_state_reset();
    bool is_zero = factor->kind == FACTOR_ON_HOST && factor_value(factor) == 0;
    fesetenv(&theirs);
    return is_zero;
}

static Verdict check_addresses(const Product *product) {
    if ((!product->a.address || !product->b.address) && product->k && !is_zero_on_host(&product->alpha))
        return invalid("A or B is NULL");
    if (!product->d.address ||
        (!product->c.address && !is_zero_on_host(&product->beta) && product->beta.kind == FACTOR_ON_HOST))
        return invalid("C or D is NULL");
    if (!is_aligned(&product->a) || !is_aligned(&product->b) || !is_aligned(&product->c) ||
        !is_aligned(&product->d))
        return unsupported("the address of a matrix is not aligned to the size of its elements");
    return product_check_layout(product);
}

Verdict submit_routine(cudaStream_t stream, Routine routine) {
    cudaError_t error = library_submit(stream, routine);
    return error ? (Verdict){CUBLAS_STATUS_EXECUTION_FAILED, cudaGetErrorString(error)} : (Verdict){0};
}

Verdict product_submit(const char *function, cudaStream_t stream, const Product *product) {
    if (!product->m || !product->n || !product->batch)
        return (Verdict){0};
    Verdict verdict = check_addresses(product);
    if (verdict.status)
        return verdict;
    if (!openblas_open())
        return (Verdict){CUBLAS_STATUS_NOT_INITIALIZED, "OpenBLAS cannot be loaded"};
    ProductRun run = {*product, function, .rounds_to_tf32 = rounds_to_tf32(product)};
    choose_functions(&run);
    uint64_t terms = (uint64_t)product->m * product->n * product->k * product->batch;
    return submit_routine(
        stream,
        (Routine){&product_routine, function, &run, sizeof run,
                  .sizes = {product->m, product->n, product->k, product->batch > 1 ? product->batch : 0},
                  .operations = terms * (is_complex(run.work_type) ? 8 : 2), product_unit(product)});
}
