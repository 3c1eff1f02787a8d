#include "common/tools/update/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/support/terminal.hpp"

namespace hostside::cli {
namespace {

constexpr std::pair<Change::Kind, std::string_view> update_headings[] = {
    {Change::Kind::passed,
     "These answers have passed, so they stay as they are, although their starters changed:"},
    {Change::Kind::merged, "Your changes and the course's changes are merged in:"},
    {Change::Kind::restored,
     "You had deleted these files. The course changed them, so they are back:"},
    {Change::Kind::exercise_removed, "The newer course does not have these exercises:"},
    {Change::Kind::orphaned, "The newer course does not have these files. Your versions stay:"},
    {Change::Kind::kept,
     "These could not be merged, so your versions stay. Copy what you need from the course's "
     "version, and then delete that file:"},
    {Change::Kind::replaced,
     "These could not be merged. The course needs its own versions, so yours are now only in the "
     "backup:"}};

std::string report_lines(const Change& change, const Plan& plan) {
  std::string lines = "  " + printable(change.path) + '\n';
  if (change.kind != Change::Kind::kept) return lines;
  for (const std::string& part : change.conflicts) {
    lines += "    not merged: " + printable(part) + '\n';
  }
  const fs::path beside = path_beside(change.path);
  if (std::ranges::find(plan, beside.string(), &Change::path) != plan.end()) {
    lines += "    the course's version: " + printable(beside.filename().string()) + '\n';
  }
  return lines;
}

}  // namespace

std::string update_report(const Plan& plan) {
  std::size_t changed = 0;
  for (const Change& change : plan) changed += change.before == change.after ? 0 : 1;
  std::string report = fmt::format("Updated the course: {} changed.\n", counted(changed, "file"));
  for (const auto& [kind, heading] : update_headings) {
    std::string lines;
    for (const Change& change : plan) {
      if (change.kind == kind) lines += report_lines(change, plan);
    }
    if (!lines.empty()) report += '\n' + wrap(heading, "", Style::of_stdout().width) + lines;
  }
  return report;
}

}  // namespace hostside::cli
