#include "common/tools/timeline/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/support/text.hpp"

namespace hostside::cli {
namespace {

/// Rows with equal names can stand side by side.
std::string name_of_row(const AnnotatedTrace& run, const Row& row) {
  const int kind = static_cast<int>(row.kind);
  if (row.kind != Row::Kind::step && row.kind != Row::Kind::function) return std::to_string(kind);
  const Trace::Step& step = run.trace().steps[row.first];
  if (row.kind == Row::Kind::function) return "function " + run.author_of(step).outermost.name;
  return fmt::format("{} {} {}", static_cast<int>(step.kind), step.name,
                     step.work == 0 ? "" : run.trace().work.at(step.work).name);
}

/// Walks down the user's rows of one run, and describes each in words that fit any run.
class RowReader {
 public:
  RowReader(const AnnotatedTrace& run, const Rows& rows) : run_(run), rows_(rows) {}

  /// Empty after the last row.
  std::string next() {
    while (next_ < rows_.size() && !run_.is_users(rows_[next_].first)) ++next_;
    position_ = next_;
    if (next_ == rows_.size()) return {};
    const Row& row = rows_[next_++];
    return name_of_row(run_, row) +
           (row.kind == Row::Kind::step ? details_of(run_.trace().steps[row.first]) : "");
  }

  /// Of the row that next() last described.
  std::size_t position() const { return position_; }

 private:
  std::string details_of(const Trace::Step& step) {
    std::string text = fmt::format(" {} {} {} {}", step.error, step.blocks, step.never_returned,
                                   static_cast<int>(step.effect));
    for (const Trace::Context& context : step.contexts.value_or(Trace::ContextStack{})) {
      text += fmt::format(" {} {}", context.device, context.is_primary);
    }
    if (step.work == 0) return text;
    const Trace::Work& work = run_.trace().work.at(step.work);
    // The two runs give their streams different ids, so streams are numbered by their first use.
    const std::size_t number = streams_.emplace(work.stream, streams_.size()).first->second;
    const auto stream = run_.trace().streams.find(work.stream);
    return fmt::format("{} {} {} {}", text, work.detail, number,
                       stream == run_.trace().streams.end() ? "" : stream->second.kind);
  }

  const AnnotatedTrace& run_;
  const Rows& rows_;
  std::size_t next_ = 0;
  std::size_t position_ = 0;
  std::map<int, std::size_t> streams_;
};

void insert_difference(const AnnotatedTrace& run, Rows& rows, std::size_t position) {
  const std::size_t step = position < rows.size() ? rows[position].first : run.trace().steps.size();
  rows.insert(rows.begin() + position, {Row::Kind::difference, step, step});
}

/// Gives the rows their places, as a diff of two texts would, and returns the number of places.
std::size_t line_up(const AnnotatedTrace& left_run, Rows& left, const AnnotatedTrace& right_run,
                    Rows& right) {
  Strings left_names;
  Strings right_names;
  for (const Row& row : left) left_names.push_back(name_of_row(left_run, row));
  for (const Row& row : right) right_names.push_back(name_of_row(right_run, row));
  const auto worth = [&](std::size_t i, std::size_t j) -> std::size_t {
    if (left_names[i] != right_names[j]) return 0;
    // The two marks must meet, whatever else has to move for that.
    if (left[i].kind == Row::Kind::difference) return 3 * left.size();
    return left[i].kind == Row::Kind::function ? 3 : 1;
  };
  // The greatest total worth of matches among the rows from i and j on.
  std::vector best(left.size() + 1, std::vector<std::size_t>(right.size() + 1));
  for (std::size_t i = left.size(); i-- > 0;) {
    for (std::size_t j = right.size(); j-- > 0;) {
      best[i][j] = std::max({best[i + 1][j + 1] + worth(i, j), best[i + 1][j], best[i][j + 1]});
    }
  }
  std::size_t place = 0;
  for (std::size_t i = 0, j = 0; i < left.size() || j < right.size(); ++place) {
    bool takes_left = i < left.size();
    bool takes_right = j < right.size();
    if (takes_left && takes_right && best[i][j] != best[i + 1][j + 1] + worth(i, j)) {
      takes_left = best[i][j] == best[i + 1][j];
      takes_right = !takes_left;
    }
    if (takes_left) left[i++].place = place;
    if (takes_right) right[j++].place = place;
  }
  return place;
}

}  // namespace

Comparison compare_runs(const AnnotatedTrace& yours, const AnnotatedTrace& solution) {
  // Before folding, since a fold could hide the difference.
  Rows left = all_rows(yours);
  Rows right = all_rows(solution);
  RowReader left_reader(yours, left);
  RowReader right_reader(solution, right);
  Comparison comparison;
  for (bool has_more = true; has_more && !comparison.differs;) {
    const std::string description = left_reader.next();
    comparison.differs = description != right_reader.next();
    has_more = !description.empty();
  }
  if (comparison.differs) {
    insert_difference(yours, left, left_reader.position());
    insert_difference(solution, right, right_reader.position());
  }
  comparison.yours = fold_rows(yours, left);
  comparison.solution = fold_rows(solution, right);
  comparison.height = line_up(yours, comparison.yours, solution, comparison.solution);
  return comparison;
}

}  // namespace hostside::cli
