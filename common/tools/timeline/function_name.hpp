#pragma once

#include <cstdint>
#include <string>

#include "common/support/files.hpp"

namespace hostside::cli {

/// The function that holds this address of a module, without its parameters: "Accumulator::add".
std::string function_name(const fs::path& module, std::uint64_t address);

}  // namespace hostside::cli
