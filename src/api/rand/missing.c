/* The exports that we have not built. cuRAND has no status for that, so they give the one for a wrong type.
 */
#include "api/library/library.h"

#include <curand.h>

#define MISSING(name) DECLINE_WITH(CURAND_STATUS_TYPE_ERROR, name)
#include "api/rand/missing.def"
