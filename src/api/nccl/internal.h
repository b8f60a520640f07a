/* libnccl.so.2. Every call is an exchange of messages between the ranks, whether they share a process or not.
 *
 * The program's calls (calls.c) collect in groups (groups.c), which go into streams as batches (batch.c). A
 * running call moves its data in steps (steps.c), as messages (mail.c). Those for other processes travel
 * through UCX (network.c), once mpirun's directory (launcher.c) has told where the ranks are (join.c).
 *
 * One lock guards all communicators and the network. The device takes it while holding its own, so nobody
 * who has it may call CUDA. Functions need it held unless they say otherwise. */
#ifndef DRYWARP_API_NCCL_INTERNAL_H
#define DRYWARP_API_NCCL_INTERNAL_H

#include "api/library/library.h"

#include <nccl.h>
#include <sys/queue.h>

#define MILLISECOND UINT64_C(1000000)
#define SECOND (1000 * MILLISECOND)
/* After so long a wait, a rank says once what it waits for. */
enum { NOTICE_SECONDS = 60 };

typedef struct ncclComm Communicator;
typedef struct Process Process;

/* ---- Types and reductions (reductions.c); no lock ---- */

typedef struct {
    const char *name;
    size_t size;
    /* total[i] = total[i] op values[i], where an average adds. */
    void (*combine)(ncclRedOp_t op, void *total, const void *values, size_t count);
    void (*scale)(void *values, const void *factor, size_t count);
    /* For averages, floats are divided before they are added, and integers afterwards. */
    void (*divide)(void *values, int divisor, size_t count);
    bool is_float;
} DataType;
extern const DataType data_types[ncclNumTypes];

/* ---- Calls ---- */

typedef enum {
    CALL_ALL_REDUCE,
    CALL_REDUCE,
    CALL_REDUCE_SCATTER,
    CALL_BROADCAST,
    CALL_ALL_GATHER,
    CALL_ALL_TO_ALL,
    CALL_GATHER,
    CALL_SCATTER,
    CALL_SEND,
    CALL_RECEIVE,
} CallKind;

/* What the ranks must agree on. A field that does not apply to the kind is 0. */
typedef struct {
    uint64_t count;
    CallKind kind;
    ncclDataType_t type;
    ncclRedOp_t op; /* PREMULTIPLIED_SUM for all that a program has created */
    int root;       /* or the peer */
} Signature;
#define PREMULTIPLIED_SUM ncclNumOps

typedef struct {
    const void *on_device; /* or NULL */
    uint64_t value;
} Factor;

typedef struct {
    Signature signature;
    const char *function;
    Communicator *comm;
    cudaStream_t stream;
    const char *input;
    char *output;
    Factor factor;
    /* While it runs: */
    uint64_t number; /* in its line */
    uint64_t step;   /* the next to post */
    bool is_ready;
} Call;

/* ---- Messages ---- */

/* What one rank sends to another arrives in order. */
typedef enum {
    CHANNEL_COLLECTIVE,
    CHANNEL_SEND,    /* from ncclSend to ncclRecv */
    CHANNEL_RECEIVE, /* and back */
    CHANNEL_SPLIT,
    CHANNEL_GREETING,
    QUEUED_CHANNELS, /* the others take effect as they arrive */
    CHANNEL_FAREWELL = QUEUED_CHANNELS,
    CHANNEL_PROBE,
} Channel;

typedef enum {
    PRESENT,
    DEPARTED_DESTROYED,
    DEPARTED_ENDED,
    DEPARTED_MISMATCHED,
    DEPARTED_ABORTED,
    DEPARTED_FAILED,
    DEPARTED_DIED,
} Departure;

/* A call that waits for a peer's counterpart to begin. */
typedef struct {
    Signature signature;
    uint64_t number;
    int rank, peer;
} Wait;

typedef struct {
    int color, key;
} SplitChoice;

/* Everything from `clique` on travels. */
typedef struct Message {
    STAILQ_ENTRY(Message) link;
    void *request; /* of the network */
    uint64_t clique;
    int source, target;
    Channel channel;
    union {
        Signature signature;
        SplitChoice choice;
        Departure departure;
        struct {
            Wait first, last;
            uint64_t batch_number; /* of the first */
            int length;
        } probe;
    };
    uint64_t size;
    _Alignas(16) char payload[];
} Message;
typedef STAILQ_HEAD(, Message) Messages;

/* ---- Communicators ---- */

/* Calls that pair up in order, and so run one after another. */
typedef struct {
    uint64_t begun, ended;
} Line;

typedef struct {
    Messages inbox[QUEUED_CHANNELS];
    Line sends, receives;
    Process *process; /* NULL for ours */
    bool is_found;
    Departure departure;
} Peer;

/* What a ncclUniqueId holds. */
typedef struct {
    uint64_t clique;
    uint64_t job;      /* of its maker, or 0 outside mpirun */
    uint64_t process;  /* likewise */
    int pid, refusals; /* a descriptor of that process */
} Ticket;

typedef enum { STAGE_SPLITTING, STAGE_FINDING, STAGE_GREETING, STAGE_JOINED } Stage;

typedef struct CreatedOp {
    LIST_ENTRY(CreatedOp) link;
    ncclRedOp_t op;
    ncclDataType_t type;
    Factor factor;
} CreatedOp;

/* One rank. */
struct ncclComm {
    LIST_ENTRY(ncclComm) link;
    unsigned references;
    Ticket ticket;
    int rank, count, device;
    Peer *peers; /* itself included */
    bool is_blocking, is_finalized, is_closed;
    Departure departure;
    ncclResult_t error;
    bool is_error_known; /* to the program */
    LIST_HEAD(, CreatedOp) ops;
    size_t registration_count;

