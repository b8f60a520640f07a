// cuRAND's host API: sequences, their continuation across calls, graphs, and statuses.
// test: flags -lcurand
#include "testing.cuh"

#include <curand_kernel.h>
#include <initializer_list>

#define REQUIRE(call) require((call), __LINE__)
#define SHOW(call) printf("%s: %d\n", #call, (int)(call))

constexpr size_t CAPACITY = (1 << 24) + 100;
constexpr unsigned long long LARGE = 0xfedcba9876543211;
constexpr auto XORWOW = CURAND_RNG_PSEUDO_XORWOW, MRG = CURAND_RNG_PSEUDO_MRG32K3A,
               PHILOX = CURAND_RNG_PSEUDO_PHILOX4_32_10, TWISTER = CURAND_RNG_PSEUDO_MT19937,
               SOBOL32 = CURAND_RNG_QUASI_SOBOL32, SOBOL64 = CURAND_RNG_QUASI_SOBOL64;

static void *on_device;
static unsigned *on_host;

static void require(curandStatus_t status, int line) {
    if (!status)
        return;
    printf("line %d: status %d\n", line, status);
    exit(1);
}

static unsigned hash_of(const void *words, size_t size) {
    unsigned hash = 0;
    for (size_t i = 0; i < size / 4; i++)
        hash = hash * 0x9e3779b1u + ((const unsigned *)words)[i];
    return mix(hash);
}

// A kind is a letter: integer, long, uniform, normal or log-normal (g). Capitals are doubles.
struct Call {
    char kind;
    size_t count;

    size_t size() const {
        return strchr("iung", kind) ? 4 : 8;
    }
};

struct Generator {
    curandGenerator_t handle = nullptr;
    bool is_on_host;

    explicit Generator(curandRngType_t type, bool is_on_host = false) : is_on_host(is_on_host) {
        REQUIRE((is_on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&handle, type));
    }
    ~Generator() {
        REQUIRE(curandDestroyGenerator(handle));
    }
    operator curandGenerator_t() const {
        return handle;
    }

    // The means keep values away from 0, where an error in the last bits of a sine would be many ulps.
    curandStatus_t generate(Call call) const {
        void *output = is_on_host ? on_host : on_device;
        switch (call.kind) {
        case 'i': return curandGenerate(handle, (unsigned *)output, call.count);
        case 'l': return curandGenerateLongLong(handle, (unsigned long long *)output, call.count);
        case 'u': return curandGenerateUniform(handle, (float *)output, call.count);
        case 'U': return curandGenerateUniformDouble(handle, (double *)output, call.count);
        case 'n': return curandGenerateNormal(handle, (float *)output, call.count, 24, -2);
        case 'N': return curandGenerateNormalDouble(handle, (double *)output, call.count, 24, -2);
        case 'g': return curandGenerateLogNormal(handle, (float *)output, call.count, 0.5f, 0.125f);
        default: return curandGenerateLogNormalDouble(handle, (double *)output, call.count, 0.5, 0.125);
        }
    }

    // Exact values are hashed. Of the others, a sample is printed.
    void print(Call call) const {
        size_t size = call.size();
        if (!is_on_host)
            CHECK(cudaMemcpy(on_host, on_device, call.count * size, cudaMemcpyDeviceToHost));
        if (!strchr("nNgG", call.kind)) {
            printf(" %c%zu=%x", call.kind, call.count, hash_of(on_host, call.count * size));
            return;
        }
        printf(" %c%zu", call.kind, call.count);
        for (size_t index : {size_t{0}, call.count / 3, call.count - 1})
            size == 4 ? printf(" %08x", on_host[index])
                      : printf(" %08x%08x", on_host[2 * index + 1], on_host[2 * index]);
    }

    void run(const char *title, std::initializer_list<Call> calls) const {
        printf("~4 %s:", title);
        for (Call call : calls) {
            REQUIRE(generate(call));
            print(call);
        }
        printf("\n");
    }
};

