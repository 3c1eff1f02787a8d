#pragma once

#include <optional>

#include "common/cli/watch/background_grader.hpp"
#include "common/cli/watch/saved_answers.hpp"
#include "common/cli/watch/view.hpp"

namespace hostside::cli {

enum class WatchEnd { quit, all_passed };

/// What saves, results and keys do to the watch screen.
class WatchSession {
 public:
  /// Opens the exercise at which the student stopped.
  WatchSession(const Recipe& recipe, const Exercises& exercises, const GradeOptions& options,
               Screen& screen);

  /// Takes in any saves, result and messages.
  void poll();
  void press(char key);
  void pause_grading() { grader_.pause(); }

  const WatchState& state() const { return state_; }
  std::optional<WatchEnd> end() const { return end_; }

 private:
  using Mode = WatchState::Mode;

  void open(std::size_t index);
  void open_unfinished_from(std::size_t first);
  void resume_from(std::size_t first);
  void grade_current();
  void take_saves(const std::vector<std::size_t>& saved);
  void take_result(const Result& result);

  void press_in_list(char key);
  void press_in_exercise(char key);
  void answer_question(bool yes);
  void show(Mode mode);
  void show_hint();
  void show_solution();
  void notify(const std::string& notice);

  Screen& screen_;
  Backend backend_;
  Progress progress_;
  SavedAnswers answers_;
  BackgroundGrader grader_;
  WatchState state_;
  /// The student has not touched this exercise since we chose it, so a pass is nothing to stop at.
  bool move_on_if_passed_ = false;
  /// The next change to the file is the one that `r` made.
  bool awaits_reset_ = false;
  /// After a save the verdict matters more than the heading, if the terminal cannot hold both.
  bool scroll_to_result_ = false;
  std::optional<WatchEnd> end_;
};

}  // namespace hostside::cli
