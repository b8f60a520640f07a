/* What `drywarp profile` and the profiler in the program's processes agree on.
 *
 * The command names a folder. There each process maps one file for each kernel that it launches and one for
 * its timeline, and adds to them as work ends. So they have a fixed size, nothing is left to do at exit, and
 * a crash loses only the work that was running. Both sides come from one build. */
#ifndef DRYWARP_TOOLS_PROFILE_RECORDS_H
#define DRYWARP_TOOLS_PROFILE_RECORDS_H

#include "device/model.h"
#include "jit/abi.h"
#include "tools/profile/rules.h"

#define PROFILE_VARIABLE "DRYWARP_PROFILE_RECORDS"
#define KERNEL_FILE_PREFIX "kernel-"
#define TIMELINE_FILE_PREFIX "timeline-"

/* ---- A kernel's code ---- */

/* Where a string starts in the kernel's text. 0 is the empty one. */
typedef uint32_t TextOffset;

/* A line of the user's source or, without a file, of the PTX. */
typedef struct {
    TextOffset file, ptx_text;
    uint32_t line;
} LineRecord;

/* What one pass of a warp through some code is worth. */
typedef enum {
    MEASURE_INSTRUCTIONS,
    MEASURE_BRANCHES, /* conditional ones */
    MEASURE_BARRIERS,
    MEASURE_SHUFFLES, /* and the other operations of a whole warp */
    MEASURE_TEXTURES,
    MEASURE_DIVISIONS, /* of integers */

    /* Operations of each active lane. A fused multiply-add is two. */
    MEASURE_INTEGER,
    MEASURE_F16,
    MEASURE_F32,
    MEASURE_F64,
    MEASURE_SPECIAL,
    MEASURE_MATRIX, /* its share of those of the tensor cores */

    /* Guesses about the machine code: its instructions, in all and for three of the pipelines, and how often
     * it waits for global memory, for shared memory, and for the result of an instruction. */
    MEASURE_SLOTS,
    MEASURE_F32_SLOTS,
    MEASURE_F64_SLOTS,
    MEASURE_SPECIAL_SLOTS,
    MEASURE_MATRIX_SLOTS, /* a lane's share of the operations in dense f16 that would take as long */
    MEASURE_GLOBAL_WAITS,
    MEASURE_SHARED_WAITS,
    MEASURE_RESULT_WAITS,
    MEASURE_COUNT
} Measure;

/* The instructions that one basic block has from one line. */
typedef struct {
    uint32_t block, line;
    uint32_t measures[MEASURE_COUNT];
} Stretch;

/* An instruction that accesses memory. A generic one has a site for each space. */
typedef struct {
    uint32_t line;
    uint8_t kind, size;
    uint8_t merged;      /* so many neighbouring loads, itself included, will likely be one; or 0 */
    uint8_t is_combined; /* an atomic that ptxas or the hardware lets a warp make once for each address */
    uint8_t is_looped;   /* an atomic that shared memory can only do as a loop */
    uint8_t skips_l1;
    uint16_t unused;
} SiteRecord;

typedef struct {
    uint32_t line_count, stretch_count, site_count, block_count, text_size;
    TextOffset symbol;
    TextOffset folder;   /* the process's current one, with a slash */
    TextOffset ptx_path; /* a copy of its PTX, for ptxas */
    uint32_t registers, knows_registers;
    uint32_t shared_size;
} CodeRecord;

/* ---- What its launches add up to ---- */

typedef struct {
    uint64_t figures[FIGURE_COUNT];
} SiteCounts;

enum { EXAMPLE_SHIFT = 6 };

/* The first of a site's dearest requests. */
typedef struct {
    uint32_t score; /* its units, shifted up by EXAMPLE_SHIFT, and its lanes */
    uint32_t block_width;
    uint64_t block;
    Request request; /* its addresses count from the lowest line of global memory, or from their window */
} Example;

