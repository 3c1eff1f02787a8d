// This library uses the driver API. It puts numbers on the GPU for an application that uses the
// runtime API. Copies seem to work, but the library and the application are in different contexts.
// Fix the library.

#include <cuda.h>

#include <cstddef>
#include <vector>

#include "common/cuda/check.hpp"
#include "common/cuda/context.hpp"
#include "common/cuda/scoped_context.hpp"

// Each exercise is built alone. If you want your class from primary_owner.cpp, paste it here.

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
  // TODO: no memory may be left, even if the application still uses the context (about 4 lines).
  ~SharedBuffer() = default;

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
  // TODO: the buffer must be in the context that the runtime uses (about 1 line).
  hostside::Context context_;
  std::size_t size_;
  CUdeviceptr address_ = 0;
};
