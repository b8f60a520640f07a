// NCCL's strings, and its statuses where no communicator comes about. One of these failures leaves a group
// open in NVIDIA's library, so nothing may follow them.
// test: flags -lnccl
#include "shared/showing.cuh"

int main() {
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    for (int result = 0; result <= ncclNumResults; result++)
        printf("%d: %s\n", result, ncclGetErrorString((ncclResult_t)result));
    printf("last error: '%s'\n", ncclGetLastError(nullptr));
    int number = 0, devices[] = {0, 0}, absent = 99;
    ncclComm_t comms[2];
    ncclResult_t result;
    SHOW(ncclGetVersion(&number));
    SHOW(number / 10000);
    SHOW(ncclGetVersion(nullptr));
    SHOW(ncclGetUniqueId(nullptr));
    SHOW(ncclGroupEnd());
    SHOW(ncclGroupStart());
    SHOW(ncclGroupEnd());
    SHOW(ncclCommInitRank(comms, 0, new_id(), 0));
    SHOW(ncclCommInitRank(comms, 1, new_id(), 1));
    SHOW(ncclCommInitRank(comms, 1, new_id(), -1));
    SHOW(ncclCommInitAll(nullptr, 1, nullptr));
    SHOW(ncclCommInitAll(comms, -1, nullptr));
    SHOW(ncclCommInitAll(comms, 2, nullptr));
    SHOW(ncclCommInitRank(nullptr, 1, new_id(), 0));
    SHOW(ncclCommInitAll(comms, 1, &absent));
    SHOW(ncclCommInitAll(comms, 2, devices));
    SHOW(ncclCommCount(nullptr, &number));
    SHOW(ncclCommUserRank(nullptr, &number));
    SHOW(ncclCommCuDevice(nullptr, &number));
    SHOW(ncclCommGetAsyncError(nullptr, &result));
    SHOW(ncclCommSplit(nullptr, 0, 0, comms, nullptr));
    SHOW(ncclAllReduce(nullptr, nullptr, 0, ncclInt, ncclSum, nullptr, stream));
    SHOW(ncclCommFinalize(nullptr));
    SHOW(ncclCommDestroy(nullptr));
    SHOW(ncclCommAbort(nullptr));
    ncclConfig_t blank = {}, odd = NCCL_CONFIG_INITIALIZER;
    odd.blocking = 2;
    SHOW(ncclCommInitRankConfig(comms, 1, new_id(), 0, &blank));
    SHOW(ncclCommInitRankConfig(comms, 1, new_id(), 0, &odd));
    SHOW(*ncclGetLastError(nullptr) != 0);
    SHOW(sizeof(ncclConfig_t));
}
