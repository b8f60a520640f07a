/* The process's devices and their primary contexts, from the first use to a fork or the exit. */
#include "device/compilers.h"
#include "device/internal.h"
#include "device/scheduler.h"

#include <stdlib.h>

static Device devices[MAX_DEVICES];
static int visible_count;
static Status choice_status;
static pthread_mutex_t primary_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic Status process_status;

static void stop_at_exit(void) {
    if (process_status)
        return;
    HOOK(exiting);
    process_status = STATUS_SHUT_DOWN;
    scheduler_stop();
    compilers_stop();
}

static void disable_after_fork(void) {
    process_status = STATUS_NOT_INITIALIZED;
}

/* Exit handlers run in reverse. One that is registered as we are loaded runs after those of the program that
 * may still call us, and before LLVM's, which a busy worker would not survive. */
__attribute__((constructor)) static void prepare_for_exit(void) {
    atexit(stop_at_exit);
}

static void describe_devices(void) {
    DeviceModel model;
    Error error = {0};
    int card_count = 0, cards[MAX_DEVICES], count = 0;
    if (!model_from_settings(&model, &card_count, &error)) {
        report("%s", error.message);
        card_count = 0;
    }
    choice_status = cards_choose(getenv("CUDA_VISIBLE_DEVICES"), card_count, cards, &count);
    for (; !choice_status && visible_count < count; visible_count++) {
        Device *device = &devices[visible_count];
        device->ordinal = visible_count;
        device->card = cards[visible_count];
        device->model = model;
        device->model.attributes[ATTRIBUTE_PCI_BUS_ID] = card_bus(device->card);
        device->model.attributes[ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID] = device->card;
        card_uuid(device->card, device->uuid);
    }
}

static void start(void) {
    pthread_atfork(NULL, NULL, disable_after_fork);
    if (memory_start() && scheduler_start())
        signals_install();
    else
        process_status = STATUS_NOT_INITIALIZED;
}

Status devices_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return process_status;
}

Status devices_status(void) {
    if (!device_count())
        return choice_status;
    return scheduler_in_host_call() ? STATUS_NOT_PERMITTED : process_status;
}

/* A program may set the environment until its first call. */
int device_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_devices);
    return visible_count;
}

Device *device_at(int ordinal) {
    return ordinal >= 0 && ordinal < device_count() ? &devices[ordinal] : NULL;
}

uint64_t card_memory_used(int card) {
    for (const Device *device = devices; device < devices + MAX_DEVICES; device++)
        if (device->memory_used && device->card == card)
            return device->memory_used;
    return 0;
}

unsigned device_capability(const Device *device) {
    return model_capability(&device->model);
}

Status device_primary_context(Device *device, Context **context) {
    *context = device->primary;
    if (*context)
        return STATUS_OK;
    pthread_mutex_lock(&primary_lock);
    *context = device->primary;
    Status status = *context ? STATUS_OK : context_create(device, context);
    device->primary = *context;
    pthread_mutex_unlock(&primary_lock);
    return status;
}

void device_reset(Device *device) {
    pthread_mutex_lock(&primary_lock);
    Context *context = device->primary;
    device->primary = NULL;
    device->flags = 0;
    if (context)
        context_destroy(context);
    pthread_mutex_unlock(&primary_lock);
}
