// For the ladders' yardsticks: a cuBLAS handle, and CHECK for cuBLAS's calls.
#pragma once

#include "ladder.cuh"
#include <cublas_v2.h>

inline void check_status(cublasStatus_t status, const char *call) {
    if (status != CUBLAS_STATUS_SUCCESS) {
        printf("FAILED: %s gave %s\n", call, cublasGetStatusName(status));
        exit(1);
    }
}

// A handle is slow to make, so all calls share one.
inline cublasHandle_t cublas() {
    static struct Owner {
        cublasHandle_t handle;
        Owner() {
            CHECK(cublasCreate(&handle));
        }
        ~Owner() {
            cublasDestroy(handle);
        }
    } owner;
    return owner.handle;
}
