# Statuses and versions are those of cuBLAS, whose functions stay private here.
file(GLOB sources CONFIGURE_DEPENDS *.c)
drywarp_cuda_library(cublasLt MAJORS 13 12 EXPORTS cublasLt* SOURCES ${sources} ../blas/calls.c ../blas/handles.c)
target_link_libraries(cublasLt_code PUBLIC drywarp_products)
