// One function of the catalogue with its arguments. Its buffers hold small integers, so that results are
// exact.
#pragma once

#include "catalogue.h"
#include "testing.cuh"

#include <math.h>

constexpr int MOST_PARAMETERS = 17, BATCH = 3;

inline bool is_complex(int type) {
    return (type >= CUDA_C_32F && type <= CUDA_C_8I) || type == CUDA_C_16BF;
}

inline int real_type(int type) {
    return !is_complex(type) ? type : type == CUDA_C_16BF ? CUDA_R_16BF : type - CUDA_C_32F;
}

inline size_t real_size(int type) {
    type = real_type(type);
    return type == CUDA_R_64F ? 8 : type == CUDA_R_16F || type == CUDA_R_16BF ? 2 : type == CUDA_R_8I ? 1 : 4;
}

inline double load(int type, const char *buffer, size_t index) {
    switch (real_type(type)) {
    case CUDA_R_64F: return ((const double *)buffer)[index];
    case CUDA_R_32F: return ((const float *)buffer)[index];
    case CUDA_R_16F: return __half2float(((const __half *)buffer)[index]);
    case CUDA_R_16BF: return __bfloat162float(((const __nv_bfloat16 *)buffer)[index]);
    case CUDA_R_8I: return ((const int8_t *)buffer)[index];
    default: return ((const int *)buffer)[index];
    }
}

inline void store(int type, char *buffer, size_t index, double value) {
    switch (real_type(type)) {
    case CUDA_R_64F: ((double *)buffer)[index] = value; break;
    case CUDA_R_32F: ((float *)buffer)[index] = value; break;
    case CUDA_R_16F: ((__half *)buffer)[index] = __float2half(value); break;
    case CUDA_R_16BF: ((__nv_bfloat16 *)buffer)[index] = __float2bfloat16(value); break;
    case CUDA_R_8I: ((int8_t *)buffer)[index] = value; break;
    default: ((int *)buffer)[index] = value;
    }
}

// Whether the word is in the list, which has spaces around each.
inline bool is_among(const char *word, const char *list) {
    for (const char *at = list; (at = strstr(at, word)); at++)
        if (at[-1] == ' ' && at[strlen(word)] == ' ')
            return true;
    return false;
}

struct Parameter {
    char name[8], marks[6];
    long long value; // a buffer is passed as NULL if this is 0
    int type;
    size_t offset, count; // of a buffer: in bytes, and in real numbers

    bool is(const char *word) const {
        return !strcmp(name, word);
    }
    bool has(char mark) const {
        return strchr(marks, mark);
    }
    bool is_buffer() const {
        return marks[0] || !strcmp(name, "x") || !strcmp(name, "y") || name[0] < 'a';
    }
};

struct Trial {
    const Family &family;
    Function function;
    Parameter parameters[MOST_PARAMETERS] = {};
    int count = 0;
    bool is_wide = false, is_on_device = false, is_large = false;
    bool has_bad_inputs = false, has_bad_output = false; // they hold NaNs
    double alpha = 2, beta = -3;
    unsigned seed = 0;
    size_t vector_room = 64, matrix_room = 64; // in elements, for each of a batch

    Trial(const Family &of, const Function &chosen) : family(of), function(chosen) {
        for (const char *text = family.parameters; *text; count++) {
            Parameter &parameter = parameters[count];
            size_t length = strcspn(text, " !'*$#"), end = strcspn(text, " ");
            memcpy(parameter.name, text, length);
            memcpy(parameter.marks, text + length, end - length);
            parameter.value = parameter.is_buffer();
            text += end + (text[end] == ' ');
        }
        set(" m ", 5), set(" n ", 4), set(" k ku incx ", 2), set(" kl ", 1), set(" incy ", 3);
        set(" lda ", 7), set(" ldb ", 6), set(" ldc ", 8), set(" batch ", BATCH), set(" stride ", 64);
        set(" atype ctype ", CUDA_C_32F);
    }

