// Fix this code. The function should only queue work, and it has no call with "Synchronize" in its
// name. But it does not return until the whole device is idle.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>

#include "common/cuda/check.hpp"
#ifdef STARTER
#include "common/cuda/device_buffer.hpp"
#endif
#include "common/cuda/event.hpp"

/// Queues work on `scratch` in `stream`. It may throw, even after it has queued some work.
using Pass = std::function<void(int* scratch, cudaStream_t stream)>;

#ifdef STARTER
// TODO: the scratch memory needs an owner that never makes the host wait (about 15 lines).
#else
class StreamScratch {
 public:
  StreamScratch(std::size_t count, cudaStream_t stream) : last_user_(stream) {
    HOSTSIDE_CHECK(cudaMallocAsync(&data_, count * sizeof(int), stream));
  }
  StreamScratch(const StreamScratch&) = delete;
  StreamScratch& operator=(const StreamScratch&) = delete;

  // The free is queued after the work, so the owner may be destroyed before the work has run.
  ~StreamScratch() { HOSTSIDE_WARN(cudaFreeAsync(data_, last_user_)); }

  /// `stream` must already wait for all the work that has used the memory so far.
  void hand_to(cudaStream_t stream) { last_user_ = stream; }

  [[nodiscard]] int* data() const { return static_cast<int*>(data_); }

 private:
  void* data_ = nullptr;
  cudaStream_t last_user_;
};
#endif

/// Runs `write` and then `read`, each in its own stream, on `count` ints of scratch memory.
///
/// This function only queues work: the host never waits. The memory is allocated and freed in
/// stream order. If a pass throws, the exception reaches the caller. The memory is then still
/// freed, after the work that was queued. If there is not enough memory, throws hostside::CudaError
/// and calls no pass.
void queue_two_passes(std::size_t count, const Pass& write, cudaStream_t write_stream,
                      const Pass& read, cudaStream_t read_stream) {
#ifdef STARTER
  // TODO: the free must come after every use, whichever line below throws (2 lines).
  hostside::DeviceBuffer<int> scratch(count);
#else
  StreamScratch scratch(count, write_stream);
#endif
  write(scratch.data(), write_stream);

  hostside::Event written;
  written.record(write_stream);
  HOSTSIDE_CHECK(cudaStreamWaitEvent(read_stream, written.get()));
#ifndef STARTER
  // This is the only right place. Before the wait, a free in read_stream could run before the
  // write. After the call below is too late, because `read` may queue its work and then throw.
  scratch.hand_to(read_stream);
#endif
  read(scratch.data(), read_stream);
}
