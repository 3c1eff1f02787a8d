#include "common/sim/device/findings.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "common/sim/device/breakpoints.hpp"

namespace hostside::sim {
namespace {

void print_finding(const Finding& finding) {
  std::string text = fmt::format("hostside: {}\n", finding.name());
  for (const Note& note : finding.notes) {
    const std::string place =
        note.lines.empty() ? ""
                           : fmt::format("{}:{}  ", note.lines.back().file, note.lines.back().line);
    text += fmt::format("  {}{}\n", place, note.text);
  }
  if (!finding.why.empty()) text += fmt::format("  {}\n", finding.why);
  std::fputs(text.c_str(), stderr);
  if (finding.kind() != RuleKind::deadlock) return;
  std::fflush(nullptr);
  std::_Exit(3);
}

struct FindingSink {
  std::mutex mutex;
  std::set<std::string> seen;
  /// A library's globals may make mistakes before anyone has set a handler.
  std::vector<Finding> before_handler;
  std::function<void(const Finding&)> handler = [this](const Finding& finding) {
    before_handler.push_back(finding);
    print_finding(finding);
  };
};

FindingSink& finding_sink() {
  static auto& sink = *new FindingSink;
  return sink;
}

std::string identity_of(const Finding& finding) {
  std::string identity = finding.name();
  for (const Note& note : finding.notes) {
    identity += '|';
    for (const std::uintptr_t frame : note.stack) identity += fmt::format("{},", frame);
    for (const auto& [file, line] : note.lines) identity += fmt::format(";{}:{}", file, line);
  }
  return identity;
}

}  // namespace

std::uint64_t next_finding_id() {
  static std::atomic<std::uint64_t> last{0};
  // A forked child writes to the same report, and must not repeat its parent's ids.
  return static_cast<std::uint64_t>(getpid()) << 24 | ++last;
}

void report(Finding finding) {
  FindingSink& sink = finding_sink();
  const std::scoped_lock lock(sink.mutex);
  if (!sink.seen.insert(identity_of(finding)).second) return;
  if (finding.id == 0) finding.id = next_finding_id();
  // The breakpoint comes after the finding is out, but a deadlock's handler ends the process.
  if (finding.kind() == RuleKind::deadlock) hostside_on_error();
  sink.handler(finding);
  if (finding.kind() == RuleKind::warning) {
    hostside_on_warning();
  } else if (finding.kind() != RuleKind::deadlock) {
    hostside_on_error();
  }
}

void report_simulator_bug(const Origin& origin, const std::exception& error) {
  report({.rule = Rule::simulator_bug,
          .notes = {origin.note(std::string("the simulator itself failed: ") + error.what())},
          .why = "This is not your mistake. Please report it to the course's authors."});
}

void set_finding_handler(std::function<void(const Finding&)> handler) {
  FindingSink& sink = finding_sink();
  const std::scoped_lock lock(sink.mutex);
  sink.handler = handler ? std::move(handler) : print_finding;
  for (const Finding& early : std::exchange(sink.before_handler, {})) sink.handler(early);
}

}  // namespace hostside::sim
