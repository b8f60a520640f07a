// The interface of <cublas.h>: letters for options, factors and results as values, and the last error.
// test: flags -lcublas
#include <cublas.h>
#include <stdio.h>

#define SHOW(call) printf("%s: %d\n", #call, (int)(call))

static float *a, *b;

static void show(const char *name) {
    float values[8];
    printf("%s: %d,", name, cublasGetError());
    cublasGetVector(8, sizeof(float), b, 1, values, 1);
    for (float value : values)
        printf(" %g", value + 0.0);
    printf("\n");
}

int main() {
    const float values[] = {1, 2, -3, 4, 2, 1, -1, 2};
    SHOW(cublasInit());
    SHOW(cublasAlloc(0, sizeof(float), (void **)&a));
    SHOW(cublasAlloc(8, -1, (void **)&a));
    SHOW(cublasAlloc(8, sizeof(float), (void **)&a));
    SHOW(cublasAlloc(8, sizeof(float), (void **)&b));
    cublasSetVector(8, sizeof(float), values, 1, a, 1);
    SHOW(cublasSetKernelStream(cudaStreamPerThread));
    cublasScopy(8, a, 1, b, -1), show("copy");
    SHOW(cublasSdot(8, a, 1, b, 1));
    SHOW(cublasIsamax(8, a, 1));
    SHOW(cublasScasum(4, (cuComplex *)a, 1));
    SHOW(cublasCdotc(3, (cuComplex *)a, 1, (cuComplex *)b, 1).y);
    cublasCaxpy(4, make_cuComplex(1, 2), (cuComplex *)a, 1, (cuComplex *)b, 1), show("axpy");
    cublasSrot(4, b, 1, b + 4, 1, 2, 3), show("rot");
    cublasSgemv('t', 2, 3, 2, a, 2, a, 2, -1, b, 1), show("gemv");
    cublasSgemm('N', 'c', 2, 2, 3, 2, a, 2, a, 2, 1, b, 2), show("gemm");
    cublasStrmm('r', 'U', 'n', 'u', 3, 2, 2, a, 2, b, 4), show("trmm");
    cublasStrsm('L', 'l', 'T', 'N', 2, 4, 1, a, 2, b, 2), show("trsm");
    cublasCherk('u', 'n', 2, 2, 2, (cuComplex *)a, 2, 0, (cuComplex *)b, 2), show("herk");
    cublasSgemv('x', 2, 3, 2, a, 2, a, 2, -1, b, 1), show("no such letter");
    SHOW(cublasGetError());
    cublasSsyr('u', -1, 2, a, 1, b, 2);
    cublasSscal(8, 2, b, 1), show("a good call after a bad one");
    float x = 3, y = 4, c, s;
    cublasSrotg(&x, &y, &c, &s);
    printf("rotg: %.5g %.5g %.5g %.5g\n", x, y, c, s);
    SHOW(cublasFree(a));
    SHOW(cublasFree(b));
    SHOW(cublasShutdown());
}
