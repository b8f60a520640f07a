/* The worker pool, and the choice of what each worker does next. */
#include "device/scheduler.h"
#include "base/float_state.h"
#include "device/gate.h"
#include "device/internal.h"
#include "device/seat.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum {
    MAX_WORKERS = 1024,
    WORKER_SPIN_NANOSECONDS = 50000, /* about what it costs to sleep and be woken */
    HOST_SPIN_NANOSECONDS = 20000,
    SEATED_SPIN_NANOSECONDS = 100000,
    REST_NANOSECONDS = 50000,
    EXIT_WAIT_SECONDS = 2,
    LEAST_COMPILE_NANOSECONDS = 50000, /* anything quicker was only a look-up */
    /* Under a random schedule: */
    GATE_POLL_NANOSECONDS = 1000000,
    PACE_BITS = 16,   /* one stream may get up to 2^16 turns for each of another's */
    GLANCE_BITS = 10, /* likewise, the turns that one question of the program's lets run */
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static pthread_cond_t work_offered = PTHREAD_COND_INITIALIZER;
static pthread_cond_t host_call_offered = PTHREAD_COND_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;

static TAILQ_HEAD(, Stream) busy_streams = TAILQ_HEAD_INITIALIZER(busy_streams);
static _Atomic uint32_t busy_count;
static uint64_t virtual_time;
static unsigned turn_count; /* that are running, on any thread */
static uint64_t discounted_time, discounted_until;
static _Atomic unsigned compiling_count;
static _Atomic uint64_t compiling_since;
static Dice host_dice;

static struct {
    unsigned count, cpu_count;
    unsigned running, spinning, sleeping;
    unsigned waking;         /* were signalled, and have not got the lock yet */
    _Atomic uint64_t offers; /* spinning workers watch this */
    _Atomic bool is_stopping;
    _Atomic unsigned pauses;
    _Atomic unsigned callers; /* threads of the program that are doing a work themselves */
} pool;

static _Thread_local bool is_host_call_thread;

void scheduler_lock(void) {
    pthread_mutex_lock(&lock);
}

void scheduler_unlock(void) {
    pthread_mutex_unlock(&lock);
}

unsigned scheduler_worker_count(void) {
    return pool.count;
}

bool scheduler_in_host_call(void) {
    return is_host_call_thread;
}

bool scheduler_is_contended(void) {
    return busy_count > 1 || pool.is_stopping || pool.pauses;
}

Stream *scheduler_next_busy(const Stream *stream) {
    return stream ? TAILQ_NEXT(stream, link) : TAILQ_FIRST(&busy_streams);
}

/* ---- Markers ---- */

void stream_release(Stream *stream) {
    if (--stream->references > 0)
        return;
    free(stream->scratch);
    free(stream);
}

Marker marker_create(Stream *stream, uint64_t count) {
    if (!stream || stream->completed >= count)
        return (Marker){0};
    stream->references++;
    return (Marker){stream, count};
}

void marker_release(Marker *marker) {
    if (marker->stream)
        stream_release(marker->stream);
    marker->stream = NULL;
}

bool marker_is_reached(Marker marker) {
    return !marker.stream || marker.stream->completed >= marker.count;
}

static void add_demand(Demand *demand) {
    gate_add_demand(demand);
    pthread_cond_signal(&work_offered);
}

void scheduler_glance(void) {
    if (!schedule_is_random || !busy_count || dice_throw(&host_dice, 2))
        return;
    Demand demand = {.turns = dice_throw_scale(&host_dice, GLANCE_BITS)};
    add_demand(&demand);
    while (demand.turns)
        pthread_cond_wait(&progress, &lock);
    gate_remove_demand(&demand);
}

static void work_toward(Marker marker);

