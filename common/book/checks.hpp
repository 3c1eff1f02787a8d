#pragma once

#include "common/book/document.hpp"
#include "common/course/recipe.hpp"

/// Each check gives its faults, one message each. docs/book.md has the rules.
namespace hostside::book {

/// Blocks that lack a mark, and C++ that differs from the compiled file that it names.
Strings code_faults(const Recipe& recipe, const Document& page);

/// In a header of common/cuda: examples that no test has, and what Doxygen misreads in silence.
Strings header_comment_faults(const fs::path& root, const fs::path& header);

/// What a command prints may depend on the files in lessons/, which students change.
enum class Commands { of_the_project, of_the_lessons };

/// Runs the commands whose output the page shows, and compares. The commands of the lessons also
/// include every line of the `sh` blocks on a lesson's page.
Strings output_faults(const Recipe& recipe, const Document& page, Commands which);

/// Links and anchors that lead nowhere on GitHub.
Strings markdown_link_faults(const fs::path& root, const Document& page);

/// Links and anchors that lead nowhere in the built site, and all that it loads from elsewhere.
Strings site_link_faults(const fs::path& site);

}  // namespace hostside::book
