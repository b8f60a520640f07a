/* Launches: their checks, and how workers share out a grid's blocks.
 *
 * A block that yields is parked. Parked blocks take turns; when that gets nowhere they may be waiting for a
 * block that has not started, so more are let in, up to what the modelled card would hold. */
#include "device/compilers.h"
#include "device/internal.h"
#include "device/scheduler.h"
#include "device/shares.h"

#include <sched.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* In Grid's block_cost: */
    CHUNK_COST = 1 << 16,       /* enough to hide the claiming of a chunk */
    LEAST_CHUNK_COST = 1 << 12, /* at the end of a share */
    WORKER_COST = 1 << 13,      /* worth one more worker */
    CHUNKS_PER_WORKER = 64,     /* enough to even out blocks of unequal length */
    MAX_EVEN_CHUNK = 256,
    YIELDS_PER_PAUSE = 256, /* then the host's scheduler gets a chance to run whom we are waiting for */
    MAX_SPARE_SLOTS = 1024,
    MAX_PARKED_BLOCKS = 8192, /* of all launches; more than any one card holds */
    GRID_WORKSPACE_SIZE = 8,  /* cooperative groups keep their grid barrier there */
    /* Under a random schedule: */
    SHUFFLE_WINDOW = 64,
    INTERLEAVED_BLOCKS = 8,
};

/* Room for one resident block. */
typedef struct Slot {
    Block *block;
    STAILQ_ENTRY(Slot) link;
} Slot;
typedef STAILQ_HEAD(, Slot) Slots;

typedef struct {
    Work work; /* a part is a block, or a cluster */
    Grid grid;
    const Kernel *kernel;
    uint64_t chunk_size;
    Shares *shares;  /* NULL if the blocks start in rising order */
    uint64_t window; /* blocks start in a random order within each run of so many; 1 keeps them in order */
    uint64_t workspace;
    uint32_t resident_limit;
    /* Under the scheduler's lock: */
    uint32_t resident_count;
    Dice dice;
    bool has_reserved;   /* a cooperative launch has room for all its blocks */
    uint32_t admissions; /* new blocks that go before the parked ones */
    uint64_t yields;     /* since a block last finished, or blocks were last let in */
    Slots parked;
    _Atomic uint32_t parked_count;
    alignas(max_align_t) char parameters[];
} LaunchWork;

Context *launch_context(const JitBlock *block) {
    return ((const Work *)block_grid(block)->owner)->context;
}

const Kernel *launch_kernel(const JitBlock *block) {
    return ((const LaunchWork *)block_grid(block)->owner)->kernel;
}

void *launch_note(const JitBlock *block) {
    return ((const Work *)block_grid(block)->owner)->note;
}

/* ---- Slots: each worker keeps one, which stays in its cache; the scheduler's lock guards the others ---- */

static _Thread_local Slot *own_slot;
static Slots spare_slots = STAILQ_HEAD_INITIALIZER(spare_slots);
static uint32_t spare_count, all_parked_count, reserved_count;

static Slot *take_first(Slots *slots) {
    Slot *slot = STAILQ_FIRST(slots);
    STAILQ_REMOVE_HEAD(slots, link);
    return slot;
}

static Slot *slot_take(void) {
    Slot *slot = own_slot;
    own_slot = NULL;
    if (slot)
        return slot;
    if (!spare_count)
        return heap_allocate(sizeof *slot);
    spare_count--;
    return take_first(&spare_slots);
}

static void slot_give_back(Slot *slot) {
    if (slot->block)
        cluster_release(slot->block);
    if (spare_count < MAX_SPARE_SLOTS) {
        STAILQ_INSERT_HEAD(&spare_slots, slot, link);
        spare_count++;
        return;
    }
    if (slot->block)
        block_destroy(slot->block);
    free(slot);
}

/* ---- Running ---- */