/* The cache model's estimates, and what else the time model needs that belongs to no site. */
typedef enum {
    TRAFFIC_L2_READ_LINES,
    TRAFFIC_L2_READ_SECTORS,
    TRAFFIC_DRAM_READ_LINES,
    TRAFFIC_DRAM_READ, /* in bytes, like the next three */
    TRAFFIC_DRAM_WRITTEN,
    TRAFFIC_DIRTY,        /* still to be written when the kernel ends */
    TRAFFIC_LOADED,       /* the different bytes that were loaded */
    TRAFFIC_BULK_WRITTEN, /* sectors that bulk copies write */
    TRAFFIC_BULK_BYTES,   /* that they move, which is no estimate */
    TRAFFIC_BULK_WAITS,   /* of warps for them, at the least */
    TRAFFIC_HOTTEST,      /* atomic updates of the line that has the most */
    TRAFFIC_BLOCKS,
    TRAFFIC_WARPS,
    TRAFFIC_COUNT
} TrafficFigure;

typedef struct {
    uint64_t figures[TRAFFIC_COUNT];
} Traffic;

/* Launches with one kind of block. */
typedef struct {
    uint32_t block_size[3], dynamic_shared_size, shared_percentage;
    uint32_t grid_size[3]; /* the largest */
    uint64_t launches, nanoseconds;
} Shape;

enum { MAX_SHAPES = 16, PICOSECONDS = 1000 /* in a nanosecond */ };

static inline uint32_t shape_threads(const Shape *shape) {
    return shape->block_size[0] * shape->block_size[1] * shape->block_size[2];
}

static inline uint32_t shape_warps(const Shape *shape) {
    return (shape_threads(shape) + WARP_SIZE - 1) / WARP_SIZE;
}

static inline uint64_t shape_blocks(const Shape *shape) {
    return (uint64_t)shape->grid_size[0] * shape->grid_size[1] * shape->grid_size[2];
}

/* What can hold a kernel up. */
typedef enum {
    PART_ISSUE,
    PART_F32,
    PART_F64,
    PART_MATRIX,
    PART_SPECIAL,
    PART_L1,
    PART_CONSTANT,
    PART_L2,
    PART_ATOMICS,
    PART_DRAM,
    PART_BLOCKS,
    PART_LATENCY,
    PART_COUNT
} Part;

/* The head of a kernel's file. The arrays of a KernelView follow, in its order. */
typedef struct {
    uint64_t id; /* a hash of all that describes its code */
    CodeRecord code;
    uint64_t launches, nanoseconds;
    uint64_t part_picoseconds[PART_COUNT];
    Traffic traffic;
    Shape shapes[MAX_SHAPES]; /* further ones are only counted above */
} KernelRecord;

typedef struct {
    JitCount *blocks;
    SiteCounts *sites;
    Traffic *traffic;
} Counts;

typedef struct {
    KernelRecord *record;
    Counts counts;
    Example *examples;
    LineRecord *lines;
    Stretch *stretches;
    SiteRecord *sites;
    char *text;
} KernelView;

size_t kernel_file_size(const CodeRecord *code);
KernelView view_kernel(KernelRecord *record);
void add_counts(const CodeRecord *code, Counts sum, Counts more);
/* Keeps the dearer of each two, or else the one that it has. */
void keep_examples(const CodeRecord *code, Example *kept, const Example *more);
void add_shape(KernelRecord *record, const Shape *shape);

/* ---- The timeline ---- */

typedef enum {
    TRANSFER_TO_DEVICE,
    TRANSFER_TO_HOST,
    TRANSFER_ON_DEVICE,
    TRANSFER_ON_HOST,
    TRANSFER_FILL,
    TRANSFER_KIND_COUNT
} TransferKind;

typedef struct {
    uint64_t count, bytes, nanoseconds;
} Transfers;

typedef enum {
    MOMENT_KERNEL,       /* `subject` is the record's id */
    MOMENT_CALL,         /* `subject` is the index of its CallRecord */
    MOMENT_TRANSFER,     /* `subject` counts bytes */
    MOMENT_RECORD,       /* of the event `subject` */
    MOMENT_AWAIT_EVENT,  /* the stream waits for it */
    MOMENT_AWAIT_STREAM, /* or for the stream `subject` */
    MOMENT_AWAIT_DEVICE, /* or for all work */
} MomentKind;

