/* The instructions behind mma.h, for each shape and type. */
#ifndef DRYWARP_DEVICE_FRAGMENTS_H
#define DRYWARP_DEVICE_FRAGMENTS_H

namespace __drywarp {

/* How elements of a type are named, held in a fragment, and pointed to. */
template <class T, class Own = T> struct StoredAs {
    using Element = Own;
    using Storage = Own;
    using Memory = Own;
    static constexpr int bits = 8 * sizeof(Own);
    static DRYWARP_DEVICE Own repeat(const Own &value) { return value; }
};

template <class Word, int width> struct Packed {
    using Element = Word;
    using Storage = Word;
    using Memory = void;
    static constexpr int bits = width;
    static DRYWARP_DEVICE Word repeat(Word value) {
        return (value & ((1U << width) - 1)) * (~0U / ((1U << width) - 1));
    }
};

template <class T> struct Stored : StoredAs<T> {};
template <> struct Stored<nvcuda::wmma::precision::tf32> : StoredAs<float> {};
template <> struct Stored<nvcuda::wmma::experimental::precision::u4> : Packed<unsigned, 4> {};
template <> struct Stored<nvcuda::wmma::experimental::precision::s4> : Packed<int, 4> {};
template <> struct Stored<nvcuda::wmma::experimental::precision::b1> : Packed<unsigned, 1> {};

/* Only the shapes and types that exist are defined. */
template <class Use, int m, int n, int k, class T> struct Fragment;
template <int m, int n, int k, class D, class T, class C> struct Product;

template <class T, int count> struct FragmentOf : Stored<T> {
    static constexpr int words = count, elements = 32 * count / Stored<T>::bits;
};

/* Every instruction gets eight registers for each fragment, and names as many as it has. */
template <class Word> struct FragmentRegisters {
    Word at[8] = {};
    template <class T, int count> __device__ FragmentRegisters(const T (&x)[count]) {
        __builtin_memcpy(at, x, sizeof x);
    }
    FragmentRegisters() = default;
    template <class T, int count> __device__ void give(T (&x)[count]) const {
        __builtin_memcpy((void *)x, at, sizeof x);
    }
};

} // namespace __drywarp

#define DRYWARP_EIGHT(kind, r)                                                                               \
    kind((r).at[0]), kind((r).at[1]), kind((r).at[2]), kind((r).at[3]), kind((r).at[4]), kind((r).at[5]),    \
        kind((r).at[6]), kind((r).at[7])
#define DRYWARP_D_1 "{%0}"
#define DRYWARP_D_2 "{%0, %1}"
#define DRYWARP_D_4 "{%0, %1, %2, %3}"
#define DRYWARP_D_8 "{%0, %1, %2, %3, %4, %5, %6, %7}"
#define DRYWARP_A_1 "{%8}"
#define DRYWARP_A_2 "{%8, %9}"
#define DRYWARP_A_4 "{%8, %9, %10, %11}"
#define DRYWARP_A_8 "{%8, %9, %10, %11, %12, %13, %14, %15}"
#define DRYWARP_B_1 "{%16}"
#define DRYWARP_B_2 "{%16, %17}"
#define DRYWARP_B_4 "{%16, %17, %18, %19}"
#define DRYWARP_B_8 "{%16, %17, %18, %19, %20, %21, %22, %23}"
#define DRYWARP_SHAPE(m, n, k) ".m" #m "n" #n "k" #k

#define DRYWARP_LOAD_FRAGMENT(letter, layout, shape, name, count, kind)                                      \
    asm volatile("wmma.load." letter ".sync.aligned." layout shape "." name " " DRYWARP_D_##count            \
                 ", [%8], %9;"                                                                               \
                 : DRYWARP_EIGHT("=" kind, r)                                                                \
                 : "l"(place), "r"(stride)                                                                   \
                 : "memory")
#define DRYWARP_STORE_FRAGMENT(layout, shape, name, count, kind)                                             \
    asm volatile("wmma.store.d.sync.aligned." layout shape "." name " [%8], " DRYWARP_D_##count              \
                 ", %9;" ::DRYWARP_EIGHT(kind, r),                                                           \
                 "l"(place), "r"(stride)                                                                     \
                 : "memory")