static void fail(const LaunchWork *launch, IrFault fault) {
    static const Status statuses[] = {
        [IR_FAULT_NONE] = STATUS_LAUNCH_FAILED,
        [IR_FAULT_TRAP] = STATUS_LAUNCH_FAILED,
        [IR_FAULT_ASSERT] = STATUS_ASSERT,
        [IR_FAULT_ILLEGAL_ADDRESS] = STATUS_ILLEGAL_ADDRESS,
        [IR_FAULT_MISALIGNED_ADDRESS] = STATUS_MISALIGNED_ADDRESS,
        [IR_FAULT_ADDRESS_SPACE] = STATUS_INVALID_ADDRESS_SPACE,
        [IR_FAULT_STACK_OVERFLOW] = STATUS_ILLEGAL_ADDRESS,
        [IR_FAULT_INVALID_TARGET] = STATUS_INVALID_PC,
        [IR_FAULT_ILLEGAL_INSTRUCTION] = STATUS_ILLEGAL_INSTRUCTION,
        [IR_FAULT_DEADLOCK] = STATUS_LAUNCH_TIMEOUT,
    };
    /* A GPU would hang, so no error code says what happened. */
    if (fault == IR_FAULT_DEADLOCK && !launch->work.context->failure && !hooks.explains_deadlocks) {
        char *name = demangle(launch->kernel->name);
        report("the threads of a block of %s wait for each other for ever, at barriers or warp operations",
               name);
        free(name);
    }
    context_fail(launch->work.context, statuses[fault]);
}

static BlockStatus run_random_block(LaunchWork *launch, Block *block) {
    uint64_t position = 0;
    if (!work_claim(&launch->work, 1, &position))
        return BLOCK_FINISHED;
    uint64_t start = position - position % launch->window;
    uint64_t count = smaller(launch->window, launch->work.part_count - start);
    Dice dice = dice_derive(launch->grid.dice, ~start);
    return block_run(block, &launch->grid, start + dice_shuffle(dice, position - start, count), 1);
}

static BlockStatus run_share(LaunchWork *launch, Block *block, uint32_t share) {
    for (uint64_t first = 0, count = 0; (count = shares_claim(launch->shares, &share, &first));) {
        BlockStatus status = block_run(block, &launch->grid, first, count);
        if (status != BLOCK_FINISHED || launch->work.context->failure || scheduler_is_contended())
            return status;
    }
    launch->work.next_part = launch->work.part_count;
    return BLOCK_FINISHED;
}

/* Starts blocks until there are none, one yields, or others deserve a turn. */
static BlockStatus run_new_blocks(LaunchWork *launch, Block *block, uint32_t share) {
    if (launch->shares)
        return run_share(launch, block, share);
    if (schedule_is_random)
        return run_random_block(launch, block);
    uint64_t step = launch->grid.may_yield || launch->grid.cluster_blocks > 1 ? 1 : launch->chunk_size;
    uint64_t first = 0, count = 0;
    for (uint64_t done = step; (count = work_claim(&launch->work, step, &first)); done += step) {
        BlockStatus status = block_run(block, &launch->grid, first, count);
        if (status != BLOCK_FINISHED)
            return status;
        if (launch->work.context->failure ||
            (done >= launch->chunk_size && (scheduler_is_contended() || launch->parked_count)))
            break;
    }
    return BLOCK_FINISHED;
}

static BlockStatus run_slot(LaunchWork *launch, Slot *slot, bool is_new, uint32_t share) {
    if (!slot->block) {
        Error error = {0};
        slot->block = block_create(&error);
        if (!slot->block) {
            report("%s", error.message);
            fail(launch, IR_FAULT_NONE);
            return BLOCK_FAULTED;
        }
    }
    BlockStatus status = is_new ? run_new_blocks(launch, slot->block, share) : block_resume(slot->block);
    if (status == BLOCK_FINISHED)
        status = block_settle(slot->block);
    if (status == BLOCK_FAULTED)
        fail(launch, block_fault(slot->block));
    return status;
}

/* Cooperative launches that each got a part of the room would wait for each other for ever. */
static void reserve_room(LaunchWork *launch) {
    uint32_t blocks = launch->work.part_count;
    if (launch->has_reserved || (reserved_count && reserved_count + blocks > MAX_PARKED_BLOCKS))
        return;
    launch->has_reserved = true;
    launch->admissions = blocks;
    reserved_count += blocks;
}

