// `ranks CASE LAYOUT` makes each device of each process a rank, and runs a case. Right results print nothing.
// The layout `threads` gives each device a thread, `mpi` also uses MPI, and `fork` starts a process without
// mpirun.
#include "../machines/expect.h"
#include "reference.h"

#include <dlfcn.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <utility>
#include <vector>

constexpr size_t ROOM = 8 << 20;
constexpr int GUARD = 0x5a;

struct Rank {
    int index, device;
    ncclComm_t comm, other;
    cudaStream_t stream, second;
    char *in, *out;
};

static int rank_count;
static thread_local std::vector<Rank> mine;

template <class Body> static void each(Body body) {
    for (Rank &rank : mine) {
        OK(cudaSetDevice(rank.device));
        body(rank);
    }
}

template <class Body> static void grouped(Body body) {
    OK(ncclGroupStart());
    each(body);
    OK(ncclGroupEnd());
}

static void upload(const Rank &rank, char *buffer, int type, size_t count, int source) {
    size_t size = formats[type].bits / 8;
    std::vector<char> bytes(count * size);
    for (size_t index = 0; index < count; index++) {
        uint64_t bits = input_of(type, source, index);
        memcpy(&bytes[index * size], &bits, size);
    }
    OK(cudaMemcpyAsync(buffer, bytes.data(), bytes.size(), cudaMemcpyHostToDevice, rank.stream));
}

template <class Wanted>
static void compare(const Rank &rank, const char *buffer, int type, size_t count, Wanted wanted) {
    size_t size = formats[type].bits / 8;
    std::vector<char> bytes(count * size);
    OK(cudaMemcpyAsync(bytes.data(), buffer, bytes.size(), cudaMemcpyDeviceToHost, rank.stream));
    OK(cudaStreamSynchronize(rank.stream));
    for (size_t index = 0; index < count; index++) {
        uint64_t bits = 0;
        memcpy(&bits, &bytes[index * size], size);
        EXPECT(wanted(index), bits);
    }
}

static void expect_input_of(const Rank &rank, const char *buffer, size_t count, int source) {
    compare(rank, buffer, ncclInt, count, [&](size_t index) { return input_of(ncclInt, source, index); });
}

// ---- Collectives ----

enum Kind {
    ALL_REDUCE,
    REDUCE,
    REDUCE_SCATTER,
    BROADCAST,
    ALL_GATHER,
    ALL_TO_ALL,
    GATHER,
    SCATTER,
    KIND_COUNT
};

struct Collective {
    int kind;
    size_t count;
    int type = ncclInt, op = ncclSum, root = 0;
    bool is_in_place = false;

    size_t input_slices() const {
        return kind == REDUCE_SCATTER || kind == ALL_TO_ALL || kind == SCATTER ? rank_count : 1;
    }
    size_t output_slices() const {
        return kind == ALL_GATHER || kind == ALL_TO_ALL || kind == GATHER ? rank_count : 1;
    }
    size_t bytes() const {
        return count * formats[type].bits / 8;
    }
    char *input(const Rank &rank) const {
        return is_in_place ? rank.out + (input_slices() < output_slices()) * rank.index * bytes() : rank.in;
    }
    char *output(const Rank &rank) const {
        return rank.out + (is_in_place && input_slices() > output_slices()) * rank.index * bytes();
    }

    ncclResult_t call(const Rank &rank, ncclRedOp_t how) const {
        char *in = input(rank), *out = output(rank);
        auto what = (ncclDataType_t)type;
        switch (kind) {
        case ALL_REDUCE: return ncclAllReduce(in, out, count, what, how, rank.comm, rank.stream);
        case REDUCE:
            return ncclReduce(in, rank.index == root ? out : nullptr, count, what, how, root, rank.comm,
                              rank.stream);
        case REDUCE_SCATTER: return ncclReduceScatter(in, out, count, what, how, rank.comm, rank.stream);
        case BROADCAST:
            return is_in_place ? ncclBcast(out, count, what, root, rank.comm, rank.stream)
                               : ncclBroadcast(rank.index == root ? in : nullptr, out, count, what, root,
                                               rank.comm, rank.stream);
        case ALL_GATHER: return ncclAllGather(in, out, count, what, rank.comm, rank.stream);
        case ALL_TO_ALL: return ncclAlltoAll(in, out, count, what, rank.comm, rank.stream);
        case GATHER: return ncclGather(in, out, count, what, root, rank.comm, rank.stream);
        default: return ncclScatter(in, out, count, what, root, rank.comm, rank.stream);
        }
    }

