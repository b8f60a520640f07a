/* XORWOW, MRG32k3a and Philox. A GPU runs thousands of subsequences side by side, the lanes here, and the
 * output takes a draw from each in turn. A draw is one value, a pair of normal ones, or four for Philox.
 *
 * The position counts draws within a round of all lanes. Philox's counts values: a call may end within a
 * draw, whose lane then stays where it is, so that the next call draws it again. */
#include "api/rand/rand.h"

enum {
    TILE = BATCH / 4, /* lanes that are drawn from at once; it divides every number of lanes */
    /* The seeds of neighbouring lanes differ by this much in CURAND_ORDERING_PSEUDO_SEEDED. */
    SEED_SPACING = 3133713,
};

/* The states of TILE lanes. XORWOW's are five words and the counter, MRG32k3a's are its two halves, and
 * Philox has the low half of its counter. */
typedef union {
    uint32_t words[6][TILE];
    uint64_t counters[TILE];
} Tile;

static bool is_philox(const Options *options) {
    return options->type == CURAND_RNG_PSEUDO_PHILOX4_32_10;
}

/* CURAND_ORDERING_PSEUDO_DYNAMIC depends on the card. Those numbers are an H100's. */
static uint32_t lane_count(const Options *options) {
    bool is_dynamic = options->ordering == CURAND_ORDERING_PSEUDO_DYNAMIC;
    if (options->type == CURAND_RNG_PSEUDO_XORWOW)
        return is_dynamic ? 2816 : 4096;
    if (is_philox(options))
        return is_dynamic ? 67584 : 65536;
    return is_dynamic ? 270336 : options->ordering == CURAND_ORDERING_PSEUDO_LEGACY ? 4096 : 81920;
}

static size_t state_size(curandRngType_t type) {
    size_t lanes = larger(lane_count(&(Options){type, CURAND_ORDERING_PSEUDO_DEFAULT}),
                          lane_count(&(Options){type, CURAND_ORDERING_PSEUDO_DYNAMIC}));
    return lanes / TILE * sizeof(Tile);
}

static inline void load_lane(const Tile *tile, size_t lane, uint32_t state[6]) {
    for (int i = 0; i < 6; i++)
        state[i] = tile->words[i][lane];
}

static inline void store_lane(Tile *tile, size_t lane, const uint32_t state[6]) {
    for (int i = 0; i < 6; i++)
        tile->words[i][lane] = state[i];
}

/* ---- Drawing ---- */

/* These take one word from each lane, or four for Philox, and put them `stride` words apart. */

VECTORISED static void draw_xorwow(Tile *restrict tile, size_t first, size_t count, size_t stride,
                                   uint32_t *restrict words) {
    for (size_t i = 0; i < count; i++) {
        uint32_t state[6];
        load_lane(tile, first + i, state);
        words[i * stride] = xorwow_next(state, state + 5);
        store_lane(tile, first + i, state);
    }
}

VECTORISED static void draw_mrg(Tile *restrict tile, size_t first, size_t count, size_t stride,
                                uint32_t *restrict words) {
    for (size_t i = 0; i < count; i++) {
        uint32_t state[6];
        load_lane(tile, first + i, state);
        words[i * stride] = mrg_next(state, state + 3);
        store_lane(tile, first + i, state);
    }
}

VECTORISED static void draw_philox(uint64_t *restrict counters, uint64_t seed, uint32_t lane, uint32_t count,
                                   size_t stride, uint32_t *restrict words) {
    uint32_t made[4][TILE];
    for (uint32_t i = 0; i < count; i++) {
        uint64_t counter = counters[i]++;
        uint32_t block[4] = {(uint32_t)counter, (uint32_t)(counter >> 32), lane + i, 0};
        philox_scramble(block, (uint32_t)seed, (uint32_t)(seed >> 32));
        for (int k = 0; k < 4; k++)
            made[k][i] = block[k];
    }
    for (size_t i = 0; i < count; i++)
        for (int k = 0; k < 4; k++)
            words[i * stride + k] = made[k][i];
}

/* From `count` lanes of one tile, starting with `lane`. */
static void draw(const Options *options, Tile *tiles, uint32_t lane, size_t count, size_t draw_words,
                 uint32_t *words) {
    Tile *tile = &tiles[lane / TILE];
    for (size_t word = 0; word < draw_words; word += is_philox(options) ? 4 : 1) {
        if (is_philox(options))
            draw_philox(&tile->counters[lane % TILE], options->seed, lane, count, draw_words, words + word);
        else if (options->type == CURAND_RNG_PSEUDO_MRG32K3A)
            draw_mrg(tile, lane % TILE, count, draw_words, words + word);
        else
            draw_xorwow(tile, lane % TILE, count, draw_words, words + word);
    }
}

