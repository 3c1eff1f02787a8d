#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <unordered_map>

#include "common/sim/checks/clock.hpp"
#include "common/sim/device/origin.hpp"
#include "common/sim/host_watch/host_access.hpp"

namespace hostside::sim {

struct Flag;

/// What one host thread has done and knows.
struct ThreadClock {
  enum class Life : std::uint8_t { running, helper, joined };

  std::uint32_t number = 0;  ///< The `block` of its stamps.
  std::uint32_t time = 1;
  Clock known;
  Clock at_release_fence;     ///< What a relaxed store passes on.
  Clock after_acquire_fence;  ///< What its relaxed loads have seen.
  std::shared_ptr<Flag> polled;
  std::optional<Stamp> weak_poll;   ///< Its last read of a flag, if that did not acquire.
  std::optional<Stamp> weak_raise;  ///< Its last write to a flag, if that did not release.
  std::optional<Origin> last_call;
  std::optional<std::uint64_t> waiting_call;  ///< The serial of its last call that waited,
  Clock before_waiting_call;                  ///< and what it knew when it made that call.
  Life life = Life::running;

  /// @name Only for the notes of findings.
  /// @{
  struct Wait {
    Origin origin;
    std::uint32_t time = 0;
    std::uint64_t devices = 0;  ///< One bit for each device whose work it waited for.
  };
  std::array<Wait, 8> recent_waits{};
  std::size_t wait_count = 0;
  Stamp hand_over;  ///< The last release that it acquired from a thread that had just queued work.
  int releases_to_note = 0;  ///< Taking a stack is slow, so only a few after each call get one.
  StackId detached_at = 0;
  /// @}

  [[nodiscard]] Actor actor() const { return host_actor(number); }
  /// All that it has done and knows, for others to acquire.
  Clock release();
};

/// Happens-before among the host's threads.
///
/// A thread whose start was not seen, such as one of OpenMP's, orders itself in unseen ways too.
/// From then on all threads count as one, since anything else would invent races.
class HostThreads {
 public:
  static constexpr std::uint32_t main_thread = 0;
  static constexpr std::uint32_t host_functions = 1;

  HostThreads();

  ThreadClock& caller();
  ThreadClock& numbered(std::uint32_t number) { return threads_[are_one_ ? main_thread : number]; }
  [[nodiscard]] const std::deque<ThreadClock>& all() const { return threads_; }

  /// Whether two threads may be using memory with no order. It needs no lock.
  static bool may_race() { return races_are_possible.load(std::memory_order_relaxed); }
  /// Whether all later calls, on any thread, will follow what the caller knows now.
  [[nodiscard]] bool caller_speaks_for_all() const { return are_one_ || others_running_ == 0; }

  void on_atomic(std::uintptr_t address, HostAccess access);
  std::uint32_t will_start_thread();
  void has_started(std::uint32_t number, pthread_t id) { by_id_[id] = number; }
  static void begins_as(std::uint32_t number);
  /// The main thread's number, if the id is not known.
  std::uint32_t thread_with_id(pthread_t id);
  void has_joined(std::uint32_t number);
  void will_detach(pthread_t id) { threads_[thread_with_id(id)].detached_at = current_stack(); }
  /// The caller is one of the course's own threads, which lives on beside the program's.
  void caller_only_helps();
  void on_host_function_queued();
  void count_all_as_one();

 private:
  ThreadClock& add_thread();
  void set_life(ThreadClock& thread, ThreadClock::Life life);
  void update_may_race() const;

  static inline std::atomic<bool> races_are_possible{false};
  std::deque<ThreadClock> threads_;
  std::unordered_map<pthread_t, std::uint32_t> by_id_;
  struct Released {
    Clock clock;
    Stamp hand_over;
  };
  std::unordered_map<std::uintptr_t, Released> released_at_;
  int others_running_ = 0;
  bool has_host_functions_ = false;
  bool are_one_ = false;
};

}  // namespace hostside::sim
