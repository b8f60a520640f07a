/* How the ranks of a new communicator find each other.
 *
 * Those of one process meet in its list. Only if some are still missing does a rank leave a note with mpirun
 * and look for theirs, and only a note from another process starts the network. */
#include "api/nccl/internal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#define USE_MPIRUN                                                                                           \
    "Start the processes together, as in 'mpirun -n 4 drywarp run ./program' (package openmpi-bin)"

/* Outside mpirun, how long a rank waits for the other threads of its process. */
enum { LONE_SECONDS = 50 };

typedef struct {
    uint64_t process;
    uint32_t job_rank;
    int count;
} Note;

static uint64_t random_word(void) {
    uint64_t word = 0;
    getentropy(&word, sizeof word);
    return word;
}

/* It differs in a forked child. */
static uint64_t this_process(void) {
    static uint64_t salt;
    if (!salt)
        salt = random_word();
    return salt + getpid();
}

static uint64_t this_job(void) {
    uint64_t hash = 0;
    for (const char *name = getenv(JOB_VARIABLE); name && *name; name++)
        hash = hash_word(hash + *name);
    return hash;
}

/* ---- Tickets ---- */

/* A process that cannot use a ticket leaves its number in this file of the maker's, which so stops waiting.
 */
#define REFUSALS_NAME "drywarp-nccl-%" PRIx64

Ticket ticket_create(void) {
    static Ticket ours;
    if (ours.process != this_process()) {
        char name[64];
        snprintf(name, sizeof name, REFUSALS_NAME, this_process());
        ours =
            (Ticket){.process = this_process(), .pid = getpid(), .refusals = memfd_create(name, MFD_CLOEXEC)};
    }
    ours.clique = random_word();
    ours.job = this_job();
    return ours;
}

/* Each rank derives the same clique, and owns the result: the parent has shown that all can meet. */
Ticket ticket_derive(Ticket parent, uint64_t word) {
    Ticket ticket = ticket_create();
    uint64_t mixed = hash_word(parent.clique + word);
    ticket.clique = hash_word(mixed ^ mixed >> 32);
    return ticket;
}

/* The name shows that the maker is on this machine. */
static void refuse_ticket(const Ticket *ticket) {
    char path[64], name[64], target[128] = "";
    snprintf(path, sizeof path, "/proc/%d/fd/%d", ticket->pid, ticket->refusals);
    snprintf(name, sizeof name, "/memfd:" REFUSALS_NAME, ticket->process);
    if (readlink(path, target, sizeof target - 1) < 0 || strstr(target, name) != target)
        return;
    FILE *file = fopen(path, "r+e");
    if (!file)
        return;
    fwrite(&ticket->clique, sizeof ticket->clique, 1, file);
    fclose(file);
}

static bool is_refused(const Ticket *ticket) {
    uint64_t clique = 0;
    return ticket->process == this_process() && pread(ticket->refusals, &clique, sizeof clique, 0) > 0 &&
           clique == ticket->clique;
}

/* ---- The ranks of this process ---- */

void join_begin(Communicator *comm, Ticket ticket, int rank, int count) {
    comm->ticket = ticket;
    comm->rank = rank;
    comm->count = count;
    comm->stage = STAGE_FINDING;
    comm->waiting_since = clock_nanoseconds();
    comm->peers = heap_allocate(count * sizeof *comm->peers);
    for (int peer = 0; peer < count; peer++)
        for (Channel channel = 0; channel < QUEUED_CHANNELS; channel++)
            STAILQ_INIT(&comm->peers[peer].inbox[channel]);
    comm->peers[rank].is_found = true;
    Communicator *other = NULL;
    LIST_FOREACH (other, &communicators, link) {
        if (other == comm || other->stage != STAGE_FINDING || other->ticket.clique != ticket.clique)
            continue;
        const char *clash = other->count != count           ? "disagree about the number of ranks"
                            : other->rank == rank           ? "have the same rank"
                            : other->device == comm->device ? "have the same device"
                                                            : NULL;
        if (!clash) {
            comm->peers[other->rank].is_found = other->peers[rank].is_found = true;
            comm->peers[other->rank].departure = other->departure;
            continue;
        }
        communicator_fail(comm, ncclInvalidUsage, "it and rank %d of %d %s", other->rank, other->count,
                          clash);
        communicator_fail(other, ncclInvalidUsage, "it and rank %d of %d %s", rank, count, clash);
    }
}