    uint64_t wanted(int rank, size_t index) const {
        size_t from = index % count + (input_slices() > 1) * rank * count;
        if (kind <= REDUCE_SCATTER)
            return reduction_of(type, op, rank_count, from);
        return input_of(type, kind == BROADCAST || kind == SCATTER ? root : (int)(index / count), from);
    }

    void run() const {
        size_t end = bytes() * rank_count;
        each([&](Rank &rank) {
            OK(cudaMemsetAsync(rank.out, GUARD, end + 8, rank.stream));
            upload(rank, input(rank), type, count * input_slices(), rank.index);
        });
        grouped([&](Rank &rank) {
            auto how = (ncclRedOp_t)op;
            uint64_t factor = factor_of(type, rank.index);
            if (op == ncclNumOps)
                OK(ncclRedOpCreatePreMulSum(&how, &factor, (ncclDataType_t)type, ncclScalarHostImmediate,
                                            rank.comm));
            OK(call(rank, how));
            if (op == ncclNumOps)
                OK(ncclRedOpDestroy(how, rank.comm));
        });
        each([&](Rank &rank) {
            size_t length =
                (kind == REDUCE || kind == GATHER) && rank.index != root ? 0 : count * output_slices();
            compare(rank, output(rank), type, length,
                    [&](size_t index) { return wanted(rank.index, index); });
            compare(rank, rank.out + (is_in_place ? end : length * formats[type].bits / 8), ncclChar, 8,
                    [](size_t) { return GUARD; });
        });
    }
};

static void collectives() {
    for (int kind = 0; kind < KIND_COUNT; kind++)
        for (bool is_in_place : {false, true})
            for (size_t count : {0, 1, 13})
                Collective{kind, count, ncclInt, ncclSum, (int)(count + kind) % rank_count, is_in_place}
                    .run();
}

// Each takes several steps, of which the last is short.
static void large() {
    for (int kind = 0; kind < KIND_COUNT; kind++)
        Collective{kind, kind ? 33001u : 33001u * rank_count + 1, ncclUint64, ncclSum, 1, kind % 2 == 0}
            .run();
}

static void types() {
    for (int type = 0; type < ncclNumTypes; type++)
        for (int op = 0; op <= ncclNumOps; op++)
            Collective{op % 3, 67, type, op}.run();
}

// ---- Groups, streams and graphs ----

static int neighbour(const Rank &rank, int distance) {
    return (rank.index + rank_count + distance) % rank_count;
}

// Each rank sends first, which only a group allows. Two messages to one peer keep their order.
static void pass_on(Rank &rank, size_t count) {
    OK(ncclGroupStart());
    OK(ncclSend(rank.in, count - 1, ncclInt, neighbour(rank, 1), rank.comm, rank.stream));
    OK(ncclSend(rank.in + 4 * (count - 1), 1, ncclInt, neighbour(rank, 1), rank.comm, rank.stream));
    OK(ncclGroupEnd());
    OK(ncclRecv(rank.out, count - 1, ncclInt, neighbour(rank, -1), rank.comm, rank.stream));
    OK(ncclRecv(rank.out + 4 * (count - 1), 1, ncclInt, neighbour(rank, -1), rank.comm, rank.stream));
}

static void messages() {
    constexpr size_t COUNT = 70000;
    each([](Rank &rank) { upload(rank, rank.in, ncclInt, COUNT, rank.index); });
    grouped([](Rank &rank) { pass_on(rank, COUNT); });
    each([](Rank &rank) { expect_input_of(rank, rank.out, COUNT, neighbour(rank, -1)); });
    each([](Rank &rank) {
        if (rank.index == 1)
            OK(ncclSend(rank.in, 5, ncclInt, 0, rank.comm, rank.stream));
        if (rank.index == 0)
            OK(ncclRecv(rank.out, 5, ncclInt, 1, rank.comm, rank.stream));
    });
    each([](Rank &rank) { expect_input_of(rank, rank.out, 5, rank.index ? rank.index - 1 : 1); });
}

static void splits() {
    grouped([](Rank &rank) { OK(ncclCommSplit(rank.comm, 0, -rank.index, &rank.other, nullptr)); });
    each([](Rank &rank) { upload(rank, rank.in, ncclInt, 9, rank.index); });
    // The ranks name the two communicators in different orders.
    grouped([](Rank &rank) {
        for (int turn : {rank.index, rank.index + 1})
            OK(ncclBroadcast(rank.in, rank.out + turn % 2 * 64, 9, ncclInt, 0,
                             turn % 2 ? rank.other : rank.comm, rank.stream));
    });
    each([](Rank &rank) {
        expect_input_of(rank, rank.out, 9, 0);
        expect_input_of(rank, rank.out + 64, 9, rank_count - 1);
        OK(ncclCommDestroy(rank.other));
    });
    grouped([](Rank &rank) {
        OK(ncclCommSplit(rank.comm, rank.index ? rank.index % 2 : NCCL_SPLIT_NOCOLOR, 0, &rank.other,
                         nullptr));
    });
    grouped([](Rank &rank) {
        EXPECT(rank.index == 0, rank.other == nullptr);
        if (rank.other)
            OK(ncclBroadcast(rank.in, rank.out, 9, ncclInt, 0, rank.other, rank.stream));
    });
    each([](Rank &rank) {
        expect_input_of(rank, rank.out, 9, rank.index ? 2 - rank.index % 2 : 0);
        OK(ncclCommDestroy(rank.other));
    });
}

