#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <semaphore>
#include <string>
#include <thread>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "common/grading/thrown.hpp"
#include "tests/lessons/08_streams/failure_checks.hpp"

namespace hostside::grading {

/// Holds a stream for which a right answer is going to wait, so that a wrong one cannot be lucky.
/// It does nothing on a GPU, where a gate takes seconds to notice the wait.
class HeldUntilAwaited {
 public:
  explicit HeldUntilAwaited(CUstream stream) {
    if (!on_simulator()) return;
    gate_.emplace(stream);
    // A thread that polls memory never looks blocked, so in the end patience has to decide.
    opener_ = std::thread([this] {
      set_thread_role(sim::ThreadRole::holder);
      timed_out_ = !released_.try_acquire_for(std::chrono::seconds(1));
      gate_->open();
    });
  }
  HeldUntilAwaited(const HeldUntilAwaited&) = delete;
  HeldUntilAwaited& operator=(const HeldUntilAwaited&) = delete;
  ~HeldUntilAwaited() { release(); }

  /// Lets the work of an answer that did not wait run, so that the simulator can name the mistake.
  void release() {
    if (!opener_.joinable()) return;
    released_.release();
    opener_.join();
  }

  void expect_awaited(const Mistake& mistake) const {
    if (can_check("that the host waits, and is not merely late"))
      expect(gate_->gave_way() || timed_out_, mistake);
  }

 private:
  std::optional<StreamGate> gate_;
  std::binary_semaphore released_{0};
  std::atomic<bool> timed_out_{false};
  std::thread opener_;
};

/// For a gate in the legacy default stream, which also holds every wait for the whole device.
inline Mistake waited_for_default_stream(const char* at) {
  Mistake mistake = waited_for_others(at);
  mistake.why =
      "A call that names no stream waits for earlier work in the legacy default stream. "
      "cudaDeviceSynchronize waits for every stream. Freeing device or pinned memory also waits "
      "for every stream.";
  return mistake;
}

/// Rule `error-ignored`: while `calls` fail, `action` must throw. Needs the simulator.
template <typename Action>
void expect_failure_thrown(const std::vector<std::string>& calls, const char* at, Action action) {
  const InjectedFailure failure = lasting_failure(calls);
  const bool threw = thrown_by(action).has_value();
  expect(
      threw || !failure.happened(),
      {.rule = "error-ignored",
       .message = fmt::format("CUDA reported that the work had failed, and {} threw nothing", at),
       .why = "Only cudaErrorNotReady means that work is still running. Any other error means that "
              "the work has failed, and there will be no result.",
       .at = at});
}

}  // namespace hostside::grading
