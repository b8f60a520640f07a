/* The parameters that follow the handle in cuBLAS's functions. P(type, name) is applied to each. I is the
 * type of sizes, T that of elements, and R that of their real parts. */
#ifndef DRYWARP_API_CUBLAS_SHAPES_H
#define DRYWARP_API_CUBLAS_SHAPES_H

/* clang-format off */
#define DRYWARP_X(P, I, T) P(T *, x) P(I, incx)
#define DRYWARP_Y(P, I, T) P(T *, y) P(I, incy)
#define DRYWARP_A(P, I, T) P(T *, A) P(I, lda)
#define DRYWARP_B(P, I, T) P(T *, B) P(I, ldb)
#define DRYWARP_C(P, I, T) P(T *, C) P(I, ldc)
#define DRYWARP_X_EX(P, I, T) P(T *, x) P(cudaDataType, x_type) P(I, incx)
#define DRYWARP_Y_EX(P, I, T) P(T *, y) P(cudaDataType, y_type) P(I, incy)
#define DRYWARP_A_EX(P, I, T) P(T *, A) P(cudaDataType, a_type) P(I, lda)
#define DRYWARP_B_EX(P, I, T) P(T *, B) P(cudaDataType, b_type) P(I, ldb)
#define DRYWARP_C_EX(P, I, T) P(T *, C) P(cudaDataType, c_type) P(I, ldc)
#define DRYWARP_ALPHA(P, T) P(const T *, alpha)
#define DRYWARP_BETA(P, T) P(const T *, beta)
#define DRYWARP_UPLO(P) P(cublasFillMode_t, uplo)
#define DRYWARP_TRANS(P) P(cublasOperation_t, trans)
#define DRYWARP_TRIANGLE(P) DRYWARP_UPLO(P) DRYWARP_TRANS(P) P(cublasDiagType_t, diag)
#define DRYWARP_TYPES(P) P(cudaDataType, scalar_type) P(cudaDataType, execution_type)

/* ---- Level 1 ---- */

#define DRYWARP_NORM(P, I, T, R) P(I, n) DRYWARP_X(P, I, const T) P(R *, result)
#define DRYWARP_IAMAX(P, I, T, R) P(I, n) DRYWARP_X(P, I, const T) P(I *, result)
#define DRYWARP_DOT(P, I, T, R) P(I, n) DRYWARP_X(P, I, const T) DRYWARP_Y(P, I, const T) P(T *, result)
#define DRYWARP_SCAL(P, I, T, R) P(I, n) DRYWARP_ALPHA(P, T) DRYWARP_X(P, I, T)
#define DRYWARP_REAL_SCAL(P, I, T, R) P(I, n) DRYWARP_ALPHA(P, R) DRYWARP_X(P, I, T)
#define DRYWARP_AXPY(P, I, T, R) DRYWARP_PRODUCT_OF_X(P, I, T) DRYWARP_Y(P, I, T)
#define DRYWARP_PRODUCT_OF_X(P, I, T) P(I, n) DRYWARP_ALPHA(P, T) DRYWARP_X(P, I, const T)
#define DRYWARP_COPY(P, I, T, R) P(I, n) DRYWARP_X(P, I, const T) DRYWARP_Y(P, I, T)
#define DRYWARP_SWAP(P, I, T, R) P(I, n) DRYWARP_X(P, I, T) DRYWARP_Y(P, I, T)
#define DRYWARP_ROT(P, I, T, R) DRYWARP_SWAP(P, I, T, R) P(const R *, c) P(const T *, s)
#define DRYWARP_REAL_ROT(P, I, T, R) DRYWARP_SWAP(P, I, T, R) P(const R *, c) P(const R *, s)
#define DRYWARP_ROTM(P, I, T, R) DRYWARP_SWAP(P, I, T, R) P(const T *, param)
#define DRYWARP_ROTG(P, I, T, R) P(T *, a) P(T *, b) P(R *, c) P(T *, s)
#define DRYWARP_ROTMG(P, I, T, R) P(T *, a) P(T *, b) P(T *, x) P(const T *, y) P(T *, param)

