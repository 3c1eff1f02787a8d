#pragma once

#include <cstdint>
#include <future>

#include "common/cli/judge/result.hpp"

namespace hostside::cli {

struct GradeOptions {
  Backend backend = Backend::automatic;
  std::uint64_t seed = 1;
  Strings skip_tags;
  bool one_test_at_a_time = false;
  Warnings warnings = Warnings::allowed;
  bool stop_at_first_failure = false;
  fs::path traces;  ///< if set, the folder where each test leaves a trace, named by its index
};

/// Grades answers to some exercises, from any number of threads.
class Grader {
 public:
  /// Starts to bring the simulator and their graders up to date, while answers compile.
  Grader(const Recipe& recipe, const Exercises& exercises);

  /// Builds nothing but answers: another process has made the grader and this reference module.
  Grader(const Recipe& recipe, const Exercise& exercise, fs::path reference);
  Grader(const Grader&) = delete;
  Grader& operator=(const Grader&) = delete;

  /// Builds the answer's module, unless one is given.
  Result grade(const Answer& answer, const GradeOptions& options,
               const std::optional<AnswerModule>& built = {}) const;
  std::vector<TestCase> tests_of(const Exercise& exercise) const;
  AnswerModule reference_of(const Exercise& exercise) const;

 private:
  const Recipe& recipe_;
  fs::path given_reference_;
  std::vector<TestCase> tests_;
  std::shared_future<void> prepared_;  ///< Its thread fills tests_, so it must be destroyed first.
};

}  // namespace hostside::cli
