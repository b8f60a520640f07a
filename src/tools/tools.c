/* The choice of a tool. */
#include "tools/tools.h"
#include "tools/check/check.h"
#include "tools/profile/profile.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* `drywarp compare` learns from this file which of its runs have used drywarp. */
static void leave_mark(void) {
    const char *path = getenv(WITNESS_VARIABLE);
    if (path)
        mknod(path, S_IFREG | S_IRUSR, 0);
}

static const struct {
    const char *name;
    void (*install)(void);
} tools[] = {
    {"check", check_install},
    {"profile", profile_install},
    {"witness", leave_mark},
};

static void install_chosen(void) {
    const char *name = getenv(TOOL_VARIABLE);
    if (!name || !*name)
        return;
    for (size_t index = 0; index < COUNT_OF(tools); index++) {
        if (strcmp(tools[index].name, name) == 0) {
            tools[index].install();
            return;
        }
    }
    report("%s names the tool '%s', which does not exist", TOOL_VARIABLE, name);
}

void tools_install(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_chosen);
}
