# What an installation holds beside the command, the libraries and the headers; and the packages of it all.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
include(CMakePackageConfigHelpers)
set(tree ${CMAKE_BINARY_DIR})

configure_file(drywarp.pc.in ${tree}/lib/pkgconfig/drywarp.pc @ONLY)
configure_file(drywarp-config.cmake ${tree}/lib/cmake/drywarp/drywarp-config.cmake COPYONLY)
write_basic_package_version_file(${tree}/lib/cmake/drywarp/drywarp-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
configure_file(notebook.py ${tree}/share/drywarp/python/drywarp.py COPYONLY)

set(manual ${tree}/share/man/man1/drywarp.1)
set(completion ${tree}/share/bash-completion/completions/drywarp)
add_custom_command(OUTPUT ${manual} ${completion} DEPENDS drywarp from_help.py completion.bash VERBATIM
                   COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/from_help.py ${manual} ${completion}
                           ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:drywarp>)
add_custom_target(manual ALL DEPENDS ${manual} ${completion})

install(DIRECTORY ${tree}/lib/pkgconfig ${tree}/lib/cmake DESTINATION lib)
install(DIRECTORY ${tree}/share DESTINATION . PATTERN __pycache__ EXCLUDE)
install(FILES ../LICENSE ../README.md DESTINATION share/doc/drywarp)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/drywarp PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB TXZ)
set(CPACK_PACKAGE_CONTACT "The drywarp project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "CUDA GPU in software")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs unchanged CUDA programs on a CPU, and builds them with or without\nNVIDIA's toolkit.")
set(CPACK_PACKAGE_FILE_NAME drywarp-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# The libraries that it needs are read from its files, except for LLVM, which lies in a folder of its own.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libllvm${DRYWARP_LLVM}, clang-19, binutils")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libomp-19-dev, libopenblas0-pthread")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libthrust-dev, libcu++-dev, openmpi-bin, bash-completion")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
