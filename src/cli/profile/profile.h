/* drywarp profile: the command's side. It reads the records of the program's processes, works out what they
 * mean, and shows and saves that. All lives in the command's arena. */
#ifndef DRYWARP_CLI_PROFILE_H
#define DRYWARP_CLI_PROFILE_H

#include "cli/results.h"
#include "tools/profile/timing.h"

enum { PROFILE_FORMAT_VERSION = 1 };

/* The counts of a line, or of a whole kernel. */
typedef struct {
    uint64_t measures[MEASURE_COUNT]; /* operations count lanes, and the others warps */
    uint64_t lane_instructions, splits;
    uint64_t merged_requests, combined_requests; /* of which ptxas will likely make fewer */
    SiteCounts accesses[ACCESS_KIND_COUNT];
} Totals;

typedef struct {
    const char *file; /* as the user knows it; NULL for a line of the PTX */
    const char *path; /* where it can be read */
    uint32_t number;
    const char *text; /* empty if it cannot be read */
    Totals totals;
    uint32_t dearest[ACCESS_KIND_COUNT]; /* of its sites of each kind that has requests */
    double share;                        /* of the kernel's estimated time */
} Line;

typedef enum { REGISTERS_ESTIMATED, REGISTERS_FROM_METADATA, REGISTERS_FROM_PTXAS } RegisterSource;

typedef struct {
    KernelView view;
    const char *name, *signature;
    Totals totals;
    Line *lines;          /* by the record's numbers */
    LIST(Line *) visited; /* those that ran, by file and number */
    const Shape *shape;   /* that takes the most time */
    uint32_t registers;
    RegisterSource register_source;
    Effort effort;
} KernelProfile;

typedef struct {
    const char *kind;
    const KernelProfile *kernel;
    const Line *line; /* NULL if it is about the whole launch */
    const char *title, *size, *cure;
    double share; /* of the kernel's time that the cure may save */
    double nanoseconds;
    bool is_on_full_card; /* so the share is that of a larger grid */
} Advice;

/* The ranges with one name inside one parent, of all processes. */
typedef struct Range {
    const char *domain, *name; /* the first is empty for the default one */
    RangeKind kind;
    uint32_t level; /* 1 for the outermost */
    uint64_t figures[RANGE_FIGURE_COUNT];
    LIST(struct Range *) children; /* in the order of their first use */
} Range;

/* A range on the timeline: from the start of the first work that was submitted in it to the end of the last.
 */
typedef struct {
    const Range *range;
    uint32_t process, row; /* those of one row do not overlap */
    uint64_t start, end;
} RangeSpan;

/* A kernel, a library's call or a transfer on the timeline. */
typedef struct {
    uint32_t process, device,
        stream;                  /* the first and the last count from 0, in the order of their first use */
    const KernelProfile *kernel; /* or NULL, like the next two */
    const CallRecord *call;
    const char *stream_name; /* that the program has given */
    const Moment *moment;
    uint64_t start;
} Span;

typedef struct {
    Context *context;
    const char *program;
    DeviceModel model;
    Speeds speeds;
    LIST(KernelProfile *) kernels; /* the slowest first */
    Map kernels_by_id, sources;
    Transfers transfers[TRANSFER_KIND_COUNT][2];
    LIST(Span) spans;
    uint64_t omitted_spans;
    LIST(CallRecord *) calls; /* the slowest first */
    Range root;
    LIST(const Range *) ranges; /* each before its children */
    Map calls_by_key, ranges_by_key;
    LIST(RangeSpan) range_spans;
    uint64_t omitted_ranges, stray_ends;
    bool has_used_model;
    uint32_t process_count;
    LIST(Advice) advice; /* the dearest first */
} Profile;

/* ---- Reading the records: collect.c, totals.c, assembler.c, schedule.c, ranges.c ---- */

bool collect_profile(Profile *profile, const char *workspace);
/* Fills in all of a kernel but its view. */
void total_kernel(Profile *profile, KernelProfile *kernel);
Words source_lines(Profile *profile, const char *path);
/* Asks ptxas, if there is one, for the registers that are only estimated. */
void ask_for_registers(Profile *profile, const char *workspace);
typedef struct {
    uint64_t start, end;
    uint64_t reached; /* the end of the work or the wait that came last before this moment */
    bool has_span;
} MomentTimes;

