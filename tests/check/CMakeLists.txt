drywarp_unit_test(test_clock drywarp_tools)

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
set(harness ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/harness.py --build ${CMAKE_BINARY_DIR})

add_test(NAME check/cc COMMAND ${harness} --variant cc --jobs 1)
add_test(NAME check/nvcc COMMAND ${harness} --variant nvcc --jobs 1 --every 3)
set_tests_properties(check/cc check/nvcc PROPERTIES SKIP_RETURN_CODE 77)

add_custom_target(test-check COMMAND ${harness} --variant cc --variant nvcc --variant debug USES_TERMINAL VERBATIM
                  COMMENT "Checking every bug and twin in every variant")
