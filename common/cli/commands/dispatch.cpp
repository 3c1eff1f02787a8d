#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "common/cli/commands/commands.hpp"
#include "common/cli/judge/backend.hpp"
#include "common/course/project_build.hpp"
#include "common/support/arguments.hpp"
#include "common/support/error.hpp"
#include "common/support/interrupt.hpp"
#include "common/support/reaper.hpp"
#include "common/support/terminal.hpp"

namespace hostside::cli {
namespace {

struct Summary {
  std::string_view name;
  std::string_view text;  ///< empty for a command that only the course itself uses
};

constexpr Summary summaries[] = {
    {"grade", "Grade exercises"},
    {"list", "Show the exercises and your progress"},
    {"hint", "Show one more hint"},
    {"solution", "Show how the solution differs from your answer"},
    {"reset", "Start an exercise again, keeping a backup"},
    {"run", "Compile and run a CUDA program of your own"},
    {"profile", "Count what your code does, and estimate its time on a GPU"},
    {"timeline", "Draw what your code did, as a web page"},
    {"shell", "Start a shell in which your own projects find the toolchain and hostside"},
    {"install", "Install hostside and its CMake package, to check your own projects"},
    {"docs", "Build the course as a book, in build/docs/html"},
    {"update", "Get a newer course, and keep your answers"},
    {"doctor", "Check this machine's set-up, and say how to fix it"},
    {"bench", "Measure what grading takes, or the lessons' speed-ups on a GPU"},
    {"gradebook", "Grade a class's submissions into one CSV"},
    {"bundle", "Make a Gradescope autograder or a GitHub workflow"},
    {"new", "Start a new exercise, and create its lesson if there is none"},
    {"starters", "List the files in lessons/ that differ from their starters"},
    {"verify", "Test the graders on answers known to be right or wrong"},
    {"test", "Run the project's own tests"},
    {"finish-old-update", ""},
    {"grade-confined-answer", ""}};

std::string summary_of(const std::string& name) {
  std::string overview =
      "Hostside, a course on the host side of CUDA.\n"
      "With no command, grades the exercise where you stopped, and again each time you save.\n";
  std::string_view nearest = summaries[0].name;
  for (const auto& [known, text] : summaries) {
    if (known == name) return std::string(text);
    if (!text.empty()) overview += fmt::format("\n  {:<12}{}", known, text);
    if (edit_distance(name, known) < edit_distance(name, nearest)) nearest = known;
  }
  if (name.empty()) return overview;
  const bool is_close = edit_distance(name, nearest) <= 2;
  throw SetupError(fmt::format("There is no command '{}'. {}./course --help lists them.",
                               printable(name),
                               is_close ? fmt::format("Did you mean {}? ", nearest) : ""));
}

/// Takes the command's name out of the words. The options of `./course` alone may stand before it.
Arguments arguments_of(Strings words, std::string& name) {
  Strings offered;
  for (auto word = words.begin(); word != words.end() && name.empty();) {
    const std::string option = word->substr(0, word->find('='));
    if (has({"--backend", "--seed"}, option) && (option != *word || word + 1 != words.end())) {
      const bool is_joined = option != *word;
      append(offered, {option, is_joined ? word->substr(option.size() + 1) : word[1]});
      word = words.erase(word, word + (is_joined ? 1 : 2));
    } else if (word->starts_with('-') || word->empty()) {
      ++word;
    } else {
      name = lowercase(*word);
      word = words.erase(word);
    }
  }
  Arguments arguments(trim("./course " + name), summary_of(name), words);
  for (std::size_t i = 0; i < offered.size(); i += 2) arguments.offer(offered[i], offered[i + 1]);
  return arguments;
}

fs::path built_tools(const Recipe& recipe, const std::string& command) {
  fs::path program = recipe.build_dir / "bin/course_tools";
  // Asking Ninja takes a tenth of a second. The script renews .built when any source has changed.
  const fs::path record = recipe.build_dir / ".tools-built";
  std::error_code no_mark;
  const std::string sources = std::to_string(
      fs::last_write_time(recipe.build_dir / ".built", no_mark).time_since_epoch().count());
  if (!no_mark && fs::exists(program) && try_read_file(record) == sources) return program;
  try {
    build_targets(recipe, {"course_tools"}, "the course's other commands");
    if (!no_mark) write_file(record, sources);
  } catch (const SetupError&) {
    // A newer course may be the cure, and the last program that did build can fetch it.
    if (command != "update" || !fs::exists(program)) throw;
  }
  return program;
}

int dispatch(int argc, char** argv, std::initializer_list<NamedCommand> own) {
  std::string name;
  Arguments arguments = arguments_of({argv + 1, argv + argc}, name);
  const Recipe recipe = load_recipe();
  fs::path tools;
  {
    const Reaper reaper;
    try {
      const auto* const command = std::ranges::find(own, name, &NamedCommand::name);
      if (command != own.end()) return command->function(recipe, arguments);
    } catch (const NeedsTools&) {  // NOLINT(bugprone-empty-catch): as if it had not been found
    }
    tools = built_tools(recipe, name);
  }
  if (tools == this_program()) throw SetupError("Start this command with ./course.");
  throw_if_interrupted();
  execv(tools.c_str(), argv);
  throw_system_error("run " + tools.string());
}

}  // namespace

std::string_view summary_of_command(std::string_view name) {
  return std::ranges::find(summaries, name, &Summary::name)->text;
}

int run_command_line(int argc, char** argv, std::initializer_list<NamedCommand> own,
                     Dispatcher* dispatcher) {
  if (argc == 2 && argv[1] == probe_gpu_argument) return probe_gpu();
  int status = exit_setup_error;
  try {
    catch_interrupts();
    status = (dispatcher != nullptr ? dispatcher : dispatch)(argc, argv, own);
  } catch (const HelpShown&) {
    status = exit_passed;
  } catch (const Interrupted&) {
    if (is_interactive()) print("\n");
  } catch (const std::exception& error) {
    tell(error.what());
  }
  die_if_interrupted();
  return status;
}

}  // namespace hostside::cli
