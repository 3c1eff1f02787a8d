// Fix this code. The function should only queue work, and it has no call with "Synchronize" in its
// name. But it does not return until the whole device is idle.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/event.hpp"

/// Queues work on `scratch` in `stream`. It may throw, even after it has queued some work.
using Pass = std::function<void(int* scratch, cudaStream_t stream)>;

// TODO: the scratch memory needs an owner that never makes the host wait (about 15 lines).

/// Runs `write` and then `read`, each in its own stream, on `count` ints of scratch memory.
///
/// This function only queues work: the host never waits. The memory is allocated and freed in
/// stream order. If a pass throws, the exception reaches the caller. The memory is then still
/// freed, after the work that was queued. If there is not enough memory, throws hostside::CudaError
/// and calls no pass.
void queue_two_passes(std::size_t count, const Pass& write, cudaStream_t write_stream,
                      const Pass& read, cudaStream_t read_stream) {
  // TODO: the free must come after every use, whichever line below throws (2 lines).
  hostside::DeviceBuffer<int> scratch(count);
  write(scratch.data(), write_stream);

  hostside::Event written;
  written.record(write_stream);
  HOSTSIDE_CHECK(cudaStreamWaitEvent(read_stream, written.get()));
  read(scratch.data(), read_stream);
}
