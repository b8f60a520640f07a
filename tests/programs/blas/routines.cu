// Every function of the catalogue in every type: its results, and its answers to wrong arguments. A line has
// a column for each type. With TEST_VERBOSE, what each call changes goes to standard error.
// test: flags -lcublas -O1
// test: each results large types arguments nulls
#include "trial.h"

#include <sys/mman.h>
#include <unistd.h>

static cublasHandle_t handle;
static FILE *out; // standard output itself gathers what the library prints

static unsigned outcome(Trial &trial) {
    unsigned status = trial.call(handle);
    return status ? status : trial.hash_of_changes();
}

// What the library has printed since the last time.
static const char *printed() {
    static char text[256];
    static off_t seen;
    fflush(stdout);
    ssize_t length = pread(STDOUT_FILENO, text, sizeof text - 1, seen);
    text[length] = 0;
    seen = lseek(STDOUT_FILENO, 0, SEEK_END);
    return text;
}

// ---- Results ----

static unsigned hash_of_all_options(Trial &trial) {
    unsigned hash = 0, seeds = !trial.find("n") ? 48 : trial.find("param") ? 4 : 1;
    for (trial.seed = 0; trial.seed < seeds; trial.seed++) {
        trial.prepare();
        do
            hash = hash * 31 + outcome(trial);
        while (trial.next_options());
    }
    return hash;
}

struct Case {
    const char *name, *needs;
    void (*apply)(Trial &trial);
};

// clang-format off
static const Case CASES[] = {
    {"plain", nullptr, [](Trial &) {}},
    {"device,64", nullptr, [](Trial &t) { t.is_on_device = t.is_wide = true; }},
    {"dense", "incx", [](Trial &t) { t.set(" incx incy ", 1); }},
    {"-x", "incx", [](Trial &t) { t.set(" incx ", -2); }},
    {"-y", "incy", [](Trial &t) { t.set(" incy ", -1); }},
    {"same-x", "incx", [](Trial &t) { t.set(" incx ", t.find("x")->has('!')); }},
    {"CONJG", "trans", [](Trial &t) { t.set(" trans transb ", CUBLAS_OP_CONJG); }},
    {"k=0", "k", [](Trial &t) { t.set(" k ", !!strstr(t.family.name, "3m")); }},
    {"k=5", "k", [](Trial &t) { t.set(" k ", 5); }},
    {"m=0", "m", [](Trial &t) { t.set(" m ", 0); }},
    {"n=0", "n", [](Trial &t) { t.set(" n ", 0); }},
    {"n=0,device", "result", [](Trial &t) { t.set(" n ", 0), t.is_on_device = true; }},
    {"NaNs", "result", [](Trial &t) { t.has_bad_inputs = true; }},
    {"alpha=0", "alpha", [](Trial &t) { t.alpha = 0, t.has_bad_inputs = true; }},
    {"alpha=0,device", "alpha", [](Trial &t) { t.alpha = 0, t.has_bad_inputs = t.is_on_device = true; }},
    {"beta=0", "beta", [](Trial &t) { t.beta = 0, t.has_bad_output = true; }},
    {"both=0,device", "beta", [](Trial &t) { t.alpha = t.beta = 0, t.has_bad_output = t.is_on_device = true; }},
    {"alpha=0,beta=1", "beta", [](Trial &t) { t.alpha = 0, t.beta = 1, t.has_bad_inputs = true; }},
    {"alpha=0,beta=1,device", "beta", [](Trial &t) { t.alpha = 0, t.beta = 1, t.has_bad_inputs = t.is_on_device = true; }},
    {"no-pivots", "pivots", [](Trial &t) { t.set(" pivots ", 0); }},
};
// clang-format on

static void show_results(const Family &family) {
    for (const Case &each : CASES) {
        if (each.needs && !Trial(family, family.functions[0]).find(each.needs))
            continue;
        fprintf(out, "%s %s:", family.name, each.name);
        for (const Function &function : family.functions) {
            Trial trial(family, function);
            each.apply(trial);
            trial.has_bad_inputs &= !(family.traits & FICKLE);
            if (function.narrow)
                fprintf(out, " %x", hash_of_all_options(trial));
        }
        fprintf(out, "\n");
    }
}

