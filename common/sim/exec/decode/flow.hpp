#pragma once

#include <cstdint>

#include "common/sim/exec/code.hpp"

namespace hostside::exec {

/// Sets `is_join`, `closes_loop` and `rank` in the function that runs from `start` to the end.
///
/// Diverged lanes come together again because the one with the lowest rank always runs. For that,
/// an instruction ranks after all that lead to it, and a loop's exits rank after its whole body.
/// The two ranks differ in which arm of a branch comes first.
///
/// It also sets `may_write_shared` in each barrier that stops the block.
void analyse_flow(Code& code, std::uint32_t start);

}  // namespace hostside::exec