/* ---- Splitting ---- */

void join_begin_split(Communicator *comm, Communicator *parent, SplitChoice choice) {
    comm->parent = parent;
    parent->references++;
    comm->choice = choice;
    comm->rank = parent->rank;
    comm->count = parent->count;
    comm->waiting_since = clock_nanoseconds();
    comm->split_number = parent->splits.begun++;
    for (int peer = 0; peer < parent->count; peer++) {
        Message *message = message_create(CHANNEL_SPLIT, 0);
        message->choice = choice;
        message_post(parent, peer, message);
    }
}

/* The first rank whose message has not come, or -1. If it never will, the communicator fails. */
static int find_silent(Communicator *comm, Channel channel, const char *what) {
    int silent = -1;
    for (int peer = comm->count - 1; peer >= 0; peer--) {
        if (message_peek(comm, peer, channel))
            continue;
        silent = peer;
        if (comm->peers[peer].departure)
            communicator_miss(comm, peer, what);
    }
    return silent;
}

static int advance_split(Communicator *comm) {
    Communicator *parent = comm->parent;
    int silent = find_silent(parent, CHANNEL_SPLIT, "ncclCommSplit");
    comm->error = parent->error;
    if (parent->departure)
        communicator_fail(comm, ncclInvalidUsage, "ncclCommSplit's communicator has ended");
    if (silent >= 0 || comm->error || parent->splits.ended != comm->split_number)
        return silent;
    parent->splits.ended++;
    int rank = 0, count = 0;
    for (int peer = 0; peer < parent->count; peer++) {
        Message *message = message_take(parent, peer, CHANNEL_SPLIT);
        SplitChoice theirs = message->choice, ours = comm->choice;
        free(message);
        count += theirs.color == ours.color;
        rank += theirs.color == ours.color &&
                (theirs.key == ours.key ? peer < parent->rank : theirs.key < ours.key);
    }
    if (comm->choice.color == NCCL_SPLIT_NOCOLOR)
        comm->stage = STAGE_JOINED;
    else
        join_begin(comm, ticket_derive(ticket_derive(parent->ticket, comm->split_number), comm->choice.color),
                   rank, count);
    comm->parent = NULL;
    communicator_release(parent);
    return -1;
}

/* ---- Finding the ranks of other processes ---- */

typedef struct {
    char text[64];
} Key;

static Key key_of(const Communicator *comm, int rank) {
    Key key;
    snprintf(key.text, sizeof key.text, "drywarp.nccl.%" PRIx64 ".%d", comm->ticket.clique, rank);
    return key;
}

static Process *find_process(const Communicator *comm, int rank, const Job *job, Error *error) {
    Note *note = launcher_look_up(key_of(comm, rank).text, &(size_t){0}, error);
    if (!note)
        return NULL;
    Process *process = NULL;
    if (note->count != comm->count)
        error_set(error, ERROR_INVALID, "it and rank %d of %d disagree about the number of ranks", rank,
                  note->count);
    else if (note->process == this_process())
        error_set(error, ERROR_INVALID, "rank %d has given up, or the id was used before", rank);
    else if (note->job_rank == job->rank)
        error_set(error, ERROR_INVALID, "rank %d is in a process that mpirun did not start. " USE_MPIRUN,
                  rank);
    else
        process = network_connect(note->job_rank, error);
    free(note);
    return process;
}

