#include "common/cli/output/verdict_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/cli/output/failure_text.hpp"
#include "common/cli/output/link.hpp"

namespace hostside::cli {
namespace {

std::string label_of(Status status) {
  std::string label = replace_all(name_of(status), "_", " ");
  for (char& c : label) c = static_cast<char>(std::toupper(c));
  return label;
}

/// The first warning. It is shown only after a pass, when there is nothing more urgent to say.
std::string warning_text(const Result& result) {
  const Finding* warning = result.first_warning();
  if (warning == nullptr || result.status() != Status::passed) return {};
  return fmt::format("Warning, line {}: {}. {}", warning->line(), warning->notes[0].text,
                     warning->why);
}

std::string remarks(const Result& result, const Style& style) {
  std::string text = wrap(printable(result.gpu_remark), "  ", style.width);
  text += wrap(printable(warning_text(result)), "  ", style.width);
  for (const std::string& item : result.not_checked()) {
    text += fmt::format("  {} {}\n", style.paint(Colour::yellow, "Not checked on the GPU:"), item);
  }
  if (result.left_out > 0) {
    text += fmt::format("  {} left out by --skip-tag.\n", counted(result.left_out, "test"));
  }
  return text;
}

}  // namespace

std::string status_label(Status status, const Style& style) {
  const bool undecided = status == Status::not_graded || status == Status::unsupported;
  if (undecided) return style.paint(Colour::yellow, label_of(status));
  return style.paint(status == Status::passed ? Colour::green : Colour::red, label_of(status));
}

std::string full_verdict(const Result& result, const Recipe& recipe, const Style& style) {
  const TestResult* failure = result.first_failure();
  if (failure == nullptr) return brief_verdict(result, style);
  std::string heading = result.answer.exercise.id();
  if (!failure->test.name.empty()) heading += ": " + failure->test.name;
  return fmt::format("{} {}\n{}{}", status_label(result.status(), style),
                     style.paint(Colour::bold, heading), failure_text(result, recipe, style),
                     remarks(result, style));
}

std::string first_cause_verdict(const Result& result, const Recipe& recipe, const Style& style) {
  const TestResult* failure = result.first_failure();
  if (failure == nullptr) return brief_verdict(result, style);
  const std::string label = status_label(result.status(), style);
  std::string heading = label + '\n';
  if (!failure->test.name.empty()) {
    const auto passed = std::ranges::count(result.tests, Status::passed, &TestResult::status);
    const std::string words = fmt::format("{} ({} of {} pass)", failure->test.name, passed,
                                          counted(result.tests.size() + result.cut_off, "test"));
    heading = label + ' ' +
              trim(wrap(words, std::string(columns_of(label) + 1, ' '), style.width)) + '\n';
  }
  return heading + first_cause_text(result, recipe, style) + remarks(result, style);
}

std::string brief_verdict(const Result& result, const Style& style) {
  const std::string id = result.answer.exercise.id();
  std::string detail = result.tests.empty() ? "no test ran" : counted(result.tests.size(), "test");
  if (result.backend == Backend::gpu) detail += " on the GPU";
  if (result.confirmed_on_gpu) detail += ", confirmed on the GPU";
  if (const TestResult* failure = result.first_failure()) {
    detail = gist(*failure, label_of(result.status()).size() + id.size() + 5, style);
  }
  return fmt::format("{} {}  {}\n{}", status_label(result.status(), style), id,
                     style.paint(Colour::faint, "(" + detail + ")"), remarks(result, style));
}

std::string totals_line(const std::vector<Score>& scores) {
  int passed = 0;
  int points = 0;
  int max_points = 0;
  for (const Score& score : scores) {
    passed += score.status == Status::passed ? 1 : 0;
    points += score.points;
    max_points += score.max_points;
  }
  return fmt::format("{} of {} passed, {} of {} points.\n", passed,
                     counted(scores.size(), "exercise"), points, max_points);
}

}  // namespace hostside::cli
