/* Blocks that may start in any order, divided into one contiguous share for each worker. Private to
 * src/device.
 *
 * A worker starts with the share that belongs to its CPU, so a launch that is repeated finds its data in that
 * CPU's cache, and it claims blocks from a counter that others touch only when their own shares are done. */
#ifndef DRYWARP_DEVICE_SHARES_H
#define DRYWARP_DEVICE_SHARES_H

#include "base/base.h"

typedef struct Shares Shares;

/* For free(). A claim has between `least` and `most` blocks, unless it is the last of a share. */
Shares *shares_create(uint64_t block_count, uint32_t share_count, uint64_t least, uint64_t most);
/* Chooses the share that the calling thread is to start with. One thread at a time. */
uint32_t shares_join(Shares *shares);
/* From that share or, once it is done, from the next that is not, which it changes to. 0 if all are done. */
uint64_t shares_claim(Shares *shares, uint32_t *share, uint64_t *first);

#endif
