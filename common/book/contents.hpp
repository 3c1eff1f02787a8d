#pragma once

#include <string>
#include <vector>

#include "common/book/document.hpp"

namespace hostside::book {

/// A heading of the table of contents, and its pages in order.
struct Part {
  std::string title;
  Documents pages;
};

/// The README, each lesson and every Markdown file under docs/, as docs/book/contents.toml sorts
/// them.
std::vector<Part> load_contents(const fs::path& root);

Documents all_pages(const std::vector<Part>& parts);

/// Those under `folder` with this extension, or with any if it is empty, in order. Hidden files are
/// left out. The paths are relative to `root`.
std::vector<fs::path> files_under(const fs::path& root, const fs::path& folder,
                                  std::string_view extension);

/// The lesson that holds a file, such as "06_kernel_launch". Empty for any other file.
std::string lesson_of(const fs::path& path);

/// The name in the site, less ".html", of the page for a file of the project.
std::string page_name(const fs::path& path);

}  // namespace hostside::book