void marker_wait(Marker marker) {
    Stream *stream = marker.stream;
    Demand demand = {marker};
    bool demands = schedule_is_random && !marker_is_reached(marker);
    if (demands)
        add_demand(&demand);
    else
        scheduler_glance();
    work_toward(marker);
    /* Spinning pays only while it takes no CPU from a worker. */
    if (!marker_is_reached(marker) && larger(pool.running + pool.waking, 1) < pool.cpu_count) {
        scheduler_unlock();
        spin_until(&stream->completed, marker.count, HOST_SPIN_NANOSECONDS);
        scheduler_lock();
    }
    HOOK(host_waits, true);
    while (!marker_is_reached(marker)) {
        stream->wake_at = stream->wake_at ? smaller(stream->wake_at, marker.count) : marker.count;
        pthread_cond_wait(&progress, &lock);
    }
    HOOK(host_waits, false);
    if (demands)
        gate_remove_demand(&demand);
    marker_release(&marker);
}

static bool is_among(const Stream *stream, const Context *context, StreamSet set) {
    return stream->info.context == context && (set == ALL_STREAMS || stream->info.is_blocking);
}

bool scheduler_is_idle(const Context *context, StreamSet set) {
    for (Stream *stream = NULL; (stream = scheduler_next_busy(stream));)
        if (is_among(stream, context, set))
            return false;
    return true;
}

void scheduler_wait(const Context *context, StreamSet set) {
    Marker *markers = heap_allocate((busy_count + 1) * sizeof *markers);
    size_t count = 0;
    for (Stream *stream = NULL; (stream = scheduler_next_busy(stream));)
        if (is_among(stream, context, set))
            markers[count++] = marker_create(stream, stream->submitted);
    for (size_t i = 0; i < count; i++)
        marker_wait(markers[i]);
    free(markers);
}

/* ---- Work ---- */

void *work_create(const WorkType *type, Context *context, size_t size, uint64_t part_count) {
    Work *work = heap_allocate(size);
    work->type = type;
    work->context = context;
    work->part_count = part_count;
    work->width = part_count;
    return work;
}

uint64_t work_claim(Work *work, uint64_t count, uint64_t *first) {
    *first = atomic_fetch_add_explicit(&work->next_part, count, memory_order_relaxed);
    return *first < work->part_count ? smaller(count, work->part_count - *first) : 0;
}

bool work_has_parts(const Work *work) {
    return work->next_part < work->part_count;
}

static bool may_start(const Work *work) {
    bool is_held = work->type->is_held && !work->context->failure && work->type->is_held(work);
    return marker_is_reached(work->after) && !is_held;
}

static bool has_turn(const Work *work) {
    if (!may_start(work) || (work->context->failure && !work->type->calls_host))
        return false;
    return work->type->has_turn ? work->type->has_turn(work) : work_has_parts(work);
}

static bool wants_worker(const Work *work) {
    return work->worker_count < work->width && has_turn(work);
}

static void announce_start(Work *work) {
    if (work->note && !work->has_started)
        HOOK(started, work->note);
    work->has_started = true;
}

static void announce_end(const Work *work) {
    if (work->note)
        HOOK(ended, work->note);
}

static bool run_parts(Work *work) {
    uint64_t part = 0;
    bool has_part = work_claim(work, 1, &part);
    scheduler_unlock();
    while (has_part) {
        work->type->run_part(work, part);
        has_part = !scheduler_is_contended() && work_claim(work, 1, &part);
    }
    scheduler_lock();
    return true;
}

/* Under a random schedule each work starts after a delay of its own, and goes at its own pace. */
static void begin_first(Stream *stream) {
    if (!schedule_is_random)
        return;
    stream->virtual_time = virtual_time + dice_throw_scale(&stream->dice, PACE_BITS);
    stream->pace = dice_throw_scale(&stream->dice, PACE_BITS);
}

