#pragma once

#include <cuda.h>

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "common/cuda/check.hpp"

namespace hostside {

/// Owns device code that has been loaded into a context.
///
///     const hostside::Module module(ptx);
///     const CUfunction scale = module.function("scale");
///
/// Destroying the module also destroys its functions and variables, so wait for their launches
/// first. Destroy the module before its context. Loading and unloading may wait for the device.
class Module {
 public:
  /// The address and size of a `__device__` or `__constant__` variable.
  struct Variable {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
  };

  Module() = default;

  /// Loads PTX text, a cubin or a fat binary into the current context. The text needs no zero byte
  /// at its end, and `image` is not used after the call.
  /// @throws CudaError with a message that includes the log of the driver's PTX compiler.
  explicit Module(std::string_view image) {
    HOSTSIDE_CHECK(cuCtxGetCurrent(&context_));
    const std::string terminated(image);
    std::array<char, 4096> log{};
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
    const CUresult status = cuModuleLoadDataEx(&module_, terminated.c_str(), options.size(),
                                               options.data(), values.data());
    check(status, "cuModuleLoadDataEx", log.data());
  }

  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  /// Leaves `other` empty.
  Module(Module&& other) noexcept { swap(other); }

  /// Unloads the old code, and leaves `other` empty.
  Module& operator=(Module&& other) noexcept {
    Module(std::move(other)).swap(*this);
    return *this;
  }

  /// Works on any thread, whichever context is current there.
  ~Module() {
    if (module_ == nullptr || !HOSTSIDE_WARN(cuCtxPushCurrent(context_))) return;
    HOSTSIDE_WARN(cuModuleUnload(module_));
    HOSTSIDE_WARN(cuCtxPopCurrent(nullptr));
  }

  /// `name` is the name in the compiled code. That name is mangled, unless the kernel is
  /// `extern "C"`.
  /// @throws CudaError if there is no such kernel.
  [[nodiscard]] CUfunction function(const std::string& name) const {
    CUfunction found = nullptr;
    check(cuModuleGetFunction(&found, module_, name.c_str()), "cuModuleGetFunction", name);
    return found;
  }

  /// The module's context must be current.
  /// @throws CudaError if there is no such variable.
  [[nodiscard]] Variable variable(const std::string& name) const {
    Variable found;
    check(cuModuleGetGlobal(&found.address, &found.bytes, module_, name.c_str()),
          "cuModuleGetGlobal", name);
    return found;
  }

  /// Null if empty.
  [[nodiscard]] CUmodule get() const noexcept { return module_; }

  void swap(Module& other) noexcept {
    std::swap(module_, other.module_);
    std::swap(context_, other.context_);
  }

 private:
  /// HOSTSIDE_CHECK would show the call's source text, but the user needs the name or the log.
  static void check(CUresult status, std::string call, const std::string& detail) {
    if (status == CUDA_SUCCESS) return;
    if (!detail.empty()) call += " [" + detail + "]";
    throw CudaError(status, call.c_str(), __FILE__, __LINE__);
  }

  CUmodule module_ = nullptr;
  CUcontext context_ = nullptr;
};

}  // namespace hostside
