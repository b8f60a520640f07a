find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

set(environment DRYWARP_TEST_BUILD=${CMAKE_BINARY_DIR} PYTHONPATH=${CMAKE_SOURCE_DIR}/tests/cli)
foreach(part Devices Processes Machines Training)
  string(TOLOWER nccl/${part} name)
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_nccl.py -v ${part})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()
