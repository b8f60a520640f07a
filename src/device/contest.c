/* Tries other variants of a kernel that runs for long, and keeps the fastest.
 *
 * Its rivals run one thread at a time, or have narrow warps, and take as constants the sizes that have been
 * the same in all launches. Which wins depends on the data and on the CPU, so no model tells it. A rival is
 * compiled in the background once the kernel has run for about as long as that takes. Then one thread runs
 * its blocks in both variants by turns, and times them. The trials are repeated ever more rarely. */
#include "device/block.h"

#include <stdatomic.h>
#include <string.h>

enum {
    FIRST_STEP = 5000000, /* nanoseconds, like the next three */
    COMPILE_TIME = 40000, /* for each of JitBulk's instructions */
    PATIENCE = 1000000,   /* between looks at a rival that is being compiled */
    TRIAL_LENGTH = 1000000,
    LARGE_KERNEL = 20000,
    FEWEST_TURNS = 8,
    TURN_COST = 20000, /* in a grid's block_cost; reading the clock must be slight beside it */
    BACKOFF = 4,
    REQUIRED_PERCENT = 93, /* of the champion's time, which a rival must beat */
};

/* ---- Sizes ---- */

uint64_t argument_value(IrArgument size, const void *parameters) {
    uint64_t value = 0;
    memcpy(&value, (const char *)parameters + size.offset, size.size);
    return value;
}

void contest_note_launch(KernelVariant *variant, const void *parameters) {
    const IrArgument *sizes = variant->first->layout.offers.sizes;
    for (unsigned number = 0; number < IR_MAX_ARGUMENTS && sizes[number].size; number++)
        if (argument_value(sizes[number], parameters) != variant->contest.values[number])
            variant->contest.changed |= 1U << number;
}

static bool suits(const KernelVariant *variant, const Grid *grid) {
    const IrArgument *sizes = variant->options.arguments;
    for (unsigned number = 0; number < IR_MAX_ARGUMENTS; number++)
        if (sizes[number].size && argument_value(sizes[number], grid->parameters) != sizes[number].value)
            return false;
    return true;
}

/* ---- Rivals ---- */

/* LLVM's time grows a little faster than the code. Scalar code is about a quarter as long. */
static uint64_t compile_time(const KernelVariant *variant, bool is_scalar) {
    uint64_t instructions = variant->first->bulk.instructions / (is_scalar ? 4 : 1);
    return FIRST_STEP + instructions * COMPILE_TIME * (instructions + LARGE_KERNEL) / LARGE_KERNEL;
}

/* Says whether there is a rival of that number. It may be the variant itself. */
static bool describe_rival(const KernelVariant *variant, unsigned number, JitOptions *options) {
    const Contest *contest = &variant->contest;
    const JitOffers *offers = &variant->first->layout.offers;
    *options = variant->options;
    for (unsigned size = 0; size < IR_MAX_ARGUMENTS && offers->sizes[size].size; size++) {
        if (contest->rivals_changed >> size & 1)
            continue;
        options->arguments[size] = offers->sizes[size];
        options->arguments[size].value = contest->values[size];
    }
    switch (number) {
    case 0: options->form = JIT_FORM_SCALAR; return offers->suggests_scalar;
    case 1: return true;
    default: options->narrowing = offers->suggested_narrowing; return options->narrowing != 0;
    }
}

static void pass_to_next(KernelVariant *variant) {
    Contest *contest = &variant->contest;
    contest->next = (contest->next + 1) % MAX_RIVALS;
    contest->due = contest->next ? contest->elapsed : contest->elapsed * BACKOFF;
    contest->times[0] = contest->times[1] = contest->blocks[0] = contest->blocks[1] = contest->turns = 0;
}

/* The rival whose trial is due, or NULL once it has been put off. */
static KernelVariant *find_rival(KernelVariant *variant) {
    Contest *contest = &variant->contest;
    bool has_begun = contest->next || contest->rivals[0] || contest->rivals[1];
    uint32_t changed = contest->changed, before = contest->rivals_changed;
    contest->rivals_changed = changed;
    if (has_begun && changed != before) {
        contest->champion = variant;
        contest->next = MAX_RIVALS - 1;
        memset((void *)contest->rivals, 0, sizeof contest->rivals);
        pass_to_next(variant);
        contest->due = contest->elapsed;
        return NULL;
    }
    JitOptions options;
    KernelVariant **rival = &contest->rivals[contest->next];
    if (!*rival && describe_rival(variant, contest->next, &options)) {
        bool is_free = !memcmp(&options, &variant->options, sizeof options);
        uint64_t spent =
            contest->spent + (is_free ? 0 : compile_time(variant, options.form == JIT_FORM_SCALAR));
        if (contest->elapsed < spent) {
            contest->due = spent;
            return NULL;
        }
        /* Later rivals have to earn twice what this one has cost. */
        contest->spent += 2 * (spent - contest->spent);
        *rival = variant_sibling(variant, options, false);
    }
    /* The grid was scheduled for blocks that never yield. */
    if (!*rival || (*rival)->has_failed || (*rival)->first->layout.polls || *rival == contest->champion)
        pass_to_next(variant);
    else if ((*rival)->tier < JIT_TIER_OPTIMIZED)
        contest->due = contest->elapsed + PATIENCE;
    else
        return *rival;
    return NULL;
}

