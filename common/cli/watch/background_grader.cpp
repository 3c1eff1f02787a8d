#include "common/cli/watch/background_grader.hpp"

#include <algorithm>
#include <utility>

#include "common/course/project_build.hpp"
#include "common/support/interrupt.hpp"
#include "common/support/parallel.hpp"
#include "common/support/terminal.hpp"

namespace hostside::cli {

void BackgroundGrader::request(const Answer& answer) {
  wanted_ = answer;
  running_is_outdated_ = true;
}

std::optional<Result> BackgroundGrader::poll() {
  if (building_ahead_) building_ahead_->read({});
  if (building_ahead_ && building_ahead_->has_ended()) building_ahead_.reset();
  if (!wanted_) return std::nullopt;
  if (running_.valid() && running_is_outdated_) {
    // The course's own build is left to finish, or an editor that saves often would starve it.
    if (!MessageCapture::activity().empty()) return std::nullopt;
    abandon_grading();
  }
  if (!running_.valid()) start_grading();
  if (running_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return std::nullopt;
  wanted_.reset();
  std::exchange(running_, {}).get();
  build_lesson_after(lesson_);
  return result_;
}

void BackgroundGrader::start_grading() {
  running_is_outdated_ = false;
  // A new Grader checks the build, and would wait for the lock that the build ahead holds.
  if (wanted_->exercise.lesson != lesson_) building_ahead_.reset();
  if (!building_ahead_) {
    lesson_ = wanted_->exercise.lesson;
    grader_.emplace(recipe_, Exercises{wanted_->exercise});
  }
  running_ = start_in_background(
      [this, answer = *wanted_] { result_.emplace(grader_->grade(answer, options_)); });
}

void BackgroundGrader::build_lesson_after(const std::string& lesson) {
  const auto next = std::ranges::upper_bound(exercises_, lesson, {}, &Exercise::lesson);
  if (next == exercises_.end() || has(built_ahead_of_, lesson)) return;
  built_ahead_of_.push_back(lesson);
  // If it fails, the student hears of that on reaching the lesson.
  Command command = build_command(recipe_, {"grader_" + next->lesson});
  command.arguments.insert(command.arguments.begin(),
                           {"nice", "-n", "19", "flock", recipe_.build_lock()});
  building_ahead_.emplace(command);
}

void BackgroundGrader::pause() {
  building_ahead_.reset();
  abandon_grading();
}

void BackgroundGrader::abandon_grading() {
  if (!running_.valid()) return;
  set_work_abandoned(true);
  running_.wait();
  if (!building_ahead_) grader_.reset();
  set_work_abandoned(false);
  running_ = {};
}

}  // namespace hostside::cli
