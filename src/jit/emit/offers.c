/* Which other forms a kernel can have, and which are worth a trial. The device decides by timing them. */
#include "ir/passes/passes.h"
#include "jit/emit/emitter.h"

/* Threads that never wait, share nothing and never ask where they run can run one after the other. */
static bool allows_scalar(const Emitter *emitter) {
    IR_EACH_VALUE_IN (value, emitter->simt->function)
        if (ir_has(value, IR_WARP | IR_BARRIER_LIKE | IR_POLLS) || value->op == IR_ACTIVE_MASK ||
            (ir_has(value, IR_TOUCHES) &&
             (value->space == IR_SHARED || (value->op != IR_ATOMIC && value->order != IR_WEAK))))
            return false;
    return emitter->is_closed;
}

static bool has_divergent_loop(const Emitter *emitter) {
    IR_EACH_BLOCK (block, emitter->simt->function)
        if (plan_of(emitter, block)->splits && emitter->simt->loops[block->id])
            return true;
    return false;
}

static bool divides_vectors(const Emitter *emitter) {
    IR_EACH_VALUE_IN (value, emitter->simt->function)
        if (ir_divides(value) && ir_is_varying(shape_of(emitter, value)) &&
            value->operands[1]->op != IR_CONSTANT)
            return true;
    return false;
}

JitOffers find_offers(const Emitter *emitter) {
    JitOffers offers = {allows_scalar(emitter),
                        emitter->is_closed && ir_may_narrow(emitter->simt, IR_MAX_NARROWING)};
    bool diverges = has_divergent_loop(emitter);
    offers.suggests_scalar = offers.allows_scalar && (emitter->is_irregular || diverges ||
                                                      ir_thread_count(emitter->module) < WARP_SIZE);
    if (offers.allows_narrow && !emitter->module->narrowing)
        offers.suggested_narrowing =
            ir_suggest_narrowing(emitter->simt, emitter->target->vector_size).narrowing;
    bool is_watched = false;
    IR_EACH_VALUE_IN (value, emitter->simt->function)
        is_watched |= ir_has(value, IR_FOR_TOOL) && value->op != IR_GUARD;
    if ((emitter->is_irregular || divides_vectors(emitter)) && !is_watched && !emitter->is_general &&
        !emitter->description.layout.polls)
        ir_find_sizes(emitter->simt->function, offers.sizes);
    return offers;
}