static void show_large(const Family &family) {
    if (!(family.traits & SPLIT))
        return;
    fprintf(out, "%s:", family.name);
    for (const Function &function : family.functions) {
        if (function.narrow == nullptr || function.type == CUDA_R_64F || function.type == CUDA_C_32F)
            continue;
        Trial trial(family, function);
        bool has_matrix = trial.find("A"), has_vector = trial.find("x");
        int n = !has_matrix ? 140001 : has_vector ? 410 : trial.find("transb") ? 270 : 201, m = n + n / 4;
        trial.set(" m ", m), trial.set(" n ", n), trial.set(" k ", 190), trial.set(" lda ldb ldc ", m + 1);
        trial.set(" incx ", trial.find("y") ? -2 : 2), trial.set(" incy ", 1);
        trial.is_large = true;
        trial.matrix_room = (size_t)(m + 1) * (has_vector ? n : m), trial.vector_room = 2 * m;
        trial.set(" stride ", 0);
        if (trial.find("batch")) // one A and one x for all
            trial.parameters[trial.count - 2].value = trial.vector_room;
        fprintf(out, " %x", hash_of_all_options(trial));
    }
    fprintf(out, "\n");
}

// The combinations of types that a function with Ex takes.
static void show_types(const Family &family) {
    static const int types[] = {CUDA_R_16F,  CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F, CUDA_C_16F,
                                CUDA_C_16BF, CUDA_C_32F,  CUDA_C_64F, CUDA_C_8I};
    Trial trial(family, family.functions[0]);
    for (int index = 0; trial.find("atype") && index < 9; index++) {
        trial.set(" atype ", types[index]), trial.set(" lda k ", 4);
        fprintf(out, "%s %d: %x\n", family.name, types[index], hash_of_all_options(trial));
    }
    if (!trial.find("xtype"))
        return;
    int counts[17] = {};
    for (int code = 0; code < 9 * 9 * 9 * 9; code++) {
        int x = types[code / 729], y = types[code / 81 % 9], scalar = types[code / 9 % 9],
            execution = types[code % 9];
        if ((!trial.find("ytype") && y != x) || (!trial.find("stype") && code % 81) ||
            (y != x && scalar != x && code % 81 && code % 81 != 20))
            continue;
        trial.set(" xtype ", x), trial.set(" ytype ", y), trial.set(" stype ", scalar),
            trial.set(" etype ", execution);
        trial.seed = 1;
        trial.prepare();
        unsigned status = trial.call(handle);
        counts[status]++;
        if (!status)
            fprintf(out, "%s %d %d %d %d: %x\n", family.name, x, y, scalar, execution,
                    trial.hash_of_changes());
    }
    fprintf(out, "%s: %d invalid, %d not supported\n", family.name, counts[CUBLAS_STATUS_INVALID_VALUE],
            counts[CUBLAS_STATUS_NOT_SUPPORTED]);
}

// ---- Wrong arguments ----

// The status, the parameter that the library's message blames, and the status that some give through a
// pointer.
static void show_answer(Trial &trial) {
    fprintf(out, "%d", trial.call(handle));
    const char *number = strstr(printed(), "number");
    if (number)
        fprintf(out, "#%ld", strtol(number + strlen("number"), nullptr, 10));
    if (const Parameter *status = trial.find("status"))
        fprintf(out, "(%d)", *(int *)(host_slab + status->offset));
}

static void show_change(Trial trial, int index, long long value) {
    trial.parameters[index].value = value;
    fprintf(out, " %s=%lld:", trial.parameters[index].name, value);
    show_answer(trial);
}

static void show_least_leading(Trial trial, int index) {
    fprintf(out, " %s>=", trial.parameters[index].name);
    do {
        long long &leading = trial.parameters[index].value;
        for (leading = 0; leading < 7 && trial.call(handle);)
            leading++;
        fprintf(out, "%lld", leading);
    } while (trial.next_options());
    printed();
}

