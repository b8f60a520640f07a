/* NVML's functions that give NVML_ERROR_NOT_SUPPORTED. */
#include "api/nvml/machine.h"

/* Real cards give this answer too, so programs expect it, and it needs no message. */
static nvmlReturn_t decline_quietly(nvmlDevice_t device) {
    nvmlReturn_t status = check_device(device, true);
    return status ? status : NVML_ERROR_NOT_SUPPORTED;
}

#define UNKNOWN(name)                                                                                        \
    __typeof__(decline_quietly) unknown_##name __asm__(#name) __attribute__((alias("decline_quietly")));
#include "api/nvml/unknown.def"

#define MISSING(name) DECLINE_WITH(NVML_ERROR_NOT_SUPPORTED, name)
#include "api/nvml/missing.def"