/* Retires the stream's first work if it is complete. That may free the stream. */
static bool retire_first(Stream *stream) {
    Work *work = STAILQ_FIRST(&stream->queue);
    if (work->worker_count || work->child_count || !may_start(work) || has_turn(work))
        return false;
    STAILQ_REMOVE_HEAD(&stream->queue, link);
    if (work->type->retire)
        work->type->retire(work);
    announce_end(work);
    nested_retire(work);
    marker_release(&work->after);
    bool counts = !work->is_prelude;
    free(work);
    if (counts && ++stream->completed == stream->wake_at) {
        stream->wake_at = 0;
        pthread_cond_broadcast(&progress);
    }
    begin_first(stream);
    if (STAILQ_EMPTY(&stream->queue)) {
        TAILQ_REMOVE(&busy_streams, stream, link);
        busy_count--;
        stream_release(stream);
    }
    return true;
}

/* One work's end may release the waits of any other stream. */
static void retire_complete_work(void) {
    for (bool has_retired = true; has_retired;) {
        has_retired = false;
        for (Stream *stream = scheduler_next_busy(NULL), *next = NULL; stream; stream = next) {
            next = scheduler_next_busy(stream);
            has_retired |= retire_first(stream);
        }
    }
}

/* The work of the stream that is furthest behind, among those that the given threads can do. */
static Work *first_in_line(bool for_worker, bool for_host_calls) {
    Work *chosen = NULL;
    for (Stream *stream = NULL;
         !pool.is_stopping && !pool.pauses && (stream = scheduler_next_busy(stream));) {
        Work *work = STAILQ_FIRST(&stream->queue);
        if ((work->type->calls_host ? for_host_calls : for_worker) && wants_worker(work) &&
            (!chosen || stream->virtual_time < chosen->stream->virtual_time))
            chosen = work;
    }
    return chosen;
}

/* Under a random schedule, host calls stand in one line with all other work. */
static Work *next_through_gate(void) {
    return gate_is_open(compiling_count) ? first_in_line(true, !gate_has_host_call()) : NULL;
}

/* Wakes as many threads as the waiting work can use. */
static void offer_work(void) {
    if (schedule_is_random) {
        const Work *next = next_through_gate();
        pthread_cond_signal(next && next->type->calls_host ? &host_call_offered : &work_offered);
        return;
    }
    uint64_t wanted = 0;
    for (Stream *stream = NULL; !pool.pauses && (stream = scheduler_next_busy(stream));) {
        const Work *work = STAILQ_FIRST(&stream->queue);
        if (!wants_worker(work))
            continue;
        if (work->type->calls_host)
            pthread_cond_signal(&host_call_offered);
        else
            wanted += smaller(work->width - work->worker_count, pool.count);
    }
    if (wanted && pool.spinning)
        pool.offers++;
    for (; pool.spinning + pool.waking < wanted && pool.waking < pool.sleeping; pool.waking++)
        pthread_cond_signal(&work_offered);
}

void scheduler_enqueue(Stream *stream, Work *work) {
    bool was_idle = STAILQ_EMPTY(&stream->queue);
    work->stream = stream;
    STAILQ_INSERT_TAIL(&stream->queue, work, link);
    stream->submitted++;
    if (work->type->queued)
        work->type->queued(work);
    if (schedule_is_random && work->part_count && !work->parent)
        gate_note_activity();
    if (!was_idle)
        return;
    stream->references++;
    stream->virtual_time = virtual_time;
    begin_first(stream);
    TAILQ_INSERT_TAIL(&busy_streams, stream, link);
    busy_count++;
    /* Nothing can be waiting for this work yet. */
    if (!retire_first(stream))
        offer_work();
}

void scheduler_unlock_and_run(Work *work) {
    pool.callers++;
    scheduler_unlock();
    if (!work->context->failure) {
        announce_start(work);
        work->type->run_part(work, 0);
    }
    announce_end(work);
    pool.callers--;
    free(work);
}

/* ---- Pauses and time ---- */

void scheduler_pause(void) {
    scheduler_lock();
    pool.pauses++;
    while (pool.running)
        pthread_cond_wait(&progress, &lock);
    while (pool.callers)
        sched_yield();
}

