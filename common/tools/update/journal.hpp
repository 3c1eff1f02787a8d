#pragma once

#include "common/course/recipe.hpp"
#include "common/tools/update/course_copy.hpp"
#include "common/tools/update/plan.hpp"

/// An update is first written down whole in .course/update/, and only then carried out, by
/// finish.sh. Before that folder appears, nothing has changed. Once it has, ./course finishes the
/// work before it builds anything, however often that is interrupted.
namespace hostside::cli {

struct BranchMove {
  std::string from;
  std::string to;
};

/// Also copies each file that the plan replaces or removes into .course/backups/update-N/.
void write_journal(const Recipe& recipe, const CourseCopy& copy, const Plan& plan,
                   const std::optional<BranchMove>& move, const fs::path& release_record);

/// Ends by printing the journal's report. Does nothing if there is no journal.
void carry_out_journal(const CourseCopy& copy);

}  // namespace hostside::cli