#define DRYWARP_NORM_EX(P, I, T, R) P(I, n) DRYWARP_X_EX(P, I, const T) P(T *, result) DRYWARP_TYPES(P)
#define DRYWARP_IAMAX_EX(P, I, T, R) P(I, n) DRYWARP_X_EX(P, I, const T) P(I *, result)
#define DRYWARP_DOT_EX(P, I, T, R) \
    P(I, n) DRYWARP_X_EX(P, I, const T) DRYWARP_Y_EX(P, I, const T) P(T *, result) DRYWARP_TYPES(P)
#define DRYWARP_SCAL_EX(P, I, T, R) \
    P(I, n) DRYWARP_ALPHA(P, T) P(cudaDataType, scalar_type) DRYWARP_X_EX(P, I, T) P(cudaDataType, execution_type)
#define DRYWARP_AXPY_EX(P, I, T, R) \
    P(I, n) DRYWARP_ALPHA(P, T) P(cudaDataType, scalar_type) DRYWARP_X_EX(P, I, const T) DRYWARP_Y_EX(P, I, T) \
    P(cudaDataType, execution_type)
#define DRYWARP_COPY_EX(P, I, T, R) P(I, n) DRYWARP_X_EX(P, I, const T) DRYWARP_Y_EX(P, I, T)
#define DRYWARP_SWAP_EX(P, I, T, R) P(I, n) DRYWARP_X_EX(P, I, T) DRYWARP_Y_EX(P, I, T)
#define DRYWARP_ROT_EX(P, I, T, R) DRYWARP_SWAP_EX(P, I, T, R) P(const T *, c) P(const T *, s) DRYWARP_TYPES(P)
#define DRYWARP_ROTM_EX(P, I, T, R) DRYWARP_SWAP_EX(P, I, T, R) P(const T *, param) DRYWARP_TYPES(P)
#define DRYWARP_ROTG_EX(P, I, T, R) P(T *, a) P(T *, b) P(cudaDataType, x_type) P(T *, c) P(T *, s) DRYWARP_TYPES(P)
#define DRYWARP_ROTMG_EX(P, I, T, R) \
    P(T *, a) P(cudaDataType, a_type) P(T *, b) P(cudaDataType, b_type) P(T *, x) P(cudaDataType, x_type) \
    P(const T *, y) P(cudaDataType, y_type) P(T *, param) DRYWARP_TYPES(P)

/* ---- Level 2 ---- */

#define DRYWARP_TIMES_X(P, I, T) DRYWARP_X(P, I, const T) DRYWARP_BETA(P, T) DRYWARP_Y(P, I, T)
#define DRYWARP_A_TIMES_X(P, I, T) DRYWARP_ALPHA(P, T) DRYWARP_A(P, I, const T) DRYWARP_TIMES_X(P, I, T)
#define DRYWARP_GEMV(P, I, T, R) DRYWARP_TRANS(P) P(I, m) P(I, n) DRYWARP_A_TIMES_X(P, I, T)
#define DRYWARP_GBMV(P, I, T, R) DRYWARP_TRANS(P) P(I, m) P(I, n) P(I, kl) P(I, ku) DRYWARP_A_TIMES_X(P, I, T)
#define DRYWARP_SYMV(P, I, T, R) DRYWARP_UPLO(P) P(I, n) DRYWARP_A_TIMES_X(P, I, T)
#define DRYWARP_SBMV(P, I, T, R) DRYWARP_UPLO(P) P(I, n) P(I, k) DRYWARP_A_TIMES_X(P, I, T)
#define DRYWARP_SPMV(P, I, T, R) DRYWARP_UPLO(P) P(I, n) DRYWARP_ALPHA(P, T) P(const T *, AP) DRYWARP_TIMES_X(P, I, T)
#define DRYWARP_TRMV(P, I, T, R) DRYWARP_TRIANGLE(P) P(I, n) DRYWARP_A(P, I, const T) DRYWARP_X(P, I, T)
#define DRYWARP_TBMV(P, I, T, R) DRYWARP_TRIANGLE(P) P(I, n) P(I, k) DRYWARP_A(P, I, const T) DRYWARP_X(P, I, T)
#define DRYWARP_TPMV(P, I, T, R) DRYWARP_TRIANGLE(P) P(I, n) P(const T *, AP) DRYWARP_X(P, I, T)
#define DRYWARP_X_BY_Y(P, I, T) DRYWARP_PRODUCT_OF_X(P, I, T) DRYWARP_Y(P, I, const T)
#define DRYWARP_X_BY_X(P, I, T, R) DRYWARP_UPLO(P) P(I, n) DRYWARP_ALPHA(P, R) DRYWARP_X(P, I, const T)
#define DRYWARP_GER(P, I, T, R) P(I, m) DRYWARP_X_BY_Y(P, I, T) DRYWARP_A(P, I, T)
#define DRYWARP_SYR(P, I, T, R) DRYWARP_HER(P, I, T, T)
#define DRYWARP_HER(P, I, T, R) DRYWARP_X_BY_X(P, I, T, R) DRYWARP_A(P, I, T)
#define DRYWARP_SPR(P, I, T, R) DRYWARP_X_BY_X(P, I, T, R) P(T *, AP)
#define DRYWARP_SYR2(P, I, T, R) DRYWARP_UPLO(P) DRYWARP_X_BY_Y(P, I, T) DRYWARP_A(P, I, T)
#define DRYWARP_SPR2(P, I, T, R) DRYWARP_UPLO(P) DRYWARP_X_BY_Y(P, I, T) P(T *, AP)

