/* The functions of cublas_functions.def. An export packs its arguments into a BlasCall. Its BlasOperation
 * says which arrays the call touches and how a piece of it is computed. The rest is common: arguments.c
 * checks the call, and job.c lists its operands, splits it and runs it. */
#ifndef DRYWARP_API_BLAS_OPERATION_H
#define DRYWARP_API_BLAS_OPERATION_H

#include "api/blas/blas.h"

/* Every parameter of cublas_shapes.h, in a word of its own. PARAMETER(name) is the number of that word. */
typedef struct {
    int64_t none;
    int64_t trans, transb, uplo, diag, side;
    int64_t m, n, k, kl, ku, batch;
    int64_t lda, ldb, ldc, incx, incy;
    int64_t stride_a, stride_x, stride_y;
    int64_t a_type, b_type, c_type, x_type, y_type, scalar_type, execution_type;
    char *A, *B, *C, *AP, *x, *y, *pivots, *info;
    char *alpha, *beta, *c, *s, *param, *a, *b, *result, *host_info;
} BlasArguments;
#define PARAMETER(name) (offsetof(BlasArguments, name) / sizeof(int64_t))

typedef struct BlasOperation BlasOperation;

/* A row of the table, for one width of sizes. */
typedef struct {
    const char *name;
    const BlasOperation *operation;
    cudaDataType type, second_type; /* T and R */
    size_t index_size;
    uint8_t parameters[18]; /* in their order, up to a 0 */
} BlasFunction;

/* ---- Arrays ---- */

typedef enum {
    ARRAY_A,
    ARRAY_B,
    ARRAY_C,
    ARRAY_AP,
    ARRAY_X,
    ARRAY_Y,
    ARRAY_PIVOTS,
    ARRAY_INFO,
    ARRAY_COUNT
} BlasSlot;

typedef enum {
    ROLE_NONE,
    ROLE_READ,
    ROLE_COPIED,
    ROLE_WRITTEN,
    ROLE_UPDATED,
    ROLE_FACTOR,  /* read, unless there is nothing to multiply */
    ROLE_SUMMAND, /* read, unless beta is 0 */
    ROLE_TARGET,  /* becomes a product plus beta times itself */
    ROLE_SOLVED,  /* updated, or only written if alpha is 0 */
} BlasRole;

typedef enum { STORED_VECTOR, STORED_FULL, STORED_BAND, STORED_PACKED } BlasStorage;

/* A vector has one row. Of a matrix, only the elements from `above` diagonals over the main one to `below`
 * under it count. */
typedef struct {
    BlasRole role;
    BlasStorage storage;
    int64_t rows, columns, below, above;
    bool skips_diagonal, has_real_diagonal;
    cudaDataType type; /* arguments.c fills it in */
} BlasArray;

/* ---- Calls ---- */

typedef double _Complex Number;

/* One number in any type that OpenBLAS computes in. */
typedef union {
    float singles[4];
    double doubles[2];
} BlasElement;

typedef struct {
    const BlasFunction *function;
    union {
        BlasArguments given;
        int64_t words[sizeof(BlasArguments) / sizeof(int64_t)];
    };
    cudaDataType type; /* of the arithmetic */
    BlasArray arrays[ARRAY_COUNT];
    double products;            /* multiply-adds, for each member of a batch */
    int64_t extent;             /* along which it may be split, or 0 */
    void *routine, *helpers[2]; /* OpenBLAS's */
} BlasCall;

/* What one piece of a reduction has found. */
typedef struct {
    Number value;
    int64_t index; /* from 1 */
} BlasPartial;

/* A stretch of the extent, in one member of a batch. Its call is a copy that may be changed, whose pointers
 * are the host's. */
typedef struct {
    BlasCall call;
    int64_t first, count;
    Number alpha, beta; /* c and s of a rotation take their places */
    BlasPartial found;
    const char *fault; /* set it to fail the context */
} BlasPiece;

typedef enum {
    TAKES_ARRAYS = 1 << 0, /* of pointers to the members of a batch */
    HERMITIAN = 1 << 1,
    REAL_ALPHA = 1 << 2, /* or c */
    REAL_BETA = 1 << 3,  /* or s */
    REAL_RESULT = 1 << 4,
    INDEX_RESULT = 1 << 5,
    WIDE_SCALARS = 1 << 6,    /* with Ex, they have the type of the arithmetic rather than that of x */
    OVERWRITES = 1 << 7,      /* it has no beta, and acts as if that were 0 rather than 1 */
    NEEDS_INCREMENT = 1 << 8, /* it does nothing unless incx is positive */
    STRAIGHTENS =
        1 << 9, /* OpenBLAS 0.3.21 misplaces complex vectors that run backwards, so it gets copies */
    /* The rest are habits of NVIDIA's library. */
    KEEPS_NANS = 1 << 10, /* it multiplies even if alpha is 0, so NaNs among the factors reach the output */
    NEEDS_FACTORS = 1 << 11, /* NULL is refused for them, if they are read */
    NEEDS_TARGET = 1 << 12,  /* NULL is refused for it, if it changes */
    NEVER_SKIPS = 1 << 13,   /* it multiplies even if the host knows that alpha is 0 and beta 1 */
    COPIES_RESULT = 1 << 14, /* so that may lie on the device even in host pointer mode */
} BlasTrait;

