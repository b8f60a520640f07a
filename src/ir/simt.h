/* How the 32 lanes of a warp run one function together: in which order its blocks run, how its values differ
 * between lanes, and what must be kept while the warp waits. The function must have passed ir_close_loops.
 *
 * Blocks have a fixed order. A branch that splits the warp leaves lanes pending at its targets, and the
 * earliest block with pending lanes runs next. Each block follows its forward predecessors, so lanes
 * reconverge as early as they can. Loops and dominator subtrees are contiguous, so a definition that
 * dominates a use for each thread also does so for the warp. */
#ifndef DRYWARP_IR_SIMT_H
#define DRYWARP_IR_SIMT_H

#include "ir/graph.h"

/* ---- Shapes ---- */

/* Smaller groups of lanes would cost more scalar operations than a vector does. */
enum { IR_SMALLEST_GROUP = 8, IR_MAX_GROUPS = WARP_SIZE / IR_SMALLEST_GROUP };

/* Lane l holds base[l / group] + lanes[l], modulo 2^width, where each base is a multiple of 2^known.
 *
 * With a group above 1, this and the range also hold for the values that inactive lanes would have had, so
 * the first lane of a group stands for all of it. With a group of 1 the value is varying. A narrow warp's
 * lanes repeat up to 32. */
typedef struct {
    uint8_t group; /* 0 while nothing is known yet */
    uint8_t known;
    uint8_t width;
    uint8_t flat; /* the largest group in which all lanes are equal, or 1 */
    const uint64_t *lanes;
    int64_t minimum, maximum; /* as signed numbers */
} IrShape;

static inline bool ir_is_varying(const IrShape *shape) {
    return shape->group == 1;
}

static inline bool ir_is_uniform(const IrShape *shape) {
    return shape->flat == WARP_SIZE;
}

/* Then lanes[] is the value. */
static inline bool ir_is_known(const IrShape *shape) {
    return shape->known >= shape->width;
}

/* How far a lane is from the first of a group of that size, as a signed number. */
static inline int64_t ir_lane_offset(const IrShape *shape, unsigned lane, unsigned group) {
    return sign_extend(shape->lanes[lane] - shape->lanes[lane - lane % group], shape->width);
}

/* How many of the lowest bits are zero in every lane. */
unsigned ir_known_zeros(const IrShape *shape);

/* Whether widening the value keeps its group and its lanes' offsets. */
bool ir_widens_exactly(const IrShape *shape, bool is_signed);

/* ---- The schedule ---- */

typedef struct {
    uint32_t position;
    IrBlockList pending; /* where other lanes may be waiting while this one runs, sorted by position */
    bool splits;         /* its branch is divergent */
    bool joins;          /* lanes may reach it at different times, so its phis are varying */
    bool may_be_empty;   /* it may be reached without lanes, and is then skipped */
    bool has_all_lanes;  /* all 32 are active in it, unless the warp was split */
} IrBlockPlan;

typedef struct {
    Arena arena;
    const IrFunction *function;
    IrDominators tree;
    IrLoop **loops;
    IrBlockList order;   /* without the blocks that only exit: lanes bound for those retire at once */
    IrBlockPlan *blocks; /* by id */
    IrShape *shapes;     /* by id */
    uint32_t shape_count;
    Map lane_tables;
} IrSimt;

IrSimt *ir_simt_analyze(const IrFunction *function);
void ir_simt_destroy(IrSimt *simt);

/* A value that was built after the analysis counts as varying. */
const IrShape *ir_shape(const IrSimt *simt, const IrValue *value);

/* Whether a loop adds the same to this phi on each trip, and how much at most, either way. */
bool ir_find_step(const IrSimt *simt, const IrValue *phi, int64_t *largest);

/* A bound on how often a loop goes round; INT64_MAX if none is known. */
int64_t ir_most_trips(const IrSimt *simt, const IrLoop *loop);

/* How many neighbouring lanes get the same results from a tuple. */
unsigned ir_result_group(const IrSimt *simt, const IrValue *tuple);

static inline bool ir_only_exits(const IrBlock *block) {
    return block->first->op == IR_EXIT && block->id != 0;
}

static inline bool ir_is_latch(const IrSimt *simt, const IrBlock *block) {
    return block->successor_count == 1 && ir_dominates(&simt->tree, block->successors[0], block);
}

static inline IrBlock *ir_latch(const IrSimt *simt, const IrLoop *loop) {
    IrBlock **sources = loop->header->predecessors.items;
    return sources[ir_dominates(&simt->tree, loop->header, sources[1])];
}

bool ir_is_pending(const IrSimt *simt, const IrBlock *running, const IrBlock *other);

/* Where the warp goes from a block once its lanes have gone to the given successors, which may be NULL; NULL
 * if no lane can be left. */
IrBlock *ir_next_block(const IrSimt *simt, const IrBlock *block, IrBlock *first, IrBlock *second);

/* For ir_simt_analyze. Each says whether it learnt something. */
void ir_order_blocks(IrSimt *simt);
bool ir_find_pending(IrSimt *simt);
bool ir_update_shape(IrSimt *simt, const IrValue *value);

/* The values in the order of the schedule. A phi uses an operand at the end of the block that it comes from.
 */
typedef struct {
    uint32_t count;
    const IrValue **values;
    uint32_t *places, *last_uses; /* by id */
} IrSpans;

IrSpans ir_find_spans(IrSimt *simt);

/* ---- Waits ---- */

typedef LIST(const IrValue *) IrValueList;

/* A place where the warp may be suspended: after a barrier or a yield, or before a warp operation. */
typedef struct {
    const IrValue *value;
    IrValueList live; /* without the invariant and the known values */
} IrWait;

typedef struct {
    LIST(IrWait) waits; /* in the order of the schedule */
    bool *invariant;    /* by id: the same for the whole block, and computable before it starts */
} IrLiveness;

IrLiveness ir_find_waits(IrSimt *simt);

/* Whether some barrier is for less than the whole block, or does not wait. */
bool ir_has_partial_barriers(const IrFunction *function);
/* Whether a loop over the warps can always run a block to its end, unseen: no warp polls, waits while some of
 * its lanes are elsewhere, or calls out of the kernel for anything but memory. */
bool ir_is_closed(const IrSimt *simt);

/* ---- Narrow warps (widths.c) ---- */

enum { IR_MAX_NARROWING = 2 };

/* The narrowest at which a whole block is still one warp. */
uint8_t ir_fitting_narrowing(const IrModule *module);
/* Whether the program cannot tell that its warps are so narrow. */
bool ir_may_narrow(const IrSimt *simt, uint8_t narrowing);

typedef struct {
    uint8_t narrowing; /* at which its values come closest to fitting the registers */
    /* It is a register tile, which needs no trial: its threads have enough independent work of their own. */
    bool is_sure;
} IrNarrowing;
IrNarrowing ir_suggest_narrowing(IrSimt *simt, uint32_t vector_size);

#endif
