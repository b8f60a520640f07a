/* The constants here are an H100's, from tests/profile/h100/calibration.tsv and transfers.tsv. Other cards
 * get them in proportion to their multiprocessors and clocks. */
#include "tools/profile/timing.h"

#include <math.h>

/* Cycles of a multiprocessor. */
static const double schedulers = 4, special_cycles = 2, barrier_cycles = 2, constant_cycles = 2;
static const double read_line_cycles = 1.15, read_sector_cycles = 0.85;
static const double write_line_cycles = 2.8, write_sector_cycles = 1.6;
static const double looped_atomic_passes = 3.5;
/* Machine instructions with which a warp finds its place and its parameters, and exits. */
static const double prologue_slots = 6;
/* Cycles for which a warp waits. */
static const double slot_latency = 3, result_latency = 4, shared_latency = 25, barrier_latency = 40,
                    block_latency = 300;
static const double l1_latency = 40, l2_latency = 270, dram_latency = 720;
/* Not calibrated: a bulk copy is taken to wait as long as a load from DRAM. */
static const double bulk_latency = 720;
/* Cycles of the whole card. */
static const double block_cycles = 1.2, atomic_cycles = 3.5;

static const double dram_efficiency = 0.91, pageable_bandwidth = 12, transfer_latency = 2000;

/* Lanes are those of the programming guide's table of throughputs; tensor cores follow the cards' published
 * peaks; the link is the PCIe bus of the generation's cards. Two halves of a split L2 cache each keep a copy
 * of what the other's side reads. */
static const struct {
    unsigned capability;
    unsigned f32_lanes, f64_lanes, l1_kilobytes, l2_percentage, link_bandwidth, matrix_operations;
} generations[] = {
    {70, 64, 32, 128, 100, 12, 1024}, {75, 64, 2, 96, 100, 12, 1024},   {80, 64, 32, 192, 55, 25, 2048},
    {86, 128, 2, 128, 100, 25, 1024}, {90, 128, 64, 256, 55, 50, 4096}, {120, 128, 2, 128, 100, 50, 1024},
};

Speeds speeds_of(const DeviceModel *model) {
    size_t index = COUNT_OF(generations) - 1;
    while (index && generations[index].capability > model_capability(model))
        index--;
    const int *attributes = model->attributes;
    double transfers = 2e-6 * attributes[ATTRIBUTE_MEMORY_CLOCK_RATE];
    Speeds speeds = {
        .multiprocessors = attributes[ATTRIBUTE_MULTIPROCESSOR_COUNT],
        .clock = 1e-6 * attributes[ATTRIBUTE_CLOCK_RATE],
        .dram_bandwidth = transfers * attributes[ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH] / 8,
        .link_bandwidth = generations[index].link_bandwidth,
        .f32_lanes = generations[index].f32_lanes,
        .f64_lanes = generations[index].f64_lanes,
        .matrix_operations = generations[index].matrix_operations,
        .l1_size = generations[index].l1_kilobytes * 1024,
        .l2_size = (uint64_t)attributes[ATTRIBUTE_L2_CACHE_SIZE] * generations[index].l2_percentage / 100,
        .max_warps = attributes[ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] / WARP_SIZE,
    };
    /* Tensor cores have tf32 since 8.0 and, on the cards with many f64 lanes, double the rate of those. */
    bool has_wide_types = model_capability(model) >= 80;
    const double in_a_cycle[UNIT_COUNT] = {
        [UNIT_F32] = 2 * speeds.f32_lanes,
        [UNIT_F64] = (has_wide_types && speeds.f64_lanes >= 32 ? 4 : 2) * speeds.f64_lanes,
        [UNIT_TENSOR_32] = has_wide_types ? speeds.matrix_operations / 2 : 2 * speeds.f32_lanes,
        [UNIT_TENSOR_16] = speeds.matrix_operations,
        [UNIT_TENSOR_8] = 2 * speeds.matrix_operations,
    };
    for (ArithmeticUnit unit = 0; unit < UNIT_COUNT; unit++)
        speeds.unit_operations[unit] = in_a_cycle[unit] * speeds.multiprocessors * speeds.clock;
    return speeds;
}

/* The multiprocessor with the most blocks decides. */
Spread spread_of(const Speeds *speeds, double blocks, uint32_t resident, uint32_t warps_per_block) {
    double most = ceil(blocks / speeds->multiprocessors), waves = ceil(most / (resident ? resident : 1));
    return (Spread){blocks / most, blocks / waves * warps_per_block};
}

/* Sums over all warps. */
typedef struct {
    double measures[MEASURE_COUNT];
    double l1_cycles, constant_cycles, l2_cycles;
} Demand;

static void add_site(Demand *demand, const SiteRecord *site, const uint64_t *figures) {
    double requests = (double)figures[FIGURE_REQUESTS], cycles = (double)figures[FIGURE_CYCLES];
    if (site->merged) {
        cycles = fmax(cycles / site->merged, requests / 2);
        demand->measures[MEASURE_SLOTS] -= requests - requests / site->merged;
    }
    demand->l1_cycles += site->is_looped ? cycles * looped_atomic_passes : cycles;
    if (site->kind == ACCESS_CONSTANT_LOAD)
        demand->constant_cycles += constant_cycles * (double)(figures[FIGURE_UNITS] - figures[FIGURE_IDEAL]);
    if (access_passes_l1(site->kind))
        demand->l2_cycles +=
            write_line_cycles * (double)figures[FIGURE_LINES] +
            write_sector_cycles * (double)figures[site->is_combined ? FIGURE_IDEAL : FIGURE_UNITS];
}

