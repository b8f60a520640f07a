/* The core's entry point. */
#include "api/driver/driver.h"
#include "api/library/table.h"
#include "tools/tools.h"

#include <string.h>

const void *drywarp_api(const char *name) {
    tools_install();
    nested_install(kernel_functions);
    if (!strcmp(name, "driver"))
        return &driver_table;
    if (!strcmp(name, "library"))
        return &library_table;
    return strcmp(name, "runtime") ? NULL : &runtime_table;
}
