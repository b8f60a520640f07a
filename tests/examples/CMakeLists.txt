find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

function(examples_test name script)
  add_test(NAME examples/${name} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(examples/${name} PROPERTIES SKIP_RETURN_CODE 77
                       ENVIRONMENT "DRYWARP_TEST_BUILD=${CMAKE_BINARY_DIR};PYTHONPATH=${CMAKE_SOURCE_DIR}/tests/cli")
endfunction()

examples_test(cc test_steps.py cc)
examples_test(nvcc test_steps.py nvcc)
examples_test(ladders test_ladders.py)
