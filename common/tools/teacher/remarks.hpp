#pragma once

#include "common/cli/output/mark.hpp"
#include "common/tools/submission/submission.hpp"

/// What a mark alone does not say. `marks` has one mark for each of the submission's answers.
namespace hostside::cli {

/// A line for each reason why a mark may be too low or too high.
Strings remarks_for_teacher(const Submission& submission, const Marks& marks);

/// Tells the student, in each verdict that is not a pass, which files were not used.
void add_remarks_for_student(const Submission& submission, Marks& marks);

/// Prints them on stderr, if there are any.
void tell_remarks(const Strings& remarks);

}  // namespace hostside::cli
