/* What the checker knows beyond any one block: the program's memory, and the order of its work.
 *
 * `checker_lock` guards all of it. It is the innermost lock of the process, so nothing that holds it calls
 * the device. Functions need it held unless they are hooks, or say otherwise. Running blocks read an object's
 * shadows and the history without it: their launch holds the object, and each entry is a single word. */
#ifndef DRYWARP_TOOLS_CHECK_HOST_H
#define DRYWARP_TOOLS_CHECK_HOST_H

#include "device/hooks.h"
#include "tools/check/clock.h"
#include "tools/check/host/marks.h"
#include "tools/check/sites.h"
#include "tools/check/text.h"

#include <sys/queue.h>

void checker_lock(void);
void checker_unlock(void);

/* ---- Work and its order (order.c) ---- */

/* An agent is a stream or the host; blocks, warps and threads have numbers below these. */
#define HOST_AGENT (UINT64_C(1) << 62)

typedef struct {
    uint64_t agent, time;
} Moment;

typedef enum { ROLE_OTHER, ROLE_KERNEL, ROLE_COPY, ROLE_FILL, ROLE_ROUTINE, ROLE_HOST } Role;

/* As much of a task as is remembered when it has gone. */
typedef struct {
    Role role;
    Moment moment;         /* all that a kernel starts shares it */
    uint64_t loose_parent; /* the number of the launch that started it in no stream, or 0 */
    uint64_t stream;       /* its id; 0 for the legacy stream */
    const HostStack *stack;
    const char *function; /* of a routine */
} Actor;

typedef struct Object Object;

/* One work of a stream, or one access by the host. It is the note of the device's work. */
typedef struct {
    Actor actor;
    Clock *before; /* the moments that it follows */
    Operation operation;
    const CheckedKernel *kernel;
    uint64_t number;          /* of a launch, once it has started */
    Serial horizon;           /* it follows all accesses before that */
    uint64_t first_unordered; /* and all launches before the one with that number */
    _Atomic bool meets_host;  /* it signals to the host, or waits for it, in a way that we cannot follow */
    bool has_started;
    _Atomic bool is_counted_busy, has_fault_report;
    Arena arena;
    LIST(Object *) held;
} Task;

void order_install(void);
/* Needs no lock. */
bool actor_precedes(const Actor *actor, const Task *task);
/* All that a work would follow if it entered the stream now. The caller owns it. */
Clock *order_of_next_work(const Stream *stream);
/* A moment in the stream, behind all that it holds. */
Moment order_mark(const Stream *stream);
/* The host's next access. The caller releases its clock. */
Task order_host_access(void);
bool host_has_seen(Moment moment);
void order_meet_host(Task *task);
/* "a copy in stream 3". Needs no lock. */
Text actor_text(const Actor *actor);

/* ---- The launches and blocks that records refer to (history.c) ---- */

enum { CHUNK_SERIALS = 32, CHUNKS_PER_DRAW = 16 };

typedef struct {
    _Atomic uint64_t number;
    Actor actor;
    const CheckedKernel *kernel;
    uint32_t grid_size[3], block_size[3];
    Serial first_serial;
} PastLaunch;

/* The block that has used a serial. */
typedef struct {
    const PastLaunch *launch; /* NULL if it is forgotten: then nothing races with it */
    uint64_t index;           /* in the grid */
    Serial identity;          /* its first serial */
} Owner;

/* Changes when serials start again from the beginning. Nothing runs then. */
extern uint32_t history_era;

void history_start(void);
/* Gives a task its horizon, and a launch its number. */
void history_enter(Task *task);
void history_leave(const Task *task);
/* Nothing that has been done so far races with what starts from now on. */
void history_forget(void);
/* These need no lock. The first gives the start of CHUNKS_PER_DRAW chunks. */
Serial history_draw(void);
Serial history_latest(void);
void history_assign(Serial chunk, const Task *task, uint64_t index, Serial identity);
Owner history_owner(Serial serial);
/* NULL if it is forgotten. */
const PastLaunch *history_launch(uint64_t number);

/* ---- Objects (objects.c) ---- */

enum { MAX_USERS = 8 };

/* The rows of a copy, a fill or an operand in one object, or a byte that the host has touched. */
typedef struct {
    Actor actor;
    Place place;
    Extent extent;
    uint64_t end, sequence;
    bool writes;
} Span;

typedef struct {
    Actor actor;
    const Site *site; /* of a kernel */
} User;

/* Where an object was allocated or freed: on the host or in a kernel. */
typedef struct {
    const HostStack *stack;
    const Site *site;
} Deed;

