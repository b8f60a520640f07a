/* Accesses whose lanes lie close together at known offsets: wide moves and constant shuffles. */
#include "jit/emit/access.h"

/* A chunk may span this many times the bytes that it needs. */
enum {
    MAX_SPARSENESS = 4,
    SMALLEST_CHUNK = 4,
    QUAD = 4,
    WIDEST_REGISTER = 64,
    MAX_SPAN = WARP_SIZE * MAX_ELEMENTS
};

/* Some neighbouring lanes, and the elements from the lowest to the highest that they touch. */
typedef struct {
    unsigned first, lanes;
    int64_t start; /* in bytes from the group's pointer */
    uint64_t span;
} Chunk;

static Chunk make_chunk(const Access *access, unsigned first, unsigned lanes) {
    int64_t low = INT64_MAX, high = INT64_MIN;
    for (unsigned lane = first; lane < first + lanes; lane++) {
        low = access->offsets[lane] < low ? access->offsets[lane] : low;
        high = access->offsets[lane] > high ? access->offsets[lane] : high;
    }
    return (Chunk){first, lanes, low, (uint64_t)(high - low + access->size) / access->element_size};
}

static uint64_t position_of(const Access *access, const Chunk *chunk, unsigned lane, unsigned element) {
    return (uint64_t)(access->offsets[lane] - chunk->start) / access->element_size + element;
}

/* For each element of the span, the lanes that touch it. Says whether some element has none. */
static bool find_owners(const Access *access, const Chunk *chunk, uint64_t *owners) {
    for (uint64_t position = 0; position < chunk->span; position++)
        owners[position] = 0;
    for (unsigned lane = chunk->first; lane < chunk->first + chunk->lanes; lane++)
        for (unsigned element = 0; element < access->count; element++)
            owners[position_of(access, chunk, lane, element)] |= group_lanes(lane, 1);
    bool has_gaps = false;
    for (uint64_t position = 0; position < chunk->span; position++)
        has_gaps |= !owners[position];
    return has_gaps;
}

static bool is_store(const Access *access) {
    return access->value->op == IR_STORE;
}

/* Nobody else sees this memory while we run, so a store may write back what it found. */
static bool is_private(const Access *access) {
    return access->region == REGION_SHARED || access->region == REGION_LOCAL;
}

static bool has_quads(const Access *access) {
    return access->count >= QUAD && access->element_size == 4;
}

/* Whether a window from any of the chunk's elements stays within the slack around shared memory. */
static bool is_short(const Access *access, const Chunk *chunk) {
    return chunk->span * access->element_size + WIDEST_REGISTER <= JIT_SHARED_SLACK;
}

static bool fits_chunks(const Emitter *emitter, const Access *access, unsigned lanes) {
    for (unsigned first = 0; first < emitter->lanes; first += lanes) {
        Chunk chunk = make_chunk(access, first, lanes);
        uint64_t owners[MAX_SPAN];
        if (chunk.span > MAX_SPAN || chunk.span > MAX_SPARSENESS * lanes * access->count ||
            (is_store(access) && !is_private(access) && find_owners(access, &chunk, owners)))
            return false;
    }
    return true;
}

/* LLVM shuffles best within a few registers. */
unsigned dense_chunk(const Emitter *emitter, const Access *access) {
    if (access->group == 1)
        return 0;
    bool is_contiguous = access->count == 1;
    for (unsigned lane = 0; lane < emitter->lanes; lane++)
        is_contiguous &= access->offsets[lane] == lane % access->group * access->size;
    if (is_contiguous)
        return access->group;
    unsigned lanes = emitter->target->vector_size / access->element_size;
    lanes = lanes < SMALLEST_CHUNK ? SMALLEST_CHUNK : lanes > access->group ? access->group : lanes;
    while (lanes >= SMALLEST_CHUNK && !has_quads(access) && !fits_chunks(emitter, access, lanes))
        lanes /= 2;
    return lanes >= SMALLEST_CHUNK ? lanes : 0;
}

bool can_mask(const Emitter *emitter, const Access *access, unsigned lanes) {
    if (access->count >= QUAD)
        return false;
    for (unsigned first = 0; first < emitter->lanes; first += lanes) {
        Chunk chunk = make_chunk(access, first, lanes);
        uint64_t owners[MAX_SPAN];
        find_owners(access, &chunk, owners);
        for (uint64_t position = 0; position < chunk.span && is_store(access); position++)
            if (owners[position] & (owners[position] - 1))
                return false;
        if (is_private(access) && !is_short(access, &chunk))
            return false;
    }
    const Target *target = emitter->target;
    return is_private(access) || target->has_mask_registers ||
           (target->has_masked_moves && access->element_size >= 4);
}

