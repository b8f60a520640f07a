/* The emitter: a kernel's IR as one LLVM function that runs warps as vectors. Private to this folder.
 *
 * A varying value is a vector of the warp's lanes, or a 32-bit mask if it is a predicate. A value with a
 * shape is one scalar for each group, that of the group's first lane. Inactive lanes hold anything, but never
 * poison. */
#ifndef DRYWARP_JIT_EMITTER_H
#define DRYWARP_JIT_EMITTER_H

#include "ir/simt.h"
#include "jit/backend.h"

enum { MAX_ELEMENTS = JIT_MAX_ELEMENTS }; /* of one access */

/* Kinds of memory that never overlap. */
typedef enum {
    REGION_GLOBAL,
    REGION_SHARED,
    REGION_LOCAL,
    REGION_FRAME,
    REGION_CONSTANT,
    REGION_SCRATCH
} Region;

typedef struct {
    LLVMValueRef pieces[IR_MAX_GROUPS];
    LLVMValueRef predicate; /* a varying b1 as a vector, which is used only in its own segment */
    bool has_cheap_bits;    /* its mask was not made from that vector */
    uint32_t segment;       /* the stretch of a block, between waits, that defines it */
    uint32_t slot;          /* its offset in the frame, or 0 */
    bool is_stored;         /* the frame needs it */
    const IrValue *partner; /* has the same slot */
    bool inherits;          /* it is a loop's phi, and finds its partner's value there */
    bool is_reloaded;       /* other segments take it from there */
    LLVMValueRef incoming[IR_MAX_GROUPS]; /* a phi's variables, which the edges write */
} Held;

typedef struct {
    LLVMBasicBlockRef entry;
    LLVMValueRef pending; /* the variable that collects its lanes, unless it always has all live ones */
    uint32_t slot;        /* of that variable in the frame */
} BlockCode;

typedef struct {
    Arena *arena;
    const IrModule *module;
    const Target *target;
    JitOptions options;
    struct {
        IrSpans spans;
        uint32_t unseen; /* from this place on, atomic sums may wait */
        bool has_fences;
    } atomics;
    bool is_general, is_scalar;
    bool is_closed;      /* the fast form runs each block to its end, and nobody else reads its frames */
    unsigned lanes;      /* of a warp */
    uint32_t frame_size; /* likewise */
    bool is_irregular;   /* some access is a gather or a scatter */
    IrSimt *simt;
    IrLiveness liveness;
    Description description;
    Held *values;      /* by id */
    BlockCode *blocks; /* by id */

    LLVMContextRef context;
    LLVMModuleRef output;
    LLVMBuilderRef builder, variable_builder;
    LLVMValueRef function;
    LLVMTypeRef bit, byte, word, wide, pointer;
    LLVMValueRef regions[REGION_SCRATCH];

    LLVMValueRef block; /* the JitBlock */
    LLVMValueRef shared;
    LLVMValueRef lowest_root, root_span, lowest_storage; /* JitMemory, widened by JIT_REACH at both ends */
    LLVMValueRef warp, frame;                            /* the running warp's number, and its JitWarp */
    LLVMValueRef thread;                                 /* in the scalar form, its number in the block */
    LLVMValueRef live_variable, mask_variable;
    LLVMValueRef warp_variable, phase_variable, finished_variable, yielded_variable;
    LLVMBasicBlockRef next_warp, finish_warp, suspend;
    LLVMValueRef dispatch; /* the switch on a warp's point */
    bool resumes, yields;  /* the fast form comes back to some wait; one of them is a yield */
    bool has_partial_barriers;
    LLVMValueRef scratch[2], rows, watch;
    LLVMValueRef words;        /* the rows of collectives */
    const IrValue *collective; /* the latest, whose results still lie there */
    uint32_t collective_segment;
    Map seen_memory; /* the lines and arrays that caches.c has dealt with */
    Map patterns;    /* from JitPatterns to their constants */
    uint32_t row_count;
    LLVMBasicBlockRef faults[IR_FAULT_DEADLOCK + 1];

    const IrBlock *current;
    uint32_t segment, next_wait;
    LLVMBasicBlockRef straight_block;
    uint32_t straight_length; /* the values emitted into it */
    LLVMValueRef mask;        /* of the active lanes; never empty */
} Emitter;

