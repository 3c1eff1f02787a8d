# How kernels are compiled, so that one binary runs on the simulator and on this machine's GPU.

function(hostside_detect_gpu_architectures result)
  find_program(HOSTSIDE_NVIDIA_SMI nvidia-smi PATHS /usr/lib/wsl/lib)
  set(architectures "")
  if(HOSTSIDE_NVIDIA_SMI)
    execute_process(COMMAND "${HOSTSIDE_NVIDIA_SMI}" --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE cards RESULT_VARIABLE failed ERROR_QUIET TIMEOUT 20)
    execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE known)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${cards}")
    foreach(capability IN LISTS capabilities)
      string(REPLACE "." "" architecture "${capability}")
      if(NOT failed AND known MATCHES "sm_${architecture}(\n|$)")
        list(APPEND architectures ${architecture})
      endif()
    endforeach()
    list(REMOVE_DUPLICATES architectures)
  endif()
  set(${result} "${architectures}" PARENT_SCOPE)
endfunction()

set(HOSTSIDE_GPU_ARCHITECTURES "detect" CACHE STRING
    "GPUs to include machine code for, such as 86;90, or detect")
set(gpu_architectures "${HOSTSIDE_GPU_ARCHITECTURES}")
if(gpu_architectures STREQUAL "detect")
  hostside_detect_gpu_architectures(gpu_architectures)
endif()

# The simulator reads PTX, whose .loc lines name the student's source. Compression only costs time.
set(HOSTSIDE_DEVICE_FLAGS --no-compress -lineinfo -gencode=arch=compute_75,code=compute_75)

# A driver cannot compile PTX from a newer toolkit, but it does run that toolkit's machine code.
# A right answer may use what a card below 7.5 lacks, and would then not compile for the simulator
# either. So only `./course run --backend gpu` compiles for such a card.
set(HOSTSIDE_OLD_CARD_FLAGS "")
foreach(architecture IN LISTS gpu_architectures)
  set(machine_code -gencode=arch=compute_${architecture},code=sm_${architecture})
  if(architecture LESS 75)
    list(APPEND HOSTSIDE_OLD_CARD_FLAGS -Wno-deprecated-gpu-targets ${machine_code})
  else()
    list(APPEND HOSTSIDE_DEVICE_FLAGS ${machine_code})
  endif()
endforeach()

# The target below links the runtime by its full path. CMake would add it by name, which a toolkit
# outside the linker's own folders does not allow.
set(CMAKE_CUDA_RUNTIME_LIBRARY None)

# Link this to be a CUDA program. LD_LIBRARY_PATH then chooses between NVIDIA's libraries and ours.
add_library(hostside_cuda_program INTERFACE)
target_link_libraries(hostside_cuda_program INTERFACE CUDA::cudart CUDA::cuda_driver)
target_compile_options(hostside_cuda_program INTERFACE
  "$<$<COMPILE_LANGUAGE:CUDA>:${HOSTSIDE_DEVICE_FLAGS}>")

set(HOSTSIDE_SIMULATOR_DIR "${PROJECT_BINARY_DIR}/simulator")
