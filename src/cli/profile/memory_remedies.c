/* Advice about the way in which a kernel uses memory. */
#include "cli/profile/remedies.h"

#include <stdlib.h>

/* So many times the ideal are waste. Less is what misaligned rows cost. */
static const double wasteful = 1.6;

enum {
    LEAST_REUSE = 6,       /* loads that L1 serves for each that it misses */
    LEAST_HOTTEST = 3000,  /* updates of one line in a launch; fewer take a few microseconds */
    LEAST_CONTENDED = 100, /* lanes in a launch; fewer are the few results of a reduction */
    WIDE_LOAD = 4,
};

typedef bool SiteChange(const Trial *trial, const SiteRecord *site, uint64_t *figures);

/* Blames each changed site for the units or the cycles that it has lost. */
static bool change_sites(Trial *trial, SiteChange *change) {
    bool applies = false;
    for (uint32_t index = 0; index < trial->view.record->code.site_count; index++) {
        const SiteRecord *site = &trial->view.sites[index];
        uint64_t *figures = trial->view.counts.sites[index].figures;
        double before = (double)(figures[FIGURE_UNITS] + figures[FIGURE_CYCLES]);
        if (!figures[FIGURE_REQUESTS] || !change(trial, site, figures))
            continue;
        double lost = before - (double)(figures[FIGURE_UNITS] + figures[FIGURE_CYCLES]);
        trial->blame[site->line][site->kind] += lost > 1 ? lost : 1;
        applies = true;
    }
    return applies;
}

static bool is_wasteful(const uint64_t *figures) {
    return (double)figures[FIGURE_UNITS] >= wasteful * (double)figures[FIGURE_IDEAL];
}

/* One sector too many is what a warp of two rows pays for a value from each. A compiler may load only the
 * byte that it needs of a word, so each lane is allowed a word. */
static bool is_uncoalesced(const SiteRecord *site, const uint64_t *figures) {
    uint64_t allowed = figures[FIGURE_IDEAL];
    if (site->size < BANK_SIZE)
        allowed = larger(allowed, figures[FIGURE_LANES] * BANK_SIZE / SECTOR_SIZE);
    return (double)figures[FIGURE_UNITS] >= wasteful * (double)allowed &&
           figures[FIGURE_UNITS] > allowed + figures[FIGURE_REQUESTS];
}

static uint64_t sum_now(const Trial *trial, AccessKind kind, Figure figure) {
    uint64_t sum = 0;
    for (uint32_t index = 0; index < trial->view.record->code.site_count; index++)
        sum += trial->view.sites[index].kind == kind ? trial->view.counts.sites[index].figures[figure] : 0;
    return sum;
}

/* Whether the change to regular patterns has more than halved the units of that space's loads and stores.
 * Random look-ups have no better layout. */
static bool has_halved(const Trial *trial, AccessKind load, AccessKind store) {
    const KernelView *view = &trial->kernel->view;
    uint64_t before = 0, saved = 0;
    for (uint32_t index = 0; index < view->record->code.site_count; index++) {
        uint64_t units = view->counts.sites[index].figures[FIGURE_UNITS];
        if (!units || (view->sites[index].kind != load && view->sites[index].kind != store))
            continue;
        before += units;
        if (find_pattern(&view->examples[index]).is_regular)
            saved += units - trial->view.counts.sites[index].figures[FIGURE_UNITS];
    }
    return 2 * saved > before;
}

static const uint64_t *figures_of(const Advice *advice, AccessKind kind) {
    return advice->line->totals.accesses[kind].figures;
}

static Pattern pattern_of(const Advice *advice, AccessKind kind) {
    return find_pattern(&advice->kernel->view.examples[advice->line->dearest[kind]]);
}

static const char *title_with_pattern(const Trial *trial, const Advice *advice, AccessKind kind,
                                      const char *fault) {
    return arena_format(trial->arena, "%s %s: %s", fault, access_names[kind].text,
                        describe_pattern(trial->arena, advice->kernel, advice->line, kind));
}

