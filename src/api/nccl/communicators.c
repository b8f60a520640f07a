/* The program's calls that create, describe and end communicators. */
#include "api/nccl/internal.h"

#include <stdlib.h>
#include <string.h>

ncclResult_t ncclGetVersion(int *version) {
    if (!version)
        return reject(__func__, ncclInvalidArgument, NO_PLACE);
    *version = NCCL_VERSION_CODE;
    return ncclSuccess;
}

/* ---- Creating ---- */

ncclResult_t ncclGetUniqueId(ncclUniqueId *id) {
    if (!id)
        return reject(__func__, ncclInvalidArgument, NO_PLACE);
    ranks_lock();
    Ticket ticket = ticket_create();
    ranks_unlock();
    memcpy(memset(id, 0, sizeof *id), &ticket, sizeof ticket);
    return ncclSuccess;
}

/* Says what is wrong with a configuration, or else applies it. */
static const char *configure(const ncclConfig_t *config, bool *is_blocking) {
    if (!config)
        return NULL;
    if (config->magic != ((ncclConfig_t)NCCL_CONFIG_INITIALIZER).magic)
        return "config does not come from NCCL_CONFIG_INITIALIZER";
    if (config->blocking == 0 || config->blocking == 1)
        *is_blocking = config->blocking;
    else if (config->blocking != NCCL_CONFIG_UNDEF_INT)
        return "config->blocking is neither 0 nor 1";
    return NULL;
}

static ncclResult_t add_rank(const char *function, ncclComm_t *handle, int count, const ncclUniqueId *id,
                             int rank, const ncclConfig_t *config) {
    Ticket ticket;
    memcpy(&ticket, id, sizeof ticket);
    bool is_blocking = true;
    const char *fault = !handle                     ? NO_PLACE
                        : rank < 0 || rank >= count ? "the rank is not from 0 to the number of ranks less 1"
                        : !ticket.process           ? "the id does not come from ncclGetUniqueId"
                                                    : configure(config, &is_blocking);
    if (fault)
        return reject(function, ncclInvalidArgument, fault);
    int device = 0;
    cudaError_t error = cudaGetDevice(&device);
    if (error)
        return reject_cuda(function, error);
    ranks_lock();
    Communicator *comm = communicator_create(device, is_blocking);
    join_begin(comm, ticket, rank, count);
    ranks_unlock();
    group_add_join(comm, handle);
    return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t *comm, int count, ncclUniqueId id, int rank) {
    ncclGroupStart();
    return group_end(__func__, add_rank(__func__, comm, count, &id, rank, NULL));
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t *comm, int count, ncclUniqueId id, int rank,
                                    ncclConfig_t *config) {
    ncclGroupStart();
    return group_end(__func__, add_rank(__func__, comm, count, &id, rank, config));
}

ncclResult_t ncclCommInitRankScalable(ncclComm_t *comm, int count, int rank, int id_count, ncclUniqueId *ids,
                                      ncclConfig_t *config) {
    if (id_count < 1 || !ids)
        return reject(__func__, ncclInvalidArgument, "there is no id");
    ncclGroupStart();
    return group_end(__func__, add_rank(__func__, comm, count, ids, rank, config));
}

ncclResult_t ncclCommInitAll(ncclComm_t *comms, int count, const int *devices) {
    if (!comms || count < 0)
        return reject(__func__, ncclInvalidArgument, comms ? "the number of devices is negative" : NO_PLACE);
    int device_count = 0;
    cudaError_t error = cudaGetDeviceCount(&device_count);
    if (error)
        return reject_cuda(__func__, error);
    for (int rank = 0; rank < count; rank++) {
        if ((unsigned)(devices ? devices[rank] : rank) >= (unsigned)device_count)
            return reject(__func__, devices ? ncclInvalidArgument : ncclUnhandledCudaError,
                          "there is no such device; drywarp's option --gpus gives more");
        for (int earlier = 0; devices && earlier < rank; earlier++)
            if (devices[earlier] == devices[rank])
                return reject(__func__, ncclInvalidUsage, "a device is listed twice");
    }
    ncclGroupStart();
    ranks_lock();
    Ticket ticket = ticket_create();
    for (int rank = 0; rank < count; rank++) {
        comms[rank] = communicator_create(devices ? devices[rank] : rank, true);
        join_begin(comms[rank], ticket, rank, count);
    }
    ranks_unlock();
    for (int rank = 0; rank < count; rank++)
        group_add_join(comms[rank], &comms[rank]);
    return group_end(__func__, ncclSuccess);
}

