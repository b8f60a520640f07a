/* The check `api`: calls that fail, and kernels that stop with a fault that no other check explains. */
#ifndef DRYWARP_TOOLS_CHECK_REPORTS_API_H
#define DRYWARP_TOOLS_CHECK_REPORTS_API_H

#include "device/hooks.h"

/* Call it after findings_start, once all other hooks are set: it steps in front of some, and calls them. It
 * does nothing unless the check was chosen. */
void api_check_install(Hooks *installed);

/* ---- Its part for kernels (faults.c) ---- */

void faults_install(Hooks *installed);
/* Whether some kernel or routine has faulted, which has then been reported. */
bool kernel_has_faulted(void);

#endif
