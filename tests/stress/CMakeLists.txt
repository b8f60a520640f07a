add_executable(stress stress.c)
target_include_directories(stress PRIVATE ${CMAKE_SOURCE_DIR}/include)
target_link_libraries(stress PRIVATE cudart13 cuda Threads::Threads)
add_dependencies(stress drywarp_core)

# `make test-stress` runs it in full, and under the thread sanitizer. A change of tier would look like a leak.
add_test(NAME stress COMMAND stress 10000)
set_tests_properties(stress PROPERTIES ENVIRONMENT "DRYWARP_CACHE_SIZE=0;DRYWARP_TIER=optimized" TIMEOUT 120)
