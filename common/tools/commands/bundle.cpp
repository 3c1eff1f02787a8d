#include "common/tools/commands/commands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/cli/commands/options.hpp"
#include "common/course/selection.hpp"
#include "common/course/starter.hpp"
#include "common/support/error.hpp"
#include "common/support/terminal.hpp"
#include "common/tools/teacher/reports.hpp"
#include "common/tools/templates/templates.hpp"

namespace hostside::cli {
namespace {

/// Names the same exercises from any folder, and whatever is added to the course later.
std::string full_ids(const Exercises& exercises) {
  Strings ids;
  for (const Exercise& exercise : exercises) ids.push_back(exercise.id());
  return join(ids, ",");
}

/// By name, so that nothing else that the teacher keeps in the clone is uploaded.
void copy_course(const Recipe& recipe, const fs::path& copy) {
  fs::create_directories(copy);
  for (const char* part : {"course", "CMakeLists.txt", "CMakePresets.json", "README.md", "common",
                           "docs", "lessons", "solutions", "tests"}) {
    if (!fs::exists(recipe.source_dir / part)) continue;
    fs::copy(recipe.source_dir / part, copy / part,
             fs::copy_options::recursive | fs::copy_options::skip_symlinks);
  }
  for (const Exercise& exercise : load_exercises(recipe.source_dir)) {
    write_file(copy / exercise.student_file(), load_versions(recipe.source_dir, exercise).starter);
    // Grading does not need these right answers, and a student's code could read them.
    for (const char* known : {"answers.toml", "answers"})
      fs::remove_all(copy / exercise.test_folder() / known);
  }
}

std::string gradescope_zip(const Recipe& recipe, const TemplateValues& values) {
  const ScratchFolder scratch(recipe.scratch_dir());
  const fs::path& top = scratch.path();
  copy_course(recipe, top / "hostside");
  for (const auto& [script, name] :
       {std::pair("setup.sh", "setup.sh"), std::pair("run_autograder.sh", "run_autograder")}) {
    write_file(top / name, fill_template(recipe, fs::path("gradescope") / script, values));
    fs::permissions(top / name, fs::perms{0755});
  }
  const Outcome zipped =
      run_program({.arguments = {recipe.cmake, "-E", "tar", "cf", "bundle.zip", "--format=zip",
                                 "setup.sh", "run_autograder", "hostside"},
                   .folder = top});
  if (!zipped.succeeded()) throw SetupError("Could not make the zip:\n" + trim(zipped.output));
  return read_file(top / "bundle.zip");
}

std::string github_workflow(const Recipe& recipe, TemplateValues values,
                            const std::string& course) {
  const Strings parts = split(course, '@');
  const bool is_plain = std::ranges::all_of(
      course, [](char c) { return is_identifier_character(c) || contains("-./@", {&c, 1}); });
  const Strings names = parts.empty() ? parts : split(parts[0], '/');
  if (!is_plain || parts.size() > 2 || names.size() != 2 || names[0].empty()) {
    throw SetupError(
        "The workflow takes the tests from your copy of the course on GitHub. Name it with "
        "--course OWNER/REPO, or OWNER/REPO@REF for one branch, tag or commit.");
  }
  values["REPOSITORY"] = parts[0];
  values["REF"] = parts.size() == 2 ? parts[1] : "";
  return fill_template(recipe, "github/classroom.yml", values);
}

}  // namespace

int bundle_command(const Recipe& recipe, Arguments& arguments) {
  std::string chosen_output;
  std::string course;
  std::uint64_t seed = 1;
  std::uint64_t minutes = 10;
  arguments.add_text("--output", "FILE", chosen_output, "Write it here, not in build/");
  arguments.add_text("--course", "OWNER/REPO[@REF]", course,
                     "For github: the repository of your course");
  arguments.add_number("--minutes", minutes, 2,
                       "For gradescope: the autograder's timeout (default 10)");
  add_seed(arguments, seed);
  const Strings words = arguments.parse("gradescope|github [WHAT]");

  const bool for_github = lowercase(words[0]) == "github";
  if (!for_github && lowercase(words[0]) != "gradescope") {
    throw SetupError("A bundle is for gradescope or github, not '" + printable(words[0]) + "'.");
  }
  const Exercises exercises = select_several(load_exercises(recipe.source_dir), words[1]);
  if (!for_github && !course.empty()) {
    throw SetupError("--course is for github. A Gradescope bundle holds the course itself.");
  }
  if (for_github && arguments.was_given("--minutes"))
    throw SetupError("--minutes is for gradescope.");
  const fs::path usual = recipe.build_dir / (for_github ? "classroom.yml" : "autograder.zip");
  const fs::path output = chosen_output.empty() ? usual : fs::absolute(chosen_output);
  require_writable_file(output);

  // One minute is left for starting the container and for writing the results.
  const TemplateValues values = {{"SECONDS", std::to_string((minutes - 1) * 60)},
                                 {"EXERCISES", full_ids(exercises)},
                                 {"SEED", std::to_string(seed)}};
  write_file(output,
             for_github ? github_workflow(recipe, values, course) : gradescope_zip(recipe, values));
  int points = 0;
  for (const Exercise& exercise : exercises) points += exercise.points;
  print(fmt::format("Wrote {}: {}, {}.\n{}\n", recipe.display_path(output),
                    counted(exercises.size(), "exercise"), counted(points, "point"),
                    for_github
                        ? "Commit it as .github/workflows/classroom.yml in the students' template."
                        : "Upload it as the autograder of a programming assignment."));
  return exit_passed;
}

}  // namespace hostside::cli
