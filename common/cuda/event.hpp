#pragma once

#include <cuda_runtime_api.h>

#include <utility>

#include "common/cuda/check.hpp"

namespace hostside {

/// Owns an event, which is a marker in a stream. The host or another stream can wait until the
/// stream reaches the event.
///
///     hostside::Event uploaded;
///     uploaded.record(copies.get());
///     kernels.wait(uploaded);
///
/// Each wait uses the most recent record() before the wait. An event that was never recorded counts
/// as complete. Destroy this object before the context in which it was created.
class Event {
 public:
  /// An event with timing disabled. It can order work, and is the fastest kind of event.
  /// @throws CudaError
  Event() : Event(cudaEventDisableTiming) {}

  /// `flags` are those of cudaEventCreateWithFlags. `cudaEventDefault` enables timing.
  /// @throws CudaError
  explicit Event(unsigned flags) { HOSTSIDE_CHECK(cudaEventCreateWithFlags(&event_, flags)); }

  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  /// Leaves `other` empty. You may then only assign to `other`, or destroy it.
  Event(Event&& other) noexcept { swap(other); }

  /// Destroys the old event, and leaves `other` empty.
  Event& operator=(Event&& other) noexcept {
    Event(std::move(other)).swap(*this);
    return *this;
  }

  /// Does not wait. A stream that already waits for the event continues to wait.
  ~Event() {
    if (event_ != nullptr) HOSTSIDE_WARN(cudaEventDestroy(event_));
  }

  /// Records the event after all work that is now in `stream`. The event and the stream must belong
  /// to the same context.
  void record(cudaStream_t stream) { HOSTSIDE_CHECK(cudaEventRecord(event_, stream)); }

  /// Waits until the stream has reached the event.
  void synchronize() const { HOSTSIDE_CHECK(cudaEventSynchronize(event_)); }

  /// Whether the stream has reached the event. Never waits.
  /// @throws CudaError if work has failed, so that a polling loop ends.
  [[nodiscard]] bool ready() const {
    const cudaError_t status = cudaEventQuery(event_);
    if (status == cudaErrorNotReady) return false;
    detail::throw_on_error(status, "cudaEventQuery", __FILE__, __LINE__);
    return true;
  }

  /// Waits for both events, and returns the time on the device from `start` to this event.
  /// @throws CudaError unless both events have timing enabled and have been recorded.
  [[nodiscard]] float milliseconds_since(const Event& start) const {
    start.synchronize();
    synchronize();
    float milliseconds = 0;
    HOSTSIDE_CHECK(cudaEventElapsedTime(&milliseconds, start.event_, event_));
    return milliseconds;
  }

  /// The handle is also a `CUevent`. Null if empty.
  [[nodiscard]] cudaEvent_t get() const noexcept { return event_; }

  void swap(Event& other) noexcept { std::swap(event_, other.event_); }

 private:
  cudaEvent_t event_ = nullptr;
};

}  // namespace hostside
