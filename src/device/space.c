/* One reservation holds the storage, each device's view if there are several, and the addresses that programs
 * see, with a guard before each. */
#include "device/space.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SIZE_PER_DEVICE (UINT64_C(1) << 37) /* and as much again for pinned and managed memory */
#define GUARD_SIZE (2 * JIT_REACH)

enum { RESERVED = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, WRITABLE = PROT_READ | PROT_WRITE };

static JitMemory layout;
static uint64_t view_distance; /* 0 for a lone device */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Extents granules;

bool space_start(void) {
    uint64_t space_size = SIZE_PER_DEVICE * (device_count() + 1), stride = GUARD_SIZE + space_size;
    unsigned view_count = device_count() > 1 ? device_count() : 0;
    uint64_t size = (view_count + 2) * stride + GRANULE;
    char *base = mmap(NULL, size, PROT_NONE, RESERVED, -1, 0);
    if (base == MAP_FAILED) {
        report("cannot reserve %u GB of addresses for device memory: %s. They take no memory: lift the limit "
               "with 'ulimit -v unlimited'.",
               (unsigned)(size >> 30), strerror(errno));
        return false;
    }
    layout.storage = base + (align_up((uintptr_t)base, GRANULE) - (uintptr_t)base) + GUARD_SIZE;
    layout.start = (uintptr_t)layout.storage + (view_count + 1) * stride;
    layout.size = space_size;
    view_distance = view_count ? stride : 0;
    granules = extents_create(space_granule_count());
    return true;
}

JitMemory memory_layout(const Device *device) {
    return (JitMemory){layout.start, layout.size, layout.storage + (device->ordinal + 1) * view_distance};
}

bool memory_is_ours(uint64_t address) {
    return address - layout.start < layout.size;
}

void *memory_storage(uint64_t address) {
    return memory_is_ours(address) ? layout.storage + (address - layout.start) : (void *)address;
}

uint64_t space_granule_count(void) {
    return layout.size / GRANULE;
}

uint64_t space_granule_of(uint64_t address) {
    return (address - layout.start) / GRANULE;
}

/* ---- Addresses ---- */

uint64_t space_take(uint64_t size, uint64_t hint) {
    pthread_mutex_lock(&lock);
    if (memory_is_ours(hint))
        granules.cursor = space_granule_of(hint);
    uint64_t first = extents_take(&granules, size / GRANULE);
    pthread_mutex_unlock(&lock);
    return first == EXTENTS_FULL ? 0 : layout.start + first * GRANULE;
}

void space_give_back(uint64_t address) {
    pthread_mutex_lock(&lock);
    extents_give_back(&granules, space_granule_of(address));
    pthread_mutex_unlock(&lock);
}

/* ---- Storage and views ---- */

static bool map_shared(void *place, uint64_t size, int file) {
    int flags = MAP_SHARED | MAP_FIXED | MAP_NORESERVE | (file < 0 ? MAP_ANONYMOUS : 0);
    return mmap(place, size, WRITABLE, flags, file, 0) != MAP_FAILED;
}

/* With an old size of 0, mremap leaves the first mapping where it is. UCX, which MPI programs load, replaces
 * the C library's function with one that drops the place. */
static bool map_again(void *place, uint64_t size, void *pages) {
    return syscall(SYS_mremap, pages, 0L, size, (long)(MREMAP_MAYMOVE | MREMAP_FIXED), place) != -1;
}

static bool forbid(void *place, uint64_t size) {
    return mmap(place, size, PROT_NONE, RESERVED | MAP_FIXED, -1, 0) != MAP_FAILED;
}

void *shared_pages_create(uint64_t size) {
    void *pages = mmap(NULL, size, WRITABLE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

bool space_fill(uint64_t address, uint64_t size, bool is_for_host) {
    if (is_for_host || view_distance)
        return map_shared(memory_storage(address), size, -1);
    return !mprotect(memory_storage(address), size, WRITABLE);
}

bool space_fill_from_file(uint64_t address, uint64_t size, int file) {
    return map_shared(memory_storage(address), size, file);
}

bool space_fill_from(uint64_t address, uint64_t size, void *pages) {
    return map_again(memory_storage(address), size, pages);
}

bool space_expose(uint64_t address, uint64_t size, const Device *device, Access access) {
    static const int protections[] = {
        [ACCESS_NONE] = PROT_NONE, [ACCESS_READ] = PROT_READ, [ACCESS_READ_WRITE] = WRITABLE};
    char *storage = memory_storage(address);
    char *place = device ? storage + (device->ordinal + 1) * view_distance : (char *)address;
    if (place != storage && access == ACCESS_NONE)
        return forbid(place, size);
    return (place == storage || map_again(place, size, storage)) &&
           !mprotect(place, size, protections[access]);
}

bool space_empty(uint64_t address, uint64_t size, bool is_for_host) {
    bool is_empty = !is_for_host || space_expose(address, size, NULL, ACCESS_NONE);
    for (int ordinal = 0; view_distance && ordinal < device_count(); ordinal++)
        is_empty &= space_expose(address, size, device_at(ordinal), ACCESS_NONE);
    return forbid(memory_storage(address), size) && is_empty;
}
