#pragma once

#include <string_view>
#include <vector>

#include "common/course/exercise.hpp"

/// A lesson's text is its README.md, and any pages beside it with names like 1-first-idea.md.
/// The paths are relative to the project.
namespace hostside {

/// In reading order.
std::vector<fs::path> lesson_pages(const fs::path& source_dir, std::string_view lesson);

/// The pages that have a heading with this anchor.
std::vector<fs::path> pages_with_heading(const fs::path& source_dir, std::string_view lesson,
                                         const std::string& anchor);

/// The first such page, or else the README.
fs::path page_with_heading(const fs::path& source_dir, std::string_view lesson,
                           const std::string& anchor);

/// The page with the exercise's `./course grade` line, or else the README.
fs::path page_of(const fs::path& source_dir, const Exercise& exercise);

}  // namespace hostside
