#pragma once

#include <map>

#include "common/tools/submission/submitted_files.hpp"

namespace hostside::cli {

/// From a path in the course, to the text of the student's file that belongs there.
using OwnHeaders = std::map<fs::path, std::string>;

/// What an answer includes, directly or through other headers.
struct Includes {
  OwnHeaders headers;
  std::vector<const SubmittedFile*> files;  ///< where those came from
  Strings possible_causes;                  ///< sentences that may explain a failure
  bool has_solution = false;                ///< one of them is a solution or a known answer
};

/// Follows the #include lines of `answer`. A header that the course has is never the student's own.
Includes find_includes(const Recipe& recipe, const Exercises& course, const Exercise& exercise,
                       const SubmittedFile& answer, const SubmittedFiles& files);

/// Fills the folder that Answer::own_headers names.
void write_own_headers(const OwnHeaders& headers, const Exercise& exercise, const fs::path& folder);

/// Whether a path in the course is in a folder tests/lessons/LESSON/EXERCISE/answers.
bool is_known_answer_path(const fs::path& path);

}  // namespace hostside::cli
