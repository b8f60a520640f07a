/* What a call waits for, and whether that can still come. */
#include "api/nccl/internal.h"

#include <inttypes.h>
#include <stdio.h>

#define PROBE_INTERVAL (200 * MILLISECOND)

typedef struct {
    char text[200];
} Text;

/* Such as "ncclReduce(count 8, ncclFloat32, ncclSum, root 0)". */
static Text describe(const Signature *signature) {
    static const char *const ops[] = {", ncclSum", ", ncclProd", ", ncclMax",
                                      ", ncclMin", ", ncclAvg",  ", PreMulSum"};
    const Shape *shape = &shapes[signature->kind];
    char root[32] = "";
    if (shape->only_root_sends || shape->only_root_receives || !is_collective(signature))
        snprintf(root, sizeof root, ", %s %d", is_collective(signature) ? "root" : "peer", signature->root);
    Text text;
    snprintf(text.text, sizeof text.text, "%s(count %" PRIu64 ", %s%s%s)", shape->name, signature->count,
             data_types[signature->type].name, shape->reduces ? ops[signature->op] : "", root);
    return text;
}

static Text describe_numbered(const Signature *signature, uint64_t number) {
    Text text;
    snprintf(text.text, sizeof text.text, "%s %" PRIu64 ", %.150s",
             is_collective(signature) ? "collective" : "message", number + 1, describe(signature).text);
    return text;
}

static bool do_match(const Signature *ours, const Signature *theirs) {
    return ours->count == theirs->count && ours->type == theirs->type &&
           (!is_collective(ours) ||
            (ours->kind == theirs->kind && ours->op == theirs->op && ours->root == theirs->root));
}

bool call_is_ready(const Call *call) {
    if (!call->step)
        return true;
    Communicator *comm = call->comm;
    Route route = call_route(call);
    int silent = -1;
    for (int peer = route.first; peer < route.end; peer++) {
        const Message *message = message_peek(comm, peer, route.incoming);
        if (message && !do_match(&call->signature, &message->signature))
            communicator_fail(comm, ncclInvalidUsage, "%s, does not match the call of rank %d, %s",
                              describe_numbered(&call->signature, call->number).text, peer,
                              describe(&message->signature).text);
        /* Of several that have departed, the one whose loss the others only pass on says the most. */
        Departure departure = comm->peers[peer].departure;
        if (!message && (silent < 0 || departure > comm->peers[silent].departure))
            silent = peer;
    }
    if (silent < 0)
        return !comm->error;
    if (comm->peers[silent].departure)
        communicator_miss(comm, silent, describe_numbered(&call->signature, call->number).text);
    if (!comm->is_waiting)
        comm->wait = (Wait){call->signature, call->number, comm->rank, silent};
    comm->is_waiting = true;
    return false;
}

/* ---- Deadlocks ----
 *
 * A rank that waits sends a probe to that peer. If the peer has not begun the counterpart, and its own batch
 * waits too, it passes the probe on. If that comes back to the same batch, each rank on its way needs the
 * next to end a batch first. So no clock decides, and a slow rank is never taken for one. */

static void send_probe(Communicator *comm, Wait first, uint64_t batch_number, int length) {
    Message *message = message_create(CHANNEL_PROBE, 0);
    message->probe = (__typeof__(message->probe)){first, comm->wait, batch_number, length};
    message_post(comm, comm->wait.peer, message);
}

void wait_on(Communicator *comm) {
    if (!comm->is_waiting || comm->departure)
        return;
    uint64_t now = clock_nanoseconds();
    if (!comm->waiting_since)
        comm->waiting_since = comm->probed_at = now;
    if (now - comm->probed_at < PROBE_INTERVAL)
        return;
    comm->probed_at = now;
    send_probe(comm, comm->wait, comm->batch_number, 1);
    if (comm->has_given_notice || now - comm->waiting_since < NOTICE_SECONDS * SECOND)
        return;
    comm->has_given_notice = true;
    report("NCCL rank %d of %d has waited %d s for rank %d in %s", comm->rank, comm->count, NOTICE_SECONDS,
           comm->wait.peer, describe_numbered(&comm->wait.signature, comm->wait.number).text);
}

void wait_take_probe(Communicator *comm, const Message *probe) {
    const Wait *first = &probe->probe.first, *last = &probe->probe.last;
    const Peer *peer = &comm->peers[last->rank];
    const Line *line = is_collective(&last->signature)     ? &comm->collectives
                       : last->signature.kind == CALL_SEND ? &peer->receives
                                                           : &peer->sends;
    if (line->begun > last->number || !comm->is_waiting)
        return;
    if (first->rank != comm->rank && probe->probe.length < comm->count)
        send_probe(comm, *first, probe->probe.batch_number, probe->probe.length + 1);
    else if (first->rank == comm->rank && probe->probe.batch_number == comm->batch_number)
        communicator_fail(
            comm, ncclInvalidUsage,
            "deadlock: its %s waits for rank %d, while %s of rank %d waits for rank %d. Ranks must "
            "make the same calls in the same order, and group those that depend on each other",
            describe(&first->signature).text, first->peer, describe(&last->signature).text, last->rank,
            comm->rank);
}
