#pragma once

/// @file
/// What Linux tells of the processes with which this one shares memory.

#include <sys/types.h>

#include <functional>
#include "common/sim/clocks.hpp"

namespace hostside::sim {

bool has_ended(pid_t process);

/// Whether one of its threads has a processor, or waits for one.
bool is_busy(pid_t process);

/// Sleeps while `others_are_busy`, so that another process can act on what this one has told it.
/// Then the speed of the two has no say in a finding. Processes that spin are never at rest, so
/// this gives up after `limit`, and does nothing once it has lost a second in that way.
void let_others_go_first(const std::function<bool()>& others_are_busy,
                         std::chrono::milliseconds limit = std::chrono::milliseconds(200));

}  // namespace hostside::sim
