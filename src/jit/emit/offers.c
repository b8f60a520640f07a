/* Which other forms a kernel can have, and which are worth a trial. The device decides by timing them. */
#include "ir/passes/passes.h"
#include "jit/emit/emitter.h"

enum { MAX_NARROWING = 2 };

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

/* Halves the warp while its values overflow the registers, and one of them takes more than one. */
static uint8_t suggest_narrowing(const Emitter *emitter) {
    IrPressure pressure = ir_measure_pressure(emitter->simt);
    uint8_t narrowing = 0;
    for (unsigned lanes = WARP_SIZE;
         narrowing < MAX_NARROWING && pressure.live * lanes > emitter->module->register_bytes &&
         pressure.element * lanes > 1.5 * emitter->target->vector_size;
         lanes /= 2)
        narrowing++;
    return narrowing;
}

JitOffers find_offers(const Emitter *emitter) {
    JitOffers offers = {allows_scalar(emitter), emitter->is_closed && ir_may_narrow(emitter->simt)};
    bool diverges = has_divergent_loop(emitter);
    offers.suggests_scalar = offers.allows_scalar && (emitter->is_irregular || diverges ||
                                                      ir_thread_count(emitter->module) < WARP_SIZE);
    offers.suggested_narrowing = offers.allows_narrow ? suggest_narrowing(emitter) : 0;
    bool is_watched = false;
    IR_EACH_VALUE_IN (value, emitter->simt->function)
        is_watched |= ir_has(value, IR_FOR_TOOL) && value->op != IR_GUARD;
    if ((emitter->is_irregular || divides_vectors(emitter)) && !is_watched && !emitter->is_general &&
        !emitter->description.layout.polls)
        ir_find_sizes(emitter->simt->function, offers.sizes);
    return offers;
}
