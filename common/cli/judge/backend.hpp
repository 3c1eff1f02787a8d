#pragma once

#include <string_view>

#include "common/course/recipe.hpp"
#include "common/support/child.hpp"

namespace hostside::cli {

/// `automatic` is the simulator, and then the GPU to confirm a pass.
enum class Backend { automatic, sim, gpu };

/// "gpu", or "sim" for the other two: it is the simulator that grades them.
std::string_view name_of(Backend backend);

/// What makes a CUDA program run there.
Environment backend_environment(const Recipe& recipe, Backend backend);

/// Asks once, in a child process, since a driver in trouble can hang or crash its caller.
bool has_gpu(const Recipe& recipe);
void require_gpu(const Recipe& recipe);

/// Answers are not compiled for a card below compute capability 7.5: see DeviceCode.cmake.
bool can_grade_on_gpu(const Recipe& recipe);
void require_gpu_for_grading(const Recipe& recipe);

/// That child: this program with this one argument. It exits 0 if the driver has a device, and 3 if
/// one of the devices is too old for grading.
inline constexpr std::string_view probe_gpu_argument = "--probe-gpu";
int probe_gpu();

}  // namespace hostside::cli
