/* Merges a thread's accesses to neighbouring elements, such as the fields of a structure, as NVIDIA's
 * assembler does. One at a time, each would be a gather or a scatter; together they are wide moves and
 * shuffles.
 *
 * Where all lanes load from one place the opposite is best: a scalar in memory is an operand that costs
 * nothing. Needs ir_split_addresses. */
#include "ir/passes/passes.h"
#include "ir/simt.h"

#include <stdlib.h>

enum { MAX_ELEMENTS = 8, MAX_BYTES = 64, MAX_DISTANCE = 160, MAX_DEPTH = 6, WIDE_STRIDE = 4096 };

/* An address as root + (index + a constant) * scale + a displacement. */
typedef struct {
    const IrValue *root, *index, *walk;
    IrIndexing indexing;
    int64_t offset; /* of both constants, in bytes */
} Place;

/* If two addresses that are both valid differ only in that constant, the index has not wrapped between them.
 */
static Place place_of(const IrValue *access) {
    const IrValue *address = access->operands[0];
    Place place = {address->operands[0],
                   address->operands[1],
                   address->operand_count > 2 ? address->operands[2] : NULL,
                   {.bits = address->immediate}};
    place.offset = place.indexing.displacement;
    if (place.index->op == IR_ADD && place.index->operands[1]->op == IR_CONSTANT) {
        place.offset += sign_extend(place.index->operands[1]->immediate, 32) * place.indexing.scale;
        place.index = place.index->operands[0];
    }
    return place;
}

static bool are_related(const Place *left, const Place *right) {
    return left->root == right->root && left->index == right->index && left->walk == right->walk &&
           left->indexing.scale == right->indexing.scale &&
           left->indexing.is_signed == right->indexing.is_signed;
}

static bool is_plain(const IrValue *value) {
    return (value->op == IR_LOAD || value->op == IR_STORE) && value->order == IR_WEAK &&
           value->operands[0]->op == IR_ADDRESS && value->space != IR_LOCAL && value->space != IR_PARAMETER;
}

/* A guess at the least distance between lanes that differ. */
static uint64_t guess_stride(const IrSimt *simt, const IrValue *value, unsigned depth) {
    const IrShape *shape = ir_shape(simt, value);
    uint64_t stride = WIDE_STRIDE;
    if (!ir_is_varying(shape)) {
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            for (unsigned other = lane - lane % shape->group; other < lane; other++)
                if (shape->lanes[lane] != shape->lanes[other])
                    stride = smaller(stride, (uint64_t)llabs(sign_extend(
                                                 shape->lanes[lane] - shape->lanes[other], shape->width)));
        return stride;
    }
    if (value->op == IR_MUL && value->operands[1]->op == IR_CONSTANT)
        return smaller(value->operands[1]->immediate, WIDE_STRIDE);
    if (value->op == IR_MUL || (value->op == IR_RESULT && value->type == IR_B64))
        return WIDE_STRIDE;
    if (!depth || (value->op != IR_ADD && value->op != IR_OR && value->op != IR_PHI))
        return UINT64_C(1) << smaller(ir_known_zeros(shape), 12);
    for (uint32_t index = 0; index < value->operand_count; index++)
        stride = smaller(stride, guess_stride(simt, value->operands[index], depth - 1));
    return stride;
}

/* ---- Merging ---- */

/* Accesses that lie side by side, in the order of their addresses. */
typedef struct {
    IrValue *members[MAX_ELEMENTS];
    uint32_t count;
    IrValue *first, *last; /* in the order of the code */
} Run;

static bool may_pass(const IrValue *access, const Place *place, const IrValue *other) {
    if (!ir_has(other, IR_TOUCHES))
        return !ir_has(other, IR_EFFECT);
    if (!is_plain(other))
        return other->space == IR_LOCAL;
    Place theirs = place_of(other);
    return other->space != access->space || (access->op == IR_LOAD && other->op == IR_LOAD) ||
           are_related(place, &theirs);
}

static bool is_like(const IrValue *access, const IrValue *other) {
    return other->op == access->op && other->space == access->space &&
           ir_access_type(other) == ir_access_type(access) &&
           ir_access_count(other) == ir_access_count(access) && !place_of(other).indexing.alignment;
}

/* Looks ahead for the accesses to each place near this one's. A load cannot move above a store to its place,
 * nor a store below another access to it. */
static Run find_run(IrValue *access, uint32_t limit) {
    IrValue *near[2 * MAX_ELEMENTS] = {[MAX_ELEMENTS] = access};
    uint32_t times[2 * MAX_ELEMENTS] = {0}, spoiled = 0;
    Place place = place_of(access);
    int64_t size = ir_access_size(access);
    IrValue *other = access->next;
    bool is_blocked = false;
    for (uint32_t time = 1; !is_blocked && time < MAX_DISTANCE && may_pass(access, &place, other);
         time++, other = other->next) {
        Place theirs = is_plain(other) && other->space == access->space ? place_of(other) : (Place){0};
        if (!are_related(&place, &theirs))
            continue;
        int64_t start = theirs.offset - place.offset + MAX_ELEMENTS * size,
                end = start + ir_access_size(other);
        for (int64_t slot = 0; slot < 2 * MAX_ELEMENTS; slot++) {
            if (end <= slot * size || start >= (slot + 1) * size)
                continue;
            if (is_like(access, other) && start == slot * size && !near[slot] && !(spoiled >> slot & 1)) {
                near[slot] = other;
                times[slot] = time;
            } else if (access->op == IR_STORE && near[slot]) {
                is_blocked = true;
            } else if (access->op == IR_LOAD && other->op == IR_STORE) {
                spoiled |= UINT32_C(1) << slot;
            }
        }
    }
    uint32_t low = MAX_ELEMENTS, latest = MAX_ELEMENTS;
    while (MAX_ELEMENTS - low + 1 < limit && near[low - 1])
        low--;
    Run run = {.first = access};
    for (uint32_t slot = low; run.count < limit && near[slot]; slot++) {
        run.members[run.count++] = near[slot];
        latest = times[slot] > times[latest] ? slot : latest;
    }
    run.last = near[latest];
    return run;
}