void scheduler_resume(void) {
    pool.pauses--;
    offer_work();
    scheduler_unlock();
}

/* Time stands still while a kernel is compiled and no turn runs. */
static void discount_time(void) {
    if (!compiling_count)
        return;
    uint64_t start = larger(compiling_since, discounted_until);
    discounted_until = clock_nanoseconds();
    if (!turn_count)
        discounted_time += discounted_until - start;
}

uint64_t scheduler_time(void) {
    discount_time();
    return clock_nanoseconds() - discounted_time;
}

uint64_t scheduler_begin_compiling(void) {
    uint64_t start = clock_nanoseconds();
    if (!compiling_count)
        compiling_since = start;
    compiling_count++;
    return start;
}

void scheduler_end_compiling(uint64_t start) {
    if (clock_nanoseconds() - start < LEAST_COMPILE_NANOSECONDS)
        compiling_count--;
    else
        scheduler_end_task();
}

void scheduler_end_task(void) {
    scheduler_lock();
    discount_time();
    compiling_count--;
    gate_note_activity();
    offer_work();
    scheduler_unlock();
}

/* ---- Threads ---- */

static Work *choose_work(void) {
    if (!schedule_is_random)
        return first_in_line(!is_host_call_thread, is_host_call_thread);
    Work *next = next_through_gate();
    return next && next->type->calls_host == is_host_call_thread ? next : NULL;
}

/* Each step of priority gives a stream four times as many turns. None starves: a kernel may be waiting for a
 * lesser one, so a turn that got nowhere is charged in full. */
static uint64_t turn_price(const Stream *stream, bool got_anywhere) {
    int steps = -stream->info.context->device->model.greatest_priority;
    return UINT64_C(1) << 2 * (got_anywhere ? steps + stream->info.priority : steps);
}

/* Between two looks at something that polls, unless other work can use the thread. */
static void rest(void) {
    for (Stream *stream = NULL; (stream = scheduler_next_busy(stream));) {
        const Work *work = STAILQ_FIRST(&stream->queue);
        if (!work->type->polls && !work->type->calls_host && wants_worker(work))
            return;
    }
    scheduler_unlock();
    nanosleep(&(struct timespec){.tv_nsec = REST_NANOSECONDS}, NULL);
    scheduler_lock();
}

/* Says whether the turn got anywhere. */
static bool run_turn(Work *work) {
    announce_start(work);
    discount_time();
    turn_count++;
    work->worker_count++;
    offer_work();
    bool got_anywhere = (work->type->take_turn ? work->type->take_turn : run_parts)(work);
    if (!got_anywhere && work->type->polls)
        rest();
    work->worker_count--;
    discount_time();
    turn_count--;
    return got_anywhere;
}

static void take_turn(Work *work) {
    Stream *stream = work->stream;
    virtual_time = larger(virtual_time, stream->virtual_time);
    if (schedule_is_random) {
        gate_begin_turn(work);
        uint64_t pace = run_turn(work) ? stream->pace : UINT64_C(1) << PACE_BITS;
        if (gate_end_turn(work))
            pthread_cond_broadcast(&progress);
        stream->virtual_time = virtual_time + 1 + dice_throw(&stream->dice, pace);
    } else {
        stream->virtual_time = virtual_time + turn_price(stream, true);
        if (!run_turn(work))
            stream->virtual_time += turn_price(stream, false) - turn_price(stream, true);
    }
    retire_complete_work();
}

static void take_counted_turn(Work *work) {
    pool.running++;
    take_turn(work);
    if (--pool.running == 0 && (pool.pauses || pool.is_stopping))
        pthread_cond_broadcast(&progress);
}

/* The work that a thread which waits for the marker may help with, or NULL. */
static Work *work_for_caller(Marker marker) {
    if (marker_is_reached(marker) || scheduler_is_contended())
        return NULL;
    Work *work = STAILQ_FIRST(&marker.stream->queue);
    return work->suits_caller ? work : NULL;
}