/* An allocation, a variable, or what a kernel got from malloc. A freed one is kept until it is in the way. */
struct Object {
    Allocation allocation;
    const char *name;
    Deed made, freed;
    Object *heap; /* that holds it and has its shadows, if it came from malloc */
    bool is_heap, is_freed;
    bool is_listed; /* it can still be found */
    Moment birth;   /* of stream-ordered memory; no agent otherwise */
    Clock *death;   /* all that may still use it, if it has been freed in a stream */
    User users[MAX_USERS];
    uint32_t references, holder_count;
    const Task *last_holder;
    TAILQ_ENTRY(Object) link;

    /* The shadows, once it is used. */
    _Atomic uint64_t *written;              /* a bit for each byte */
    _Atomic bool is_written;                /* then the bits are not looked at */
    _Atomic uint64_t written_prefix;        /* so many bytes are known to be written */
    bool is_exposed;                        /* with the host or another process, whose writes we do not see */
    uint64_t writer_blocks, writer_threads; /* in the grid and each block of the last launch that wrote it */
    const Task *first_user;                 /* of managed memory, until that has ended */
    Record *planes[PLANE_COUNT];
    _Atomic Serial latest_access, latest_write; /* no record is later than this serial */
    Mark *marks[PLANE_COUNT];                   /* of a large one */
    _Atomic uint64_t latest_marker;             /* the number of a launch */
    Span *spans;
    uint32_t span_count;
    int protection; /* of the host's pages, at most: see pages.c */
    bool is_sealed;
};

/* Rises whenever a range that a block has been given may no longer hold. */
extern _Atomic uint64_t objects_generation;

void objects_install(void);
/* The object that holds an address, or NULL. It may have been freed. */
Object *object_at(uint64_t address);
/* Among a heap's blocks if `heap` is set. NULL if all are far away. */
Object *object_nearest(uint64_t address, const Object *heap);
Object *object_in_heap(uint64_t address);
void object_add_to_heap(Object *heap, uint64_t address, uint64_t size, const Site *site);
void object_free(Object *object, Deed deed);
/* Keeps the object and gives it shadows, until the task ends. */
void object_hold(Object *object, Task *task, const Site *site);
void objects_let_go(Task *task);
void object_release(Object *object);
void objects_visit(void (*visit)(Object *object, const void *data), const void *data);

static inline uint64_t object_end(const Object *object) {
    return object->allocation.address + object->allocation.size;
}

static inline bool object_is_for_host(const Object *object) {
    return object->allocation.kind == MEMORY_PINNED || object->allocation.kind == MEMORY_MANAGED;
}

static inline size_t marks_per_plane(const Object *object) {
    uint64_t size = object->allocation.size;
    return tracking.races && size >= LEAST_MARKED_SIZE ? align_up(size, MARK_BYTES) / MARK_BYTES : 0;
}

/* ---- Shadows (shadows.c): only the first three need the lock ---- */

void shadows_create(Object *object, const Task *user);
void shadows_destroy(Object *object);
/* Notices that an object has been written all over. Nothing may be using it. */
void written_update(Object *object);
void shadows_forget_accesses(Object *object, uint64_t offset, uint64_t size);
void written_set(Object *object, uint64_t offset, uint64_t size, bool is_written);
/* Whether all these bytes are in that state. */
bool written_is(const Object *object, uint64_t offset, uint64_t size, bool is_written);
/* A bit for each of up to 64 bytes that nothing wrote. */
uint64_t unwritten_bytes(const Object *object, uint64_t offset, unsigned size);

/* ---- Lifetimes, and reports about objects (lifetimes.c) ---- */

/* An access that is being judged. */
typedef struct {
    const char *what; /* "read of 4 bytes" */
    Witness witness;
    const void *identity; /* for folding */
    uint64_t address, size;
} Attempt;

/* "a device allocation of 400 bytes". */
Text object_text(const Object *object);
/* "at offset 8 of" the same. */
Text object_place_text(const Object *object, uint64_t address, uint64_t size);
/* Adds where it was allocated and freed. */
void finding_add_object(Finding *finding, const Object *object);
void finding_add(Finding *finding, Witness witness);
/* The object may be NULL. */
void report_outside(const Attempt *attempt, const Object *object, const char *hint);
bool object_lives_for(const Object *object, const Task *task);
void report_dead(const Attempt *attempt, const Object *object);
void report_late_users(const Object *object);
/* For a free that has no live object at that address; the object is the one there, or NULL. */
void report_bad_free(Deed deed, const Object *object);
/* Of one context, or of all. */
void report_leaks(const Context *context);

