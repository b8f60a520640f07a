// The yardstick is the bandwidth of a copy within the device.
#include "../copy.cuh"
