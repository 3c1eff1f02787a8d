#include "common/cli/output/solution_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/cli/output/link.hpp"
#include "common/course/lesson_pages.hpp"
#include "common/course/starter.hpp"
#include "common/support/error.hpp"
#include "common/support/watchdog.hpp"

namespace hostside::cli {
namespace {

struct DifferenceLine {
  char mark = ' ';  ///< '-' is only in the answer, and '+' only in the solution
  int number = 0;   ///< in the answer; for '+', the line that it would come before
  std::string text;

  bool is_comment() const { return trim(text).starts_with("//"); }
  bool is_changed_code() const { return mark != ' ' && !is_comment() && !trim(text).empty(); }
};
using Hunk = std::vector<DifferenceLine>;

/// Spacing and blank lines are not worth a student's attention.
std::vector<Hunk> hunks_between(const Recipe& recipe, const std::string& yours,
                                const std::string& solution) {
  const ScratchFolder folder(recipe.scratch_dir());
  write_file(folder.path() / "yours", yours);
  write_file(folder.path() / "solution", solution);
  const Outcome difference = run_program(
      {.arguments = {"diff", "-U2", "-w", "-B", "yours", "solution"}, .folder = folder.path()});
  if (difference.ending.exit_status > 1) throw SetupError("diff failed: " + difference.output);

  std::vector<Hunk> hunks;
  int number = 0;
  for (const std::string& line : split_lines(difference.output)) {
    if (line.starts_with("@@ -")) {
      hunks.emplace_back();
      number = std::stoi(line.substr(4));
    } else if (!hunks.empty() && !line.empty() && !line.starts_with('\\')) {
      hunks.back().push_back({line[0], number, printable(line.substr(1))});
      if (line[0] != '+') ++number;
    }
  }
  return hunks;
}

std::string hunk_text(const Hunk& hunk, const Style& style) {
  std::string text;
  std::string reason;
  const auto end_reason = [&] {
    for (const std::string& line : split_lines(wrap(trim(reason), " why: ", style.width))) {
      text += style.paint(Colour::yellow, line) + '\n';
    }
    reason.clear();
  };
  for (const DifferenceLine& line : hunk) {
    if (line.mark == '+' && line.is_comment()) {
      const std::string comment = trim(line.text);
      reason +=
          ' ' + trim(comment.substr(std::min(comment.find_first_not_of('/'), comment.size())));
      continue;
    }
    end_reason();
    if (line.mark == '+') {
      text += style.paint(Colour::green, "     + " + line.text);
    } else {
      text += style.paint(line.mark == '-' ? Colour::red : Colour::faint,
                          fmt::format("{:>4} {} {}", line.number, line.mark, line.text));
    }
    text += '\n';
  }
  end_reason();
  return text;
}

std::string introduction(const std::vector<Hunk>& hunks, const Score& score) {
  const bool code_differs = std::ranges::any_of(hunks, [](const Hunk& hunk) {
    return std::ranges::any_of(hunk, &DifferenceLine::is_changed_code);
  });
  if (!code_differs) return "Your code is the same as the solution's. Only the comments differ.";
  return fmt::format(
      "The solution differs from your answer in {}.{} Lines with - are yours, lines with + are the "
      "solution's, and 'why' marks its reasons.",
      counted(hunks.size(), "place"),
      score.status == Status::passed ? " Your answer passed, so the differences are not mistakes."
                                     : "");
}

}  // namespace

std::string explained_difference(const Recipe& recipe, const Answer& answer, const Score& score,
                                 const Style& style) {
  const bool is_text = answer.problem == Answer::Problem::none;
  const std::vector<Hunk> hunks =
      hunks_between(recipe, is_text ? answer.source : "",
                    load_versions(recipe.source_dir, answer.exercise).solution);
  if (hunks.empty()) return "Your answer is the same as the solution.\n";

  std::string text = wrap(is_text ? introduction(hunks, score)
                                  : "Your file is missing or is not UTF-8 text, so here is all of "
                                    "the solution.",
                          "", style.width);
  if (!score.findings.empty() && is_text) {
    const Score::Cause& cause = score.findings.front();
    text += fmt::format("\nYour answer fails at {}\n{}",
                        link_to(recipe, answer.file, cause.line, style),
                        wrap(printable(cause.message), "  ", style.width));
  }
  for (const Hunk& hunk : hunks) {
    const auto first =
        std::ranges::find_if(hunk, [](const auto& line) { return line.mark != ' '; });
    text += '\n' + link_to(recipe, answer.file, first->number, style) + '\n';
    text += hunk_text(hunk, style);
  }
  return text +
         "\nRead: " + link_to(recipe, page_of(recipe.source_dir, answer.exercise), 0, style) + '\n';
}

}  // namespace hostside::cli
