#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/cli/compile/answer_module.hpp"
#include "common/cli/judge/backend.hpp"
#include "common/course/score.hpp"

namespace hostside::cli {

/// A line of `GRADER --list`.
struct TestCase {
  int index = 0;
  std::string exercise;
  std::string name;
  std::string read;
  Strings tags;
  std::string lesson;
};

/// One test. An answer that does not build has a single one of these, with no name.
struct TestResult {
  TestCase test;
  Status status = Status::passed;  ///< not_graded stands for a fault in the course
  std::vector<Finding> findings;   ///< first cause first; empty only for a pass
  std::vector<Finding> warnings;
  Strings unchecked;
  std::string output;
  std::size_t peak_bytes = 0;
  fs::path reference;  ///< the module that the test loaded as the solution
};

struct Result {
  Answer answer;
  Backend backend = Backend::sim;  ///< where `tests` ran
  std::uint64_t seed = 0;
  std::vector<TestResult> tests;
  std::size_t cut_off = 0;   ///< tests not run after a time-out
  std::size_t left_out = 0;  ///< tests not run because of --skip-tag
  Strings simulator_only;    ///< tests that the GPU cannot run
  AnswerModule module;
  bool confirmed_on_gpu = false;
  std::string gpu_remark;  ///< what a pass or failure on the GPU adds to the simulator's pass

  const TestResult* first_failure() const;
  /// The first warning that has a line in the answer.
  const Finding* first_warning() const;
  Status status() const;
  int points() const;
  bool is_course_fault() const;

  /// Whether --skip-tag is why nothing ran.
  bool is_excused() const { return tests.empty() && left_out > 0; }

  /// The tests and checks that this run on the GPU had to leave out.
  Strings not_checked() const;
  Score score() const;
};

}  // namespace hostside::cli