    void set(const char *names, long long value) {
        for (int i = 0; i < count; i++)
            if (is_among(parameters[i].name, names))
                parameters[i].value = value;
    }

    Parameter *find(const char *name) {
        for (int i = 0; i < count; i++)
            if (parameters[i].is(name))
                return &parameters[i];
        return nullptr;
    }

    // Steps through all values of the options, and says whether there are more.
    bool next_options() {
        for (int i = 0; i < count; i++) {
            Parameter &option = parameters[i];
            int values = is_among(option.name, " trans transb ")     ? 3
                         : is_among(option.name, " uplo side diag ") ? 2
                                                                     : 0;
            if (values && (option.value = (option.value + 1) % values))
                return true;
        }
        return false;
    }

    void prepare();
    cublasStatus_t call(cublasHandle_t handle);
    unsigned hash_of_changes();

  private:
    size_t size = 0;
    int type_of(const Parameter &buffer);
    double first_value(const Parameter &buffer, size_t index, bool is_imaginary);
    bool is_on_host(const Parameter &buffer) const {
        return (buffer.has('$') && !is_on_device) || buffer.is("status");
    }
};

// All buffers of a trial lie in one slab: as it starts, as the host's arguments, on the device, and as it
// ends.
constexpr size_t SLAB_SIZE = 32 << 20;
inline char *first_slab, *host_slab, *device_slab, *last_slab;

inline void allocate_slabs() {
    first_slab = (char *)calloc(3, SLAB_SIZE);
    host_slab = first_slab + SLAB_SIZE, last_slab = host_slab + SLAB_SIZE;
    CHECK(cudaMalloc(&device_slab, SLAB_SIZE));
}

inline int Trial::type_of(const Parameter &buffer) {
    int type = buffer.is("y") ? function.output_type : function.type;
    if (find("atype") && !buffer.has('$')) {
        type = find(buffer.is("A") ? "atype" : "ctype")->value;
    } else if (find("xtype")) {
        bool is_scalar = is_among(buffer.name, " alpha c s param result ") && find("stype");
        type = find(is_scalar ? "stype" : buffer.is("y") ? "ytype" : "xtype")->value;
    } else if (buffer.has('$') && real_size(type) == 2) {
        type = CUDA_R_32F;
    }
    return buffer.has('#') ? CUDA_R_32I : buffer.has('\'') ? real_type(type) : type;
}

inline double Trial::first_value(const Parameter &buffer, size_t index, bool is_imaginary) {
    unsigned bits = mix(index + 7919 * (&buffer - parameters) + 104729 * seed);
    char name = buffer.name[1] ? 0 : buffer.name[0];
    if (buffer.has('$') || buffer.has('#')) {
        if (buffer.is("alpha") || buffer.is("beta")) {
            double factor = buffer.is("alpha") ? alpha : beta;
            return is_imaginary ? factor != 0 && factor != 1 : factor;
        }
        if (buffer.is("result"))
            return 77;
        if (buffer.is("pivots"))
            return 4 - bits % (4 - index % 4);
        if (buffer.is("param") && !index)
            return (int)(seed % 4) - 2;
        return buffer.is("d1") && seed % 8 ? 1 + (int)(bits % 7) : (int)((bits >> 8 * is_imaginary) % 7) - 3;
    }
    if (buffer.has('!') ? has_bad_output : has_bad_inputs)
        return NAN;
    if (name == 'A' && (family.traits & FACTORS || (is_large && family.traits & SOLVES))) {
        size_t leading = is_large ? find("lda")->value : 7;
        size_t row = index % matrix_room % leading, column = index % matrix_room / leading;
        if (is_large) // off the diagonal, its square is zero
            return is_imaginary ? 0 : row == column ? -1 : row % 2 && column % 2 == 0 ? (int)(bits % 2) : 0;
        if (row == (column * 3 + 1) % 4 && !is_imaginary)
            return 9;
    }
    double value = (bits & 1 ? 1 : -1) * (bits & 2 ? 1 : 2);
    if (name != 'A')
        return (int)((bits >> 8 * is_imaginary) % 9) - 4;
    // On one axis, so that dividing by it is exact.
    return !is_complex(buffer.type) || is_imaginary == !(bits & 4) ? value : 0;
}

