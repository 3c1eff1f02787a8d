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
#ifdef STARTER
    // TODO: data() must point to `size` zeros, and no failure may leak memory (about 8 lines).
#else
    if (size == 0) return;
    const std::size_t bytes = size * sizeof(int);
    HOSTSIDE_CHECK(cudaMalloc(reinterpret_cast<void**>(&data_), bytes));
    try {
      // New memory still holds the values that its last user wrote.
      HOSTSIDE_CHECK(cudaMemset(data_, 0, bytes));
    } catch (...) {
      // The destructor does not run when the constructor throws.
      HOSTSIDE_WARN(cudaFree(data_));
      throw;
    }
#endif
  }

  /// Frees the array. Never throws.
  ~DeviceBuffer() {
#ifdef STARTER
    // TODO: the array must not live longer than its owner (about 1 line).
#else
    // Freeing null does nothing, so an empty buffer is not a special case.
    HOSTSIDE_WARN(cudaFree(data_));
#endif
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
#ifdef STARTER
    // TODO: each of the two arrays must be freed exactly once in the end (about 3 lines).
#else
    // `taken` gets the old array, and its destructor frees it. Self-assignment also works.
    DeviceBuffer taken(std::move(other));
    std::swap(data_, taken.data_);
    std::swap(size_, taken.size_);
#endif
    return *this;
  }

  [[nodiscard]] int* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  int* data_ = nullptr;
  std::size_t size_ = 0;
};