/* Turns follow the Thue-Morse sequence, so that neither side gets all even rows or all early ones. The
 * thread's own clock does not count the time in which others had the CPU. */
static BlockStatus run_trial(Block *block, KernelVariant *rival, uint64_t *count) {
    Contest *contest = &block->grid->variant->contest;
    KernelVariant *sides[] = {contest->champion, rival};
    BlockStatus status = BLOCK_FINISHED;
    while (*count && status == BLOCK_FINISHED) {
        uint64_t blocks = smaller(*count, TURN_COST / (block->grid->block_cost + 1) + 1);
        *count -= blocks;
        int side = __builtin_parityll(contest->turns++);
        uint64_t start = clock_thread_nanoseconds();
        status = block_run_variant(block, sides[side], blocks);
        contest->blocks[side] += blocks;
        contest->times[side] += clock_thread_nanoseconds() - start;
        if (contest->turns % FEWEST_TURNS || contest->times[0] + contest->times[1] < TRIAL_LENGTH)
            continue;
        contest->champion = sides[contest->times[1] * contest->blocks[0] * 100 <
                                  contest->times[0] * contest->blocks[1] * REQUIRED_PERCENT];
        pass_to_next(block->grid->variant);
        break;
    }
    return status;
}

void contest_begin(KernelVariant *variant, const void *parameters) {
    Contest *contest = &variant->contest;
    const JitOffers *offers = &variant->first->layout.offers;
    for (unsigned number = 0; number < IR_MAX_ARGUMENTS; number++)
        contest->values[number] = (uint32_t)argument_value(offers->sizes[number], parameters);
    contest_note_launch(variant, parameters);
    contest->champion = variant;
    uint64_t lanes = setting_number(SETTING_LANES, 0);
    if (!lanes) {
        bool has_rivals = offers->suggests_scalar || offers->suggested_narrowing || offers->sizes[0].size;
        contest->due = has_rivals && jit_fixed_tier() != JIT_TIER_QUICK ? FIRST_STEP : 0;
        return;
    }
    JitOptions options = variant->options;
    if (lanes == 1)
        options.form = offers->allows_scalar ? JIT_FORM_SCALAR : options.form;
    else if (lanes == WARP_SIZE / 2 || lanes == WARP_SIZE / 4)
        options.narrowing = offers->allows_narrow ? (uint8_t)__builtin_ctzll(WARP_SIZE / lanes) : 0;
    else if (lanes != WARP_SIZE)
        report("DRYWARP_LANES must be 1, 8, 16 or 32; using 32");
    KernelVariant *chosen = variant_sibling(variant, options, true);
    contest->champion = chosen ? chosen : variant;
}

BlockStatus block_run_fastest(Block *block, uint64_t count) {
    KernelVariant *variant = block->grid->variant;
    Contest *contest = &variant->contest;
    /* The quick tier would lose any contest. */
    bool is_timed = contest->due && variant->tier == JIT_TIER_OPTIMIZED;
    if (is_timed && contest->elapsed >= contest->due && !atomic_exchange(&contest->is_judged, true)) {
        KernelVariant *rival = find_rival(variant);
        bool is_fair = rival && suits(rival, block->grid) && suits(contest->champion, block->grid);
        BlockStatus status = is_fair ? run_trial(block, rival, &count) : BLOCK_FINISHED;
        contest->is_judged = false;
        if (status != BLOCK_FINISHED)
            return status;
    }
    KernelVariant *champion = contest->champion;
    uint64_t start = is_timed ? clock_nanoseconds() : 0;
    BlockStatus status = block_run_variant(block, suits(champion, block->grid) ? champion : variant, count);
    if (is_timed)
        contest->elapsed += clock_nanoseconds() - start;
    return status;
}
