/* A launch: the tallies of its blocks while it runs, and their sum when it ends. */
#include "base/float_state.h"
#include "tools/profile/internal.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Guards the kernels' records. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void move_to_file(ProfiledKernel *kernel, const Kernel *loaded) {
    pthread_mutex_lock(&lock);
    if (!kernel->is_launched) {
        KernelRecord *record = kernel->view.record;
        record->code.shared_size = loaded->shared_size;
        record->code.knows_registers = loaded->knows_registers;
        if (loaded->knows_registers)
            record->code.registers = loaded->registers;
        size_t size = kernel_file_size(&record->code);
        kernel->view = view_kernel(map_record(KERNEL_FILE_PREFIX, record, size, size));
        kernel->is_launched = true;
        free(record);
    }
    pthread_mutex_unlock(&lock);
}

void launch_begin(ProfiledLaunch *launch, const Launch *request) {
    static _Atomic uint64_t launch_count;
    const DeviceModel *model = &context_device(request->kernel->context)->model;
    Moment *moment = launch->moment;
    launch->number = ++launch_count;
    launch->kernel = request->kernel->note;
    move_to_file(launch->kernel, request->kernel);
    Shape *shape = &launch->shape;
    memcpy(shape->block_size, request->block_size, sizeof shape->block_size);
    memcpy(shape->grid_size, request->grid_size, sizeof shape->grid_size);
    BlockNeeds needs = kernel_needs(request->kernel, shape_threads(shape), request->dynamic_shared_size);
    shape->dynamic_shared_size = request->dynamic_shared_size;
    shape->shared_percentage = needs.shared_percentage;
    shape->launches = 1;
    needs.registers = launch->kernel->view.record->code.registers;
    Residency residency = model_residency(model, needs);
    uint64_t blocks = shape_blocks(shape);
    launch->speeds = speeds_of(model);
    launch->spread = spread_of(&launch->speeds, (double)blocks, residency.blocks, shape_warps(shape));
    launch->plan = plan_caches(&launch->speeds, residency, blocks, shape_warps(shape));
    balance_begin(launch);
    uint64_t room = larger(residency.blocks, 1) * launch->plan.multiprocessors;
    if (moment) {
        moment->subject = launch->kernel->view.record->id;
        moment->share = (uint16_t)((smaller(blocks, room) * WHOLE_SHARE + room - 1) / room);
    }
}

Tally *launch_tally(ProfiledLaunch *launch, const JitBlock *block) {
    for (Tally *tally = launch->tallies; tally; tally = tally->next)
        if (tally->owner == block)
            return tally;
    const CodeRecord *code = &launch->kernel->view.record->code;
    Tally *tally = heap_allocate(sizeof *tally + code->block_count * sizeof(JitCount) +
                                 code->site_count * (sizeof(SiteCounts) + sizeof(Example) + sizeof(Streak)));
    tally->owner = block;
    tally->counts = (Counts){(JitCount *)(tally + 1), .traffic = &tally->traffic};
    tally->counts.sites = (SiteCounts *)(tally->counts.blocks + code->block_count);
    tally->examples = (Example *)(tally->counts.sites + code->site_count);
    tally->streaks = (Streak *)(tally->examples + code->site_count);
    while (!atomic_compare_exchange_weak(&launch->tallies, &tally->next, tally)) {
    }
    return tally;
}

static void merge_tally(const CodeRecord *code, Tally *sum, Tally *more) {
    add_counts(code, sum->counts, more->counts);
    keep_examples(code, sum->examples, more->examples);
    merge_touches(&sum->touches, &more->touches);
    for (uint32_t slot = 0; sum->heat && more->heat && slot < HEAT_SLOTS; slot++)
        sum->heat[slot] += more->heat[slot];
    if (sum->heat)
        free(more->heat);
    else
        sum->heat = more->heat;
    free(more);
}

static void find_traffic(const ProfiledLaunch *launch, Tally *sum) {
    uint64_t *traffic = sum->traffic.figures;
    play_touches(&launch->plan, &sum->touches, &sum->traffic);
    /* Atomics that are spread over many lines warm all slots alike. */
    uint64_t most = 0, least = UINT64_MAX;
    for (uint32_t slot = 0; sum->heat && slot < HEAT_SLOTS; slot++) {
        most = larger(most, sum->heat[slot]);
        least = smaller(least, sum->heat[slot]);
    }
    traffic[TRAFFIC_HOTTEST] = sum->heat ? most - least : 0;
    traffic[TRAFFIC_BLOCKS] = shape_blocks(&launch->shape);
    traffic[TRAFFIC_WARPS] = traffic[TRAFFIC_BLOCKS] * shape_warps(&launch->shape);
    /* A block can have no more bytes on their way than its shared memory holds. */
    uint64_t room = launch->kernel->view.record->code.shared_size + launch->shape.dynamic_shared_size;
    traffic[TRAFFIC_BULK_WAITS] = traffic[TRAFFIC_BULK_BYTES] * shape_warps(&launch->shape) / larger(room, 1);
}

static void record_launch(ProfiledLaunch *launch, Tally *sum) {
    const KernelView *view = &launch->kernel->view;
    fenv_t theirs = float_state_reset();
    Effort effort = estimate_effort(&launch->speeds, view, sum->counts, balanced_spread(launch));
    launch->shape.nanoseconds = LAUNCH_NANOSECONDS + (uint64_t)combine_effort(&effort);
    pthread_mutex_lock(&lock);
    KernelRecord *record = view->record;
    add_counts(&record->code, view->counts, sum->counts);
    keep_examples(&record->code, view->examples, sum->examples);
    add_shape(record, &launch->shape);
    for (Part part = 0; part < PART_COUNT; part++)
        record->part_picoseconds[part] += (uint64_t)(effort.parts[part] * PICOSECONDS);
    record->nanoseconds += launch->shape.nanoseconds;
    record->launches++;
    pthread_mutex_unlock(&lock);
    fesetenv(&theirs);
}

/* A launch that was dropped has no tallies. */
uint64_t launch_end(ProfiledLaunch *launch) {
    Tally *sum = launch->tallies;
    for (Tally *tally = sum; tally; tally = tally->next)
        for (uint32_t site = 0; site < launch->kernel->view.record->code.site_count; site++)
            end_streak(&tally->streaks[site], &tally->counts.sites[site]);
    if (sum) {
        for (Tally *tally = sum->next, *next; tally; tally = next) {
            next = tally->next;
            merge_tally(&launch->kernel->view.record->code, sum, tally);
        }
        find_traffic(launch, sum);
        record_launch(launch, sum);
        free(sum->heat);
        free(sum);
    }
    free(launch->block_slots);
    return launch->shape.nanoseconds;
}
