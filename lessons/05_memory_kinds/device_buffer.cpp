// Write an owner for device memory. It must free its memory exactly once, also after a failure.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <utility>

#include "common/cuda/check.hpp"

/// An array of ints in device memory.
class DeviceBuffer {
 public:
  /// Makes `size` ints, all zero. `size` may be 0. If any CUDA call fails, the constructor throws
  /// hostside::CudaError and leaves nothing allocated.
  explicit DeviceBuffer(std::size_t size) : size_(size) {
    // TODO: data() must point to `size` zeros, and no failure may leak memory (about 8 lines).
  }

  /// Frees the array. Never throws.
  ~DeviceBuffer() {
    // TODO: the array must not live longer than its owner (about 1 line).
  }

  // A copy would free the same array a second time.
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;

  /// Takes the array of `other`. Afterwards `other` is empty.
  DeviceBuffer(DeviceBuffer&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}

  /// Takes the array of `other`. Afterwards `other` is safe to destroy. The array that this buffer
  /// had must not leak. Assigning a buffer to itself changes nothing.
  DeviceBuffer& operator=(DeviceBuffer&& other) noexcept {
    // TODO: each of the two arrays must be freed exactly once in the end (about 3 lines).
    return *this;
  }

  [[nodiscard]] int* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  int* data_ = nullptr;
  std::size_t size_ = 0;
};