/* S is the type of the factors, and Y that of y. */
#define DRYWARP_GEMV_ARRAYS(P, I, T, S, Y) \
    DRYWARP_TRANS(P) P(I, m) P(I, n) DRYWARP_ALPHA(P, S) DRYWARP_A(P, I, const T *const) \
    DRYWARP_X(P, I, const T *const) DRYWARP_BETA(P, S) DRYWARP_Y(P, I, Y *const) P(I, batch)
#define DRYWARP_GEMV_STRIDES(P, I, T, S, Y) \
    DRYWARP_TRANS(P) P(I, m) P(I, n) DRYWARP_ALPHA(P, S) DRYWARP_A(P, I, const T) P(long long, stride_a) \
    DRYWARP_X(P, I, const T) P(long long, stride_x) DRYWARP_BETA(P, S) DRYWARP_Y(P, I, Y) P(long long, stride_y) \
    P(I, batch)
#define DRYWARP_GEMV_BATCHED(P, I, T, R) DRYWARP_GEMV_ARRAYS(P, I, T, T, T)
#define DRYWARP_GEMV_STRIDED(P, I, T, R) DRYWARP_GEMV_STRIDES(P, I, T, T, T)
#define DRYWARP_MIXED_GEMV_BATCHED(P, I, T, Y) DRYWARP_GEMV_ARRAYS(P, I, T, float, Y)
#define DRYWARP_MIXED_GEMV_STRIDED(P, I, T, Y) DRYWARP_GEMV_STRIDES(P, I, T, float, Y)

/* ---- Level 3 ---- */

#define DRYWARP_RANK(P, I) DRYWARP_UPLO(P) DRYWARP_TRANS(P) P(I, n) P(I, k)
#define DRYWARP_A_TIMES_B(P, I, T, R) \
    DRYWARP_ALPHA(P, T) DRYWARP_A(P, I, const T) DRYWARP_B(P, I, const T) DRYWARP_BETA(P, R) DRYWARP_C(P, I, T)
#define DRYWARP_SIDED(P, I, T) P(cublasSideMode_t, side) DRYWARP_TRIANGLE(P) P(I, m) P(I, n) DRYWARP_ALPHA(P, T)
#define DRYWARP_SYMM(P, I, T, R) P(cublasSideMode_t, side) DRYWARP_UPLO(P) P(I, m) P(I, n) DRYWARP_A_TIMES_B(P, I, T, T)
#define DRYWARP_SYRK(P, I, T, R) DRYWARP_HERK(P, I, T, T)
#define DRYWARP_HERK(P, I, T, R) \
    DRYWARP_RANK(P, I) DRYWARP_ALPHA(P, R) DRYWARP_A(P, I, const T) DRYWARP_BETA(P, R) DRYWARP_C(P, I, T)
