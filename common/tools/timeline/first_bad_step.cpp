#include "common/tools/timeline/first_bad_step.hpp"

namespace hostside::cli {
namespace {

/// On one host thread, or in one stream.
bool are_in_one_lane(const Trace& trace, const Trace::Step& one, const Trace::Step& other) {
  if (one.work == 0 || other.work == 0) return one.work == other.work && one.thread == other.thread;
  const int stream = trace.work.at(one.work).stream;
  return stream != 0 && stream == trace.work.at(other.work).stream;
}

bool may_raise_flag_for(const Trace& trace, const Trace::Step& step, const Trace::Work& waiter) {
  if (step.work == 0) return step.is_flag && step.kind == Trace::Step::Kind::write;
  if (trace.work.at(step.work).kind == sim::TracedWork::write_value) return true;
  const std::uint64_t size = step.written.end - step.written.begin;
  return waiter.kind == sim::TracedWork::kernel && size > 0 && size <= sim::largest_signal_bytes;
}

}  // namespace

std::size_t first_bad_step(const Trace& trace, const Trace::Discovery& race) {
  const Trace::Step& queued = trace.steps[race.pair.front()];
  const std::size_t last = race.pair.back();
  if (queued.work == 0) return last;
  std::size_t first = last;
  for (std::size_t i = last; i-- > race.pair.front() + 1;) {
    const Trace::Step& step = trace.steps[i];
    // A flag can order the steps before it, so they may be correct.
    if (may_raise_flag_for(trace, step, trace.work.at(queued.work))) break;
    const bool conflicts =
        step.written.overlap(race.bytes) || (race.writes && step.read.overlap(race.bytes));
    if (conflicts && !step.is_flag && are_in_one_lane(trace, step, trace.steps[last])) first = i;
  }
  return first;
}

}  // namespace hostside::cli
