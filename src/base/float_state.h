/* Compiling and running kernels may happen on the program's own thread. They must neither see the
 * program's rounding mode and traps, nor leave flags behind. */
#ifndef DRYWARP_BASE_FLOAT_STATE_H
#define DRYWARP_BASE_FLOAT_STATE_H

#include <fenv.h>

/* Switches to the default state, and returns the old one for fesetenv. */
static inline fenv_t float_state_reset(void) {
    fenv_t old;
    fegetenv(&old);
    fesetenv(FE_DFL_ENV);
    return old;
}

#endif
