/* Copies and fills: their checks, which of them the caller waits for, and their work in parts. */
#include "device/internal.h"
#include "device/scheduler.h"

#include <string.h>

enum {
    PART_SIZE = 512 << 10,
    MAX_STAGED_SIZE =
        1 << 20, /* of pageable memory that an asynchronous copy sets aside, to return at once */
};

/* A Place, in our own address space. */
typedef struct {
    char *start;
    size_t row_pitch, slice_pitch;
} Rows;

typedef struct {
    Work work;
    Rows target, source;
    Extent extent;
    uint32_t pattern; /* a fill's value, repeated */
    char staged[];
} Transfer;

typedef enum { SIDE_PAGEABLE, SIDE_PINNED, SIDE_MANAGED, SIDE_DEVICE } Side;

static size_t extent_size(Extent extent) {
    return extent.width * extent.height * extent.depth;
}

/* The distance from the first byte to the end of the last. False if rows or slices overlap, or it overflows.
 */
static bool measure(const Place *place, Extent extent, uint64_t *span) {
    const size_t counts[] = {extent.height, extent.depth}, pitches[] = {place->row_pitch, place->slice_pitch};
    *span = extent.width;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        uint64_t last = 0;
        if (counts[i] > 1 &&
            (pitches[i] < *span || __builtin_mul_overflow(counts[i] - 1, pitches[i], &last) ||
             __builtin_add_overflow(last, *span, span)))
            return false;
    }
    return *span <= UINT64_MAX - place->address;
}

static bool check_place(const Place *place, Extent extent, Access access, Side *side) {
    static const Side sides[] = {[MEMORY_DEVICE] = SIDE_DEVICE,
                                 [MEMORY_PINNED] = SIDE_PINNED,
                                 [MEMORY_MANAGED] = SIDE_MANAGED,
                                 [MEMORY_REGISTERED] = SIDE_PINNED};
    uint64_t span = 0;
    Allocation allocation;
    if (!place->address || !measure(place, extent, &span))
        return false;
    if (!memory_find(place->address, &allocation)) {
        *side = SIDE_PAGEABLE;
        return !place->on_device && !place->is_from_kernel && !memory_is_ours(place->address);
    }
    /* Waiting is all that sets managed memory apart here. */
    *side =
        allocation.kind == MEMORY_DEVICE && allocation.is_synchronous ? SIDE_MANAGED : sides[allocation.kind];
    if (allocation.use == USE_MAPPED)
        return virtual_allows(place->address, span, access);
    return (allocation.use != USE_INTERNAL || place->is_from_kernel) &&
           span <= allocation.address + allocation.size - place->address;
}

static Rows rows_of(const Place *place) {
    return (Rows){memory_storage(place->address), place->row_pitch, place->slice_pitch};
}

static Transfer *transfer_create(const WorkType *type, const Submission *submission, Extent extent,
                                 size_t staged_size) {
    size_t part_count = extent_is_empty(extent) ? 0 : (extent_size(extent) - 1) / PART_SIZE + 1;
    Transfer *transfer = work_create(type, submission->context, sizeof *transfer + staged_size, part_count);
    transfer->work.suits_caller = true;
    transfer->extent = extent;
    return transfer;
}

static char *row_byte(Rows rows, Extent extent, size_t offset) {
    size_t row = offset / extent.width;
    return rows.start + row / extent.height * rows.slice_pitch + row % extent.height * rows.row_pitch +
           offset % extent.width;
}

static void fill_bytes(char *target, size_t size, uint32_t pattern) {
    if (pattern == (pattern & 0xFF) * 0x01010101U) {
        memset(target, (int)(pattern & 0xFF), size);
        return;
    }
    for (size_t i = 0; i + sizeof pattern <= size; i += sizeof pattern)
        memcpy(target + i, &pattern, sizeof pattern);
    memcpy(target + size - size % sizeof pattern, &pattern, size % sizeof pattern);
}

/* Parts count the bytes of the extent as if it had no gaps. */
static void run_transfer(Work *work, uint64_t part) {
    const Transfer *transfer = (Transfer *)work;
    Extent extent = transfer->extent;
    size_t end = smaller((part + 1) * PART_SIZE, extent_size(extent));
    for (size_t offset = part * PART_SIZE, size = 0; offset < end; offset += size) {
        size = smaller(extent.width - offset % extent.width, end - offset);
        char *target = row_byte(transfer->target, extent, offset);
        if (transfer->source.start)
            memmove(target, row_byte(transfer->source, extent, offset), size);
        else
            fill_bytes(target, size, transfer->pattern);
    }
}

