find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
set(check ${Python3_EXECUTABLE} -B -m tests.optimizer --build ${CMAKE_BINARY_DIR})

add_test(NAME optimizer/cases COMMAND ${check} --cases --setting=default --setting=quarter --setting=sse
         WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
add_test(NAME optimizer/functions COMMAND ${check} 20 12 --setting=default --setting=quarter --setting=sse --setting=checked
         WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
set_tests_properties(optimizer/cases optimizer/functions PROPERTIES SKIP_RETURN_CODE 77)

add_custom_target(test-optimizer COMMAND ${check} --cases COMMAND ${check} 0 480
                  WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} USES_TERMINAL VERBATIM
                  COMMENT "Checking the optimiser under all settings")
