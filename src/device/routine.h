/* Routines: the calls of libraries such as cuBLAS, as work of a stream. Their code is C, and runs on the
 * device's workers.
 *
 * A routine is a type and some plain data. Submitting copies the data, and so does each node of a graph and
 * each of its launches. So every run has a copy of its own, in which it may keep what it needs between steps.
 *
 * A run lists its operands, and then goes through steps 0, 1, 2 and so on. The parts of one step run side by
 * side. None of a type's functions may call CUDA, or block for long: they may have the only worker. */
#ifndef DRYWARP_DEVICE_ROUTINE_H
#define DRYWARP_DEVICE_ROUTINE_H

#include "base/base.h"

typedef enum {
    OPERAND_READ,
    OPERAND_SENT, /* read only to be copied, so it may hold bytes that nothing wrote */
    OPERAND_WRITTEN,
    OPERAND_UPDATED, /* read, and then written */
} OperandUse;

/* Bytes of device memory: `depth` slices of `height` rows of `width` bytes. A column of a matrix is a row
 * here, and so is an element of a vector with gaps. Rows and slices may overlap or coincide. */
typedef struct {
    const char *name; /* as in the library's manual, such as "A"; it lasts for ever */
    OperandUse use;
    uint64_t address; /* the lowest */
    size_t width, height, depth;
    size_t row_pitch, slice_pitch;
} Operand;

static inline Operand operand_of_bytes(const char *name, OperandUse use, const void *address, size_t size) {
    return (Operand){name, use, (uintptr_t)address, size, 1, 1};
}

typedef struct Operands Operands;
struct Operands {
    bool (*add)(Operands *operands, const Operand *operand);
};

/* Says whether those bytes may be read now, for pointers or factors that decide about other operands. They
 * may not if the device cannot reach them, or if a tool asks before the routine runs. */
static inline bool operands_add(Operands *operands, Operand operand) {
    return operands->add(operands, &operand);
}

/* What `plan` gives in place of a number of parts. */
enum {
    ROUTINE_ENDS = 0,
    ROUTINE_WAITS = -1, /* ask again for the same step, a little later */
    ROUTINE_FAILS = -2, /* it has said why; the context fails with it */
};

typedef struct {
    /* Names every byte of device memory that the routine touches, and no other. If the device cannot reach
     * one, no step runs, and the context fails as it does for a kernel. */
    void (*list)(const void *data, Operands *operands);
    /* The number of parts of a step, once those of the step before are done. It may do small jobs itself. */
    int64_t (*plan)(void *data, uint32_t step);
    /* A part should take from 50 microseconds to some tens of milliseconds. */
    void (*run_part)(void *data, uint32_t step, uint64_t part);
    /* Optional: a copy of the data has been made, or is dropped, whether it has run or not. They count
     * references to what the data points to, and the second frees what a run has left. Locks of the device
     * are held. */
    void (*hold)(void *data);
    void (*release)(void *data);
    bool waits; /* `plan` may give ROUTINE_WAITS */
} RoutineType;

/* The units of a GPU that would do the arithmetic. */
typedef enum { UNIT_F32, UNIT_F64, UNIT_TENSOR_32, UNIT_TENSOR_16, UNIT_TENSOR_8, UNIT_COUNT } ArithmeticUnit;

typedef struct {
    const RoutineType *type;
    const char *name; /* of the function that the program called; it lasts for ever */
    const void *data;
    size_t data_size;
    /* For the profile: */
    uint64_t sizes[4];   /* of the problem, such as m, n, k and the batch, up to the first 0 */
    uint64_t operations; /* a multiply-add of real numbers counts two */
    ArithmeticUnit unit;
    struct Context *context; /* of its stream; the API fills it in */
} Routine;

#endif
