#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "common/grading/program.hpp"
#include "common/grading/thread_rounds.hpp"
#include "tests/lessons/09_host_threads/thread_checks.hpp"

namespace hostside::grading {

/// What a program had done when some of its threads were stopped, and the others could do no more.
struct Standstill {
  struct Stopped {
    sim::Call call;
    CUdevice device = 0;
  };
  std::vector<Stopped> stopped;  ///< Empty if no call was ever chosen.
  int launches = 0;              ///< Those that are stopped included.
  std::string output;
  std::vector<sim::Resource> resources;
};

/// Stops threads of a whole program as they enter chosen calls. Once the program has come to a
/// standstill, it takes notes and lets all threads go on for good. It takes the call hook.
class StoppedCalls {
 public:
  /// Gets each call, and the number of launches up to and including it. One thread at a time.
  using Choice = std::function<bool(const sim::Call&, int launches)>;

  explicit StoppedCalls(Choice stops) : stops_(std::move(stops)) {
    simulator().set_call_hook([this](const sim::Call& call) {
      if (call.name != "cuCtxGetDevice") enter(call);
      return CUDA_SUCCESS;
    });
  }

  /// For when the program has ended.
  Standstill finish() {
    ending_ = true;
    keeper_.join();
    simulator().set_call_hook(nullptr);
    return standstill_;
  }

 private:
  void enter(const sim::Call& call) {
    std::unique_lock lock(mutex_);
    if (released_) return;
    if (is_answer_call(call, launch_calls)) progress_ = ++standstill_.launches;
    if (!stops_(call, standstill_.launches)) return;
    lock.unlock();
    CUdevice device = 0;
    cuCtxGetDevice(&device);
    lock.lock();
    standstill_.stopped.push_back({call, device});
    has_stopped_a_thread_ = true;
    changed_.wait(lock, [&] { return released_; });
  }

  void release_at_standstill() {
    set_thread_role(sim::ThreadRole::holder);
    wait_for_standstill();
    if (ending_) return;
    std::vector<sim::Resource> resources = answer_resources();
    const std::scoped_lock lock(mutex_);
    standstill_.output = output_so_far();
    standstill_.resources = std::move(resources);
    released_ = true;
    changed_.notify_all();
  }

  /// A thread that polls never looks blocked. Then a quiet period decides, which must also last
  /// for many rounds, so that a busy machine cannot change the verdict.
  void wait_for_standstill() {
    using Clock = std::chrono::steady_clock;
    ThreadRounds rounds;
    auto quiet_since = Clock::now();
    int quiet_rounds = 0;
    int progress = 0;
    while (!ending_ &&
           (quiet_rounds < 100 || Clock::now() - quiet_since < std::chrono::seconds(1))) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      if (has_stopped_a_thread_ && simulator().nothing_can_move()) return;
      if (!has_stopped_a_thread_ || progress != progress_ || simulator().holds_a_thread_back()) {
        progress = progress_;
        quiet_since = Clock::now();
        quiet_rounds = 0;
      } else if (rounds.round_has_ended()) {
        ++quiet_rounds;
      }
    }
  }

  Choice stops_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Standstill standstill_;
  bool released_ = false;
  std::atomic<int> progress_{0};
  std::atomic<bool> has_stopped_a_thread_{false};
  std::atomic<bool> ending_{false};
  std::thread keeper_{&StoppedCalls::release_at_standstill, this};
};

}  // namespace hostside::grading