// A communicator's calls keep their order across streams, though one rank's first stream is late.
static void streams() {
    each([](Rank &rank) {
        upload(rank, rank.in, ncclInt, 9, rank.index);
        OK(cudaStreamSynchronize(rank.stream));
        if (rank.index == 1)
            OK(cudaLaunchHostFunc(rank.second, [](void *) { usleep(20000); }, nullptr));
    });
    grouped([](Rank &rank) { OK(ncclBroadcast(rank.in, rank.out, 9, ncclInt, 1, rank.comm, rank.second)); });
    grouped(
        [](Rank &rank) { OK(ncclBroadcast(rank.in, rank.out + 64, 9, ncclInt, 0, rank.comm, rank.stream)); });
    each([](Rank &rank) { expect_input_of(rank, rank.out, 9, 1); });
    grouped([](Rank &rank) {
        OK(ncclSend(rank.in, 9, ncclInt, neighbour(rank, 1), rank.comm, rank.second));
        OK(ncclRecv(rank.out, 9, ncclInt, neighbour(rank, -1), rank.comm, rank.stream));
    });
    each([](Rank &rank) { expect_input_of(rank, rank.out, 9, neighbour(rank, -1)); });
}

// Each launch moves the inputs one rank on. Other calls come between the launches.
static void graphs() {
    std::vector<cudaGraph_t> captured(rank_count);
    std::vector<cudaGraphExec_t> execs(rank_count);
    each([](Rank &rank) {
        upload(rank, rank.in, ncclInt, 9, rank.index);
        OK(cudaStreamBeginCapture(rank.stream, cudaStreamCaptureModeThreadLocal));
    });
    grouped([](Rank &rank) { pass_on(rank, 9); });
    grouped([](Rank &rank) {
        OK(ncclAllReduce(rank.out, rank.out + 64, 9, ncclInt, ncclMax, rank.comm, rank.stream));
    });
    each([&](Rank &rank) {
        OK(cudaMemcpyAsync(rank.in, rank.out, 36, cudaMemcpyDeviceToDevice, rank.stream));
        OK(cudaStreamEndCapture(rank.stream, &captured[rank.index]));
    });
    each([&](Rank &rank) {
        OK(cudaGraphInstantiate(&execs[rank.index], captured[rank.index], 0));
        OK(cudaGraphDestroy(captured[rank.index]));
    });
    for (int launch = 1; launch <= 2; launch++) {
        each([&](Rank &rank) { OK(cudaGraphLaunch(execs[rank.index], rank.stream)); });
        grouped(
            [](Rank &rank) { OK(ncclBroadcast(rank.in, rank.out, 9, ncclInt, 0, rank.comm, rank.stream)); });
        each([&](Rank &rank) {
            expect_input_of(rank, rank.in, 9, neighbour(rank, -launch));
            expect_input_of(rank, rank.out, 9, rank_count - launch);
            compare(rank, rank.out + 64, ncclInt, 9,
                    [](size_t index) { return reduction_of(ncclInt, ncclMax, rank_count, index); });
        });
    }
    each([&](Rank &rank) { OK(cudaGraphExecDestroy(execs[rank.index])); });
}

// ---- Faults: the last rank differs ----

static void misbehave(const char *name, Rank &rank, Collective call) {
    auto is = [&](const char *word) { return strcmp(name, word) == 0; };
    call.kind = is("kind") ? ALL_GATHER : call.kind;
    call.count += is("count");
    call.type = is("type") ? ncclFloat : call.type;
    call.op = is("op") ? ncclMax : call.op;
    call.root += is("root");
    rank.in += is("faults") * (ROOM << 10);
    if (is("dies"))
        raise(SIGKILL);
    else if (is("ends"))
        exit(0);
    else if (is("destroys") || is("aborts"))
        OK((is("aborts") ? ncclCommAbort : ncclCommDestroy)(std::exchange(rank.comm, nullptr)));
    else if (is("receives"))
        OK(ncclRecv(rank.out, 8, ncclInt, 0, rank.comm, rank.stream));
    else
        OK(call.call(rank, (ncclRedOp_t)call.op));
}

