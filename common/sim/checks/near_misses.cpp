#include "common/sim/checks/near_misses.hpp"

#include <fmt/format.h>

#include <bit>

#include "common/sim/checks/race_findings.hpp"
#include "common/sim/device/host_thread.hpp"

namespace hostside::sim {

void remember_wait(Order& order, const std::vector<TaskPtr>& tasks) {
  ThreadClock& thread = order.host();
  // A time of its own tells the accesses before the wait from those after it.
  thread.release();
  ThreadClock::Wait wait{this_thread().origin, thread.time};
  for (const TaskPtr& task : tasks) wait.devices |= device_bit_of(*task);
  thread.recent_waits[thread.wait_count++ % thread.recent_waits.size()] = wait;
}

std::optional<Note> note_of_wrong_wait(const Order& order, const TaskRecord& task,
                                       const Stamp& access) {
  if (task.call.block != access.block) return std::nullopt;
  ThreadClock::Wait last{.time = task.call.time};
  for (const ThreadClock::Wait& wait : order.threads.all()[access.block].recent_waits) {
    if (wait.time > last.time && wait.time <= access.time) last = wait;
  }
  // A copy's own call may wait for the work before it.
  if (last.origin.stack == 0 || last.origin.stack == task.origin.stack) return std::nullopt;
  if (last.devices == 0 || (last.devices & task.device_bit) != 0) {
    return here(last.origin.note("a wait that does not cover the " + name_of(task) + " is"));
  }
  return here(last.origin.note(
      fmt::format("the {} is on device {}, but the host waited only for device {}", name_of(task),
                  std::countr_zero(task.device_bit), std::countr_zero(last.devices))));
}

std::optional<Note> note_of_early_hand_over(const TaskRecord& first, const TaskRecord& second) {
  const Stamp& hand_over = second.hand_over;
  if (hand_over.task == 0 || hand_over.block != first.call.block ||
      hand_over.time <= first.call.time) {
    return std::nullopt;
  }
  return here(
      {"without waiting for the " + name_of(first) + ", its thread let the other thread continue",
       stack_of(hand_over.site)});
}

}  // namespace hostside::sim
