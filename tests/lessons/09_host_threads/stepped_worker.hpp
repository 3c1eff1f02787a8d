#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "tests/lessons/09_host_threads/thread_checks.hpp"

namespace hostside::grading {

/// A thread that stops on entering one of the named calls, until the test lets it go on. Where a
/// Rendezvous releases its threads together, this fixes the order in which they go. It needs the
/// simulator, and takes its one call hook.
class SteppedWorker {
 public:
  explicit SteppedWorker(std::vector<std::string> stops) : stops_(std::move(stops)) {
    simulator().set_call_hook([](const sim::Call& call) {
      if (own != nullptr && is_answer_call(call, own->stops_)) own->stop();
      return CUDA_SUCCESS;
    });
  }

  /// Returns once the action has stopped, has ended, or waits for another thread.
  void run_to_stop(std::function<void()> action) {
    worker_.start([this, action = std::move(action)] {
      own = this;
      action();
    });
    watch([&] { return stopped_ || !worker_.busy(); });
  }

  /// Returns once the action has ended, or waits for another thread.
  void go_on() {
    released_ = true;
    released_.notify_all();
    watch([&] { return !worker_.busy(); });
  }

  [[nodiscard]] bool busy() { return worker_.busy(); }
  [[nodiscard]] std::string finish() { return worker_.finish(); }

 private:
  void stop() {
    stopped_ = true;
    released_.wait(false);
  }

  static void watch(const std::function<bool()>& has_happened) {
    using Clock = std::chrono::steady_clock;
    // A thread at a spin lock never looks blocked, so in the end patience has to decide.
    const auto patience = Clock::now() + std::chrono::seconds(2);
    set_thread_role(sim::ThreadRole::holder);
    while (!has_happened() && !simulator().nothing_can_move() && Clock::now() < patience) {
      std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
    set_thread_role(sim::ThreadRole::program);
  }

  static inline thread_local SteppedWorker* own = nullptr;
  std::vector<std::string> stops_;
  std::atomic<bool> stopped_{false};
  std::atomic<bool> released_{false};
  Worker worker_;
};

}  // namespace hostside::grading
