#pragma once

#include "common/book/document.hpp"

namespace hostside::book {

/// Turns words such as "lesson 06" into links to the first page of that lesson, if `pages` has it.
/// Code, headings and links stay as they are.
std::string with_lesson_links(std::string_view html, const Documents& pages);

}  // namespace hostside::book
