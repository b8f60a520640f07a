/* Clocks as binary radix trees, in which a branch stands only where two agents' numbers first differ. */
#include "tools/check/clock.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct Clock {
    _Atomic uint32_t references;
    uint64_t prefix; /* what its agents have in common above `bit`; in a leaf, the agent */
    uint64_t bit;    /* chooses the side; 0 in a leaf */
    union {
        uint64_t time;
        Clock *sides[2];
    };
};

static Clock *retain(Clock *clock) {
    if (clock)
        atomic_fetch_add_explicit(&clock->references, 1, memory_order_relaxed);
    return clock;
}

static void release(Clock *clock) {
    if (!clock || --clock->references)
        return;
    for (int side = 0; clock->bit && side < 2; side++)
        release(clock->sides[side]);
    free(clock);
}

static uint64_t above(uint64_t agent, uint64_t bit) {
    return agent & ~(bit | (bit - 1));
}

static bool has_sides(const Clock *clock, uint64_t bit, Clock *const sides[2]) {
    return clock->bit == bit && clock->sides[0] == sides[0] && clock->sides[1] == sides[1];
}

static Clock *make_branch(uint64_t prefix, uint64_t bit, Clock *const sides[2]) {
    Clock *branch = heap_resize(NULL, sizeof *branch);
    *branch = (Clock){0, above(prefix, bit), bit, .sides = {retain(sides[0]), retain(sides[1])}};
    return branch;
}

/* At a grid barrier all blocks join nearly the same two clocks, so a thread remembers its costly unions. The
 * entries hold references, and are dropped only between joins. */
enum { MEMO_BITS = 10, COSTLY_STEPS = 32 };
typedef struct {
    Clock *first, *second, *result;
} Memo;
static _Thread_local Memo *memos;
static _Thread_local uint32_t memo_attempts, steps;

static Memo *memo_of(const Clock *first, const Clock *second) {
    return &memos[hash_word(hash_word((uintptr_t)first) + (uintptr_t)second) >> (64 - MEMO_BITS)];
}

static void forget_unions(void) {
    for (Memo *memo = memos; memo < memos + (1 << MEMO_BITS); memo++) {
        release(memo->first);
        release(memo->second);
        release(memo->result);
        *memo = (Memo){0};
    }
    memo_attempts = 0;
}

static pthread_key_t memo_key;

/* Other destructors of the thread may still join clocks, and then make new memos. */
static void free_memos(void *table) {
    forget_unions();
    free(table);
    memos = NULL;
}

static void create_memo_key(void) {
    pthread_key_create(&memo_key, free_memos);
}

static void remember(Clock *first, Clock *second, Clock *result) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!memos) {
        memos = heap_allocate(sizeof(Memo) << MEMO_BITS);
        pthread_once(&once, create_memo_key);
        pthread_setspecific(memo_key, memos);
    }
    memo_attempts++;
    Memo *memo = memo_of(first, second);
    if (!memo->result)
        *memo = (Memo){retain(first), retain(second), retain(result)};
}

/* One of the two if that will do, or else a new clock that nobody holds yet. Where they are equal it takes
 * the second's branches, so that clocks which keep meeting come to share them. */
static Clock *unite(Clock *first, Clock *second) {
    if (first == second || !first || !second)
        return second ? second : first;
    if (!first->bit && !second->bit && first->prefix == second->prefix)
        return first->time > second->time ? first : second;
    const Memo *memo = memos ? memo_of(first, second) : NULL;
    if (memo && memo->first == first && memo->second == second)
        return memo->result;
    uint32_t start = steps++;
    Clock *wide = first->bit > second->bit ? first : second, *narrow = wide == first ? second : first;
    Clock *sides[2];
    uint64_t bit = wide->bit;
    if (!bit || above(narrow->prefix, bit) != wide->prefix) {
        bit = UINT64_C(1) << (63 - __builtin_clzll(first->prefix ^ second->prefix));
        sides[(first->prefix & bit) != 0] = first;
        sides[(first->prefix & bit) == 0] = second;
    } else if (narrow->bit == bit) {
        sides[0] = unite(first->sides[0], second->sides[0]);
        sides[1] = unite(first->sides[1], second->sides[1]);
    } else {
        bool side = narrow->prefix & bit;
        sides[!side] = wide->sides[!side];
        sides[side] = wide == first ? unite(wide->sides[side], narrow) : unite(narrow, wide->sides[side]);
    }
    Clock *result = has_sides(second, bit, sides)  ? second
                    : has_sides(first, bit, sides) ? first
                                                   : make_branch(wide->prefix, bit, sides);
    if (steps - start >= COSTLY_STEPS)
        remember(first, second, result);
    return result;
}

uint64_t clock_time(const Clock *clock, uint64_t agent) {
    while (clock && clock->bit)
        clock = clock->sides[(agent & clock->bit) != 0];
    return clock && clock->prefix == agent ? clock->time : 0;
}

void clock_assign(Clock **variable, Clock *clock) {
    if (*variable == clock)
        return;
    Clock *old = *variable;
    *variable = retain(clock);
    release(old);
}

void clock_join(Clock **variable, Clock *other) {
    clock_assign(variable, unite(*variable, other));
    if (memo_attempts > 1 << MEMO_BITS)
        forget_unions();
}

void clock_advance(Clock **variable, uint64_t agent, uint64_t time) {
    if (clock_time(*variable, agent) >= time)
        return;
    Clock *leaf = heap_resize(NULL, sizeof *leaf);
    *leaf = (Clock){1, agent, .time = time};
    clock_join(variable, leaf);
    release(leaf);
}
