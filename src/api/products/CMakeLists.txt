file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(drywarp_products STATIC ${sources})
# Conversions choose between results, and such loops are vectorised only with these.
target_compile_options(drywarp_products PRIVATE -O3 -fno-trapping-math)
target_link_libraries(drywarp_products PUBLIC drywarp_library drywarp_openblas)