static void pseudo_random(curandRngType_t type, curandOrdering_t ordering, bool is_on_host) {
    Generator generator(type, is_on_host);
    curandStatus_t status = curandSetGeneratorOrdering(generator, ordering);
    printf("type %d, ordering %d, on the %s: %d\n", type, ordering, is_on_host ? "host" : "device", status);
    if (status)
        return;
    generator.run("no seed",
                  {{'i', 3}, {'u', 2}, {'U', 5}, {'n', 6}, {'N', 2}, {'i', 400001}, {'U', 300002}});
    if (ordering == CURAND_ORDERING_PSEUDO_DYNAMIC && type != MRG)
        return; // docs/curand.md says where these differ
    REQUIRE(curandSetPseudoRandomGeneratorSeed(generator, LARGE));
    REQUIRE(curandSetGeneratorOffset(generator, LARGE / 7));
    generator.run("large seed and offset", {{'n', 200002}, {'u', 7}, {'G', 20002}, {'g', 10}, {'u', 270001}});
    REQUIRE(curandGenerateSeeds(generator));
    generator.run("after curandGenerateSeeds", {{'i', 5}, {'U', 6}});
    for (const char *title : {"a new seed keeps the offset", "the same seed changes nothing"}) {
        REQUIRE(curandSetPseudoRandomGeneratorSeed(generator, 5));
        generator.run(title, {{'U', 300001}});
    }
}

// The host API's default order, written with the device API.
__global__ void draw_lanes(float *values) {
    curandState state;
    curand_init(LARGE, thread_in_grid(), 0, &state);
    for (int round = 0; round < 2; round++)
        values[4096 * round + thread_in_grid()] = curand_uniform(&state);
}

static void both_apis() {
    Generator generator(XORWOW);
    REQUIRE(curandSetPseudoRandomGeneratorSeed(generator, LARGE));
    generator.run("host API", {{'u', 8192}});
    CHECK(cudaMemset(on_device, 0, 8192 * sizeof(float)));
    draw_lanes<<<16, 256>>>((float *)on_device);
    printf("device API:");
    generator.print({'u', 8192});
    printf("\n");
}

static void other_generators() {
    Generator philox(PHILOX);
    philox.run("half a draw", {{'i', 2}});
    REQUIRE(curandSetPseudoRandomGeneratorSeed(philox, 5));
    philox.run("stays used under a new seed", {{'i', 5}});

    for (curandRngType_t type : {CURAND_RNG_PSEUDO_DEFAULT, PHILOX}) {
        Generator generator(type);
        generator.run("more than a step", {{'i', 1}, {'u', CAPACITY}, {'i', 300000}});
    }
    Generator(PHILOX).run("odd normal counts", {{'n', 3}, {'N', 3}, {'g', 1}, {'G', 5}, {'i', 300000}});

    Generator twister(TWISTER);
    twister.run("MT19937", {{'i', 3}, {'U', 500}, {'n', 7}, {'G', 9}});
    REQUIRE(curandSetPseudoRandomGeneratorSeed(twister, LARGE));
    twister.run("MT19937 across blocks", {{'u', 624 * 8192 - 1}, {'i', 1}, {'N', 3}, {'i', 624 * 8192}});
    REQUIRE(curandSetPseudoRandomGeneratorSeed(twister, LARGE));
    twister.run("the same seed", {{'i', 9}});
    REQUIRE(curandSetPseudoRandomGeneratorSeed(twister, 5));
    twister.run("a new seed", {{'i', 9}});
    REQUIRE(curandSetGeneratorOrdering(twister, CURAND_ORDERING_PSEUDO_LEGACY));
    twister.run("a new ordering", {{'i', 9}});
    REQUIRE(curandGenerateSeeds(twister));
    twister.run("after curandGenerateSeeds", {{'i', 9}});

    for (curandRngType_t type : {SOBOL32, SOBOL64}) {
        char bits = type == SOBOL32 ? 'i' : 'l';
        Generator sobol(type);
        sobol.run("Sobol", {{'n', 3}, {bits, 70001}, {'u', 9}, {'U', 9}, {'N', 1001}, {'g', 5}, {'G', 5}});
        REQUIRE(curandSetQuasiRandomGeneratorDimensions(sobol, 3667));
        REQUIRE(curandSetGeneratorOffset(sobol, 0x89abcdef));
        sobol.run("many dimensions", {{bits, 3667 * 11}, {'U', 3667}});
    }
    curandDirectionVectors32_t *narrow;
    curandDirectionVectors64_t *wide;
    REQUIRE(curandGetDirectionVectors32(&narrow, CURAND_DIRECTION_VECTORS_32_JOEKUO6));
    REQUIRE(curandGetDirectionVectors64(&wide, CURAND_DIRECTION_VECTORS_64_JOEKUO6));
    printf("directions: %x %x\n", hash_of(narrow, 3667 * sizeof *narrow), hash_of(wide, 3667 * sizeof *wide));
}