static bool can_start_block(const LaunchWork *launch) {
    /* Within a window, any block may be waiting for one that has not started. */
    bool has_room = !launch->resident_count || launch->work.next_part % launch->window ||
                    (launch->workspace ? launch->has_reserved : all_parked_count < MAX_PARKED_BLOCKS);
    return has_room && work_has_parts(&launch->work) && launch->resident_count < launch->resident_limit;
}

static bool launch_is_held(const Work *work) {
    return grid_awaits_code(&((const LaunchWork *)work)->grid);
}

static bool launch_has_turn(const Work *work) {
    const LaunchWork *launch = (const LaunchWork *)work;
    return launch->parked_count || can_start_block(launch);
}

static void park(LaunchWork *launch, Slot *slot) {
    STAILQ_INSERT_TAIL(&launch->parked, slot, link);
    launch->parked_count++;
    all_parked_count++;
    if (block_was_preempted(slot->block))
        return;
    /* Growing by half keeps the turns that a grid barrier wastes linear in the number of blocks. */
    if (++launch->yields >= 2 * (uint64_t)launch->resident_count + 8 && can_start_block(launch)) {
        launch->admissions = launch->resident_count / 2 + 1;
        launch->yields = 0;
    }
}

static Slot *unpark(LaunchWork *launch) {
    launch->parked_count--;
    all_parked_count--;
    return take_first(&launch->parked);
}

static bool starts_new_block(LaunchWork *launch) {
    if (!launch->parked_count)
        return true;
    bool interleaves =
        schedule_is_random && launch->resident_count < INTERLEAVED_BLOCKS && dice_throw(&launch->dice, 2);
    return (launch->admissions || interleaves) && can_start_block(launch);
}

static bool launch_take_turn(Work *work) {
    LaunchWork *launch = (LaunchWork *)work;
    if (launch->workspace)
        reserve_room(launch);
    bool is_new = starts_new_block(launch);
    bool should_pause = launch->yields % YIELDS_PER_PAUSE == YIELDS_PER_PAUSE - 1;
    Slot *slot = is_new ? slot_take() : unpark(launch);
    if (is_new) {
        launch->resident_count++;
        launch->admissions -= launch->admissions > 0;
    }
    uint32_t share = launch->shares ? shares_join(launch->shares) : 0;

    scheduler_unlock();
    if (should_pause)
        sched_yield();
    BlockStatus status = run_slot(launch, slot, is_new, share);
    scheduler_lock();

    if (status == BLOCK_YIELDED) {
        park(launch, slot);
        return block_was_preempted(slot->block);
    }
    launch->resident_count--;
    launch->yields = 0;
    if (own_slot)
        slot_give_back(own_slot);
    if (thread_is_ours())
        own_slot = slot;
    else
        slot_give_back(slot);
    return true;
}

static void retire_launch(Work *work) {
    LaunchWork *launch = (LaunchWork *)work;
    while (launch->parked_count)
        slot_give_back(unpark(launch));
    if (launch->has_reserved)
        reserved_count -= launch->work.part_count;
    if (launch->workspace)
        memory_free(launch->workspace);
    free(launch->shares);
}

/* ---- Preparing ---- */

static uint64_t volume(const uint32_t size[3]) {
    return (uint64_t)size[0] * size[1] * size[2];
}

bool launch_shape_is_valid(const Device *device, const Launch *launch) {
    const int *attributes = device->model.attributes;
    for (int axis = 0; axis < 3; axis++)
        if (launch->grid_size[axis] - 1 >= (uint32_t)attributes[ATTRIBUTE_MAX_GRID_DIM_X + axis] ||
            launch->block_size[axis] - 1 >= (uint32_t)attributes[ATTRIBUTE_MAX_BLOCK_DIM_X + axis])
            return false;
    return volume(launch->block_size) <= (uint64_t)attributes[ATTRIBUTE_MAX_THREADS_PER_BLOCK];
}

static bool lacks_registers(const Launch *launch) {
    uint32_t limit = kernel_register_limit(launch->kernel);
    return launch->kernel->max_threads == limit && volume(launch->block_size) > limit;
}

static bool suits_kernel(const Launch *launch) {
    const Kernel *kernel = launch->kernel;
    const uint32_t *required = kernel_loaded(kernel)->declaration->required_size;
    return volume(launch->block_size) <= kernel->max_threads &&
           launch->dynamic_shared_size <= kernel->max_dynamic_shared_size &&
           (!required[0] || !memcmp(required, launch->block_size, sizeof launch->block_size));
}

