// Compile a kernel while the program runs, and load it. The kernel may be a template. The driver
// may be older than the toolkit.

#include <cuda.h>
#include <nvrtc.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/cuda/check.hpp"

// Given. NVRTC has its own status type, which HOSTSIDE_CHECK does not accept.
void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) throw std::runtime_error(nvrtcGetErrorString(status));
}

// Given. Reads one of the compiler's outputs: first its size, then its bytes. For example:
//
//     fetch(program, nvrtcGetPTXSize, nvrtcGetPTX)
std::string fetch(nvrtcProgram program, auto get_size, auto get_bytes) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  check(get_bytes(program, bytes.data()));
  return bytes;
}

// Given. Returns an option such as "-arch=sm_90", for the current device. If NVRTC does not know
// that compute capability, the option names the nearest lower one that NVRTC knows.
std::string architecture_option() {
  CUdevice device = 0;
  int major = 0;
  int minor = 0;
  HOSTSIDE_CHECK(cuCtxGetDevice(&device));
  HOSTSIDE_CHECK(
      cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  HOSTSIDE_CHECK(
      cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  check(nvrtcGetSupportedArchs(known.data()));
  while (known.size() > 1 && known.back() > major * 10 + minor) known.pop_back();
  return "-arch=sm_" + std::to_string(known.back());
}

/// Compiles `source`, and loads it into the current context as `module`. The caller unloads the
/// module. Returns the kernel whose name in C++ is `name`, such as "fill<int, 3>".
///
/// If the source does not compile, throws std::runtime_error with the compiler's log in it. Use the
/// PTX when you can, because the simulator cannot run a cubin. If the driver is too old for that
/// PTX, load the cubin. If loading fails, throws hostside::CudaError.
CUfunction compile_kernel(const std::string& source, const std::string& name, CUmodule& module) {
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr));
  const auto destroy = [](nvrtcProgram* handle) { nvrtcDestroyProgram(handle); };
  const std::unique_ptr<nvrtcProgram, decltype(destroy)> owner(&program, destroy);
  const std::string architecture = architecture_option();
  const char* options[] = {architecture.c_str()};

#ifdef STARTER
  // TODO: `program` must be compiled, and contain the kernel `name` (about 4 lines).
#else
  // This call must come before compiling. It also makes the compiler instantiate a template.
  check(nvrtcAddNameExpression(program, name.c_str()));
  if (nvrtcCompileProgram(program, 1, options) != NVRTC_SUCCESS) {
    // The status only says that compiling failed. The log says where and why.
    throw std::runtime_error(fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog));
  }
#endif

#ifdef STARTER
  // TODO: `module` must hold the compiled code, also with an older driver (about 5 lines).
#else
  CUresult loaded = cuModuleLoadData(&module, fetch(program, nvrtcGetPTXSize, nvrtcGetPTX).data());
  if (loaded == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
    // The driver does not have to compile a cubin. So an older driver of the same major version can
    // load it.
    loaded = cuModuleLoadData(&module, fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN).data());
  }
  HOSTSIDE_CHECK(loaded);
#endif

  CUfunction kernel = nullptr;
#ifdef STARTER
  // TODO: `kernel` must be the handle of the kernel `name` (about 3 lines).
#else
  // The string belongs to `program`, so use it before `program` is destroyed.
  const char* lowered = nullptr;
  check(nvrtcGetLoweredName(program, name.c_str(), &lowered));
  HOSTSIDE_CHECK(cuModuleGetFunction(&kernel, module, lowered));
#endif
  return kernel;
}
