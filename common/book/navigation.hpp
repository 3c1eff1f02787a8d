#pragma once

#include <vector>

#include "common/book/contents.hpp"

namespace hostside::book {

/// Gives each page that Doxygen wrote in `site` the table of contents, and links to its neighbours.
void add_navigation(const fs::path& site, const std::vector<Part>& parts);

/// Doxygen's pages for the library's classes, headers and namespace.
Strings library_pages(const fs::path& site);

}  // namespace hostside::book
