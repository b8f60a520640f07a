/* Allocations, and the regions of the address space that hold them. Like a GPU, we let small allocations
 * share a granule. */
#include "device/shared_file.h"
#include "device/space.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

enum {
    UNITS_PER_GRANULE = GRANULE / MEMORY_ALIGNMENT,
    LARGEST_SMALL_SIZE = GRANULE / 2,
    LEAST_FOR_HUGE_PAGES = GRANULE / 8,
    FRESH_REGIONS = 32,        /* up to so many, guarded memory takes another before it reuses an address */
    SHARED_REGIONS_TRIED = 16, /* before another is mapped; this bounds the time of an allocation */
};

/* Mapped granules. They hold one large allocation, or small ones of one kind, context and pool. */
typedef struct Region {
    Allocation whole;
    uint64_t start, mapped_size;
    Extents units;
    Allocation **owners; /* of each unit; NULL if the region is not shared */
    uint32_t *notes;
    SharedFile file;  /* that holds it, once other processes know it */
    bool is_borrowed; /* from another process */
    TAILQ_ENTRY(Region) link;
} Region;

static _Atomic uint32_t huge_count;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Region **regions; /* of each granule */
/* The one that last had room comes first. */
static TAILQ_HEAD(, Region) shared_regions = TAILQ_HEAD_INITIALIZER(shared_regions);
static uint32_t shared_count;

bool memory_start(void) {
    if (!space_start())
        return false;
    regions = heap_allocate(space_granule_count() * sizeof *regions);
    return true;
}

uint64_t memory_new_id(void) {
    static _Atomic uint64_t last_id;
    return ++last_id;
}

bool memory_needs_care(void) {
    return huge_count || registered_exists() || virtual_is_huge();
}

void *memory_resolve(void *owner, uint64_t address, size_t size) {
    (void)owner;
    return memory_is_ours(address) || registered_reaches(address, size) ? memory_storage(address) : NULL;
}

Device *allocation_device(const Allocation *allocation) {
    return allocation->device || !allocation->context ? allocation->device : allocation->context->device;
}

/* ---- Regions ---- */

static bool is_for_host(const Region *region) {
    return region->whole.kind != MEMORY_DEVICE;
}

static Access access_from(const Region *region, const Device *device) {
    if (is_for_host(region) || region->is_borrowed)
        return ACCESS_READ_WRITE;
    const Device *owner = region->whole.context->device;
    if (device != owner && region->whole.pool)
        return pool_access(region->whole.pool, device);
    bool is_guest = region->whole.guests >> device->ordinal & 1;
    return device == owner || is_guest || peer_is_enabled(device, owner) ? ACCESS_READ_WRITE : ACCESS_NONE;
}

static bool expose_to(const Region *region, const Device *device) {
    return space_expose(region->start, region->mapped_size, device, access_from(region, device));
}

static bool expose(const Region *region) {
    bool is_exposed = !is_for_host(region) || expose_to(region, NULL);
    for (int ordinal = 0; device_count() > 1 && ordinal < device_count(); ordinal++)
        is_exposed &= expose_to(region, device_at(ordinal));
    return is_exposed;
}

/* Should the host have no mapping left for this, the range is never used again. */
static void unmap(Region *region) {
    if (space_empty(region->start, region->mapped_size, is_for_host(region)))
        space_give_back(region->start);
    shared_file_close(&region->file);
    free(region->notes);
    free(region);
}

static bool fits_in_host(uint64_t size) {
    return size / sysconf(_SC_PAGESIZE) <= (uint64_t)sysconf(_SC_PHYS_PAGES);
}

/* One touch commits a whole page. What takes half of the host's memory or more is probably used sparsely. */
static bool deserves_huge_pages(const Allocation *request) {
    return request->size >= LEAST_FOR_HUGE_PAGES && fits_in_host(2 * request->size);
}

static bool has_room(const Allocation *request, uint64_t size) {
    if (request->kind == MEMORY_PINNED)
        return fits_in_host(size);
    if (request->kind == MEMORY_MANAGED)
        return true;
    const Device *device = request->context->device;
    return size + device->memory_used <= device->model.memory_size;
}