#define DRYWARP_SYRK_EX(P, I, T, R) DRYWARP_HERK_EX(P, I, T, T)
#define DRYWARP_HERK_EX(P, I, T, R) \
    DRYWARP_RANK(P, I) DRYWARP_ALPHA(P, R) DRYWARP_A_EX(P, I, const void) DRYWARP_BETA(P, R) DRYWARP_C_EX(P, I, void)
#define DRYWARP_SYR2K(P, I, T, R) DRYWARP_HER2K(P, I, T, T)
#define DRYWARP_HER2K(P, I, T, R) DRYWARP_RANK(P, I) DRYWARP_A_TIMES_B(P, I, T, R)
#define DRYWARP_TRSM(P, I, T, R) DRYWARP_SIDED(P, I, T) DRYWARP_A(P, I, const T) DRYWARP_B(P, I, T)
#define DRYWARP_TRMM(P, I, T, R) \
    DRYWARP_SIDED(P, I, T) DRYWARP_A(P, I, const T) DRYWARP_B(P, I, const T) DRYWARP_C(P, I, T)
#define DRYWARP_TRSM_BATCHED(P, I, T, R) \
    DRYWARP_SIDED(P, I, T) DRYWARP_A(P, I, const T *const) DRYWARP_B(P, I, T *const) P(I, batch)

/* ---- Extensions ---- */

#define DRYWARP_GEAM(P, I, T, R) \
    DRYWARP_TRANS(P) P(cublasOperation_t, transb) P(I, m) P(I, n) DRYWARP_ALPHA(P, T) DRYWARP_A(P, I, const T) \
    DRYWARP_BETA(P, T) DRYWARP_B(P, I, const T) DRYWARP_C(P, I, T)
#define DRYWARP_DGMM(P, I, T, R) \
    P(cublasSideMode_t, side) P(I, m) P(I, n) DRYWARP_A(P, I, const T) DRYWARP_X(P, I, const T) DRYWARP_C(P, I, T)
#define DRYWARP_TPTTR(P, I, T, R) DRYWARP_UPLO(P) P(I, n) P(const T *, AP) DRYWARP_A(P, I, T)
#define DRYWARP_TRTTP(P, I, T, R) DRYWARP_UPLO(P) P(I, n) DRYWARP_A(P, I, const T) P(T *, AP)
#define DRYWARP_INFO(P, I) P(int *, info) P(I, batch)
#define DRYWARP_GETRF(P, I, T, R) P(I, n) DRYWARP_A(P, I, T *const) P(int *, pivots) DRYWARP_INFO(P, I)
#define DRYWARP_GETRI(P, I, T, R) \
    P(I, n) DRYWARP_A(P, I, const T *const) P(const int *, pivots) DRYWARP_C(P, I, T *const) DRYWARP_INFO(P, I)
#define DRYWARP_MATINV(P, I, T, R) \
    P(I, n) DRYWARP_A(P, I, const T *const) DRYWARP_C(P, I, T *const) DRYWARP_INFO(P, I)
#define DRYWARP_GETRS(P, I, T, R) \
    DRYWARP_TRANS(P) P(I, n) P(I, k) DRYWARP_A(P, I, const T *const) P(const int *, pivots) \
    DRYWARP_B(P, I, T *const) P(int *, host_info) P(I, batch)
#define DRYWARP_GEQRF(P, I, T, R) \
    P(I, m) P(I, n) DRYWARP_A(P, I, T *const) P(T *const *, x) P(int *, host_info) P(I, batch)
#define DRYWARP_GELS(P, I, T, R) \
    DRYWARP_TRANS(P) P(I, m) P(I, n) P(I, k) DRYWARP_A(P, I, T *const) DRYWARP_C(P, I, T *const) \
    P(int *, host_info) DRYWARP_INFO(P, I)

/* ---- General products ---- */

#define DRYWARP_PRODUCT(P, I, T) \
    P(cublasOperation_t, transa) P(cublasOperation_t, transb) P(I, m) P(I, n) P(I, k) DRYWARP_ALPHA(P, T)
