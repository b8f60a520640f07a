# The benchmark (docs/performance.md). Nothing here is part of the default build.
set(BENCH_PEERS ${CMAKE_BINARY_DIR}/peers CACHE PATH "Folder for the OpenCL runtimes that the benchmark compares with")
set(drywarp ${CMAKE_BINARY_DIR}/bin/drywarp)

add_custom_target(bench-peers USES_TERMINAL VERBATIM
                  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_peers.sh ${BENCH_PEERS})

find_package(OpenMP QUIET COMPONENTS C)
if(NOT OpenMP_C_FOUND)
  message(STATUS "No benchmark: the C compiler lacks OpenMP")
  return()
endif()

add_executable(bench-empty-process startup/empty_process.c)
add_custom_target(bench-programs)
add_dependencies(bench-programs bench-empty-process)

# The C loops are built as their author would build them, so products and sums may fuse.
function(add_c_programs suffix architecture)
  file(GLOB workloads CONFIGURE_DEPENDS kernels/*.c)
  add_library(bench_worker${suffix} STATIC host/worker.c host/process.c host/data.c ${workloads})
  add_executable(bench-c${suffix} host/loops.c)
  add_executable(bench-limit${suffix} host/limit.c)
  foreach(target bench_worker${suffix} bench-limit${suffix})
    target_compile_options(${target} PRIVATE -O3 -march=${architecture} -mtune=native -ffp-contract=fast -fopenmp)
    target_link_libraries(${target} PRIVATE -fopenmp m)
  endforeach()
  foreach(program bench-c${suffix} bench-limit${suffix})
    target_link_libraries(${program} PRIVATE bench_worker${suffix})
    add_dependencies(bench-programs ${program})
  endforeach()
endfunction()

add_c_programs("" native)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_c_programs(-avx2 x86-64-v3)
  # The linter would otherwise read each source twice.
  set_target_properties(bench_worker-avx2 bench-c-avx2 bench-limit-avx2 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()

# Each peer brings the OpenCL headers and a loader, which serves the other as well.
set(prefixes ${BENCH_PEERS}/pocl ${BENCH_PEERS}/intel)
find_path(opencl_headers CL/cl.h PATHS ${prefixes} PATH_SUFFIXES include NO_CACHE)
find_library(opencl_loader OpenCL PATHS ${prefixes} PATH_SUFFIXES lib NO_CACHE)
if(opencl_headers AND opencl_loader)
  add_executable(bench-opencl host/opencl.c)
  target_include_directories(bench-opencl SYSTEM PRIVATE ${opencl_headers})
  target_compile_definitions(bench-opencl PRIVATE KERNEL_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}/kernels")
  target_link_libraries(bench-opencl PRIVATE bench_worker ${opencl_loader})
  add_dependencies(bench-programs bench-opencl)
endif()

# Builds each of SOURCES into FOLDER with COMPILER, as the target bench-FOLDER.
function(add_cuda_programs folder)
  cmake_parse_arguments(PARSE_ARGV 1 with "" "" "COMPILER;TARGET;SOURCES;DEPENDS")
  file(GLOB included CONFIGURE_DEPENDS kernels/*.cu kernels/*.cuh)
  set(libraries bench_worker ${OpenMP_C_LIB_NAMES} m)
  list(TRANSFORM libraries PREPEND -l)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  set(programs)
  foreach(source ${with_SOURCES})
    cmake_path(GET source STEM name)
    set(program ${CMAKE_CURRENT_BINARY_DIR}/${folder}/${name})
    set(link)
    set(inputs ${source} host/require.cuh ${with_DEPENDS})
    if(source STREQUAL host/cuda.cu)
      set(link -L${CMAKE_CURRENT_BINARY_DIR} ${libraries})
      list(APPEND inputs ${included} bench_worker)
    endif()
    set(target ${with_TARGET})
    if(source STREQUAL host/tensor_cores.cu)
      set(target -gencode=arch=compute_90a,code=compute_90a)
      set(link -lcuda)
    elseif(source STREQUAL host/cublas.cu)
      set(link -lcublas)
    endif()
    add_custom_command(OUTPUT ${program} DEPENDS ${inputs} VERBATIM
                       COMMAND ${with_COMPILER} ${target} -O3 ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${program} ${link})
    list(APPEND programs ${program})
  endforeach()
  add_custom_target(bench-${folder} DEPENDS ${programs})
  add_dependencies(bench-programs bench-${folder})
endfunction()

set(sources host/cuda.cu host/growth.cu host/tensor_cores.cu startup/vector_add.cu startup/empty_launch.cu)
add_cuda_programs(clang COMPILER ${drywarp} cc SOURCES ${sources} host/cublas.cu
                  DEPENDS ${drywarp} cublas_13 ${DRYWARP_HEADERS})
find_program(nvcc nvcc PATHS /usr/local/cuda/bin NO_CACHE)
if(nvcc)
  add_cuda_programs(nvcc COMPILER ${nvcc} -cudart shared TARGET -arch=compute_90
                    SOURCES ${sources} startup/thrust_sort.cu)
endif()

file(GENERATE OUTPUT peers-folder CONTENT "${BENCH_PEERS}")
add_custom_target(bench USES_TERMINAL VERBATIM
                  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py --build ${CMAKE_BINARY_DIR})
add_dependencies(bench bench-programs)
