/* Routines as work: their operands are checked, and their steps go to the workers. */
#include "device/internal.h"
#include "device/scheduler.h"

#include <stdlib.h>
#include <string.h>

/* ---- Operands ---- */

typedef struct {
    Operands operands;
    OperandVisitor *visit;
    void *state;
} Listing;

/* Rows that touch or overlap are one row, and so are slices of one row. */
static Operand join_rows(Operand operand) {
    for (int level = 0; level < 2; level++) {
        size_t span = 0;
        if (operand.height > 1 && (operand.row_pitch > operand.width ||
                                   __builtin_mul_overflow(operand.height - 1, operand.row_pitch, &span) ||
                                   __builtin_add_overflow(span, operand.width, &span)))
            break;
        operand = (Operand){operand.name,  operand.use, operand.address,    larger(span, operand.width),
                            operand.depth, 1,           operand.slice_pitch};
    }
    return operand;
}

uint64_t operand_span(const Operand *operand) {
    unsigned __int128 rows = (unsigned __int128)(operand->height - 1) * operand->row_pitch;
    unsigned __int128 slices = (unsigned __int128)(operand->depth - 1) * operand->slice_pitch;
    uint64_t room = UINT64_MAX - operand->address;
    return rows > room || slices > room || rows + slices + operand->width > room
               ? room
               : (uint64_t)(rows + slices) + operand->width;
}

static bool add_operand(Operands *operands, const Operand *given) {
    const Listing *listing = (Listing *)operands;
    if (!given->width || !given->height || !given->depth)
        return false;
    Operand whole = *given;
    whole.depth = whole.slice_pitch ? whole.depth : 1;
    whole = join_rows(whole);
    Operand slice = whole;
    slice.depth = 1;
    if (whole.depth == 1 || whole.slice_pitch >= operand_span(&slice))
        return listing->visit(&whole, listing->state);
    bool is_readable = true;
    for (size_t index = 0; index < whole.depth; index++, slice.address += whole.slice_pitch)
        is_readable &= listing->visit(&slice, listing->state);
    return is_readable;
}

void routine_list(const Routine *routine, OperandVisitor *visit, void *state) {
    routine->type->list(routine->data, &(Listing){{add_operand}, visit, state}.operands);
}

/* ---- Copies of the data ---- */

void routine_own(Routine *routine) {
    void *data = memcpy(heap_allocate(routine->data_size), routine->data, routine->data_size);
    routine->data = data;
    if (routine->type->hold)
        routine->type->hold(data);
}

void routine_release(const Routine *routine) {
    if (routine->type->release)
        routine->type->release((void *)routine->data);
    free((void *)routine->data);
}

/* ---- Work ---- */

/* The scheduler's lock guards the counts. */
typedef struct {
    Work work;
    Routine routine;
    uint32_t planned_steps;
    uint64_t part_count, claimed, finished; /* of the latest step */
    bool is_listed, is_illegal, is_planning, has_ended;
} RoutineWork;

static const WorkType waiting_routine_work;

static Status create_routine(const Submission *submission, Work **work) {
    const Routine *routine = &submission->operation->routine;
    RoutineWork *created = work_create(routine->type->waits ? &waiting_routine_work : &routine_work,
                                       submission->context, sizeof *created, 1);
    created->work.suits_caller = !routine->type->waits;
    created->routine = *routine;
    routine_own(&created->routine);
    *work = &created->work;
    return STATUS_OK;
}

static bool check_operand(const Operand *operand, void *state) {
    RoutineWork *run = state;
    bool is_reached = memory_reaches(run->work.context->device, operand->address, operand_span(operand),
                                     operand->use >= OPERAND_WRITTEN ? ACCESS_READ_WRITE : ACCESS_READ);
    if (run->work.note)
        HOOK(operand_used, run->work.note, operand, is_reached);
    run->is_illegal |= !is_reached;
    return is_reached;
}

/* Without the lock. */
static int64_t plan_step(RoutineWork *run) {
    if (!run->is_listed)
        routine_list(&run->routine, check_operand, run);
    run->is_listed = true;
    int64_t count = run->is_illegal ? ROUTINE_FAILS
                                    : run->routine.type->plan((void *)run->routine.data, run->planned_steps);
    if (count == ROUTINE_FAILS)
        context_fail(run->work.context, run->is_illegal ? STATUS_ILLEGAL_ADDRESS : STATUS_LAUNCH_FAILED);
    return count;
}

static bool routine_has_turn(const Work *work) {
    const RoutineWork *run = (const RoutineWork *)work;
    return run->claimed < run->part_count ||
           (run->finished == run->part_count && !run->is_planning && !run->has_ended);
}

static int64_t begin_step(RoutineWork *run) {
    run->is_planning = true;
    scheduler_unlock();
    int64_t count = plan_step(run);
    scheduler_lock();
    run->is_planning = false;
    run->has_ended = count == ROUTINE_ENDS || count == ROUTINE_FAILS;
    run->planned_steps += count > 0;
    run->part_count = count > 0 ? count : 0;
    run->claimed = run->finished = 0;
    run->work.width = larger(run->part_count, 1);
    return count;
}

static void run_next_part(RoutineWork *run) {
    uint64_t part = run->claimed++;
    uint32_t step = run->planned_steps - 1;
    scheduler_unlock();
    run->routine.type->run_part((void *)run->routine.data, step, part);
    scheduler_lock();
    run->finished++;
}

/* A step of several parts ends the turn, since it is the start of the next that wakes other workers. */
static bool routine_take_turn(Work *work) {
    RoutineWork *run = (RoutineWork *)work;
    do {
        int64_t count = 1;
        if (run->claimed < run->part_count)
            run_next_part(run);
        else
            count = begin_step(run);
        if (count != 1)
            return count != ROUTINE_WAITS;
    } while (!scheduler_is_contended() && routine_has_turn(work));
    return true;
}

static void retire_routine(Work *work) {
    routine_release(&((RoutineWork *)work)->routine);
}

const WorkType routine_work = {.create = create_routine,
                               .has_turn = routine_has_turn,
                               .take_turn = routine_take_turn,
                               .retire = retire_routine};
static const WorkType waiting_routine_work = {
    .polls = true, .has_turn = routine_has_turn, .take_turn = routine_take_turn, .retire = retire_routine};
