/* From device addresses to pointers that are right, or that fault.
 *
 * No branch guards an access to global or shared memory. A root is clamped to the device's range before the
 * index is added, and an index cannot leave the inaccessible pages around that range. */
#include "jit/emit/access.h"

/* With a larger scale, an index could reach further than JIT_REACH. */
enum { MAX_UNCLAMPED_SCALE = 16, LOCAL_WORD = 4 };

void find_offsets(const Emitter *emitter, Access *access) {
    const IrValue *address = access->value->operands[0];
    access->root = address->operands[0];
    access->index = address->operands[1];
    access->walk = address->operand_count > 2 ? address->operands[2] : NULL;
    access->indexing.bits = address->immediate;
    access->alignment = access->indexing.alignment ? access->indexing.alignment : access->size;
    const IrShape *root = shape_of(emitter, access->root), *index = shape_of(emitter, access->index);
    access->is_exact =
        ir_space_is_window(access->space) || ir_widens_exactly(index, access->indexing.is_signed);
    unsigned group = clip_group(emitter, smaller(root->group, index->group));
    access->group = group;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        __int128_t offset = (__int128_t)ir_lane_offset(index, lane, group) * access->indexing.scale;
        if (access->space == IR_LOCAL)
            offset = offset * emitter->lanes + lane % group * LOCAL_WORD;
        offset += ir_lane_offset(root, lane, group);
        access->offsets[lane] = (int64_t)offset;
        if (offset <= INT32_MIN / 2 || offset >= INT32_MAX / 2 || offset % access->alignment)
            access->group = 1;
    }
}

static bool has_unclamped_index(const Access *access) {
    return access->indexing.scale >= 0 && access->indexing.scale <= MAX_UNCLAMPED_SCALE;
}

static LLVMValueRef widen_index(const Emitter *emitter, const Access *access, LLVMValueRef index) {
    return resize(emitter, index, emitter->wide, access->indexing.is_signed);
}

static LLVMValueRef scale_index(const Emitter *emitter, const Access *access, LLVMValueRef wide) {
    return with_constant(emitter, LLVMMul, wide, (uint64_t)(int64_t)access->indexing.scale);
}

static LLVMValueRef add_walk(const Emitter *emitter, const Access *access, LLVMValueRef pointer) {
    return access->walk ? advance(emitter, pointer, lane_of(emitter, access->walk, 0)) : pointer;
}

/* ---- Checks ---- */

static bool is_index_aligned(const Emitter *emitter, const Access *access) {
    unsigned zeros = ir_known_zeros(shape_of(emitter, access->index));
    return zeros >= 32 || ((uint64_t)access->indexing.scale << zeros) % access->alignment == 0;
}

LLVMValueRef is_misaligned(const Emitter *emitter, const Access *access, LLVMValueRef root,
                           LLVMValueRef index) {
    LLVMValueRef sum = NULL;
    if (root && low_bits(ir_known_zeros(shape_of(emitter, access->root))) < access->alignment - 1)
        sum = resize(emitter, root, emitter->word, false);
    if (index && !is_index_aligned(emitter, access)) {
        LLVMValueRef bytes = scale_index(emitter, access, resize(emitter, index, emitter->word, false));
        sum = sum ? binary(emitter, LLVMAdd, sum, bytes) : bytes;
    }
    uint32_t remainder = (uint32_t)access->indexing.displacement % access->alignment;
    if (!sum)
        return remainder ? LLVMConstAllOnes(emitter->bit) : NULL;
    sum = with_constant(emitter, LLVMAdd, sum, remainder);
    return compare_constant(emitter, LLVMIntNE, with_constant(emitter, LLVMAnd, sum, access->alignment - 1),
                            0);
}

static void fault_if(Emitter *emitter, LLVMValueRef condition, IrFault fault) {
    if (condition)
        leave_if(emitter, length_of(condition) ? any_active(emitter, condition) : condition,
                 fault_block(emitter, fault), UNLIKELY);
}

