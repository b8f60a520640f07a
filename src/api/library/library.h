/* What our builds of cuBLAS, cuFFT, cuRAND, NCCL and NVML share. Each is a shared library of its own, which
 * checks a call's arguments and submits a Routine (device/routine.h) to the core.
 *
 * They may call the functions of cuda_runtime_api.h, as those of CUDA 13. Such calls go straight to the core,
 * and leave the program's last error alone. Nothing else of the core is linked in; base.h is.
 *
 * Any thread may call any of this. */
#ifndef DRYWARP_API_LIBRARY_H
#define DRYWARP_API_LIBRARY_H

#include "api/api.h"

#include <cuda_runtime_api.h>

/* The last number of the soname under which this library was loaded. */
extern const int library_major;

/* Queues the routine on the current device, or adds it to the graph that the stream is captured into. */
cudaError_t library_submit(cudaStream_t stream, Routine routine);
/* Where a routine finds the bytes of a device pointer. The bytes of one operand keep their distances. */
void *library_storage(const void *pointer);
unsigned library_worker_count(void);

/* Tells a tool of a call that fails. The strings last for ever. */
void library_call_failed(const char *function, unsigned status, const char *status_name, const char *cause);
/* Tells a tool of a range or a mark. A stream is given by its handle. */
int64_t library_annotate(Annotation annotation);
/* What this process has allocated on a card. Asking neither loads the core nor fixes the visible devices. */
uint64_t library_memory_used(int card);

/* Opens, privately, a library of the system's that one of ours stands on. If that fails it says so, and which
 * package has it, and gives NULL. */
void *library_open_dependency(const char *file, const char *package);

/* Defines an export that we have not built. It says its name, and gives the status. */
#define DECLINE_WITH(status, name)                                                                           \
    EXPORTED int declined_##name(void) __asm__(#name);                                                       \
    int declined_##name(void) {                                                                              \
        report_unsupported(#name);                                                                           \
        library_call_failed(#name, status, #status, "drywarp does not support it");                          \
        return status;                                                                                       \
    }

#endif
