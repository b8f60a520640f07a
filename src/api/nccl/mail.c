/* The ranks of this process, and the messages between ranks. */
#include "api/nccl/internal.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
Communicators communicators;

void ranks_lock(void) {
    pthread_mutex_lock(&lock);
}

void ranks_unlock(void) {
    pthread_mutex_unlock(&lock);
}

void ranks_pause(uint64_t nanoseconds) {
    ranks_unlock();
    nanosleep(&(struct timespec){.tv_nsec = (long)nanoseconds}, NULL);
    ranks_lock();
}

/* ---- Ranks ---- */

Communicator *communicator_create(int device, bool is_blocking) {
    Communicator *comm = heap_allocate(sizeof *comm);
    *comm = (Communicator){.references = 1, .device = device, .is_blocking = is_blocking};
    LIST_INSERT_HEAD(&communicators, comm, link);
    return comm;
}

Communicator *communicator_hold(ncclComm_t handle) {
    ranks_lock();
    Communicator *comm = LIST_FIRST(&communicators);
    while (comm && comm != handle)
        comm = LIST_NEXT(comm, link);
    if (comm)
        comm->references++;
    ranks_unlock();
    return comm;
}

void communicator_release(Communicator *comm) {
    if (--comm->references)
        return;
    for (int peer = 0; comm->peers && peer < comm->count; peer++)
        for (Channel channel = 0; channel < QUEUED_CHANNELS; channel++)
            while (message_peek(comm, peer, channel))
                free(message_take(comm, peer, channel));
    for (CreatedOp *op = LIST_FIRST(&comm->ops), *next = NULL; op; op = next) {
        next = LIST_NEXT(op, link);
        free(op);
    }
    if (comm->parent)
        communicator_release(comm->parent);
    free(comm->peers);
    free(comm);
}

void communicator_drop(Communicator *comm) {
    if (!comm)
        return;
    ranks_lock();
    communicator_release(comm);
    ranks_unlock();
}

void communicator_depart(Communicator *comm, Departure departure) {
    if (comm->departure)
        return;
    comm->departure = departure;
    for (int peer = 0; comm->peers && peer < comm->count; peer++) {
        Message *message = message_create(CHANNEL_FAREWELL, 0);
        message->departure = departure;
        message_post(comm, peer, message);
    }
}

void communicator_close(Communicator *comm, Departure departure) {
    if (comm->is_closed)
        return;
    communicator_depart(comm, departure);
    comm->is_closed = true;
    LIST_REMOVE(comm, link);
    communicator_release(comm);
}

/* ---- Messages ---- */

Message *message_create(Channel channel, size_t size) {
    Message *message = memset(heap_resize(NULL, sizeof *message + size), 0, sizeof *message);
    message->channel = channel;
    message->size = size;
    return message;
}

void message_post(Communicator *comm, int target, Message *message) {
    const Peer *peer = &comm->peers[target];
    message->clique = comm->ticket.clique;
    message->source = comm->rank;
    message->target = target;
    if (peer->departure || !peer->is_found)
        free(message);
    else if (peer->process)
        network_send(peer->process, message);
    else
        message_deliver(message);
}

static Communicator *find_addressee(const Message *message) {
    Communicator *comm = NULL;
    LIST_FOREACH (comm, &communicators, link)
        if (comm->peers && comm->ticket.clique == message->clique && comm->rank == message->target)
            return !comm->departure && message->source < comm->count ? comm : NULL;
    return NULL;
}

void message_deliver(Message *message) {
    Communicator *comm = find_addressee(message);
    if (comm && message->channel < QUEUED_CHANNELS) {
        STAILQ_INSERT_TAIL(&comm->peers[message->source].inbox[message->channel], message, link);
        return;
    }
    if (comm && message->channel == CHANNEL_FAREWELL)
        comm->peers[message->source].departure = message->departure;
    else if (comm)
        wait_take_probe(comm, message);
    free(message);
}

Message *message_peek(const Communicator *comm, int source, Channel channel) {
    return STAILQ_FIRST(&comm->peers[source].inbox[channel]);
}

Message *message_take(Communicator *comm, int source, Channel channel) {
    Message *message = message_peek(comm, source, channel);
    STAILQ_REMOVE_HEAD(&comm->peers[source].inbox[channel], link);
    return message;
}
