/* Messages between processes, through UCX. A message's tag is its sender's rank in the job.
 *
 * Whoever waits for one polls. A thread of ours polls too, more slowly, so that peers are answered and their
 * deaths noticed while the program is busy elsewhere. */
#include "api/nccl/internal.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucp/api/ucp.h>
#include <unistd.h>

/* clang-format off */
#define UCP_FUNCTIONS(X) \
    X(config_read) X(config_modify) X(config_release) X(init_version) X(worker_create) X(worker_get_address) \
    X(worker_progress) X(ep_create) X(tag_send_nbx) X(tag_send_sync_nbx) X(tag_probe_nb) X(tag_msg_recv_nbx) \
    X(request_check_status) X(request_free)
/* clang-format on */

#define HEADER_BYTES (sizeof(Message) - offsetof(Message, clique))
#define ADDRESS_KEY "drywarp.ucx.%u"
#define FLUSH_LIMIT (10 * SECOND)

static struct {
#define DECLARE(name) __typeof__(ucp_##name) *(name);
    UCP_FUNCTIONS(DECLARE)
    const char *(*status_string)(ucs_status_t);
} ucp;

struct Process {
    SLIST_ENTRY(Process) link;
    uint32_t rank;
    ucp_ep_h endpoint;
    Messages outgoing, incoming;         /* that are under way */
    uint64_t sent_count, received_count; /* of the outgoing ones */
    bool is_lost, has_gap; /* a message from it broke off, so later ones would be taken for that */
    Departure departure;   /* once all that it has sent is delivered */
};

static SLIST_HEAD(, Process) processes;
static ucp_worker_h worker; /* NULL before the start, and after the end */
static uint32_t own_rank;
static pid_t owner;

static Process *process_of(uint32_t rank) {
    Process *process = NULL;
    SLIST_FOREACH(process, &processes, link)
    if (process->rank == rank)
        return process;
    process = heap_allocate(sizeof *process);
    process->rank = rank;
    STAILQ_INIT(&process->outgoing);
    STAILQ_INIT(&process->incoming);
    SLIST_INSERT_HEAD(&processes, process, link);
    return process;
}

/* ---- Sending and receiving ---- */

/* A message for no clique says that its process ends. Farewells count as sent only once they are received. */
void network_send(Process *process, Message *message) {
    if (!worker || process->is_lost || process->departure) {
        free(message);
        return;
    }
    message->request = (message->channel == CHANNEL_FAREWELL ? ucp.tag_send_sync_nbx : ucp.tag_send_nbx)(
        process->endpoint, &message->clique, HEADER_BYTES + message->size, own_rank,
        &(ucp_request_param_t){0});
    STAILQ_INSERT_TAIL(&process->outgoing, message, link);
    process->sent_count++;
}

/* The first message of the queue, if it has got through. */
static Message *take_finished(Process *process, Messages *queue) {
    for (Message *message = NULL; (message = STAILQ_FIRST(queue)); free(message)) {
        bool is_request = UCS_PTR_IS_PTR(message->request);
        ucs_status_t status =
            is_request ? ucp.request_check_status(message->request) : UCS_PTR_STATUS(message->request);
        if (status == UCS_INPROGRESS)
            return NULL;
        if (is_request)
            ucp.request_free(message->request);
        STAILQ_REMOVE_HEAD(queue, link);
        if (status == UCS_OK)
            return message;
        process->is_lost = true;
        process->has_gap |= queue == &process->incoming;
    }
    return NULL;
}

static void mark_departed(const Process *process) {
    Communicator *comm = NULL;
    LIST_FOREACH (comm, &communicators, link)
        for (int rank = 0; comm->peers && rank < comm->count; rank++)
            if (comm->peers[rank].process == process && !comm->peers[rank].departure)
                comm->peers[rank].departure = process->departure;
}

static void poll_process(Process *process) {
    Message *message = NULL;
    for (; (message = take_finished(process, &process->outgoing)); process->received_count++)
        free(message);
    while ((message = take_finished(process, &process->incoming))) {
        if (!message->clique && !process->departure)
            process->departure = DEPARTED_ENDED;
        if (process->has_gap)
            free(message);
        else
            message_deliver(message);
    }
    if (process->is_lost && !process->departure)
        process->departure = DEPARTED_DIED;
    if (process->departure)
        mark_departed(process);
}

void network_poll(void) {
    if (!worker)
        return;
    for (bool is_busy = true; is_busy;) {
        is_busy = ucp.worker_progress(worker);
        ucp_tag_recv_info_t info;
        for (ucp_tag_message_h found = NULL; (found = ucp.tag_probe_nb(worker, 0, 0, true, &info));
             is_busy = true) {
            Message *message = message_create(0, info.length - HEADER_BYTES);
            message->request =
                ucp.tag_msg_recv_nbx(worker, &message->clique, info.length, found, &(ucp_request_param_t){0});
            Process *sender = process_of(info.sender_tag);
            STAILQ_INSERT_TAIL(&sender->incoming, message, link);
        }
    }
    Process *process = NULL;
    SLIST_FOREACH(process, &processes, link)
    poll_process(process);
}

void network_flush(void) {
    uint64_t start = clock_nanoseconds();
    Process *process = NULL;
    SLIST_FOREACH(process, &processes, link) {
        uint64_t wanted = process->sent_count;
        for (network_poll(); worker && !process->departure && process->received_count < wanted &&
                             clock_nanoseconds() - start < FLUSH_LIMIT;
             network_poll())
            ranks_pause(MILLISECOND / 10);
    }
}

/* ---- Starting and ending ---- */

