/* Whether a program can run: its libraries, its runtime, the functions that it imports, and its kernels. */
#include "cli/device_link/units.h"
#include "cli/doctor/doctor.h"
#include "ptx/ptx.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __x86_64__
enum { HOST_MACHINE = EM_X86_64 };
#else
enum { HOST_MACHINE = EM_AARCH64 };
#endif

enum { MAX_NAMED_KERNELS = 10 };

/* NVIDIA's libraries that need a real GPU. Its compilers, such as NVRTC, work without one. */
#define GPU_LIBRARIES                                                                                        \
    "libcublas|libcublasLt|libcudart|libcudnn|libcufft|libcufftw|libcufile|libcupti|libcurand|libcusolver|"  \
    "libcusparse|libcutensor|libnccl|libnppc|libnvcuvid|libnvidia-ml|libnvinfer|libnvjpeg"

/* The build takes these from the tables of the APIs. */
static const char unsupported_functions[] =
#include "unsupported_functions.h"
    ;

/* ---- Device code ---- */

typedef struct {
    Doctor *doctor;
    const char *file;
    Map kernels; /* by name: several fat binaries may hold one */
    unsigned failure_count;
    PtxImages all;    /* what any of the file's fat binaries had; only the units to be linked together */
    bool has_any_ptx; /* that the card can run */
} Survey;

/* Which functions the device supplies is known only to the runtime. */
static bool may_be_service(const char *name) {
    (void)name;
    return true;
}

static void note_failure(Survey *survey, const char *what, const Error *error) {
    if (survey->failure_count++ < MAX_NAMED_KERNELS)
        diagnose(survey->doctor, VERDICT_PROBLEM, "kernels", "%s: %s: %s", survey->file, what,
                 error->message);
}

static void translate_kernels(Survey *survey, const PtxImages *images) {
    Error error = {0};
    PtxProgram *program = ptx_program_create(images->units.items, images->units.count, &error);
    if (!program) {
        note_failure(survey, "its PTX", &error);
        return;
    }
    for (uint32_t i = 0; i < ptx_kernel_count(program); i++) {
        const PtxKernel *kernel = ptx_kernel(program, i);
        if (map_get(&survey->kernels, kernel->name, strlen(kernel->name)))
            continue;
        map_put(survey->doctor->arena, &survey->kernels, kernel->name, strlen(kernel->name), survey);
        error = (Error){0};
        IrModule *code = ptx_translate(program, kernel, may_be_service, false, &error);
        if (code)
            ir_module_destroy(code);
        else
            note_failure(survey, kernel->name, &error);
    }
    ptx_program_destroy(program);
}

/* A section holds the fat binaries of all source files, with padding between them. */
static void survey_section(Survey *survey, Bytes section, bool is_relocatable) {
    const uint32_t magic = FAT_BINARY_MAGIC;
    const char *next = section.data, *end = section.data + section.size;
    while (next < end && (next = memmem(next, end - next, &magic, sizeof magic))) {
        PtxImages images;
        Error error = {0};
        if (!ptx_read_fat_binary(survey->doctor->arena, next, end - next, survey->doctor->capability, &images,
                                 &error)) {
            note_failure(survey, "its device code", &error);
            return;
        }
        survey->has_any_ptx |= images.units.count > 0;
        survey->all.has_machine_code |= images.has_machine_code;
        survey->all.lowest_target = larger(survey->all.lowest_target, images.lowest_target);
        for (uint32_t i = 0; is_relocatable && i < images.units.count; i++)
            LIST_PUSH(survey->doctor->arena, survey->all.units, images.units.items[i]);
        if (!is_relocatable && images.units.count)
            translate_kernels(survey, &images);
        FatBinaryHeader header;
        memcpy(&header, next, sizeof header);
        next += header.header_size + header.entries_size;
    }
}

static void examine_kernels(Doctor *doctor, const char *file, const char *path) {
    Survey survey = {doctor, file};
    survey_section(&survey, read_elf_section(doctor->arena, path, ".nv_fatbin"), false);
    survey_section(&survey, read_elf_section(doctor->arena, path, "__nv_relfatbin"), true);
    if (survey.all.units.count)
        translate_kernels(&survey, &survey.all);

    if (survey.failure_count > MAX_NAMED_KERNELS)
        diagnose(doctor, VERDICT_PROBLEM, "kernels", "%s: and %u more", file,
                 survey.failure_count - MAX_NAMED_KERNELS);
    else if (survey.all.lowest_target > doctor->capability)
        diagnose(doctor, VERDICT_PROBLEM, "kernels",
                 "%s has PTX for compute_%u. Choose such a card with --device, or rebuild with -arch=sm_%u.",
                 file, survey.all.lowest_target, doctor->capability);
    else if (!survey.has_any_ptx && survey.all.has_machine_code)
        diagnose(doctor, VERDICT_PROBLEM, "kernels",
                 "%s has no PTX. Rebuild it under 'drywarp build', or add -gencode "
                 "arch=compute_%u,code=compute_%u.",
                 file, doctor->capability, doctor->capability);
    else if (survey.kernels.count && !survey.failure_count)
        diagnose(doctor, VERDICT_OK, "kernels", "%s has PTX for %u kernel%s, with no unsupported instruction",
                 file, survey.kernels.count, survey.kernels.count == 1 ? "" : "s");
}

