/* The handles of plans, their settings, and the library's version. */
#include "api/fft/fft.h"

#include <pthread.h>
#include <stdlib.h>

cufftResult conclude(const char *function, Outcome outcome) {
    if (outcome.status)
        library_call_failed(function, outcome.status, outcome.status_name, outcome.cause);
    return outcome.status;
}

#define MISSING(name) DECLINE_WITH(CUFFT_NOT_SUPPORTED, name)
#include "api/fft/missing.def"

/* ---- Handles: places in a list, from 1. As with NVIDIA's, the lowest that is free is used again. ---- */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Arena arena;
static LIST(Plan *) plans;

cufftHandle plan_create(void) {
    Plan *plan = heap_allocate(sizeof *plan);
    plan->allocates_work_area = true;
    pthread_mutex_lock(&lock);
    uint32_t place = 0;
    while (place < plans.count && plans.items[place])
        place++;
    if (place == plans.count)
        LIST_PUSH(&arena, plans, NULL);
    plans.items[place] = plan;
    pthread_mutex_unlock(&lock);
    return place + 1;
}

static Plan *look_up(cufftHandle handle, bool removes) {
    pthread_mutex_lock(&lock);
    Plan *plan = handle > 0 && (uint32_t)handle <= plans.count ? plans.items[handle - 1] : NULL;
    if (plan && removes)
        plans.items[handle - 1] = NULL;
    pthread_mutex_unlock(&lock);
    return plan;
}

Plan *plan_find(cufftHandle handle) {
    return look_up(handle, false);
}

bool plan_destroy(cufftHandle handle) {
    Plan *plan = look_up(handle, true);
    if (!plan)
        return false;
    transform_release(plan->transform);
    free(plan);
    return true;
}

cufftResult cufftCreate(cufftHandle *handle) {
    if (!handle)
        return CONCLUDE(NO_PLACE);
    *handle = plan_create();
    return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle handle) {
    return handle == CUFFT_PLAN_NULL || plan_destroy(handle) ? CUFFT_SUCCESS : CONCLUDE(NO_PLAN);
}

/* ---- Settings ---- */

cufftResult cufftSetStream(cufftHandle handle, cudaStream_t stream) {
    Plan *plan = plan_find(handle);
    if (plan)
        plan->stream = stream;
    return CONCLUDE(plan ? SUCCEEDED : NO_PLAN);
}

cufftResult cufftSetAutoAllocation(cufftHandle handle, int allocates) {
    Plan *plan = plan_find(handle);
    if (plan && !plan->transform)
        plan->allocates_work_area = allocates;
    return CONCLUDE(plan ? SUCCEEDED : NO_PLAN);
}

cufftResult cufftSetWorkArea(cufftHandle handle, void *area) {
    Plan *plan = plan_find(handle);
    if (plan)
        plan->work_area = area;
    return CONCLUDE(plan ? SUCCEEDED : NO_PLAN);
}

void tell_work_sizes(const Plan *plan, const Problem *problem, size_t *sizes) {
    *sizes = work_area_size(problem);
    for (int gpu = 0; plan && gpu < plan->gpu_count; gpu++)
        sizes[gpu] = 0;
}

cufftResult cufftGetSize(cufftHandle handle, size_t *size) {
    const Plan *plan = plan_find(handle);
    if (!plan || !plan->transform)
        return CONCLUDE(UNMADE_PLAN);
    if (!size)
        return CONCLUDE(NO_PLACE);
    tell_work_sizes(plan, &plan->transform->problem, size);
    return CUFFT_SUCCESS;
}

cufftResult cufftXtSetWorkAreaPolicy(cufftHandle handle, cufftXtWorkAreaPolicy policy, size_t *size) {
    (void)size; /* the limit of a policy that no release has */
    const Plan *plan = plan_find(handle);
    if (!plan || !plan->transform)
        return CONCLUDE(UNMADE_PLAN);
    return CONCLUDE(policy == CUFFT_WORKAREA_MINIMAL
                        ? SUCCEEDED
                        : FAILED(INVALID_PLAN, "cuFFT has only the minimal policy"));
}

/* ---- Properties ---- */

static Outcome check_property(cufftProperty property) {
    if (property == NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS)
        return FAILED(NOT_SUPPORTED, "the number of host threads cannot be chosen");
    return property == NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT
               ? SUCCEEDED
               : FAILED(INVALID_VALUE, "there is no such property");
}

static Outcome set_property(Plan *plan, cufftProperty property, long long value) {
    if (!plan)
        return NO_PLAN;
    if (plan->transform)
        return FAILED(NOT_SUPPORTED, "the plan has been made already");
    Outcome outcome = check_property(property);
    if (!outcome.status)
        plan->is_patient = value;
    return outcome;
}

cufftResult cufftSetPlanPropertyInt64(cufftHandle handle, cufftProperty property, long long value) {
    return CONCLUDE(set_property(plan_find(handle), property, value));
}

cufftResult cufftResetPlanProperty(cufftHandle handle, cufftProperty property) {
    return CONCLUDE(set_property(plan_find(handle), property, 0));
}

cufftResult cufftGetPlanPropertyInt64(cufftHandle handle, cufftProperty property, long long *value) {
    const Plan *plan = plan_find(handle);
    Outcome outcome = !plan ? NO_PLAN : !value ? NO_PLACE : check_property(property);
    if (!outcome.status)
        *value = plan->is_patient;
    return CONCLUDE(outcome);
}

/* ---- Versions: those that came with CUDA 13.0 and 12.9 ---- */

static int version_part(libraryPropertyType part) {
    static const int newer[] = {CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH}, older[] = {11, 4, 1};
    return (library_major == CUFFT_VER_MAJOR ? newer : older)[part];
}

cufftResult cufftGetVersion(int *version) {
    if (version)
        *version = 1000 * version_part(MAJOR_VERSION) + 100 * version_part(MINOR_VERSION) +
                   version_part(PATCH_LEVEL);
    return CUFFT_SUCCESS;
}

cufftResult cufftGetProperty(libraryPropertyType type, int *value) {
    if (!value)
        return CONCLUDE(NO_PLACE);
    if (type > PATCH_LEVEL)
        return CONCLUDE(FAILED(INVALID_TYPE, "there is no such property"));
    *value = version_part(type);
    return CUFFT_SUCCESS;
}
