#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "common/book/checks.hpp"
#include "common/book/shown_command.hpp"
#include "common/support/error.hpp"

namespace hostside::book {
namespace {

/// A command on a page, and the blocks that quote what it prints.
struct ShownCommand {
  std::string text;
  int line = 0;
  bool is_lesson_step = false;  ///< It is a line of an `sh` block, which a student types.
  std::vector<CodeBlock> quotes;
};

/// In the order of the page.
std::vector<ShownCommand> shown_commands(const Document& page) {
  const bool is_lesson = *page.path.begin() == "lessons";
  std::vector<ShownCommand> commands;
  std::optional<std::size_t> last_typed;
  for (const CodeBlock& block : code_blocks(page.html)) {
    if (has({"sh", "bash", "shell"}, block.language)) {
      int number = block.line;
      for (const std::string& line : split_lines(block.text)) {
        ++number;
        if (trim(line).empty()) continue;
        last_typed = commands.size();
        commands.push_back({.text = trim(line), .line = number, .is_lesson_step = is_lesson});
      }
    }
    const auto mark = block.marks.find(block.marks.contains("output") ? "output" : "excerpt");
    if (mark == block.marks.end()) continue;
    if (mark->second.empty() && last_typed) {
      commands[*last_typed].quotes.push_back(block);
    } else {
      commands.push_back({.text = mark->second, .line = block.line, .quotes = {block}});
    }
  }
  return commands;
}

Commands kind_of(const ShownCommand& command) {
  const std::string& text = command.text;
  const bool grades_lessons = text.starts_with("./course grade") &&
                              !contains(text, "--solutions") && !contains(text, "--from");
  return command.is_lesson_step || grades_lessons || contains(text, "lessons/")
             ? Commands::of_the_lessons
             : Commands::of_the_project;
}

/// Addresses differ from run to run.
std::string without_addresses(std::string text) {
  for (std::size_t at = 0; (at = text.find("0x", at)) != std::string::npos; at += 2) {
    const std::size_t digits = text.find_first_not_of("0123456789abcdef", at + 2) - at - 2;
    if (digits > 8) text.erase(at + 2, digits);
  }
  return text;
}

/// So that it does not matter where lines are wrapped.
std::string on_one_line(const std::string& text) {
  return text_of(markup_text(without_addresses(text)));
}

std::string excerpt_fault(const std::string& excerpt, const Printed& printed) {
  // A program's findings and its own output interleave, so each stream keeps its own order.
  const std::string streams[] = {on_one_line(printed.out), on_one_line(printed.errors)};
  std::size_t reached[] = {0, 0};
  for (std::string line : split_lines(excerpt)) {
    line = on_one_line(line);
    if (line.ends_with("...")) line = trim(line.substr(0, line.size() - 3));
    const int stream = streams[0].find(line, reached[0]) == std::string::npos ? 1 : 0;
    const std::size_t found = streams[stream].find(line, reached[stream]);
    if (found == std::string::npos) return fmt::format("does not print \"{}\" there", line);
    reached[stream] = found + line.size();
  }
  return "";
}

/// Some programs and answers make a mistake on purpose.
bool ended_as_expected(const ShownCommand& command, const std::string& name,
                       const Printed& printed) {
  constexpr int status_of_a_finding = 3;
  const auto is_excerpt = [](const CodeBlock& block) { return block.marks.contains("excerpt"); };
  const bool has_excerpt = std::ranges::any_of(command.quotes, is_excerpt);
  if (printed.status == exit_passed || (has_excerpt && !command.is_lesson_step)) return true;
  if (printed.status == exit_setup_error) return false;
  if (has({"", "grade"}, name)) return printed.status == exit_failed;
  if (name == "shell") return printed.status == status_of_a_finding;
  return has({"run", "profile", "timeline"}, name) &&
         (printed.status == status_of_a_finding || printed.ran_a_starter || has_excerpt);
}

std::string ending_fault(const ShownCommand& command, const Strings& words,
                         const Printed& printed) {
  const std::string errors = '\n' + printed.errors;
  const auto shows_it = [](const CodeBlock& block) { return contains(block.text, "UNSUPPORTED"); };
  if (contains(errors, "\nSIMULATOR BUG") ||
      (contains(errors, "\nUNSUPPORTED") && std::ranges::none_of(command.quotes, shows_it))) {
    return "is more than the simulator can run";
  }
  if (printed.timed_out) return "does not end";
  if (ended_as_expected(command, command_name(words), printed)) return "";
  return fmt::format("ends with status {}", printed.status);
}

std::string quote_fault(const CodeBlock& block, const Printed& printed) {
  if (trim(block.text).empty()) return "has an empty block as its output";
  if (block.marks.contains("excerpt")) return excerpt_fault(block.text, printed);
  return without_addresses(block.text) == without_addresses(printed.out) ? ""
                                                                         : "prints something else";
}

Strings command_faults(const Recipe& recipe, const CommandRunner& runner, const Document& page,
                       const ShownCommand& command) {
  const Strings words = course_words(command.text);
  if (words.empty()) {
    return {page.place(command.line) +
            (command.is_lesson_step
                 ? ": this must be one ./course command, with no pipe, redirection or expansion"
                 : ": this must be the output of a ./course command")};
  }
  for (const std::string& word : words) {
    const bool is_course_file = word.starts_with("lessons/") || word.starts_with("solutions/");
    if (command.is_lesson_step && is_course_file && !fs::exists(recipe.source_dir / word)) {
      return {fmt::format("{}: there is no {}", page.place(command.line), word)};
    }
  }

  const Printed printed = runner.run(words);
  Strings faults;
  const auto note = [&](int line, const std::string& fault) {
    if (fault.empty()) return;
    faults.push_back(fmt::format("{}: `{}` {}. It prints:\n{}{}", page.place(line), command.text,
                                 fault, printed.out, printed.errors));
  };
  note(command.line, ending_fault(command, words, printed));
  if (!faults.empty()) return faults;
  for (const CodeBlock& block : command.quotes) note(block.line, quote_fault(block, printed));
  return faults;
}

using WriteTimes = std::map<fs::path, fs::file_time_type>;

/// When each file was last written. Hidden folders and build folders are left out.
WriteTimes write_times(const Recipe& recipe) {
  WriteTimes times;
  for (fs::recursive_directory_iterator entry(recipe.source_dir), end; entry != end; ++entry) {
    const fs::path& path = entry->path();
    if (path.filename().string().starts_with('.') || path == recipe.source_dir / "build" ||
        fs::exists(path / "CMakeCache.txt")) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      times[path.lexically_relative(recipe.source_dir)] = entry->last_write_time();
    }
  }
  return times;
}

}  // namespace

Strings output_faults(const Recipe& recipe, const Document& page, Commands which) {
  std::vector<ShownCommand> commands = shown_commands(page);
  std::erase_if(commands, [&](const ShownCommand& command) {
    return kind_of(command) != which || (!command.is_lesson_step && command.quotes.empty());
  });
  if (commands.empty()) return {};

  const bool has_steps = std::ranges::any_of(commands, &ShownCommand::is_lesson_step);
  const WriteTimes before = has_steps ? write_times(recipe) : WriteTimes{};
  const CommandRunner runner(recipe);
  Strings faults;
  for (const ShownCommand& command : commands) {
    append(faults, command_faults(recipe, runner, page, command));
  }
  if (!has_steps) return faults;
  for (const auto& [path, time] : write_times(recipe)) {
    if (before.contains(path) && before.at(path) == time) continue;
    faults.push_back(fmt::format("{}: {} was written while the commands ran, and is not in build/",
                                 page.path.string(), path.string()));
  }
  return faults;
}

}  // namespace hostside::book
