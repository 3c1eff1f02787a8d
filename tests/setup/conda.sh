#!/bin/sh
# The conda environments that ./course makes.
. "$(dirname -- "$0")/machine.sh"

test_it_says_what_it_downloads_and_keeps_stdout_for_the_program() {
  install_conda conda
  exits 0 course
  has err 'downloading CUDA 13.0'
  has err " MB in $cache/cuda-13.0-"
  lacks err 'Linking made-up packages'
  expect grep -q 'Linking made-up packages' "$cache"/cuda-13.0-*.log
  expect [ "$(cat out)" = "program in $scratch with <>" ]
  expect [ -z "$(find "$cache" -name '*.downloads')" ]
}

test_every_package_has_an_exact_version() {
  install_conda micromamba
  exits 0 on_machine HOSTSIDE_CUDA=12.9 "$checkout/course" test --all
  exits 0 course_with HOSTSIDE_CUDA=13.0
  sed -n 's/.*--channel conda-forge //p' calls | tr ' ' '\n' >packages
  has packages shellcheck
  exits 1 grep -vE '^[a-z0-9_-]+==[0-9][0-9a-z.]*$' packages
}

test_a_changed_pin_makes_a_new_environment() {
  install_conda micromamba
  exits 0 course
  echo '# Only a comment.' >>"$checkout/common/build/toolchain/pins/build-tools.txt"
  exits 0 course
  times_in calls create 1
  sed -i 's/^fmt==.*/fmt==99.0/' "$checkout/common/build/toolchain/pins/build-tools.txt"
  exits 0 course
  has calls fmt==99.0
  times_in calls 'cmake configure' 2
}

test_a_deleted_environment_is_made_again() {
  install_conda micromamba
  exits 0 course
  rm -rf "$cache"
  exits 0 course
  times_in calls create 2
}

test_a_stray_toolkit_does_not_leak_in() {
  install_conda micromamba
  mkdir -p stray/stubs driver
  touch stray/libcudart.so.11 driver/libcuda.so.1
  stray=$scratch/stray
  exits 0 course_with CUDA_HOME="$stray" CUDA_PATH="$stray" CPATH="$stray" LIBRARY_PATH="$stray" \
    CUDACXX="$stray/nvcc" CXXFLAGS="-I$stray" CMAKE_PREFIX_PATH="$stray" CUDAToolkit_ROOT="$stray" \
    NVCC_PREPEND_FLAGS="-I$stray" LD_LIBRARY_PATH="$stray:$scratch/driver:$stray/stubs"
  for environment in configure-environment program-environment; do
    lacks $environment "$stray"
    has $environment "LD_LIBRARY_PATH=$scratch/driver"
    expect grep -q "^PATH=$cache/cuda-13.0-" $environment
  done
}

test_the_linker_is_given_the_prefix_as_one_word() {
  install_conda micromamba
  exits 0 course
  cat "$cache"/cuda-*/lib/gcc/*/*/specs >specs
  has specs "%{T*} %{!static:-rpath $(printf '%s' "$cache" | sed 's/ /\\ /g')/cuda-13.0-"
}

test_the_cache_can_be_moved() {
  install_conda micromamba
  exits 0 course_with XDG_CACHE_HOME="$scratch/xdg"
  has calls "--prefix $scratch/xdg/hostside/cuda-"
  exits 0 course_with XDG_CACHE_HOME="$scratch/xdg" HOSTSIDE_CACHE_DIR="$scratch/own"
  has configure-environment "CUDACXX=$scratch/own/cuda-"
}

test_an_unusable_cache_is_refused_before_any_download() {
  install_conda micromamba
  : >file
  for setting in HOME= HOSTSIDE_CACHE_DIR=relative "HOME=$scratch/a:b" "HOME=$scratch/file"; do
    exits 2 course_with "$setting"
    has err HOSTSIDE_CACHE_DIR
  done
  lacks calls create
}

test_too_little_disk_is_refused_before_any_download() {
  install_conda micromamba
  free_megabytes 900
  exits 2 course
  has err 'which has 900 MB'
  lacks calls create
}

test_linters_are_downloaded_only_for_all_the_tests() {
  install_conda micromamba
  exits 0 course grade test
  exits 0 course test --all --help
  exits 0 course test -- --all
  exits 0 course test
  lacks calls clang-tools
  lacks calls doxygen
  exits 0 course --yes test --all
  has calls clang-tools
  has program-environment "HOSTSIDE_LINTERS=$cache/lint-"
  has program-environment "HOSTSIDE_GDB=$cache/gdb-"
  has program-environment "HOSTSIDE_QUICKJS=$cache/quickjs-"
}

run_cases bare_machine
