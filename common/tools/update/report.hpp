#pragma once

#include "common/tools/update/plan.hpp"

namespace hostside::cli {

/// Names each file that was not simply replaced. What needs the student's attention comes last.
std::string update_report(const Plan& plan);

}  // namespace hostside::cli
