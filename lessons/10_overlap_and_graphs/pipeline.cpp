// Make the copies and the kernels of this code overlap. The code already works in chunks, and all
// of its copies are asynchronous. But it is no faster than one upload, one kernel and one download.

#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/stream.hpp"

/// Queues one kernel in `stream`, which changes `count` ints of device memory in place.
using Process = std::function<void(int* chunk, std::size_t count, cudaStream_t stream)>;

/// Sends arrays of any length through the device. It holds at most four chunks of device memory.
class Pipeline {
 public:
  /// `chunk_size` is the number of ints in a chunk. It is at least 1.
  explicit Pipeline(std::size_t chunk_size) : chunk_size_(chunk_size) {
    buffer_ = hostside::DeviceBuffer<int>(chunk_size);
  }

  /// Copies each chunk directly from `input` to the device, calls `process` on it, and copies it
  /// directly to `output`. Both arrays are pinned. `process` gets the chunks in order. Only the
  /// last chunk may be shorter than `chunk_size`. Returns when all of `output` has been written.
  /// Advice: wait for your own streams only.
  ///
  /// Take any three consecutive chunks. The download of the first, the kernel of the second and the
  /// upload of the third must all be able to run at the same time.
  void run(const int* input, int* output, std::size_t count, const Process& process) {
    for (std::size_t first = 0; first < count; first += chunk_size_) {
      const std::size_t size = std::min(chunk_size_, count - first);
      const std::size_t bytes = size * sizeof(int);
      // TODO: this chunk must be able to overlap the two chunks before it (about 4 lines).
      cudaStream_t stream = stream_.get();
      int* const chunk = buffer_.data();
      HOSTSIDE_CHECK(cudaMemcpyAsync(chunk, input + first, bytes, cudaMemcpyHostToDevice, stream));
      process(chunk, size, stream);
      HOSTSIDE_CHECK(cudaMemcpyAsync(output + first, chunk, bytes, cudaMemcpyDeviceToHost, stream));
    }
    stream_.synchronize();
  }

 private:
  std::size_t chunk_size_;
  // TODO: the class must own enough to keep three stages busy (about 5 lines).
  hostside::Stream stream_;
  hostside::DeviceBuffer<int> buffer_;
};
