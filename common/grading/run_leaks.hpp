#pragma once

#include <vector>

#include "common/sim/inspect.hpp"

namespace hostside::grading {

/// What a program has not released when it ends. The simulator's call log must cover the calls that
/// were made after the driver shut down.
std::vector<sim::Resource> leaked_resources(sim::Inspector& inspector);

/// Warns of those.
void report_leaks(sim::Inspector& inspector);

}  // namespace hostside::grading
