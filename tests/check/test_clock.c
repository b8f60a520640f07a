/* Vector clocks against plain arrays. */
#include "device/dice.h"
#include "tools/check/clock.h"

#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>

#include <cmocka.h>

enum { CLOCK_COUNT = 6, AGENT_COUNT = 64, STEP_COUNT = 20000, RESET_STEPS = 50 };

static void follows_a_plain_model(void **unused) {
    (void)unused;
    Dice dice = dice_create(0, 1);
    uint64_t agents[AGENT_COUNT], model[CLOCK_COUNT][AGENT_COUNT] = {0};
    Clock *clocks[CLOCK_COUNT] = {0};
    for (uint64_t agent = 0; agent < AGENT_COUNT; agent++)
        agents[agent] = agent | (uint64_t)dice_throw(&dice, 4) << (6 + dice_throw(&dice, 57));
    for (uint32_t step = 1; step <= STEP_COUNT; step++) {
        uint32_t own = dice_throw(&dice, CLOCK_COUNT), other = dice_throw(&dice, CLOCK_COUNT);
        uint32_t chosen = dice_throw(&dice, AGENT_COUNT), time = dice_throw(&dice, step);
        bool resets = !dice_throw(&dice, RESET_STEPS);
        clock_join(&clocks[own], clocks[other]);
        if (resets)
            clock_assign(&clocks[own], NULL);
        clock_advance(&clocks[own], agents[chosen], time);
        for (uint32_t agent = 0; agent < AGENT_COUNT; agent++)
            model[own][agent] = larger(resets ? 0 : larger(model[own][agent], model[other][agent]),
                                       agent == chosen ? time : 0);
        /* Clocks share branches, so a change to one must leave the others alone. */
        for (uint32_t clock = 0; clock < CLOCK_COUNT; clock++)
            for (uint32_t agent = 0; agent < AGENT_COUNT; agent++)
                assert_int_equal(clock_time(clocks[clock], agents[agent]), model[clock][agent]);
    }
    for (uint32_t clock = 0; clock < CLOCK_COUNT; clock++)
        clock_assign(&clocks[clock], NULL);
}

static void *join_large_clocks(void *unused) {
    Clock *clocks[2] = {0};
    for (uint64_t agent = 0; agent < 1000; agent++)
        clock_advance(&clocks[agent % 2], agent, 1);
    clock_join(&clocks[0], clocks[1]);
    clock_assign(&clocks[0], NULL);
    clock_assign(&clocks[1], NULL);
    return unused;
}

static size_t heap_after_a_thread(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, join_large_clocks, NULL);
    pthread_join(thread, NULL);
    return mallinfo2().uordblks;
}

static void a_thread_leaves_nothing_behind(void **unused) {
    (void)unused;
    size_t before = heap_after_a_thread();
    assert_in_range(heap_after_a_thread(), 0, before + 4096);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(follows_a_plain_model),
                                       cmocka_unit_test(a_thread_leaves_nothing_behind)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
