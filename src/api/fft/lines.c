/* Brings every kind of line to KissFFT's forward complex transform, at a length that it is fast for. */
#include "api/fft/lines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* KissFFT's time for each point grows with the sum of the prime factors above 5. At this sum, it equals that
 * of a convolution. */
enum { ROUGHNESS_LIMIT = 40 };

struct Line {
    size_t length;
    bool is_real;
    size_t points; /* of the complex transform; the numbers of an even real line pair up */
    Complex *pair_factors;
    Kiss *kiss;
    bool kiss_keeps_scratch;
    /* Bluestein's convolution, if `padded` is not 0: */
    size_t padded;
    Complex *chirp, *filter;
};

static Complex conjugate(Complex value) {
    return (Complex){value.real, -value.imaginary};
}

/* The symmetries of the circle hold exactly, so what cancels on a GPU does so here. */
Complex root_of_unity(uint64_t power, uint64_t order) {
    uint64_t quarters = power % order * 4, rest = quarters % order;
    double angle = M_PI_2 * smaller(rest, order - rest) / order;
    double cosine = cos(angle), sine = 2 * rest == order ? cosine : sin(angle);
    Complex root = 2 * rest > order ? (Complex){sine, -cosine} : (Complex){cosine, -sine};
    for (uint64_t turn = 0; turn < quarters / order; turn++)
        root = (Complex){root.imaginary, -root.real};
    return root;
}

/* ---- Tables ---- */

/* The sum of the prime factors above 5, or some number above the limit. */
static size_t roughness(size_t length) {
    size_t sum = 0;
    for (size_t factor = 2; factor <= ROUGHNESS_LIMIT; factor++)
        for (; length % factor == 0; length /= factor)
            sum += factor > 5 ? factor : 0;
    return length > 1 ? sum + length : sum;
}

static size_t smooth_length_from(size_t least) {
    size_t best = SIZE_MAX;
    for (size_t fives = 1; fives < 2 * least; fives *= 5)
        for (size_t threes = fives; threes < 2 * least; threes *= 3) {
            size_t length = threes;
            while (length < least)
                length *= 2;
            best = smaller(best, length);
        }
    return best;
}

/* With KissFFT's own roots, a zero of the spectrum would come out as 1e-16, and print with a minus sign. */
static Kiss *create_kiss(size_t length) {
    Kiss *kiss = kiss_create(length);
    for (size_t index = 0; kiss && index < length; index++)
        kiss_roots(kiss)[index] = root_of_unity(index, length);
    return kiss;
}

static bool prepare_convolution(Line *line) {
    size_t points = line->points, padded = line->padded;
    Complex *response = calloc(padded, sizeof(Complex));
    line->chirp = calloc(points, sizeof(Complex));
    line->filter = calloc(padded, sizeof(Complex));
    bool has_memory = response && line->chirp && line->filter;
    for (size_t index = 0, square = 0; has_memory && index < points; index++) {
        Complex chirp = line->chirp[index] = root_of_unity(square, 2 * points);
        response[index] = response[(padded - index) % padded] =
            (Complex){chirp.real / padded, -chirp.imaginary / padded};
        square = (square + 2 * index + 1) % (2 * points);
    }
    if (has_memory)
        kiss_forward(line->kiss, response, line->filter);
    free(response);
    return has_memory;
}

static bool prepare_pairs(Line *line) {
    size_t count = line->points / 2 + 1;
    line->pair_factors = calloc(count, sizeof(Complex));
    for (size_t index = 0; line->pair_factors && index < count; index++)
        line->pair_factors[index] = root_of_unity(4 * index + line->length, 4 * line->length);
    return line->pair_factors;
}

Line *line_create(size_t length, bool is_real) {
    Line *line = heap_allocate(sizeof *line);
    *line = (Line){length, is_real, is_real && length % 2 == 0 ? length / 2 : length};
    size_t sum = roughness(line->points);
    if (sum > ROUGHNESS_LIMIT)
        line->padded = smooth_length_from(2 * line->points - 1);
    else
        line->kiss_keeps_scratch = sum || line->points == 1;
    line->kiss = create_kiss(larger(line->points, line->padded));
    if (line->kiss && (!line->padded || prepare_convolution(line)) &&
        (line->points == length || prepare_pairs(line)))
        return line;
    line_destroy(line);
    return NULL;
}

