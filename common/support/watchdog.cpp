#include "common/support/watchdog.hpp"

#include <algorithm>
#include <csignal>

#include "common/support/fair_clock.hpp"
#include "common/support/interrupt.hpp"
#include "common/support/parallel.hpp"
#include "common/support/process_tree.hpp"

namespace hostside {
namespace {

class Supervision {
 public:
  Supervision(const Command& command, const Watchdog& watchdog)
      : watchdog_(watchdog), child_(command) {}

  Outcome run() {
    while (!child_.has_ended() && !must_die()) {
      throw_if_interrupted();
      take(child_.read(tick));
    }
    outcome_.ending = child_.finish();
    // A pipe holds one read's worth. Do not wait for its end: a stray process may keep it open.
    take(child_.read({}));
    throw_if_interrupted();
    outcome_.seconds = Seconds(Clock::now() - started_).count();
    return std::move(outcome_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  static constexpr std::chrono::milliseconds tick{25};
  static constexpr double last_words_seconds = 2;
  static constexpr std::size_t kept_output_bytes = 4 * mebibyte;

  void take(const std::string& output) {
    printed_ += output.size();
    if (outcome_.output.size() < kept_output_bytes) outcome_.output += output;
    if (watchdog_.on_output && !output.empty()) watchdog_.on_output(output);
  }

  Limit limit_reached(std::size_t resident) const {
    if (printed_ > watchdog_.output_bytes) return Limit::output;
    if (resident > watchdog_.resident_bytes) return Limit::memory;
    return clock_.seconds() > watchdog_.seconds ? Limit::time : Limit::none;
  }

  bool must_die() {
    if (watchdog_.cancelled && watchdog_.cancelled()) {
      outcome_.limit = Limit::cancelled;
      return true;
    }
    const Clock::time_point now = Clock::now();
    if (now - checked_ < tick) return false;
    clock_.advance(Seconds(now - std::exchange(checked_, now)).count(),
                   read_process_times(child_.pid()));
    // A test runs a whole program in a child, so the largest of the first few processes counts.
    std::size_t resident = 0;
    for (const TreeProcess& process : process_tree(child_.pid(), 1)) {
      resident = std::max(resident, process.resident_bytes);
    }

    if (outcome_.limit != Limit::none) {
      const bool still_growing = resident / 3 > watchdog_.resident_bytes / 2;
      return still_growing || clock_.seconds() > warned_at_ + last_words_seconds;
    }
    outcome_.limit = limit_reached(resident);
    if (outcome_.limit != Limit::none) {
      warned_at_ = clock_.seconds();
      kill(child_.pid(), SIGXCPU);
    }
    return false;
  }

  const Watchdog& watchdog_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point checked_ = started_;
  Child child_;
  FairClock clock_{core_count()};
  double warned_at_ = 0;
  std::size_t printed_ = 0;
  Outcome outcome_;
};

}  // namespace

Outcome run_program(const Command& command, const Watchdog& watchdog) {
  throw_if_interrupted();
  return Supervision(command, watchdog).run();
}

}  // namespace hostside
