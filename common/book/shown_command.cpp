#include "common/book/shown_command.hpp"

#include <algorithm>
#include <utility>

#include "common/course/exercise.hpp"
#include "common/support/watchdog.hpp"

namespace hostside::book {
namespace {

/// Such as FILE or PHOTO.pgm, where readers put a file of their own.
bool is_placeholder(const std::string& word) {
  const std::string stem = word.substr(0, word.find('.'));
  return stem.size() > 1 &&
         stem.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == std::string::npos;
}

bool asks_for_gpu(const Strings& words) {
  const Strings option{"--backend", "gpu"};
  return has(words, "--backend=gpu") || !std::ranges::search(words, option).empty();
}

/// False if the command would change the checkout, or needs a person, a GPU or the reader's file.
bool can_run(const Strings& words) {
  const Strings harmless{"",    "grade",    "list",    "hint",  "solution",
                         "run", "timeline", "profile", "shell", "bench"};
  if (!has(harmless, command_name(words))) return false;
  if (has(words, "--gdb") || has(words, "--calibrate") || has(words, "--publish")) return false;
  return !asks_for_gpu(words) ||
         std::none_of(std::ranges::find(words, "--"), words.end(), is_placeholder);
}

void add_options(Strings& words, const Strings& options) {
  words.insert(words.begin() + (command_name(words).empty() ? 1 : 2), options.begin(),
               options.end());
}

void choose_the_simulator(Strings& words) {
  bool is_chosen = false;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i - 1] == "--backend" && words[i] == "gpu") words[i] = "sim";
    if (words[i] == "--backend=gpu") words[i] = "--backend=sim";
    is_chosen = is_chosen || words[i].starts_with("--backend");
  }
  if (!is_chosen && has({"", "grade", "run"}, command_name(words))) {
    add_options(words, {"--backend", "sim"});
  }
}

/// A project's starter has no code, and a page shows what to run once the project is written.
void use_solutions_of_projects(const Exercises& exercises, Strings& words) {
  if (!has({"run", "timeline", "profile", "shell"}, command_name(words))) return;
  for (const Exercise& exercise : exercises) {
    if (exercise.kind != Exercise::Kind::project) continue;
    std::ranges::replace(words, exercise.student_file().string(),
                         exercise.solution_file().string());
  }
}

bool names_a_starter(const Exercises& exercises, const Strings& words) {
  return !has(words, "--solutions") && std::ranges::any_of(exercises, [&](const Exercise& known) {
    return has(words, known.student_file().string()) || has(words, known.id()) ||
           has(words, known.name());
  });
}

}  // namespace

Strings course_words(std::string_view line) {
  Strings words;
  bool in_word = false;
  char quote = '\0';
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote == '\0' && c == '#' && !in_word) break;
    if (quote == '\0' && (c == ' ' || c == '\t')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const std::string_view special = quote == '"' ? "$`" : "$`|&;<>()*?~";
    if (c == quote) {
      quote = '\0';
    } else if (quote == '\'') {
      words.back() += c;
    } else if (c == '\\') {
      if (i + 1 == line.size()) return {};
      const bool escapes = quote == '\0' || contains("$`\"\\", line.substr(i + 1, 1));
      words.back() += escapes ? line[++i] : c;
    } else if (quote == '\0' && (c == '\'' || c == '"')) {
      quote = c;
    } else if (special.find(c) == std::string_view::npos) {
      words.back() += c;
    } else {
      return {};
    }
  }
  return quote == '\0' && !words.empty() && words[0] == "./course" ? words : Strings{};
}

std::string command_name(const Strings& words) {
  return words.size() < 2 || words[1].starts_with('-') ? "" : words[1];
}

Printed CommandRunner::run(Strings words) const {
  const std::string name = command_name(words);
  const Exercises exercises = load_exercises(recipe_.source_dir);
  use_solutions_of_projects(exercises, words);
  if (name == "solution") add_options(words, {"--yes"});
  // As the last option, because the options after --help are not read.
  if (!can_run(words)) words.insert(std::ranges::find(words, "--"), "--help");
  if (name != "bench") choose_the_simulator(words);

  const fs::path errors = scratch_.path() / "stderr";
  Command command{.arguments = {"sh", "-c", R"(exec "$@" 2>"$0")", errors},
                  .environment = {{"HOSTSIDE_STATE_DIR", scratch_.path() / "state"},
                                  {"HOSTSIDE_BUILD_DIR", recipe_.build_dir}},
                  .folder = recipe_.source_dir};
  // With no GPU, bench checks its arguments and shows the recorded figures.
  if (name == "bench" && asks_for_gpu(words)) command.environment["CUDA_VISIBLE_DEVICES"] = "";
  // Only the script puts the toolchain in a shell's environment.
  if (name != "shell") words[0] = recipe_.build_dir / "bin/course";
  append(command.arguments, words);
  // Pages write there, also when the course was built somewhere else.
  fs::create_directories(recipe_.source_dir / "build");

  const Outcome outcome = run_program(command, {.seconds = 900});
  const Ending& ending = outcome.ending;
  return {.out = outcome.output,
          .errors = read_file(errors),
          .status = ending.signal != 0 ? 128 + ending.signal : ending.exit_status,
          .timed_out = outcome.limit != Limit::none,
          .ran_a_starter = names_a_starter(exercises, words)};
}

}  // namespace hostside::book
