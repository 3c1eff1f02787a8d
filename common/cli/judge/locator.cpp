#include "common/cli/judge/locator.hpp"

#include <algorithm>
#include <cpptrace/basic.hpp>
#include <cpptrace/utils.hpp>
#include <mutex>
#include <utility>

#include "common/course/source_text.hpp"
#include "common/course/starter.hpp"

namespace hostside::cli {
namespace {

bool take_first_own(Note& note, const std::vector<KernelLine>& lines, const FileNames& files) {
  for (const auto& [name, line] : lines) {
    std::error_code ignored;
    for (const auto& [then, now] : files) {
      const bool is_own =
          then == fs::path(name).lexically_normal() || fs::equivalent(name, then, ignored);
      if (line <= 0 || !is_own) continue;
      note.file = now;
      note.line = line;
      return true;
    }
  }
  return false;
}

bool is_same_place(const Note& one, const Note& other) {
  return one.line == other.line &&
         (one.line != 0 ? one.file == other.file : one.text == other.text);
}

}  // namespace

std::vector<KernelLine> resolve_frames(const CallStack& frames, const fs::path& module) {
  if (frames.empty()) return {};
  cpptrace::object_trace trace;
  for (const std::uint64_t address : frames) trace.frames.push_back({address, address, module});

  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  // By default every module stays open, and watching makes a new one at each save.
  cpptrace::experimental::set_cache_mode(cpptrace::cache_mode::hybrid);
  std::vector<KernelLine> lines;
  bool called_launch_stub = false;
  for (const cpptrace::stacktrace_frame& frame : trace.resolve()) {
    // `kernel<<<>>>` calls a host function that nvcc places at the kernel's definition, which calls
    // the stub. The launch that the student wrote is one frame further out.
    const bool is_launch_stub = contains(frame.symbol, "__device_stub_");
    if (std::exchange(called_launch_stub, is_launch_stub) || is_launch_stub) continue;
    lines.push_back({frame.filename, static_cast<int>(frame.line.value_or(0))});
  }
  return lines;
}

Locate locator_for(fs::path binary, FileNames files, std::string source) {
  return [binary = std::move(binary), files = std::move(files),
          source = std::move(source)](Note note) {
    if (!take_first_own(note, note.lines, files) &&
        !take_first_own(note, resolve_frames(note.stack, binary), files) && !note.symbol.empty()) {
      note.line = line_of_name(source, note.symbol);
    }
    return note;
  };
}

bool add_if_new(std::vector<Finding>& findings, Finding finding, const Locate& locate) {
  for (Note& note : finding.notes) {
    note = locate(note);
    if (note.line == 0 && !note.text_elsewhere.empty()) note.text = note.text_elsewhere;
  }
  for (const Finding& earlier : findings) {
    if (earlier.name() == finding.name() &&
        std::ranges::equal(earlier.notes, finding.notes, is_same_place)) {
      return false;
    }
  }
  findings.push_back(std::move(finding));
  return true;
}

void guess_line(Finding& finding, const Answer& answer, const Recipe& recipe) {
  if (finding.line() != 0 || answer.problem != Answer::Problem::none) return;
  // A build error comes from something that the student changed, not from what is left to do.
  int line = finding.rule == Rule::build_error ? 0 : line_of_first_todo(answer.source);
  if (line == 0) {
    const Versions versions = load_versions(recipe.source_dir, answer.exercise);
    line = line_of_first_difference(answer.source, versions.starter);
  }
  finding.notes.front().line = std::max(line, 1);
  finding.line_is_guess = true;
}

}  // namespace hostside::cli
