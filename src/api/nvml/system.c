/* NVML as a whole: its users, its versions and its errors. */
#include "api/nvml/machine.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* That of the H100 on which the tests were recorded. */
#define DRIVER_VERSION "580.178.04"

Machine machine;
static bool has_machine;
static atomic_uint user_count;

static void describe_machine(void) {
    Error error = {0};
    has_machine = model_from_settings(&machine.used, &machine.count, &error);
    if (!has_machine) {
        report("%s", error.message);
        return;
    }
    char key[32];
    snprintf(key, sizeof key, "%.*s", (int)strcspn(machine.used.key, "-"), machine.used.key);
    model_find(machine.used.is_slice ? key : machine.used.key, &machine.whole, &error);
    for (int card = 0; card < machine.count; card++) {
        machine.cards[card] = (struct nvmlDevice_st){card, false, &machine.whole};
        machine.instances[card] = (struct nvmlDevice_st){card, true, &machine.used};
    }
}

nvmlReturn_t nvmlInit_v2(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_machine);
    user_count += has_machine;
    return has_machine ? NVML_SUCCESS : NVML_ERROR_DRIVER_NOT_LOADED;
}
ALSO_CALLED(nvmlInit_v2, nvmlInit);

nvmlReturn_t nvmlInitWithFlags(unsigned flags) {
    (void)flags;
    return nvmlInit_v2();
}

nvmlReturn_t nvmlShutdown(void) {
    unsigned count = user_count;
    while (count && !atomic_compare_exchange_weak(&user_count, &count, count - 1)) {
    }
    return count ? NVML_SUCCESS : NVML_ERROR_UNINITIALIZED;
}

nvmlReturn_t check_call(bool is_valid) {
    return !user_count ? NVML_ERROR_UNINITIALIZED : is_valid ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t check_device(nvmlDevice_t device, bool is_valid) {
    bool is_known = false;
    for (int card = 0; user_count && card < machine.count; card++)
        is_known |= device == &machine.cards[card] || device == &machine.instances[card];
    return check_call(is_known && is_valid);
}

nvmlReturn_t give_text(char *room, unsigned size, const char *text) {
    if (!room)
        return NVML_ERROR_INVALID_ARGUMENT;
    if (strlen(text) >= size)
        return NVML_ERROR_INSUFFICIENT_SIZE;
    memcpy(room, text, strlen(text) + 1);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *text, unsigned size) {
    return user_count ? give_text(text, size, DRIVER_VERSION) : NVML_ERROR_UNINITIALIZED;
}

nvmlReturn_t nvmlSystemGetNVMLVersion(char *text, unsigned size) {
    return give_text(text, size, NVML_API_VERSION_STR "." DRIVER_VERSION);
}

static nvmlReturn_t give_number(unsigned *place, unsigned number) {
    nvmlReturn_t status = check_call(place);
    if (!status)
        *place = number;
    return status;
}

nvmlReturn_t nvmlSystemGetCudaDriverVersion_v2(int *version) {
    return give_number((unsigned *)version, CUDART_VERSION);
}
ALSO_CALLED(nvmlSystemGetCudaDriverVersion_v2, nvmlSystemGetCudaDriverVersion);

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *count) {
    return give_number(count, machine.count);
}
ALSO_CALLED(nvmlDeviceGetCount_v2, nvmlDeviceGetCount);

nvmlReturn_t nvmlUnitGetCount(unsigned *count) {
    return give_number(count, 0);
}

nvmlReturn_t nvmlGetExcludedDeviceCount(unsigned *count) {
    return give_number(count, 0);
}

/* Programs print these and look for them, so they are the H100's. */
const char *nvmlErrorString(nvmlReturn_t status) {
    static const char *const texts[] = {
        [NVML_SUCCESS] = "Success",
        [NVML_ERROR_UNINITIALIZED] = "Uninitialized",
        [NVML_ERROR_INVALID_ARGUMENT] = "Invalid Argument",
        [NVML_ERROR_NOT_SUPPORTED] = "Not Supported",
        [NVML_ERROR_NO_PERMISSION] = "Insufficient Permissions",
        [NVML_ERROR_ALREADY_INITIALIZED] = "Already Initialized",
        [NVML_ERROR_NOT_FOUND] = "Not Found",
        [NVML_ERROR_INSUFFICIENT_SIZE] = "Insufficient Size",
        [NVML_ERROR_INSUFFICIENT_POWER] = "Insufficient External Power",
        [NVML_ERROR_DRIVER_NOT_LOADED] = "Driver Not Loaded",
        [NVML_ERROR_TIMEOUT] = "Timeout",
        [NVML_ERROR_IRQ_ISSUE] = "Interrupt Request Issue",
        [NVML_ERROR_LIBRARY_NOT_FOUND] = "NVML Shared Library Not Found",
        [NVML_ERROR_FUNCTION_NOT_FOUND] = "Function Not Found",
        [NVML_ERROR_CORRUPTED_INFOROM] = "Corrupted infoROM",
        [NVML_ERROR_GPU_IS_LOST] = "GPU is lost",
        [NVML_ERROR_RESET_REQUIRED] = "GPU requires reset",
        [NVML_ERROR_OPERATING_SYSTEM] = "GPU access blocked by the operating system",
        [NVML_ERROR_LIB_RM_VERSION_MISMATCH] = "Driver/library version mismatch",
        [NVML_ERROR_IN_USE] = "In use by another client",
        [NVML_ERROR_MEMORY] = "Insufficient Memory",
        [NVML_ERROR_NO_DATA] = "No data",
        [NVML_ERROR_VGPU_ECC_NOT_SUPPORTED] = "vGPU ECC not supported",
        [NVML_ERROR_INSUFFICIENT_RESOURCES] = "Insufficient Resources",
        [NVML_ERROR_FREQ_NOT_SUPPORTED] = "Invalid Frequency",
        [NVML_ERROR_ARGUMENT_VERSION_MISMATCH] = "Argument version mismatch",
        [NVML_ERROR_DEPRECATED] = "Requested functionality has been deprecated",
        [NVML_ERROR_NOT_READY] = "System is not in ready state",
        [NVML_ERROR_GPU_NOT_FOUND] = "No supported GPUs were found",
        [NVML_ERROR_INVALID_STATE] = "Resource not in correct state to perform requested operation",
        [NVML_ERROR_RESET_TYPE_NOT_SUPPORTED] = "Reset type is not supported for given device",
    };
    return (size_t)status < COUNT_OF(texts) ? texts[status] : "Unknown Error";
}
