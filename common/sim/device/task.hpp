#pragma once

#include <cuda.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "common/sim/clocks.hpp"
#include "common/sim/device/allocation.hpp"
#include "common/sim/device/origin.hpp"
#include "common/sim/device/work.hpp"

namespace hostside::sim {

/// A sequence of tasks, each of which follows the one before: a stream, or one node of a graph.
struct Timeline {
  Timeline();
  std::uint32_t id;
  std::uint32_t length = 0;
};

struct Task;
using TaskPtr = std::shared_ptr<Task>;

/// One piece of work, queued once. The machine's lock guards all that can change.
struct Task {
  std::uint32_t id = 0;
  Work work;
  Origin origin;
  Context* context = nullptr;
  CUstream stream = nullptr;
  bool from_graph = false;
  std::uint32_t timeline = 0;
  std::uint32_t position = 0;

  std::vector<TaskPtr> after;  ///< What it must follow. Emptied once it has started.
  std::vector<TaskPtr> followers;
  std::size_t unfinished_before = 0;

  Time due;             ///< Until then it does not start, unless it is wanted.
  bool wanted = false;  ///< The host is waiting for it, or has asked after it.
  bool finished = false;
  bool awaited = false;  ///< All later work follows it, on any thread. Order decides this.
  Time finished_at;
  Time informed;  ///< It follows all work of other processes that a host knew to be done by then.

  std::unique_ptr<Attachment> order;
  PoolSnapshot pools = declared_pools().snapshot();  ///< When it was queued.
};

}  // namespace hostside::sim
