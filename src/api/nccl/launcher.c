/* The directory that mpirun keeps for its processes, reached through PMIx. That is the library through which
 * Open MPI reaches mpirun too, but it counts its users and any thread may call it. So it does not matter
 * whether the program uses MPI, or when. */
#include "api/nccl/internal.h"

#include <dlfcn.h>
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PMIX_FUNCTIONS(X) X(Init) X(Finalize) X(Get) X(Publish) X(Lookup) X(Error_string)

static struct {
#define DECLARE(name) __typeof__(PMIx_##name) *(name);
    PMIX_FUNCTIONS(DECLARE)
} pmix;

static pid_t owner;

static bool succeeds(pmix_status_t status, const char *action, Error *error) {
    return status == PMIX_SUCCESS ||
           error_set(error, ERROR_SYSTEM, "cannot %s mpirun: %s", action, pmix.Error_string(status));
}

/* mpirun takes a process that leaves without a word for one that has crashed. */
static void close_at_exit(void) {
    if (getpid() == owner)
        pmix.Finalize(NULL, 0);
}

static uint32_t number_of_job(pmix_proc_t job, const char *key) {
    job.rank = PMIX_RANK_WILDCARD;
    pmix_value_t *value = NULL;
    uint32_t number = pmix.Get(&job, key, NULL, 0, &value) == PMIX_SUCCESS ? value->data.uint32 : 0;
    free(value);
    return number;
}

const Job *launcher_open(Error *error) {
    static Job job;
    if (owner == getpid())
        return &job;
    if (owner) {
        error_set(error, ERROR_INVALID, "a forked process cannot use its parent's connection to mpirun");
        return NULL;
    }
    void *library = library_open_dependency("libpmix.so.2", "openmpi-bin");
    if (!library) {
        error_set(error, ERROR_SYSTEM, "ranks in other processes need PMIx, which comes with openmpi-bin");
        return NULL;
    }
#define LOAD(name) pmix.name = dlsym(library, "PMIx_" #name);
    PMIX_FUNCTIONS(LOAD)
    pmix_proc_t self;
    if (!succeeds(pmix.Init(&self, NULL, 0), "reach", error))
        return NULL;
    owner = getpid();
    atexit(close_at_exit);
    job = (Job){self.rank, number_of_job(self, PMIX_LOCAL_SIZE) == number_of_job(self, PMIX_JOB_SIZE)};
    return &job;
}

bool launcher_publish(const char *key, const void *data, size_t size, Error *error) {
    pmix_info_t info = {.value = {PMIX_BYTE_OBJECT, .data.bo = {(char *)data, size}}};
    snprintf(info.key, sizeof info.key, "%s", key);
    return succeeds(pmix.Publish(&info, 1), "leave a note with", error);
}

void *launcher_look_up(const char *key, size_t *size, Error *error) {
    pmix_pdata_t entry = {0};
    snprintf(entry.key, sizeof entry.key, "%s", key);
    pmix_status_t status = pmix.Lookup(&entry, 1, NULL, 0);
    if (status == PMIX_ERR_NOT_FOUND || !succeeds(status, "ask", error) ||
        entry.value.type != PMIX_BYTE_OBJECT)
        return NULL;
    *size = entry.value.data.bo.size;
    return entry.value.data.bo.bytes;
}
