#pragma once

#include <cuda_runtime_api.h>

#include <utility>

#include "common/cuda/check.hpp"
#include "common/cuda/event.hpp"

namespace hostside {

/// Owns a stream, in the context that was current when it was created. Destroy the stream before
/// that context.
///
///     const hostside::Stream stream;
///     scale<<<blocks, threads, 0, stream.get()>>>(values.data(), values.size());
///     stream.synchronize();
///
/// Its destructor does not wait: queued work still runs, and still needs its memory.
class Stream {
 public:
  /// A non-blocking stream, which does not synchronise with the legacy default stream.
  /// @throws CudaError
  Stream() : Stream(cudaStreamNonBlocking) {}

  /// `cudaStreamDefault` makes a blocking stream. A lower `priority` number means a higher
  /// priority.
  /// @throws CudaError
  explicit Stream(unsigned flags, int priority = 0) {
    HOSTSIDE_CHECK(cudaStreamCreateWithPriority(&stream_, flags, priority));
  }

  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  /// Leaves `other` empty. You may then only assign to `other`, or destroy it.
  Stream(Stream&& other) noexcept { swap(other); }

  /// Destroys the old stream, and leaves `other` empty.
  Stream& operator=(Stream&& other) noexcept {
    Stream(std::move(other)).swap(*this);
    return *this;
  }

  ~Stream() {
    if (stream_ != nullptr) HOSTSIDE_WARN(cudaStreamDestroy(stream_));
  }

  /// Makes the host wait for all queued work.
  void synchronize() const { HOSTSIDE_CHECK(cudaStreamSynchronize(stream_)); }

  /// Whether all queued work is done. Never waits.
  /// @throws CudaError if work has failed, so that a polling loop ends.
  [[nodiscard]] bool ready() const {
    const cudaError_t status = cudaStreamQuery(stream_);
    if (status == cudaErrorNotReady) return false;
    detail::throw_on_error(status, "cudaStreamQuery", __FILE__, __LINE__);
    return true;
  }

  /// Makes all later work in this stream wait for the most recent record of `event`. The host does
  /// not wait.
  void wait(const Event& event) const {
    HOSTSIDE_CHECK(cudaStreamWaitEvent(stream_, event.get(), 0));
  }

  /// The handle is also a `CUstream`. Null if empty. Take care: CUDA treats null as the default
  /// stream.
  [[nodiscard]] cudaStream_t get() const noexcept { return stream_; }

  void swap(Stream& other) noexcept { std::swap(stream_, other.stream_); }

 private:
  cudaStream_t stream_ = nullptr;
};

}  // namespace hostside
