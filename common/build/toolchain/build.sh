# Configures the build folder when it needs it, and builds the program behind ./course.

doctor_advice="./course doctor looks for the cause."

prepare_build() {
  case ${HOSTSIDE_CUDA:-} in
    '' | 12.9 | 13.0) ;;
    *) fail "HOSTSIDE_CUDA must be 12.9 or 13.0, not $HOSTSIDE_CUDA" ;;
  esac
  read_cmake_cache
  if is_up_to_date; then
    if [ -n "$conda_cuda" ]; then use_conda_toolchain; fi
    if [ -z "$conda_cuda" ] || [ "$cached_nvcc" = "$CUDACXX" ]; then return; fi
  fi

  ensure_writable "$build/.lock" "Set HOSTSIDE_BUILD_DIR to build in another folder."
  exec 9>>"$build/.lock"
  take_lock 9 building
  read_cmake_cache
  configured=false
  if build_is_usable; then configured=true; else welcome; fi
  if [ -n "${HOSTSIDE_CUDA:-}" ]; then
    conda_cuda=$HOSTSIDE_CUDA
  elif ! $configured; then
    choose_toolchain
  fi
  if [ -n "$conda_cuda" ]; then
    use_conda_toolchain
    [ "$cached_nvcc" = "$CUDACXX" ] || configured=false
  fi

  $configured || configure
  build_program
  exec 9>&-
}

# Asking Ninja would add a tenth of a second to every command.
is_up_to_date() {
  [ -x "$build/bin/course" ] && [ -f "$build/.built" ] && build_is_usable &&
    [ "${HOSTSIDE_CUDA:-$conda_cuda}" = "$conda_cuda" ] &&
    [ -z "$(find "$root/CMakeLists.txt" "$root/common" -newer "$build/.built" -print -quit)" ]
}

# CMake's cache is the only record of the last choice, so a folder configured by hand works too.
read_cmake_cache() {
  cached_source='' cached_build='' cached_cmake='' cached_ninja='' cached_cxx='' cached_nvcc=''
  conda_cuda=
  [ -f "$build/CMakeCache.txt" ] || return 0
  while IFS= read -r entry; do
    case ${entry%%:*} in
      CMAKE_HOME_DIRECTORY) cached_source=${entry#*=} ;;
      CMAKE_CACHEFILE_DIR) cached_build=${entry#*=} ;;
      CMAKE_COMMAND) cached_cmake=${entry#*=} ;;
      CMAKE_MAKE_PROGRAM) cached_ninja=${entry#*=} ;;
      CMAKE_CXX_COMPILER) cached_cxx=${entry#*=} ;;
      CMAKE_CUDA_COMPILER) cached_nvcc=${entry#*=} ;;
      HOSTSIDE_CONDA_CUDA) conda_cuda=${entry#*=} ;;
    esac
  done <<END
$(grep -E '^(CMAKE_[A-Z]*_?(DIR|DIRECTORY|COMMAND|PROGRAM|COMPILER)|HOSTSIDE_CONDA_CUDA):' \
    "$build/CMakeCache.txt")
END
}

# CMake writes build.ninja last, so an interrupted configuration has none.
build_is_usable() {
  [ -f "$build/build.ninja" ] && [ "$cached_source" -ef "$root" ] &&
    [ "$cached_build" -ef "$build" ] && have "$cached_cmake" && have "$cached_ninja" &&
    have "$cached_cxx" && have "$cached_nvcc"
}

configure() {
  rm -f "$build/build.ninja" "$build/.built"
  if ! with_progress "configuring the build" "a few seconds" "$build/configure.log" run_cmake; then
    cat "$build/configure.log" >&2
    fail "CMake could not configure the course; its message is above." "$doctor_advice"
  fi
  read_cmake_cache
}

run_cmake() (
  cd "$root" && cmake --preset default -B "$build" --fresh --no-warn-unused-cli \
    "-DHOSTSIDE_CONDA_CUDA:INTERNAL=$conda_cuda"
)

build_program() {
  # A grading needs the simulator too, and one build of both keeps every core busy.
  case $command_name in '' | grade) target=first_verdict ;; *) target=course ;; esac
  # Made first, so that a file that is saved during the build is newer.
  : >"$build/.building"
  if with_progress "building the course's tools" "about a minute, or longer on a busy machine" "$build/build.log" \
    "$cached_cmake" --build "$build" --target $target --parallel "$(build_jobs)"; then
    mv "$build/.building" "$build/.built"
    return
  fi
  show_log_end "$build/build.log"
  # A newer course may be the cure, and the last program that did build can fetch it.
  if [ "$command_name" = update ] && [ -x "$build/bin/course" ]; then return; fi
  fail "the course's own tools did not build; the message is above." "$doctor_advice" \
    "To start again, delete $build. Your answers are not in it."
}

# With more jobs than cores, the longest one would get less than a core, and end last.
build_jobs() { echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"; }
