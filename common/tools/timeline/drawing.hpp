#pragma once

#include "common/tools/timeline/rows.hpp"

namespace hostside::cli {

/// A run as HTML: a grid with a row for each step and a lane for each thread and stream. Remark
/// number N, from 0, gets the id `anchor`-N, and the first difference gets `anchor`-difference.
std::string draw(const AnnotatedTrace& run, const Rows& rows, const std::string& anchor);

/// How many rows the grid needs for this many places.
std::size_t grid_height(std::size_t places);

}  // namespace hostside::cli
