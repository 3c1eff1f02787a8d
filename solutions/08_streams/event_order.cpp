// Let two independent steps run at the same time, between earlier and later work of one stream:
//
//     stream   earlier work --+-- left ---+-- later work
//     side                    +-- right --+

#include <cuda_runtime_api.h>

#include <functional>

#include "common/cuda/check.hpp"

/// Owns an event. Advice: create the event without timing. It is then faster to record.
class Event {
 public:
#ifdef STARTER
  // TODO: this object must own an event for as long as the object lives (about 2 lines).
  Event() {}
  ~Event() {}
#else
  Event() { HOSTSIDE_CHECK(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming)); }
  // This call does not wait. A stream that was told to wait for the event still waits.
  ~Event() { HOSTSIDE_WARN(cudaEventDestroy(event_)); }
#endif

  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  [[nodiscard]] cudaEvent_t get() const { return event_; }

 private:
  cudaEvent_t event_ = nullptr;
};

/// Queues some work in the stream that it is given.
using Step = std::function<void(cudaStream_t)>;

/// Queues each step once. Both steps run after all the work that is in `stream` now. Work that is
/// queued in `stream` later runs after both steps. Neither step waits for the other step. The host
/// does not wait. `side` is an idle stream that you may use.
void fork_and_join(cudaStream_t stream, cudaStream_t side, const Step& left, const Step& right) {
#ifdef STARTER
  // TODO: the work must run in the order that the picture shows (about 6 lines).
  left(stream);
  right(side);
#else
  // Record before `left` is queued. Otherwise `right` would also wait for `left`.
  const Event forked;
  HOSTSIDE_CHECK(cudaEventRecord(forked.get(), stream));
  HOSTSIDE_CHECK(cudaStreamWaitEvent(side, forked.get()));

  left(stream);
  right(side);

  // This wait is queued after `left`, so it delays only the later work.
  const Event joined;
  HOSTSIDE_CHECK(cudaEventRecord(joined.get(), side));
  HOSTSIDE_CHECK(cudaStreamWaitEvent(stream, joined.get()));
#endif
}
