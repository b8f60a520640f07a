/* Runs one kernel on one back end. The result is checked after the first run and after the last. */
#include "data.h"
#include "process.h"

#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>

typedef struct {
    const Backend *backend;
    const Workload *workload;
    void *initial[MAX_BUFFERS];
    void *expected[MAX_BUFFERS]; /* for an input, the same pointer as in `initial` */
    void *actual[MAX_BUFFERS];   /* null for an input */
    size_t data_size;            /* of these three and of the back end's buffers */
    size_t device_size;          /* of the latter alone */
} Worker;

/* Makes the input, hands it to the back end, and computes the reference. */
static void prepare(Worker *worker) {
    const Workload *workload = worker->workload;
    int count = buffer_count(workload);
    for (int i = 0; i < count; i++) {
        worker->initial[i] = allocate(buffer_size(&workload->buffers[i]));
        fill_buffer(&workload->buffers[i], worker->initial[i], i + 1);
    }
    if (workload->prepare)
        workload->prepare(worker->initial, workload->sizes);

    for (int i = 0; i < count; i++) {
        const Buffer *buffer = &workload->buffers[i];
        size_t size = buffer_size(buffer);
        bool is_result = buffer->role == OUTPUT || buffer->role == UPDATED;
        worker->backend->write(i, worker->initial[i], size);
        worker->expected[i] =
            is_result ? memcpy(allocate(size), worker->initial[i], size) : worker->initial[i];
        worker->actual[i] = is_result ? allocate(size) : NULL;
        worker->data_size += (is_result ? 4 : 2) * size;
        worker->device_size += size;
    }
    workload->loops(worker->expected, workload->sizes);
}

static double time_one_run(void *context) {
    const Worker *worker = context;
    for (int i = 0; i < buffer_count(worker->workload); i++) {
        const Buffer *buffer = &worker->workload->buffers[i];
        if (buffer->role == UPDATED)
            worker->backend->write(i, worker->initial[i], buffer_size(buffer));
    }
    double start = now();
    worker->backend->run();
    return now() - start;
}

static void check(const Worker *worker) {
    for (int i = 0; i < buffer_count(worker->workload); i++) {
        if (!worker->actual[i])
            continue;
        worker->backend->read(i, worker->actual[i], buffer_size(&worker->workload->buffers[i]));
        check_buffer(worker->workload, i, worker->actual[i], worker->expected[i]);
    }
}

int run_worker(const Backend *backend, int argument_count, char **arguments) {
    const Kernel *kernel = choose_kernel(argument_count, arguments);
    Worker worker = {.backend = backend, .workload = kernel->workload};
    backend->open(kernel->function, worker.workload);
    prepare(&worker);
    double first = time_one_run(&worker);
    check(&worker);
    report("first_ms", first * 1e3);

    take_turns(argument_count, arguments, time_one_run, &worker);
    check(&worker);

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    report("peak_mb", usage.ru_maxrss / 1024.0);
    report("data_mb", worker.data_size / (1024.0 * 1024.0));
    report("device_mb", worker.device_size / (1024.0 * 1024.0));
    return 0;
}
