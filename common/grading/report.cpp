#include "common/grading/report.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <system_error>
#include <utility>

#include "common/grading/modules.hpp"
#include "common/grading/settings.hpp"

namespace hostside::grading {
namespace {

int report_file = -1;
pid_t test_process = 0;
std::string* text_for_failure = nullptr;  // Never destroyed: finish() may be called during exit.

// In shared memory, so that a finding in a forked child also fails the test.
std::atomic<Verdict>* verdict_so_far = nullptr;

std::string json_of(const Note& note) {
  std::vector<std::string> frames;
  for (const std::uintptr_t return_address : note.stack) {
    // A return address belongs to the next instruction, which may be on the next line.
    if (const auto offset = offset_in_answer(return_address - 1))
      frames.push_back(std::to_string(*offset));
  }
  std::vector<std::string> lines;
  lines.reserve(note.lines.size());
  for (const auto& [file, line] : note.lines) {
    lines.push_back(fmt::format(R"({{"file":{},"line":{}}})", json_string(file), line));
  }
  return fmt::format(R"({{"text":{},"text_elsewhere":{},"frames":{},"lines":{},"symbol":{}}})",
                     json_string(note.text), json_string(note.text_elsewhere), json_array(frames),
                     json_array(lines), json_string(note.symbol));
}

void write_record(std::string_view type, const std::string& fields) {
  report_line(fmt::format("{{\"type\":\"{}\",{}}}\n", type, fields));
}

}  // namespace

void open_report() {
  const std::string path = setting("HOSTSIDE_REPORT");
  report_file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (report_file < 0) throw std::system_error(errno, std::generic_category(), path);
  void* const shared = mmap(nullptr, sizeof(std::atomic<Verdict>), PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::bad_alloc();
  verdict_so_far = new (shared) std::atomic<Verdict>(Verdict::passed);
  test_process = getpid();
}

void report_line(std::string_view line) {
  // One write to a file opened for appending, so that lines from several threads do not mix.
  if (write(report_file, line.data(), line.size()) < 0) std::_Exit(2);
}

// The JSON library would add several seconds to a student's first build, for this alone.
std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char byte : text) {
    const bool is_plain = byte >= ' ' && byte != '"' && byte != '\\';
    quoted += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\u{:04x}", byte);
  }
  return quoted + '"';
}

std::string json_array(const std::vector<std::string>& values) {
  std::string joined;
  for (const std::string& value : values) joined += (joined.empty() ? "" : ",") + value;
  return '[' + joined + ']';
}

void report_finding(const Finding& finding) {
  if (finding.kind() != RuleKind::warning) lower_verdict(Verdict::failed);
  std::vector<std::string> notes;
  notes.reserve(finding.notes.size());
  for (const Note& note : finding.notes) notes.push_back(json_of(note));
  write_record("finding",
               fmt::format(R"("id":{},"entry":{},"rule":{},"why":{},"notes":{})", finding.id,
                           static_cast<int>(finding.rule), json_string(finding.name()),
                           json_string(finding.why), json_array(notes)));
}

void report_unchecked(const std::string& what) {
  write_record("unchecked", R"("what":)" + json_string(what));
}

void lower_verdict(Verdict verdict) {
  Verdict seen = *verdict_so_far;
  while (seen < verdict && !verdict_so_far->compare_exchange_weak(seen, verdict)) {
  }
}

bool has_failed() { return *verdict_so_far != Verdict::passed; }

void print_on_failure(std::string text) {
  delete std::exchange(text_for_failure, new std::string(std::move(text)));
}

void finish() {
  constexpr std::array names{"passed", "failed", "unsupported", "error"};
  const Verdict verdict = *verdict_so_far;
  if (verdict != Verdict::passed && text_for_failure != nullptr)
    fmt::print("{}", *text_for_failure);
  std::fflush(nullptr);
  if (is_test_process()) {
    write_record("verdict",
                 R"("status":)" + json_string(names.at(static_cast<std::size_t>(verdict))));
  }
  // Not _exit, which checks a forked child.
  std::_Exit(verdict == Verdict::passed ? 0 : 1);
}

void give_up(const std::string& reason) {
  report_finding({.rule = Rule::course_error, .notes = {{reason}}});
  lower_verdict(Verdict::error);
  finish();
}

bool is_test_process() { return getpid() == test_process; }

void take_over_report() { test_process = getpid(); }

}  // namespace hostside::grading
