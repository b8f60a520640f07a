// Arrays of any of cuBLAS's types, filled with numbers so small that every product of them is exact.
#pragma once

#include "testing.cuh"

#include <cublas_v2.h>
#include <initializer_list>
#include <math.h>

struct Type {
    const char *name;
    cudaDataType code;
    int bytes, parts;                 // of a real number; 2 parts make a complex one
    int exponent_bits, fraction_bits; // none for integers
};

constexpr Type F16{"f16", CUDA_R_16F, 2, 1, 5, 10}, BF16{"bf16", CUDA_R_16BF, 2, 1, 8, 7},
    F32{"f32", CUDA_R_32F, 4, 1, 8, 23}, F64{"f64", CUDA_R_64F, 8, 1, 11, 52},
    C32{"c32", CUDA_C_32F, 4, 2, 8, 23}, C64{"c64", CUDA_C_64F, 8, 2, 11, 52},
    I8{"i8", CUDA_R_8I, 1, 1, 0, 0}, CI8{"ci8", CUDA_C_8I, 1, 2, 0, 0}, U8{"u8", CUDA_R_8U, 1, 1, 0, 0},
    I32{"i32", CUDA_R_32I, 4, 1, 0, 0}, E4M3{"e4m3", CUDA_R_8F_E4M3, 1, 1, 4, 3},
    E5M2{"e5m2", CUDA_R_8F_E5M2, 1, 1, 5, 2};

// The type must hold the value exactly, as 0 or a normal number.
inline uint64_t encode(Type type, double value) {
    if (!type.exponent_bits || value == 0)
        return (int64_t)value;
    int exponent;
    uint64_t fraction = ldexp(frexp(fabs(value), &exponent) * 2 - 1, type.fraction_bits);
    uint64_t top = (value < 0) << type.exponent_bits | (exponent - 2 + (1 << (type.exponent_bits - 1)));
    return top << type.fraction_bits | fraction;
}

// Infinities and NaNs come out as large numbers.
inline double decode(Type type, uint64_t bits) {
    if (!type.exponent_bits)
        return type.code == CUDA_R_8U ? bits : type.bytes == 1 ? (int8_t)bits : (double)(int32_t)bits;
    int exponent = bits >> type.fraction_bits & ((1 << type.exponent_bits) - 1);
    double fraction = ldexp(bits & ((1ull << type.fraction_bits) - 1), -type.fraction_bits);
    double value =
        ldexp(exponent ? 1 + fraction : 2 * fraction, exponent + 1 - (1 << (type.exponent_bits - 1)));
    return bits >> (type.exponent_bits + type.fraction_bits) ? -value : value;
}

// A factor in host memory.
struct Factor {
    alignas(16) char bytes[16] = {};

    Factor(Type type, double real, double imaginary = 0) {
        for (int part = 0; part < type.parts; part++) {
            uint64_t bits = encode(type, part ? imaginary : real);
            memcpy(bytes + part * type.bytes, &bits, type.bytes);
        }
    }
    template <class T> operator const T *() const {
        return (const T *)bytes;
    }
};

class Array {
  public:
    // Whole numbers from -2 to 2, times the unit.
    Array(Type type, size_t count, unsigned seed, double unit = 1)
        : type(type), numbers(count * type.parts), host(new char[size()]) {
        CHECK(cudaMalloc((void **)&data, size()));
        fill([=](size_t i) { return ((int)(mix(i + mix(seed)) % 5) - 2) * unit; });
    }
    Array(const Array &) = delete;
    ~Array() {
        cudaFree(data);
        delete[] host;
    }

    template <class T> operator T *() const {
        return (T *)data;
    }

    char *at(size_t element) const {
        return data + element * type.parts * type.bytes;
    }

    template <class Function> void fill(Function value_at) {
        fill_bits([&](size_t i) { return encode(type, value_at(i)); });
    }

    template <class Function> void fill_bits(Function bits_at) {
        for (size_t i = 0; i < numbers; i++) {
            uint64_t bits = bits_at(i);
            memcpy(host + i * type.bytes, &bits, type.bytes);
        }
        CHECK(cudaMemcpy(data, host, size(), cudaMemcpyHostToDevice));
        CHECK(cudaDeviceSynchronize());
    }

    void fill_with_nans() {
        CHECK(cudaMemset(data, 0xff, size()));
    }

    void download() {
        CHECK(cudaDeviceSynchronize());
        CHECK(cudaMemcpy(host, data, size(), cudaMemcpyDeviceToHost));
    }

    // As of the last download.
    double operator()(size_t number) const {
        uint64_t bits = 0;
        memcpy(&bits, host + number * type.bytes, type.bytes);
        return decode(type, bits);
    }

    // Of the values, gaps included. The sign of a zero does not count.
    unsigned hash() {
        download();
        unsigned hash = 0;
        for (size_t i = 0; i < numbers; i++) {
            uint64_t bits = encode(F64, fmax(-1e300, fmin(1e300, (*this)(i))));
            hash = mix(mix(hash + (bits >> 32)) + bits);
        }
        return hash;
    }

    const Type type;

  private:
    size_t size() const {
        return numbers * type.bytes;
    }

    size_t numbers;
    char *host, *data;
};

// Device pointers to the matrices of an array, the last one first.
class Pointers {
  public:
    Pointers(const Array &array, size_t count, size_t stride) : table(count) {
        char **host = new char *[count];
        for (size_t i = 0; i < count; i++)
            host[i] = array.at((count - 1 - i) * stride);
        table.upload(host);
        CHECK(cudaDeviceSynchronize());
        delete[] host;
    }
    template <class T> operator T **() const {
        return (T **)(char **)table;
    }

  private:
    Buffer<char *> table;
};

inline const char *status_name(cublasStatus_t status) {
    switch (status) {
    case CUBLAS_STATUS_SUCCESS: return "ok";
    case CUBLAS_STATUS_NOT_INITIALIZED: return "not initialized";
    case CUBLAS_STATUS_INVALID_VALUE: return "invalid";
    case CUBLAS_STATUS_NOT_SUPPORTED: return "not supported";
    default: return cublasGetStatusName(status);
    }
}

#define SHOW(...) printf("%s: %s\n", #__VA_ARGS__, status_name(__VA_ARGS__))
