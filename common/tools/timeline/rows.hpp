#pragma once

#include "common/tools/timeline/annotated_trace.hpp"

namespace hostside::cli {

/// One line of the drawing.
struct Row {
  enum class Kind {
    step,
    function,    ///< one of the answer's functions is called; its first step is next
    difference,  ///< the answer and the solution first differ below this row
    repeats,
    left_out,
  };

  Kind kind = Kind::step;
  std::size_t first = 0;   ///< its steps are from here
  std::size_t end = 0;     ///< to before here, so `function` and `difference` have none
  std::size_t period = 0;  ///< how many of the rows above it repeat
  std::size_t times = 0;
  std::size_t place = 0;  ///< how far down it is drawn; the other side may need gaps in this one
};

using Rows = std::vector<Row>;

/// The user's steps and functions, in order. The grader's steps are left out, unless they are
/// needed to understand a failure.
Rows all_rows(const AnnotatedTrace& run);

/// Few enough rows to read, with no gaps between their places. It keeps each step that a remark is
/// about, and the first difference.
Rows fold_rows(const AnnotatedTrace& run, const Rows& rows);

}  // namespace hostside::cli
