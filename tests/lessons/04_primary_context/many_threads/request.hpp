#pragma once

#include <cuda.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <thread>
#include <utility>

#include "common/sim/thread_state.hpp"
#include "tests/lessons/04_primary_context/many_threads/adapter.hpp"

namespace hostside::exercises::many_threads {

/// One call of LazyDevice::run on a brand-new thread, and what that thread saw.
class Request {
 public:
  struct Outcome {
    CUcontext during = nullptr;
    CUcontext after = nullptr;
    int runs = 0;
    bool threw = false;
  };

  /// The thread runs `prepare` before the call.
  Request(
      const Calls& calls, void* device, std::function<void()> job = [] {},
      std::function<void()> prepare = [] {})
      : thread_([this, &calls, device, job = std::move(job), prepare = std::move(prepare)] {
          prepare();
          serve(calls, device, job);
        }) {}

  const Outcome& finish() {
    if (thread_.joinable()) thread_.join();
    return outcome_;
  }

  /// Returns when the thread has ended or sleeps, as it does on a lock. Waiting for a fixed time
  /// would mistake a thread that a busy machine has not yet run for one that is held up.
  void wait_until_stopped() const {
    // The deadline is for a thread that spins instead.
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    for (int naps = 0; !ended_ && naps < 30 && std::chrono::steady_clock::now() < deadline;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      naps = is_asleep() ? naps + 1 : 0;
    }
  }

 private:
  void serve(const Calls& calls, void* device, const std::function<void()>& job) {
    id_ = gettid();
    try {
      calls.run(device, [&] {
        cuCtxGetCurrent(&outcome_.during);
        ++outcome_.runs;
        job();
      });
    } catch (const std::exception&) {
      outcome_.threw = true;
    }
    cuCtxGetCurrent(&outcome_.after);
    ended_ = true;
  }

  [[nodiscard]] bool is_asleep() const { return id_ != 0 && !sim::is_runnable(id_); }

  Outcome outcome_;
  std::atomic<pid_t> id_{0};
  std::atomic<bool> ended_{false};
  std::jthread thread_;
};

}  // namespace hostside::exercises::many_threads
