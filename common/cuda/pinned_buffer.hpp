#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "common/cuda/check.hpp"

namespace hostside {

/// Owns an array in pinned host memory. Use it as the source or destination of an asynchronous
/// copy. A kernel can also use it directly, as mapped memory, through device_data(). The buffer
/// converts to `std::span`.
///
///     hostside::PinnedBuffer<int> result(1);
///     count<<<blocks, threads>>>(input, result.device_data());
///     HOSTSIDE_CHECK(cudaDeviceSynchronize());
///     return result[0];
///
/// The device uses the memory when the queued work runs, which is later than the call that queued
/// it. The buffer does not wait for that work, so you must wait. Freeing may wait for the whole
/// device, so never destroy a buffer while a kernel is waiting for the host. Destroy this object
/// before the context in which it was created.
template <typename T>
class PinnedBuffer {
  static_assert(std::is_trivially_copyable_v<T>, "CUDA copies bytes, and runs no constructor");

 public:
  PinnedBuffer() = default;

  /// The elements are not initialised. A size of zero allocates nothing.
  /// @throws CudaError if a CUDA call fails, or std::length_error if the size in bytes would
  /// overflow.
  explicit PinnedBuffer(std::size_t size) : size_(size) {
    if (size > SIZE_MAX / sizeof(T)) throw std::length_error("PinnedBuffer: too many elements");
    if (size == 0) return;
    HOSTSIDE_CHECK(cudaHostAlloc(reinterpret_cast<void**>(&data_), bytes(),
                                 cudaHostAllocMapped | cudaHostAllocPortable));
  }

  PinnedBuffer(const PinnedBuffer&) = delete;
  PinnedBuffer& operator=(const PinnedBuffer&) = delete;

  /// Leaves `other` empty.
  PinnedBuffer(PinnedBuffer&& other) noexcept { swap(other); }

  /// Frees the old array, and leaves `other` empty.
  PinnedBuffer& operator=(PinnedBuffer&& other) noexcept {
    PinnedBuffer(std::move(other)).swap(*this);
    return *this;
  }

  ~PinnedBuffer() {
    if (data_ != nullptr) HOSTSIDE_WARN(cudaFreeHost(data_));
  }

  /// The address for host code. Null if empty.
  [[nodiscard]] T* data() noexcept { return data_; }
  /// @copydoc data()
  [[nodiscard]] const T* data() const noexcept { return data_; }

  /// The address to give a kernel. Every 64-bit CUDA platform has unified addressing, so memory
  /// from cudaHostAlloc has the same address on the host and the device. This function therefore
  /// makes no CUDA call.
  [[nodiscard]] T* device_data() noexcept { return data_; }
  /// @copydoc device_data()
  [[nodiscard]] const T* device_data() const noexcept { return data_; }

  T& operator[](std::size_t index) noexcept { return data_[index]; }
  const T& operator[](std::size_t index) const noexcept { return data_[index]; }

  [[nodiscard]] T* begin() noexcept { return data_; }
  [[nodiscard]] T* end() noexcept { return data_ + size_; }
  [[nodiscard]] const T* begin() const noexcept { return data_; }
  [[nodiscard]] const T* end() const noexcept { return data_ + size_; }

  /// The number of elements.
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return size_ * sizeof(T); }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

  void swap(PinnedBuffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace hostside
