#pragma once

#include <string>
#include <vector>

#include "common/cli/output/mark.hpp"

namespace hostside::cli {

struct GradebookRow {
  std::string submission;  ///< the student's name: any bytes
  Marks marks;
};

/// One line of valid UTF-8. Other bytes are written as \xNN, so that no two names become one.
std::string legible_name(std::string_view name);

std::string gradebook_csv(const Exercises& exercises, const std::vector<GradebookRow>& rows);

}  // namespace hostside::cli
