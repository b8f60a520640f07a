/* The threads that compile kernels. Private to src/device. */
#ifndef DRYWARP_DEVICE_COMPILERS_H
#define DRYWARP_DEVICE_COMPILERS_H

typedef enum {
    COMPILE_FOR_LAUNCH,    /* which waits for it; the caller waits too while many others are pending */
    COMPILE_IN_BACKGROUND, /* nothing waits for it */
} CompileUrgency;

/* Has the task done, and then lets the scheduler look at the work that it has held back. Call it without the
 * scheduler's lock. */
void compilers_run(void (*function)(void *argument), void *argument, CompileUrgency urgency);
/* For each thread that launches kernels: its end, or its call of exit(), waits for all tasks. */
void compilers_join_at_exit(void);
/* Waits for all tasks. Later ones are done by their callers. */
void compilers_stop(void);

#endif
