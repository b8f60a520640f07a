/* A checked call as a routine: its operands, and its pieces. How it is split does not depend on the number of
 * workers, so neither do its results. */
#include "api/blas/operation.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    BlasCall call;
    BlasScalar alpha, beta; /* without a size if there is none */
    bool is_result_on_host;
    int64_t width;  /* of a piece, along the extent */
    int64_t pieces; /* in a member */
    int64_t pieces_in_part;
    BlasPartial *partials;
    const char *_Atomic fault;
} Job;

static const BlasOperation *operation_of(const Job *job) {
    return job->call.function->operation;
}

/* ---- Factors, and what they mean for the arrays ---- */

/* One whose value is unknown counts as neither 0 nor 1. */
static Number factor_of(const Job *job, const BlasScalar *scalar, const void *value) {
    bool is_alpha = scalar == &job->alpha;
    if (!scalar->size)
        return is_alpha || !(operation_of(job)->traits & OVERWRITES);
    return value ? blas_load(blas_scalar_type(&job->call, is_alpha ? REAL_ALPHA : REAL_BETA), value, 0) : 2;
}

enum { UNUSED = -1 };

/* The host returns at once from a call that it knows to change nothing. */
static bool multiplies(const Job *job, Number alpha, Number beta) {
    return job->call.products > 0 &&
           (alpha != 0 || (operation_of(job)->traits & KEEPS_NANS &&
                           (beta != 1 || job->alpha.device || operation_of(job)->traits & NEVER_SKIPS)));
}

static int use_of(const Job *job, BlasSlot slot, Number alpha, Number beta) {
    bool has_products = multiplies(job, alpha, beta);
    switch (job->call.arrays[slot].role) {
    case ROLE_READ: return OPERAND_READ;
    case ROLE_COPIED: return OPERAND_SENT;
    case ROLE_WRITTEN: return OPERAND_WRITTEN;
    case ROLE_SOLVED: return has_products ? OPERAND_UPDATED : OPERAND_WRITTEN;
    case ROLE_UPDATED: return OPERAND_UPDATED;
    case ROLE_FACTOR: return has_products ? OPERAND_READ : UNUSED;
    case ROLE_SUMMAND: return beta != 0 ? OPERAND_READ : UNUSED;
    case ROLE_TARGET:
        return beta == 0 ? OPERAND_WRITTEN : has_products || beta != 1 ? OPERAND_UPDATED : UNUSED;
    default: return UNUSED;
    }
}

/* ---- Operands ---- */

static bool is_array_of_pointers(const BlasCall *call, BlasSlot slot) {
    return call->function->operation->traits & TAKES_ARRAYS && slot < ARRAY_PIVOTS;
}

static const char *member_address(const BlasCall *call, BlasSlot slot, int64_t member) {
    const char *address = blas_address(call, slot);
    if (is_array_of_pointers(call, slot))
        return ((char **)library_storage(address))[member];
    int64_t stride = slot >= ARRAY_PIVOTS ? call->arrays[slot].rows : call->words[blas_slots[slot].stride];
    return address + member * stride * blas_size(call->arrays[slot].type);
}

static size_t result_size(const BlasCall *call) {
    return call->function->operation->traits & INDEX_RESULT ? call->function->index_size
                                                            : blas_size(blas_scalar_type(call, REAL_RESULT));
}

static void list_job(const void *data, Operands *operands) {
    static const char *const array_names[] = {[ARRAY_A] = "Aarray",
                                              [ARRAY_B] = "Barray",
                                              [ARRAY_C] = "Carray",
                                              [ARRAY_X] = "xarray",
                                              [ARRAY_Y] = "yarray"};
    const Job *job = data;
    const BlasCall *call = &job->call;
    const BlasArguments *given = &call->given;
    Number alpha = factor_of(job, &job->alpha,
                             blas_list_scalar(operands,
                                              given->param ? "param"
                                              : given->c   ? "c"
                                                           : "alpha",
                                              &job->alpha));
    Number beta = factor_of(job, &job->beta, blas_list_scalar(operands, given->s ? "s" : "beta", &job->beta));
    for (BlasSlot slot = 0; slot < ARRAY_COUNT; slot++) {
        int use = use_of(job, slot, alpha, beta);
        if (use == UNUSED || (is_array_of_pointers(call, slot) &&
                              !operands_add(operands, operand_of_bytes(array_names[slot], OPERAND_READ,
                                                                       blas_address(call, slot),
                                                                       given->batch * sizeof(void *)))))
            continue;
        for (int64_t member = 0; member < given->batch; member++)
            blas_list_array(operands, call, slot, use, (uintptr_t)member_address(call, slot, member));
    }
    if (given->result && !job->is_result_on_host)
        operands_add(operands, operand_of_bytes("result", OPERAND_WRITTEN, given->result, result_size(call)));
}

