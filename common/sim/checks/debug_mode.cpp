#include "common/sim/checks/debug_mode.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <string_view>

#include "common/sim/checks/kernel_notes.hpp"
#include "common/sim/device/machine.hpp"

namespace hostside::sim {
namespace {

std::string as_indices(const exec::Dim3& extent, std::uint64_t linear) {
  const exec::Dim3 at = extent.position_of(linear);
  return fmt::format("({}, {}, {})", at.x, at.y, at.z);
}

bool has_several_contexts() {
  const std::scoped_lock lock(machine().mutex);
  int active = 0;
  for (const Context& context : machine().contexts) active += context.active ? 1 : 0;
  return active > 1;
}

}  // namespace

DebugMode::DebugMode() {
  const char* const setting = std::getenv("HOSTSIDE_DEBUG");
  is_on_ = setting != nullptr && std::string_view(setting) == "1";
}

void DebugMode::on_queued(Task& task) {
  if (!is_on_) return;
  has_new_work_ = true;
  ++unfinished_;
  if (std::holds_alternative<HostFunctionWork>(task.work)) ++unfinished_host_functions_;
  if (!std::holds_alternative<KernelWork>(task.work)) return;
  const exec::Launch& launch = launch_of(task);
  const std::scoped_lock lock(launches_mutex_);
  launches_[task.id] = {launch.program, launch.grid, launch.block, task.origin};
}

void DebugMode::on_finished(Task& task) {
  if (!is_on_) return;
  if (std::holds_alternative<HostFunctionWork>(task.work)) --unfinished_host_functions_;
  if (--unfinished_ == 0) has_endless_work_ = false;
}

void DebugMode::after_call() {
  if (!has_new_work_ || machine().state != Machine::State::running) return;
  // A free waits only for its own context's work. That another context's work still needs the
  // memory is seen only if the work is late.
  if (!has_several_contexts()) run_new_work();
}

void DebugMode::run_new_work() {
  const std::scoped_lock lock(machine().mutex);
  // A host function that runs early may not show its mistake, such as a pointer to a dead variable.
  if (unfinished_host_functions_ > 0) return;
  has_new_work_ = false;
  // To give up on work that never rests takes seconds, so that happens only once.
  if (!has_endless_work_) has_endless_work_ = !machine().engine.settle() && unfinished_ > 0;
}

void DebugMode::add_thread(Finding& finding, const KernelThread& who, const std::string& memory) {
  const std::scoped_lock lock(launches_mutex_);
  const auto found = launches_.find(who.task);
  if (found == launches_.end()) return;
  const Launched& launch = found->second;
  Note note = note_in_kernel(
      *launch.program, who.site,
      fmt::format("blockIdx {}, threadIdx {}{}{}", as_indices(launch.grid, who.block),
                  as_indices(launch.block, who.thread), memory.empty() ? "" : ", ", memory));
  note.stack = stack_of(launch.origin.stack);
  finding.notes.push_back(std::move(note));
}

void DebugMode::add_access(Finding& finding, const Stamp& who, const Region* region,
                           std::optional<std::size_t> offset) {
  std::string memory;
  if (offset) {
    memory = region != nullptr ? describe_offset(*region, *offset)
                               : fmt::format("byte {} of shared memory", *offset);
  }
  add_thread(finding, {who.task, who.block, who.thread, who.site}, memory);
}

DebugMode& debug_mode() {
  static auto& only = *new DebugMode;
  return only;
}

std::string describe_offset(const Region& region, std::size_t offset) {
  return fmt::format("byte {} of {} of {} bytes at {:#x}", static_cast<std::ptrdiff_t>(offset),
                     region.describe(), region.size, region.device_address);
}

}  // namespace hostside::sim