static void show_parameter(const Trial &trial, int index) {
    const char *name = trial.parameters[index].name;
    if (is_among(name, " trans transb uplo side diag ")) {
        show_change(trial, index, name[0] == 't' ? CUBLAS_OP_CONJG : 2);
        show_change(trial, index, 9);
        for (int value = 1; name[0] == 't' && value < 3; value++)
            show_change(trial, index, value);
    } else if (is_among(name, " m n k kl ku batch ")) {
        show_change(trial, index, -1);
        show_change(trial, index, 0);
    } else if (is_among(name, " incx incy ")) {
        show_change(trial, index, 0);
    } else if (is_among(name, " lda ldb ldc ")) {
        show_change(trial, index, 0);
        show_least_leading(trial, index);
        Trial empty = trial;
        empty.set(" m n k ", 0);
        show_change(empty, index, 0);
    }
}

// Spoils one more parameter at a time, from the last, which shows the order of the checks.
static void show_precedence(Trial trial) {
    fprintf(out, " order");
    for (int index = trial.count; index--;) {
        Parameter &each = trial.parameters[index];
        if (each.is_buffer() || each.is("stride") || strstr(each.name, "type"))
            continue;
        each.value = each.name[0] == 'i' ? 0 : -1;
        fprintf(out, " ");
        show_answer(trial);
    }
}

static void show_arguments(const Family &family) {
    for (const Function &function : family.functions) {
        Trial trial(family, function);
        if (!function.narrow || !trial.find("n"))
            continue;
        trial.prepare();
        fprintf(out, "%s %d:", family.name, function.type);
        for (int index = 0; index < trial.count; index++)
            show_parameter(trial, index);
        show_precedence(trial);
        trial.set(" n ", -1);
        for (int width = 0; width < 2; width++, trial.is_wide = true) {
            trial.call(handle);
            const char *message = printed();
            fprintf(out, " |%.*s", (int)strcspn(message, "\n"), message);
        }
        fprintf(out, "\n");
    }
}

// The calls are captured, so that none runs with the NULL that it lets through. For each array there is a
// status in device pointer mode, with n = 0, and with factors on the host: as usual, alpha = 0, and also beta
// = 0 or 1.
static void show_nulls(const Family &family) {
    static cudaStream_t stream;
    if (family.traits & FICKLE)
        return;
    if (!stream)
        CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    cublasSetStream(handle, stream);
    const Trial usual(family, family.functions[0]);
    fprintf(out, "%s:", family.name);
    for (int index = 0; index < usual.count; index++) {
        const Parameter &buffer = usual.parameters[index];
        if (!buffer.is_buffer() || buffer.has('$') || buffer.is("status"))
            continue;
        fprintf(out, " %s", buffer.name);
        for (int way = 0; way < 6; way++) {
            Trial trial = usual;
            if (way > 1 && !trial.find("alpha"))
                break;
            trial.is_on_device = way < 2;
            trial.alpha = way > 2 ? 0 : 2, trial.beta = way > 3 ? way - 4 : 3;
            trial.set(" n ", way == 1 ? 0 : 4);
            trial.prepare();
            trial.parameters[index].value = 0;
            cudaGraph_t graph;
            CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
            fprintf(out, ":");
            show_answer(trial);
            if (!cudaStreamEndCapture(stream, &graph))
                cudaGraphDestroy(graph);
        }
    }
    fprintf(out, "\n");
}

int main(int, char **arguments) {
    out = fdopen(dup(STDOUT_FILENO), "w");
    setvbuf(out, nullptr, _IOLBF, 0);
    setvbuf(stderr, nullptr, _IOLBF, 0);
    dup2(memfd_create("printed", 0), STDOUT_FILENO);
    allocate_slabs();
    cublasCreate(&handle);
    char part = arguments[1][0];
    for (const Family &family : FAMILIES)
        (part == 'r'   ? show_results
         : part == 'l' ? show_large
         : part == 'n' ? show_nulls
         : part == 't' ? show_types
                       : show_arguments)(family);
    return cublasDestroy(handle);
}
