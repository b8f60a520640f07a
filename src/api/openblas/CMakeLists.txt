add_library(drywarp_openblas STATIC openblas.c)
target_link_libraries(drywarp_openblas PUBLIC drywarp_base m ${CMAKE_DL_LIBS})
