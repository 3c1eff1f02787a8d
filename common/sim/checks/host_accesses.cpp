// Where the hooks of common/sim/host_watch arrive.

#include "common/sim/checks/host_accesses.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <span>
#include <utility>

#include "common/sim/checks/checkers.hpp"
#include "common/sim/checks/thread_watcher.hpp"
#include "common/sim/device/findings.hpp"
#include "common/sim/device/host_turns.hpp"
#include "common/sim/host_watch/host_access.hpp"

namespace hostside::sim {
namespace {

void report_free_of_registered(const Allocation& allocation, StackId stack) {
  report({.rule = Rule::freed_while_registered,
          .notes = {{"freed memory that is still registered", stack_of(stack)},
                    here(allocation.origin.note("it was registered"))},
          .why = "The driver keeps those pages pinned, and a copy or a kernel may still use them. "
                 "Unregister first."});
}

void report_free_by_the_heap(const Allocation& allocation, StackId stack) {
  report({.rule = Rule::invalid_free,
          .notes = {{fmt::format("free or delete was given {}, which needs {}",
                                 allocation.describe(), calls_that_free(allocation.kind)),
                     stack_of(stack)},
                    here(allocation.origin.note("the buffer was allocated"))},
          .why = "This memory is not from the C++ heap, so the call crashes or corrupts the heap. "
                 "A smart pointer to CUDA's memory needs a deleter of its own."});
}

void report_host_overrun(const Allocation& allocation, StackId stack) {
  report({.rule = Rule::out_of_bounds,
          .notes = {{"host code went past the end of " + allocation.describe(), stack_of(stack)},
                    here(allocation.origin.note("the buffer was allocated"))},
          .why = "A small overrun does not crash. It accesses padding, or the next buffer."});
}

void on_host_access(const void* pointer, std::size_t size, HostAccess access,
                    std::span<const std::uintptr_t> frames) {
  if (!this_thread().runs_program_code()) return;
  const SimulatorsOwnWork own_work;
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (access == HostAccess::will_swap) {
    if (machine().memory.may_be_host_visible(address)) checkers().races.on_host_swap(address);
    return;
  }
  if (HostThreads::may_race() && access != HostAccess::free) {
    check_against_other_threads(address, size, access, intern_stack(frames));
  }
  if (access == HostAccess::read && UnpromisedWaits::is_downloaded(address)) {
    checkers().races.on_read_of_download(intern_stack(frames));
  }
  if (machine().state != Machine::State::running || !machine().memory.may_be_host_visible(address))
    return;
  const auto allocation = machine().memory.find_near(address);
  if (!allocation || !allocation->is_host_visible()) return;
  const StackId stack = intern_stack(frames);

  if (access == HostAccess::free) {
    if (allocation->kind == MemoryKind::registered) {
      report_free_of_registered(*allocation, stack);
    } else {
      report_free_by_the_heap(*allocation, stack);
    }
    return;
  }
  // Past a registered range is the program's own memory; past any other there is none.
  if (!allocation->holds(address, size) && allocation->kind != MemoryKind::registered) {
    report_host_overrun(*allocation, stack);
  }
  if (!allocation->holds(address, 1)) return;
  if (const auto hook = pinned_load_hook.load(); hook && access == HostAccess::read) hook();
  debug_mode().before_host_access();
  const std::size_t offset = allocation->offset_of(address);
  checkers().races.on_host_access(*allocation, offset, std::min(size, allocation->size - offset),
                                  access, stack);
  if (is_for_flag(access) && tracer().is_on()) {
    cost_tracer().on_host_flag(allocation->device_address + offset, is_write(access), stack);
  }

  // A thread that reads the same word again is spinning, and must not keep the device from running.
  thread_local std::uintptr_t last_polled = 0;
  if (is_for_flag(access) && !is_write(access) && std::exchange(last_polled, address) == address) {
    machine().engine.hurry();
    sched_yield();
    if (!is_atomic(access)) host_turns().take_turn();
  }
}

}  // namespace
}  // namespace hostside::sim

void hostside_host_is_watched() { hostside::sim::checkers().races.watch_host(); }

void hostside_on_function(int step) { hostside::sim::Tracer::on_function(step); }

bool hostside_wants_host_access(const void* address, std::size_t size) {
  using namespace hostside::sim;
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  return size > 0 && (HostThreads::may_race() || machine().memory.may_be_host_visible(at) ||
                      UnpromisedWaits::is_downloaded(at));
}

void hostside_on_host_access(const void* pointer, std::size_t size,
                             hostside::sim::HostAccess access, const std::uintptr_t* frames,
                             std::size_t depth) {
  hostside::sim::on_host_access(pointer, size, access, {frames, depth});
}
