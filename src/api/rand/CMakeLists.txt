find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_file(SOBOL_TABLE boost/random/detail/sobol_table.hpp REQUIRED)

# The first of these is part of <curand_kernel.h>.
set(include ${CMAKE_BINARY_DIR}/include/drywarp)
set(tables ${include}/drywarp/random/jumps.h ${CMAKE_CURRENT_BINARY_DIR}/tables.h)
add_custom_command(OUTPUT ${tables} DEPENDS write_tables.py ${SOBOL_TABLE} VERBATIM
                   COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/write_tables.py ${tables} ${SOBOL_TABLE})
install(FILES ${include}/drywarp/random/jumps.h DESTINATION include/drywarp/drywarp/random)

# Programs include these for what <curand_kernel.h> gives.
foreach(name globals lognormal mrg32k3a normal philox4x32_x poisson uniform)
  file(CONFIGURE OUTPUT ${include}/curand_${name}.h CONTENT "#include <curand_kernel.h>\n")
  install(FILES ${include}/curand_${name}.h DESTINATION include/drywarp)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.c)
drywarp_cuda_library(curand MAJORS 10 EXPORTS curand* SOURCES ${sources} ${tables})
target_include_directories(curand_code PRIVATE ${CMAKE_SOURCE_DIR}/include ${include} ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(curand_code PRIVATE -O3 -fno-math-errno)
target_link_libraries(curand_code PUBLIC ${SLEEF_LIBRARY})