/* ---- Creating from another ---- */

static ncclResult_t check_parent(const char *function, const Communicator *parent, const ncclComm_t *handle,
                                 const ncclConfig_t *config, bool *is_blocking) {
    *is_blocking = parent && parent->is_blocking;
    const char *fault = !parent                         ? NO_COMMUNICATOR
                        : parent->stage != STAGE_JOINED ? "comm is still being created"
                        : !handle                       ? NO_PLACE
                                                        : configure(config, is_blocking);
    return fault ? reject(function, ncclInvalidArgument, fault) : ncclSuccess;
}

ncclResult_t ncclCommSplit(ncclComm_t comm, int color, int key, ncclComm_t *part, ncclConfig_t *config) {
    Communicator *parent = communicator_hold(comm);
    bool is_blocking = true;
    ncclResult_t result = check_parent(__func__, parent, part, config, &is_blocking);
    ncclGroupStart();
    if (!result) {
        ranks_lock();
        /* Without a colour the program gets no handle to ask about. */
        Communicator *child = communicator_create(parent->device, is_blocking || color == NCCL_SPLIT_NOCOLOR);
        join_begin_split(child, parent, (SplitChoice){color, key});
        ranks_unlock();
        group_add_join(child, part);
    }
    communicator_drop(parent);
    return group_end(__func__, result);
}

static bool is_among(int rank, const int *ranks, int count) {
    for (int index = 0; index < count; index++)
        if (ranks[index] == rank)
            return true;
    return false;
}

/* The excluded ranks take no part, so this works when they are dead. */
static Communicator *shrink(Communicator *parent, const int *excluded, int excluded_count, bool is_blocking) {
    Ticket ticket = ticket_derive(parent->ticket, ~parent->shrink_count++);
    int rank = 0, count = 0;
    for (int peer = 0; peer < parent->count; peer++) {
        if (is_among(peer, excluded, excluded_count))
            continue;
        ticket = ticket_derive(ticket, peer);
        rank += peer < parent->rank;
        count++;
    }
    Communicator *child = communicator_create(parent->device, is_blocking);
    join_begin(child, ticket, rank, count);
    return child;
}

ncclResult_t ncclCommShrink(ncclComm_t comm, int *excluded, int excluded_count, ncclComm_t *rest,
                            ncclConfig_t *config, int flags) {
    Communicator *parent = communicator_hold(comm);
    bool is_blocking = true;
    ncclResult_t result = check_parent(__func__, parent, rest, config, &is_blocking);
    if (!result && (!excluded || excluded_count < 1 || is_among(parent->rank, excluded, excluded_count)))
        result = reject(__func__, ncclInvalidArgument, "the list of ranks is empty, or has the caller's");
    ncclGroupStart();
    if (!result) {
        ranks_lock();
        if (flags & NCCL_SHRINK_ABORT)
            communicator_depart(parent, DEPARTED_ABORTED);
        Communicator *child = shrink(parent, excluded, excluded_count, is_blocking);
        ranks_unlock();
        group_add_join(child, rest);
    }
    communicator_drop(parent);
    return group_end(__func__, result);
}

/* ---- Asking ---- */

static ncclResult_t give_field(const char *function, ncclComm_t handle, size_t offset, int *value) {
    Communicator *comm = communicator_hold(handle);
    if (comm && value)
        memcpy(value, (char *)comm + offset, sizeof *value);
    communicator_drop(comm);
    return comm && value ? ncclSuccess
                         : reject(function, ncclInvalidArgument, comm ? NO_PLACE : NO_COMMUNICATOR);
}

ncclResult_t ncclCommCount(ncclComm_t comm, int *count) {
    return give_field(__func__, comm, offsetof(Communicator, count), count);
}

ncclResult_t ncclCommUserRank(ncclComm_t comm, int *rank) {
    return give_field(__func__, comm, offsetof(Communicator, rank), rank);
}