static void limit(uint64_t *count, uint64_t most) {
    *count = smaller(*count, most);
}

/* ---- Coalescing ---- */

static bool coalesce_site(const Trial *trial, const SiteRecord *site, uint64_t *figures) {
    (void)trial;
    if (site->kind > ACCESS_GLOBAL_STORE || !is_uncoalesced(site, figures))
        return false;
    figures[FIGURE_UNITS] = figures[FIGURE_IDEAL];
    figures[FIGURE_LINES] = figures[FIGURE_CYCLES] =
        larger(figures[FIGURE_REQUESTS], figures[FIGURE_IDEAL] * SECTOR_SIZE / LINE_SIZE);
    return true;
}

/* No cache can then move more than the lanes ask for. */
static bool coalesce(Trial *trial) {
    if (!change_sites(trial, coalesce_site))
        return false;
    uint64_t *traffic = trial->view.counts.traffic->figures;
    uint64_t loaded = sum_now(trial, ACCESS_GLOBAL_LOAD, FIGURE_UNITS),
             updated = sum_now(trial, ACCESS_GLOBAL_ATOMIC, FIGURE_UNITS);
    trial->is_glaring = has_halved(trial, ACCESS_GLOBAL_LOAD, ACCESS_GLOBAL_STORE);
    limit(&traffic[TRAFFIC_L2_READ_SECTORS], loaded);
    limit(&traffic[TRAFFIC_L2_READ_LINES], sum_now(trial, ACCESS_GLOBAL_LOAD, FIGURE_LINES));
    limit(&traffic[TRAFFIC_DRAM_READ], (loaded + updated) * SECTOR_SIZE);
    limit(&traffic[TRAFFIC_DRAM_WRITTEN],
          (sum_now(trial, ACCESS_GLOBAL_STORE, FIGURE_UNITS) + updated) * SECTOR_SIZE);
    return true;
}

/* Swapping the indices would spoil the accesses that are contiguous now. */
static bool has_as_many_contiguous(const KernelProfile *kernel, uint64_t requests) {
    uint64_t contiguous = 0;
    for (uint32_t index = 0; index < kernel->view.record->code.site_count; index++) {
        const uint64_t *figures = kernel->view.counts.sites[index].figures;
        if (!access_is_global(kernel->view.sites[index].kind) || !figures[FIGURE_REQUESTS])
            continue;
        Pattern pattern = find_pattern(&kernel->view.examples[index]);
        contiguous += pattern.is_regular && llabs(pattern.stride) == kernel->view.sites[index].size
                          ? figures[FIGURE_REQUESTS]
                          : 0;
    }
    return 2 * contiguous >= requests;
}

static const char *coalescing_cure(const Advice *advice, AccessKind kind) {
    const KernelProfile *kernel = advice->kernel;
    Pattern pattern = pattern_of(advice, kind);
    bool is_flat = kernel->shape->block_size[1] * kernel->shape->block_size[2] == 1;
    if (!pattern.is_regular)
        return "sort or group the indices, so that neighbouring lanes touch neighbouring elements";
    if (pattern.row_lanes < WARP_SIZE &&
        llabs(pattern.stride) <= kernel->view.sites[advice->line->dearest[kind]].size)
        return kernel->shape->block_size[0] < WARP_SIZE
                   ? "make the block at least 32 threads wide in x, so that a warp covers one long row"
                   : "let a warp cover one long row, if need be by sorting the elements in shared memory";
    if (llabs(pattern.stride) < LINE_SIZE)
        return "keep each field in an array of its own, or move a thread's neighbouring elements in one "
               "wider access, such as a float4";
    if (has_as_many_contiguous(kernel, figures_of(advice, kind)[FIGURE_REQUESTS]))
        return "transpose through a padded tile in shared memory, so that both loads and stores run along "
               "rows";
    return is_flat ? "swap the indices, so that neighbouring threads take neighbouring elements: give each "
                     "row a warp, or store the data transposed"
                   : "swap the indices, so that threadIdx.x runs along a row in memory";
}

