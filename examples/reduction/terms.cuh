// A sum of floats depends on its order, and a tolerance for that would hide a lost element. Small whole
// numbers add up exactly in any order. None of these is 0.
#pragma once

#include "../ladder.cuh"

struct Terms : Buffer<float> {
    Terms(size_t count, unsigned seed) : Buffer(count) {
        for (float &value : host)
            value = float(int(next_random(&seed) >> 29) * 2 - 7);
        upload();
    }
};
