// This library uses the driver API. It puts numbers on the GPU for an application that uses the
// runtime API. Copies seem to work, but the library and the application are in different contexts.
// Fix the library.

#include <cuda.h>

#include <cstddef>
#include <vector>

#include "common/cuda/check.hpp"
#ifdef STARTER
#include "common/cuda/context.hpp"
#endif
#include "common/cuda/scoped_context.hpp"

#ifdef STARTER
// Each exercise is built alone. If you want your class from primary_owner.cpp, paste it here.
#else
// A separate owner releases the context even if the constructor of SharedBuffer throws.
class PrimaryContext {
 public:
  explicit PrimaryContext(CUdevice device) : device_(device) {
    HOSTSIDE_CHECK(cuDevicePrimaryCtxRetain(&context_, device_));
  }
  PrimaryContext(const PrimaryContext&) = delete;
  PrimaryContext& operator=(const PrimaryContext&) = delete;
  ~PrimaryContext() { HOSTSIDE_WARN(cuDevicePrimaryCtxRelease(device_)); }

  [[nodiscard]] CUcontext get() const { return context_; }

 private:
  CUdevice device_;
  CUcontext context_ = nullptr;
};
#endif

/// Device memory in the context that the runtime uses for `device`, whether or not the runtime has
/// started yet. The caller has called cuInit. Every member function leaves the caller's context
/// stack as it was, whatever is on the stack.
///
/// After the destructor, or after the constructor has thrown hostside::CudaError, nothing is left:
/// no memory, and no reference to a context. So use only the driver API, because the runtime never
/// releases its reference.
class SharedBuffer {
 public:
  /// `values` is not empty.
  SharedBuffer(CUdevice device, const std::vector<int>& values)
      : context_(device), size_(values.size()) {
    const hostside::ScopedContext scope(context_.get());
    HOSTSIDE_CHECK(cuMemAlloc(&address_, size_ * sizeof(int)));
    const CUresult copied = cuMemcpyHtoD(address_, values.data(), size_ * sizeof(int));
    if (copied != CUDA_SUCCESS) HOSTSIDE_WARN(cuMemFree(address_));
    HOSTSIDE_CHECK(copied);
  }

  /// Never throws. If you use a hostside::ScopedContext here, assume that its push succeeds.
  /// Advice: make the context current before you free the memory.
#ifdef STARTER
  // TODO: no memory may be left, even if the application still uses the context (about 4 lines).
  ~SharedBuffer() = default;
#else
  // The application may keep the context active. A release alone would then free nothing.
  ~SharedBuffer() {
    // No guard is used here, because the constructor of a guard may throw.
    if (!HOSTSIDE_WARN(cuCtxPushCurrent(context_.get()))) return;
    HOSTSIDE_WARN(cuMemFree(address_));
    HOSTSIDE_WARN(cuCtxPopCurrent(nullptr));
  }
#endif

  /// The address of the memory, in the type that the runtime API uses.
  [[nodiscard]] int* data() const { return reinterpret_cast<int*>(address_); }

  /// The values that are in the buffer now.
  [[nodiscard]] std::vector<int> read() const {
    const hostside::ScopedContext scope(context_.get());
    std::vector<int> values(size_);
    HOSTSIDE_CHECK(cuMemcpyDtoH(values.data(), address_, size_ * sizeof(int)));
    return values;
  }

 private:
#ifdef STARTER
  // TODO: the buffer must be in the context that the runtime uses (about 1 line).
  hostside::Context context_;
#else
  // This may be the only reference, so it must last as long as the memory does.
  PrimaryContext context_;
#endif
  std::size_t size_;
  CUdeviceptr address_ = 0;
};
