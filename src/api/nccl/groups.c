/* Groups. Every call is in one, if only in its own, and the outermost end does the work. */
#include "api/nccl/internal.h"

#include <stdlib.h>

typedef struct {
    Communicator *comm;
    ncclComm_t *handle;
} Join;

typedef struct {
    Arena arena;
    unsigned depth;
    ncclResult_t result;
    LIST(Call) calls;
    LIST(Join) joins;
} Group;

static _Thread_local Group *group;

int device_switch(int device) {
    int previous = device;
    cudaGetDevice(&previous);
    if (previous != device)
        cudaSetDevice(device);
    return previous;
}

/* ---- Joins ---- */

void group_add_join(Communicator *comm, ncclComm_t *handle) {
    *handle = communicator_hold(comm);
    LIST_PUSH(&group->arena, group->joins, (Join){comm, handle});
}

static void await_joins(const Group *ended) {
    ranks_lock();
    for (uint64_t pause = MILLISECOND / 20;; pause = smaller(pause * 2, 10 * MILLISECOND)) {
        bool is_done = true;
        for (uint32_t i = 0; i < ended->joins.count; i++)
            is_done &= join_advance(ended->joins.items[i].comm) || !ended->joins.items[i].comm->is_blocking;
        if (is_done || ended->result)
            break;
        ranks_pause(pause);
    }
    ranks_unlock();
}

static ncclResult_t settle_join(const char *function, Join join, bool is_abandoned) {
    Communicator *comm = join.comm;
    ncclResult_t result = pass_error(function, comm);
    ranks_lock();
    if (is_abandoned || (comm->is_blocking && (result || !comm->peers))) {
        *join.handle = NULL;
        communicator_close(comm, DEPARTED_FAILED);
    } else if (!result && !comm->is_blocking) {
        result = ncclInProgress;
    }
    communicator_release(comm);
    ranks_unlock();
    return result;
}

/* ---- Calls ---- */

void group_add_call(const Call *call) {
    LIST_PUSH(&group->arena, group->calls, *call);
}

static bool are_tied(const Call *first, const Call *second) {
    return first->comm == second->comm ||
           (first->stream == second->stream && first->comm->device == second->comm->device);
}

/* Gives each call the index of the first in its batch. Calls that share a communicator or a stream may wait
 * for each other's counterparts, so they must run together. */
static void find_batches(const Call *calls, uint32_t count, uint32_t *leaders) {
    for (uint32_t last = 0; last < count; last++) {
        leaders[last] = last;
        for (uint32_t other = 0; other < last; other++) {
            if (leaders[other] == leaders[last] || !are_tied(&calls[other], &calls[last]))
                continue;
            uint32_t kept = smaller(leaders[other], leaders[last]),
                     merged = larger(leaders[other], leaders[last]);
            for (uint32_t i = merged; i <= last; i++)
                leaders[i] = leaders[i] == merged ? kept : leaders[i];
        }
    }
}

/* 0 if the stream is not being captured. */
static cudaError_t find_capture(cudaStream_t stream, unsigned long long *capture) {
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    cudaError_t error = cudaStreamGetCaptureInfo(stream, &status, capture, NULL, NULL, NULL, NULL);
    *capture = status == cudaStreamCaptureStatusNone ? 0 : *capture + 1;
    return error;
}

static cudaEvent_t *event_of(const Call *call, unsigned long long capture) {
    return capture ? &call->comm->captured_event : &call->comm->event;
}

static bool repeats(const Call *calls, uint32_t index) {
    return index && calls[index].comm == calls[index - 1].comm &&
           calls[index].stream == calls[index - 1].stream;
}

/* A batch follows the communicator's earlier ones, and all that is in the call's own stream. */
static cudaError_t order_before(const Call *call, cudaStream_t stream, unsigned long long capture) {
    cudaEvent_t *event = event_of(call, capture);
    cudaError_t error = cudaSuccess;
    if (!*event)
        error = cudaEventCreateWithFlags(event, cudaEventDisableTiming);
    else if (!capture || capture == call->comm->capture)
        error = cudaStreamWaitEvent(stream, *event, 0);
    if (error || call->stream == stream)
        return error;
    error = cudaEventRecord(*event, call->stream);
    return error ? error : cudaStreamWaitEvent(stream, *event, 0);
}