static Demand add_up(const KernelView *kernel, Counts counts) {
    Demand demand = {{[MEASURE_SLOTS] = prologue_slots * (double)counts.traffic->figures[TRAFFIC_WARPS]}};
    const CodeRecord *code = &kernel->record->code;
    for (const Stretch *stretch = kernel->stretches; stretch < kernel->stretches + code->stretch_count;
         stretch++)
        for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
            demand.measures[measure] +=
                (double)counts.blocks[stretch->block].visits * stretch->measures[measure];
    for (uint32_t site = 0; site < code->site_count; site++)
        add_site(&demand, &kernel->sites[site], counts.sites[site].figures);
    return demand;
}

/* A wait ends with its slowest load, so misses are spread over as many waits as they can be. */
static double waited_cycles(const double *measures, const uint64_t *traffic) {
    double waits = measures[MEASURE_GLOBAL_WAITS];
    double past_l1 = fmin(waits, (double)traffic[TRAFFIC_L2_READ_LINES]);
    double past_l2 = fmin(past_l1, (double)traffic[TRAFFIC_DRAM_READ_LINES]);
    /* Instructions that do not need each other follow in successive cycles. */
    double issuing = fmin(measures[MEASURE_SLOTS] * slot_latency,
                          measures[MEASURE_SLOTS] + measures[MEASURE_RESULT_WAITS] * result_latency);
    return (waits - past_l1) * l1_latency + (past_l1 - past_l2) * l2_latency + past_l2 * dram_latency +
           (measures[MEASURE_SHARED_WAITS] + measures[MEASURE_SHUFFLES]) * shared_latency +
           measures[MEASURE_BARRIERS] * barrier_latency + issuing +
           (double)traffic[TRAFFIC_BULK_WAITS] * bulk_latency +
           (double)traffic[TRAFFIC_WARPS] * block_latency;
}

Effort estimate_effort(const Speeds *speeds, const KernelView *kernel, Counts counts, Spread spread) {
    Demand demand = add_up(kernel, counts);
    const double *measures = demand.measures;
    const uint64_t *traffic = counts.traffic->figures;
    double cycle = 1 / speeds->clock, shared_cycle = cycle / spread.multiprocessors;
    double l2_cycles = demand.l2_cycles + write_sector_cycles * (double)traffic[TRAFFIC_BULK_WRITTEN] +
                       read_line_cycles * (double)traffic[TRAFFIC_L2_READ_LINES] +
                       read_sector_cycles * (double)traffic[TRAFFIC_L2_READ_SECTORS];
    double l1_cycles = demand.l1_cycles + measures[MEASURE_SHUFFLES] +
                       measures[MEASURE_TEXTURES] * schedulers + measures[MEASURE_BARRIERS] * barrier_cycles;
    double dram_bytes = (double)(traffic[TRAFFIC_DRAM_READ] + traffic[TRAFFIC_DRAM_WRITTEN]);
    double matrix_cycles = measures[MEASURE_MATRIX_SLOTS] * WARP_SIZE / speeds->matrix_operations;
    /* A warp waits for its products, and has only its own scheduler's tensor core. */
    double waited = waited_cycles(measures, traffic) + matrix_cycles * schedulers;
    return (Effort){{
        [PART_ISSUE] = measures[MEASURE_SLOTS] / schedulers * shared_cycle,
        [PART_F32] = measures[MEASURE_F32_SLOTS] * WARP_SIZE / speeds->f32_lanes * shared_cycle,
        [PART_F64] = measures[MEASURE_F64_SLOTS] * WARP_SIZE / speeds->f64_lanes * shared_cycle,
        [PART_MATRIX] = matrix_cycles * shared_cycle,
        [PART_SPECIAL] = measures[MEASURE_SPECIAL_SLOTS] * special_cycles * shared_cycle,
        [PART_L1] = l1_cycles * shared_cycle,
        [PART_CONSTANT] = demand.constant_cycles * shared_cycle,
        [PART_L2] = l2_cycles * shared_cycle,
        [PART_ATOMICS] = (double)traffic[TRAFFIC_HOTTEST] * atomic_cycles * cycle,
        [PART_DRAM] = dram_bytes / (speeds->dram_bandwidth * dram_efficiency),
        [PART_BLOCKS] = (double)traffic[TRAFFIC_BLOCKS] * block_cycles * cycle,
        [PART_LATENCY] = waited / spread.warps * cycle,
    }};
}

/* The root of the sum of cubes. Instructions are issued to the pipelines, so only the busiest of those
 * counts.
 */
double combine_effort(const Effort *effort) {
    double sum = 0;
    for (Part part = 0; part < PART_COUNT; part++) {
        double cube = pow(effort->parts[part], 3);
        sum = part <= PART_SPECIAL ? fmax(sum, cube) : sum + cube;
    }
    return cbrt(sum);
}

Part busiest_part(const Effort *effort) {
    Part busiest = 0;
    for (Part part = 0; part < PART_COUNT; part++)
        if (effort->parts[part] > effort->parts[busiest])
            busiest = part;
    return busiest;
}

double transfer_nanoseconds(const Speeds *speeds, TransferKind kind, bool is_pageable, uint64_t bytes) {
    double dram = speeds->dram_bandwidth * dram_efficiency;
    double link = is_pageable ? fmin(pageable_bandwidth, speeds->link_bandwidth / 2) : speeds->link_bandwidth;
    const double bandwidths[TRANSFER_KIND_COUNT] = {
        [TRANSFER_TO_DEVICE] = link,     [TRANSFER_TO_HOST] = link,
        [TRANSFER_ON_DEVICE] = dram / 2, [TRANSFER_ON_HOST] = pageable_bandwidth,
        [TRANSFER_FILL] = dram,
    };
    return transfer_latency + (double)bytes / bandwidths[kind];
}
