#!/bin/sh
# ./course doctor, on machines that each have one thing wrong.
. "$(dirname -- "$0")/doctors_machine.sh"

test_a_new_machine_is_fine_and_nothing_is_built_or_fetched() {
  all_is_well
  has report 'Not set up yet'
  expect [ ! -s calls ]
  expect [ ! -e "$checkout/build" ]
}

test_a_sound_machine_with_a_gpu_is_fine() {
  gpu 580.95.05 13.0 8.6
  library "$scratch/system/lib/libcuda.so.1"
  set_up_course_with 13.0
  all_is_well CUDAARCHS='native;86-real'
  has report 'Made-up GPU, with driver 580.95.05'
  has report 'cuInit succeeds'
  doctor 0 PROGRAM_STATUS=3
  has report 'cuInit succeeds'
  doctor 1 PROGRAM_STATUS=1
  has report 'cannot start CUDA'
  doctor 0 CUDA_VISIBLE_DEVICES=
  has report 'hides every GPU'
  printf '#!/bin/sh\n! export -p | grep -q VISIBLE_DEVICES\n' >"$checkout/build/bin/course"
  doctor 1 CUDA_VISIBLE_DEVICES=7
  has report 'is 7, which names no GPU'
}

test_a_driver_or_card_too_old_for_the_toolkit() {
  set_up_course_with 13.0
  gpu 550.54 12.4 6.1
  doctor 1
  has report cudaErrorInsufficientDriver
  has report 'no longer builds for this GPU'
  has report 'graded on the simulator only'
  has report 'HOSTSIDE_CUDA=12.9 ./course'
}

test_a_toolkit_whose_ptx_is_ahead_of_the_driver() {
  gpu 550.54 12.4 7.5
  toolkit "$bin" 12.10
  doctor 0
  has report CUDA_ERROR_UNSUPPORTED_PTX_VERSION
  has report '-arch=sm_75'
  has report nvrtcGetCUBIN
  toolkit "$bin" 12.4
  all_is_well
}

test_the_stub_in_place_of_the_driver() {
  gpu 580.95 13.0 8.6
  library "$scratch/system/lib/libcuda.so.1"
  mkdir stubs
  : >stubs/libcuda.so
  doctor 0 LD_LIBRARY_PATH="$scratch/stubs"
  has report 'Warnings: 1'
  ln -s libcuda.so stubs/libcuda.so.1
  doctor 1 LD_LIBRARY_PATH="/nowhere::$scratch/stubs/"
  has report CUDA_ERROR_STUB_LIBRARY
  ln -sf "$scratch/stubs/libcuda.so" system/lib/libcuda.so.1
  doctor 1
  has report "is the toolkit's stub"
}

test_a_toolkit_that_cannot_compile() {
  toolkit "$bin" 12.1
  echo '#error -- unsupported GNU version! gcc versions later than 12 are not' >"$bin/nvcc.error"
  doctor 0
  has report 'CUDAHOSTCXX=g++-12'
  echo 'mathcalls.h(79): error: exception specification is incompatible with' >"$bin/nvcc.error"
  doctor 0
  has report glibc
  echo 'fatal error: cuda_runtime.h: No such file' >"$bin/nvcc.error"
  doctor 0
  has report 'It says: fatal error: cuda_runtime.h'
}

test_a_course_that_does_not_configure_or_build() {
  install_system_toolchain 13.0
  toolkit "$bin" 13.0
  : >configure-fails
  exits 2 course
  has err './course doctor'
  echo 'error: exception specification is incompatible with' >"$bin/nvcc.error"
  doctor 1
  has report 'CMake Error: a made-up one'
  has report 'PROBLEM The maths headers'
  rm "$bin/nvcc.error"
  mv configure-fails build-fails
  exits 2 course
  doctor 1
  has report 'its tools are not built'
}

test_architectures_that_cannot_be_built() {
  set_up_course_with 13.0
  doctor 0 CUDAARCHS='native;50;75'
  has report 'no GPU to ask'
  has report 'architecture 50'
  lacks report 'architecture 75'
  doctor 0 NVCC_APPEND_FLAGS='-std=c++17 -gencode arch=compute_61,code=sm_61'
  has report 'architecture 61'
  has report 'Warnings: 1.'
  echo 'HOSTSIDE_GPU_ARCHITECTURES:STRING=70' >>"$checkout/build/CMakeCache.txt"
  doctor 1
}

test_code_that_cuda_13_no_longer_takes() {
  answer=$checkout/lessons/01_a/a.cpp
  printf '// cuCtxCreate(&c, 0, d)\nCHECK(cuCtxCreate(&c, nullptr, 0, d));\n' >"$answer"
  set_up_course_with 13.0
  all_is_well
  printf 'CHECK(cuCtxCreate(&c, 0, device(0)));\n' >>"$answer"
  echo 'return properties.clockRate;' >mine.cu
  doctor 0
  has report 'lessons/01_a/a.cpp:3 calls cuCtxCreate with three'
  has report 'mine.cu:1 reads a member'
  toolkit "$bin" 12.9
  all_is_well
}

test_a_linux_driver_inside_wsl() {
  kernel 5.15.167.4-microsoft-standard-WSL2
  gpu 580.95 13.0 8.6
  library "$scratch/system/usr/lib/wsl/lib/libcuda.so.1"
  doctor 0
  library "$scratch/system/usr/lib/x86_64-linux-gnu/libcuda.so.1"
  doctor 1
  has report CUDA_ERROR_NO_DEVICE
  doctor 0 LD_LIBRARY_PATH="$scratch/system/usr/lib/wsl/lib"
}

test_a_gpu_that_draws_the_screen() {
  gpu 580.95 13.0 8.6 Enabled
  doctor 0
  has report 'launch timeout (702)'
}

test_headers_in_the_conda_layout() {
  mkdir -p env/targets/x86_64-linux/include env/include
  : >env/targets/x86_64-linux/include/cuda.h
  doctor 0 CONDA_PREFIX="$scratch/env"
  has report 'find_package(CUDAToolkit)'
  : >env/include/cuda.h
  all_is_well CONDA_PREFIX="$scratch/env"
}

test_nvcc_off_the_path_or_behind_an_older_one() {
  newer=$scratch/system/usr/local/cuda-13.0
  toolkit "$newer/bin" 13.0
  doctor 0
  has report 'nvcc is not on PATH'
  has report "export CUDACXX=$newer/bin/nvcc"
  toolkit "$bin" 11.5
  doctor 0
  has report 'first nvcc on PATH is from CUDA 11.5'
  doctor 0 CUDA_HOME="$newer"
  has report 'its libraries from the other'
  all_is_well CUDACXX="$newer/bin/nvcc"
}

test_a_machine_that_lacks_something() {
  rm "$bin/flock" "$bin/micromamba"
  free_megabytes 1000
  fake nvidia-smi 'echo Failed to initialize NVML: Driver/library version mismatch; exit 18'
  doctor 1
  has report 'util-linux'
  has report 'the download needs'
  has report 'Install curl'
  has report 'version mismatch Fix: If there is an NVIDIA card, restart'
  doctor 1 HOSTSIDE_CACHE_DIR=relative
  has report 'must be an absolute path'
}

run_cases doctors_machine
