/* The scheduler: worker threads take turns on the first work of each stream. Private to src/device.
 *
 * One lock guards all streams, events and queued work, of every device. To add a kind of operation, add its
 * descriptor to Operation, and a WorkType to the table in stream.c. */
#ifndef DRYWARP_DEVICE_SCHEDULER_H
#define DRYWARP_DEVICE_SCHEDULER_H

#include "device/device.h"
#include "device/dice.h"

#include <sys/queue.h>

/* As on a GPU, a thread that gets this far ahead of a stream waits, so queues take bounded memory. */
enum { MAX_QUEUE_LENGTH = 8192 };

typedef struct Work Work;
typedef struct Frontier Frontier;
typedef struct Family Family;

/* The moment at which a stream has completed so many works. A marker keeps its stream alive. */
typedef struct {
    Stream *stream; /* NULL for a moment that has passed */
    uint64_t count;
} Marker;

/* The arguments of stream_submit. */
typedef struct {
    Context *context;
    const Operation *operation;
    SubmitMode mode;
    Error *error;
} Submission;

typedef struct {
    /* Checks an operation, and makes its work with work_create. Called without the lock. */
    Status (*create)(const Submission *submission, Work **work);
    /* Does one part, without the lock and beside other parts. NULL if the type has no parts, or takes turns.
     */
    void (*run_part)(Work *work, uint64_t part);
    bool calls_host; /* it runs the program's code, which may block: not on a worker, and even after a failure
                      */

    bool
        polls; /* a turn that gets nowhere waits for what cannot wake the scheduler, so its worker may rest */

    /* The others are optional, and called with the lock. */
    void (*queued)(Work *work);
    /* It cannot start before a task of the compilers has ended. */
    bool (*is_held)(const Work *work);
    /* In place of run_part: whether one more worker has something to do, and doing it. take_turn unlocks
     * while it works, and says whether it got anywhere. */
    bool (*has_turn)(const Work *work);
    bool (*take_turn)(Work *work);
    /* It is complete, or was dropped after a failure. */
    void (*retire)(Work *work);
} WorkType;

extern const WorkType launch_work, copy_work, fill_work, host_call_work, record_work, wait_work, values_work,
    routine_work, choice_work;

/* The first member of each type's own structure. It is complete when it has neither turns nor workers. */
struct Work {
    const WorkType *type;
    Context *context;
    uint64_t part_count;
    uint64_t width;    /* how many workers it can keep busy */
    bool is_awaited;   /* the call that submits it returns only when it is complete */
    bool suits_caller; /* a thread of the program that waits for it may take turns: see seat.h */
    Marker after;      /* it does not start before this */

    Stream *stream;
    STAILQ_ENTRY(Work) link;
    uint32_t worker_count;
    _Atomic uint64_t next_part;
    void *note; /* the tool's */
    bool has_started;

    /* For work that kernels start (nested_streams.c): */
    Work *parent;
    Family *family;
    uint64_t child_count;   /* it is not complete before them */
    bool is_prelude;        /* the next work of its stream is a part of it, and counts as complete for both */
    bool has_pending_place; /* among the context's pending_launches */
};

struct Stream {
    StreamInfo info;
    uint32_t references;
    STAILQ_HEAD(, Work) queue;
    uint64_t submitted;
    _Atomic uint64_t completed;
    uint64_t wake_at;      /* the least count that a sleeping thread waits for, or 0 */
    uint64_t virtual_time; /* the stream that is furthest behind gets the next turn */
    Dice dice;
    uint64_t pace; /* under a random schedule, the most that a turn of its first work costs */
    /* How much of the legacy stream this one is known to follow, and the other way round. */
    uint64_t follows_legacy, followed_by_legacy;
    TAILQ_ENTRY(Stream) link; /* among the busy streams */
    Stream *next_of_thread;
    uint64_t context_id;
    void *scratch;
    _Atomic(Frontier *) frontier; /* while it is captured */
    const Work *owner;            /* if a worker submits to it, as a part of that work */
};

/* Zeroed memory of the given size that starts with a Work of one part per worker. The scheduler frees it. */
void *work_create(const WorkType *type, Context *context, size_t size, uint64_t part_count);
/* Claims up to `count` parts, in rising order, and returns how many it got. Needs no lock. */
uint64_t work_claim(Work *work, uint64_t count, uint64_t *first);
bool work_has_parts(const Work *work);

bool scheduler_start(void);
/* Lets no further turn start, and waits a moment for those that have. */
void scheduler_stop(void);

/* Whether a worker should end its turn at the next chance, since other streams have work too. */
bool scheduler_is_contended(void);

/* The moment at which all that the stream holds, or must follow, is complete. */
Marker stream_mark(Stream *stream);
/* Makes the call at that moment, without holding up the stream. */
void stream_defer(Stream *stream, HostCall call);
/* Makes `stream` wait until `other`, which may be null, has completed so many works. */
void stream_follow(Stream *stream, Stream *other, uint64_t count);
/* Checks a launch, a copy, a fill or values as stream_submit would, and drops it. */
Status operation_check(const Operation *operation, Context *context, Error *error);

/* Gives the routine a copy of its data, until it is released. */
void routine_own(Routine *routine);
void routine_release(const Routine *routine);

/* Between these the lock is held, and no work touches memory. */
void scheduler_pause(void);
void scheduler_resume(void);
/* The time between these is taken off scheduler_time, as far as no work was running. */
uint64_t scheduler_begin_compiling(void);
void scheduler_end_compiling(uint64_t start);
/* In place of that, for a task of the compilers: also starts the work that was held for it. */
void scheduler_end_task(void);

void scheduler_lock(void);
void scheduler_unlock(void);

/* ---- With the lock held; those that wait unlock meanwhile ---- */

/* What events measure, in nanoseconds. */
uint64_t scheduler_time(void);
/* Unlocks, and then does the one part of a work that is in no stream. */
void scheduler_unlock_and_run(Work *work);
void scheduler_enqueue(Stream *stream, Work *work);
/* Iterates over the streams that have work: NULL gives the first, and follows the last. */
Stream *scheduler_next_busy(const Stream *stream);
typedef enum { ALL_STREAMS, BLOCKING_STREAMS } StreamSet;
bool scheduler_is_idle(const Context *context, StreamSet set);
/* For the work that those streams hold now. */
void scheduler_wait(const Context *context, StreamSet set);
/* The program asks how far its work has got. Under a random schedule, that lets some of it run. */
void scheduler_glance(void);
void stream_release(Stream *stream);
/* For every work that has just left its queue. It may put others first there. */
void nested_retire(Work *work);

Marker marker_create(Stream *stream, uint64_t count);
void marker_release(Marker *marker);
bool marker_is_reached(Marker marker);
/* Takes over the marker. */
void marker_wait(Marker marker);

#endif
