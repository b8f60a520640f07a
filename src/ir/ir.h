/* The IR: what one thread of a kernel does, as a control-flow graph of operations on plain bits.
 *
 * ops.def lists the operations. A front end keeps registers in variables (`get` and `set`), and uses a value
 * only in the block that defines it. The passes of passes/passes.h turn that into SSA form.
 *
 * A module's arena owns everything in it. Many threads may read a module, but only one may change it. */
#ifndef DRYWARP_IR_H
#define DRYWARP_IR_H

#include "base/base.h"

#include <stdio.h>

enum { WARP_SIZE = 32 };

typedef enum { IR_VOID, IR_B1, IR_B8, IR_B16, IR_B32, IR_B64, IR_TYPE_COUNT } IrType;

static inline unsigned ir_type_bits(IrType type) {
    return type <= IR_B1 ? (unsigned)type : 8U << (type - IR_B8);
}

typedef enum {
#define OP(name, text, operands, typing, modifier, flags) IR_##name,
#include "ir/ops.def"
#undef OP
    IR_OP_COUNT
} IrOp;

/* ---- Modifiers: an operation takes at most one kind ---- */

typedef enum {
    IR_NEAREST,
    IR_TOWARD_ZERO,
    IR_DOWN,
    IR_UP,
    IR_FUSABLE, /* to nearest, but a product may be fused into a sum, as PTX allows without .rn */
} IrRounding;

/* A float comparison is true for the outcomes whose bits it has. */
typedef enum { IR_EQUAL = 1, IR_GREATER = 2, IR_LESS = 4, IR_UNORDERED = 8 } IrRelation;

typedef enum {
    IR_COMBINE_ADD,
    IR_COMBINE_SMIN,
    IR_COMBINE_SMAX,
    IR_COMBINE_UMIN,
    IR_COMBINE_UMAX,
    IR_COMBINE_AND,
    IR_COMBINE_OR,
    IR_COMBINE_XOR, /* the last that `reduce` takes */
    IR_COMBINE_EXCHANGE,
    IR_COMBINE_COMPARE_EXCHANGE,
    IR_COMBINE_INCREMENT,
    IR_COMBINE_DECREMENT,
    IR_COMBINE_FADD,     /* f32 or f64; in global memory, f32 flushes subnormals */
    IR_COMBINE_HALF_ADD, /* from here on: one value in a b16, or two in a b32 */
    IR_COMBINE_HALF_MIN,
    IR_COMBINE_HALF_MAX,
    IR_COMBINE_BFLOAT_ADD,
    IR_COMBINE_BFLOAT_MIN,
    IR_COMBINE_BFLOAT_MAX,
} IrCombine;

/* Applying it again changes nothing. */
static inline bool ir_is_idempotent(IrCombine combine) {
    return combine >= IR_COMBINE_SMIN && combine <= IR_COMBINE_OR;
}

typedef enum {
    IR_LANE,
    IR_WARP_INDEX,   /* within the block */
    IR_THREAD_INDEX, /* these four take the axis as their immediate */
    IR_BLOCK_SIZE,
    IR_BLOCK_INDEX,
    IR_GRID_SIZE,
    IR_DYNAMIC_SHARED_SIZE,
    IR_STACK_LIMIT, /* bytes of local memory that the thread has */
    IR_LAUNCH_WORD, /* word [immediate] of the launch: see IrLaunchWord */
} IrSpecial;

typedef enum {
    IR_WORD_ENVIRONMENT = 0, /* 32 words: %envreg0 to %envreg31 */
    IR_WORD_GRID_ID = 32,    /* two words, the low one first */
    IR_WORD_MULTIPROCESSORS = 34,
    IR_WORD_CLOCK_KILOHERTZ,
    IR_WORD_CLUSTER_SIZE, /* three words */
    IR_WORD_HAS_CLUSTERS = IR_WORD_CLUSTER_SIZE + 3,
    IR_WORD_COUNT
} IrLaunchWord;

typedef enum {
#define MATH(name, operands, accuracy) IR_MATH_##name,
#include "ir/math.def"
#undef MATH
    IR_MATH_COUNT
} IrMath;

typedef enum {
    IR_YIELD_POLL,     /* the thread may be waiting for another */
    IR_YIELD_LOCALITY, /* the block's other warps are about to use neighbouring memory */
} IrYield;

typedef enum {
    IR_SERVICE_MAY_POLL, /* a loop may be waiting for its results to change */
    IR_SERVICE_STEADY,   /* no loop can count on that, and it keeps no pointer */
    IR_SERVICE_VERDICT,  /* it may poll, and answers all lanes alike */
} IrServiceKind;

