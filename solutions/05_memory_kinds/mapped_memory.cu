// Make a kernel work directly on the caller's host memory, with no copy.

#include <cstddef>
#include <span>

#include "common/cuda/check.hpp"

// Given. Each thread negates one element.
__global__ void negate(int* values, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) values[i] = -values[i];
}

/// While this object exists, a kernel can use `memory`, which belongs to other code.
class HostRegistration {
 public:
  explicit HostRegistration(std::span<int> memory) : host_(memory.data()) {
#ifdef STARTER
    // TODO: a kernel must be able to use all of `memory` (about 1 line).
#else
    HOSTSIDE_CHECK(cudaHostRegister(host_, memory.size_bytes(), cudaHostRegisterMapped));
#endif
  }

  ~HostRegistration() {
#ifdef STARTER
    // TODO: the owner of the memory must be able to free it safely after this (about 1 line).
#else
    // This is in a destructor, so it also happens when the check of a launch throws.
    HOSTSIDE_WARN(cudaHostUnregister(host_));
#endif
  }

  HostRegistration(const HostRegistration&) = delete;
  HostRegistration& operator=(const HostRegistration&) = delete;

  /// The address at which a kernel finds the memory.
  [[nodiscard]] int* device_data() const {
#ifdef STARTER
    // TODO: a kernel must be able to use this address on every system (about 3 lines).
    return host_;
#else
    // The two addresses are equal on many systems, but CUDA does not promise it.
    void* device = nullptr;
    HOSTSIDE_CHECK(cudaHostGetDevicePointer(&device, host_, 0));
    return static_cast<int*>(device);
#endif
  }

 private:
  int* host_;
};

/// Negates `values`, which is pageable memory. The kernel works directly on that memory, and there
/// are no copies. When the function returns, the work is done and the memory is pageable again. If
/// a CUDA call fails, throws hostside::CudaError. The memory is also pageable after an exception.
void negate_in_place(std::span<int> values) {
  if (values.empty()) return;
  const HostRegistration registration(values);
  const unsigned blocks = (values.size() + 255) / 256;
  negate<<<blocks, 256>>>(registration.device_data(), values.size());
  HOSTSIDE_CHECK(cudaGetLastError());
  // The kernel must be done before the mapping ends, and before the caller reads the values.
  HOSTSIDE_CHECK(cudaDeviceSynchronize());
}
