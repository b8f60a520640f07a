/* How a call moves its data.
 *
 * In each step, every rank posts one message to each of the call's peers, with or without data, and then
 * waits for one from each. So all see whether the calls match, none gets far ahead, and none touches
 * another's memory. An element is reduced by one rank, in the order of the ranks, so all get the same bits on
 * every run. */
#include "api/nccl/internal.h"

#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 256 * 1024 };

const Shape shapes[] = {
    [CALL_ALL_REDUCE] = {"ncclAllReduce", .reduces = true},
    [CALL_REDUCE] = {"ncclReduce", .reduces = true, .only_root_receives = true},
    [CALL_REDUCE_SCATTER] = {"ncclReduceScatter", .reduces = true, .slices_input = true},
    [CALL_BROADCAST] = {"ncclBroadcast", .only_root_sends = true},
    [CALL_ALL_GATHER] = {"ncclAllGather", .slices_output = true},
    [CALL_ALL_TO_ALL] = {"ncclAlltoAll", .slices_input = true, .slices_output = true},
    [CALL_GATHER] = {"ncclGather", .only_root_receives = true, .slices_output = true},
    [CALL_SCATTER] = {"ncclScatter", .only_root_sends = true, .slices_input = true},
    [CALL_SEND] = {"ncclSend"},
    [CALL_RECEIVE] = {"ncclRecv"},
};

Route call_route(const Call *call) {
    Communicator *comm = call->comm;
    int peer = call->signature.root;
    if (call->signature.kind == CALL_SEND)
        return (Route){peer, peer + 1, CHANNEL_SEND, CHANNEL_RECEIVE, &comm->peers[peer].sends};
    if (call->signature.kind == CALL_RECEIVE)
        return (Route){peer, peer + 1, CHANNEL_RECEIVE, CHANNEL_SEND, &comm->peers[peer].receives};
    return (Route){0, comm->count, CHANNEL_COLLECTIVE, CHANNEL_COLLECTIVE, &comm->collectives};
}

/* ---- Pieces ---- */

static size_t bytes_of(const Call *call) {
    return call->signature.count * data_types[call->signature.type].size;
}

/* An all-reduce gives each rank a slice. Even steps reduce a piece of each, and odd ones hand those round. */
static size_t slice_bytes(const Call *call) {
    size_t count = call->signature.count,
           ranks = call->signature.kind == CALL_ALL_REDUCE ? call->comm->count : 1;
    return (count + ranks - 1) / ranks * data_types[call->signature.type].size;
}

static uint64_t step_count(const Call *call) {
    uint64_t pieces = larger((slice_bytes(call) + PIECE_BYTES - 1) / PIECE_BYTES, 1);
    return call->signature.kind == CALL_ALL_REDUCE ? 2 * pieces : pieces;
}

static bool hands_round(const Call *call, uint64_t step) {
    return call->signature.kind == CALL_ALL_REDUCE && step % 2;
}

static bool reduces(const Call *call, uint64_t step) {
    return shapes[call->signature.kind].reduces && !hands_round(call, step);
}

static bool sends(const Call *call, int rank) {
    return !shapes[call->signature.kind].only_root_sends || rank == call->signature.root;
}

static bool receives(const Call *call, int rank) {
    return !shapes[call->signature.kind].only_root_receives || rank == call->signature.root;
}

/* Whether what a rank sends to itself already lies where it belongs. */
static bool keeps_own_slice(const Call *call) {
    const Shape *shape = &shapes[call->signature.kind];
    size_t own = call->comm->rank * bytes_of(call);
    return is_collective(&call->signature) && !shape->reduces && sends(call, call->comm->rank) &&
           (uintptr_t)call->input + shape->slices_input * own ==
               (uintptr_t)call->output + shape->slices_output * own;
}

/* Offsets and a length, in bytes. */
typedef struct {
    size_t from, to, size;
} Piece;