typedef enum {
    IR_FAULT_NONE,
    IR_FAULT_TRAP,
    IR_FAULT_ASSERT,
    IR_FAULT_ILLEGAL_ADDRESS,
    IR_FAULT_MISALIGNED_ADDRESS,
    IR_FAULT_ADDRESS_SPACE, /* a store to a parameter */
    IR_FAULT_STACK_OVERFLOW,
    IR_FAULT_INVALID_TARGET, /* of an indirect call or branch */
    IR_FAULT_ILLEGAL_INSTRUCTION,
    IR_FAULT_DEADLOCK,
} IrFault;

/* ---- Memory ---- */

/* Constant memory has global addresses. The parameter space holds the kernel's parameters only. */
typedef enum { IR_GENERIC, IR_GLOBAL, IR_CONSTANT_SPACE, IR_SHARED, IR_LOCAL, IR_PARAMETER } IrSpace;
typedef enum {
    IR_WEAK,
    IR_VOLATILE,
    IR_RELAXED,
    IR_ACQUIRE,
    IR_RELEASE,
    IR_ACQUIRE_RELEASE,
    IR_SEQUENTIAL
} IrOrder;
typedef enum { IR_SCOPE_BLOCK, IR_SCOPE_CLUSTER, IR_SCOPE_DEVICE, IR_SCOPE_SYSTEM } IrScope;

static inline bool ir_space_is_window(IrSpace space) {
    return space >= IR_SHARED;
}

/* The generic address of byte 0 of the shared, local or parameter space. Each window is 2^32 bytes. */
static inline uint64_t ir_window_base(IrSpace space) {
    return (uint64_t)(0xF0 + space) << 32;
}

/* As on the H100, a block's own shared memory starts here. The bytes below IR_SHARED_INTERNAL are the
 * toolkit's (%reserved_smem_offset), and the rest belong to our passes. */
enum { IR_SHARED_START = 1024, IR_SHARED_INTERNAL = 512 };

/* The immediate of IR_ADDRESS. */
typedef union {
    struct {
        int32_t displacement;
        int16_t scale;
        uint8_t is_signed; /* how the index is widened */
        uint8_t alignment; /* that the access needs, if that is less than its size; else 0 */
    };
    uint64_t bits;
} IrIndexing;

/* How the immediate of a collective starts. One with shared operands has no effect but its results, and takes
 * an operand for each result, then the shared ones, then the rest. Several with the same shared operands may
 * become one, in which the first and the last part have those of each member in turn. */
typedef union {
    struct {
        uint8_t members, shared_operands, rest[6];
    };
    uint64_t bits;
} IrJoining;

/* The immediate of a probe, a watch or a guard. */
typedef union {
    struct {
        uint32_t site; /* the tool's number for it */
        uint32_t size; /* of the access that is watched */
    };
    uint64_t bits;
} IrProbing;

/* ---- The table of operations ---- */

enum {
    IR_LANEWISE = 1 << 0,      /* a function of its operands alone */
    IR_COMMUTES = 1 << 1,      /* in its two operands */
    IR_FLOAT = 1 << 2,         /* reads its operands as floats */
    IR_IMMEDIATE = 1 << 3,     /* uses `immediate` */
    IR_NAMED = 1 << 4,         /* uses `name` */
    IR_SPACE = 1 << 5,         /* uses `space` */
    IR_ORDERS = 1 << 6,        /* uses `order` and `scope` */
    IR_TOUCHES = 1 << 7,       /* accesses memory at operand 0 */
    IR_READS = 1 << 8,         /* depends on where it stands: may be removed, but not moved or merged */
    IR_EFFECT = 1 << 9,        /* may not be removed either */
    IR_POLLS = 1 << 10,        /* a loop that holds it may be waiting for another thread */
    IR_WARP = 1 << 11,         /* waits for lanes */
    IR_BARRIER_LIKE = 1 << 12, /* waits for warps */
    IR_TERMINATOR = 1 << 13,
    IR_FOR_TOOL = 1 << 14,
    IR_ACCESS = IR_TOUCHES | IR_ORDERS,
    IR_PROBING = IR_FOR_TOOL | IR_IMMEDIATE | IR_NAMED | IR_EFFECT,
};

enum { IR_ANY = -1 };

typedef enum {
    IR_TYPING_NOTHING, /* gives no value */
    IR_TYPING_FREE,    /* the result's type is chosen when it is built */
    IR_TYPING_SAME,    /* operands and result have one type */
    IR_TYPING_COMPARE, /* operands have one type; gives b1 */
    IR_TYPING_CHOICE,  /* b1, then two of the result's type */
    IR_TYPING_WIDEN,
    IR_TYPING_NARROW,
    IR_TYPING_TUPLE, /* only `result` uses it; `type` is that of an access's elements, else void */
} IrTyping;

