#include "common/cli/commands/grade.hpp"

#include <fmt/format.h>

#include "common/cli/commands/commands.hpp"
#include "common/cli/judge/standing.hpp"
#include "common/cli/output/verdict_text.hpp"
#include "common/course/score.hpp"
#include "common/course/selection.hpp"
#include "common/support/error.hpp"

namespace hostside::cli {

GradeRequest parse_grade_request(Arguments& arguments) {
  GradeRequest request;
  add_grading_options(arguments, request.grading);
  add_skip_tag(arguments, request.grading.skip_tags);
  arguments.add_flag("--json", request.json, "Print JSON, and nothing else, on stdout");
  arguments.add_flag("--gdb", request.gdb, "Run the first failing test again in gdb");
  request.source.add_options(arguments);
  arguments.add_text("--junit", "FILE", request.junit, "Also write a report in JUnit XML");
  arguments.add_text("--gradescope", "FILE", request.gradescope,
                     "Also write Gradescope's results.json");
  arguments.add_flag("--confined", request.confined, "Compile and run under limits, in a sandbox");
  request.confinement.add_options(arguments);
  arguments.add_number("--time-limit", request.time_limit, 1, "Finish grading within N seconds");
  request.what = arguments.parse("[WHAT]").front();

  if (request.confined && request.source.from.empty()) {
    throw SetupError("--confined requires --from.");
  }
  for (const std::string option : {"--sandbox", "--jobs", "--time-limit"}) {
    if (request.confined || !arguments.was_given(option)) continue;
    throw SetupError(option + " requires --confined.");
  }
  return request;
}

Marks grade_here(const Recipe& recipe, const GradeRequest& request,
                 const std::vector<Answer>& submitted) {
  const Exercises& exercises = request.exercises;
  if (request.grading.backend == Backend::gpu) require_gpu_for_grading(recipe);
  std::optional<Progress> progress;
  if (request.source.is_students()) progress.emplace(recipe.state_dir());

  const Grader grader(recipe, exercises);
  const Style style = Style::of_stdout();
  std::vector<Result> results(exercises.size());
  Marks marks;
  bool explained_one = false;
  const auto grade = [&](std::size_t i) {
    results[i] = grader.grade(
        submitted.empty() ? request.source.answer_in_course(recipe, exercises[i]) : submitted[i],
        request.grading);
  };
  const auto announce = [&](std::size_t i) {
    const Result& result = results[i];
    marks.push_back(mark_of(result, recipe));
    if (progress) record_result(*progress, recipe.source_dir, result, request.grading.backend);
    if (request.json) {
      if (result.left_out > 0) {
        tell(fmt::format("{}: {} left out by --skip-tag.", exercises[i].id(),
                         counted(result.left_out, "test")));
      }
    } else if (result.first_failure() != nullptr && (!explained_one || result.is_course_fault())) {
      print(full_verdict(result, recipe, style) + (i + 1 < results.size() ? "\n" : ""));
      explained_one = true;
    } else {
      print(brief_verdict(result, style));
    }
  };
  run_in_parallel(exercises.size(), core_count(), grade, announce);
  return marks;
}

int conclude_grading(const GradeRequest& request, const Marks& marks) {
  if (request.json) {
    print(scores_document(name_of(request.grading.backend), scores_of(marks)));
  } else if (marks.size() > 1) {
    print('\n' + totals_line(scores_of(marks)));
  }
  int status = exit_passed;
  for (const Mark& mark : marks) {
    if (mark.is_fault) return exit_setup_error;
    if (mark.score.status != Status::passed && !mark.is_excused) status = exit_failed;
  }
  return status;
}

int grade_command(const Recipe& recipe, Arguments& arguments) {
  GradeRequest request = parse_grade_request(arguments);
  if (request.gdb || !request.source.from.empty()) throw NeedsTools{};
  if (!request.junit.empty() || !request.gradescope.empty()) throw NeedsTools{};
  request.exercises = select_several(load_exercises(recipe.source_dir), request.what);
  return conclude_grading(request, grade_here(recipe, request));
}

}  // namespace hostside::cli
