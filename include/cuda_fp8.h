/* The 8-bit formats E4M3, E5M2 and E8M0. */
#ifndef __CUDA_FP8_H__ /* programs test for this name */
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include <assert.h> /* programs count on this */
#include <drywarp/device/tiny_floats.h>

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned int __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

/* E4M3 has no infinity: its last code is NaN, and all others are numbers. */
DRYWARP_SMALL __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x, __nv_saturation_t saturation,
                                                        __nv_fp8_interpretation_t format) {
    using E4M3 = __drywarp::SmallFormat<4, 3>;
    using E5M2 = __drywarp::SmallFormat<5, 2>;
    bool is_e4m3 = format == __NV_E4M3;
    unsigned code =
        is_e4m3 ? E4M3::round_magnitude(x, __drywarp::rn) : E5M2::round_magnitude(x, __drywarp::rn);
    unsigned limit = (is_e4m3 ? E4M3::not_a_number : E5M2::infinity) - (saturation == __NV_SATFINITE);
    return x != x ? E4M3::not_a_number : E4M3::sign_of(x) | (code < limit ? code : limit);
}

DRYWARP_SMALL __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
    if (format == __NV_E5M2)
        return __half(__drywarp::SmallFormat<5, 2>::decode(x));
    return __half((x & 0x7f) == 0x7f ? NAN : __drywarp::SmallFormat<4, 3>::decode_finite(x));
}

DRYWARP_SMALL __nv_fp8_storage_t __nv_cvt_float_to_fp8(float x, __nv_saturation_t saturation,
                                                       __nv_fp8_interpretation_t format) {
    return __nv_cvt_double_to_fp8(x, saturation, format);
}

DRYWARP_SMALL __nv_fp8_storage_t __nv_cvt_halfraw_to_fp8(__half_raw x, __nv_saturation_t saturation,
                                                         __nv_fp8_interpretation_t format) {
    return __nv_cvt_float_to_fp8(__half(x), saturation, format);
}

DRYWARP_SMALL __nv_fp8_storage_t __nv_cvt_bfloat16raw_to_fp8(__nv_bfloat16_raw x,
                                                             __nv_saturation_t saturation,
                                                             __nv_fp8_interpretation_t format) {
    return __nv_cvt_float_to_fp8(__nv_bfloat16(x), saturation, format);
}

DRYWARP_SMALL __nv_fp8x2_storage_t __nv_cvt_double2_to_fp8x2(double2 x, __nv_saturation_t saturation,
                                                             __nv_fp8_interpretation_t format) {
    return __nv_cvt_double_to_fp8(x.x, saturation, format) | __nv_cvt_double_to_fp8(x.y, saturation, format)
                                                                 << 8;
}

DRYWARP_SMALL __nv_fp8x2_storage_t __nv_cvt_float2_to_fp8x2(float2 x, __nv_saturation_t saturation,
                                                            __nv_fp8_interpretation_t format) {
    return __nv_cvt_double2_to_fp8x2({x.x, x.y}, saturation, format);
}

DRYWARP_SMALL __nv_fp8x2_storage_t __nv_cvt_halfraw2_to_fp8x2(__half2_raw x, __nv_saturation_t saturation,
                                                              __nv_fp8_interpretation_t format) {
    return __nv_cvt_float2_to_fp8x2(__half22float2(x), saturation, format);
}

DRYWARP_SMALL __nv_fp8x2_storage_t __nv_cvt_bfloat16raw2_to_fp8x2(__nv_bfloat162_raw x,
                                                                  __nv_saturation_t saturation,
                                                                  __nv_fp8_interpretation_t format) {
    return __nv_cvt_float2_to_fp8x2(__bfloat1622float2(x), saturation, format);
}

DRYWARP_SMALL __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x,
                                                     __nv_fp8_interpretation_t format) {
    return {__nv_cvt_fp8_to_halfraw(x & 0xff, format).x, __nv_cvt_fp8_to_halfraw(x >> 8, format).x};
}