/* ---- LLVM in fewer words (build.c) ---- */

LLVMTypeRef integer_type(const Emitter *emitter, unsigned bits);
LLVMTypeRef element_type(const Emitter *emitter, IrType type);
LLVMTypeRef warp_type(const Emitter *emitter, IrType type);
/* `element` if `model` is a scalar, else a vector of it as long as `model`. */
LLVMTypeRef type_like(LLVMValueRef model, LLVMTypeRef element);
unsigned length_of(LLVMValueRef vector);
unsigned element_bits(LLVMValueRef value);
LLVMValueRef as_integer(const Emitter *emitter, LLVMValueRef value);
LLVMValueRef as_float(const Emitter *emitter, LLVMValueRef value);

LLVMValueRef word_constant(const Emitter *emitter, uint64_t bits);
LLVMValueRef wide_constant(const Emitter *emitter, uint64_t bits);
/* The same integer in each element of `model`'s type. */
LLVMValueRef constant_like(LLVMValueRef model, uint64_t bits);
LLVMValueRef constant_vector(LLVMTypeRef element, const uint64_t *numbers, unsigned count);

LLVMValueRef binary(const Emitter *emitter, LLVMOpcode opcode, LLVMValueRef left, LLVMValueRef right);
LLVMValueRef with_constant(const Emitter *emitter, LLVMOpcode opcode, LLVMValueRef left, uint64_t right);
LLVMValueRef compare(const Emitter *emitter, LLVMIntPredicate relation, LLVMValueRef left,
                     LLVMValueRef right);
LLVMValueRef compare_constant(const Emitter *emitter, LLVMIntPredicate relation, LLVMValueRef left,
                              uint64_t right);
LLVMValueRef choose(const Emitter *emitter, LLVMValueRef condition, LLVMValueRef if_true,
                    LLVMValueRef if_false);
LLVMValueRef resize(const Emitter *emitter, LLVMValueRef value, LLVMTypeRef element, bool is_signed);
/* An intrinsic that is overloaded on the type of its first operand. */
LLVMValueRef intrinsic(const Emitter *emitter, const char *name, unsigned count, LLVMValueRef *operands);
/* The place is one pointer, or a vector of them. Elements that the mask leaves out come from `others`. */
LLVMValueRef masked_load(const Emitter *emitter, LLVMValueRef place, LLVMValueRef mask, LLVMValueRef others);
LLVMValueRef masked_store(const Emitter *emitter, LLVMValueRef values, LLVMValueRef place, LLVMValueRef mask);
LLVMValueRef call_function(const Emitter *emitter, const char *name, LLVMTypeRef result, unsigned count,
                           LLVMValueRef *operands);
/* The lowest set bit of a mask that is not empty. */
LLVMValueRef first_lane(const Emitter *emitter, LLVMValueRef mask);

LLVMValueRef splat(const Emitter *emitter, LLVMValueRef scalar, unsigned length);
LLVMValueRef extract(const Emitter *emitter, LLVMValueRef vector, unsigned index);
LLVMValueRef permute(const Emitter *emitter, LLVMValueRef vector, const uint64_t *indices, unsigned count);
/* Whether look_up can serve a warp. */
bool can_look_up(const Emitter *emitter);
/* Word indices[l] of a table that fills a power of two of registers, modulo its length. */
LLVMValueRef look_up(const Emitter *emitter, LLVMValueRef table, LLVMValueRef indices);
LLVMValueRef slice(const Emitter *emitter, LLVMValueRef vector, unsigned first, unsigned count);
/* Of vectors of one type. Their number is rounded up to a power of two. */
LLVMValueRef concatenate(const Emitter *emitter, const LLVMValueRef *vectors, unsigned count);

