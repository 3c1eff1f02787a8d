# The course's toolchain, its build folder and the student's files.

check_checkout() {
  if build_is_usable; then
    check_course_toolchain
    if [ ! -x "$build/bin/course" ]; then
      problem "The course is configured, but its tools are not built." \
        "Run ./course. If the compiler is killed, there is too little memory: export CMAKE_BUILD_PARALLEL_LEVEL=1."
    fi
  elif grep -q 'CMake Error' "$build/configure.log" 2>/dev/null; then
    problem "CMake could not configure the course. $build/configure.log says:
      $(grep -m 1 -A 3 'CMake Error' "$build/configure.log")" \
      "Fix the other problems in this list, then delete $build and run ./course. HOSTSIDE_CUDA=$(cuda_for_this_machine)
      ./course uses a toolchain of the course's own."
    if have "$cached_nvcc"; then check_course_toolchain; fi
  else
    check_download
  fi
  check_sources_for_cuda_13
}

check_course_toolchain() {
  tell=problem
  way_round="For the course, delete $build and run HOSTSIDE_CUDA=$(cuda_for_this_machine) ./course."
  check_toolkit "$cached_nvcc" "$cached_cxx"
  check_architectures "$cached_nvcc" "HOSTSIDE_GPU_ARCHITECTURES in $build/CMakeCache.txt" \
    "$(sed -n 's/^HOSTSIDE_GPU_ARCHITECTURES:[A-Z]*=//p' "$build/CMakeCache.txt")"
}

# What a first ./course needs if it has to fetch the toolchain.
check_download() {
  fine "Not set up yet. ./course will use this system's toolchain if that is complete, and otherwise
    download CUDA $(cuda_for_this_machine)."
  if ! cache=$(find_cache 2>&1 && echo "$cache"); then
    problem "There is no folder to download to." "${cache#course: }"
    return
  fi
  for marker in "$cache"/cuda-*/.complete; do
    if [ -f "$marker" ]; then return; fi
  done
  check_free_space "$cache" 2700 "the download needs"
  for tool in micromamba mamba conda curl wget; do
    if have $tool; then return; fi
  done
  problem "No program for downloading is installed." "Install curl, or micromamba."
}

# Looks in lessons/ and in the current folder. A file that tests CUDA's version is taken to cope.
check_sources_for_cuda_13() {
  release=$(release_of "${cached_nvcc:-nvcc}")
  [ "${release%%.*}" -ge 13 ] 2>/dev/null || return 0
  argument='([^,()]|\([^,()]*\))+'
  for source in "$root"/lessons/*/*.cpp "$root"/lessons/*/*.cu ./*.cpp ./*.cu; do
    if [ ! -f "$source" ] || grep -qE 'CUDA(RT)?_VERSION' "$source"; then continue; fi
    if found_in "$source" "cuCtxCreate *\($argument,$argument,$argument\)"; then
      warning "$place calls cuCtxCreate with three arguments. In CUDA 13 it takes four, and the
        compiler says that cuCtxCreate_v4 has too few." \
        "Pass nullptr as the second argument under #if CUDA_VERSION >= 13000, or retain the primary context."
    fi
    if found_in "$source" '(\.|->)(clockRate|memoryClockRate|computeMode)\>'; then
      warning "$place reads a member that CUDA 13 removed from cudaDeviceProp." \
        "Ask cudaDeviceGetAttribute for it."
    fi
  done
}

# found_in FILE PATTERN: outside comments. Sets $place.
found_in() {
  number=$(sed 's|//.*||' "$1" | grep -anE -m 1 "$2")
  place=${1#"$root"/}:${number%%:*}
  [ -n "$number" ]
}
