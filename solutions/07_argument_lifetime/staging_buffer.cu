// This class uploads batches of numbers through one pinned buffer, and adds them on the device.

#include <algorithm>
#include <cstddef>
#include <span>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/pinned_buffer.hpp"

// Given.
__global__ void add_to(int* totals, const int* batch, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) totals[i] += batch[i];
}

/// Adds batches to `size` totals in device memory. Only the constructor allocates memory.
class Accumulator {
 public:
  Accumulator(int* totals, std::size_t size, cudaStream_t stream)
      : totals_(totals), stream_(stream), staging_(size), on_device_(size) {}

  // Queued work may still need both buffers.
  ~Accumulator() { HOSTSIDE_WARN(cudaStreamSynchronize(stream_)); }

  /// Queues the addition of `batch`, which has from 1 to `size` values. The caller may change or
  /// destroy `batch` as soon as this function returns. The upload is from pinned memory.
  ///
  /// The first call waits for nothing. A later call may wait for work that is already in its
  /// stream. No call may wait for the work that it queues itself, or for any other stream.
  void add(std::span<const int> batch) {
#ifdef STARTER
    // TODO: every batch must reach the device unchanged, even if the stream is busy (3 lines).
#else
    // Wait as late as possible: just before the buffer is used again, and only if it was used
    // before. The caller can then prepare the next batch while the device works.
    if (staging_in_use_) HOSTSIDE_CHECK(cudaStreamSynchronize(stream_));
    staging_in_use_ = true;
#endif
    int* const staged = staging_.data();
    std::ranges::copy(batch, staged);
    HOSTSIDE_CHECK(cudaMemcpyAsync(on_device_.data(), staged, batch.size_bytes(),
                                   cudaMemcpyHostToDevice, stream_));
    const unsigned blocks = (batch.size() + 255) / 256;
    add_to<<<blocks, 256, 0, stream_>>>(totals_, on_device_.data(), batch.size());
    HOSTSIDE_CHECK(cudaGetLastError());
  }

 private:
  int* totals_;
  cudaStream_t stream_;
  hostside::PinnedBuffer<int> staging_;
  // This buffer needs no wait, because the stream runs each copy after the previous kernel.
  hostside::DeviceBuffer<int> on_device_;
#ifndef STARTER
  bool staging_in_use_ = false;
#endif
};
