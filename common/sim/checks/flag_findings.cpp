#include "common/sim/checks/flag_findings.hpp"

#include <fmt/format.h>

namespace hostside::sim {
namespace {

const char* what_reader_lacks(ReaderLacks lack) {
  switch (lack) {
    case ReaderLacks::fence: return "no fence follows";
    case ReaderLacks::wider_fence: return "the scope of its fence or acquire is too small";
    default: return "the other lanes of its warp do not wait for it at a barrier";
  }
}

}  // namespace

Note note_of_deed(const Order& order, const Stamp& stamp, const std::string& deed) {
  if (stamp.task == host_task) return {"the host " + deed, stack_of(stamp.site)};
  const TaskRecord& task = order.record(stamp.task);
  const std::string who =
      task.kind == Operation::Kind::kernel
          ? fmt::format("thread {} of block {}", unsigned{stamp.thread}, stamp.block)
          : "this " + name_of(task);
  return note_of_access(task, stamp.site, who + " " + deed);
}

Finding describe_missing_fence(const Order& order, const UnfencedFlag& flag,
                               const RacingAccess& earlier, const RacingAccess& later,
                               const Region& region) {
  Finding finding{.rule = Rule::missing_fence};
  const auto add = [&](const Stamp& stamp, const std::string& deed) {
    finding.notes.push_back(note_of_deed(order, stamp, deed));
  };
  const std::string first_use =
      fmt::format("{} the data here, in {}", earlier.verb(), region.describe());
  const bool with_host = flag.poll.task == host_task || earlier.stamp.task == host_task;
  const bool far = with_host || scope_between(flag.raise.value_or(earlier.stamp), flag.poll) ==
                                    exec::Scope::system;
  const char* fence = far ? "__threadfence_system()" : "__threadfence()";

  // The line beside which the fence belongs comes first.
  if (flag.lack == UnfencedFlag::Lack::readers_fence) {
    add(flag.poll, fmt::format("sees a flag here, and {}", what_reader_lacks(later.lacks)));
    add(earlier.stamp, first_use);
    if (flag.raise) {
      finding.notes.push_back(here(note_of_deed(order, *flag.raise, "sets the flag")));
    }
    finding.why = fmt::format(
        "After it sees the flag, the reader needs a {}. Or it must load the flag with acquire at "
        "{} scope. Otherwise it may use the old data.",
        fence, far ? "system" : "device");
    if (later.lacks == ReaderLacks::barrier) {
      finding.why =
          "A fence orders only the accesses of its own thread. A shuffle or a vote passes a value, "
          "but does not order memory accesses. Put a __syncwarp() or a __syncthreads() between the "
          "fence and the other threads' use of the data.";
    }
  } else {
    const char* const other_kernels = far ? "another device" : "other blocks";
    add(*flag.raise,
        flag.lack == UnfencedFlag::Lack::writers_fence
            ? "sets a flag here, with no fence between the data and the flag"
            : fmt::format("sets a flag here, after a fence whose scope does not include {}",
                          with_host ? "the host" : other_kernels));
    add(earlier.stamp, first_use);
    finding.why = fmt::format(
        "A flag can become visible before its data. Put a {} between the two stores, or store the "
        "flag with release.",
        fence);
  }
  add(later.stamp, fmt::format("{} the data here, after seeing the flag", later.verb()));
  finding.notes.push_back(note_of_launch(order.record(flag.unfenced().task)));
  return finding;
}

}  // namespace hostside::sim
