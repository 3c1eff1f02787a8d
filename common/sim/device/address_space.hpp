#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "common/sim/device/allocation.hpp"
#include "common/sim/device/virtual_memory.hpp"

namespace hostside::sim {

/// Every allocation of every context, by address. It has a lock of its own, so that a running
/// kernel never waits for an API call.
class AddressSpace {
 public:
  std::shared_ptr<Allocation> allocate(Region region);
  void free(const Allocation& allocation, const Origin& by, std::uint32_t last_operation);
  /// From the call that frees it, memory no longer counts as used. A graph can take that back.
  void set_free_queued(Allocation& allocation, std::optional<Origin> by);
  [[nodiscard]] std::size_t bytes_in_use(CUdevice device) const;
  [[nodiscard]] std::size_t bytes_in_use(CUmemoryPool pool) const;

  /// The allocation or the mapping that holds this address.
  [[nodiscard]] std::shared_ptr<Allocation> find(std::uintptr_t address) const;
  /// The same, or the one whose margin holds it.
  [[nodiscard]] std::shared_ptr<Allocation> find_near(std::uintptr_t address) const;
  /// One that has some of these host addresses.
  [[nodiscard]] std::shared_ptr<Allocation> find_on_host(std::uintptr_t address,
                                                         std::size_t size) const;
  [[nodiscard]] std::optional<FreedRegion> find_freed(std::uintptr_t address) const;
  /// Without the mappings, which belong to no context.
  [[nodiscard]] std::vector<std::shared_ptr<Allocation>> all() const;

  /// A quick test, with no lock, that is never false for memory which host and device share.
  [[nodiscard]] bool may_be_host_visible(std::uintptr_t address) const {
    return host_pages_[address / page_bytes % host_pages_.size()].load(std::memory_order_relaxed) >
           0;
  }

  /// Gives up if the lock is taken, so that a signal handler can ask.
  [[nodiscard]] AddressKind classify(std::uintptr_t address) const;

  VirtualMemory virtual_memory;

 private:
  static constexpr std::size_t page_bytes = 4096;

  [[nodiscard]] std::shared_ptr<Allocation> lookup(std::uintptr_t address) const;
  [[nodiscard]] const FreedRegion* lookup_freed(std::uintptr_t address) const;
  void count_host_pages(const Region& region, int step);
  void count_as_used(Allocation& allocation, bool used);

  mutable std::mutex mutex_;
  std::map<std::uintptr_t, std::shared_ptr<Allocation>> by_device_range_;
  std::map<std::uintptr_t, std::shared_ptr<Allocation>> by_host_address_;
  std::map<CUdevice, std::size_t> used_of_device_;
  std::map<const void*, std::size_t> used_of_pool_;
  std::deque<FreedRegion> freed_;
  std::map<std::uintptr_t, const FreedRegion*> freed_by_end_;
  std::size_t freed_bytes_ = 0;
  std::array<std::atomic<int>, std::size_t{1} << 15> host_pages_{};
};

}  // namespace hostside::sim