/* ---- Host code ---- */

/* Says whether the file uses CUDA. */
static bool examine_file(Doctor *doctor, const char *file, const char *path) {
    ElfFacts facts = read_elf_facts(doctor->arena, path);
    if (has_static_runtime(&facts))
        diagnose(
            doctor, VERDICT_PROBLEM, "linking",
            "%s holds NVIDIA's static runtime. Rebuild it under 'drywarp build', or with -cudart shared.",
            file);
    for (uint32_t i = 0; i < facts.calls.count; i++)
        if (is_one_of(facts.calls.items[i], unsupported_functions))
            diagnose(doctor, VERDICT_NOTE, "functions", "%s imports %s, which fails as not supported", file,
                     facts.calls.items[i]);
    examine_kernels(doctor, file, path);
    return facts.has_fat_binary || facts.imports.count;
}

/* A line of ldd's reads "NAME => PATH (ADDRESS)" or "NAME => not found". Says whether the library uses CUDA.
 */
static bool examine_library(Doctor *doctor, char *line) {
    char *name = line + strspn(line, "\t "), *arrow = strstr(name, " => "), *address = strrchr(name, '(');
    if (!arrow)
        return false;
    *arrow = 0;
    const char *path = arrow + strlen(" => ");
    if (address && address > path)
        address[-1] = 0;
    if (access(arena_format(doctor->arena, "%s/%s", doctor->context->installation.libraries, name), F_OK) ==
        0) {
        diagnose(doctor, VERDICT_OK, "libraries", "drywarp supplies %s", name);
        return true;
    }
    if (is_one_of(arena_string(doctor->arena, name, strcspn(name, ".")), GPU_LIBRARIES)) {
        diagnose(doctor, VERDICT_PROBLEM, "libraries", "drywarp has no %s, and NVIDIA's needs a real GPU. %s",
                 name,
                 starts_with(name, "libcudart") ? "Rebuild with CUDA 12 or 13, or with drywarp cc."
                                                : "Build without it.");
        return true;
    }
    if (strcmp(path, "not found") != 0)
        return examine_file(doctor, name, path);
    diagnose(doctor, VERDICT_PROBLEM, "libraries",
             "%s is not found. Install it, or add its folder to LD_LIBRARY_PATH.", name);
    return false;
}

static void examine_binary(Doctor *doctor, const char *name, const char *path) {
    unsigned machine = read_elf_facts(doctor->arena, path).machine, earlier_problems = doctor->problem_count;
    if (!machine) {
        diagnose(doctor, VERDICT_NOTE, "program",
                 "%s is no 64-bit ELF file. If it is a script, ask about the programs that it starts.", name);
        return;
    }
    if (machine != HOST_MACHINE) {
        diagnose(doctor, VERDICT_PROBLEM, "program", "%s is for another kind of CPU. Rebuild it here.", name);
        return;
    }
    const char *output = NULL;
    capture(doctor, (Words){(const char *[]){"ldd", "--", path}, 3}, &output);
    bool uses_cuda = examine_file(doctor, name, path);
    for (char *rest = (char *)output, *line; (line = strsep(&rest, "\n"));)
        uses_cuda |= examine_library(doctor, line);
    if (!uses_cuda)
        diagnose(doctor, VERDICT_NOTE, "program", "%s links no CUDA code, but may load some as it runs",
                 name);
    else if (doctor->problem_count == earlier_problems)
        diagnose(doctor, VERDICT_OK, "program", "%s can run under 'drywarp run'", name);
}

bool examine_program(Doctor *doctor, const char *name) {
    Context *context = doctor->context;
    const char *path = is_cuda_source(name) ? name : find_executable(doctor->arena, name);
    if (!path || access(path, R_OK) != 0)
        return system_failure(context, "read", name);
    if (is_cuda_source(name)) {
        Bytes executable;
        path = arena_format(doctor->arena, "%s/program", doctor->workspace);
        if (!load_compiled_source(context, name, false, &executable) ||
            !write_whole_file(context, path, executable))
            return false;
    }
    examine_binary(doctor, name, path);
    return true;
}
