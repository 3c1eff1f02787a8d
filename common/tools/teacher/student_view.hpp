#pragma once

#include "common/course/recipe.hpp"

namespace hostside::cli {

/// Writes to `folder` the part of the course that grading an answer needs: the lists of exercises,
/// the pages that a verdict points to, the given headers and the adapters. It holds no right
/// answer.
void write_student_view(const Recipe& recipe, const fs::path& folder);

}  // namespace hostside::cli
