#pragma once

#include <optional>
#include <string>

#include "common/course/score.hpp"
#include "common/sim/clocks.hpp"
#include "common/sim/rules.hpp"
#include "common/support/watchdog.hpp"

namespace hostside::cli {

using Deadline = std::chrono::steady_clock::time_point;
inline constexpr Deadline no_deadline = Deadline::max();

/// What compiling and testing one answer may take, over all the processes that it starts.
struct Quota {
  double seconds = 120;  ///< as a FairClock counts them
  std::size_t resident_bytes = 2048 * mebibyte;
  std::size_t threads = 512;  ///< a process has at least one
  std::size_t output_bytes = 4 * mebibyte;
  std::size_t disk_bytes = 256 * mebibyte;  ///< in its working folder
  Deadline deadline = no_deadline;          ///< by the clock on the wall, so not the answer's fault
};

struct Overrun {
  Status status = Status::crashed;
  Rule rule = Rule::timeout;
  std::string message;
};

struct QuotaOutcome {
  Ending ending;
  std::string output;
  std::optional<Overrun> overrun;
  bool missed_deadline = false;
};

/// Runs a program to its end. At an overrun, the deadline or Ctrl-C, kills it and its descendants.
QuotaOutcome run_within(const Quota& quota, const Command& command);

}  // namespace hostside::cli
