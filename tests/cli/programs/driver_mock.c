/* Stands in for NVIDIA's driver in the tests of `drywarp compare`. Variables choose its card. */
#include <stdio.h>
#include <stdlib.h>

enum { NO_DEVICE = 100, CAPABILITY_MAJOR = 75 };

int cuInit(unsigned flags) {
    return flags || !getenv("MOCK_NAME") ? NO_DEVICE : 0;
}

int cuDeviceGetCount(int *count) {
    *count = getenv("MOCK_PAIR") ? 2 : 1;
    return 0;
}

int cuDriverGetVersion(int *version) {
    *version = 12040;
    return 0;
}

int cuDeviceGetName(char *name, int size, int device) {
    snprintf(name, size, "%s", getenv("MOCK_NAME"));
    return device;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    *value = attribute == CAPABILITY_MAJOR ? 8 : 9;
    return device;
}
