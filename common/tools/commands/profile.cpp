#include <fmt/format.h>

#include "common/cli/output/link.hpp"
#include "common/cli/output/verdict_text.hpp"
#include "common/tools/commands/commands.hpp"
#include "common/tools/commands/program_or_exercise.hpp"
#include "common/tools/profile/calibrate.hpp"
#include "common/tools/profile/profile_json.hpp"
#include "common/tools/profile/profile_text.hpp"
#include "common/tools/run/device_memory.hpp"
#include "common/tools/submission/submission.hpp"
#include "common/tools/timeline/exercise_page.hpp"
#include "common/tools/timeline/page.hpp"
#include "common/tools/timeline/time_view.hpp"

namespace hostside::cli {
namespace {

/// Gathers the runs, and gives the profile in each form that was asked for.
struct ProfileOutput {
  const estimate::Card& card;
  std::string json_file;
  std::string chrome_file;
  ChromeTrace chrome;

  void add(Profile& profile, const std::string& name, const AnnotatedTrace& run,
           const Locate& locate) {
    const estimate::Estimate estimated = estimate_own_code(run, card);
    profile.card = card.name;
    profile.add(run, estimated, locate);
    if (!chrome_file.empty()) chrome.add(name, run, estimated, card.name);
  }

  void write(const Profile& profile, const Profile* solution) const {
    print(profile_text(profile, solution, Style::of_stdout()));
    if (!json_file.empty()) write_file(fs::absolute(json_file), profile_json(profile, solution));
    if (!chrome_file.empty()) write_file(fs::absolute(chrome_file), chrome.text());
  }
};

/// So that a forgotten value cannot write over the source file that follows it.
void add_output_option(Arguments& arguments, const std::string& name, std::string& file,
                       const std::string& help) {
  arguments.add_option(name, "OUT", help, [name, &file](const std::string& value) {
    if (value.empty() || is_source_file_name(value) || fs::is_directory(value)) {
      throw SetupError(fmt::format("{} needs a file to write, not '{}'.", name, printable(value)));
    }
    file = value;
  });
}

int profile_program(const Recipe& recipe, RunRequest& request, ProfileOutput& output) {
  // A program that sizes its grids by the device must see the card's size.
  request.environment["HOSTSIDE_MULTIPROCESSORS"] =
      fmt::format("{:.0f}", request.card.multiprocessors);
  request.environment["HOSTSIDE_TRACE_RECORDS"] = "2000000";
  request.examine = [&](const AnnotatedTrace& run, const Locate& locate) {
    Profile profile;
    output.add(profile, request.program.files.front(), run, locate);
    output.write(profile, nullptr);
  };
  return build_and_run(recipe, request);
}

Profile profile_of_tests(TracedAnswer& answer, const std::string& whose, std::size_t tests,
                         ProfileOutput& output) {
  Profile profile;
  for (std::size_t i = 0; i < std::min(tests, answer.result().tests.size()); ++i) {
    output.add(profile, fmt::format("{}, test {}", whose, i + 1),
               answer.run_of(answer.result().tests[i]), answer.locate());
  }
  return profile;
}

int profile_exercise(const Recipe& recipe, const Answer& answer, const RunRequest& request,
                     ProfileOutput& output) {
  TracedExercise traced(recipe, request.timeline.empty() ? answer : with_traced_entries(answer),
                        request.seed);
  const Result& result = traced.yours.result();
  if (!traced.yours.has_run()) {
    print(full_verdict(result, recipe, Style::of_stdout()));
    tell("No test could run, so there is nothing to profile.");
    return result.is_course_fault() ? exit_setup_error : exit_failed;
  }
  const std::size_t tests = result.tests.size();
  print(fmt::format("{}The figures are sums over {}, without the grader's own calls.{}\n\n",
                    brief_verdict(result, Style::of_stdout()), counted(tests, "test"),
                    result.status() == Status::passed ? "" : " A test that fails may stop early."));
  const Profile yours = profile_of_tests(traced.yours, answer.exercise.file, tests, output);
  std::optional<Profile> solution;
  if (traced.solution) solution = profile_of_tests(*traced.solution, "the solution", tests, output);
  output.write(yours, solution ? &*solution : nullptr);
  if (!request.timeline.empty()) {
    const fs::path page = fs::absolute(request.timeline);
    write_file(page, draw_exercise(recipe, traced, request.card));
    tell("Timeline: " + file_url(page));
  }
  return exit_passed;
}

}  // namespace

int profile_command(const Recipe& recipe, Arguments& arguments) {
  RunRequest request;
  AnswerSource source;
  ProfileOutput output{request.card};
  std::string new_card;
  add_output_option(arguments, "--json", output.json_file, "Also write all the figures as JSON");
  add_output_option(arguments, "--chrome-trace", output.chrome_file,
                    "Also write the estimated timeline, for Perfetto");
  arguments.add_text("--timeline", "OUT.html", request.timeline, "Also draw what it did");
  arguments.add_option(
      "--card", "FILE", "Estimate for this card, not for " + request.card.name,
      [&](const std::string& file) { request.card = estimate::parse_card(read_file(file), file); });
  add_output_option(arguments, "--calibrate", new_card, "Only measure your GPU, into a card file");
  const Strings words = parse_program_or_exercise(arguments, source, request);

  if (!new_card.empty()) {
    if (!words.empty()) throw SetupError("--calibrate takes no program or exercise.");
    calibrate(recipe, new_card);
    return exit_passed;
  }
  if (!request.timeline.empty()) require_page_file(request.timeline);
  if (names_a_program(recipe, words, source, request)) {
    request.program.files = words;
    return profile_program(recipe, request, output);
  }
  const Exercise exercise = exercise_in_hand(recipe, Progress(recipe.state_dir()), join(words, ""));
  return profile_exercise(recipe, answer_from(recipe, source, exercise), request, output);
}

}  // namespace hostside::cli
