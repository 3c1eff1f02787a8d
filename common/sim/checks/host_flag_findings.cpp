#include "common/sim/checks/host_flag_findings.hpp"

#include <fmt/format.h>

namespace hostside::sim {

std::optional<Finding> describe_weak_host_flag(const Order& order, const RacingAccess& now,
                                               const RacingAccess& earlier, const Region* region) {
  const auto note_of = [&](const Stamp& stamp, const std::string& deed) {
    if (stamp.task == host_task) return Note{"the host " + deed, stack_of(stamp.site)};
    const TaskRecord& task = order.record(stamp.task);
    return note_of_access(task, stamp.site, "the " + name_of(task) + " " + deed);
  };
  const auto finding = [&](const Stamp& flag, const char* deed, const char* cure) {
    return Finding{
        .rule = Rule::missing_fence,
        .notes = {note_of(flag, deed),
                  note_of(earlier.stamp, fmt::format("{} the data here, in {}", earlier.verb(),
                                                     region->describe())),
                  note_of(now.stamp,
                          fmt::format("{} the data here, after seeing the flag", now.verb()))},
        .why = fmt::format("The compiler and the processor may move other accesses before or after "
                           "a `volatile` or relaxed access. {}",
                           cure)};
  };

  if (now.stamp.task == host_task) {
    const ThreadClock& reader = order.threads.all()[now.stamp.block];
    if (!reader.weak_poll || !order.covers(reader.after_acquire_fence, earlier.stamp)) return {};
    return finding(*reader.weak_poll, "sees a flag here, with a read that does not acquire",
                   "Load the flag with memory_order_acquire.");
  }
  if (earlier.stamp.task != host_task || !order.record(now.stamp.task).uses_flags) return {};
  const ThreadClock& writer = order.threads.all()[earlier.stamp.block];
  if (!writer.weak_raise || writer.weak_raise->time < earlier.stamp.time ||
      writer.weak_raise->site == earlier.stamp.site ||
      order.covers(writer.at_release_fence, earlier.stamp)) {
    return {};
  }
  return finding(*writer.weak_raise, "sets a flag here, with a write that does not release",
                 "Store the flag with memory_order_release.");
}

}  // namespace hostside::sim