typedef enum {
    IR_MODIFIER_NONE,
    IR_MODIFIER_ROUNDING,
    IR_MODIFIER_RELATION,
    IR_MODIFIER_COMBINE,
    IR_MODIFIER_SPECIAL,
    IR_MODIFIER_MATH,
    IR_MODIFIER_YIELD,
    IR_MODIFIER_FAULT,
    IR_MODIFIER_SERVICE,
} IrModifierKind;

typedef struct {
    const char *text;
    int operand_count;
    IrTyping typing;
    IrModifierKind modifier;
    unsigned flags;
} IrOpInfo;
extern const IrOpInfo ir_ops[IR_OP_COUNT];

typedef struct {
    const char *name;
    unsigned operand_count;
    const char *accuracy;
} IrMathInfo;
extern const IrMathInfo ir_math_functions[IR_MATH_COUNT];

/* ---- Code ---- */

typedef struct IrValue IrValue;
typedef struct IrBlock IrBlock;
typedef LIST(IrBlock *) IrBlockList;
typedef struct IrFunction IrFunction;
typedef struct IrModule IrModule;

typedef struct {
    uint32_t ptx_line;
    uint32_t source;      /* 1 + an index into the module's sources, or 0 */
    uint32_t instruction; /* likewise, into its mnemonics */
} IrLocation;

/* An instruction, and the value that it gives. */
struct IrValue {
    IrOp op;
    IrType type;
    uint8_t modifier;
    uint8_t space, order, scope; /* IrSpace, IrOrder, IrScope */
    uint32_t id;                 /* below the function's value_count; passes index their tables by it */
    uint32_t operand_count, result_count;
    IrValue **operands;
    uint64_t immediate;
    const char *name; /* also of the variable whose address a slot or a constant is, for tools */
    IrLocation location;
    IrBlock *block;
    IrValue *previous, *next;
    IrValue *replacement; /* see ir_replace */
};

struct IrBlock {
    uint32_t id; /* its index in the function's blocks */
    IrFunction *function;
    IrValue *first, *last; /* phis come first, and the terminator last */
    uint32_t successor_count;
    IrBlock *successors[2]; /* the two of a branch differ */
    IrBlockList predecessors;
};

/* A piece of local memory that lives as long as one call of its function. */
typedef struct {
    uint32_t size, alignment;
    uint32_t overlay; /* unless 0: slots with the same number are never live together, and may share space */
    bool is_stack;    /* marks where the stack starts: after all other slots */
} IrSlot;

struct IrFunction {
    IrModule *module;
    const char *name;
    uint32_t index;     /* in the module's functions */
    IrBlockList blocks; /* the first is the entry, and has no predecessor */
    LIST(IrType) variables;
    LIST(IrSlot) slots;
    uint32_t value_count;
};

typedef struct {
    const char *file;
    uint32_t line, column;
    uint32_t inlined_at; /* as IrLocation's source */
} IrSource;

/* Such as "ld.global.f32". It lies in the front end's text, and does not end in NUL. */
typedef struct {
    const char *text;
    uint32_t length;
} IrMnemonic;

/* A variable in shared memory. */
typedef struct {
    const char *name;
    uint32_t address, size; /* a dynamic one has no size */
} IrSharedVariable;

/* An integer argument of a kernel, and the value that it has in some launches. It has no padding. */
typedef struct {
    uint16_t offset, size; /* in bytes; no size means no argument */
    uint32_t value;
} IrArgument;
enum { IR_MAX_ARGUMENTS = 8 };

/* How the threads of a warp are run. */
typedef enum {
    IR_LANES_SHAPED,  /* as vectors, and as scalars where their values have a shape */
    IR_LANES_VARYING, /* as vectors, wherever a value depends on the lane */
    IR_LANES_SINGLE,  /* one after the other, so that every value is a scalar; they must never wait */
} IrLanes;