static void work_in_seat(Marker marker) {
    bool goes_on = true;
    for (Work *work = NULL; goes_on && (work = work_for_caller(marker));) {
        if (wants_worker(work)) {
            fenv_t theirs = float_state_reset();
            take_counted_turn(work);
            fesetenv(&theirs);
            continue;
        }
        uint64_t next = marker.stream->completed + 1;
        scheduler_unlock();
        goes_on = spin_until(&marker.stream->completed, next, SEATED_SPIN_NANOSECONDS);
        scheduler_lock();
    }
    seat_leave();
    offer_work();
}

/* A lone worker keeps its seat, since work that nobody waits for would not start. Tools keep state by thread.
 */
static void work_toward(Marker marker) {
    if (pool.count > 1 && !hooks.submitted && work_for_caller(marker) && seat_suits_thread() && seat_take())
        work_in_seat(marker);
    if (!marker_is_reached(marker))
        seat_recall_worker();
}

/* The gate also opens with time. */
static void wait_at_gate(void) {
    offer_work();
    if (!gate_awaits_host_call() && !first_in_line(true, !gate_has_host_call())) {
        gate_cancel_turns();
        pthread_cond_broadcast(&progress);
    }
    if (busy_count)
        condition_wait_for(&work_offered, &lock, GATE_POLL_NANOSECONDS);
    else
        pthread_cond_wait(&work_offered, &lock);
}

static void wait_for_offer(void) {
    offer_work(); /* what this thread cannot do may be a host call */
    if (!busy_count && seat_lend(&lock))
        return;
    /* Leave a CPU to the thread that submits. */
    if (pool.running + pool.spinning + !seat_is_taken() < pool.cpu_count) {
        uint64_t next = pool.offers + 1;
        pool.spinning++;
        scheduler_unlock();
        spin_until(&pool.offers, next, WORKER_SPIN_NANOSECONDS);
        scheduler_lock();
        pool.spinning--;
        if (pool.offers >= next)
            return;
    }
    pool.sleeping++;
    pthread_cond_wait(&work_offered, &lock);
    pool.sleeping--;
    pool.waking -= pool.waking > 0;
}

static void worker_main(void) {
    scheduler_lock();
    for (;;) {
        Work *work = choose_work();
        if (!work && !pool.is_stopping) {
            (schedule_is_random ? wait_at_gate : wait_for_offer)();
        } else if (work) {
            take_counted_turn(work);
        } else {
            pthread_cond_broadcast(&progress);
            pthread_cond_wait(&work_offered, &lock);
        }
    }
}

static void host_call_main(void) {
    is_host_call_thread = true;
    scheduler_lock();
    for (;;) {
        Work *work = choose_work();
        if (work) {
            take_turn(work);
        } else {
            offer_work();
            pthread_cond_wait(&host_call_offered, &lock);
        }
    }
}

bool scheduler_start(void) {
    unsigned cpu_count = threads_available();
    uint64_t wanted = setting_number(SETTING_THREADS, 0);
    dice_start();
    host_dice = dice_create(DICE_OF_HOST, 0);
    wanted = schedule_is_random ? 1 : smaller(wanted ? wanted : cpu_count, MAX_WORKERS);
    scheduler_lock();
    pool.cpu_count = cpu_count;
    if (thread_start("drywarp-host", host_call_main))
        while (pool.count < wanted && thread_start("drywarp-worker", worker_main))
            pool.count++;
    scheduler_unlock();
    return pool.count > 0;
}

void scheduler_stop(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += EXIT_WAIT_SECONDS;
    scheduler_lock();
    pool.is_stopping = true;
    while (pool.running && !pthread_cond_timedwait(&progress, &lock, &deadline)) {
    }
    scheduler_unlock();
}
