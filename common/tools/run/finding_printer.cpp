#include "common/tools/run/finding_printer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/course/lesson_pages.hpp"

namespace hostside::cli {
namespace {

bool is_error(const Finding& finding) {
  const RuleKind kind = finding.kind();
  return kind != RuleKind::unsupported && kind != RuleKind::course_fault &&
         kind != RuleKind::warning && finding.rule != Rule::interrupted;
}

std::string headline_of(const Finding& finding) {
  switch (finding.rule) {
    case Rule::unsupported: return "UNSUPPORTED by the simulator";
    case Rule::cannot_check: return "CANNOT CHECK this program";
    case Rule::simulator_bug: return "SIMULATOR BUG";
    case Rule::course_error: return "COURSE ERROR";
    case Rule::interrupted: return "INTERRUPTED";
    default: return (is_error(finding) ? "ERROR " : "WARNING ") + finding.name();
  }
}

std::string where_to_read(const Recipe& recipe, const RuleEntry& rule) {
  if (rule.lesson.empty()) return {};
  const fs::path readme = recipe.source_dir / page_with_heading(recipe.source_dir, rule.lesson,
                                                                std::string(rule.section));
  return fmt::format("  Read: {}#{}\n", as_seen_from_here(readme), rule.section);
}

}  // namespace

bool FindingPrinter::has_shown(RuleKind kind) const {
  return std::ranges::count(shown_, kind, &Finding::kind) > 0;
}

std::size_t FindingPrinter::errors() const { return std::ranges::count_if(shown_, is_error); }

void FindingPrinter::show(const Finding& finding) {
  if (!add_if_new(shown_, finding, locate)) return;
  std::string notes;
  for (const Note& note : shown_.back().notes) {
    const std::string place =
        style_.paint(Colour::cyan, fmt::format("{}:{}", note.file, note.line));
    notes += fmt::format("  {}{}\n", note.line == 0 ? "" : place + "  ",
                         replace_all(printable(trim(note.text)), "\n", "\n    "));
  }
  tell(fmt::format(
      "{}\n{}{}{}",
      style_.paint(is_error(finding) ? Colour::red : Colour::yellow, headline_of(finding)), notes,
      wrap(printable(finding.why), "  ", style_.width),
      where_to_read(recipe_, entry_of(finding.rule))));
}

}  // namespace hostside::cli