static void describe_coalescing(const Trial *trial, AccessKind kind, Advice *advice) {
    const uint64_t *figures = figures_of(advice, kind);
    advice->title = title_with_pattern(trial, advice, kind, "uncoalesced");
    advice->size = arena_format(trial->arena, "%s where %s would do",
                                counted(trial->arena, figures[FIGURE_UNITS], "sector", NULL),
                                count_text(trial->arena, figures[FIGURE_IDEAL]));
    advice->cure = coalescing_cure(advice, kind);
}

/* ---- Bank conflicts ---- */

static bool spread_site(const Trial *trial, const SiteRecord *site, uint64_t *figures) {
    (void)trial;
    bool is_cured_by_merging = figures[FIGURE_UNITS] <= site->merged * figures[FIGURE_IDEAL];
    if ((site->kind != ACCESS_SHARED_LOAD && site->kind != ACCESS_SHARED_STORE) || !is_wasteful(figures) ||
        is_cured_by_merging)
        return false;
    figures[FIGURE_UNITS] = figures[FIGURE_CYCLES] = figures[FIGURE_IDEAL];
    return true;
}

static bool spread_over_banks(Trial *trial) {
    bool applies = change_sites(trial, spread_site);
    trial->is_glaring = applies && has_halved(trial, ACCESS_SHARED_LOAD, ACCESS_SHARED_STORE);
    return applies;
}

static void describe_conflicts(const Trial *trial, AccessKind kind, Advice *advice) {
    const uint64_t *figures = figures_of(advice, kind);
    Pattern pattern = pattern_of(advice, kind);
    /* Padding needs rows, and a stride that changes from request to request has none. */
    uint32_t worst = advice->kernel->view.examples[advice->line->dearest[kind]].score >> EXAMPLE_SHIFT;
    const uint64_t *site = advice->kernel->view.counts.sites[advice->line->dearest[kind]].figures;
    bool has_rows = site[FIGURE_UNITS] == worst * site[FIGURE_REQUESTS] &&
                    (llabs(pattern.stride) >= SECTOR_SIZE || pattern.row_stride);
    advice->title = title_with_pattern(trial, advice, kind, "bank conflicts in");
    advice->size =
        arena_format(trial->arena, "%s in %s",
                     counted(trial->arena, figures[FIGURE_UNITS] - figures[FIGURE_IDEAL], "conflict", NULL),
                     counted(trial->arena, figures[FIGURE_REQUESTS], "request", NULL));
    bool is_wide = advice->kernel->view.sites[advice->line->dearest[kind]].size == 16;
    if (!pattern.is_regular)
        advice->cure = "lay the data out so that the lanes of a warp fall into different banks, or give each "
                       "its own copy";
    else if (has_rows && is_wide)
        advice->cure = "pad the tile's rows by 16 bytes, or swizzle them: put unit u of row r at u ^ r % 8";
    else if (has_rows)
        advice->cure = "pad the tile's rows by one element, as in tile[32][33]";
    else
        advice->cure = "let neighbouring lanes take neighbouring words, as in data[threadIdx.x + stride], or "
                       "pad by one word in 32";
}

/* ---- Atomics ---- */

static bool combine_site(const Trial *trial, const SiteRecord *site, uint64_t *figures) {
    const KernelRecord *record = trial->view.record;
    bool is_hot = site->kind == ACCESS_GLOBAL_ATOMIC &&
                  record->traffic.figures[TRAFFIC_HOTTEST] >= LEAST_HOTTEST * record->launches;
    bool is_contended = 2 * figures[FIGURE_REPEATS] >= figures[FIGURE_LANES] &&
                        figures[FIGURE_REPEATS] >= LEAST_CONTENDED * record->launches;
    if (!is_hot && (site->is_combined || !is_contended))
        return false;
    figures[FIGURE_UNITS] = figures[FIGURE_CYCLES] = figures[FIGURE_LINES] = figures[FIGURE_REQUESTS];
    return true;
}

