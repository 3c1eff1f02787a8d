#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "common/cuda/check.hpp"
#include "common/cuda/event.hpp"
#include "common/cuda/stream_ref.hpp"

namespace hostside {

/// Owns an array in device memory that is allocated and freed in a stream's order. The host does
/// not wait for the allocation or the free. So you may destroy the buffer as soon as its last use
/// has been queued.
///
///     hostside::StreamBuffer<float> scratch(samples.size(), stream);
///     hostside::copy_async(scratch, samples, stream);
///     scale<<<blocks, threads, 0, scratch.stream()>>>(scratch.data(), scratch.size());
///     hostside::copy_async(samples, scratch, stream);
///
/// Destroy the buffer before its stream. Work in another stream may use the buffer only if events
/// order that work after the allocation and before the free. move_to() does that for you.
template <typename T>
class StreamBuffer {
  static_assert(std::is_trivially_copyable_v<T>, "CUDA copies bytes, and runs no constructor");

 public:
  StreamBuffer() = default;

  /// The elements are not initialised. A size of zero allocates nothing.
  /// @throws CudaError if a CUDA call fails, or std::length_error if the size in bytes would
  /// overflow.
  StreamBuffer(std::size_t size, StreamRef stream) : size_(size), stream_(stream) {
    if (size > SIZE_MAX / sizeof(T)) throw std::length_error("StreamBuffer: too many elements");
    if (size == 0) return;
    HOSTSIDE_CHECK(cudaMallocAsync(reinterpret_cast<void**>(&data_), bytes(), stream));
  }

  StreamBuffer(const StreamBuffer&) = delete;
  StreamBuffer& operator=(const StreamBuffer&) = delete;

  /// Leaves `other` empty.
  StreamBuffer(StreamBuffer&& other) noexcept { swap(other); }

  /// Queues the free of the old array in the old stream, and leaves `other` empty.
  StreamBuffer& operator=(StreamBuffer&& other) noexcept {
    StreamBuffer(std::move(other)).swap(*this);
    return *this;
  }

  /// Queues the free in stream().
  ~StreamBuffer() {
    if (data_ != nullptr) HOSTSIDE_WARN(cudaFreeAsync(data_, stream_));
  }

  /// Makes `stream` wait for all work that is now in the buffer's stream. The buffer then belongs
  /// to `stream`. The host does not wait. Both streams must belong to the current context.
  /// @throws CudaError if a CUDA call fails. The buffer then keeps its stream.
  void move_to(StreamRef stream) {
    if (data_ != nullptr) {
      Event last_use;
      last_use.record(stream_);
      HOSTSIDE_CHECK(cudaStreamWaitEvent(stream, last_use.get(), 0));
    }
    stream_ = stream;
  }

  /// The stream in which the buffer will be freed.
  [[nodiscard]] StreamRef stream() const noexcept { return stream_; }

  /// The address for kernels and runtime calls. Host code must not dereference it. Null if empty.
  [[nodiscard]] T* data() noexcept { return data_; }
  /// @copydoc data()
  [[nodiscard]] const T* data() const noexcept { return data_; }

  /// The number of elements.
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return size_ * sizeof(T); }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

  void swap(StreamBuffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(stream_, other.stream_);
  }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
  cudaStream_t stream_ = nullptr;
};

}  // namespace hostside
