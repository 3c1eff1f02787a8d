// Log how a number in device memory changes, for example the error of a solver. The host does not
// wait for the stream when it takes a sample.

#include <cuda_runtime_api.h>

#include <mutex>
#include <vector>

#include "common/cuda/check.hpp"
#include "common/cuda/pinned_buffer.hpp"

class Log {
 public:
  Log(const int* on_device, cudaStream_t stream) : on_device_(on_device), stream_(stream) {}

  // A host function that is still queued has a pointer to this object.
  ~Log() { HOSTSIDE_WARN(cudaStreamSynchronize(stream_)); }

  /// Queues a sample. When the stream reaches the sample, the number's value at that moment is
  /// added to the log. The caller makes no other call for that. Never waits.
  void sample() {
#ifndef STARTER
    // One pinned int is enough. The next copy cannot start until this host function has returned.
    HOSTSIDE_CHECK(
        cudaMemcpyAsync(slot_.data(), on_device_, sizeof(int), cudaMemcpyDeviceToHost, stream_));
#endif
    // CUDA passes the last argument to append().
    HOSTSIDE_CHECK(cudaLaunchHostFunc(stream_, append, this));
  }

  /// Returns the values that have arrived. Never waits for the stream. Any thread may call it.
  [[nodiscard]] std::vector<int> so_far() {
    const std::scoped_lock lock(mutex_);
    return values_;
  }

  /// Waits for every sample, and returns all the values.
  [[nodiscard]] std::vector<int> finish() {
#ifdef STARTER
    // TODO: this function must also return when samples are still queued (about 2 lines).
    const std::scoped_lock lock(mutex_);
    HOSTSIDE_CHECK(cudaStreamSynchronize(stream_));
    return values_;
#else
    // Wait without the lock. The stream cannot finish until append() has locked the mutex.
    HOSTSIDE_CHECK(cudaStreamSynchronize(stream_));
    return so_far();
#endif
  }

 private:
  static void append(void* self) {
    Log& log = *static_cast<Log*>(self);
#ifdef STARTER
    // TODO: this function must obey the rules for host functions (about 4 lines in the class).
    int value = 0;
    HOSTSIDE_WARN(cudaMemcpy(&value, log.on_device_, sizeof value, cudaMemcpyDeviceToHost));
#else
    // No CUDA call is allowed here. The copy that sample() queued has already brought the value.
    const int value = log.slot_[0];
#endif
    const std::scoped_lock lock(log.mutex_);
    log.values_.push_back(value);
  }

  const int* on_device_;
  cudaStream_t stream_;
  std::mutex mutex_;
  std::vector<int> values_;
#ifndef STARTER
  hostside::PinnedBuffer<int> slot_{1};
#endif
};
