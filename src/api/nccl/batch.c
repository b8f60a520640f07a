/* A batch: the calls of a group that share communicators or streams, as one routine.
 *
 * A communicator runs one batch at a time. Calls get their numbers only then, so a graph can be launched
 * again and again. Each part of the routine is one step of one call. */
#include "api/nccl/internal.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    bool is_captured; /* so this copy may be one that is not meant to run */
    bool has_begun, has_ended;
    size_t count;
    Call calls[];
} Batch;

#define EACH_CALL(call, batch)                                                                               \
    for (__typeof__(&(batch)->calls[0]) call = (batch)->calls; (call) < (batch)->calls + (batch)->count;     \
         (call)++)

static void list_batch(const void *data, Operands *operands) {
    const Batch *batch = data;
    EACH_CALL(call, batch)
    call_list(call, operands);
}

static bool begin(Batch *batch) {
    EACH_CALL(call, batch)
    if (call->comm->batch)
        return false;
    EACH_CALL(call, batch) {
        Communicator *comm = call->comm;
        comm->batch = batch;
        comm->batch_number++;
        call->number = call_route(call).line->begun++;
        if (comm->departure == DEPARTED_DESTROYED)
            communicator_fail(comm, ncclInvalidUsage, "%s runs after its communicator was destroyed",
                              call->function);
    }
    return batch->has_begun = true;
}

static void end(Batch *batch) {
    EACH_CALL(call, batch) {
        if (call->comm->batch != batch)
            continue;
        call->comm->batch = NULL;
        call->comm->is_waiting = false;
        call->comm->waiting_since = 0;
    }
    batch->has_ended = true;
}

static bool is_pending(const Call *call) {
    return !call->comm->departure && call_route(call).line->ended <= call->number;
}

/* Calls that do not match are a bug of the program, and fail the context as a kernel's assertion would. The
 * loss of a peer is not, so the program can go on with another communicator. */
static int64_t plan_locked(Batch *batch) {
    if (!batch->has_begun && !begin(batch))
        return ROUTINE_WAITS;
    network_poll();
    EACH_CALL(call, batch)
    call->comm->is_waiting = false;
    int64_t ready_count = 0;
    EACH_CALL(call, batch) {
        call->is_ready =
            is_pending(call) && call_route(call).line->ended == call->number && call_is_ready(call);
        ready_count += call->is_ready;
    }
    bool has_pending = false, has_mismatch = false;
    EACH_CALL(call, batch) {
        if (ready_count)
            call->comm->waiting_since = 0;
        else
            wait_on(call->comm);
        has_pending |= is_pending(call);
        has_mismatch |= call->comm->error == ncclInvalidUsage;
    }
    if (ready_count || has_pending)
        return ready_count ? ready_count : ROUTINE_WAITS;
    end(batch);
    return has_mismatch ? ROUTINE_FAILS : ROUTINE_ENDS;
}

static int64_t plan_batch(void *data, uint32_t step) {
    (void)step;
    ranks_lock();
    int64_t count = plan_locked(data);
    ranks_unlock();
    return count;
}

static void run_batch_part(void *data, uint32_t step, uint64_t part) {
    (void)step;
    Call *call = ((Batch *)data)->calls;
    while (!call->is_ready || part--)
        call++;
    call_take_step(call);
}

static void hold_batch(void *data) {
    Batch *batch = data;
    ranks_lock();
    EACH_CALL(call, batch)
    call->comm->references++;
    ranks_unlock();
}

static void release_batch(void *data) {
    Batch *batch = data;
    bool is_cut_short = !batch->has_ended && (batch->has_begun || !batch->is_captured);
    ranks_lock();
    end(batch);
    EACH_CALL(call, batch) {
        if (is_cut_short && !call->comm->departure && call->comm->count > 1)
            communicator_fail(call->comm, ncclUnhandledCudaError, "%s cannot run, since device %d has failed",
                              call->function, call->comm->device);
        communicator_release(call->comm);
    }
    ranks_unlock();
}

static const RoutineType batch_type = {list_batch, plan_batch,    run_batch_part,
                                       hold_batch, release_batch, .waits = true};

cudaError_t batch_submit(const Call *calls, size_t count, bool is_captured) {
    size_t size = sizeof(Batch) + count * sizeof *calls;
    Batch *batch = heap_allocate(size);
    *batch = (Batch){.is_captured = is_captured, .count = count};
    memcpy(batch->calls, calls, count * sizeof *calls);
    Routine routine = {&batch_type, calls->function, batch, size, .sizes = {0, calls->comm->count}};
    EACH_CALL(call, batch) {
        routine.sizes[0] += call->signature.count;
        if (call->function != calls->function)
            routine.name = "ncclGroupEnd";
    }
    cudaError_t error = library_submit(calls->stream, routine);
    free(batch);
    return error;
}
