/* Sets the hooks that the chosen checks need. */
#include "tools/check/check.h"
#include "tools/check/kernel/kernel.h"
#include "tools/check/reports/api.h"

#include <string.h>

Tracking tracking;

static void *find_probe(const char *name) {
    static const struct {
        const char *name;
        void *function;
    } probes[] = {
#define ROW(Type, name) {#name, (void *)(name)},
        PROBES(ROW)
#undef ROW
    };
    for (size_t index = 0; index < COUNT_OF(probes); index++)
        if (strcmp(probes[index].name, name) == 0)
            return probes[index].function;
    return NULL;
}

void check_install(void) {
    findings_start();
    bool finds_deadlocks = check_is_chosen(FINDING_DEADLOCK),
         checks_masks = check_is_chosen(FINDING_WARP_MASK);
    tracking.values = check_is_chosen(FINDING_UNINITIALIZED) || checks_masks;
    tracking.races = check_is_chosen(FINDING_RACE);
    tracking.watches = tracking.values || tracking.races || finds_deadlocks;
    tracking.convergence = tracking.watches || check_is_chosen(FINDING_BARRIER);
    hooks.instrument = instrument_kernel;
    hooks.find_probe = find_probe;
    history_start();
    order_install();
    objects_install();
    transfers_install();
    routines_install();
    pages_install();
    progress_install();
    blocks_install();
    api_check_install(&hooks);
}
