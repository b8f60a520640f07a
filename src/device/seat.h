/* The seat that an idle worker lends to the program. Private to src/device; all needs the scheduler's lock.
 *
 * A thread that waits for a kernel has a CPU, and handing that to a worker and back costs more than a small
 * kernel does. So it runs blocks itself, while one worker stays asleep: no more threads run than there are
 * workers. That worker returns when the seat is no longer used. */
#ifndef DRYWARP_DEVICE_SEAT_H
#define DRYWARP_DEVICE_SEAT_H

#include <pthread.h>
#include <stdbool.h>

/* Whether the calling thread could run blocks: it is the program's, has the stack, and takes their faults. */
bool seat_suits_thread(void);
/* If that fails, the next worker that is idle lends it. */
bool seat_take(void);
void seat_leave(void);
bool seat_is_taken(void);
/* For a thread that is about to sleep while work is waiting. */
void seat_recall_worker(void);
/* For a worker, when no stream has work. If a seat is wanted, it sleeps until it is to return, and says so.
 */
bool seat_lend(pthread_mutex_t *lock);

#endif
