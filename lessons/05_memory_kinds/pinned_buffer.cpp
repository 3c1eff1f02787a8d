// The copies of this class name a stream, and have "Async" in their name. But they do not run in
// the order of that stream, and they can make the host wait. Fix the class.

#include <cuda_runtime_api.h>

#include <cstddef>

#include "common/cuda/check.hpp"

// TODO: upload and download must do what their comments say (about 2 lines, somewhere below).

/// An array of ints in host memory, for copies that run in stream order. The caller waits for the
/// stream before it uses the array or destroys the buffer.
class PinnedBuffer {
 public:
  /// `size` is at least 1. If there is no memory, throws hostside::CudaError.
  explicit PinnedBuffer(std::size_t size) : bytes_(size * sizeof(int)) {
    // The first version took its array from the C++ heap.
    data_ = new int[size];
  }

  /// Releases the array. Never throws.
  ~PinnedBuffer() {
    // This must match the way in which the constructor allocates.
    delete[] data_;
  }

  PinnedBuffer(const PinnedBuffer&) = delete;
  PinnedBuffer& operator=(const PinnedBuffer&) = delete;

  /// Queues a copy of the array to `device`, and returns without waiting. Earlier work in `stream`
  /// may still be filling the array. The copy must read the array only after that work.
  void upload(int* device, cudaStream_t stream) const {
    HOSTSIDE_CHECK(cudaMemcpyAsync(device, data_, bytes_, cudaMemcpyHostToDevice, stream));
  }

  /// Queues a copy from `device` into the array, and returns without waiting.
  void download(const int* device, cudaStream_t stream) {
    HOSTSIDE_CHECK(cudaMemcpyAsync(data_, device, bytes_, cudaMemcpyDeviceToHost, stream));
  }

  [[nodiscard]] int* data() const { return data_; }

 private:
  int* data_ = nullptr;
  std::size_t bytes_;
};
