#include "common/tools/timeline/trace.hpp"

#include <algorithm>
#include <cstdlib>

#include "common/support/text.hpp"

namespace hostside::cli {
namespace {

int number_in(const std::string& field) {
  return static_cast<int>(std::strtol(field.c_str(), nullptr, 10));
}

Trace::Context context_in(const std::string& field) {
  Strings parts = split(field, ':');
  parts.resize(4);
  return {parts[0], number_in(parts[1]), parts[2] == "primary", parts[3] == "destroyed"};
}

Trace::Bytes bytes_in(const std::string& field) {
  Strings ends = split(field, ':');
  ends.resize(2);
  return {std::strtoull(ends[0].c_str(), nullptr, 10), std::strtoull(ends[1].c_str(), nullptr, 10)};
}

class TraceReader {
 public:
  void read(Strings fields) {
    constexpr std::size_t most_fields = 11;
    fields.resize(most_fields);
    ++record_;
    trace_.recording.read(fields);
    const std::string& type = fields[0];
    const int subject = number_in(fields[1]);
    if (type == "frames") {
      for (const std::string& frame : split(fields[3], ' ')) {
        trace_.stacks[subject][fields[2]].push_back(std::strtoull(frame.c_str(), nullptr, 10));
      }
    }
    if (type == "thread") trace_.threads[subject] = fields[2];
    if (type == "stream") trace_.streams[subject] = {fields[2], context_in(fields[3])};
    if (type == "call") calls_[subject] = {begin_step(fields, fields[3])};
    if (type == "entry") entries_[subject] = record_;
    if (type == "access") read_access(fields);
    if (type == "touched") read_touched(subject, bytes_in(fields[2]));
    if (type == "annotation") read_annotation(fields);
    if (type == "ran" && trace_.work.contains(subject)) trace_.work[subject].ran_at = record_;
    if (type == "finding") read_finding(fields);
    if (type == "full") trace_.is_full = true;

    const auto call = calls_.find(subject);
    if (call == calls_.end()) return;
    if (type == "work") read_work(call->second, fields);
    if (type == "awaited") read_awaited(call->second, number_in(fields[2]));
    if (type == "return") read_return(calls_.extract(call).mapped(), fields);
  }

  Trace finish() {
    for (auto& [thread, call] : calls_) {
      if (!trace_.is_full) newest_step_of(call).never_returned = true;
    }
    return std::move(trace_);
  }

 private:
  /// It takes its place among the steps only once it does something, which keeps a stream's work
  /// in order when several threads feed it.
  struct OpenCall {
    Trace::Step beginning;
    std::optional<std::size_t> step;
  };

  Trace::Step begin_step(const Strings& fields, const std::string& name) const {
    const auto role = trace_.threads.find(number_in(fields[1]));
    const auto entry = entries_.find(number_in(fields[1]));
    return {.thread = role == trace_.threads.end() || role->second == "main" ? 0 : role->first,
            .stack = number_in(fields[2]),
            .name = name,
            .began_at = record_,
            .first_step = trace_.steps.size(),
            .entry = entry == entries_.end() ? 0 : entry->second};
  }

  Trace::Step& add_step_to(OpenCall& call) {
    Trace::Step& step = trace_.steps.emplace_back(call.beginning);
    if (call.step) step.kind = Trace::Step::Kind::rest_of_call;
    call.step = trace_.steps.size() - 1;
    return step;
  }

  Trace::Step& newest_step_of(OpenCall& call) {
    return call.step == trace_.steps.size() - 1 ? trace_.steps.back() : add_step_to(call);
  }

  void read_work(OpenCall& call, const Strings& fields) {
    Trace::Step& step = add_step_to(call);
    step.stack = number_in(fields[2]);
    step.work = number_in(fields[3]);
    step.read = bytes_in(fields[9]);
    step.written = bytes_in(fields[10]);
    Trace::Work work{number_in(fields[4]),
                     {},
                     static_cast<sim::TracedWork>(number_in(fields[6])),
                     fields[7],
                     fields[8],
                     *call.step};
    for (const std::string& id : split(fields[5], ' ')) {
      if (trace_.work.contains(number_in(id))) work.after.push_back(number_in(id));
    }
    trace_.work[step.work] = std::move(work);
  }