LLVMValueRef leaves_active_pages(const Emitter *emitter, const Access *access) {
    enum { SMALLEST_PAGE = 4096 };
    LLVMValueRef leaves = NULL;
    for (unsigned first = 0; first < emitter->lanes; first += access->group) {
        Chunk group = make_chunk(access, first, access->group);
        LLVMValueRef start = LLVMBuildPtrToInt(
            emitter->builder, advance_by(emitter, access->pointers[first / access->group], group.start),
            integer_type(emitter, 64), "");
        LLVMValueRef end =
            with_constant(emitter, LLVMAdd, with_constant(emitter, LLVMAnd, start, SMALLEST_PAGE - 1),
                          group.span * access->element_size);
        LLVMValueRef active =
            with_constant(emitter, LLVMAnd, emitter->mask, group_lanes(first, access->group));
        LLVMValueRef is_unsafe =
            binary(emitter, LLVMOr, compare_constant(emitter, LLVMIntUGT, end, SMALLEST_PAGE),
                   compare_constant(emitter, LLVMIntEQ, active, 0));
        leaves = leaves ? binary(emitter, LLVMOr, leaves, is_unsafe) : is_unsafe;
    }
    return leaves;
}

/* A chunk of shared memory without active lanes may lie anywhere, so it is replaced by a harmless one. */
static LLVMValueRef chunk_pointer(const Emitter *emitter, const Access *access, const Chunk *chunk,
                                  bool masked) {
    LLVMValueRef pointer = advance_by(emitter, access->pointers[chunk->first / access->group], chunk->start);
    Chunk whole = make_chunk(access, 0, emitter->lanes);
    bool stays_near = access->group == emitter->lanes && is_short(access, &whole);
    if (!masked || access->region != REGION_SHARED || stays_near)
        return pointer;
    LLVMValueRef active =
        with_constant(emitter, LLVMAnd, emitter->mask, group_lanes(chunk->first, chunk->lanes));
    return choose(emitter, compare_constant(emitter, LLVMIntNE, active, 0), pointer, emitter->shared);
}

/* ---- A chunk as whole registers ---- */

/* LLVM takes long over a span of an odd length, and makes many small moves of it. So the span is covered with
 * windows of one size. The last reaches past the end where that is harmless, and overlaps its neighbour if
 * not. */
typedef struct {
    unsigned length, count;
    unsigned last; /* where that one starts */
} Windows;

static Windows cover(const Emitter *emitter, const Access *access, const Chunk *chunk) {
    unsigned span = (unsigned)chunk->span, length = 1;
    if (span == chunk->lanes)
        return (Windows){span, 1, 0};
    while (length * access->element_size < emitter->target->vector_size &&
           (is_private(access) ? length < span : 2 * length <= span))
        length *= 2;
    unsigned count = (span + length - 1) / length;
    return (Windows){length, count, is_private(access) ? (count - 1) * length : span - length};
}

static unsigned window_start(const Windows *windows, unsigned number) {
    return number + 1 < windows->count ? number * windows->length : windows->last;
}

static LLVMValueRef store_register(const Emitter *emitter, const Access *access, LLVMValueRef values,
                                   LLVMValueRef pointer) {
    LLVMValueRef instruction = store(emitter, access->region, values, pointer);
    if (!access->bypasses_caches)
        return instruction;
    static const char kind[] = "nontemporal";
    LLVMSetAlignment(instruction,
                     (unsigned)smaller(length_of(values) * access->element_size, JIT_CACHE_LINE));
    LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(emitter->context, kind, sizeof kind - 1),
                    LLVMMDNodeInContext(emitter->context, (LLVMValueRef[]){word_constant(emitter, 1)}, 1));
    return instruction;
}

static LLVMValueRef element_mask(const Emitter *emitter, LLVMValueRef mask, const uint64_t *owners,
                                 unsigned length) {
    unsigned first = owners[0] ? (unsigned)__builtin_ctzll(owners[0]) : 0;
    bool is_plain = first + length <= emitter->lanes;
    for (unsigned position = 0; position < length && is_plain; position++)
        is_plain = owners[position] == group_lanes(first + position, 1);
    return is_plain ? slice(emitter, expand_mask(emitter, mask), first, length)
                    : test_lanes(emitter, mask, owners, length);
}

static LLVMValueRef load_window(const Emitter *emitter, const Access *access, LLVMValueRef pointer,
                                const uint64_t *owners, unsigned length) {
    LLVMTypeRef type = LLVMVectorType(access->element, length);
    if (!owners)
        return load(emitter, access->region, type, pointer);
    return masked_load(emitter, pointer, element_mask(emitter, emitter->mask, owners, length),
                       LLVMConstNull(type));
}

