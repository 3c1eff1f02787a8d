#pragma once

#include <cstdint>
#include <vector>

#include "common/sim/device/activity.hpp"
#include "common/sim/device/global_memory.hpp"
#include "common/sim/exec/block.hpp"
#include "common/sim/exec/environment.hpp"

namespace hostside::sim {

/// A block on a multiprocessor: joins the interpreter to the device's memory and its observers.
class ResidentBlock final : exec::Environment {
 public:
  ResidentBlock(Task& task, const exec::Launch& launch, std::uint64_t index, Hardware& hardware);

  /// @throws exec::Fault
  exec::Turn run_turn();

  /// True once the block has come back to a state that it was in since the last
  /// restart_stuck_check().
  bool is_stuck();
  void restart_stuck_check() { turns_watched_ = 0, stuck_ = false; }

  [[nodiscard]] std::vector<exec::Position> positions() const { return block_.positions(); }
  [[nodiscard]] bool polls_host_memory() const { return memory_.polls_host_memory(); }

 private:
  void load(const exec::Access& access, std::byte* data) override;
  void store(const exec::Access& access, const std::byte* data) override;
  void update(const exec::Access& access, const NextValue& next, std::byte* data) override;
  void on_shared_access(const exec::Access& access) override;
  [[nodiscard]] bool counts_shared_reads() const override {
    return observers_.count_shared_reads();
  }
  void on_fence(unsigned warp, exec::LaneMask lanes, exec::Scope scope) override;
  void on_barrier() override;
  void on_named_arrival(unsigned barrier, unsigned warp) override;
  void on_named_barrier(unsigned barrier, std::uint32_t warps) override;
  void on_warp_barrier(unsigned warp, exec::LaneMask lanes) override;
  void on_sleep(exec::LaneMask lanes) override;
  void on_hazard(const exec::Hazard& hazard) override;
  std::uint64_t heap_allocate(std::uint64_t size) override;
  bool heap_free(std::uint64_t address) override;
  void print(std::string_view text) override;
  std::uint64_t nanoseconds() override;

  const Task& task_;
  Hardware& hardware_;
  BlockObservers observers_;
  GlobalMemory memory_;
  exec::Block block_;

  std::uint64_t turns_watched_ = 0;
  std::uint64_t fingerprint_ = 0;
  bool stuck_ = false;
};

}  // namespace hostside::sim
