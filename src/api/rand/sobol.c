/* Sobol sequences, with the direction numbers of Joe and Kuo (2008), which the build takes from Boost. The
 * output has all points' first coordinates, then their second ones, and so on. The position is a point's
 * index. */
#include "api/rand/rand.h"
#include "tables.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* For each dimension but the first. */
static const struct {
    uint16_t polynomial, first_numbers[15];
} starts[] = {SOBOL_STARTS};

const unsigned sobol_dimension_count = COUNT_OF(starts) + 1;

/* The recurrence of Bratley and Fox, on numbers that stand at the top of their words. */
static void make_directions(unsigned dimension, uint64_t directions[64]) {
    unsigned polynomial = dimension ? starts[dimension - 1].polynomial : 0;
    int degree = dimension ? 31 - __builtin_clz(polynomial) : 64;
    for (int bit = 0; bit < degree; bit++)
        directions[bit] = (uint64_t)(dimension ? starts[dimension - 1].first_numbers[bit] : 1) << (63 - bit);
    for (int bit = degree; bit < 64; bit++) {
        directions[bit] = directions[bit - degree] >> degree;
        EACH_BIT (power, polynomial & low_bits(degree))
            directions[bit] ^= directions[bit - degree + power];
    }
}

/* ---- Tables for programs ---- */

static uint32_t *narrow_table;
static uint64_t *wide_table;

/* A program may expect more dimensions than we have. It faults on the first of those, and reads no garbage.
 */
static void *map_table(size_t dimension_size) {
    size_t size = sobol_dimension_count * dimension_size, usable = align_up(size, getpagesize());
    size_t whole = usable + SOBOL_DIMENSION_LIMIT * dimension_size;
    char *pages = mmap(NULL, whole, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool is_ready = pages != MAP_FAILED && !mprotect(pages, usable, PROT_READ | PROT_WRITE);
    return heap_require(is_ready ? pages + usable - size : NULL, size);
}

static void make_tables(void) {
    narrow_table = map_table(sizeof(curandDirectionVectors32_t));
    wide_table = map_table(sizeof(curandDirectionVectors64_t));
    for (size_t dimension = 0; dimension < sobol_dimension_count; dimension++) {
        make_directions(dimension, &wide_table[64 * dimension]);
        for (size_t bit = 0; bit < 32; bit++)
            narrow_table[32 * dimension + bit] = wide_table[64 * dimension + bit] >> 32;
    }
}

void *sobol_directions(unsigned word_size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_tables);
    return word_size == 4 ? (void *)narrow_table : wide_table;
}

/* ---- Requests ---- */

static void start(const Options *options, void *state, uint64_t *position) {
    (void)state;
    *position = options->offset;
}

static void advance(const Request *request, uint64_t *position, uint64_t *offset) {
    *position = *offset += request->count / request->options.dimensions;
}

static uint64_t plan(Request *request) {
    request->in_step = request->count;
    return (request->count + PART_VALUES - 1) / PART_VALUES;
}

/* A point is the sum of the directions that the Gray code of its index selects. Indices wrap at the width. */
static void write_coordinates(const Request *request, unsigned dimension, uint64_t index, size_t count,
                              char *output) {
    bool is_wide = request->options.type == CURAND_RNG_QUASI_SOBOL64;
    unsigned width = is_wide ? 64 : 32;
    uint64_t directions[64], point = 0;
    make_directions(dimension, directions);
    index &= low_bits(width);
    for (uint64_t code = index ^ index >> 1; code; code &= code - 1)
        point ^= directions[__builtin_ctzll(code)];
    for (size_t first = 0; first < count; first += BATCH) {
        uint32_t words[2 * BATCH];
        size_t batch = smaller(BATCH, count - first);
        for (size_t i = 0; i < batch; i++) {
            if (is_wide)
                memcpy(&words[2 * i], &point, sizeof point);
            else
                words[i] = point >> 32;
            point ^= directions[__builtin_ctzll(++index | 1ull << (width - 1))];
        }
        values_write(&request->distribution, is_wide ? SOURCE_LONGS : SOURCE_WORDS, words, 0, batch,
                     output + first * request->distribution.size);
    }
}

static void run_part(const Request *request, uint64_t part) {
    size_t points = request->count / request->options.dimensions;
    size_t end = smaller((part + 1) * PART_VALUES, request->count);
    for (size_t next = part * PART_VALUES, count; next < end; next += count) {
        count = smaller(end - next, points - next % points);
        write_coordinates(request, next / points, request->position + next % points, count,
                          request->storage + next * request->distribution.size);
    }
}

const Family sobol_family = {NULL, start, advance, plan, run_part};
