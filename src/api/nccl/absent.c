/* In place of launcher.c and network.c, in a build without their headers. Only the first function can be
 * reached with anything to do. */
#include "api/nccl/internal.h"

#include <stdlib.h>

static bool is_absent(Error *error) {
    return error_set(error, ERROR_UNSUPPORTED,
                     "this build of drywarp cannot reach other processes. Install the packages libucx-dev "
                     "and libpmix-dev, and build it again");
}

const Job *launcher_open(Error *error) {
    is_absent(error);
    return NULL;
}

bool launcher_publish(const char *key, const void *data, size_t size, Error *error) {
    return is_absent(error);
}

void *launcher_look_up(const char *key, size_t *size, Error *error) {
    is_absent(error);
    return NULL;
}

Process *network_connect(uint32_t rank, Error *error) {
    is_absent(error);
    return NULL;
}

void network_send(Process *process, Message *message) {
    free(message);
}

void network_poll(void) {}

void network_flush(void) {}
