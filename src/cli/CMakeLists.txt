file(GLOB sources CONFIGURE_DEPENDS *.c builds/*.c check/*.c compare/*.c compiler/*.c compiler/mend/*.c doctor/*.c
     profile/*.c)
# Of the device and the tools it takes only single files, and so does not load LLVM.
add_executable(drywarp ${sources} ../device/demangle.c ../device/model.c ../device/residency.c
                       ../tools/names.c ../tools/places.c ../tools/check/reports/choices.c
                       ../tools/profile/records.c ../tools/profile/rules.c ../tools/profile/timing.c)
target_link_libraries(drywarp PRIVATE drywarp_base drywarp_ptx PkgConfig::ELF PkgConfig::DW
                                      PkgConfig::JANSSON stdc++ ${CMAKE_DL_LIBS})
target_compile_definitions(drywarp PRIVATE DRYWARP_LLVM="${DRYWARP_LLVM}")
set_target_properties(drywarp PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
add_dependencies(drywarp drywarp_headers cudadevrt)
install(TARGETS drywarp DESTINATION bin)
include(builds/Scripts.cmake)

# For drywarp doctor: the functions that the APIs' tables mark as missing, as one string with bars.
file(GLOB tables CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/src/api/*/functions.def ${CMAKE_SOURCE_DIR}/src/api/*/missing.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
set(missing)
foreach(table ${tables})
  file(STRINGS ${table} rows REGEX "^MISSING")
  list(TRANSFORM rows REPLACE "^MISSING.([A-Za-z0-9_]+).*" "\\1|")
  string(APPEND missing ${rows})
endforeach()
file(CONFIGURE OUTPUT unsupported_functions.h CONTENT "\"${missing}\"\n")
target_include_directories(drywarp PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# For drywarp profile --html: the assembler includes the parts of the page.
file(GLOB parts CONFIGURE_DEPENDS profile/page/*)
set_source_files_properties(profile/html.c PROPERTIES OBJECT_DEPENDS "${parts}"
                            COMPILE_DEFINITIONS PAGE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/profile/page/")

# Linked into users' programs, under the name that builds with relocatable device code already ask for.
add_library(cudadevrt STATIC device_link/units.c)
set_target_properties(cudadevrt PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${DRYWARP_LIBRARY_DIRECTORY})
