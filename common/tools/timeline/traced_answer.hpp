#pragma once

#include <optional>

#include "common/cli/judge/grader.hpp"
#include "common/cli/judge/locator.hpp"
#include "common/tools/timeline/annotated_trace.hpp"
#include "common/tools/timeline/function_name.hpp"

namespace hostside::cli {

/// Has the answer and its solution compiled so that the trace says when the grader calls them.
/// Ordinary grading does without this, because it makes every function slower.
inline Answer with_traced_entries(Answer answer) {
  const std::string flag = "--param=tsan-instrument-func-entry-exit=1";
  answer.exercise.flags.push_back(answer.exercise.needs_nvcc() ? "-Xcompiler=" + flag : flag);
  return answer;
}

/// One answer's tests, with the trace of each.
class TracedAnswer {
 public:
  TracedAnswer(const Recipe& recipe, const Grader& grader, const Answer& answer, std::uint64_t seed)
      : traces_(recipe.scratch_dir()),
        result_(grader.grade(answer,
                             {.backend = Backend::sim, .seed = seed, .traces = traces_.path()})),
        source_(split_lines(answer.source)),
        locate_(locator_for(result_.module.file, result_.module.answer_file)) {}

  const Result& result() const { return result_; }
  const Locate& locate() const { return locate_; }
  bool has_run() const { return !result_.tests.front().test.name.empty(); }
  void hide_source() { source_.clear(); }

  std::vector<Remark> remarks_of(const TestResult& test) const {
    constexpr std::size_t most = 4;
    std::vector<Remark> remarks;
    for (const Finding& finding : test.findings) {
      // The last says how the test ended.
      if (remarks.size() >= most && &finding != &test.findings.back()) continue;
      remarks.emplace_back(finding, [this](const Note& note) { return source_line(note.line); });
    }
    return remarks;
  }

  AnnotatedTrace run_of(const TestResult& test) {
    const fs::path trace = traces_.path() / std::to_string(test.test.index);
    return AnnotatedTrace(
        parse_trace(try_read_file(trace).value_or("")),
        [&](const Trace::Frames& frames) { return author_of(frames, test.reference); },
        remarks_of(test));
  }

 private:
  SourceLine source_line(int number) const {
    const bool is_there = number > 0 && static_cast<std::size_t>(number) <= source_.size();
    return {.number = number, .text = is_there ? source_[number - 1] : ""};
  }

  int line_of(const CallStack& frames) {
    const auto [known, is_new] = lines_.try_emplace(frames);
    if (is_new) known->second = locate_({.stack = frames}).line;
    return known->second;
  }

  OutermostFunction outermost_of(const CallStack& frames) {
    for (std::size_t i = frames.size(); i-- > 0;) {
      if (line_of({frames[i]}) == 0) continue;
      const auto [name, is_new] = function_names_.try_emplace(frames[i]);
      if (is_new) name->second = function_name(result_.module.file, frames[i]);
      return {name->second, i + 1 < frames.size() ? frames[i + 1] : 0};
    }
    return {};
  }

  Author author_of(const Trace::Frames& frames, const fs::path& reference_file) {
    for (const auto& [file, addresses] : frames) {
      if (file == reference_file && file != result_.module.file) return {Author::Kind::reference};
      // The rest of the module is the grader's adapter.
      if (file != result_.module.file || line_of(addresses) == 0) continue;
      // A stack that never leaves the module was too deep to record, and lacks its outer frames.
      return {Author::Kind::user, source_line(line_of(addresses)), addresses,
              frames.size() > 1 ? outermost_of(addresses) : OutermostFunction{}};
    }
    return {Author::Kind::grader};
  }

  ScratchFolder traces_;
  Result result_;
  Strings source_;
  Locate locate_;
  std::map<CallStack, int> lines_;  ///< by frames, since finding one is slow
  std::map<std::uint64_t, std::string> function_names_;
};

/// An answer that has been graded on the simulator, and the solution beside it.
struct TracedExercise {
  TracedExercise(const Recipe& recipe, const Answer& answer, std::uint64_t seed)
      : grader(recipe, {answer.exercise}), yours(recipe, grader, answer, seed) {
    if (!yours.has_run() || answer.origin == Answer::Origin::solution) return;
    solution.emplace(recipe, grader, solution_answer(recipe, answer.exercise), seed);
    // As with ./course solution, its text is not shown unasked before a pass.
    if (yours.result().status() != Status::passed) solution->hide_source();
  }

  const Grader grader;
  TracedAnswer yours;
  std::optional<TracedAnswer> solution;  ///< unless that is the answer, or no test could run
};

}  // namespace hostside::cli
