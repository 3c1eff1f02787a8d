#pragma once

/// @file
/// Lets the seed choose how host threads interleave.
///
/// A thread stops before each lock, atomic and CUDA call. When every other thread has stopped too,
/// or sleeps, the seed picks one to go on. So the speed of the machine has no say in the order.

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <vector>

#include "common/sim/clocks.hpp"
#include "common/sim/device/seed.hpp"
#include "common/sim/device/thread_probe.hpp"

namespace hostside::sim {

/// One thread, as the others see it.
struct TurnTaker {
  enum class State : std::uint8_t {
    away,     ///< In the program's own code.
    in_call,  ///< Its CUDA call may need the simulator's threads to go on.
    passing,  ///< On its way into or out of a wait. It is busy even if it looks asleep.
    waiting,
  };

  ThreadProbe probe;
  std::atomic<State> state{State::away};
  /// Taking turns is slow, so a thread does it only at first.
  std::atomic<int> turns_left{500};
  /// Its processor time when it was first seen to run, since it last stopped or slept.
  std::optional<std::chrono::nanoseconds> busy_since;
  std::condition_variable woken;
};

/// Each function speaks of the calling thread.
class HostTurns {
 public:
  /// Returns when it is this thread's turn.
  void take_turn();
  void begin_call();
  static void end_call();

  /// It has started a thread, which will call `join`.
  void has_started_thread();
  void join(std::uint32_t thread_number);
  static void leave();
  /// It is one of the simulator's threads, which carry out what a CUDA call waits for.
  void serve();
  /// It is the only thread of a forked child.
  void forget_all_threads();

  /// Whether any thread is waiting for its turn.
  [[nodiscard]] bool someone_waits() const { return waiting_ != 0; }

 private:
  void add_caller(std::uint32_t thread_number);
  void wait_until_chosen(TurnTaker& self, std::unique_lock<std::mutex>& lock);
  void choose();
  [[nodiscard]] std::vector<TurnTaker*> in_state(TurnTaker::State state) const;
  bool all_are_at_rest();
  void recount();

  std::mutex mutex_;
  std::map<std::uint32_t, std::shared_ptr<TurnTaker>> members_;
  std::vector<std::unique_ptr<TurnTaker>> servants_;
  /// The waiting thread that watches the others, and then picks the next.
  TurnTaker* chooser_ = nullptr;
  int starting_ = 0;
  int choices_left_ = 5000;
  std::atomic<int> waiting_{0};
  std::atomic<bool> is_active_{false};
  std::mt19937_64 random_{schedule_seed()};
};

HostTurns& host_turns();

}  // namespace hostside::sim
