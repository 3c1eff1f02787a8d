#include "common/grading/thread_rounds.hpp"

#include <ctime>
#include <filesystem>
#include <string>
#include <utility>

#include "common/sim/thread_state.hpp"

namespace hostside::grading {
namespace {

/// As pthread_getcpuclockid, which cannot take the id that Linux lists.
clockid_t processor_clock_of(pid_t thread) {
  constexpr unsigned time_of_one_thread = 6;
  return static_cast<clockid_t>(~static_cast<unsigned>(thread) << 3U | time_of_one_thread);
}

}  // namespace

bool ThreadRounds::round_has_ended() {
  std::map<pid_t, long> now;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task")) {
    const pid_t thread = std::stoi(entry.path().filename());
    timespec used{};
    if (clock_gettime(processor_clock_of(thread), &used) != 0) continue;  // It has ended.
    if (nanoseconds_[thread] == used.tv_nsec && sim::is_runnable(thread)) return false;
    now[thread] = used.tv_nsec;
  }
  nanoseconds_ = std::move(now);
  return true;
}

}  // namespace hostside::grading
