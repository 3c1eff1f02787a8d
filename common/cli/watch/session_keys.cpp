// What each key does.

#include <algorithm>
#include <stdexcept>

#include "common/cli/output/solution_text.hpp"
#include "common/cli/watch/keyboard.hpp"
#include "common/cli/watch/session.hpp"
#include "common/course/starter.hpp"

namespace hostside::cli {

void WatchSession::press(char key) try {
  if (key == 'q' || key == key::end_of_input) {
    end_ = WatchEnd::quit;
  } else if (state_.mode == Mode::ask_reset || state_.mode == Mode::ask_solution) {
    answer_question(key == 'y');
  } else if (state_.mode == Mode::list) {
    press_in_list(key);
  } else if (key == key::up || key == key::down) {
    screen_.scroll_lines(key == key::up ? -1 : 1);
  } else if (key == key::page_up || key == key::page_down) {
    screen_.scroll_pages(key == key::page_up ? -1 : 1);
  } else {
    state_.notices.clear();
    press_in_exercise(key);
  }
} catch (const std::runtime_error& error) {
  notify(error.what());
}

void WatchSession::press_in_exercise(char key) {
  const bool passed = state_.has_passed(state_.current);
  if (key == 's' || (passed && (key == 'n' || key == key::enter))) {
    const std::size_t before = state_.current;
    open_unfinished_from(before + 1);
    if (state_.current == before && !passed) notify("This is the only exercise left.");
  } else if (key == 'n') {
    notify("This exercise has not passed yet. Press s to skip it for now.");
  } else if (key == 'h') {
    show_hint();
  } else if (key == 'l') {
    state_.selected = state_.current;
    show(Mode::list);
  } else if (key == 'r') {
    show(Mode::ask_reset);
  } else if (key == 'g') {
    open(state_.current);
  } else if (key == key::escape || (key == 'd' && state_.mode == Mode::solution)) {
    show(Mode::verdict);
  } else if (key == 'd' && passed) {
    show_solution();
  } else if (key == 'd') {
    show(Mode::ask_solution);
  }
}

void WatchSession::press_in_list(char key) {
  constexpr std::size_t rows_in_a_leap = 10;
  const std::size_t step = key == key::up || key == key::down ? 1 : rows_in_a_leap;
  if (key == key::up || key == key::page_up) {
    state_.selected -= std::min(step, state_.selected);
  } else if (key == key::down || key == key::page_down) {
    state_.selected = std::min(state_.selected + step, state_.exercises.size() - 1);
  } else if (key == key::enter) {
    open(state_.selected);
  } else if (key == key::escape || key == 'l') {
    show(Mode::verdict);
  }
}

void WatchSession::answer_question(bool yes) {
  const Mode question = state_.mode;
  show(Mode::verdict);
  if (!yes) return;
  if (question == Mode::ask_solution) {
    show_solution();
    return;
  }
  const std::string done = reset_to_starter(state_.recipe, state_.exercises[state_.current]);
  awaits_reset_ = !done.empty();
  notify(done.empty() ? "It is already its starter." : done);
}

void WatchSession::show_hint() {
  const Exercise& exercise = state_.exercises[state_.current];
  if (state_.hints_shown == exercise.hints.size()) {
    notify("There are no more hints. Press d for the solution.");
    return;
  }
  scroll_to_result_ = false;
  state_.hints_shown = progress_.reveal_hint(exercise.id(), exercise.hints.size());
  show(Mode::verdict);
  screen_.scroll_to_end();
}

void WatchSession::show_solution() {
  state_.solution =
      explained_difference(state_.recipe, answers_[state_.current],
                           state_.standings[state_.current].score, Style::of_stdout());
  show(Mode::solution);
}

void WatchSession::notify(const std::string& notice) {
  state_.notices.push_back(notice);
  show(Mode::verdict);
  screen_.scroll_to_end();
}

}  // namespace hostside::cli
