#pragma once

#include "common/cli/judge/grader.hpp"
#include "common/course/progress.hpp"
#include "common/support/arguments.hpp"
#include "common/support/parallel.hpp"

/// Options and words that several commands read in the same way.
namespace hostside::cli {

void add_backend(Arguments& arguments, Backend& backend, const std::string& help);
void add_seed(Arguments& arguments, std::uint64_t& seed);
void add_skip_tag(Arguments& arguments, Strings& tags);
/// --backend and --seed.
void add_grading_options(Arguments& arguments, GradeOptions& options);

/// The student's answers, unless --solutions or --from names others.
struct AnswerSource {
  bool solutions = false;
  fs::path from;

  void add_options(Arguments& arguments);
  bool is_students() const { return !solutions && from.empty(); }
  /// For use without --from. With it, common/tools/submission finds the answers.
  Answer answer_in_course(const Recipe& recipe, const Exercise& exercise) const;
};

enum class SandboxUse { automatic, required, off };

/// How to grade code that someone else wrote.
struct Confinement {
  SandboxUse sandbox = SandboxUse::automatic;
  std::uint64_t jobs = core_count();

  void add_options(Arguments& arguments);
};

/// The exercise that WHAT names; of several, the first that is unfinished.
Exercise exercise_in_hand(const Recipe& recipe, const Progress& progress, const std::string& what);

}  // namespace hostside::cli
