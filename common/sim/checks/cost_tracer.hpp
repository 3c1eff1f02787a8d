#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "common/sim/checks/kernel_meter.hpp"

namespace hostside::sim {

/// Adds to the trace what an estimate of time needs. It is attached only if there is a trace.
///
/// Host code and a running kernel can talk through flags in memory that both see. The host's write
/// to one is a signal, and a kernel's write is a reply. Both are numbered from 1.
class CostTracer final : public Observer {
 public:
  void on_queued(Task& task) override;
  void on_finished(Task& task) override;
  void on_blocked(const std::vector<TaskPtr>& tasks, WaitCause cause) override;
  void on_wait(const std::vector<TaskPtr>& tasks, WaitCause cause) override;
  void on_expense(Expense expense, std::size_t amount) override;
  std::unique_ptr<BlockObserver> watch_block(Task& task, std::uint64_t block,
                                             std::size_t shared_extent) override;
  void on_transfer(Task& task, const Transfer& transfer) override;

  /// For a new call or flag access: what this thread knows of how far each thread has come.
  static std::string begin_host_step();
  void on_host_flag(std::uintptr_t device_address, bool writes, StackId stack);

  /// Gives the newest signal that the lanes may have read, or 0.
  std::uint64_t on_poll(const GlobalAccess& read, std::uint32_t task);
  void on_reply(const GlobalAccess& write, std::uint32_t task, std::uint64_t block,
                std::uint64_t signal, const Delays& since_last_reply);

 private:
  std::string number_of_site(const std::shared_ptr<const exec::Program>& program,
                             exec::SiteId site);
  std::uint64_t follow_signal(std::uintptr_t device_address, std::uint32_t task);

  std::mutex mutex_;
  std::map<std::uint32_t, KernelTally> kernels_;
  std::map<std::pair<std::shared_ptr<const exec::Program>, exec::SiteId>, std::size_t> sites_;
  std::map<std::uintptr_t, std::uint64_t> signal_at_;
  std::map<std::uintptr_t, std::uint64_t> unseen_reply_at_;
  std::map<std::uint64_t, std::uint64_t> signal_of_task_;
  std::uint64_t signals_ = 0;
  std::uint64_t replies_ = 0;
};

CostTracer& cost_tracer();

}  // namespace hostside::sim