/* ---- Arrays that OpenBLAS cannot take: the piece works on dense copies in the type of the arithmetic ----
 */

static bool needs_copy(const BlasCall *call, BlasSlot slot) {
    const BlasOperation *operation = call->function->operation;
    const BlasArray *array = &call->arrays[slot];
    int64_t step = call->words[blas_slots[slot].step];
    bool has_bad_step = array->storage == STORED_VECTOR &&
                        (step < 0 ? operation->traits & STRAIGHTENS
                                  : !step && (operation->level == 2 || array->role == ROLE_FACTOR));
    return slot < ARRAY_PIVOTS && array->role && (array->type != call->type || has_bad_step);
}

static void convert(const BlasCall *from, const BlasCall *to, BlasSlot slot) {
    for (int64_t index = 0; index < from->arrays[slot].columns; index++) {
        BlasColumn column = blas_column(from, slot, index);
        const char *source = blas_element(from, slot, column.row, index);
        char *destination = blas_element(to, slot, column.row, index);
        for (int64_t row = 0; row < column.count; row++)
            blas_store(to->arrays[slot].type, destination, row,
                       blas_load(from->arrays[slot].type, source, row));
    }
}

static void run_on_copies(BlasPiece *piece, const int uses[ARRAY_COUNT]) {
    const BlasCall original = piece->call;
    BlasCall copied = original;
    for (BlasSlot slot = 0; slot < ARRAY_COUNT; slot++) {
        BlasArray *array = &copied.arrays[slot];
        if (!needs_copy(&original, slot))
            continue;
        array->type = copied.type;
        copied.words[blas_slots[slot].step] = array->rows;
        copied.words[blas_slots[slot].address] =
            (int64_t)heap_allocate(array->rows * array->columns * blas_size(copied.type));
        if (uses[slot] != UNUSED && uses[slot] != OPERAND_WRITTEN)
            convert(&original, &copied, slot);
    }
    piece->call = copied;
    original.function->operation->run(piece);
    for (BlasSlot slot = 0; slot < ARRAY_COUNT; slot++) {
        if (!needs_copy(&original, slot))
            continue;
        if (uses[slot] >= OPERAND_WRITTEN)
            convert(&copied, &original, slot);
        free(blas_address(&copied, slot));
    }
}

static bool needs_copies(const BlasCall *call) {
    for (BlasSlot slot = 0; slot < ARRAY_COUNT; slot++)
        if (needs_copy(call, slot))
            return true;
    return false;
}

/* ---- Pieces ---- */

static void compute(BlasPiece *piece, const int uses[ARRAY_COUNT]) {
    BlasCall *call = &piece->call;
    BlasElement alpha = blas_number(call->type, piece->alpha), beta = blas_number(call->type, piece->beta);
    call->given.alpha = call->given.c = (char *)&alpha;
    call->given.beta = call->given.s = (char *)&beta;
    if (call->function->operation->level == 1) {
        blas_keep_columns(call, ARRAY_X, piece->first, piece->count);
        blas_keep_columns(call, ARRAY_Y, piece->first, piece->count);
        call->given.n = piece->count;
    }
    if (needs_copies(call))
        run_on_copies(piece, uses);
    else
        call->function->operation->run(piece);
}

/* OpenBLAS skips the products if alpha is 0. So it computes them whole, and they are multiplied by 0 here. */
static void add_products_times_zero(BlasPiece *piece, BlasSlot target, const int uses[ARRAY_COUNT]) {
    const BlasCall call = piece->call;
    const BlasArray *array = &call.arrays[target];
    blas_scale_array(&call, target, piece->beta);
    Number *kept = heap_allocate(array->rows * array->columns * sizeof *kept);
    for (int pass = 0; pass < 2; pass++) {
        if (pass)
            compute(&(BlasPiece){call, 0, call.extent, 1, 0}, uses);
        Number *next = kept;
        for (int64_t index = 0; index < array->columns; index++) {
            BlasColumn column = blas_column(&call, target, index);
            char *start = blas_element(&call, target, column.row, index);
            for (int64_t row = 0; row < column.count; row++, next++) {
                Number value = blas_load(array->type, start, row);
                *next += pass ? value * 0.0 : value;
                blas_store(array->type, start, row, pass ? *next : 0);
            }
        }
    }
    free(kept);
}

static BlasSlot target_of(const BlasCall *call) {
    BlasSlot slot = 0;
    while (slot < ARRAY_COUNT && call->arrays[slot].role < ROLE_TARGET)
        slot++;
    return slot;
}

