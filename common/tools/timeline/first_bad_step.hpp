#pragma once

#include "common/tools/timeline/trace.hpp"

namespace hostside::cli {

/// The simulator remembers only the latest use of each byte. So when queued work runs late, a race
/// names the last step that conflicts with that work. This gives the first such step.
std::size_t first_bad_step(const Trace& trace, const Trace::Discovery& race);

}  // namespace hostside::cli
