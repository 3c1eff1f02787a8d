#include "common/sim/checks/race_checker.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "common/sim/checks/atomic_races.hpp"
#include "common/sim/checks/block_races.hpp"
#include "common/sim/checks/debug_mode.hpp"
#include "common/sim/checks/flag_findings.hpp"
#include "common/sim/checks/host_flag_findings.hpp"
#include "common/sim/checks/near_misses.hpp"
#include "common/sim/checks/shadow_access.hpp"
#include "common/sim/checks/tile_races.hpp"
#include "common/sim/checks/tracer.hpp"
#include "common/sim/device/findings.hpp"
#include "common/sim/device/function_ref.hpp"

namespace hostside::sim {
namespace {

/// NVIDIA's own atomicCAS loops begin with a plain read. A stale value costs only another try.
bool is_guess_for_swap(const Order& order, const RacingAccess& read, const RacingAccess& write) {
  if (read.writes || !write.stamp.strong || read.stamp.task != write.stamp.task) return false;
  const bool in_scope = !write.stamp.block_only || read.stamp.block == write.stamp.block;
  return in_scope && order.record(write.stamp.task).program->swaps_at(write.stamp.site);
}

/// Records a copy's or the host's access. `follows(earlier)` says whether it is ordered after
/// another, and `on_conflict(earlier, wrote)` is called where that is a race.
void record_range(Shadow& shadow, std::size_t offset, std::size_t size, const Stamp& now,
                  bool writes, FunctionRef<bool(const Stamp&)> follows,
                  FunctionRef<void(const Stamp&, bool)> on_conflict) {
  struct {
    FunctionRef<bool(const Stamp&)> follows;
    FunctionRef<void(const Stamp&, bool)> on_conflict;

    Distance distance(const Stamp& earlier) const {
      return follows(earlier) ? Distance::ordered : Distance::other_task;
    }
    static bool have_met(std::uint32_t, unsigned, unsigned) { return false; }
    void conflict(const Stamp& earlier, bool wrote, unsigned) const { on_conflict(earlier, wrote); }
  } judge{follows, on_conflict};
  if (!writes || size < shadow.size || size < Shadow::group_bytes) {
    ShadowAccess(shadow, now, writes, judge).record(offset, size);
    return;
  }
  // A stream-ordered allocation or free writes all of a buffer, and must not make all its groups.
  for (std::size_t start = 0; start < size; start += Shadow::group_bytes) {
    if (shadow.has_group_at(start)) {
      ShadowAccess(shadow, now, writes, judge)
          .record(start, std::min(Shadow::group_bytes, size - start));
    } else if (shadow.whole_write.task != 0 && !follows(shadow.whole_write)) {
      on_conflict(shadow.whole_write, true);
    }
  }
  shadow.whole_write = now;
}

/// CUB and Thrust pass some work from block to block with relaxed flags alone. That is a race on
/// paper, which their authors answer for and a student cannot mend.
bool is_library_code(const TaskRecord& task, const Stamp& stamp) {
  const auto lines = task.program->lines(stamp.site);
  if (lines.empty()) return false;
  // A copy of either library is known by its own files, wherever it is and whatever its name.
  const std::filesystem::path file = lines.back().file;
  for (auto folder = file.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    const auto holds = [&](const char* name) { return access((folder / name).c_str(), F_OK) == 0; };
    if (holds("cub.cuh") && holds("version.cuh")) return true;
    if (holds("device_vector.h") && holds("version.h")) return true;
  }
  return false;
}

bool is_download(const Task& task, const Transfer& transfer) {
  const auto* copy = std::get_if<CopyWork>(&task.work);
  return copy != nullptr && !transfer.writes && copy->to.kind != MemoryKind::device &&
         transfer.allocation.kind == MemoryKind::device && transfer.allocation.variable.empty() &&
         transfer.allocation.shared_buffer() == nullptr;
}

FlagAccess flag_access(const Stamp& stamp, const Region& region, std::size_t offset,
                       std::size_t size, bool raises) {
  const std::uintptr_t address = region.device_address + offset;
  return {stamp, address, address + size, raises};
}

}  // namespace

void RaceChecker::on_queued(Task& task) {
  const std::scoped_lock lock(mutex_);
  order_.on_queued(task);
  call_races_.on_queued(order_, task);
}

void RaceChecker::on_started(Task& task) {
  const std::scoped_lock lock(mutex_);
  order_.on_started(task);
}

void RaceChecker::on_finished(Task& task) {
  const std::scoped_lock lock(mutex_);
  order_.on_finished(task);
}

void RaceChecker::on_awaited(Task& task) {
  const std::scoped_lock lock(mutex_);
  close_host_read(order_.threads.caller().number);
  order_.on_awaited(task);
}

void RaceChecker::on_wait(const std::vector<TaskPtr>& tasks, WaitCause cause) {
  const std::scoped_lock lock(mutex_);
  unpromised_waits_.on_wait(order_, tasks, cause);
  if (cause == WaitCause::synchronise) remember_wait(order_, tasks);
}

void RaceChecker::on_read_of_download(StackId stack) {
  const std::scoped_lock lock(mutex_);
  unpromised_waits_.warn(stack);
}

void RaceChecker::on_event_wait(CUevent event) {
  const std::scoped_lock lock(mutex_);
  call_races_.on_event_wait(order_, event);
}

std::unique_ptr<BlockObserver> RaceChecker::watch_block(Task& task, std::uint64_t block,
                                                        std::size_t shared_extent) {
  return std::make_unique<BlockRaces>(*this, task, static_cast<std::uint32_t>(block),
                                      shared_extent);
}

void RaceChecker::on_transfer(Task& task, const Transfer& transfer) {
  const std::scoped_lock lock(mutex_);
  History& history = history_of(transfer.allocation);
  TaskClocks& clocks = clocks_of(task);
  const Operation::Kind kind = kind_of(task.work);
  const bool waits = kind == Operation::Kind::wait_value;
  const Stamp now{.task = task.id,
                  .strong = waits || kind == Operation::Kind::write_value,
                  .blank = kind == Operation::Kind::allocate};

  if (warns_of_unwritten_downloads_ && is_download(task, transfer)) {
    if (const std::size_t unwritten = history.shadow.unwritten_in(transfer.offset, transfer.size)) {
      report(describe_unwritten_download(task.origin, transfer.allocation, history, unwritten,
                                         transfer.size));
    }
  }
  if (transfer.writes && !now.blank) history.last_transfer = {task.origin, transfer.size};
  if (waits) {
    clocks.acquired.join(history.flag_at(transfer.offset)->to_device);
    for (const Clock& clock : history.flag_at(transfer.offset)->from_kernels)
      clocks.acquired.join(clock);
    if (!order_.host_is_watched && transfer.allocation.is_host_visible()) {
      clocks.acquired.join(order_.release_host());
    }
  }
  record_range(
      history.shadow, transfer.offset, transfer.size, now, transfer.writes,
      [&](const Stamp& earlier) {
        if (earlier.task == task.id) return true;
        const bool follows = order_.covers(clocks.at_start, earlier);
        if (follows && transfer.writes) call_races_.on_overwrite(order_, task, earlier);
        return follows;
      },
      [&](const Stamp& earlier, bool wrote) {
        if (waits && earlier.task == host_task) clocks.acquired.join(order_.host_as_of(earlier));
        on_conflict({now, transfer.writes}, {earlier, wrote}, &transfer.allocation, transfer.offset,
                    transfer.size);
      });

  if (!transfer.writes || !order_.record(task.id).signals) return;
  flag_log_.add(flag_access(now, transfer.allocation, transfer.offset, transfer.size, true));
  const Clock done = clocks.at_start.with(task.timeline, task.position);
  for (std::size_t at = transfer.offset; at < transfer.offset + transfer.size; at = (at | 3) + 1) {
    Flag& flag = *history.flag_at(at);
    flag.to_device.join(done);
    if (now.strong) flag.to_system.join(done);
  }
}

void RaceChecker::watch_host() {
  const std::scoped_lock lock(mutex_);
  order_.host_is_watched = true;
}

void RaceChecker::on_host_access(Allocation& allocation, std::size_t offset, std::size_t size,
                                 HostAccess access, StackId stack) {
  const std::scoped_lock lock(mutex_);
  History& history = history_of(allocation);
  history.host_address = allocation.host_address;
  const bool writes = is_write(access);
  Stamp now = order_.host_stamp(stack);
  now.strong = is_for_flag(access);
  const std::uintptr_t address = allocation.device_address + offset;
  tracer().on_host_access(allocation, {address, address + size}, access, now);
  close_host_read(now.block);
  if (access == HostAccess::read && size <= sizeof(std::uint64_t))
    host_guesses_.on_plain_read(now, allocation.host_address + offset);

  if (now.strong) unpromised_waits_.forget();
  if (now.strong) flag_log_.add(flag_access(now, allocation, offset, size, writes));
  if (now.strong && !writes) order_.host_polls(history.flag_at(offset), access, now);
  const Clock& known = order_.threads.caller().known;
  // Races among host threads are found in data_races.cpp, for all kinds of memory alike.
  record_range(
      history.shadow, offset, size, now, writes,
      [&](const Stamp& earlier) {
        if (earlier.task == host_task) return true;
        const bool follows = order_.covers(known, earlier);
        if (follows) unpromised_waits_.on_ordered_access(order_, earlier, stack);
        return follows;
      },
      [&](const Stamp& earlier, bool wrote) {
        on_conflict({now, writes}, {earlier, wrote}, &allocation, offset);
      });

  if (now.strong && writes) order_.host_raises(*history.flag_at(offset), access, now);
}

void RaceChecker::on_host_swap(std::uintptr_t address) {
  const std::scoped_lock lock(mutex_);
  host_guesses_.on_swap(order_.threads.caller().number, address);
}

void RaceChecker::close_host_reads() {
  const std::scoped_lock lock(mutex_);
  for (const ThreadClock& thread : order_.threads.all()) close_host_read(thread.number);
}

void RaceChecker::close_host_read(std::uint32_t thread) {
  for (const HostGuesses::Race& race : host_guesses_.close_read(thread))
    on_conflict(race.now, race.earlier, &race.region, race.offset);
}

bool RaceChecker::is_new(const Stamp& one, const Stamp& other) {
  return reported_.add(order_.record(one.task).origin.stack, one.site,
                       order_.record(other.task).origin.stack, other.site);
}

void RaceChecker::on_conflict(const RacingAccess& now, const RacingAccess& earlier,
                              const Region* region, std::size_t offset, std::size_t size) {
  if (order_.may_meet(now.stamp, now.writes, earlier.stamp, earlier.writes)) return;
  if (order_.covers(order_.shared_records.seen_elsewhere(), earlier.stamp)) return;
  if (is_guess_for_swap(order_, now, earlier) || is_guess_for_swap(order_, earlier, now)) return;
  if (region != nullptr && host_guesses_.excuses(now, earlier, *region, offset)) return;
  if (!is_new(now.stamp, earlier.stamp)) return;
  if (auto finding = diagnose(now, earlier, region, offset)) {
    // A copy or a host access may be long, and `offset` is then only where it starts.
    const bool is_exact = order_.record(now.stamp.task).kernel != nullptr;
    for (const Stamp& who : {now.stamp, earlier.stamp})
      debug_mode().add_access(*finding, who, region,
                              is_exact ? std::optional(offset) : std::nullopt);
    finding->id = next_finding_id();
    const std::uintptr_t address = region == nullptr ? 0 : region->device_address + offset;
    tracer().on_finding(finding->id, now.stamp, earlier.stamp, {address, address + size},
                        now.writes);
    report(std::move(*finding));
  }
}

std::optional<Finding> RaceChecker::diagnose(const RacingAccess& now, const RacingAccess& earlier,
                                             const Region* region, std::size_t offset) {
  if (auto finding = describe_atomic_race(order_, now, earlier, region)) return finding;
  if (region == nullptr && is_within_cooperative_groups(order_, now.stamp, earlier.stamp))
    return {};
  if (auto finding = describe_weak_host_flag(order_, now, earlier, region)) return finding;
  std::optional<UnfencedFlag> flag;
  if (region != nullptr) {
    flag = now.lacks_only_a_fence ? flag_log_.unfenced_poll(now.stamp)
                                  : flag_log_.unfenced_raise(earlier.stamp, now.stamp);
  }
  if (!flag) return describe_race(order_, now, earlier, region, offset);

  const Stamp& unfenced = flag->unfenced();
  const TaskRecord& task = order_.record(unfenced.task);
  // One fence mends every race across its flag.
  if (!unfenced_sites_.add(task.kernel, unfenced.site) || is_library_code(task, unfenced)) {
    return std::nullopt;
  }
  return describe_missing_fence(order_, *flag, earlier, now, *region);
}

void RaceChecker::on_unwritten_shared_read(std::uint32_t task, std::uint32_t block,
                                           const exec::Hazard& read) {
  const TaskRecord& record = order_.record(task);
  if (!kernels_reading_unwritten_.add(record.kernel)) return;
  Finding finding = describe_unwritten_shared_read(record, block, read);
  debug_mode().add_thread(finding, {task, block, read.thread, read.site});
  report(std::move(finding));
}

void RaceChecker::on_uninitialised_read(const Stamp& read, const Region& region,
                                        const History& history, std::size_t offset) {
  if (!is_new(read, {})) return;
  Finding finding = describe_uninitialised_read(order_, read, region, history, offset);
  debug_mode().add_access(finding, read, &region, offset);
  report(std::move(finding));
}

void RaceChecker::keep_queue_order() {
  const std::scoped_lock lock(mutex_);
  order_.keeps_queue_order = true;
}

bool RaceChecker::could_overlap(std::uint32_t first, std::uint32_t second) {
  const std::scoped_lock lock(mutex_);
  return first != second && !order_.covers_task(order_.record(second).when_queued, first) &&
         !order_.covers_task(order_.record(first).when_queued, second);
}

bool RaceChecker::host_has_awaited(std::uint32_t task) {
  const std::scoped_lock lock(mutex_);
  if (order_.covers_task(order_.shared_records.seen_elsewhere(), task)) return true;
  return std::ranges::any_of(order_.threads.all(), [&](const ThreadClock& thread) {
    return thread.number != HostThreads::host_functions && order_.covers_task(thread.known, task);
  });
}

}  // namespace hostside::sim
