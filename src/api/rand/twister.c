/* MT19937 (Matsumoto and Nishimura, 1998), as 8,192 lanes that start 2^2048 steps apart (the manual says
 * 2^1000). A block of output holds the 624 words of every lane, in rows that take eight from each. The
 * position is an index into the block.
 *
 * Seeding all lanes takes seconds, so a request seeds only those that it reaches. */
#include "api/rand/rand.h"
#include "tables.h"

#include <string.h>

enum {
    WORDS = 624,
    MIDDLE = 397,
    LANES = 8192,
    ROW = 8 * LANES,
    BLOCK = WORDS * LANES,
    SEEDING_LANES = 4, /* in a part */
    TWISTING_LANES = 64,
};

typedef struct {
    uint32_t seeded; /* lanes */
    uint32_t lanes[LANES][WORDS];
    uint32_t block[BLOCK];
} Twister;

typedef enum { PHASE_WRITING, PHASE_SEEDING, PHASE_TWISTING } Phase;

/* Polynomials that jump over 1, 2, 4 and so on lanes, as arithmetic.h explains. */
static const uint32_t jumps[][WORDS] = {TWISTER_JUMPS};

static size_t state_size(curandRngType_t type) {
    (void)type;
    return sizeof(Twister);
}

/* Continues the sequence whose first WORDS words are given, up to `end`. */
VECTORISED static void extend(uint32_t *words, size_t end) {
    for (size_t i = 0; i + WORDS < end; i++) {
        uint32_t joined = (words[i] & 0x80000000) | (words[i + 1] & 0x7fffffff);
        words[i + WORDS] = words[i + MIDDLE] ^ joined >> 1 ^ (-(joined & 1) & 0x9908b0df);
    }
}

static uint32_t temper(uint32_t word) {
    word ^= word >> 11;
    word ^= word << 7 & 0x9d2c5680;
    word ^= word << 15 & 0xefc60000;
    return word ^ word >> 18;
}

/* Eight words go to the first row. The others, in groups of 56, go down the columns of seven rows each. */
static void set_lane(Twister *twister, uint32_t lane, const uint32_t words[WORDS]) {
    static const uint16_t in_first_row[] = {0, 113, 170, 283, 340, 397, 510, 567, WORDS};
    memcpy(twister->lanes[lane], words, sizeof twister->lanes[lane]);
    uint32_t *columns = &twister->block[8 * lane];
    for (unsigned i = 0, taken = 0; i < WORDS; i++) {
        unsigned other = i - taken;
        if (i == in_first_row[taken])
            columns[taken++] = temper(words[i]);
        else
            columns[(1 + other / 56 * 7 + other % 7) * ROW + other % 56 / 7] = temper(words[i]);
    }
}

static void twist_lane(Twister *twister, uint32_t lane) {
    uint32_t words[2 * WORDS];
    memcpy(words, twister->lanes[lane], sizeof twister->lanes[lane]);
    extend(words, COUNT_OF(words));
    set_lane(twister, lane, words + WORDS);
}

static void start(const Options *options, void *state, uint64_t *position) {
    Twister *twister = state;
    uint32_t *words = twister->lanes[0];
    words[0] = (uint32_t)options->seed;
    for (uint32_t i = 1; i < WORDS; i++)
        words[i] = 1812433253 * (words[i - 1] ^ words[i - 1] >> 30) + i;
    twister->seeded = 1;
    *position = 0;
}

/* A slice of the sum stays in registers while the polynomial's terms go by. */
VECTORISED static void sum_windows(const uint32_t *sequence, const uint16_t *starts, size_t count,
                                   uint32_t *sum) {
    typedef uint32_t Vector __attribute__((vector_size(32), aligned(4), may_alias));
    enum { SLICE = 13 };
    for (size_t first = 0; first < WORDS; first += 8 * SLICE) {
        Vector slice[SLICE] = {};
        for (size_t term = 0; term < count; term++)
#pragma GCC unroll 13
            for (int i = 0; i < SLICE; i++)
                slice[i] ^= ((const Vector *)(sequence + first + starts[term]))[i];
        memcpy(sum + first, slice, sizeof slice);
    }
}

static unsigned highest_bit(uint32_t value) {
    return 31 - __builtin_clz(value);
}

/* From the lane whose number lacks the highest bit. */
static void seed_lane(Twister *twister, uint32_t lane) {
    unsigned level = highest_bit(lane);
    uint32_t sequence[33 * WORDS], sum[WORDS];
    memcpy(sequence, twister->lanes[lane - (1 << level)], sizeof sum);
    extend(sequence, COUNT_OF(sequence));
    uint16_t starts[32 * WORDS];
    size_t count = 0;
    for (unsigned word = 0; word < WORDS; word++)
        EACH_BIT (bit, jumps[level][word])
            starts[count++] = 32 * word + bit;
    sum_windows(sequence, starts, count, sum);
    set_lane(twister, lane, sum);
}

/* ---- Requests ---- */

static void advance(const Request *request, uint64_t *position, uint64_t *offset) {
    (void)offset;
    *position = (*position + request->count) % BLOCK;
}

static uint64_t plan(Request *request) {
    Twister *twister = (Twister *)request->state->bytes;
    if (request->phase == PHASE_SEEDING)
        twister->seeded = request->end_lane;
    uint64_t needed = smaller(LANES, (request->position + request->count + 7) / 8);
    uint64_t next = request->position + request->done;
    request->first_lane = twister->seeded;
    if (request->first_lane < needed) {
        request->phase = PHASE_SEEDING;
        request->end_lane = smaller(needed, 2 << highest_bit(request->first_lane));
        return (request->end_lane - request->first_lane + SEEDING_LANES - 1) / SEEDING_LANES;
    }
    if (next % BLOCK == 0 && request->phase != PHASE_TWISTING) {
        request->phase = PHASE_TWISTING;
        request->end_lane = request->first_lane;
        return (request->end_lane + TWISTING_LANES - 1) / TWISTING_LANES;
    }
    request->phase = PHASE_WRITING;
    request->in_step = smaller(request->count - request->done, BLOCK - next % BLOCK);
    return (request->in_step + PART_VALUES - 1) / PART_VALUES;
}

static void run_part(const Request *request, uint64_t part) {
    Twister *twister = (Twister *)request->state->bytes;
    if (request->phase == PHASE_SEEDING) {
        uint32_t first = request->first_lane + part * SEEDING_LANES;
        for (uint32_t lane = first; lane < smaller(first + SEEDING_LANES, request->end_lane); lane++)
            seed_lane(twister, lane);
    } else if (request->phase == PHASE_TWISTING) {
        for (uint32_t lane = part * TWISTING_LANES;
             lane < smaller((part + 1) * TWISTING_LANES, request->end_lane); lane++)
            twist_lane(twister, lane);
    } else {
        const uint32_t *words = &twister->block[(request->position + request->done) % BLOCK];
        size_t end = smaller((part + 1) * PART_VALUES, request->in_step);
        for (size_t i = part * PART_VALUES; i < end; i += BATCH)
            values_write(&request->distribution, SOURCE_TWISTER, words + i, 0, smaller(BATCH, end - i),
                         request->storage + (request->done + i) * request->distribution.size);
    }
}

const Family twister_family = {state_size, start, advance, plan, run_part};
