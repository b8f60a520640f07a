# It describes the cards by itself, so that listing them neither loads the core nor starts CUDA.
drywarp_cuda_library(nvidia-ml UNVERSIONED MAJORS 1 EXPORTS nvml*
                     SOURCES system.c handles.c properties.c declined.c ../../device/model.c ../../device/visible.c)
file(MAKE_DIRECTORY ${DRYWARP_LIBRARY_DIRECTORY}/stubs)
file(CREATE_LINK ../libnvidia-ml.so.1 ${DRYWARP_LIBRARY_DIRECTORY}/stubs/libnvidia-ml.so SYMBOLIC)
