drywarp_cuda_library(nvToolsExt MAJORS 1 EXPORTS nvtx* InitializeInjectionNvtx2 SOURCES nvtx.c)
