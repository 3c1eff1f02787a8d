#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "common/cuda/check.hpp"

namespace hostside {

/// Owns an array in device memory, in the context that was current when it was created.
///
///     hostside::DeviceBuffer<float> values(host_values);
///     scale<<<blocks, threads>>>(values.data(), values.size());
///     const std::vector<float> result = values.download();
///
/// Its copy functions use the default stream, and the copy is complete when they return. They do
/// not wait for work in a non-blocking stream. You must wait for that work yourself.
///
/// Destroy a buffer only after its last use has ended. Freeing may wait for the whole device, so
/// never destroy a buffer while a kernel is waiting for the host.
template <typename T>
class DeviceBuffer {
  static_assert(std::is_trivially_copyable_v<T>, "CUDA copies bytes, and runs no constructor");

 public:
  DeviceBuffer() = default;

  /// The elements are not initialised. A size of zero allocates nothing.
  /// @throws CudaError if a CUDA call fails, or std::length_error if the size in bytes would
  /// overflow.
  explicit DeviceBuffer(std::size_t size) : size_(size) {
    if (size > SIZE_MAX / sizeof(T)) throw std::length_error("DeviceBuffer: too many elements");
    if (size > 0) HOSTSIDE_CHECK(cudaMalloc(reinterpret_cast<void**>(&data_), bytes()));
  }

  /// Starts as a copy of `values`.
  // The object is complete after the other constructor, so the destructor runs if the upload
  // throws.
  explicit DeviceBuffer(std::span<const T> values) : DeviceBuffer(values.size()) { upload(values); }

  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;

  /// Leaves `other` empty.
  DeviceBuffer(DeviceBuffer&& other) noexcept { swap(other); }

  /// Frees the old array, and leaves `other` empty.
  DeviceBuffer& operator=(DeviceBuffer&& other) noexcept {
    DeviceBuffer(std::move(other)).swap(*this);
    return *this;
  }

  ~DeviceBuffer() {
    if (data_ != nullptr) HOSTSIDE_WARN(cudaFree(data_));
  }

  /// Sets every byte to zero, in the default stream, and waits for that.
  void zero() {
    if (empty()) return;
    HOSTSIDE_CHECK(cudaMemset(data_, 0, bytes()));
    HOSTSIDE_CHECK(cudaStreamSynchronize(nullptr));
  }

  /// Overwrites the first `values.size()` elements.
  /// @throws std::length_error if the values do not fit.
  void upload(std::span<const T> values) {
    if (values.size() > size_) throw std::length_error("DeviceBuffer: the upload does not fit");
    if (values.empty()) return;
    HOSTSIDE_CHECK(cudaMemcpy(data_, values.data(), values.size_bytes(), cudaMemcpyHostToDevice));
    // From pageable memory, cudaMemcpy may return before the data has reached the device.
    HOSTSIDE_CHECK(cudaStreamSynchronize(nullptr));
  }

  /// Fills `values` from the first `values.size()` elements.
  /// @throws std::length_error if the buffer has fewer elements.
  void download(std::span<T> values) const {
    if (values.size() > size_) throw std::length_error("DeviceBuffer: the download is too long");
    if (values.empty()) return;
    HOSTSIDE_CHECK(cudaMemcpy(values.data(), data_, values.size_bytes(), cudaMemcpyDeviceToHost));
  }

  /// A copy of the whole array.
  [[nodiscard]] std::vector<T> download() const {
    std::vector<T> values(size_);
    download(values);
    return values;
  }

  /// The address for kernels and runtime calls. Host code must not dereference it. Null if empty.
  [[nodiscard]] T* data() noexcept { return data_; }
  /// @copydoc data()
  [[nodiscard]] const T* data() const noexcept { return data_; }

  /// The same address as data(), in the driver API's type.
  [[nodiscard]] CUdeviceptr address() const noexcept {
    return reinterpret_cast<CUdeviceptr>(data_);
  }

  /// The number of elements.
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return size_ * sizeof(T); }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

  void swap(DeviceBuffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace hostside
