find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
set(harness ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/harness.py --build ${CMAKE_BINARY_DIR})

# program_test(AREA/NAME VARIANTS...) compares that program with its recording, once for each variant.
function(program_test program)
  foreach(variant ${ARGN})
    add_test(NAME programs/${program}/${variant} COMMAND ${harness} --variant ${variant} ${program})
    set_tests_properties(programs/${program}/${variant} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

file(GLOB programs RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*.cu)
foreach(source ${programs})
  cmake_path(REMOVE_EXTENSION source OUTPUT_VARIABLE program)
  file(STRINGS ${source} needs_nvcc REGEX "^// test: needs nvcc")
  if(NOT needs_nvcc)
    program_test(${program} cc)
  endif()
  # Libraries' tests hardly depend on the compiler, or take nvcc too long.
  if(needs_nvcc OR NOT program MATCHES "^(blas|fft|libraries|nccl|nvml|rand)/")
    program_test(${program} nvcc)
  endif()
endforeach()

# A slice of the other variants. The target below has them all.
program_test(blas/handles checked nvcc)
program_test(blas/lt checked)
program_test(control/barriers unoptimized quick compute_50)
program_test(control/branches avx2)
program_test(language/calls debug)
program_test(memory/variables rdc cuda12)
program_test(memory/wraparound avx512)
program_test(scheduling/waiting one-thread random)
program_test(scheduling/warp_masks gencode)
program_test(sharing/pools checked)

add_custom_target(test-matrix COMMAND ${harness} USES_TERMINAL VERBATIM
                  COMMENT "Checking every test program in every variant")
