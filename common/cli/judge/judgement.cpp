#include "common/cli/judge/judgement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstring>

namespace hostside::cli {

Finding crash_finding(const Report::Crash& crash) {
  const auto finding = [&](Rule rule, const std::string& what, const char* why) {
    return Finding{rule, {{what, crash.place.stack}}, why};
  };
  if (crash.signal == SIGSEGV || crash.signal == SIGBUS) {
    if (crash.address == "device") {
      return finding(Rule::host_touched_device_memory, "host code read or wrote device memory",
                     "A device pointer is an address in the GPU's memory. Host code may pass the "
                     "pointer to a kernel or a CUDA call, but must not dereference it. Use a copy "
                     "to get the data, and a CUDA call to free it.");
    }
    if (crash.address == "freed-pinned") {
      return finding(
          Rule::host_touched_freed_memory, "touched pinned memory after it was freed",
          "Pinned memory no longer exists after it is freed, or after its context is destroyed.");
    }
    if (crash.address == "null") {
      return finding(
          Rule::crash, "crashed on a null pointer (segmentation fault)",
          "Look for a pointer that was never set, perhaps because the call that sets it failed.");
    }
    if (crash.address == "stack") {
      return finding(Rule::crash, "crashed: the stack overflowed",
                     "Look for a function that calls itself without end, or a huge local array.");
    }
    return finding(
        Rule::crash, "crashed on a bad address (segmentation fault)",
        "Look for an index out of range, or a pointer to an object that no longer exists.");
  }
  switch (crash.signal) {
    case SIGABRT:
      return finding(Rule::crash, "the program aborted",
                     "The cause can be a failed assert or a corrupted heap. It can also be an "
                     "exception that leaves a destructor, a thread or a noexcept function.");
    case SIGFPE: return finding(Rule::crash, "crashed on an integer division by zero", "");
    case SIGILL:
    case SIGTRAP:
      return finding(Rule::crash, "crashed on an illegal instruction",
                     "Look for a function that reaches its end without returning a value.");
    case SIGKILL:
      return finding(Rule::crash, "the program was killed from outside",
                     "The operating system kills a program when it runs out of memory.");
    default: return finding(Rule::crash, fmt::format("crashed: {}", strsignal(crash.signal)), "");
  }
}

namespace {

Finding limit_finding(Limit limit, double time_limit, const Report& report, const Locate& locate) {
  Finding finding{Rule::timeout,
                  {{fmt::format("still running after {:g} s", time_limit)}},
                  "Look for a loop that never ends, or a wait for something that never happens."};
  if (limit == Limit::output) {
    finding = {Rule::endless_output,
               {{fmt::format("stopped after printing {} MiB", test_output_limit / mebibyte)}},
               "Look for a loop that prints and never ends."};
  } else if (limit == Limit::memory) {
    finding = {
        Rule::memory_limit,
        {{fmt::format("stopped after taking {} MiB of memory", test_memory_limit / mebibyte)}},
        "Look for a loop that allocates and never ends, or a size that is far too large."};
  }
  for (const Note& stack : report.stacks) {
    Note note = locate(stack);
    if (note.line == 0 || std::ranges::count(finding.notes, note.line, &Note::line) > 0) continue;
    note.text =
        finding.line() == 0 ? finding.notes.front().text : "another thread was at this line";
    if (finding.line() == 0) finding.notes.clear();
    finding.notes.push_back(note);
  }
  return finding;
}

Finding early_exit_finding(const Report& report, int status, const Locate& locate) {
  Note note = locate(report.exit.value_or(Note{}));
  // These leave no stack behind, so the best that we can do is to point at the call.
  for (const char* function : {"_exit", "_Exit", "quick_exit", "exit"}) {
    if (note.line == 0) note = locate({.symbol = function});
  }
  note.text = fmt::format("ended the program (exit status {}) before the test was over", status);
  return {Rule::early_exit,
          {note},
          "Your code is called by a larger program, and must return to it. Report a failure by "
          "returning or throwing."};
}

/// The dynamic loader ends a process with status 127 and one line.
bool loader_said(const Outcome& outcome, std::string_view words) {
  return outcome.ending.exit_status == 127 && contains(outcome.output, words);
}

TestResult judge_verdict(const Report& report) {
  if (report.verdict == "unsupported") return {.status = Status::unsupported};
  if (report.verdict == "error") return {.status = Status::not_graded};
  if (report.verdict == "failed" || !report.findings.empty()) return {.status = Status::failed};
  if (report.verdict == "passed" && !report.malformed) return {.status = Status::passed};
  return course_fault("the grader wrote a report that cannot be read");
}

TestResult judge_ending(const Report& report, const Outcome& outcome, double time_limit,
                        const Locate& locate) {
  const auto ended = [](Status status, Finding finding) {
    return TestResult{.status = status, .findings = {std::move(finding)}};
  };
  if (outcome.limit != Limit::none) {
    return ended(outcome.limit == Limit::memory ? Status::crashed : Status::timeout,
                 limit_finding(outcome.limit, time_limit, report, locate));
  }
  if (report.crash || outcome.ending.signal != 0) {
    Finding crash = crash_finding(report.crash.value_or(Report::Crash{outcome.ending.signal}));
    crash.notes.front() = locate(crash.notes.front());
    return ended(Status::crashed, crash);
  }
  if (loader_said(outcome, "error while loading shared libraries") ||
      (outcome.ending.exit_status == 2 && outcome.output.starts_with("grader: "))) {
    return course_fault("the grader could not start");
  }
  if (loader_said(outcome, "undefined symbol: cu")) {
    const std::string name = outcome.output.substr(outcome.output.rfind("undefined symbol: ") + 18);
    return ended(Status::unsupported, {Rule::unsupported, {{trim(name) + " is not available"}}});
  }
  if (report.exit || report.verdict.empty() ||
      (report.verdict == "passed" && outcome.ending.exit_status != 0)) {
    return ended(Status::crashed, early_exit_finding(report, outcome.ending.exit_status, locate));
  }
  return judge_verdict(report);
}

}  // namespace

TestResult judge(const Report& report, const Outcome& outcome, double time_limit,
                 const Locate& locate) {
  TestResult result = judge_ending(report, outcome, time_limit, locate);

  // What was reported before a crash or a hang is likely its cause, so it comes first.
  constexpr std::size_t most_findings = 20;
  std::vector<Finding> reported;
  for (const Finding& finding : report.findings) {
    if (reported.size() < most_findings) add_if_new(reported, finding, locate);
  }
  result.findings.insert(result.findings.begin(), reported.begin(), reported.end());
  if (result.status != Status::passed && result.findings.empty()) {
    result =
        course_fault(fmt::format("the test ended as \"{}\" and gave no reason", report.verdict));
  }
  for (const Finding& warning : report.warnings) add_if_new(result.warnings, warning, locate);
  result.unchecked = report.unchecked;
  result.output = outcome.output;
  result.peak_bytes = outcome.ending.peak_bytes;
  return result;
}

TestResult course_fault(const std::string& what) {
  return {.status = Status::not_graded,
          .findings = {{.rule = Rule::course_error, .notes = {{what}}}}};
}

}  // namespace hostside::cli
