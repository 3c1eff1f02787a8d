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
#ifdef STARTER
    // TODO: the caller must get the due jobs while stage 2 can still be running, and the next
    // call must see only the remaining jobs (about 10 lines).
    return {};
#else
    queue_gather(now, true, due_.device_data());
    HOSTSIDE_CHECK(cudaMemcpyAsync(count_.data(), cursor_.data(), sizeof(int),
                                   cudaMemcpyDeviceToHost, stream_));
    HOSTSIDE_CHECK(cudaEventRecord(event_, stream_));

    // Stage 2 is queued before the wait, so the device is not idle between the stages. It is also
    // correct to wait for the stream first and queue stage 2 afterwards, but a little slower.
    // It writes to a second array. In one array, a thread could overwrite a job that another
    // thread has not read yet.
    queue_gather(now, false, spare_.data());
    HOSTSIDE_CHECK(cudaEventSynchronize(event_));

    // The members now describe the array as it will be after stage 2. That is safe, because the
    // next call queues its kernels after stage 2 in the same stream.
    const int count = count_[0];
    jobs_.swap(spare_);
    size_ -= count;
    return {due_.begin(), due_.begin() + count};
#endif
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
