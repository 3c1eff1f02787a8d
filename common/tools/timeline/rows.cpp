#include "common/tools/timeline/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

namespace hostside::cli {
namespace {

bool explains_a_failure(const AnnotatedTrace& run, std::size_t index) {
  const Trace::Step& step = run.trace().steps[index];
  if (run.is_marked(index) || step.never_returned) return true;
  if (step.work == 0) return false;
  // A grader holds a stream to see whether the answer waits for it.
  const Trace::Work& work = run.trace().work.at(step.work);
  return work.kind == sim::TracedWork::wait_value && work.awaited_in != Trace::never &&
         run.is_users(work.awaited_in);
}

bool must_stay(const AnnotatedTrace& run, const Row& row) {
  return row.kind == Row::Kind::difference || run.is_marked(row.first);
}

/// Equal for rows that do the same thing from the same line, whatever the sizes.
std::string likeness_of(const AnnotatedTrace& run, const Row& row) {
  if (must_stay(run, row)) return fmt::format("stays {} {}", static_cast<int>(row.kind), row.first);
  if (row.kind == Row::Kind::repeats) return fmt::format("repeats {} {}", row.period, row.times);
  const Trace::Step& step = run.trace().steps[row.first];
  if (row.kind == Row::Kind::function) return "function " + run.author_of(step).outermost.name;
  const SourceLine& line = run.author_of(step).line;
  // A range's name often holds the number of the round.
  const std::string name =
      step.is_annotation() ? std::to_string(static_cast<int>(step.kind)) : step.name;
  return fmt::format("{}:{} {} {} {} {} {}", line.file, line.number, step.thread, name, step.error,
                     step.never_returned,
                     step.work == 0 ? -1 : run.trace().work.at(step.work).stream);
}

/// The shortest run of rows from `start` that repeats often enough to be worth folding.
struct Loop {
  std::size_t period = 0;
  std::size_t rounds_shown = 0;
  std::size_t rounds_folded = 0;
};

std::optional<Loop> loop_at(const std::vector<std::size_t>& likenesses, std::size_t start) {
  constexpr std::size_t longest_period = 48;
  constexpr std::size_t fewest_rows_folded = 10;
  const std::size_t* const rest = likenesses.data() + start;
  const std::size_t left = likenesses.size() - start;
  for (std::size_t period = 1; period <= longest_period && period < left; ++period) {
    std::size_t length = period;
    while (length < left && rest[length] == rest[length - period]) ++length;
    // A second round shows how one round meets the next.
    const std::size_t shown = period <= 12 ? 2 : 1;
    if (length / period < shown + 2) continue;
    const std::size_t folded = length / period - shown;
    if (folded * period >= fewest_rows_folded) return Loop{period, shown, folded};
  }
  return std::nullopt;
}

Rows fold_repeats(const AnnotatedTrace& run, const Rows& rows) {
  std::map<std::string, std::size_t> numbers;
  std::vector<std::size_t> likenesses;
  for (const Row& row : rows) {
    likenesses.push_back(numbers.emplace(likeness_of(run, row), numbers.size()).first->second);
  }
  const auto is_function = [](const Row& row) { return row.kind == Row::Kind::function; };
  Rows kept;
  for (std::size_t i = 0; i < rows.size();) {
    std::optional<Loop> loop = loop_at(likenesses, i);
    // A round that calls a function starts with that call, so that both sides fold alike.
    if (loop && !is_function(rows[i]) &&
        std::ranges::any_of(std::span(rows).subspan(i, loop->period), is_function)) {
      loop.reset();
    }
    const std::size_t shown_end = i + (loop ? loop->period * loop->rounds_shown : 1);
    while (i < shown_end) kept.push_back(rows[i++]);
    if (!loop) continue;
    i += loop->period * loop->rounds_folded;
    kept.push_back({Row::Kind::repeats, rows[shown_end].first, rows[i - 1].end, loop->period,
                    loop->rounds_folded});
  }
  return kept;
}

/// Keeps the start, the end and what is near a row that must stay.
Rows cap_rows(const AnnotatedTrace& run, const Rows& rows) {
  constexpr std::size_t most_rows = 240;
  constexpr std::size_t at_each_end = 80;
  constexpr std::size_t near = 12;
  if (rows.size() <= most_rows) return rows;
  std::set<std::size_t> near_remarks;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!must_stay(run, rows[i])) continue;
    for (std::size_t j = i - std::min(i, near); j <= i + near; ++j) near_remarks.insert(j);
  }
  Rows kept;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i < at_each_end || i >= rows.size() - at_each_end || near_remarks.contains(i)) {
      kept.push_back(rows[i]);
    } else if (kept.back().kind == Row::Kind::left_out) {
      kept.back().end = rows[i].end;
    } else {
      kept.push_back({Row::Kind::left_out, rows[i].first, rows[i].end});
    }
  }
  return kept;
}

}  // namespace

Rows all_rows(const AnnotatedTrace& run) {
  std::map<int, std::pair<std::size_t, OutermostFunction>> current_calls;  // by thread
  Rows rows;
  for (std::size_t i = 0; i < run.trace().steps.size(); ++i) {
    if (!run.is_users(i) && !explains_a_failure(run, i)) continue;
    const Trace::Step& step = run.trace().steps[i];
    const std::pair call{step.entry, run.author_of(step).outermost};
    // A graph's node has the stack of the call that captured it.
    const bool tells = step.kind != Trace::Step::Kind::rest_of_call && !call.second.name.empty();
    if (tells && std::exchange(current_calls[step.thread], call) != call) {
      rows.push_back({Row::Kind::function, i, i});
    }
    rows.push_back({Row::Kind::step, i, i + 1});
  }
  return rows;
}

Rows fold_rows(const AnnotatedTrace& run, const Rows& rows) {
  // Twice, for a loop within a loop.
  Rows kept = cap_rows(run, fold_repeats(run, fold_repeats(run, rows)));
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i].place = i;
  return kept;
}

}  // namespace hostside::cli