struct BlasOperation {
    int level; /* 1, 2 or 3; 0 for extensions */
    /* OpenBLAS's names. ? stands for the type's letter. Only for complex types, ~ is the letter of the real
     * type, and a capital is that letter. */
    const char *routine, *helpers[2];
    /* Fills in the arrays, the products and the extent. The arguments may still be wrong. */
    void (*describe)(BlasCall *call);
    void (*run)(BlasPiece *piece);
    unsigned traits;
    /* Optional: adds what a later piece has found. */
    void (*combine)(BlasPartial *total, BlasPartial next);
    /* Optional: further checks of a call that is not empty, after the common ones. */
    cublasStatus_t (*check)(const BlasCall *call);
    /* Optional: does the work in place of a job. */
    cublasStatus_t (*start)(cublasHandle_t handle, const BlasCall *call);
};

#define DRYWARP_BLAS(name, version, shape, operation, T, R) extern const BlasOperation blas_##operation;
#define DRYWARP_BLAS_32 DRYWARP_BLAS
/* NOLINTBEGIN(readability-redundant-declaration) */
#include <drywarp/api/cublas_functions.def>
/* NOLINTEND(readability-redundant-declaration) */
#undef DRYWARP_BLAS
#undef DRYWARP_BLAS_32

/* ---- Checks (arguments.c) ---- */

/* The body of every export. */
cublasStatus_t blas_start(cublasHandle_t handle, BlasCall *call);
bool blas_takes(const BlasCall *call, size_t parameter);
/* The type of alpha, beta or the result. */
cudaDataType blas_scalar_type(const BlasCall *call, BlasTrait real_if);

/* ---- Illegal values (illegal.c) ---- */

/* Checks the options, sizes and steps of a call whose arrays have been described. */
cublasStatus_t blas_check_values(const BlasCall *call);
/* Whether its matrices or vectors have no elements. */
bool blas_is_empty(const BlasCall *call);

/* ---- Jobs (job.c) ---- */

cublasStatus_t blas_run(cublasHandle_t handle, const BlasCall *call);

/* ---- Arrays (arrays.c) ---- */

/* The parameters that belong to an array. */
typedef struct {
    const char *name;
    uint8_t address, step, stride, type;
} BlasSlotInfo;
extern const BlasSlotInfo blas_slots[ARRAY_COUNT];

BlasArray blas_vector(BlasRole role, int64_t length);
BlasArray blas_general(BlasRole role, int64_t rows, int64_t columns);
/* The matrix that `trans` turns into one of that size. */
BlasArray blas_before(int64_t trans, BlasRole role, int64_t rows, int64_t columns);
/* The triangle that the call's uplo and diag name. */
BlasArray blas_triangle(const BlasCall *call, BlasRole role, int64_t order);

/* The elements of one column that count: the row of the first, and its distance from the array's start. */
typedef struct {
    int64_t row, count, offset;
} BlasColumn;
BlasColumn blas_column(const BlasCall *call, BlasSlot slot, int64_t column);
void blas_list_array(Operands *operands, const BlasCall *call, BlasSlot slot, OperandUse use,
                     uint64_t address);

/* These are for pieces. */
char *blas_address(const BlasCall *call, BlasSlot slot);
char *blas_element(const BlasCall *call, BlasSlot slot, int64_t row, int64_t column);
/* Keeps only those rows or columns of a full matrix, or those elements of a vector. Sizes among the arguments
 * are left to the caller. */
void blas_keep_rows(BlasCall *call, BlasSlot slot, int64_t first, int64_t count);
void blas_keep_columns(BlasCall *call, BlasSlot slot, int64_t first, int64_t count);
/* A factor of 0 clears NaNs too. */
void blas_scale_array(const BlasCall *call, BlasSlot slot, Number factor);
/* The two have the same shape and type. */
void blas_copy_array(const BlasCall *call, BlasSlot from, BlasSlot to);

/* ---- Numbers (numbers.c) ---- */

bool blas_is_complex(cudaDataType type);
cudaDataType blas_real_type(cudaDataType type);
/* The type in which OpenBLAS computes with such numbers. */
cudaDataType blas_arithmetic_type(cudaDataType type);
size_t blas_size(cudaDataType type);
Number blas_load(cudaDataType type, const void *array, int64_t index);
void blas_store(cudaDataType type, void *array, int64_t index, Number value);
BlasElement blas_number(cudaDataType type, Number value);
#define NUMBER(call, value) ((BlasElement[]){blas_number((call)->type, value)})

/* ---- OpenBLAS (fortran.c) ---- */

/* One of an operation's patterns, for a type. */
void *blas_find(const char *pattern, cudaDataType type);
/* The letter for an option, such as "U". */
const char *blas_option(const BlasCall *call, size_t parameter);
/* Calls the routine with the piece's arguments, since BLAS takes them in cuBLAS's order. */
void blas_forward(BlasPiece *piece);

#endif
