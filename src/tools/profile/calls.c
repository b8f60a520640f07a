/* The calls of libraries. Their code is not NVIDIA's, so all that we can give for a time is a bound. */
#include "base/float_state.h"
#include "tools/profile/internal.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A process that has submitted work cannot leave a child that does, so these never outlive the record. */
static Arena arena;
static Map calls;

CallRecord *find_call(TimelineRecord *timeline, const Routine *routine) {
    CallRecord wanted = {.key.unit = routine->unit};
    /* A header adds this to the name that the program's source has. */
    const char *name = routine->name, *version = strstr(name, "_v2");
    snprintf(wanted.key.name, sizeof wanted.key.name, "%.*s%s",
             (int)(version ? (size_t)(version - name) : strlen(name)), name,
             version ? version + strlen("_v2") : "");
    for (size_t index = 0; index < COUNT_OF(routine->sizes) && routine->sizes[index]; index++)
        wanted.key.sizes[index] = routine->sizes[index];
    CallRecord *call = map_get(&calls, &wanted.key, sizeof wanted.key);
    if (!call && timeline->call_count >= MAX_SIZED_CALLS) {
        memset(wanted.key.sizes, 0, sizeof wanted.key.sizes);
        wanted.key.is_rest = true;
        call = map_get(&calls, &wanted.key, sizeof wanted.key);
    }
    if (!call && timeline->call_count < MAX_CALLS) {
        call = &timeline->calls[timeline->call_count];
        *call = wanted;
        timeline->call_count++;
        map_put(&arena, &calls, &wanted.key, sizeof wanted.key, call);
    }
    timeline->omitted_count += !call;
    return call;
}

/* Only a call that runs can name the operands that it finds through pointers in device memory. */
void note_operand(void *note, const Operand *operand, bool is_reached) {
    ProfiledCall *call = &((ProfiledLaunch *)note)->call;
    uint64_t bytes = is_reached ? operand->width * operand->height * operand->depth : 0;
    call->read_bytes += operand->use == OPERAND_WRITTEN ? 0 : bytes;
    call->written_bytes += operand->use >= OPERAND_WRITTEN ? bytes : 0;
}

uint64_t record_call(const ProfiledCall *call, const Speeds *speeds) {
    fenv_t theirs = float_state_reset();
    uint64_t compute =
        (uint64_t)ceil((double)call->operations / speeds->unit_operations[call->record->key.unit]);
    uint64_t memory =
        (uint64_t)ceil((double)(call->read_bytes + call->written_bytes) / speeds->dram_bandwidth);
    fesetenv(&theirs);
    const uint64_t figures[CALL_FIGURE_COUNT] = {
        [CALL_COUNT] = 1,
        [CALL_OPERATIONS] = call->operations,
        [CALL_READ_BYTES] = call->read_bytes,
        [CALL_WRITTEN_BYTES] = call->written_bytes,
        [CALL_COMPUTE_NANOSECONDS] = compute,
        [CALL_MEMORY_NANOSECONDS] = memory,
        [CALL_NANOSECONDS] = larger(larger(compute, memory), 1),
    };
    for (CallFigure figure = 0; figure < CALL_FIGURE_COUNT; figure++)
        call->record->figures[figure] += figures[figure];
    return figures[CALL_NANOSECONDS];
}