static void fault(const char *name) {
    int last = rank_count - 1;
    grouped([&](Rank &rank) {
        if (strcmp(name, "sends") == 0)
            OK(ncclSend(rank.in, 8, ncclInt, neighbour(rank, 1), rank.comm, rank.stream));
        else if (rank.index == last)
            misbehave(name, rank, {REDUCE, 8});
        else
            OK(Collective{REDUCE, 8}.call(rank, ncclSum));
    });
    bool survives = false;
    each([&](Rank &rank) {
        cudaError_t error = cudaStreamSynchronize(rank.stream);
        ncclResult_t result = ncclSuccess;
        if (rank.comm)
            OK(ncclCommGetAsyncError(rank.comm, &result));
        if (rank.index == last)
            return;
        EXPECT(result, ncclBcast(rank.in, 1, ncclInt, 0, rank.comm, rank.stream));
        printf("%d %s\n", result, cudaGetErrorName(error));
        survives = !error;
    });
    if (!survives)
        return;
    if (mine.back().index == last)
        mine.pop_back();
    grouped([&](Rank &rank) {
        OK(ncclCommShrink(rank.comm, &last, 1, &rank.other, nullptr, NCCL_SHRINK_ABORT));
    });
    each([](Rank &rank) { OK(ncclCommAbort(std::exchange(rank.comm, rank.other))); });
    rank_count--;
    Collective{ALL_REDUCE, 8}.run();
}

// ---- Layouts ----

static void drive(const char *name, ncclUniqueId id, int first_rank, int first_device, int count) {
    for (int i = 0; i < count; i++)
        mine.push_back({first_rank + i, first_device + i});
    OK(ncclGroupStart());
    each([&](Rank &rank) {
        OK(cudaStreamCreateWithFlags(&rank.stream, cudaStreamNonBlocking));
        OK(cudaStreamCreateWithFlags(&rank.second, cudaStreamNonBlocking));
        OK(ncclMemAlloc((void **)&rank.in, ROOM));
        OK(ncclMemAlloc((void **)&rank.out, ROOM));
        ncclCommInitRank(&rank.comm, rank_count, id, rank.index);
    });
    if (ncclResult_t result = ncclGroupEnd()) {
        printf("creation: %d\n", result);
        return;
    }
    if (strcmp(name, "all") == 0 || strcmp(name, "small") == 0)
        for (auto body : {collectives, messages, splits, streams, graphs})
            body();
    if (strcmp(name, "all") == 0)
        large(), types();
    else if (strcmp(name, "small") != 0)
        fault(name);
}

static void finish() {
    each([](Rank &rank) { OK(ncclCommDestroy(rank.comm)); });
}

static ncclUniqueId share_id(int process) {
    ncclUniqueId id;
    FILE *file = nullptr;
    if (process == 0) {
        OK(ncclGetUniqueId(&id));
        file = fopen("new-id", "w");
        EXPECT(1, fwrite(&id, sizeof id, 1, file));
        OK(fclose(file) || rename("new-id", "id"));
        return id;
    }
    while (!(file = fopen("id", "r")))
        usleep(1000);
    EXPECT(1, fread(&id, sizeof id, 1, file));
    OK(fclose(file));
    return id;
}

static int variable(const char *name, int fallback) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, nullptr, 10) : fallback;
}

int main(int, char **arguments) {
    const char *name = arguments[1], *layout = arguments[2];
    int process = variable("OMPI_COMM_WORLD_RANK", 0), process_count = variable("OMPI_COMM_WORLD_SIZE", 1);
    if (strcmp(layout, "fork") == 0)
        process = fork() == 0, process_count = 2;
    // Opened by hand, so that the test needs none of MPI's files for developers.
    void *mpi = strcmp(layout, "mpi") == 0 ? dlopen("libmpi.so.40", RTLD_NOW | RTLD_GLOBAL) : nullptr;
    if (strcmp(layout, "mpi") == 0)
        OK(((int (*)(void *, void *))dlsym(mpi, "MPI_Init"))(nullptr, nullptr));
    ncclUniqueId id = share_id(process);
    int count = 0;
    OK(cudaGetDeviceCount(&count));
    rank_count = count * process_count;
    std::vector<std::thread> threads;
    for (int device = 0; strcmp(layout, "threads") == 0 && device < count; device++)
        threads.emplace_back([=] { drive(name, id, process * count + device, device, 1), finish(); });
    if (threads.empty())
        drive(name, id, process * count, 0, count);
    for (std::thread &thread : threads)
        thread.join();
    if (mpi) {
        OK(((int (*)())dlsym(mpi, "MPI_Finalize"))());
        collectives();
    }
    finish();
    wait(nullptr);
}
