/* Failures, and their words. */
#include "api/nccl/internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const struct {
    const char *name, *text;
} results[ncclNumResults] = {
    {"ncclSuccess", "no error"},
    {"ncclUnhandledCudaError", "unhandled cuda error (run with NCCL_DEBUG=INFO for details)"},
    {"ncclSystemError", "unhandled system error (run with NCCL_DEBUG=INFO for details)"},
    {"ncclInternalError", "internal error - please report this issue to the NCCL developers"},
    {"ncclInvalidArgument", "invalid argument (run with NCCL_DEBUG=WARN for details)"},
    {"ncclInvalidUsage", "invalid usage (run with NCCL_DEBUG=WARN for details)"},
    {"ncclRemoteError", "remote process exited or there was a network error"},
    {"ncclInProgress", "NCCL operation in progress"},
};

static const struct {
    ncclResult_t status;
    const char *text;
} departures[] = {
    [DEPARTED_DESTROYED] = {ncclInvalidUsage, "it has destroyed its communicator"},
    [DEPARTED_ENDED] = {ncclInvalidUsage, "its process has ended"},
    [DEPARTED_MISMATCHED] = {ncclInvalidUsage, "it has met calls that do not match"},
    [DEPARTED_ABORTED] = {ncclRemoteError, "it has aborted its communicator"},
    [DEPARTED_FAILED] = {ncclRemoteError, "it has failed"},
    [DEPARTED_DIED] = {ncclRemoteError, "its process has died, or cannot be reached"},
};

static char last_error[sizeof(Error)];

const char *ncclGetErrorString(ncclResult_t result) {
    return (unsigned)result < ncclNumResults ? results[result].text : "unknown result code";
}

const char *ncclGetLastError(ncclComm_t comm) {
    (void)comm;
    return last_error;
}

ncclResult_t reject(const char *function, ncclResult_t status, const char *cause) {
    const char *level = getenv("NCCL_DEBUG");
    if (level && *level && strcasecmp(level, "VERSION") != 0)
        report("%s: %s", function, cause);
    ranks_lock();
    snprintf(last_error, sizeof last_error, "%s: %s", function, cause);
    ranks_unlock();
    library_call_failed(function, status, results[status].name, cause);
    return status;
}

ncclResult_t reject_cuda(const char *function, cudaError_t error) {
    return error ? reject(function, ncclUnhandledCudaError, cudaGetErrorString(error)) : ncclSuccess;
}

ncclResult_t pass_error(const char *function, Communicator *comm) {
    ranks_lock();
    ncclResult_t status = comm->error;
    comm->is_error_known = status;
    ranks_unlock();
    if (status)
        library_call_failed(function, status, results[status].name, "the communicator has failed");
    return status;
}

void communicator_fail(Communicator *comm, ncclResult_t status, const char *format, ...) {
    if (comm->error)
        return;
    int length = snprintf(last_error, sizeof last_error, "NCCL rank %d of %d: ", comm->rank, comm->count);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_error + length, sizeof last_error - length, format, arguments);
    va_end(arguments);
    report("%s", last_error);
    comm->error = status;
    communicator_depart(comm, status == ncclInvalidUsage ? DEPARTED_MISMATCHED : DEPARTED_FAILED);
}

void communicator_miss(Communicator *comm, int peer, const char *what) {
    Departure departure = comm->peers[peer].departure;
    communicator_fail(comm, departures[departure].status, "rank %d will not take part in %s: %s", peer, what,
                      departures[departure].text);
}

#define MISSING(name) DECLINE_WITH(ncclInvalidUsage, name)
#include "api/nccl/missing.def"
