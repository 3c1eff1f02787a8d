// This library gives right results. But it has to wait whenever another part of the program has
// work in the legacy default stream.

#include <cstddef>
#include <span>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"

// Given.
__global__ void square(int* values, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= values[i];
}

/// Owns a stream that has no order with any other stream.
class Stream {
 public:
#ifdef STARTER
  // TODO: make the comment above this class true (1 line).
  Stream() { HOSTSIDE_CHECK(cudaStreamCreate(&stream_)); }
#else
  Stream() { HOSTSIDE_CHECK(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking)); }
#endif
  ~Stream() { HOSTSIDE_WARN(cudaStreamDestroy(stream_)); }

  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  [[nodiscard]] cudaStream_t get() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

class Squarer {
 public:
  explicit Squarer(std::size_t capacity) : buffer_(capacity) {}

  /// Squares each value on the device. `values` is in pinned memory, and has from 1 to `capacity`
  /// elements. When run() returns, `values` holds the squares. run() waits for its own work, and
  /// for no other work.
  void run(std::span<int> values) {
    int* const device = buffer_.data();
    const std::size_t bytes = values.size_bytes();
    const unsigned blocks = (values.size() + 255) / 256;
#ifdef STARTER
    // TODO: these three operations must still run in order after your change (about 3 lines).
    HOSTSIDE_CHECK(cudaMemcpy(device, values.data(), bytes, cudaMemcpyDefault));
    square<<<blocks, 256, 0, stream_.get()>>>(device, values.size());
    HOSTSIDE_CHECK(cudaGetLastError());
    HOSTSIDE_CHECK(cudaMemcpy(values.data(), device, bytes, cudaMemcpyDefault));
#else
    // cudaMemcpy would use the default stream, which has no order with a non-blocking stream.
    HOSTSIDE_CHECK(cudaMemcpyAsync(device, values.data(), bytes, cudaMemcpyDefault, stream_.get()));
    square<<<blocks, 256, 0, stream_.get()>>>(device, values.size());
    HOSTSIDE_CHECK(cudaGetLastError());
    HOSTSIDE_CHECK(cudaMemcpyAsync(values.data(), device, bytes, cudaMemcpyDefault, stream_.get()));
    HOSTSIDE_CHECK(cudaStreamSynchronize(stream_.get()));
#endif
  }

 private:
  hostside::DeviceBuffer<int> buffer_;
  Stream stream_;
};
