// The statuses and results of a communicator with one rank, which is all that one card can show.
// test: flags -lnccl
#include "shared/showing.cuh"

static ncclComm_t comm;
static cudaStream_t stream;

static void queries() {
    int number = -1;
    ncclResult_t result = ncclInternalError;
    SHOW(ncclCommCount(comm, &number));
    SHOW(number);
    SHOW(ncclCommUserRank(comm, &number));
    SHOW(number);
    SHOW(ncclCommCuDevice(comm, &number));
    SHOW(number);
    SHOW(ncclCommGetAsyncError(comm, &result));
    SHOW(result);
    SHOW(ncclCommCount(comm, nullptr));
    SHOW(ncclCommUserRank(comm, nullptr));
    SHOW(ncclCommCuDevice(comm, nullptr));
    SHOW(ncclCommGetAsyncError(comm, nullptr));
    void *memory = nullptr, *handle = nullptr;
    SHOW(ncclMemAlloc(&memory, 4096));
    SHOW(cudaMemset(memory, 0, 4096));
    CHECK(cudaDeviceSynchronize()); // ncclMemFree does not wait
    SHOW(ncclCommRegister(comm, memory, 4096, &handle));
    SHOW(ncclCommDeregister(comm, handle));
    SHOW(ncclCommDeregister(comm, nullptr));
    SHOW(ncclCommRegister(nullptr, memory, 4096, &handle));
    SHOW(ncclMemFree(memory));
    SHOW(ncclMemFree(nullptr));
    SHOW(ncclMemAlloc(nullptr, 4));
    SHOW(ncclMemAlloc(&memory, 1ull << 42));
}

static void wrong_arguments(int *in, int *out) {
    SHOW(ncclAllReduce(in, out, 4, ncclNumTypes, ncclSum, comm, stream));
    SHOW(ncclAllReduce(in, out, 4, ncclInt, ncclNumOps, comm, stream));
    SHOW(ncclAllReduce(in, out, 0, ncclInt, ncclNumOps, comm, stream));
    SHOW(ncclAllReduce(nullptr, nullptr, 0, ncclInt, ncclSum, comm, stream));
    SHOW(ncclBroadcast(in, out, 4, ncclInt, 1, comm, stream));
    SHOW(ncclReduce(in, out, 4, ncclInt, ncclSum, -1, comm, stream));
    SHOW(ncclGather(in, out, 4, ncclInt, 1, comm, stream));
    SHOW(ncclSend(in, 4, ncclInt, 1, comm, stream));
    SHOW(ncclRecv(out, 4, ncclInt, -1, comm, stream));
    SHOW(ncclGroupStart());
    SHOW(ncclBroadcast(in, out, 4, ncclInt, 1, comm, stream));
    SHOW(ncclGroupEnd());
    ncclRedOp_t op;
    int three = 3;
    SHOW(ncclRedOpCreatePreMulSum(&op, &three, ncclInt, ncclScalarHostImmediate, nullptr));
    SHOW(ncclRedOpCreatePreMulSum(&op, &three, ncclInt, ncclScalarHostImmediate, comm));
    SHOW(ncclAllReduce(in, out, 4, ncclFloat, op, comm, stream));
    SHOW(ncclRedOpDestroy(op, nullptr));
    SHOW(ncclRedOpDestroy(op, comm));
    SHOW(ncclRedOpDestroy(op, comm));
    SHOW(ncclRedOpDestroy(ncclSum, comm));
    SHOW(ncclAllReduce(in, out, 4, ncclInt, op, comm, stream));
    SHOW(ncclAllReduce(in, out, 4, ncclInt, ncclSum, comm, stream));
    CHECK(cudaStreamSynchronize(stream));
}

#define RESULT(...) (SHOW(__VA_ARGS__), out.report("  gives"))

