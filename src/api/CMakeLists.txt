# drywarp_shared_library(NAME SOURCES...) builds into lib/drywarp. The libraries run threads and install
# handlers, so they are never unloaded.
function(drywarp_shared_library name)
  add_library(${name} SHARED ${ARGN})
  target_include_directories(${name} PRIVATE ${CMAKE_SOURCE_DIR}/include)
  target_link_libraries(${name} PRIVATE drywarp_base ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE LINKER:-z,nodelete LINKER:--as-needed LINKER:-Bsymbolic)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${DRYWARP_LIBRARY_DIRECTORY})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.c driver/*.c runtime/*.c)
drywarp_shared_library(drywarp_core ${sources})
target_link_libraries(drywarp_core PRIVATE drywarp_tools)
set(script ${CMAKE_CURRENT_BINARY_DIR}/core.map)
file(CONFIGURE OUTPUT ${script} CONTENT "{ global: drywarp_api; local: *; };\n")
target_link_options(drywarp_core PRIVATE LINKER:--version-script=${script} LINKER:--no-undefined)
set_target_properties(drywarp_core PROPERTIES OUTPUT_NAME drywarp)

set(front_sources fronts/front.c messages.c siblings.c)
foreach(version 12 13)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/cudart${version}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "libcudart.so.${version} { global: cuda*; __cuda*; local: *; };\n")
  drywarp_shared_library(cudart${version} fronts/runtime.c ${front_sources})
  target_compile_definitions(cudart${version} PRIVATE FRONT_VERSION=${version})
  target_link_options(cudart${version} PRIVATE LINKER:--version-script=${script})
endforeach()
# -lcudart finds version 13, which is what our headers describe.
set_target_properties(cudart13 PROPERTIES OUTPUT_NAME cudart SOVERSION 13)
set_target_properties(cudart12 PROPERTIES OUTPUT_NAME cudart SUFFIX .so.12)

drywarp_shared_library(cuda fronts/driver.c ${front_sources})
set_target_properties(cuda PROPERTIES SOVERSION 1)

drywarp_shared_library(drywarp_compilers fronts/compilers.c)

# cuBLAS and the other libraries: each has a folder with its own list.
include(library/Library.cmake)
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