static bool combine_atomics(Trial *trial) {
    uint64_t before = sum_now(trial, ACCESS_GLOBAL_ATOMIC, FIGURE_UNITS);
    bool applies = change_sites(trial, combine_site);
    const KernelRecord *record = trial->view.record;
    if (sum_now(trial, ACCESS_GLOBAL_ATOMIC, FIGURE_UNITS) < before ||
        record->traffic.figures[TRAFFIC_HOTTEST] >= LEAST_HOTTEST * record->launches)
        trial->view.counts.traffic->figures[TRAFFIC_HOTTEST] /= WARP_SIZE;
    return applies;
}

static void describe_atomics(const Trial *trial, AccessKind kind, Advice *advice) {
    const uint64_t *figures = figures_of(advice, kind);
    bool shares_address = 2 * figures[FIGURE_REPEATS] >= figures[FIGURE_LANES];
    advice->title = title_with_pattern(trial, advice, kind, "contended");
    if (shares_address)
        advice->size = arena_format(trial->arena, "%s of %s wait for another lane of their warp",
                                    count_text(trial->arena, figures[FIGURE_REPEATS]),
                                    counted(trial->arena, figures[FIGURE_LANES], "update", NULL));
    else
        advice->size = arena_format(
            trial->arena, "%s queue up for one cache line",
            counted(trial->arena, trial->view.record->traffic.figures[TRAFFIC_HOTTEST], "update", NULL));
    advice->cure = shares_address ? "combine the values first, in the warp with shuffles and in the block in "
                                    "shared memory, and let one thread make the atomic"
                   : figures[FIGURE_LANES] == figures[FIGURE_REQUESTS]
                       ? "let each thread combine several elements first, and make one atomic for each block"
                       : "let each block update a copy in shared memory, and add that to global memory once";
}

/* ---- Reuse ---- */

/* A value in a register, or one of a wide load from shared memory, costs a fraction of a load. */
static bool stage_site(const Trial *trial, const SiteRecord *site, uint64_t *figures) {
    (void)trial;
    if (site->kind != ACCESS_GLOBAL_LOAD || is_uncoalesced(site, figures))
        return false;
    figures[FIGURE_CYCLES] /= WIDE_LOAD;
    return true;
}

static bool stage_in_tiles(Trial *trial) {
    const uint64_t *traffic = trial->view.counts.traffic->figures;
    uint64_t asked = access_figure(&trial->kernel->totals, ACCESS_GLOBAL_LOAD, FIGURE_IDEAL);
    return traffic[TRAFFIC_LOADED] && asked >= LEAST_REUSE * traffic[TRAFFIC_L2_READ_SECTORS] &&
           change_sites(trial, stage_site);
}

static void describe_reuse(const Trial *trial, AccessKind kind, Advice *advice) {
    uint64_t loaded = trial->view.record->traffic.figures[TRAFFIC_LOADED];
    advice->title = "the same data is loaded again and again";
    advice->size = arena_format(
        trial->arena, "the kernel loads %s to get at ~%s",
        bytes_text(trial->arena, access_figure(&advice->kernel->totals, kind, FIGURE_UNITS) * SECTOR_SIZE),
        bytes_text(trial->arena, loaded));
    advice->cure = "load a tile into shared memory once for each block, and let each thread compute several "
                   "results from it";
}

/* ---- Narrow accesses ---- */

static bool widen_site(const Trial *trial, const SiteRecord *site, uint64_t *figures) {
    (void)trial;
    if (site->kind > ACCESS_GLOBAL_STORE || site->size >= BANK_SIZE ||
        figures[FIGURE_LINES] > 2 * figures[FIGURE_REQUESTS])
        return false;
    figures[FIGURE_REQUESTS] /= WIDE_LOAD;
    figures[FIGURE_CYCLES] /= WIDE_LOAD;
    figures[FIGURE_LINES] /= WIDE_LOAD;
    return true;
}

