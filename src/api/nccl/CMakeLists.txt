file(GLOB sources CONFIGURE_DEPENDS *.c)
# Only the headers of these two are used here. The libraries are opened when a communicator spans processes.
pkg_check_modules(NCCL_ENGINE QUIET pmix ucx)
if(NCCL_ENGINE_FOUND)
  list(FILTER sources EXCLUDE REGEX "/absent\\.c$")
else()
  message(WARNING "Without libucx-dev and libpmix-dev, NCCL will span only the devices of one process.")
  list(FILTER sources EXCLUDE REGEX "/(launcher|network)\\.c$")
  set_source_files_properties(absent.c PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter)
endif()

drywarp_cuda_library(nccl MAJORS 2 UNVERSIONED EXPORTS nccl* pnccl* SOURCES ${sources})
target_include_directories(nccl_code SYSTEM PRIVATE ${NCCL_ENGINE_INCLUDE_DIRS})
set_source_files_properties(reductions.c PROPERTIES COMPILE_OPTIONS -O3)

# Each function has a second name with a p in front, for tools that take over the first.
file(READ ${CMAKE_SOURCE_DIR}/include/nccl.h header)
file(READ missing.def missing)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/include/nccl.h missing.def)
string(REGEX MATCHALL "nccl[A-Za-z0-9]+[()]" functions "${header}${missing}")
list(FILTER functions EXCLUDE REGEX "Internal")
list(TRANSFORM functions REPLACE "^(.+).$" "LINKER:--defsym=p\\1=\\1")
target_link_options(nccl_2 PRIVATE ${functions})
