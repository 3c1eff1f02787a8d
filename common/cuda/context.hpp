#pragma once

#include <cuda.h>

#include <utility>

#include "common/cuda/check.hpp"

namespace hostside {

/// Owns a private context. The context owns the memory, modules and streams that are created in it.
///
/// This class does not make the context current. Use ScopedContext for that. Most code should use
/// PrimaryContext instead, which shares one context with the runtime and with every other library
/// in the process.
class Context {
 public:
  /// Initialises the driver and creates a context on device number `ordinal`, with `CU_CTX_` flags.
  /// The calling thread's context stack does not change.
  /// @throws CudaError
  explicit Context(int ordinal, unsigned flags = 0) {
    HOSTSIDE_CHECK(cuInit(0));
    HOSTSIDE_CHECK(cuDeviceGet(&device_, ordinal));
#if CUDA_VERSION >= 13000
    HOSTSIDE_CHECK(cuCtxCreate(&context_, nullptr, flags, device_));
#else
    HOSTSIDE_CHECK(cuCtxCreate(&context_, flags, device_));
#endif
    // cuCtxCreate pushed the context. An exception here would skip the destructor and leak the
    // context.
    HOSTSIDE_WARN(cuCtxPopCurrent(nullptr));
  }

  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  Context(Context&& other) noexcept
      : device_(other.device_), context_(std::exchange(other.context_, nullptr)) {}

  Context& operator=(Context&& other) noexcept {
    Context taken(std::move(other));
    std::swap(device_, taken.device_);
    std::swap(context_, taken.context_);
    return *this;
  }

  /// When this runs, no thread may be using the context or have it on its stack.
  ~Context() {
    if (context_ != nullptr) HOSTSIDE_WARN(cuCtxDestroy(context_));
  }

  /// Null after this object has been moved from.
  [[nodiscard]] CUcontext get() const noexcept { return context_; }

  [[nodiscard]] CUdevice device() const noexcept { return device_; }

 private:
  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
};

}  // namespace hostside