/* Enters the region in the table of granules and the accounts, or takes it out. */
static void account(Region *region, bool is_added) {
    uint64_t first = space_granule_of(region->start);
    for (uint64_t i = 0; i < region->mapped_size / GRANULE; i++)
        regions[first + i] = is_added ? region : NULL;
    if (!is_for_host(region) && !region->is_borrowed)
        region->whole.context->device->memory_used += is_added ? region->mapped_size : -region->mapped_size;
    if (region->whole.size >= HUGE_SIZE)
        huge_count += is_added ? 1 : -1;
}

/* Its storage is the lender's file, if there is one. */
static Region *region_map(const Allocation *request, uint64_t size, const SharedFile *lent) {
    uint64_t start = space_take(size, 0);
    if (!start)
        return NULL;
    Region *region = heap_allocate(sizeof *region);
    *region = (Region){*request, start, size, .is_borrowed = lent};
    region->whole.address = start;
    bool is_filled = lent ? space_fill_from_file(start, size, lent->descriptor)
                          : space_fill(start, size, is_for_host(region));
    if (is_filled && deserves_huge_pages(request))
        madvise(memory_storage(start), size, MADV_HUGEPAGE);
    if (!is_filled || !expose(region)) {
        unmap(region);
        return NULL;
    }
    account(region, true);
    return region;
}

/* With the gap that a tool may ask for. */
static uint64_t padded_size(const Allocation *allocation) {
    if (!hooks.guards_memory)
        return allocation->size;
    return align_up(allocation->size + MEMORY_ALIGNMENT,
                    allocation->kind == MEMORY_DEVICE ? 1 : sysconf(_SC_PAGESIZE));
}

static Region *region_create(const Allocation *request) {
    uint64_t size = align_up(padded_size(request), GRANULE);
    return has_room(request, size) ? region_map(request, size, NULL) : NULL;
}

static uint64_t unit_count(const Allocation *allocation) {
    return align_up(padded_size(allocation), MEMORY_ALIGNMENT) / MEMORY_ALIGNMENT;
}

static void region_destroy(Region *region) {
    if (region->owners) {
        for (uint64_t unit = 0; unit < UNITS_PER_GRANULE;) {
            Allocation *owner = region->owners[unit];
            unit += owner ? unit_count(owner) : 1;
            if (owner)
                HOOK(freed, owner->address, NULL);
            free(owner);
        }
        shared_count--;
        TAILQ_REMOVE(&shared_regions, region, link);
        extents_destroy(&region->units);
        free(region->owners);
    } else {
        HOOK(freed, region->whole.address, NULL);
    }
    account(region, false);
    unmap(region);
}

/* ---- Small allocations ---- */

static void set_owner(Region *region, uint64_t first, uint64_t count, Allocation *owner) {
    for (uint64_t i = 0; i < count; i++)
        region->owners[first + i] = owner;
    TAILQ_REMOVE(&shared_regions, region, link);
    TAILQ_INSERT_HEAD(&shared_regions, region, link);
}

static bool place_in(Region *region, Allocation *allocation) {
    if (hooks.guards_memory && shared_count < FRESH_REGIONS &&
        region->units.cursor + unit_count(allocation) > UNITS_PER_GRANULE)
        return false;
    uint64_t first = extents_take(&region->units, unit_count(allocation));
    if (first == EXTENTS_FULL)
        return false;
    allocation->address = region->whole.address + first * MEMORY_ALIGNMENT;
    Allocation *record = heap_allocate(sizeof *record);
    *record = *allocation;
    set_owner(region, first, unit_count(allocation), record);
    return true;
}

static bool allocate_small(Allocation *allocation) {
    unsigned tried = 0;
    for (Region *region = TAILQ_FIRST(&shared_regions); region && tried < SHARED_REGIONS_TRIED;
         region = TAILQ_NEXT(region, link)) {
        if (region->whole.kind != allocation->kind || region->whole.context != allocation->context ||
            region->whole.pool != allocation->pool)
            continue;
        if (place_in(region, allocation))
            return true;
        tried++;
    }
    Region *region = region_create(allocation);
    if (!region)
        return false;
    region->units = extents_create(UNITS_PER_GRANULE);
    region->owners = heap_allocate(UNITS_PER_GRANULE * sizeof *region->owners);
    TAILQ_INSERT_HEAD(&shared_regions, region, link);
    shared_count++;
    return place_in(region, allocation);
}

