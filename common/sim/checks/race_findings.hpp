#pragma once

/// @file
/// The words for what the race checker finds.

#include <cstddef>

#include "common/sim/checks/order.hpp"
#include "common/sim/device/allocation.hpp"
#include "common/sim/inspect.hpp"

namespace hostside::sim {

struct RacingAccess {
  Stamp stamp;
  bool writes = false;
  bool lacks_only_a_fence = false;  ///< It has seen a flag that was raised after the other access.
  ReaderLacks lacks = ReaderLacks::fence;

  [[nodiscard]] const char* verb() const { return writes ? "writes" : "reads"; }
};

/// Such as "copy" or "kernel `scale`".
std::string name_of(const TaskRecord& task);
/// At that site of a kernel, or at the call that queued any other task.
Note note_of_access(const TaskRecord& task, exec::SiteId site, std::string text);
Note note_of_launch(const TaskRecord& task);

/// The same pair gives the same finding, whichever ran first. `region` is null for shared memory.
Finding describe_race(const Order& order, RacingAccess one, RacingAccess other,
                      const Region* region, std::size_t offset);

Finding describe_unwritten_download(const Origin& copy, const Region& source,
                                    const History& history, std::size_t unwritten,
                                    std::size_t size);

Finding describe_uninitialised_read(const Order& order, const Stamp& read, const Region& region,
                                    const History& history, std::size_t offset);

Finding describe_unwritten_shared_read(const TaskRecord& task, std::uint32_t block,
                                       const exec::Hazard& read);

}  // namespace hostside::sim
