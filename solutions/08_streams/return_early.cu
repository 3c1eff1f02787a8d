// Split one function that waits into three functions. The first starts the work, the second tells
// whether the work has finished, and the third returns the result.

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/pinned_buffer.hpp"

// Given. atomicAdd adds in one step, so that no thread's addition is lost.
__global__ void count_above(const int* values, int count, int limit, int* total) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count && values[i] > limit) atomicAdd(total, 1);
}

/// Runs one count at a time. Nothing else uses the stream while a count runs. No function waits for
/// any other stream. Each function throws hostside::CudaError if CUDA reports a failure.
class Counter {
 public:
  explicit Counter(cudaStream_t stream) : stream_(stream) {}

  /// Starts to count the values that are greater than `limit`. Never waits. `values` is a device
  /// array of `count` elements, and `count` is at least 1.
  void start(const int* values, int count, int limit) {
    HOSTSIDE_CHECK(cudaMemsetAsync(total_.data(), 0, sizeof(int), stream_));
    count_above<<<(count + 255) / 256, 256, 0, stream_>>>(values, count, limit, total_.data());
    HOSTSIDE_CHECK(cudaGetLastError());
#ifdef STARTER
    // TODO: the total must reach the host, but start() must not wait (about 3 lines).
#else
    // The destination is pinned memory. A download to an ordinary int would wait for the kernel.
    HOSTSIDE_CHECK(cudaMemcpyAsync(on_host_.data(), total_.data(), sizeof(int),
                                   cudaMemcpyDeviceToHost, stream_));
#endif
  }

  /// Returns whether the work has finished. Never waits.
  [[nodiscard]] bool done() const {
#ifdef STARTER
    // TODO: the caller must learn the real state of the work (about 4 lines).
    return false;
#else
    const cudaError_t status = cudaStreamQuery(stream_);
    if (status == cudaErrorNotReady) return false;
    // Any other error means that the work failed. If we returned false, the caller would poll
    // forever.
    HOSTSIDE_CHECK(status);
    return true;
#endif
  }

  /// Returns the count. Waits if the count has not arrived yet.
  [[nodiscard]] int result() const {
#ifdef STARTER
    // TODO: the result must be right, even if the caller never called done() (about 2 lines).
    return 0;
#else
    HOSTSIDE_CHECK(cudaStreamSynchronize(stream_));
    return on_host_[0];
#endif
  }

 private:
  cudaStream_t stream_;
  hostside::DeviceBuffer<int> total_{1};
#ifndef STARTER
  hostside::PinnedBuffer<int> on_host_{1};
#endif
};