static LLVMValueRef spoil_if(const Emitter *emitter, LLVMValueRef misaligned, LLVMValueRef pointer) {
    LLVMValueRef nowhere = LLVMConstIntToPtr(wide_constant(emitter, JIT_MISALIGNED), emitter->pointer);
    return misaligned ? choose(emitter, misaligned, nowhere, pointer) : pointer;
}

/* The distance of a root, or of each in a vector, from the lowest that can lead into the device's range. */
static LLVMValueRef clamp_root(const Emitter *emitter, LLVMValueRef root) {
    LLVMValueRef lowest = emitter->lowest_root, span = emitter->root_span;
    if (length_of(root)) {
        lowest = splat(emitter, lowest, emitter->lanes);
        span = splat(emitter, span, emitter->lanes);
    }
    return emit_integer(emitter, IR_UMIN, (LLVMValueRef[]){binary(emitter, LLVMSub, root, lowest), span});
}

/* Where a root, or byte 0 of a window, is stored. */
static LLVMValueRef root_storage(const Emitter *emitter, const Access *access, LLVMValueRef root) {
    switch (access->space) {
    case IR_SHARED: return emitter->shared;
    case IR_PARAMETER: return BLOCK_CONSTANT(emitter, pointer, parameters);
    case IR_LOCAL:
        return advance(emitter, BLOCK_CONSTANT(emitter, pointer, local),
                       binary(emitter, LLVMMul, resize(emitter, emitter->warp, emitter->wide, false),
                              with_constant(emitter, LLVMLShr, BLOCK_CONSTANT(emitter, wide, local_stride),
                                            emitter->module->narrowing)));
    default: return advance(emitter, emitter->lowest_storage, clamp_root(emitter, root));
    }
}

/* The warps' local memories lie side by side, so this takes a real test. */
static LLVMValueRef checked_local_address(Emitter *emitter, const Access *access, LLVMValueRef index) {
    const IrShape *shape = shape_of(emitter, access->index);
    int32_t displacement = access->indexing.displacement;
    LLVMValueRef address =
        with_constant(emitter, LLVMAdd, resize(emitter, index, emitter->word, false), (uint32_t)displacement);
    fault_if(emitter, is_misaligned(emitter, access, NULL, index), IR_FAULT_MISALIGNED_ADDRESS);
    if (shape->minimum + displacement < 0 || shape->maximum + displacement >= emitter->module->local_size) {
        LLVMValueRef limit = BLOCK_CONSTANT(emitter, word, local_limit);
        fault_if(emitter,
                 compare(emitter, LLVMIntUGE, address,
                         length_of(index) ? splat(emitter, limit, emitter->lanes) : limit),
                 IR_FAULT_ILLEGAL_ADDRESS);
    }
    return with_constant(emitter, LLVMMul, address, emitter->lanes);
}

/* ---- Addresses with a shape ---- */

LLVMValueRef lane_pointer(Emitter *emitter, const Access *access, unsigned lane, LLVMValueRef index) {
    if (!index)
        index = widen_index(emitter, access, lane_of(emitter, access->index, lane));
    if (access->space == IR_LOCAL) {
        LLVMValueRef offset =
            resize(emitter, checked_local_address(emitter, access, index), emitter->wide, false);
        return advance_by(emitter, advance(emitter, root_storage(emitter, access, NULL), offset),
                          lane * LOCAL_WORD);
    }
    LLVMValueRef root = as_integer(emitter, lane_of(emitter, access->root, lane));
    LLVMValueRef misaligned = is_misaligned(emitter, access, root, index);
    LLVMValueRef bytes = scale_index(emitter, access, index);
    if (!has_unclamped_index(access)) {
        root = binary(emitter, LLVMAdd, root, bytes);
        bytes = wide_constant(emitter, 0);
    }
    LLVMValueRef base = spoil_if(emitter, misaligned, root_storage(emitter, access, root));
    return advance_by(emitter, add_walk(emitter, access, advance(emitter, base, bytes)),
                      access->indexing.displacement);
}