/* This fails only if the context has meanwhile, which the program will hear of. */
static void order_after(const Call *call, cudaStream_t stream, unsigned long long capture) {
    if (capture)
        call->comm->capture = capture;
    cudaEventRecord(*event_of(call, capture), stream);
    if (call->stream != stream)
        cudaStreamWaitEvent(call->stream, *event_of(call, capture), 0);
}

/* The batch goes into the stream of its first call. */
static cudaError_t submit_in_order(const Call *calls, uint32_t count) {
    cudaStream_t stream = calls->stream;
    unsigned long long capture = 0;
    cudaError_t error = find_capture(stream, &capture);
    for (uint32_t i = 0; i < count && !error; i++) {
        unsigned long long own = capture;
        if (calls[i].stream != stream && !(error = find_capture(calls[i].stream, &own)) && own != capture)
            error = cudaErrorStreamCaptureIsolation;
        if (!error && !repeats(calls, i))
            error = order_before(&calls[i], stream, capture);
    }
    if (!error)
        error = batch_submit(calls, count, capture);
    for (uint32_t i = 0; i < count && !error; i++)
        if (!repeats(calls, i))
            order_after(&calls[i], stream, capture);
    return error;
}

/* The peers may have submitted their side, so they must hear of a failure. */
static ncclResult_t submit_batch(const char *function, const Call *calls, uint32_t count) {
    int previous = device_switch(calls->comm->device);
    cudaError_t error = submit_in_order(calls, count);
    device_switch(previous);
    const char *cause = error ? cudaGetErrorString(error) : NULL;
    ranks_lock();
    for (const Call *call = calls; error && call < calls + count; call++) {
        if (call->comm->count > 1)
            communicator_fail(call->comm, ncclUnhandledCudaError, "%s cannot go into its stream: %s",
                              call->function, cause);
        call->comm->is_error_known = true;
    }
    ranks_unlock();
    return reject_cuda(function, error);
}

static void submit_calls(const char *function, Group *ended) {
    const Call *calls = ended->calls.items;
    uint32_t count = ended->calls.count;
    uint32_t *leaders = ARENA_NEW(&ended->arena, uint32_t, count);
    Call *batch = ARENA_NEW(&ended->arena, Call, count);
    find_batches(calls, count, leaders);
    for (uint32_t leader = 0; leader < count; leader++) {
        uint32_t size = 0;
        for (uint32_t i = leader; leaders[leader] == leader && i < count; i++)
            if (leaders[i] == leader)
                batch[size++] = calls[i];
        ncclResult_t result = size ? submit_batch(function, batch, size) : ncclSuccess;
        ended->result = ended->result ? ended->result : result;
    }
}

/* A rank's messages to itself can pair up only within a group. */
static bool has_lone_message(const Call *calls, uint32_t count) {
    for (const Call *call = calls; call < calls + count; call++) {
        int balance = 0;
        for (const Call *other = calls; is_to_itself(call) && other < calls + count; other++)
            if (other->comm == call->comm && is_to_itself(other))
                balance += other->signature.kind == CALL_SEND ? 1 : -1;
        if (balance)
            return true;
    }
    return false;
}

/* ---- Starts and ends ---- */

ncclResult_t ncclGroupStart(void) {
    if (!group)
        group = heap_allocate(sizeof *group);
    group->depth++;
    return ncclSuccess;
}

ncclResult_t group_end(const char *function, ncclResult_t result) {
    Group *ended = group;
    ended->result = ended->result ? ended->result : result;
    if (--ended->depth)
        return result;
    group = NULL;
    if (!ended->result && has_lone_message(ended->calls.items, ended->calls.count))
        ended->result = reject(function, ncclInvalidUsage,
                               "a rank's send to itself and its receive are not in one group");
    bool is_abandoned = ended->result;
    await_joins(ended);
    if (!is_abandoned)
        submit_calls(function, ended);
    result = ended->result;
    for (uint32_t i = 0; i < ended->joins.count; i++) {
        ncclResult_t joined = settle_join(function, ended->joins.items[i], is_abandoned);
        result = joined && (!result || result == ncclInProgress) ? joined : result;
    }
    for (uint32_t i = 0; i < ended->calls.count; i++)
        communicator_drop(ended->calls.items[i].comm);
    arena_release(&ended->arena);
    free(ended);
    return result;
}

ncclResult_t ncclGroupEnd(void) {
    return group ? group_end(__func__, ncclSuccess) : reject(__func__, ncclInvalidUsage, "no group is open");
}