  void read_awaited(OpenCall& call, int id) {
    if (!trace_.work.contains(id) || trace_.work[id].awaited_in != Trace::never) return;
    newest_step_of(call).awaited.push_back(id);
    for (std::vector<int> left{id}; !left.empty();) {
      Trace::Work& work = trace_.work[left.back()];
      left.pop_back();
      if (work.awaited_in != Trace::never) continue;
      work.awaited_in = *call.step;
      left.insert(left.end(), work.after.begin(), work.after.end());
    }
  }

  void read_return(OpenCall& call, const Strings& fields) {
    if (fields[2].empty() && estimate::is_routine_call(call.beginning.name)) return;
    Trace::Step& step = call.step ? trace_.steps[*call.step] : add_step_to(call);
    step.error = fields[2];
    step.reason = fields[3];
    step.blocks = fields[4] == "blocks";
    step.effect = static_cast<sim::CallEffect>(number_in(fields[6]));
    step.contexts.emplace();
    for (const std::string& field : split(fields[5], ' ')) {
      step.contexts->push_back(context_in(field));
    }
  }

  void read_access(const Strings& fields) {
    Trace::Step step = begin_step(fields, fields[6]);
    step.kind = fields[4] == "write" ? Trace::Step::Kind::write : Trace::Step::Kind::read;
    step.host_time = number_in(fields[3]);
    step.is_flag = fields[5] == "flag";
    accesses_.push_back(trace_.steps.size());
    trace_.steps.push_back(std::move(step));
  }

  void read_touched(std::size_t access, Trace::Bytes bytes) {
    if (access >= accesses_.size()) return;
    Trace::Step& step = trace_.steps[accesses_[access]];
    (step.kind == Trace::Step::Kind::write ? step.written : step.read) = bytes;
  }

  void read_annotation(const Strings& fields) {
    const std::string& domain = fields[5];
    Trace::Step step = begin_step(fields, domain.empty() ? fields[6] : domain + ": " + fields[6]);
    const int id = number_in(fields[4]);
    switch (static_cast<sim::Annotation>(number_in(fields[3]))) {
      case sim::Annotation::mark: step.kind = Trace::Step::Kind::mark; break;
      case sim::Annotation::range_start:
        step.kind = Trace::Step::Kind::range_start;
        trace_.ranges[id] = {trace_.steps.size()};
        break;
      case sim::Annotation::range_end: {
        const auto range = trace_.ranges.find(id);
        if (range == trace_.ranges.end() || range->second.end != Trace::never) return;
        step.kind = Trace::Step::Kind::range_end;
        step.name = trace_.steps[range->second.start].name;
        range->second.end = trace_.steps.size();
        break;
      }
      default: return;
    }
    trace_.steps.push_back(std::move(step));
  }

  /// The field is a piece of work, or the host's STACK:TIME.
  std::optional<std::size_t> racing_step(const std::string& field) const {
    const Strings parts = split(field, ':');
    if (parts.size() != 2) {
      const auto work = trace_.work.find(number_in(field));
      return work == trace_.work.end() ? std::nullopt : std::optional(work->second.step);
    }
    for (std::size_t i = trace_.is_full ? 0 : trace_.steps.size(); i-- > 0;) {
      const Trace::Step& step = trace_.steps[i];
      const bool is_from_there = step.is_access() && step.stack == number_in(parts[0]);
      if (is_from_there && step.host_time <= number_in(parts[1])) return i;
    }
    return std::nullopt;
  }

  void read_finding(const Strings& fields) {
    Trace::Discovery discovery{trace_.is_full ? Trace::never : record_};
    const auto one = racing_step(fields[2]);
    const auto other = racing_step(fields[3]);
    if (one && other) discovery.pair = {std::min(*one, *other), std::max(*one, *other)};
    if (one && other && *one < *other) discovery.bytes = bytes_in(fields[5]);
    discovery.writes = fields[6] == "write";
    discovery.is_unordered = fields[4] == "unordered";
    // A race is written twice, and the first record has its pair.
    trace_.discoveries.emplace(std::strtoull(fields[1].c_str(), nullptr, 10), discovery);
  }

  Trace trace_;
  std::map<int, OpenCall> calls_;       ///< by thread
  std::map<int, std::size_t> entries_;  ///< each thread's latest, as a record's number
  std::vector<std::size_t> accesses_;   ///< their steps
  std::size_t record_ = 0;
};

}  // namespace

Trace parse_trace(const std::string& text) {
  TraceReader reader;
  // A kill can cut the last line short, so only whole lines count.
  for (const std::string& line : split_lines(text.substr(0, text.rfind('\n') + 1))) {
    reader.read(split(line, '\t'));
  }
  return reader.finish();
}

}  // namespace hostside::cli
