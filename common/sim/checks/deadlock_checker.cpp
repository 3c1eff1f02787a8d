#include "common/sim/checks/deadlock_checker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

#include "common/sim/checks/blocked_threads.hpp"
#include "common/sim/checks/kernel_notes.hpp"
#include "common/sim/device/findings.hpp"
#include "common/sim/device/seen_before.hpp"

namespace hostside::sim {
namespace {

/// Empty where the wait is no surprise.
const char* why_it_waits(WaitCause cause) {
  switch (cause) {
    case WaitCause::plain_copy:
      return "A plain copy goes in the default stream, and waits for the earlier work in that "
             "stream.";
    case WaitCause::pageable_copy:
      return "A copy that involves pageable memory may wait for its stream, even if it is called "
             "Async.";
    case WaitCause::free: return "Freeing memory waits for all work on the device.";
    case WaitCause::lazy_load:
      return "Loading code waits for the device, and a kernel is loaded when it is first used, "
             "unless CUDA_MODULE_LOADING is EAGER.";
    case WaitCause::eager_load:
      return "With CUDA_MODULE_LOADING=EAGER, a new library and the runtime's first call load code "
             "into every context, which waits for the device.";
    case WaitCause::unload: return "Unloading code waits for all work on the device.";
    case WaitCause::limit: return "Changing a limit waits for the device.";
    case WaitCause::destroy_context: return "Destroying a context waits for all of its work.";
    case WaitCause::full_stream:
      return "A stream holds about a thousand pieces of work. When it is full, the next call "
             "waits.";
    case WaitCause::first_launch:
      return "The first kernel that uses printf or malloc, or needs a larger stack, waits for the "
             "device. Launch it once beforehand.";
    case WaitCause::blocking_launch:
      return "With CUDA_LAUNCH_BLOCKING=1, a launch waits until its kernel has ended.";
    case WaitCause::host_copy:
      return "A copy from host memory to host memory waits for its stream, even if it is called "
             "Async.";
    default: return "";
  }
}

const char* what_thread_does(const exec::Position& position, const Standstill& standstill,
                             bool certain) {
  if (position.state != exec::Position::State::running)
    return "waits here at a barrier for the other threads";
  if (!certain) return "is still running here";
  return standstill.polls_host_memory ? "spins here on a flag that only the host can set"
                                      : "spins here, and nothing can change what it reads";
}

void describe_kernel(Finding& finding, const Task& task, const Standstill& standstill,
                     bool certain) {
  std::vector<exec::Position> positions = standstill.positions;
  std::ranges::stable_sort(positions, {}, &exec::Position::state);
  constexpr std::size_t most_shown = 3;
  positions.resize(std::min(positions.size(), most_shown));
  for (const exec::Position& position : positions) {
    const char* text = what_thread_does(position, standstill, certain);
    finding.notes.push_back(note_in_kernel(*launch_of(task).program, position.site,
                                           fmt::format("its thread {} {}", position.thread, text)));
  }
  if (standstill.blocks_without_room == 0 || !certain) return;

  finding.notes.push_back(task.origin.note(
      fmt::format("{} of its blocks cannot start, because running blocks fill the device",
                  standstill.blocks_without_room)));
  finding.rule = Rule::deadlock_no_room;
  finding.why =
      "A block stays on its multiprocessor until it ends. Blocks that wait for each other, or for "
      "another kernel, must all fit on the device at once.";
}

}  // namespace

bool depends_on(const Waiter& waiter, std::uint32_t task) {
  std::vector<TaskPtr> left = waiter.tasks;
  SeenBefore seen;
  while (!left.empty()) {
    const TaskPtr next = left.back();
    left.pop_back();
    if (next->finished || !seen.add(next.get())) continue;
    if (next->id == task) return true;
    left.insert(left.end(), next->after.begin(), next->after.end());
  }
  return false;
}

std::optional<Finding> describe_waits(const Engine& engine, bool certain) {
  if (engine.running().empty()) return std::nullopt;
  Finding finding{.rule = Rule::deadlock};
  if (certain) finding.why = "Each side waits for the other, and no other thread can end the wait.";

  std::string surprise;
  for (const Waiter& waiter : engine.waiters()) {
    const auto cause = std::ranges::find_if(engine.running(), [&](const RunningTask& running) {
      return depends_on(waiter, running.task->id);
    });
    if (cause == engine.running().end()) continue;
    finding.notes.push_back(
        waiter.origin.note(fmt::format("{} waits {}for the {}", waiter.origin.call,
                                       certain ? "for ever " : "", describe(cause->task->work))));
    if (surprise.empty()) surprise = why_it_waits(waiter.cause);
  }

  for (const RunningTask& running : engine.running()) {
    const Task& task = *running.task;
    Note queued = note_of_queueing(task);
    if (finding.notes.empty()) {
      queued.text += certain ? ", and can never end" : ", and has not ended";
      queued.text_elsewhere.clear();
    }
    finding.notes.push_back(std::move(queued));
    if (std::holds_alternative<KernelWork>(task.work)) {
      describe_kernel(finding, task, running.activity->standstill(), certain);
    } else if (std::holds_alternative<HostFunctionWork>(task.work) && certain) {
      finding.rule = Rule::deadlock_in_host_function;
      finding.why =
          "The host function is blocked, so its stream cannot continue. If a thread holds "
          "something, such as a lock, while it waits for a stream, a host function in that stream "
          "must not wait for that lock.";
    }
  }
  if (!surprise.empty()) finding.why = surprise + (certain ? " " + finding.why : "");
  if (!certain) finding.rule = Rule::still_waiting;
  return finding;
}

bool nothing_can_move(Machine& state) {
  const auto threads = all_threads_blocked(ThreadRole::program);
  if (!threads) return false;
  if (state.state == Machine::State::running) {
    const std::scoped_lock lock(state.mutex);
    const std::uint64_t before = state.engine.events_seen();
    if (!state.engine.settle() || state.engine.events_seen() != before) return false;
  }
  // A thread that was waiting for a lock of the simulator's, or of the caller's, has run by now.
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return threads == all_threads_blocked(ThreadRole::program);
}

void DeadlockChecker::on_stall(bool since_last) {
  // Another process may yet end the wait.
  if (SharedFile::any()) return;
  const auto before =
      std::exchange(threads_at_last_stall_, all_threads_blocked(ThreadRole::holder));
  if (!since_last || !before || before != threads_at_last_stall_) return;
  if (const auto finding = describe_waits(engine_, true)) report(*finding);
}

}  // namespace hostside::sim
