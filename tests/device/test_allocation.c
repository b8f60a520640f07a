/* The bitmap allocator against a plain model, and the address space at its limits. */
#include "device/device.h"
#include "device/extents.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { EXTENT_UNITS = 1000 };

static bool has_gap(const bool *used, uint64_t length) {
    uint64_t run = 0;
    for (size_t i = 0; i < EXTENT_UNITS && run < length; i++)
        run = used[i] ? 0 : run + 1;
    return run >= length;
}

static void mark(bool *used, uint64_t start, uint64_t length, bool value) {
    for (uint64_t unit = start; unit < start + length; unit++) {
        assert_true(unit < EXTENT_UNITS && used[unit] != value);
        used[unit] = value;
    }
}

static void extents_agree_with_a_model(void **state) {
    (void)state;
    bool used[EXTENT_UNITS] = {0};
    uint64_t lengths[EXTENT_UNITS] = {0};
    Extents extents = extents_create(EXTENT_UNITS);
    unsigned seed = 1;
    for (int step = 0; step < 200000; step++) {
        uint64_t unit = rand_r(&seed) % EXTENT_UNITS;
        assert_int_equal(extents_give_back(&extents, unit), lengths[unit]);
        mark(used, unit, lengths[unit], false);
        lengths[unit] = 0;
        if (step % 16)
            continue;
        uint64_t length = 1 + rand_r(&seed) % (step % 3 ? 8 : 200);
        uint64_t start = extents_take(&extents, length);
        assert_int_equal(start != EXTENTS_FULL, has_gap(used, length));
        if (start != EXTENTS_FULL) {
            mark(used, start, length, true);
            lengths[start] = length;
        }
    }
    extents_destroy(&extents);
}

static int mapping_count(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    int count = 0;
    for (int byte = 0; (byte = getc(maps)) != EOF;)
        count += byte == '\n';
    fclose(maps);
    return count;
}

static void small_allocations_share_mappings(void **state) {
    enum { COUNT = 100000 };
    static uint64_t addresses[COUNT];
    int before = mapping_count();
    for (int i = 0; i < COUNT; i++) {
        Allocation allocation = {.size = 1 + i % 900, .kind = i % 3, .context = *state};
        assert_int_equal(memory_allocate(&allocation), STATUS_OK);
        assert_int_equal(allocation.address % MEMORY_ALIGNMENT, 0);
        addresses[i] = allocation.address;
    }
    for (int i = 0; i < COUNT; i += 2)
        assert_int_equal(memory_free(addresses[i]), STATUS_OK);
    assert_in_range(mapping_count(), 0, before + 1000);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(memory_free(addresses[i]), i % 2 ? STATUS_OK : STATUS_INVALID_VALUE);
    assert_int_equal(device_at(0)->memory_used, 0);
}

static void the_card_fills_up(void **state) {
    const uint64_t size = UINT64_C(1) << 30;
    Allocation allocation = {.size = size, .context = *state};
    uint64_t count = 0;
    while (memory_allocate(&allocation) == STATUS_OK)
        count++;
    assert_int_equal(count, device_at(0)->model.memory_size / size);
    assert_int_equal(memory_free(allocation.address), STATUS_OK);
    assert_int_equal(memory_allocate(&allocation), STATUS_OK);
}

static bool asks_for_huge_pages(Context *context, uint64_t size) {
    Allocation allocation = {.size = size, .kind = MEMORY_MANAGED, .context = context};
    assert_int_equal(memory_allocate(&allocation), STATUS_OK);
    uintptr_t storage = (uintptr_t)memory_storage(allocation.address);
    FILE *maps = fopen("/proc/self/smaps", "r");
    bool is_inside = false, asks = false;
    for (char line[512], *rest = NULL; fgets(line, sizeof line, maps);) {
        uintptr_t start = strtoull(line, &rest, 16);
        if (*rest == '-')
            is_inside = start <= storage && storage < strtoull(rest + 1, NULL, 16);
        asks |= is_inside && strstr(line, "VmFlags:") && strstr(line, " hg");
    }
    fclose(maps);
    memory_free(allocation.address);
    return asks;
}

static void only_what_may_be_dense_gets_huge_pages(void **state) {
    uint64_t host_size = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (access("/sys/kernel/mm/transparent_hugepage", F_OK) || host_size > UINT64_C(128) << 30) {
        print_message("this machine has no huge pages, or more memory than the card\n");
        skip();
    }
    assert_false(asks_for_huge_pages(*state, 4096));
    assert_true(asks_for_huge_pages(*state, 1 << 20));
    assert_true(asks_for_huge_pages(*state, 64 << 20));
    assert_false(asks_for_huge_pages(*state, host_size));
}

static int create_context(void **state) {
    return context_create(device_at(0), (Context **)state);
}

static int destroy_context(void **state) {
    context_destroy(*state);
    return device_at(0)->memory_used != 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extents_agree_with_a_model),
        cmocka_unit_test_setup_teardown(small_allocations_share_mappings, create_context, destroy_context),
        cmocka_unit_test_setup_teardown(the_card_fills_up, create_context, destroy_context),
        cmocka_unit_test_setup_teardown(only_what_may_be_dense_gets_huge_pages, create_context,
                                        destroy_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
