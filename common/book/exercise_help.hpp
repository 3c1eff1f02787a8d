#pragma once

#include <string>

#include "common/book/document.hpp"
#include "common/course/exercise.hpp"

namespace hostside::book {

/// Ends the section that holds the exercise's `./course grade` line with its hints and its
/// solution, all folded. Gives the anchor of that section. Throws a SetupError if the lesson has no
/// such line.
std::string add_exercise_help(Document& lesson, const Exercise& exercise,
                              const std::string& solution);

/// A block of code, written as cmark would.
std::string code_html(const std::string& language, const std::string& code);

}  // namespace hostside::book
