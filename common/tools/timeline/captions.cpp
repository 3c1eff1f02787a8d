#include "common/tools/timeline/captions.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "common/support/text.hpp"
#include "common/tools/timeline/html.hpp"
#include "common/tools/timeline/time_view.hpp"

namespace hostside::cli {
namespace {

std::string title_of_annotation(const Trace::Step& step) {
  const char* what = step.kind == Trace::Step::Kind::range_start ? "range starts" : "range ends";
  return element("span", "tag range", step.kind == Trace::Step::Kind::mark ? "mark" : what) +
         element("em", "", markup_text(shorten(step.name, 200)));
}

std::string title_of_step(const Trace::Step& step, const Trace::Work* work) {
  if (step.is_annotation()) return title_of_annotation(step);
  if (step.is_access()) {
    return element("em", "",
                   html_sentence(fmt::format(
                       "{} {}{}", step.kind == Trace::Step::Kind::write ? "writes" : "reads",
                       step.is_flag ? "a flag in " : "", step.name)));
  }
  if (work != nullptr && work->kind == sim::TracedWork::kernel) {
    return element("b", "", markup_text(work->name + work->detail));
  }
  if (step.kind == Trace::Step::Kind::call) return element("b", "", markup_text(step.name));
  if (work == nullptr) return element("em", "", "still in " + markup_text(step.name));
  if (!work->is_marker()) return element("b", "", markup_text(work->name));
  return element("em", "", work->stream == 0 ? "an empty node" : "the graph ends");
}

std::string outcome_of_step(const Trace::Step& step) {
  if (step.never_returned) return element("span", "tag stuck", "never returned");
  if (step.is_poll()) return element("span", "tag", "not ready");
  if (!step.error.empty()) {
    return element("span", "tag error", markup_text(step.error)) +
           element("span", "detail", html_sentence(step.reason));
  }
  return step.blocks ? element("span", "tag waits", "host waits") : "";
}

}  // namespace

Captions::Captions(const AnnotatedTrace& run, const Lanes& lanes, const std::vector<Row>& rows)
    : run_(run), lanes_(lanes) {
  std::set<std::string> handles;
  std::set<std::string> files;
  for (const Row& row : rows) {
    if (row.kind != Row::Kind::step) continue;
    const Trace::Step& step = run.trace().steps[row.first];
    if (!step.contexts) continue;
    if (const SourceLine& line = run.author_of(step).line; line.number != 0)
      files.insert(line.file);
    for (const Trace::Context& context : *step.contexts) handles.insert(context.handle);
  }
  has_several_contexts_ = handles.size() > 1;
  has_several_files_ = files.size() > 1;
}

std::string Captions::chip_for(const Trace::Context& context) {
  constexpr std::size_t colours = 5;
  std::size_t colour = context.device;
  std::string name = fmt::format("primary {}", context.device);
  if (!context.is_primary) {
    const std::size_t index =
        own_contexts_.emplace(context.handle, own_contexts_.size()).first->second;
    colour = 2 + index % (colours - 2);
    name = index < 26 ? fmt::format("context {:c}", 'A' + static_cast<int>(index))
                      : fmt::format("context {}", index + 1);
  }
  return element("span",
                 fmt::format("chip c{}{}", colour % colours, context.is_destroyed ? " gone" : ""),
                 name,
                 attribute("title", fmt::format("on device {}{}", context.device,
                                                context.is_destroyed ? ", and destroyed" : "")));
}

std::string Captions::of_lane(const Lanes::Lane& lane) {
  return element("b", "", markup_text(lane.name)) + element("small", "", markup_text(lane.kind)) +
         (lane.context && has_several_contexts_ ? chip_for(*lane.context) : "");
}

/// What the name of a call does not tell.
std::string Captions::effect_of(const Trace::Step& step) const {
  if (step.work != 0) {
    const Trace::Work& work = run_.trace().work.at(step.work);
    if (work.kind == sim::TracedWork::wait_value &&
        run_.author_of(step).kind == Author::Kind::grader) {
      return "blocks the stream, to test whether your code waits for it";
    }
    const std::string detail = work.kind == sim::TracedWork::kernel ? "" : work.detail;
    return work.stream != 0 ? detail : detail + (detail.empty() ? "" : ", ") + "from the graph";
  }
  if (step.kind != Trace::Step::Kind::call || !step.error.empty()) return {};
  if (step.effect == sim::CallEffect::captured) return "captured, not run";
  const bool had_no_record = step.effect == sim::CallEffect::waited_for_no_record;
  return had_no_record ? "does nothing: the event has no record" : "";
}

std::string Captions::of_step(const Trace::Step& step) const {
  const Author& author = run_.author_of(step);
  const std::string effect = effect_of(step);
  std::string caption = author.kind == Author::Kind::user ? "" : element("span", "tag", "grader");
  caption += title_of_step(step, step.work == 0 ? nullptr : &run_.trace().work.at(step.work));
  if (!effect.empty()) caption += element("span", "detail", markup_text(effect));
  caption = element("p", "", caption + outcome_of_step(step));
  if (author.line.text.empty()) return caption;
  const std::string source = shorten(trim(author.line.text), 200);
  const std::string file = author.line.file.substr(author.line.file.rfind('/') + 1);
  const std::string place =
      (has_several_files_ ? file + ':' : "") + std::to_string(author.line.number);
  return caption + element("p", "source",
                           element("span", "line", markup_text(place)) + markup_text(source),
                           attribute("title", file_and_line(author.line) + "  " + source));
}

std::string Captions::of_function(const Trace::Step& first_step) const {
  const std::string name = shorten(run_.author_of(first_step).outermost.name, 80);
  const auto lane = lanes_.of_thread(first_step.thread);
  const bool names_thread = lane && lanes_.host_count() > 1;
  return element("p", "",
                 element("code", "", markup_text(name)) + "is called" +
                     (names_thread ? " on " + lanes_.all()[*lane].name : ""));
}

std::string Captions::of_fold(const Row& row) const {
  if (row.kind == Row::Kind::repeats) {
    return fmt::format("the {} above, {} more times",
                       row.period == 1 ? "row" : counted(row.period, "row"), row.times);
  }
  std::size_t count = 0;
  for (std::size_t i = row.first; i < row.end; ++i) count += run_.is_users(i) ? 1 : 0;
  return counted(count, "step") + " left out, to keep this short";
}

/// A stack is shown where it changes, and at every call if there is more than one context.
std::string Captions::context_stacks_after(const Row& row) {
  const std::vector<Trace::Step>& steps = run_.trace().steps;
  std::map<int, const Trace::ContextStack*> stacks;
  for (std::size_t i = row.first; i < row.end; ++i) {
    if (steps[i].contexts) stacks[steps[i].thread] = &*steps[i].contexts;
  }
  // A function starts with the stack that the grader's hidden calls have made.
  for (std::size_t i = row.first; row.kind == Row::Kind::function && stacks.empty() && i-- > 0;) {
    if (steps[i].contexts && steps[i].thread == steps[row.first].thread) {
      stacks[steps[i].thread] = &*steps[i].contexts;
    }
  }
  std::string html;
  for (const auto& [thread, stack] : stacks) {
    const auto lane = lanes_.of_thread(thread);
    const bool has_changed = std::exchange(stacks_shown_[thread], *stack) != *stack;
    if (!lane || !(has_changed || (has_several_contexts_ && row.kind == Row::Kind::step))) continue;
    std::string chips = lanes_.host_count() > 1 ? lanes_.all()[*lane].name + "'s stack" : "stack";
    for (const Trace::Context& context : *stack) chips += chip_for(context);
    if (stack->empty()) chips += element("span", "chip none", "empty");
    html += element("p", has_changed ? "stack" : "stack same", chips);
  }
  return html;
}

std::string Captions::of_row(const Row& row) {
  const std::vector<Trace::Step>& steps = run_.trace().steps;
  switch (row.kind) {
    case Row::Kind::step: return of_step(steps[row.first]) + context_stacks_after(row);
    case Row::Kind::function: return of_function(steps[row.first]) + context_stacks_after(row);
    case Row::Kind::difference:
      return element("p", "",
                     row.first < steps.size()
                         ? "The two sides first differ here."
                         : "The two sides first differ here. This side has no more steps.");
    default: return element("p", "", of_fold(row)) + context_stacks_after(row);
  }
}

std::string label_of_work(const Trace::Work& work) {
  switch (work.kind) {
    case sim::TracedWork::upload: return "upload";
    case sim::TracedWork::download: return "download";
    case sim::TracedWork::wait_value: return "hold";
    case sim::TracedWork::write_value: return "write";
    case sim::TracedWork::allocate: return "allocate";
    case sim::TracedWork::event_record: return "record";
    case sim::TracedWork::event_wait: return "wait";
    case sim::TracedWork::graph_edge: return "graph";
    default: return work.name;
  }
}

std::string note_html(const Remark& remark, std::size_t note) {
  const SourceLine& line = remark.lines[note];
  const std::string place =
      line.number == 0 ? "" : element("span", "place", markup_text(file_and_line(line))) + ' ';
  return place + html_sentence(shorten(trim(remark.finding.notes[note].text), 4000));
}

std::string remark_html(const Remark& remark) {
  std::string html = element("p", "rule", markup_text(remark.finding.name()));
  for (std::size_t note = 0; note < remark.lines.size(); ++note) {
    html += element("p", "note", note_html(remark, note));
    if (remark.lines[note].text.empty()) continue;
    html += element("p", "source", markup_text(shorten(trim(remark.lines[note].text), 200)));
  }
  return remark.finding.why.empty() ? html
                                    : html + element("p", "why", html_sentence(remark.finding.why));
}

}  // namespace hostside::cli