/* One kernel, which is function 0, with all that it calls. */
struct IrModule {
    Arena arena;
    LIST(IrFunction *) functions;
    LIST(IrSource) sources;
    LIST(IrSharedVariable) shared_variables; /* for tools; a clone has none */
    LIST(IrMnemonic) mnemonics;              /* likewise: one for each instruction of the front end */
    uint32_t parameter_size;
    uint32_t shared_end;    /* where static shared memory ends and dynamic starts: IR_SHARED_START or more */
    uint32_t local_size;    /* bytes that each thread's slots take, once a pass has placed them */
    uint32_t block_size[3]; /* of the launches that it is compiled for; zeros before that is known */
    IrArgument arguments[IR_MAX_ARGUMENTS]; /* that those launches all have */
    uint32_t register_bytes;                /* of all the CPU's vector registers; 0 if that is not known */
    bool has_narrow_grid;                   /* their grids are at most ir_narrow_grid_limit blocks wide */
    bool may_flush;    /* no float operation needs subnormals, so the CPU may flush them all */
    uint8_t lanes;     /* an IrLanes */
    uint8_t narrowing; /* its warps have 32 >> narrowing lanes, which the program cannot tell */
    bool has_stack;    /* beyond those it needs a stack, for recursion or `alloca`; a pass sets it */
};

#define IR_EACH_BLOCK(block, function)                                                                       \
    for (IrBlock *block = ir_block_at(function, 0); block; (block) = ir_block_at(function, (block)->id + 1))
