# KissFFT has double precision only as a C++ template, so one file here is C++.
enable_language(CXX)
find_path(KISSFFT_HEADERS kissfft.hh PATH_SUFFIXES kissfft REQUIRED)
get_directory_property(options COMPILE_OPTIONS)
list(TRANSFORM options REPLACE "^-W.*-prototypes$" "$<$<COMPILE_LANGUAGE:C>:\\0>")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
drywarp_cuda_library(cufft MAJORS 12 11 EXPORTS cufft* SOURCES ${sources})
target_include_directories(cufft_code SYSTEM PRIVATE ${KISSFFT_HEADERS})
# Complex products need no test for a NaN, and the table of roots is a private member.
set_property(SOURCE kiss.cpp PROPERTY COMPILE_OPTIONS -O3 -fcx-limited-range -fno-access-control)
# So the link gets the flags for C, such as a sanitizer's.
set_target_properties(cufft_12 cufft_11 PROPERTIES LINKER_LANGUAGE C)