uint32_t launch_resident_limit(const Launch *launch) {
    return kernel_occupancy(launch->kernel, volume(launch->block_size), launch->dynamic_shared_size) *
           context_attribute(launch->kernel->context, ATTRIBUTE_MULTIPROCESSOR_COUNT);
}

uint32_t kernel_largest_cluster(const Kernel *kernel) {
    uint32_t declared = kernel_loaded(kernel)->declaration->max_cluster_blocks;
    if (!context_attribute(kernel->context, ATTRIBUTE_CLUSTER_LAUNCH))
        return 1;
    return smaller(declared ? declared : UINT32_MAX,
                   kernel->clusters.allows_large ? MAX_CLUSTER_BLOCKS : PORTABLE_CLUSTER_BLOCKS);
}

Status launch_cluster_size(const Launch *launch, uint32_t size[3]) {
    const Kernel *kernel = launch->kernel;
    const uint32_t *given = launch->cluster_size, *required = kernel->clusters.size;
    bool is_given = given[0] | given[1] | given[2], is_required = required[0] | required[1] | required[2];
    memcpy(size, is_given ? given : required, sizeof launch->cluster_size);
    bool is_valid = is_given || is_required
                        ? !is_required || !memcmp(size, required, sizeof launch->cluster_size)
                        : !kernel->needs_clusters;
    for (int axis = 0; (is_given || is_required) && axis < 3; axis++)
        is_valid &= size[axis] - 1 < MAX_CLUSTER_BLOCKS && launch->grid_size[axis] % size[axis] == 0;
    return is_valid && volume(size) <= kernel_largest_cluster(kernel) ? STATUS_OK
                                                                      : STATUS_INVALID_CLUSTER_SIZE;
}

