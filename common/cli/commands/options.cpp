#include "common/cli/commands/options.hpp"

#include "common/cli/judge/standing.hpp"
#include "common/course/selection.hpp"
#include "common/support/error.hpp"

namespace hostside::cli {

void add_backend(Arguments& arguments, Backend& backend, const std::string& help) {
  arguments.add_choice("--backend", {"auto", "sim", "gpu"}, help, [&](const std::string& name) {
    backend = name == "gpu" ? Backend::gpu : Backend::sim;
    if (name == "auto") backend = Backend::automatic;
  });
}

void add_seed(Arguments& arguments, std::uint64_t& seed) {
  arguments.add_number("--seed", seed, 0,
                       "Chooses the inputs and the simulator's schedule (default 1)");
}

void add_skip_tag(Arguments& arguments, Strings& tags) {
  arguments.add_list("--skip-tag", "TAG", tags, "Leave out tests with this tag, such as managed");
}

void add_grading_options(Arguments& arguments, GradeOptions& options) {
  add_backend(arguments, options.backend,
              "auto uses the simulator, then confirms a pass on your GPU");
  add_seed(arguments, options.seed);
}

void AnswerSource::add_options(Arguments& arguments) {
  const auto require_only_one = [this] {
    if (solutions && !from.empty()) throw SetupError("--from cannot be used with --solutions.");
  };
  arguments.add_option("--solutions", "", "Take the reference solutions", [=, this](const auto&) {
    solutions = true;
    require_only_one();
  });
  arguments.add_option("--from", "DIR", "Take the answers from this folder",
                       [=, this](const std::string& folder) {
                         from = existing_folder(folder);
                         require_only_one();
                       });
}

Answer AnswerSource::answer_in_course(const Recipe& recipe, const Exercise& exercise) const {
  return solutions ? solution_answer(recipe, exercise) : student_answer(recipe, exercise);
}

void Confinement::add_options(Arguments& arguments) {
  arguments.add_choice("--sandbox", {"auto", "required", "off"}, "auto uses bubblewrap if it works",
                       [this](const std::string& name) {
                         if (name == "required") sandbox = SandboxUse::required;
                         if (name == "off") sandbox = SandboxUse::off;
                       });
  arguments.add_number("--jobs", jobs, 1, "Answers to grade at once (default: one for each core)");
}

Exercise exercise_in_hand(const Recipe& recipe, const Progress& progress, const std::string& what) {
  const Exercises exercises = select_exercises(load_exercises(recipe.source_dir), what);
  for (const std::size_t i : working_order(progress, exercises)) {
    const Exercise& exercise = exercises[i];
    const Standing standing = standing_of(progress, student_answer(recipe, exercise));
    if (exercises.size() == 1 || standing.score.status != Status::passed) return exercise;
  }
  throw SetupError("You have passed all of these. Name the exercise that you mean.");
}

}  // namespace hostside::cli