/* An index that wraps among inactive lanes, as in `if (i > 0) a[i - 1]`, is widened from an active one. */
static LLVMValueRef index_from_active_lane(const Emitter *emitter, const Access *access, unsigned first) {
    uint64_t stride = (uint64_t)ir_lane_offset(shape_of(emitter, access->index), 1, access->group);
    LLVMValueRef active = with_constant(emitter, LLVMLShr, emitter->mask, first);
    LLVMValueRef lane =
        first_lane(emitter, with_constant(emitter, LLVMOr, active, group_lanes(access->group - 1, 1)));
    LLVMValueRef distance =
        with_constant(emitter, LLVMMul, resize(emitter, lane, emitter->wide, false), stride);
    LLVMValueRef index = binary(emitter, LLVMAdd, as_integer(emitter, lane_of(emitter, access->index, first)),
                                resize(emitter, distance, emitter->word, false));
    return binary(emitter, LLVMSub, widen_index(emitter, access, index), distance);
}

static bool has_even_index(const Emitter *emitter, const Access *access) {
    const IrShape *index = shape_of(emitter, access->index);
    for (unsigned lane = 0; lane < emitter->lanes; lane++)
        if (ir_lane_offset(index, lane, access->group) !=
            lane % access->group * ir_lane_offset(index, 1, access->group))
            return false;
    return true;
}

bool find_pointers(Emitter *emitter, Access *access, bool all_active) {
    bool needs_active_lane = !all_active && !access->is_exact;
    if (needs_active_lane && !has_even_index(emitter, access))
        return false;
    for (unsigned first = 0; first < emitter->lanes; first += access->group)
        access->pointers[first / access->group] =
            lane_pointer(emitter, access, first,
                         needs_active_lane ? index_from_active_lane(emitter, access, first) : NULL);
    return true;
}

/* What a generic address adds to the root and the scaled index. */
static uint64_t generic_offset(const Access *access) {
    IrSpace space = access->value->space;
    return (ir_space_is_window(space) ? ir_window_base(space) : 0) +
           (uint64_t)(int64_t)access->indexing.displacement;
}

bool find_bases(const Emitter *emitter, const Access *access, LLVMValueRef *bases) {
    bool needs_active_lane = !has_all_lanes(emitter) && !access->is_exact;
    if (access->group == 1 || (needs_active_lane && !has_even_index(emitter, access)))
        return false;
    for (unsigned first = 0; first < emitter->lanes; first += access->group) {
        LLVMValueRef index = needs_active_lane
                                 ? index_from_active_lane(emitter, access, first)
                                 : widen_index(emitter, access, lane_of(emitter, access->index, first));
        LLVMValueRef root = as_integer(emitter, lane_of(emitter, access->root, first));
        root = with_constant(emitter, LLVMAdd, root, generic_offset(access));
        bases[first / access->group] = binary(emitter, LLVMAdd, root, scale_index(emitter, access, index));
    }
    return true;
}

/* ---- Any addresses ---- */

/* Without the displacement. */
static LLVMValueRef whole_addresses(const Emitter *emitter, const Access *access) {
    LLVMValueRef indices = widen_index(emitter, access, vector_of(emitter, access->index));
    LLVMValueRef roots = integers_of(emitter, access->root);
    return access->indexing.scale ? binary(emitter, LLVMAdd, roots, scale_index(emitter, access, indices))
                                  : roots;
}

LLVMValueRef generic_addresses(const Emitter *emitter, const Access *access) {
    if (access->space == IR_GENERIC)
        return integers_of(emitter, access->value->operands[0]);
    return with_constant(emitter, LLVMAdd, whole_addresses(emitter, access), generic_offset(access));
}

static Scattered scatter_local(Emitter *emitter, const Access *access) {
    uint64_t offsets[WARP_SIZE];
    for (unsigned lane = 0; lane < emitter->lanes; lane++)
        offsets[lane] = lane * LOCAL_WORD;
    LLVMValueRef rows = checked_local_address(emitter, access, integers_of(emitter, access->index));
    return (Scattered){
        root_storage(emitter, access, NULL),
        binary(emitter, LLVMAdd, rows, constant_vector(emitter->word, offsets, emitter->lanes)), 1};
}

