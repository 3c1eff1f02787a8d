#pragma once

#include "common/tools/timeline/lanes.hpp"

namespace hostside::cli {

struct LanePoint {
  std::size_t lane = 0;
  std::size_t row = 0;  ///< the number of rows, for what never ends
};

/// An arrow or a bar, between two places in the drawing.
struct Link {
  enum class Kind {
    pending,  ///< down a stream, until the host has synchronised with it
    blocked,  ///< down a host thread
    in_call,  ///< the same, for a call that does not wait but that other threads overtook
    queues,
    event,
    implied,  ///< by the default-stream rules, or by a graph's edge
    awaited,
    race,
    range,  ///< down a host thread, for NVTX
  };

  Kind kind = Kind::queues;
  LanePoint from;
  LanePoint to;
  bool ends_above = false;  ///< it ends at a hidden step, which comes before the row of `to`
};

/// The row that holds a step. For a hidden step of the grader's, it is the next row.
std::size_t row_of_step(const std::vector<Row>& rows, std::size_t step);

std::vector<Link> find_links(const AnnotatedTrace& run, const std::vector<Row>& rows,
                             const Lanes& lanes);

}  // namespace hostside::cli