/* The body may remove the current value, and insert before it. */
#define IR_EACH_VALUE(value, block)                                                                          \
    for (IrValue *value = (block)->first, *value##_next; (value) && (value##_next = (value)->next, true);    \
         (value) = value##_next)
#define IR_EACH_VALUE_IN(value, function)                                                                    \
    IR_EACH_BLOCK (value##_block, function)                                                                  \
        IR_EACH_VALUE (value, value##_block)
#define IR_EACH_PHI(phi, block)                                                                              \
    for (IrValue *phi = (block)->first; (phi) && (phi)->op == IR_PHI; (phi) = (phi)->next)

static inline IrBlock *ir_block_at(const IrFunction *function, uint32_t index) {
    return index < function->blocks.count ? function->blocks.items[index] : NULL;
}

static inline bool ir_has(const IrValue *value, unsigned flags) {
    return (ir_ops[value->op].flags & flags) != 0;
}

static inline bool ir_divides(const IrValue *value) {
    return value->op >= IR_UDIV && value->op <= IR_SREM;
}

/* Whether operand 0 is an address in the value's space. */
static inline bool ir_takes_address(const IrValue *value) {
    return ir_has(value, IR_TOUCHES) || value->op == IR_WATCH || value->op == IR_GUARD;
}

static inline bool ir_is_constant(const IrValue *value, uint64_t bits) {
    return value->op == IR_CONSTANT && value->immediate == (bits & low_bits(ir_type_bits(value->type)));
}

static inline uint32_t ir_thread_count(const IrModule *module) {
    return module->block_size[0] * module->block_size[1] * module->block_size[2];
}

static inline uint32_t ir_lane_count(const IrModule *module) {
    return WARP_SIZE >> module->narrowing;
}

static inline uint32_t ir_warp_count(const IrModule *module) {
    return (ir_thread_count(module) + ir_lane_count(module) - 1) / ir_lane_count(module);
}

/* Up to this many blocks, a thread's index in the grid is far from wrapping as a signed 32-bit number. */
static inline uint32_t ir_narrow_grid_limit(uint32_t block_width) {
    return (UINT32_C(1) << 30) / block_width;
}

/* A value without operands that is the same wherever it stands. */
bool ir_is_source(const IrValue *value);
/* A float operation that does not round to nearest. */
bool ir_is_directed(const IrValue *value);
/* A lanewise operation that takes many instructions, or a call. */
bool ir_is_costly(const IrValue *value);
/* The first value of a block that is no phi. */
IrValue *ir_after_phis(const IrBlock *block);

/* The result of an integer operation on constant operands; false if the operation is not one. */
bool ir_fold(const IrValue *value, const uint64_t *operands, uint64_t *result);

/* The type and number of the elements of a load, store or atomic, and its size in bytes. */
IrType ir_access_type(const IrValue *access);
uint32_t ir_access_count(const IrValue *access);
uint32_t ir_access_size(const IrValue *access);

/* ---- Making and changing code (module.c) ---- */

IrModule *ir_module_create(void);
IrModule *ir_module_clone(const IrModule *module);
void ir_module_destroy(IrModule *module);
/* The function starts with an empty entry block. */
IrFunction *ir_add_function(IrModule *module, const char *name);
IrBlock *ir_add_block(IrFunction *function);
uint32_t ir_add_variable(IrFunction *function, IrType type);
uint32_t ir_add_slot(IrFunction *function, uint32_t size, uint32_t alignment);
/* Appends a copy of all blocks of `source` to `function`, and returns the copy of its entry. Variables, slots
 * and immediates are left as they are. */
IrBlock *ir_copy_blocks(IrFunction *function, const IrFunction *source);

void ir_remove(IrValue *value);
/* Moves a value before another, which may be in another block. */
void ir_move_before(IrValue *value, IrValue *before);
/* Removes `value`. Its users refer to it until ir_apply_replacements; ir_resolve looks through. */
void ir_replace(IrValue *value, IrValue *replacement);
IrValue *ir_resolve(IrValue *value);
void ir_apply_replacements(IrFunction *function);

/* Edges keep predecessors in step. Removing one drops its phi operands; who adds one appends them. */
void ir_add_edge(IrBlock *from, IrBlock *to);
void ir_remove_edge(IrBlock *from, IrBlock *to);
void ir_redirect_edge(IrBlock *from, IrBlock *old_target, IrBlock *new_target);
uint32_t ir_predecessor_index(const IrBlock *block, const IrBlock *predecessor);
void ir_append_operand(IrValue *value, IrValue *operand);
/* Puts a block that only jumps on an edge, and returns it. */
IrBlock *ir_split_edge(IrBlock *from, IrBlock *to);
/* Moves `value`, all after it and the successors to a new block. The old one is left without a terminator. */
IrBlock *ir_split_before(IrValue *value);

/* ---- Building (builder.c) ---- */

/* Inserts before `before`, or at the end of `block` if that is NULL. */
typedef struct {
    IrBlock *block;
    IrValue *before;
    IrLocation location;
} IrBuilder;

IrBuilder ir_before(IrValue *value);
/* Any operation. The caller then sets the modifier, immediate, space, order, scope and name that it uses. */
IrValue *ir_build(IrBuilder *builder, IrOp op, IrType type, uint32_t operand_count, IrValue *const *operands);
/* It has the same operands, and the same location. */
IrValue *ir_copy_value(IrBuilder *builder, const IrValue *value);
/* An operation without operands. */
IrValue *ir_leaf(IrBuilder *builder, IrOp op, IrType type, uint64_t immediate);
IrValue *ir_constant(IrBuilder *builder, IrType type, uint64_t bits);
/* The nearest f32 or f64. */
IrValue *ir_float_constant(IrBuilder *builder, IrType type, double number);
float ir_constant_as_float(const IrValue *constant);
IrValue *ir_special(IrBuilder *builder, IrSpecial special, uint32_t immediate);
/* These take the result's type from their operands. */
IrValue *ir_unary(IrBuilder *builder, IrOp op, IrValue *operand);
IrValue *ir_binary(IrBuilder *builder, IrOp op, IrValue *left, IrValue *right);
IrValue *ir_binary_constant(IrBuilder *builder, IrOp op, IrValue *left, uint64_t right);
IrValue *ir_ternary(IrBuilder *builder, IrOp op, IrValue *first, IrValue *second, IrValue *third);
IrValue *ir_not(IrBuilder *builder, IrValue *operand);
IrValue *ir_convert(IrBuilder *builder, IrOp op, IrType type, IrValue *operand);
/* Extends or truncates; a value of that type already is returned as it is. */
IrValue *ir_resize(IrBuilder *builder, IrValue *operand, IrType type, bool is_signed);
/* Sets the modifier of a value that was just built, and returns the value. */
IrValue *ir_with(IrValue *value, unsigned modifier);
IrValue *ir_get(IrBuilder *builder, uint32_t variable);
void ir_set(IrBuilder *builder, uint32_t variable, IrValue *value);
/* Weak accesses. A load is a tuple: take its elements with ir_result before building anything else. */
IrValue *ir_load(IrBuilder *builder, IrSpace space, IrValue *address, IrType type, uint32_t count);
IrValue *ir_store(IrBuilder *builder, IrSpace space, IrValue *address, uint32_t count,
                  IrValue *const *elements);
IrValue *ir_result(IrBuilder *builder, IrValue *tuple, uint32_t index, IrType type);
/* A probe, a watch or a guard. The caller sets the space of the last two. */
IrValue *ir_probe(IrBuilder *builder, IrOp op, const char *name, IrProbing probing, uint32_t operand_count,
                  IrValue *const *operands);
void ir_jump(IrBuilder *builder, IrBlock *target);
void ir_branch(IrBuilder *builder, IrValue *condition, IrBlock *if_true, IrBlock *if_false);

/* ---- Text and checks (print.c, parse.c, verify.c, hash.c) ---- */

void ir_print(FILE *stream, const IrModule *module);
/* Reads what ir_print writes; NULL on an error. */
IrModule *ir_parse(const char *text, Error *error);
bool ir_verify(const IrModule *module, Error *error);
/* Covers all of the module but its locations, its sources and the ids of its values. */
void ir_hash(const IrModule *module, uint64_t hash[2]);

#endif
