/* NVML: the machine's cards as the settings describe them, whatever CUDA_VISIBLE_DEVICES says. A slice is the
 * one MIG instance of a card of its own. Any thread may call any of this. */
#ifndef DRYWARP_API_NVML_MACHINE_H
#define DRYWARP_API_NVML_MACHINE_H

#include "api/library/library.h"

#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>
#include <string.h>

/* What a handle points to. */
struct nvmlDevice_st {
    int card;
    bool is_instance;
    const DeviceModel *model;
};

/* It never changes after the first nvmlInit that succeeds. */
typedef struct {
    int count;
    DeviceModel whole, used; /* the second is what CUDA sees */
    struct nvmlDevice_st cards[MAX_DEVICES], instances[MAX_DEVICES];
} Machine;

extern Machine machine;

/* The status of a call, given whether its arguments are right. */
nvmlReturn_t check_call(bool is_valid);
nvmlReturn_t check_device(nvmlDevice_t device, bool is_valid);
nvmlReturn_t give_text(char *room, unsigned size, const char *text);

static inline bool is_geforce(const DeviceModel *model) {
    return strstr(model->name, "GeForce");
}

/* The body of a function that has one answer. */
#define ANSWER(device, place, value)                                                                         \
    nvmlReturn_t status = check_device(device, place);                                                       \
    if (!status)                                                                                             \
        *(place) = (value);                                                                                  \
    return status

/* Exports a function under an older name too. */
#define ALSO_CALLED(function, name) __typeof__(function)(name) __attribute__((alias(#function)))

#endif