static void leave_note(Communicator *comm, const Job *job, Error *error) {
    Key key = key_of(comm, comm->rank);
    Note *earlier = launcher_look_up(key.text, &(size_t){0}, error);
    if (!earlier && !error->kind) {
        Note note = {this_process(), job->rank, comm->count};
        comm->is_published = launcher_publish(key.text, &note, sizeof note, error);
        earlier = launcher_look_up(key.text, &(size_t){0}, error);
    }
    if (earlier && (!comm->is_published || earlier->process != this_process()))
        error_set(error, ERROR_INVALID, "process %u of the job has joined with this id and rank before",
                  earlier->job_rank);
    free(earlier);
}

static void find_through_launcher(Communicator *comm, Error *error) {
    const Job *job = launcher_open(error);
    if (job && !comm->is_published)
        leave_note(comm, job, error);
    for (int rank = 0; rank < comm->count && !error->kind; rank++) {
        Peer *peer = &comm->peers[rank];
        if (!peer->is_found && !(peer->process = find_process(comm, rank, job, error)))
            return;
        peer->is_found = true;
    }
}

static int first_missing(const Communicator *comm) {
    for (int peer = 0; peer < comm->count; peer++)
        if (!comm->peers[peer].is_found)
            return peer;
    return -1;
}

static void find_missing(Communicator *comm, Error *error) {
    const Ticket *ticket = &comm->ticket;
    uint64_t job = this_job();
    if (is_refused(ticket)) {
        error_set(error, ERROR_INVALID,
                  "the id went to another process, which no mpirun shares with this one. " USE_MPIRUN);
    } else if (job && (!ticket->job || ticket->job == job)) {
        find_through_launcher(comm, error);
    } else if (ticket->process != this_process()) {
        refuse_ticket(ticket);
        error_set(error, ERROR_INVALID,
                  "the id comes from another process, which no mpirun shares with this one. " USE_MPIRUN);
    } else if (clock_nanoseconds() - comm->waiting_since > LONE_SECONDS * SECOND) {
        error_set(error, ERROR_INVALID,
                  "no thread of this process has joined as rank %d in %d s. Is it in another? " USE_MPIRUN,
                  first_missing(comm), LONE_SECONDS);
    }
}

static int advance_finding(Communicator *comm) {
    Error error = {0};
    if (first_missing(comm) >= 0)
        find_missing(comm, &error);
    if (error.kind)
        communicator_fail(comm, error.kind == ERROR_INVALID ? ncclInvalidUsage : ncclSystemError, "%s",
                          error.message);
    int missing = first_missing(comm);
    if (missing >= 0 || comm->error)
        return missing;
    comm->stage = STAGE_GREETING;
    for (int peer = 0; peer < comm->count; peer++)
        message_post(comm, peer, message_create(CHANNEL_GREETING, 0));
    return -1;
}

/* Whoever has been greeted by all can be reached by all, so its messages and its farewell will be heard. */
bool join_advance(Communicator *comm) {
    if (comm->stage == STAGE_JOINED)
        return true;
    network_poll();
    int awaited = -1;
    if (comm->stage == STAGE_SPLITTING && !comm->error)
        awaited = advance_split(comm);
    if (comm->stage == STAGE_FINDING && !comm->error)
        awaited = advance_finding(comm);
    if (comm->peers) {
        int silent = find_silent(comm, CHANNEL_GREETING, "creating the communicator");
        if (silent < 0)
            comm->stage = STAGE_JOINED;
        else if (comm->stage == STAGE_GREETING)
            awaited = silent;
    }
    if (awaited >= 0 && !comm->has_given_notice &&
        clock_nanoseconds() - comm->waiting_since > NOTICE_SECONDS * SECOND) {
        report("NCCL rank %d of %d has waited %d s for rank %d to create the communicator", comm->rank,
               comm->count, NOTICE_SECONDS, awaited);
        comm->has_given_notice = true;
    }
    return comm->stage == STAGE_JOINED || comm->error || comm->is_closed;
}
