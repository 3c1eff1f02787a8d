#include "common/tools/timeline/annotated_trace.hpp"

#include <algorithm>
#include <set>

#include "common/tools/timeline/first_bad_step.hpp"

namespace hostside::cli {

Remark::Remark(Finding of, const Quote& quote) : finding(std::move(of)) {
  for (const Note& note : finding.notes) {
    lines.push_back(finding.line_is_guess ? SourceLine{} : quote(note));
  }
}

AnnotatedTrace::AnnotatedTrace(Trace trace, const Attribute& attribute, std::vector<Remark> remarks)
    : trace_(std::move(trace)), remarks_(std::move(remarks)) {
  const auto add_author = [&](int stack) {
    if (!authors_.contains(stack)) authors_[stack] = attribute(trace_.stacks[stack]);
  };
  for (const Trace::Step& step : trace_.steps) add_author(step.stack);
  for (const auto& event : trace_.recording.events) add_author(event.stack);
  for (const auto& [id, work] : trace_.recording.work) add_author(work.stack);
  for (Remark& remark : remarks_) find_steps(remark);
}

bool AnnotatedTrace::is_marked(std::size_t step) const {
  for (const Remark& remark : remarks_) {
    if (std::ranges::binary_search(remark.steps, step)) return true;
  }
  return false;
}

/// A note knows its line, but not which time through that line it means.
std::optional<std::size_t> AnnotatedTrace::likeliest_step(const Remark& remark, std::size_t note,
                                                          std::size_t found_at) const {
  enum class Fit { none, same_line, same_call, unfinished };
  std::optional<std::size_t> best;
  Fit best_fit = Fit::none;
  for (std::size_t i = 0; i < trace_.steps.size(); ++i) {
    const Trace::Step& step = trace_.steps[i];
    if (step.is_annotation()) continue;
    if (step.began_at > found_at || author_of(step).line != remark.lines[note]) continue;
    const bool is_pending = step.work != 0 && trace_.work.at(step.work).ran_at >= found_at &&
                            (remark.ends_run || found_at != Trace::never);
    const bool is_same_call = author_of(step).frames == remark.finding.notes[note].stack;
    Fit fit = is_same_call ? Fit::same_call : Fit::same_line;
    if (is_pending || step.never_returned) fit = Fit::unfinished;
    if (remark.ends_run && fit != Fit::unfinished && !step.is_poll() && !step.is_flag) continue;
    // Of work that has yet to finish, it is the oldest that is running. Otherwise take the latest.
    if (fit < best_fit || (is_pending && fit == best_fit)) continue;
    best = i;
    best_fit = fit;
  }
  return best;
}

std::vector<std::size_t> AnnotatedTrace::steps_of_race(const Trace::Discovery& race) const {
  const std::size_t first = first_bad_step(trace_, race);
  const std::size_t named = race.pair.back();
  // The line that the finding names must be red too.
  if (author_of(trace_.steps[first]).line == author_of(trace_.steps[named]).line) {
    return {race.pair.front(), first};
  }
  return {race.pair.front(), first, named};
}

void AnnotatedTrace::find_steps(Remark& remark) const {
  const Finding& finding = remark.finding;
  const auto discovery = trace_.discoveries.find(finding.id);
  const bool is_traced = discovery != trace_.discoveries.end();
  if (is_traced && !discovery->second.pair.empty()) {
    remark.steps = steps_of_race(discovery->second);
    remark.is_race = discovery->second.is_unordered;
    return;
  }
  const std::size_t found_at = is_traced ? discovery->second.found_at : Trace::never;
  // It may be about steps that were not recorded.
  if (trace_.is_full && found_at == Trace::never) return;

  remark.ends_run = finding.kind() == RuleKind::ending || finding.kind() == RuleKind::waits ||
                    finding.rule == Rule::running_at_exit;
  std::set<std::size_t> steps;
  for (std::size_t note = 0; note < finding.notes.size(); ++note) {
    if (remark.lines[note].number == 0) continue;
    if (const auto step = likeliest_step(remark, note, found_at)) steps.insert(*step);
  }
  remark.steps.assign(steps.begin(), steps.end());
}

}  // namespace hostside::cli
