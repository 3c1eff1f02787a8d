#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "common/cuda/stream.hpp"

namespace hostside {

/// Refers to a stream that other code owns. Pass it by value.
///
///     void queue_step(hostside::StreamRef stream, int* state) {
///       step<<<blocks, threads, 0, stream>>>(state);
///     }
///
/// A Stream or a `cudaStream_t` converts to it, and it converts to `cudaStream_t`. `0` and
/// `nullptr` do not compile. For a default stream, write `cudaStreamLegacy` or
/// `cudaStreamPerThread`.
class StreamRef {
 public:
  StreamRef(cudaStream_t stream) noexcept : stream_(stream) {}
  StreamRef(const Stream& stream) noexcept : stream_(stream.get()) {}

  StreamRef(int) = delete;
  StreamRef(std::nullptr_t) = delete;
  /// A temporary stream would be destroyed before this reference is used.
  StreamRef(const Stream&&) = delete;

  /// The handle is also a `CUstream`.
  [[nodiscard]] cudaStream_t get() const noexcept { return stream_; }
  /// @copydoc get()
  operator cudaStream_t() const noexcept { return stream_; }

 private:
  cudaStream_t stream_;
};

}  // namespace hostside