void line_destroy(Line *line) {
    if (!line)
        return;
    kiss_destroy(line->kiss);
    free(line->pair_factors);
    free(line->chirp);
    free(line->filter);
    free(line);
}

bool bench_open(Bench *bench, const Line *line) {
    *bench = (Bench){line, line->kiss_keeps_scratch ? kiss_copy(line->kiss) : NULL,
                     line->padded ? malloc(2 * line->padded * sizeof(Complex)) : NULL};
    return (bench->own_kiss || !line->kiss_keeps_scratch) && (bench->spare || !line->padded);
}

void bench_close(Bench *bench) {
    kiss_destroy(bench->own_kiss);
    free(bench->spare);
}

/* ---- Complex lines ---- */

static void convolve(const Bench *bench, const Complex *from, Complex *to) {
    const Line *line = bench->line;
    Complex *signal = bench->spare, *spectrum = signal + line->padded;
    for (size_t index = 0; index < line->points; index++)
        signal[index] = complex_product(from[index], line->chirp[index]);
    memset(signal + line->points, 0, (line->padded - line->points) * sizeof(Complex));
    kiss_forward(line->kiss, signal, spectrum);
    for (size_t index = 0; index < line->padded; index++)
        spectrum[index] = conjugate(complex_product(spectrum[index], line->filter[index]));
    kiss_forward(line->kiss, spectrum, signal);
    for (size_t index = 0; index < line->points; index++)
        to[index] = complex_product(conjugate(signal[index]), line->chirp[index]);
}

/* The inverse transform is the forward one, read backwards. */
static void transform_points(const Bench *bench, bool is_inverse, const Complex *from, Complex *to) {
    const Line *line = bench->line;
    if (line->padded)
        convolve(bench, from, to);
    else
        kiss_forward(bench->own_kiss ? bench->own_kiss : line->kiss, from, to);
    for (size_t low = 1, high = line->points - 1; is_inverse && low < high; low++, high--) {
        Complex kept = to[low];
        to[low] = to[high];
        to[high] = kept;
    }
}

/* ---- Real lines ---- */

/* Turns the spectrum of a real line's pairs into that of the line, or back. Both have `points + 1` numbers.
 */
static void exchange_spectra(const Line *line, bool is_inverse, Complex *spectrum) {
    double scale = is_inverse ? 1 : 0.5;
    for (size_t low = 0, high = line->points; low <= high; low++, high--) {
        Complex first = spectrum[low], second = conjugate(spectrum[high]), factor = line->pair_factors[low];
        Complex even = {first.real + second.real, first.imaginary + second.imaginary};
        Complex odd = complex_product((Complex){first.real - second.real, first.imaginary - second.imaginary},
                                      is_inverse ? conjugate(factor) : factor);
        spectrum[low] = (Complex){scale * (even.real + odd.real), scale * (even.imaginary + odd.imaginary)};
        spectrum[high] = (Complex){scale * (even.real - odd.real), scale * (odd.imaginary - even.imaginary)};
    }
}

static void real_to_spectrum(const Bench *bench, Complex *from, Complex *to) {
    const Line *line = bench->line;
    for (size_t index = line->length; !line->pair_factors && index-- > 0;)
        from[index] = (Complex){((double *)from)[index], 0};
    transform_points(bench, false, from, to);
    if (line->pair_factors) {
        to[line->points] = to[0];
        exchange_spectra(line, false, to);
    }
    to[0].imaginary = 0;
}

static void spectrum_to_real(const Bench *bench, Complex *from, Complex *to) {
    const Line *line = bench->line;
    from[0].imaginary = 0;
    if (line->pair_factors) {
        from[line->points].imaginary = 0;
        exchange_spectra(line, true, from);
    } else {
        for (size_t index = line->length / 2 + 1; index < line->length; index++)
            from[index] = conjugate(from[line->length - index]);
    }
    transform_points(bench, true, from, to);
    for (size_t index = 0; !line->pair_factors && index < line->length; index++)
        ((double *)to)[index] = to[index].real;
}

void bench_transform(const Bench *bench, bool is_inverse, Complex *from, Complex *to) {
    if (!bench->line->is_real)
        transform_points(bench, is_inverse, from, to);
    else if (is_inverse)
        spectrum_to_real(bench, from, to);
    else
        real_to_spectrum(bench, from, to);
}
