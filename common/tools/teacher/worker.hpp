#pragma once

#include "common/cli/judge/grader.hpp"

/// This program again, inside the sandbox. It does all that touches an answer: it compiles it, runs
/// its tests and reads their reports. Its last line of output is the mark.
namespace hostside::cli {

struct WorkerJob {
  fs::path folder;  ///< holds the three entries below, and all that the worker writes
  fs::path course;  ///< made by write_student_view
  bool sandboxed = false;

  fs::path answer() const { return folder / "answer"; }
  fs::path own_headers() const { return folder / "headers"; }
  fs::path reference() const { return folder / "reference.so"; }
};

void work_on(const WorkerJob& job, const Recipe& recipe, const std::string& exercise_id,
             GradeOptions grading);

}  // namespace hostside::cli