/* Copies the source into the work's own memory, and reads it from there later. */
static void stage(Transfer *transfer) {
    Extent extent = transfer->extent;
    Rows target = transfer->target;
    transfer->target = (Rows){transfer->staged, extent.width, extent.width * extent.height};
    for (uint64_t part = 0; part < transfer->work.part_count; part++)
        run_transfer(&transfer->work, part);
    transfer->source = transfer->target;
    transfer->target = target;
}

/* The rules of the runtime's manual, under "API synchronization behavior". */
static bool copy_is_awaited(Side target, Side source, size_t size, SubmitMode mode) {
    if (mode == SUBMIT_SYNCHRONOUS)
        return target != SIDE_DEVICE || source != SIDE_DEVICE;
    if (target == SIDE_PAGEABLE || (target == SIDE_PINNED && source <= SIDE_PINNED))
        return true;
    return source == SIDE_PAGEABLE && size > MAX_STAGED_SIZE;
}

/* A synchronous copy comes after the work of every device whose memory it touches. Says whether this one lies
 * on another device: the caller must then wait for the copy, so that it also comes before their later work.
 */
static bool await_owner(const Submission *submission, const Place *place) {
    Allocation found;
    if (device_count() == 1 || submission->mode != SUBMIT_SYNCHRONOUS ||
        !memory_find(place->address, &found) || found.kind != MEMORY_DEVICE || !found.context ||
        found.context->device == submission->context->device)
        return false;
    stream_synchronize(stream_legacy(found.context));
    return true;
}

static Status refuse_transfer(const Submission *submission) {
    HOOK(transfer_refused, submission->operation);
    return STATUS_INVALID_VALUE;
}

static Status create_copy(const Submission *submission, Work **work) {
    const Copy *copy = &submission->operation->copy;
    Side target = SIDE_DEVICE, source = SIDE_DEVICE;
    if (!extent_is_empty(copy->extent) &&
        !(check_place(&copy->target, copy->extent, ACCESS_READ_WRITE, &target) &&
          check_place(&copy->source, copy->extent, ACCESS_READ, &source)))
        return refuse_transfer(submission);
    size_t size = extent_size(copy->extent);
    /* A graph reads and writes pageable memory when its node runs. */
    bool is_replayed = submission->mode == SUBMIT_FROM_GRAPH;
    bool is_awaited = !is_replayed && copy_is_awaited(target, source, size, submission->mode);
    is_awaited |= await_owner(submission, &copy->source);
    is_awaited |= await_owner(submission, &copy->target);
    bool is_staged = (source == SIDE_PAGEABLE || copy->reads_at_once) && !is_awaited && !is_replayed;
    Transfer *transfer = transfer_create(&copy_work, submission, copy->extent, is_staged ? size : 0);
    transfer->work.is_awaited = is_awaited;
    transfer->target = rows_of(&copy->target);
    transfer->source = rows_of(&copy->source);
    if (is_staged)
        stage(transfer);
    *work = &transfer->work;
    return STATUS_OK;
}

const WorkType copy_work = {.create = create_copy, .run_part = run_transfer};

static Status create_fill(const Submission *submission, Work **work) {
    const Fill *fill = &submission->operation->fill;
    Side side = SIDE_DEVICE;
    if (!extent_is_empty(fill->extent) &&
        (!check_place(&fill->target, fill->extent, ACCESS_READ_WRITE, &side) || side == SIDE_PAGEABLE ||
         fill->target.address % fill->value_size))
        return refuse_transfer(submission);
    Transfer *transfer = transfer_create(&fill_work, submission, fill->extent, 0);
    transfer->work.is_awaited = submission->mode == SUBMIT_SYNCHRONOUS && side != SIDE_DEVICE;
    transfer->target = rows_of(&fill->target);
    for (unsigned bits = 8 * fill->value_size, shift = 0; shift < 32; shift += bits)
        transfer->pattern |= (fill->value & low_bits(bits)) << shift;
    *work = &transfer->work;
    return STATUS_OK;
}

const WorkType fill_work = {.create = create_fill, .run_part = run_transfer};