#define DRYWARP_COMPUTE(P) P(cublasComputeType_t, compute_type) P(cublasGemmAlgo_t, algorithm)
#define DRYWARP_GEMM(P, I, T, R) \
    DRYWARP_PRODUCT(P, I, T) DRYWARP_A(P, I, const T) DRYWARP_B(P, I, const T) DRYWARP_BETA(P, T) DRYWARP_C(P, I, T)
#define DRYWARP_GEMM_BATCHED(P, I, T, R) \
    DRYWARP_PRODUCT(P, I, T) DRYWARP_A(P, I, const T *const) DRYWARP_B(P, I, const T *const) DRYWARP_BETA(P, T) \
    DRYWARP_C(P, I, T *const) P(I, batch)
#define DRYWARP_GEMM_STRIDED(P, I, T, R) \
    DRYWARP_PRODUCT(P, I, T) DRYWARP_A(P, I, const T) P(long long, stride_a) DRYWARP_B(P, I, const T) \
    P(long long, stride_b) DRYWARP_BETA(P, T) DRYWARP_C(P, I, T) P(long long, stride_c) P(I, batch)
#define DRYWARP_MIXED_GEMM(P, I, T, R) \
    DRYWARP_PRODUCT(P, I, T) DRYWARP_A_EX(P, I, const void) DRYWARP_B_EX(P, I, const void) DRYWARP_BETA(P, T) \
    DRYWARP_C_EX(P, I, void)
#define DRYWARP_GEMM_EX(P, I, T, R) DRYWARP_MIXED_GEMM(P, I, T, R) DRYWARP_COMPUTE(P)
#define DRYWARP_GEMM_BATCHED_EX(P, I, T, R) \
    DRYWARP_PRODUCT(P, I, T) DRYWARP_A_EX(P, I, const T *const) DRYWARP_B_EX(P, I, const T *const) \
    DRYWARP_BETA(P, T) DRYWARP_C_EX(P, I, T *const) P(I, batch) DRYWARP_COMPUTE(P)
#define DRYWARP_GEMM_STRIDED_EX(P, I, T, R) \
    DRYWARP_PRODUCT(P, I, T) DRYWARP_A_EX(P, I, const T) P(long long, stride_a) DRYWARP_B_EX(P, I, const T) \
    P(long long, stride_b) DRYWARP_BETA(P, T) DRYWARP_C_EX(P, I, T) P(long long, stride_c) P(I, batch) \
    DRYWARP_COMPUTE(P)
#define DRYWARP_GROUPS(P, I, T) \
    P(const cublasOperation_t *, transa) P(const cublasOperation_t *, transb) P(const I *, m) P(const I *, n) \
    P(const I *, k) DRYWARP_ALPHA(P, T)
#define DRYWARP_GEMM_GROUPED(P, I, T, R) \
    DRYWARP_GROUPS(P, I, T) DRYWARP_A(P, const I *, const T *const) DRYWARP_B(P, const I *, const T *const) \
    DRYWARP_BETA(P, T) DRYWARP_C(P, const I *, T *const) P(I, group_count) P(const I *, group_sizes)
#define DRYWARP_GEMM_GROUPED_EX(P, I, T, R) \
    DRYWARP_GROUPS(P, I, T) DRYWARP_A_EX(P, const I *, const T *const) DRYWARP_B_EX(P, const I *, const T *const) \
    DRYWARP_BETA(P, T) DRYWARP_C_EX(P, const I *, T *const) P(I, group_count) P(const I *, group_sizes) \
    P(cublasComputeType_t, compute_type)

/* ---- Rows of the tables, for several types at once. ROW is DRYWARP_BLAS or DRYWARP_BLAS_32. ---- */

#define DRYWARP_REALS(ROW, name, version, shape) \
    ROW(S##name, version, shape, name, float, float) ROW(D##name, version, shape, name, double, double)
#define DRYWARP_COMPLEXES(ROW, name, version, shape) \
    ROW(C##name, version, shape, name, cuComplex, float) ROW(Z##name, version, shape, name, cuDoubleComplex, double)
#define DRYWARP_ALL_TYPES(ROW, name, version, shape) \
    DRYWARP_REALS(ROW, name, version, shape) DRYWARP_COMPLEXES(ROW, name, version, shape)
/* clang-format on */

#endif