static void run_piece(Job *job, int64_t number) {
    int64_t member = number / job->pieces, first = number % job->pieces * job->width;
    const void *alpha = blas_scalar_value(&job->alpha);
    BlasPiece piece = {job->call, first, smaller(job->width, job->call.extent - first),
                       factor_of(job, &job->alpha, alpha),
                       factor_of(job, &job->beta, blas_scalar_value(&job->beta))};
    BlasCall *call = &piece.call;
    int uses[ARRAY_COUNT];
    for (BlasSlot slot = 0; slot < ARRAY_COUNT; slot++) {
        uses[slot] = use_of(job, slot, piece.alpha, piece.beta);
        const void *address =
            uses[slot] == UNUSED ? NULL : library_storage(member_address(call, slot, member));
        call->words[blas_slots[slot].address] = (int64_t)address;
    }
    BlasElement rotation[3];
    for (int index = 0; call->given.param && index < 5; index++)
        blas_store(call->type, rotation, index, blas_load(blas_scalar_type(call, 0), alpha, index));
    call->given.param = (char *)rotation;
    /* Unless products count, the first piece does it all. */
    BlasSlot target = target_of(call);
    if (target == ARRAY_COUNT || (piece.alpha != 0 && call->products > 0))
        compute(&piece, uses);
    else if (!first && multiplies(job, piece.alpha, piece.beta))
        add_products_times_zero(&piece, target, uses);
    else if (!first && uses[target] != UNUSED)
        blas_scale_array(call, target, piece.beta);
    if (job->partials)
        job->partials[number] = piece.found;
    if (piece.fault)
        job->fault = piece.fault;
}

static void run_part(void *data, uint32_t step, uint64_t part) {
    (void)step;
    Job *job = data;
    int64_t first = part * job->pieces_in_part;
    int64_t end = smaller(first + job->pieces_in_part, job->pieces * job->call.given.batch);
    for (int64_t number = first; number < end; number++)
        run_piece(job, number);
}

static void give_result(const Job *job) {
    const BlasCall *call = &job->call;
    BlasPartial total = job->partials[0];
    for (int64_t number = 1; number < job->pieces; number++)
        operation_of(job)->combine(&total, job->partials[number]);
    void *place = job->is_result_on_host ? call->given.result : library_storage(call->given.result);
    if (operation_of(job)->traits & INDEX_RESULT)
        memcpy(place, &total.index, result_size(call));
    else
        blas_store(blas_scalar_type(call, REAL_RESULT), place, 0, total.value);
}

static int64_t divide_up(int64_t dividend, int64_t divisor) {
    return (dividend - 1) / divisor + 1;
}

static int64_t plan_job(void *data, uint32_t step) {
    Job *job = data;
    if (!step && operation_of(job)->combine)
        job->partials = heap_allocate(larger(job->pieces, 1) * sizeof *job->partials);
    if (!step && job->pieces)
        return divide_up(job->pieces * job->call.given.batch, job->pieces_in_part);
    if (job->fault) {
        report("%s: %s.", job->call.function->name, job->fault);
        return ROUTINE_FAILS;
    }
    if (job->partials)
        give_result(job);
    return ROUTINE_ENDS;
}

static void release_job(void *data) {
    free(((Job *)data)->partials);
}

/* ---- Submitting ---- */

/* Elements that coincide in the output take their turns in one piece. */
static bool may_split(const Job *job) {
    const BlasCall *call = &job->call;
    for (BlasSlot slot = ARRAY_X; slot <= ARRAY_Y; slot++)
        if (use_of(job, slot, 1, 0) >= OPERAND_WRITTEN && !call->words[blas_slots[slot].step])
            return false;
    return call->extent && (call->function->operation->level == 1 || !needs_copies(call));
}

/* A piece has enough work to be worth a worker's turn. Panels of matrices are also wide enough to pay for
 * OpenBLAS's packing of the other factor. */
static void split(Job *job) {
    const BlasCall *call = &job->call;
    double grain = operation_of(job)->level == 3 ? 1 << 21 : 1 << 16, products = call->products + 1;
    job->width = larger(call->extent, 1);
    if (products > grain && may_split(job))
        job->width =
            align_up(larger(grain / products * call->extent + 1, smaller(call->extent / 8, 256)), 32);
    job->pieces = divide_up(larger(call->extent, 1), job->width);
    job->pieces_in_part = larger(grain / (products + grain / 256), 1);
}

