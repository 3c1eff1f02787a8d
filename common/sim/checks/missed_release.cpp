#include "common/sim/checks/missed_release.hpp"

#include <fmt/format.h>

#include <cstring>

#include "common/sim/checks/kernel_notes.hpp"
#include "common/sim/device/findings.hpp"
#include "common/sim/exec/lanes.hpp"

namespace hostside::sim {
namespace {

constexpr unsigned looks_until_stuck = 100;

std::uint64_t first_address(const GlobalAccess& access) {
  return access.access.addresses[exec::first_lane(access.lanes)];
}

}  // namespace

MissedRelease::Counter* MissedRelease::look_at(const GlobalAccess& access, bool add) {
  const Allocation& allocation = access.allocation;
  const std::uint64_t address = first_address(access);
  std::uint32_t value = 0;
  if (!add && !counters_->contains(address)) return nullptr;
  if (allocation.is_host_visible() || access.access.size < sizeof value) return nullptr;
  std::memcpy(&value, allocation.bytes + allocation.offset_of(address), sizeof value);
  Counter& counter = (*counters_)[address];
  if (value != counter.value) {
    const std::uint64_t change = counter.changes + 1;
    counter = {value, change, value < counter.value ? change : counter.fell_at};
  }
  return &counter;
}

void MissedRelease::after_read(const GlobalAccess& access) {
  if ((access.access.purpose & exec::purpose::count) != 0) {
    wait_ = {first_address(access)};
    look_at(access, false);
    return;
  }
  const bool waits = first_address(access) == wait_.address;
  Counter* const counter = look_at(access, waits);
  if (!waits || counter == nullptr) return;
  if (counter->changes != wait_.changes_seen) {
    wait_.missed_fall |=
        wait_.changes_seen < counter->fell_at && counter->fell_at < counter->changes;
    wait_.changes_seen = counter->changes;
    wait_.idle_looks = 0;
  }
  if (++wait_.idle_looks != looks_until_stuck) return;

  const exec::Launch& launch = launch_of(task_);
  if (wait_.missed_fall) {
    counter->missed =
        note_in_kernel(*launch.program, access.access.site,
                       fmt::format("block {} waits here for a value that has already been "
                                   "overwritten, and all the other blocks wait too",
                                   block_));
  }
  if (++counter->stuck_blocks != launch.grid.count() || !counter->missed) return;
  report({.rule = Rule::global_race,
          .notes = {*counter->missed, note_of_queueing(task_)},
          .why = "Before this block read the counter, the counter was reset and a faster block "
                 "added to it for the next round. Let the blocks wait for a generation number that "
                 "only grows, or use grid.sync()."});
}

}  // namespace hostside::sim
