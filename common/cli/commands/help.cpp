// The commands for a student who is stuck: hint, solution and reset.

#include <fmt/format.h>

#include "common/cli/commands/commands.hpp"
#include "common/cli/commands/options.hpp"
#include "common/cli/judge/standing.hpp"
#include "common/cli/output/exercise_text.hpp"
#include "common/cli/output/solution_text.hpp"
#include "common/course/selection.hpp"
#include "common/course/starter.hpp"
#include "common/support/error.hpp"
#include "common/support/terminal.hpp"

namespace hostside::cli {

int hint_command(const Recipe& recipe, Arguments& arguments) {
  const std::string what = arguments.parse("[WHAT]").front();
  Progress progress(recipe.state_dir());
  const Exercise exercise = exercise_in_hand(recipe, progress, what);
  const std::size_t shown = progress.reveal_hint(exercise.id(), exercise.hints.size());
  const Style style = Style::of_stdout();
  print(style.paint(Colour::bold, exercise.id()) + '\n' + hints_text(exercise, shown, style));
  print(shown < exercise.hints.size()
            ? "\nRun this again for the next hint.\n"
            : fmt::format("\nThat was the last hint. ./course solution {} shows the answer.\n",
                          exercise.id()));
  return exit_passed;
}

int solution_command(const Recipe& recipe, Arguments& arguments) {
  const std::string what = arguments.parse("[WHAT]").front();
  const Progress progress(recipe.state_dir());
  const Exercise exercise = exercise_in_hand(recipe, progress, what);
  const Answer answer = student_answer(recipe, exercise);
  const Score score = standing_of(progress, answer).score;
  if (score.status != Status::passed && !arguments.was_given("--yes") &&
      !confirm(fmt::format("You have not passed {} yet. Show its solution?", exercise.id()))) {
    return exit_failed;
  }

  print(explained_difference(recipe, answer, score, Style::of_stdout()));
  return exit_passed;
}

int reset_command(const Recipe& recipe, Arguments& arguments) {
  const std::string what = arguments.parse("[WHAT]").front();
  const Exercises exercises =
      what.empty() ? Exercises{exercise_in_hand(recipe, Progress(recipe.state_dir()), "")}
                   : select_exercises(load_exercises(recipe.source_dir), what);
  const std::string which =
      exercises.size() == 1 ? exercises.front().id() : counted(exercises.size(), "exercise");
  if (!arguments.was_given("--yes") &&
      !confirm(fmt::format("Start {} again? A backup is kept.", which))) {
    return exit_failed;
  }
  for (const Exercise& exercise : exercises) {
    const std::string done = reset_to_starter(recipe, exercise);
    print(done.empty() ? exercise.student_file().string() + " is already its starter.\n"
                       : done + '\n');
  }
  return exit_passed;
}

}  // namespace hostside::cli
