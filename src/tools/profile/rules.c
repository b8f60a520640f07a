/* Sectors, bank conflicts and other serialisation. docs/profile.md states the rules in words. */
#include "tools/profile/rules.h"
#include "tools/tools.h"

#include <string.h>

enum { SLOT_BITS = 8, TAGS_PER_CYCLE = 4, PLANE_COUNT = 6 };

static uint32_t count_bits(uint32_t bits) {
    return (uint32_t)__builtin_popcount(bits);
}

/* Whether a lane opens a new line is hard to predict, so only a collision of hashes branches. */
static void find_footprint(const uint64_t *addresses, uint32_t mask, uint32_t size, Footprint *footprint) {
    uint8_t slots[1 << SLOT_BITS]; /* the index of a piece, or more than any */
    memset(slots, WARP_SIZE, sizeof slots);
    uint32_t count = 0, words = (uint32_t)low_bits((size + BANK_SIZE - 1) / BANK_SIZE);
    EACH_BIT (lane, mask) {
        uint64_t line = addresses[lane] / LINE_SIZE;
        footprint->pieces[count] = (Piece){line};
        uint8_t slot = (uint8_t)(hash_word(line) >> (64 - SLOT_BITS));
        while (footprint->pieces[smaller(slots[slot], count)].line != line)
            slot++;
        uint32_t index = slots[slot] = (uint8_t)smaller(slots[slot], count);
        footprint->pieces[index].words |= words << addresses[lane] / BANK_SIZE % BANK_COUNT;
        count += index == count;
    }
    footprint->count = count;
}

/* The most different words that any one bank has to deliver. Plane n holds bit n of each bank's count. */
static uint32_t deepest_bank(const Footprint *footprint) {
    uint32_t planes[PLANE_COUNT] = {0}, candidates = UINT32_MAX, depth = 0;
    for (uint32_t index = 0; index < footprint->count; index++) {
        uint32_t carry = footprint->pieces[index].words;
#pragma GCC unroll 6
        for (int plane = 0; plane < PLANE_COUNT; plane++) {
            planes[plane] ^= carry;
            carry &= ~planes[plane];
        }
    }
    for (int plane = PLANE_COUNT - 1; plane >= 0; plane--) {
        bool is_reached = candidates & planes[plane];
        candidates &= is_reached ? planes[plane] : UINT32_MAX;
        depth |= (uint32_t)is_reached << plane;
    }
    return depth;
}

static uint32_t count_words(const Footprint *footprint) {
    uint32_t count = 0;
    for (uint32_t index = 0; index < footprint->count; index++)
        count += count_bits(footprint->pieces[index].words);
    return count;
}

static bool lanes_are_paired(const Request *request, uint32_t distance) {
    EACH_BIT (lane, request->mask)
        if (request->mask >> (lane ^ distance) & 1 &&
            request->addresses[lane] != request->addresses[lane ^ distance])
            return false;
    return true;
}

uint32_t lanes_served_together(AccessKind kind, uint32_t size, const Request *request) {
    if (size <= BANK_SIZE)
        return WARP_SIZE;
    bool is_load = kind == ACCESS_SHARED_LOAD || kind == ACCESS_GLOBAL_LOAD;
    bool is_paired = is_load && (lanes_are_paired(request, 1) || lanes_are_paired(request, 2));
    return LINE_SIZE / size << is_paired;
}

/* Lanes that update one word take turns, so they count although they would share a load. */
static uint32_t deepest_atomic_bank(const uint64_t *addresses, uint32_t mask) {
    uint8_t depths[BANK_COUNT] = {0};
    uint32_t depth = 0;
    EACH_BIT (lane, mask)
        depth = larger(depth, ++depths[addresses[lane] / BANK_SIZE % BANK_COUNT]);
    return depth;
}

