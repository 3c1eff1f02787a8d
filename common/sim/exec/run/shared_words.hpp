#pragma once

#include "common/sim/exec/run/warp.hpp"

namespace hostside::exec {

/// Gives a load a faster handler, if it reads one plain word of shared memory. That is the
/// commonest instruction of a tiled kernel.
void speed_up_shared_load(Instruction& load, ptx::Type element);

}  // namespace hostside::exec
