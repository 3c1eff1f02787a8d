#pragma once

#include "common/sim/clocks.hpp"
#include "common/support/child.hpp"

namespace hostside::cli {

/// Says on a terminal how far a slow run has come. It writes whole lines, and ever fewer of them: a
/// line that changed in place would erase what the program prints.
class ProgressTeller {
 public:
  /// Asks the simulator, through the environment of `program`, to keep `file` up to date.
  ProgressTeller(Command& program, fs::path file);

  /// Call it often.
  void tell_if_due();

 private:
  using Clock = std::chrono::steady_clock;

  fs::path file_;  ///< empty where there is nothing to show, or nobody to see it
  Clock::time_point started_ = Clock::now();
  std::chrono::seconds due_{3};
  double processor_seconds_ = 0;
  bool has_told_ = false;
};

}  // namespace hostside::cli