static void load_chunk(const Emitter *emitter, const Access *access, const Chunk *chunk, bool masked,
                       LLVMValueRef *elements) {
    Windows windows = cover(emitter, access, chunk);
    LLVMValueRef pointer = chunk_pointer(emitter, access, chunk, masked), loaded[MAX_SPAN];
    uint64_t owners[MAX_SPAN];
    find_owners(access, chunk, owners);
    unsigned count = 0;
    for (; count < windows.count; count++) {
        unsigned start = window_start(&windows, count);
        loaded[count] =
            load_window(emitter, access, advance_by(emitter, pointer, start * access->element_size),
                        masked && !is_private(access) ? owners + start : NULL, windows.length);
    }
    LLVMValueRef all = concatenate(emitter, loaded, count);
    unsigned before_last = (windows.count - 1) * windows.length;
    for (unsigned element = 0; element < access->count; element++) {
        uint64_t positions[WARP_SIZE];
        for (unsigned lane = 0; lane < chunk->lanes; lane++) {
            uint64_t position = position_of(access, chunk, chunk->first + lane, element);
            positions[lane] = position < before_last ? position : position - windows.last + before_last;
        }
        elements[element] = permute(emitter, all, positions, chunk->lanes);
    }
}

static void store_window(const Emitter *emitter, const Access *access, LLVMValueRef pointer,
                         LLVMValueRef values, const uint64_t *owners, bool masked) {
    unsigned owned = 0, length = length_of(values);
    for (unsigned position = 0; position < length; position++)
        owned += owners[position] != 0;
    if (owned == length && !masked) {
        store_register(emitter, access, values, pointer);
    } else if (owned && is_private(access)) {
        LLVMValueRef chosen = element_mask(
            emitter, masked ? emitter->mask : word_constant(emitter, UINT32_MAX), owners, length);
        LLVMValueRef old = load(emitter, access->region, LLVMTypeOf(values), pointer);
        store(emitter, access->region, choose(emitter, chosen, values, old), pointer);
    } else if (owned) {
        LLVMValueRef chosen = element_mask(emitter, emitter->mask, owners, length);
        mark_region(emitter, masked_store(emitter, values, pointer, chosen), access->region);
    }
}

/* Of lanes that store to one place, the last wins. */
static void store_chunk(const Emitter *emitter, const Access *access, const Chunk *chunk, bool masked,
                        const LLVMValueRef *elements) {
    uint64_t sources[MAX_SPAN] = {0}, owners[MAX_SPAN] = {0};
    for (unsigned element = 0; element < access->count; element++)
        for (unsigned lane = 0; lane < chunk->lanes; lane++)
            sources[position_of(access, chunk, chunk->first + lane, element)] = element * chunk->lanes + lane;
    find_owners(access, chunk, owners);
    Windows windows = cover(emitter, access, chunk);
    LLVMValueRef all = concatenate(emitter, elements, access->count),
                 pointer = chunk_pointer(emitter, access, chunk, masked);
    for (unsigned number = 0; number < windows.count; number++) {
        unsigned start = window_start(&windows, number);
        store_window(emitter, access, advance_by(emitter, pointer, start * access->element_size),
                     permute(emitter, all, sources + start, windows.length), owners + start, masked);
    }
}

/* ---- Four words for each lane: one move per lane, and a transposition ---- */

/* Transposes the 4 by 4 words in each 16 bytes of four registers, with shuffles that stay inside those bytes.
 */
static void transpose_quads(const Emitter *emitter, LLVMValueRef rows[QUAD]) {
    unsigned length = length_of(rows[0]);
    for (unsigned run = 1; run <= 2; run++) {
        LLVMValueRef mixed[QUAD];
        for (unsigned row = 0; row < QUAD; row++) {
            uint64_t indices[WARP_SIZE];
            for (unsigned index = 0; index < length; index++) {
                unsigned word = index % QUAD;
                indices[index] =
                    index - word + row % 2 * 2 + (run == 1 ? word / 2 : word % 2) + word / run % 2 * length;
            }
            unsigned first = run == 1 ? row / 2 * 2 : row / 2;
            mixed[row] = LLVMBuildShuffleVector(emitter->builder, rows[first], rows[first + run],
                                                constant_vector(emitter->word, indices, length), "");
        }
        for (unsigned row = 0; row < QUAD; row++)
            rows[row] = mixed[row];
    }
}

