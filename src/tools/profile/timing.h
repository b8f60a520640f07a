/* The time model: how long each part of a card is busy with a kernel's counts. The command uses this too. */
#ifndef DRYWARP_TOOLS_PROFILE_TIMING_H
#define DRYWARP_TOOLS_PROFILE_TIMING_H

#include "device/routine.h"
#include "tools/profile/records.h"

typedef struct {
    double multiprocessors;
    double clock;          /* cycles in a nanosecond */
    double dram_bandwidth; /* bytes in a nanosecond, like the next */
    double link_bandwidth;
    double f32_lanes, f64_lanes;        /* results of a multiprocessor in a cycle */
    double matrix_operations;           /* likewise, in dense f16 */
    double unit_operations[UNIT_COUNT]; /* of the whole card in a nanosecond, at most */
    uint32_t l1_size;                   /* with shared memory */
    uint64_t l2_size;                   /* as much of it as holds different data */
    uint32_t max_warps;
} Speeds;

Speeds speeds_of(const DeviceModel *model);

/* In nanoseconds. */
typedef struct {
    double parts[PART_COUNT];
} Effort;

/* How much of the card is at work. */
typedef struct {
    double multiprocessors, warps;
} Spread;

/* What it takes to start and end any kernel. */
enum { LAUNCH_NANOSECONDS = 2300 };
/* The machine instructions that stand for a division of integers. */
enum { DIVISION_SLOTS = 20, DIVISION_SPECIAL_SLOTS = 3 };

/* For a grid of so many blocks, of which `resident` fit on a multiprocessor. */
Spread spread_of(const Speeds *speeds, double blocks, uint32_t resident, uint32_t warps_per_block);
Effort estimate_effort(const Speeds *speeds, const KernelView *kernel, Counts counts, Spread spread);
/* The parts overlap, but not perfectly. */
double combine_effort(const Effort *effort);
Part busiest_part(const Effort *effort);
double transfer_nanoseconds(const Speeds *speeds, TransferKind kind, bool is_pageable, uint64_t bytes);

#endif
