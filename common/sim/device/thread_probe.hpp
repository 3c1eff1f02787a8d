#pragma once

#include <sys/types.h>

#include <ctime>
#include <optional>
#include "common/sim/clocks.hpp"

namespace hostside::sim {

/// Asks Linux about one thread of this process.
class ThreadProbe {
 public:
  /// Of the calling thread.
  ThreadProbe();

  /// Nothing once the thread has ended.
  [[nodiscard]] std::optional<std::chrono::nanoseconds> time_used() const;
  /// It has a processor, or waits for one.
  [[nodiscard]] bool is_running() const;

 private:
  pid_t id_;
  clockid_t clock_{};
};

}  // namespace hostside::sim