/* Gather instructions take a scalar base and signed words. */
static Scattered scatter_from_root(Emitter *emitter, const Access *access) {
    LLVMValueRef root = as_integer(emitter, lane_of(emitter, access->root, 0));
    Scattered places = {root_storage(emitter, access, root), integers_of(emitter, access->index),
                        (unsigned)access->indexing.scale};
    if (is_index_aligned(emitter, access))
        places.base = spoil_if(emitter, is_misaligned(emitter, access, root, NULL), places.base);
    else
        fault_if(emitter,
                 is_misaligned(emitter, access, splat(emitter, root, emitter->lanes), places.indices),
                 IR_FAULT_MISALIGNED_ADDRESS);
    int64_t displacement = access->indexing.displacement;
    if (!access->indexing.is_signed && shape_of(emitter, access->index)->minimum < 0) {
        places.indices = with_constant(emitter, LLVMXor, places.indices, UINT32_C(1) << 31);
        displacement += (int64_t)places.scale << 31;
    }
    places.base = advance_by(emitter, add_walk(emitter, access, places.base), displacement);
    return places;
}

Scattered scatter_addresses(Emitter *emitter, const Access *access) {
    if (access->space == IR_LOCAL)
        return scatter_local(emitter, access);
    if (access->group == emitter->lanes && access->is_exact)
        return (Scattered){lane_pointer(emitter, access, 0, NULL),
                           constant_vector(emitter->word, (const uint64_t *)access->offsets, emitter->lanes),
                           1};
    if (ir_is_uniform(shape_of(emitter, access->root)) && has_unclamped_index(access) &&
        access->indexing.scale)
        return scatter_from_root(emitter, access);
    fault_if(
        emitter,
        is_misaligned(emitter, access, vector_of(emitter, access->root), vector_of(emitter, access->index)),
        IR_FAULT_MISALIGNED_ADDRESS);
    return (Scattered){advance_by(emitter, add_walk(emitter, access, emitter->lowest_storage),
                                  access->indexing.displacement),
                       clamp_root(emitter, whole_addresses(emitter, access)), 1};
}

static LLVMValueRef is_outside(const Emitter *emitter, LLVMValueRef address) {
    LLVMValueRef start = BLOCK_CONSTANT(emitter, wide, memory.start),
                 size = BLOCK_CONSTANT(emitter, wide, memory.size);
    if (!length_of(address))
        return compare(emitter, LLVMIntUGE, binary(emitter, LLVMSub, address, start), size);
    address = binary(emitter, LLVMSub, address, splat(emitter, start, emitter->lanes));
    return any_active(emitter, compare(emitter, LLVMIntUGE, address, splat(emitter, size, emitter->lanes)));
}

/* Whether the index wraps between the lanes of a group, active or not. */
static LLVMValueRef index_wraps(const Emitter *emitter, const Access *access, unsigned first) {
    const IrShape *shape = shape_of(emitter, access->index);
    unsigned low = first, high = first;
    for (unsigned lane = first; lane < first + access->group; lane++) {
        int64_t offset = ir_lane_offset(shape, lane, access->group);
        low = offset < ir_lane_offset(shape, low, access->group) ? lane : low;
        high = offset > ir_lane_offset(shape, high, access->group) ? lane : high;
    }
    return compare(emitter, access->indexing.is_signed ? LLVMIntSGT : LLVMIntUGT,
                   as_integer(emitter, lane_of(emitter, access->index, low)),
                   as_integer(emitter, lane_of(emitter, access->index, high)));
}

LLVMValueRef is_unusual(const Emitter *emitter, const Access *access) {
    if (access->group == 1)
        return ir_is_uniform(shape_of(emitter, access->root))
                   ? is_outside(emitter, as_integer(emitter, lane_of(emitter, access->root, 0)))
                   : is_outside(emitter, whole_addresses(emitter, access));
    LLVMValueRef unusual = LLVMConstNull(emitter->bit);
    for (unsigned first = 0; first < emitter->lanes; first += access->group) {
        LLVMValueRef root = as_integer(emitter, lane_of(emitter, access->root, first));
        unusual = binary(emitter, LLVMOr, unusual, is_outside(emitter, root));
        if (!access->is_exact)
            unusual = binary(emitter, LLVMOr, unusual, index_wraps(emitter, access, first));
    }
    return unusual;
}
