#include <fmt/format.h>

#include "common/cli/commands/options.hpp"
#include "common/cli/output/link.hpp"
#include "common/cli/output/verdict_text.hpp"
#include "common/support/error.hpp"
#include "common/tools/commands/commands.hpp"
#include "common/tools/commands/program_or_exercise.hpp"
#include "common/tools/commands/run.hpp"
#include "common/tools/run/device_memory.hpp"
#include "common/tools/submission/submission.hpp"
#include "common/tools/timeline/exercise_page.hpp"
#include "common/tools/timeline/page.hpp"

namespace hostside::cli {
namespace {

fs::path page_file(const Recipe& recipe, const std::string& chosen, const std::string& name) {
  fs::path file = chosen;
  if (file.empty()) file = recipe.build_dir / "timeline" / (name + ".html");
  require_page_file(file);
  return file;
}

}  // namespace

int timeline_command(const Recipe& recipe, Arguments& arguments) {
  RunRequest request;
  AnswerSource source;
  arguments.add_text("-o,--output", "OUT.html", request.timeline,
                     "Write it here, not in build/timeline/");
  const Strings words = parse_program_or_exercise(arguments, source, request);

  if (names_a_program(recipe, words, source, request)) {
    request.program.files = words;
    request.timeline = page_file(recipe, request.timeline, fs::path(words[0]).stem());
    build_and_run(recipe, request);
    return exit_passed;
  }

  const Exercise exercise = exercise_in_hand(recipe, Progress(recipe.state_dir()), join(words, ""));
  const fs::path file = page_file(recipe, request.timeline, exercise.id());
  TracedExercise traced(recipe, with_traced_entries(answer_from(recipe, source, exercise)),
                        request.seed);
  write_file(fs::absolute(file), draw_exercise(recipe, traced, request.card));

  const Result& result = traced.yours.result();
  if (traced.yours.has_run()) {
    print(
        fmt::format("{}Timeline: {}\n", brief_verdict(result, Style::of_stdout()), file_url(file)));
    return exit_passed;
  }
  print(full_verdict(result, recipe, Style::of_stdout()));
  tell("No test could run, so there is nothing to draw.");
  return result.is_course_fault() ? exit_setup_error : exit_failed;
}

}  // namespace hostside::cli