static void describe_grid(LaunchWork *work, const Launch *launch, const uint32_t cluster_size[3]) {
    Context *context = work->work.context;
    const LoadedKernel *kernel = kernel_loaded(launch->kernel);
    uint64_t grid_id = ++context->launch_count;
    work->grid = (Grid){
        .code = kernel->code,
        .cluster_blocks = larger(volume(cluster_size), 1),
        .words[IR_WORD_HAS_CLUSTERS] = cluster_size[0] != 0,
        .dynamic_shared_size = launch->dynamic_shared_size,
        .stack_size = context->limits[LIMIT_STACK_SIZE],
        .parameters = work->parameters,
        .symbols = kernel->symbols,
        .words[IR_WORD_GRID_ID] = grid_id,
        .words[IR_WORD_GRID_ID + 1] = grid_id >> 32,
        .words[IR_WORD_MULTIPROCESSORS] = context_attribute(context, ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .words[IR_WORD_CLOCK_KILOHERTZ] = context_attribute(context, ATTRIBUTE_CLOCK_RATE),
        .memory = memory_layout(context->device),
        .careful = memory_needs_care(),
        .resolve = memory_resolve,
        .owner = work,
    };
    for (int axis = 0; axis < 3; axis++)
        work->grid.words[IR_WORD_CLUSTER_SIZE + axis] = larger(cluster_size[axis], 1);
    if (schedule_is_random)
        work->dice = work->grid.dice = dice_create(DICE_OF_LAUNCH, context->id << 40 | grid_id);
    memcpy(work->grid.grid_size, launch->grid_size, sizeof launch->grid_size);
    memcpy(work->grid.block_size, launch->block_size, sizeof launch->block_size);
    if (launch->kernel->parameter_size)
        memcpy(work->parameters, launch->parameters, launch->kernel->parameter_size);
}

static Status add_workspace(LaunchWork *launch) {
    Allocation workspace = {
        .size = GRID_WORKSPACE_SIZE, .use = USE_INTERNAL, .context = launch->work.context};
    Status status = memory_allocate(&workspace);
    if (status)
        return status;
    memory_clear(&workspace);
    launch->workspace = workspace.address;
    launch->grid.words[IR_WORD_ENVIRONMENT + 1] = workspace.address >> 32;
    launch->grid.words[IR_WORD_ENVIRONMENT + 2] = workspace.address;
    return STATUS_OK;
}

static void choose_chunks(LaunchWork *launch) {
    const Grid *grid = &launch->grid;
    uint64_t blocks = launch->work.part_count, cost = larger(grid->block_cost, 1);
    uint64_t even = smaller(blocks / scheduler_worker_count() / CHUNKS_PER_WORKER, MAX_EVEN_CHUNK);
    launch->chunk_size = larger(larger(CHUNK_COST / cost, even), 1);
    launch->work.width = grid->may_yield ? blocks : (blocks - 1) / larger(WORKER_COST / cost, 1) + 1;
    if (grid->may_yield || grid->cluster_blocks > 1 || schedule_is_random)
        return;
    /* These depend on the thread's locale, and on what it has called. */
    const LoadedKernel *kernel = kernel_loaded(launch->kernel);
    launch->work.suits_caller = !kernel->uses_printf && !kernel->uses_runtime;
    /* A short text is expected in the order of the blocks. */
    if (kernel->uses_printf)
        launch->work.width = (blocks - 1) / launch->chunk_size + 1;
    uint32_t share_count = smaller(launch->work.width, scheduler_worker_count());
    if (share_count > 1)
        launch->shares =
            shares_create(blocks, share_count, larger(LEAST_CHUNK_COST / cost, 1), launch->chunk_size);
}

/* CUDA promises no order, but look-back scans count on earlier blocks having started. So where blocks may
 * wait, a window holds no more than can be resident together. */
static uint64_t choose_window(const LaunchWork *launch) {
    if (!schedule_is_random)
        return 1;
    return launch->grid.may_yield ? smaller(launch->resident_limit, SHUFFLE_WINDOW) : launch->work.part_count;
}

static Status compile(LaunchWork *launch, Error *error) {
    compilers_join_at_exit();
    uint64_t start = scheduler_begin_compiling();
    output_hold();
    bool is_compiled = grid_prepare(&launch->grid, error);
    output_release();
    scheduler_end_compiling(start);
    return is_compiled ? STATUS_OK : STATUS_INVALID_PTX;
}

static Status create_launch(const Submission *submission, Work **work) {
    const Launch *launch = &submission->operation->launch;
    const LoadedKernel *kernel = kernel_loaded(launch->kernel);
    Context *context = submission->context;
    if (launch->kernel->context != context)
        return STATUS_INVALID_HANDLE;
    bool is_valid = launch_shape_is_valid(context->device, launch);
    if (!is_valid || !suits_kernel(launch)) {
        HOOK(launch_refused, launch);
        return is_valid && lacks_registers(launch) ? STATUS_OUT_OF_RESOURCES : STATUS_INVALID_VALUE;
    }
    uint32_t cluster_size[3];
    if (launch_cluster_size(launch, cluster_size))
        return STATUS_INVALID_CLUSTER_SIZE;
    uint64_t together = larger(volume(cluster_size), 1), blocks = volume(launch->grid_size) / together;
    uint32_t limit = launch_resident_limit(launch) / together;
    if (launch->is_cooperative && blocks > limit)
        return STATUS_COOPERATIVE_TOO_LARGE;
    Status status = kernel->uses_heap ? heap_prepare(context, HEAP_MALLOC) : STATUS_OK;
    if (status)
        return status;
    if (kernel->uses_printf)
        context->has_printed = true;

    LaunchWork *created =
        work_create(&launch_work, context, sizeof *created + launch->kernel->parameter_size, blocks);
    created->kernel = launch->kernel;
    created->resident_limit = larger(limit, 1);
    STAILQ_INIT(&created->parked);
    describe_grid(created, launch, cluster_size);
    status = compile(created, submission->error);
    if (!status && launch->is_cooperative)
        status = add_workspace(created);
    if (status) {
        free(created);
        return status;
    }
    choose_chunks(created);
    created->window = choose_window(created);
    signals_reclaim();
    *work = &created->work;
    return STATUS_OK;
}

const WorkType launch_work = {.create = create_launch,
                              .is_held = launch_is_held,
                              .has_turn = launch_has_turn,
                              .take_turn = launch_take_turn,
                              .retire = retire_launch};
