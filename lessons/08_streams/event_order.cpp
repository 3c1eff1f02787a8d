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
  // TODO: this object must own an event for as long as the object lives (about 2 lines).
  Event() {}
  ~Event() {}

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
  // TODO: the work must run in the order that the picture shows (about 6 lines).
  left(stream);
  right(side);
}
