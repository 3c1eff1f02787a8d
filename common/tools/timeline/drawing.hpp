#pragma once

#include "common/tools/timeline/rows.hpp"

namespace hostside::cli {

/// A run as HTML: a grid with a row for each step and a lane for each thread and stream. Remark
/// number N, from 0, gets the id `anchor`-N, and the first difference gets `anchor`-difference.
/// `height` is the number of places, including the gaps.
std::string draw(const AnnotatedTrace& run, const Rows& rows, std::size_t height,
                 const std::string& anchor);

/// How many rows the grid of such a drawing has.
std::size_t grid_height(std::size_t height);

}  // namespace hostside::cli
