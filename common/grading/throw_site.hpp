#pragma once

#include "common/sim/finding.hpp"

namespace hostside::grading {

/// The stack of this thread's latest throw that came from, or through, the answer.
const CallStack& last_throw_in_answer();

}  // namespace hostside::grading
