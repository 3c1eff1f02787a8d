// Write a class that owns one reference to a device's primary context. Other code in the process
// may hold references too.

#include <cuda.h>

#include <cstddef>
#include <utility>

#include "common/cuda/check.hpp"
#include "common/cuda/scoped_context.hpp"

/// Keeps the primary context of a device active while this object exists, and no longer.
///
/// Every member function leaves the thread's context stack as it was. The stack may be empty, or
/// contain other contexts. The caller has called cuInit. A failure is thrown as
/// hostside::CudaError, except in the destructor.
class PrimaryContext {
 public:
  explicit PrimaryContext(CUdevice device) : device_(device) {
    // TODO: the context must be active from here on, and get() must give it (about 1 line).
  }

  PrimaryContext(const PrimaryContext&) = delete;
  PrimaryContext& operator=(const PrimaryContext&) = delete;

  // TODO: the reference must end exactly once, however often its owner is moved (about 4 lines).
  PrimaryContext(PrimaryContext&& other) noexcept = default;
  ~PrimaryContext() = default;

  [[nodiscard]] CUcontext get() const { return context_; }

  /// Allocates device memory that belongs to the primary context. The caller will free it.
  [[nodiscard]] CUdeviceptr allocate(std::size_t bytes) const {
    // TODO: the memory must belong to the primary context, whatever is current (about 1 line).
    CUdeviceptr address = 0;
    HOSTSIDE_CHECK(cuMemAlloc(&address, bytes));
    return address;
  }

 private:
  CUdevice device_;
  CUcontext context_ = nullptr;
};
