#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "common/sim/checks/call_races.hpp"
#include "common/sim/checks/flag_log.hpp"
#include "common/sim/checks/host_guesses.hpp"
#include "common/sim/checks/order.hpp"
#include "common/sim/checks/postponed_read.hpp"
#include "common/sim/checks/race_findings.hpp"
#include "common/sim/checks/unpromised_waits.hpp"
#include "common/sim/device/host_thread.hpp"
#include "common/sim/device/observer.hpp"
#include "common/sim/device/seen_before.hpp"
#include "common/sim/host_watch/host_access.hpp"

namespace hostside::sim {

/// Reports two accesses to the same bytes, at least one a write, with no order between them,
/// whichever ran first; and a kernel's reads of memory that nothing has written.
class RaceChecker final : public Observer {
 public:
  void on_queued(Task& task) override;
  void on_started(Task& task) override;
  void on_finished(Task& task) override;
  void on_awaited(Task& task) override;
  void on_wait(const std::vector<TaskPtr>& tasks, WaitCause cause) override;
  void on_event_wait(CUevent event) override;
  std::unique_ptr<BlockObserver> watch_block(Task& task, std::uint64_t block,
                                             std::size_t shared_extent) override;
  void on_transfer(Task& task, const Transfer& transfer) override;

  void warn_of_unwritten_downloads() { warns_of_unwritten_downloads_ = true; }
  void watch_host();
  void on_host_access(Allocation& allocation, std::size_t offset, std::size_t size,
                      HostAccess access, StackId stack);
  void on_host_swap(std::uintptr_t address);
  /// Reports the races that were held back, in case the host was only guessing.
  void close_host_reads();
  void on_read_of_download(StackId stack);
  /// Runs `action(order)` under the checker's lock.
  template <typename Action>
  auto with_order(Action action) {
    const SimulatorsOwnWork own_work;
    const std::scoped_lock lock(mutex_);
    return action(order_);
  }

  /// For graders. Only tasks that were queued after keep_queue_order() can be compared.
  void keep_queue_order();
  bool could_overlap(std::uint32_t first, std::uint32_t second);
  bool host_has_awaited(std::uint32_t task);

 private:
  friend class BlockRaces;

  /// Called for each unordered pair. Reports it, unless it is a flag's, or its lines are known.
  void on_conflict(const RacingAccess& now, const RacingAccess& earlier, const Region* region,
                   std::size_t offset, std::size_t size = 1);
  void close_host_read(std::uint32_t thread);
  void on_uninitialised_read(const Stamp& read, const Region& region, const History& history,
                             std::size_t offset);
  void on_unwritten_shared_read(std::uint32_t task, std::uint32_t block, const exec::Hazard& read);
  /// Nothing, if the race is one that has been explained, or that is not the student's.
  std::optional<Finding> diagnose(const RacingAccess& now, const RacingAccess& earlier,
                                  const Region* region, std::size_t offset);
  bool is_new(const Stamp& one, const Stamp& other);

  bool warns_of_unwritten_downloads_ = false;
  std::mutex mutex_;
  Order order_;
  FlagLog flag_log_;
  /// Room that blocks borrow between two barriers. It is the device thread's, and needs no lock.
  std::vector<PostponedRead> spare_postponed_reads_;
  CallRaces call_races_;
  HostGuesses host_guesses_;
  UnpromisedWaits unpromised_waits_;
  SeenBefore reported_;
  SeenBefore unfenced_sites_;
  SeenBefore kernels_reading_unwritten_;
};

}  // namespace hostside::sim
