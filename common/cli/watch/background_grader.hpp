#pragma once

#include <future>
#include <optional>

#include "common/cli/judge/grader.hpp"

namespace hostside::cli {

/// Grades on another thread, so that keys and saves are seen meanwhile. Only the latest request
/// gets a result. While the student works, it builds the next lesson's grader.
class BackgroundGrader {
 public:
  BackgroundGrader(const Recipe& recipe, const Exercises& exercises, const GradeOptions& options)
      : recipe_(recipe), exercises_(exercises), options_(options) {}
  BackgroundGrader(const BackgroundGrader&) = delete;
  BackgroundGrader& operator=(const BackgroundGrader&) = delete;
  ~BackgroundGrader() { abandon_grading(); }

  void request(const Answer& answer);
  bool is_busy() const { return wanted_.has_value(); }

  /// Starts what was requested, and returns its result once. Rethrows what the grading threw.
  std::optional<Result> poll();

  /// Ends the compilers and tests that are running. The next poll starts the request again.
  void pause();

 private:
  void abandon_grading();
  void start_grading();
  void build_lesson_after(const std::string& lesson);

  const Recipe& recipe_;
  const Exercises& exercises_;
  const GradeOptions& options_;
  std::optional<Answer> wanted_;
  std::optional<Result> result_;  ///< written by the thread of running_
  std::shared_future<void> running_;
  bool running_is_outdated_ = false;
  std::optional<Grader> grader_;
  std::string lesson_;  ///< that grader's
  std::optional<Child> building_ahead_;
  Strings built_ahead_of_;
};

}  // namespace hostside::cli
