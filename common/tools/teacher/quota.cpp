#include "common/tools/teacher/quota.hpp"

#include <fmt/format.h>

#include <csignal>

#include "common/support/fair_clock.hpp"
#include "common/support/interrupt.hpp"
#include "common/support/parallel.hpp"
#include "common/support/process_tree.hpp"
#include "common/tools/submission/disk_use.hpp"

namespace hostside::cli {
namespace {

class QuotaMeter {
 public:
  QuotaMeter(const Quota& quota, pid_t pid, const fs::path& folder)
      : quota_(quota), pid_(pid), folder_(folder) {}

  static constexpr std::chrono::milliseconds interval{50};

  std::optional<Overrun> check(std::size_t printed) {
    if (printed > quota_.output_bytes) {
      return stopped(Status::timeout, Rule::endless_output, "printing",
                     in_mib(quota_.output_bytes));
    }
    const Clock::time_point now = Clock::now();
    if (now - checked_ < interval) return std::nullopt;

    std::size_t threads = 0;
    std::size_t resident = 0;
    for (const TreeProcess& process : process_tree(pid_, quota_.threads)) {
      threads += process.threads;
      resident += process.resident_bytes;
    }
    clock_.advance(std::chrono::duration<double>(now - std::exchange(checked_, now)).count(),
                   read_process_times(pid_));

    if (threads > quota_.threads) {
      return stopped(Status::crashed, Rule::process_limit, "starting",
                     fmt::format("{} processes and threads", quota_.threads));
    }
    if (resident > quota_.resident_bytes) {
      return stopped(Status::crashed, Rule::memory_limit, "taking",
                     in_mib(quota_.resident_bytes) + " of memory");
    }
    if (disk_use(folder_, quota_.disk_bytes) > quota_.disk_bytes) {
      return stopped(Status::crashed, Rule::disk_limit, "writing",
                     in_mib(quota_.disk_bytes) + " of files");
    }
    if (clock_.seconds() <= quota_.seconds) return std::nullopt;
    return stopped(Status::timeout, Rule::timeout, "running for",
                   fmt::format("{:g} s", quota_.seconds));
  }

 private:
  using Clock = std::chrono::steady_clock;

  static std::string in_mib(std::size_t bytes) { return fmt::format("{} MiB", bytes / mebibyte); }
  static Overrun stopped(Status status, Rule rule, const char* doing, const std::string& amount) {
    return {status, rule, fmt::format("stopped after {} {}", doing, amount)};
  }

  const Quota& quota_;
  pid_t pid_;
  const fs::path& folder_;
  Clock::time_point checked_ = Clock::now();
  FairClock clock_{core_count()};
};

}  // namespace

QuotaOutcome run_within(const Quota& quota, const Command& command) {
  Child child(command);
  QuotaMeter meter(quota, child.pid(), command.folder);
  QuotaOutcome outcome;
  while (!child.has_ended() && !outcome.overrun && !interrupted()) {
    outcome.missed_deadline = Deadline::clock::now() >= quota.deadline;
    if (outcome.missed_deadline) break;
    outcome.output += child.read(QuotaMeter::interval);
    outcome.overrun = meter.check(outcome.output.size());
  }
  // Stopped, it starts nothing more, and still inherits the orphans if it has asked to.
  kill(child.pid(), SIGSTOP);
  kill_descendants(child.pid());
  outcome.ending = child.finish();
  outcome.output += child.read({});
  throw_if_interrupted();
  return outcome;
}

}  // namespace hostside::cli