static void *keep_polling(void *unused) {
    ranks_lock();
    while (worker) {
        network_poll();
        bool is_quiet = true;
        const Process *process = NULL;
        SLIST_FOREACH(process, &processes, link)
        is_quiet &=
            process->departure || (STAILQ_EMPTY(&process->outgoing) && STAILQ_EMPTY(&process->incoming));
        ranks_pause(is_quiet ? 5 * MILLISECOND : MILLISECOND / 10);
    }
    ranks_unlock();
    return unused;
}

static void end_at_exit(void) {
    if (getpid() != owner)
        return;
    ranks_lock();
    Process *process = NULL;
    SLIST_FOREACH(process, &processes, link)
    if (process->endpoint)
        network_send(process, message_create(CHANNEL_FAREWELL, 0));
    network_flush();
    worker = NULL;
    ranks_unlock();
}

/* As it loads, UCX would take the faults that the device handles, and patch the C library with an mremap that
 * drops the address which the device passes. Only variables prevent that, and later on other threads read
 * them. */
__attribute__((constructor)) static void restrain_ucx(void) {
    if (!getenv(JOB_VARIABLE))
        return;
    setenv("UCX_ERROR_SIGNALS", "", false);
    setenv("UCX_DEBUG_SIGNO", "0", false);
    setenv("UCX_MEM_EVENTS", "n", false);
}

static bool load(Error *error) {
    void *library = library_open_dependency("libucp.so.0", "libucx0");
    if (!library)
        return error_set(error, ERROR_SYSTEM, "ranks in other processes need UCX, from the package libucx0");
#define LOAD(name) ucp.name = dlsym(library, "ucp_" #name);
    UCP_FUNCTIONS(LOAD)
    ucp.status_string = dlsym(library, "ucs_status_string");
    return true;
}

static bool succeeds(ucs_status_t status, const char *action, Error *error) {
    return status == UCS_OK ||
           error_set(error, ERROR_SYSTEM, "UCX cannot %s: %s. UCX_LOG_LEVEL=info tells more", action,
                     ucp.status_string(status));
}

static ucs_status_t create_context(const Job *job, ucp_context_h *context) {
    /* Keep to the interfaces that the user gave Open MPI, unless they are subnets. Variables take precedence.
     */
    const char *interfaces = getenv("OMPI_MCA_btl_tcp_if_include");
    const char *const defaults[][2] = {
        {"UCX_LOG_LEVEL", "fatal"},                          /* its log goes to standard output */
        {"UCX_TLS", job->has_one_machine ? "mm" : "mm,tcp"}, /* one machine needs no socket */
        {"UCX_NET_DEVICES", interfaces && !strchr(interfaces, '/') ? interfaces : "all"},
        {"UCX_MM_ERROR_HANDLING", "y"},
        {"UCX_KEEPALIVE_INTERVAL", "1s"},
    };
    ucp_config_t *config = NULL;
    ucs_status_t status = ucp.config_read(NULL, NULL, &config);
    if (status != UCS_OK)
        return status;
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (!getenv(defaults[i][0]))
            ucp.config_modify(config, defaults[i][0] + sizeof "UCX", defaults[i][1]);
    ucp_params_t parameters = {.field_mask = UCP_PARAM_FIELD_FEATURES, .features = UCP_FEATURE_TAG};
    status = ucp.init_version(UCP_API_MAJOR, UCP_API_MINOR, &parameters, config, context);
    ucp.config_release(config);
    return status;
}

static void start_thread(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, keep_polling, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* If it fails, an address of one byte tells the others. */
static void start(const Job *job, Error *error) {
    ucp_context_h context = NULL;
    ucp_worker_params_t parameters = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                      .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    ucp_address_t *address = (ucp_address_t *)"";
    size_t size = 1;
    own_rank = job->rank;
    owner = getpid();
    if (load(error) && succeeds(create_context(job, &context), "start", error) &&
        succeeds(ucp.worker_create(context, &parameters, &worker), "start", error) &&
        succeeds(ucp.worker_get_address(worker, &address, &size), "start", error)) {
        start_thread();
        atexit(end_at_exit);
    }
    char key[32];
    snprintf(key, sizeof key, ADDRESS_KEY, own_rank);
    launcher_publish(key, address, size, error);
}

static void note_loss(void *process, ucp_ep_h endpoint, ucs_status_t status) {
    (void)endpoint;
    (void)status;
    ((Process *)process)->is_lost = true;
}

Process *network_connect(uint32_t rank, Error *error) {
    static Error start_error;
    if (!owner)
        start(launcher_open(error), &start_error);
    if (start_error.kind || !worker) {
        error_set(error, ERROR_SYSTEM, "%s",
                  start_error.kind ? start_error.message : "the process is ending");
        return NULL;
    }
    Process *process = process_of(rank);
    if (process->endpoint)
        return process;
    char key[32];
    snprintf(key, sizeof key, ADDRESS_KEY, rank);
    size_t size = 0;
    void *address = launcher_look_up(key, &size, error);
    ucp_ep_params_t parameters = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS |
                                                UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE |
                                                UCP_EP_PARAM_FIELD_ERR_HANDLER,
                                  .address = address,
                                  .err_mode = UCP_ERR_HANDLING_MODE_PEER,
                                  .err_handler = {note_loss, process}};
    if (size == 1)
        error_set(error, ERROR_SYSTEM, "UCX has not started in process %u of the job", rank);
    else if (address)
        succeeds(ucp.ep_create(worker, &parameters, &process->endpoint), "reach another process", error);
    free(address);
    return process->endpoint ? process : NULL;
}
