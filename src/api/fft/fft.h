/* cuFFT. The program's arguments become a Problem, and a problem with its tables is a Transform. An execution
 * is a routine whose steps are passes (passes.h) over lines (lines.h).
 *
 * A plan and each routine hold a reference to the transform, which never changes. Any thread may call any of
 * this, but only one at a time may change a plan. */
#ifndef DRYWARP_API_FFT_H
#define DRYWARP_API_FFT_H

#include "api/fft/passes.h"
#include "api/library/library.h"

#include <cufftXt.h>

/* ---- Outcomes (plans.c) ---- */

typedef struct {
    cufftResult status;
    const char *status_name, *cause;
} Outcome;

#define SUCCEEDED ((Outcome){CUFFT_SUCCESS})
#define FAILED(status, cause) ((Outcome){CUFFT_##status, "CUFFT_" #status, cause})

/* Tells a tool of a failure, and gives the status. */
cufftResult conclude(const char *function, Outcome outcome);
#define CONCLUDE(...) conclude(__func__, __VA_ARGS__)

/* ---- Problems (problems.c) ---- */

typedef enum { KIND_COMPLEX, KIND_FROM_REAL, KIND_TO_REAL } Kind;

/* In elements. The basic layout has a stride of 0. */
typedef struct {
    int64_t stride, distance, embed[AXIS_COUNT];
} Layout;

typedef struct {
    Kind kind;
    Precision precision;
    int rank;
    int64_t count[AXIS_COUNT];
    Layout input, output;
} Problem;

/* As the program gave them. An array that it left out is NULL. */
typedef struct {
    Outcome types;
    Kind kind;
    Precision precision;
    int rank;
    const long long *n, *inembed;
    long long istride, idist;
    const long long *onembed;
    long long ostride, odist, batch;
} Arguments;

Outcome problem_read(Problem *problem, const Arguments *arguments);
/* The base is the device's address. */
View problem_view(const Problem *problem, bool is_output, void *base, bool is_in_place);
/* Gives the view the pitches of an array without gaps, and returns its size. */
size_t view_pack(View *view);
/* The bytes from the first element to the end of the last. */
size_t view_span(const View *view);

/* ---- Transforms (transforms.c) ---- */

typedef struct {
    _Atomic size_t references;
    Problem problem;
    Line *lines[AXIS_COUNT]; /* NULL for an axis along which there is nothing to do */
    /* A long complex line is folded into so many rows, and takes the last two axes. Otherwise 0. */
    int64_t rows;
    Complex *roots;
    uint64_t operations;
} Transform;

size_t work_area_size(const Problem *problem);
/* NULL if memory is lacking. */
Transform *transform_create(const Problem *problem);
void transform_release(Transform *transform);

/* ---- Plans (plans.c) ---- */

enum { GPU_LIMIT = 16 };

typedef struct {
    Transform *transform; /* NULL until the plan is made */
    cudaStream_t stream;
    void *work_area;
    bool allocates_work_area;
    bool is_patient;
    int gpu_count, gpus[GPU_LIMIT]; /* none, unless the plan is for several */
} Plan;

cufftHandle plan_create(void);
/* NULL unless the handle is alive. */
Plan *plan_find(cufftHandle handle);
bool plan_destroy(cufftHandle handle);
/* Writes one size for each GPU of the plan, which may be NULL. */
void tell_work_sizes(const Plan *plan, const Problem *problem, size_t *sizes);
#define NO_PLAN FAILED(INVALID_PLAN, "the plan was never created, or has been destroyed")
#define NO_PLACE FAILED(INVALID_VALUE, "the pointer for the answer is null")
#define UNMADE_PLAN FAILED(INVALID_PLAN, "the plan has not been made, or has been destroyed")

/* Whether so many GPUs can share the problem (spread.c). */
Outcome spread_check(const Problem *problem, int gpu_count);

/* ---- Executions (executions.c, routine.c) ---- */

Outcome check_direction(const Problem *problem, int direction);

typedef struct {
    Transform *transform;
    void *input, *output, *work_area; /* without a work area, it takes host memory */
    bool is_inverse;
} Execution;

cudaError_t execution_submit(const char *function, cudaStream_t stream, Execution execution);

#endif