/* The legacy stream and the blocking ones wait for each other. */
typedef enum { STREAM_FREE, STREAM_BLOCKING, STREAM_LEGACY } StreamManner;

/* The stream of a moment in which the host waits. */
#define HOST_STREAM UINT64_MAX

/* One thing that the program has asked for. */
typedef struct {
    uint8_t kind, device;
    uint8_t transfer, is_pageable;
    uint8_t is_awaited; /* the host goes on only after it */
    uint8_t manner;     /* a StreamManner */
    uint16_t share;     /* of the card's resident blocks that a kernel takes, out of WHOLE_SHARE */
    uint64_t stream, subject;
    uint64_t nanoseconds;
    uint64_t thread; /* that asked, if that has ever begun a range */
} Moment;

enum { MAX_MOMENTS = 20000, WHOLE_SHARE = 1000 };

/* ---- Libraries' calls ---- */

typedef enum {
    CALL_COUNT,
    CALL_OPERATIONS,
    CALL_READ_BYTES,
    CALL_WRITTEN_BYTES,
    CALL_COMPUTE_NANOSECONDS, /* at the peak of its unit, and the next at that of DRAM */
    CALL_MEMORY_NANOSECONDS,
    CALL_NANOSECONDS, /* the longer of the two, for each call */
    CALL_FIGURE_COUNT
} CallFigure;

/* The calls of one function with the same sizes. */
typedef struct {
    struct {
        char name[56];
        uint64_t sizes[4];
        uint32_t unit;
        uint32_t is_rest; /* it stands for all sizes that there was no room for */
    } key;
    uint64_t figures[CALL_FIGURE_COUNT];
} CallRecord;

/* The last ones are kept for the rest of each function's sizes. */
enum { MAX_CALLS = 1280, MAX_SIZED_CALLS = 1024 };

/* ---- Ranges and marks ---- */

typedef enum { RANGE_PUSHED, RANGE_STARTED, RANGE_MARK, RANGE_KIND_COUNT } RangeKind;

/* All but the first count the work that was submitted inside a range, at any depth. */
typedef enum {
    RANGE_VISITS,
    RANGE_LAUNCHES,
    RANGE_TRANSFERS,
    RANGE_BYTES,
    RANGE_CALLS,
    RANGE_NANOSECONDS,
    RANGE_CALL_NANOSECONDS, /* the calls' part of them */
    RANGE_FIGURE_COUNT
} RangeFigure;

/* The ranges with one name inside one parent, which comes before them. Number 0 is the root. */
typedef struct {
    uint16_t parent, kind;
    uint32_t child_count;
    TextOffset domain, name;
    uint64_t figures[RANGE_FIGURE_COUNT];
} RangeRecord;

/* One time that a range was open. */
typedef struct {
    uint16_t range;
    uint16_t first_moment, end_moment; /* the second is MAX_MOMENTS until it ends */
    uint16_t unused;
    uint32_t thread; /* 0 if the work of all threads counts */
} Visit;

enum { MAX_RANGES = 4096, MAX_VISITS = 20000, MAX_NAMED_STREAMS = 256, MAX_NAMES_SIZE = 1 << 18 };

typedef struct {
    uint64_t omitted_count, omitted_visits; /* ranges that count nowhere, and those that have no Visit */
    uint64_t stray_ends;
    uint32_t count, visit_count, stream_count, text_size;
    RangeRecord items[MAX_RANGES];
    Visit visits[MAX_VISITS];
    struct {
        uint64_t id, name;
    } streams[MAX_NAMED_STREAMS];
    char text[MAX_NAMES_SIZE];
} RangesRecord;

/* ---- A process ---- */

typedef struct {
    char device[32];                             /* the model's key; empty until a device is used */
    Transfers transfers[TRANSFER_KIND_COUNT][2]; /* pinned, then pageable */
    uint64_t omitted_count;                      /* of work past the last moment */
    uint32_t moment_count;
    Moment moments[MAX_MOMENTS];
    uint32_t call_count;
    CallRecord calls[MAX_CALLS];
    RangesRecord ranges;
} TimelineRecord;

#endif
