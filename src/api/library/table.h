/* The table through which libraries such as cuBLAS call the core. */
#ifndef DRYWARP_API_LIBRARY_TABLE_H
#define DRYWARP_API_LIBRARY_TABLE_H

#include "api/api.h"
#include "api/runtime/table.h"

typedef struct {
    const RuntimeTable *runtime;
    cudaError_t (*submit)(cudaStream_t stream, Routine routine);
    void *(*storage)(uint64_t address);
    unsigned (*worker_count)(void);
    void (*call_failed)(EndedCall call);
    int64_t (*annotate)(Annotation annotation);
    uint64_t (*memory_used)(int card);
} LibraryTable;

/* In the core only. */
extern const LibraryTable library_table;

#endif