inline void Trial::prepare() {
    size = 0;
    for (int i = 0; i < count; i++) {
        Parameter &buffer = parameters[i];
        if (!buffer.is_buffer())
            continue;
        buffer.type = type_of(buffer);
        size_t reals = 1 + is_complex(buffer.type), room = buffer.name[0] < 'a' ? matrix_room : vector_room;
        buffer.offset = size + 256;
        buffer.count = reals * (buffer.has('$') ? 5 : find("batch") ? BATCH * room : room);
        size = (buffer.offset + buffer.count * 8 + 255) / 256 * 256;
        for (size_t index = 0; index < buffer.count; index++)
            store(buffer.type, first_slab + buffer.offset, index,
                  first_value(buffer, index / reals, index % reals));
        for (int member = 0; member < BATCH; member++)
            ((char **)(first_slab + buffer.offset))[-1 - member] =
                device_slab + buffer.offset + member * room * reals * real_size(buffer.type);
    }
}

// Every argument is an integer or a pointer, and so takes one word.
inline cublasStatus_t Trial::call(cublasHandle_t handle) {
    typedef long long W;
    W w[MOST_PARAMETERS] = {};
    for (int i = 0; i < count; i++) {
        const Parameter &each = parameters[i];
        w[i] = each.value;
        if (!each.is_buffer() || !each.value)
            continue;
        w[i] = (W)(is_on_host(each) ? host_slab : device_slab) + each.offset -
               each.has('*') * BATCH * sizeof(void *);
        if (is_on_host(each))
            memcpy(host_slab + each.offset, first_slab + each.offset, each.count * 8);
    }
    CHECK(cudaMemcpy(device_slab, first_slab, size, cudaMemcpyHostToDevice));
    cublasSetPointerMode(handle, is_on_device ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST);
    typedef cublasStatus_t Any(cublasHandle_t, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W);
    Any *callee = (Any *)(is_wide && function.wide ? function.wide : function.narrow);
    return callee(handle, w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12],
                  w[13], w[14], w[15], w[16]);
}

// Forgives the signs of zeros, the payloads of NaNs, and the rounding of roots and quotients.
inline unsigned Trial::hash_of_changes() {
    static const bool is_verbose = getenv("TEST_VERBOSE");
    CHECK(cudaMemcpy(last_slab, device_slab, size, cudaMemcpyDeviceToHost));
    unsigned hash = 0;
    for (int i = 0; i < count; i++) {
        const Parameter &each = parameters[i];
        const char *first = first_slab + each.offset,
                   *last = (is_on_host(each) ? host_slab : last_slab) + each.offset;
        if (is_verbose && !each.is_buffer())
            fprintf(stderr, " %s=%lld", each.name, each.value);
        if (!each.is_buffer() || !memcmp(first, last, each.count * real_size(each.type)))
            continue;
        for (size_t index = 0; index < each.count; index++) {
            double before = load(each.type, first, index), after = load(each.type, last, index);
            double scale = is_large ? 8 : 512, rounded = floor(after * scale + 0.3);
            if (rounded == before * scale || (isnan(before) && isnan(after)))
                continue;
            hash = mix(hash + index + 1000 * i) + (isfinite(after) ? (long long)rounded : 1 << 30);
            if (is_verbose && !is_large)
                fprintf(stderr, " %s[%zu]:%g>%g", each.name, index, before, after);
        }
    }
    if (is_verbose)
        fprintf(stderr, " <- %s %d\n", family.name, function.type);
    return hash;
}
