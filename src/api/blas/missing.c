/* The exports that we have not built. */
#include "api/blas/blas.h"

#define MISSING(name) DECLINE_WITH(CUBLAS_STATUS_NOT_SUPPORTED, name)
#include "api/blas/missing.def"