// A launch goes on from the lanes' states, at the position of the captured call. Seeding cannot be captured.
static void graphs(curandRngType_t type) {
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    Generator generator(type);
    REQUIRE(curandSetStream(generator, stream));
    Call call = {'u', 1002};
    printf("graphs of type %d:", type);
    for (bool is_seeded : {false, true}) {
        cudaGraph_t graph;
        CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        printf(" status %d", generator.generate(call));
        cudaError_t error = cudaStreamEndCapture(stream, &graph);
        printf(", capture %d", error);
        cudaGetLastError();
        if (!error) {
            cudaGraphExec_t exec;
            CHECK(cudaGraphInstantiate(&exec, graph, 0));
            for (int launch = 0; launch < 3; launch++) {
                CHECK(cudaGraphLaunch(exec, stream));
                generator.print(call);
            }
            CHECK(cudaGraphExecDestroy(exec));
            CHECK(cudaGraphDestroy(graph));
        }
        // NVIDIA's library may report the failure once more.
        if (!is_seeded && curandGenerateSeeds(generator))
            REQUIRE(curandGenerateSeeds(generator));
    }
    printf("\n");
    generator.run("afterwards", {{'u', 3000}});
    CHECK(cudaStreamDestroy(stream));
}

static void statuses_of(curandRngType_t type) {
    Generator generator(type);
    printf("type %d: orderings", type);
    for (int ordering : {0, 100, 102, 104, 103, 105, 201, 101})
        printf(" %d", curandSetGeneratorOrdering(generator, (curandOrdering_t)ordering));
    printf(", seed %d", curandSetPseudoRandomGeneratorSeed(generator, 1));
    printf(", offset %d, dimensions", curandSetGeneratorOffset(generator, 1));
    for (unsigned dimensions : {0, 20001, 2})
        printf(" %d", curandSetQuasiRandomGeneratorDimensions(generator, dimensions));
    for (size_t count : {0, 1, 2}) {
        printf(", count %zu:", count);
        for (const char *kind = "iluUnNgG"; *kind; kind++)
            printf(" %d", generator.generate({*kind, count}));
    }
    printf("\n");
}

static void statuses() {
    int value = 0;
    curandGenerator_t handle;
    curandDirectionVectors32_t *vectors;
    REQUIRE(curandGetVersion(&value));
    SHOW(value / 1000);
    REQUIRE(curandGetProperty(MAJOR_VERSION, &value));
    SHOW(value);
    SHOW(curandGetProperty((libraryPropertyType)3, &value));
    SHOW(curandCreateGenerator(nullptr, XORWOW));
    SHOW(curandCreateGenerator(&handle, (curandRngType_t)1));
    SHOW(curandCreateGeneratorHost(&handle, (curandRngType_t)205));
    SHOW(curandDestroyGenerator(nullptr));
    SHOW(curandSetStream(nullptr, nullptr));
    SHOW(curandSetPseudoRandomGeneratorSeed(nullptr, 1));
    SHOW(curandSetGeneratorOffset(nullptr, 1));
    SHOW(curandSetGeneratorOrdering(nullptr, CURAND_ORDERING_PSEUDO_BEST));
    SHOW(curandSetQuasiRandomGeneratorDimensions(nullptr, 1));
    SHOW(curandGenerateSeeds(nullptr));
    SHOW(curandGenerate(nullptr, nullptr, 0));
    SHOW(curandGetDirectionVectors32(&vectors, CURAND_DIRECTION_VECTORS_64_JOEKUO6));
}

int main() {
    CHECK(cudaMalloc(&on_device, CAPACITY * 4));
    on_host = new unsigned[CAPACITY];
    for (curandRngType_t type : {XORWOW, MRG, PHILOX}) {
        for (int ordering = CURAND_ORDERING_PSEUDO_BEST; ordering <= CURAND_ORDERING_PSEUDO_DYNAMIC;
             ordering++)
            pseudo_random(type, (curandOrdering_t)ordering, false);
        pseudo_random(type, CURAND_ORDERING_PSEUDO_LEGACY, true);
        pseudo_random(type, CURAND_ORDERING_PSEUDO_DYNAMIC, true);
    }
    both_apis();
    other_generators();
    for (curandRngType_t type : {XORWOW, MRG, PHILOX, TWISTER, SOBOL32, SOBOL64}) {
        statuses_of(type);
        graphs(type);
    }
    statuses();
    CHECK(cudaFree(on_device));
}
