// A device array holds jobs. Each job is one int: the time at which the job must run. A job is
// "due" if that time is now or earlier. Return the due jobs to the caller. While the caller works
// on them, the device packs the remaining jobs together.

#include <span>
#include <vector>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/pinned_buffer.hpp"

// Given. If `due` is true, packs the due jobs into `to`. If `due` is false, packs the other jobs.
// Adds the number of packed jobs to *cursor.
__global__ void gather(const int* from, int size, int now, bool due, int* to, int* cursor) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size && (from[i] <= now) == due) to[atomicAdd(cursor, 1)] = from[i];
}

class Agenda {
 public:
  Agenda(std::span<const int> jobs, cudaStream_t stream)
      : stream_(stream), size_(jobs.size()), jobs_(jobs), spare_(size_), due_(size_) {
    HOSTSIDE_CHECK(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
    count_[0] = 0;
  }

  ~Agenda() {
    HOSTSIDE_WARN(cudaStreamSynchronize(stream_));
    HOSTSIDE_WARN(cudaEventDestroy(event_));
  }

  /// Removes the jobs whose time is `now` or earlier, and returns them in any order.
  /// Stage 1 is a kernel that finds these jobs. The host keeps no copy of the jobs.
  /// Stage 2 is a kernel that packs the remaining jobs. This function queues stage 2, and does not
  /// wait for it. The next call may come immediately. This function waits for no other stream.
  std::vector<int> take_due(int now) {
    if (size_ == 0) return {};
    // TODO: the caller must get the due jobs while stage 2 can still be running, and the next
    // call must see only the remaining jobs (about 10 lines).
    return {};
  }

 private:
  /// Given. Queues a gather from jobs_. When it has run, cursor_ holds the number of packed jobs.
  void queue_gather(int now, bool due, int* to) {
    HOSTSIDE_CHECK(cudaMemsetAsync(cursor_.data(), 0, sizeof(int), stream_));
    const int blocks = (size_ + 255) / 256;
    gather<<<blocks, 256, 0, stream_>>>(jobs_.data(), size_, now, due, to, cursor_.data());
    HOSTSIDE_CHECK(cudaGetLastError());
  }

  cudaStream_t stream_;
  cudaEvent_t event_ = nullptr;
  int size_;
  hostside::DeviceBuffer<int> jobs_, spare_, cursor_{1};
  hostside::PinnedBuffer<int> due_, count_{1};
};
