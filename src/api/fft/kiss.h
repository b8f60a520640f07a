/* KissFFT's complex transform in double precision, which distributions ship only as a C++ template.
 *
 * A transform whose length is 1, or has a prime factor above 5, keeps scratch space: threads need a copy
 * each. */
#ifndef DRYWARP_API_FFT_KISS_H
#define DRYWARP_API_FFT_KISS_H

#include <stddef.h>

typedef struct {
    double real, imaginary;
} Complex;

typedef struct Kiss Kiss;

/* These two give NULL if memory is lacking. */
Kiss *kiss_create(size_t length);
Kiss *kiss_copy(const Kiss *kiss);
void kiss_destroy(Kiss *kiss);
/* Its table of the `length` roots of unity. */
Complex *kiss_roots(Kiss *kiss);
/* The arrays must not overlap. */
void kiss_forward(const Kiss *kiss, const Complex *from, Complex *to);

#endif
