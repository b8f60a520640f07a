find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
set(check ${Python3_EXECUTABLE} -B -m tests.forms --build ${CMAKE_BINARY_DIR})

add_test(NAME forms/vector COMMAND ${check} --every 11 WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
add_test(NAME forms/uniform COMMAND ${check} --every 47 --operands uniform WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
add_test(NAME forms/constant COMMAND ${check} --every 97 --operands constant WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
add_test(NAME forms/quick COMMAND ${check} --every 43 WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
set_tests_properties(forms/quick PROPERTIES ENVIRONMENT DRYWARP_TIER=quick)

add_custom_target(test-forms COMMAND ${check} COMMAND ${check} --operands uniform
                  COMMAND ${check} --operands constant WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}
                  USES_TERMINAL VERBATIM COMMENT "Checking all instruction forms")
