#pragma once

#include <cuda.h>

#include <utility>

#include "common/cuda/check.hpp"

namespace hostside {

/// Owns one reference to a device's primary context, which is the context that the runtime uses.
/// The context and everything in it exist while any code in the process holds a reference.
///
/// This class does not make the context current. Use ScopedContext for that, on as many threads as
/// you need.
///
///     const PrimaryContext primary(0);
///     const ScopedContext scope(primary.get());
class PrimaryContext {
 public:
  /// Initialises the driver and retains the primary context of device number `ordinal`. The calling
  /// thread's context stack does not change.
  /// @throws CudaError
  explicit PrimaryContext(int ordinal) {
    HOSTSIDE_CHECK(cuInit(0));
    HOSTSIDE_CHECK(cuDeviceGet(&device_, ordinal));
    HOSTSIDE_CHECK(cuDevicePrimaryCtxRetain(&context_, device_));
  }

  PrimaryContext(const PrimaryContext&) = delete;
  PrimaryContext& operator=(const PrimaryContext&) = delete;

  PrimaryContext(PrimaryContext&& other) noexcept
      : device_(other.device_), context_(std::exchange(other.context_, nullptr)) {}

  PrimaryContext& operator=(PrimaryContext&& other) noexcept {
    PrimaryContext taken(std::move(other));
    std::swap(device_, taken.device_);
    std::swap(context_, taken.context_);
    return *this;
  }

  /// Frees nothing if other code still holds a reference. So free your own resources first.
  ~PrimaryContext() {
    if (context_ != nullptr) HOSTSIDE_WARN(cuDevicePrimaryCtxRelease(device_));
  }

  /// Null after this object has been moved from.
  [[nodiscard]] CUcontext get() const noexcept { return context_; }

  [[nodiscard]] CUdevice device() const noexcept { return device_; }

 private:
  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
};

}  // namespace hostside
