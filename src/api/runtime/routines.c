/* What the core does for libraries such as cuBLAS. */
#include "api/library/table.h"
#include "api/runtime/runtime.h"

/* As with a kernel, the stream must belong to the current device. */
static cudaError_t submit_routine(cudaStream_t handle, Routine routine) {
    cudaError_t error = runtime_table.enter(NEEDS_CONTEXT, 13, false);
    if (error)
        return error;
    const Stream *stream = find_stream(handle);
    if (!stream || stream_info(stream)->context != caller.context)
        return cudaErrorInvalidResourceHandle;
    routine.context = caller.context;
    return submit(handle, (Operation){OPERATION_ROUTINE, .routine = routine}, SUBMIT_ASYNCHRONOUS);
}

static void announce_failure(EndedCall call) {
    call.error += LIBRARY_ERRORS;
    HOOK(call_ended, &call);
}

/* The default streams keep their names. */
static int64_t annotate(Annotation annotation) {
    if (annotation.kind == ANNOTATION_STREAM) {
        const Stream *stream = handle_find(HANDLE_STREAM, (void *)annotation.subject);
        if (!stream)
            return -1;
        annotation.subject = stream_info(stream)->id;
    }
    return hooks.annotated ? hooks.annotated(&annotation) : -1;
}

const LibraryTable library_table = {&runtime_table,   submit_routine, memory_storage,  scheduler_worker_count,
                                    announce_failure, annotate,       card_memory_used};