/* ---- Seeding ---- */

/* Given the state of the lane before, if there is one, makes that of a lane after so many rounds. */
static void seed_lane(const Options *options, uint32_t lane, uint64_t rounds, uint32_t state[6]) {
    if (options->type == CURAND_RNG_PSEUDO_MRG32K3A) {
        if (lane == 0)
            mrg_seed(state, state + 3, options->seed);
        lane == 0 ? mrg_skip(state, state + 3, rounds) : mrg_skip_subsequences(state, state + 3, 1);
    } else if (lane == 0 || options->ordering == CURAND_ORDERING_PSEUDO_SEEDED) {
        xorwow_seed(state, state + 5, options->seed + (uint64_t)lane * SEED_SPACING);
        xorwow_skip(state, state + 5, rounds);
    } else {
        xorwow_skip_subsequences(state, 1);
    }
}

static void start(const Options *options, void *state, uint64_t *position) {
    Tile *tiles = state;
    uint32_t lanes = lane_count(options), unit = is_philox(options) ? 4 : 1, current[6] = {};
    uint64_t rounds = options->offset / unit / lanes;
    /* An offset of 0 keeps what Philox has used of its first draw. */
    *position = options->offset ? options->offset % (unit * lanes) : *position % unit;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        if (is_philox(options)) {
            tiles[lane / TILE].counters[lane % TILE] = rounds;
        } else {
            seed_lane(options, lane, rounds, current);
            store_lane(&tiles[lane / TILE], lane % TILE, current);
        }
    }
    uint32_t skipped[BATCH];
    for (uint32_t lane = 0; lane < *position / unit; lane += TILE)
        draw(options, tiles, lane, smaller(TILE, *position / unit - lane), unit, skipped);
}

/* ---- Requests ---- */

typedef struct {
    Source source;
    uint32_t lanes, draw_values, draw_words;
    uint32_t position_values; /* how many values one step of the position stands for */
} Layout;

static Layout layout_of(const Request *request) {
    const Options *options = &request->options;
    bool is_mrg = options->type == CURAND_RNG_PSEUDO_MRG32K3A;
    uint32_t values = is_philox(options) ? 4 : request->distribution.shape >= SHAPE_NORMAL ? 2 : 1;
    return (Layout){is_mrg ? SOURCE_MRG : SOURCE_PAIRS, lane_count(options), values,
                    is_mrg ? values : values * request->distribution.size / 4,
                    is_philox(options) ? 1 : values};
}

static void advance(const Request *request, uint64_t *position, uint64_t *offset) {
    Layout layout = layout_of(request);
    *offset +=
        (*position * layout.position_values % layout.draw_values + request->count) / layout.draw_values;
    *position = (*position + request->count / layout.position_values) %
                (layout.lanes * layout.draw_values / layout.position_values);
}

static uint64_t part_count(const Request *request) {
    return smaller(lane_count(&request->options) / TILE, (request->in_step + PART_VALUES - 1) / PART_VALUES);
}

static uint64_t plan(Request *request) {
    request->in_step = smaller(request->count - request->done, STEP_VALUES);
    return part_count(request);
}

/* A part has a range of tiles to itself, in all rounds. Values and draws count from the start of the round in
 * which the request begins. */
static void run_part(const Request *request, uint64_t part) {
    Layout layout = layout_of(request);
    Tile *tiles = (Tile *)request->state->bytes;
    uint64_t origin = request->position * layout.position_values;
    uint64_t begin = origin + request->done, end = begin + request->in_step;
    uint64_t first_draw = begin / layout.draw_values,
             end_draw = (end + layout.draw_values - 1) / layout.draw_values;
    uint64_t tile_count = layout.lanes / TILE, parts = part_count(request);
    for (uint64_t tile = part * tile_count / parts; tile < (part + 1) * tile_count / parts; tile++) {
        for (uint64_t base = first_draw - first_draw % layout.lanes + tile * TILE; base < end_draw;
             base += layout.lanes) {
            uint64_t low = larger(base, first_draw), high = smaller(base + TILE, end_draw);
            if (low >= high)
                continue;
            uint32_t words[2 * BATCH];
            draw(&request->options, tiles, tile * TILE + (low - base), high - low, layout.draw_words, words);
            uint64_t from = larger(low * layout.draw_values, begin),
                     to = smaller(high * layout.draw_values, end);
            values_write(&request->distribution, layout.source, words, from - low * layout.draw_values,
                         to - from, request->storage + (from - origin) * request->distribution.size);
            if (to < high * layout.draw_values)
                tiles[tile].counters[high - 1 - base] -= layout.draw_words / 4;
        }
    }
}

const Family interleaved_family = {state_size, start, advance, plan, run_part};