static Piece piece_of(const Call *call, uint64_t step, int source, int target) {
    size_t slice = slice_bytes(call);
    if (call->signature.kind == CALL_ALL_REDUCE) {
        size_t first = (step % 2 ? source : target) * slice, start = first + step / 2 * PIECE_BYTES;
        size_t end = smaller(smaller(start + PIECE_BYTES, first + slice), bytes_of(call));
        return (Piece){start, start, end > start && (step % 2 == 0 || source != target) ? end - start : 0};
    }
    const Shape *shape = &shapes[call->signature.kind];
    if (!sends(call, source) || !receives(call, target) || (source == target && keeps_own_slice(call)))
        return (Piece){0};
    size_t start = step * PIECE_BYTES;
    return (Piece){start + shape->slices_input * slice * target,
                   start + shape->slices_output * slice * source, smaller(PIECE_BYTES, slice - start)};
}

void call_list(const Call *call, Operands *operands) {
    const Shape *shape = &shapes[call->signature.kind];
    size_t bytes = bytes_of(call), whole = bytes * call->comm->count;
    int rank = call->comm->rank;
    if (call->factor.on_device && bytes)
        operands_add(operands, operand_of_bytes("scalar", OPERAND_READ, call->factor.on_device,
                                                data_types[call->signature.type].size));
    if (call->signature.kind != CALL_RECEIVE && sends(call, rank))
        operands_add(operands, operand_of_bytes("sendbuff", shape->reduces ? OPERAND_READ : OPERAND_SENT,
                                                call->input, shape->slices_input ? whole : bytes));
    if (call->signature.kind == CALL_SEND || !receives(call, rank))
        return;
    size_t size = shape->slices_output ? whole : bytes;
    size_t gap = keeps_own_slice(call) ? shape->slices_output * bytes * rank : size;
    operands_add(operands, operand_of_bytes("recvbuff", OPERAND_WRITTEN, call->output, gap));
    if (gap + bytes < size)
        operands_add(operands, operand_of_bytes("recvbuff", OPERAND_WRITTEN, call->output + gap + bytes,
                                                size - gap - bytes));
}

/* ---- Steps ---- */

static Message *pack(const Call *call, Channel channel, int target) {
    const DataType *type = &data_types[call->signature.type];
    Piece piece =
        channel == CHANNEL_RECEIVE ? (Piece){0} : piece_of(call, call->step, call->comm->rank, target);
    Message *message = message_create(channel, piece.size);
    message->signature = call->signature;
    if (!piece.size)
        return message;
    const char *buffer = hands_round(call, call->step) ? call->output : call->input;
    memcpy(message->payload, library_storage(buffer + piece.from), piece.size);
    if (!reduces(call, call->step))
        return message;
    if (call->signature.op == PREMULTIPLIED_SUM)
        type->scale(message->payload, &call->factor.value, piece.size / type->size);
    else if (call->signature.op == ncclAvg && type->is_float && call->comm->count > 1)
        type->divide(message->payload, call->comm->count, piece.size / type->size);
    return message;
}

static Message *take(const Call *call, Route route, int source) {
    ranks_lock();
    Message *message = message_take(call->comm, source, route.incoming);
    ranks_unlock();
    return message;
}

static void unpack(const Call *call, uint64_t step, Message *message) {
    if (message->size)
        memcpy(library_storage(call->output + piece_of(call, step, message->source, call->comm->rank).to),
               message->payload, message->size);
    free(message);
}

static Message *reduce(const Call *call, Route route) {
    const DataType *type = &data_types[call->signature.type];
    Message *total = take(call, route, 0);
    for (int source = 1; source < route.end; source++) {
        Message *message = take(call, route, source);
        type->combine(call->signature.op, total->payload, message->payload, total->size / type->size);
        free(message);
    }
    if (call->signature.op == ncclAvg && !type->is_float)
        type->divide(total->payload, route.end, total->size / type->size);
    return total;
}

void call_take_step(Call *call) {
    Route route = call_route(call);
    if (call->step && reduces(call, call->step - 1))
        unpack(call, call->step - 1, reduce(call, route));
    else if (call->step)
        for (int source = route.first; source < route.end; source++)
            unpack(call, call->step - 1, take(call, route, source));
    else if (call->factor.on_device && call->signature.count)
        memcpy(&call->factor.value, library_storage(call->factor.on_device),
               data_types[call->signature.type].size);
    if (call->step == step_count(call)) {
        ranks_lock();
        route.line->ended++;
        ranks_unlock();
        return;
    }
    for (int target = route.first; target < route.end; target++) {
        Message *message = pack(call, route.outgoing, target);
        ranks_lock();
        message_post(call->comm, target, message);
        ranks_unlock();
    }
    call->step++;
}
