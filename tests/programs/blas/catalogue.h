// Every function of cuBLAS that computes, other than general products, with its parameters after the handle.
//
// Marks after a parameter: ! it is the output, ' it is real, * it is an array of pointers, $ it is a scalar
// that follows the pointer mode, # it holds ints.
#pragma once

#include <cublas_v2.h>

enum Trait {
    SPLIT = 1,   // also tried with sizes that take several parts
    SOLVES = 2,  // when large, A must have an exact inverse
    FACTORS = 4, // A needs pivots that rounding cannot change
    FICKLE = 8   // what an H100 makes of NULLs, or of NaNs times zero, follows no rule
};

struct Function {
    void *narrow, *wide;
    cudaDataType type, output_type;
};

struct Family {
    const char *name, *parameters;
    int traits;
    Function functions[4];
};

// clang-format off
#define WIDE(name, type) {(void *)cublas##name, (void *)cublas##name##_64, type, type}
#define NARROW(name, type) {(void *)cublas##name, nullptr, type, type}
#define MIXED(name, type, output) {(void *)cublas##name, (void *)cublas##name##_64, type, output}
#define REALS(F, name) F(S##name, CUDA_R_32F), F(D##name, CUDA_R_64F)
#define COMPLEXES(F, name) F(C##name, CUDA_C_32F), F(Z##name, CUDA_C_64F)
#define SDCZ(F, name) REALS(F, name), COMPLEXES(F, name)
#define ROW(types, name, traits, parameters) {#name, parameters, traits, {types(WIDE, name)}}
#define ROW_32(types, name, traits, parameters) {#name, parameters, traits, {types(NARROW, name)}}
#define EX(F, name) F(name, CUDA_R_32F)
#define COMPLEX_EX(F, name) F(name, CUDA_C_32F)
#define NORMS(F, name) REALS(F, name), F(Sc##name, CUDA_C_32F), F(Dz##name, CUDA_C_64F)
#define INDEXES(F, name) F(Is##name, CUDA_R_32F), F(Id##name, CUDA_R_64F), F(Ic##name, CUDA_C_32F), F(Iz##name, CUDA_C_64F)
#define BY_REALS(F, name) F(Cs##name, CUDA_C_32F), F(Zd##name, CUDA_C_64F)
#define HALVES(F, name) MIXED(HSH##name, CUDA_R_16F, CUDA_R_16F), MIXED(HSS##name, CUDA_R_16F, CUDA_R_32F), \
    MIXED(TST##name, CUDA_R_16BF, CUDA_R_16BF), MIXED(TSS##name, CUDA_R_16BF, CUDA_R_32F)
#define TIMES_X " x incx beta$ y! incy"
#define TRIANGLE "uplo trans diag "
#define A_TIMES_B " alpha$ A lda B ldb beta$"
#define GEMV_BATCHED "trans m n alpha$ A* lda x* incx beta$ y*! incy batch"
#define GEMV_STRIDED "trans m n alpha$ A lda stride x incx stride beta$ y! incy stride batch"

const Family FAMILIES[] = {
    ROW(NORMS, nrm2, SPLIT, "n x incx result$'!"),
    ROW(NORMS, asum, SPLIT, "n x incx result$'!"),
    ROW(INDEXES, amax, SPLIT, "n x incx result$#!"),
    ROW(INDEXES, amin, SPLIT, "n x incx result$#!"),
    ROW(REALS, dot, SPLIT, "n x incx y incy result$!"),
    ROW(COMPLEXES, dotu, SPLIT, "n x incx y incy result$!"),
    ROW(COMPLEXES, dotc, SPLIT, "n x incx y incy result$!"),
    ROW(SDCZ, scal, SPLIT, "n alpha$ x incx"),
    ROW(BY_REALS, scal, 0, "n alpha$' x incx"),
    ROW(SDCZ, axpy, SPLIT, "n alpha$ x incx y! incy"),
    ROW(SDCZ, copy, SPLIT, "n x incx y! incy"),
    ROW(SDCZ, swap, 0, "n x! incx y! incy"),
    ROW(SDCZ, rot, SPLIT, "n x! incx y! incy c$' s$"),
    ROW(BY_REALS, rot, 0, "n x! incx y! incy c$' s$'"),
    ROW(REALS, rotm, 0, "n x! incx y! incy param$"),
    ROW_32(SDCZ, rotg, 0, "a$! b$! c$'! s$!"),
    ROW_32(REALS, rotmg, 0, "d1$! d2$! x1$! y1$ param$!"),
    ROW(EX, Nrm2Ex, 0, "n x xtype incx result$! stype etype"),
    ROW(EX, AsumEx, 0, "n x xtype incx result$! stype etype"),
    ROW(EX, IamaxEx, 0, "n x xtype incx result$#!"),
    ROW(EX, IaminEx, 0, "n x xtype incx result$#!"),
    ROW(EX, DotEx, 0, "n x xtype incx y ytype incy result$! stype etype"),
    ROW(EX, DotcEx, 0, "n x xtype incx y ytype incy result$! stype etype"),
    ROW(EX, ScalEx, 0, "n alpha$ stype x xtype incx etype"),
    ROW(EX, AxpyEx, 0, "n alpha$ stype x xtype incx y! ytype incy etype"),
    ROW(EX, CopyEx, 0, "n x xtype incx y! ytype incy"),
    ROW(EX, SwapEx, 0, "n x! xtype incx y! ytype incy"),
    ROW(EX, RotEx, 0, "n x! xtype incx y! ytype incy c$' s$ stype etype"),
    ROW(EX, RotmEx, 0, "n x! xtype incx y! ytype incy param$ stype etype"),
    ROW_32(EX, RotgEx, 0, "a$! b$! xtype c$'! s$! stype etype"),
    ROW_32(EX, RotmgEx, 0, "d1$! xtype d2$! xtype x1$! xtype y1$ xtype param$! stype etype"),

    ROW(SDCZ, gemv, SPLIT, "trans m n alpha$ A lda" TIMES_X),
    ROW(SDCZ, gbmv, 0, "trans m n kl ku alpha$ A lda" TIMES_X),
    ROW(SDCZ, symv, 0, "uplo n alpha$ A lda" TIMES_X),
    ROW(COMPLEXES, hemv, 0, "uplo n alpha$ A lda" TIMES_X),
    ROW(REALS, sbmv, 0, "uplo n k alpha$ A lda" TIMES_X),
    ROW(COMPLEXES, hbmv, 0, "uplo n k alpha$ A lda" TIMES_X),
    ROW(REALS, spmv, 0, "uplo n alpha$ A" TIMES_X),
    ROW(COMPLEXES, hpmv, 0, "uplo n alpha$ A" TIMES_X),
    ROW(SDCZ, trmv, 0, TRIANGLE "n A lda x! incx"),
    ROW(SDCZ, trsv, 0, TRIANGLE "n A lda x! incx"),
    ROW(SDCZ, tbmv, 0, TRIANGLE "n k A lda x! incx"),
    ROW(SDCZ, tbsv, 0, TRIANGLE "n k A lda x! incx"),
    ROW(SDCZ, tpmv, 0, TRIANGLE "n A x! incx"),
    ROW(SDCZ, tpsv, 0, TRIANGLE "n A x! incx"),
    ROW(REALS, ger, SPLIT, "m n alpha$ x incx y incy A! lda"),
    ROW(COMPLEXES, geru, 0, "m n alpha$ x incx y incy A! lda"),
    ROW(COMPLEXES, gerc, SPLIT, "m n alpha$ x incx y incy A! lda"),
    ROW(SDCZ, syr, 0, "uplo n alpha$ x incx A! lda"),
    ROW(COMPLEXES, her, 0, "uplo n alpha$' x incx A! lda"),
    ROW(REALS, spr, FICKLE, "uplo n alpha$ x incx A!"),
    ROW(COMPLEXES, hpr, 0, "uplo n alpha$' x incx A!"),
    ROW(SDCZ, syr2, 0, "uplo n alpha$ x incx y incy A! lda"),
    ROW(COMPLEXES, her2, 0, "uplo n alpha$ x incx y incy A! lda"),
    ROW(REALS, spr2, 0, "uplo n alpha$ x incx y incy A!"),
    ROW(COMPLEXES, hpr2, 0, "uplo n alpha$ x incx y incy A!"),
    ROW(SDCZ, gemvBatched, 0, GEMV_BATCHED),
    ROW(SDCZ, gemvStridedBatched, SPLIT, GEMV_STRIDED),
    ROW(HALVES, gemvBatched, 0, GEMV_BATCHED),
    ROW(HALVES, gemvStridedBatched, 0, GEMV_STRIDED),

    ROW(SDCZ, symm, SPLIT, "side uplo m n" A_TIMES_B " C! ldc"),
    ROW(COMPLEXES, hemm, SPLIT, "side uplo m n" A_TIMES_B " C! ldc"),
    ROW(SDCZ, syrk, SPLIT, "uplo trans n k alpha$ A lda beta$ C! ldc"),
    ROW(COMPLEXES, herk, SPLIT, "uplo trans n k alpha$' A lda beta$' C! ldc"),
    ROW(SDCZ, syr2k, SPLIT, "uplo trans n k" A_TIMES_B " C! ldc"),
    ROW(COMPLEXES, her2k, SPLIT, "uplo trans n k" A_TIMES_B "' C! ldc"),
    ROW(SDCZ, syrkx, SPLIT, "uplo trans n k" A_TIMES_B " C! ldc"),
    ROW(COMPLEXES, herkx, SPLIT, "uplo trans n k" A_TIMES_B "' C! ldc"),
    ROW(COMPLEX_EX, CsyrkEx, FICKLE, "uplo trans n k alpha$ A atype lda beta$ C! ctype ldc"),
    ROW(COMPLEX_EX, Csyrk3mEx, FICKLE, "uplo trans n k alpha$ A atype lda beta$ C! ctype ldc"),
    ROW(COMPLEX_EX, CherkEx, FICKLE, "uplo trans n k alpha$' A atype lda beta$' C! ctype ldc"),
    ROW(COMPLEX_EX, Cherk3mEx, FICKLE, "uplo trans n k alpha$' A atype lda beta$' C! ctype ldc"),
    ROW(SDCZ, trmm, SPLIT, "side " TRIANGLE "m n alpha$ A lda B ldb C! ldc"),
    ROW(SDCZ, trsm, SPLIT | SOLVES | FICKLE, "side " TRIANGLE "m n alpha$ A lda B ldb"),
    ROW(SDCZ, trsmBatched, FICKLE, "side " TRIANGLE "m n alpha$ A* lda B* ldb batch"),

    ROW(SDCZ, geam, SPLIT, "trans transb m n alpha$ A lda beta$ B! ldb C! ldc"),
    ROW(SDCZ, dgmm, SPLIT, "side m n A lda x incx C! ldc"),
    ROW_32(SDCZ, tpttr, 0, "uplo n B A! lda"),
    ROW_32(SDCZ, trttp, 0, "uplo n A lda B!"),
    ROW_32(SDCZ, getrfBatched, FACTORS, "n A*! lda pivots#! info#! batch"),
    ROW_32(SDCZ, getriBatched, FACTORS, "n A* lda pivots# C*! ldc info#! batch"),
    ROW_32(SDCZ, getrsBatched, FACTORS, "trans n k A* lda pivots# B*! ldb status#! batch"),
    ROW_32(SDCZ, matinvBatched, FACTORS, "n A* lda C*! ldc info#! batch"),
    ROW_32(SDCZ, geqrfBatched, FACTORS, "m n A*! lda x*! status#! batch"),
    ROW_32(SDCZ, gelsBatched, FACTORS, "trans m n k A*! lda C*! ldc status#! info#! batch"),
};
// clang-format on
