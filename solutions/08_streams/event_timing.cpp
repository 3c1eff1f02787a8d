// This timer reports a few microseconds for any work. It measures how long the host takes to queue
// the work. It should measure how long the device takes to run the work.

#include <cuda_runtime_api.h>

#ifdef STARTER
#include <chrono>
#endif
#include <functional>

#include "common/cuda/check.hpp"

/// Given. Owns an event with timing enabled.
class TimingEvent {
 public:
  TimingEvent() { HOSTSIDE_CHECK(cudaEventCreate(&event_)); }
  ~TimingEvent() { HOSTSIDE_WARN(cudaEventDestroy(event_)); }

  TimingEvent(const TimingEvent&) = delete;
  TimingEvent& operator=(const TimingEvent&) = delete;

  [[nodiscard]] cudaEvent_t get() const { return event_; }

 private:
  cudaEvent_t event_ = nullptr;
};

/// Calls `queue_work` once. Returns the milliseconds that `stream` spends on the new work, measured
/// with events. Earlier work in the stream is not part of that time. The host does not wait for
/// the earlier work before it calls `queue_work`. The host never waits for another stream.
float milliseconds_in(cudaStream_t stream, const std::function<void(cudaStream_t)>& queue_work) {
#ifdef STARTER
  // TODO: the result must be the device's time for this work (about 9 lines).
  const auto start = std::chrono::steady_clock::now();
  queue_work(stream);
  return std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start).count();
#else
  const TimingEvent start;
  const TimingEvent stop;
  HOSTSIDE_CHECK(cudaEventRecord(start.get(), stream));
  queue_work(stream);
  HOSTSIDE_CHECK(cudaEventRecord(stop.get(), stream));

  // An event has no time until the stream has reached it. One wait is enough, because `start` is
  // earlier in the same stream.
  HOSTSIDE_CHECK(cudaEventSynchronize(stop.get()));
  float milliseconds = 0;
  HOSTSIDE_CHECK(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
  return milliseconds;
#endif
}