static Price price_shared(AccessKind kind, uint32_t size, const Request *request, Footprint *scratch) {
    Price price = {0};
    uint32_t together = lanes_served_together(kind, size, request);
    for (uint32_t first = 0; first < WARP_SIZE; first += together) {
        uint32_t mask = request->mask & (uint32_t)low_bits(together) << first;
        find_footprint(request->addresses, mask, kind == ACCESS_SHARED_ATOMIC ? 1 : size, scratch);
        price.figures[FIGURE_IDEAL] += mask != 0;
        if (kind == ACCESS_SHARED_ATOMIC) {
            price.figures[FIGURE_UNITS] += deepest_atomic_bank(request->addresses, mask);
            price.figures[FIGURE_REPEATS] += count_bits(mask) - count_words(scratch);
        }
        price.figures[FIGURE_CYCLES] += deepest_bank(scratch);
    }
    if (kind != ACCESS_SHARED_ATOMIC)
        price.figures[FIGURE_UNITS] = price.figures[FIGURE_CYCLES];
    return price;
}

/* A sector travels once more for each further lane that updates one of its words. */
static uint32_t add_atomic_repeats(const Request *request, Footprint *footprint) {
    uint32_t repeats = 0;
    for (uint32_t index = 0; index < footprint->count; index++) {
        uint32_t rounds[WARP_SIZE] = {0}, depth = 1; /* the words that each round updates */
        EACH_BIT (lane, request->mask) {
            if (request->addresses[lane] / LINE_SIZE != footprint->pieces[index].line)
                continue;
            uint32_t word = 1U << request->addresses[lane] / BANK_SIZE % BANK_COUNT, round = 0;
            while (rounds[round] & word)
                round++;
            rounds[round] |= word;
            repeats += round > 0;
            depth = larger(depth, round + 1);
        }
        while (--depth)
            footprint->pieces[index].units += count_bits(sectors_of(rounds[depth]));
    }
    return repeats;
}

static Price price_global(AccessKind kind, uint32_t size, const Request *request, Footprint *footprint) {
    Price price = {0};
    find_footprint(request->addresses, request->mask, size, footprint);
    uint32_t asked = count_bits(request->mask) * size, touched = count_words(footprint) * BANK_SIZE;
    for (uint32_t index = 0; index < footprint->count; index++)
        footprint->pieces[index].units = count_bits(sectors_of(footprint->pieces[index].words));
    if (kind == ACCESS_GLOBAL_ATOMIC && touched < count_bits(request->mask) * larger(size, BANK_SIZE))
        price.figures[FIGURE_REPEATS] = add_atomic_repeats(request, footprint);
    for (uint32_t index = 0; index < footprint->count; index++)
        price.figures[FIGURE_UNITS] += footprint->pieces[index].units;
    price.figures[FIGURE_IDEAL] = (smaller(asked, touched) + SECTOR_SIZE - 1) / SECTOR_SIZE;
    price.figures[FIGURE_LINES] = footprint->count;
    /* The cache has the banks of shared memory, and looks up a few lines at a time. */
    price.figures[FIGURE_CYCLES] =
        larger(larger(deepest_bank(footprint), WARP_SIZE / lanes_served_together(kind, size, request)),
               (footprint->count + TAGS_PER_CYCLE - 1) / TAGS_PER_CYCLE);
    return price;
}

/* The same word of all lanes makes one line. */
static Price price_local(uint32_t size, const Request *request, Footprint *scratch) {
    Request interleaved = {request->mask};
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
        interleaved.addresses[lane] = (request->addresses[lane] / BANK_SIZE * WARP_SIZE + lane) * BANK_SIZE;
    Price price = price_global(ACCESS_GLOBAL_LOAD, BANK_SIZE, &interleaved, scratch);
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
        price.figures[figure] *= (size + BANK_SIZE - 1) / BANK_SIZE;
    return price;
}

static Price price_constant(const Request *request, Footprint *scratch) {
    find_footprint(request->addresses, request->mask, 1, scratch);
    return (Price){{[FIGURE_UNITS] = count_words(scratch), [FIGURE_IDEAL] = 1}};
}

VECTORIZED Price price_request(AccessKind kind, uint32_t size, const Request *request, Footprint *footprint) {
    Price price = access_is_global(kind)         ? price_global(kind, size, request, footprint)
                  : access_is_shared(kind)       ? price_shared(kind, size, request, footprint)
                  : kind == ACCESS_CONSTANT_LOAD ? price_constant(request, footprint)
                                                 : price_local(size, request, footprint);
    price.figures[FIGURE_REQUESTS] = 1;
    price.figures[FIGURE_LANES] = count_bits(request->mask);
    return price;
}
