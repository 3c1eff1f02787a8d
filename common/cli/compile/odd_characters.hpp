#pragma once

#include <string_view>

#include "common/sim/finding.hpp"

namespace hostside::cli {

/// If a character that is invisible, or looks like another, may have caused this compile error,
/// makes it the first cause. Such characters come from code that was copied from a page.
Finding blame_odd_character(Finding error, std::string_view source);

}  // namespace hostside::cli
