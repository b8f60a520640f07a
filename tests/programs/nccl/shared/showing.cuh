// What the programs about NCCL share.
#pragma once

#include "testing.cuh"
#include <nccl.h>

#define SHOW(...) printf("%s: %d\n", #__VA_ARGS__, (int)(__VA_ARGS__))

inline ncclUniqueId new_id() {
    ncclUniqueId id;
    ncclGetUniqueId(&id);
    return id;
}