/* OpenBLAS computes with ints, also where a vector with a negative increment starts. */
static bool fits_openblas(const Job *job) {
    const BlasCall *call = &job->call;
    bool is_cut = operation_of(job)->level == 1;
    for (size_t word = PARAMETER(m); word <= PARAMETER(incy); word++) {
        int64_t value = is_cut && word == PARAMETER(n) ? job->width : call->words[word];
        if (word != PARAMETER(batch) && (value > INT_MAX || value < -INT_MAX))
            return false;
    }
    for (BlasSlot slot = ARRAY_X; slot <= ARRAY_Y; slot++) {
        int64_t length = is_cut ? (int64_t)smaller(job->width, call->extent) : call->arrays[slot].columns;
        if ((length - 1) * call->words[blas_slots[slot].step] < -INT_MAX / 2)
            return false;
    }
    return true;
}

static cublasStatus_t submit_job(cublasHandle_t handle, const Job *job) {
    static const RoutineType type = {list_job, plan_job, run_part, .release = release_job};
    const BlasCall *call = &job->call;
    Routine routine = {&type, call->function->name, job, sizeof *job};
    size_t count = 0;
    for (const uint8_t *each = call->function->parameters; *each; each++)
        if ((*each >= PARAMETER(m) && *each <= PARAMETER(k)) || *each == PARAMETER(batch))
            routine.sizes[count++] = call->words[*each];
    routine.operations = call->products * call->given.batch * (blas_is_complex(call->type) ? 8 : 2);
    routine.unit = blas_real_type(call->type) == CUDA_R_64F ? UNIT_F64 : UNIT_F32;
    return blas_submit(handle, routine);
}

static bool is_device_memory(const void *pointer) {
    struct cudaPointerAttributes attributes;
    return !cudaPointerGetAttributes(&attributes, pointer) && attributes.type == cudaMemoryTypeDevice;
}

/* The copy lets the result lie in any kind of memory that the host can write. */
static cublasStatus_t wait_for_result(cublasHandle_t handle, Job *job) {
    BlasElement result = {0};
    void *place = job->call.given.result;
    job->is_result_on_host =
        !(job->pieces && operation_of(job)->traits & COPIES_RESULT && is_device_memory(place));
    if (job->is_result_on_host)
        job->call.given.result = (char *)&result;
    cublasStatus_t status = job->pieces ? submit_job(handle, job) : CUBLAS_STATUS_SUCCESS;
    if (status)
        return status;
    cudaError_t error = job->pieces ? cudaStreamSynchronize(handle->stream) : cudaSuccess;
    if (error)
        return blas_fail(job->call.function->name,
                         error == cudaErrorStreamCaptureUnsupported ? CUBLAS_STATUS_INTERNAL_ERROR
                                                                    : CUBLAS_STATUS_MAPPING_ERROR,
                         cudaGetErrorString(error));
    if (job->is_result_on_host)
        memcpy(place, &result, result_size(&job->call));
    return CUBLAS_STATUS_SUCCESS;
}

static bool lacks(const BlasCall *call, BlasRole role) {
    for (BlasSlot slot = 0; slot < ARRAY_COUNT; slot++)
        if (call->arrays[slot].role == role && !blas_address(call, slot))
            return true;
    return false;
}

static bool refuses_null(const Job *job) {
    unsigned traits = operation_of(job)->traits;
    bool is_known = !job->alpha.device && !(traits & OVERWRITES);
    Number alpha = factor_of(job, &job->alpha, is_known ? job->alpha.bytes : NULL);
    Number beta = factor_of(job, &job->beta, is_known ? job->beta.bytes : NULL);
    bool has_products = alpha != 0 && job->call.products > 0;
    return (traits & NEEDS_FACTORS && has_products && lacks(&job->call, ROLE_FACTOR)) ||
           (traits & NEEDS_TARGET && (has_products || beta != 1) && lacks(&job->call, ROLE_TARGET));
}

cublasStatus_t blas_run(cublasHandle_t handle, const BlasCall *call) {
    const BlasArguments *given = &call->given;
    Job job = {*call};
    const char *alpha = given->param ? given->param
                        : given->c   ? given->c
                                     : given->alpha,
               *beta = given->s ? given->s : given->beta;
    if (alpha)
        job.alpha = blas_scalar(handle, alpha,
                                (given->param ? 5 : 1) * blas_size(blas_scalar_type(call, REAL_ALPHA)));
    if (beta)
        job.beta = blas_scalar(handle, beta, blas_size(blas_scalar_type(call, REAL_BETA)));
    if (refuses_null(&job))
        return blas_fail(call->function->name, CUBLAS_STATUS_INVALID_VALUE, "a matrix or vector is NULL");
    if (given->batch)
        split(&job);
    if (given->batch && !fits_openblas(&job))
        return blas_decline(call->function->name,
                            "a cuBLAS call whose sizes or increments need more than 31 bits");
    if (given->result && handle->pointer_mode == CUBLAS_POINTER_MODE_HOST)
        return wait_for_result(handle, &job);
    return submit_job(handle, &job);
}