ncclResult_t ncclCommCuDevice(ncclComm_t comm, int *device) {
    return give_field(__func__, comm, offsetof(Communicator, device), device);
}

/* A program may ask about one of its ranks until that is ready, which needs all of them to go on joining. */
ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t *result) {
    Communicator *held = result ? communicator_hold(comm) : NULL;
    if (!held)
        return reject(__func__, ncclInvalidArgument, result ? NO_COMMUNICATOR : NO_PLACE);
    ranks_lock();
    Communicator *each = NULL;
    LIST_FOREACH (each, &communicators, link)
        if (!each->is_blocking)
            join_advance(each);
    *result = held->error ? held->error : held->stage == STAGE_JOINED ? ncclSuccess : ncclInProgress;
    held->is_error_known = held->error;
    if (*result == ncclInProgress)
        ranks_pause(MILLISECOND);
    communicator_release(held);
    ranks_unlock();
    return ncclSuccess;
}

/* ---- Ending ---- */

/* Waits for the rank's calls. No event tells of a graph's launches. Errors of CUDA stay for the program to
 * see. */
static ncclResult_t finalize(const char *function, Communicator *comm) {
    if (comm->event)
        cudaEventSynchronize(comm->event);
    if (comm->captured_event) {
        int previous = device_switch(comm->device);
        cudaDeviceSynchronize();
        device_switch(previous);
    }
    ranks_lock();
    comm->is_finalized = true;
    communicator_depart(comm, DEPARTED_DESTROYED);
    network_flush();
    bool is_error_known = comm->is_error_known;
    ranks_unlock();
    return is_error_known ? ncclSuccess : pass_error(function, comm);
}

static void destroy(Communicator *comm, Departure departure) {
    ranks_lock();
    communicator_close(comm, departure);
    ranks_unlock();
    if (comm->event)
        cudaEventDestroy(comm->event);
    if (comm->captured_event)
        cudaEventDestroy(comm->captured_event);
    communicator_drop(comm);
}

static ncclResult_t accept_null(const char *function, ncclComm_t handle) {
    return handle ? reject(function, ncclInvalidArgument, NO_COMMUNICATOR) : ncclSuccess;
}

ncclResult_t ncclCommFinalize(ncclComm_t comm) {
    Communicator *held = communicator_hold(comm);
    if (!held)
        return accept_null(__func__, comm);
    ncclResult_t result = held->is_finalized
                              ? reject(__func__, ncclInvalidArgument, "comm has been finalized")
                              : finalize(__func__, held);
    communicator_drop(held);
    return result;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
    Communicator *held = communicator_hold(comm);
    if (!held)
        return accept_null(__func__, comm);
    ncclResult_t result = finalize(__func__, held);
    destroy(held, DEPARTED_DESTROYED);
    return result;
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
    Communicator *held = communicator_hold(comm);
    if (!held)
        return accept_null(__func__, comm);
    destroy(held, DEPARTED_ABORTED);
    return ncclSuccess;
}

/* ---- Buffers: every kind of memory is equally quick here ---- */

ncclResult_t ncclMemAlloc(void **buffer, size_t size) {
    return reject_cuda(__func__, cudaMalloc(buffer, size));
}

ncclResult_t ncclMemFree(void *buffer) {
    return reject_cuda(__func__, cudaFree(buffer));
}

ncclResult_t ncclCommRegister(ncclComm_t comm, void *buffer, size_t size, void **handle) {
    Communicator *held = handle ? communicator_hold(comm) : NULL;
    if (!held)
        return reject(__func__, ncclInvalidArgument, handle ? NO_COMMUNICATOR : NO_PLACE);
    *handle = size ? buffer : NULL;
    held->registration_count += *handle != NULL;
    communicator_drop(held);
    return ncclSuccess;
}

ncclResult_t ncclCommDeregister(ncclComm_t comm, void *handle) {
    Communicator *held = communicator_hold(comm);
    if (!held)
        return reject(__func__, ncclInvalidArgument, NO_COMMUNICATOR);
    bool is_stale = handle && !held->registration_count;
    held->registration_count -= handle && !is_stale;
    communicator_drop(held);
    return is_stale ? reject(__func__, ncclInvalidUsage, "no buffer is registered") : ncclSuccess;
}
