/* How a warp's access meets the memory system, as an H100 counts it. The command uses this too. */
#ifndef DRYWARP_TOOLS_PROFILE_RULES_H
#define DRYWARP_TOOLS_PROFILE_RULES_H

#include "ir/ir.h"

enum { BANK_SIZE = 4, BANK_COUNT = 32, SECTOR_SIZE = 32, LINE_SIZE = 128 };

typedef enum {
    ACCESS_GLOBAL_LOAD,
    ACCESS_GLOBAL_STORE,
    ACCESS_GLOBAL_ATOMIC,
    ACCESS_SHARED_LOAD,
    ACCESS_SHARED_STORE,
    ACCESS_SHARED_ATOMIC,
    ACCESS_LOCAL_LOAD,
    ACCESS_LOCAL_STORE,
    ACCESS_CONSTANT_LOAD,
    ACCESS_KIND_COUNT
} AccessKind;

static inline bool access_is_global(AccessKind kind) {
    return kind <= ACCESS_GLOBAL_ATOMIC;
}

static inline bool access_is_shared(AccessKind kind) {
    return kind >= ACCESS_SHARED_LOAD && kind <= ACCESS_SHARED_ATOMIC;
}

/* L1 hands these on to L2 at once. */
static inline bool access_passes_l1(AccessKind kind) {
    return kind == ACCESS_GLOBAL_STORE || kind == ACCESS_GLOBAL_ATOMIC || kind == ACCESS_LOCAL_STORE;
}

/* What is counted of an access. A unit is a sector of global or local memory, a wavefront of shared memory,
 * or one address of constant memory. */
typedef enum {
    FIGURE_REQUESTS,
    FIGURE_LANES,
    FIGURE_UNITS,
    FIGURE_IDEAL,   /* the fewest units that could hold the same bytes */
    FIGURE_LINES,   /* of global or local memory */
    FIGURE_CYCLES,  /* for which the L1 cache is busy, if the lanes of an atomic are combined */
    FIGURE_REPEATS, /* lanes of an atomic whose word an earlier lane has */
    FIGURE_COUNT = 8
} Figure;

typedef struct {
    uint32_t figures[FIGURE_COUNT];
} Price;

/* The addresses of lanes outside the mask, which is not empty, mean nothing. */
typedef struct {
    uint32_t mask;
    uint64_t addresses[WARP_SIZE];
} Request;

/* A line that a request touches, with a bit for each word. */
typedef struct {
    uint64_t line;
    uint32_t words, units;
} Piece;

typedef struct {
    uint32_t count;
    Piece pieces[WARP_SIZE];
} Footprint;

/* A bit at the first word of each sector that has any. */
static inline uint32_t sectors_of(uint32_t words) {
    return (((words & 0x7F7F7F7FU) + 0x7F7F7F7FU) | words) >> 7 & 0x01010101U;
}

/* The footprint is that of an access to global memory; for any other it is only scratch. */
Price price_request(AccessKind kind, uint32_t size, const Request *request, Footprint *footprint);
/* How many neighbouring lanes shared memory serves together. Only those can conflict. */
uint32_t lanes_served_together(AccessKind kind, uint32_t size, const Request *request);

#endif
