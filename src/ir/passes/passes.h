/* The passes. Each is one file, and says whether it changed anything. pipeline.c shows their order. */
#ifndef DRYWARP_IR_PASSES_H
#define DRYWARP_IR_PASSES_H

#include "ir/ir.h"

/* ---- On variables ---- */

/* Leaves the kernel as the module's only function, without calls, arguments, returns or stack operations.
 * Slots of inlined functions become the kernel's; see ir_place_slots. */
bool ir_remove_calls(IrModule *module);
/* Gives each cycle a single entry. */
bool ir_make_reducible(IrFunction *function);
/* Replaces variables with phis. Values that are in SSA form already stay as they are. */
bool ir_build_ssa(IrFunction *function);

/* ---- On SSA form ---- */

/* Folds constants, applies identities and merges equal values. */
bool ir_simplify(IrFunction *function);
/* Folds constant branches, drops unreachable blocks and joins chains of blocks. */
bool ir_simplify_control(IrFunction *function);
bool ir_remove_unreachable(IrFunction *function);
bool ir_remove_dead_code(IrFunction *function);
/* Gives generic accesses the space that their address must lie in. */
bool ir_infer_spaces(IrFunction *function);
/* Turns local memory that is reached only at constant offsets into variables, for ir_build_ssa. */
bool ir_promote_slots(IrFunction *function);
/* Replaces each remaining slot with its address, and sets the module's local_size. */
bool ir_place_slots(IrFunction *function);

/* Uses the module's block_size for the block's shape and the thread's index. */
bool ir_specialize(IrFunction *function);
/* Lists the first arguments that look like sizes and strides. */
void ir_find_sizes(const IrFunction *function, IrArgument arguments[IR_MAX_ARGUMENTS]);
/* Makes the module's known arguments constants. */
bool ir_fix_arguments(IrFunction *function);

/* Fuses products into sums where their rounding allows it, and leaves no IR_FUSABLE. */
bool ir_fuse(IrFunction *function);
/* Joins collectives as their IrJoining allows. */
bool ir_join_collectives(IrFunction *function);
/* Expands counting barriers, and makes every local access a word. */
bool ir_lower(IrFunction *function);

/* Expands `funderflow`. Drops the flushes that the CPU's mode can do, or else clears the module's may_flush.
 */
bool ir_lower_flushes(IrFunction *function);
bool ir_lower_rounding(IrFunction *function);
/* `saturate(x) * b + c` with 1 <= b <= c / 2, as range reduction uses it: its directed roundings are cheap.
 */
bool ir_is_bounded_fma(const IrValue *fma);

/* ---- For a warp; all but the first need loops in the form that the first gives them ---- */

bool ir_close_loops(IrFunction *function);
/* Folds what the ranges of thread indices and loop counters decide. */
bool ir_fold_ranges(IrFunction *function);
/* Unrolls loops of a known length whose sums overflow the module's register_bytes. */
bool ir_unroll_tiles(IrFunction *function);
bool ir_yield_in_polls(IrFunction *function);
bool ir_yield_in_grid_strides(IrFunction *function);
/* Turns a pointer that advances evenly into its start plus a uniform offset. */
bool ir_split_inductions(IrFunction *function);
/* Gives each access that is not generic an `address` operand. */
bool ir_split_addresses(IrFunction *function);
/* Runs a loop once for each group of lanes whose counters agree, so that those are scalars. */
bool ir_regroup_lanes(IrFunction *function);
/* Merges accesses to neighbouring elements. No allocation may reach 2^31 bytes. */
bool ir_merge_neighbours(IrFunction *function);
/* Reorders arithmetic to fit the module's register_bytes. */
bool ir_order_for_registers(IrFunction *function);

/* ---- The pipeline ---- */

/* Its first two steps, which need no block size. A tool takes them before it inserts watches, which would
 * hide the spaces of generic addresses. The first inlines all calls; the second simplifies, gives accesses
 * their spaces and, if asked to, takes local variables out of memory. */
void ir_enter_ssa(IrModule *module);
void ir_find_spaces(IrModule *module, bool promotes);

/* Runs all passes on a module from the front end, whose block_size and lanes have been set. The kernel is
 * then ready for ir_simt_analyze. With a log, the module is verified and printed after each pass that changed
 * it. */
bool ir_run_pipeline(IrModule *module, FILE *log, Error *error);

#endif
