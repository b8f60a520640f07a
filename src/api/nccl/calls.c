/* The program's collectives, sends and receives, and the operations that it creates for them. */
#include "api/nccl/internal.h"

#include <stdlib.h>
#include <string.h>

#define NO_TYPE "datatype is no type"

/* ---- Operations ---- */

static CreatedOp *find_op(const Communicator *comm, ncclRedOp_t op) {
    CreatedOp *created = LIST_FIRST(&comm->ops);
    while (created && created->op != op)
        created = LIST_NEXT(created, link);
    return created;
}

ncclResult_t ncclRedOpCreatePreMulSum(ncclRedOp_t *op, void *scalar, ncclDataType_t type,
                                      ncclScalarResidence_t residence, ncclComm_t comm) {
    static _Atomic unsigned created_count;
    if (!op || !scalar || (unsigned)type >= ncclNumTypes)
        return reject(__func__, ncclInvalidArgument, op && scalar ? NO_TYPE : "op or scalar is NULL");
    Communicator *held = communicator_hold(comm);
    if (!held)
        return reject(__func__, ncclInvalidArgument, NO_COMMUNICATOR);
    *op = ncclNumOps + created_count++ % (ncclMaxRedOp - ncclNumOps);
    CreatedOp *created = heap_allocate(sizeof *created);
    *created = (CreatedOp){.op = *op, .type = type};
    if (residence == ncclScalarHostImmediate)
        memcpy(&created->factor.value, scalar, data_types[type].size);
    else
        created->factor.on_device = scalar;
    LIST_INSERT_HEAD(&held->ops, created, link);
    communicator_drop(held);
    return ncclSuccess;
}

ncclResult_t ncclRedOpDestroy(ncclRedOp_t op, ncclComm_t comm) {
    Communicator *held = communicator_hold(comm);
    if (!held)
        return reject(__func__, ncclInvalidArgument, NO_COMMUNICATOR);
    CreatedOp *created = find_op(held, op);
    if (created)
        LIST_REMOVE(created, link);
    communicator_drop(held);
    if (!created)
        return reject(__func__, ncclInvalidArgument, "op was not created for this communicator");
    free(created);
    return ncclSuccess;
}

/* ---- Calls ---- */

/* Says what is wrong with the arguments, or else looks up the operation. */
static const char *prepare(Call *call) {
    Signature *signature = &call->signature;
    if (call->comm->stage != STAGE_JOINED)
        return "comm is still being created";
    if (call->comm->is_finalized)
        return "comm has been finalized";
    if (signature->root < 0 || signature->root >= call->comm->count)
        return is_collective(signature) ? "root is no rank" : "peer is no rank";
    if ((unsigned)signature->type >= ncclNumTypes)
        return NO_TYPE;
    if (signature->count > PTRDIFF_MAX / sizeof(double) / call->comm->count)
        return "count exceeds all memory";
    if ((unsigned)signature->op < ncclNumOps)
        return NULL;
    const CreatedOp *created = find_op(call->comm, signature->op);
    if (!created || created->type != signature->type)
        return created ? "op was created for another type" : "op is no operation of this communicator";
    if (call->comm->count == 1 && data_types[signature->type].is_float &&
        data_types[signature->type].size == 1)
        return "with one rank, NVIDIA's library cannot premultiply floats of 8 bits";
    signature->op = PREMULTIPLIED_SUM;
    call->factor = created->factor;
    return NULL;
}

static ncclResult_t add(Call call) {
    call.comm = communicator_hold(call.comm);
    if (!call.comm)
        return reject(call.function, ncclInvalidArgument, NO_COMMUNICATOR);
    ncclResult_t result = pass_error(call.function, call.comm);
    const char *fault = result ? NULL : prepare(&call);
    if (fault)
        result = reject(call.function, ncclInvalidArgument, fault);
    /* An empty message to or from another rank needs no counterpart. */
    if (result || (!call.signature.count && !is_collective(&call.signature) && !is_to_itself(&call)))
        communicator_drop(call.comm);
    else
        group_add_call(&call);
    return result;
}

static ncclResult_t issue(Call call) {
    ncclGroupStart();
    return group_end(call.function, add(call));
}

ncclResult_t ncclAllReduce(const void *input, void *output, size_t count, ncclDataType_t type, ncclRedOp_t op,
                           ncclComm_t comm, cudaStream_t stream) {
    return issue((Call){{count, CALL_ALL_REDUCE, type, op}, __func__, comm, stream, input, output});
}

ncclResult_t ncclReduce(const void *input, void *output, size_t count, ncclDataType_t type, ncclRedOp_t op,
                        int root, ncclComm_t comm, cudaStream_t stream) {
    return issue((Call){{count, CALL_REDUCE, type, op, root}, __func__, comm, stream, input, output});
}

ncclResult_t ncclReduceScatter(const void *input, void *output, size_t count, ncclDataType_t type,
                               ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream) {
    return issue((Call){{count, CALL_REDUCE_SCATTER, type, op}, __func__, comm, stream, input, output});
}

ncclResult_t ncclBroadcast(const void *input, void *output, size_t count, ncclDataType_t type, int root,
                           ncclComm_t comm, cudaStream_t stream) {
    return issue((Call){{count, CALL_BROADCAST, type, .root = root}, __func__, comm, stream, input, output});
}

ncclResult_t ncclBcast(void *buffer, size_t count, ncclDataType_t type, int root, ncclComm_t comm,
                       cudaStream_t stream) {
    return issue((Call){{count, CALL_BROADCAST, type, .root = root}, __func__, comm, stream, buffer, buffer});
}

ncclResult_t ncclAllGather(const void *input, void *output, size_t count, ncclDataType_t type,
                           ncclComm_t comm, cudaStream_t stream) {
    return issue((Call){{count, CALL_ALL_GATHER, type}, __func__, comm, stream, input, output});
}

ncclResult_t ncclAlltoAll(const void *input, void *output, size_t count, ncclDataType_t type, ncclComm_t comm,
                          cudaStream_t stream) {
    return issue((Call){{count, CALL_ALL_TO_ALL, type}, __func__, comm, stream, input, output});
}

ncclResult_t ncclGather(const void *input, void *output, size_t count, ncclDataType_t type, int root,
                        ncclComm_t comm, cudaStream_t stream) {
    return issue((Call){{count, CALL_GATHER, type, .root = root}, __func__, comm, stream, input, output});
}

ncclResult_t ncclScatter(const void *input, void *output, size_t count, ncclDataType_t type, int root,
                         ncclComm_t comm, cudaStream_t stream) {
    return issue((Call){{count, CALL_SCATTER, type, .root = root}, __func__, comm, stream, input, output});
}

ncclResult_t ncclSend(const void *input, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
    return issue((Call){{count, CALL_SEND, type, .root = peer}, __func__, comm, stream, input, NULL});
}

ncclResult_t ncclRecv(void *output, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
    return issue((Call){{count, CALL_RECEIVE, type, .root = peer}, __func__, comm, stream, NULL, output});
}
