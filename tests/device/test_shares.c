/* However threads claim from shares, they get each block once. */
#include "device/shares.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

enum { THREAD_COUNT = 4, MOST_BLOCKS = 100003 };

static Shares *shares;
static _Atomic unsigned claims[MOST_BLOCKS];

static void *claim_all(void *first_share) {
    uint32_t share = (uintptr_t)first_share;
    for (uint64_t first = 0, count = 0; (count = shares_claim(shares, &share, &first));)
        for (uint64_t block = first; block < first + count; block++)
            claims[block]++;
    return NULL;
}

static void each_block_is_claimed_once(void **state) {
    (void)state;
    static const uint64_t cases[][4] = {
        {2, 2, 1, 1}, {3, 7, 1, 9}, {1000, 3, 400, 400}, {MOST_BLOCKS, 16, 2, 50}};
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        const uint64_t *sizes = cases[index];
        shares = shares_create(sizes[0], sizes[1], sizes[2], sizes[3]);
        pthread_t threads[THREAD_COUNT];
        for (int i = 0; i < THREAD_COUNT; i++)
            pthread_create(&threads[i], NULL, claim_all, (void *)(uintptr_t)shares_join(shares));
        for (int i = 0; i < THREAD_COUNT; i++)
            pthread_join(threads[i], NULL);
        for (uint64_t block = 0; block < MOST_BLOCKS; block++) {
            assert_int_equal(claims[block], block < sizes[0]);
            claims[block] = 0;
        }
        free(shares);
    }
}

static void workers_start_far_apart(void **state) {
    (void)state;
    shares = shares_create(UINT64_C(5) << 40, 5, 1, 256);
    uint32_t started = 0;
    for (int i = 0; i < 5; i++) {
        uint32_t share = shares_join(shares);
        uint64_t first = 0;
        assert_int_equal(shares_claim(shares, &share, &first), 256);
        assert_int_equal(first, (uint64_t)share << 40);
        started |= 1U << share;
    }
    assert_int_equal(started, 31);
    free(shares);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_block_is_claimed_once),
                                       cmocka_unit_test(workers_start_far_apart)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