/* A register is a Word, and its constraint is `kind`. */
#define DRYWARP_FRAGMENT(Use, letter, m, n, k, T, name, count, Word, kind)                                   \
    template <>                                                                                              \
    struct __drywarp::Fragment<nvcuda::wmma::Use, m, n, k, T> : FragmentOf<T, sizeof(Word) / 4 * (count)> {  \
        template <class X>                                                                                   \
        static DRYWARP_DEVICE void load(X &x, const void *place, unsigned stride, bool by_columns) {         \
            FragmentRegisters<Word> r;                                                                       \
            if (by_columns)                                                                                  \
                DRYWARP_LOAD_FRAGMENT(letter, "col", DRYWARP_SHAPE(m, n, k), name, count, kind);             \
            else                                                                                             \
                DRYWARP_LOAD_FRAGMENT(letter, "row", DRYWARP_SHAPE(m, n, k), name, count, kind);             \
            r.give(x);                                                                                       \
        }                                                                                                    \
        template <class X>                                                                                   \
        static DRYWARP_DEVICE void store(void *place, const X &x, unsigned stride, bool by_columns) {        \
            FragmentRegisters<Word> r(x);                                                                    \
            if (by_columns)                                                                                  \
                DRYWARP_STORE_FRAGMENT("col", DRYWARP_SHAPE(m, n, k), name, count, kind);                    \
            else                                                                                             \
                DRYWARP_STORE_FRAGMENT("row", DRYWARP_SHAPE(m, n, k), name, count, kind);                    \
        }                                                                                                    \
    };

/* The sums come in and go out in one set of registers. A fragment's layout in memory makes no difference
 * here. */
#define DRYWARP_MULTIPLY(text, d_count, a_count, b_count, c_count, kind)                                     \
    asm volatile("wmma.mma.sync.aligned.row.col" text " " DRYWARP_D_##d_count ", " DRYWARP_A_##a_count       \
                 ", " DRYWARP_B_##b_count ", " DRYWARP_D_##c_count ";"                                       \
                 : DRYWARP_EIGHT("+" kind, sums)                                                             \
                 : DRYWARP_EIGHT(kind, left), DRYWARP_EIGHT(kind, right))

/* `plain` and `other` are the modifiers without and with the last argument. */
#define DRYWARP_FRAGMENT_PRODUCT(m, n, k, D, T, C, types, plain, other, d_count, a_count, b_count, c_count,  \
                                 Word, kind)                                                                 \
    template <> struct __drywarp::Product<m, n, k, D, T, C> {                                                \
        template <class W, class X, class Y, class Z>                                                        \
        static DRYWARP_DEVICE void make(W &d, const X &a, const Y &b, const Z &c, bool is_other) {           \
            FragmentRegisters<Word> left(a), right(b), sums(c);                                              \
            if (is_other)                                                                                    \
                DRYWARP_MULTIPLY(DRYWARP_SHAPE(m, n, k) types other, d_count, a_count, b_count, c_count,     \
                                 kind);                                                                      \
            else                                                                                             \
                DRYWARP_MULTIPLY(DRYWARP_SHAPE(m, n, k) types plain, d_count, a_count, b_count, c_count,     \
                                 kind);                                                                      \
            sums.give(d);                                                                                    \
        }                                                                                                    \
    };

#define DRYWARP_SUMS(m, n, k, T, name, count)                                                                \
    DRYWARP_FRAGMENT(accumulator, "c", m, n, k, T, name, count, unsigned, "r")
#define DRYWARP_FACTORS(m, n, k, T, name, a_count, b_count)                                                  \
    DRYWARP_FRAGMENT(matrix_a, "a", m, n, k, T, name, a_count, unsigned, "r")                                \
    DRYWARP_FRAGMENT(matrix_b, "b", m, n, k, T, name, b_count, unsigned, "r")
