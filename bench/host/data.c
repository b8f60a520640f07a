/* Sizes, contents and comparison of buffers. */
#include "data.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

int buffer_count(const Workload *workload) {
    int count = 0;
    while (count < MAX_BUFFERS && workload->buffers[count].count)
        count++;
    return count;
}

int size_count(const Workload *workload) {
    int count = 0;
    while (count < MAX_SIZES && workload->sizes[count])
        count++;
    return count;
}

size_t buffer_size(const Buffer *buffer) {
    static const size_t element_sizes[] = {[U8] = 1, [I32] = 4, [F16] = 2, [F32] = 4, [F64] = 8};
    return buffer->count * element_sizes[buffer->type];
}

int grid_size(const Workload *workload, int axis) {
    return (workload->threads[axis] + workload->block[axis] - 1) / workload->block[axis];
}

static double get_element(ElementType type, const void *data, int i) {
    switch (type) {
    case U8: return ((const uint8_t *)data)[i];
    case I32: return ((const int32_t *)data)[i];
    case F16: return (double)((const Half *)data)[i];
    case F32: return ((const float *)data)[i];
    default: return ((const double *)data)[i];
    }
}

static void set_element(ElementType type, void *data, int i, double value) {
    switch (type) {
    case U8: ((uint8_t *)data)[i] = (uint8_t)value; break;
    case I32: ((int32_t *)data)[i] = (int32_t)value; break;
    case F16: ((Half *)data)[i] = (Half)value; break;
    case F32: ((float *)data)[i] = (float)value; break;
    case F64: ((double *)data)[i] = value; break;
    }
}

void fill_buffer(const Buffer *buffer, void *data, unsigned seed) {
    if (buffer->role == OUTPUT) {
        memset(data, 0xff, buffer_size(buffer));
        return;
    }
    uint64_t state = seed;
    for (int i = 0; i < buffer->count; i++) {
        /* A linear congruential generator, of which only the high bits are good. */
        state = state * 6364136223846793005u + 1442695040888963407u;
        double fraction = (uint32_t)(state >> 32) * 0x1p-32;
        set_element(buffer->type, data, i, buffer->low + fraction * (buffer->high - buffer->low));
    }
}

void check_buffer(const Workload *workload, int index, const void *actual, const void *expected) {
    const Buffer *buffer = &workload->buffers[index];
    double mean = 0;
    for (int i = 0; i < buffer->count; i++)
        mean += fabs(get_element(buffer->type, expected, i));
    mean /= buffer->count;

    int wrong = 0, first = 0;
    for (int i = 0; i < buffer->count; i++) {
        double reference = get_element(buffer->type, expected, i);
        double error = fabs(get_element(buffer->type, actual, i) - reference);
        /* Written so that a NaN on either side is wrong. */
        if (!(error <= workload->tolerance * (fabs(reference) + mean)) && wrong++ == 0)
            first = i;
    }
    if (wrong > workload->outliers * buffer->count)
        fail("%d of the %d elements of buffer %d are wrong: element %d is %.17g, and should be %.17g", wrong,
             buffer->count, index, first, get_element(buffer->type, actual, first),
             get_element(buffer->type, expected, first));
}