/* The address of an access, moved by some bytes. */
static IrValue *build_address(IrBuilder *builder, const IrValue *access, int64_t distance,
                              uint32_t alignment) {
    const IrValue *old = access->operands[0];
    IrIndexing indexing = {.bits = old->immediate};
    indexing.displacement += (int32_t)distance;
    indexing.alignment = (uint8_t)alignment;
    IrValue *address = ir_build(builder, IR_ADDRESS, old->type, old->operand_count, old->operands);
    address->immediate = indexing.bits;
    return address;
}

static void remove_access(IrValue *access) {
    ir_remove(access->operands[0]);
    ir_remove(access);
}

/* Loads move up to the first, and stores down to the last. Gives the value at which to go on. */
static IrValue *merge(const Run *run) {
    IrValue *anchor = run->first->op == IR_LOAD ? run->first : run->last, *elements[MAX_ELEMENTS];
    IrValue *before = run->first->operands[0]->previous;
    uint32_t each = ir_access_count(anchor), count = each * run->count;
    IrType type = ir_access_type(anchor);
    IrBuilder builder = ir_before(anchor->operands[0]);
    IrValue *address = build_address(
        &builder, anchor, place_of(run->members[0]).offset - place_of(anchor).offset, ir_access_size(anchor));
    IrValue *load = anchor->op == IR_LOAD ? ir_load(&builder, anchor->space, address, type, count) : NULL;
    for (uint32_t index = 0; index < count; index++)
        elements[index] = load ? ir_result(&builder, load, index, type)
                               : run->members[index / each]->operands[1 + index % each];
    if (!load)
        ir_store(&builder, anchor->space, address, count, elements);
    for (uint32_t number = 0; number < run->count; number++) {
        IrValue *member = run->members[number];
        while (member->next->op == IR_RESULT)
            ir_replace(member->next, elements[number * each + member->next->immediate]);
        remove_access(member);
    }
    return before ? before : address->block->first;
}

/* ---- Splitting ---- */

static IrValue *split(IrValue *load) {
    IrBuilder builder = ir_before(load->operands[0]);
    int64_t size = ir_type_bits(load->type) / 8;
    while (load->next->op == IR_RESULT) {
        IrValue *address = build_address(&builder, load, (int64_t)load->next->immediate * size, 0);
        ir_replace(load->next, ir_result(&builder, ir_load(&builder, load->space, address, load->type, 1), 0,
                                         load->type));
    }
    IrValue *next = load->next;
    remove_access(load);
    return next;
}

/* The pieces would not show that the whole is misaligned. */
static bool is_aligned(const IrSimt *simt, const IrValue *access) {
    Place place = place_of(access);
    uint64_t size = ir_access_size(access);
    return place.offset % (int64_t)size == 0 &&
           low_bits(ir_known_zeros(ir_shape(simt, place.root))) >= size - 1 &&
           ((uint64_t)place.indexing.scale << smaller(ir_known_zeros(ir_shape(simt, place.index)), 32)) %
                   size ==
               0;
}

/* Gives the value at which to go on, or NULL if nothing has changed. */
static IrValue *visit(const IrSimt *simt, IrValue *access) {
    Place place = place_of(access);
    if (place.indexing.alignment)
        return NULL;
    if (ir_shape(simt, place.root)->flat > 1 && ir_shape(simt, place.index)->flat > 1)
        return access->op == IR_LOAD && access->result_count > 1 && is_aligned(simt, access) ? split(access)
                                                                                             : NULL;
    uint64_t stride = smaller(guess_stride(simt, place.root, MAX_DEPTH),
                              place.indexing.scale ? guess_stride(simt, place.index, MAX_DEPTH) *
                                                         (uint64_t)abs(place.indexing.scale)
                                                   : WIDE_STRIDE);
    uint64_t limit =
        smaller(smaller(stride, MAX_BYTES) / ir_access_size(access), MAX_ELEMENTS / ir_access_count(access));
    Run run = limit > 1 ? find_run(access, (uint32_t)limit) : (Run){0};
    return run.count > 1 ? merge(&run) : NULL;
}

bool ir_merge_neighbours(IrFunction *function) {
    IrSimt *simt = ir_simt_analyze(function);
    bool changed = false;
    IR_EACH_BLOCK (block, function) {
        for (IrValue *value = block->first; value;) {
            IrValue *next = is_plain(value) ? visit(simt, value) : NULL;
            changed |= next != NULL;
            value = next ? next : value->next;
        }
    }
    ir_apply_replacements(function);
    ir_simt_destroy(simt);
    return changed;
}
