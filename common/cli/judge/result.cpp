#include "common/cli/judge/result.hpp"

#include <algorithm>

namespace hostside::cli {

const TestResult* Result::first_failure() const {
  for (const TestResult& test : tests) {
    if (test.status != Status::passed) return &test;
  }
  return nullptr;
}

const Finding* Result::first_warning() const {
  for (const TestResult& test : tests) {
    const auto found = std::ranges::find_if(test.warnings, &Finding::line);
    if (found != test.warnings.end()) return &*found;
  }
  return nullptr;
}

Status Result::status() const {
  if (const TestResult* failure = first_failure()) return failure->status;
  return tests.empty() ? Status::not_graded : Status::passed;
}

int Result::points() const {
  if (tests.empty()) return 0;
  const auto passed = std::ranges::count(tests, Status::passed, &TestResult::status);
  return static_cast<int>(answer.exercise.points * static_cast<std::size_t>(passed) /
                          (tests.size() + cut_off));
}

bool Result::is_course_fault() const { return !tests.empty() && status() == Status::not_graded; }

Strings Result::not_checked() const {
  Strings items = simulator_only;
  for (const TestResult& test : tests) {
    for (const std::string& check : test.unchecked) {
      if (!has(items, check)) items.push_back(check);
    }
  }
  return items;
}

Score Result::score() const {
  const Exercise& exercise = answer.exercise;
  const bool is_solution = answer.origin == Answer::Origin::solution;
  Score score{.id = exercise.id(),
              .file = is_solution ? exercise.solution_file() : exercise.student_file(),
              .status = status(),
              .points = points(),
              .max_points = exercise.points};
  for (const TestResult& test : tests) {
    for (const Finding& finding : test.findings) {
      const Score::Cause cause{finding.name(), finding.notes.front().text, score.file,
                               finding.line()};
      if (std::ranges::count(score.findings, cause) == 0) score.findings.push_back(cause);
    }
  }
  for (const std::string& item : not_checked()) {
    score.findings.push_back(
        {std::string(entry_of(Rule::not_checked_on_gpu).name), item, score.file, 0});
  }
  return score;
}

}  // namespace hostside::cli
