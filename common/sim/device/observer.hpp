#pragma once

/// @file
/// How checkers watch the device. They can report, but cannot change what a program sees.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "common/sim/device/allocation.hpp"
#include "common/sim/device/task.hpp"
#include "common/sim/exec/environment.hpp"
#include "common/sim/inspect.hpp"
#include "common/sim/trace_costs.hpp"

namespace hostside::sim {

/// The lanes of one warp's access that lie within one allocation.
struct GlobalAccess {
  const exec::Access& access;
  Allocation& allocation;
  exec::LaneMask lanes = 0;
  exec::LaneMask unchanged = 0;  ///< Lanes that store the value that is already there.
};

/// An access that hit no live memory. It did nothing, or read poison.
struct StrayAccess {
  std::uintptr_t address = 0;
  std::size_t size = 0;
  bool writes = false;
  const Region* beside = nullptr;  ///< The live memory that it overran.
  const FreedRegion* freed = nullptr;
};

/// Watches one block, on the device thread.
class BlockObserver {
 public:
  virtual ~BlockObserver() = default;
  /// A write is told before it happens and a read after, so that whoever has seen a flag's new
  /// value has also been told of its writing. An atomic update is told both ways.
  virtual void before_write(const GlobalAccess&) {}
  virtual void after_read(const GlobalAccess&) {}
  virtual void on_stray_access(const StrayAccess&, exec::SiteId, unsigned /*thread*/) {}
  virtual void on_shared_access(const exec::Access&) {}
  /// See exec::Environment.
  [[nodiscard]] virtual bool counts_shared_reads() const { return false; }
  virtual void on_fence(unsigned /*warp*/, exec::LaneMask, exec::Scope) {}
  virtual void on_barrier() {}
  virtual void on_named_arrival(unsigned /*barrier*/, unsigned /*warp*/) {}
  virtual void on_named_barrier(unsigned /*barrier*/, std::uint32_t /*warps*/) {}
  virtual void on_sleep(exec::LaneMask) {}
  virtual void on_warp_barrier(unsigned /*warp*/, exec::LaneMask) {}
  virtual void on_hazard(const exec::Hazard&) {}
  virtual void on_fault(const exec::Fault&) {}
  /// How many it has run. This comes just before on_end().
  virtual void on_instructions(std::uint64_t /*of_all_warps*/, std::uint64_t /*of_longest_warp*/) {}
  /// All its threads have ended.
  virtual void on_end() {}
};

/// All the observers of one block.
class BlockObservers {
 public:
  void add(std::unique_ptr<BlockObserver> observer) {
    if (!observer) return;
    count_shared_reads_ |= observer->counts_shared_reads();
    observers_.push_back(std::move(observer));
  }

  [[nodiscard]] bool count_shared_reads() const { return count_shared_reads_; }

  template <auto Event, typename... Arguments>
  void tell(const Arguments&... arguments) const {
    for (const auto& observer : observers_) (observer.get()->*Event)(arguments...);
  }

 private:
  std::vector<std::unique_ptr<BlockObserver>> observers_;
  bool count_shared_reads_ = false;
};

/// An access by work that is not a kernel.
struct Transfer {
  Allocation& allocation;
  std::size_t offset = 0;
  std::size_t size = 0;
  bool writes = false;
};

class Observer {
 public:
  virtual ~Observer() = default;

  /// @name With the machine's lock held.
  /// @{
  virtual void on_queued(Task&) {}
  virtual void on_started(Task&) {}
  virtual void on_finished(Task&) {}
  /// The host has learned that this task has finished.
  virtual void on_awaited(Task&) {}
  /// A call has waited for these tasks. `on_awaited` follows for each.
  virtual void on_wait(const std::vector<TaskPtr>&, WaitCause) {}
  /// The same for every wait, also one that the program may not rely on.
  virtual void on_blocked(const std::vector<TaskPtr>&, WaitCause) {}
  virtual void on_expense(Expense, std::size_t /*amount*/) {}
  /// The calling thread is about to wait for the event, or to make a stream wait for it.
  virtual void on_event_wait(CUevent) {}
  /// Work is pending, and none of it can go on unless the host acts. `since_last` is true if
  /// nothing at all has happened on the device since the previous call.
  virtual void on_stall(bool /*since_last*/) {}
  /// @}

  /// @name On the device thread, with no lock.
  /// @{
  virtual std::unique_ptr<BlockObserver> watch_block(Task&, std::uint64_t /*block*/,
                                                     std::size_t /*shared_extent*/) {
    return nullptr;
  }
  virtual void on_transfer(Task&, const Transfer&) {}
  virtual void on_stray_transfer(Task&, const StrayAccess&) {}
  /// @}
};

using Observers = std::vector<Observer*>;

}  // namespace hostside::sim
