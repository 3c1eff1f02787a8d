# Whether one CUDA Toolkit suits this machine. $tell is `problem` for the toolkit that the course
# uses, and `warning` for another.

release_of() { "$1" --version 2>/dev/null </dev/null | sed -n 's/.*release \([0-9]*\.[0-9]*\).*/\1/p'; }

# check_toolkit NVCC HOST_COMPILER: the second may be empty.
check_toolkit() {
  release=$(release_of "$1")
  if [ -z "$release" ]; then
    $tell "$1 does not run." "Install that toolkit again. $way_round"
    return
  fi
  check_toolkit_compiles "$@"
  check_toolkit_suits_gpu "$1"
}

# Compiling is surer than a table of versions: distributions patch these headers.
check_toolkit_compiles() {
  if ! trial=$(mktemp -d 2>&1); then
    problem "No temporary folder can be made: $trial" "Free some space, or set TMPDIR."
    return
  fi
  printf '#include <cuda.h>\n#include <cmath>\n__global__ void kernel() {}\n' >"$trial/trial.cu"
  said=$(
    cd "$trial" || exit
    # The architectures that these ask for have a check of their own.
    unset NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS
    if [ "$1" = "$cached_nvcc" ] && [ -n "$conda_cuda" ]; then forget_other_toolkits; fi
    LC_ALL=C timeout 120 "$1" ${2:+-ccbin "$2"} -c trial.cu 2>&1 </dev/null
  )
  compiled=$?
  rm -rf "$trial"
  case $compiled:$said in
    0:*) fine "CUDA $release compiles a kernel: $1" ;;
    *'unsupported GNU version'*)
      newest=$(printf '%s\n' "$said" | sed -n 's/.*later than \([0-9]*\).*/\1/p' | sed -n 1p)
      $tell "${2:-The default g++} is too new for CUDA $release." \
        "Install g++ $newest, and export CUDAHOSTCXX=g++-$newest for CMake, or give nvcc -ccbin
        g++-$newest. -allow-unsupported-compiler usually only causes other errors. $way_round"
      ;;
    *'exception specification is incompatible'* | *'different exception specifier'*)
      $tell "The maths headers of CUDA $release clash with those of this system's glibc (2.41 or
        later): 'exception specification is incompatible'. Another g++ does not help." \
        "Use a toolkit that supports this distribution, or a container; or add noexcept to the
        functions that the error names, in the toolkit's crt/math_functions.h. $way_round"
      ;;
    *)
      $tell "CUDA $release ($1) cannot compile an empty kernel. It says:
        $(printf '%s\n' "$said" | grep -E -m 1 'error|fatal' || printf '%s\n' "$said" | sed -n 1p)" \
        "Check that g++ and the whole toolkit, with its headers, are installed. $way_round"
      ;;
  esac
}

check_toolkit_suits_gpu() {
  if [ -n "$driver_cuda" ] && [ "${driver_cuda%%.*}" -lt "${release%%.*}" ]; then
    $tell "The driver supports up to CUDA $driver_cuda, and $1 is $release. Its programs fail with
      cudaErrorInsufficientDriver (35)." "Update the driver, or use a CUDA ${driver_cuda%%.*} toolkit. $way_round"
  elif [ -n "$driver_cuda" ] && older_than "$driver_cuda" "$release"; then
    card=$(echo "$cards" | sed -n '1s/\.//p')
    warning "CUDA $release is newer than the driver's $driver_cuda, which cannot compile its PTX:
      CUDA_ERROR_UNSUPPORTED_PTX_VERSION (222). Without a check, such a kernel silently never runs.
      The course adds machine code for your card, but nvcc's default flags and NVRTC's PTX may not
      work." \
      "Update the driver. Or give nvcc -arch=sm_${card:-XX}; with NVRTC, pass the same and load what
      nvrtcGetCUBIN returns."
  fi

  oldest=$(architectures_of "$1" | sort -n | sed -n 1p)
  for card in $cards; do
    if [ "${card%.*}${card#*.}" -lt "${oldest:-0}" ]; then
      $tell "CUDA $release no longer builds for this GPU, of compute capability $card." \
        "Use an older toolkit: CUDA 12.9 goes back to 5.0. $way_round"
    fi
  done
}

architectures_of() { "$1" --list-gpu-arch 2>/dev/null </dev/null | sed -n 's/^compute_\([0-9]*\)$/\1/p'; }

# check_architectures NVCC SETTING LIST: LIST names architectures, with anything between them.
check_architectures() {
  known=$(architectures_of "$1")
  for asked in $(printf '%s\n' "$3" | grep -oE 'native|[0-9]{2,3}' | sort -u); do
    if [ "$asked" = native ]; then
      [ -n "$cards" ] || $tell "$2 asks for the native architecture, and there is no GPU to ask." \
        "Name one instead, such as 75."
    elif [ -n "$known" ] && ! echo "$known" | grep -qx "$asked"; then
      $tell "$2 asks for architecture $asked, which $1 does not support." \
        "Remove it. nvcc --list-gpu-arch lists the supported architectures."
    fi
  done
}
