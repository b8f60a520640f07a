/* What the parts of the profiler know of each other. */
#ifndef DRYWARP_TOOLS_PROFILE_INTERNAL_H
#define DRYWARP_TOOLS_PROFILE_INTERNAL_H

#include "device/hooks.h"
#include "tools/profile/caches.h"
#include "tools/tools.h"

/* ---- Files (profile.c) ---- */

/* Maps a new file that starts with these bytes, and has zeros up to its size. If the folder is gone or full
 * that is reported, and the memory belongs to no file. */
void *map_record(const char *prefix, const void *start, size_t length, size_t size);
/* The path of a file with this text, which is written once. Empty if it cannot be. */
const char *save_ptx(Arena *arena, PtxText text);
bool is_profiled(const char *symbol, const char *name);

/* ---- Kernels (instrument.c, instructions.c, registers.c, merges.c) ---- */

/* A Kernel's note. Equal code shares one, which lasts for ever. */
typedef struct {
    KernelView view; /* on the heap until its first launch, and then in its file */
    bool is_launched;
} ProfiledKernel;

/* The sites of a generic access, from the one that its watch names. */
enum { GENERIC_GLOBAL, GENERIC_SHARED, GENERIC_LOCAL, GENERIC_SITES };

/* Gives the ProfiledKernel, or NULL if the kernel is not chosen. */
void *profile_instrument(IrModule *module, const PtxKernel *declaration);

/* Empty for a value that a pass has made. */
static inline IrMnemonic mnemonic_of(const IrModule *module, const IrValue *value) {
    uint32_t instruction = value->location.instruction;
    return instruction ? module->mnemonics.items[instruction - 1] : (IrMnemonic){""};
}

/* Whether one of the words, which bars separate, is the opcode or a modifier of the mnemonic. */
bool mnemonic_has(IrMnemonic mnemonic, const char *words);
void measure_instruction(IrMnemonic mnemonic, uint32_t measures[MEASURE_COUNT]);
/* For a function of math.def, whose code we do not see. */
void measure_math(IrType type, uint32_t measures[MEASURE_COUNT]);
void measure_collective(const IrValue *call, uint32_t measures[MEASURE_COUNT]);

/* In the order of their measures. */
typedef enum { WAIT_GLOBAL, WAIT_SHARED, WAIT_RESULT, WAIT_KIND_COUNT } WaitKind;

typedef struct {
    uint32_t counts[WAIT_KIND_COUNT];
} Waits;

/* For each block, before SSA form. */
const Waits *find_waits(Arena *arena, const IrFunction *function);

/* These two take SSA form. */
uint32_t estimate_registers(const IrFunction *function, const PtxKernel *declaration);
/* For each value of the function: how many shared loads ptxas will likely make one of, or 0. */
uint8_t *find_merged_loads(Arena *arena, const IrFunction *function);

/* ---- Ranges (ranges.c). All but the hook need the timeline's lock. ---- */

/* The ranges that some work counts for. */
typedef struct {
    uint32_t thread, count;
    uint16_t *ranges; /* for free() */
} Scope;

int64_t note_annotation(const Annotation *annotation);
/* That of the calling thread or, for work that other work has started, a copy of that one's. */
Scope scope_create(const Scope *inherited);
void scope_charge(RangesRecord *record, const Scope *scope, const uint64_t figures[RANGE_FIGURE_COUNT]);
/* In the child of a fork, which starts a record of its own. */
void ranges_forget(void);

/* ---- Libraries' calls (calls.c) ---- */

typedef struct {
    CallRecord *record; /* NULL if the work is no call */
    uint64_t operations, read_bytes, written_bytes;
} ProfiledCall;

/* These two need the timeline's lock. The first gives NULL if there is no room. */
CallRecord *find_call(TimelineRecord *timeline, const Routine *routine);
/* Gives the call's roofline bound. */
uint64_t record_call(const ProfiledCall *call, const Speeds *speeds);
void note_operand(void *note, const Operand *operand, bool is_reached);

/* ---- Launches (launches.c, watch.c) ---- */

/* Atomics on lines whose numbers are equal modulo this count as contending. */
enum { HEAT_SLOTS = 1021 };

/* The bases of a pattern's groups of lanes, from an origin. */
typedef struct {
    uint64_t of[4];
} Bases;

enum { STREAK_PIECES = 4 };

/* A site's latest request, and how often it has been repeated since. */
typedef struct {
    const JitPattern *pattern; /* NULL if it cannot be repeated so simply */
    uint32_t mask;
    uint8_t step, piece_count;
    uint16_t misses; /* a site whose requests keep changing only rarely begins a streak */
    uint64_t length;
    Bases bases;
    Piece pieces[STREAK_PIECES];
    Price price;
} Streak;

void end_streak(Streak *streak, SiteCounts *counts);

/* What one resident block's place adds to a launch. */
typedef struct Tally {
    struct Tally *next;
    const JitBlock *owner;
    Traffic traffic;
    Counts counts;
    Example *examples;
    Streak *streaks;
    Touches touches;
    uint64_t *heat;       /* HEAT_SLOTS of them, from the first atomic on */
    uint64_t noted_slots; /* of the blocks that have finished */
} Tally;

/* A launch's note. A library's call has one without a kernel, as has work that is not profiled but may start
 * more. */
typedef struct {
    uint64_t number; /* never used again */
    ProfiledKernel *kernel;
    Shape shape;
    Speeds speeds;
    Spread spread;
    CachePlan plan;
    uint64_t *block_slots; /* the machine instructions of each block, or NULL */
    Context *context;
    uint64_t stream;
    Moment *moment; /* or NULL */
    Tally *_Atomic tallies;
    bool is_launch, has_started;
    Scope scope;
    ProfiledCall call;
} ProfiledLaunch;

/* The caller has reset the floating-point state, and filled in the moment. */
void launch_begin(ProfiledLaunch *launch, const Launch *request);
Tally *launch_tally(ProfiledLaunch *launch, const JitBlock *block);
/* Gives its estimated time. */
uint64_t launch_end(ProfiledLaunch *launch);

/* balance.c: the first may allocate `block_slots`, and the second is for a block that has finished. */
void balance_begin(ProfiledLaunch *launch);
void balance_note_block(ProfiledLaunch *launch, Tally *tally, uint64_t index);
Spread balanced_spread(const ProfiledLaunch *launch);

#define GLOBAL_WATCHER_NAME "profile_global_access"
#define NEAR_WATCHER_NAME "profile_near_access"
#define GENERIC_WATCHER_NAME "profile_generic_access"
void watch_install(void);

/* ---- Streams (timeline.c) ---- */

void timeline_install(void);
/* The record is made at the first call. */
TimelineRecord *timeline_lock(void);
void timeline_unlock(void);

#endif