static void free_small(Region *region, Allocation *allocation) {
    uint64_t first = (allocation->address - region->whole.address) / MEMORY_ALIGNMENT;
    set_owner(region, first, extents_give_back(&region->units, first), NULL);
    HOOK(freed, allocation->address, NULL);
    free(allocation);
    if (region->units.free_count == UNITS_PER_GRANULE)
        region_destroy(region);
}

/* ---- Allocations of any size ---- */

static bool allocate_large(Allocation *allocation) {
    Region *region = allocation->size / GRANULE < space_granule_count() ? region_create(allocation) : NULL;
    if (region)
        allocation->address = region->whole.address;
    return region;
}

Status memory_allocate(Allocation *allocation) {
    allocation->id = memory_new_id();
    allocation->is_synchronous = allocation->kind == MEMORY_MANAGED;
    pthread_mutex_lock(&lock);
    bool is_placed =
        allocation->size <= LARGEST_SMALL_SIZE ? allocate_small(allocation) : allocate_large(allocation);
    if (is_placed)
        HOOK(allocated, allocation, NULL, NULL);
    pthread_mutex_unlock(&lock);
    return is_placed ? STATUS_OK : STATUS_OUT_OF_MEMORY;
}

void memory_clear(const Allocation *allocation) {
    /* A large one has fresh pages, which take no memory as long as we leave them alone. */
    if (allocation->size <= LARGEST_SMALL_SIZE)
        memset(memory_storage(allocation->address), 0, allocation->size);
}

static Region *region_at(uint64_t address) {
    return memory_is_ours(address) ? regions[space_granule_of(address)] : NULL;
}

static Allocation *allocation_at(uint64_t address) {
    Region *region = region_at(address);
    if (!region)
        return NULL;
    Allocation *found =
        region->owners ? region->owners[address % GRANULE / MEMORY_ALIGNMENT] : &region->whole;
    return found && address - found->address < found->size ? found : NULL;
}

Status memory_free(uint64_t address) {
    pthread_mutex_lock(&lock);
    Allocation *allocation = allocation_at(address);
    bool is_start = allocation && allocation->address == address;
    if (is_start && region_at(address)->owners)
        free_small(region_at(address), allocation);
    else if (is_start)
        region_destroy(region_at(address));
    pthread_mutex_unlock(&lock);
    return is_start ? STATUS_OK : STATUS_INVALID_VALUE;
}

static bool suits(const Region *region, const Allocation *old, uint64_t size) {
    if (region->owners)
        return size <= LARGEST_SMALL_SIZE &&
               align_up(size, MEMORY_ALIGNMENT) == align_up(old->size, MEMORY_ALIGNMENT);
    return size == old->size || (size <= region->mapped_size && size > region->mapped_size / 2);
}

bool memory_reuse(const Allocation *allocation) {
    pthread_mutex_lock(&lock);
    Allocation *old = allocation_at(allocation->address);
    bool is_reused = old && old->kind == allocation->kind && old->context == allocation->context &&
                     suits(region_at(old->address), old, allocation->size);
    if (is_reused) {
        huge_count += (allocation->size >= HUGE_SIZE) - (old->size >= HUGE_SIZE);
        *old = *allocation;
        old->id = memory_new_id();
    }
    pthread_mutex_unlock(&lock);
    return is_reused;
}

bool memory_find(uint64_t address, Allocation *allocation) {
    if (!memory_is_ours(address))
        return registered_find(address, allocation);
    pthread_mutex_lock(&lock);
    const Allocation *found = allocation_at(address);
    if (found)
        *allocation = *found;
    pthread_mutex_unlock(&lock);
    return found || virtual_find(address, allocation);
}

