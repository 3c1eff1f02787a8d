#pragma once

#include <functional>
#include <vector>

#include "common/tools/teacher/quota.hpp"

namespace hostside::cli {

/// Does job number `index`. Returns false if it was stopped at the deadline.
using TimedJob = std::function<bool(std::size_t index, Deadline deadline)>;

/// Runs `count` jobs, `threads` at once, and none after `end`. Each first gets an equal share of
/// the time that is left, so that jobs that hang cannot use the time of the others. The jobs that
/// were stopped then run again, until `end`.
void share_time(std::size_t count, unsigned threads, Deadline end, const TimedJob& job);

}  // namespace hostside::cli