#define DRYWARP_FLOATS(m, n, k, T, name, a_count, b_count)                                                   \
    DRYWARP_FACTORS(m, n, k, T, name, a_count, b_count)                                                      \
    DRYWARP_FRAGMENT_PRODUCT(m, n, k, float, T, float, ".f32." name "." name ".f32", "", "", 8, a_count,     \
                             b_count, 8, unsigned, "r")
#define DRYWARP_INTEGERS(m, n, k, T, name, plain, other, a_count, b_count, count)                            \
    DRYWARP_FACTORS(m, n, k, T, name, a_count, b_count)                                                      \
    DRYWARP_FRAGMENT_PRODUCT(m, n, k, int, T, int, ".s32." name "." name ".s32", plain, other, count,        \
                             a_count, b_count, count, unsigned, "r")
#define DRYWARP_HALVES(m, n, D, C, types, d_count, c_count)                                                  \
    DRYWARP_FRAGMENT_PRODUCT(m, n, 16, D, __half, C, types, "", "", d_count, 8, 8, c_count, unsigned, "r")
#define DRYWARP_WIDE_SHAPE(m, n, a_halves, b_halves, a_bytes, b_bytes)                                       \
    DRYWARP_SUMS(m, n, 16, __half, "f16", 4)                                                                 \
    DRYWARP_SUMS(m, n, 16, float, "f32", 8)                                                                  \
    DRYWARP_SUMS(m, n, 16, int, "s32", 8)                                                                    \
    DRYWARP_FACTORS(m, n, 16, __half, "f16", 8, 8)                                                           \
    DRYWARP_HALVES(m, n, __half, __half, ".f16.f16", 4, 4)                                                   \
    DRYWARP_HALVES(m, n, __half, float, ".f16.f32", 4, 8)                                                    \
    DRYWARP_HALVES(m, n, float, __half, ".f32.f16", 8, 4)                                                    \
    DRYWARP_HALVES(m, n, float, float, ".f32.f32", 8, 8)                                                     \
    DRYWARP_FLOATS(m, n, 16, __nv_bfloat16, "bf16", a_halves, b_halves)                                      \
    DRYWARP_INTEGERS(m, n, 16, signed char, "s8", "", ".satfinite", a_bytes, b_bytes, 8)                     \
    DRYWARP_INTEGERS(m, n, 16, unsigned char, "u8", "", ".satfinite", a_bytes, b_bytes, 8)

DRYWARP_WIDE_SHAPE(16, 16, 4, 4, 2, 2)
DRYWARP_WIDE_SHAPE(32, 8, 8, 2, 4, 1)
DRYWARP_WIDE_SHAPE(8, 32, 2, 8, 1, 4)
DRYWARP_SUMS(16, 16, 8, float, "f32", 8)
DRYWARP_FLOATS(16, 16, 8, nvcuda::wmma::precision::tf32, "tf32", 4, 4)
DRYWARP_SUMS(8, 8, 32, int, "s32", 2)
DRYWARP_INTEGERS(8, 8, 32, nvcuda::wmma::experimental::precision::s4, "s4", "", ".satfinite", 1, 1, 2)
DRYWARP_INTEGERS(8, 8, 32, nvcuda::wmma::experimental::precision::u4, "u4", "", ".satfinite", 1, 1, 2)
DRYWARP_SUMS(8, 8, 128, int, "s32", 2)
DRYWARP_INTEGERS(8, 8, 128, nvcuda::wmma::experimental::precision::b1, "b1", ".xor.popc", ".and.popc", 1, 1,
                 2)
DRYWARP_FRAGMENT(matrix_a, "a", 8, 8, 4, double, "f64", 1, double, "d")
DRYWARP_FRAGMENT(matrix_b, "b", 8, 8, 4, double, "f64", 1, double, "d")
DRYWARP_FRAGMENT(accumulator, "c", 8, 8, 4, double, "f64", 2, double, "d")
DRYWARP_FRAGMENT_PRODUCT(8, 8, 4, double, double, double, ".f64.f64.f64.f64", "", "", 2, 1, 1, 2, double, "d")

#endif
