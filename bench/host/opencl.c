/* The back end that runs a kernel on the first OpenCL platform's CPU. OCL_ICD_VENDORS chooses the platform,
 * and BENCH_RELAXED lets its compiler relax floating-point arithmetic. */
#include "backend.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STANDARD "-cl-std=CL3.0"

static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem buffers[MAX_BUFFERS];
static size_t global_size[2], local_size[2];

static void require(cl_int status, const char *action) {
    if (status != CL_SUCCESS)
        fail("OpenCL error %d while %s", status, action);
}

static char *read_source(const char *name) {
    char *path = NULL, *text = NULL;
    size_t capacity = 0;
    if (asprintf(&path, "%s/%s", KERNEL_DIRECTORY, name) < 0)
        fail("no memory for a path");
    FILE *file = fopen(path, "r");
    if (!file || getdelim(&text, &capacity, '\0', file) < 0)
        fail("cannot read %s", path);
    fclose(file);
    free(path);
    return text;
}

/* Blanks the family's other kernels, which would take most of the time to compile. */
static void keep_kernel(char *source, const char *name) {
    static const char opening[] = "\nkernel void ", closing[] = "\n}\n";
    for (char *next = source; (next = strstr(next, opening));) {
        const char *own = next + strlen(opening), *last_line = strstr(own, closing);
        if (!last_line)
            fail("an OpenCL kernel has no end");
        bool is_wanted = !strncmp(own, name, strlen(name)) && own[strlen(name)] == '(';
        for (; next <= last_line + 1; next++)
            if (!is_wanted && *next != '\n')
                *next = ' ';
    }
}

static cl_program build_program(cl_context context, cl_device_id device, const char *file, const char *name) {
    char *sources[] = {read_source("constants.h"), read_source(file)};
    keep_kernel(sources[1], name);
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 2, (const char **)sources, NULL, &status);
    require(status, "creating the program");
    free(sources[0]);
    free(sources[1]);
    const char *options = getenv("BENCH_RELAXED") ? STANDARD " -cl-fast-relaxed-math" : STANDARD;
    if (clBuildProgram(program, 1, &device, options, NULL, NULL) != CL_SUCCESS) {
        size_t size = 0;
        require(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size), "building");
        char *log = allocate(size);
        require(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL), "building");
        fail("%s does not compile:\n%s", file, log);
    }
    return program;
}

static void set_arguments(cl_context context, const Workload *workload) {
    int count = buffer_count(workload);
    for (int i = 0; i < count; i++) {
        cl_int status;
        buffers[i] =
            clCreateBuffer(context, CL_MEM_READ_WRITE, buffer_size(&workload->buffers[i]), NULL, &status);
        require(status, "allocating a buffer");
        require(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), "passing a buffer");
    }
    for (int i = 0; i < size_count(workload); i++)
        require(clSetKernelArg(kernel, count + i, sizeof(int), &workload->sizes[i]), "passing a size");
}

static void open_kernel(const char *name, const Workload *workload) {
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    require(clGetPlatformIDs(1, &platform, NULL), "looking for a platform");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL), "looking for a CPU device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    require(status, "creating the context");
    queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    require(status, "creating the queue");
    kernel = clCreateKernel(build_program(context, device, workload->opencl_file, name), name, &status);
    require(status, "looking for the kernel");
    set_arguments(context, workload);
    for (int axis = 0; axis < 2; axis++) {
        local_size[axis] = workload->block[axis];
        global_size[axis] = local_size[axis] * grid_size(workload, axis);
    }
}

static void write_buffer(int buffer, const void *data, size_t size) {
    require(clEnqueueWriteBuffer(queue, buffers[buffer], CL_TRUE, 0, size, data, 0, NULL, NULL), "writing");
}

static void read_buffer(int buffer, void *data, size_t size) {
    require(clEnqueueReadBuffer(queue, buffers[buffer], CL_TRUE, 0, size, data, 0, NULL, NULL), "reading");
}

static void run_kernel(void) {
    cl_uint axes = global_size[1] > 1 ? 2 : 1;
    require(clEnqueueNDRangeKernel(queue, kernel, axes, NULL, global_size, local_size, 0, NULL, NULL),
            "launching");
    require(clFinish(queue), "running the kernel");
}

int main(int argument_count, char **arguments) {
    return run_worker(&(Backend){open_kernel, write_buffer, read_buffer, run_kernel}, argument_count,
                      arguments);
}
