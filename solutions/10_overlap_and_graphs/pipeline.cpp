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
#ifdef STARTER
    buffer_ = hostside::DeviceBuffer<int>(chunk_size);
#else
    // Allocate here and not in run, because freeing a buffer waits for the whole device.
    for (Lane& lane : lanes_) lane.buffer = hostside::DeviceBuffer<int>(chunk_size);
#endif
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
#ifdef STARTER
      // TODO: this chunk must be able to overlap the two chunks before it (about 4 lines).
      cudaStream_t stream = stream_.get();
      int* const chunk = buffer_.data();
#else
      // Only the lane's own stream uses the lane's buffer. So the next upload into the buffer runs
      // after the last download from it. That needs no event, and no wait on the host.
      Lane& lane = lanes_[first / chunk_size_ % lanes_.size()];
      cudaStream_t stream = lane.stream.get();
      int* const chunk = lane.buffer.data();
#endif
      HOSTSIDE_CHECK(cudaMemcpyAsync(chunk, input + first, bytes, cudaMemcpyHostToDevice, stream));
      process(chunk, size, stream);
      HOSTSIDE_CHECK(cudaMemcpyAsync(output + first, chunk, bytes, cudaMemcpyDeviceToHost, stream));
    }
#ifdef STARTER
    stream_.synchronize();
#else
    // Wait for every lane: an earlier chunk may finish after the last chunk.
    for (Lane& lane : lanes_) lane.stream.synchronize();
#endif
  }

 private:
  std::size_t chunk_size_;
#ifdef STARTER
  // TODO: the class must own enough to keep three stages busy (about 5 lines).
  hostside::Stream stream_;
  hostside::DeviceBuffer<int> buffer_;
#else
  struct Lane {
    hostside::Stream stream;
    hostside::DeviceBuffer<int> buffer;
  };
  // One lane for each stage. The fourth lane keeps the copy engines busy when one stage is late.
  std::array<Lane, 4> lanes_;
#endif
};
