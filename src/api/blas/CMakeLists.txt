file(GLOB sources CONFIGURE_DEPENDS *.c)
drywarp_cuda_library(cublas MAJORS 13 12 EXPORTS cublas* SOURCES ${sources})
target_link_libraries(cublas_code PUBLIC drywarp_openblas drywarp_products)