LLVMValueRef advance(const Emitter *emitter, LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef advance_by(const Emitter *emitter, LLVMValueRef pointer, int64_t bytes);
LLVMValueRef load(const Emitter *emitter, Region region, LLVMTypeRef type, LLVMValueRef pointer);
LLVMValueRef store(const Emitter *emitter, Region region, LLVMValueRef value, LLVMValueRef pointer);
void mark_region(const Emitter *emitter, LLVMValueRef access, Region region);
#define BLOCK_FIELD(emitter, field) advance_by(emitter, (emitter)->block, offsetof(JitBlock, field))
#define FRAME_FIELD(emitter, field) advance_by(emitter, (emitter)->frame, offsetof(JitWarp, field))
/* A field of the JitBlock that does not change while the function runs. */
#define BLOCK_CONSTANT(emitter, type, field)                                                                 \
    load(emitter, REGION_CONSTANT, (emitter)->type, BLOCK_FIELD(emitter, field))

/* Variables become SSA values later. */
LLVMValueRef new_variable(const Emitter *emitter, LLVMTypeRef type);
LLVMValueRef get_variable(const Emitter *emitter, LLVMValueRef variable);
void set_variable(const Emitter *emitter, LLVMValueRef variable, LLVMValueRef value);

typedef enum { LIKELY, UNLIKELY, EVEN_ODDS } Odds;
LLVMBasicBlockRef new_block(const Emitter *emitter);
void continue_in(const Emitter *emitter, LLVMBasicBlockRef block);
void jump(const Emitter *emitter, LLVMBasicBlockRef target);
void branch(const Emitter *emitter, LLVMValueRef condition, LLVMBasicBlockRef if_true,
            LLVMBasicBlockRef if_false, Odds odds);
/* Goes to `target` if the condition holds, and on in a new block if not. */
void leave_if(const Emitter *emitter, LLVMValueRef condition, LLVMBasicBlockRef target, Odds odds);

/* Several ways to compute the same values. Each way ends with arrive(). */
typedef struct {
    unsigned count, way_count;
    LLVMBasicBlockRef block;
    LLVMValueRef phis[MAX_ELEMENTS * IR_MAX_GROUPS];
} Join;
void arrive(const Emitter *emitter, Join *join, const LLVMValueRef *values);
void finish_join(const Emitter *emitter, const Join *join, LLVMValueRef *values);

/* Emits the body for each active lane, in rising order. The lane is a b64. */
typedef void LaneBody(Emitter *emitter, LLVMValueRef lane, const void *context);
void for_each_lane(Emitter *emitter, LaneBody *body, const void *context);
/* The same pointer, in a form that LLVM cannot move out of the current block. */
LLVMValueRef pin(const Emitter *emitter, LLVMValueRef pointer);

/* ---- Values (values.c) ---- */

static inline const IrShape *shape_of(const Emitter *emitter, const IrValue *value) {
    return ir_shape(emitter->simt, value);
}

static inline const IrBlockPlan *plan_of(const Emitter *emitter, const IrBlock *block) {
    return &emitter->simt->blocks[block->id];
}

static inline uint32_t group_lanes(unsigned first, unsigned count) {
    return (uint32_t)(low_bits(count) << first);
}

static inline uint32_t all_lanes(const Emitter *emitter) {
    return group_lanes(0, emitter->lanes);
}

/* A shape's group may be wider than a narrow warp. */
static inline unsigned clip_group(const Emitter *emitter, unsigned group) {
    return group < emitter->lanes ? group : emitter->lanes;
}

/* The mask is known to be full. */
bool has_all_lanes(const Emitter *emitter);
unsigned piece_count(const Emitter *emitter, const IrValue *value);
LLVMTypeRef piece_type(const Emitter *emitter, const IrValue *value);
LLVMValueRef slot_address(const Emitter *emitter, const IrValue *value, unsigned piece);

/* These may give floats where the IR has bits. */
LLVMValueRef lane_of(const Emitter *emitter, const IrValue *value, unsigned lane);
LLVMValueRef vector_of(const Emitter *emitter, const IrValue *value);
LLVMValueRef integers_of(const Emitter *emitter, const IrValue *value);
LLVMValueRef bits_of(const Emitter *emitter, const IrValue *predicate);
/* Whether a predicate's vector is at hand, and its mask would have to be made from that. */
bool prefers_vector(const Emitter *emitter, const IrValue *predicate);
/* The value in the form that `model` has. */
LLVMValueRef piece_like(const Emitter *emitter, const IrValue *value, const IrValue *model, unsigned piece);
/* Element n is true if the mask has any of lanes[n]. */
LLVMValueRef test_lanes(const Emitter *emitter, LLVMValueRef mask, const uint64_t *lanes, unsigned count);
LLVMValueRef expand_mask(const Emitter *emitter, LLVMValueRef mask);
LLVMValueRef mask_from(const Emitter *emitter, LLVMValueRef predicate);
/* Whether the predicate holds in an active lane. */
LLVMValueRef any_active(const Emitter *emitter, LLVMValueRef predicate);

void define_pieces(Emitter *emitter, const IrValue *value, const LLVMValueRef *pieces);
/* A value with a shape takes each group's first lane. */
void define_vector(Emitter *emitter, const IrValue *value, LLVMValueRef vector);
/* The element of the first active lane of a group, or any of its elements if it has none. */
LLVMValueRef extract_active(const Emitter *emitter, LLVMValueRef vector, unsigned first, unsigned group);

/* ---- Operations ---- */

void emit_lanewise(Emitter *emitter, const IrValue *value);                              /* lanewise.c */
LLVMValueRef emit_integer(const Emitter *emitter, IrOp op, LLVMValueRef *operands);      /* integers.c */
LLVMValueRef emit_float(Emitter *emitter, const IrValue *value, LLVMValueRef *operands); /* floats.c */
void emit_access(Emitter *emitter, const IrValue *value);                                /* memory.c */
void emit_fence(const Emitter *emitter, IrOrder order, IrScope scope);
void emit_warp_operation(Emitter *emitter, const IrValue *value); /* warp.c */
void emit_probe(Emitter *emitter, const IrValue *value);          /* probes.c */

/* calls.c. Rows are an array as in JitCall, and scratch buffers hold 64 bytes for each lane. */
LLVMValueRef new_buffer(const Emitter *emitter, size_t size);
LLVMValueRef scratch_buffer(Emitter *emitter, unsigned number);
LLVMValueRef rows_address(Emitter *emitter);
void write_row(Emitter *emitter, unsigned row, LLVMValueRef vector);
LLVMValueRef read_row(Emitter *emitter, unsigned row, IrType type);
/* Calls a service on the rows. An accessor or a probe also gets `detail`, which is NULL for the others. */
void call_service(Emitter *emitter, const char *name, LLVMValueRef detail);
void emit_service(Emitter *emitter, const IrValue *service);
void emit_collective(Emitter *emitter, const IrValue *call);
/* The block that ends the kernel with that fault. */
LLVMBasicBlockRef fault_block(Emitter *emitter, IrFault fault);

/* control.c */
/* Makes and clears the blocks' variables, at the place where every run of a warp begins. */
void declare_blocks(Emitter *emitter);
void emit_blocks(Emitter *emitter);
void emit_value(Emitter *emitter, const IrValue *value);
/* Where the warp goes when the current block has no lanes. */
LLVMBasicBlockRef skip_target(const Emitter *emitter);
void begin_segment(Emitter *emitter);

JitOffers find_offers(const Emitter *emitter); /* offers.c, once the blocks have been emitted */

/* waits.c */
void plan_frame(Emitter *emitter);
void emit_barrier(Emitter *emitter, const IrValue *barrier);
void emit_yield(Emitter *emitter, const IrValue *yield);
/* Waits for the members of a warp operation. Gives the participants, and replaces `operand`, a vector or
 * NULL, with the values of them all. */
LLVMValueRef meet_members(Emitter *emitter, const IrValue *value, LLVMValueRef *operand);

#endif