/* Gives the times of each moment, and of one more at the end. */
const MomentTimes *schedule_moments(Profile *profile, const TimelineRecord *timeline);
void add_ranges(Profile *profile, const TimelineRecord *timeline, const MomentTimes *times);
/* Fills in the profile's list, with what is below that range. */
void list_ranges(Profile *profile, const Range *parent);

static inline uint64_t access_figure(const Totals *totals, AccessKind kind, Figure figure) {
    return totals->accesses[kind].figures[figure];
}

typedef struct {
    uint64_t float_operations, bytes;
    double intensity; /* operations for each byte of DRAM traffic */
    double peak;      /* operations in a nanosecond, for the kernel's mix of types */
    Part roof;        /* the throughput that the kernel would reach first on a full card */
    bool is_compute_bound;
} Roofline;

Roofline roofline_of(const Profile *profile, const KernelProfile *kernel);
/* The bytes that global and local accesses ask of L1, and that L1 asks of L2. */
uint64_t l1_bytes(const KernelProfile *kernel);
uint64_t l2_bytes(const KernelProfile *kernel);

/* ---- Occupancy: occupancy.c ---- */

typedef struct {
    BlockNeeds needs;
    Residency residency;
    uint32_t warps, max_warps;
} Occupancy;

Occupancy occupancy_of(const DeviceModel *model, BlockNeeds needs);
Occupancy kernel_occupancy_with(const Profile *profile, const KernelProfile *kernel, const Shape *shape);
/* The most registers or shared bytes with which more blocks would fit; -1 if there is no such number. */
int64_t next_occupancy_step(const DeviceModel *model, BlockNeeds needs, Resource resource);

/* ---- Words: words.c, patterns.c ---- */

/* How the reports call things: `key` in JSON, and `text` for people. */
typedef struct {
    const char *key, *text;
} Name;

extern const Name access_names[ACCESS_KIND_COUNT], part_names[PART_COUNT], resource_names[RESOURCE_COUNT],
    transfer_names[TRANSFER_KIND_COUNT], register_source_names[3], unit_names[UNIT_COUNT];

/* "1,024", "3.2 MB", "12.5 us". */
const char *count_text(Arena *arena, uint64_t count);
const char *bytes_text(Arena *arena, uint64_t bytes);
const char *time_text(Arena *arena, double nanoseconds);
/* "1 launch", "2,000 launches"; a NULL plural adds an s. */
const char *counted(Arena *arena, uint64_t count, const char *one, const char *many);
/* "32x8". */
const char *extent_text(Arena *arena, const uint32_t size[3]);
/* "sum.cu:12", or "line 40 of its PTX". */
const char *line_name(Arena *arena, const Line *line);
/* "cublasSgemm 64x64x32". */
const char *call_name(Arena *arena, const CallRecord *call);
bool is_compute_bound(const CallRecord *call);
/* "CCCL: cub::DeviceScan". */
const char *range_name(Arena *arena, const Range *range);
const char *range_row_name(Arena *arena, const Profile *profile, const RangeSpan *span);
/* What the ranges leave out. */
Words range_notes(Arena *arena, const Profile *profile);
const char *span_name(Arena *arena, const Span *span);
const char *stream_name(Arena *arena, const Profile *profile, const Span *span);
/* Where the hardware will differ from the counts, and what they leave out. */
Words kernel_notes(Arena *arena, const KernelProfile *kernel);

/* Lanes make rows: the whole warp, or a power of two. */
typedef struct {
    bool is_regular;
    uint32_t row_lanes;
    int64_t stride, row_stride;
} Pattern;

Pattern find_pattern(const Example *example);
/* For the dearest request of that kind that the line has made. */
const char *describe_pattern(Arena *arena, const KernelProfile *kernel, const Line *line, AccessKind kind);

/* ---- advice.c ---- */

void find_advice(Profile *profile);

/* ---- Results: terminal.c, document.c, html.c, trace.c, baseline.c ---- */

void show_profile(const Profile *profile);
json_t *profile_document(const Profile *profile);
void write_profile_json(Profile *profile, FILE *file);
void write_profile_html(Profile *profile, FILE *file);
void write_profile_trace(Profile *profile, FILE *file);

/* The counts of an earlier profile; NULL on an error. */
json_t *read_baseline(Context *context, const char *path);
/* Reports what has changed, and says whether no count has grown by more than the percentage. */
bool meets_baseline(const Profile *profile, json_t *baseline, const char *path, double tolerance);

#endif
