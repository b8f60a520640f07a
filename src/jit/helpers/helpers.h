/* C functions that compiled code calls, for operations that LLVM cannot express or that are too rare to be
 * worth inlining. Any thread may call them, if it rounds to nearest and keeps subnormals. */
#ifndef DRYWARP_JIT_HELPERS_H
#define DRYWARP_JIT_HELPERS_H

#include "ir/ir.h"

/* Does IR_FMA, STOF or UTOF for all lanes, under an IrRounding; ir_lower_rounding leaves no others.
 * Row n holds operand n, zero-extended, and row 0 receives the result likewise. */
void jit_round_directed(uint32_t op, uint32_t rounding, uint32_t result_bits, uint32_t operand_bits,
                        uint64_t (*rows)[WARP_SIZE]);

/* For a function that swaps 16 bytes. clang would inline it into callers that lack the feature. */
#ifdef __x86_64__
#define JIT_WITH_WIDE_SWAP __attribute__((target("cx16"), noinline))
#else
#define JIT_WITH_WIDE_SWAP
#endif

/* One sequentially consistent IR_ATOMIC on 2, 4, 8 or 16 aligned bytes; 16 can only be exchanged. `values`
 * holds the operands after the address, and receives the old value in [0], with its upper half in [1] for 16
 * bytes. `flush` makes an f32 addition flush subnormals. */
void jit_atomic_lane(void *memory, uint32_t combine, uint32_t size, bool flush, uint64_t values[4]);

#endif
