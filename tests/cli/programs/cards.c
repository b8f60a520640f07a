/* Lists the cards through NVML, and only then chooses the last of them for the runtime, which must agree. */
#include <cuda_runtime_api.h>
#include <nvml.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (puts(#condition), exit(1)))

int main(void) {
    unsigned count = 0, cores = 0, architecture = 0, mode = 0, clock = 0;
    nvmlDevice_t first, card, used, found;
    nvmlGpuP2PStatus_t link;
    nvmlMemory_t memory;
    char name[96], uuid[96], bus[32];
    REQUIRE(!nvmlInit() && !nvmlDeviceGetCount(&count));
    REQUIRE(!nvmlDeviceGetHandleByIndex(0, &first) && !nvmlDeviceGetHandleByIndex(count - 1, &card));
    used = card;
    if (!nvmlDeviceGetMigMode(card, &mode, &mode) && mode)
        REQUIRE(!nvmlDeviceGetMigDeviceHandleByIndex(card, 0, &used));
    REQUIRE(!nvmlDeviceGetUUID(used, uuid, sizeof uuid) && !nvmlDeviceGetName(used, name, sizeof name));
    REQUIRE(!nvmlDeviceGetHandleByUUID(uuid, &found) && found == used);
    REQUIRE(!nvmlDeviceGetMemoryInfo(used, &memory) && !memory.used);
    REQUIRE(!nvmlDeviceGetP2PStatus(first, card, NVML_P2P_CAPS_INDEX_READ, &link));
    REQUIRE(!nvmlDeviceGetNumGpuCores(used, &cores) && !nvmlDeviceGetArchitecture(card, &architecture));
    REQUIRE(nvmlDeviceGetClockInfo(card, NVML_CLOCK_SM, &clock) == NVML_ERROR_NOT_SUPPORTED);
    REQUIRE(nvmlDeviceSetComputeMode(card, NVML_COMPUTEMODE_PROHIBITED) == NVML_ERROR_NOT_SUPPORTED);

    struct cudaDeviceProp properties;
    void *block = NULL;
    size_t available = 0, total = 0;
    setenv("CUDA_VISIBLE_DEVICES", uuid, 1);
    REQUIRE(!cudaGetDeviceProperties(&properties, 0) && !strcmp(properties.name, name));
    REQUIRE(!cudaDeviceGetPCIBusId(bus, sizeof bus, 0) && !nvmlDeviceGetHandleByPciBusId(bus, &found) &&
            found == card);
    REQUIRE(!cudaMalloc(&block, 1 << 22) && !cudaMemGetInfo(&available, &total));
    REQUIRE(!nvmlDeviceGetMemoryInfo(used, &memory) && memory.total == total && memory.free == available);
    REQUIRE(!nvmlDeviceGetMemoryInfo(first, &memory) && !memory.used);
    printf("%u %u %u %u %d\n", count, cores, architecture, mode, link == NVML_P2P_STATUS_OK);
    return nvmlShutdown();
}