/* ---- Reports of races (race_reports.c): no lock is needed ---- */

/* One of the two accesses. */
typedef struct {
    const Actor *actor;
    const Site *site; /* of a kernel's; it may be unknown */
    bool writes;
    const uint32_t *grid_size, *block_size;
    uint64_t block;
    uint32_t thread;
} Racer;

typedef enum {
    RACE_OF_LANES = VARIETY_RACE_OF_LANES,
    RACE_OF_WARPS = VARIETY_RACE_OF_WARPS,
    RACE_OF_BLOCKS = VARIETY_RACE_OF_BLOCKS,
    RACE_OF_UNFENCED_WRITER,
    RACE_OF_UNFENCED_READER,
    RACE_OF_NARROW_FENCE,
    RACE_OF_NARROW_SCOPE,
    RACE_OF_LOCKSTEP,
    RACE_OF_LATE_COPY,
    RACE_OF_LATE_READ,
    RACE_OF_PROXIES,
    RACE_OF_STREAMS,
    RACE_OF_HOST,
    RACE_OF_OVERLAP,
    RACE_OF_EQUAL_WRITES,
} RaceCause;

Racer racer_of_record(Record record, Owner owner);
RaceCause race_cause_between(const Actor *first, const Actor *second);
/* Counts it, and says whether race_describe is due. */
bool race_count(const Racer *earlier, const Racer *later, RaceCause cause);
/* The object is NULL in shared memory. */
void race_describe(const Racer *earlier, const Racer *later, RaceCause cause, const char *where,
                   const Object *object);
void race_report(const Racer *earlier, const Racer *later, RaceCause cause, const Object *object,
                 uint64_t address);

/* ---- Marks (marks.c): only the first needs the lock ---- */

/* It holds as long as nothing writes the object. */
Marker marks_admit(Object *object, const Task *task, const Site *site, const JitBlock *jit);
/* Reports a marked read that a write of these offsets races with, and says whether there is one. */
bool marks_check(const Object *object, const Task *task, const Racer *writer, uint64_t start, uint64_t end);

static inline bool marks_may_race(const Object *object, const Task *task) {
    return object->latest_marker >= task->first_unordered;
}

/* ---- Copies, fills, routines and the host's accesses (transfers.c, routines.c, spans.c, pages.c) ---- */

void transfers_install(void);
void transfer_start(Task *task);
void transfer_submit(Task *task);

void routines_install(void);
void routine_submit(Task *task);
/* The function's name as users write it. Needs no lock. */
Text routine_text(const char *function);

Span span_make(const Actor *actor, Place place, Extent extent, bool writes);
uint64_t span_row(const Span *span, uint64_t row);

static inline uint64_t span_row_count(const Span *span) {
    return span->extent.height * span->extent.depth;
}

/* Whether all its bytes are in that state. */
bool span_is_written(const Span *span, const Object *object, bool is_written);
void span_set_written(const Span *span, Object *object);
/* Reports what the span races with, and then remembers it. */
void span_enter(Object *object, const Task *task, Span span);
/* Reports the spans that a kernel's access races with. Narrows the addresses from range[0] up to range[1] to
 * those around it where no such access could. */
void spans_admit(const Object *object, const Task *task, const Racer *racer, uint64_t address, uint64_t size,
                 uint64_t range[2]);
/* Of the two ends of a copy. One onto itself changes nothing, and passes. */
void spans_check_overlap(const Object *object, const Span *target, const Span *source);
/* No span from before now races with anything, or none of the host's. */
void spans_forget(bool only_of_host);

void pages_install(void);
/* Makes the host's accesses fault until it has waited for the task: its writes, or all. */
void pages_arm(Object *object, const Task *task, uint64_t start, uint64_t end, bool forbids_reads);
void pages_arm_for_launch(const Task *task);
/* Gives back what only tasks that the host has waited for had taken. */
void pages_disarm(void);
void pages_follow_lifetime(Object *object);

/* ---- Whether anything still moves (progress.c): no lock is needed ---- */

void progress_install(void);
/* Work that will end by itself, as far as we know, begins or ends. */
void progress_note_busy(bool begins);
void progress_note_task(bool is_submitted);
/* A block that may wait for others starts or ends. */
void progress_note_block(bool starts);
void progress_note(void);
/* A block has given way with nothing done. `stamp` is its own. Says whether everything has stood still for
 * long enough to call it a deadlock. */
bool progress_has_stalled(uint64_t *stamp, bool needs_patience);

#endif