static bool widen_accesses(Trial *trial) {
    uint64_t loads = sum_now(trial, ACCESS_GLOBAL_LOAD, FIGURE_REQUESTS);
    if (!change_sites(trial, widen_site) || 2 * sum_now(trial, ACCESS_GLOBAL_LOAD, FIGURE_REQUESTS) >= loads)
        return false;
    uint64_t *traffic = trial->view.counts.traffic->figures;
    traffic[TRAFFIC_BLOCKS] /= WIDE_LOAD;
    traffic[TRAFFIC_WARPS] /= WIDE_LOAD;
    traffic[TRAFFIC_DRAM_READ_LINES] /= 2;
    return true;
}

static void describe_narrow(const Trial *trial, AccessKind kind, Advice *advice) {
    uint32_t size = trial->view.sites[advice->line->dearest[kind]].size;
    advice->title = arena_format(trial->arena, "narrow %s", access_names[kind].text);
    advice->size =
        arena_format(trial->arena, "%s move only %s for each lane",
                     counted(trial->arena, figures_of(advice, kind)[FIGURE_REQUESTS], "request", NULL),
                     counted(trial->arena, size, "byte", NULL));
    advice->cure =
        "load and store wider: let each thread take several elements at once, as a uchar4, half2 or uint4";
}

/* ---- Local and constant memory ---- */

static bool promote_site(const Trial *trial, const SiteRecord *site, uint64_t *figures) {
    (void)trial;
    if (site->kind != ACCESS_LOCAL_LOAD && site->kind != ACCESS_LOCAL_STORE)
        return false;
    figures[FIGURE_UNITS] = figures[FIGURE_LINES] = figures[FIGURE_CYCLES] = 0;
    return true;
}

static bool keep_in_registers(Trial *trial) {
    return change_sites(trial, promote_site);
}

static void describe_local(const Trial *trial, AccessKind kind, Advice *advice) {
    const uint64_t *figures = figures_of(advice, kind);
    advice->title = arena_format(trial->arena, "%s: an array or a structure is not in registers",
                                 access_names[kind].text);
    advice->size = arena_format(trial->arena, "%s for %s",
                                counted(trial->arena, figures[FIGURE_REQUESTS], "request", NULL),
                                counted(trial->arena, figures[FIGURE_UNITS], "sector", NULL));
    advice->cure =
        "index it only with constants, by unrolling the loops over it, or move it to shared memory";
}

static bool move_constant_site(const Trial *trial, const SiteRecord *site, uint64_t *figures) {
    (void)trial;
    if (site->kind != ACCESS_CONSTANT_LOAD || !is_wasteful(figures))
        return false;
    figures[FIGURE_UNITS] = figures[FIGURE_CYCLES] = figures[FIGURE_IDEAL];
    return true;
}

static bool move_constants(Trial *trial) {
    return change_sites(trial, move_constant_site);
}

static void describe_constants(const Trial *trial, AccessKind kind, Advice *advice) {
    const uint64_t *figures = figures_of(advice, kind);
    advice->title = title_with_pattern(trial, advice, kind, "serialised");
    advice->size = arena_format(trial->arena, "%s take %s",
                                counted(trial->arena, figures[FIGURE_REQUESTS], "request", NULL),
                                counted(trial->arena, figures[FIGURE_UNITS], "pass", "passes"));
    advice->cure = "constant memory serves one address at a time: keep a table that lanes index differently "
                   "in shared or global memory";
}

const Remedy memory_remedies[] = {
    {"uncoalesced", 0.1, coalesce, describe_coalescing},
    {"bank-conflicts", 0.1, spread_over_banks, describe_conflicts},
    {"atomics", 0.1, combine_atomics, describe_atomics},
    {"reuse", 0.2, stage_in_tiles, describe_reuse},
    {"narrow", 0.2, widen_accesses, describe_narrow},
    {"local-memory", 0.1, keep_in_registers, describe_local},
    {"constant-memory", 0.1, move_constants, describe_constants},
    {0},
};
