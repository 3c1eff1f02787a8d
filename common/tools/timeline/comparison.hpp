#pragma once

#include "common/tools/timeline/rows.hpp"

namespace hostside::cli {

/// The rows of two runs of one test. Rows that match have the same place.
struct Comparison {
  Rows yours;
  Rows solution;
  std::size_t height = 0;  ///< in places
  bool differs = false;    ///< then each side has one row of the kind `difference`
};

Comparison compare_runs(const AnnotatedTrace& yours, const AnnotatedTrace& solution);

}  // namespace hostside::cli
