/* The instance of KissFFT's template, for C. */
extern "C" {
#include "api/fft/kiss.h"
}

#include <kissfft.hh>

struct Kiss : kissfft<double> {
    using kissfft::kissfft;
};

template <class... Arguments> static Kiss *create(const Arguments &...arguments) {
    try {
        return new Kiss(arguments...);
    } catch (const std::exception &) {
        return nullptr;
    }
}

Kiss *kiss_create(size_t length) {
    return create(length, false);
}

Kiss *kiss_copy(const Kiss *kiss) {
    return create(*kiss);
}

void kiss_destroy(Kiss *kiss) {
    delete kiss;
}

Complex *kiss_roots(Kiss *kiss) {
    return reinterpret_cast<Complex *>(kiss->_twiddles.data());
}

void kiss_forward(const Kiss *kiss, const Complex *from, Complex *to) {
    kiss->transform(reinterpret_cast<const Kiss::cpx_t *>(from), reinterpret_cast<Kiss::cpx_t *>(to));
}