static void move_quad(const Emitter *emitter, const Access *access, const Chunk *chunk, unsigned first,
                      LLVMValueRef *elements) {
    LLVMValueRef rows[QUAD];
    for (unsigned row = 0; row < QUAD && is_store(access); row++)
        rows[row] = elements[first + row];
    if (is_store(access))
        transpose_quads(emitter, rows);
    for (unsigned row = 0; row < QUAD; row++) {
        LLVMValueRef quads[WARP_SIZE / QUAD];
        for (unsigned quad = 0; quad < chunk->lanes / QUAD; quad++) {
            unsigned lane = chunk->first + quad * QUAD + row;
            LLVMValueRef pointer = advance_by(emitter, access->pointers[lane / access->group],
                                              access->offsets[lane] + first * access->element_size);
            quads[quad] =
                is_store(access)
                    ? store_register(emitter, access, slice(emitter, rows[row], quad * QUAD, QUAD), pointer)
                    : load(emitter, access->region, LLVMVectorType(access->element, QUAD), pointer);
        }
        if (!is_store(access))
            rows[row] = concatenate(emitter, quads, chunk->lanes / QUAD);
    }
    if (is_store(access))
        return;
    transpose_quads(emitter, rows);
    for (unsigned row = 0; row < QUAD; row++)
        elements[first + row] = rows[row];
}

/* The last four words may overlap those before. */
static void move_quads(const Emitter *emitter, const Access *access, const Chunk *chunk,
                       LLVMValueRef *elements) {
    for (unsigned first = 0; first < access->count; first += QUAD)
        move_quad(emitter, access, chunk, (unsigned)smaller(first, access->count - QUAD), elements);
}

/* ---- Lanes without gaps between them: whole registers, and rounds of shuffles between pairs of them ---- */

/* Only AVX-512 shuffles two whole registers in one step. */
static bool suits_rounds(const Emitter *emitter, const Access *access, const Chunk *chunk) {
    bool suits = emitter->target->has_mask_registers && access->count >= QUAD &&
                 !(access->count & (access->count - 1));
    for (unsigned lane = 0; lane < chunk->lanes && suits; lane++)
        suits = access->offsets[chunk->first + lane] == chunk->start + lane * access->size;
    return suits;
}

/* A round of a load parts the even elements from the odd ones, and one of a store undoes that. */
static void shuffle_round(const Emitter *emitter, const Access *access, LLVMValueRef *rows) {
    unsigned length = length_of(rows[0]), half = access->count / 2;
    LLVMValueRef mixed[MAX_ELEMENTS];
    for (unsigned row = 0; row < access->count; row++) {
        uint64_t indices[WARP_SIZE];
        for (unsigned index = 0; index < length; index++)
            indices[index] = is_store(access) ? row % 2 * length / 2 + index / 2 + index % 2 * length
                                              : 2 * index + row / half;
        unsigned first = is_store(access) ? row / 2 : row % half * 2;
        mixed[row] =
            LLVMBuildShuffleVector(emitter->builder, rows[first], rows[first + (is_store(access) ? half : 1)],
                                   constant_vector(emitter->word, indices, length), "");
    }
    for (unsigned row = 0; row < access->count; row++)
        rows[row] = mixed[row];
}

static void move_in_rounds(const Emitter *emitter, const Access *access, const Chunk *chunk,
                           LLVMValueRef *rows) {
    LLVMValueRef pointer = chunk_pointer(emitter, access, chunk, false);
    unsigned size = chunk->lanes * access->element_size;
    for (unsigned row = 0; row < access->count && !is_store(access); row++)
        rows[row] = load(emitter, access->region, LLVMVectorType(access->element, chunk->lanes),
                         advance_by(emitter, pointer, row * size));
    for (unsigned done = 1; done < access->count; done *= 2)
        shuffle_round(emitter, access, rows);
    for (unsigned row = 0; row < access->count && is_store(access); row++)
        store_register(emitter, access, rows[row], advance_by(emitter, pointer, row * size));
}

void move_dense(const Emitter *emitter, Access *access, unsigned lanes, bool masked) {
    LLVMValueRef parts[MAX_ELEMENTS][WARP_SIZE / SMALLEST_CHUNK];
    for (unsigned first = 0; first < emitter->lanes; first += lanes) {
        Chunk chunk = make_chunk(access, first, lanes);
        LLVMValueRef elements[MAX_ELEMENTS];
        for (unsigned element = 0; element < access->count && is_store(access); element++)
            elements[element] = slice(emitter, access->data[element], first, lanes);
        if (suits_rounds(emitter, access, &chunk))
            move_in_rounds(emitter, access, &chunk, elements);
        else if (has_quads(access))
            move_quads(emitter, access, &chunk, elements);
        else if (is_store(access))
            store_chunk(emitter, access, &chunk, masked, elements);
        else
            load_chunk(emitter, access, &chunk, masked, elements);
        for (unsigned element = 0; element < access->count; element++)
            parts[element][first / lanes] = elements[element];
    }
    for (unsigned element = 0; element < access->count && !is_store(access); element++)
        access->data[element] = concatenate(emitter, parts[element], emitter->lanes / lanes);
}

Access packed_in(const Access *access, LLVMValueRef buffer, unsigned group) {
    Access packed = *access;
    packed.region = REGION_SCRATCH;
    packed.group = group;
    packed.pointers[0] = buffer;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        packed.offsets[lane] = lane % group * access->size;
    return packed;
}