/* ---- E8M0: a power of two, without a sign or a zero. It rounds toward zero or up. ---- */

DRYWARP_SMALL __nv_fp8_storage_t __nv_cvt_double_to_e8m0(double x, __nv_saturation_t saturation,
                                                         cudaRoundMode mode) {
    unsigned long long bits = __drywarp::same_bits<unsigned long long>(fabs(x));
    int code = int(bits >> 52) - 1023 + 127 + (mode == cudaRoundPosInf && bits << 12);
    int limit = 0xff - (saturation == __NV_SATFINITE && x == x);
    return code < 0 ? 0 : code < limit ? code : limit;
}

DRYWARP_SMALL __nv_fp8_storage_t __nv_cvt_float_to_e8m0(float x, __nv_saturation_t saturation,
                                                        cudaRoundMode mode) {
    return __nv_cvt_double_to_e8m0(x, saturation, mode);
}

DRYWARP_SMALL __nv_fp8_storage_t __nv_cvt_bfloat16raw_to_e8m0(__nv_bfloat16_raw x,
                                                              __nv_saturation_t saturation,
                                                              cudaRoundMode mode) {
    return __nv_cvt_float_to_e8m0(__nv_bfloat16(x), saturation, mode);
}

DRYWARP_SMALL __nv_fp8x2_storage_t __nv_cvt_double2_to_e8m0x2(double2 x, __nv_saturation_t saturation,
                                                              cudaRoundMode mode) {
    return __nv_cvt_double_to_e8m0(x.x, saturation, mode) | __nv_cvt_double_to_e8m0(x.y, saturation, mode)
                                                                << 8;
}

DRYWARP_SMALL __nv_fp8x2_storage_t __nv_cvt_float2_to_e8m0x2(float2 x, __nv_saturation_t saturation,
                                                             cudaRoundMode mode) {
    return __nv_cvt_double2_to_e8m0x2({x.x, x.y}, saturation, mode);
}

DRYWARP_SMALL __nv_fp8x2_storage_t __nv_cvt_bfloat162raw_to_e8m0x2(__nv_bfloat162_raw x,
                                                                   __nv_saturation_t saturation,
                                                                   cudaRoundMode mode) {
    return __nv_cvt_float2_to_e8m0x2(__bfloat1622float2(x), saturation, mode);
}

DRYWARP_SMALL __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
    return {(unsigned short)(x == 0 ? 0x0040 : x == 0xff ? 0x7fff : x << 7)};
}

DRYWARP_SMALL __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t x) {
    return {__nv_cvt_e8m0_to_bf16raw(x & 0xff).x, __nv_cvt_e8m0_to_bf16raw(x >> 8).x};
}

/* ---- The classes ---- */

namespace __drywarp {

template <__nv_fp8_interpretation_t format> struct Fp8Codec {
    static constexpr int stride = 8;
    static DRYWARP_SMALL unsigned encode(double x) {
        return __nv_cvt_double_to_fp8(x, __NV_SATFINITE, format);
    }
    static DRYWARP_SMALL float decode(unsigned code) {
        return __half(__nv_cvt_fp8_to_halfraw(code, format));
    }
};

struct ScaleCodec {
    static constexpr int stride = 8;
    static DRYWARP_SMALL unsigned encode(double x) {
        return __nv_cvt_double_to_e8m0(x, __NV_SATFINITE, cudaRoundPosInf);
    }
    static DRYWARP_SMALL float decode(unsigned code) {
        return __nv_bfloat16(__nv_cvt_e8m0_to_bf16raw(code));
    }
};

} // namespace __drywarp

DRYWARP_TINY_TYPES(fp8, e4m3, Fp8Codec<__NV_E4M3>);
DRYWARP_TINY_TYPES(fp8, e5m2, Fp8Codec<__NV_E5M2>);
DRYWARP_TINY_TYPES(fp8, e8m0, ScaleCodec);

#endif
