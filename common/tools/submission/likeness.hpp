#pragma once

#include <string>

#include "common/course/starter.hpp"

/// Comparing what was handed in with the course's own texts. This never decides a pass.
namespace hostside::cli {

/// Spacing and // comments do not count, since each release words its comments differently.
bool has_same_code(const std::string& one, const std::string& other);

/// Whether it has the conditionals that mark a file from solutions/.
bool has_starter_branches(const std::string& text);

/// True only if the student is unlikely to have written the same text alone.
bool copies_solution(const std::string& text, const Versions& versions);

}  // namespace hostside::cli
