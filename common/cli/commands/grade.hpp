#pragma once

#include "common/cli/commands/options.hpp"
#include "common/cli/output/mark.hpp"

/// The parts of `grade`. With a teacher's option, common/tools carries it out with these.
namespace hostside::cli {

struct GradeRequest {
  std::string what;
  Exercises exercises;  ///< those that `what` names; parsing leaves it empty
  GradeOptions grading;
  AnswerSource source;
  bool json = false;
  bool gdb = false;

  /// @name A teacher's options
  /// @{
  std::string junit;
  std::string gradescope;
  bool confined = false;
  Confinement confinement;
  std::uint64_t time_limit = 0;  ///< seconds for all of the exercises; 0 is no limit
  /// @}
};

GradeRequest parse_grade_request(Arguments& arguments);

/// Prints each verdict as it comes, and records the student's own. `submitted` has the answers that
/// --from asks for, one for each exercise.
Marks grade_here(const Recipe& recipe, const GradeRequest& request,
                 const std::vector<Answer>& submitted = {});

/// Prints the JSON or the totals, and returns the exit status.
int conclude_grading(const GradeRequest& request, const Marks& marks);

}  // namespace hostside::cli
