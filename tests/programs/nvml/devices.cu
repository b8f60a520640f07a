// NVML's answers about the first device, their agreement with the runtime's, and its statuses for wrong
// arguments. Not every toolkit has NVML's header or link name, so this takes our header and opens the
// library.
// test: flags -ldl
#include "../../../include/nvml.h"
#include "testing.cuh"

#include <ctype.h>
#include <dlfcn.h>

static void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);

#define NVML(name, ...) ((decltype(&name))dlsym(library, #name))(__VA_ARGS__)
#define STATUS(name, ...) printf("%s(%s): %d\n", #name, #__VA_ARGS__, NVML(name, __VA_ARGS__))
#define HOLDS(condition) printf("%s: %d\n", #condition, (condition))
// A question with one answer: asked well, without a place for the answer, and without a device.
#define ANSWER(name, Type)                                                                                   \
    do {                                                                                                     \
        Type answer{};                                                                                       \
        nvmlReturn_t status = NVML(name, device, &answer);                                                   \
        printf("%s: %d, %d; ", #name, status, (int)answer);                                                  \
        printf("%d %d\n", NVML(name, device, nullptr), NVML(name, nullptr, &answer));                        \
    } while (0)

static nvmlDevice_t device, found;
static char text[96];
static unsigned number, other;
static int major, minor;

static void count_initializations() {
    STATUS(nvmlShutdown);
    STATUS(nvmlDeviceGetCount_v2, &number);
    STATUS(nvmlDeviceGetHandleByIndex_v2, 0, &device);
    STATUS(nvmlDeviceGetName, nullptr, text, 96);
    STATUS(nvmlDeviceGetPowerUsage, nullptr, &number);
    STATUS(nvmlSystemGetDriverVersion, text, 80);
    STATUS(nvmlSystemGetNVMLVersion, text, 80);
    STATUS(nvmlSystemGetCudaDriverVersion, &major);
    STATUS(nvmlSystemGetCudaDriverVersion_v2, &major);
    STATUS(nvmlInit_v2);
    STATUS(nvmlInitWithFlags, 0);
    STATUS(nvmlShutdown);
    STATUS(nvmlDeviceGetHandleByIndex_v2, 0, &device);
    STATUS(nvmlShutdown);
    STATUS(nvmlDeviceGetIndex, device, &number);
    STATUS(nvmlShutdown);
    STATUS(nvmlInit_v2);
}

static void ask_the_system() {
    for (int status = 0; status <= 32; status++)
        printf("%d: %s\n", status,
               NVML(nvmlErrorString, status < 32 ? (nvmlReturn_t)status : NVML_ERROR_UNKNOWN));
    STATUS(nvmlSystemGetDriverVersion, text, 3);
    STATUS(nvmlSystemGetDriverVersion, nullptr, 80);
    STATUS(nvmlSystemGetDriverVersion, text, 80);
    HOLDS(atoi(text) >= 580);
    STATUS(nvmlSystemGetNVMLVersion, text, 3);
    STATUS(nvmlSystemGetNVMLVersion, nullptr, 80);
    STATUS(nvmlSystemGetNVMLVersion, text, 80);
    HOLDS(atoi(text) == 13);
    STATUS(nvmlSystemGetCudaDriverVersion, nullptr);
    STATUS(nvmlSystemGetCudaDriverVersion_v2, &major);
    CHECK(cudaDriverGetVersion(&minor));
    HOLDS(major == minor);
    STATUS(nvmlUnitGetCount, &number);
    STATUS(nvmlGetExcludedDeviceCount, &other);
    HOLDS(number + other == 0);
}

static void find_by_index() {
    STATUS(nvmlDeviceGetCount_v2, nullptr);
    STATUS(nvmlDeviceGetCount_v2, &number);
    STATUS(nvmlDeviceGetHandleByIndex_v2, number, &device);
    STATUS(nvmlDeviceGetHandleByIndex_v2, 0, nullptr);
    STATUS(nvmlDeviceGetHandleByIndex_v2, 0, &device);
    ANSWER(nvmlDeviceGetIndex, unsigned);
}

static void find_by_uuid(const cudaDeviceProp &properties) {
    char uuid[41] = "GPU";
    for (int i = 0; i < 16; i++)
        sprintf(uuid + strlen(uuid), "%s%02x", 0x551 >> i & 1 ? "-" : "", properties.uuid.bytes[i] & 0xff);
    STATUS(nvmlDeviceGetUUID, device, nullptr, 96);
    STATUS(nvmlDeviceGetUUID, device, text, 40);
    STATUS(nvmlDeviceGetUUID, device, text, 41);
    HOLDS(!strcmp(text, uuid));
    STATUS(nvmlDeviceGetHandleByUUID, uuid, &found);
    HOLDS(found == device);
    STATUS(nvmlDeviceGetHandleByUUID, nullptr, &found);
    STATUS(nvmlDeviceGetHandleByUUID, uuid, nullptr);
    STATUS(nvmlDeviceGetHandleByUUID, uuid + 4, &found);
    STATUS(nvmlDeviceGetHandleByUUID, "", &found);
    STATUS(nvmlDeviceGetHandleByUUID, "nonsense", &found);
    STATUS(nvmlDeviceGetHandleByUUID, "GPU-00000000-0000-0000-0000-000000000001", &found);
    char *capitals = text, *start = uuid;
    for (char *letter = capitals; *letter; letter++)
        *letter = (char)toupper(*letter);
    STATUS(nvmlDeviceGetHandleByUUID, capitals, &found);
    start[12] = 0;
    STATUS(nvmlDeviceGetHandleByUUID, start, &found);
}

static void find_by_bus(const cudaDeviceProp &properties) {
    nvmlPciInfo_t pci{};
    STATUS(nvmlDeviceGetPciInfo_v3, device, nullptr);
    STATUS(nvmlDeviceGetPciInfo_v3, device, &pci);
    CHECK(cudaDeviceGetPCIBusId(text, sizeof text, 0));
    HOLDS(!strcmp(text, pci.busIdLegacy) && !strcmp(text, pci.busId + 4) &&
          (int)pci.bus == properties.pciBusID);
    printf("device and vendor %08x\n", pci.pciDeviceId);
    STATUS(nvmlDeviceGetHandleByPciBusId_v2, pci.busId, &found);
    HOLDS(found == device);
    STATUS(nvmlDeviceGetHandleByPciBusId_v2, pci.busIdLegacy, &found);
    STATUS(nvmlDeviceGetHandleByPciBusId_v2, "0000:FE:1F.0", &found);
    STATUS(nvmlDeviceGetHandleByPciBusId_v2, "nonsense", &found);
    STATUS(nvmlDeviceGetHandleByPciBusId_v2, nullptr, &found);
    STATUS(nvmlDeviceGetHandleByPciBusId_v2, pci.busId, nullptr);
    nvmlPciInfoExt_t extended{};
    STATUS(nvmlDeviceGetPciInfoExt, device, &extended);
    extended.version = nvmlPciInfoExt_v1;
    STATUS(nvmlDeviceGetPciInfoExt, device, &extended);
    printf("class %u %u, same %d\n", extended.baseClass, extended.subClass,
           !strcmp(extended.busId, pci.busId));
}

static void describe(const cudaDeviceProp &properties) {
    STATUS(nvmlDeviceGetName, device, nullptr, 96);
    STATUS(nvmlDeviceGetName, device, text, 0);
    STATUS(nvmlDeviceGetName, device, text, strlen(properties.name));
    STATUS(nvmlDeviceGetName, device, text, strlen(properties.name) + 1);
    HOLDS(!strcmp(text, properties.name));
    STATUS(nvmlDeviceGetCudaComputeCapability, device, &major, nullptr);
    STATUS(nvmlDeviceGetCudaComputeCapability, device, &major, &minor);
    printf("capability %d.%d\n", major, minor);
    ANSWER(nvmlDeviceGetArchitecture, unsigned);
    ANSWER(nvmlDeviceGetBrand, nvmlBrandType_t);
    ANSWER(nvmlDeviceGetNumGpuCores, unsigned);
    ANSWER(nvmlDeviceGetMemoryBusWidth, unsigned);
    ANSWER(nvmlDeviceGetBusType, unsigned);
    STATUS(nvmlDeviceGetMultiGpuBoard, device, &number);
    HOLDS((int)number == properties.isMultiGpuBoard);
    ANSWER(nvmlDeviceGetComputeMode, nvmlComputeMode_t);
    ANSWER(nvmlDeviceIsMigDeviceHandle, unsigned);
    ANSWER(nvmlDeviceGetMaxMigDeviceCount, unsigned);
    for (int type = NVML_CLOCK_GRAPHICS; type <= NVML_CLOCK_MEM; type++) {
        STATUS(nvmlDeviceGetMaxClockInfo, device, (nvmlClockType_t)type, &number);
        printf("%u MHz\n", number);
    }
    STATUS(nvmlDeviceGetMaxClockInfo, device, NVML_CLOCK_COUNT, &number);
    STATUS(nvmlDeviceGetMaxClockInfo, device, NVML_CLOCK_SM, nullptr);
}

static void ask_for_modes() {
    nvmlEnableState_t current{}, pending{};
    STATUS(nvmlDeviceGetEccMode, device, &current, nullptr);
    STATUS(nvmlDeviceGetEccMode, device, &current, &pending);
    STATUS(nvmlDeviceGetMigMode, device, &number, nullptr);
    STATUS(nvmlDeviceGetMigMode, device, &number, &other);
    printf("ECC %d %d, MIG %u %u\n", current, pending, number, other);
    STATUS(nvmlDeviceGetMigDeviceHandleByIndex, device, 0, &found);
    STATUS(nvmlDeviceGetMigDeviceHandleByIndex, device, 7, &found);
    STATUS(nvmlDeviceGetMigDeviceHandleByIndex, device, 0, nullptr);
    STATUS(nvmlDeviceGetDeviceHandleFromMigDeviceHandle, device, &found);
    for (int ability = 0; ability <= NVML_P2P_CAPS_INDEX_UNKNOWN + 1; ability++) {
        nvmlGpuP2PStatus_t status = NVML_P2P_STATUS_UNKNOWN;
        STATUS(nvmlDeviceGetP2PStatus, device, device, (nvmlGpuP2PCapsIndex_t)ability, &status);
        printf("ability %d: %d\n", ability, status);
    }
    STATUS(nvmlDeviceGetP2PStatus, device, device, NVML_P2P_CAPS_INDEX_READ, nullptr);
    STATUS(nvmlDeviceOnSameBoard, device, nullptr, &major);
    STATUS(nvmlDeviceOnSameBoard, device, device, &major);
    printf("same board %d\n", major);
}

static void ask_for_memory(const cudaDeviceProp &properties) {
    nvmlMemory_t before{}, after{};
    nvmlMemory_v2_t second{};
    void *block = nullptr;
    CHECK(cudaFree(nullptr));
    STATUS(nvmlDeviceGetMemoryInfo, device, nullptr);
    STATUS(nvmlDeviceGetMemoryInfo, device, &before);
    CHECK(cudaMalloc(&block, 64 << 20));
    STATUS(nvmlDeviceGetMemoryInfo, device, &after);
    HOLDS(after.total == after.free + after.used && after.total >= properties.totalGlobalMem);
    printf("%llu MiB more are used\n", (after.used - before.used) >> 20);
    STATUS(nvmlDeviceGetMemoryInfo_v2, device, &second);
    second.version = nvmlMemory_v2;
    STATUS(nvmlDeviceGetMemoryInfo_v2, device, &second);
    HOLDS(second.total == second.reserved + second.free + second.used && second.free == after.free);
    CHECK(cudaFree(block));
}

int main() {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    count_initializations();
    ask_the_system();
    find_by_index();
    cudaDeviceProp properties;
    CHECK(cudaGetDeviceProperties(&properties, 0));
    find_by_uuid(properties);
    find_by_bus(properties);
    describe(properties);
    ask_for_modes();
    ask_for_memory(properties);
    return NVML(nvmlShutdown);
}
