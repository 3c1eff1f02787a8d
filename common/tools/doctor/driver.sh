# The GPU, its driver, and which libcuda.so.1 a program would load.

# Sets $cards, their compute capabilities, and $driver_cuda, the newest CUDA that the driver knows.
# Both are empty with no GPU.
check_driver() {
  find_smi
  cards=$(ask_driver compute_cap) driver_cuda=
  driver=$(ask_driver driver_version | sed -n 1p)
  if [ -n "$driver" ]; then
    driver_cuda=$(smi_says | sed -n 's/.*CUDA [A-Z ]*Version *: *\([0-9]*\.[0-9]*\).*/\1/p' | sed -n 1p)
    fine "$(smi_says --query-gpu=name --format=csv,noheader | sed -n 1p), with driver $driver,
      for CUDA up to ${driver_cuda:-an unknown version}"
    check_display
  elif have "$smi"; then
    warning "nvidia-smi is installed but finds no GPU, so only the simulator is used. It says:
      $(smi_says | sed -n 1p)" \
      "If there is an NVIDIA card, restart the machine: a driver update needs that. Then install the
      driver again. In a container, start it with --gpus all."
  else
    fine "No NVIDIA driver. The course needs none: it grades on its simulator."
  fi

  problems_before=$problems
  check_driver_library
  if [ -n "$driver" ] && [ "$problems" -eq "$problems_before" ]; then check_driver_starts; fi
}

smi_says() { timeout 20 "$smi" "$@" 2>&1 </dev/null; }

check_display() {
  if $in_wsl || smi_says --query-gpu=display_active --format=csv,noheader | grep -q Enabled; then
    warning "This GPU may also draw your screen. A kernel that runs for seconds (2 on Windows) then
      freezes it, and can be stopped with a launch timeout (702)." \
      "Keep kernels short, or choose a GPU with no display through CUDA_VISIBLE_DEVICES. For the
      persistent kernels of the last lessons, ./course --backend sim does not use the GPU."
  fi
}

# Prints the libcuda.so.1 that the loader would find first.
first_driver_library() {
  {
    one_per_line "${LD_LIBRARY_PATH:-}" | sed 's|/*$|/libcuda.so.1|'
    PATH=$PATH:$system/sbin ldconfig -p 2>/dev/null | sed -n 's/^.*libcuda\.so\.1 (.*64.*) => //p'
  } | while IFS= read -r file; do
    if [ -e "$file" ]; then echo "$file" && break; fi
  done
}

check_driver_library() {
  library=$(first_driver_library)
  stubs=$(one_per_line "${LD_LIBRARY_PATH:-}" | grep -E '/stubs/?$' | sed -n 1p)
  # The simulator grades whichever library this is.
  if [ -n "$driver" ]; then tell=problem; else tell=warning; fi

  if [ -n "$library" ] && readlink -f -- "$library" | grep -q /stubs/; then
    $tell "$library is the toolkit's stub, not the driver. Every CUDA call fails with
      CUDA_ERROR_STUB_LIBRARY (34)." \
      "Stubs are only for linking. Take ${library%/*} out of LD_LIBRARY_PATH and /etc/ld.so.conf.d,
      or delete that file if it is a link that you made."
  elif [ -n "$stubs" ]; then
    warning "LD_LIBRARY_PATH holds $stubs. A program that loads libcuda.so from there fails with
      CUDA_ERROR_STUB_LIBRARY (34)." "Stubs are only for linking: remove that folder from the list."
  fi
  if $in_wsl && [ -n "$library" ] && ! readlink -f -- "$library" | grep -qE '/usr/lib/wsl/|/stubs/'; then
    $tell "$library is a Linux driver, and hides the one that Windows gives to WSL. cuInit fails with
      CUDA_ERROR_NO_DEVICE (100), even if nvidia-smi works." \
      "Remove the NVIDIA driver packages from this Linux. Until then:
      export LD_LIBRARY_PATH=/usr/lib/wsl/lib:\$LD_LIBRARY_PATH"
  fi
}

check_driver_starts() {
  case ${CUDA_VISIBLE_DEVICES-unset} in
    '' | -*)
      warning "CUDA_VISIBLE_DEVICES hides every GPU, so no pass is confirmed on one." \
        "unset CUDA_VISIBLE_DEVICES"
      return
      ;;
  esac
  [ -x "$build/bin/course" ] || return 0
  if finds_a_device; then
    fine "cuInit succeeds with ${library:-the driver}, and finds a device."
  elif [ -n "${CUDA_VISIBLE_DEVICES:-}" ] && (unset CUDA_VISIBLE_DEVICES && finds_a_device); then
    problem "CUDA_VISIBLE_DEVICES is $CUDA_VISIBLE_DEVICES, which names no GPU that works here." \
      "unset CUDA_VISIBLE_DEVICES, or choose from what nvidia-smi -L lists."
  else
    problem "nvidia-smi sees a GPU, but a program cannot start CUDA with ${library:-libcuda.so.1}." \
      "Restart the machine, and check your access to /dev/nvidia*. In a container,
      NVIDIA_DRIVER_CAPABILITIES must include compute."
  fi
}

finds_a_device() { timeout 30 "$build/bin/course" --probe-gpu >/dev/null 2>&1 </dev/null; }