static void results(Buffer<int> &in, Buffer<int> &out) {
    RESULT(ncclAllReduce(in, out, 5, ncclInt, ncclAvg, comm, stream));
    RESULT(ncclReduce(in, out, 3, ncclHalf, ncclProd, 0, comm, stream));
    RESULT(ncclBroadcast(in, out, 7, ncclChar, 0, comm, stream));
    RESULT(ncclBcast(out, 7, ncclChar, 0, comm, stream));
    RESULT(ncclAllGather(in, out, 2, ncclDouble, comm, stream));
    RESULT(ncclReduceScatter(in, out, 2, ncclUint64, ncclMin, comm, stream));
    RESULT(ncclAlltoAll(in, out, 3, ncclFloat, comm, stream));
    RESULT(ncclGather(in, out, 3, ncclBfloat16, 0, comm, stream));
    RESULT(ncclScatter(in, out, 3, ncclFloat8e4m3, 0, comm, stream));
    ncclGroupStart();
    ncclRecv(out, 2, ncclInt, 0, comm, stream);
    ncclSend(in + 1, 2, ncclInt, 0, comm, stream);
    ncclSend(in, 1, ncclInt, 0, comm, stream);
    ncclRecv(out + 4, 1, ncclInt, 0, comm, stream);
    RESULT(ncclGroupEnd());
}

// Products of random bits show each type's rounding, overflow and NaNs.
static void factors(Buffer<int> &in, Buffer<int> &out, size_t bytes) {
    const size_t sizes[] = {1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1};
    const uint64_t scalars[] = {0xfd,   7,          0xfffffffb,         9,      11,   13,
                                0x4155, 0x3e99999a, 0x4005555555555555, 0x3eab, 0x43, 0x41};
    Buffer<uint64_t> on_device(ncclNumTypes);
    on_device.upload(scalars);
    for (int type = 0; type < ncclNumTypes; type++) {
        ncclRedOp_t op;
        uint64_t scalar = scalars[type];
        ncclRedOpCreatePreMulSum(&op, type % 2 ? on_device + type : &scalar, (ncclDataType_t)type,
                                 type % 2 ? ncclScalarDevice : ncclScalarHostImmediate, comm);
        scalar = 0;
        printf("type %d: %d\n", type,
               ncclAllReduce(in, out, bytes / sizes[type], (ncclDataType_t)type, op, comm, stream));
        ncclRedOpDestroy(op, comm);
        out.report("  gives");
    }
}

static void splits() {
    ncclComm_t part = comm;
    int count = 0;
    SHOW(ncclCommSplit(comm, NCCL_SPLIT_NOCOLOR, 0, &part, nullptr));
    SHOW(part == nullptr);
    SHOW(ncclCommSplit(comm, 5, 9, &part, nullptr));
    SHOW(ncclCommCount(part, &count));
    SHOW(count);
    SHOW(ncclCommAbort(part));
}

static void creation() {
    ncclComm_t comms[2];
    ncclUniqueId id = new_id();
    ncclGroupStart();
    SHOW(ncclCommInitRank(&comms[0], 2, id, 0));
    SHOW(ncclCommInitRank(&comms[1], 2, id, 1));
    SHOW(ncclGroupEnd());
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    SHOW(ncclCommInitRankConfig(comms, 1, new_id(), 0, &config));
    ncclResult_t result = ncclInProgress;
    while (result == ncclInProgress)
        ncclCommGetAsyncError(comms[0], &result);
    SHOW(result);
    SHOW(ncclCommAbort(comms[0]));
}

int main() {
    constexpr size_t WORDS = 4096;
    CHECK(cudaStreamCreate(&stream));
    Buffer<int> in(WORDS), out(WORDS);
    in.scramble();
    SHOW(ncclCommInitRank(&comm, 1, new_id(), 0));
    queries();
    results(in, out);
    factors(in, out, WORDS * 4);
    wrong_arguments(in, out);
    splits();
    creation();
    SHOW(ncclSend(in, 4, ncclInt, 0, comm, stream));
    SHOW(ncclRecv(out, 0, ncclInt, 0, comm, stream));
    SHOW(ncclCommFinalize(comm));
    SHOW(ncclCommFinalize(comm));
    SHOW(ncclCommDestroy(comm));
}
