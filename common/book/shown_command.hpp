#pragma once

#include <string>
#include <string_view>

#include "common/course/recipe.hpp"

namespace hostside::book {

/// The words of a ./course command, as a shell reads them. Empty if the line is anything else, or
/// needs more from a shell than quotes and a comment.
Strings course_words(std::string_view line);

/// Such as "grade". Empty for ./course alone.
std::string command_name(const Strings& words);

struct Printed {
  std::string out;
  std::string errors;
  int status = 0;
  bool timed_out = false;
  bool ran_a_starter = false;  ///< The command names an exercise that a student has yet to fix.
};

/// Runs the commands of one page, with no GPU and no terminal. They share a new state folder, so
/// the student's progress plays no part. docs/book.md says how each kind of command is run.
class CommandRunner {
 public:
  explicit CommandRunner(const Recipe& recipe) : recipe_(recipe), scratch_(recipe.scratch_dir()) {}

  Printed run(Strings words) const;

 private:
  const Recipe& recipe_;
  ScratchFolder scratch_;
};

}  // namespace hostside::book