bool memory_reaches(const Device *device, uint64_t address, uint64_t size, Access access) {
    if (!memory_is_ours(address))
        return registered_reaches(address, size);
    if (!memory_is_ours(address + size - 1))
        return false;
    bool is_reached = true;
    pthread_mutex_lock(&lock);
    for (uint64_t i = space_granule_of(address); is_reached && i <= space_granule_of(address + size - 1); i++)
        is_reached = regions[i] && access_from(regions[i], device) >= access;
    pthread_mutex_unlock(&lock);
    return is_reached || virtual_allows(address, size, access);
}

Status memory_set_synchronous(uint64_t address, bool is_synchronous) {
    if (!memory_is_ours(address))
        return registered_set_synchronous(address, is_synchronous);
    pthread_mutex_lock(&lock);
    Allocation *found = allocation_at(address);
    if (found)
        found->is_synchronous = is_synchronous;
    pthread_mutex_unlock(&lock);
    if (found)
        return STATUS_OK;
    return virtual_find(address, &(Allocation){0}) ? STATUS_NOT_SUPPORTED : STATUS_INVALID_VALUE;
}

void memory_release_context(const Context *context) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < space_granule_count(); i++)
        if (regions[i] && regions[i]->whole.context == context)
            region_destroy(regions[i]);
    pthread_mutex_unlock(&lock);
}

uint32_t *memory_page_notes(uint64_t address) {
    pthread_mutex_lock(&lock);
    Region *region = region_at(address);
    if (!region->notes)
        region->notes = heap_allocate(region->mapped_size / NOTED_PAGE_SIZE * sizeof *region->notes);
    pthread_mutex_unlock(&lock);
    return region->notes + (address - region->start) / NOTED_PAGE_SIZE;
}

/* ---- Other devices and processes ---- */

void memory_update_view(const Device *device) {
    pthread_mutex_lock(&lock);
    for (uint64_t i = 0; device_count() > 1 && i < space_granule_count();) {
        const Region *region = regions[i];
        i += region ? region->mapped_size / GRANULE : 1;
        if (region && !is_for_host(region) && region->whole.context->device != device)
            expose_to(region, device);
    }
    pthread_mutex_unlock(&lock);
}

/* Leaves out the zeros, which then go on taking no memory. */
static bool copy_to_file(const Region *region, int descriptor) {
    enum { PIECE = 64 << 10 };
    for (uint64_t offset = 0; offset < region->mapped_size; offset += PIECE) {
        const char *bytes = memory_storage(region->start + offset);
        bool is_zero = !bytes[0] && !memcmp(bytes, bytes + 1, PIECE - 1);
        if (!is_zero && pwrite(descriptor, bytes, PIECE, (off_t)offset) != PIECE)
            return false;
    }
    return true;
}

static bool move_to_file(Region *region) {
    SharedFile *file = &region->file;
    if (shared_file_create(SHARED_REGION, region->mapped_size, region->whole.context->device, file) &&
        copy_to_file(region, file->descriptor) &&
        space_fill_from_file(region->start, region->mapped_size, file->descriptor))
        return expose(region);
    shared_file_close(file);
    return false;
}

Status memory_share(const Allocation *allocation, Ticket *ticket) {
    pthread_mutex_lock(&lock);
    Region *region = region_at(allocation->address);
    bool is_shared = region && (region->file.token || move_to_file(region));
    if (is_shared) {
        HOOK(exported, allocation->address);
        *ticket = shared_file_ticket(&region->file);
        ticket->offset = allocation->address - region->start;
        ticket->size = allocation->size;
    }
    pthread_mutex_unlock(&lock);
    return is_shared ? STATUS_OK : STATUS_OUT_OF_MEMORY;
}

Status memory_borrow(SharedFile *file, uint64_t offset, Allocation *allocation) {
    allocation->id = memory_new_id();
    bool fits =
        file->size % GRANULE == 0 && offset < file->size && allocation->size - 1 < file->size - offset;
    pthread_mutex_lock(&lock);
    Region *region = fits ? region_map(allocation, file->size, file) : NULL;
    if (region) {
        allocation->address = region->whole.address += offset;
        region->file = *file;
        HOOK(allocated, allocation, NULL, NULL);
    } else {
        shared_file_close(file);
    }
    pthread_mutex_unlock(&lock);
    if (!fits)
        return STATUS_INVALID_VALUE;
    return region ? STATUS_OK : STATUS_OUT_OF_MEMORY;
}
