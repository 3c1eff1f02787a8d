#pragma once

#include <vector>

#include "common/cli/commands/options.hpp"
#include "common/tools/submission/own_headers.hpp"

namespace hostside::cli {

/// What a student handed in for one exercise.
struct HandedIn {
  Answer answer;  ///< its `own_headers` is not set yet
  OwnHeaders headers;
  Strings possible_causes;  ///< sentences that matter only if it fails
  bool uses_solution = false;
};

/// One student's answers, read into memory.
struct Submission {
  std::vector<HandedIn> answers;  ///< one for each exercise of the assignment
  Strings remarks;  ///< a sentence for each file that may be an answer and is not graded
};

/// `entries` are the student's files and folders inside `folder`. By default, all of it is theirs.
Submission read_submission(const Recipe& recipe, const Exercises& assignment,
                           const fs::path& folder, const Strings& entries = {""});

/// For grading in this process. It puts the student's own headers in the cache.
Answer with_own_headers(const Recipe& recipe, const HandedIn& handed_in);

/// The answer that a command's --from or --solutions asks for, or else the student's own.
Answer answer_from(const Recipe& recipe, const AnswerSource& source, const Exercise& exercise);

}  // namespace hostside::cli
