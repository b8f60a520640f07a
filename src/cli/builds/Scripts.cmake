# libexec/drywarp: the scripts that a build takes for its tools, and the toolkit around one of them.
set(folder ${CMAKE_BINARY_DIR}/libexec/drywarp)

function(drywarp_script path command)
  cmake_path(GET path PARENT_PATH parent)
  file(RELATIVE_PATH to_root ${folder}/${parent} ${CMAKE_BINARY_DIR}/)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/script.in ${folder}/${path} @ONLY FILE_PERMISSIONS
                 OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endfunction()
drywarp_script(wrappers/nvcc wrap-nvcc)
drywarp_script(wrappers/ld wrap-ld)
drywarp_script(toolkit/bin/nvcc stand-in-for-nvcc)
drywarp_script(toolkit/bin/nvidia-smi stand-in-for-nvidia-smi)
file(CREATE_LINK ../toolkit/bin/nvidia-smi ${folder}/wrappers/nvidia-smi SYMBOLIC)

file(CREATE_LINK ../../../include/drywarp ${folder}/toolkit/include SYMBOLIC)
file(CREATE_LINK ../../../lib/drywarp ${folder}/toolkit/lib64 SYMBOLIC)
# Meson looks for these, and makefiles for the stubs.
set(target ${folder}/toolkit/targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
file(MAKE_DIRECTORY ${target} ${DRYWARP_LIBRARY_DIRECTORY}/stubs)
file(CREATE_LINK ../../include ${target}/include SYMBOLIC)
file(CREATE_LINK ../../lib64 ${target}/lib SYMBOLIC)
file(CREATE_LINK ../libcuda.so.1 ${DRYWARP_LIBRARY_DIRECTORY}/stubs/libcuda.so SYMBOLIC)
file(CONFIGURE OUTPUT ${folder}/toolkit/version.txt CONTENT "CUDA Version 13.0.0\n")
file(CONFIGURE OUTPUT ${folder}/toolkit/nvvm/libdevice/README CONTENT "CMake knows a toolkit by this folder.\n")
foreach(library cudart.so.13 cublas.so.13 cublasLt.so.13 cufft.so.12 curand.so.10 nccl.so.2)
  cmake_path(GET library STEM stem)
  file(CONFIGURE OUTPUT ${DRYWARP_LIBRARY_DIRECTORY}/lib${stem}_static.a
       CONTENT "/* A linker script: drywarp's libraries are always shared. */\nINPUT(lib${library})\n")
endforeach()
# Builds name it beside NVIDIA's static libraries.
file(CONFIGURE OUTPUT ${DRYWARP_LIBRARY_DIRECTORY}/libculibos.a CONTENT "!<arch>\n")
install(DIRECTORY ${folder} DESTINATION libexec USE_SOURCE_PERMISSIONS)
