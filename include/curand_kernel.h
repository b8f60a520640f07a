/* cuRAND's device API: a generator for each thread. It needs no library. */
#ifndef CURAND_KERNEL_H_ /* programs test for this name */
#define CURAND_KERNEL_H_

#include <curand.h>
#include <drywarp/random/distributions.h>
#include <drywarp/random/states.h>

#define DRYWARP_LACKS(what) __attribute__((unavailable("drywarp does not support " what)))

typedef struct curandStateMtgp32 curandStateMtgp32_t DRYWARP_LACKS("cuRAND's MTGP32");
typedef struct curandStateScrambledSobol32 curandStateScrambledSobol32_t DRYWARP_LACKS("scrambled Sobol");
typedef struct curandStateScrambledSobol64 curandStateScrambledSobol64_t DRYWARP_LACKS("scrambled Sobol");
__device__ uint4 curand_poisson4(void *, double) DRYWARP_LACKS("curand_poisson4");
__device__ unsigned curand_discrete(void *, curandDiscreteDistribution_t) DRYWARP_LACKS("curand_discrete");
__device__ uint4 curand_discrete4(void *, curandDiscreteDistribution_t) DRYWARP_LACKS("curand_discrete4");

#undef DRYWARP_LACKS

#endif