    Stage stage;
    Communicator *parent; /* while it is being split off */
    SplitChoice choice;
    uint64_t split_number;
    Line splits;
    uint64_t shrink_count;
    bool is_published;

    Line collectives;
    const void *batch; /* that is running */
    uint64_t batch_number;
    bool is_waiting, has_given_notice;
    Wait wait;
    uint64_t waiting_since, probed_at;

    /* For the thread that submits, without the lock: the end of the latest batch, and of the latest captured.
     */
    cudaEvent_t event, captured_event;
    unsigned long long capture;
};

/* ---- Errors (errors.c) ---- */

#define NO_COMMUNICATOR "comm is no communicator"
#define NO_PLACE "the place for the result is NULL"

/* Notes why a function fails, and gives the status. The strings last for ever. Without the lock. */
ncclResult_t reject(const char *function, ncclResult_t status, const char *cause);
ncclResult_t reject_cuda(const char *function, cudaError_t error);
/* Gives the program the communicator's error, if it has one. Without the lock. */
ncclResult_t pass_error(const char *function, Communicator *comm);
/* Reports the first failure of a rank, and tells its peers. */
void communicator_fail(Communicator *comm, ncclResult_t status, const char *format, ...) PRINTF_LIKE(3);
/* Fails because that peer has departed, and so will not take part in `what`. */
void communicator_miss(Communicator *comm, int peer, const char *what);

/* ---- Ranks of this process, and their messages (mail.c) ---- */

typedef LIST_HEAD(, ncclComm) Communicators;
extern Communicators communicators;

void ranks_lock(void);
void ranks_unlock(void);
/* Gives up the lock for that long. */
void ranks_pause(uint64_t nanoseconds);

/* It has one reference, which is the program's. */
Communicator *communicator_create(int device, bool is_blocking);
/* With a new reference, or NULL unless the program may use it. Without the lock. */
Communicator *communicator_hold(ncclComm_t handle);
void communicator_release(Communicator *comm);
/* The same without the lock, and for NULL too. */
void communicator_drop(Communicator *comm);
/* Tells the peers, once, that nothing more will come. */
void communicator_depart(Communicator *comm, Departure departure);
/* Departs, and takes the handle from the program. */
void communicator_close(Communicator *comm, Departure departure);

/* No lock. */
Message *message_create(Channel channel, size_t size);
/* These two take the message over. */
void message_post(Communicator *comm, int target, Message *message);
void message_deliver(Message *message);
Message *message_peek(const Communicator *comm, int source, Channel channel);
/* There must be one. The caller frees it. */
Message *message_take(Communicator *comm, int source, Channel channel);

/* ---- Joining (join.c) ---- */

Ticket ticket_create(void);
Ticket ticket_derive(Ticket parent, uint64_t word);
void join_begin(Communicator *comm, Ticket ticket, int rank, int count);
void join_begin_split(Communicator *comm, Communicator *parent, SplitChoice choice);
/* Does what can be done now, and says whether the rank has joined or failed. */
bool join_advance(Communicator *comm);

/* ---- Groups (groups.c); without the lock, and between ncclGroupStart and group_end ---- */

/* Takes over the call's reference to its communicator. */
void group_add_call(const Call *call);
/* The program's handle is stored there, and cleared again if no communicator comes of it. */
void group_add_join(Communicator *comm, ncclComm_t *handle);
/* The outermost end gives the first failure among the results. */
ncclResult_t group_end(const char *function, ncclResult_t result);
/* Makes the device current, and gives the one that was. */
int device_switch(int device);

/* ---- Running calls (batch.c, steps.c, waits.c) ---- */

/* Without the lock. */
cudaError_t batch_submit(const Call *calls, size_t count, bool is_captured);

typedef struct {
    const char *name;
    bool reduces, only_root_sends, only_root_receives;
    bool slices_input, slices_output; /* that buffer has a slice for each rank */
} Shape;
extern const Shape shapes[];

static inline bool is_collective(const Signature *signature) {
    return signature->kind < CALL_SEND;
}

static inline bool is_to_itself(const Call *call) {
    return !is_collective(&call->signature) && call->signature.root == call->comm->rank;
}

/* The peers of a call are those from `first` up to `end`. */
typedef struct {
    int first, end;
    Channel outgoing, incoming;
    Line *line;
} Route;
Route call_route(const Call *call);
/* No lock. */
void call_list(const Call *call, Operands *operands);
/* Uses the messages of the step before, and posts those of the next. Without the lock. */
void call_take_step(Call *call);

/* Says whether the call can take a step. It fails the communicator if it never will. */
bool call_is_ready(const Call *call);
/* For a rank that has got nowhere: looks for a deadlock now and then. */
void wait_on(Communicator *comm);
void wait_take_probe(Communicator *comm, const Message *probe);

/* ---- Other processes (launcher.c and network.c, or absent.c) ---- */

/* mpirun names its job there. */
#define JOB_VARIABLE "PMIX_NAMESPACE"

typedef struct {
    uint32_t rank;
    bool has_one_machine;
} Job;
const Job *launcher_open(Error *error);
/* Values that the processes of a job leave for each other. */
bool launcher_publish(const char *key, const void *data, size_t size, Error *error);
/* For free(); NULL without an error if nobody has published it yet. */
void *launcher_look_up(const char *key, size_t *size, Error *error);

/* The process with that rank in the job; NULL without an error if it is not ready yet. */
Process *network_connect(uint32_t rank, Error *error);
void network_send(Process *process, Message *message);
/* Delivers what has arrived, and marks the ranks of lost processes as departed. */
void network_poll(void);
/* Waits until all that was sent has been received. It gives up the lock meanwhile. */
void network_flush(void);

#endif
