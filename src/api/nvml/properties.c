/* What NVML says of a device: all that follows from its model, and the memory that this process uses. */
#include "api/nvml/machine.h"

#define ATTRIBUTE(name) ((unsigned)device->model->attributes[ATTRIBUTE_##name])

typedef struct {
    unsigned capability;
    nvmlDeviceArchitecture_t architecture;
    unsigned cores;        /* of a multiprocessor */
    nvmlBrandType_t brand; /* of its cards for data centres */
} Generation;

static const Generation *generation_of(nvmlDevice_t device) {
    static const Generation generations[] = {
        {70, NVML_DEVICE_ARCH_VOLTA, 64, NVML_BRAND_TESLA},
        {75, NVML_DEVICE_ARCH_TURING, 64, NVML_BRAND_NVIDIA},
        {80, NVML_DEVICE_ARCH_AMPERE, 64, NVML_BRAND_NVIDIA},
        {86, NVML_DEVICE_ARCH_AMPERE, 128, NVML_BRAND_NVIDIA},
        {89, NVML_DEVICE_ARCH_ADA, 128, NVML_BRAND_NVIDIA},
        {90, NVML_DEVICE_ARCH_HOPPER, 128, NVML_BRAND_NVIDIA},
        {100, NVML_DEVICE_ARCH_BLACKWELL, 128, NVML_BRAND_NVIDIA},
    };
    const Generation *generation = &generations[COUNT_OF(generations) - 1];
    while (generation > generations && generation->capability > model_capability(device->model))
        generation--;
    return generation;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *text, unsigned size) {
    nvmlReturn_t status = check_device(device, true);
    return status ? status : give_text(text, size, device->model->name);
}

nvmlReturn_t nvmlDeviceGetCudaComputeCapability(nvmlDevice_t device, int *major, int *minor) {
    nvmlReturn_t status = check_device(device, major && minor);
    if (status)
        return status;
    *major = (int)ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR);
    *minor = (int)ATTRIBUTE(COMPUTE_CAPABILITY_MINOR);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetArchitecture(nvmlDevice_t device, nvmlDeviceArchitecture_t *architecture) {
    ANSWER(device, architecture, generation_of(device)->architecture);
}

nvmlReturn_t nvmlDeviceGetBrand(nvmlDevice_t device, nvmlBrandType_t *brand) {
    ANSWER(device, brand, is_geforce(device->model) ? NVML_BRAND_GEFORCE : generation_of(device)->brand);
}

nvmlReturn_t nvmlDeviceGetNumGpuCores(nvmlDevice_t device, unsigned *count) {
    ANSWER(device, count, ATTRIBUTE(MULTIPROCESSOR_COUNT) * generation_of(device)->cores);
}

nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned *megahertz) {
    nvmlReturn_t status = check_device(device, megahertz && type < NVML_CLOCK_COUNT);
    if (status || type == NVML_CLOCK_VIDEO)
        return status ? status : NVML_ERROR_NOT_SUPPORTED;
    *megahertz = (type == NVML_CLOCK_MEM ? ATTRIBUTE(MEMORY_CLOCK_RATE) : ATTRIBUTE(CLOCK_RATE)) / 1000;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetBusType(nvmlDevice_t device, nvmlBusType_t *type) {
    ANSWER(device, type, NVML_BUS_TYPE_PCIE);
}

nvmlReturn_t nvmlDeviceGetMultiGpuBoard(nvmlDevice_t device, unsigned *isShared) {
    ANSWER(device, isShared, ATTRIBUTE(MULTI_GPU_BOARD));
}

nvmlReturn_t nvmlDeviceGetComputeMode(nvmlDevice_t device, nvmlComputeMode_t *mode) {
    ANSWER(device, mode, ATTRIBUTE(COMPUTE_MODE));
}

nvmlReturn_t nvmlDeviceGetDisplayActive(nvmlDevice_t device, nvmlEnableState_t *state) {
    ANSWER(device, state, NVML_FEATURE_DISABLED);
}

/* ---- Memory ---- */

nvmlReturn_t nvmlDeviceGetMemoryBusWidth(nvmlDevice_t device, unsigned *bits) {
    ANSWER(device, bits, ATTRIBUTE(GLOBAL_MEMORY_BUS_WIDTH));
}

nvmlReturn_t nvmlDeviceGetEccMode(nvmlDevice_t device, nvmlEnableState_t *current,
                                  nvmlEnableState_t *pending) {
    nvmlReturn_t status = check_device(device, current && pending);
    if (status || !ATTRIBUTE(ECC_ENABLED))
        return status ? status : NVML_ERROR_NOT_SUPPORTED;
    *current = *pending = NVML_FEATURE_ENABLED;
    return NVML_SUCCESS;
}

static nvmlMemory_t memory_of(nvmlDevice_t device) {
    uint64_t total = device->model->memory_size, used = smaller(library_memory_used(device->card), total);
    return (nvmlMemory_t){total, total - used, used};
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory) {
    ANSWER(device, memory, memory_of(device));
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *memory) {
    nvmlReturn_t status = check_device(device, memory);
    if (status || memory->version != nvmlMemory_v2)
        return status ? status : NVML_ERROR_FUNCTION_NOT_FOUND;
    nvmlMemory_t sizes = memory_of(device);
    *memory = (nvmlMemory_v2_t){memory->version, sizes.total, 0, sizes.free, sizes.used};
    return NVML_SUCCESS;
}

/* ---- Pairs ---- */

/* As for the runtime, whole cards reach each other. No NVLink is modelled. The H100 grants an ability that it
 * does not know. */
nvmlReturn_t nvmlDeviceGetP2PStatus(nvmlDevice_t device, nvmlDevice_t peer, nvmlGpuP2PCapsIndex_t ability,
                                    nvmlGpuP2PStatus_t *status) {
    nvmlReturn_t result = check_device(device, status && !check_device(peer, true));
    if (result)
        return result;
    bool is_able = device != peer && !machine.used.is_slice && ability != NVML_P2P_CAPS_INDEX_NVLINK;
    *status = is_able || ability >= NVML_P2P_CAPS_INDEX_UNKNOWN ? NVML_P2P_STATUS_OK
                                                                : NVML_P2P_STATUS_NOT_SUPPORTED;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceOnSameBoard(nvmlDevice_t device, nvmlDevice_t peer, int *isSame) {
    if (check_device(peer, true) == NVML_ERROR_INVALID_ARGUMENT)
        return NVML_ERROR_NOT_SUPPORTED;
    ANSWER(device, isSame, device->card == peer->card);
}
