/* Finding devices, and what they can be found by. */
#include "api/nvml/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *device) {
    nvmlReturn_t status = check_call(device && index < (unsigned)machine.count);
    if (!status)
        *device = &machine.cards[index];
    return status;
}
ALSO_CALLED(nvmlDeviceGetHandleByIndex_v2, nvmlDeviceGetHandleByIndex);

nvmlReturn_t nvmlDeviceGetIndex(nvmlDevice_t device, unsigned *index) {
    ANSWER(device, index, device->is_instance ? 0 : device->card);
}

nvmlReturn_t nvmlDeviceGetMinorNumber(nvmlDevice_t device, unsigned *number) {
    ANSWER(device, number, device->card);
}

/* ---- UUIDs ---- */

enum { PREFIX_LENGTH = 4 };

typedef struct {
    char text[NVML_DEVICE_UUID_BUFFER_SIZE];
} Uuid;

static Uuid uuid_of(nvmlDevice_t device) {
    uint8_t bytes[16];
    card_uuid(device->card, bytes);
    Uuid uuid;
    char *next = stpcpy(uuid.text, device->is_instance ? "MIG-" : "GPU-");
    for (size_t index = 0; index < sizeof bytes; index++)
        next += sprintf(next, index >= 4 && index <= 10 && index % 2 == 0 ? "-%02x" : "%02x", bytes[index]);
    return uuid;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *text, unsigned size) {
    nvmlReturn_t status = check_device(device, true);
    return status ? status : give_text(text, size, uuid_of(device).text);
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *text, nvmlDevice_t *device) {
    nvmlReturn_t status = check_call(text && device);
    if (status)
        return status;
    bool is_instance = machine.used.is_slice && strncmp(text, "MIG-", PREFIX_LENGTH) == 0;
    for (int card = 0; card < machine.count; card++) {
        nvmlDevice_t candidate = is_instance ? &machine.instances[card] : &machine.cards[card];
        Uuid uuid = uuid_of(candidate);
        if (strcmp(text, uuid.text) == 0 || strcmp(text, uuid.text + PREFIX_LENGTH) == 0) {
            *device = candidate;
            return NVML_SUCCESS;
        }
    }
    return NVML_ERROR_NOT_FOUND;
}

/* ---- The bus ---- */

enum { DISPLAY_CLASS = 3, WITHOUT_OUTPUTS = 2 };

static nvmlPciInfo_t pci_of(nvmlDevice_t device) {
    const int *attributes = device->model->attributes;
    nvmlPciInfo_t pci = {.domain = attributes[ATTRIBUTE_PCI_DOMAIN_ID],
                         .bus = card_bus(device->card),
                         .device = attributes[ATTRIBUTE_PCI_DEVICE_ID],
                         .pciDeviceId = attributes[ATTRIBUTE_GPU_PCI_DEVICE_ID],
                         .pciSubSystemId = attributes[ATTRIBUTE_GPU_PCI_SUBSYSTEM_ID]};
    snprintf(pci.busId, sizeof pci.busId, NVML_DEVICE_PCI_BUS_ID_FMT, NVML_DEVICE_PCI_BUS_ID_FMT_ARGS(&pci));
    memcpy(pci.busIdLegacy, pci.busId + strlen("0000"), sizeof pci.busIdLegacy);
    return pci;
}

/* Each version of the structure adds to the one before. */
static nvmlReturn_t give_pci(nvmlDevice_t device, void *info, size_t size) {
    nvmlReturn_t status = check_device(device, info);
    if (status)
        return status;
    nvmlPciInfo_t pci = pci_of(device);
    memcpy(info, &pci, size);
    return NVML_SUCCESS;
}

__typeof__(nvmlDeviceGetPciInfo_v3) nvmlDeviceGetPciInfo, nvmlDeviceGetPciInfo_v2;

nvmlReturn_t nvmlDeviceGetPciInfo(nvmlDevice_t device, nvmlPciInfo_t *info) {
    return give_pci(device, info, offsetof(nvmlPciInfo_t, pciSubSystemId));
}

nvmlReturn_t nvmlDeviceGetPciInfo_v2(nvmlDevice_t device, nvmlPciInfo_t *info) {
    return give_pci(device, info, offsetof(nvmlPciInfo_t, busId));
}

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t *info) {
    return give_pci(device, info, sizeof *info);
}

nvmlReturn_t nvmlDeviceGetPciInfoExt(nvmlDevice_t device, nvmlPciInfoExt_t *info) {
    nvmlReturn_t status = check_device(device, info);
    if (status)
        return status;
    if (info->version != nvmlPciInfoExt_v1)
        return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
    nvmlPciInfo_t pci = pci_of(device);
    *info = (nvmlPciInfoExt_t){
        info->version,   pci.domain,         pci.bus,       pci.device,
        pci.pciDeviceId, pci.pciSubSystemId, DISPLAY_CLASS, is_geforce(device->model) ? 0 : WITHOUT_OUTPUTS};
    memcpy(info->busId, pci.busId, sizeof info->busId);
    return NVML_SUCCESS;
}

/* Takes domain:bus:device.function, in which one of the ends may be missing. The function must be 0. */
static bool read_bus_id(const char *text, unsigned long place[3]) {
    char *end = NULL;
    int count = 0;
    do {
        place[0] = place[1];
        place[1] = place[2];
        place[2] = strtoul(text, &end, 16);
        if (end == text)
            return false;
        text = end + 1;
    } while (++count < 3 && *end == ':');
    return *end == '.' ? count >= 2 && strtoul(text, NULL, 16) == 0 : count == 3;
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *text, nvmlDevice_t *device) {
    unsigned long place[3] = {0};
    nvmlReturn_t status = check_call(text && device && read_bus_id(text, place));
    for (int card = 0; !status && card < machine.count; card++) {
        nvmlPciInfo_t pci = pci_of(&machine.cards[card]);
        if (place[0] == pci.domain && place[1] == pci.bus && place[2] == pci.device) {
            *device = &machine.cards[card];
            return NVML_SUCCESS;
        }
    }
    return status ? status : NVML_ERROR_NOT_FOUND;
}
ALSO_CALLED(nvmlDeviceGetHandleByPciBusId_v2, nvmlDeviceGetHandleByPciBusId);

/* ---- MIG ---- */

enum { MAX_INSTANCES = 7 };

nvmlReturn_t nvmlDeviceIsMigDeviceHandle(nvmlDevice_t device, unsigned *isInstance) {
    ANSWER(device, isInstance, device->is_instance);
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned *current, unsigned *pending) {
    nvmlReturn_t status = check_device(device, current && pending);
    if (status)
        return status;
    if (device->is_instance || is_geforce(device->model) || model_capability(device->model) < 80)
        return NVML_ERROR_NOT_SUPPORTED;
    *current = *pending = machine.used.is_slice;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t device, unsigned *count) {
    ANSWER(device, count, machine.used.is_slice && !device->is_instance ? MAX_INSTANCES : 0);
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t device, unsigned index,
                                                 nvmlDevice_t *instance) {
    nvmlReturn_t status = check_device(device, instance);
    if (status)
        return status;
    if (index || device->is_instance || !machine.used.is_slice)
        return NVML_ERROR_NOT_FOUND;
    *instance = &machine.instances[device->card];
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetDeviceHandleFromMigDeviceHandle(nvmlDevice_t instance, nvmlDevice_t *device) {
    if (!check_device(instance, true) && !instance->is_instance)
        return NVML_ERROR_INVALID_ARGUMENT;
    ANSWER(instance, device, &machine.cards[instance->card]);
}
