#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "common/sim/device/observer.hpp"
#include "common/sim/trace_costs.hpp"

namespace hostside::sim {

/// The accesses of one kind that one source line made to global memory.
struct Requests {
  std::uint64_t count = 0;
  std::uint64_t sectors = 0;
  std::uint64_t fewest_sectors = 0;  ///< Had the bytes of each request been side by side.
};

/// What the blocks of one kernel have done so far. It is the device thread's.
struct KernelTally {
  Demands demands;
  Delays of_all_blocks;
  Delays of_longest_block;
  std::map<std::pair<exec::SiteId, exec::AccessKind>, Requests> requests;
  /// The first and last sector that was used, by allocation.
  std::map<std::uintptr_t, std::pair<std::uint64_t, std::uint64_t>> extents;
  std::unordered_map<std::uint64_t, std::uint64_t> atomics_by_line;

  /// `demands`, with those that only the whole kernel shows.
  [[nodiscard]] Demands final_demands() const;
};

/// Counts what one block does. It exists only while a trace is written.
class KernelMeter final : public BlockObserver {
 public:
  KernelMeter(const Task& task, std::uint64_t block, KernelTally& tally);

  void before_write(const GlobalAccess& access) override;
  void after_read(const GlobalAccess& access) override;
  [[nodiscard]] bool counts_shared_reads() const override { return true; }
  void on_shared_access(const exec::Access& access) override;
  void on_fence(unsigned warp, exec::LaneMask lanes, exec::Scope scope) override;
  void on_barrier() override;
  void on_instructions(std::uint64_t of_all_warps, std::uint64_t of_longest_warp) override;

 private:
  struct WarpDelays {
    Delays since_barrier;
    Delay last_load = Delay::count;
    std::uint64_t polled_address = 0;
  };

  void count_request(const GlobalAccess& global);
  void count_atomics(const GlobalAccess& global);
  void wait_for_load(const exec::Access& access, Delay delay);
  /// The block goes on only when its slowest warp does.
  void gather_warps();

  std::uint32_t task_;
  std::uint64_t block_;
  KernelTally& tally_;
  std::vector<WarpDelays> warps_;
  Delays delays_;
  Delays delays_at_last_reply_;
  std::uint64_t newest_signal_ = 0;
  std::vector<std::uint32_t> cached_sectors_;  ///< Stands in for the multiprocessor's cache.
};

}  // namespace hostside::sim
