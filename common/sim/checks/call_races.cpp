#include "common/sim/checks/call_races.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/sim/checks/race_findings.hpp"
#include "common/sim/device/findings.hpp"
#include "common/sim/device/host_thread.hpp"

namespace hostside::sim {
namespace {

bool call_follows(const Order& order, const Task& task, std::uint32_t earlier) {
  return earlier <= host_task ||
         order.covers(clocks_of(task).of_caller, order.record(earlier).call);
}

void report_event_race(const Origin& wait, const Origin& record) {
  report({.rule = Rule::event_race,
          .notes = {wait.note("this waits for an event that another thread records, with no order "
                              "between the two calls"),
                    here(record.note("the other thread records it"))},
          .why =
              "A wait uses the most recent record of the event. If the wait comes before your "
              "record, it waits for older work, or for nothing. Record the event first, and then "
              "pass it to the other thread. Record it again only after that thread's wait."});
}

}  // namespace

void CallRaces::on_queued(const Order& order, const Task& task) {
  const auto* marker = std::get_if<MarkerWork>(&task.work);
  if (marker == nullptr || marker->records == nullptr || task.from_graph) return;
  EventUses& uses = events_[marker->records];
  if (std::exchange(uses.timeline, task.timeline) != task.timeline) {
    uses.first_records.clear();
    if (uses.last_wait && !order.covers(clocks_of(task).of_caller, *uses.last_wait)) {
      report_event_race(uses.last_wait_origin, task.origin);
    }
  }
  uses.first_records.emplace(order.record(task.id).call.block, task.id);
}

void CallRaces::on_event_wait(Order& order, CUevent event) {
  EventUses& uses = events_[event];
  uses.last_wait_origin = this_thread().origin;
  uses.last_wait = order.host_stamp(uses.last_wait_origin.stack);
  const Clock known = order.release_host();
  const auto is_followed = [&](const auto& thread_and_task) {
    return order.covers(known, order.record(thread_and_task.second).call);
  };
  if (!uses.first_records.empty() && std::ranges::none_of(uses.first_records, is_followed)) {
    report_event_race(uses.last_wait_origin,
                      order.record(uses.first_records.begin()->second).origin);
  }
}

void CallRaces::on_overwrite(const Order& order, const Task& task, const Stamp& earlier) {
  if (task.id == last_warned_of_ || call_follows(order, task, earlier.task)) return;
  last_warned_of_ = task.id;
  const TaskRecord& other = order.record(earlier.task);
  report({.rule = Rule::unordered_calls,
          .notes = {task.origin.note(fmt::format(
                        "this {} writes bytes that another thread's {} uses, and nothing orders "
                        "the two calls",
                        name_of(order.record(task.id)), name_of(other))),
                    here(other.origin.note("the other thread queued it"))},
          .why = "A stream runs work in the order of the calls. One thread's call can come between "
                 "any two calls of another. Give each thread its own buffer, or hold one mutex "
                 "for all the calls that use it."});
}

}  // namespace hostside::sim
