find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
set(check ${Python3_EXECUTABLE} -B -m tests.random --build ${CMAKE_BINARY_DIR})

add_test(NAME random/optimized COMMAND ${check} --every 97 WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
foreach(setting DRYWARP_OPTIMIZE=0 DRYWARP_LANES=1 DRYWARP_LANES=8 DRYWARP_LANES=16 DRYWARP_TIER=quick TEST_CAREFUL=1)
  add_test(NAME random/${setting} COMMAND ${check} --every 293 WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
  set_tests_properties(random/${setting} PROPERTIES ENVIRONMENT ${setting})
endforeach()

add_custom_target(test-random COMMAND ${check} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} USES_TERMINAL VERBATIM
                  COMMENT "Checking all random kernels")
